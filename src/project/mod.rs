//! The user's project: `retake.yaml`, its features, and its app. Knows no browser.

pub(crate) mod app;
pub(crate) mod config;
pub(crate) mod suite;
