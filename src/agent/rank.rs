//! The one scoring function by which controls are ranked against a step's words.

use super::{View, kinds::is_another_sort, place::Placed};
use crate::{
    page::{Flag, NamedBy, Node, Position, Target, text},
    phrase::{Description, Kind, Phrase, Reading, best_kin, list, opposed, spell, terms},
};

/// What is to be done with the node, which limits what it can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Want {
    Press,
    /// Anything that holds a value.
    Field,
    Toggle,
    /// Something to choose from.
    Chooser,
    /// One thing among several that can be chosen.
    Choice,
    Upload,
    /// Anything at all, as for hovering or dragging.
    Thing,
}

/// What speaks for a candidate. Each lies between -1 and 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Features {
    /// How well the words fit one of its names.
    pub name: f32,
    /// How well its role suits what is to be done.
    pub role: f32,
    /// Whether it is the kind of thing that the step calls it.
    pub kind: f32,
    /// Whether it is where the step says.
    pub place: f32,
    /// How many of the step's other words are found around it.
    pub around: f32,
    /// The last action brought it up.
    pub fresh: f32,
    /// It is in the form or record being worked on, or has the focus.
    pub at_hand: f32,
    /// It is in a dialog, or in the content and not in the frame around it.
    pub front: f32,
}

/// What each feature counts for beside the name. `retake eval --fit` refits them.
pub(crate) const WEIGHTS: [(&str, f32); 7] = [
    ("role", 0.2),
    ("kind", 0.1),
    ("place", 0.12),
    ("around", 0.06),
    ("fresh", 0.08),
    ("at_hand", 0.12),
    ("front", 0.08),
];

impl Features {
    pub fn score(&self) -> f32 {
        self.weighed(WEIGHTS.map(|weight| weight.1))
    }

    pub fn weighed(&self, weights: [f32; WEIGHTS.len()]) -> f32 {
        let values = [self.role, self.kind, self.place, self.around, self.fresh, self.at_hand, self.front];
        values.iter().zip(weights).fold(self.name, |sum, (value, weight)| sum + weight * value)
    }
}

/// The least fit of a name at which rules alone will act.
pub(crate) const SURE: f32 = 0.6;
/// Scores closer than this are a tie.
pub(crate) const TIE: f32 = 0.015;

#[derive(Clone, Debug, Default)]
pub(crate) struct Scored {
    pub at: usize,
    pub features: Features,
    /// The scope that the step names.
    pub scope: Option<Target>,
    /// The whole target, where the step gives a position or a selector.
    pub target: Option<Target>,
    /// Which of the descriptions it answers.
    pub reading: usize,
}

impl Scored {
    pub fn score(&self) -> f32 {
        self.features.score()
    }

    pub fn is_sure(&self) -> bool {
        self.features.name >= SURE && self.features.place > -1.0
    }
}

/// How well two texts' terms agree, up to 0.95. `around` may account for words that `have` lacks.
pub(crate) fn fit(wanted: &[String], have: &[String], around: &[String]) -> f32 {
    let is_number = |term: &String| term.contains(|c: char| c.is_ascii_digit());
    let counts = |term: &&String| best_kin(term, wanted) > 0.0 || !(is_number(term) || list("politeness").is(term));
    let kept: Vec<String> = have.iter().filter(counts).cloned().collect();
    if wanted.is_empty()
        || kept.is_empty()
        || opposed(wanted, have)
        || wanted.iter().any(|term| is_number(term) && best_kin(term, have) < 1.0)
    {
        return 0.0;
    }
    if wanted.concat() == kept.concat() {
        return if kept.len() == have.len() { 0.95 } else { 0.92 };
    }
    let mean = |values: Vec<f32>| values.iter().sum::<f32>() / values.len() as f32;
    let theirs = mean(kept.iter().map(|term| best_kin(term, wanted)).collect());
    let ours = mean(wanted.iter().map(|term| best_kin(term, &kept).max(0.5 * best_kin(term, around))).collect());
    let share = 0.58 * ours + 0.33 * theirs;
    // A name that starts with the very words beats one that only means the same.
    match () {
        () if theirs == 0.0 => 0.0,
        () if kept.starts_with(wanted) => share.max(SURE + 0.08),
        () if wanted.iter().all(|term| best_kin(term, &kept) < 1.0) && share > SURE => SURE + (share - SURE) / 2.0,
        () => share,
    }
}

/// How well a quoted label fits a name. It must be there letter for letter.
pub(crate) fn label_fit(label: &str, name: &str, name_terms: &[String]) -> f32 {
    let (wanted, have) = (text::fold(text::bare(label)), text::fold(name));
    if wanted == have {
        return if text::bare(label) == name { 1.0 } else { 0.98 };
    }
    let own = terms(label);
    let loose = fit(&own, name_terms, &[]);
    if !wanted.contains(char::is_alphanumeric) || wanted == "x" {
        // A symbol is a word of the name, or a picture of one. It is not the dots that end "Save as…".
        let stands_alone = have.split(' ').any(|word| word == wanted);
        return if stands_alone || loose > 0.0 { loose.clamp(SURE + 0.15, 0.9) } else { 0.0 };
    }
    if loose >= 0.92 {
        // The stem of "Books" is that of "Book", which may well be another control.
        return loose.clamp(SURE + 0.05, 0.9);
    }
    match text::occurrences(&have, &wanted).first().filter(|span| !text::is_negated(&have, span.start)) {
        Some(span) => {
            SURE + 0.02 + 0.2 * wanted.len() as f32 / have.len() as f32 + if span.start == 0 { 0.03 } else { 0.0 }
        }
        None => loose.min(SURE - 0.05),
    }
}

impl View<'_> {
    /// From 0 for what suits best, down to -1. `None` for what cannot serve at all.
    fn suits(&self, at: usize, want: Want) -> Option<f32> {
        let node = self.node(at);
        // Text stands for its control, unless it is only one of the things that the control shows.
        let loose_text = || {
            let outer = self.page.enclosing(at, |node| node.is_control() || node.role == "label");
            node.is_text()
                && outer.is_none_or(|outer| {
                    self.node(outer).role == "label"
                        || !self.node(outer).is_toggle()
                            && self.page.lines(outer).len() > 1
                            && !matches!(self.node(outer).role.as_str(), "link" | "button" | "option")
                })
        };
        let in_row = || self.page.enclosing(at, |node| node.role == "row").is_some();
        let opens = node.is_a(Kind::Select) && node.is_pressable();
        let value = match want {
            _ if !(node.is_reachable() || want == Want::Upload && node.is_file()) => return None,
            Want::Press | Want::Thing if node.is_pressable() => 0.0,
            // What merely stands beside a text is not that text.
            Want::Thing if node.named_by == NamedBy::Caption => -0.9,
            Want::Press if node.is_toggle() && node.named_by == NamedBy::Caption && in_row() => -0.95,
            Want::Press | Want::Thing if node.is_toggle() => -0.2,
            Want::Press | Want::Thing if node.is_field() => -0.5,
            Want::Thing if node.is(Flag::Draggable) && !node.is_text() => 0.0,
            Want::Thing
                if !node.name.is_empty() && !node.is_text() && !matches!(node.role.as_str(), "heading" | "label") =>
            {
                -0.2
            }
            Want::Press | Want::Thing
                if node.role == "img" && self.page.enclosing(at, Node::is_pressable).is_none() =>
            {
                -0.6
            }
            Want::Press | Want::Thing | Want::Choice if loose_text() => -0.7,
            Want::Field | Want::Chooser if node.is_file() => -0.3,
            Want::Field if node.is_editable() => 0.0,
            Want::Field if node.is_field() => -0.1,
            Want::Field if node.role == "radiogroup" || node.is_toggle() => -0.6,
            Want::Toggle if node.is_toggle() => 0.0,
            Want::Toggle if node.role == "button" || node.role == "option" => -0.8,
            Want::Chooser if node.is_select() || matches!(node.role.as_str(), "combobox" | "radiogroup") => 0.0,
            Want::Chooser if opens || node.role == "listbox" => -0.2,
            Want::Chooser if node.is_field() || node.role == "group" => -0.4,
            Want::Chooser if node.is_pressable() && !matches!(node.role.as_str(), "link" | "option") => -0.7,
            Want::Choice if node.is_a(Kind::Option) => 0.0,
            Want::Choice if node.is_toggle() => -0.1,
            Want::Choice if node.role == "link" => -0.65,
            Want::Choice if node.is_pressable() => -0.4,
            Want::Upload if node.is_file() => 0.0,
            Want::Upload if node.is_pressable() || loose_text() => -0.7,
            _ => return None,
        };
        Some(value - if node.is(Flag::Disabled) || node.is(Flag::Readonly) && want == Want::Field { 0.25 } else { 0.0 })
    }

    /// How well a phrase fits the best of a node's names.
    pub fn name_fit(&self, phrase: &Phrase, wanted: &Wanted, at: usize) -> f32 {
        let node = self.node(at);
        let names = self.names(at);
        let by_words = || {
            let around = if wanted.words.len() > 1 { self.surroundings(at) } else { Vec::new() };
            let whole = names
                .iter()
                .map(|name| name.trust * label_fit(&phrase.whole, &name.text, &name.terms))
                .fold(0.0, f32::max);
            let fits = names.iter().map(|name| {
                let is_own = |term: &&String| !wanted.placed.contains(term) || wanted.words.contains(term);
                let own: Vec<String> = name.terms.iter().filter(is_own).cloned().collect();
                name.trust * fit(&wanted.words, &own, &around).max(fit(&wanted.with_noun, &name.terms, &[]) - 0.05)
            });
            fits.fold(if whole >= 0.9 { whole } else { 0.0 }, f32::max)
        };
        if let Some(label) = phrase.quoted.first() {
            let by_label =
                names.iter().map(|name| name.trust * label_fit(label, &name.text, &name.terms)).fold(0.0, f32::max);
            // A symbol is often only a picture of what the words say.
            return if label.contains(char::is_alphanumeric) || wanted.words.is_empty() {
                by_label
            } else {
                by_label.max(by_words())
            };
        }
        let of_kind = phrase.kinds.iter().any(|&kind| node.is_a(kind))
            || phrase.kinds.is_empty() && (node.is_field() || node.is_file() || node.is_toggle());
        by_words().max(if wanted.is_unnamed(phrase) && of_kind { SURE + 0.1 } else { 0.0 })
    }

    fn features(&self, phrase: &Phrase, wanted: &Wanted, at: usize, want: Want) -> Option<Features> {
        let (page, node) = (self.page, self.node(at));
        let names_cell = phrase.is(Kind::Cell) && matches!(want, Want::Press | Want::Thing);
        let role = if names_cell { node.is_cell().then_some(0.0) } else { self.suits(at, want) }?;
        let name = self.name_fit(phrase, wanted, at);
        if node.is_text() && (name == 0.0 || want != Want::Thing && self.is_prose(at, &phrase.whole)) {
            return None;
        }
        // To press "login" is not to click into the field "Username".
        if want == Want::Press && node.is_editable() && name < 0.85 && phrase.kinds.is_empty() {
            return None;
        }
        let controls: Vec<Kind> =
            phrase.kinds.iter().copied().filter(|kind| kind.is_control() || *kind == Kind::Image).collect();
        let kind = if controls.is_empty() {
            0.0
        } else if is_another_sort(node, phrase) {
            0.3
        } else if controls.iter().any(|&kind| node.is_a(kind)) {
            1.0
        } else {
            -0.5
        };
        // "the text" is no way to speak of a checkbox.
        if want == Want::Field && node.is_toggle() && (wanted.is_unnamed(phrase) || phrase.refers) {
            return None;
        }
        let mut features = Features { name, role, kind, ..Features::default() };
        if name < 0.3 {
            return Some(features);
        }
        if !phrase.quoted.is_empty() && !wanted.words.is_empty() {
            let record =
                page.enclosing(at, Node::is_record).map(|record| terms(&text::shorten(&page.text(record), 300)));
            let around = [self.surroundings(at), record.unwrap_or_default()].concat();
            features.around =
                wanted.words.iter().map(|term| best_kin(term, &around)).sum::<f32>() / wanted.words.len() as f32;
        }
        let last = self.recall(self.context.last);
        let same_form = last.and_then(|last| self.form_of(last)).is_some_and(|form| page.contains(form, at));
        let in_record = self.recall(self.context.record).is_some_and(|record| page.contains(record, at));
        let takes_input = matches!(want, Want::Field | Want::Chooser);
        features.at_hand = match () {
            () if in_record || takes_input && node.is(Flag::Focused) && last != Some(at) => 1.0,
            () if last == Some(at) && !takes_input && phrase.is_bare() => 1.0,
            () if same_form && last != Some(at) => 0.8,
            () if takes_input && node.is(Flag::Focused) && node.value.as_ref().is_some_and(String::is_empty) => 0.5,
            () => 0.0,
        };
        features.fresh = f32::from(self.stayed() && self.is_fresh(at));
        let in_dialog = page.enclosing(at, Node::is_dialog).is_some();
        features.front = if in_dialog {
            1.0
        } else if self.is_chrome(at) || self.is_message(at) {
            0.0
        } else {
            0.4
        };
        Some(features)
    }

    /// Every node that could serve, best first, by the best reading of any of the descriptions.
    pub fn rank(&self, descriptions: &[Description], want: Want) -> Vec<Scored> {
        let mut all: Vec<Scored> = Vec::new();
        for (index, description) in descriptions.iter().enumerate() {
            for reading in description.readings() {
                all.extend(
                    self.rank_reading(&reading, want).into_iter().map(|scored| Scored { reading: index, ..scored }),
                );
            }
        }
        all.sort_by(|a, b| b.is_sure().cmp(&a.is_sure()).then(b.score().total_cmp(&a.score())));
        let mut seen = std::collections::HashSet::new();
        all.retain(|scored| seen.insert(scored.at));
        all
    }

    fn rank_reading(&self, reading: &Reading, want: Want) -> Vec<Scored> {
        let head = &reading.head;
        let placed = reading.places.iter().flat_map(|place| terms(&place.1.whole)).collect();
        let wanted = Wanted { placed, ..Wanted::new(head) };
        let scored = (1..self.page.nodes.len()).filter_map(|at| {
            Some(Scored { at, features: self.features(head, &wanted, at, want)?, ..Scored::default() })
        });
        let mut scored: Vec<Scored> = scored.collect();
        // `the "Tea" checkbox`, where only the row says "Tea".
        let by_row = !scored.iter().any(Scored::is_sure)
            && head.is_particular()
            && head.position.is_none()
            && (want == Want::Toggle || head.kinds.iter().any(|kind| kind.is_control()));
        let mut places = reading.places.clone();
        if by_row {
            let fits = |node: &Node| {
                if want == Want::Toggle {
                    node.is_toggle()
                } else {
                    head.kinds
                        .iter()
                        .any(|&kind| kind.is_control() && node.is_a(kind) && (node.name.is_empty() || node.is_toggle()))
                }
            };
            scored.iter_mut().filter(|one| fits(self.node(one.at))).for_each(|one| one.features.name = SURE + 0.05);
            places.insert(
                0,
                (crate::phrase::Relation::Near, Phrase { kinds: Vec::new(), noun: Vec::new(), ..head.clone() }),
            );
        }
        for (relation, place) in places.iter().rev() {
            let best = scored.iter().filter(|one| one.is_sure()).map(|one| one.features.name).fold(0.0, f32::max);
            let contenders: Vec<usize> = scored
                .iter()
                .filter(|one| one.is_sure() && one.features.name >= best - 0.3)
                .map(|one| one.at)
                .collect();
            let placed = self.place(*relation, place, &contenders);
            for one in scored.iter_mut().filter(|one| one.features.place > -1.0) {
                match placed.iter().find(|placed| placed.at == one.at) {
                    Some(Placed { scope, .. }) => {
                        one.features.place = 1.0;
                        one.scope = scope.clone().map(|scope| scope.inside(one.scope.as_ref())).or(one.scope.take());
                    }
                    None if place.is_particular()
                        || place.is(Kind::Record) && !place.is_bare()
                        || place.pops_up()
                        || !placed.is_empty() =>
                    {
                        one.features.place = -1.0
                    }
                    None => one.features.place = -0.6,
                }
            }
        }
        match head.position {
            Some(position) => self.at_position(scored, head, position),
            None => scored,
        }
    }

    /// Keeps only the one that the position picks among the best and those like it.
    fn at_position(&self, scored: Vec<Scored>, head: &Phrase, position: Position) -> Vec<Scored> {
        let pick = |items: &[usize]| match position {
            Position::Nth(n) => items.get(n - 1).copied(),
            Position::Last => items.last().copied(),
        };
        let finder = crate::page::Finder::usable(self.page, self.memory);
        let best = scored
            .iter()
            .filter(|one| one.is_sure() && !self.node(one.at).is_text())
            .max_by(|a, b| a.score().total_cmp(&b.score()));
        let alike = best.filter(|_| !head.is_bare() || !head.is(Kind::Record)).and_then(|best| {
            let node = self.node(best.at);
            let mut part = crate::page::Part { position: Some(position), ..crate::page::Part::of(&node.role) };
            let is_named = !(head.is_bare() || node.is_field() && Wanted::new(head).is_unnamed(head));
            part.names.extend(is_named.then(|| self.wording().loose(text::bare(&node.name))));
            let target = Target::from(part).inside(best.scope.as_ref());
            let counted = finder.one(&target).ok();
            if best.features.place <= 0.0 || best.scope.is_some() {
                return Some(Scored { at: counted?, target: Some(target), ..best.clone() });
            }
            // The step counts within a place that a target cannot name.
            let like = |one: &&Scored| {
                one.is_sure()
                    && self.node(one.at).role == node.role
                    && (head.is_bare() || self.node(one.at).name == node.name)
            };
            let at = pick(&scored.iter().filter(like).map(|one| one.at).collect::<Vec<_>>())?;
            Some(Scored { at, target: (counted == Some(at)).then_some(target), ..best.clone() })
        });
        // "the second result" is a record, and its first link is the way into it.
        let in_record = || {
            let collection = self
                .collection(0, &terms(&spell(&[head.words.clone(), head.noun.clone()].concat())))
                .filter(|_| head.quoted.is_empty())?;
            let record = pick(&collection.items)?;
            let mut scope = self.target_of_all(&collection.items)?;
            scope.part.position = Some(position);
            let at =
                self.page.all(record, |node| node.role == "link").chain(self.page.all(record, Node::is_text)).next()?;
            let first =
                crate::page::Part { position: Some(Position::Nth(1)), ..crate::page::Part::of(&self.node(at).role) };
            let features = Features { name: SURE + 0.1, ..Features::default() };
            Some(Scored { at, features, target: Some(Target::from(first).inside(Some(&scope))), ..Scored::default() })
        };
        alike.or_else(in_record).into_iter().collect()
    }
}

/// A phrase's terms, worked out once for all candidates.
pub(crate) struct Wanted {
    words: Vec<String>,
    with_noun: Vec<String>,
    /// The terms of the row or region that the step names, which a control's name may repeat: "Remove Tea".
    placed: Vec<String>,
}

impl Wanted {
    pub fn new(phrase: &Phrase) -> Self {
        let all = spell(&[phrase.words.clone(), phrase.noun.clone()].concat());
        Self {
            placed: Vec::new(),
            words: phrase.terms(),
            with_noun: if phrase.noun.is_empty() { Vec::new() } else { terms(&all) },
        }
    }

    /// Whether the phrase gives no name: "the field", "its text".
    fn is_unnamed(&self, phrase: &Phrase) -> bool {
        phrase.quoted.is_empty()
            && self.words.iter().all(|term| list("filler").is(term) || list("kind.field").is(term))
            && !phrase.words.iter().any(|word| word.is_capitalised())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        agent::Context,
        page::{Memory, sketch::sketch},
    };

    fn pick(source: &str, words: &str, want: Want) -> Option<String> {
        let (page, memory) = (sketch(source), Memory::default());
        let context = Context { said: words.into(), ..Context::default() };
        let view = View::new(&page, &context, &memory);
        let ranked = view.rank(&[Description::of(words)], want);
        let best = view.clear_winner(&ranked).ok()?;
        best.target.clone().or_else(|| view.target(best.at, best.scope.as_ref())).map(|target| target.to_string())
    }

    const ROWS: &str = "table\n  row\n    cell: Tea\n    cell: Green\n    checkbox\n    button \"Edit\"\n  row\n    cell: Tea\n    cell: Black\n    checkbox\n    button \"Edit\"\n  row\n    cell: Jam\n    cell: Red";

    #[test]
    fn the_noun_tells_a_button_from_a_link_of_the_same_name() {
        let page = "link \"Join\" -> /join\nbutton \"Join\"";
        assert_eq!(pick(page, "the Join link", Want::Press).unwrap(), r#"link "Join""#);
        assert_eq!(pick(page, "the \"join\" button", Want::Press).unwrap(), r#"button "Join""#);
    }

    #[test]
    fn a_row_is_found_by_all_that_the_step_says_of_it() {
        assert_eq!(
            pick(ROWS, r#"Edit in the row for the black "Tea""#, Want::Press).unwrap(),
            r#"button "Edit" in row "Tea" "Black""#
        );
        assert_eq!(pick(ROWS, r#"the box next to "Green""#, Want::Toggle).unwrap(), r#"checkbox in row "Green""#);
        assert_eq!(pick(ROWS, "the second Edit button", Want::Press).unwrap(), r#"button "Edit" number 2"#);
    }

    #[test]
    fn nothing_is_picked_for_a_row_that_is_doubled_missing_or_without_the_control() {
        for words in [r#"Edit in the "Tea" row"#, r#"Edit next to "Milk""#, r#"Edit for "Jam""#, "Edit"] {
            assert_eq!(pick(ROWS, words, Want::Press), None, "{words}");
        }
    }

    #[test]
    fn synonyms_serve_for_words_but_not_for_a_quoted_label() {
        assert!(pick("button \"Sign out\"", "log out", Want::Press).is_some());
        assert_eq!(pick("button \"Sign out\"", "\"Log out\"", Want::Press), None);
        assert_eq!(pick("button \"Sign out\"", "sign in", Want::Press), None);
    }
}
