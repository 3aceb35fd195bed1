mod decide;
mod http;
