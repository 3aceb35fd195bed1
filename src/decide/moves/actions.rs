//! The actions that a page and a step allow together. Each comes twice: as the step's last, and with more to follow.

use std::{cell::RefCell, collections::HashMap};

use serde_json::{Value, json};

use super::{
    Move, Situation,
    features::Reading,
    places::Scene,
    progress::Progress,
    words::{Link, MOST_KEPT, Mask, Span, bit, end, first, members, stretch, terms_of},
};
use crate::{
    decide::phrase::{chord, list, opposed, terms, tokenize},
    page::{Flag, Node, Template, text},
};

/// How many readings of a control's name are followed up.
const MOST_NAMES: usize = 3;
/// How many fields that the step does not name are offered its values.
const MOST_UNNAMED: usize = 12;

/// The kinds of word in a control's name that say what it does.
const PURPOSES: &str = "commit opener hub destructive disclosure detour dismissing intent.sign-in intent.sign-out intent.search \
                        intent.create intent.delete intent.edit verb.accept verb.dismiss";

/// Kept by name, since each move of a control asks again.
pub(super) fn purposes(node: &Node) -> Vec<&'static str> {
    thread_local!(static KNOWN: RefCell<HashMap<String, Vec<&'static str>>> = RefCell::default());
    let read = |name: &String| {
        let tokens = tokenize(&name.replace(['"', '“', '”'], " "));
        PURPOSES.split_whitespace().filter(|purpose| list(purpose).find(&tokens).is_some()).collect()
    };
    KNOWN.with_borrow_mut(|known| {
        if known.len() > MOST_KEPT {
            known.clear();
        }
        known.entry(text::shorten(&node.name, 60)).or_insert_with_key(read).clone()
    })
}

struct Lister<'a> {
    scene: &'a Scene<'a>,
    progress: Progress,
    situation: &'a Situation<'a>,
    spans: Vec<Span>,
    /// The tokens that name some control or record.
    on_the_page: Mask,
    /// Those that name a field, and those that name a button.
    fields: Mask,
    buttons: Mask,
    moves: Vec<Move>,
}

pub(super) fn list_moves(scene: &Scene, situation: &Situation) -> Vec<Move> {
    let (page, words) = (scene.page, scene.words);
    let progress = Progress::of(scene, situation);
    let on_the_page = scene.named(|node| node.is_reachable() && (node.is_control() || node.is_text()));
    let fields = scene.named(|node| node.is_reachable() && (node.is_field() || node.is_toggle()));
    let buttons = scene.named(|node| node.is_reachable() && node.role == "button");
    let mut lister =
        Lister { scene, spans: words.spans(), progress, situation, on_the_page, fields, buttons, moves: Vec::new() };
    let is_usable = |node: &Node| node.is_reachable() && !node.is(Flag::Disabled) || node.is_file();
    let (mut unnamed, loose) = (0, words.loose(0));
    for at in (1..page.nodes.len()).filter(|&at| is_usable(&page.nodes[at])) {
        let node = &page.nodes[at];
        let is_a_thing = || (node.is_text() || node.role == "img") && page.enclosing(at, Node::is_control).is_none();
        if node.is_control() || node.is_file() {
            let names = scene.names(at);
            let takes_values = node.is_field() || node.is_file();
            unnamed += usize::from(takes_values && names.is_empty());
            // "The destination country" is not "Home country".
            let is_another = |link: &Link| {
                let before = loose & bit(first(link.mask)) >> 1;
                node.is_field()
                    && link.share < 0.9
                    && words.has(before & !bit(0), "UNKNOWN")
                    && !words.has(before >> 1, "personal")
            };
            if names.first().is_some_and(|name| is_another(&name.1) && node.has_own_label()) {
                continue;
            }
            names.iter().take(MOST_NAMES).for_each(|&name| lister.control(at, Some(name)));
            if names.is_empty() && (!takes_values || unnamed <= MOST_UNNAMED)
                || names.iter().all(|name| name.1.share < 0.9) && !names.is_empty()
            {
                lister.control(at, None);
            }
        } else if is_a_thing()
            && let Some(link) = words.links(node.name.trim()).find(|link| link.share > 0.9)
        {
            lister.control(at, Some(("shown", link)));
        }
    }
    lister.without_a_control();
    lister.moves.extend(lister.progress.done(scene));
    lister.moves
}

impl Lister<'_> {
    /// All that can be done to one node, where these words are its name.
    fn control(&mut self, at: usize, name: Option<(&str, Link)>) {
        let (words, page, it) = (self.scene.words, self.scene.page, format!("e{at}"));
        let node = &page.nodes[at];
        let mut reading = Reading::default();
        let part = if node.is_field() { "field" } else { "control" };
        match name {
            Some((source, link)) => {
                reading.features.set(format_args!("{part} by {source} {}", link.how));
                reading
                    .features
                    .when(self.progress.used & link.mask == link.mask, format_args!("{part} by used words"));
                reading.link(words, part, link);
            }
            None => reading.features.set(format_args!("{part} unnamed {}", node.name.contains(char::is_alphabetic))),
        }
        if node.is_file() {
            for span in self.spans.clone().iter().filter(|span| span.text.contains('.') && reading.is_free(span.mask)) {
                self.with_value(at, "upload", &reading, span.mask, json!({ "upload": it, "files": [span.text] }));
            }
        } else if node.is_toggle() {
            for (kind, on) in
                [("check", true), ("uncheck", false)].into_iter().filter(|way| way.1 || node.role != "radio")
            {
                let mut reading = reading.clone();
                reading.features.when(node.is(Flag::Checked) == on, "so already");
                self.add(kind, Some(at), reading, vec![json!({ kind: it })]);
            }
        } else {
            self.values(at, &reading, name.map(|name| name.1.mask));
            let others = [("double_click", "verb.double"), ("right_click", "verb.right"), ("hover", "verb.hover")];
            let points =
                members(words.all & !reading.mask).any(|at| words.tokens[at].is("mouse pointer cursor move moves"));
            let kinds = others
                .into_iter()
                .filter(|kind| words.has(!reading.mask, kind.1) || points && kind.0 == "hover")
                .map(|kind| kind.0);
            for kind in kinds.chain((name.is_some() || !node.is_field()).then_some("click")) {
                self.add(kind, Some(at), reading.clone(), vec![json!({ kind: it })]);
            }
        }
    }

    fn values(&mut self, at: usize, reading: &Reading, name: Option<Mask>) {
        let (words, node, it) = (self.scene.words, &self.scene.page.nodes[at], format!("e{at}"));
        for option in node.options.iter().filter(|option| !option.disabled) {
            let is_fit = |link: &Link| {
                reading.is_free(link.mask) && link.how != "\"short" && (link.share > 0.3 || link.how == "name")
            };
            if let Some(link) = words.links(&option.label).find(is_fit) {
                let mut reading = reading.clone();
                reading.features.set(format_args!("option {}", link.how));
                reading.features.put("option share", link.share);
                reading.features.when(option.selected, "so already");
                let action = json!({ "select": it, "options": [Template::literal(&option.label).source()] });
                self.with_value(at, "select", &reading, link.mask, action);
            }
        }
        let is_typed = node.is_editable() && !node.is(Flag::Readonly) || node.role == "slider";
        let is_chosen = !node.is_select() && node.role == "combobox";
        let is_left = words.given & words.all & !reading.mask & !self.progress.used != 0;
        let is_offered = |span: &&Span| {
            let is_item = span.mask & (words.given | words.names) != 0;
            reading.is_free(span.mask) && (is_item || !is_left && (name.is_some() || self.progress.is_likely_field(at)))
        };
        let offered: Vec<Span> =
            self.spans.iter().filter(is_offered).filter(|_| is_typed || is_chosen).cloned().collect();
        for span in &offered {
            let value = self.template(span);
            let mut reading = reading.clone();
            reading.features.when(node.value.as_deref() == Some(&span.text), "so already");
            reading
                .features
                .when(self.progress.typed & span.mask != 0, format_args!("typed already {}", node.kind == "password"));
            reading.features.set(format_args!("value {} in {}", shape(&span.text), node.kind));
            reading.features.put("value length", span.mask.count_ones() as f32 / 3.0);
            // "called" leads to a name or a title, and "for" to a search.
            let lead =
                (0..first(span.mask)).rev().find(|&at| !words.has(bit(at), "article")).map(|at| &words.tokens[at]);
            for term in terms_of(&node.name).iter().take(3).filter(|term| !term.1) {
                reading.features.set(format_args!("value {} for '{}", shape(&span.text), term.0));
                lead.filter(|lead| !lead.is_quoted())
                    .iter()
                    .for_each(|lead| reading.features.set(format_args!("'{} for '{}", lead.stem, term.0)));
            }
            if is_chosen {
                self.with_value(at, "select", &reading, span.mask, json!({ "select": it, "options": [value] }));
            }
            if is_typed {
                self.with_value(at, "fill", &reading, span.mask, json!({ "fill": it, "with": value }));
            }
        }
        if is_typed
            && name.is_some()
            && (words.has(!reading.mask, "verb.clear")
                || words.has(!reading.mask, "state.empty")
                || words.has(!reading.mask, "intent.delete"))
        {
            self.add("clear", Some(at), reading.clone(), vec![json!({ "fill": it, "with": "" })]);
        }
        if node.is_field() && name.is_some() {
            for (mask, key) in self.keys().into_iter().filter(|key| reading.is_free(key.0)) {
                let mut reading = reading.clone();
                reading.words(words, "key", mask);
                self.add("press", Some(at), reading, vec![json!({ "press": key, "on": it })]);
            }
        }
    }

    /// Words that name a remembered value stand for it.
    fn template(&self, span: &Span) -> String {
        let name = text::fold(&span.text);
        let is_remembered = self.situation.facts.memory.remembered.contains_key(&name);
        if is_remembered { Template::slot(&name) } else { Template::literal(&span.text) }.source().into()
    }

    fn with_value(&mut self, at: usize, kind: &str, reading: &Reading, value: Mask, action: Value) {
        let (words, name) = (self.scene.words, reading.mask);
        let mut reading = reading.clone();
        let is_plain = value & words.given == 0 || value.count_ones() > 1;
        reading.features.when(self.fields & value != 0, format_args!("value names a field {is_plain}"));
        reading.features.when(
            value.count_ones() > 1 && members(value).any(|at| words.tokens[at].is("and , as with to")),
            "value has a joint",
        );
        reading.words(words, "value", value);
        if name != 0 {
            let (is_after, between) =
                (first(value) > first(name), end(name).min(end(value))..first(name).max(first(value)));
            let between = if between.is_empty() { 0 } else { stretch(between) };
            let joints = members(between).filter(|&at| !words.has(bit(at), "article")).collect::<Vec<_>>();
            reading.features.set(format_args!("value after name {is_after} gap {}", joints.len().min(4)));
            reading.features.when(between & words.given != 0, "another value between");
            for joint in joints.iter().take(3).filter(|&&at| words.given & bit(at) == 0) {
                reading.features.set(format_args!("value after name {is_after} by '{}", words.tokens[*joint].stem));
            }
        }
        self.add(kind, Some(at), reading, vec![action]);
    }

    /// The keys that the step names.
    fn keys(&self) -> Vec<(Mask, String)> {
        let words = self.scene.words;
        let stretches = members(words.all).flat_map(|at| (1..=3).map(move |length| at..at + length));
        let stretches = stretches.filter(|span| {
            span.end <= end(words.all)
                && !words.tokens[span.start].is_grammar()
                && !words.tokens[span.end - 1].is_grammar()
        });
        stretches.filter_map(|span| Some((stretch(span.clone()), chord(&words.tokens[span])?))).collect()
    }

    fn without_a_control(&mut self) {
        let words = self.scene.words;
        for (mask, key) in self.keys() {
            let mut reading = Reading::default();
            reading.features.set(format_args!("key {}", if key.contains('+') { "chord" } else { &key }));
            reading.words(words, "key", mask);
            self.add("press", None, reading, vec![json!({ "press": key })]);
        }
        if self.progress.has_typed() {
            self.add("enter", None, Reading::default(), vec![json!({ "press": "Enter" })]);
        }
        let is_address = |span: &&Span| {
            span.mask.count_ones() == 1
                && (span.text.starts_with(['/', '?']) || span.text.starts_with("#/") || span.text.contains("://"))
        };
        for span in self.spans.clone().iter().filter(is_address) {
            let mut reading = Reading::default();
            reading.words(words, "address", span.mask);
            self.add("open", None, reading, vec![json!({ "open": self.template(span) })]);
        }
        for (way, cues) in [("back", "back previous"), ("forward", "forward forwards"), ("reload", "reload refresh")] {
            let is_cue = |at: &usize| {
                cues.split(' ').any(|cue| words.tokens[*at].low.starts_with(cue)) && words.tokens[*at].is_word()
            };
            if let Some(cue) = members(words.all).find(is_cue) {
                let mut reading = Reading::default();
                reading.words(words, way, bit(cue));
                self.add(way, None, reading, vec![json!({ "go": way })]);
            }
        }
    }

    fn add(&mut self, kind: &str, at: Option<usize>, mut reading: Reading, actions: Vec<Value>) {
        let (scene, words) = (self.scene, self.scene.words);
        let named = reading.mask;
        reading.mask |= self.progress.used;
        let mut facts = vec![kind.to_owned()];
        match at {
            Some(at) => {
                if !scene.place(&mut reading, at)
                    || self.is_contrary(at, named)
                    || kind == "click" && named != 0 && scene.is_cut_short(named)
                    || named == 0 && !self.is_worth_a_guess(at, &reading)
                {
                    return;
                }
                facts.extend(self.describe(kind, at, &mut reading));
            }
            None => scene.setting(&mut reading, 0.0),
        }
        let left = words.given & words.all & !reading.mask;
        for is_last in [true, false] {
            let mode = if is_last { "last" } else { "more" };
            if is_last && !words.may_end(kind, named | self.progress.used, reading.mask, self.fields) {
                continue;
            }
            let mut reading = reading.clone();
            let facts: Vec<String> =
                facts.iter().map(|fact| format!("{mode} {fact}")).chain([mode.to_owned()]).collect();
            facts.iter().for_each(|fact| reading.features.set(fact));
            reading.features.set(format_args!("{mode} {kind} under {:?}", words.said.kind));
            reading.features.set(format_args!("{mode} {kind} named {} turn {}", named != 0, self.progress.turn.min(2)));
            reading.features.set(format_args!("{mode} {kind} values left {}", left.count_ones().min(3)));
            reading.features.when(
                left != 0 && first(left) < first(named) && named != 0,
                format_args!("{mode} {kind} skips a value"),
            );
            let beyond = words.all & !reading.mask & !stretch(0..end(named));
            let goes_on = members(beyond).find(|&at| words.tokens[at].is("and then , ; + & before"));
            let rest = goes_on
                .map(|at| members(beyond & !stretch(0..at)).filter(|&at| !words.tokens[at].is_grammar()).count());
            reading.features.set(format_args!("{mode} goes on {:?}", rest.map(|rest| rest.min(2))));
            let has_clauses = words.said.clauses.len() > 1 || !words.said.table.is_empty();
            reading
                .features
                .when(self.fields & !reading.mask != 0, format_args!("{mode} {kind} leaves a field {has_clauses}"));
            reading
                .features
                .when(self.buttons & beyond != 0, format_args!("{mode} {kind} leaves a button {has_clauses}"));
            let untouched = words
                .said
                .clauses
                .iter()
                .map(|clause| stretch(clause.span.clone()))
                .filter(|&clause| clause & (named | self.progress.used) == 0 && words.loose(!clause) != 0);
            reading.features.set(format_args!("{mode} clauses left {}", untouched.count().min(2)));
            reading.features.set(format_args!("{mode} loose words {}", words.loose(reading.mask).count_ones().min(5)));
            let unexplained = members(words.all & !reading.mask).filter(|&at| !words.tokens[at].is_grammar()).count();
            reading.features.set(format_args!("{mode} {kind} words left {}", unexplained.min(5)));
            reading.leftovers(words, &facts.iter().map(String::as_str).collect::<Vec<_>>());
            reading.loose_ends(words, mode, self.on_the_page);
            self.progress.weigh(scene, kind, mode, at, &mut reading);
            self.moves.push(Move { reply: json!({ "do": actions, "done": is_last }), at, features: reading.features });
        }
    }

    /// Whether a control that the step does not name may yet be meant.
    fn is_worth_a_guess(&self, at: usize, reading: &Reading) -> bool {
        let node = &self.scene.page.nodes[at];
        let is_placed = reading.features.has("in a named row") || reading.features.has("position share");
        is_placed
            || node.role != "link" && self.scene.page.enclosing(at, Node::is_record).is_none()
            || !purposes(node).is_empty()
            || self.scene.is_fresh(at)
    }

    /// Whether the step's own verb is the opposite of the control's name.
    fn is_contrary(&self, at: usize, named: Mask) -> bool {
        let (words, node) = (self.scene.words, &self.scene.page.nodes[at]);
        let is_whole = words
            .links(&node.name)
            .any(|link| link.mask & named != 0 && matches!(link.how, "\"exact" | "exact" | "stems"));
        let said = || terms(&words.spell((named | named >> 1) & words.all));
        node.is_pressable() && !is_whole && named != 0 && opposed(&said(), &terms(&node.name))
    }

    /// What a control is like. The step's other words are weighed against what this returns.
    fn describe(&self, kind: &str, at: usize, reading: &mut Reading) -> Vec<String> {
        let (page, node) = (self.scene.page, &self.scene.page.nodes[at]);
        let is_in = |test: fn(&Node) -> bool| page.enclosing(at, test).is_some();
        let has_overlay = page.all(0, |node| node.is_dialog() && node.is_reachable()).next().is_some();
        let is_wordless =
            page.all(at, |inner| inner.is_text() && inner.name.contains(char::is_alphabetic)).next().is_none();
        let traits = [
            (page.is_chrome(at), "in chrome"),
            (is_in(Node::is_dialog), "in a dialog"),
            (has_overlay && !is_in(Node::is_dialog), "outside the dialog"),
            (is_in(|node| node.is(Flag::Floating)), "floating"),
            (is_in(Node::is_record), "in a record"),
            (is_in(|node| node.role == "columnheader"), "in a column's head"),
            (is_in(|node| node.role == "form"), "in a form"),
            (self.scene.is_fresh(at), "fresh"),
            (node.is(Flag::Focused), "focused"),
            (node.is(Flag::Required), "required"),
            (node.is(Flag::Collapsed), "collapsed"),
            (node.is(Flag::Expanded), "expanded"),
            (node.is(Flag::Selected), "selected"),
            (node.value.as_ref().is_some_and(|value| !value.is_empty()), "has a value"),
            (page.destination(at) == Some(&page.url), "leads here"),
            (node.is_pressable() && page.all(at, Node::is_control).nth(1).is_some(), "holds controls"),
        ];
        traits.iter().for_each(|(is_so, name)| reading.features.when(*is_so, format_args!("{kind} {name}")));
        let is_search = node.role == "searchbox"
            || node.is_field() && (list("intent.search").is_in(&node.name) || is_in(|node| node.role == "search"));
        let is_beaten = node.is_pressable() && !self.scene.is_best_named(at);
        reading.features.when(is_beaten, "another is named better");
        let twins = page.all(0, |other| other.role == node.role && other.name == node.name && other.is_reachable());
        reading
            .features
            .put(format_args!("{kind} twins before"), twins.take_while(|&other| other < at).count().min(1) as f32);
        let mut facts = vec![format!("on {}", node.role)];
        // Whoever knows the page knows where things are on it.
        facts.extend((page.is_chrome(at)).then(|| "chrome".to_owned()));
        facts.extend(
            [
                (node.is(Flag::Submit), "submit"),
                (is_search, "search"),
                (node.is_pressable() && is_wordless, "icon"),
                (is_in(Node::is_dialog), "dialog"),
            ]
            .iter()
            .filter(|fact| fact.0)
            .map(|fact| fact.1.to_owned()),
        );
        facts
            .extend(purposes(node).into_iter().filter(|_| node.is_pressable()).map(|purpose| format!("for {purpose}")));
        facts
    }
}

fn shape(value: &str) -> &'static str {
    match () {
        () if !crate::page::date::readings(value).is_empty() => "date",
        () if text::amount(value).is_some() => "number",
        () if value.contains('@') => "email",
        () if value.contains('/') => "address",
        () if value.split(' ').count() > 4 => "prose",
        () if value.starts_with(char::is_uppercase) => "name",
        () => "word",
    }
}
