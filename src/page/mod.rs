//! The vocabulary for talking about a page: what is on it, how a control is named, what can be
//! done to it and what can be checked. Nothing here touches a browser.

mod action;
mod check;
mod describe;
pub(crate) mod driver;
mod find;
mod headed;
pub(crate) mod payload;
mod reading;
mod rows;
pub(crate) mod sketch;
mod snapshot;
mod target;
mod template;
pub(crate) mod text;
mod verify;

pub(crate) use action::{Act, Action, History, Source, Tab, Way};
pub(crate) use check::{Check, Expect, State};
pub(crate) use describe::Wording;
pub(crate) use driver::{Activity, Browser, Driver, Fault, Input, Look, Patience, Request};
pub(crate) use find::{Finder, Miss};
pub(crate) use snapshot::{Flag, Handle, NamedBy, Node, Rect, Snapshot};
pub(crate) use target::{Part, Position, Target, quote};
pub(crate) use template::{Memory, Pattern, Template};
pub(crate) use verify::{Facts, Unmet, relative_url};
