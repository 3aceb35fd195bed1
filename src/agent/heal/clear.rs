//! Closes a notice, a tour or the like that the app now lays over the control.

use super::{healer::Healer, lost::Lost};
use crate::{
    agent::View,
    decide::phrase::list,
    event::Failure,
    page::{Act, Action, Finder, Flag, Node, Part, SnapshotOptions, quote, text},
    recording::Change,
    replay::ScenarioRun,
};

/// The dialog in front, and its control that only closes it. Bad news is never closed, nor the control's own dialog.
pub(super) fn in_the_way(view: &View, lost: &Lost<'_>) -> Option<(usize, usize)> {
    let page = view.page;
    let dialog = page.all(0, |node| node.is_dialog() || node.is(Flag::Modal)).last()?;
    let words = page.text(dialog);
    let alarms = view.node(dialog).role == "alertdialog" || page.all(dialog, Node::is_error).next().is_some();
    let holds = |part: &Part| {
        let found = Finder::visible(page, view.memory).all(&part.clone().into()).unwrap_or_default();
        found.into_iter().any(|at| page.contains(dialog, at))
    };
    let own = lost.target.parts().chain(lost.sides.iter().flatten()).any(holds);
    if own || alarms || list("trouble").is_in(&words) || list("complaint").is_in(&words) {
        return None;
    }
    let closes = |node: &Node| node.is_pressable() && node.is_reachable() && list("dismissing").is(&node.name);
    Some((dialog, page.all(dialog, closes).next()?))
}

impl Healer<'_> {
    /// True if a dialog lay over the page, and is now closed.
    pub async fn clear_the_way(&mut self, run: &mut ScenarioRun<'_>, lost: &Lost<'_>) -> Result<bool, Failure> {
        let page = self.agent.look(run, SnapshotOptions::default()).await?;
        let view = self.agent.view(&page, run);
        let Some((dialog, at)) = in_the_way(&view, lost) else { return Ok(false) };
        let Some(head) = view.target(at, None).filter(|_| self.agent.objection(run, &page, at).is_none()) else {
            return Ok(false);
        };
        let closing = Action::from(Act::Click { head });
        if run.report.actions.iter().any(|done| done.action == closing.act.to_string()) {
            return Ok(false);
        }
        let words = quote(&text::shorten(&page.text(dialog), 120));
        let why = vec![format!("a dialog now lies over {}: {words}", lost.target)];
        let cautions = vec!["it closes a dialog that the scenario does not mention".into()];
        self.repaired(Change { why, cautions, ..Change::default() }, false);
        self.photograph(run, &page, &[at]).await;
        self.agent.follow(run, &page, &closing).await.map(|()| true)
    }
}
