//! `--save`: a goal that was carried out, as a scenario with its recording.

use std::path::Path;

use crate::{
    agent::record,
    event::Outcome,
    page::{Expect, Template, text},
    plumbing::files,
    project::{
        config::Config,
        suite::{self, Scenario, Step, StepKind},
    },
    recording::{RecordedStep, slug},
    replay::{Played, Tell, Worker},
    runner::Error,
};

/// The feature file's path from the project's folder. It is settled before anything is done to the app.
pub(super) fn place(config: &Config, scenario: &Scenario, file: &Path) -> Result<String, Error> {
    let named = config.folders.features.join(slug(&scenario.name));
    let mut whole = config.root.join(if file.as_os_str().is_empty() { &named } else { file });
    if whole.extension().is_none_or(|end| end != "feature") {
        whole.add_extension("feature");
    }
    let parts = whole.strip_prefix(&config.root).unwrap_or(&whole).iter().map(|part| part.to_string_lossy());
    let path = parts.collect::<Vec<_>>().join("/");
    if whole.exists() {
        return Err(Error::Setup(format!("{path} exists already; give --save another file")));
    }
    Ok(path)
}

/// The longest stretch of a confirmation that has no id or figure of the app's own in it.
fn lasting(confirmation: &str, said: &str) -> Option<String> {
    let varies = |word: &&str| {
        let core = word.trim_matches(|c: char| !c.is_alphanumeric());
        word.contains(['"', '\\']) || core.contains(|c: char| c.is_ascii_digit()) && !text::mentions(said, core)
    };
    let words: Vec<&str> = confirmation.split(' ').collect();
    let longest = words.split(varies).map(|words| words.join(" ")).max_by_key(String::len)?;
    (longest.chars().filter(|c| c.is_alphabetic()).count() >= 4).then_some(longest)
}

pub(super) async fn save(
    worker: &Worker,
    scenario: &mut Scenario,
    mut played: Played,
    confirmation: Option<&str>,
    tell: Tell,
) -> Result<Outcome, Error> {
    let config = &worker.config;
    let said = suite::write(scenario);
    if config.secrets.redact(&said) != said {
        played.outcome.notes.push("not saved, because it spells out a secret; write the secret as $NAME".into());
        return Ok(played.outcome);
    }
    if let Some(words) = confirmation.and_then(|confirmation| lasting(confirmation, &said)) {
        let text = format!("I see \"{words}\"");
        let step = Step { keyword: "Then".into(), kind: StepKind::Outcome, text, ..Step::default() };
        let checks = vec![Expect::Text { head: Template::literal(&words), scope: None }.into()];
        played.steps.push(RecordedStep { checks, ..RecordedStep::of(&step) });
        scenario.steps.push(step);
    }
    let (mut outcome, recording) = record::prove(worker, scenario, played, tell).await;
    let Some(recording) = recording else {
        outcome.failure.iter_mut().for_each(|failure| failure.message.insert_str(0, "done, but not saved: "));
        return Ok(outcome);
    };
    let write = |file: &str, text: String| {
        files::write_atomically(&config.root.join(file), text.as_bytes())
            .map_err(|cause| Error::Setup(format!("could not write {file}: {cause}")))
    };
    if !config.root.join(crate::project::config::FILE).exists() {
        write(crate::project::config::FILE, format!("base_url: {}\n", config.base_url))?;
    }
    write(&scenario.feature, suite::write(scenario))?;
    outcome.wrote = Some(worker.store.save(scenario, &recording)?);
    Ok(outcome)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_saved_claim_leaves_out_what_will_differ_next_time() {
        let lasting = |confirmation| super::lasting(confirmation, "Book 2 nights");
        assert_eq!(lasting("Booking KX-204 confirmed for 2 nights").as_deref(), Some("confirmed for 2 nights"));
        assert_eq!(lasting("£90"), None);
    }
}
