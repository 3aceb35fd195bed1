//! Banners and pop-ups that come only sometimes, and that the configuration says to click away.

use super::{ScenarioRun, act};
use crate::{
    event::{Failure, FailureKind},
    page::{Act, DriverError, Finder, Input, Part, Snapshot, Target, Template, diff, text},
    project::config::Interruption,
};

pub(crate) fn named(name: &str) -> Target {
    Part::named("control", Template::literal(name)).into()
}

/// A target as `retake.yaml` gives it, or the name of a control.
fn target(source: &str) -> Target {
    source.parse().ok().filter(|_| source.contains('"')).unwrap_or_else(|| named(source))
}

impl Interruption {
    pub(crate) fn control(&self) -> Target {
        target(&self.click)
    }

    /// What shows that it has come up.
    pub(crate) fn sign(&self) -> Target {
        target(self.when.as_ref().unwrap_or(&self.click))
    }

    pub(crate) fn name(&self) -> Option<String> {
        self.control().part.names.first().map(|name| text::fold(&name.plain()))
    }

    /// Its control, if it is on the page.
    pub(crate) fn find(&self, finder: &Finder) -> Option<usize> {
        let first = |source: &str| finder.all(&target(source)).ok()?.first().copied();
        self.when.as_deref().map_or(Some(0), first)?;
        first(&self.click)
    }
}

fn interruptions<'r>(run: &'r ScenarioRun) -> &'r [Interruption] {
    &run.worker.config.interruptions
}

/// The click that gets an interruption out of the way, unless the step is about it.
pub(super) fn interruption(run: &ScenarioRun, page: &Snapshot, is_own: impl Fn(usize) -> bool) -> Option<Input> {
    let finder = Finder::usable(page, &run.memory);
    interruptions(run).iter().find_map(|interruption| {
        let at = interruption.find(&finder).filter(|&at| !is_own(at))?;
        act::permit(run, page, at).ok()?;
        // An error with the same button is the app's answer, and no interruption.
        let around = page.enclosing(at, |node| node.is_dialog() || node.is_message());
        let is_known = |line: &str| {
            interruption.when.as_deref().is_some_and(|when| text::mentions(line, &target(when).part.name()))
        };
        let is_news = |line: &diff::Line| {
            line.complains && around.is_some_and(|it| page.contains(it, line.at)) && !is_known(&line.text)
        };
        let complains = run.before().is_some_and(|before| diff::added(&before, page).iter().any(is_news));
        (!complains).then(|| Input::click(page.nodes[at].handle()))
    })
}

/// Clicks an interruption away, unless `said` names its control. True if there was one.
pub(crate) async fn dismiss_interruption(
    run: &mut ScenarioRun<'_>,
    page: &Snapshot,
    said: &str,
) -> Result<bool, Failure> {
    let Some(click) = interruption(run, page, |at| text::mentions(said, &page.nodes[at].name)) else {
        return Ok(false);
    };
    match act::input(run, &click).await {
        Ok(()) | Err(DriverError::NotReady(_)) => Ok(true),
        Err(fault) => Err(fault.into()),
    }
}

/// The control that clicks an interruption away, if these words mention it.
pub(crate) fn interruption_named(run: &ScenarioRun, said: &str) -> Option<Target> {
    let mentioned = |one: &&Interruption| one.name().is_some_and(|name| text::mentions(said, &name));
    interruptions(run).iter().find(mentioned).map(Interruption::control)
}

/// The interruption that an act only clicks away, so that it has nothing to do when none has come.
pub(super) fn dismissed_by<'r>(run: &'r ScenarioRun, act: &Act) -> Option<&'r Interruption> {
    let Act::Click { head } = act else { return None };
    let written = |target: &Target| text::fold(&target.to_string());
    interruptions(run).iter().find(|one| written(&one.control()) == written(head))
}

pub(crate) fn is_optional(run: &ScenarioRun, act: &Act) -> bool {
    dismissed_by(run, act).is_some()
}

/// Refuses a click on the app's own control that a replay would take for an optional one.
pub(super) fn forbid_namesake(run: &ScenarioRun, act: &Act, page: &Snapshot) -> Result<(), Failure> {
    let finder = Finder::usable(page, &run.memory);
    let Some(interruption) = dismissed_by(run, act).filter(|one| one.find(&finder).is_none()) else {
        return Ok(());
    };
    let (click, when) = (&interruption.click, interruption.when.as_deref().unwrap_or_default());
    let message = format!("{click} is also what an interruption clicks, so a replay would pass without it");
    let next = Some(format!("say in retake.yaml where the interruption's control is, as in\nclick: {click} in {when}"));
    Err(Failure { next, ..Failure::new(FailureKind::Refused, message) })
}
