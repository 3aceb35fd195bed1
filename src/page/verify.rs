//! Evaluates a check against what was observed.

use std::cmp::Ordering;

use serde_json::Value;
use url::Url;

use super::{Activity, Expect, Finder, Memory, Miss, Pattern, Snapshot, Target, Template, target::quote, text};

/// All that a check may look at.
#[derive(Clone, Copy)]
pub(crate) struct Facts<'a> {
    pub page: &'a Snapshot,
    pub memory: &'a Memory,
    pub activity: &'a Activity,
    pub base_url: &'a Url,
    pub app_state: Option<&'a Value>,
    /// What the scenario has typed.
    pub typed: &'a [String],
}

/// Why a check does not hold.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Unmet {
    pub message: String,
    pub found: Vec<String>,
    /// The nodes that come closest.
    pub near: Vec<usize>,
}

impl From<String> for Unmet {
    fn from(message: String) -> Self {
        Self { message, ..Self::default() }
    }
}

pub(super) type Verdict<T = ()> = Result<T, Unmet>;

pub(super) fn require(holds: bool, message: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(message().into()) }
}

pub(super) fn shown(template: &Template) -> String {
    quote(template.source())
}

fn place(scope: Option<&Target>) -> String {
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

impl Expect {
    /// Whether it could hold of a page that is still changing, and then stop holding.
    pub fn needs_rest(&self) -> bool {
        match self {
            Self::Text { scope, .. } => scope.iter().flat_map(Target::parts).any(|part| part.position.is_some()),
            Self::Shows { head } => head.parts().any(|part| part.position.is_some()),
            Self::Title { .. }
            | Self::Download { .. }
            | Self::Status { .. }
            | Self::Header { .. }
            | Self::Same { .. } => false,
            _ => true,
        }
    }

    /// The node or scope that it is about.
    pub fn target(&self) -> Option<&Target> {
        match self {
            Self::Text { scope, .. }
            | Self::NoText { scope, .. }
            | Self::Labelled { scope, .. }
            | Self::Amount { scope, .. }
            | Self::Order { scope, .. } => scope.as_ref(),
            Self::Shows { head }
            | Self::Absent { head }
            | Self::Value { head, .. }
            | Self::State { head, .. }
            | Self::Count { head, .. } => Some(head),
            Self::Rows { of, .. } | Self::Each { of, .. } | Self::Sorted { of, .. } | Self::Offers { list: of, .. } => {
                Some(of)
            }
            _ => None,
        }
    }
}

impl Facts<'_> {
    pub fn verify(&self, expect: &Expect) -> Verdict {
        let page = self.page;
        match expect {
            Expect::Text { head, scope } => self.text(head, scope.as_ref()),
            Expect::NoText { head, scope, gone } => self.no_text(head, scope.as_ref(), *gone),
            Expect::Shows { head } => self.some(head).map(drop),
            Expect::Absent { head } => {
                let found = self.matches(head)?;
                self.blame(require(found.is_empty(), || format!("{head} is there, and should not be")), found)
            }
            Expect::Value { head, is, is_not, contains } => {
                let at = self.one(head)?;
                let verdict = self.compare(&head.to_string(), &page.value_of(at), is, is_not, contains);
                verdict.map_err(|unmet| Unmet { near: vec![at], ..unmet })
            }
            Expect::Labelled { head, is, is_not, scope } => {
                self.labelled(head, scope.as_ref(), |value| self.compare(&shown(head), value, is, is_not, &None))
            }
            Expect::Amount { head, above, at_least, below, at_most, scope } => {
                self.labelled(head, scope.as_ref(), |value| self.within(head, value, [above, at_least, below, at_most]))
            }
            Expect::State { head, is, all } => {
                let nodes = if *all { self.some(head)? } else { vec![self.one(head)?] };
                let wrong: Vec<usize> = nodes.into_iter().filter(|&at| !page.is_in_state(at, *is)).collect();
                let message = || format!("{head} is not {}", format!("{is:?}").to_lowercase());
                self.blame(require(wrong.is_empty(), message), wrong)
            }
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
                    require(holds, || format!("found {n} of {head}, expected {}", expected.join(" and "))),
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
                let (options, wanted) = (&page.nodes[self.one(list)?].options, self.pattern(head)?);
                let offered = options.iter().any(|option| wanted.equals(&option.label));
                require(!options.is_empty() && offered != *absent, || {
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
                require(self.is_at(head, &url)? == wanted, message)
            }
            Expect::Title { head } => self.compare("the page's title", &page.title, &Some(head.clone()), &None, &None),
            Expect::Download { head, contains } => self.download(head, contains.as_ref()),
            Expect::Status { head } => {
                let status = page.status.map_or("unknown".into(), |status| status.to_string());
                require(page.status == Some(*head), || format!("the HTTP status is {status}, expected {head}"))
            }
            Expect::Header { head, contains, absent } => match page.headers.get(&head.to_lowercase()) {
                Some(_) if *absent => Err(format!("the response has a {head} header").into()),
                Some(value) => self.compare(&format!("the {head} header"), value, &None, &None, contains),
                None => require(*absent && page.status.is_some(), || format!("the response has no {head} header")),
            },
            Expect::AppState { head, is } => {
                let state = self.app_state.ok_or_else(|| "retake.yaml has no `state`".to_owned())?;
                let value = state.pointer(head).ok_or_else(|| format!("the app's state has no {head}"))?;
                let value = value.as_str().map_or_else(|| value.to_string(), String::from);
                self.compare(&format!("{head} in the app's state"), &value, &Some(is.clone()), &None, &None)
            }
            Expect::Same { head, other } => {
                self.compare(&shown(head), &head.expand(self.memory)?, &Some(other.clone()), &None, &None)
            }
        }
    }

    pub(super) fn pattern(&self, template: &Template) -> Verdict<Pattern> {
        Ok(template.pattern(self.memory)?)
    }

    fn finder(&self) -> Finder<'_> {
        Finder::visible(self.page, self.memory)
    }

    /// Lists these nodes as what was found instead.
    pub(super) fn blame<T>(&self, verdict: Verdict<T>, near: Vec<usize>) -> Verdict<T> {
        let found = || near.iter().take(8).map(|&at| self.page.label(at)).collect();
        verdict.map_err(|unmet| Unmet { found: found(), near: near.iter().take(8).copied().collect(), ..unmet })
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
            Err(Miss::Several(found)) => {
                self.blame(Err(format!("{} things match {target}", found.len()).into()), found)
            }
            Err(_) => self.some(target).map(|found| found[0]),
        }
    }

    /// The matches, of which there may be none as long as the scope is there.
    fn matches(&self, target: &Target) -> Verdict<Vec<usize>> {
        if let [first, outer @ ..] = target.scopes.as_slice() {
            self.some(&Target { part: first.clone(), scopes: outer.to_vec() })?;
        }
        self.is_a_page()?;
        Ok(self.finder().all(target)?)
    }

    /// Everything is absent from a blank page and from a server's error page.
    fn is_a_page(&self) -> Verdict {
        require(self.page.nodes.len() > 1, || "the page is blank".into())?;
        let status = self.page.status.unwrap_or(200);
        require(status < 500, || format!("the server answered {status}, so nothing can be said to be absent"))
    }

    /// A row that is named must be the only one so named.
    fn scopes(&self, scope: Option<&Target>) -> Verdict<Vec<usize>> {
        let Some(scope) = scope else { return Ok(vec![0]) };
        let found = self.some(scope)?;
        let named_record =
            self.page.nodes[found[0]].is_record() && !(scope.part.names.is_empty() && scope.part.with.is_empty());
        if named_record { self.one(scope).map(|at| vec![at]) } else { Ok(found) }
    }

    /// Tests each value that has this label, of which there must be one at least.
    fn labelled(&self, label: &Template, scope: Option<&Target>, test: impl Fn(&str) -> Verdict) -> Verdict {
        let pattern = self.pattern(label)?;
        let values: Vec<_> = self.scopes(scope)?.into_iter().flat_map(|at| self.page.labelled(at, &pattern)).collect();
        require(!values.is_empty(), || format!("no value is labelled {} {}", shown(label), place(scope)))?;
        values.into_iter().try_for_each(|(at, value)| test(&value).map_err(|unmet| Unmet { near: vec![at], ..unmet }))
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
            require(text::compare_amounts(value, &limit).is_some_and(test), message)?;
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
            let holds = if kind == 2 { pattern.is_said_in(value) } else { pattern.equals_value(value) == (kind == 0) };
            let expected = quote(&template.expand(self.memory)?);
            require(holds, || format!("{what} is {}, expected {words}{expected}", quote(&text::shorten(value, 200))))?;
        }
        Ok(())
    }

    /// What was shown since the last input and may have gone.
    pub fn passing(&self) -> impl Iterator<Item = &String> {
        let alerts = self.activity.alerts.iter().filter(|alert| alert.0 >= self.activity.inputs).map(|alert| &alert.1);
        self.page.flashes.iter().chain(alerts)
    }

    fn text(&self, wanted: &Template, scope: Option<&Target>) -> Verdict {
        let pattern = self.pattern(wanted)?;
        // A typed text that came and went was most likely shown hopefully, and then taken back.
        let echo = self.typed.iter().any(|typed| pattern.equals(typed));
        let fleeting = scope.is_none_or(|scope| matches!(scope.part.role.as_str(), "status" | "alert"));
        if fleeting && !echo && self.passing().any(|text| pattern.is_said_in(text)) {
            return Ok(());
        }
        let scopes = self.scopes(scope)?;
        if scopes.iter().any(|&at| pattern.is_said_in(&self.page.text(at))) {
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
        Err(Unmet {
            message: format!("{} is not shown {}", shown(wanted), place(scope)),
            found: lines.iter().map(|line| quote(&text::shorten(&line.2, 160))).collect(),
            near: lines.iter().map(|line| line.1).collect(),
        })
    }

    fn no_text(&self, unwanted: &Template, scope: Option<&Target>, gone: bool) -> Verdict {
        let pattern = self.pattern(unwanted)?;
        let says = |text: &str| !pattern.spans(&text::fold_lines(text)).is_empty();
        self.is_a_page()?;
        for at in self.scopes(scope)? {
            let lines = self.page.lines(at).into_iter().filter(|line| says(&line.1)).map(|line| line.0);
            let message = || format!("{} is shown {}, and should not be", shown(unwanted), place(scope));
            self.blame(require(!says(&self.page.text(at)), message), lines.collect())?;
        }
        let flashed = !gone && scope.is_none() && self.passing().any(|text| says(text));
        require(!flashed, || format!("{} was shown for a moment, and should not have been", shown(unwanted)))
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
            Err(format!("{} does not come before {}", shown(&texts[at]), shown(&texts[at + 1])).into())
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
        let file = complete().rfind(|file| pattern.equals(&file.name)).ok_or_else(|| Unmet {
            message: format!("no file {} was downloaded", shown(name)),
            found: complete().map(|file| quote(&file.name)).collect(),
            near: Vec::new(),
        })?;
        let Some(wanted) = contains else { return Ok(()) };
        let path = file.path.as_ref().ok_or_else(|| "a remote browser's downloads cannot be read".to_owned())?;
        let bytes = std::fs::read(path).map_err(|error| format!("could not read {}: {error}", file.name))?;
        // In a CSV file, a comma between digits parts two numbers.
        let (pattern, content) = (self.pattern(wanted)?, String::from_utf8_lossy(&bytes));
        let holds = pattern.is_said_in(&content) || pattern.is_said_in(&content.replace(',', "\n"));
        require(holds, || format!("{} does not contain {}", file.name, shown(wanted)))
    }
}
