//! Tells whether a step is about one of the configured interruptions.

use crate::{
    decide::phrase::{Description, Reading, spell, terms},
    event::Failure,
    page::{Finder, SnapshotOptions, Target, WaitUntil, text},
    project::config::Interruption,
    replay::{ScenarioRun, named},
};

/// Whether the words give its control's whole name, and no place but its own.
fn is_read_in(interruption: &Interruption, Reading { head, places }: &Reading) -> bool {
    let said = match &head.quoted[..] {
        [] => spell(&head.words),
        [name] if head.words.is_empty() => name.clone(),
        _ => return false,
    };
    let is_anywhere = interruption.when.is_none() && interruption.control().scopes.is_empty();
    let own_words = terms(&format!("{} {}", interruption.click, interruption.when.as_deref().unwrap_or_default()));
    let mut place_words =
        places.iter().flat_map(|(_, place)| terms(&format!("{} {}", place.quoted.join(" "), spell(&place.words))));
    interruption.name() == Some(text::fold(&said)) && (is_anywhere || place_words.all(|word| own_words.contains(&word)))
}

/// The control that clicks an interruption away, if the description can mean nothing else.
pub(crate) async fn interruption_meant(
    run: &mut ScenarioRun<'_>,
    what: &Description,
) -> Result<Option<Target>, Failure> {
    let readings = what.readings();
    let is_read = |one: &&Interruption| readings.iter().any(|reading| is_read_in(one, reading));
    let Some(interruption) = run.worker.config.interruptions.iter().find(is_read) else { return Ok(None) };
    run.settle(WaitUntil::Full).await?;
    let page = run.observe(&SnapshotOptions::default()).await?;
    let finder = Finder::usable(&page, &run.memory);
    let namesakes = finder.all(&named(&interruption.name().unwrap_or_default())).unwrap_or_default();
    let own = interruption.find(&finder);
    Ok(namesakes.iter().all(|&at| Some(at) == own).then(|| interruption.control()))
}
