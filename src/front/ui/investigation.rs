//! Investigates a scenario, as `retake investigate` does, and keeps a log of it on the view model.

use std::sync::{Arc, Mutex};

use serde::Serialize;
use serde_json::{Value, json};

use super::{
    jobs::{Ended, Setup},
    locked,
    project::key,
};
use crate::{
    event::Progress,
    plumbing::files,
    project::suite,
    tools::investigate::{self, Update},
};

/// The view model's `investigation`.
#[derive(Default, Serialize)]
struct Case {
    key: String,
    name: String,
    /// Trials and answered instructions, in order.
    log: Vec<Value>,
    findings: Option<Value>,
}

impl Case {
    fn note(&mut self, update: Update) {
        match update {
            Update::TrialStarted { number, title, purpose } => {
                self.log.push(json!({ "number": number, "title": title, "purpose": purpose }));
            }
            Update::TrialFinished { trial } => {
                if let Some(entry) = self.log.iter_mut().find(|entry| entry["number"] == trial.number) {
                    entry["outcome"] = json!(trial.outcome);
                    entry["reason"] = json!(trial.reason);
                }
            }
            Update::Instructed(answered) => self.log.push(json!(answered)),
            Update::Progress { .. } => {}
        }
    }
}

pub(super) async fn run(
    Setup { server, config, engine, cancel, .. }: Setup,
    of: &str,
    instructions: &[String],
) -> Ended {
    let (scenarios, _) = suite::read(&config, &[])?;
    let scenario = scenarios.iter().find(|scenario| key(scenario) == of).ok_or("that scenario is gone")?;
    let case = Case { key: of.into(), name: config.secrets.redact(&scenario.name), ..Case::default() };
    server.board.set("investigation", &case);

    let case = Arc::new(Mutex::new(case));
    let (shared, noted) = (server.clone(), case.clone());
    let steering = investigate::Console::new(move |update| match update {
        Update::Progress { progress: Progress::Frame { jpeg } } => shared.board.show(jpeg),
        update => {
            let mut case = locked(&noted);
            case.note(update);
            shared.board.set("investigation", &*case);
        }
    });
    // An earlier "stop" was meant for an earlier investigation.
    for (_, instruction) in
        (1..).zip(instructions).filter(|(n, text)| *n == instructions.len() || !investigate::is_stop(text))
    {
        steering.instruct(instruction);
    }
    *locked(&server.steering) = Some(steering.clone());
    let findings = investigate::run(&config, &engine, scenario, &steering, &cancel).await;
    *locked(&server.steering) = None;
    let findings = findings?;

    // Whole trials are large, and are in the report.
    let mut shown = json!(findings);
    shown["trials"].take();
    let folder = files::scratch(&config.root)?
        .join("investigations")
        .join(jiff::ZonedDateTime::now().strftime("%Y%m%d-%H%M%S%.3f").to_string());
    shown["files"] = json!(investigate::save(&findings, &folder)?);
    let mut case = locked(&case);
    case.findings = Some(shown);
    server.board.set("investigation", &*case);
    Ok(format!("Verdict: {}", findings.verdict.word()))
}
