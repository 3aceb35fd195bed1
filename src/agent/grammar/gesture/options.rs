//! Carries out "select X", whether or not the step says what from.

use super::fields::{self, option_of, options_of};
use crate::{
    agent::{
        Agent, Effort, Given, Pick, View, pick,
        view::{
            neighbours, place,
            rank::{self, Want},
        },
    },
    decide::phrase::{Command, Day, Description, Kind, Phrase, Relation, Setting, best_kin, spell},
    event::{Failure, FailureKind},
    page::{Flag, Node, Position, SnapshotOptions, text},
    replay::ScenarioRun,
};

/// The ways in which a step can be cut into options and what they are chosen from.
#[derive(Clone, Copy)]
struct Readings<'a>(&'a [(Description, Description)]);

impl<'a> Readings<'a> {
    /// Those that name a field.
    fn named(self) -> impl Iterator<Item = &'a (Description, Description)> {
        self.0.iter().filter(|(_, from)| !from.is_empty() && !Phrase::new(&from.0).refers)
    }

    /// All the words, as one description.
    fn whole(self) -> Description {
        self.0.iter().find(|(_, from)| from.is_empty()).map(|(all, _)| all.clone()).unwrap_or_default()
    }
}

pub(crate) async fn choose(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    readings: &[(Description, Description)],
    effort: Effort,
) -> Result<(), Failure> {
    let readings = Readings(readings);
    if let Some((field, labels)) = chooser(agent, run, readings, Effort::Glance).await? {
        return choose_from(agent, run, field, &labels).await;
    }
    // No field goes by those words, so the option must give it away.
    let page = agent.look(run, SnapshotOptions::default()).await?;
    if let Some((at, labels)) = select_offering(&agent.view(&page, run), readings) {
        let field = pick::pick_node(agent, run, page, at)?;
        return choose_from(agent, run, field, &labels).await;
    }
    let whole = readings.whole();
    for option in super::each(agent, run, &whole, Want::Choice).await? {
        let failure = match pick::pick(agent, run, std::slice::from_ref(&option), Want::Choice, effort).await {
            Ok(option) => {
                fields::take_option(agent, run, option).await?;
                continue;
            }
            Err(failure) if failure.kind == FailureKind::Refused => failure,
            Err(failure) => return Err(failure),
        };
        let found = if readings.named().next().is_some() {
            chooser(agent, run, readings, effort).await?
        } else {
            open_chooser(agent, run).await?.map(|field| (field, labels(&whole)))
        };
        let (field, labels) = found.ok_or(failure)?;
        return choose_from(agent, run, field, &labels).await;
    }
    Ok(())
}

/// Only a native list that takes several options needs telling to keep the others.
pub(crate) async fn reselect(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    add: bool,
    readings: &[(Description, Description)],
    effort: Effort,
) -> Result<(), Failure> {
    match chooser(agent, run, Readings(readings), Effort::Glance).await? {
        Some((field, labels)) if field.node().is_select() && field.node().is(Flag::Multiple) => {
            let (named, options) = (options_of(&field, &labels)?, &field.node().options);
            let is_chosen = |option: &usize| if named.contains(option) { add } else { options[*option].selected };
            fields::select(agent, run, &field, &(0..options.len()).filter(is_chosen).collect::<Vec<_>>()).await
        }
        _ if add => choose(agent, run, readings, effort).await,
        _ => super::toggle(agent, run, Setting::Ticked(false), &Readings(readings).whole(), effort).await,
    }
}

/// Takes a click on an option of a native select for choosing it, if the step names the select or has just opened it.
pub(crate) async fn click_option(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    what: &Description,
) -> Result<bool, Failure> {
    let readings = Command::choosing(what);
    let mut found = chooser(agent, run, Readings(&readings), Effort::Glance).await?;
    if found.is_none() {
        let page = agent.look(run, SnapshotOptions::default()).await?;
        let offer = select_offering(&agent.view(&page, run), Readings(&readings));
        if let Some((at, labels)) = offer.filter(|offer| Some(page.nodes[offer.0].handle()) == agent.context.last) {
            found = Some((pick::pick_node(agent, run, page, at)?, labels));
        }
    }
    let Some((field, labels)) = found.filter(|(field, _)| field.node().is_select()) else { return Ok(false) };
    choose_from(agent, run, field, &labels).await.map(|()| true)
}

/// The field that one of the readings names, and the labels of that reading's options.
async fn chooser(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    readings: Readings<'_>,
    effort: Effort,
) -> Result<Option<(Pick, Vec<String>)>, Failure> {
    let (options, fields): (Vec<_>, Vec<_>) = readings.named().cloned().unzip();
    if fields.is_empty() {
        return Ok(None);
    }
    let field = match pick::pick(agent, run, &fields, Want::Chooser, effort).await {
        Err(failure)
            if matches!(failure.kind, FailureKind::Refused | FailureKind::Ambiguous | FailureKind::Blocked) =>
        {
            return Ok(None);
        }
        other => other?,
    };
    Ok(labels_in(&options[field.reading], field.node()).map(|labels| (field, labels)))
}

async fn choose_from(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    field: Pick,
    labels: &[String],
) -> Result<(), Failure> {
    let values: Vec<Given> = labels.iter().map(|label| Given::new(label, true, &run.memory)).collect();
    if field.node().role == "listbox"
        && !field.node().is_select()
        && field.node().is(Flag::Multiple)
        && labels.len() > 1
    {
        let options = labels.iter().map(|label| super::values::template(label, &run.memory)).collect();
        return agent.act(run, &field, crate::page::Act::Select { head: field.target.clone(), options }).await;
    }
    fields::set(agent, run, field, &values, true).await
}

/// The widget that the last step opened or typed into.
async fn open_chooser(agent: &mut Agent<'_>, run: &mut ScenarioRun<'_>) -> Result<Option<Pick>, Failure> {
    let page = agent.look(run, SnapshotOptions::default()).await?;
    let view = agent.view(&page, run);
    let last = view.recall(agent.context.last).filter(|&at| page.nodes[at].role == "combobox");
    let found = last.and_then(|at| Some((at, view.target(at, None)?)));
    Ok(found.map(|(at, target)| Pick::new(page, at, target)))
}

/// The one native select that has the options, and their labels. An option that is on show comes before it.
fn select_offering(view: &View, readings: Readings) -> Option<(usize, Vec<String>)> {
    if readings.0.iter().any(|(options, _)| is_on_show(view, options)) {
        return None;
    }
    let selects: Vec<usize> = view.page.all(0, |node| node.is_select() && node.is_reachable()).collect();
    // The whole of `"Large" from "Size"` would also be read as that option, without its field.
    let is_cut =
        readings.whole().0.windows(2).any(|pair| pair[0].is_quoted() && pair[1].is_grammar() && !pair[1].is(", and"));
    let mut offers = Vec::new();
    for (options, from) in readings.0.iter().filter(|(_, from)| !(is_cut && from.is_empty())) {
        let labels = |at: usize| {
            let select = view.node(at);
            labels_in(options, select)
                .filter(|labels| !labels.is_empty() && labels.iter().all(|label| option_of(select, label).is_some()))
        };
        let offering: Vec<usize> = selects.iter().copied().filter(|&at| labels(at).is_some()).collect();
        offers = selects_at(view, from, offering).into_iter().filter_map(|at| Some((at, labels(at)?))).collect();
        if !offers.is_empty() {
            break;
        }
    }
    let was_last = |offer: &(usize, Vec<String>)| Some(view.node(offer.0).handle()) == view.context.last;
    if offers.iter().any(was_last) {
        offers.retain(was_last);
    }
    offers.pop().filter(|_| offers.is_empty())
}

/// Those of the selects that may be what `from` names, though none is called so.
fn selects_at(view: &View, from: &Description, mut selects: Vec<usize>) -> Vec<usize> {
    let Some(reading) = from.readings().pop().filter(|_| !from.is_empty()) else { return selects };
    let field = &reading.head;
    // "the row" in "the row for Ana" says no more than its place does.
    let head = (!field.is_bare() || field.position.is_some()).then_some(field);
    if let Some(field) = head.filter(|field| !field.is(Kind::Record)) {
        selects.retain(|&at| neighbours::datum(view, at).is_some() || !is_labelled_otherwise(view, at, field));
    }
    for place in head.into_iter().chain(reading.places.iter().map(|place| &place.1)) {
        let placed = place::place(view, Relation::Near, place, &selects);
        let is_a_label = Some(place) == head && selects.iter().all(|&at| neighbours::datum(view, at).is_none());
        if !placed.is_empty() || !is_a_label && place::is_binding(view, Relation::Near, place, &selects) {
            selects = placed.into_iter().map(|placed| placed.at).collect();
        }
    }
    selects
}

/// Whether a select's own label says that it is not this field: "Billing town" for "the delivery town".
fn is_labelled_otherwise(view: &View, at: usize, field: &Phrase) -> bool {
    let own = view.names(at).first().filter(|_| view.node(at).has_own_label());
    own.is_some_and(|own| field.is_particular() || field.terms().iter().any(|term| best_kin(term, &own.terms) > 0.0))
}

fn is_on_show(view: &View, options: &Description) -> bool {
    let first: Vec<Description> = options.items().into_iter().take(1).collect();
    rank::rank(view, &first, Want::Choice).first().is_some_and(|best| {
        let node = view.node(best.at);
        best.features.name >= 0.9 && (node.is_a(Kind::Option) || node.is_toggle() || best.features.fresh > 0.0)
    })
}

/// The label in each item of "the "A" option and B".
fn labels(options: &Description) -> Vec<String> {
    let label = |item: &Description| {
        let phrase = Phrase::new(&item.0);
        let is_wrapped = phrase.is(Kind::Option) && !phrase.words.is_empty();
        phrase.quoted.first().cloned().unwrap_or_else(|| if is_wrapped { spell(&phrase.words) } else { phrase.whole })
    };
    options.items().iter().map(label).collect()
}

/// The labels that the words mean in this field. `None` where they count the options of a widget that has yet to open.
fn labels_in(options: &Description, field: &Node) -> Option<Vec<String>> {
    let phrase = Phrase::new(&options.0);
    let is_an_option = field.options.iter().any(|option| text::fold(&option.label) == text::fold(&phrase.whole));
    if is_an_option || Day::parse(&phrase.whole).is_some() {
        return Some(vec![phrase.whole]);
    }
    let Some(position) = phrase.position else { return Some(labels(options)) };
    nth_option(field, position).filter(|_| phrase.is_bare()).map(|label| vec![label])
}

/// A prompt such as "Choose…", which has no value, is not counted.
fn nth_option(select: &Node, position: Position) -> Option<String> {
    let is_real =
        |&option: &usize| !select.options[option].disabled && (option > 0 || !select.options[option].value.is_empty());
    let real: Vec<usize> = (0..select.options.len()).filter(is_real).collect();
    position.among(&real).map(|option| select.options[option].label.clone())
}
