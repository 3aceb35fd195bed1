//! Compares each requested value with what its field held, what was sent, and what was stored.

use serde::Serialize;

use super::{
    echo,
    facts::Findings,
    sent::{self, Pair, Sent, is_same},
};
use crate::{
    agent::{Given, option_fit, truth, view::rank::SURE},
    decide::phrase::{self, Day, Intent, list},
    page::{Act, Finder, Flag, Node, Snapshot, driver::RequestKind, text},
    replay::{Move, ScenarioRun},
};

/// One requested value, and what became of it.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct ReceiptLine {
    /// The name that the value was given under, or else that of the field it went into.
    pub field: String,
    /// As it was asked for.
    pub requested: String,
    /// What it had become when it first differed, or else the value itself. `None` if it was lost.
    pub found: Option<String>,
    /// What the field held when the form was submitted.
    pub held: Option<String>,
    /// What the request carried.
    pub sent: Option<String>,
    /// What is wrong, if anything is.
    pub fault: Option<String>,
}

/// A value of the order's.
struct RequestedValue {
    field: Option<String>,
    value: String,
    /// Only its capital letter makes it look like a value.
    doubtful: bool,
}

impl Findings<'_> {
    fn requested_values(&self) -> Vec<RequestedValue> {
        let expand = |written: &str| {
            Given::new(written, true, &self.memory).written().expand(&self.memory).unwrap_or_else(|_| written.into())
        };
        let tokens = phrase::tokenize(&self.order.goal);
        let said = phrase::mentions(&tokens, 1).into_iter().filter(|mention| mention.text != "I").map(|mention| {
            RequestedValue {
                field: None,
                doubtful: !tokens[mention.span].iter().any(|token| token.is_literal()),
                value: expand(&mention.text),
            }
        });
        let given = self.order.fields.iter();
        given
            .map(|(name, value)| RequestedValue { field: Some(name.clone()), value: expand(value), doubtful: false })
            .chain(said)
            .collect()
    }

    pub fn lines(&self, run: &ScenarioRun<'_>) -> Vec<ReceiptLine> {
        let mut used = vec![false; self.moves.len()];
        let mut lines = Vec::new();
        for requested_value in self.requested_values() {
            let fit = |&n: &usize| {
                let named = requested_value.field.as_ref().zip(self.moves[n].node());
                (!used[n], named.map_or(0, |(name, node)| (option_fit(name, &node.name) * 100.0) as u32), n)
            };
            let carrier =
                (0..self.moves.len()).filter(|&n| self.carries(&self.moves[n], &requested_value)).max_by_key(fit);
            match carrier.filter(|&n| !used[n] || requested_value.field.is_none()) {
                Some(n) if used[n] => {}
                Some(n) => {
                    used[n] = true;
                    lines.push(self.follow(n, requested_value.field, requested_value.value));
                }
                None => lines.extend(self.untyped(requested_value)),
            }
        }
        // Words that were typed, and boxes that were ticked, are requested too, though nothing in the sentence marks them out.
        for (n, done) in self.moves.iter().enumerate().filter(|(n, _)| !used[*n]) {
            let again = self.moves[n + 1..].iter().any(|later| later.action.act.target() == done.action.act.target());
            lines.extend(
                put_in(done)
                    .filter(|_| !again && (done.value.is_some() || !self.only_finds(n)))
                    .map(|value| self.follow(n, None, value)),
            );
        }
        lines.into_iter().map(|line| line.redacted(run)).collect()
    }

    /// Whether this move put the value in.
    fn carries(&self, done: &Move, requested_value: &RequestedValue) -> bool {
        let day = |text: &str| Day::parse(text).and_then(|day| day.date(self.memory.today));
        let is_named =
            |node: &Node| requested_value.field.as_ref().is_some_and(|name| option_fit(name, &node.name) >= SURE);
        match (&done.action.act, &done.value, done.node()) {
            (Act::Select { .. }, Some(chosen), Some(node)) => {
                let coded =
                    node.options.iter().any(|option| option.value == requested_value.value && option.label == *chosen);
                coded
                    || option_fit(&requested_value.value, chosen) >= SURE
                    || text::mentions(chosen, &requested_value.value)
            }
            (_, Some(typed), _) => {
                is_same(&requested_value.value, typed)
                    || day(typed).is_some_and(|own| day(&requested_value.value) == Some(own))
            }
            (act @ (Act::Check { .. } | Act::Uncheck { .. }), _, Some(node)) => match truth(&requested_value.value) {
                Some(on) if is_named(node) => on == matches!(act, Act::Check { .. }),
                _ => option_fit(&requested_value.value, &node.name) >= SURE,
            },
            _ => false,
        }
    }

    /// Follows the value that move `n` put in.
    fn follow(&self, n: usize, name: Option<String>, requested: String) -> ReceiptLine {
        let (done, nothing) = (&self.moves[n], Node::default());
        let node = done.node().unwrap_or(&nothing);
        let put = put_in(done).unwrap_or_default();
        let field = name.unwrap_or_else(|| text::bare(&node.name).into());
        let held = self.held(n);
        // A widget that takes text for a choice shows the choice in its own way.
        let suggests = node.role == "combobox" && !node.is_select();
        let options = sent::chosen(node, &put);
        let holds = |held: &String| {
            let is_like = || (suggests || node.is_select()) && option_fit(&put, held) >= SURE;
            if options.is_empty() { is_same(&put, held) || is_like() } else { options == sent::chosen(node, held) }
        };
        let altered = held.clone().filter(|held| !(holds(held) || suggests && held.is_empty()));
        let (value, requests) = (held.as_ref().filter(|held| holds(held)).unwrap_or(&put), self.requests_after(n));
        let sent = match sent::find(node, &done.page, value, &requests) {
            Sent::Dropped if !self.moves[n..].iter().any(|later| !later.writes.is_empty()) => Sent::Unknown,
            Sent::Dropped | Sent::Other(_) if suggests || self.only_finds(n) => Sent::Unknown,
            Sent::Other(cents) if sent::is_in_cents(&put, &cents) && self.confirms_sum(&put) => Sent::Whole(cents),
            sent => sent,
        };
        let carried = if let Sent::Whole(text) | Sent::Other(text) = &sent { Some(text.clone()) } else { None };
        let (found, fault) = match (altered, sent, self.kept_instead(n, &put)) {
            (Some(held), ..) => (Some(held.clone()), Some(format!("its field held \"{held}\""))),
            (_, Sent::Other(sent), _) => (Some(sent.clone()), Some(format!("\"{sent}\" was sent"))),
            (_, Sent::Dropped, _) => (None, Some("it was not sent".into())),
            (_, _, Some((kept, how))) if !self.only_finds(n) => {
                (Some(kept.clone()), Some(format!("the app {how} \"{kept}\"")))
            }
            _ if node.is_toggle() => (Some(requested.clone()), None),
            _ => (held.clone().filter(|held| !held.is_empty()).or(Some(put)), None),
        };
        let line = ReceiptLine { field, requested, found, held, sent: carried, fault: None };
        match fault {
            Some(how) => line.failing(&how),
            None => line,
        }
    }

    /// Whether the page answers with this sum of money.
    fn confirms_sum(&self, sum: &str) -> bool {
        let words = self.news.iter().flat_map(|news| news.text.split(' '));
        let mut prices =
            words.map(|word| word.trim_end_matches(['.', ',', '!'])).filter(|word| word.contains(text::is_currency));
        prices.any(|price| is_same(sum, price))
    }

    /// Whether the move only searched for a record, or picked one out.
    fn only_finds(&self, n: usize) -> bool {
        let done = &self.moves[n];
        done.at.zip(done.node()).is_some_and(|(at, node)| {
            node.role == "searchbox"
                || list("intent.search").is_in(&node.name)
                || node.is_toggle() && done.page.enclosing(at, Node::is_record).is_some()
        })
    }

    /// What the field of move `n` held when it was submitted.
    fn held(&self, n: usize) -> Option<String> {
        let target = self.moves[n].action.act.target()?;
        let read = |page: &Snapshot| {
            let node = &page.nodes[Finder::visible(page, &self.memory).one(target).ok()?];
            let ticked = || if node.is(Flag::Checked) { "yes" } else { "no" }.into();
            if node.is_toggle() { Some(ticked()) } else { node.value.clone() }
        };
        let mut held = None;
        for (later, page) in
            self.moves[n..].iter().zip(self.moves[n + 1..].iter().map(|done| &*done.page).chain([self.page]))
        {
            let now = read(page);
            let emptied = now.as_ref().is_none_or(|now| now.is_empty() || now == "no");
            let is_last = std::ptr::eq(page, self.page);
            if later.commits() && (!later.writes.is_empty() || emptied || is_last) {
                break;
            }
            held = now.or(held);
        }
        held
    }

    /// What each request carried, until another value went into a field of the same name.
    fn requests_after(&self, n: usize) -> Vec<Vec<Pair>> {
        let name = |done: &Move| done.node().filter(|_| done.value.is_some()).map(|node| node.name.clone());
        let later =
            self.moves[n + 1..].iter().take_while(|later| name(later).is_none() || name(later) != name(&self.moves[n]));
        let moves: Vec<&Move> = std::iter::once(&self.moves[n]).chain(later).collect();
        // What goes out while one types is a preview, if the form is then submitted.
        let commits = moves.iter().any(|done| done.commits() && !done.writes.is_empty());
        let counted = moves.iter().filter(|done| !commits || done.commits());
        let requests = counted.flat_map(|done| {
            let reads =
                done.requests.iter().filter(|request| done.writes.is_empty() && request.kind != RequestKind::Other);
            done.writes.iter().map(|write| &write.0).chain(reads)
        });
        requests.map(sent::pairs).collect()
    }

    /// What the app made of a typed value, by its state, its JSON answers or its page, and how that is known.
    fn kept_instead(&self, n: usize, value: &str) -> Option<(String, &'static str)> {
        let wrote = self.moves[n..].iter().any(Move::wrote);
        let field = self.moves[n].node().filter(|field| wrote && field.is_editable() && field.kind != "password")?;
        let answers = self.moves.iter().flat_map(|done| &done.writes).filter_map(|write| write.0.response.as_ref());
        let answered = answers.flat_map(|answer| serde_json::from_str(answer)).flat_map(|json| sent::leaves("", &json));
        let answered: Vec<Pair> = answered.collect();
        // The state comes first, as an answer may repeat what was sent and not what was kept.
        for data in self.stored.iter().chain([&answered]) {
            if data.iter().any(|pair| is_same(value, &pair.1) || text::mentions(&pair.1, value)) {
                return None;
            }
            if let Some(kept) = echo::stored(field, value, data) {
                return Some((kept, "stored"));
            }
        }
        Some((echo::shown(field, value, self.page, &self.news)?, "shows"))
    }

    /// A value that no action put in may have been there already, or name a control or a record.
    fn untyped(&self, requested_value: RequestedValue) -> Option<ReceiptLine> {
        if let Some(line) = self.prefilled(&requested_value) {
            return Some(line);
        }
        for done in self.moves {
            let (Some(at), Some(node)) = (done.at, done.node()) else { continue };
            let record = done.page.enclosing(at, Node::is_record).filter(|_| requested_value.field.is_none());
            if requested_value.is_in(&node.name) && node.is_field() && requested_value.field.is_none() {
                return None;
            } else if requested_value.is_in(&node.name)
                || record.is_some_and(|record| requested_value.is_in(&done.page.text(record)))
            {
                return Some(requested_value.found_in(&done.page.label(at)));
            }
        }
        let in_action = self.moves.iter().any(|done| requested_value.is_in(&done.action.act.to_string()));
        let on_page = |page: &Snapshot| {
            let headed =
                page.all(0, |node| node.role == "heading" && requested_value.is_in(&node.name)).next().is_some();
            let may_be_prose = requested_value.doubtful || self.intent == Intent::Open;
            headed || requested_value.is_in(&page.title) || may_be_prose && requested_value.is_in(&page.text(0))
        };
        if requested_value.field.is_none() && (in_action || self.pages().any(on_page)) {
            return None;
        }
        let fault = Some(format!("\"{}\" was asked for, but went into no field", requested_value.value));
        Some(ReceiptLine { found: None, fault, ..requested_value.found_in("") })
    }

    fn pages(&self) -> impl Iterator<Item = &Snapshot> {
        self.moves.iter().map(|done| &*done.page).chain([self.page])
    }

    /// Follows a value that a field held from the start.
    fn prefilled(&self, requested_value: &RequestedValue) -> Option<ReceiptLine> {
        let holder = |(n, page): (usize, &Snapshot)| {
            Some((n, page.nodes.iter().find(|node| requested_value.is_held_by(node))?.clone()))
        };
        let (n, node) = self.pages().enumerate().find_map(holder)?;
        let line = ReceiptLine {
            held: Some(requested_value.value.clone()),
            ..requested_value.found_in(text::bare(&node.name))
        };
        let is_it = |other: &&Node| other.role == node.role && other.name == node.name;
        let later = self.moves.get(n..).unwrap_or_default();
        // What the goal goes on to replace only said which record was meant.
        let is_replaced =
            requested_value.field.is_none() && later.iter().filter_map(Move::node).any(|used| is_it(&used));
        let hands_in =
            |done: &&Move| done.commits() && !done.writes.is_empty() && done.page.nodes.iter().any(|it| is_it(&it));
        let Some(submission) = later.iter().rfind(hands_in).filter(|_| !is_replaced && !node.is_toggle()) else {
            return Some(line);
        };
        let fields = || submission.page.nodes.iter().filter(is_it);
        let Some(field) = fields().find(|field| requested_value.is_held_by(field)) else {
            let held = fields().find_map(|field| field.value.clone());
            let how = format!("its field held \"{}\"", held.as_deref().unwrap_or_default());
            return Some(ReceiptLine { found: held.clone(), held, ..line }.failing(&how));
        };
        let requests: Vec<_> = submission.writes.iter().map(|write| sent::pairs(&write.0)).collect();
        Some(match sent::find(field, &submission.page, field.value.as_deref()?, &requests) {
            Sent::Whole(sent) => ReceiptLine { sent: Some(sent), ..line },
            Sent::Other(sent) if field.role != "combobox" || field.is_select() => {
                let how = format!("\"{sent}\" was sent");
                ReceiptLine { found: Some(sent.clone()), sent: Some(sent), ..line }.failing(&how)
            }
            // A page may leave out what has not changed.
            _ => line,
        })
    }
}

impl RequestedValue {
    fn is_in(&self, text: &str) -> bool {
        text::mentions(text, &self.value) || is_same(&self.value, text)
    }

    fn is_held_by(&self, node: &Node) -> bool {
        let is_its_field = || self.field.as_ref().is_none_or(|name| option_fit(name, &node.name) >= SURE);
        if !node.is_toggle() {
            return node.is_field()
                && node.value.as_deref().is_some_and(|held| is_same(&self.value, held))
                && is_its_field();
        }
        match truth(&self.value).filter(|_| self.field.is_some()) {
            Some(on) => is_its_field() && on == node.is(Flag::Checked),
            None => node.is(Flag::Checked) && self.is_in(&node.name),
        }
    }

    /// `place` stands for the name of its field, if it was given under none.
    fn found_in(&self, place: &str) -> ReceiptLine {
        let (field, requested) = (self.field.clone().unwrap_or(place.into()), self.value.clone());
        ReceiptLine { field, found: Some(requested.clone()), requested, ..ReceiptLine::default() }
    }
}

/// The text that a move typed or chose, or "yes" or "no" for a box.
fn put_in(done: &Move) -> Option<String> {
    match done.action.act {
        Act::Check { .. } => Some("yes".into()),
        Act::Uncheck { .. } => Some("no".into()),
        _ => done.value.clone(),
    }
}

impl ReceiptLine {
    fn failing(self, how: &str) -> Self {
        Self { fault: Some(format!("\"{}\" was to be \"{}\", but {how}", self.field, self.requested)), ..self }
    }

    fn redacted(mut self, run: &ScenarioRun<'_>) -> Self {
        let requested = run.redact(&self.requested);
        // Part of a secret would not be recognised as one.
        if requested != self.requested && self.fault.is_some() {
            let fault = Some(format!("\"{}\" did not arrive as {requested}", self.field));
            return Self { field: self.field, requested, fault, ..Self::default() };
        }
        let texts = [&mut self.found, &mut self.held, &mut self.sent, &mut self.fault].into_iter().flatten();
        texts.chain([&mut self.field]).for_each(|text| *text = run.redact(text));
        Self { requested, ..self }
    }
}
