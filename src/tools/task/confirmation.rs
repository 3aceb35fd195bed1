//! Finds the confirmation of a goal, and makes sure from pixels that a person would see it.

use super::facts::Findings;
use crate::{
    decide::phrase::Intent,
    event::{Failure, FailureKind},
    page::{
        Flag, Snapshot, SnapshotOptions,
        diff::{self, Line},
        text,
    },
    replay::{Move, ScenarioRun},
};

/// How many equally good confirmations are photographed.
const MOST_TRIES: usize = 4;

/// The confirmation, if the goal's result has words. It is left outlined and in view.
pub(super) async fn confirm(run: &mut ScenarioRun<'_>, facts: &Findings<'_>) -> Result<Option<String>, Failure> {
    let (page, driver) = (facts.page, run.driver());
    let failure = |message: String| Failure::new(FailureKind::Check, message);
    let unseen = |line: &str| {
        failure(format!("\"{line}\" is in the page, but cannot be seen: it is transparent, covered or off screen"))
    };
    let repeats = |news: &Line| {
        facts.moves.iter().filter_map(|done| done.value.as_ref()).any(|value| text::mentions(&news.text, value))
    };
    let weight = |news: &Line| {
        let heading = page.enclosing(news.at, |node| node.role == "heading").is_some();
        4 * u8::from(news.banner) + 4 * u8::from(news.confirms) + 2 * u8::from(repeats(news)) + u8::from(heading)
    };
    let best = facts.news.iter().map(weight).max().unwrap_or(0);
    if best < 2 && facts.moves.iter().any(Move::wrote) {
        let whole = run.observe(&SnapshotOptions { hidden: true, rects: true, ..SnapshotOptions::default() }).await?;
        if let Some(line) = tucked_away(&whole) {
            return Err(unseen(&line));
        }
    }
    let candidates: Vec<&Line> = facts.news.iter().filter(|news| weight(news) == best).take(MOST_TRIES).collect();
    for news in &candidates {
        let node = page.nodes[news.at].handle();
        if driver.painted(node).await? {
            run.blamed = vec![node];
            return Ok(Some(news.text.clone()));
        }
    }
    if let Some(news) = candidates.first() {
        return Err(unseen(&news.text));
    }
    // The browser draws an alert itself, outside the page.
    let activity = driver.activity().await;
    if let Some((_, alert)) = activity.alerts.last().filter(|alert| alert.0 == activity.inputs) {
        let complains = crate::page::tone::complains(alert);
        return if complains { Err(failure(format!("the app answered \"{alert}\""))) } else { Ok(Some(alert.clone())) };
    }
    let Some(last) = facts.moves.last().filter(|last| last.commits()) else { return Ok(None) };
    let removes = matches!(facts.intent, Intent::Delete | Intent::Search | Intent::Mark(_));
    let vanished = facts.moves.iter().any(|done| !diff::added(page, &done.page).is_empty());
    if removes && vanished || last.page.url != page.url && !last.wrote() || states(&last.page) != states(page) {
        return Ok(None);
    }
    Err(failure(match page.flashes.last() {
        Some(flash) => format!("\"{flash}\" was shown, but had gone before it could be photographed"),
        None => format!("the page shows no confirmation after {}", last.action.act),
    }))
}

/// A confirmation that is laid out where nobody can see it.
fn tucked_away(page: &Snapshot) -> Option<String> {
    let laid_out = |at: usize| {
        let rect = std::iter::once(at).chain(page.ancestors(at).take(1)).find_map(|at| page.nodes[at].rect);
        rect.is_some_and(|rect| rect.width > 2.0 && rect.height > 2.0)
    };
    let hidden = (0..page.nodes.len()).filter(|&at| page.nodes[at].is_text() && page.nodes[at].is(Flag::Hidden));
    let lines =
        hidden.filter(|&at| laid_out(at)).map(|at| diff::read(page, at, text::squeeze(&page.nodes[at].name), true));
    lines.into_iter().find(|news| news.confirms).map(|news| news.text)
}

/// How many things are selected, struck through or unfolded.
fn states(page: &Snapshot) -> [usize; 3] {
    [Flag::Selected, Flag::Struck, Flag::Expanded].map(|flag| page.all(0, move |node| node.is(flag)).count())
}
