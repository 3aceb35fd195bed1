//! The decider that goes by grammar. It cuts a step into clauses, each a gesture, a goal or a claim.

pub(crate) mod claim;
pub(crate) mod gesture;
pub(crate) mod goal;

use self::gesture::{answer, manner::Manner};
use super::{
    Agent, Effort,
    guard::Permission,
    step_cache,
    view::rank::{self, Want},
};
use crate::{
    decide::phrase::{
        self, Clause, Command, Description, Gesture, GoalClause, Phrase, Setting, Verb, best_kin, list, respell, spell,
        terms,
    },
    event::{Failure, FailureKind},
    page::{Act, Node, SnapshotOptions, text},
    project::suite::Step,
    replay::ScenarioRun,
};

pub(super) async fn clauses(agent: &mut Agent<'_>, run: &mut ScenarioRun<'_>, step: &Step) -> Result<(), Failure> {
    let (text, mut held) = phrase::without_held_keys(&step.text);
    let step = &Step { text, ..step.clone() };
    let clauses = cut(agent, run, step).await?;
    // Once one clause has acted, it is too late to follow a recording of the whole.
    let is_one_gesture = matches!(clauses[..], [Clause::Claim(_) | Clause::Act { command: Some(_), .. }]);
    if !is_one_gesture
        && held.is_empty()
        && !run.worker.options.force
        && run.worker.options.redo.is_none()
        && step_cache::follow_precedent(agent, run, step).await?
    {
        return Ok(());
    }
    for (index, clause) in clauses.iter().enumerate() {
        match clause {
            Clause::Claim(tokens) => claim::claim(agent, run, step, tokens).await?,
            Clause::Act { command, goal } => {
                let (said, rest) = (respell(&goal.tokens), &clauses[index + 1..]);
                agent.permission = Permission { said: said.clone(), confirms: None };
                agent.context.manner = Manner::of(goal, &mut held);
                let result = match command {
                    Some(command) => gesture_or_goal(agent, run, step, command, goal, rest).await,
                    None => reply_or_goal(agent, run, step, goal, rest).await,
                };
                agent.context.manner = Manner::default();
                result?;
                agent.context.last_action = Some(said);
                // The "it" of `I find "Tea" and click it`.
                if let (Some(Command::Find(_) | Command::Scroll { .. } | Command::Point(..)), [subject], [_, ..]) =
                    (command, &goal.mentions[..], rest)
                {
                    agent.context.subjects = vec![subject.text.clone()];
                }
            }
        }
    }
    Ok(())
}

/// The step's clauses. "I click Save and add another" is one, where a button says just that.
async fn cut(agent: &mut Agent<'_>, run: &mut ScenarioRun<'_>, step: &Step) -> Result<Vec<Clause>, Failure> {
    let (clauses, whole) = (phrase::parse(&step.text, step.kind), phrase::parse_whole(&step.text, step.kind));
    if let (Some(table), [Clause::Act { command: Some(command), goal }]) = (&step.table, &clauses[..])
        && !matches!(command, Command::Fill(_) | Command::Remember { .. })
    {
        // A gesture has no place for a table, unless that lists what it is made on.
        let is_a_list = table.len() == 1 || table.iter().all(|row| row.len() == 1);
        let listed = phrase::parse_with_list(&step.text, step.kind, &table.concat()).filter(|_| is_a_list);
        return Ok(vec![listed.unwrap_or_else(|| Clause::Act { command: None, goal: goal.clone() })]);
    }
    let (2.., Clause::Act { command: Some(Command::Point(_, what) | Command::Toggle(_, what)), .. }) =
        (clauses.len(), &whole)
    else {
        return Ok(clauses);
    };
    let label = Phrase::new(&what.0);
    let labels = [text::fold(&label.whole), text::fold(&spell(&label.words))];
    let is_label = |node: &Node| node.is_control() && !node.name.is_empty() && labels.contains(&text::fold(&node.name));
    let page = agent.look(run, SnapshotOptions::default()).await?;
    let has_label = page.all(0, is_label).next().is_some();
    Ok(if has_label { vec![whole] } else { clauses })
}

/// "I agree to the terms" answers a dialog that only asks a question, or ticks a box that says so. Else it is a goal.
async fn reply_or_goal(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    step: &Step,
    goal: &GoalClause,
    rest: &[Clause],
) -> Result<(), Failure> {
    if let Some(accept) = phrase::reply(&goal.tokens) {
        let page = agent.look(run, SnapshotOptions::default()).await?;
        let only_asks = |dialog| page.all(dialog, |node| node.is_field() || node.is_toggle()).next().is_none();
        if page.all(0, |node| node.is_dialog() && node.is_reachable()).last().is_some_and(only_asks) {
            return answer::answer(agent, run, step, accept, None, &[]).await;
        }
        let (view, object) = (agent.view(&page, run), Description::new(&goal.words));
        let ranked = rank::rank(&view, std::slice::from_ref(&object), Want::Toggle);
        let consents = |at: usize| page.nodes[at].role == "checkbox" && list("verb.accept").is_in(&page.nodes[at].name);
        if accept && goal.mentions.is_empty() && rank::clear_winner(&view, &ranked).is_ok_and(|best| consents(best.at))
        {
            return gesture::toggle(agent, run, Setting::Ticked(true), &object, Effort::Glance).await;
        }
    }
    goal::pursue(agent, run, step, goal, rest).await
}

/// Tries the plainest reading of a clause first, and goes on only while nothing has been sent.
async fn gesture_or_goal(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    step: &Step,
    command: &Command,
    goal: &GoalClause,
    rest: &[Clause],
) -> Result<(), Failure> {
    let from = run.journal.len();
    let is_open = |result: &Result<(), Failure>, run: &ScenarioRun<'_>| {
        result.as_ref().is_err_and(|failure| failure.kind == FailureKind::Refused) && run.journal.len() == from
    };
    // "Yes" is as risky as what it confirms, and is asked for by the step that asked for that.
    let confirms = terms(&agent.permission.said).iter().any(|term| best_kin(term, &terms("confirm")) > 0.7);
    agent.permission.confirms = agent.context.last_action.clone().filter(|_| confirms);
    if let Command::Point(Gesture::Click, what) = command
        && let Some(head) = self::gesture::interruptions::interruption_meant(run, what).await?
    {
        return agent.act_blindly(run, Act::Click { head }).await;
    }
    let may_be_a_goal = may_be_a_goal(command, goal, step);
    match unheeded(agent, run, command, goal).await? {
        Some(_) if may_be_a_goal => return goal::pursue(agent, run, step, goal, rest).await,
        Some(failure) => return Err(failure),
        None => {}
    }
    let mut result =
        gesture::command(agent, run, step, command, if may_be_a_goal { Effort::Glance } else { Effort::Wait }).await;
    // A goal knows which of several "that order" is.
    let is_one_of_several = goal.says("that it")
        && run.journal.len() == from
        && result.as_ref().is_err_and(|failure| failure.kind == FailureKind::Ambiguous);
    if may_be_a_goal && (is_open(&result, run) || is_one_of_several) {
        result = goal::pursue(agent, run, step, goal, rest).await;
    }
    if !is_open(&result, run) {
        return result;
    }
    let last = gesture::command(agent, run, step, command, Effort::Utmost).await;
    if may_be_a_goal && last.is_err() && run.journal.len() == from { result } else { last }
}

/// The refusal for a word such as "except" that the command would drop, unless it is part of a name on the page.
async fn unheeded(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    command: &Command,
    goal: &GoalClause,
) -> Result<Option<Failure>, Failure> {
    let qualifiers = phrase::qualifiers(command, &goal.tokens);
    if qualifiers.is_empty() {
        return Ok(None);
    }
    let page = agent.look(run, SnapshotOptions::default()).await?;
    let named = page.all(0, Node::is_control).map(|at| &page.nodes[at]);
    let names = named.flat_map(|node| node.options.iter().map(|option| &option.label).chain([&node.name]));
    let names = names.map(String::as_str).collect::<Vec<_>>().join(" | ");
    let dropped = qualifiers.iter().find(|one| !one.in_context.iter().any(|words| text::mentions(&names, words)));
    Ok(dropped.map(|one| Failure {
        next: Some("name one thing to do in each step, and put values and labels in quotes".into()),
        ..Failure::new(
            FailureKind::Ambiguous,
            format!("retake cannot act on the step's \"{}\", and will not ignore it", one.words),
        )
    }))
}

/// Whether a clause may take more than its command: "I change the price to 5" may have to open a form and save it.
fn may_be_a_goal(command: &Command, goal: &GoalClause, step: &Step) -> bool {
    let verb = Verb::of(&goal.tokens);
    let is_by_hand = matches!(verb, Some(Verb::Type | Verb::Check | Verb::Uncheck))
        || goal.tokens.first().is_some_and(|verb| verb.stem == "fill");
    match command {
        Command::Fill(_) => !is_by_hand || step.table.is_some(),
        Command::Toggle(..) => !is_by_hand,
        Command::Enter(_) => matches!(verb, None | Some(Verb::Fill)),
        Command::Open(_)
        | Command::Answer { .. }
        | Command::Remember { .. }
        | Command::Find(_)
        | Command::Submit(_)
        | Command::Upload { .. } => true,
        _ => false,
    }
}
