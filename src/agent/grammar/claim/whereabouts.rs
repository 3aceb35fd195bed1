//! Claims about which page the person is on, and whether they are signed in.

use super::{ClaimContext, Draft, control, response, words::has_kin};
use crate::{
    agent::View,
    decide::phrase::{Claim, Description, Token, best_kin, list, spell, terms, tokenize},
    page::{Expect, Node, Part, Snapshot, State, Target, Template, text},
};

pub(super) fn whereabouts(context: &ClaimContext) -> Option<Draft> {
    let place = &place_claimed(context.claim)?;
    if let ([_, same, _], Some(before)) = (&place[..], &context.view.context.before)
        && same.is("same")
    {
        return Some(response::at_address(
            context.claim,
            (context.address)(&Description::label(before.url.split(['?', '#']).next()?))?,
        ));
    }
    if matches!(&place[..], [page, number, ..] if page.is("page step") && number.count().is_some())
        && text::mentions(&context.page.text(0), &spell(place))
    {
        return Some(response::affirmed(
            context.claim,
            Expect::Text { head: context.exact(&spell(place)), scope: None },
        ));
    }
    // `the page with "Welcome"` is known by its text.
    let by_text = |pair: &[Token]| pair[0].is("page screen") && pair[1].is("with showing containing saying that which");
    if place.windows(2).any(by_text) {
        return None;
    } else if let Some(head) = (context.address)(&Description::new(place)) {
        return Some(response::at_address(context.claim, head));
    }
    let names = |token: &&Token| {
        !token.is_grammar() && !token.is("page screen view section form titled called") || token.is("in out up")
    };
    let words: Vec<Token> = place.iter().filter(names).cloned().collect();
    let untrue = || format!("this is not the {} page: its title is \"{}\"", spell(&words), context.page.title);
    Some(if words.is_empty() {
        Draft::Unclear("it does not say which page".into())
    } else if context.claim.negated {
        Draft::Unclear("list that page under `pages` in retake.yaml, or give its path".into())
    } else {
        page_named(context, &words).unwrap_or_else(|| Draft::Untrue(untrue()))
    })
}

/// The words for the page in "I am taken to the basket" and "the basket page is shown".
fn place_claimed(claim: &Claim) -> Option<Vec<Token>> {
    let moves = claim.rest.iter().take_while(|token| list("moving").has(token)).count();
    if let [to, place @ ..] = &claim.rest[moves..]
        && to.is("on at to in")
        && claim.personal
        && !claim.says("have has")
    {
        return Some(place.to_vec());
    }
    let mut shown = claim.body();
    shown.retain(|token| !token.is("shown displayed open opens opened loaded loads appears visible"));
    let names_page = matches!(&shown[..], [_, _, .., last] if last.is("page screen"))
        || matches!(&shown[..], [_, page, name] if page.is("page") && name.is_quoted() && claim.subject.len() == 3);
    (names_page
        && !claim.personal
        && !claim.verb_is("includ contain list mention")
        && !shown.iter().any(|token| list("function").has(token)))
    .then_some(shown)
}

/// Checks on the heading, title or address that has these words.
fn page_named(context: &ClaimContext, words: &[Token]) -> Option<Draft> {
    let (quoted, others): (Vec<Token>, Vec<Token>) = words.iter().cloned().partition(Token::is_quoted);
    let is_page = |names_it: &dyn Fn(&str) -> bool| {
        let by_text = || by_heading(context, names_it).or_else(|| by_title(context, names_it));
        by_text().or_else(|| by_path(context, names_it)).or_else(|| by_link(context, words, names_it))
    };
    let (said, other_pages) = (terms(&spell(words)), terms("add delete login"));
    // Beside a quoted name, other words only say what kind of thing has the page.
    let wanted = if quoted.is_empty() { &said[..] } else { &[] };
    let named = is_page(&|shown| {
        let own = terms(shown);
        let is_another = other_pages.iter().any(|term| has_kin(term, &own) && best_kin(term, &said) == 0.0);
        let has =
            |name: &Token| text::mentions(&shown.replace('/', " / "), &name.text) || text::mentions(shown, &name.text);
        !is_another && quoted.iter().all(has) && wanted.iter().all(|term| has_kin(term, &own) || term == "list")
    })?;
    // A thing has several pages, and `the edit page of "Tea"` says which.
    let sorts = others.iter().filter(|word| !quoted.is_empty() && word.is("edit delete history settings"));
    let sorts = sorts.map(|sort| is_page(&|shown| has_kin(&sort.stem, &terms(shown))));
    let mut checks: Vec<Expect> = std::iter::once(Some(named)).chain(sorts).collect::<Option<_>>()?;
    checks.dedup();
    Some(Draft::Checks(checks))
}

fn by_heading(context: &ClaimContext, names_it: &dyn Fn(&str) -> bool) -> Option<Expect> {
    let headings = context.page.all(0, |node| node.role == "heading").filter(|&at| !context.view.is_chrome(at));
    let headings: Vec<&Node> = headings.map(|at| &context.page.nodes[at]).collect();
    let top = headings.iter().map(|heading| &heading.kind).min()?;
    let heading =
        headings.iter().filter(|heading| heading.kind == *top).take(2).find(|heading| names_it(&heading.name))?;
    Some(Expect::Shows { head: Part::named("heading", context.view.wording().loose(&heading.name)).into() })
}

fn by_title(context: &ClaimContext, names_it: &dyn Fn(&str) -> bool) -> Option<Expect> {
    let start = context.page.title.split(['|', '·', '—', '–']).next()?.split(" - ").next()?;
    let head = Template::join([context.view.wording().loose(start), Template::slot("*")]);
    names_it(start).then_some(Expect::Title { head })
}

fn by_path(context: &ClaimContext, names_it: &dyn Fn(&str) -> bool) -> Option<Expect> {
    let url = url::Url::parse(&context.page.url).ok()?;
    let path = [url.path(), url.fragment().unwrap_or_default()].concat();
    let last = path.rsplit('/').find(|segment| segment.contains(char::is_alphabetic))?;
    let head = Template::join([Template::slot("*"), context.exact(&format!("/{last}")), Template::slot("*")]);
    names_it(last).then_some(Expect::Url { head })
}

/// A link of that name leads here, or is marked as the current one.
fn by_link(context: &ClaimContext, words: &[Token], names_it: &dyn Fn(&str) -> bool) -> Option<Expect> {
    let (page, longest) = (context.page, terms(&spell(words)).len() + 1);
    let leads = |node: &Node| matches!(node.role.as_str(), "link" | "tab" | "button" | "menuitem");
    let named = |node: &Node| leads(node) && terms(&node.name).len() <= longest && names_it(&node.name);
    let links: Vec<usize> = page.all(0, named).collect();
    if links.iter().any(|&at| page.destination(at) == Some(&page.url))
        && let Some(head) = (context.address)(&Description::label(&page.url))
    {
        return Some(Expect::Url { head });
    }
    let current = links.into_iter().find(|&at| page.is_in_state(at, State::Selected))?;
    Some(Expect::State { head: context.view.sight(current, None)?, is: State::Selected, all: false })
}

/// "I am signed in", "I am asked to log in", "I am asked to confirm".
pub(super) fn session(context: &ClaimContext) -> Option<Draft> {
    let claim = context.claim;
    let says = |intent: &str, words: &[Token]| list(intent).starts(words);
    match &claim.rest[..] {
        _ if !claim.personal => None,
        [asked, _, confirm] if asked.is("asked prompted") && confirm.is("confirm confirmation") => {
            let dialog = &context.page.nodes[context.page.all(0, Node::is_dialog).next()?];
            Some(control::there(context.claim, Part::of(&dialog.role).into()))
        }
        [asked, to, intent @ ..] if asked.is("asked prompted required invited made") && to.is("to") => {
            let after = &intent[says("intent.sign-in", intent)?..];
            after.iter().all(|token| token.is("again first")).then(|| asked_to_sign_in(context)).flatten()
        }
        rest if says("intent.sign-in", rest).is_some() => Some(signed_in(context, !claim.negated)),
        rest if says("intent.sign-out", rest).is_some() => Some(signed_in(context, claim.negated)),
        _ => None,
    }
}

/// The control that does an action.
fn way_to(view: &View, page: &Snapshot, intent: &str) -> Option<Target> {
    let leads = |node: &Node| node.is_pressable() && list(intent).starts(&tokenize(&node.name)).is_some();
    let node = &page.nodes[page.all(0, leads).next()?];
    Some(Part::named(&node.role, view.wording().loose(&node.name)).into())
}

/// A link to sign in asks nothing, but a form with one password does. A form to sign up has no such button.
fn asked_to_sign_in(context: &ClaimContext) -> Option<Draft> {
    let page = context.page;
    let passwords: Vec<usize> = page.all(0, |node| node.kind == "password").collect();
    let &[password] = passwords.as_slice() else {
        let name = Template::join([Template::slot("*"), Template::literal("password"), Template::slot("*")]);
        let absent = Expect::Absent { head: Part::named("textbox", name).into() };
        return (context.claim.negated && passwords.is_empty()).then(|| absent.into());
    };
    let signs_in = |node: &Node| node.role == "button" && list("intent.sign-in").is_in(&node.name);
    let button = page.all(context.view.form_of(password).unwrap_or(0), signs_in).next()?;
    let heads = [context.view.sight(password, None)?, context.view.sight(button, None)?];
    Some(Draft::all(heads.map(|head| control::there(context.claim, head))))
}

fn signed_in(context: &ClaimContext, signed_in: bool) -> Draft {
    let was_offered =
        context.view.context.before.as_ref().and_then(|before| way_to(context.view, before, "intent.sign-in"));
    let names =
        context.claim.mentions().into_iter().map(|name| Expect::Text { head: context.exact(&name.text), scope: None });
    match (
        signed_in,
        way_to(context.view, context.page, "intent.sign-out"),
        way_to(context.view, context.page, "intent.sign-in"),
    ) {
        (true, Some(head), _) => Draft::Checks(std::iter::once(Expect::Shows { head }).chain(names).collect()),
        (false, None, Some(head)) => Expect::Shows { head }.into(),
        (false, Some(_), _) => Draft::Untrue("the page offers to sign out".into()),
        (true, None, Some(_)) => Draft::Untrue("the page offers to sign in".into()),
        // Signing out is often behind a menu, so the sign is that signing in is no longer offered.
        (true, None, None) if let Some(head) = was_offered => {
            let absent = [head, Part::of("error").into()].map(|head| Expect::Absent { head });
            Draft::Checks(absent.into_iter().chain(names).collect())
        }
        _ => Draft::Unclear("the page offers neither to sign in nor to sign out".into()),
    }
}
