//! Claims about the page as a whole: its address, title and response, downloads, and the app's state.

use super::{Case, Draft, words::is_filler};
use crate::{
    decide::phrase::{Description, Token, list},
    page::{Expect, Node, Part, Template, text},
};

impl Case<'_, '_> {
    pub(super) fn response(&self) -> Option<Draft> {
        let values = self.claim.tokens.iter().filter(|token| token.is_quoted() || token.is_literal());
        let values: Vec<&str> = values.map(|token| token.text.as_str()).collect();
        let readers = [Self::url, Self::title, Self::status, Self::header, Self::download, Self::app_state, Self::same];
        readers.into_iter().find_map(|reader| reader(self, &values))
    }

    /// `text`, with wildcards around it if the claim says that it is only a part.
    fn partly(&self, text: &str) -> Template {
        let says = |stem: &str| self.claim.tokens.iter().any(|token| token.is_word() && token.stem == stem);
        let within = says("contain") || says("includ") || says("match");
        let any = |wanted: bool| wanted.then(|| Template::slot("*"));
        let (before, after) = (any(within || says("end")), any(within || says("start") || says("begin")));
        Template::join([before, Some(self.exact(text)), after].into_iter().flatten())
    }

    /// Whether the claim has nothing but values, filler and these words.
    fn says_only(&self, words: &str) -> bool {
        let is_value = |token: &Token| token.is_quoted() || token.is_literal();
        let is_empty = |token: &Token| is_filler(token) || list("filler").has(token) || list("negator").has(token);
        self.claim.tokens.iter().all(|token| token.is(words) || is_value(token) || is_empty(token))
    }

    /// For checks that have no opposite.
    pub(super) fn affirmed(&self, expect: Expect) -> Draft {
        if self.claim.negated { Draft::Unclear("say what it is, and not what it is not".into()) } else { expect.into() }
    }

    /// That the page is at this address, or is not, as the claim says.
    pub(super) fn at_address(&self, head: Template) -> Draft {
        if self.claim.negated { Expect::NotUrl { head } } else { Expect::Url { head } }.into()
    }

    fn url(&self, values: &[&str]) -> Option<Draft> {
        let &[value] = values else { return None };
        let (is_whole, claim) = (value.contains("://"), self.claim);
        let says_url =
            claim.says("url uri") || claim.says("path address location") && (is_whole || value.starts_with('/'));
        let words = "url path uri address location current bar end ends start starts begin begins match matches";
        if !says_url || !self.says_only(words) {
            return None;
        }
        let own =
            (self.address)(&Description::label(value)).filter(|_| is_whole && self.partly(value) == self.exact(value));
        Some(self.at_address(own.unwrap_or_else(|| self.partly(value))))
    }

    fn title(&self, values: &[&str]) -> Option<Draft> {
        let (&[value], claim) = (values, self.claim) else { return None };
        let says_title = claim.says("title titled") && claim.says("page window tab browser document");
        if !says_title || !self.says_only("document tab start starts begin begins end ends") {
            return None;
        }
        // People also call the main heading the page's title.
        let heads = |node: &Node| node.role == "heading" && text::fold(&node.name) == text::fold(value);
        let is_heading = claim.says("page") && self.page.all(0, heads).next().is_some();
        let is_title = self.partly(value).pattern(self.view.memory).is_ok_and(|title| title.equals(&self.page.title));
        Some(self.affirmed(if is_heading && !is_title {
            Expect::Shows { head: Part::named("heading", self.exact(value)).into() }
        } else {
            Expect::Title { head: self.partly(value) }
        }))
    }

    fn status(&self, values: &[&str]) -> Option<Draft> {
        let (Ok(head @ 100..=599), claim) = (values.first()?.parse(), self.claim) else { return None };
        let says_status =
            claim.says("http response responds responded") || claim.says("status") && claim.says("code page");
        (says_status && self.says_only("http response responds responded respond status code server returns return ok"))
            .then(|| self.affirmed(Expect::Status { head }))
    }

    fn header(&self, values: &[&str]) -> Option<Draft> {
        let (name, claim) = (*values.first()?, self.claim);
        let is_header = self.page.headers.contains_key(&name.to_lowercase())
            || claim.says("response http")
            || name.starts_with("X-");
        let header = |contains, absent| Expect::Header { head: name.into(), contains, absent };
        match values {
            _ if !claim.says("header headers") || !is_header => None,
            [_] => Some(header(None, claim.negated).into()),
            [_, value] => Some(self.affirmed(header(Some(self.exact(value)), false))),
            _ => None,
        }
    }

    fn download(&self, values: &[&str]) -> Option<Draft> {
        let (first, claim) = (*values.first()?, self.claim);
        let says_download = claim.says("downloaded downloads download") && !claim.says("link button");
        if !says_download || values.len() > 2 || !(first.contains('.') || claim.says("file")) {
            return None;
        }
        let is_name = first.contains('.') && !first.contains(' ');
        let head = if is_name { self.exact(first) } else { Template::slot("*") };
        let contains = &values[usize::from(is_name)..];
        let download = |contains| self.affirmed(Expect::Download { head: head.clone(), contains });
        Some(if contains.is_empty() {
            download(None)
        } else {
            Draft::all(contains.iter().map(|text| download(Some(self.exact(text)))))
        })
    }

    fn app_state(&self, values: &[&str]) -> Option<Draft> {
        let (&[path, value], claim) = (values, self.claim) else { return None };
        let head = if path.starts_with('/') { path.into() } else { format!("/{}", path.replace('.', "/")) };
        (claim.says("state") && (claim.says("app application server backend") || path.starts_with('/')))
            .then(|| self.affirmed(Expect::AppState { head, is: self.exact(value) }))
    }

    /// Two remembered values are equal.
    fn same(&self, values: &[&str]) -> Option<Draft> {
        let (memory, said) = (self.view.memory, &self.view.context.said);
        let names: Vec<&String> = memory.remembered.keys().filter(|name| text::mentions(said, name)).collect();
        let (&[one, other], [_, _]) = (names.as_slice(), values) else { return None };
        let are_noted = values.iter().all(|value| self.exact(value).plain().trim().is_empty());
        (are_noted && self.claim.equates() && self.says_only("equal equals"))
            .then(|| self.affirmed(Expect::Same { head: Template::slot(one), other: Template::slot(other) }))
    }
}
