//! Works the controls that take more than one input, and makes sure that a control holds what it was given.

use std::time::Instant;

use super::{Cause, ScenarioRun};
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
    let is_plain = node.is_editable() && node.constraints.get("maxlength").is_none_or(|most| most != "1");
    let Some(value) = node.value.as_deref().filter(|_| is_plain) else { return true };
    match node.kind.as_str() {
        "password" => value.chars().count() == typed.chars().count(),
        _ if typed.is_empty() => !value.contains(|c: char| c.is_alphanumeric() && c != '0'),
        _ => core(value).contains(&core(typed)) || text::same_value(value, typed) || date::same(value, typed),
    }
}

impl ScenarioRun<'_> {
    /// Reads a control back after an action on it.
    pub(super) async fn confirm(&mut self, act: &Act, node: Handle) -> Result<(), Failure> {
        let state = match act {
            Act::Check { .. } => Some((Flag::Checked, true)),
            Act::Uncheck { .. } => Some((Flag::Checked, false)),
            Act::Expand { .. } => Some((Flag::Collapsed, false)),
            Act::Collapse { .. } => Some((Flag::Expanded, false)),
            Act::Fill { .. } => None,
            _ => return Ok(()),
        };
        let typed = self.filled.last().map(|filled| filled.text.clone()).unwrap_or_default();
        let is_right = |now: &Node| state.map_or_else(|| holds(now, &typed), |(flag, set)| now.is(flag) == set);
        if self.driver().read_node(node).await?.is_none_or(|now| is_right(&now)) {
            return Ok(());
        }
        self.settle(WaitUntil::Full).await?;
        let page = self.observe(&SnapshotOptions::default()).await?;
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
            self.send_and_rest(Input::Press { node: Some(node), key: key.into() }).await?;
            if self.driver().read_node(node).await?.is_none_or(|now| is_right(&now)) {
                return Ok(());
            }
        }
        let held = now.value.as_ref().filter(|_| state.is_none() && now.kind != "password");
        let found = held.map(|value| format!("it holds \"{}\"", text::shorten(value, 160)));
        self.doubt(Cause::Control(target.clone()), format!("{act} did not take"), found.into_iter().collect());
        Ok(())
    }

    /// Notes each field that the page has put back as it was, before it is handed in.
    pub(super) fn notice_wiped(&mut self, page: &Snapshot) {
        for filled in std::mem::take(&mut self.filled) {
            let finder = Finder::usable(page, &self.memory);
            let Some(at) = page.index_of(filled.node).or_else(|| finder.one(&filled.target).ok()) else { continue };
            let node = &page.nodes[at];
            let is_back = node.value.as_ref() == Some(&filled.before) && !holds(node, &filled.text);
            if is_back && node.role != "combobox" && !text::mentions(&page.text(0), &filled.text) {
                let message = format!("the page wiped what was typed into {}", filled.target);
                self.doubt(Cause::Control(filled.target), message, Vec::new());
            }
        }
    }

    async fn send_and_rest(&mut self, input: Input) -> Result<Snapshot, Failure> {
        let deadline = Instant::now() + self.patience;
        loop {
            match self.input(&input).await {
                Err(DriverError::NotReady(_)) if self.wait(deadline).await => {}
                sent => break sent?,
            }
        }
        self.settle(WaitUntil::Full).await?;
        self.observe(&SnapshotOptions::default()).await
    }

    /// Opens a list that a script makes, unless its options are shown. Returns the page, and whether it did.
    pub(super) async fn open_list(&mut self, list: &Target, page: Snapshot) -> Result<(Snapshot, bool), Failure> {
        match Finder::usable(&page, &self.memory).one(list) {
            Ok(at)
                if page.options(at).is_empty() && !page.nodes[at].is_select() && !page.nodes[at].is(Flag::Expanded) =>
            {
                self.permit(&page, at)?;
                Ok((self.send_and_rest(Input::click(page.nodes[at].handle())).await?, true))
            }
            _ => Ok((page, false)),
        }
    }

    pub(super) async fn close_list(&mut self) -> Result<(), Failure> {
        self.send_and_rest(Input::Press { node: None, key: "Escape".into() }).await.map(drop)
    }

    /// Leaves these options chosen in a list that a script makes.
    pub(super) async fn choose(&mut self, list: &Target, options: &[Template], page: Snapshot) -> Result<(), Failure> {
        let wanted: Vec<Pattern> =
            options.iter().map(|option| option.pattern(&self.memory)).collect::<Result<_, _>>()?;
        let node = page.nodes[self.locate(list, &page)?].handle();
        let mut page = page;
        for (number, (option, pattern)) in options.iter().zip(&wanted).enumerate() {
            let (opened, at) = self.find_option(list, node, option, pattern, page).await?;
            page = opened;
            let is_multiple = page.enclosing(at, |node| node.is(Flag::Multiple)).is_some();
            if !(is_multiple && is_chosen(&page, at)) {
                page = self.pick(&page, at, is_multiple && number > 0).await?;
            }
        }
        // In a list of several choices, a plain click may have kept the old ones or dropped the new.
        for _ in 0..options.len() + 20 {
            let offered = self.list_at(list, node, &page).map(|at| page.option_nodes(at)).unwrap_or_default();
            let is_wrong = |&at: &usize| {
                page.enclosing(at, |node| node.is(Flag::Multiple)).is_some()
                    && is_chosen(&page, at) != wanted.iter().any(|pattern| pattern.equals(&page.nodes[at].name))
            };
            let Some(at) = offered.into_iter().find(is_wrong) else { break };
            page = self.pick(&page, at, true).await?;
        }
        // A list that has gone or changed its name was worked by the choice.
        let Some(at) = self.list_at(list, node, &page) else { return Ok(()) };
        let shows = |pattern: &Pattern| match page
            .option_nodes(at)
            .into_iter()
            .find(|&it| pattern.equals(&page.nodes[it].name))
        {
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
            self.doubt(Cause::Control(list.clone()), message, Vec::new());
        }
        if page.nodes[at].is(Flag::Expanded) && page.nodes[at].role != "listbox" {
            self.close_list().await?;
        }
        Ok(())
    }

    fn list_at(&self, list: &Target, node: Handle, page: &Snapshot) -> Option<usize> {
        page.index_of(node).or_else(|| Finder::visible(page, &self.memory).one(list).ok())
    }

    async fn pick(&mut self, page: &Snapshot, option: usize, adding: bool) -> Result<Snapshot, Failure> {
        self.permit(page, option)?;
        let holding = if adding { vec![Modifier::Control] } else { Vec::new() };
        self.send_and_rest(Input::Click { node: page.nodes[option].handle(), count: 1, right: false, holding }).await
    }

    /// Opens the list, and searches it if it must, until it shows the option.
    async fn find_option(
        &mut self,
        list: &Target,
        node: Handle,
        option: &Template,
        pattern: &Pattern,
        mut page: Snapshot,
    ) -> Result<(Snapshot, usize), Failure> {
        let (deadline, closed) = (Instant::now() + self.patience, page.clone());
        let (mut opened, mut searched) = (false, false);
        loop {
            let at = self.list_at(list, node, &page);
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
            let found: Vec<usize> =
                offered.iter().copied().filter(|&it| pattern.equals(&page.nodes[it].name)).collect();
            let search = page.all(0, |it| it.is(Flag::Focused) && it.is_editable()).last();
            let (kind, count) = match (&found[..], at, search) {
                (&[only], ..) => return Ok((page, only)),
                ([_, _, ..], ..) => (FailureKind::Ambiguous, "more than one"),
                ([], Some(at), _) if !std::mem::replace(&mut opened, true) && offered.is_empty() => {
                    page = self.send_and_rest(Input::click(page.nodes[at].handle())).await?;
                    continue;
                }
                ([], _, Some(search)) if !std::mem::replace(&mut searched, true) => {
                    let text = self.expand(option)?;
                    page = self.send_and_rest(Input::Fill { node: page.nodes[search].handle(), text }).await?;
                    continue;
                }
                _ => (FailureKind::Missing, "no"),
            };
            if !self.wait(deadline).await {
                let found = offered.iter().take(12).map(|&it| page.label(it)).collect();
                let message = format!("{list} has {count} option \"{}\"", option.source());
                return Err(Failure { found, ..Failure::new(kind, message) });
            }
            page = self.observe(&SnapshotOptions::default()).await?;
        }
    }

    /// The places of these options in a native list.
    pub(super) fn options(&self, target: &Target, select: &Node, wanted: &[Template]) -> Result<Vec<usize>, Failure> {
        let index = |wanted: &Template| {
            let pattern = wanted.pattern(&self.memory)?;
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
}

fn is_chosen(page: &Snapshot, option: usize) -> bool {
    page.is_in_state(option, State::Selected) || page.is_in_state(option, State::Checked)
}
