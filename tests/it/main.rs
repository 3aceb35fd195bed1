//! Tests of the `retake` binary, with a real browser. They are one program because linking is slow.

mod cargo_test;
mod commands;
mod dashboard;
mod errands;
mod exploring;
mod gherkin;
mod goal_forms;
mod goals;
mod guard;
mod heal;
mod html_report;
mod interruptions;
mod investigating;
mod layers;
mod probing;
mod reports;
mod reviewing;
mod running;
mod setup;
mod steps;
mod suite;
mod support;
mod upgrading;
