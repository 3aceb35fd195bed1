//! Chromium, over the DevTools protocol.

mod command;
mod emulation;
mod events;
pub(super) mod guest;
mod inputs;
pub(super) mod launch;
mod lifecycle;
mod network;
mod pages;
pub(super) mod reuse;
pub(super) mod workers;

pub(super) struct Cdp;
