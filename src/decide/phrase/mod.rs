//! Reads a sentence as actions, goals and claims. Pure: its vocabulary is in the `.txt` files here.

mod actor;
mod claim;
mod command;
mod day;
mod description;
mod goal;
mod held;
mod sentence;
mod token;
mod vocabulary;
mod voice;

pub(crate) use claim::Claim;
pub(crate) use command::{
    Command, Entering, Gesture, Setting, Value, Verb, idiom::being_there, key::chord, qualifiers, reply,
};
pub(crate) use day::Day;
pub(crate) use description::{Description, Kind, Phrase, Reading, Relation};
pub(crate) use goal::{GoalClause, Intent, Mention, mentions};
pub(crate) use held::without_held_keys;
pub(crate) use sentence::{Clause, parse, parse_whole, parse_with_list};
pub(crate) use token::{Class, Token, items, respell, spell, tokenize, trim};
pub(crate) use vocabulary::{best_kin, kinship, list, opposed, terms};
pub(crate) use voice::is_a_label;
