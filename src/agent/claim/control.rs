//! Claims about one control or one labelled value.

use super::{Case, Draft};
use crate::{
    agent::rank::{Scored, Want},
    page::{Expect, Finder, Flag, Node, Part, State, Target, Template, text},
    phrase::{Description, Kind, Phrase, Token, list, spell, trim},
};

const STATES: [(&str, State); 15] = [
    ("state.checked", State::Checked),
    ("state.unchecked", State::Unchecked),
    ("state.done", State::Checked),
    ("state.undone", State::Unchecked),
    ("state.enabled", State::Enabled),
    ("state.disabled", State::Disabled),
    ("state.selected", State::Selected),
    ("state.expanded", State::Expanded),
    ("state.collapsed", State::Collapsed),
    ("state.required", State::Required),
    ("state.optional", State::Optional),
    ("state.invalid", State::Invalid),
    ("state.focused", State::Focused),
    ("state.readonly", State::Readonly),
    ("state.editable", State::Editable),
];

pub(super) fn is_filler(token: &Token) -> bool {
    !token.is_quoted() && (token.is_grammar() || list("filler").has(token) && !token.is_capitalised())
}

impl Case<'_, '_> {
    /// The control that words name. `Err` where several could be meant.
    fn named(&self, words: &[Token], want: Want) -> Option<Result<(usize, Target), Draft>> {
        let ranked: Vec<Scored> = self.view.rank(&[Description::new(words)], want);
        let unclear = || Draft::Unclear(format!("several things could be {}", crate::phrase::respell(words)));
        match self.view.clear_winner(&ranked) {
            Ok(best) => Some(
                best.target
                    .clone()
                    .or_else(|| self.view.sight(best.at, best.scope.as_ref()))
                    .map(|target| (best.at, target))
                    .ok_or_else(unclear),
            ),
            Err(tied) => (!tied.is_empty()).then(|| Err(unclear())),
        }
    }

    /// The state that the claim's predicate names, with the list that it is on and the predicate's other words.
    fn stated(&self) -> Option<(&'static str, State, Vec<Token>)> {
        let rest = &self.claim.rest;
        let switched = rest
            .iter()
            .all(is_filler)
            .then(|| rest.last())
            .flatten()
            .filter(|last| last.is("on"))
            .map(|_| ("state.checked", State::Checked, 0..rest.len()));
        let off = rest
            .last()
            .filter(|last| last.is("off") && rest.len() == 1)
            .map(|_| ("state.unchecked", State::Unchecked, 0..1));
        let found = STATES.into_iter().filter_map(|(name, state)| {
            Some((name, state, list(name).find(rest).filter(|found| !rest[found.start].is_capitalised())?))
        });
        let (name, state, span) = found
            .max_by_key(|found| found.2.len())
            .or(switched)
            .or(off)
            .filter(|_| !self.claim.reported && !self.claim.personal)?;
        let others = [&rest[..span.start], &rest[span.end..]].concat();
        Some((name, if self.claim.negated { state.opposite() } else { state }, others))
    }

    pub(super) fn state(&self) -> Option<Draft> {
        let claim = self.claim;
        let (list_name, state, others) = self.stated()?;
        let subject = Phrase::new(&claim.subject);
        let every = claim.subject.first().is_some_and(|first| first.is("every all each everything"))
            || claim.says("none nothing no") && !subject.is_particular();
        let ticks = matches!(state, State::Checked | State::Unchecked);
        let extra: Vec<&Token> = others
            .iter()
            .filter(|token| {
                !is_filler(token) && !token.is("only by default") && Kind::ending(std::slice::from_ref(*token)).1 == 0
            })
            .collect();
        if ticks && (every || claim.says("only")) {
            return self.all_ticked(state, every);
        }
        // `"Large" is selected in "Size"`
        if matches!(state, State::Selected | State::Unselected)
            && let Some(draft) = self.chosen(&subject, &others)
        {
            return Some(draft);
        }
        if !extra.is_empty() || claim.subject.is_empty() {
            return None;
        }
        let says_kind = subject.kinds.iter().any(|kind| kind.is_control());
        let items = Description::new(&claim.subject).items();
        let mut checks = Vec::new();
        for item in &items {
            let item = match self.view.context.subjects.as_slice() {
                [it] if item.0.len() == 1 && item.0[0].is("it") => Description::label(it),
                _ => item.clone(),
            };
            let in_table = self
                .view
                .spots(0, &Phrase::new(&item.0))
                .iter()
                .any(|&spot| self.page.enclosing(spot, Node::is_cell).is_some());
            let picks_row = in_table && matches!(state, State::Selected | State::Unselected);
            let wants = if ticks || picks_row { vec![Want::Toggle] } else { vec![Want::Press, Want::Field] };
            let found = wants.into_iter().filter_map(|want| self.named(&item.0, want)).find(|found| {
                found.as_ref().is_ok_and(|found| self.page.nodes[found.0].is_control()) || found.is_err()
            });
            let (at, head) = match found {
                Some(Ok(found)) => found,
                Some(Err(unclear)) => return Some(unclear),
                None if list_name == "state.done" => return self.struck(state),
                None if says_kind => {
                    return Some(Draft::Untrue(format!("nothing on the page is clearly {}", item.text())));
                }
                None => return None,
            };
            let node = &self.page.nodes[at];
            // Said of a record and not of its control, these words are about what the record shows.
            let of_record = !says_kind && self.view.record_around(at).is_some() && !self.view.is_chrome(at);
            let selects_rows = node.is_toggle()
                && self.page.enclosing(at, |node| node.role == "row").is_some()
                && list_name.contains("done");
            if of_record && (node.role == "link" || selects_rows) || list_name.contains("done") && !node.is_toggle() {
                return None;
            }
            let is = match state {
                State::Enabled if node.is_toggle() && !says_kind => State::Checked,
                State::Disabled if node.is_toggle() && !says_kind => State::Unchecked,
                other => other,
            };
            checks.push(Expect::State { head, is, all: false });
        }
        Some(Draft::Checks(checks))
    }

    /// Done, where there is no checkbox but done things are struck through.
    fn struck(&self, state: State) -> Option<Draft> {
        let &[spot] = self.view.spots(0, &Phrase::new(&self.claim.subject)).as_slice() else { return None };
        self.page.all(0, |node| node.is(Flag::Struck)).next()?;
        Some(
            Expect::State {
                head: self.view.sight(spot, None)?,
                is: if state == State::Checked { State::Struck } else { State::Unstruck },
                all: false,
            }
            .into(),
        )
    }

    /// Every record's checkbox, or only those of the records that the subject names.
    fn all_ticked(&self, state: State, every: bool) -> Option<Draft> {
        let page = self.page;
        let toggle = |&item: &usize| page.all(item, Node::is_toggle).next();
        let mut lists = self.view.likely_collections(0, &self.nouns()).into_iter().map(|pair| pair.0);
        let collection = lists.find(|collection| collection.items.iter().all(|item| toggle(item).is_some()));
        let Some(collection) = collection else {
            let head = Target::from(Part::of("checkbox"));
            return (every && self.claim.says("checkbox checkboxes boxes box"))
                .then(|| Expect::State { head, is: state, all: true }.into());
        };
        let own = Target::from(Part::of(&page.nodes[toggle(&collection.items[0])?].role));
        if every {
            return Some(
                Expect::State {
                    head: own.inside(self.view.target_of_all(&collection.items).as_ref()),
                    is: state,
                    all: true,
                }
                .into(),
            );
        }
        let keys: Vec<String> = self.claim.mentions().into_iter().map(|mention| mention.text).collect();
        if let Some(lacking) = keys.iter().find(|key| !text::mentions(&page.text(collection.container), key)) {
            return Some(Draft::Untrue(format!("the list does not show \"{lacking}\"")));
        }
        let mut checks = vec![Expect::Count {
            head: self.view.target_of_all(&collection.items)?,
            is: Some(collection.items.len()),
            at_least: None,
            at_most: None,
        }];
        for item in &collection.items {
            let named = keys.iter().any(|key| text::mentions(&page.text(*item), key));
            checks.push(Expect::State {
                head: self.view.sight(toggle(item)?, None)?,
                is: if named { state } else { state.opposite() },
                all: false,
            });
        }
        (!keys.is_empty()).then_some(Draft::Checks(checks))
    }

    fn chosen(&self, option: &Phrase, others: &[Token]) -> Option<Draft> {
        let labels = if option.quoted.is_empty() { vec![spell(&option.words)] } else { option.quoted.clone() };
        let label = &labels[0];
        let offers = |node: &Node| {
            node.is_select() && node.options.iter().any(|option| text::fold(&option.label) == text::fold(label))
        };
        let field = trim(others, is_filler);
        let (at, head) = match self.page.all(0, offers).collect::<Vec<_>>().as_slice() {
            _ if !field.is_empty() => self.named(field, Want::Chooser)?.ok()?,
            &[at] => (at, self.view.sight(at, None)?),
            _ => return None,
        };
        let node = &self.page.nodes[at];
        node.value.as_ref()?;
        let several =
            node.is(Flag::Multiple) || labels.len() > 1 || !node.is_select() && self.page.value_of(at).contains(", ");
        let check = |label: &String| {
            let (head, value) = (head.clone(), Some(self.exact(label)));
            match (self.claim.negated, several) {
                (false, false) => Some(Expect::Value { head, is: value, is_not: None, contains: None }),
                (false, true) => Some(Expect::Value { head, is: None, is_not: None, contains: value }),
                (true, false) => Some(Expect::Value { head, is: None, is_not: value, contains: None }),
                (true, true) => None,
            }
        };
        let checks: Option<Vec<Expect>> = labels.iter().map(check).collect();
        Some(checks.map_or_else(|| Draft::Unclear("say which options are selected".into()), Draft::Checks))
    }

    /// The one value that the predicate gives, if that is all it says.
    pub(super) fn value(&self) -> Option<String> {
        // `"Tea" is under "Drinks"` gives a place, and no value.
        let adds_nothing = |token: &Token| {
            is_filler(token) && !token.is("under in inside within among from by for than more")
                || token.is("set equal equals filled prefilled pre-filled populated")
        };
        let filled_in = self.claim.rest.windows(2).position(|pair| pair[0].is("filled") && pair[1].is("in"));
        let rest = trim(&self.claim.rest[filled_in.map_or(0, |at| at + 2)..], adds_nothing);
        match (rest, &self.step.doc_string) {
            ([], Some(text)) => Some(text.clone()),
            ([], None) => None,
            ([word], _) if list("state.empty").has(word) => Some(String::new()),
            ([value], _) => Some(value.text.clone()),
            _ => (rest.len() <= 4 && rest.iter().all(|token| token.is_word() && !token.is_grammar()))
                .then(|| spell(rest)),
        }
    }

    /// What a field holds.
    pub(super) fn field(&self) -> Option<Draft> {
        let claim = self.claim;
        let subject = claim
            .subject
            .iter()
            .skip_while(|token| token.is("the value text content contents of in"))
            .cloned()
            .collect::<Vec<_>>();
        // `I see "x" in the "Name" field`
        let placed =
            claim.rest.iter().position(|token| token.is("in inside")).filter(|&at| at == 1 && claim.subject.is_empty());
        let (words, value) = match placed {
            Some(at) => (claim.rest[at + 1..].to_vec(), claim.rest[0].text.clone()),
            None => (subject, self.value()?),
        };
        let head = Description::new(&words).readings().pop()?.head;
        let says_field = head.kinds.iter().any(|kind| matches!(kind, Kind::Field | Kind::Slider))
            && !head.noun.iter().any(|noun| noun.is("area bar box"))
            || head.noun.iter().any(|noun| noun.is("dropdown drop-down select combobox picker"));
        // "Town contains …" has a label for its subject, where "the comments contain …" has not.
        let is_label = claim
            .subject
            .first()
            .is_some_and(|first| first.is_quoted() || first.is_capitalised() && !first.is_grammar())
            && claim.verb.as_ref().is_some_and(|verb| verb.stem == "contain")
            && self
                .page
                .all(0, |node| node.is_field() && text::fold(text::bare(&node.name)) == text::fold(&head.whole))
                .next()
                .is_some();
        let maybe_field = says_field || is_label || head.is(Kind::Field) || claim.says("value prefilled pre-filled");
        let (at, head) = match self.named(&words, Want::Field).filter(|_| maybe_field && !words.is_empty()) {
            Some(Ok(found)) => found,
            Some(Err(unclear)) => return Some(unclear),
            None => {
                return says_field.then(|| {
                    Draft::Untrue(format!("no field on the page is clearly {}", crate::phrase::respell(&words)))
                });
            }
        };
        let node = &self.page.nodes[at];
        let offers = node.is_select()
            && claim
                .verb
                .as_ref()
                .is_some_and(|verb| ["contain", "includ", "list", "offer"].contains(&verb.stem.as_str()));
        if offers || node.is_toggle() {
            return offers
                .then(|| Expect::Offers { head: self.exact(&value), list: head, absent: claim.negated }.into());
        }
        let partly = claim.verb.as_ref().is_none_or(|verb| ["contain", "includ"].contains(&verb.stem.as_str()))
            && !value.is_empty();
        let value = Some(self.exact(&value));
        Some(match (claim.negated, partly) {
            (false, false) => Expect::Value { head, is: value, is_not: None, contains: None }.into(),
            (false, true) => Expect::Value { head, is: None, is_not: None, contains: value }.into(),
            (true, true) if text::mentions(&self.page.value_of(at), &self.value().unwrap_or_default()) => {
                Draft::Untrue(format!("{head} holds that"))
            }
            (true, _) => Expect::Value { head, is: None, is_not: value, contains: None }.into(),
        })
    }

    /// That a control, heading or picture is there, or that something can be done.
    pub(super) fn control(&self) -> Option<Draft> {
        let claim = self.claim;
        let body = claim.body();
        let way_to = body
            .windows(2)
            .position(|pair| pair[0].is("way option button link chance") && pair[1].is("to"))
            .map(|at| at + 2);
        let can = claim.personal && claim.verb.as_ref().is_some_and(|verb| verb.is("can could able"));
        if let Some(from) = way_to.or(can.then_some(0)) {
            let deed: Vec<Token> = body[from..]
                .iter()
                .take_while(|token| !token.is("if when"))
                .filter(|token| !token.is("it them again"))
                .cloned()
                .collect();
            return Some(self.presence(&deed, &Phrase::new(&deed), Want::Press));
        }
        let subject = Phrase::new(&claim.subject);
        let is_heading =
            |phrase: &Phrase| phrase.is(Kind::Heading) && !phrase.noun.iter().any(|noun| noun.is("title header"));
        if is_heading(&subject)
            && subject.quoted.is_empty()
            && let Some(value) = self.value()
        {
            return Some(self.heading(&value, claim.equates()));
        }
        let words = if claim.subject.iter().all(is_filler) {
            trim(&claim.rest, |token| token.is("shown displayed visible present available"))
        } else if claim.rest.iter().all(|token| is_filler(token) || token.is("available")) {
            &claim.subject[..]
        } else {
            return None;
        };
        let items = Description::new(words).items();
        let is_control = |item: &Description| Phrase::new(&item.0).kinds.iter().any(|kind| kind.is_control());
        if items.len() > 1 && items.iter().all(is_control) {
            let mut checks = Vec::new();
            for item in &items {
                match self.presence(&item.0, &Phrase::new(&item.0), Want::Press) {
                    Draft::Checks(more) => checks.extend(more),
                    other => return Some(other),
                }
            }
            return Some(Draft::Checks(checks));
        }
        let head = Description::new(words).readings().pop()?.head;
        if is_heading(&head)
            && let [label] = head.quoted.as_slice()
            && head.words.is_empty()
        {
            return Some(self.heading(label, false));
        }
        let plain_kind = head
            .kinds
            .iter()
            .any(|kind| matches!(kind, Kind::Button | Kind::Link | Kind::Tab | Kind::Slider | Kind::Image))
            || head.noun.iter().any(|noun| noun.is("field checkbox textbox dropdown input"));
        let counted = head.words.first().is_some_and(|first| first.count().is_some());
        let css = crate::agent::choose::selector(&[Description::new(words)])
            .filter(|_| claim.says("element elements selector"));
        if let Some((_, css)) = css.filter(|_| !counted && head.quoted.len() == 1) {
            let head = Part::named("css", Template::literal(&css)).into();
            return Some(if claim.negated { Expect::Absent { head } } else { Expect::Shows { head } }.into());
        }
        (plain_kind && !counted && !head.is_bare() && head.quoted.len() <= 1)
            .then(|| self.presence(words, &head, if head.is(Kind::Image) { Want::Thing } else { Want::Press }))
    }

    fn heading(&self, wanted: &str, whole: bool) -> Draft {
        let equal = self
            .page
            .all(0, |node| node.role == "heading" && text::fold(&node.name) == text::fold(wanted))
            .next()
            .is_some();
        // A heading's name may take in the buttons and badges that stand in it.
        let by_line = self
            .page
            .all(0, |node| node.role == "heading")
            .any(|at| text::fold(&self.page.text(at)) == text::fold(wanted));
        let part = if equal && !self.claim.negated || whole && !by_line {
            Part::named("heading", self.exact(wanted))
        } else {
            Part { with: vec![self.exact(wanted)], ..Part::of("heading") }
        };
        if self.claim.negated { Expect::Absent { head: part.into() } } else { Expect::Shows { head: part.into() } }
            .into()
    }

    fn presence(&self, words: &[Token], head: &Phrase, want: Want) -> Draft {
        let ranked = self.view.rank(&[Description::new(words)], want);
        let takes_input =
            head.kinds.iter().any(|kind| matches!(kind, Kind::Field | Kind::Toggle | Kind::Select | Kind::Slider));
        let suits = |node: &Node| {
            if head.is(Kind::Image) {
                node.role == "img"
            } else if takes_input {
                node.is_field() || node.is_toggle()
            } else {
                node.is_pressable()
            }
        };
        // A label that is only part of a control's name neither shows that it is there, nor that it is not.
        let least = if head.quoted.is_empty() { 0.0 } else { 0.85 };
        let found =
            ranked.iter().find(|one| one.is_sure() && one.features.name >= least && suits(&self.page.nodes[one.at]));
        // In "a way to confirm", the one word is also a noun for a kind of thing.
        let unquoted = if head.words.is_empty() && head.is(Kind::Dialog) { &head.noun } else { &head.words };
        let label = head.quoted.first().cloned().unwrap_or_else(|| spell(unquoted));
        let target = match found {
            Some(one) => Target::from(Part::named(
                &self.page.nodes[one.at].role,
                self.view.wording().loose(text::bare(&self.page.nodes[one.at].name)),
            ))
            .inside(one.scope.as_ref()),
            None => {
                let any = || (head.quoted.is_empty() && self.claim.negated).then(|| Template::slot("*"));
                let name = Template::join([any(), Some(self.exact(&label)), any()].into_iter().flatten());
                let places = Description::new(words).readings().pop().map(|reading| reading.places).unwrap_or_default();
                let scope = places.iter().find_map(|place| self.locate(&place.1));
                if scope.is_none() && places.iter().any(|place| place.1.is_particular()) {
                    return Draft::Untrue(format!("the page does not show {}", places[0].1.whole));
                }
                let target = Target::from(Part::named(if head.is(Kind::Image) { "img" } else { "control" }, name))
                    .inside(scope.and_then(|scope| scope.target).as_ref());
                let other_kind =
                    Finder::visible(self.page, self.view.memory).all(&target).is_ok_and(|found| !found.is_empty());
                if other_kind && !self.claim.negated {
                    return Draft::Untrue(format!("\"{label}\" is another kind of control"));
                }
                target
            }
        };
        if self.claim.negated { Expect::Absent { head: target } } else { Expect::Shows { head: target } }.into()
    }

    /// The value beside a label.
    pub(super) fn labelled(&self) -> Option<Draft> {
        let claim = self.claim;
        let value = self.value().filter(|_| !claim.reported && !claim.subject.is_empty())?;
        let finder = Finder::visible(self.page, self.view.memory);
        let mut sources = Description::new(&claim.subject)
            .readings()
            .into_iter()
            .flat_map(|reading| self.view.sources(&reading))
            .filter(|source| source.label.is_some());
        let (source, values) = sources.find_map(|source| {
            let label = source.label.as_ref()?.pattern(self.view.memory).ok()?;
            let scopes = source.target.as_ref().map_or(Ok(vec![0]), |target| finder.all(target)).ok()?;
            let values: Vec<_> = scopes.into_iter().flat_map(|scope| self.page.labelled(scope, &label)).collect();
            // A record's own name is no label for what happens to stand beside it.
            let names_record =
                self.page.all(0, |node| matches!(node.role.as_str(), "heading" | "cell" | "rowheader")).any(|at| {
                    let record = self.view.record_around(at).filter(|&record| self.page.lines(record).len() > 2);
                    record.is_some() && label.equals(&self.page.text(at))
                });
            (!values.is_empty() && !names_record).then_some((source, values))
        })?;
        let holds_more = !claim.equates()
            && values.iter().any(|found| {
                !text::same_value(&found.1, &value)
                    && (text::mentions(&found.1, &value)
                        || self.page.nodes[found.0].value.is_none() && text::amount(&found.1).is_none())
            });
        // "3" is the value of "3 items".
        let with_unit = text::amount(&value).is_some()
            && values.iter().all(|found| {
                found.1.split_once(' ').is_some_and(|(first, unit)| {
                    text::amount(first).is_some() && !unit.contains(|c: char| c.is_ascii_digit())
                })
            });
        let value = match values[0].1.split_once(' ').filter(|_| with_unit) {
            Some((_, unit)) => self.exact(&format!("{value} {unit}")),
            None if holds_more => return None,
            None => self.exact(&value),
        };
        let (is, is_not) = if claim.negated { (None, Some(value)) } else { (Some(value), None) };
        Some(Expect::Labelled { head: source.label?, is, is_not, scope: source.target }.into())
    }
}
