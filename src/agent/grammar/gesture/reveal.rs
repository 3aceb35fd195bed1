//! Brings out a control that a step names, from a closed menu, tab or section, or from a later page of a list.

use crate::{
    agent::{
        Agent, Effort, Pick, View,
        guard::{Guard, Risk},
        pick::{self, explain},
        view::{
            collection, landmarks, menus, neighbours,
            rank::{self, Want},
        },
    },
    decide::phrase::{Description, Kind, Phrase, best_kin, terms, tokenize},
    event::{Failure, FailureKind},
    page::{Act, Flag, Handle, Node, Position, Snapshot, SnapshotOptions, text},
    replay::{ScenarioRun, effects},
};

/// How many closed things a control may lie within.
const DEEPEST: usize = 4;
/// How many ways to open each of them are tried.
const MOST_OPENERS: usize = 3;
const MOST_PAGES: usize = 20;

/// Opens what hides the one thing that answers to these words. With `None`, nothing has been done.
pub(crate) async fn reveal(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    descriptions: &[Description],
    want: Want,
) -> Result<Option<Pick>, Failure> {
    let (from, context) = (run.journal.len(), agent.context.clone());
    for _ in 0..DEEPEST {
        let whole = agent.look(run, SnapshotOptions { hidden: true, ..SnapshotOptions::default() }).await?;
        let Some(shut) = hiding_place(agent, run, &whole, descriptions, want) else { break };
        if !open_up(agent, run, &whole, shut).await? {
            break;
        }
        if let Ok(pick) = pick::pick(agent, run, descriptions, want, Effort::Glance).await {
            return Ok(Some(pick));
        }
    }
    take_back(run, from).await?;
    agent.context = context;
    Ok(None)
}

/// The outermost hidden node around what the words name.
fn hiding_place(
    agent: &Agent,
    run: &ScenarioRun<'_>,
    whole: &Snapshot,
    descriptions: &[Description],
    want: Want,
) -> Option<usize> {
    let mut opened = whole.clone();
    for node in opened.nodes.iter_mut().filter(|node| node.is(Flag::Hidden)) {
        node.set(Flag::Hidden, false);
        node.set(Flag::Inert, false);
    }
    let view = agent.view(&opened, run);
    let ranked = rank::rank(&view, descriptions, want);
    let at = rank::clear_winner(&view, &ranked).ok().filter(|best| best.features.name >= 0.8)?.at;
    let hidden = std::iter::once(at).chain(whole.ancestors(at)).filter(|&at| whole.nodes[at].is(Flag::Hidden));
    hidden.last().filter(|&top| whole.within(top).all(|inner| !whole.nodes[inner].is_dialog()))
}

async fn open_up(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    whole: &Snapshot,
    shut: usize,
) -> Result<bool, Failure> {
    let inside: Vec<Handle> = whole.within(shut).map(|at| whole.nodes[at].handle()).collect();
    let (from, view) = (run.journal.len(), agent.view(whole, run));
    let guard = Guard(&run.worker.config.guard);
    let harmless = |&at: &usize| guard.label(whole, at) == Risk::Safe;
    let clicks = openers(&view, shut).into_iter().filter(harmless).take(MOST_OPENERS);
    let clicks = clicks.filter_map(|at| Some(Act::Click { head: view.target(at, None)? }));
    let hover = hover_spot(view.page, shut).and_then(|at| Some(Act::Hover { head: view.target(at, None)? }));
    for act in clicks.chain(hover).collect::<Vec<_>>() {
        match agent.act_blindly(run, act).await {
            Err(failure) if failure.kind != FailureKind::Missing => return Err(failure),
            _ => {}
        }
        let page = agent.look(run, SnapshotOptions::default()).await?;
        if page.all(0, |node| inside.contains(&node.handle())).next().is_some() {
            return Ok(true);
        }
        if page.url != whole.url || effects::writes_since(run, from).await.iter().any(|write| write.1) {
            break;
        }
        // It showed something else, or nothing. The replay that verifies the recording does without it.
        run.forget(from);
    }
    Ok(false)
}

/// Undoes the actions from `from` on, unless that would make a write twice.
async fn take_back(run: &mut ScenarioRun<'_>, from: usize) -> Result<(), Failure> {
    let may = run.worker.app.can_reset() || !effects::writes_since(run, 0).await.iter().any(|write| write.1);
    if may && run.journal.len() > from { run.rewind(from).await } else { Ok(()) }
}

/// Goes through a menu and its submenus, and clicks the last item.
pub(crate) async fn follow_path(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    path: &[String],
    effort: Effort,
) -> Result<(), Failure> {
    let labels: Vec<Description> = path.iter().map(|label| Description::label(label)).collect();
    let mut pick = pick::pick(agent, run, &labels[..1], Want::Press, effort).await?;
    for next in labels[1..].chunks(1) {
        agent.act(run, &pick, Act::Hover { head: pick.target.clone() }).await?;
        pick = match pick::pick(agent, run, next, Want::Press, Effort::Glance).await {
            Ok(next) => next,
            Err(_) => {
                run.forget(run.journal.len() - 1);
                agent.click(run, &pick).await?;
                pick::pick(agent, run, next, Want::Press, Effort::Wait).await?
            }
        };
    }
    agent.click(run, &pick).await
}

/// Clicks a control in each record that fits, or in the first `count` of them.
pub(crate) async fn click_each(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    what: &Description,
    count: Option<usize>,
) -> Result<(), Failure> {
    let page = agent.look(run, SnapshotOptions::default()).await?;
    let view = agent.view(&page, run);
    let reading = what.readings().pop().unwrap_or_default();
    let head = Description::new(&what.0[..what.0.iter().position(|token| token.is("for")).unwrap_or(what.0.len())]);
    let ranked = rank::rank(&view, &[head], Want::Press);
    let best = ranked.first().map_or(0.0, |best| best.features.name);
    let spots: Vec<usize> = reading.places.iter().flat_map(|place| landmarks::spots(&view, 0, &place.1)).collect();
    let is_meant = |at: usize| {
        let shares_record = |&spot: &usize| {
            landmarks::record_around(&view, page.common(spot, at)).is_some() && !page.separated(spot, at)
        };
        neighbours::datum(&view, at).is_some() && (reading.places.is_empty() || spots.iter().any(shares_record))
    };
    let alike = ranked.iter().filter(|one| one.is_sure() && one.features.name == best).map(|one| one.at);
    let mut found: Vec<usize> = alike.filter(|&at| page.nodes[at].is_control() && is_meant(at)).collect();
    found.sort_unstable();
    if found.len() < count.unwrap_or(1) {
        let message = format!("the page has {} of {}", found.len(), what.text());
        return Err(explain::refuse(agent, run, &page, FailureKind::Ambiguous, message, &found));
    }
    found.truncate(count.unwrap_or(found.len()));
    for at in found {
        agent.click_node(run, page.clone(), at).await?;
    }
    Ok(())
}

/// Pages on until a list shows what the words name.
pub(crate) async fn page_until(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    sought: &Phrase,
) -> Result<(), Failure> {
    let from = run.journal.len();
    for _ in 0..MOST_PAGES {
        let page = agent.look(run, SnapshotOptions::default()).await?;
        let view = agent.view(&page, run);
        if !landmarks::spots(&view, 0, sought).is_empty() {
            return Ok(());
        }
        let Some(at) = next_page(&view) else { break };
        agent.click_node(run, page, at).await?;
    }
    take_back(run, from).await
}

/// Pages on to "the 7th result", and gives the words for it on that page.
pub(crate) async fn page_to(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    what: &Description,
) -> Result<Description, Failure> {
    let phrase = Phrase::new(&what.0);
    let (Some(Position::Nth(mut n)), true) = (phrase.position, phrase.is(Kind::Record) || phrase.is(Kind::Collection))
    else {
        return Ok(what.clone());
    };
    let noun = phrase.terms_with_noun();
    for _ in 0..MOST_PAGES {
        let page = agent.look(run, SnapshotOptions::default()).await?;
        let view = agent.view(&page, run);
        let shown = collection::collection(&view, 0, &noun).map(|list| list.items.len()).filter(|&shown| shown < n);
        let Some((shown, at)) = shown.zip(next_page(&view)) else { break };
        agent.click_node(run, page, at).await?;
        n -= shown;
    }
    let renumbered = |token: &crate::decide::phrase::Token| match token.ordinal() {
        Some(_) => tokenize(&format!("{n}th")).remove(0),
        None => token.clone(),
    };
    let paged = phrase.position != Some(Position::Nth(n));
    Ok(if paged { Description(what.0.iter().map(renumbered).collect()) } else { what.clone() })
}

/// The visible controls that may show a hidden node, the likeliest first.
fn openers(view: &View, shut: usize) -> Vec<usize> {
    let page = view.page;
    let opens = |&at: &usize| menus::may_unfold(page, at) && !page.separated(at, shut);
    let around = page.ancestors(shut).nth(2).unwrap_or(0);
    let mut found: Vec<usize> =
        page.all(around, |node| node.is_pressable() && node.is_reachable()).filter(opens).collect();
    // A panel is often named after its tab.
    let names_it = |at: usize| {
        !view.node(at).name.is_empty() && text::fold(&view.node(at).name) == text::fold(&view.node(shut).name)
    };
    found.sort_by_key(|&at| (!names_it(at), std::cmp::Reverse(page.common(at, shut)), at > shut, at.abs_diff(shut)));
    found
}

/// The text of the row or menu item whose hidden part this is.
fn hover_spot(page: &Snapshot, shut: usize) -> Option<usize> {
    page.ancestors(shut).take(3).filter(|&outer| outer > 0).find_map(|outer| page.all(outer, Node::is_text).next())
}

/// The link to the page after this one, in a list that has several.
pub(crate) fn next_page(view: &View) -> Option<usize> {
    let page = view.page;
    let pages = |node: &Node| {
        node.marks.contains("pagina") || node.name.to_lowercase().contains("pagina") || node.is_marked("pager")
    };
    let pager = page.all(0, pages).next()?;
    let is_off = |node: &Node| node.is(Flag::Disabled) || node.is_marked("disabled");
    let usable = |&at: &usize| !is_off(view.node(at)) && page.enclosing(at, is_off).is_none();
    let links: Vec<usize> = page.all(pager, Node::is_pressable).filter(usable).collect();
    let next = terms("next");
    let named = links.iter().find(|&&at| {
        view.names(at).iter().any(|name| name.terms.first().is_some_and(|first| best_kin(first, &next) > 0.7))
    });
    let number = |at: usize| page.nodes[at].name.trim().parse::<usize>().ok();
    let is_current = |&at: &usize| {
        let link = page.enclosing(at, Node::is_pressable).map(|link| &page.nodes[link]);
        link.is_none_or(|link| link.is(Flag::Selected) || link.is_marked("active") || link.is_marked("current"))
    };
    let current = page.all(pager, Node::is_text).filter(is_current).find_map(number).unwrap_or(1);
    named.or(links.iter().find(|&&at| number(at) == Some(current + 1))).copied()
}

fn line_around(view: &View, at: usize) -> String {
    let starts = |&run: &usize| view.node(run).is_text() && view.node(run).is(Flag::Break);
    view.page.line_from((0..=at).rev().find(starts).unwrap_or(at))
}

/// Whether a run of text is in a line that is the step itself, as on a page that gives instructions.
pub(crate) fn repeats_step(view: &View, at: usize) -> bool {
    view.node(at).is_text() && text::fold(&line_around(view, at)) == text::fold(&view.context.said)
}

/// Whether a run of text is in a sentence that only speaks of what these words name.
pub(crate) fn is_prose(view: &View, at: usize, words: &str) -> bool {
    let is_longer = line_around(view, at).split(' ').count() > words.split(' ').count() + 3;
    let holds_it = |node: &Node| node.is_control() || node.is_record() || node.role == "label";
    repeats_step(view, at) || is_longer && view.page.enclosing(at, holds_it).is_none()
}
