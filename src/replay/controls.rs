//! Works the controls that take more than one input, and makes sure that a control holds what it was given.

use std::time::Instant;

use super::{Cause, ScenarioRun, act, doubts};
use crate::{
    event::{Failure, FailureKind},
    page::{
        Act, DriverError, Finder, Flag, Handle, Input, Modifier, Node, Pattern, Snapshot, SnapshotOptions, State,
        Target, Template, WaitUntil, date, text,
    },
};

/// A field that was filled, and has not been handed in yet.
pub(super) struct Filled {
    pub target: Target,
    pub node: Handle,
    pub before: String,
    pub text: String,
}

/// Whether a field holds what was typed, give or take the app's formatting.
fn holds(node: &Node, typed: &str) -> bool {
    let core = |text: &str| text::fold(text).chars().filter(|c| c.is_alphanumeric()).collect::<String>();
    let is_plain = node.is_editable() && !node.takes_one_character();
    let Some(value) = node.value.as_deref().filter(|_| is_plain) else { return true };
    match node.kind.as_str() {
        "password" => value.chars().count() == typed.chars().count(),
        _ if typed.is_empty() => !value.contains(|c: char| c.is_alphanumeric() && c != '0'),
        _ => core(value).contains(&core(typed)) || text::same_value(value, typed) || date::same(value, typed),
    }
}

/// Reads a control back after an action on it.
pub(super) async fn confirm(run: &mut ScenarioRun<'_>, act: &Act, node: Handle) -> Result<(), Failure> {
    let state = match act {
        Act::Check { .. } => Some((Flag::Checked, true)),
        Act::Uncheck { .. } => Some((Flag::Checked, false)),
        Act::Expand { .. } => Some((Flag::Collapsed, false)),
        Act::Collapse { .. } => Some((Flag::Expanded, false)),
        Act::Fill { .. } => None,
        _ => return Ok(()),
    };
    let typed = run.filled.last().map(|filled| filled.text.clone()).unwrap_or_default();
    let is_right = |now: &Node| state.map_or_else(|| holds(now, &typed), |(flag, set)| now.is(flag) == set);
    if run.driver().read_node(node).await?.is_none_or(|now| is_right(&now)) {
        return Ok(());
    }
    run.settle(WaitUntil::Full).await?;
    let page = run.observe(&SnapshotOptions::default()).await?;
    let Some((at, target)) = page.index_of(node).zip(act.target()) else { return Ok(()) };
    let now = &page.nodes[at];
    // A widget may have taken the text for a choice or a tag, and emptied its input.
    let is_taken = state.is_none() && !typed.is_empty() && text::mentions(&page.text(0), &typed);
    if is_right(now) || is_taken || !now.is_reachable() {
        return Ok(());
    }
    if now.role == "treeitem" && matches!(act, Act::Expand { .. } | Act::Collapse { .. }) {
        // A click on a tree item may only select it.
        let key = if matches!(act, Act::Expand { .. }) { "ArrowRight" } else { "ArrowLeft" };
        send_and_rest(run, Input::Press { node: Some(node), key: key.into() }).await?;
        if run.driver().read_node(node).await?.is_none_or(|now| is_right(&now)) {
            return Ok(());
        }
    }
    let held = now.value.as_ref().filter(|_| state.is_none() && now.kind != "password");
    let found = held.map(|value| format!("it holds \"{}\"", text::shorten(value, 160)));
    doubts::doubt(run, Cause::Control(target.clone()), format!("{act} did not take"), found.into_iter().collect());
    Ok(())
}

/// Notes each field that the page has put back as it was, before it is handed in.
pub(super) fn notice_wiped(run: &mut ScenarioRun, page: &Snapshot) {
    for filled in std::mem::take(&mut run.filled) {
        let finder = Finder::usable(page, &run.memory);
        let Some(at) = page.index_of(filled.node).or_else(|| finder.one(&filled.target).ok()) else { continue };
        let node = &page.nodes[at];
        let is_back = node.value.as_ref() == Some(&filled.before) && !holds(node, &filled.text);
        if is_back && node.role != "combobox" && !text::mentions(&page.text(0), &filled.text) {
            let message = format!("the page wiped what was typed into {}", filled.target);
            doubts::doubt(run, Cause::Control(filled.target), message, Vec::new());
        }
    }
}

async fn send_and_rest(run: &mut ScenarioRun<'_>, input: Input) -> Result<Snapshot, Failure> {
    let deadline = Instant::now() + run.patience;
    loop {
        match act::input(run, &input).await {
            Err(DriverError::NotReady(_)) if run.wait(deadline).await => {}
            sent => break sent?,
        }
    }
    run.settle(WaitUntil::Full).await?;
    run.observe(&SnapshotOptions::default()).await
}

/// Opens a list that a script makes, unless its options are shown. Returns the page, and whether it did.
pub(super) async fn open_list(
    run: &mut ScenarioRun<'_>,
    list: &Target,
    page: Snapshot,
) -> Result<(Snapshot, bool), Failure> {
    match Finder::usable(&page, &run.memory).one(list) {
        Ok(at) if page.options(at).is_empty() && !page.nodes[at].is_select() && !page.nodes[at].is(Flag::Expanded) => {
            act::permit(run, &page, at)?;
            Ok((send_and_rest(run, Input::click(page.nodes[at].handle())).await?, true))
        }
        _ => Ok((page, false)),
    }
}

pub(super) async fn close_list(run: &mut ScenarioRun<'_>) -> Result<(), Failure> {
    send_and_rest(run, Input::Press { node: None, key: "Escape".into() }).await.map(drop)
}

/// Leaves these options chosen in a list that a script makes.
pub(super) async fn choose(
    run: &mut ScenarioRun<'_>,
    list: &Target,
    options: &[Template],
    page: Snapshot,
) -> Result<(), Failure> {
    let wanted: Vec<Pattern> = options.iter().map(|option| option.pattern(&run.memory)).collect::<Result<_, _>>()?;
    let node = page.nodes[act::locate(run, list, &page)?].handle();
    let mut page = page;
    for (number, (option, pattern)) in options.iter().zip(&wanted).enumerate() {
        let (opened, at) = find_option(run, list, node, option, pattern, page).await?;
        page = opened;
        let is_multiple = page.enclosing(at, |node| node.is(Flag::Multiple)).is_some();
        if !(is_multiple && is_chosen(&page, at)) {
            page = pick(run, &page, at, is_multiple && number > 0).await?;
        }
    }
    // In a list of several choices, a plain click may have kept the old ones or dropped the new.
    for _ in 0..options.len() + 20 {
        let offered = list_at(run, list, node, &page).map(|at| page.option_nodes(at)).unwrap_or_default();
        let is_wrong = |&at: &usize| {
            page.enclosing(at, |node| node.is(Flag::Multiple)).is_some()
                && is_chosen(&page, at) != wanted.iter().any(|pattern| pattern.equals(&page.nodes[at].name))
        };
        let Some(at) = offered.into_iter().find(is_wrong) else { break };
        page = pick(run, &page, at, true).await?;
    }
    // A list that has gone or changed its name was worked by the choice.
    let Some(at) = list_at(run, list, node, &page) else { return Ok(()) };
    let shows =
        |pattern: &Pattern| match page.option_nodes(at).into_iter().find(|&it| pattern.equals(&page.nodes[it].name)) {
            Some(option) if is_chosen(&page, option) => true,
            Some(option) if page.contains(at, option) => false,
            _ => {
                let around =
                    page.ancestors(at).take(3).take_while(|&outer| page.all(outer, Node::is_field).count() <= 2);
                let around = around.last().filter(|_| page.option_nodes(at).is_empty()).map(|outer| page.text(outer));
                [Some(page.value_of(at)), Some(page.nodes[at].name.clone()), around]
                    .into_iter()
                    .flatten()
                    .any(|shown| pattern.is_said_in(&shown))
            }
        };
    if let Some((option, _)) = options.iter().zip(&wanted).find(|pair| !shows(pair.1)) {
        let message = format!("{list} does not show \"{}\" as chosen", option.source());
        doubts::doubt(run, Cause::Control(list.clone()), message, Vec::new());
    }
    if page.nodes[at].is(Flag::Expanded) && page.nodes[at].role != "listbox" {
        close_list(run).await?;
    }
    Ok(())
}

fn list_at(run: &ScenarioRun, list: &Target, node: Handle, page: &Snapshot) -> Option<usize> {
    page.index_of(node).or_else(|| Finder::visible(page, &run.memory).one(list).ok())
}

async fn pick(run: &mut ScenarioRun<'_>, page: &Snapshot, option: usize, adding: bool) -> Result<Snapshot, Failure> {
    act::permit(run, page, option)?;
    let holding = if adding { vec![Modifier::Control] } else { Vec::new() };
    send_and_rest(run, Input::Click { node: page.nodes[option].handle(), count: 1, right: false, holding }).await
}

/// Opens the list, and searches it if it must, until it shows the option.
async fn find_option(
    run: &mut ScenarioRun<'_>,
    list: &Target,
    node: Handle,
    option: &Template,
    pattern: &Pattern,
    mut page: Snapshot,
) -> Result<(Snapshot, usize), Failure> {
    let (deadline, closed) = (Instant::now() + run.patience, page.clone());
    let (mut opened, mut searched) = (false, false);
    loop {
        let at = list_at(run, list, node, &page);
        let mut offered = at.map(|at| page.option_nodes(at)).unwrap_or_default();
        if offered.is_empty() && opened {
            // Options with no role are known by having come with the click.
            let is_new = |it: &Node| {
                it.is_text()
                    && it.is_reachable()
                    && closed.index_of(it.handle()).is_none_or(|old| !closed.nodes[old].is_reachable())
            };
            offered = page.all(0, is_new).collect();
        }
        let found: Vec<usize> = offered.iter().copied().filter(|&it| pattern.equals(&page.nodes[it].name)).collect();
        let search = page.all(0, |it| it.is(Flag::Focused) && it.is_editable()).last();
        let (kind, count) = match (&found[..], at, search) {
            (&[only], ..) => return Ok((page, only)),
            ([_, _, ..], ..) => (FailureKind::Ambiguous, "more than one"),
            ([], Some(at), _) if !std::mem::replace(&mut opened, true) && offered.is_empty() => {
                page = send_and_rest(run, Input::click(page.nodes[at].handle())).await?;
                continue;
            }
            ([], _, Some(search)) if !std::mem::replace(&mut searched, true) => {
                let text = act::expand(run, option)?;
                page = send_and_rest(run, Input::Fill { node: page.nodes[search].handle(), text }).await?;
                continue;
            }
            _ => (FailureKind::Missing, "no"),
        };
        if !run.wait(deadline).await {
            let found = offered.iter().take(12).map(|&it| page.label(it)).collect();
            let message = format!("{list} has {count} option \"{}\"", option.source());
            return Err(Failure { found, ..Failure::new(kind, message) });
        }
        page = run.observe(&SnapshotOptions::default()).await?;
    }
}

/// The places of these options in a native list.
pub(super) fn options(
    run: &ScenarioRun,
    target: &Target,
    select: &Node,
    wanted: &[Template],
) -> Result<Vec<usize>, Failure> {
    let index = |wanted: &Template| {
        let pattern = wanted.pattern(&run.memory)?;
        let found: Vec<usize> =
            (0..select.options.len()).filter(|&at| pattern.equals(&select.options[at].label)).collect();
        let (kind, count) = match found.as_slice() {
            [first, rest @ ..]
                if rest.iter().all(|&other| select.options[other].value == select.options[*first].value) =>
            {
                return Ok(*first);
            }
            [] => (FailureKind::Missing, "no"),
            _ => (FailureKind::Ambiguous, "more than one"),
        };
        let found = select.options.iter().take(12).map(|option| format!("option \"{}\"", option.label)).collect();
        Err(Failure { found, ..Failure::new(kind, format!("{target} has {count} option \"{}\"", wanted.source())) })
    };
    wanted.iter().map(index).collect()
}

fn is_chosen(page: &Snapshot, option: usize) -> bool {
    page.is_in_state(option, State::Selected) || page.is_in_state(option, State::Checked)
}
