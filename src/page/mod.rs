//! The vocabulary for talking about a page: what is on it, how a control is named, what can be
//! done to it and what can be checked. Nothing here touches a browser.

mod absence;
mod action;
mod check;
pub(crate) mod date;
mod describe;
pub(crate) mod diff;
pub(crate) mod driver;
mod find;
mod number;
pub(crate) mod payload;
mod reading;
mod rows;
#[cfg(test)]
#[cfg(test)]
pub(crate) mod sketch;
mod snapshot;
mod table;
mod target;
mod template;
pub(crate) mod text;
pub(crate) mod tone;
mod verify;
mod wire;

pub(crate) use action::{Act, Action, History, Modifier, Source, Tab, Way};
pub(crate) use check::{Bound, Check, Expect, State};
pub(crate) use describe::Wording;
pub(crate) use driver::{Activity, Browser, Driver, DriverError, Input, Request, SnapshotOptions, WaitUntil};
pub(crate) use find::{Finder, LocateError};
pub(crate) use number::Notation;
pub(crate) use reading::ReadError;
pub(crate) use snapshot::{Flag, Handle, NamedBy, Node, Rect, Snapshot};
pub(crate) use table::RowKind;
pub(crate) use target::{Part, Position, Target, quote};
pub(crate) use template::{Memory, Pattern, Template, Unresolved};
pub(crate) use verify::{CheckContext, CheckFailure, ELSEWHERE, Past, relative_url};
pub(crate) use wire::Malformed;
