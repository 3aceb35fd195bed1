//! What any program needs, each in one place: whole-or-nothing writes, HTTP and YAML.

pub(crate) mod files;
pub(crate) mod http;
pub(crate) mod yaml;
