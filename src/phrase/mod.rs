//! Reads a sentence as actions, goals and claims. Pure: its vocabulary is in the `.txt` files here.

mod claim;
mod command;
mod day;
mod description;
mod goal;
mod idiom;
mod sentence;
mod token;
mod vocabulary;

pub(crate) use claim::Claim;
pub(crate) use command::{Command, Gesture, Value, reply};
pub(crate) use day::{Day, month};
pub(crate) use description::{Description, Kind, Phrase, Reading, Relation};
pub(crate) use goal::{Deed, Goal, Mention, mentions};
pub(crate) use idiom::{Entering, being_there};
pub(crate) use sentence::{Clause, parse, parse_whole};
pub(crate) use token::{Class, Token, items, respell, spell, tokenize, trim};
pub(crate) use vocabulary::{best_kin, kinship, list, opposed, terms};
