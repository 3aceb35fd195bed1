//! Picks one node for a description: by rules, then by meaning, then by asking.

use std::time::{Duration, Instant};

use super::{
    Agent, Asked, View,
    explain::Unpicked,
    rank::{FAINT, Scored, Want},
    selector::{Selector, is_css},
};
use crate::{
    agent::guard::Guard,
    decide::phrase::Description,
    event::{Failure, FailureKind},
    page::{Node, Snapshot, SnapshotOptions, Target, WaitUntil},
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

impl Agent<'_> {
    /// The page at rest, with any configured interruption clicked away.
    pub async fn look(&mut self, run: &mut ScenarioRun<'_>, look: SnapshotOptions) -> Result<Snapshot, Failure> {
        let look = SnapshotOptions { rects: run.worker.options.watch, ..look };
        for _ in 0..3 {
            run.settle(WaitUntil::Full).await?;
            let start = Instant::now();
            let page = run.observe(&look).await?;
            self.observed = start.elapsed();
            if !run.dismiss_interruption(&page, &self.context.said).await? {
                return Ok(page);
            }
        }
        run.observe(&look).await
    }

    pub fn view<'v>(&'v self, page: &'v Snapshot, run: &'v ScenarioRun<'_>) -> View<'v> {
        View::new(page, &self.context, &run.memory)
    }

    /// Why the guard rules this node out for the clause at hand, if it does.
    pub fn objection(&self, run: &ScenarioRun<'_>, page: &Snapshot, at: usize) -> Option<String> {
        let guard = Guard(&run.worker.config.guard);
        let config = &run.worker.config;
        let is_known = |origin: &String| {
            let here = url::Url::parse(&page.url).map(|url| url.origin().ascii_serialization());
            config.origins.contains(origin)
                || *origin == config.base_url.origin().ascii_serialization()
                || here.as_ref() == Ok(origin)
        };
        // A link to another site is followed only where the step gives its whole name.
        let link =
            page.enclosing(at, |node| node.href.is_some()).filter(|_| page.nodes[at].href.is_none()).unwrap_or(at);
        let is_named =
            || [at, link].iter().any(|&it| crate::page::text::mentions(&self.context.said, &page.nodes[it].name));
        let foreign = page
            .destination(at)
            .and_then(|href| url::Url::parse(href).ok())
            .map(|url| url.origin().ascii_serialization())
            .filter(|origin| {
                !run.allows_origin(origin) || origin.starts_with("http") && !is_known(origin) && !is_named()
            });
        let leaves = foreign.map(|origin| format!("it leads to {origin}, which is not under `origins`"));
        leaves.or_else(|| guard.objection(page, at, guard.label(page, at), &self.permission))
    }

    pub async fn pick(
        &mut self,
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
            let page = self.look(run, look.clone()).await?;
            let (since, view) = (Instant::now(), self.view(&page, run));
            let mut ranked = view.rank(descriptions, want);
            let is_a_name = ranked.first().is_some_and(|best| best.is_sure() && best.features.name >= 0.95);
            ranked.splice(..0, selector.iter().filter(|_| !is_a_name).flat_map(|css| css.candidates(&view, want)));
            let by_rules = self.by_rules(run, &view, &ranked, want);
            if !matches!(by_rules, Err(Unpicked::Unknown)) || !run.wait(deadline).await {
                break (page, since, ranked, by_rules);
            }
        };
        let words = descriptions.first().map(Description::text).unwrap_or_default();
        let (winner, tier) = match by_rules {
            Err(why @ (Unpicked::Unknown | Unpicked::Tied(_))) if effort == Effort::Utmost => {
                let may_mean = !quoted && matches!(why, Unpicked::Unknown);
                let found = self.by_later_tiers(run, &page, &words, &ranked, may_mean).await?;
                found.map_or((Err(why), "rules".into()), |(found, tier)| (Ok(found), tier))
            }
            by_rules => (by_rules, "rules".into()),
        };
        if winner.is_ok() || effort == Effort::Utmost {
            let shown = |one: &Scored| (one.at, one.score() - if one.features.place <= -1.0 { 0.5 } else { 0.0 });
            let (scored, chosen): (Vec<_>, _) =
                (ranked.iter().map(shown).collect(), winner.as_ref().ok().map(|won| won.at));
            self.report(run, &page, Asked { question: &words, tier: &tier, since }, &scored, chosen);
        }
        let won = winner.map_err(|why| self.refusal(run, &page, &words, &ranked, why))?;
        let target = self.target(run, &page, won.at, won.scope.as_ref(), won.target)?;
        Ok(Pick { page, at: won.at, target, reading: won.reading })
    }

    /// A control that the guard rules out is never passed over for one whose name fits less well.
    fn by_rules(&self, run: &ScenarioRun<'_>, view: &View, ranked: &[Scored], want: Want) -> Result<Scored, Unpicked> {
        let is_eligible = |one: &&Scored| {
            want == Want::Thing || one.features.name < FAINT || self.objection(run, view.page, one.at).is_none()
        };
        let eligible: Vec<Scored> = ranked.iter().filter(is_eligible).cloned().collect();
        let is_lost = |best: &&Scored| {
            best.is_sure() && eligible.first().is_none_or(|next| next.features.name < best.features.name)
        };
        if let Some(best) = ranked.first().filter(is_lost) {
            return Err(Unpicked::Blocked(best.at));
        }
        view.clear_winner(&eligible)
            .cloned()
            .map_err(|tied| if tied.is_empty() { Unpicked::Unknown } else { Unpicked::Tied(tied) })
    }

    /// The candidate that a model picks, and which model did.
    async fn by_later_tiers(
        &mut self,
        run: &mut ScenarioRun<'_>,
        page: &Snapshot,
        words: &str,
        ranked: &[Scored],
        may_mean: bool,
    ) -> Result<Option<(Scored, String)>, Failure> {
        let eligible: Vec<Scored> =
            ranked.iter().filter(|one| self.objection(run, page, one.at).is_none()).cloned().collect();
        if may_mean { self.by_meaning(run, page, words, &eligible).await } else { Ok(None) }
    }

    /// A pick of a node that other means have found.
    pub fn pick_node(&self, run: &mut ScenarioRun<'_>, page: Snapshot, at: usize) -> Result<Pick, Failure> {
        let target = self.target(run, &page, at, None, None)?;
        Ok(Pick::new(page, at, target))
    }

    /// The target to record for a node, with a warning if it is a fragile one.
    pub fn target(
        &self,
        run: &mut ScenarioRun<'_>,
        page: &Snapshot,
        at: usize,
        scope: Option<&Target>,
        given: Option<Target>,
    ) -> Result<Target, Failure> {
        let view = self.view(page, run);
        let twins = || Failure {
            next: Some("say in the step which one is meant, as in \"the second …\"".into()),
            ..Failure::new(
                FailureKind::Ambiguous,
                format!("nothing on the page tells {} from its twins", page.label(at)),
            )
        };
        let target = given.or_else(|| view.target(at, scope)).or_else(|| view.target(at, None)).ok_or_else(twins)?;
        if target.selector().is_some() {
            run.note(format!("{target} is a selector: it breaks when the markup changes, and is never healed"));
        } else if let Some(finding) = crate::agent::usability::of_control(page, at) {
            run.note(finding.to_string());
        }
        Ok(target)
    }
}
