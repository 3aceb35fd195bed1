//! Gets a value into a field, whatever widget it is.

use super::entering;
use crate::{
    agent::{
        Agent, Given, Pick, View,
        pick::{self, explain::refused},
        view::{
            kinds::is_row_of_boxes,
            rank::{self, SURE, Want, best_first, fit, label_fit},
        },
    },
    decide::phrase::{Description, terms},
    event::Failure,
    page::{Act, Flag, Node, Snapshot, SnapshotOptions, Template, text},
    replay::ScenarioRun,
};

/// How well a value fits an option's label.
pub(crate) fn option_fit(value: &str, label: &str) -> f32 {
    let (own, theirs) = (terms(value), terms(label));
    if text::same_value(value, label) { 1.0 } else { label_fit(value, label, &theirs).max(fit(&own, &theirs, &[])) }
}

/// The index of the one option of a native select that a value names.
pub(crate) fn option_of(select: &Node, value: &str) -> Option<usize> {
    let fits = select
        .options
        .iter()
        .map(|option| option_fit(value, &option.label).max(if option.value == value { 0.97 } else { 0.0 }));
    let mut scored: Vec<(usize, f32)> =
        fits.enumerate().filter(|pair| pair.1 >= SURE && !select.options[pair.0].disabled).collect();
    scored.sort_by(|a, b| b.1.total_cmp(&a.1));
    let &(best, score) = scored.first()?;
    scored.get(1).is_none_or(|next| score - next.1 > 0.04 || score >= 0.98).then_some(best)
}

/// The options of a native select that these values name.
pub(crate) fn options_of(field: &Pick, values: &[String]) -> Result<Vec<usize>, Failure> {
    let select = field.node();
    let lacks = |value: &str| Failure {
        found: select.options.iter().take(12).map(|option| format!("option \"{}\"", option.label)).collect(),
        ..refused(format!("{} has no option that is clearly \"{value}\"", field.target))
    };
    values.iter().map(|value| option_of(select, value).ok_or_else(|| lacks(value))).collect()
}

/// What a value says of a checkbox.
pub(crate) fn truth(value: &str) -> Option<bool> {
    match text::fold(value).as_str() {
        "yes" | "true" | "on" | "checked" | "ticked" | "enabled" | "x" | "y" | "✓" => Some(true),
        "no" | "false" | "off" | "unchecked" | "unticked" | "disabled" | "n" | "" => Some(false),
        _ => None,
    }
}

/// Types, selects or ticks, as the field asks. With `choosing`, a field that offers suggestions
/// has one of them picked; without it, typing is enough.
pub(crate) async fn set(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    field: Pick,
    values: &[Given],
    choosing: bool,
) -> Result<(), Failure> {
    let (node, head) = (field.node(), field.target.clone());
    let texts = values.iter().map(|value| value.written().expand(&run.memory)).collect::<Result<Vec<_>, _>>();
    let texts = texts.map_err(|why| refused(why.to_string()))?;
    let is_numeric = matches!(node.role.as_str(), "slider" | "spinbutton");
    let takes_typing = !node.is(Flag::Readonly)
        && (is_numeric
            || is_row_of_boxes(&field.page, field.at)
            || node.is_editable() && !(choosing && suggests(node)));
    let act = match (values, texts.as_slice()) {
        _ if node.is_file() => Act::Upload { head, files: texts },
        _ if node.is_select() => {
            let options = options_of(&field, &texts)?;
            return select(agent, run, &field, &options).await;
        }
        (_, [text])
            if node.is_toggle()
                && let Some(on) = truth(text) =>
        {
            if on {
                Act::Check { head }
            } else {
                Act::Uncheck { head }
            }
        }
        ([value], [text]) if takes_typing => {
            agent.act(run, &field, Act::Fill { head, with: value.for_field(node) }).await?;
            if node.role == "spinbutton" {
                entering::step_to(agent, run, &field, text).await?;
            }
            // A plain text field may still answer with suggestions.
            if choosing
                && !is_numeric
                && let Some(option) = offered(agent, run, &field, text, true).await?
            {
                take_option(agent, run, option).await?;
            }
            return Ok(());
        }
        _ if node.is_toggle() => return Err(refused(format!("{head} can only be ticked or unticked"))),
        _ => {
            for (value, wanted) in values.iter().zip(&texts) {
                choose_in(agent, run, &field, value.written(), wanted).await?;
            }
            return Ok(());
        }
    };
    agent.act(run, &field, act).await
}

/// Leaves exactly these options of a native select chosen.
pub(crate) async fn select(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    field: &Pick,
    options: &[usize],
) -> Result<(), Failure> {
    let (node, head) = (field.node(), field.target.clone());
    if options.len() > 1 && !node.is(Flag::Multiple) {
        return Err(refused(format!("{head} takes only one option")));
    }
    let wording = agent.view(&field.page, run).wording();
    let options = options.iter().map(|&option| wording.exact(&node.options[option].label)).collect();
    agent.act(run, field, Act::Select { head, options }).await
}

/// Works a widget that is no native select: opens it, types if the option is not on show, and clicks the option.
async fn choose_in(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    field: &Pick,
    written: Template,
    wanted: &str,
) -> Result<(), Failure> {
    let node = field.node();
    let holds_options = matches!(node.role.as_str(), "radiogroup" | "group" | "listbox");
    // The step before may have opened it.
    let just_used = agent.context.last == Some(node.handle()) && !node.is_editable();
    let mut option = offered(agent, run, field, wanted, just_used).await?;
    if option.is_none() && !holds_options {
        agent.click(run, field).await?;
        if entering::pick_day(agent, run, node, wanted).await? {
            return Ok(());
        }
        option = offered(agent, run, field, wanted, true).await?;
    }
    if option.is_none() && !holds_options {
        let page = agent.look(run, SnapshotOptions::default()).await?;
        let view = agent.view(&page, run);
        let usable = |node: &Node| node.is_editable() && node.is_reachable() && !node.is(Flag::Readonly);
        let boxes: Vec<usize> = page.all(0, usable).collect();
        let search = boxes
            .iter()
            .find(|&&at| page.nodes[at].is(Flag::Focused))
            .or(boxes.iter().find(|&&at| view.is_fresh(at) || page.nodes[at].handle() == node.handle()));
        if let Some(&at) = search {
            let search = pick::pick_node(agent, run, page, at)?;
            agent.act(run, &search, Act::Fill { head: search.target.clone(), with: written }).await?;
            option = offered(agent, run, field, wanted, true).await?;
        }
    }
    let lacks = || refused(format!("{} offers no option that is clearly \"{wanted}\"", field.target));
    take_option(agent, run, option.ok_or_else(lacks)?).await
}

/// The option with this text that a field shows: inside it, in an open list, or if `fresh`, among what has just appeared.
async fn offered(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    field: &Pick,
    wanted: &str,
    fresh: bool,
) -> Result<Option<Pick>, Failure> {
    let page = agent.look(run, SnapshotOptions::default()).await?;
    let view = agent.view(&page, run);
    let own = page.index_of(field.node().handle());
    let is_open = own.is_some_and(|own| page.nodes[own].is(Flag::Expanded));
    let belongs = |at: usize| {
        let inside = own.is_some_and(|own| own != at && page.contains(own, at)) && page.nodes[at].is_control();
        let listed = page.nodes[at].is_a(crate::decide::phrase::Kind::Option) && page.nodes[at].role != "radio";
        inside || (is_open || fresh) && listed || fresh && view.is_fresh(at) && Some(at) != own
    };
    let Some(at) = best_option(&view, &page, wanted, belongs) else { return Ok(None) };
    pick::pick_node(agent, run, page, at).map(Some)
}

/// Clicks an option, or ticks it if it is a checkbox or radio button.
pub(crate) async fn take_option(agent: &mut Agent<'_>, run: &mut ScenarioRun<'_>, option: Pick) -> Result<(), Failure> {
    let head = option.target.clone();
    agent.act(run, &option, if option.node().is_toggle() { Act::Check { head } } else { Act::Click { head } }).await
}

fn best_option(view: &View, page: &Snapshot, wanted: &str, belongs: impl Fn(usize) -> bool) -> Option<usize> {
    let mut ranked = rank::rank(view, &[Description::label(wanted)], Want::Choice);
    ranked.retain(|one| belongs(one.at));
    for one in ranked.iter_mut().filter(|one| !one.is_sure()) {
        one.features.name = option_fit(wanted, &page.nodes[one.at].name);
    }
    best_first(&mut ranked);
    rank::clear_winner(view, &ranked).ok().map(|best| best.at)
}

/// Whether typing alone may leave nothing chosen.
fn suggests(field: &Node) -> bool {
    field.role == "combobox" || field.is(Flag::Collapsed) || field.is(Flag::Expanded)
}
