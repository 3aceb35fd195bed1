//! Picks one node for a description: by rules, then by meaning, then by asking.

pub(crate) mod explain;
pub(crate) mod meaning;
pub(crate) mod selector;
pub(crate) mod service;

use std::time::{Duration, Instant};

use self::{
    explain::Unpicked,
    selector::{Selector, is_css},
};
use super::{
    Agent, Asked, View,
    view::rank::{self, FAINT, Scored, Want},
};
use crate::{
    decide::phrase::Description,
    event::{Failure, FailureKind},
    page::{Node, Snapshot, SnapshotOptions, Target},
    replay::ScenarioRun,
};

/// The node that was picked, on the page where it was seen.
pub(crate) struct Pick {
    pub page: Snapshot,
    pub at: usize,
    pub target: Target,
    /// Which of the descriptions it answers.
    pub reading: usize,
}

impl Pick {
    pub fn new(page: Snapshot, at: usize, target: Target) -> Self {
        Self { page, at, target, reading: 0 }
    }

    pub fn node(&self) -> &Node {
        &self.page.nodes[self.at]
    }
}

/// How far to go when no name fits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd)]
pub(crate) enum Effort {
    /// Rules, on the page as it is.
    Glance,
    /// Rules, waiting for the control to appear.
    Wait,
    /// Also the deciders, and the person.
    Utmost,
}

/// The first quoted CSS selector in any of the descriptions, and which of them has it.
pub(super) fn selector(descriptions: &[Description]) -> Option<(usize, String)> {
    descriptions.iter().enumerate().find_map(|(at, description)| {
        let css = description.0.iter().find(|token| token.is_quoted() && is_css(&token.text))?;
        Some((at, css.text.clone()))
    })
}

pub(crate) async fn pick(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    descriptions: &[Description],
    want: Want,
    effort: Effort,
) -> Result<Pick, Failure> {
    let quoted = descriptions.iter().any(Description::has_quotation);
    let patience = match effort {
        Effort::Wait if quoted => run.patience,
        Effort::Wait => run.patience / 5,
        _ => Duration::ZERO,
    };
    let deadline = Instant::now() + patience;
    let selector = Selector::among(descriptions);
    let look = SnapshotOptions {
        selector: selector.as_ref().map(|selector| selector.css.clone()),
        ..SnapshotOptions::default()
    };
    let (page, since, ranked, by_rules) = loop {
        let page = agent.look(run, look.clone()).await?;
        let (since, view) = (Instant::now(), agent.view(&page, run));
        let mut ranked = rank::rank(&view, descriptions, want);
        let is_a_name = ranked.first().is_some_and(|best| best.is_sure() && best.features.name >= 0.95);
        ranked.splice(..0, selector.iter().filter(|_| !is_a_name).flat_map(|css| css.candidates(&view, want)));
        let by_rules = self::by_rules(agent, run, &view, &ranked, want);
        if !matches!(by_rules, Err(Unpicked::Unknown)) || !run.wait(deadline).await {
            break (page, since, ranked, by_rules);
        }
    };
    let words = descriptions.first().map(Description::text).unwrap_or_default();
    let (winner, tier) = match by_rules {
        Err(why @ (Unpicked::Unknown | Unpicked::Tied(_))) if effort == Effort::Utmost => {
            let may_mean = !quoted && matches!(why, Unpicked::Unknown);
            let found = by_later_tiers(agent, run, &page, &words, &ranked, may_mean).await?;
            found.map_or((Err(why), "rules".into()), |(found, tier)| (Ok(found), tier))
        }
        by_rules => (by_rules, "rules".into()),
    };
    if winner.is_ok() || effort == Effort::Utmost {
        let shown = |one: &Scored| (one.at, one.score() - if one.features.place <= -1.0 { 0.5 } else { 0.0 });
        let (scored, chosen): (Vec<_>, _) =
            (ranked.iter().map(shown).collect(), winner.as_ref().ok().map(|won| won.at));
        explain::report(agent, run, &page, Asked { question: &words, tier: &tier, since }, &scored, chosen);
    }
    let won = winner.map_err(|why| explain::refusal(agent, run, &page, &words, &ranked, why))?;
    let target = self::target(agent, run, &page, won.at, won.scope.as_ref(), won.target)?;
    Ok(Pick { page, at: won.at, target, reading: won.reading })
}

/// A control that the guard rules out is never passed over for one whose name fits less well.
fn by_rules(
    agent: &Agent,
    run: &ScenarioRun<'_>,
    view: &View,
    ranked: &[Scored],
    want: Want,
) -> Result<Scored, Unpicked> {
    let is_eligible = |one: &&Scored| {
        want == Want::Thing || one.features.name < FAINT || agent.objection(run, view.page, one.at).is_none()
    };
    let eligible: Vec<Scored> = ranked.iter().filter(is_eligible).cloned().collect();
    let is_lost =
        |best: &&Scored| best.is_sure() && eligible.first().is_none_or(|next| next.features.name < best.features.name);
    if let Some(best) = ranked.first().filter(is_lost) {
        return Err(Unpicked::Blocked(best.at));
    }
    rank::clear_winner(view, &eligible)
        .cloned()
        .map_err(|tied| if tied.is_empty() { Unpicked::Unknown } else { Unpicked::Tied(tied) })
}

/// The candidate that a model picks, and which model did.
async fn by_later_tiers(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    page: &Snapshot,
    words: &str,
    ranked: &[Scored],
    may_mean: bool,
) -> Result<Option<(Scored, String)>, Failure> {
    let eligible: Vec<Scored> =
        ranked.iter().filter(|one| agent.objection(run, page, one.at).is_none()).cloned().collect();
    if may_mean { service::by_meaning(agent, run, page, words, &eligible).await } else { Ok(None) }
}

/// A pick of a node that other means have found.
pub(crate) fn pick_node(agent: &Agent, run: &mut ScenarioRun<'_>, page: Snapshot, at: usize) -> Result<Pick, Failure> {
    let target = self::target(agent, run, &page, at, None, None)?;
    Ok(Pick::new(page, at, target))
}

/// The target to record for a node, with a warning if it is a fragile one.
pub(crate) fn target(
    agent: &Agent,
    run: &mut ScenarioRun<'_>,
    page: &Snapshot,
    at: usize,
    scope: Option<&Target>,
    given: Option<Target>,
) -> Result<Target, Failure> {
    let view = agent.view(page, run);
    let twins = || Failure {
        next: Some("say in the step which one is meant, as in \"the second …\"".into()),
        ..Failure::new(FailureKind::Ambiguous, format!("nothing on the page tells {} from its twins", page.label(at)))
    };
    let target = given.or_else(|| view.target(at, scope)).or_else(|| view.target(at, None)).ok_or_else(twins)?;
    if target.selector().is_some() {
        run.note(format!("{target} is a selector: it breaks when the markup changes, and is never healed"));
    } else if let Some(finding) = crate::agent::usability::of_control(page, at) {
        run.note(finding.to_string());
    }
    Ok(target)
}
