mod browser;
mod decide;
mod event;
mod http;
mod page;
mod recording;
