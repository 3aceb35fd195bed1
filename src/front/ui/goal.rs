//! Carries out one goal, as `retake run` does, and puts its receipt on the view model.

use std::{
    path::PathBuf,
    sync::{Arc, Mutex},
    time::Instant,
};

use serde::Deserialize;
use serde_json::json;

use super::{
    jobs::{Ended, Setup},
    live::Live,
    locked,
};
use crate::{
    report::{Entry, html::view},
    runner,
    tools::task::{self, Done, TaskRequest},
};

/// Its result is kept as a scenario's is, under this key.
const KEY: &str = "goal";

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Goal {
    text: String,
    /// A path in the app.
    start: String,
    /// `NAME=VALUE`, one to a line.
    fields: String,
    extract: String,
    save: bool,
}

pub(super) async fn run(Setup { server, config, engine, cancel, .. }: Setup, goal: Goal) -> Ended {
    let given = |text: &str| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
    let field = |line: &str| {
        let pair = line.split_once('=').map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned()));
        pair.ok_or("each line of the values is NAME=VALUE")
    };
    let order = TaskRequest {
        fields: goal.fields.lines().filter(|line| !line.trim().is_empty()).map(field).collect::<Result<_, _>>()?,
        goal: goal.text,
        start: given(&goal.start).map(|path| config.url(&path)).transpose()?,
        extract: given(&goal.extract),
        save: goal.save.then(PathBuf::new),
        ..TaskRequest::default()
    };
    let live =
        Arc::new(Mutex::new(Live::begin(server.clone(), KEY, runner::info(&order.scenario(&config).0, &config))));
    let follower = live.clone();
    let tell = Arc::new(move |progress| locked(&follower).note(&progress));
    let (board, start) = (&server.board, Instant::now());
    let done = task::run(&config, &order, &engine, tell, &cancel).await;
    let Done { receipt, scenario, mut outcome, .. } =
        done.inspect_err(|_| if cancel.is_cancelled() { locked(&live).abandon() } else { board.forget_result(KEY) })?;

    outcome.duration_ms = u64::try_from(start.elapsed().as_millis())?;
    let pictures = board.keep_pictures(KEY, &outcome);
    let mut view = view(&Entry { info: runner::info(&scenario, &config), outcome, reached: true }, Some(&pictures));
    if let Some(png) = &receipt.screenshot {
        view["pictures"]["last"] = json!(board.keep_picture(KEY, "last", Arc::from(&png[..])));
    }
    view["screen"] = board.get("screen");
    view["receipt"] = json!(receipt);
    board.set_result(KEY, view);
    Ok(format!("The goal {}", if receipt.passed { "passed" } else { "failed" }))
}
