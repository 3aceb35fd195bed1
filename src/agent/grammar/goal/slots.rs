//! The places on a page that take a value, and how well each suits a need.

use super::{
    need::{Need, Origin, Role},
    scene::Scene,
};
use crate::{
    agent::{
        grammar::gesture::fields::{option_fit, truth},
        view::{
            menus::unfolds,
            rank::{SURE, fit},
        },
    },
    decide::phrase::{Day, Intent, Kind, best_kin, list, opposed, spell, terms, tokenize},
    page::{Flag, Node, text},
};

pub(super) struct Slot {
    pub at: usize,
    /// The form or dialog that it is in.
    pub form: Option<usize>,
    pub label: String,
    /// The terms of each thing that it is called.
    pub names: Vec<Vec<String>>,
    /// What it offers: each label, and the radio button if it is one.
    pub options: Vec<(String, Option<usize>)>,
}

/// What goes into a slot.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Entry {
    Text(String),
    /// An index into the slot's options.
    Option(usize),
    Tick(bool),
}

/// The least score at which a value is put into a slot.
pub(super) const FITS: f32 = 0.3;

/// The most fields of a form that is all about one thing.
const FEW_FIELDS: usize = 2;

impl Slot {
    fn is(&self, words: &str) -> bool {
        self.kin(&terms(words)) > 0.7
    }

    /// How well the best of these terms stands for any word of its names.
    pub fn kin(&self, wanted: &[String]) -> f32 {
        self.names.iter().flatten().map(|term| best_kin(term, wanted)).fold(0.0, f32::max)
    }

    /// How well a label fits the best of its names.
    pub fn fit(&self, label: &str) -> f32 {
        let mut wanted = terms(label);
        if wanted.len() > 1 || !["what", "who", "where", "to", "from", "for"].contains(&wanted.concat().as_str()) {
            wanted.retain(|term| !list("function").is(term) || term == "by");
        }
        let fits =
            self.names.iter().enumerate().map(|(n, name)| fit(&wanted, name, &[]) - if n > 0 { 0.04 } else { 0.0 });
        let contradicts = self.names.first().is_some_and(|name| opposed(&wanted, name));
        if contradicts { 0.0 } else { fits.fold(0.0, f32::max) }
    }

    /// "described" and "Description", "directed" and "Director".
    fn shares_root(&self, word: &str) -> bool {
        let stem = terms(word).concat();
        let alike = |term: &String| {
            let shared = term.chars().zip(stem.chars()).take_while(|pair| pair.0 == pair.1).count();
            shared >= 6 && shared + 2 >= stem.len().max(term.len()) && *term != stem
        };
        self.names.first().is_some_and(|name| name.iter().any(alike))
    }

    /// Whether it asks for the field before it again.
    pub fn repeats(&self) -> bool {
        self.is("confirmation confirm repeat again verify retype re-enter re-type")
    }
}

impl Scene<'_> {
    pub fn slots(&self) -> Vec<Slot> {
        let (view, page) = (&self.view, self.view.page);
        let offers = |at: usize| {
            let hidden = self.concealed.iter().filter(move |one| one.opener == at).map(|one| (&self.whole, one.at));
            let listed = page
                .all(at, |node| node.is_a(Kind::Option))
                .filter(move |&inner| inner != at)
                .map(|inner| (view, inner));
            let choices = hidden.chain(listed).filter(|(view, at)| !view.node(*at).is_field());
            choices
                .map(|(view, at)| {
                    (
                        view.page.lines(at).first().map_or_else(|| view.node(at).name.clone(), |line| line.1.clone()),
                        None,
                    )
                })
                .collect::<Vec<_>>()
        };
        let mut slots: Vec<Slot> = Vec::new();
        for at in page.all(0, |node| node.is_reachable() && !node.is(Flag::Disabled)) {
            let node = view.node(at);
            let options = match () {
                () if node.is_select() => node
                    .options
                    .iter()
                    .filter(|option| !option.disabled)
                    .map(|option| (option.label.clone(), None))
                    .collect(),
                () if node.role == "radio" => vec![(node.name.clone(), Some(at))],
                () if unfolds(node) && !view.is_chrome(at) || matches!(node.role.as_str(), "combobox" | "listbox") => {
                    offers(at)
                }
                () => Vec::new(),
            };
            if options.is_empty() && !node.is_field() && !node.is_toggle() && !node.is_file() {
                continue;
            }
            let group = |at: usize| {
                (view.node(at).constraints.get("name"), page.enclosing(at, |node| node.role == "radiogroup"))
            };
            if let Some(last) = slots.last_mut().filter(|last| {
                node.role == "radio" && view.node(last.at).role == "radio" && group(last.at) == group(at)
            }) {
                last.options.extend(options);
                continue;
            }
            let mut labels: Vec<String> = Vec::new();
            if node.role == "radio" {
                labels.extend(
                    page.enclosing(at, |node| matches!(node.role.as_str(), "radiogroup" | "group"))
                        .map(|group| view.node(group).name.clone()),
                );
                labels.extend(node.constraints.get("name").cloned());
            } else {
                labels.extend(view.names(at).iter().map(|name| name.text.clone()));
                labels.extend(page.lines(at).into_iter().take(usize::from(!node.is_control())).map(|line| line.1));
            }
            let row = page.enclosing(at, |node| node.role == "row");
            let column = row.and_then(|row| page.columns(row).into_iter().find(|column| page.contains(column.1, at)));
            labels.splice(..0, column.map(|column| column.0));
            labels.retain(|label| !label.trim().is_empty());
            let names = labels.iter().map(|label| terms(label)).collect();
            slots.push(Slot {
                at,
                form: view.form_of(at),
                label: labels.first().cloned().unwrap_or_default(),
                names,
                options,
            });
        }
        slots
    }

    /// The one scoring function for values. `first` says that this is the first empty field of its form.
    pub fn suit(&self, index: usize, slot: &Slot, first: bool) -> Option<(f32, Entry)> {
        let (need, node) = (&self.goal.needs[index], self.view.node(slot.at));
        let (value, own_label) = without_label(need, slot);
        let value = if own_label { value } else { self.without_kind(need) };
        let label = self.label_fit(index, slot).max(if own_label { 0.85 } else { 0.0 });
        if node.is_toggle() && node.role != "radio" {
            let named = self
                .view
                .names(slot.at)
                .iter()
                .map(|name| option_fit(&self.texts[index], &name.text))
                .fold(0.0, f32::max);
            return match truth(&need.text) {
                Some(on) if label >= 0.5 => Some((label, Entry::Tick(on))),
                _ => (named >= 0.9 && self.row_of(slot.at).is_none_or(|row| self.view.page.lines(row).len() == 1))
                    .then_some((0.6, Entry::Tick(true))),
            };
        }
        let shown = if own_label { &value } else { &self.texts[index] };
        if let Some((option, fit)) = best_option(slot, shown) {
            // A figure is in many a list.
            let trust = if need.is_amount() && label < 0.3 { 0.35 } else { 0.6 };
            return Some((trust * fit + 0.4 * label, Entry::Option(option)));
        }
        let takes_text = node.is_editable() && !node.is(Flag::Readonly) || node.role == "slider" || node.is_file();
        if !takes_text {
            // Its options may only be fetched once it is opened.
            return (node.role == "combobox" && !node.is_select() && label >= 0.5)
                .then_some((0.9 * label, Entry::Text(value)));
        }
        // Whom a thing is by or from is not whom it goes to.
        if need.is_led_by("by from") && slot.names.first().is_some_and(|name| name == &["to"]) {
            return None;
        }
        let shape = self.shape_fit(need, &value, slot, node, label)?;
        let is_a_day = need.origin != Origin::Quoted && Day::parse(&value).is_some();
        let guess = if need.labelled || self.is_a_quantity(need) || is_a_day || node.is_file() {
            0.0
        } else {
            self.prior(index, slot, node, first)
        };
        let held = node.value.as_deref().unwrap_or_default();
        let overwrites = self.goal.intent == Intent::Create && held.contains(char::is_alphabetic);
        if self.goal.renames()
            && need.is_led_by("to as")
            && held.is_empty()
            && !slot.is("rename")
            && !slot.label.to_lowercase().contains("new")
        {
            return None;
        }
        // Only a form for something new has text that is there to be replaced.
        if overwrites && !self.is_for_something_new() {
            return None;
        }
        let score = label.max(shape).max(guess) + 0.15 * (label.min(shape) + guess.min(label.max(shape)));
        Some((score - if overwrites && label < SURE { 0.25 } else { 0.0 }, Entry::Text(value)))
    }

    /// In `add a release "2.0"` the figure is a name.
    fn is_a_quantity(&self, need: &Need) -> bool {
        let follows_noun = self.goal.noun.is_some() && terms(&need.label).first() == self.goal.noun.as_ref();
        let is_new = self.goal.intent == Intent::Create && need.origin == Origin::Quoted && need.lead.is_empty();
        need.is_amount() && !(is_new && follows_noun)
    }

    /// "horror films" is "horror" on a page that is all about films.
    fn without_kind(&self, need: &Need) -> String {
        let is_kind = |last: &str| {
            terms(last).iter().all(|term| self.topic.contains(term) || self.shows(term)) && last.ends_with('s')
        };
        let parts = need.text.rsplit_once(' ').filter(|_| need.origin == Origin::Bare && self.goal.needs.len() > 1);
        parts.filter(|parts| is_kind(parts.1)).map_or(need.text.as_str(), |parts| parts.0).into()
    }

    fn is_for_something_new(&self) -> bool {
        let says = |word: &str, among: &[String]| best_kin(&terms(word)[0], among) > 0.7;
        let last = &self.trail.said[self.trail.said.len().saturating_sub(3)..];
        says("new", last) || says("new", &self.topic) || !says("edit", last) && !says("edit", &self.topic)
    }

    /// "first name" shares a word with "Host name", which is no reason to overwrite that.
    fn is_a_namesake(&self, need: &Need, slot: &Slot) -> bool {
        let said = terms(&need.label);
        let is_foreign = |term: &String| best_kin(term, &said) < 0.7 && !list("politeness").is(term);
        let is_lacking = |word: &str| slot.fit(word) == 0.0 && !self.covers(&terms(word).concat());
        self.goal.intent == Intent::Edit
            && need.label.contains(' ')
            && slot.fit(&need.label) < SURE
            && slot.names.first().is_some_and(|name| name.iter().any(is_foreign))
            && need.label.split(' ').any(is_lacking)
    }

    fn label_fit(&self, index: usize, slot: &Slot) -> f32 {
        let need = &self.goal.needs[index];
        let by_word = |word: &str| slot.fit(word) * if need.labelled { 0.6 } else { 0.85 };
        let words = need
            .label
            .split(' ')
            .filter(|word| word.len() > 2)
            .map(|word| by_word(word).max(0.6 * f32::from(slot.shares_root(word))));
        let by_lead =
            need.is_led_by("from to") && slot.names.first().is_some_and(|name| name.first() == Some(&need.lead));
        let by_partner = self.partner(index, slot).map_or(0.0, |_| 0.95);
        let by_verb = if self.goal.intent == Intent::Edit && need.label.is_empty() {
            0.8 * slot.fit(&self.goal.verbs.concat())
        } else {
            0.0
        };
        let by_label =
            words.fold(slot.fit(&need.label), f32::max) * if self.is_a_namesake(need, slot) { 0.4 } else { 1.0 };
        let lexical = [by_partner, by_verb, 0.8 * f32::from(by_lead)].into_iter().fold(by_label, f32::max);
        if lexical >= 0.45 || !need.labelled || opposed(&terms(&need.label), &terms(&slot.label)) {
            return if need.labelled && lexical < 0.45 { 0.0 } else { lexical };
        }
        Some(self.like(&need.label, &slot.label)).filter(|&like| like >= 0.55).map_or(0.0, |like| 0.7 * like)
    }

    /// The need next to this one that names this slot, or that it holds: `"Town" with "Ely"`, `"Ely" to "Hull"`.
    pub fn partner(&self, index: usize, slot: &Slot) -> Option<usize> {
        let needs = &self.goal.needs;
        let before = index
            .checked_sub(1)
            .filter(|_| needs[index].is_led_by("with to as = :") && needs[index].origin != Origin::Cell);
        let after =
            Some(index + 1).filter(|&next| needs.get(next).is_some_and(|next| next.is_led_by("in into as for")));
        let held = self.view.node(slot.at).value.as_deref().unwrap_or_default();
        // To assign or move "Ely" to somewhere leaves its name as it is.
        let keeps_it =
            self.goal.intent == Intent::Create || self.goal.verbs.iter().any(|verb| list("placing").is(verb));
        // Nor is the name what changes in "the priority of Ely".
        let is_owner = |other: usize| {
            needs[other].is_led_by("of") && self.goal.noun.is_some() && slot.kin(self.goal.noun.as_slice()) < 0.7
        };
        // Nor in "set Ely to Closed", where a list offers that.
        let is_offered = || {
            let mut options =
                self.view.page.all(slot.form.unwrap_or(0), Node::is_select).flat_map(|at| &self.view.node(at).options);
            !self.goal.renames() && options.any(|option| text::same_value(&option.label, &self.texts[index]))
        };
        let replaced =
            before.filter(|&other| self.names(other, held) == 1.0 && !keeps_it && !is_owner(other) && !is_offered());
        replaced.or(before
            .filter(|&other| !is_owner(other))
            .into_iter()
            .chain(after)
            .find(|&other| slot.fit(&needs[other].text) >= 0.75))
    }

    /// What the look of a value says for a slot. `None` if it cannot go there.
    fn shape_fit(&self, need: &Need, value: &str, slot: &Slot, node: &Node, label: f32) -> Option<f32> {
        let amount = text::amount(value);
        let is_day = Day::parse(value).is_some()
            || value.split(['/', '-']).filter(|part| part.parse::<u16>().is_ok()).count() == 3;
        let is_email = value.contains('@') && !value.starts_with('@') && !value.contains(' ');
        let numeric = matches!(node.role.as_str(), "spinbutton" | "slider");
        let secret = list("field").is_in(&need.label) && best_kin(&terms("password")[0], &terms(&need.label)) > 0.7;
        let signs_in = self.goal.intent == Intent::SignIn;
        let when = |holds: bool, score: f32| Some(if holds { score } else { 0.0 });
        match node.kind.as_str() {
            "password" if signs_in && self.goal.needs.last() == Some(need) && self.goal.needs.len() > 1 => Some(0.6),
            "password" => (label >= 0.45).then_some(0.0),
            _ if secret && label < 0.45 => None,
            "file" => value.contains('.').then_some(0.0),
            "date" | "datetime-local" | "month" => (is_day || label >= SURE).then_some(0.5),
            "time" => (value.contains(':') || label >= SURE).then_some(0.5),
            _ if numeric && amount.is_none() && !value.starts_with('$') => None,
            "email" | "url" | "tel" | "color" if label < 0.45 && !is_email && !signs_in => {
                (node.kind == "url" && value.contains("://")).then_some(0.6)
            }
            _ if signs_in && !secret => when(slot.is("username email name"), 0.6),
            _ if need.origin == Origin::DocString => self.takes_document(slot, node).or((label >= SURE).then_some(0.0)),
            _ if need.labelled && label < 0.3 && !is_email && !is_day => Some(0.0),
            _ if is_email => when(node.kind == "email" || slot.is("email"), 0.6),
            _ if is_day => when(slot.is("date day due when depart"), 0.5),
            _ if let Some((unit, number)) = amount => {
                let money = unit.chars().any(text::is_currency) || number.fract() != 0.0;
                let (own, other) = if money { ("amount price", "") } else { ("quantity amount", "price") };
                let alone = self.view.page.all(slot.form.unwrap_or(0), Node::is_editable).count() == 1
                    && node.is(Flag::Required);
                Some(if slot.is(own) {
                    0.6
                } else if numeric && !slot.is("quantity") || slot.is(other) || alone {
                    0.4
                } else {
                    0.0
                })
            }
            _ => Some(0.0),
        }
    }

    /// A doc string goes into the editor where a page has one, and not into a note beside it.
    fn takes_document(&self, slot: &Slot, node: &Node) -> Option<f32> {
        let page = self.view.page;
        let is_editor = |node: &Node| {
            node.kind == "editor" || ["editor", "codemirror"].iter().any(|mark| node.marks.contains(mark))
        };
        let in_editor = is_editor(node) || page.ancestors(slot.at).take(3).any(|outer| is_editor(&page.nodes[outer]));
        let is_long = matches!(node.kind.as_str(), "textarea" | "editor" | "div");
        let is_aside = slot.is("optional") && !in_editor && page.all(0, is_editor).next().is_some();
        (is_long && !is_aside).then_some(if in_editor { 0.55 } else { 0.5 })
    }

    /// How likely a slot is for a value that comes with no label of its own.
    fn prior(&self, index: usize, slot: &Slot, node: &Node, first: bool) -> f32 {
        let (goal, need) = (self.goal, &self.goal.needs[index]);
        let searches = goal.intent == Intent::Search;
        if self.is_search(slot.at) && searches {
            return 0.8;
        }
        let is_object =
            self.open().find(|&other| !goal.needs[other].labelled && !self.is_a_quantity(&goal.needs[other]))
                == Some(index)
                && (!need.is_led_by("in on from for of by at") || searches || need.role == Role::Value);
        let is_name = slot.is("name title");
        // Any field of a form for editing may have "edit" in its id.
        let is_telling =
            goal.intent != Intent::Create && (goal.renames() || best_kin(&terms("edit")[0], &goal.verbs) < 0.7);
        let by_verb = is_telling && slot.kin(&goal.verbs) > 0.7;
        let by_noun = slot.kin(goal.noun.as_slice()) > 0.7 && !self.is_a_namesake(need, slot);
        let empty = node.value.as_deref().is_none_or(str::is_empty);
        let renames = goal.renames() && is_name;
        // Among many fields, being empty or first is no reason to take a value for something that is not new.
        let is_one_of_many =
            slot.form.is_some_and(|form| self.view.page.all(form, Node::is_editable).count() > FEW_FIELDS);
        let may_be_new = !matches!(goal.intent, Intent::Edit | Intent::Other | Intent::Search)
            || goal.verb_fit(&self.trail.said) > 0.0 && goal.intent == Intent::Other;
        let has_a_reason = may_be_new || by_verb || by_noun || renames || self.trail.said.is_empty();
        if is_one_of_many && !has_a_reason {
            return 0.0;
        }
        let long = matches!(node.kind.as_str(), "textarea" | "editor");
        let features = [
            (is_object && (empty || renames) && (goal.intent != Intent::Edit || renames), 0.33),
            (!is_object && empty && goal.intent != Intent::Edit && !need.is_led_by("of on"), 0.22),
            (!is_object && empty && by_noun && need.is_led_by("from by"), 0.1),
            (is_object && first, 0.08),
            (is_object && is_name || renames, 0.1),
            (is_object && (by_verb || by_noun), 0.25),
            (node.is(Flag::Required), 0.05),
            (self.view.stayed() && self.view.is_fresh(slot.at), 0.1),
            (long && need.text.len() < 20 && !by_verb, -0.05),
            (need.origin == Origin::Bare && need.role != Role::Value, -0.04),
        ];
        let meaning = if is_object || !empty { 0.0 } else { 0.35 * self.like(&need.text, &slot.label) };
        features.iter().filter(|feature| feature.0).map(|feature| feature.1).sum::<f32>() + meaning
    }

    /// The option that the goal's plain words spell out, as "a large coffee" does.
    pub fn said_of(&self, slot: &Slot) -> Option<Entry> {
        let (node, goal) = (self.view.node(slot.at), self.goal);
        let said = |label: &str| {
            let own = terms(label);
            // "a new editor" has that role.
            let may_be_noun = goal.intent == Intent::Edit
                || goal.intent == Intent::Create
                    && !slot.options.is_empty()
                    && slot.is("role type")
                    && !slot.is("filter");
            let is_noun = own.len() == 1 && own.first() == goal.noun.as_ref() && !may_be_noun;
            !own.is_empty() && !is_noun && goal.words.windows(own.len()).any(|words| words == own)
        };
        let denied = |label: &str| terms(label).first().is_some_and(|first| goal.denied.contains(first));
        if node.is_toggle() && node.role != "radio" {
            // "Make it private" is ticked by "private".
            let telling = |word: &&str| {
                !self.topic.contains(&terms(word).concat())
                    && terms(word).first() != goal.noun.as_ref()
                    && !list("opener").is(word)
                    && !list("filler").is(word)
                    && !tokenize(word).iter().all(|token| token.is_grammar())
            };
            let label = node.name.split(' ').filter(telling).collect::<Vec<_>>().join(" ");
            // "turn off sharing" is about "Allow sharing".
            let is_switched = || goal.words.first().is_some_and(|first| terms(&node.name).contains(first));
            return match goal.switches {
                Some(on) => is_switched().then_some(Entry::Tick(on)),
                None => (said(&label) || said(&node.name)).then(|| Entry::Tick(!denied(&label))),
            };
        }
        // A choice of what the form is to do, or of the state that the verb leads to.
        let is_the_verb = |label: &str| terms(label).first().is_some_and(|first| goal.verbs.contains(first));
        let sets_a_state = goal.intent == Intent::Other && slot.is("status");
        let has_ticked = self.view.page.all(0, |node| node.role == "row").any(|row| {
            self.in_record(row).1 > 0.0 && self.view.page.all(row, |node| node.is(Flag::Checked)).next().is_some()
        });
        let acts_on_ticked = has_ticked && goal.intent == Intent::Other && self.row_of(slot.at).is_none();
        let offered = slot.options.iter().enumerate().filter(|option| {
            (said(&option.1.0)
                || acts_on_ticked && goal.verb_fit(&terms(&option.1.0)) > 0.0
                || (option.1.1.is_some() || sets_a_state) && is_the_verb(&option.1.0))
                && !denied(&option.1.0)
                && !list("opener").is_in(&option.1.0)
        });
        offered.max_by_key(|option| option.1.0.len()).map(|option| Entry::Option(option.0))
    }
}

/// "colour red" is "red" for a field called Colour.
fn without_label(need: &Need, slot: &Slot) -> (String, bool) {
    let words = tokenize(&need.text);
    let is_label = |word: &[_]| slot.fit(&spell(word)) >= 0.7;
    match words.len() {
        count @ 2.. if need.origin == Origin::Bare && is_label(&words[..1]) => (spell(&words[1..count]), true),
        count @ 2.. if need.origin == Origin::Bare && is_label(&words[count - 1..]) => {
            (spell(&words[..count - 1]), true)
        }
        _ => (need.text.clone(), false),
    }
}

/// The one option that a value names, and how well.
fn best_option(slot: &Slot, value: &str) -> Option<(usize, f32)> {
    let (folded, own) = (text::fold(value), terms(value));
    let fit = |label: &str| {
        // Comparing terms is slow, and a list can be long.
        let near = slot.options.len() < 30
            || own.iter().any(|term| text::fold(label).contains(term.as_str()))
            || text::fold(label) == folded;
        let theirs = if near { terms(label) } else { return 0.0 };
        let leads = !theirs.is_empty()
            && own.starts_with(&theirs)
            && value.starts_with(char::is_lowercase)
            && !opposed(&own, &theirs);
        option_fit(value, label).max(if leads { SURE + 0.1 } else { 0.0 })
    };
    let mut scored: Vec<(usize, f32)> =
        slot.options.iter().map(|option| fit(&option.0)).enumerate().filter(|pair| pair.1 >= SURE).collect();
    scored.sort_by(|a, b| b.1.total_cmp(&a.1));
    let &(best, score) = scored.first()?;
    scored.get(1).is_none_or(|next| score - next.1 > 0.04 || score >= 0.98).then_some((best, score))
}
