//! Claims that a control is ticked, disabled, selected or the like.

use super::{
    ClaimContext, Draft, control, field, scope,
    words::{is_filler, is_list_word, is_plural, names_a_kind},
};
use crate::{
    agent::view::{collection, landmarks, rank::Want},
    decide::phrase::{Claim, Description, Kind, Phrase, Token, list, spell, tokenize, trim},
    page::{Expect, Flag, Node, Part, Snapshot, State, Target, text},
};

const STATES: [(&str, State); 16] = [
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
    ("state.valid", State::Valid),
    ("state.invalid", State::Invalid),
    ("state.focused", State::Focused),
    ("state.readonly", State::Readonly),
    ("state.editable", State::Editable),
];

/// The state that a claim's predicate names.
struct Stated {
    state: State,
    /// The list that its words are on.
    list: &'static str,
    words: Vec<Token>,
    /// The predicate's other words.
    others: Vec<Token>,
}

impl Stated {
    fn is_a_tick(&self) -> bool {
        matches!(self.state, State::Checked | State::Unchecked)
    }

    fn is_a_choice(&self) -> bool {
        matches!(self.state, State::Selected | State::Unselected)
    }
}

fn names_a_control(phrase: &Phrase) -> bool {
    phrase.kinds.iter().any(|kind| kind.is_control())
}

fn stated(claim: &Claim) -> Option<Stated> {
    let rest = &claim.rest;
    // "among the active users" names a list, and gives no state.
    let names_a_list = |span: &std::ops::Range<usize>| {
        let is_placed = rest[..span.start].iter().any(|token| token.is("in among from under"));
        is_placed && rest.get(span.end).is_some_and(|next| is_plural(next) || is_list_word(next))
    };
    let listed = STATES.into_iter().filter_map(|(name, state)| {
        let found = list(name).find(rest).filter(|found| !rest[found.start].is_capitalised());
        Some((name, state, found.filter(|found| !names_a_list(found))?))
    });
    let switched = match rest.as_slice() {
        [.., on] if on.is("on") && rest.iter().all(is_filler) => Some(("state.checked", State::Checked, 0..rest.len())),
        [off] if off.is("off") => Some(("state.unchecked", State::Unchecked, 0..1)),
        _ => None,
    };
    let (list, state, span) =
        listed.max_by_key(|found| found.2.len()).or(switched).filter(|_| !claim.reported && !claim.personal)?;
    Some(Stated {
        state: if claim.negated { state.opposite() } else { state },
        list,
        others: [&rest[..span.start], &rest[span.end..]].concat(),
        words: rest[span].to_vec(),
    })
}

pub(super) fn state(context: &ClaimContext) -> Option<Draft> {
    let claim = context.claim;
    let stated = self::stated(context.claim)?;
    let (subject, described) = (Phrase::new(&claim.subject), Phrase::new(&stated.others));
    // `I see a disabled "Pay" button`
    if claim.subject.is_empty() && names_a_control(&described) && !described.quoted.is_empty() {
        return context.reworded(stated.others, stated.words, state);
    }
    let every = claim.subject.first().is_some_and(|first| first.is("every all each everything"))
        || claim.says("none nothing no") && !subject.is_particular();
    if stated.is_a_tick() && (every || claim.says("only")) {
        return all_ticked(context, stated.state, every);
    }
    // `"Large" is selected in "Size"`
    if stated.is_a_choice()
        && let Some(draft) = chosen(context, &subject, &stated.others)
    {
        return Some(draft);
    }
    let adds_nothing = |token: &Token| is_filler(token) || token.is("only by default") || names_a_kind(token);
    if claim.subject.is_empty() || !stated.others.iter().all(adds_nothing) {
        return None;
    }
    let items = Description::new(&claim.subject).items();
    let drafts = items.into_iter().map(|item| in_state(context, item, &stated, names_a_control(&subject)));
    drafts.collect::<Option<Vec<Draft>>>().map(Draft::all)
}

/// `the selected tab is "Drafts"`, as `the "Drafts" tab is selected`.
pub(super) fn the_chosen_one(context: &ClaimContext) -> Option<Draft> {
    let claim = context.claim;
    let subject = Phrase::new(&claim.subject);
    let adjective = subject.words.first().filter(|word| list("state.selected").has(word))?;
    let is_offered = subject.is(Kind::Tab) || subject.is(Kind::Option);
    if !claim.equates() || subject.is_particular() || !is_offered && adjective.is("current active") {
        return None;
    }
    let noun = if is_offered { subject.noun.clone() } else { Vec::new() };
    let named = [Description::label(&field::value(context)?).0, noun].concat();
    context.reworded(named, tokenize("selected"), state)
}

/// `says_kind` means that the claim calls it a button, a checkbox or the like.
fn in_state(context: &ClaimContext, item: Description, stated: &Stated, says_kind: bool) -> Option<Draft> {
    let (view, page) = (context.view, context.page);
    let item = match (view.context.subjects.as_slice(), item.0.as_slice()) {
        ([subject], [it]) if it.is("it") => Description::label(subject),
        _ => item,
    };
    let in_table = landmarks::spots(view, 0, &Phrase::new(&item.0))
        .iter()
        .any(|&spot| page.enclosing(spot, Node::is_cell).is_some());
    let ticks = stated.is_a_tick() || in_table && stated.is_a_choice();
    let wants = if ticks { vec![Want::Toggle] } else { vec![Want::Press, Want::Field] };
    let mut named = wants.into_iter().filter_map(|want| control::named(context.view, &item.0, want));
    let (at, head) = match named.find(|found| !matches!(found, Ok((at, _)) if !page.nodes[*at].is_control())) {
        Some(Ok(found)) => found,
        Some(Err(unclear)) => return Some(unclear),
        None if stated.list == "state.done" => return struck(context, stated.state),
        None => return says_kind.then(|| Draft::Untrue(format!("nothing on the page is clearly {}", item.text()))),
    };
    let node = &page.nodes[at];
    // Said of a record and not of its control, these words are about what the record shows.
    let of_record = !says_kind && landmarks::record_around(view, at).is_some() && !view.is_chrome(at);
    let is_done = matches!(stated.list, "state.done" | "state.undone");
    let selects_row = is_done && page.enclosing(at, |node| node.role == "row").is_some();
    let only_fields_are = stated.list == "state.valid" && !node.is_field();
    if of_record && (node.role == "link" || selects_row) || is_done && !node.is_toggle() || only_fields_are {
        return None;
    }
    let is = match stated.state {
        State::Enabled if node.is_toggle() && !says_kind => State::Checked,
        State::Disabled if node.is_toggle() && !says_kind => State::Unchecked,
        other => other,
    };
    Some(if could_tell(context.page, at, is) {
        Expect::State { head, is, all: false }.into()
    } else {
        Draft::Unclear(format!("the page does not mark the state of {head}; say what it shows instead"))
    })
}

/// A state that is only the lack of a mark would always hold of a page that never sets that mark.
fn could_tell(page: &Snapshot, at: usize, state: State) -> bool {
    let node = &page.nodes[at];
    match state {
        State::Collapsed => node.is(Flag::Collapsed) || node.is(Flag::Expanded),
        State::Unselected => {
            let marks_some = page.all(0, Node::is_control).any(|other| page.is_in_state(other, State::Selected));
            marks_some || node.is_toggle() || node.role == "option"
        }
        _ => true,
    }
}

/// Done, where there is no checkbox but done things are struck through.
fn struck(context: &ClaimContext, state: State) -> Option<Draft> {
    let &[spot] = landmarks::spots(context.view, 0, &Phrase::new(&context.claim.subject)).as_slice() else {
        return None;
    };
    context.page.all(0, |node| node.is(Flag::Struck)).next()?;
    let is = if state == State::Checked { State::Struck } else { State::Unstruck };
    Some(Expect::State { head: context.view.sight(spot, None)?, is, all: false }.into())
}

/// Every record's checkbox, or only those of the records that the subject names.
fn all_ticked(context: &ClaimContext, state: State, every: bool) -> Option<Draft> {
    let page = context.page;
    let toggle = |&item: &usize| page.all(item, Node::is_toggle).next();
    let mut lists =
        collection::likely_collections(context.view, 0, &scope::nouns(context)).into_iter().map(|pair| pair.0);
    let collection = lists.find(|collection| collection.items.iter().all(|item| toggle(item).is_some()));
    let Some(collection) = collection else {
        let head = Target::from(Part::of("checkbox"));
        return (every && context.claim.says("checkbox checkboxes boxes box"))
            .then(|| Expect::State { head, is: state, all: true }.into());
    };
    let records = collection::target_of_all(context.view, &collection.items);
    if every {
        let own = Target::from(Part::of(&page.nodes[toggle(&collection.items[0])?].role));
        return Some(Expect::State { head: own.inside(records.as_ref()), is: state, all: true }.into());
    }
    let keys: Vec<String> = context.claim.mentions().into_iter().map(|mention| mention.text).collect();
    if let Some(lacking) = keys.iter().find(|key| !text::mentions(&page.text(collection.container), key)) {
        return Some(Draft::Untrue(format!("the list does not show \"{lacking}\"")));
    }
    let mut checks =
        vec![Expect::Count { head: records?, is: Some(collection.items.len()), at_least: None, at_most: None }];
    for item in &collection.items {
        let named = keys.iter().any(|key| text::mentions(&page.text(*item), key));
        checks.push(Expect::State {
            head: context.view.sight(toggle(item)?, None)?,
            is: if named { state } else { state.opposite() },
            all: false,
        });
    }
    (!keys.is_empty()).then_some(Draft::Checks(checks))
}

/// The options that are chosen in the list that `others` name, or else in the one list that has them.
fn chosen(context: &ClaimContext, option: &Phrase, others: &[Token]) -> Option<Draft> {
    let labels = if option.quoted.is_empty() { vec![spell(&option.words)] } else { option.quoted.clone() };
    let offers = |node: &Node| {
        node.is_select() && node.options.iter().any(|option| text::fold(&option.label) == text::fold(&labels[0]))
    };
    let field = trim(others, is_filler);
    let (at, head) = match context.page.all(0, offers).collect::<Vec<_>>().as_slice() {
        _ if !field.is_empty() => control::named(context.view, field, Want::Chooser)?.ok()?,
        &[at] => (at, context.view.sight(at, None)?),
        _ => return None,
    };
    let node = &context.page.nodes[at];
    node.value.as_ref()?;
    let several =
        node.is(Flag::Multiple) || labels.len() > 1 || !node.is_select() && context.page.value_of(at).contains(", ");
    let check = |label: &String| {
        let (head, value) = (head.clone(), Some(context.exact(label)));
        match (context.claim.negated, several) {
            (false, false) => Expect::Value { head, is: value, is_not: None, contains: None }.into(),
            (false, true) => Expect::Value { head, is: None, is_not: None, contains: value }.into(),
            (true, false) => Expect::Value { head, is: None, is_not: value, contains: None }.into(),
            (true, true) => Draft::Unclear("say which options are selected".into()),
        }
    };
    Some(Draft::all(labels.iter().map(check)))
}
