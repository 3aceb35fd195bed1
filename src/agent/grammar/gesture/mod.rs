//! Carries out the steps that name one gesture.

pub(crate) mod answer;
pub(crate) mod entering;
pub(crate) mod fields;
pub(crate) mod interruptions;
pub(crate) mod manner;
pub(crate) mod options;
pub(crate) mod reveal;
pub(crate) mod source;
pub(crate) mod typing;
pub(crate) mod values;

use std::slice::from_ref as one;

use crate::{
    agent::{
        Agent, Effort, Pick,
        pick::{self, explain::refused},
        view::{
            collection, landmarks,
            rank::{self, Want},
        },
    },
    decide::phrase::{Command, Description, Gesture, Phrase, Setting, best_kin, list, spell, terms},
    event::{Failure, FailureKind},
    page::{Act, Flag, Node, Part, Snapshot, SnapshotOptions, Target, Template, Way, text},
    project::suite::Step,
    replay::ScenarioRun,
};

/// What people call the page that an app starts on.
const HOME: [&str; 11] =
    ["home", "homepage", "start", "front", "landing", "main", "index", "app", "application", "site", "website"];

/// A refusal that has sent nothing leaves the step to be tried in another way.
pub(crate) async fn command(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    step: &Step,
    command: &Command,
    effort: Effort,
) -> Result<(), Failure> {
    let act = match command {
        Command::Point(gesture, what) => {
            for what in each(agent, run, what, want_of(*gesture)).await? {
                point(agent, run, *gesture, &what, effort).await?;
            }
            return Ok(());
        }
        Command::Toggle(setting, what) => return toggle(agent, run, *setting, what, effort).await,
        Command::Fill(readings) => return typing::fill(agent, run, step, readings, effort).await,
        Command::Choose(readings) => return options::choose(agent, run, readings, effort).await,
        Command::Reselect { add, readings } => return options::reselect(agent, run, *add, readings, effort).await,
        Command::Enter(how) => return entering::enter(agent, run, step, how, effort).await,
        Command::ClickEach { what, count } => return reveal::click_each(agent, run, what, *count).await,
        Command::Path(path) => return reveal::follow_path(agent, run, path, effort).await,
        Command::Key { key, on, or } => return press(agent, run, key, on, or.as_ref(), effort).await,
        Command::Upload { files, to } => {
            let pick = pick::pick(agent, run, one(to), Want::Upload, effort).await?;
            return agent.act(run, &pick, Act::Upload { head: pick.target.clone(), files: files.clone() }).await;
        }
        Command::Drag { what, to } => return drag(agent, run, what, to, effort).await,
        Command::Scroll { way, within, until } => return scroll(agent, run, *way, within, until, effort).await,
        Command::Open(place) => match address_of(run, place) {
            Some(head) => Act::Open { head },
            None => return point(agent, run, Gesture::Expand, place, effort).await,
        },
        Command::Go(head) => Act::Go { head: *head },
        Command::Answer { accept, text, about } => {
            return answer::answer(agent, run, step, *accept, text.as_ref(), about).await;
        }
        Command::Submit(name) => return answer::submit(agent, run, name).await,
        Command::ClickOutside => Act::ClickOutside { head: true },
        Command::SwitchTab(head) => Act::SwitchTab { head: *head },
        Command::CloseTab => Act::CloseTab { head: true },
        Command::Remember { .. } if step.table.is_some() => return Err(refused("a table is no value to note")),
        Command::Remember { what, name } => {
            Act::Remember { head: text::fold(name), from: source::source(agent, run, what).await? }
        }
        Command::Find(what) => return find(agent, run, what).await,
        Command::Wait => return Ok(()),
    };
    agent.act_blindly(run, act).await
}

/// "A and B" as two things, unless the page has one thing of that name.
pub(crate) async fn each(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    what: &Description,
    want: Want,
) -> Result<Vec<Description>, Failure> {
    let items = what.each();
    if items.len() < 2 {
        return Ok(vec![what.clone()]);
    }
    let page = agent.look(run, SnapshotOptions::default()).await?;
    let view = agent.view(&page, run);
    let says_it_all = |at: usize, is_placed: bool| {
        let names = view.names(at).iter().flat_map(|name| name.terms.clone());
        let record = landmarks::record_around(&view, at).filter(|_| is_placed).map(|record| terms(&page.shown(record)));
        let own: Vec<String> = names.chain(record.into_iter().flatten()).collect();
        let is_said = |item: &Description| {
            let Some(reading) = item.readings().pop() else { return false };
            let said = reading.head.quoted.first().map_or_else(|| reading.head.terms(), |label| terms(label));
            said.iter().all(|term| best_kin(term, &own) > 0.0 || list("function").is(term))
        };
        // A comma alone may only part adjectives: "the big, red button".
        let has_and =
            what.0.iter().any(|token| token.is("and &")) || what.0.iter().filter(|token| token.is_quoted()).count() > 1;
        let is_described = !has_and && what.0[0].is("the");
        what.items().iter().skip(usize::from(is_described || is_placed)).all(is_said)
    };
    let ranked = rank::rank(&view, one(what), want);
    let best = ranked.first().filter(|best| best.is_sure());
    let has_two_labels = what.readings().first().is_some_and(|reading| reading.head.quoted.len() > 1);
    let is_one = !has_two_labels && best.is_some_and(|best| says_it_all(best.at, best.features.place > 0.0));
    Ok(if is_one { vec![what.clone()] } else { items })
}

pub(crate) async fn toggle(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    setting: Setting,
    what: &Description,
    effort: Effort,
) -> Result<(), Failure> {
    for what in each(agent, run, what, Want::Toggle).await? {
        let pick = pick::pick(agent, run, one(&what), Want::Toggle, effort).await?;
        let (node, head) = (pick.node(), pick.target.clone());
        let on = match setting {
            Setting::Enabled(_) if selects_its_row(&pick.page, pick.at) => {
                return Err(refused(format!("{head} only selects its row")));
            }
            Setting::Ticked(on) | Setting::Enabled(on) => on,
            Setting::Flipped => !node.is(Flag::Checked),
        };
        // Either would pass with nothing changed.
        if !on && node.role == "radio" && node.is(Flag::Checked) {
            return Err(refused(format!("{head} is turned off only by choosing another")));
        } else if !on && !node.is_toggle() && !node.is(Flag::Checked) {
            return Err(refused(format!("{head} does not show whether it is on")));
        }
        agent.act(run, &pick, if on { Act::Check { head } } else { Act::Uncheck { head } }).await?;
    }
    Ok(())
}

/// Presses a key, or the button that `label` names, if there is one with no other words in its name.
async fn press(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    key: &str,
    on: &Description,
    label: Option<&Description>,
    effort: Effort,
) -> Result<(), Failure> {
    if let Some(label) = label {
        match pick::pick(agent, run, one(label), Want::Press, Effort::Glance).await {
            Ok(pick)
                if pick.node().is_pressable()
                    && (list("key-or-label").is(key) || terms(&pick.node().name).len() < 2) =>
            {
                return agent.click(run, &pick).await;
            }
            Err(failure) if failure.kind != FailureKind::Refused => return Err(failure),
            _ => {}
        }
    }
    if on.is_empty() {
        return agent.act_blindly(run, Act::Press { head: key.into(), on: None }).await;
    }
    let pick = match pick::pick(agent, run, one(on), Want::Field, Effort::Glance).await {
        Ok(field) if field.node().is_field() => field,
        _ => pick::pick(agent, run, one(on), Want::Thing, effort).await?,
    };
    agent.act(run, &pick, Act::Press { head: key.into(), on: Some(pick.target.clone()) }).await
}

async fn drag(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    what: &Description,
    to: &Description,
    effort: Effort,
) -> Result<(), Failure> {
    let to = pick::pick(agent, run, one(to), Want::Thing, effort).await?;
    let view = agent.view(&to.page, run);
    let to = landmarks::drop_zone(&view, to.at).and_then(|zone| view.target(zone, None)).unwrap_or(to.target);
    for what in each(agent, run, what, Want::Thing).await? {
        let pick = pick::pick(agent, run, one(&what), Want::Thing, effort).await?;
        agent.act(run, &pick, Act::Drag { head: pick.target.clone(), to: to.clone() }).await?;
    }
    Ok(())
}

async fn point(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    gesture: Gesture,
    what: &Description,
    effort: Effort,
) -> Result<(), Failure> {
    let what = match (agent.context.subjects.as_slice(), what.0.as_slice()) {
        ([subject], [it]) if it.is("it") => Description::label(subject),
        // "the button to save the order" goes by what it does.
        (_, [the, kind, to, verb, ..]) if the.is("the") && kind.is("button") && to.is("to") && !verb.is_grammar() => {
            Description::new(&[&what.0[3..], one(kind)].concat())
        }
        _ => reveal::page_to(agent, run, what).await?,
    };
    let pick = match bring_out(agent, run, &what, want_of(gesture), effort).await {
        Err(failure) if failure.kind == FailureKind::Refused && gesture == Gesture::Click => {
            return if options::click_option(agent, run, &what).await? { Ok(()) } else { Err(failure) };
        }
        other => other?,
    };
    let (node, head) = (pick.node(), pick.target.clone());
    // "Phone:" is only the caption of the link after it.
    let precedes_a_link =
        pick.page.nodes.get(pick.at + 1).is_some_and(|next| next.role == "link" && next.is_reachable());
    if gesture == Gesture::Click && node.is_text() && node.name.trim().ends_with(':') && precedes_a_link {
        return agent.click_node(run, pick.page, pick.at + 1).await;
    }
    let in_row = pick.page.enclosing(pick.at, |node| node.role == "row").is_some();
    let may_lead_nowhere = node.is_text() && !in_row && !what.has_quotation() && effort < Effort::Utmost;
    let act = match gesture {
        Gesture::Double => Act::DoubleClick { head },
        Gesture::Right => Act::RightClick { head: whole_row(agent, run, &what, &pick).unwrap_or(head) },
        Gesture::Hover => Act::Hover { head },
        // A native list needs no opening, and what is already as asked is left so.
        _ if node.is_select() => Act::Hover { head },
        Gesture::Expand if node.is(Flag::Expanded) => Act::Hover { head },
        Gesture::Collapse if node.is(Flag::Collapsed) => Act::Hover { head },
        Gesture::Expand if may_lead_nowhere => return Err(refused(format!("{head} is only text"))),
        _ => Act::Click { head },
    };
    agent.act(run, &pick, act).await
}

/// The row, where the words say "row" and have picked a link in it. A link has a context menu of its own.
fn whole_row(agent: &Agent, run: &ScenarioRun<'_>, what: &Description, pick: &Pick) -> Option<Target> {
    let (view, says_row) = (agent.view(&pick.page, run), what.0.iter().any(|word| word.is("row")));
    let names: Vec<String> = what.0.iter().filter(|word| word.is_quoted()).map(|word| word.text.clone()).collect();
    let names_no_more = names.len() == 1 && text::same_value(&pick.node().name, &names[0]);
    let row =
        landmarks::record_around(&view, pick.at).filter(|_| says_row && names_no_more && pick.node().role == "link")?;
    landmarks::record_named(&view, row, &names)
}

/// Picks what the words name, after hovering over its row or opening its menu if that is what shows it.
async fn bring_out(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    what: &Description,
    want: Want,
    effort: Effort,
) -> Result<Pick, Failure> {
    // "the Reports page" is reached by "Reports".
    let short = what.0.split_last().filter(|(last, _)| last.is("page screen section view"));
    // `the title of the post "Tea"` is "Tea".
    let named = match &what.0[..] {
        [the, title, of, .., name] if the.is("the") && title.is("title name") && of.is("of") && name.is_quoted() => {
            Some(one(name))
        }
        _ => None,
    };
    let shorter = short.map(|(_, rest)| rest).or(named).map(Description::new);
    let descriptions: Vec<Description> = [what.clone()].into_iter().chain(shorter).collect();
    let failure = match pick::pick(agent, run, &descriptions, want, effort).await {
        Err(failure) if failure.kind == FailureKind::Refused => failure,
        other => return other,
    };
    if hover_record(agent, run, what).await? {
        pick::pick(agent, run, &descriptions, want, Effort::Glance).await
    } else if effort == Effort::Wait {
        reveal::reveal(agent, run, &descriptions, want).await?.ok_or(failure)
    } else {
        Err(failure)
    }
}

/// Hovers over the record that a description names, if that has hidden controls. True if it did.
async fn hover_record(agent: &mut Agent<'_>, run: &mut ScenarioRun<'_>, what: &Description) -> Result<bool, Failure> {
    let page = agent.look(run, SnapshotOptions { hidden: true, ..SnapshotOptions::default() }).await?;
    let view = agent.view(&page, run);
    let places = what.readings().pop().map(|reading| reading.places).unwrap_or_default();
    let spots: Vec<usize> = places.iter().flat_map(|place| landmarks::spots(&view, 0, &place.1)).collect();
    let &[spot] = spots.as_slice() else { return Ok(false) };
    let hides = landmarks::record_around(&view, spot).is_some_and(|record| {
        page.within(record).any(|at| page.nodes[at].is_pressable() && page.nodes[at].is(Flag::Hidden))
    });
    let Some(head) = view.target(spot, None).filter(|_| hides) else { return Ok(false) };
    agent.act_blindly(run, Act::Hover { head }).await.map(|()| true)
}

async fn scroll(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    way: Way,
    within: &Description,
    until: &Description,
    effort: Effort,
) -> Result<(), Failure> {
    let page = agent.look(run, SnapshotOptions::default()).await?;
    let view = agent.view(&page, run);
    let phrase = Phrase::new(&within.0);
    let boxes: Vec<usize> = page.all(0, |node| node.is(Flag::Scrollable)).collect();
    let field =
        || rank::rank(&view, one(within), Want::Field).first().filter(|best| best.is_sure()).map(|best| best.at);
    let named = landmarks::containers(&view, &phrase).first().copied().or_else(field).filter(|_| !within.is_empty());
    let only = boxes.first().copied().filter(|_| boxes.len() == 1 && !(within.is_empty() && until.is_empty()));
    let scope = named
        .or(only)
        .and_then(|at| collection::plain_targets(&view, at).into_iter().next().or_else(|| view.target(at, None)));
    if scope.is_none() && phrase.is_particular() {
        return Err(refused(format!("nothing on the page is clearly {}", within.text())));
    }
    if until.is_empty() {
        return agent.act_blindly(run, Act::Scroll { head: way, scope, until: None }).await;
    }
    let sought = Phrase::new(&until.0);
    let act = match pick::pick(agent, run, one(until), Want::Thing, Effort::Glance).await {
        Ok(pick) if sought.quoted.iter().all(|label| text::mentions(&pick.node().name, label)) => {
            Act::Scroll { head: way, scope, until: Some(pick.target) }
        }
        _ if sought.is_particular() || effort == Effort::Utmost => {
            let label = sought.quoted.first().cloned().unwrap_or_else(|| spell(&sought.words));
            let part = Part { with: vec![values::template(&label, &run.memory)], ..Part::of("text") };
            Act::Scroll { head: way, scope, until: Some(part.into()) }
        }
        other => return other.map(drop),
    };
    agent.act_blindly(run, act).await
}

/// The path or URL that a step gives, or that the configuration has for the page it names.
pub(crate) fn address_of(run: &ScenarioRun<'_>, place: &Description) -> Option<Template> {
    let config = &run.worker.config;
    let is_address = |text: &str| {
        text.starts_with(['/', '?'])
            || text.starts_with("#/")
            || text.contains("://")
            || [".html", ".htm", ".php"].iter().any(|end| text.ends_with(end))
    };
    if let Some(token) = place.0.iter().find(|token| is_address(&token.text) && !token.text.contains(' ')) {
        let own = url::Url::parse(&token.text).ok().filter(|url| url.origin() == config.base_url.origin());
        return Some(values::template(
            &own.map_or_else(|| token.text.clone(), |url| config.path_of(&url)),
            &run.memory,
        ));
    }
    let key = |name: &str| {
        terms(name).into_iter().filter(|term| !matches!(term.as_str(), "page" | "screen")).collect::<Vec<_>>()
    };
    let said = key(&spell(&place.0));
    let configured =
        config.pages.iter().find(|page| key(page.0) == said).map(|page| values::template(page.1, &run.memory));
    let is_home = !place.has_quotation() && said.len() == 1 && HOME.iter().any(|word| terms(word) == said);
    configured.or_else(|| is_home.then(|| Template::literal(&config.path_of(&config.base_url))))
}

async fn find(agent: &mut Agent<'_>, run: &mut ScenarioRun<'_>, what: &Description) -> Result<(), Failure> {
    let phrase = Phrase::new(&what.0);
    reveal::page_until(agent, run, &phrase).await?;
    let page = agent.look(run, SnapshotOptions::default()).await?;
    let view = agent.view(&page, run);
    let &[spot] = landmarks::spots(&view, 0, &phrase).as_slice() else {
        return Err(refused(format!("the page does not show {} exactly once", what.text())));
    };
    let head = view.target(spot, None).ok_or_else(|| refused(format!("nothing tells {} apart", what.text())))?;
    agent.act(run, &Pick::new(page, spot, head.clone()), Act::Hover { head }).await
}

fn want_of(gesture: Gesture) -> Want {
    match gesture {
        Gesture::Focus => Want::Field,
        Gesture::Hover | Gesture::Double | Gesture::Right => Want::Thing,
        Gesture::Click | Gesture::Expand | Gesture::Collapse => Want::Press,
    }
}

/// Whether it is the checkbox with which a table's row starts.
fn selects_its_row(page: &Snapshot, at: usize) -> bool {
    let leads = |row| page.all(row, Node::is_text).next().is_none_or(|first| at < first);
    page.nodes[at].role == "checkbox" && page.enclosing(at, |node| node.role == "row").is_some_and(leads)
}
