//! A labelled step as the turns that a decider would be given, each with its moves and which of them are right.

use std::rc::Rc;

use serde_json::{Value, json};

use super::{
    app::{App, Case, Kind},
    labels::{Wanted, right_checks},
};
use crate::{
    decide::{
        ActionInContext, Audit, Said,
        moves::{Move, Situation},
    },
    page::{Action, Activity, CheckContext, Flag, Memory, Past, Snapshot},
};

pub(crate) struct Turn {
    pub page: Rc<Snapshot>,
    pub before: Option<Rc<Snapshot>>,
    pub performed: Vec<ActionInContext>,
    pub moves: Vec<Move>,
    /// For each move. Empty where nothing is known, as for one part of a claim.
    pub right: Vec<bool>,
}

pub(crate) struct Episode<'a> {
    pub app: &'a App,
    pub case: &'a Case,
    pub said: Said,
    pub turns: Vec<Turn>,
    /// The pages and the typing that came before it.
    history: Vec<Rc<Snapshot>>,
    typed: Vec<String>,
}

impl<'a> Episode<'a> {
    pub fn new(app: &'a App, case: &'a Case) -> Self {
        let from = app.stop(&case.page).unwrap_or_default();
        let typing = app.stops[from.saturating_sub(1)..=from].iter().flat_map(|stop| &stop.actions);
        let typed = typing.filter_map(|action| action["with"].as_str().map(String::from)).collect();
        let history = app.stops[from.saturating_sub(3)..from].iter().map(|stop| stop.page.clone()).collect();
        let mut episode = Self { app, case, said: case.said(), turns: Vec::new(), history, typed };
        let mut turn = Turn {
            page: app.stops[from].page.clone(),
            before: episode.history.last().cloned(),
            performed: Vec::new(),
            moves: Vec::new(),
            right: Vec::new(),
        };
        match case.kind() {
            Kind::TrueClaim | Kind::FalseClaim => episode.claim(&turn),
            Kind::Impossible => episode.push(&turn, |_| false),
            Kind::Action => episode.act(&mut turn, case.actions.as_deref().unwrap_or_default(), true),
            Kind::Goal => {
                let to = case.until.as_deref().and_then(|name| app.stop(name)).unwrap_or(from);
                for (at, stop) in app.stops.iter().enumerate().take(to + 1).skip(from + 1) {
                    episode.act(&mut turn, &stop.actions, at == to);
                    turn.page = stop.page.clone();
                }
                episode.push(&turn, |one| one.reply["do"] == json!([]));
            }
        }
        episode
    }

    pub fn with<T>(&self, turn: &Turn, work: impl FnOnce(&Situation) -> T) -> T {
        let (memory, activity) = (&Memory::default(), &Activity::default());
        let base_url =
            url::Url::parse(&turn.page.url).and_then(|url| url.join("/")).or_else(|_| "http://app.test".parse());
        let base_url = &base_url.expect("a valid address");
        let past = Past { before: turn.before.as_deref(), typed: &self.typed, placed: false, may_ask_to_sign_in: true };
        let audit = Audit {
            said: &self.said,
            earlier: &[],
            next: None,
            addresses: &[],
            people: &[],
            memory,
            history: &self.history,
            may_rename: false,
        };
        let facts = CheckContext { page: &turn.page, memory, activity, base_url, app_state: None, past };
        work(&Situation { audit, facts, performed: &turn.performed })
    }

    fn keep(&mut self, turn: &Turn, moves: Vec<Move>, mut right: Vec<bool>) {
        // Where no move is right, it is right to pass.
        if !right.is_empty() && !right.contains(&true) {
            right[0] = true;
        }
        self.turns.push(Turn {
            page: turn.page.clone(),
            before: turn.before.clone(),
            performed: turn.performed.clone(),
            moves,
            right,
        });
    }

    fn push(&mut self, turn: &Turn, is_right: impl Fn(&Move) -> bool) {
        let moves = self.with(turn, |situation| situation.moves()).into_iter().next().unwrap_or_default();
        let right = moves.iter().map(is_right).collect();
        self.keep(turn, moves, right);
    }

    fn claim(&mut self, turn: &Turn) {
        let parts = self.with(turn, |situation| situation.moves());
        let is_whole = parts.len() == 1;
        for moves in parts {
            let right = is_whole.then(|| self.with(turn, |situation| right_checks(situation, self.case, &moves)));
            self.keep(turn, moves, right.unwrap_or_default());
        }
    }

    /// Actions on one page. Fields may be filled in any order.
    fn act(&mut self, turn: &mut Turn, actions: &[Value], ends: bool) {
        let is_a_goal = self.case.kind() == Kind::Goal;
        let wanted: Vec<Wanted> =
            actions.iter().map(|action| Wanted::new(action, &turn.page, &self.case.also)).collect();
        for (n, next) in wanted.iter().enumerate() {
            let is_last = ends && n + 1 == wanted.len();
            let entries = wanted[n..].iter().take_while(|one| one.is_an_entry()).count().max(1);
            let (page, has_typed) = (turn.page.clone(), n > 0 && wanted[n - 1].is_an_entry());
            self.push(turn, |one| {
                let ends_well = one.reply["done"] == is_last || is_last && is_a_goal;
                ends_well && wanted[n..n + entries].iter().any(|wanted| wanted.is_met_by(one, &page, has_typed))
            });
            let Ok(action) = serde_json::from_value::<Action>(next.written(&page)) else { return };
            turn.performed.push(ActionInContext { act: action.act, page: page.clone(), at: next.at });
            let mut after = Snapshot::clone(&page);
            if let Some(at) = next.at.filter(|_| next.is_an_entry()) {
                after.nodes.iter_mut().enumerate().for_each(|(own, node)| node.set(Flag::Focused, own == at));
                after.nodes[at].value = next.value.clone();
            }
            (turn.page, turn.before) = (Rc::new(after), Some(page));
        }
    }
}
