//! Mentions what made a step hard, once it is over.

use super::{
    Agent,
    usability::{self, Finding, Kind},
};
use crate::{
    decide::phrase::{best_kin, list, terms, tokenize},
    event::{Failure, FailureKind},
    page::{Act, Flag, Node, Snapshot, SnapshotOptions},
    replay::{ScenarioRun, interruptions},
};

/// The most findings that are mentioned beside a refusal.
const MOST: usize = 3;

/// `since` is how many actions had been abandoned before the step.
pub(super) async fn remark(agent: &Agent<'_>, run: &mut ScenarioRun<'_>, since: usize, result: &Result<(), Failure>) {
    let kind = result.as_ref().err().map(|failure| failure.kind);
    let is_unsure = matches!(kind, Some(FailureKind::Refused | FailureKind::Ambiguous));
    let is_stuck = matches!(kind, Some(FailureKind::Refused | FailureKind::Missing));
    let now = if is_unsure || is_stuck { run.observe(&SnapshotOptions::default()).await.ok() } else { None };
    let found = match &now {
        Some(page) if is_unsure => obstacles(run, page),
        None if result.is_ok() => decoys(agent, run, since),
        _ => Vec::new(),
    };
    found.iter().for_each(|finding| run.note(finding.to_string()));
    let now = now.filter(|_| is_stuck);
    let way_out =
        now.as_ref().or(agent.context.before.as_ref()).and_then(|page| Some(page.label(way_out_of_banner(page)?)));
    if let Some(control) = way_out.filter(|control| interruptions::interruption_named(run, control).is_none()) {
        run.note(format!(
            "a banner was on the page. If it comes only sometimes, add to retake.yaml: interruptions: [{{ click: '{control}' }}]"
        ));
    }
}

/// The buttons that go by the step's own words, and were tried in vain before another did the action.
pub(crate) fn decoys(agent: &Agent, run: &ScenarioRun<'_>, since: usize) -> Vec<Finding> {
    let said = terms(&agent.permission.said);
    let kept = |act: &Act| run.actions_since(0).any(|action| action.act == *act);
    let decoy = |act: &Act| {
        let Act::Click { head } = act else { return None };
        let name = terms(&head.part.names.first()?.plain());
        let fits = name.first() == said.first() && name.iter().all(|term| best_kin(term, &said) > 0.7);
        (fits && head.part.role == "button" && !kept(act))
            .then(|| usability::decoy(&head.to_string(), "another control leads there"))
    };
    run.abandoned.iter().skip(since).filter_map(|action| decoy(&action.act)).collect()
}

/// What is amiss with the controls that a refusal lists, and the page's unnamed ones.
fn obstacles(run: &ScenarioRun<'_>, page: &Snapshot) -> Vec<Finding> {
    let blamed = run.blamed.iter().filter_map(|&node| page.index_of(node));
    let near = blamed.filter_map(|at| usability::of_control(page, at));
    let unnamed = usability::of_page(page).into_iter().filter(|finding| finding.kind == Kind::Unnamed);
    near.chain(unnamed).take(MOST).collect()
}

/// The control that closes a cookie banner, or a pop-up that asks for something, and agrees to the least.
fn way_out_of_banner(page: &Snapshot) -> Option<usize> {
    let floats = |node: &Node| node.is_dialog() || node.is(Flag::Floating) && !node.is_control();
    let is_banner = |&at: &usize| {
        page.within(at).len() < 60
            && !page.all(at, |node| node.role == "navigation").any(|_| true)
            && list("banner").is_in(&page.text(at))
    };
    page.all(0, floats).filter(is_banner).find_map(|banner| {
        let starts_with = |words: &str| {
            page.all(banner, |node| node.is_pressable() && list(words).starts(&tokenize(&node.name)).is_some()).next()
        };
        starts_with("banner.no").or_else(|| starts_with("banner.yes"))
    })
}
