//! Brings out a control that a step names, from a closed menu, tab or section, or from a later page of a list.

use super::{Agent, Effort, Pick, View, rank::Want};
use crate::{
    agent::guard::{Guard, Risk},
    decide::phrase::{Description, Kind, Phrase, best_kin, list, terms, tokenize},
    event::{Failure, FailureKind},
    page::{Act, Flag, Handle, Node, Position, Snapshot, SnapshotOptions, text},
    replay::ScenarioRun,
};

/// How many closed things a control may lie within.
const DEEPEST: usize = 4;
/// How many ways to open each of them are tried.
const MOST_OPENERS: usize = 3;
const MOST_PAGES: usize = 20;

impl Agent<'_> {
    /// Opens what hides the one thing that answers to these words. With `None`, nothing has been done.
    pub(super) async fn reveal(
        &mut self,
        run: &mut ScenarioRun<'_>,
        descriptions: &[Description],
        want: Want,
    ) -> Result<Option<Pick>, Failure> {
        let (from, context) = (run.journal.len(), self.context.clone());
        for _ in 0..DEEPEST {
            let whole = self.look(run, SnapshotOptions { hidden: true, ..SnapshotOptions::default() }).await?;
            let Some(shut) = self.hiding_place(run, &whole, descriptions, want) else { break };
            if !self.open_up(run, &whole, shut).await? {
                break;
            }
            if let Ok(pick) = self.pick(run, descriptions, want, Effort::Glance).await {
                return Ok(Some(pick));
            }
        }
        self.take_back(run, from).await?;
        self.context = context;
        Ok(None)
    }

    /// The outermost hidden node around what the words name.
    fn hiding_place(
        &self,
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
        let view = self.view(&opened, run);
        let ranked = view.rank(descriptions, want);
        let at = view.clear_winner(&ranked).ok().filter(|best| best.features.name >= 0.8)?.at;
        let hidden = std::iter::once(at).chain(whole.ancestors(at)).filter(|&at| whole.nodes[at].is(Flag::Hidden));
        hidden.last().filter(|&top| whole.within(top).all(|inner| !whole.nodes[inner].is_dialog()))
    }

    async fn open_up(&mut self, run: &mut ScenarioRun<'_>, whole: &Snapshot, shut: usize) -> Result<bool, Failure> {
        let inside: Vec<Handle> = whole.within(shut).map(|at| whole.nodes[at].handle()).collect();
        let (from, view) = (run.journal.len(), self.view(whole, run));
        let guard = Guard(&run.worker.config.guard);
        let harmless = |&at: &usize| guard.label(whole, at) == Risk::Safe;
        let clicks = view.openers(shut).into_iter().filter(harmless).take(MOST_OPENERS);
        let clicks = clicks.filter_map(|at| Some(Act::Click { head: view.target(at, None)? }));
        let hover = view.hover_spot(shut).and_then(|at| Some(Act::Hover { head: view.target(at, None)? }));
        for act in clicks.chain(hover).collect::<Vec<_>>() {
            match self.act_blindly(run, act).await {
                Err(failure) if failure.kind != FailureKind::Missing => return Err(failure),
                _ => {}
            }
            let page = self.look(run, SnapshotOptions::default()).await?;
            if page.all(0, |node| inside.contains(&node.handle())).next().is_some() {
                return Ok(true);
            }
            if page.url != whole.url || run.writes_since(from).await.iter().any(|write| write.1) {
                break;
            }
            // It showed something else, or nothing. The replay that verifies the recording does without it.
            run.forget(from);
        }
        Ok(false)
    }

    /// Undoes the actions from `from` on, unless that would make a write twice.
    async fn take_back(&mut self, run: &mut ScenarioRun<'_>, from: usize) -> Result<(), Failure> {
        let may = run.worker.app.can_reset() || !run.writes_since(0).await.iter().any(|write| write.1);
        if may && run.journal.len() > from { run.rewind(from).await } else { Ok(()) }
    }

    /// Goes through a menu and its submenus, and clicks the last item.
    pub(super) async fn follow_path(
        &mut self,
        run: &mut ScenarioRun<'_>,
        path: &[String],
        effort: Effort,
    ) -> Result<(), Failure> {
        let labels: Vec<Description> = path.iter().map(|label| Description::label(label)).collect();
        let mut pick = self.pick(run, &labels[..1], Want::Press, effort).await?;
        for next in labels[1..].chunks(1) {
            self.act(run, &pick, Act::Hover { head: pick.target.clone() }).await?;
            pick = match self.pick(run, next, Want::Press, Effort::Glance).await {
                Ok(next) => next,
                Err(_) => {
                    run.forget(run.journal.len() - 1);
                    self.click(run, &pick).await?;
                    self.pick(run, next, Want::Press, Effort::Wait).await?
                }
            };
        }
        self.click(run, &pick).await
    }

    /// Clicks a control in each record that fits, or in the first `count` of them.
    pub(super) async fn click_each(
        &mut self,
        run: &mut ScenarioRun<'_>,
        what: &Description,
        count: Option<usize>,
    ) -> Result<(), Failure> {
        let page = self.look(run, SnapshotOptions::default()).await?;
        let view = self.view(&page, run);
        let reading = what.readings().pop().unwrap_or_default();
        let head = Description::new(&what.0[..what.0.iter().position(|token| token.is("for")).unwrap_or(what.0.len())]);
        let ranked = view.rank(&[head], Want::Press);
        let best = ranked.first().map_or(0.0, |best| best.features.name);
        let spots: Vec<usize> = reading.places.iter().flat_map(|place| view.spots(0, &place.1)).collect();
        let is_meant = |at: usize| {
            let shares_record =
                |&spot: &usize| view.record_around(page.common(spot, at)).is_some() && !page.separated(spot, at);
            view.datum(at).is_some() && (reading.places.is_empty() || spots.iter().any(shares_record))
        };
        let alike = ranked.iter().filter(|one| one.is_sure() && one.features.name == best).map(|one| one.at);
        let mut found: Vec<usize> = alike.filter(|&at| page.nodes[at].is_control() && is_meant(at)).collect();
        found.sort_unstable();
        if found.len() < count.unwrap_or(1) {
            let message = format!("the page has {} of {}", found.len(), what.text());
            return Err(self.refuse(run, &page, FailureKind::Ambiguous, message, &found));
        }
        found.truncate(count.unwrap_or(found.len()));
        for at in found {
            self.click_node(run, page.clone(), at).await?;
        }
        Ok(())
    }

    /// Pages on until a list shows what the words name.
    pub(super) async fn page_until(&mut self, run: &mut ScenarioRun<'_>, sought: &Phrase) -> Result<(), Failure> {
        let from = run.journal.len();
        for _ in 0..MOST_PAGES {
            let page = self.look(run, SnapshotOptions::default()).await?;
            let view = self.view(&page, run);
            if !view.spots(0, sought).is_empty() {
                return Ok(());
            }
            let Some(at) = view.next_page() else { break };
            self.click_node(run, page, at).await?;
        }
        self.take_back(run, from).await
    }

    /// Pages on to "the 7th result", and gives the words for it on that page.
    pub(super) async fn page_to(
        &mut self,
        run: &mut ScenarioRun<'_>,
        what: &Description,
    ) -> Result<Description, Failure> {
        let phrase = Phrase::new(&what.0);
        let (Some(Position::Nth(mut n)), true) =
            (phrase.position, phrase.is(Kind::Record) || phrase.is(Kind::Collection))
        else {
            return Ok(what.clone());
        };
        let noun = phrase.terms_with_noun();
        for _ in 0..MOST_PAGES {
            let page = self.look(run, SnapshotOptions::default()).await?;
            let view = self.view(&page, run);
            let shown = view.collection(0, &noun).map(|list| list.items.len()).filter(|&shown| shown < n);
            let Some((shown, at)) = shown.zip(view.next_page()) else { break };
            self.click_node(run, page, at).await?;
            n -= shown;
        }
        let renumbered = |token: &crate::decide::phrase::Token| match token.ordinal() {
            Some(_) => tokenize(&format!("{n}th")).remove(0),
            None => token.clone(),
        };
        let paged = phrase.position != Some(Position::Nth(n));
        Ok(if paged { Description(what.0.iter().map(renumbered).collect()) } else { what.clone() })
    }
}

impl View<'_> {
    /// The visible controls that may show a hidden node, the likeliest first.
    fn openers(&self, shut: usize) -> Vec<usize> {
        let page = self.page;
        let opens = |&at: &usize| {
            let node = self.node(at);
            let says_so =
                list("hub").is(&node.name) || list("disclosure").is_in(&format!("{} {}", node.name, node.marks));
            let is_shut = node.is(Flag::Collapsed) || node.role == "tab" && !node.is(Flag::Selected);
            let stays = page.destination(at).is_none_or(|href| href.contains('#')) && !node.is(Flag::Submit);
            (is_shut || says_so) && stays && !node.is(Flag::Expanded) && !page.separated(at, shut)
        };
        let around = page.ancestors(shut).nth(2).unwrap_or(0);
        let mut found: Vec<usize> =
            page.all(around, |node| node.is_pressable() && node.is_reachable()).filter(opens).collect();
        // A panel is often named after its tab.
        let names_it = |at: usize| {
            !self.node(at).name.is_empty() && text::fold(&self.node(at).name) == text::fold(&self.node(shut).name)
        };
        found
            .sort_by_key(|&at| (!names_it(at), std::cmp::Reverse(page.common(at, shut)), at > shut, at.abs_diff(shut)));
        found
    }

    /// The text of the row or menu item whose hidden part this is.
    fn hover_spot(&self, shut: usize) -> Option<usize> {
        let page = self.page;
        page.ancestors(shut).take(3).filter(|&outer| outer > 0).find_map(|outer| page.all(outer, Node::is_text).next())
    }

    /// The link to the page after this one, in a list that has several.
    pub fn next_page(&self) -> Option<usize> {
        let page = self.page;
        let pages = |node: &Node| {
            node.marks.contains("pagina") || node.name.to_lowercase().contains("pagina") || node.is_marked("pager")
        };
        let pager = page.all(0, pages).next()?;
        let is_off = |node: &Node| node.is(Flag::Disabled) || node.is_marked("disabled");
        let usable = |&at: &usize| !is_off(self.node(at)) && page.enclosing(at, is_off).is_none();
        let links: Vec<usize> = page.all(pager, Node::is_pressable).filter(usable).collect();
        let next = terms("next");
        let named = links.iter().find(|&&at| {
            self.names(at).iter().any(|name| name.terms.first().is_some_and(|first| best_kin(first, &next) > 0.7))
        });
        let number = |at: usize| page.nodes[at].name.trim().parse::<usize>().ok();
        let is_current = |&at: &usize| {
            let link = page.enclosing(at, Node::is_pressable).map(|link| &page.nodes[link]);
            link.is_none_or(|link| link.is(Flag::Selected) || link.is_marked("active") || link.is_marked("current"))
        };
        let current = page.all(pager, Node::is_text).filter(is_current).find_map(number).unwrap_or(1);
        named.or(links.iter().find(|&&at| number(at) == Some(current + 1))).copied()
    }

    fn line_around(&self, at: usize) -> String {
        let starts = |&run: &usize| self.node(run).is_text() && self.node(run).is(Flag::Break);
        self.page.line_from((0..=at).rev().find(starts).unwrap_or(at))
    }

    /// Whether a run of text is in a line that is the step itself, as on a page that gives instructions.
    pub(super) fn repeats_step(&self, at: usize) -> bool {
        self.node(at).is_text() && text::fold(&self.line_around(at)) == text::fold(&self.context.said)
    }

    /// Whether a run of text is in a sentence that only speaks of what these words name.
    pub(super) fn is_prose(&self, at: usize, words: &str) -> bool {
        let is_longer = self.line_around(at).split(' ').count() > words.split(' ').count() + 3;
        let holds_it = |node: &Node| node.is_control() || node.is_record() || node.role == "label";
        self.repeats_step(at) || is_longer && self.page.enclosing(at, holds_it).is_none()
    }
}
