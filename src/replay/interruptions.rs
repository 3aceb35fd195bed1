//! Banners and pop-ups that come only sometimes, and that the configuration says to click away.

use super::Take;
use crate::{
    config::Interruption,
    event::Failure,
    page::{Act, Fault, Finder, Input, Part, Snapshot, Target, Template, text},
};

/// A target as `retake.yaml` gives it, or the name of a control.
fn target(source: &str) -> Target {
    let named = || Part::named("control", Template::literal(source)).into();
    source.parse().ok().filter(|_| source.contains('"')).unwrap_or_else(named)
}

fn name(target: &Target) -> Option<String> {
    target.part.names.first().map(|name| text::fold(&name.plain()))
}

impl Take<'_> {
    fn interruptions(&self) -> &[Interruption] {
        &self.studio.config.interruptions
    }

    /// The click that gets an interruption out of the way, unless the step is about it.
    pub(super) fn interruption(&self, page: &Snapshot, is_own: impl Fn(usize) -> bool) -> Option<Input> {
        let finder = Finder::usable(page, &self.memory);
        let find = |source: &str| finder.all(&target(source)).ok()?.first().copied();
        self.interruptions().iter().find_map(|interruption| {
            interruption.when.as_deref().map_or(Some(0), find)?;
            let at = find(&interruption.click).filter(|&at| !is_own(at))?;
            self.permit(page, at).ok()?;
            Some(Input::Click { node: page.nodes[at].handle(), count: 1, right: false })
        })
    }

    /// Clicks an interruption away, unless `said` names its control. True if there was one.
    pub async fn dismiss_interruption(&mut self, page: &Snapshot, said: &str) -> Result<bool, Failure> {
        let Some(click) = self.interruption(page, |at| text::mentions(said, &page.nodes[at].name)) else {
            return Ok(false);
        };
        match self.input(&click).await {
            Ok(()) | Err(Fault::NotReady(_)) => Ok(true),
            Err(fault) => Err(fault.into()),
        }
    }

    /// The control that clicks an interruption away, if these words name it.
    pub fn interruption_named(&self, said: &str) -> Option<Target> {
        let mut controls = self.interruptions().iter().map(|interruption| target(&interruption.click));
        controls.find(|control| name(control).is_some_and(|name| text::mentions(said, &name)))
    }

    /// Whether an act only clicks an interruption away, so that it has nothing to do when none has come.
    pub(super) fn is_optional(&self, act: &Act) -> bool {
        let Act::Click { head } = act else { return false };
        self.interruptions().iter().any(|one| name(head).is_some() && name(head) == name(&target(&one.click)))
    }
}
