//! Claims about the page as a whole: its address, title and response, downloads, and the app's state.

use super::{ClaimContext, Draft, words::is_filler};
use crate::{
    decide::phrase::{Claim, Description, Token, list},
    page::{Expect, Node, Part, Template, text},
};

pub(super) fn response(context: &ClaimContext) -> Option<Draft> {
    let values = context.claim.tokens.iter().filter(|token| token.is_quoted() || token.is_literal());
    let values: Vec<&str> = values.map(|token| token.text.as_str()).collect();
    type Reader = fn(&ClaimContext, &[&str]) -> Option<Draft>;
    let readers: [Reader; 8] = [url, title, clipboard, status, header, download, app_state, same];
    readers.into_iter().find_map(|reader| reader(context, &values))
}

/// `text`, with wildcards around it if the claim says that it is only a part.
fn partly(context: &ClaimContext, text: &str) -> Template {
    let says = |stem: &str| context.claim.tokens.iter().any(|token| token.is_word() && token.stem == stem);
    let within = says("contain") || says("includ") || says("match");
    let any = |wanted: bool| wanted.then(|| Template::slot("*"));
    let (before, after) = (any(within || says("end")), any(within || says("start") || says("begin")));
    Template::join([before, Some(context.exact(text)), after].into_iter().flatten())
}

/// Whether the claim has nothing but values, filler and these words.
fn says_only(claim: &Claim, words: &str) -> bool {
    let is_value = |token: &Token| token.is_quoted() || token.is_literal();
    let is_empty = |token: &Token| is_filler(token) || list("filler").has(token) || list("negator").has(token);
    claim.tokens.iter().all(|token| token.is(words) || is_value(token) || is_empty(token))
}

/// For checks that have no opposite.
pub(super) fn affirmed(claim: &Claim, expect: Expect) -> Draft {
    if claim.negated { Draft::Unclear("say what it is, and not what it is not".into()) } else { expect.into() }
}

/// That the page is at this address, or is not, as the claim says.
pub(super) fn at_address(claim: &Claim, head: Template) -> Draft {
    if claim.negated { Expect::NotUrl { head } } else { Expect::Url { head } }.into()
}

fn url(context: &ClaimContext, values: &[&str]) -> Option<Draft> {
    let &[value] = values else { return None };
    let (is_whole, claim) = (value.contains("://"), context.claim);
    let says_url = claim.says("url uri") || claim.says("path address location") && (is_whole || value.starts_with('/'));
    let words = "url path uri address location current bar end ends start starts begin begins match matches";
    if !says_url || !says_only(context.claim, words) {
        return None;
    }
    let own = (context.address)(&Description::label(value))
        .filter(|_| is_whole && partly(context, value) == context.exact(value));
    Some(at_address(context.claim, own.unwrap_or_else(|| partly(context, value))))
}

fn title(context: &ClaimContext, values: &[&str]) -> Option<Draft> {
    let (&[value], claim) = (values, context.claim) else { return None };
    let says_title = claim.says("title titled") && claim.says("page window tab browser document");
    if !says_title || !says_only(context.claim, "document tab start starts begin begins end ends") {
        return None;
    }
    // People also call the main heading the page's title.
    let heads = |node: &Node| node.role == "heading" && text::fold(&node.name) == text::fold(value);
    let is_heading = claim.says("page") && context.page.all(0, heads).next().is_some();
    let is_title =
        partly(context, value).pattern(context.view.memory).is_ok_and(|title| title.equals(&context.page.title));
    Some(affirmed(
        context.claim,
        if is_heading && !is_title {
            Expect::Shows { head: Part::named("heading", context.exact(value)).into() }
        } else {
            Expect::Title { head: partly(context, value) }
        },
    ))
}

fn clipboard(context: &ClaimContext, values: &[&str]) -> Option<Draft> {
    let (&[value], claim) = (values, context.claim) else { return None };
    let is_about_it = claim.says("clipboard") && says_only(claim, "clipboard");
    is_about_it.then(|| affirmed(claim, Expect::Clipboard { head: partly(context, value) }))
}

fn status(context: &ClaimContext, values: &[&str]) -> Option<Draft> {
    let (Ok(head @ 100..=599), claim) = (values.first()?.parse(), context.claim) else { return None };
    let says_status = claim.says("http response responds responded") || claim.says("status") && claim.says("code page");
    (says_status && says_only(claim, "http response responds responded respond status code server returns return ok"))
        .then(|| affirmed(claim, Expect::Status { head }))
}

fn header(context: &ClaimContext, values: &[&str]) -> Option<Draft> {
    let (name, claim) = (*values.first()?, context.claim);
    let is_header = context.page.headers.contains_key(&name.to_lowercase())
        || claim.says("response http")
        || name.starts_with("X-");
    let header = |contains, absent| Expect::Header { head: name.into(), contains, absent };
    match values {
        _ if !claim.says("header headers") || !is_header => None,
        [_] => Some(header(None, claim.negated).into()),
        [_, value] => Some(affirmed(context.claim, header(Some(context.exact(value)), false))),
        _ => None,
    }
}

fn download(context: &ClaimContext, values: &[&str]) -> Option<Draft> {
    let (first, claim) = (*values.first()?, context.claim);
    let says_download = claim.says("downloaded downloads download") && !claim.says("link button");
    if !says_download || values.len() > 2 || !(first.contains('.') || claim.says("file")) {
        return None;
    }
    let is_name = first.contains('.') && !first.contains(' ');
    let head = if is_name { context.exact(first) } else { Template::slot("*") };
    let contains = &values[usize::from(is_name)..];
    let download = |contains| affirmed(context.claim, Expect::Download { head: head.clone(), contains });
    Some(if contains.is_empty() {
        download(None)
    } else {
        Draft::all(contains.iter().map(|text| download(Some(context.exact(text)))))
    })
}

fn app_state(context: &ClaimContext, values: &[&str]) -> Option<Draft> {
    let (&[path, value], claim) = (values, context.claim) else { return None };
    let head = if path.starts_with('/') { path.into() } else { format!("/{}", path.replace('.', "/")) };
    (claim.says("state") && (claim.says("app application server backend") || path.starts_with('/')))
        .then(|| affirmed(context.claim, Expect::AppState { head, is: context.exact(value) }))
}

/// Two remembered values are equal.
fn same(context: &ClaimContext, values: &[&str]) -> Option<Draft> {
    let (memory, said) = (context.view.memory, &context.view.context.said);
    let names: Vec<&String> = memory.remembered.keys().filter(|name| text::mentions(said, name)).collect();
    let (&[one, other], [_, _]) = (names.as_slice(), values) else { return None };
    let are_noted = values.iter().all(|value| context.exact(value).plain().trim().is_empty());
    (are_noted && context.claim.equates() && says_only(context.claim, "equal equals"))
        .then(|| affirmed(context.claim, Expect::Same { head: Template::slot(one), other: Template::slot(other) }))
}
