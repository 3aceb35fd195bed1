//! What any program needs, each in one place: whole-or-nothing writes, HTTP, the log and YAML.

pub(crate) mod files;
pub(crate) mod group;
pub(crate) mod http;
pub(crate) mod log;
pub(crate) mod yaml;
