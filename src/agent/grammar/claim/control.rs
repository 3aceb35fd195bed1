//! Claims that a control, heading or picture is there, or that something can be done.

use super::{
    ClaimContext, Draft, field,
    scope::{self, Scope},
    words::{has_kin, is_filler},
};
use crate::{
    agent::{
        View,
        pick::selector,
        view::rank::{self, Scored, Want},
    },
    decide::phrase::{Claim, Description, Kind, Phrase, Token, list, respell, spell, terms, tokenize, trim},
    page::{Expect, Finder, Flag, Node, Part, State, Target, Template, text},
};

/// Deeds that have a control of their own, so that a page without it does not allow them.
const INTENTS: [&str; 7] =
    ["intent.create", "intent.delete", "intent.edit", "intent.save", "intent.undone", "intent.other", "verb.accept"];

fn is_heading(phrase: &Phrase) -> bool {
    phrase.is(Kind::Heading) && !phrase.noun.iter().any(|noun| noun.is("title header"))
}

/// Whether its noun can only mean a control or a picture.
fn is_plainly_a_control(phrase: &Phrase) -> bool {
    [Kind::Button, Kind::Link, Kind::Tab, Kind::Slider, Kind::Image].into_iter().any(|kind| phrase.is(kind))
        || phrase.noun.iter().any(|noun| noun.is("field checkbox textbox dropdown input"))
}

/// The control that words name. `Err` where several could be meant.
pub(super) fn named(view: &View, words: &[Token], want: Want) -> Option<Result<(usize, Target), Draft>> {
    let ranked: Vec<Scored> = rank::rank(view, &[Description::new(words)], want);
    let unclear = || Draft::Unclear(format!("several things could be {}", respell(words)));
    match rank::clear_winner(view, &ranked) {
        Ok(best) => {
            let target = best.target.clone().or_else(|| view.sight(best.at, best.scope.as_ref()));
            Some(target.map(|target| (best.at, target)).ok_or_else(unclear))
        }
        Err(tied) => (!tied.is_empty()).then(|| Err(unclear())),
    }
}

/// That `head` is there, or is not, as the claim says.
pub(super) fn there(claim: &Claim, head: Target) -> Draft {
    if claim.negated { Expect::Absent { head } } else { Expect::Shows { head } }.into()
}

/// "I can reopen it", `there is no way to delete "Tea"`.
pub(super) fn ability(context: &ClaimContext) -> Option<Draft> {
    let (claim, body) = (context.claim, context.claim.body());
    let way_to = body.windows(2).position(|pair| pair[0].is("way option button link chance") && pair[1].is("to"));
    let can = claim.personal && claim.verb.as_ref().is_some_and(|verb| verb.is("can could able"));
    let from = way_to.map(|at| at + 2).or(can.then_some(0))?;
    let intent = body[from..].iter().take_while(|token| !token.is("if when"));
    let intent: Vec<Token> = intent.filter(|token| !token.is("it them again")).cloned().collect();
    let verb = INTENTS.iter().filter_map(|name| list(name).starts(&intent)).max();
    let clicks = list("verb.click").starts(&intent);
    // In `delete "Tea"`, the name is that of a record, and the verb that of its control.
    let words = match (clicks, verb) {
        (Some(length), _) => intent[length..].to_vec(),
        (_, Some(length)) if is_a_record(context.view, &intent[length..]) => {
            [&intent[..length], tokenize("for").as_slice(), &intent[length..]].concat()
        }
        (_, Some(length)) if intent.iter().any(Token::is_quoted) => {
            let about = Phrase::new(&intent).quoted.iter().all(|name| text::mentions(&context.view.topic(), name));
            if about { intent[..length].to_vec() } else { intent.clone() }
        }
        _ => intent.clone(),
    };
    let head = if words == intent { Phrase::new(&intent) } else { Description::new(&words).readings().pop()?.head };
    let (found, target) =
        match find_control(context, &words, &head, &intent[..verb.filter(|_| clicks.is_none()).unwrap_or(0)]) {
            Ok(found) => found,
            Err(draft) => return Some(draft),
        };
    let names_its_control = clicks.is_some() || way_to.is_some() || verb.is_some() && head.quoted.is_empty();
    Some(match (found, claim.negated) {
        (Some(at), true) if context.page.nodes[at].is(Flag::Disabled) => {
            Expect::State { head: target, is: State::Disabled, all: true }.into()
        }
        (Some(_), false) => Expect::State { head: target, is: State::Enabled, all: true }.into(),
        (None, true) if !names_its_control => Draft::Unclear("name the control that must not be there".into()),
        // No control is called "delete the order", but one may be called "Delete".
        (None, true) if let Some(length) = verb.filter(|&length| words == intent && length < intent.len()) => {
            presence(context, &intent[..length], &Phrase::new(&intent[..length]))
        }
        _ => there(context.claim, target),
    })
}

fn is_a_record(view: &View, words: &[Token]) -> bool {
    let phrase = Phrase::new(words);
    phrase.is_particular() && scope::record_called(view, &phrase).is_some()
}

pub(super) fn control(context: &ClaimContext) -> Option<Draft> {
    let claim = context.claim;
    let subject = Phrase::new(&claim.subject);
    if is_heading(&subject)
        && subject.quoted.is_empty()
        && let Some(value) = field::value(context)
    {
        return Some(heading(context, &value, claim.equates()));
    }
    let words = &thing_shown(context)?;
    let items = Description::new(words).items();
    let is_control = |item: &Description| Phrase::new(&item.0).kinds.iter().any(|kind| kind.is_control());
    if items.len() > 1 && items.iter().all(is_control) {
        return Some(Draft::all(items.iter().map(|item| presence(context, &item.0, &Phrase::new(&item.0)))));
    }
    let head = Description::new(words).readings().pop()?.head;
    if is_heading(&head)
        && let ([label], []) = (head.quoted.as_slice(), head.words.as_slice())
    {
        return Some(heading(context, label, false));
    }
    if head.words.first().is_some_and(|first| first.count().is_some()) || head.quoted.len() > 1 {
        return None;
    }
    let css = selector(&[Description::new(words)]).filter(|_| claim.says("element elements selector"));
    if let Some((_, css)) = css.filter(|_| head.quoted.len() == 1) {
        return Some(there(context.claim, Part::named("css", Template::literal(&css)).into()));
    }
    (is_plainly_a_control(&head) && !head.is_bare()).then(|| presence(context, words, &head))
}

/// The words for a thing and its place, where all that the claim says is that it is there.
fn thing_shown(context: &ClaimContext) -> Option<Vec<Token>> {
    let claim = context.claim;
    if claim.subject.iter().all(is_filler) {
        return Some(trim(&claim.rest, |token| token.is("shown displayed visible present available")).to_vec());
    } else if claim.rest.iter().all(|token| is_filler(token) || token.is("available")) {
        return Some(claim.subject.clone());
    }
    // `the "Tea" row has a "Delete" button`
    let (holder, held) = (Phrase::new(&claim.subject), Phrase::new(&claim.rest));
    let is_one_control = is_plainly_a_control(&held) && held.quoted.len() + held.words.len() == 1;
    let is_known = !holder.is_particular() || place_of(context, &holder).is_some();
    (is_one_control && is_known && !claim.equates() && !claim.reported)
        .then(|| [claim.rest.clone(), tokenize("in"), claim.subject.clone()].concat())
}

fn heading(context: &ClaimContext, wanted: &str, whole: bool) -> Draft {
    let headings: Vec<usize> = context.page.all(0, |node| node.role == "heading").collect();
    let is_wanted = |text: &str| text::fold(text) == text::fold(wanted);
    let by_name = headings.iter().any(|&at| is_wanted(&context.page.nodes[at].name));
    // A heading's name may take in the buttons and badges that stand in it.
    let by_text = headings.iter().any(|&at| is_wanted(&context.page.text(at)));
    let part = if by_name && !context.claim.negated || whole && !by_text {
        Part::named("heading", context.exact(wanted))
    } else {
        Part { with: vec![context.exact(wanted)], ..Part::of("heading") }
    };
    there(context.claim, part.into())
}

fn presence(context: &ClaimContext, words: &[Token], head: &Phrase) -> Draft {
    find_control(context, words, head, &[]).map_or_else(|draft| draft, |found| there(context.claim, found.1))
}

fn place_of(context: &ClaimContext, phrase: &Phrase) -> Option<Scope> {
    scope::locate(context, phrase)
        .or_else(|| scope::record_called(context.view, phrase).filter(|_| phrase.is_particular()))
}

/// The control that words name, if it is there, and a target for it either way. It must be for `verb`, if given.
fn find_control(
    context: &ClaimContext,
    words: &[Token],
    head: &Phrase,
    verb: &[Token],
) -> Result<(Option<usize>, Target), Draft> {
    let (view, page) = (context.view, context.page);
    let description = Description::new(words);
    let places = description.readings().pop().map(|reading| reading.places).unwrap_or_default();
    let scope = places.iter().find_map(|place| place_of(context, &place.1));
    let ranked = rank::rank(view, &[description], if head.is(Kind::Image) { Want::Thing } else { Want::Press });
    let takes_input = [Kind::Field, Kind::Toggle, Kind::Select, Kind::Slider].into_iter().any(|kind| head.is(kind));
    let suits = |node: &Node| match (head.is(Kind::Image), takes_input) {
        (true, _) => node.role == "img",
        (_, true) => node.is_field() || node.is_toggle(),
        _ => node.is_pressable(),
    };
    // A label that is only part of a control's name neither shows that it is there, nor that it is not.
    let least = if head.quoted.is_empty() { 0.0 } else { 0.85 };
    let holding = |at: usize| scope.as_ref().filter(|scope| scope.holds(page, at));
    let is_elsewhere = |one: &Scored| one.features.place < 0.0 && scope.is_some() && holding(one.at).is_none();
    // The link "Orders" is no way to delete an order, but the button "Comment" is a way to leave one.
    let does_it = |at: usize| {
        let says = |term: &String| view.names(at).iter().any(|name| has_kin(term, &name.terms));
        let adds = list("intent.create").starts(verb).is_some() && page.nodes[at].role == "button";
        verb.is_empty() || adds || terms(&spell(verb)).iter().any(says)
    };
    let fits = |one: &&Scored| one.is_sure() && one.features.name >= least && suits(&page.nodes[one.at]);
    if let Some(one) = ranked.iter().filter(fits).find(|one| !is_elsewhere(one) && does_it(one.at)) {
        let node = &page.nodes[one.at];
        let own = Target::from(Part::named(&node.role, view.wording().loose(text::bare(&node.name))));
        let within = one.scope.as_ref().or(holding(one.at).and_then(|scope| scope.target.as_ref()));
        return Ok((Some(one.at), own.inside(within)));
    }
    if scope.is_none() && places.iter().any(|place| place.1.is_particular()) {
        return Err(Draft::Untrue(format!("the page does not show {}", places[0].1.whole)));
    }
    // In "a way to confirm", the one word is also a noun for a kind of thing.
    let unquoted = if head.words.is_empty() && head.is(Kind::Dialog) { &head.noun } else { &head.words };
    let label = head.quoted.first().cloned().unwrap_or_else(|| spell(unquoted));
    let any = || (head.quoted.is_empty() && context.claim.negated).then(|| Template::slot("*"));
    let name = Template::join([any(), Some(context.exact(&label)), any()].into_iter().flatten());
    let target = Target::from(Part::named(if head.is(Kind::Image) { "img" } else { "control" }, name))
        .inside(scope.and_then(|scope| scope.target).as_ref());
    let other_kind = Finder::visible(page, view.memory).all(&target).is_ok_and(|found| !found.is_empty());
    if other_kind && !context.claim.negated {
        return Err(Draft::Untrue(format!("\"{label}\" is another kind of control")));
    }
    Ok((None, target))
}
