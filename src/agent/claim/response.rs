//! Claims about the page as a whole: its address, title and response, downloads, and the app's state.

use super::{Case, Draft};
use crate::{
    page::{Expect, Node, Part, Snapshot, State, Target, Template, text},
    phrase::{Description, Token, best_kin, list, spell, terms, tokenize},
};

impl Case<'_, '_> {
    /// `text`, with wildcards around it if the claim says that it is only a part.
    fn partly(&self, text: &str) -> Template {
        let says = |stem: &str| self.claim.tokens.iter().any(|token| token.is_word() && token.stem == stem);
        let within = says("contain") || says("includ") || says("match");
        let any = |wanted: bool| wanted.then(|| Template::slot("*"));
        Template::join(
            [any(within || says("end")), Some(self.exact(text)), any(within || says("start") || says("begin"))]
                .into_iter()
                .flatten(),
        )
    }

    pub(super) fn response(&self) -> Option<Draft> {
        let claim = self.claim;
        let values: Vec<&Token> = claim.tokens.iter().filter(|token| token.is_quoted() || token.is_literal()).collect();
        let (first, last) = (&values.first()?.text, &values.last()?.text);
        let plain = |allowed: &str| {
            claim.tokens.iter().all(|token| {
                token.is(allowed)
                    || token.is_quoted()
                    || token.is_literal()
                    || token.is_grammar()
                    || list("filler").has(token)
                    || list("negator").has(token)
            })
        };
        let only_if_so = |expect: Expect| {
            if claim.negated { Draft::Unclear("say what it is, and not what it is not".into()) } else { expect.into() }
        };
        let is_header = self.page.headers.contains_key(&first.to_lowercase())
            || claim.says("response http")
            || first.starts_with("X-");
        if claim.says("url path uri address location")
            && plain("url path uri address location current bar end ends start starts begin begins match matches")
            && values.len() == 1
            && (claim.says("url uri") || last.starts_with('/') || last.contains("://"))
        {
            let head = (self.address)(&Description::label(last))
                .filter(|_| last.contains("://") && self.partly(last) == self.exact(last))
                .unwrap_or_else(|| self.partly(last));
            Some(if claim.negated { Expect::NotUrl { head } } else { Expect::Url { head } }.into())
        } else if claim.says("title titled")
            && claim.says("page window tab browser document")
            && plain("document tab start starts begin begins end ends")
            && values.len() == 1
        {
            // People also call the main heading the page's title.
            let heads = self
                .page
                .all(0, |node| node.role == "heading" && text::fold(&node.name) == text::fold(last))
                .next()
                .is_some();
            let titled = self.partly(last).pattern(self.view.memory).is_ok_and(|title| title.equals(&self.page.title));
            Some(only_if_so(if heads && !titled && claim.says("page") {
                Expect::Shows { head: Part::named("heading", self.exact(last)).into() }
            } else {
                Expect::Title { head: self.partly(last) }
            }))
        } else if let Ok(head @ 100..=599) = first.parse()
            && (claim.says("http response responds responded") || claim.says("status") && claim.says("code page"))
            && plain("http response responds responded respond status code server returns return ok")
        {
            Some(only_if_so(Expect::Status { head }))
        } else if claim.says("header headers") && is_header && values.len() <= 2 {
            let contains = (values.len() == 2).then(|| self.exact(last));
            let header = Expect::Header { head: first.clone(), absent: claim.negated && contains.is_none(), contains };
            Some(if values.len() == 2 { only_if_so(header) } else { header.into() })
        } else if claim.says("downloaded downloads download")
            && !claim.says("link button")
            && values.len() <= 2
            && (first.contains('.') || claim.says("file"))
        {
            let named = first.contains('.') && !first.contains(' ');
            let head = if named { self.exact(first) } else { Template::slot("*") };
            Some(only_if_so(Expect::Download {
                head,
                contains: (values.len() == 2 || !named).then(|| self.exact(last)),
            }))
        } else if claim.says("state")
            && values.len() == 2
            && (claim.says("app application server backend") || first.starts_with('/'))
        {
            let head = if first.starts_with('/') { first.clone() } else { format!("/{}", first.replace('.', "/")) };
            Some(only_if_so(Expect::AppState { head, is: self.exact(last) }))
        } else {
            let noted = |value: &String| Some(self.exact(value)).filter(|template| template.plain().trim().is_empty());
            let names: Vec<&String> = self
                .view
                .memory
                .remembered
                .keys()
                .filter(|name| text::mentions(&self.view.context.said, name))
                .collect();
            let (&[one, other], true) =
                (names.as_slice(), values.len() == 2 && claim.equates() && plain("equal equals"))
            else {
                return None;
            };
            noted(first)
                .and(noted(last))
                .map(|_| only_if_so(Expect::Same { head: Template::slot(one), other: Template::slot(other) }))
        }
    }

    /// Where the person is, and whether they are signed in.
    pub(super) fn whereabouts(&self) -> Option<Draft> {
        let claim = self.claim;
        let signs = [("deed.sign-in", true), ("deed.sign-out", false)]
            .into_iter()
            .find(|pair| claim.personal && list(pair.0).starts(&claim.rest).is_some());
        if let Some((_, signed_in)) = signs {
            return Some(self.signed_in(signed_in != claim.negated));
        }
        let moves = |token: &Token| {
            token.is("redirected taken sent returned brought land lands landed end ends up arrive arrives stay stays remain remains back still")
        };
        let after: Vec<Token> = claim.rest.iter().skip_while(|token| moves(token)).cloned().collect();
        let is_there =
            claim.personal && after.first().is_some_and(|first| first.is("on at to in")) && !claim.says("have has");
        let body = claim.body();
        let shown: Vec<Token> = body
            .iter()
            .filter(|token| !token.is("shown displayed open opens opened loaded loads appears visible"))
            .cloned()
            .collect();
        let names_page = shown.len() > 2
            && shown.last().is_some_and(|last| last.is("page screen"))
            && !shown.iter().any(|token| list("function").has(token));
        let place = if is_there {
            &after[1..]
        } else if names_page {
            &shown[..]
        } else {
            return None;
        };
        if let ([_, same, _], Some(before)) = (place, &self.view.context.before)
            && same.is("same")
        {
            let head = (self.address)(&Description::label(before.url.split(['?', '#']).next()?))?;
            return Some(if claim.negated { Expect::NotUrl { head } } else { Expect::Url { head } }.into());
        }
        // `the page with "Welcome"` is known by its text.
        if place
            .windows(2)
            .any(|pair| pair[0].is("page screen") && pair[1].is("with showing containing saying that which"))
        {
            return None;
        }
        if let Some(head) = (self.address)(&Description::new(place)) {
            return Some(if claim.negated { Expect::NotUrl { head } } else { Expect::Url { head } }.into());
        }
        let words: Vec<Token> = place
            .iter()
            .filter(|token| {
                !token.is_grammar() && !token.is("page screen view section form titled called") || token.is("in out up")
            })
            .cloned()
            .collect();
        Some(match self.page_named(&words) {
            _ if words.is_empty() => Draft::Unclear("it does not say which page".into()),
            _ if claim.negated => {
                Draft::Unclear("list that page under `pages` in retake.yaml, or give its path".into())
            }
            Some(check) => check.into(),
            None => {
                Draft::Untrue(format!("this is not the {} page: its title is \"{}\"", spell(&words), self.page.title))
            }
        })
    }

    /// A check on the heading, title or address that has these words.
    fn page_named(&self, words: &[Token]) -> Option<Expect> {
        let page = self.page;
        let quoted: Vec<&Token> = words.iter().filter(|word| word.is_quoted()).collect();
        // Beside a quoted name, other words only say what kind of thing has the page.
        let wanted = if quoted.is_empty() { terms(&spell(words)) } else { Vec::new() };
        let other_pages = terms("add delete login");
        let names_it = |shown: &str| {
            let own = terms(shown);
            let elsewhere = other_pages
                .iter()
                .any(|term| best_kin(term, &own) > 0.7 && best_kin(term, &terms(&spell(words))) == 0.0);
            let has = |name: &&Token| {
                text::mentions(&shown.replace('/', " / "), &name.text) || text::mentions(shown, &name.text)
            };
            !elsewhere
                && quoted.iter().all(has)
                && wanted.iter().all(|term| best_kin(term, &own) > 0.7 || term == "list")
        };
        let headings: Vec<usize> =
            page.all(0, |node| node.role == "heading").filter(|&at| !self.view.is_chrome(at)).collect();
        let top = headings.iter().map(|&at| page.nodes[at].kind.as_str()).min();
        let heading = headings
            .into_iter()
            .filter(|&at| Some(page.nodes[at].kind.as_str()) == top)
            .take(2)
            .map(|at| &page.nodes[at].name)
            .find(|name| names_it(name));
        let path = url::Url::parse(&page.url)
            .ok()
            .map(|url| [url.path(), url.fragment().unwrap_or_default()].concat())
            .unwrap_or_default();
        let last =
            path.rsplit('/').find(|segment| segment.contains(char::is_alphabetic)).filter(|segment| names_it(segment));
        let loose = |shown: &str| self.view.wording().loose(shown);
        let section = page
            .title
            .split(['|', '·', '—', '–'])
            .next()
            .and_then(|start| start.split(" - ").next())
            .filter(|start| names_it(start));
        // A link of that name leads here, or is marked as the current one.
        let by_link = || {
            let named = |node: &Node| {
                matches!(node.role.as_str(), "link" | "tab" | "button" | "menuitem")
                    && terms(&node.name).len() <= terms(&spell(words)).len() + 1
                    && names_it(&node.name)
            };
            let links: Vec<usize> = page.all(0, named).collect();
            let here = links
                .iter()
                .any(|&at| page.destination(at) == Some(&page.url))
                .then(|| (self.address)(&Description::label(&page.url)));
            let current = links.into_iter().find(|&at| page.is_in_state(at, State::Selected));
            let marked =
                || Some(Expect::State { head: self.view.sight(current?, None)?, is: State::Selected, all: false });
            here.flatten().map(|head| Expect::Url { head }).or_else(marked)
        };
        (heading.map(|name| Expect::Shows { head: Part::named("heading", loose(name)).into() }))
            .or_else(|| {
                section.map(|start| Expect::Title { head: Template::join([loose(start), Template::slot("*")]) })
            })
            .or_else(|| {
                last.map(|segment| Expect::Url {
                    head: Template::join([
                        Template::slot("*"),
                        self.exact(&format!("/{segment}")),
                        Template::slot("*"),
                    ]),
                })
            })
            .or_else(by_link)
    }

    fn signed_in(&self, signed_in: bool) -> Draft {
        let way_on = |page: &Snapshot, deed: &str| {
            let leads = |node: &Node| node.is_pressable() && list(deed).starts(&tokenize(&node.name)).is_some();
            let node = &page.nodes[page.all(0, leads).next()?];
            Some(Target::from(Part::named(&node.role, self.view.wording().loose(&node.name))))
        };
        let way = |deed| way_on(self.page, deed);
        let was_offered = self.view.context.before.as_ref().and_then(|before| way_on(before, "deed.sign-in"));
        let names =
            self.claim.mentions().into_iter().map(|name| Expect::Text { head: self.exact(&name.text), scope: None });
        match (signed_in, way("deed.sign-out"), way("deed.sign-in")) {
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
}
