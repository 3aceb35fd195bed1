//! Answers what the page is waiting for: a dialog, or the form that was filled in.

use super::typing;
use crate::{
    agent::{Agent, Effort, View, pick::explain::refused, view::collection},
    decide::phrase::{Description, Phrase, Token, Value, best_kin, list, terms, tokenize},
    event::Failure,
    page::{Flag, Node, Snapshot, SnapshotOptions, text},
    project::suite::Step,
    replay::ScenarioRun,
};

pub(crate) async fn answer(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    step: &Step,
    accept: bool,
    reply: Option<&Value>,
    about: &[String],
) -> Result<(), Failure> {
    agent.permission.confirms = agent.context.last_action.clone();
    if !about.is_empty() {
        let page = agent.look(run, SnapshotOptions::default()).await?;
        let dialog = page.all(0, |node| node.is_dialog() && node.is_reachable()).last();
        let says = dialog.map(|at| format!("{}\n{}", page.nodes[at].name, page.text(at))).unwrap_or_default();
        if let Some(words) = about.iter().find(|words| !text::mentions(&says, words)) {
            return Err(refused(format!("no open dialog says \"{words}\"")));
        }
    }
    if let Some(reply) = reply {
        typing::fill(agent, run, step, &[(Description::of("the field in the dialog"), reply.clone())], Effort::Wait)
            .await?;
    }
    let page = agent.look(run, SnapshotOptions::default()).await?;
    let Some(at) = answer_in(agent, run, &page, accept) else {
        // A native alert has been accepted already.
        let activity = run.driver().activity().await;
        let alerted = activity.alerts.iter().any(|alert| alert.0 >= activity.inputs);
        return if alerted { Ok(()) } else { Err(refused("nothing on the page is waiting for an answer")) };
    };
    agent.click_node(run, page, at).await
}

/// The control that says yes, or no, to the question that the page asks.
pub(crate) fn answer_in(agent: &Agent, run: &ScenarioRun<'_>, page: &Snapshot, accept: bool) -> Option<usize> {
    let view = agent.view(page, run);
    let dialog = page.all(0, |node| node.is_dialog() && node.is_reachable()).last();
    let (yes, no) = (terms("confirm"), terms("cancel close keep back decline reject stay"));
    let intent = agent.context.last_action.as_deref().map(terms).unwrap_or_default();
    let score = |at: usize| {
        let (node, own) = (&page.nodes[at], terms(&page.nodes[at].name));
        let starts = |among: &[String]| own.first().map_or(0.0, |first| best_kin(first, among));
        let (agrees, declines, repeats) = (starts(&yes), starts(&no), starts(&intent));
        let pressed = if node.role == "link" { 0.0 } else { 0.2 };
        let inside = dialog.is_some() || view.is_fresh(at) || !view.stayed();
        match accept {
            _ if !inside || dialog.is_none() && view.is_chrome(at) => 0.0,
            true if agrees > 0.7 => 1.5 + pressed,
            // "Close account" repeats the action, where "Close" alone declines.
            true if repeats > 0.7 && (declines < 0.7 || own.len() > 1) => 1.0 + pressed,
            true if declines < 0.7
                && dialog.is_some()
                && node.role == "button"
                && node.name.contains(char::is_alphabetic) =>
            {
                0.6 + 0.2 * f32::from(node.is(Flag::Submit))
            }
            false if declines > 0.7 && !(repeats > 0.7 && own.len() > 1) => {
                declines + pressed + 0.1 * f32::from(!page.text(at).is_empty()) + 0.1 * starts(&no[..1])
            }
            _ => 0.0,
        }
    };
    let mut scored: Vec<(usize, f32)> = page
        .all(dialog.unwrap_or(0), |node| node.is_pressable() && node.is_reachable())
        .map(|at| (at, score(at)))
        .filter(|pair| pair.1 > 0.0)
        .collect();
    scored.sort_by(|a, b| b.1.total_cmp(&a.1));
    let &(best, score) = scored.first()?;
    scored.get(1).is_none_or(|next| next.1 < score || !accept).then_some(best)
}

/// Clicks the main button of the form that the words name, or else the one last used, or the only one in the content.
pub(crate) async fn submit(agent: &mut Agent<'_>, run: &mut ScenarioRun<'_>, name: &[Token]) -> Result<(), Failure> {
    let page = agent.look(run, SnapshotOptions::default()).await?;
    let view = agent.view(&page, run);
    let submits = |node: &Node| node.is(Flag::Submit) && node.is_reachable();
    let buttons: Vec<usize> =
        form_meant(&view, &Phrase::new(name)).into_iter().flat_map(|form| page.all(form, submits)).collect();
    let commits = |&&at: &&usize| list("commit").starts(&tokenize(&page.nodes[at].name)).is_some();
    let button = if let [only] = &buttons[..] { Some(only) } else { buttons.iter().find(commits) };
    let &at = button.ok_or_else(|| refused("no form on the page is clearly the one to submit"))?;
    agent.click_node(run, page, at).await
}

fn form_meant(view: &View, name: &Phrase) -> Option<usize> {
    let page = view.page;
    let forms: Vec<usize> =
        page.all(0, |node| matches!(node.role.as_str(), "form" | "search") && node.is_reachable()).collect();
    let said = name.quoted.first().map_or_else(|| name.terms(), |label| terms(label));
    let is_named = |&form: &usize| {
        let buttons = page.all(form, |node| node.is(Flag::Submit)).flat_map(|at| terms(&page.nodes[at].name));
        let caption = if view.heading(form).is_none() { collection::caption(view, form) } else { Vec::new() };
        let own: Vec<String> = view.about(form).iter().cloned().chain(caption).chain(buttons).collect();
        !said.is_empty() && said.iter().all(|term| best_kin(term, &own) > 0.7)
    };
    let only = |forms: Vec<usize>| forms.first().copied().filter(|_| forms.len() == 1);
    let named: Vec<usize> = forms.iter().copied().filter(is_named).collect();
    let last = view.recall(view.context.last).and_then(|last| view.form_of(last));
    if !named.is_empty() {
        return last.filter(|last| named.contains(last)).or_else(|| only(named));
    }
    let in_content = || only(forms.iter().copied().filter(|&form| !view.is_chrome(form)).collect());
    last.or_else(in_content).filter(|_| name.quoted.is_empty())
}
