//! Finds a way to bring a goal about.
//!
//! A goal becomes goals, each a bag of needs. A scene scores what a page offers for one: forms that
//! take its values, controls that do its action, and controls that lead on. The search tries the best.

mod carry;
mod finishes;
mod forms;
mod intents;
mod leads;
mod moves;
mod need;
mod reading;
mod scene;
mod search;
mod slots;
mod states;
mod stop;
mod survey;

use reading::{Goal, Sequel};
use search::Search;

use super::gesture;
use crate::{
    agent::Agent,
    decide::phrase::{Clause, Description, GoalClause, Intent, list, terms},
    event::{Failure, FailureKind},
    page::{Act, Flag, Snapshot, SnapshotOptions, Template},
    project::suite::Step,
    replay::ScenarioRun,
};

/// `rest` is the step's later clauses. A refusal leaves the journal as it found it.
pub(crate) async fn pursue(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    step: &Step,
    clause: &GoalClause,
    rest: &[Clause],
) -> Result<(), Failure> {
    let from = run.journal.len();
    let Some((head, there)) = starting_point(run, clause) else {
        return pursue_here(agent, run, step, clause, rest).await;
    };
    agent.act_blindly(run, Act::Open { head }).await?;
    let result = pursue_here(agent, run, step, &there, rest).await;
    if result.as_ref().is_err_and(|failure| failure.kind == FailureKind::Refused) && run.worker.app.can_reset() {
        run.rewind(from).await?;
    }
    result
}

/// The address in "I sign in at /admin as …", and the goal without it.
fn starting_point(run: &ScenarioRun<'_>, clause: &GoalClause) -> Option<(Template, GoalClause)> {
    let tokens = &clause.tokens;
    let at = tokens.windows(2).position(|pair| pair[0].is("at on") && pair[1].text.starts_with('/'))?;
    let head = gesture::address_of(run, &Description::new(&tokens[at + 1..at + 2]))
        .filter(|_| clause.intent != Intent::Open)?;
    Some((head, GoalClause::parse(&[&tokens[..at], &tokens[at + 2..]].concat(), clause.tentative)))
}

async fn pursue_here(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    step: &Step,
    clause: &GoalClause,
    rest: &[Clause],
) -> Result<(), Failure> {
    let page = agent.look(run, SnapshotOptions::default()).await?;
    let sequel = Sequel::new(rest, run.scenario.steps.get(run.step + 1..).unwrap_or_default());
    let clause = GoalClause { intent: intent_on(&page, clause), ..clause.clone() };
    let readings = Goal::readings(&clause, step, &agent.context, &agent.view(&page, run), &sequel);
    let mut refusal = None;
    for goals in readings {
        match bring_about(agent, run, &goals).await {
            Err(failure) if failure.kind == FailureKind::Refused => refusal.get_or_insert(failure),
            other => return other,
        };
    }
    refusal.map_or(Ok(()), Err)
}

/// All of them, or none.
async fn bring_about(agent: &mut Agent<'_>, run: &mut ScenarioRun<'_>, goals: &[Goal]) -> Result<(), Failure> {
    if let Some(words) = goals.iter().find_map(Goal::only_describes) {
        let message = format!("\"{words}\" describes a value but does not give one, and retake never makes one up");
        let next = Some("put the value in the step, in quotes".into());
        return Err(Failure { next, ..Failure::new(FailureKind::Ambiguous, message) });
    }
    let (from, context) = (run.journal.len(), agent.context.clone());
    for (n, goal) in goals.iter().enumerate() {
        let mut search = Search::new(goal);
        let Err(stop) = search::search(agent, run, &mut search).await? else { continue };
        let mut failure = stop::explain(agent, run, &search, &stop);
        // Where the app said no, the page is left showing why.
        let undone = match failure.kind {
            FailureKind::Effect => return Err(failure),
            _ if n == 0 => states::go_to(agent, run, &mut search.tree, 0).await?,
            _ if run.worker.app.can_reset() => run.rewind(from).await.map(|()| true)?,
            _ => false,
        };
        if !undone {
            failure.kind = FailureKind::Blocked;
        }
        agent.context = context;
        return Err(failure);
    }
    Ok(())
}

/// To "reopen" is to open again, unless something here is ticked off or can be reopened.
fn intent_on(page: &Snapshot, clause: &GoalClause) -> Intent {
    let verb = terms(&clause.verb);
    let is_closed = |node: &crate::page::Node| {
        node.is(Flag::Checked) && node.role == "checkbox" || node.is_pressable() && terms(&node.name).starts_with(&verb)
    };
    // To "open an account for Ana" is to submit a form, where one has a button that says so.
    let opens = |node: &crate::page::Node| {
        let name = terms(&node.name);
        node.role == "button"
            && name.starts_with(&verb)
            && name.iter().skip(1).any(|term| clause.terms().contains(term))
    };
    let has_form = || page.all(0, opens).count() == 1 && page.all(0, |node| node.is_editable()).next().is_some();
    let is_listed = |said: &str| crate::page::text::mentions(&page.text(0), said);
    if clause.intent == Intent::Open && clause.mentions.iter().any(|mention| !is_listed(&mention.text)) && has_form() {
        return Intent::Other;
    }
    let may_open =
        clause.intent == Intent::Mark(false) && list("intent.open").is(&clause.verb) && clause.says("that it the this");
    if may_open && page.all(0, is_closed).next().is_none() { Intent::Open } else { clause.intent }
}
