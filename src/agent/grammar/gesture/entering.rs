//! Puts in a value that takes more than typing: a suggestion, a copy, or a day in a calendar.

use jiff::civil::Date;

use super::{fields, source, typing};
use crate::{
    agent::{
        Agent, Effort, Given, Pick,
        pick::{
            self,
            explain::{self, refused},
        },
        view::rank::{self, Want},
    },
    decide::phrase::{Day, Description, Entering, Kind, Phrase, best_kin, list, terms},
    event::{Failure, FailureKind},
    page::{Act, Flag, Node, Part, Snapshot, SnapshotOptions, Source, Target, Template, text},
    project::suite::Step,
    replay::{ScenarioRun, doubts},
};

/// How often a calendar's page or a spinner is turned.
const MOST_TURNS: usize = 36;

pub(crate) async fn enter(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    step: &Step,
    how: &Entering,
    effort: Effort,
) -> Result<(), Failure> {
    match how {
        Entering::Everywhere { value, count, fields } => {
            let given = Given::of(value, step, &run.memory).into_iter().collect::<Vec<_>>();
            fill_every_field(agent, run, &given, fields, *count).await
        }
        Entering::Suggestion { field, start, end } => {
            let field = pick::pick(agent, run, std::slice::from_ref(field), Want::Field, effort).await?;
            take_suggestion(agent, run, &field, start, end).await
        }
        Entering::Extension { readings, at_start, on_own_line } => {
            let found = typing::field_and_value(agent, run, step, readings, effort).await?;
            typing::extend(agent, run, found, *at_start, *on_own_line).await
        }
        Entering::Substitution { field, old, new, otherwise } => {
            if typing::substitute(agent, run, field, old, new).await? {
                Ok(())
            } else {
                typing::fill(agent, run, step, otherwise, effort).await
            }
        }
        Entering::Copy { from, to } => copy(agent, run, from, to, effort).await,
    }
}

async fn fill_every_field(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    given: &[Given],
    which: &Description,
    count: Option<usize>,
) -> Result<(), Failure> {
    let page = agent.look(run, SnapshotOptions::default()).await?;
    let view = agent.view(&page, run);
    let takes_text =
        |node: &Node| node.is_editable() && node.is_reachable() && !node.is(Flag::Readonly) && !node.is(Flag::Disabled);
    let ranked = rank::rank(&view, std::slice::from_ref(which), Want::Field);
    let is_meant = |&at: &usize| !view.is_chrome(at) && ranked.iter().any(|one| one.at == at && one.is_sure());
    let fields: Vec<usize> = page.all(0, takes_text).filter(is_meant).collect();
    if fields.is_empty() || count.is_some_and(|count| count != fields.len()) {
        let message = format!("the page has {} fields, so it is not clear which are meant", fields.len());
        return Err(explain::refuse(agent, run, &page, FailureKind::Refused, message, &fields));
    }
    for at in fields {
        let field = pick::pick_node(agent, run, page.clone(), at)?;
        fields::set(agent, run, field, given, false).await?;
    }
    Ok(())
}

/// Any suggestion that fits the step will do, so it takes the first.
async fn take_suggestion(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    field: &Pick,
    start: &str,
    end: &str,
) -> Result<(), Failure> {
    agent.act(run, field, Act::Fill { head: field.target.clone(), with: Template::literal(start) }).await?;
    let page = agent.look(run, SnapshotOptions::default()).await?;
    let view = agent.view(&page, run);
    let fits = |node: &Node| {
        let name = text::fold(&node.name);
        (node.is_pressable() || node.is_text())
            && name.starts_with(&text::fold(start))
            && name.ends_with(&text::fold(end))
    };
    let found = page.all(0, fits).find(|&at| view.is_fresh(at));
    let at = found.ok_or_else(|| refused(format!("{} suggests nothing that fits the step", field.target)))?;
    let option = pick::pick_node(agent, run, page, at)?;
    fields::take_option(agent, run, option).await
}

/// The recording reads the value afresh each time.
async fn copy(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    from: &Description,
    to: &Description,
    effort: Effort,
) -> Result<(), Failure> {
    let page = agent.look(run, SnapshotOptions::default()).await?;
    let view = agent.view(&page, run);
    let is_empty = |at: usize| page.nodes[at].value.as_deref().is_none_or(str::is_empty);
    let field = |words: &Description, empty: bool| {
        let mut ranked = rank::rank(&view, std::slice::from_ref(words), Want::Field);
        ranked.retain(|one| is_empty(one.at) == empty);
        let best = rank::clear_winner(&view, &ranked).ok()?;
        Some((best.at, best.target.clone().or_else(|| view.target(best.at, best.scope.as_ref()))?))
    };
    let held = field(from, false).filter(|_| Phrase::new(&from.0).is(Kind::Field));
    let empty = field(to, true);
    let source = match held {
        Some((_, target)) => Source { target: Some(target), ..Source::default() },
        None => source::source(agent, run, from).await?,
    };
    let into = match empty {
        Some((at, target)) => Pick::new(page, at, target),
        None => pick::pick(agent, run, std::slice::from_ref(to), Want::Field, effort).await?,
    };
    agent.act_blindly(run, Act::Remember { head: "copied".into(), from: source }).await?;
    agent.act(run, &into, Act::Fill { head: into.target.clone(), with: Template::slot("copied") }).await
}

/// Works the buttons of a spinner that has ignored what was typed.
pub(crate) async fn step_to(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    field: &Pick,
    written: &str,
) -> Result<(), Failure> {
    let number = |value: Option<&str>| text::amount(value?).map(|amount| amount.1);
    let Some(wanted) = number(Some(written)).filter(|_| field.node().kind != "number") else { return Ok(()) };
    for turn in 0..MOST_TURNS {
        let page = agent.look(run, SnapshotOptions::default()).await?;
        let Some(at) = page.index_of(field.node().handle()) else { return Ok(()) };
        let held = number(page.nodes[at].value.as_deref());
        if held == Some(wanted) {
            return Ok(());
        }
        if turn == 0 && page.nodes[at].value == field.node().value {
            doubts::try_otherwise(run, &field.target);
        }
        let way = list(if held.unwrap_or(0.0) < wanted { "stepping.up" } else { "stepping.down" });
        let steps = |node: &Node| node.is_pressable() && way.is_in(&format!("{} {}", node.name, node.marks));
        let Some(button) = page.all(page.nodes[at].parent.unwrap_or(0), steps).next() else { break };
        agent.click_node(run, page, button).await?;
    }
    Err(refused(format!("{} does not take {written}", field.target)))
}

/// Picks a day in the calendar that a field has opened. False, with nothing done, if there is none.
pub(crate) async fn pick_day(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    field: &Node,
    written: &str,
) -> Result<bool, Failure> {
    let Some(date) = fixed_day(written, field, run.worker.config.browser.locale.as_deref()) else {
        return Ok(false);
    };
    for turned in 0..MOST_TURNS {
        let page = agent.look(run, SnapshotOptions::default()).await?;
        let Some(sheet) = Sheet::find(&page) else {
            return if turned == 0 { Ok(false) } else { Err(refused("the calendar has closed")) };
        };
        let order = (date.year(), date.month()).cmp(&sheet.month);
        if order.is_eq() {
            let day = sheet.day(&page, date);
            let (at, target) = day.ok_or_else(|| refused(format!("the calendar does not offer {written}")))?;
            return agent.click(run, &Pick::new(page, at, target)).await.map(|()| true);
        }
        let way = terms(if order.is_lt() { "previous" } else { "next" });
        let turns = |node: &Node| {
            node.is_pressable() && terms(&node.name).first().is_some_and(|first| best_kin(first, &way) > 0.7)
        };
        let Some(at) = page.all(sheet.at, turns).next() else { break };
        agent.click_node(run, page, at).await?;
    }
    Err(refused(format!("the calendar does not reach {written}")))
}

/// Where figures alone could be read both ways, the field's format decides, or else the browser's language.
fn fixed_day(written: &str, field: &Node, locale: Option<&str>) -> Option<Date> {
    let by_language = if locale.is_none_or(|locale| locale == "en-US") { "%m/%d/%Y" } else { "%d/%m/%Y" };
    match Day::parse(written) {
        Some(Day::Fixed(date)) => Some(date),
        Some(Day::Relative(_)) => None,
        None => Date::strptime(super::values::date_format(field).as_deref().unwrap_or(by_language), written).ok(),
    }
}

/// One month of a calendar.
struct Sheet {
    at: usize,
    title: String,
    month: (i16, i8),
}

impl Sheet {
    fn find(page: &Snapshot) -> Option<Self> {
        let is_day = |node: &Node| node.is_text() && node.name.trim().parse::<u8>().is_ok_and(|day| day <= 31);
        page.lines(0).into_iter().find_map(|(line, title)| {
            let (name, year) = title.split_once(' ')?;
            let month = (year.parse().ok()?, crate::page::date::month(name)?);
            let at = page.ancestors(line).take(6).find(|&outer| page.all(outer, is_day).count() >= 28)?;
            Some(Self { at, title, month })
        })
    }

    /// The target names the month, so that a calendar that opens elsewhere on another day stops the replay.
    fn day(&self, page: &Snapshot, date: Date) -> Option<(usize, Target)> {
        let figure = date.day().to_string();
        let all: Vec<usize> = page.all(self.at, |node| node.is_text() && node.name.trim() == figure).collect();
        // The end of the month before and the start of the next may be on show too.
        let (position, at) = if date.day() < 15 {
            (crate::page::Position::Nth(1), all.first()?)
        } else {
            (crate::page::Position::Last, all.last()?)
        };
        let part =
            Part { position: (all.len() > 1).then_some(position), ..Part::named("text", Template::literal(&figure)) };
        let sheet = self.scope(page);
        Some((*at, Target::from(part).inside(Some(&sheet.into()))))
    }

    fn scope(&self, page: &Snapshot) -> Part {
        let mut sheet = Part::named(&page.nodes[self.at].role, Template::literal(&self.title));
        sheet.with.push(Template::literal("28"));
        sheet
    }
}
