//! Finds a way to bring a goal about.
//!
//! A goal becomes errands, each a bag of needs. A scene scores what a page offers for one: forms that
//! take its values, controls that do its deed, and controls that lead on. The search tries the best.

mod carry;
mod deeds;
mod errand;
mod finishes;
mod forms;
mod leads;
mod moves;
mod need;
mod scene;
mod search;
mod slots;
mod states;
mod stop;
mod survey;

use errand::{Errand, Sequel};
use search::Search;

use super::Agent;
use crate::{
    decide::phrase::{Clause, Deed, Goal, list, terms},
    event::{Failure, FailureKind},
    page::{Flag, Snapshot, SnapshotOptions},
    project::suite::Step,
    replay::ScenarioRun,
};

impl Agent<'_> {
    /// `rest` is the step's later clauses. A refusal leaves the journal as it found it.
    pub(super) async fn pursue(
        &mut self,
        run: &mut ScenarioRun<'_>,
        step: &Step,
        goal: &Goal,
        rest: &[Clause],
    ) -> Result<(), Failure> {
        let page = self.look(run, SnapshotOptions::default()).await?;
        let sequel = Sequel::new(rest, run.scenario.steps.get(run.step + 1..).unwrap_or_default());
        let goal = Goal { deed: deed_on(&page, goal), ..goal.clone() };
        let readings = Errand::readings(&goal, step, &self.context, &self.view(&page, run), &sequel);
        let mut refusal = None;
        for errands in readings {
            match self.run_errands(run, &errands).await {
                Err(failure) if failure.kind == FailureKind::Refused => refusal.get_or_insert(failure),
                other => return other,
            };
        }
        refusal.map_or(Ok(()), Err)
    }

    /// All of them, or none.
    async fn run_errands(&mut self, run: &mut ScenarioRun<'_>, errands: &[Errand]) -> Result<(), Failure> {
        if let Some(words) = errands.iter().find_map(Errand::only_describes) {
            let message = format!("\"{words}\" describes a value but does not give one, and retake never makes one up");
            let next = Some("put the value in the step, in quotes".into());
            return Err(Failure { next, ..Failure::new(FailureKind::Ambiguous, message) });
        }
        let (from, context) = (run.journal.len(), self.context.clone());
        for (n, errand) in errands.iter().enumerate() {
            let mut search = Search::new(errand);
            let Err(stop) = self.search(run, &mut search).await? else { continue };
            let mut failure = self.explain(run, &search, &stop);
            // Where the app said no, the page is left showing why.
            let undone = match failure.kind {
                FailureKind::Effect => return Err(failure),
                _ if n == 0 => self.go_to(run, &mut search.tree, 0).await?,
                _ if run.worker.app.can_reset() => run.rewind(from).await.map(|()| true)?,
                _ => false,
            };
            if !undone {
                failure.kind = FailureKind::Blocked;
            }
            self.context = context;
            return Err(failure);
        }
        Ok(())
    }
}

/// To "reopen" is to open again, unless something here is ticked off or can be reopened.
fn deed_on(page: &Snapshot, goal: &Goal) -> Deed {
    let verb = terms(&goal.verb);
    let is_closed = |node: &crate::page::Node| {
        node.is(Flag::Checked) && node.role == "checkbox" || node.is_pressable() && terms(&node.name).starts_with(&verb)
    };
    // To "open an account for Ana" is to hand in a form, where one has a button that says so.
    let opens = |node: &crate::page::Node| {
        let name = terms(&node.name);
        node.role == "button" && name.starts_with(&verb) && name.iter().skip(1).any(|term| goal.terms().contains(term))
    };
    let has_form = || page.all(0, opens).count() == 1 && page.all(0, |node| node.is_editable()).next().is_some();
    let is_listed = |said: &str| crate::page::text::mentions(&page.text(0), said);
    if goal.deed == Deed::Open && goal.mentions.iter().any(|mention| !is_listed(&mention.text)) && has_form() {
        return Deed::Other;
    }
    let may_open = goal.deed == Deed::Mark(false) && list("deed.open").is(&goal.verb) && goal.says("that it the this");
    if may_open && page.all(0, is_closed).next().is_none() { Deed::Open } else { goal.deed }
}
