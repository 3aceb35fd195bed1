//! Answers a confirmation that the app did not ask for when the scenario was recorded.

use super::{healer::Healer, likeness::contrary, lost::name_of, reason::Reason};
use crate::{
    agent::{View, guard::Permission, pick, view::neighbours},
    decide::phrase::{best_kin, terms},
    event::{Failure, FailureKind},
    page::{Act, Action, Finder, Flag, Node, SnapshotOptions, text},
    recording::Change,
    replay::{Entry, ScenarioRun, effects},
};

/// The question that the last action brought up, and the one control that says yes to it.
pub(super) fn waiting(view: &View, intent: &str) -> Option<(String, usize)> {
    let page = view.page;
    let is_new = |at: usize| !view.stayed() || view.is_fresh(at);
    let dialog = page.all(0, |node| node.is_dialog() || node.is(Flag::Modal)).filter(|&at| is_new(at)).last();
    let area = dialog.unwrap_or(0);
    let (yes, onward) = (terms("confirm"), terms("continue"));
    let lines = page.lines(area);
    let mut prose = lines
        .iter()
        .filter(|line| is_new(line.0) && page.enclosing(line.0, Node::is_control).is_none() && !view.is_chrome(line.0));
    let asks = |line: &&(usize, String)| line.1.contains('?') || text::mentions(&line.1, "confirm");
    let question = prose.clone().find(asks).or_else(|| prose.next().filter(|_| dialog.is_some()))?;
    let intent_terms = terms(intent);
    let agreement = |at: usize| {
        let name = &view.node(at).name;
        let first = terms(name).into_iter().next().filter(|_| !contrary("confirm", name) && !contrary(intent, name))?;
        let grades = [best_kin(&first, &yes) > 0.7, best_kin(&first, &intent_terms) > 0.7, first == onward[0]];
        grades.iter().position(|&fits| fits)
    };
    let controls = page.all(area, |node| node.is_pressable() && node.is_reachable());
    let mut answers: Vec<(usize, usize)> = controls
        .filter(|&at| is_new(at) && !view.is_chrome(at) && (dialog.is_some() || page.destination(at).is_none()))
        .filter_map(|at| Some((agreement(at)?, at)))
        .collect();
    answers.sort_unstable();
    // A box that only says "OK" reports something, and asks nothing.
    let has_choice = page.all(area, Node::is_pressable).count() > 1;
    let &(grade, at) = answers.first().filter(|_| has_choice)?;
    answers.get(1).is_none_or(|next| next.0 > grade).then(|| (question.1.clone(), at))
}

impl Healer<'_> {
    /// Says yes if the last action left a new confirmation waiting. It never sees what the scenario claims.
    pub async fn confirm(&mut self, run: &mut ScenarioRun<'_>) -> Result<bool, Failure> {
        let Some(Entry::Acted { action: last, .. }) = run.journal.last().cloned() else { return Ok(false) };
        let belated = run.journal.len() == self.from;
        let own = self.turn.saturating_sub(usize::from(belated));
        let answered =
            self.repairs.iter().any(|repair| repair.confirms && repair.turn - usize::from(repair.belated) == own);
        let wrote = !effects::writes_since(run, run.journal.len() - 1).await.is_empty() && last.sends.is_some();
        if answered || wrote || !matches!(last.act, Act::Click { .. } | Act::Press { .. } | Act::Select { .. }) {
            return Ok(false);
        }
        let page = self.agent.look(run, SnapshotOptions::default()).await?;
        let intent = last.act.target().map(|target| name_of(&target.part)).unwrap_or_default();
        let view = self.agent.view(&page, run);
        let Some((question, at)) = waiting(&view, &intent) else { return Ok(false) };
        // One that the scenario goes on to answer, either way, is not new.
        let (finder, peers) = (Finder::usable(&page, &run.memory), neighbours::peers(&view, at));
        let mut later = self.turns[own + 1..].iter().flat_map(|turn| &turn.actions).take(1);
        let answers = |found: usize| found == at || peers.contains(&found);
        if later.any(|next| next.act.target().is_some_and(|target| finder.one(target).is_ok_and(answers))) {
            return Ok(false);
        }
        let seen = neighbours::whereabouts(&view, at, run);
        let asked = Permission { said: self.turns[own].step.clone(), confirms: None };
        let permission = std::mem::replace(&mut self.agent.permission, asked);
        let objection = self.agent.objection(run, &page, at);
        self.agent.permission = permission;
        let question = crate::page::quote(&text::shorten(&question, 120));
        if let Some(why) = objection {
            let message = format!("the app now asks {question}, and {} was not used: {why}", page.label(at));
            return Err(Reason::Gone.given(Failure::new(FailureKind::Blocked, message)));
        }
        let head =
            pick::target(&self.agent, run, &page, at, None, None).map_err(|twins| Reason::Ambiguous.given(twins))?;
        let sends = match run.journal.last_mut() {
            Some(Entry::Acted { action, .. }) => action.sends.take(),
            _ => None,
        };
        let why = vec![format!("the app now asks {question} first, and {} agrees", page.label(at))];
        let cautions = vec!["it answers a confirmation that the scenario does not mention".into()];
        self.repaired(Change { why, cautions, ..Change::default() }, false);
        self.repairs.last_mut().into_iter().for_each(|repair| (repair.confirms, repair.belated) = (true, belated));
        self.photograph(run, &page, &[at]).await;
        let sent = self.agent.follow(run, &page, &Action { sends, seen, ..Act::Click { head }.into() }).await;
        sent.map(|()| true).map_err(|failure| Reason::Bug.given(failure))
    }
}
