//! Evaluates a check against what was observed.

use std::cmp::Ordering;

use serde_json::Value;
use url::Url;

use super::{
    Activity, Check, Expect, Finder, Flag, LocateError, Memory, Node, Notation, Pattern, ReadError, Snapshot, Source,
    Target, Template, Unresolved, diff, target::quote, text, tone,
};

#[cfg(test)]
mod tests;

/// How a check fails whose anchor is missing.
pub(crate) const ELSEWHERE: &str = "this is not the page that was recorded";

/// All that a check may look at.
#[derive(Clone, Copy)]
pub(crate) struct CheckContext<'a> {
    pub page: &'a Snapshot,
    pub memory: &'a Memory,
    pub activity: &'a Activity,
    pub base_url: &'a Url,
    pub app_state: Option<&'a Value>,
    pub past: Past<'a>,
}

/// What led to the page.
#[derive(Clone, Copy, Default)]
pub(crate) struct Past<'a> {
    /// The page just before the last action.
    pub before: Option<&'a Snapshot>,
    /// What the scenario has typed.
    pub typed: &'a [String],
    /// Since the last action, a check has found something that should be there.
    pub placed: bool,
    /// The last action was on a sign-in page, or asked for one, or signed out.
    pub may_ask_to_sign_in: bool,
}

/// Why a check does not hold.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct CheckFailure {
    pub message: String,
    pub found: Vec<String>,
    /// The nodes that come closest.
    pub near: Vec<usize>,
    /// What it is about is there, and is otherwise. Only then does its negation hold.
    pub differs: bool,
}

impl From<String> for CheckFailure {
    fn from(message: String) -> Self {
        Self { message, ..Self::default() }
    }
}

impl From<Unresolved> for CheckFailure {
    fn from(error: Unresolved) -> Self {
        error.to_string().into()
    }
}

impl From<ReadError> for CheckFailure {
    fn from(error: ReadError) -> Self {
        error.to_string().into()
    }
}

pub(super) type Verdict<T = ()> = Result<T, CheckFailure>;

pub(super) fn require(holds: bool, message: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(message().into()) }
}

pub(super) fn differs(holds: bool, message: impl FnOnce() -> String) -> Verdict {
    require(holds, message).map_err(|unmet| CheckFailure { differs: true, ..unmet })
}

pub(super) fn shown(template: &Template) -> String {
    quote(template.source())
}

pub(super) fn place(scope: Option<&Target>) -> String {
    scope.map_or("on the page".into(), |scope| format!("in {scope}"))
}

/// An address from `base` on, or the whole of it if it is elsewhere.
pub(crate) fn relative_url(url: &str, base: &Url) -> String {
    let prefixes = [base.as_str().trim_end_matches('/').to_owned(), base.origin().ascii_serialization()];
    let rest = prefixes.iter().find_map(|prefix| {
        url.strip_prefix(prefix).filter(|rest| rest.is_empty() || rest.starts_with(['/', '?', '#']))
    });
    rest.map_or_else(|| url.to_owned(), |rest| format!("/{}", rest.trim_start_matches('/')))
}

impl CheckContext<'_> {
    pub fn verify(&self, check: &Check) -> Verdict {
        let anchored = match &check.anchor {
            Some(anchor) if !self.past.placed => {
                let lost = |unmet| CheckFailure { message: format!("{ELSEWHERE}: it has no {anchor}"), ..unmet };
                self.some(anchor).map_err(lost)?;
                !self.page.is_an_error_page()
            }
            _ => false,
        };
        let facts = CheckContext { past: Past { placed: self.past.placed || anchored, ..self.past }, ..*self };
        if check.not { facts.refute(&check.expect) } else { facts.holds(&check.expect) }
    }

    /// Whether what a check is about is there, and is not as it says. Of several records or values, none may be.
    fn refute(&self, expect: &Expect) -> Verdict {
        let opposite = |verdict: Verdict| match verdict {
            Ok(()) => differs(false, || format!("`{expect}` holds, and should not")),
            Err(unmet) if unmet.differs => Ok(()),
            Err(unmet) => Err(unmet),
        };
        match expect {
            Expect::Labelled { head, scope, .. } | Expect::Amount { head, scope, .. } => {
                self.labelled(head, scope.as_ref(), |value| opposite(self.test_value(expect, value)))
            }
            Expect::Each { head, column, of } => self.none(&[vec![head.clone()]], column.as_slice(), of),
            Expect::Rows { head, columns, of, only: false, ordered: false } => self.none(head, columns, of),
            _ => opposite(self.holds(expect)),
        }
    }

    fn test_value(&self, expect: &Expect, value: &str) -> Verdict {
        match expect {
            Expect::Labelled { head, is, is_not, .. } => self.compare(&shown(head), value, is, is_not, &None),
            Expect::Amount { head, above, at_least, below, at_most, .. } => {
                self.within(head, value, [above, at_least, below, at_most])
            }
            _ => Ok(()),
        }
    }

    pub fn holds(&self, expect: &Expect) -> Verdict {
        let page = self.page;
        match expect {
            Expect::Text { head, scope } => self.text(head, scope.as_ref()),
            Expect::NoText { head, scope, gone } => self.no_text(head, scope.as_ref(), *gone),
            Expect::Shows { head } => self.some(head).map(drop),
            Expect::Absent { head } => self.absent(head),
            Expect::Value { head, is, is_not, contains } => {
                let at = self.one(head)?;
                let verdict = self.compare(&head.to_string(), &page.value_of(at), is, is_not, contains);
                verdict.map_err(|unmet| CheckFailure { near: vec![at], ..unmet })
            }
            Expect::Labelled { head, scope, .. } | Expect::Amount { head, scope, .. } => {
                self.labelled(head, scope.as_ref(), |value| self.test_value(expect, value))
            }
            Expect::State { head, is, all } => {
                let nodes = if *all { self.some(head)? } else { vec![self.one(head)?] };
                let wrong: Vec<usize> = nodes.into_iter().filter(|&at| !page.shows_state(at, *is)).collect();
                let is_opposite = wrong.iter().all(|&at| page.shows_state(at, is.opposite()));
                self.blame(require(is_opposite, || format!("{head} does not say whether it is {is}")), wrong.clone())?;
                self.blame(differs(wrong.is_empty(), || format!("{head} is not {is}")), wrong)
            }
            Expect::Count { head, is: Some(0), .. } if head.part.is_named() => self.absent(head),
            Expect::Count { head, is, at_least, at_most } => {
                let found = self.matches(head)?;
                let n = found.len();
                let holds = is.is_none_or(|is| n == is)
                    && at_least.is_none_or(|least| n >= least)
                    && at_most.is_none_or(|most| n <= most);
                let bounds = [("", is), ("at least ", at_least), ("at most ", at_most)];
                let expected: Vec<String> =
                    bounds.iter().filter_map(|(words, n)| Some(format!("{words}{}", (**n)?))).collect();
                self.blame(
                    differs(holds, || format!("found {n} of {head}, expected {}", expected.join(" and "))),
                    found,
                )
            }
            Expect::Rows { head, columns, of, only, ordered } => {
                let records = self.matches(of)?;
                self.blame(self.rows(head, columns, &records, *only, *ordered), records)
            }
            Expect::Each { head, column, of } => self.each(head, column.as_ref(), of),
            Expect::Sorted { head, of, descending } => self.sorted(head, of, *descending),
            Expect::Offers { head, list, absent } => {
                let (options, wanted) = (page.options(self.one(list)?), self.pattern(head)?);
                require(!options.is_empty(), || format!("{list} shows no options"))?;
                let offered = options.iter().any(|option| wanted.equals(option));
                differs(offered != *absent, || {
                    format!("{list} {} {}", if offered { "offers" } else { "does not offer" }, shown(head))
                })
            }
            Expect::Order { head, scope } => self.order(head, scope.as_ref()),
            Expect::Url { head } | Expect::NotUrl { head } => {
                let wanted = matches!(expect, Expect::Url { .. });
                let url = relative_url(&page.url, self.base_url);
                let message = || {
                    format!(
                        "the address is {url}, expected {}{}",
                        if wanted { "" } else { "anything but " },
                        head.source()
                    )
                };
                differs(self.is_at(head, &url)? == wanted, message)?;
                let status = page.status.filter(|&status| {
                    page.is_an_error_page() && !self.past.placed && !url.contains(&status.to_string())
                });
                status.map_or(Ok(()), |status| {
                    Err(format!("{url} answered {status}. If that is meant, claim it first").into())
                })
            }
            Expect::Title { head } => self.compare("the page's title", &page.title, &Some(head.clone()), &None, &None),
            Expect::Download { head, contains } => self.download(head, contains.as_ref()),
            Expect::Status { head } => {
                let status = page.status.unwrap_or_default();
                require(page.status.is_some(), || "the HTTP status is unknown".into())?;
                differs(page.status == Some(*head), || format!("the HTTP status is {status}, expected {head}"))
            }
            Expect::Header { head, contains, absent } => match page.headers.get(&head.to_lowercase()) {
                Some(_) if *absent => differs(false, || format!("the response has a {head} header")),
                Some(value) => self.compare(&format!("the {head} header"), value, &None, &None, contains),
                None if page.status.is_none() => Err("the response is unknown".to_owned().into()),
                None => differs(*absent, || format!("the response has no {head} header")),
            },
            Expect::AppState { head, is } => {
                let state = self.app_state.ok_or_else(|| "retake.yaml has no `state`".to_owned())?;
                let value = state.pointer(head).ok_or_else(|| format!("the app's state has no {head}"))?;
                let value = value.as_str().map_or_else(|| value.to_string(), String::from);
                self.compare(&format!("{head} in the app's state"), &value, &Some(is.clone()), &None, &None)
            }
            Expect::Description { head, contains } => {
                let at = self.one(head)?;
                let verdict = self.compare(
                    &format!("what is said of {head}"),
                    &page.description(at),
                    &None,
                    &None,
                    &Some(contains.clone()),
                );
                verdict.map_err(|unmet| CheckFailure { near: vec![at], ..unmet })
            }
            Expect::Attribute { head, of, is, contains } => self.attribute(head, of, is, contains),
            Expect::Clipboard { head } => {
                let copied = self.activity.clipboard.as_deref();
                differs(copied.is_some(), || "nothing has been copied".into())?;
                self.compare("the clipboard", copied.unwrap_or_default(), &None, &None, &Some(head.clone()))
            }
            Expect::Changed { head, by, from } => self.changed(head, by, from),
            Expect::Same { head, other } => {
                self.compare(&shown(head), &head.expand(self.memory)?, &Some(other.clone()), &None, &None)
            }
        }
    }

    pub(super) fn pattern(&self, template: &Template) -> Verdict<Pattern> {
        Ok(template.pattern(self.memory)?)
    }

    pub(super) fn finder(&self) -> Finder<'_> {
        Finder::visible(self.page, self.memory)
    }

    /// Lists these nodes as what was found instead.
    pub(super) fn blame<T>(&self, verdict: Verdict<T>, near: Vec<usize>) -> Verdict<T> {
        let found = || near.iter().take(8).map(|&at| self.page.label(at)).collect();
        verdict.map_err(|unmet| CheckFailure { found: found(), near: near.iter().take(8).copied().collect(), ..unmet })
    }

    pub(super) fn some(&self, target: &Target) -> Verdict<Vec<usize>> {
        let found = self.finder().all(target)?;
        if found.is_empty() {
            self.blame(Err(format!("no {target} on the page").into()), self.finder().alike(target, 4))
        } else {
            Ok(found)
        }
    }

    fn one(&self, target: &Target) -> Verdict<usize> {
        match self.finder().one(target) {
            Ok(at) => Ok(at),
            Err(LocateError::Several(found)) => {
                self.blame(Err(format!("{} things match {target}", found.len()).into()), found)
            }
            Err(_) => self.some(target).map(|found| found[0]),
        }
    }

    /// A row that is named must be the only one so named.
    pub(super) fn scopes(&self, scope: Option<&Target>) -> Verdict<Vec<usize>> {
        let Some(scope) = scope else { return Ok(vec![0]) };
        let found = self.some(scope)?;
        let named_record = self.page.nodes[found[0]].is_record() && scope.part.is_named();
        if named_record { self.one(scope).map(|at| vec![at]) } else { Ok(found) }
    }

    /// Tests each value that has this label, of which there must be one at least.
    fn labelled(&self, label: &Template, scope: Option<&Target>, test: impl Fn(&str) -> Verdict) -> Verdict {
        let pattern = self.pattern(label)?;
        let values: Vec<_> = self.scopes(scope)?.into_iter().flat_map(|at| self.page.labelled(at, &pattern)).collect();
        require(!values.is_empty(), || format!("no value is labelled {} {}", shown(label), place(scope)))?;
        values
            .into_iter()
            .try_for_each(|(at, value)| test(&value).map_err(|unmet| CheckFailure { near: vec![at], ..unmet }))
    }

    /// `limits` are those of [`Expect::Amount`], in its order.
    fn within(&self, label: &Template, value: &str, limits: [&Option<Template>; 4]) -> Verdict {
        type Test = fn(Ordering) -> bool;
        let tests: [(&str, Test); 4] = [
            ("more than", Ordering::is_gt),
            ("at least", Ordering::is_ge),
            ("less than", Ordering::is_lt),
            ("at most", Ordering::is_le),
        ];
        for (limit, (words, test)) in limits.into_iter().zip(tests) {
            let Some(limit) = limit.as_ref().map(|limit| limit.expand(self.memory)).transpose()? else { continue };
            let message =
                || format!("{} is {}, expected {words} {limit}", shown(label), quote(&text::shorten(value, 200)));
            let order = self.page.notation().compare(value, (&limit, Notation::Point));
            require(order.is_some(), message)?;
            differs(order.is_some_and(test), message)?;
        }
        Ok(())
    }

    fn compare(
        &self,
        what: &str,
        value: &str,
        is: &Option<Template>,
        is_not: &Option<Template>,
        contains: &Option<Template>,
    ) -> Verdict {
        let tests = [("", is), ("anything but ", is_not), ("it to contain ", contains)];
        for (kind, (words, template)) in tests.into_iter().enumerate() {
            let Some(template) = template else { continue };
            let pattern = self.pattern(template)?;
            let holds = if kind == 2 {
                pattern.is_said_in(value)
            } else {
                pattern.equals_value(value, self.page.notation()) == (kind == 0)
            };
            let expected = quote(&template.expand(self.memory)?);
            differs(holds, || format!("{what} is {}, expected {words}{expected}", quote(&text::shorten(value, 200))))?;
        }
        Ok(())
    }

    /// What was shown since the last input and may have gone.
    pub fn passing(&self) -> impl Iterator<Item = &String> {
        let alerts = self.activity.alerts.iter().filter(|alert| alert.0 >= self.activity.inputs).map(|alert| &alert.1);
        self.page.flashes.iter().chain(alerts)
    }

    /// Whether it came and went as a toast does, and was not taken back.
    fn has_passed(&self, pattern: &Pattern) -> bool {
        // A typed text that came and went was most likely shown hopefully.
        let is_echo = self.past.typed.iter().any(|typed| pattern.equals(typed));
        let lines: Vec<&String> = self.passing().collect();
        let Some(at) = lines.iter().rposition(|line| pattern.is_said_in(line)).filter(|_| !is_echo) else {
            return self.page.withdrawn.iter().any(|line| pattern.is_said_in(line) && tone::is_progress(line));
        };
        let complained = || {
            let shown = self.past.before.and_then(|before| diff::complaint(before, self.page, self.past.typed));
            shown.is_some() || lines[at + 1..].iter().any(|line| tone::complains(line))
        };
        tone::complains(lines[at]) || tone::is_progress(lines[at]) || !complained()
    }

    /// A node's text, less what only happens to have these words: a price that is struck out, an error that repeats
    /// what was typed, and a menu entry that was there before.
    fn evidence(&self, scope: usize, pattern: &Pattern, is_scoped: bool) -> String {
        let page = self.page;
        let is_echo = self.past.typed.iter().any(|typed| pattern.equals(typed));
        let is_outcome = matches!(pattern, Pattern::Exact(words) if tone::confirms(words));
        let is_old_entry = |at: usize| {
            let control = page
                .enclosing(at, Node::is_pressable)
                .filter(|&control| page.is_chrome(control) || page.destination(control).is_some());
            control.zip(self.past.before).is_some_and(|(control, before)| {
                before
                    .all(0, |old| old.role == page.nodes[control].role && old.name == page.nodes[control].name)
                    .next()
                    .is_some()
            })
        };
        let repeats_it = |at: usize| {
            let start =
                (0..=at).rev().find(|&run| page.nodes[run].is_text() && page.nodes[run].is(Flag::Break)).unwrap_or(at);
            let line = diff::read(page, at, text::fold(&page.line_from(start)), true);
            let rest = pattern.spans(&line.text).first().map(|span| line.text.replace(&line.text[span.clone()], " "));
            rest.is_some_and(|rest| {
                line.banner && rest.contains(char::is_alphabetic) && diff::read(page, at, rest, true).complains
            })
        };
        let is_void = |at: usize| {
            let run = &page.nodes[at];
            run.is(Flag::Struck) && text::amount(&run.name).is_some()
                || !is_scoped
                    && (is_outcome && is_old_entry(at) || is_echo && pattern.is_said_in(&run.name) && repeats_it(at))
        };
        page.lines_but(scope, is_void).into_iter().map(|line| line.1).collect::<Vec<_>>().join("\n")
    }

    fn attribute(&self, name: &str, of: &Target, is: &Option<Template>, contains: &Option<Template>) -> Verdict {
        let node = &self.page.nodes[self.one(of)?];
        let (name, what) = (name.to_lowercase(), format!("the {name} of {of}"));
        let value = node.attributes.get(&name);
        differs(value.is_some(), || format!("{of} has no {name}"))?;
        let written = value.map_or("", String::as_str);
        match (name.as_str(), &node.href) {
            ("class", _) if is.is_none() => {
                let wanted = contains.as_ref().map(|words| words.expand(self.memory)).transpose()?.unwrap_or_default();
                let has = |class: &str| written.split_whitespace().any(|own| own == class);
                differs(wanted.split_whitespace().all(has), || {
                    format!("{what} is {}, expected it to have {}", quote(written), quote(&wanted))
                })
            }
            // A link's address may be given as it is written, from `base_url` on, or whole.
            ("href", Some(whole)) => {
                let test = |address: &str| self.compare(&what, address, is, &None, contains);
                test(written).or_else(|_| test(whole)).or_else(|_| test(&relative_url(whole, self.base_url)))
            }
            _ => self.compare(&what, written, is, &None, contains),
        }
    }

    fn changed(&self, name: &str, by: &Template, from: &Source) -> Verdict {
        let (then, now) = (Template::slot(name).expand(self.memory)?, self.finder().read(from)?);
        if now == "0" && from.count.is_some() {
            self.is_a_place()?;
        }
        let number = |text: &str, notation: Notation| {
            notation.quantity(text).map(|it| it.1).ok_or_else(|| format!("{} is not a number", quote(text)))
        };
        let change = number(&now, self.page.notation())? - number(&then, self.page.notation())?;
        let by = by.expand(self.memory)?;
        let holds = match text::fold(&by).as_str() {
            "up" => change > 0.0,
            "down" => change < 0.0,
            amount => (change - number(amount, Notation::Point)?).abs() < 1e-6,
        };
        differs(holds, || format!("\"{name}\" went from {then} to {now}, expected a change of {by}"))
    }

    fn text(&self, wanted: &Template, scope: Option<&Target>) -> Verdict {
        let pattern = self.pattern(wanted)?;
        let fleeting = scope.is_none_or(|scope| matches!(scope.part.role.as_str(), "status" | "alert"));
        if fleeting && self.has_passed(&pattern) {
            return Ok(());
        }
        let scopes = self.scopes(scope)?;
        if scopes.iter().any(|&at| pattern.is_said_in(&self.evidence(at, &pattern, scope.is_some()))) {
            return Ok(());
        }
        let plain = text::fold(&wanted.expand(self.memory)?);
        let mut lines: Vec<_> = scopes
            .iter()
            .flat_map(|&at| self.page.lines(at))
            .map(|(at, line)| {
                let announced =
                    self.page.enclosing(at, |node| matches!(node.role.as_str(), "alert" | "status")).is_some();
                (
                    strsim::sorensen_dice(&plain, &text::fold(&line))
                        + if announced || scope.is_some() { 0.3 } else { 0.0 },
                    at,
                    line,
                )
            })
            .filter(|line| line.0 >= 0.3)
            .collect();
        lines.sort_by(|a, b| b.0.total_cmp(&a.0));
        lines.truncate(4);
        Err(CheckFailure {
            message: format!("{} is not shown {}", shown(wanted), place(scope)),
            found: lines.iter().map(|line| quote(&text::shorten(&line.2, 160))).collect(),
            near: lines.iter().map(|line| line.1).collect(),
            differs: true,
        })
    }

    fn order(&self, texts: &[Template], scope: Option<&Target>) -> Verdict {
        let all: Vec<String> = self.scopes(scope)?.into_iter().map(|at| self.page.text(at)).collect();
        let folded = text::fold_lines(&all.join("\n"));
        let mut places = Vec::new();
        for wanted in texts {
            let first = self.pattern(wanted)?.spans(&folded).first().map(|span| span.start);
            places.push(first.ok_or_else(|| format!("{} is not shown {}", shown(wanted), place(scope)))?);
        }
        let wrong = places.windows(2).position(|pair| pair[0] >= pair[1]);
        wrong.map_or(Ok(()), |at| {
            differs(false, || format!("{} does not come before {}", shown(&texts[at]), shown(&texts[at + 1])))
        })
    }

    fn is_at(&self, wanted: &Template, url: &str) -> Verdict<bool> {
        let source = wanted.source().replace("{#}", "");
        let ignored: Vec<char> =
            ['?', '#'].into_iter().filter(|mark| !source.contains(*mark) && !source.contains("{*}")).collect();
        let url = percent_encoding::percent_decode_str(url.split(ignored.as_slice()).next().unwrap_or(url))
            .decode_utf8_lossy();
        let pattern = self.pattern(wanted)?;
        let same = |url: &str| matches!(&pattern, Pattern::Exact(exact) if exact.trim_end_matches('/') == text::fold(url).trim_end_matches('/'));
        Ok(same(&url) || (matches!(pattern, Pattern::Wild { .. }) && pattern.equals(&url)))
    }

    fn download(&self, name: &Template, contains: Option<&Template>) -> Verdict {
        let pattern = self.pattern(name)?;
        let complete = || self.activity.downloads.iter().filter(|file| file.complete);
        let file = complete().rfind(|file| pattern.equals(&file.name)).ok_or_else(|| CheckFailure {
            message: format!("no file {} was downloaded", shown(name)),
            found: complete().map(|file| quote(&file.name)).collect(),
            near: Vec::new(),
            differs: contains.is_none(),
        })?;
        let Some(wanted) = contains else { return Ok(()) };
        let path = file.path.as_ref().ok_or_else(|| "a remote browser's downloads cannot be read".to_owned())?;
        let bytes = std::fs::read(path).map_err(|error| format!("could not read {}: {error}", file.name))?;
        // In a CSV file, a comma between digits parts two numbers.
        let (pattern, content) = (self.pattern(wanted)?, String::from_utf8_lossy(&bytes));
        let holds = pattern.is_said_in(&content) || pattern.is_said_in(&content.replace(',', "\n"));
        differs(holds, || format!("{} does not contain {}", file.name, shown(wanted)))
    }
}
