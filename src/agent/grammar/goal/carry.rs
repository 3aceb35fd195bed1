//! Carries one move out, and judges what came of it.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::{
    forms::{Binding, Finish, Plan, Value},
    moves::{Move, Way},
    reading::Goal,
};
use crate::{
    agent::{
        Agent, Given, Pick,
        grammar::gesture::{answer, fields},
        pick,
        view::{collection, landmarks},
    },
    decide::phrase::{Intent, Kind, best_kin, list, terms},
    event::{Failure, FailureKind},
    page::{Act, Finder, Flag, Node, Snapshot, SnapshotOptions, Target, Template, text},
    replay::{ScenarioRun, effects},
};

/// What a move came to.
#[derive(Debug, PartialEq)]
pub(super) enum Effect {
    Done,
    /// It followed a link that goes by the verb: done, unless the page there offers the action again.
    Followed,
    Moved,
    Nothing,
    /// It wrote, and was not meant to.
    Stray,
    /// The form only narrowed a list, and kept nothing.
    Filtered,
    /// The app said no, in these words.
    Rejected(String),
}

/// The same for two looks at a page that offers the same things.
pub(super) fn fingerprint(page: &Snapshot) -> u64 {
    let mut hasher = DefaultHasher::new();
    page.url.hash(&mut hasher);
    for node in page.all(0, |node| node.is_control() && node.is_reachable()).map(|at| &page.nodes[at]) {
        (&node.role, node.name.replace(|c: char| c.is_ascii_digit(), ""), &node.value, node.is(Flag::Checked))
            .hash(&mut hasher);
    }
    hasher.finish()
}

/// Whether the same page has come back with one of the goal's values in its query, and in a field.
fn is_filtered(goal: &Goal, before: &Snapshot, after: &Snapshot) -> bool {
    let (Ok(then), Ok(now)) = (url::Url::parse(&before.url), url::Url::parse(&after.url)) else { return false };
    let is_echoed = |value: &str| {
        goal.needs.iter().any(|need| need.text == value)
            && after.all(0, Node::is_editable).any(|at| after.nodes[at].value.as_deref() == Some(value))
    };
    then != now && then.path() == now.path() && now.query_pairs().any(|pair| is_echoed(&pair.1))
}

fn empty_fields(page: &Snapshot, scope: usize) -> Vec<usize> {
    page.all(scope, |node| node.is_editable() && node.is_reachable() && node.value.as_deref().is_none_or(str::is_empty))
        .collect()
}

/// `page` is the one on which the move was planned.
pub(super) async fn carry(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    goal: &Goal,
    page: &Snapshot,
    chosen: &Move,
) -> Result<Effect, Failure> {
    let (from, downloads) = (run.journal.len(), run.driver().activity().await.downloads.len());
    let before = match &chosen.way {
        Way::Form(plan) => fill_in(agent, run, goal, page, plan).await?,
        way => {
            let target = named_target(agent, run, goal, page, chosen.at)?;
            let pick = again(agent, run, page, chosen.at, target).await?;
            let head = pick.target.clone();
            let act = match way {
                Way::DoubleClick => Act::DoubleClick { head },
                Way::Hover => Act::Hover { head },
                Way::Tick(true) => Act::Check { head },
                Way::Tick(false) => Act::Uncheck { head },
                Way::Click | Way::Form(_) => Act::Click { head },
            };
            agent.act(run, &pick, act).await?;
            pick.page
        }
    };
    let finish = if let Way::Form(plan) = &chosen.way { Some(plan.finish) } else { None };
    if finish == Some(Finish::Later) {
        return Ok(Effect::Done);
    }
    let mut after = agent.look(run, SnapshotOptions::default()).await?;
    let mut answered = false;
    if let Some(yes) = question(agent, run, goal, &before, &after, from).await.filter(|_| chosen.ends) {
        let pressed_next = goal.sequel.presses.iter().any(|term| {
            let scope = after.enclosing(yes, Node::is_dialog).or(after.nodes[yes].parent).unwrap_or(0);
            after.all(scope, Node::is_pressable).any(|at| terms(&after.nodes[at].name).contains(term))
        });
        if goal.tentative || goal.sequel.answers || pressed_next {
            return Ok(Effect::Done);
        }
        confirm(agent, run, goal, &after, yes).await?;
        (after, answered) = (agent.look(run, SnapshotOptions::default()).await?, true);
    }
    let writes = effects::writes_since(run, from).await;
    let wrote = writes.iter().any(|write| write.1);
    let changed =
        fingerprint(&before) != fingerprint(&after) || before.text(0) != after.text(0) || !after.flashes.is_empty();
    let (node, left) = (&page.nodes[chosen.at], before.url != after.url);
    if !chosen.ends && finish.is_none_or(|_| chosen.uses.is_empty()) {
        // Some apps fetch their pages by POST.
        let browses = left && matches!(node.role.as_str(), "link" | "tab") || finish.is_some();
        return Ok(match () {
            () if wrote && !browses => Effect::Stray,
            () if changed && after.status.is_none_or(|status| status < 400) => Effect::Moved,
            () => Effect::Nothing,
        });
    }
    if let Some(complaint) = self::complaint(agent, run, &before, &after).or_else(|| {
        let failed = writes.iter().find(|write| !write.1).filter(|_| !wrote)?;
        Some(format!("it answered {}", failed.0.status.map_or("nothing".into(), |status| status.to_string())))
    }) {
        return Ok(Effect::Rejected(complaint));
    }
    let activity = run.driver().activity().await;
    let signalled =
        activity.downloads.len() > downloads || activity.alerts.iter().any(|alert| alert.0 >= activity.inputs);
    let form = agent.view(&before, run).form_of(before.index_of(node.handle()).unwrap_or(0));
    let lacking =
        form.and_then(|form| empty_fields(&before, form).into_iter().find(|&at| before.nodes[at].is(Flag::Required)));
    let opened_a_form = after
        .all(0, |node| node.is_editable() && node.is_reachable())
        .any(|at| left || before.index_of(after.nodes[at].handle()).is_none());
    Ok(match goal.intent {
        _ if !chosen.ends => {
            if changed {
                Effect::Moved
            } else {
                Effect::Nothing
            }
        }
        _ if wrote || answered || signalled || finish == Some(Finish::Nothing) => Effect::Done,
        _ if let Some(at) = lacking.filter(|_| !changed) => {
            Effect::Rejected(format!("{} is required, and the step gives no value for it", before.label(at)))
        }
        _ if !changed => Effect::Nothing,
        Intent::Create if is_filtered(goal, &before, &after) => Effect::Filtered,
        _ if finish.is_some() || goal.tentative => Effect::Done,
        Intent::Create if opened_a_form && goal.sequel.claims => Effect::Moved,
        Intent::Delete if left || opened_a_form => Effect::Moved,
        _ if left && page.destination(chosen.at).is_some() => Effect::Followed,
        _ => Effect::Done,
    })
}

/// A target that keeps the name of the record, where the step gives one.
fn named_target(
    agent: &Agent,
    run: &mut ScenarioRun<'_>,
    goal: &Goal,
    page: &Snapshot,
    at: usize,
) -> Result<Target, Failure> {
    let view = agent.view(page, run);
    let keys: Vec<String> =
        goal.needs.iter().map(|need| need.shown(view.memory)).chain(goal.referents.iter().cloned()).collect();
    let names_itself = keys.iter().any(|key| text::mentions(&page.nodes[at].name, key));
    let record = page
        .enclosing(at, Node::is_record)
        .filter(|&record| !names_itself && !view.is_chrome(record) && page.within(record).len() < 80);
    let scope = record.and_then(|record| landmarks::record_named(&view, record, &keys));
    pick::target(agent, run, page, at, scope.as_ref(), None)
}

/// A node of an earlier look, on the page as it is now.
async fn again(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    then: &Snapshot,
    at: usize,
    target: Target,
) -> Result<Pick, Failure> {
    let page = agent.look(run, SnapshotOptions::default()).await?;
    if let Ok(at) = Finder::usable(&page, &run.memory).one(&target) {
        return Ok(Pick::new(page, at, target));
    }
    // Typing may have changed its name.
    let node = &then.nodes[at];
    let same = page.index_of(node.handle()).filter(|&at| page.url == then.url && page.nodes[at].role == node.role);
    let at = same.ok_or_else(|| Failure::new(FailureKind::Missing, format!("{target} went away")))?;
    let target = pick::target(agent, run, &page, at, None, None)?;
    Ok(Pick::new(page, at, target))
}

/// Returns the page as it was just before the form was submitted.
async fn fill_in(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    goal: &Goal,
    page: &Snapshot,
    plan: &Plan,
) -> Result<Snapshot, Failure> {
    for binding in &plan.bindings {
        let target = named_target(agent, run, goal, page, binding.at)?;
        let pick = again(agent, run, page, binding.at, target).await?;
        bind(agent, run, goal, pick, binding, plan.finish == Finish::Enter).await?;
    }
    let at = match plan.finish {
        Finish::Press(at) => at,
        Finish::Enter => plan.bindings.last().map_or(0, |last| last.at),
        Finish::Nothing | Finish::Later => return Ok(page.clone()),
    };
    let target = named_target(agent, run, goal, page, at)?;
    let pick = again(agent, run, page, at, target).await?;
    let target = pick.target.clone();
    let act = if plan.finish == Finish::Enter {
        Act::Press { head: "Enter".into(), on: Some(target) }
    } else {
        Act::Click { head: target }
    };
    agent.act(run, &pick, act).await.map(|()| pick.page)
}

async fn bind(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    goal: &Goal,
    pick: Pick,
    binding: &Binding,
    only_types: bool,
) -> Result<(), Failure> {
    let (node, head) = (pick.node().clone(), pick.target.clone());
    match &binding.value {
        Value::Tick(on) => agent.act(run, &pick, if *on { Act::Check { head } } else { Act::Uncheck { head } }).await,
        Value::Text(file) if node.is_file() => {
            agent.act(run, &pick, Act::Upload { head, files: vec![file.clone()] }).await
        }
        Value::Text(value) => {
            let given = binding.need.map_or_else(
                || Given::new(value, true, &run.memory),
                |need| goal.needs[need].given(value, &run.memory),
            );
            let suggests = node.role == "combobox" || node.marks.contains("autocomplete");
            fields::set(agent, run, pick, &[given], suggests && !only_types && goal.intent != Intent::Search).await
        }
        Value::Options(labels) => {
            let given: Vec<Given> = labels.iter().map(|label| Given::Text(Template::literal(label))).collect();
            let mover = mover(&pick.page, pick.at)
                .map(|at| pick::target(agent, run, &pick.page, at, None, None).map(|target| (at, target)))
                .transpose()?;
            let page = pick.page.clone();
            fields::set(agent, run, pick, &given, true).await?;
            if let Some((at, target)) = mover {
                let pick = again(agent, run, &page, at, target).await?;
                return agent.click(run, &pick).await;
            }
            // A list that takes several choices stays open, and may save only as it closes.
            let now = agent.look(run, SnapshotOptions::default()).await?;
            let open =
                now.url == page.url && now.index_of(node.handle()).is_some_and(|at| now.nodes[at].is(Flag::Expanded));
            if open { agent.act_blindly(run, Act::ClickOutside { head: true }).await } else { Ok(()) }
        }
    }
}

/// The control that says yes, if the move has brought up a question about itself.
async fn question(
    agent: &mut Agent<'_>,
    run: &ScenarioRun<'_>,
    goal: &Goal,
    before: &Snapshot,
    after: &Snapshot,
    from: usize,
) -> Option<usize> {
    agent.context.last_action = Some(goal.said.clone());
    let yes = answer::answer_in(agent, run, after, true)?;
    let name = terms(&after.nodes[yes].name);
    let is_old = before.url == after.url
        && before
            .all(0, Node::is_reachable)
            .any(|at| before.label(at) == after.label(yes) && before.nodes[at].handle() == after.nodes[yes].handle());
    let dialog = after.enclosing(yes, Node::is_dialog);
    let lines = after.lines(dialog.unwrap_or(0));
    let confirm = terms("confirm");
    let asks = |line: &str| {
        line.contains('?') || text::mentions(line, "are you sure") || terms(line).first() == confirm.first()
    };
    let is_about_it = |line: &str| {
        let own = terms(line);
        goal.verb_fit(&own) > 0.0
            || text::mentions(line, "are you sure")
            || goal.noun.as_ref().is_some_and(|noun| own.contains(noun))
    };
    let agrees = name.first().is_some_and(|first| best_kin(first, &confirm) > 0.7) || goal.verb_fit(&name) > 0.0;
    let wrote = effects::writes_since(run, from).await.iter().any(|write| write.1);
    let goes_on = goal.verb_fit(&terms("next")) > 0.0;
    let waits = match dialog {
        Some(dialog) if !wrote => {
            let typed = empty_fields(after, dialog).len();
            (agrees || lines.iter().any(|line| asks(&line.1)))
                && (typed == 0 || typed == 1 && goal.intent == Intent::Delete)
        }
        _ => agrees && !goes_on && lines.iter().any(|line| asks(&line.1) && is_about_it(&line.1)),
    };
    (waits && !is_old).then_some(yes)
}

async fn confirm(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    goal: &Goal,
    page: &Snapshot,
    yes: usize,
) -> Result<(), Failure> {
    let form = agent.view(page, run).form_of(yes);
    let target = pick::target(agent, run, page, yes, None, None)?;
    // A question may ask for the name of what is to go.
    let asked =
        form.map(|form| (empty_fields(page, form), page.text(page.enclosing(yes, Node::is_dialog).unwrap_or(form))));
    if let Some((&[at], question)) = asked.as_ref().map(|asked| (asked.0.as_slice(), &asked.1))
        && page.nodes[at].kind != "password"
        && let Some(need) = goal.needs.iter().find(|need| text::mentions(question, &need.shown(&run.memory)))
    {
        let target = pick::target(agent, run, page, at, None, None)?;
        let given = need.given(&need.text, &run.memory);
        fields::set(agent, run, Pick::new(page.clone(), at, target), &[given], false).await?;
    }
    let pick = again(agent, run, page, yes, target).await?;
    agent.click(run, &pick).await
}

/// An error that the page did not show before.
fn complaint(agent: &Agent, run: &ScenarioRun<'_>, before: &Snapshot, after: &Snapshot) -> Option<String> {
    let (view, old) = (agent.view(after, run), before.text(0));
    let was_there =
        |node: &Node| node.is_field() && before.nodes.iter().any(|old| old.is_field() && old.name == node.name);
    let still_asks = before.url == after.url || after.all(0, was_there).next().is_some();
    let is_error = |&at: &usize| {
        let node = &after.nodes[at];
        let marked = node.marks.contains("error") || node.is_marked("invalid") || node.is_marked("negative");
        let marked = marked && still_asks && after.text(at).contains(char::is_alphabetic);
        after.within(at).len() < 20
            && after.all(at, Node::is_field).next().is_none()
            && (marked || collection::is_message(&view, at) && list("trouble").is_in(&after.text(at)))
    };
    let errors = after.all(0, |node| node.is_a(Kind::Error) || node.is_a(Kind::Message)).filter(is_error);
    let fresh: Vec<String> = errors
        .map(|at| text::squeeze(&after.text(at)))
        .filter(|said| !said.is_empty() && !old.contains(said.as_str()))
        .collect();
    fresh.first().map(|said| format!("it says \"{}\"", text::shorten(said, 120)))
}

/// The control that moves what is picked in one list over to the list of chosen things beside it.
fn mover(page: &Snapshot, list: usize) -> Option<usize> {
    let is_list = |node: &Node| node.is_select() && node.is(Flag::Multiple);
    let other =
        page.all(page.ancestors(list).nth(1)?, is_list).find(|&other| other > list && is_list(&page.nodes[list]))?;
    let moves = terms("add choose select > →");
    (list..other).find(|&at| {
        let name = terms(&page.nodes[at].name);
        page.nodes[at].is_pressable()
            && !name.contains(&"all".into())
            && name.first().is_some_and(|first| best_kin(first, &moves) > 0.7)
    })
}
