//! Claims about a part of the page as such: that a form or a list is there, or what a field complains of.

use super::{
    ClaimContext, Draft, control,
    scope::{self, Scope},
    words::{denials, has_kin, is_filler},
};
use crate::{
    agent::{
        View,
        view::{
            collection, landmarks,
            rank::{self, Scored, Want},
        },
    },
    decide::phrase::{Claim, Description, Phrase, Token, list, terms, trim},
    page::{Expect, Finder, Flag, NamedBy, Node, Part, State, Target, text},
};

/// `the "Delete item" dialog is open`.
pub(super) fn titled_dialog(context: &ClaimContext) -> Option<Draft> {
    let body = context.claim.body();
    let is_dialog = |token: &Token| token.is("dialog modal popup pop-up");
    let content: Vec<&Token> = body.iter().filter(|token| !is_filler(token) && !token.is("open opens")).collect();
    let (&[title], true) =
        (&content.iter().filter(|token| !is_dialog(token)).collect::<Vec<_>>()[..], body.iter().any(is_dialog))
    else {
        return None;
    };
    let dialog = context.page.all(0, Node::is_dialog).last().filter(|_| title.is_quoted() && !context.claim.negated)?;
    let scope = Some(Part::of(&context.page.nodes[dialog].role).into());
    Some(Expect::Text { head: context.exact(&title.text), scope }.into())
}

/// "the login form is shown", "I see a list of orders".
pub(super) fn region(context: &ClaimContext) -> Option<Draft> {
    let (claim, body) = (context.claim, context.claim.body());
    let words = trim(&body, |token| is_filler(token) && !list("kind.collection").has(token) || token.is("open opens"));
    let says_only_so = claim.subject.is_empty() || claim.rest.iter().all(|token| is_filler(token) || token.is("open"));
    if claim.reported || context.step.table.is_some() || !says_only_so {
        return None;
    }
    if let Some(head) = region_of(context, words) {
        return Some(control::there(context.claim, head));
    }
    // What has gone is known by how it was on the page before.
    let page = context.view.context.before.as_ref().filter(|_| claim.negated)?;
    let view = View::new(page, context.view.context, context.view.memory);
    let head = region_of(&ClaimContext { view: &view, page, panel: None, ..*context }, words)?;
    let is_named = !head.part.names.is_empty() || head.part.marked.is_some();
    is_named.then(|| Expect::Absent { head }.into())
}

fn region_of(context: &ClaimContext, words: &[Token]) -> Option<Target> {
    if let [kind, of, things] = words
        && kind.is("list table")
        && of.is("of")
    {
        let about = |scope: &Scope| [context.view.surroundings(scope.nodes[0]), terms(&context.view.topic())].concat();
        return scope::listing(context).filter(|scope| has_kin(&things.stem, &about(scope)))?.target;
    }
    let phrase = Phrase::new(words);
    let is_region = phrase.noun.iter().any(|noun| noun.is("form section panel sidebar table calendar menu"));
    if !is_region || words.iter().any(|token| token.is_grammar() && !token.is("in out up")) {
        return None;
    }
    let mut forms = context.page.all(0, |node| node.role == "form").filter(|&at| !context.view.is_chrome(at));
    let only_form = forms.next().filter(|_| forms.next().is_none() && phrase.is_bare() && phrase.noun[0].is("form"));
    let scope = scope::locate(context, &phrase).or_else(|| scope::scope_of(context.view, vec![only_form?]));
    scope.and_then(|scope| scope.target).or_else(|| button_of_form(context, &phrase))
}

/// A form with no name is known by its button.
fn button_of_form(context: &ClaimContext, phrase: &Phrase) -> Option<Target> {
    let ranked = rank::rank(context.view, &[Description::new(&phrase.words)], Want::Press);
    let submits = |one: &&Scored| one.is_sure() && context.page.nodes[one.at].is(Flag::Submit);
    let button = ranked.iter().find(submits).filter(|_| phrase.noun.iter().any(|noun| noun.is("form")))?;
    context.view.sight(button.at, None)
}

/// `the Name field shows the error "X"`, `I see "X" next to Name`.
pub(super) fn complaint(context: &ClaimContext) -> Option<Draft> {
    let (claim, page) = (context.claim, context.page);
    let beside = claim.rest.iter().position(|token| token.is("next beside under below beneath for on"));
    let erred = list("kind.error").find(&claim.body()).is_some();
    let is_an_error = |text: &Token| {
        text.is_quoted()
            && landmarks::places_of(context.view, 0, &text.text)
                .iter()
                .any(|&at| page.enclosing(at, Node::is_error).is_some())
    };
    let shows_error = claim.verb_is("show display") && claim.rest.iter().any(is_an_error) && !claim.subject.is_empty();
    let (field, said) = match beside {
        Some(at) if erred || claim.rest[..at].iter().any(Token::is_quoted) => {
            (trim(&claim.rest[at + 1..], |token| token.is("to")), [&claim.subject, &claim.rest[..at]].concat())
        }
        _ if list("kind.error").find(&claim.rest).is_some() || claim.says("flagged") || shows_error => {
            (&claim.subject[..], claim.rest.clone())
        }
        _ => return None,
    };
    let (quoted, others): (Vec<&Token>, Vec<&Token>) = said.iter().partition(|token| token.is_quoted());
    let names_notice = |token: &Token| list("kind.error").has(token) || list("kind.message").has(token);
    let is_plain = others.iter().all(|token| is_filler(token) || names_notice(token) || token.is("validation"));
    let ranked = rank::rank(context.view, &[Description::new(field)], Want::Field);
    let at = rank::clear_winner(context.view, &ranked).ok().filter(|best| best.features.name > 0.85)?.at;
    let node = &page.nodes[at];
    if !is_plain || quoted.len() > 1 || !node.is_field() || node.named_by != NamedBy::Author && !erred {
        return None;
    }
    let is = |is| Some(Expect::State { head: context.view.sight(at, None)?, is, all: false });
    let error = |scope: Option<Target>| Target::from(Part::of("error")).inside(scope.as_ref());
    Some(match (quoted.first().map(|words| context.exact(&words.text)), box_of_field(context, at), claim.negated) {
        (None, _, false) if node.is(Flag::Invalid) => is(State::Invalid)?.into(),
        (_, None, _) => Draft::Unclear("nothing on the page ties a message to that field".into()),
        (Some(head), scope, false) => Expect::Text { head, scope }.into(),
        (Some(head), scope, true) => Expect::NoText { head, scope, gone: true }.into(),
        (None, scope, false) => Expect::Shows { head: error(scope) }.into(),
        (None, scope, true) => {
            Draft::Checks(std::iter::once(Expect::Absent { head: error(scope) }).chain(is(State::Valid)).collect())
        }
    })
}

/// "I am told that the email is required", where the message stands by that field and need not name it.
pub(super) fn told_of_a_field(context: &ClaimContext) -> Option<Draft> {
    let told = Some(Claim::parse(&context.claim.rest)).filter(|_| context.claim.reported && !context.claim.negated)?;
    let ranked = rank::rank(context.view, &[Description::new(&told.subject)], Want::Field);
    let field = rank::clear_winner(context.view, &ranked).ok().filter(|best| best.features.name > 0.85)?.at;
    let scope = box_of_field(context, field)?;
    let words: Vec<&Token> = told.rest.iter().filter(|token| !token.is_grammar()).collect();
    let says_so = |(at, line): &(usize, String)| {
        let has_words = !words.is_empty() && words.iter().all(|word| text::mentions(line, &word.text));
        has_words && (denials(line) > 0) == told.negated && context.page.enclosing(*at, Node::is_error).is_some()
    };
    let within = Finder::visible(context.page, context.view.memory).one(&scope).ok()?;
    let (_, line) = context.page.lines(within).into_iter().find(says_so)?;
    Some(Expect::Text { head: context.view.wording().loose(&line), scope: Some(scope) }.into())
}

/// The widest box that holds this field and no other.
fn box_of_field(context: &ClaimContext, field: usize) -> Option<Target> {
    let page = context.page;
    let alone = |&outer: &usize| outer > 0 && page.all(outer, Node::is_field).count() == 1;
    let outer = page.ancestors(field).take(4).take_while(alone).last()?;
    let named = Part::named(&page.nodes[outer].role, context.exact(text::bare(&page.nodes[field].name))).into();
    let is_unique = Finder::visible(page, context.view.memory).one(&named) == Ok(outer);
    if is_unique { Some(named) } else { collection::plain_targets(context.view, outer).into_iter().next() }
}
