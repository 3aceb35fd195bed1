//! The checks that a page and a claim allow together.
//!
//! A claim's subject is looked for on the page. Its value never is, or a false claim would find a reading that is true.

use serde_json::{Value, json};

use super::{
    Move, Situation,
    features::Reading,
    places::Scene,
    scopes::{Scope, scopes, written},
    soundness::Grip,
    words::{Link, Mask, Span, bit, end, first, members, stretch},
};
use crate::{
    decide::said::{Bound, number},
    page::{Node, Pattern, State, Template, quote, text},
};

/// The roles that each word for a kind of thing can mean.
const KINDS: [(&str, &str); 8] = [
    ("kind.button", "button"),
    ("kind.link", "link"),
    ("kind.field", "control"),
    ("kind.toggle", "control"),
    ("kind.tab", "control"),
    ("kind.option", "control"),
    ("kind.heading", "heading"),
    ("kind.image", "img"),
];

/// One of each pair, which the claim's words may deny.
const STATES: [State; 9] = {
    use State::*;
    [Checked, Enabled, Selected, Expanded, Required, Invalid, Focused, Readonly, Struck]
};

pub(super) struct Lister<'a> {
    pub scene: &'a Scene<'a>,
    pub situation: &'a Situation<'a>,
    pub spans: Vec<Span>,
    pub negated: bool,
    /// The tokens that are some label, column or heading of the page.
    labels: Mask,
    /// For a denial, the text of this page and the last few.
    seen: String,
    pub moves: Vec<Move>,
}

pub(super) fn list_moves(scene: &Scene, situation: &Situation) -> Vec<Move> {
    let words = scene.words;
    let clauses = words.said.clauses.iter().filter(|clause| stretch(clause.span.clone()) & words.all != 0);
    let negated = clauses.clone().any(|clause| clause.negated == Some(true));
    let labels =
        scene.named(|node| node.is_field() || matches!(&*node.role, "columnheader" | "rowheader" | "term" | "heading"));
    let pages = situation.audit.history.iter().rev().take(3).map(|page| &**page).chain([scene.page]);
    let seen = pages.filter(|_| negated).map(|page| page.text(0)).collect::<Vec<_>>().join("\n");
    let mut lister = Lister { scene, situation, spans: words.spans(), negated, labels, seen, moves: Vec::new() };
    let scopes = scopes(scene, &lister.spans);
    for scope in &scopes {
        lister.texts(scope);
        lister.labelled(scope);
        lister.controls(scope);
    }
    lister.of_the_page();
    lister.of_lists(&scopes);
    lister.paraphrases();
    lister.moves
}

impl Lister<'_> {
    pub fn free_spans(&self, reading: &Reading) -> Vec<Span> {
        let words = self.scene.words;
        let quotes = words.of_class("QUOTE") & !reading.mask;
        // With two quotations to account for, other words are no value.
        let is_likely =
            |span: &&Span| reading.is_free(span.mask) && (span.mask & words.given != 0 || quotes.count_ones() < 2);
        // Any stray words are absent, so those of a denial must be a name, or have been on a page.
        let is_known = |span: &&Span| {
            !self.negated || span.mask & !(words.given | words.names) == 0 || text::mentions(&self.seen, &span.text)
        };
        self.spans.iter().filter(is_likely).filter(is_known).cloned().collect()
    }

    /// Words that name a remembered value stand for it.
    pub fn template(&self, text: &str) -> String {
        let name = text::fold(text);
        let is_remembered = self.situation.facts.memory.remembered.contains_key(&name);
        if is_remembered { Template::slot(&name) } else { Template::literal(text) }.source().into()
    }

    pub fn valued(&self, reading: &Reading, span: &Span) -> Reading {
        let mut reading = reading.clone();
        reading.features.put("expected length", span.mask.count_ones() as f32 / 3.0);
        reading.words(self.scene.words, "expected", span.mask);
        reading
    }

    /// One value, or all the items of "A, B and C".
    pub fn values(&self, reading: &Reading) -> Vec<(Reading, Vec<String>)> {
        let words = self.scene.words;
        let mut all: Vec<_> =
            self.free_spans(reading).iter().map(|span| (self.valued(reading, span), vec![span.text.clone()])).collect();
        let marked = (words.given | words.names) & !reading.mask;
        let is_plain_item = |at: usize| marked & bit(at) != 0 && !words.tokens[at].is_quoted();
        // "Volvo V60" is one name.
        let is_whole = |span: &&Span| {
            let (from, to) = (first(span.mask), end(span.mask));
            let is_a_run =
                members(span.mask).all(is_plain_item) && (from == 0 || !is_plain_item(from - 1)) && !is_plain_item(to);
            is_a_run || marked & span.mask != 0 && words.tokens[from].is_quoted()
        };
        let mut items: Vec<&Span> = self.spans.iter().filter(is_whole).collect();
        items.sort_by_key(|span| first(span.mask));
        let quoted: Vec<&Span> = items.iter().copied().filter(|span| span.mask & words.given != 0).collect();
        for items in [(quoted.len() < items.len()).then_some(quoted), Some(items)]
            .into_iter()
            .flatten()
            .filter(|items| items.len() > 1)
        {
            let mut several = items.iter().fold(reading.clone(), |reading, span| self.valued(&reading, span));
            let is_contrasted = members(words.all).any(|at| words.tokens[at].is("but"));
            let is_listed = |pair: &[&Span]| {
                (end(pair[0].mask)..first(pair[1].mask)).all(|at| words.tokens[at].is(", and & or nor the a an"))
            };
            several.features.set(format_args!("several, listed {}", items.windows(2).all(is_listed)));
            all.extend((!is_contrasted).then(|| (several, items.iter().map(|span| span.text.clone()).collect())));
        }
        all
    }

    fn texts(&mut self, scope: &Scope) {
        for (reading, values) in self.values(&scope.reading) {
            let withs =
                |values: &[String]| values.iter().map(|value| format!(" with {}", written(value))).collect::<String>();
            let each = |check: &dyn Fn(&String) -> Value| values.iter().map(check).collect::<Vec<_>>();
            match (&scope.record, scope.node) {
                (Some(record), None) => {
                    let checks = vec![json!({ "shows": format!("record with {}{}", written(record), withs(&values)) })];
                    self.add("in some record", scope, reading, checks);
                }
                (None, _) if values.len() > 1 && !reading.features.has("several, listed true") => {
                    let inside = scope.target.as_ref().map(|target| format!(" in {target}")).unwrap_or_default();
                    self.add(
                        "in some record",
                        scope,
                        reading,
                        vec![json!({ "shows": format!("record{}{inside}", withs(&values)) })],
                    );
                }
                (record, _) => {
                    self.add(
                        "text",
                        scope,
                        reading.clone(),
                        each(&|value| json!({ "text": self.template(value), "in": scope.target })),
                    );
                    let inside = scope.target.as_ref().map(|target| format!(" in {target}")).unwrap_or_default();
                    if record.is_none() {
                        let checks =
                            each(&|value| json!({ "shows": format!("record with {}{inside}", written(value)) }));
                        self.add("listed", scope, reading, checks);
                    }
                }
            }
        }
    }

    /// The labels and columns of a scope that the step speaks of, and the quotations that could be missing ones.
    fn labels(&self, scope: &Scope) -> Vec<(String, Reading)> {
        let (page, words) = (self.scene.page, self.scene.words);
        let root = scope.node.unwrap_or(0);
        let columns = page
            .all(root, Node::is_record)
            .take(50)
            .flat_map(|row| page.columns(row))
            .map(|column| ("column", column.0));
        let lines = page.lines(root).into_iter().filter(|_| scope.record.is_none() || scope.node.is_some()).flat_map(
            |(at, line)| {
                let prefix = line.split_once(':').map(|parts| parts.0).or_else(|| {
                    line.split_once(|c: char| c.is_ascii_digit() || text::is_currency(c)).map(|parts| parts.0)
                });
                let role = page
                    .enclosing(at, |node| matches!(&*node.role, "term" | "rowheader" | "label"))
                    .map_or("line", |_| "term");
                [prefix.map(|prefix| ("prefix", prefix.trim().to_owned())), Some((role, text::bare(&line).to_owned()))]
                    .into_iter()
                    .flatten()
                    .collect::<Vec<_>>()
            },
        );
        let mut all: Vec<(String, Reading)> = Vec::new();
        let mut seen: Vec<String> = Vec::new();
        for (source, label) in columns.chain(lines).filter(|found| (1..40).contains(&found.1.len())) {
            let is_fit = |link: &Link| scope.reading.is_free(link.mask) && link.share >= 0.3 && link.how != "\"short";
            let Some(link) = words.links(&label).find(is_fit).filter(|_| !seen.contains(&label)) else { continue };
            seen.push(label.clone());
            let found = page.labelled(root, &Pattern::Exact(text::fold(&label)));
            // A row is not picked by the very value that is then read.
            let is_circular = scope
                .record
                .as_ref()
                .is_some_and(|record| found.iter().any(|value| text::same_value(&value.1, record)));
            let is_a_record = source == "line"
                && found.iter().any(|value| {
                    page.enclosing(value.0, Node::is_cell)
                        .is_some_and(|cell| page.column_of(cell).is_some_and(|name| !name.is_empty()))
                });
            if !found.is_empty() && !is_circular && !is_a_record {
                let mut reading = scope.reading.clone();
                reading.features.set(format_args!("label is a {source} in {} once {}", scope.kind(), found.len() == 1));
                reading.features.set(format_args!("label is a {source}"));
                reading.link(words, "label", link);
                all.push((label, reading));
            }
        }
        all
    }

    fn labelled(&mut self, scope: &Scope) {
        let words = self.scene.words;
        for (label, reading) in self.labels(scope) {
            let (name, named) = (Template::literal(&label), reading.mask & !scope.reading.mask);
            for span in self.free_spans(&reading) {
                let mut reading = self.valued(&reading, &span);
                self.joint(&mut reading, named, span.mask);
                let value = self.template(&span.text);
                let item = words.said.item_at(first(span.mask)).filter(|_| number(&span.text).is_some());
                let limit = match item.map(|item| words.said.bound(item)) {
                    Some(Bound::Above) => Some("above"),
                    Some(Bound::AtLeast) => Some("at_least"),
                    Some(Bound::Below) => Some("below"),
                    Some(Bound::AtMost) => Some("at_most"),
                    _ => None,
                };
                match (limit, &scope.record, scope.node) {
                    (Some(limit), ..) => self.add(
                        "amount",
                        scope,
                        reading,
                        vec![json!({ "amount": name, limit: value, "in": scope.target })],
                    ),
                    (_, Some(record), None) => {
                        let target =
                            format!("record with {} where {} is {}", written(record), written(&label), quote(&value));
                        self.add("cell of some record", scope, reading, vec![json!({ "shows": target })]);
                    }
                    (_, record, _) => {
                        if record.is_none() {
                            let inside =
                                scope.target.as_ref().map(|target| format!(" in {target}")).unwrap_or_default();
                            let target = format!("record where {} is {}{inside}", written(&label), quote(&value));
                            let is_a_column = reading.features.has("label is a column");
                            is_a_column.then(|| {
                                self.add("in a column", scope, reading.clone(), vec![json!({ "shows": target })])
                            });
                        }
                        if self.says_contains(&reading) {
                            let check =
                                json!({ "labelled": name, "is": format!("{{*}}{value}{{*}}"), "in": scope.target });
                            self.add("labelled contains", scope, reading.clone(), vec![check]);
                        }
                        self.add(
                            "labelled",
                            scope,
                            reading,
                            vec![json!({ "labelled": name, "is": value, "in": scope.target })],
                        );
                    }
                }
            }
        }
    }

    pub fn says_contains(&self, reading: &Reading) -> bool {
        let words = self.scene.words;
        members(words.all & !reading.mask).any(|at| ["contain", "includ", "mention"].contains(&&*words.tokens[at].stem))
    }

    /// Weighs the words between a label and its value.
    fn joint(&self, reading: &mut Reading, label: Mask, value: Mask) {
        let words = self.scene.words;
        let between = end(label).min(end(value))..first(label).max(first(value));
        let gap = between.filter(|&at| !words.has(bit(at), "article")).count();
        reading.features.set(format_args!("expected after label {} gap {}", first(value) > first(label), gap.min(4)));
    }

    fn controls(&mut self, scope: &Scope) {
        let (scene, page, words) = (self.scene, self.scene.page, self.scene.words);
        if scope.target.is_some() && scope.node.is_none() {
            return;
        }
        let inside = scope.target.as_ref().map(|target| format!(" in {target}")).unwrap_or_default();
        for (kind, role) in KINDS.iter().filter(|kind| words.has(!scope.reading.mask & !words.given, kind.0)) {
            for (reading, values) in self
                .values(&scope.reading)
                .into_iter()
                .filter(|found| found.1.len() == 1 || found.0.features.has("several, listed true"))
            {
                let is_said = |value: &String| {
                    page.all(0, |node| {
                        node.is_pressable() && node.role != *role && text::fold(&node.name) == text::fold(value)
                    })
                    .next()
                    .is_some()
                };
                // Links are often drawn as buttons, and the reverse.
                let role = |value: &String| {
                    if matches!(*role, "button" | "link") && (self.negated || is_said(value)) {
                        "control"
                    } else {
                        role
                    }
                };
                let by = if *kind == "kind.heading" { " with" } else { "" };
                let checks = values
                    .iter()
                    .map(|value| json!({ "shows": format!("{}{by} {}{inside}", role(value), written(value)) }));
                self.add(&format!("a {kind}"), scope, reading, checks.collect());
            }
        }
        let root = scope.node.unwrap_or(0);
        let mut seen = Vec::new();
        for at in page.all(root, |node| (node.is_control() || node.role == "columnheader") && node.is_reachable()) {
            let node = &page.nodes[at];
            let names = scene.names(at).into_iter().filter(|name| {
                scope.reading.is_free(name.1.mask)
                    && !matches!(name.0, "value" | "address")
                    && name.1.how != "\"short"
                    && name.1.how != "vague"
                    && (node.is_field() || node.is_toggle() || name.1.share > 0.45)
                    && !scene.is_cut_short(name.1.mask)
                    && (name.1.share > 0.9 || !words.is_a_kind(name.1.mask))
                    && (name.0 != "mark" || !node.has_own_label())
            });
            let is_the_only_box = scope.record.is_some() && node.is_toggle();
            let twin = (&node.role, &node.name);
            let is_a_twin = seen.contains(&twin);
            seen.push(twin);
            for name in names.take(2).map(Some).chain(is_the_only_box.then_some(None)).filter(|_| !is_a_twin) {
                let mut reading = scope.reading.clone();
                if let Some((source, link)) = name {
                    reading.features.set(format_args!("subject by {source} {}", link.how));
                    reading.link(words, "subject", link);
                }
                self.control(scope, at, reading);
            }
        }
    }

    fn control(&mut self, scope: &Scope, at: usize, reading: Reading) {
        let (page, words, it) = (self.scene.page, self.scene.words, format!("e{at}"));
        let (node, named) = (&page.nodes[at], reading.mask & !scope.reading.mask);
        let group = if node.is_field() {
            "field"
        } else if node.is_toggle() {
            "box"
        } else {
            &node.role
        };
        // What one can do needs a control that works, and what one cannot may have one that does not.
        let is_about_ability = members(words.all & !reading.mask).any(|at| words.tokens[at].is("can able available"))
            && !words.has(!reading.mask, "perceive");
        let is_named_whole = words.links(&node.name).any(|link| link.mask == named && link.share >= 0.6);
        if is_named_whole && (!is_about_ability || !node.is_control()) {
            self.add(&format!("shows {group}"), scope, reading.clone(), vec![json!({ "shows": it })]);
        }
        let is_apt = |state: &State| match state {
            State::Selected => !node.is_toggle(),
            State::Required | State::Invalid | State::Readonly => node.is_field(),
            State::Struck => node.is_toggle() || node.role == "clickable",
            _ => true,
        };
        for state in STATES.into_iter().filter(is_apt).filter(|&state| page.can_be(at, state)) {
            let has_an_opposite = matches!(state, State::Checked | State::Enabled | State::Expanded | State::Required);
            for state in [Some(state), has_an_opposite.then(|| state.opposite())].into_iter().flatten() {
                let mut reading = reading.clone();
                reading.features.set(format_args!("{state} of {group}"));
                self.add(&format!("is {state}"), scope, reading, vec![json!({ "state": it, "is": state })]);
            }
        }
        if !node.is_field() {
            return;
        }
        let is_named_well = self.scene.names(at).iter().any(|name| name.1.mask == named && name.1.share >= 0.6);
        if let mask @ 1.. = words.of_class("state.empty") & !reading.mask
            && is_named_well
        {
            let mut reading = reading.clone();
            reading.words(words, "state", mask);
            self.add("empty", scope, reading, vec![json!({ "value": it, "is": "" })]);
        }
        for (mut reading, values) in self.values(&reading) {
            let expected = reading.mask & !named & !scope.reading.mask;
            self.joint(&mut reading, named, expected);
            let values: Vec<String> = values.iter().map(|value| self.template(value)).collect();
            if !node.options.is_empty() && !words.says(!reading.mask, "show shows selected set") {
                self.add(
                    "offers",
                    scope,
                    reading.clone(),
                    values.iter().map(|value| json!({ "offers": value, "in": it })).collect(),
                );
            }
            let [value] = &values[..] else { continue };
            let is_part = self.says_contains(&reading) || node.kind == "textarea" || node.kind == "editor";
            if is_part && node.options.is_empty() {
                self.add("value contains", scope, reading.clone(), vec![json!({ "value": it, "contains": value })]);
            }
            reading.features.set(format_args!("value of a list {}", !node.options.is_empty()));
            let is_a_message =
                ["kind.error", "kind.message", "complaint"].iter().any(|class| words.has(!reading.mask, class));
            if !words.has(!reading.mask, "kind.error") {
                self.add("value", scope, reading.clone(), vec![json!({ "value": it, "is": value })]);
            }
            if is_a_message || node.is(crate::page::Flag::Invalid) || !page.description(at).is_empty() {
                self.add("description", scope, reading, vec![json!({ "description": it, "contains": value })]);
            }
        }
    }

    /// The title, the address, and whether there is an error or a dialog at all.
    fn of_the_page(&mut self) {
        let (words, anywhere) = (self.scene.words, Scope::default());
        let says = |cues: &str| members(words.all).any(|at| words.tokens[at].is(cues));
        for span in self.free_spans(&Reading::default()) {
            let (reading, value) = (self.valued(&Reading::default(), &span), self.template(&span.text));
            let loose = self.says_contains(&reading) || says("has with ends starts begins");
            let value = if loose { format!("{{*}}{value}{{*}}") } else { value };
            if says("title titled tab") {
                self.add("title", &anywhere, reading.clone(), vec![json!({ "title": value })]);
            }
            if let Some(status @ 100..600) = span.text.parse::<u16>().ok().filter(|_| says("status code response http"))
            {
                self.add("status", &anywhere, reading.clone(), vec![json!({ "status": status })]);
            }
            if span.text.starts_with(['/', '?']) || says("url address path") && loose {
                self.add("url", &anywhere, reading, vec![json!({ "url": value })]);
            }
        }
        let has_asked = |page: &crate::page::Snapshot| page.all(0, |node| node.role == "alertdialog").next().is_some();
        let dialog = if has_asked(self.scene.page) || self.scene.before.is_some_and(has_asked) {
            "alertdialog"
        } else {
            "dialog"
        };
        for (kind, role) in [("kind.error", "error"), ("kind.dialog", dialog), ("kind.collection", "table")] {
            if let mask @ 1.. = words.of_class(kind) & !words.given {
                let mut reading = Reading::default();
                reading.words(words, "region", mask);
                self.add(&format!("any {kind}"), &anywhere, reading, vec![json!({ "shows": role })]);
            }
        }
    }

    /// Lists checks the way round that the claim has them, and denied too where a word such as "removed" may mean that.
    pub fn add(&mut self, kind: &str, scope: &Scope, reading: Reading, checks: Vec<Value>) {
        let words = self.scene.words;
        let is_a_guess = reading.mask & (words.given | words.names) == 0 && !kind.starts_with("any ");
        let may_deny = !is_a_guess
            && ["intent.delete", "verb.dismiss", "verb.clear"].iter().any(|class| words.has(!reading.mask, class));
        let denials = [Some(self.negated), (may_deny && !self.negated).then_some(true)];
        for not in denials.into_iter().flatten() {
            let mut checks = checks.clone();
            checks.iter_mut().for_each(|check| check["not"] = not.into());
            self.finish(kind, not != self.negated, scope, reading.clone(), checks);
        }
    }

    pub fn finish(&mut self, kind: &str, is_turned: bool, scope: &Scope, mut reading: Reading, checks: Vec<Value>) {
        let words = self.scene.words;
        if !kind.starts_with("line ") {
            self.scene.setting(&mut reading, 0.5);
        }
        if words.given & words.all & !reading.mask & !words.of_class("LITERAL") != 0 {
            return;
        }
        let intents = ["intent.delete", "verb.dismiss", "verb.clear"]
            .iter()
            .filter(|_| is_turned)
            .map(|class| words.of_class(class));
        let (mask, denies) = (intents.fold(reading.mask, |all, own| all | own), checks[0]["not"] == true);
        let grip = Grip { kind, mask, is_scoped: scope.target.is_some(), in_a_record: scope.record.is_some(), denies };
        if !words.may_check(&grip, self.labels) {
            return;
        }
        reading.features.set(format_args!("ties {} loose {}", grip.ties(), words.loose(mask).count_ones().min(3)));
        let way = if is_turned {
            "turned"
        } else if self.negated {
            "denial"
        } else {
            "claim"
        };
        reading.features.set(format_args!("{kind} {way} in {}", scope.kind()));
        reading.features.set(format_args!("check under {:?}", words.said.kind));
        let unexplained = members(words.all & !reading.mask).filter(|&at| !words.tokens[at].is_grammar()).count();
        reading.features.set(format_args!("{kind} words left {}", unexplained.min(4)));
        reading.leftovers(words, &["check", way, kind, &format!("in {}", scope.kind())]);
        reading.loose_ends(words, "check", self.labels);
        self.moves.push(Move { reply: json!({ "expect": checks }), at: scope.node, features: reading.features });
    }
}
