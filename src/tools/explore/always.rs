//! The claims under `explore.always`. Each is compiled once, on the first page where it holds.

use std::{cmp::Ordering, sync::LazyLock, time::Duration};

use regex::Regex;

use crate::{
    agent::{Agent, turns},
    decide::phrase::{self, Clause},
    event::Failure,
    page::{Check, Expect, Finder, Node, Pattern, Snapshot, text},
    project::suite::{Step, StepKind},
    replay::{Entry, ScenarioRun, expect},
};

/// A claim that did not hold.
pub(super) struct Breach {
    pub claim: String,
    pub why: String,
    /// A step that fails for it.
    pub step: String,
    /// The number of the action that led to the page.
    pub after: usize,
    /// A model tied the claim to the page's words.
    pub judged: bool,
}

enum Test {
    /// With whether any page has had its label.
    Bound(Bound, bool),
    Checks(Vec<Check>),
    /// With the last reason why it could not be compiled.
    Unread(String),
}

pub(super) struct Always(Vec<(String, Test)>);

/// "The total is never negative", "the stock is at most 50".
#[derive(Debug, PartialEq)]
struct Bound {
    label: String,
    limit: f64,
    /// How a value may compare with the limit.
    allows: Vec<Ordering>,
}

static BOUND: LazyLock<Regex> = LazyLock::new(|| {
    let helper = "(?:(?:is|are|should|must|can|may|be|go|goes|stays?|remains?|drops?|falls?|always) )*";
    let relation =
        "negative|positive|below|less than|under|above|more than|greater than|over|exceeds?|at least|at most";
    Regex::new(&format!(
        r#"^(?:the |my |every |each )?"?(.+?)"? {helper}(never |not )?{helper}({relation})(?: (\S+))?$"#
    ))
    .expect("the pattern is fixed")
});

impl Bound {
    fn parse(claim: &str) -> Option<Self> {
        use Ordering::{Equal, Greater, Less};
        let folded = text::fold(claim);
        let found = BOUND.captures(folded.trim_end_matches('.'))?;
        let stated: &[_] = match &found[3] {
            "negative" | "below" | "less than" | "under" => &[Less],
            "at least" => &[Equal, Greater],
            "at most" => &[Less, Equal],
            _ => &[Greater],
        };
        let limit = match found.get(4).map(|limit| limit.as_str().trim_matches('"')) {
            None if found[3].ends_with("tive") => 0.0,
            Some("zero") => 0.0,
            limit => text::amount(limit?)?.1,
        };
        let allows = [Less, Equal, Greater].into_iter().filter(|way| stated.contains(way) == found.get(2).is_none());
        Some(Self { label: found[1].into(), limit, allows: allows.collect() })
    }

    /// The values that a page shows under the label. A field may only hold what a probe typed.
    fn values(&self, page: &Snapshot) -> Vec<String> {
        let shown = page.labelled(0, &Pattern::Exact(self.label.clone())).into_iter();
        shown.filter(|(at, _)| page.all(*at, Node::is_field).next().is_none()).map(|found| found.1).collect()
    }

    fn excludes(&self, value: &str) -> bool {
        let way = text::amount(&text::fold(value)).and_then(|amount| amount.1.partial_cmp(&self.limit));
        way.is_some_and(|way| !self.allows.contains(&way))
    }
}

#[derive(Debug, thiserror::Error)]
#[error("`{0}`, under explore.always, is an action and not a claim")]
pub(super) struct NotAClaim(String);

impl Always {
    pub fn new(claims: &[String]) -> Result<Self, NotAClaim> {
        let read = |claim: &String| {
            let claim = claim.strip_prefix("Then ").unwrap_or(claim).trim();
            let acts = || phrase::parse(claim, StepKind::Outcome).iter().any(|it| matches!(it, Clause::Act { .. }));
            match Bound::parse(claim) {
                Some(bound) => Ok((claim.into(), Test::Bound(bound, false))),
                None if acts() => Err(NotAClaim(claim.into())),
                None => Ok((claim.into(), Test::Unread(String::new()))),
            }
        };
        claims.iter().map(read).collect::<Result<_, _>>().map(Self)
    }

    /// A note for each claim that says nothing of any page so far.
    pub fn unread(&self) -> Vec<String> {
        let note = |(claim, test): &(String, Test)| match test {
            Test::Unread(why) => Some(format!("`{claim}` is not checked: it held on no page of the scenarios ({why})")),
            Test::Bound(bound, false) => {
                Some(format!("`{claim}`: no page of the scenarios has a value labelled \"{}\"", bound.label))
            }
            _ => None,
        };
        self.0.iter().filter_map(note).collect()
    }

    /// With an agent, claims that are not compiled yet are tried on this page.
    pub async fn breaches(
        &mut self,
        run: &mut ScenarioRun<'_>,
        page: &Snapshot,
        after: usize,
        mut agent: Option<&mut Agent<'_>>,
    ) -> Result<Vec<Breach>, Failure> {
        let mut found = Vec::new();
        for (claim, test) in &mut self.0 {
            let breach = |why, step, judged| Breach { claim: claim.clone(), why, step, after, judged };
            match (&mut *test, &mut agent) {
                (Test::Bound(bound, met), _) => {
                    let values = bound.values(page);
                    *met |= !values.is_empty();
                    let outlier = values.iter().find(|value| bound.excludes(value));
                    found.extend(
                        outlier.map(|it| breach(format!("it is {it}"), format!("I should not see \"{it}\""), false)),
                    );
                }
                (Test::Checks(checks), _) => {
                    for check in checks {
                        if applies(&check.expect, page, run)
                            && let Err(unmet) = expect::verify(run, check, page).await?
                        {
                            found.push(breach(unmet.message, claim.clone(), check.judged));
                        }
                    }
                }
                (Test::Unread(_), Some(agent)) => *test = compile(agent, run, claim).await,
                (Test::Unread(_), None) => {}
            }
        }
        Ok(found)
    }
}

async fn compile(agent: &mut Agent<'_>, run: &mut ScenarioRun<'_>, claim: &str) -> Test {
    let step = Step { keyword: "Then".into(), kind: StepKind::Outcome, text: claim.into(), ..Step::default() };
    let (from, patience) = (run.journal.len(), std::mem::replace(&mut run.patience, Duration::ZERO));
    let result = turns::step(agent, run, &step).await;
    run.patience = patience;
    let checks =
        run.journal.drain(from..).filter_map(|entry| if let Entry::Checked(it) = entry { Some(it) } else { None });
    result.map_or_else(|failure| Test::Unread(failure.message), |()| Test::Checks(checks.collect()))
}

/// A claim about a label, a field or a part of the page says nothing of pages without it.
fn applies(expect: &Expect, page: &Snapshot, run: &ScenarioRun<'_>) -> bool {
    let finder = Finder::visible(page, &run.memory);
    let labelled = match expect {
        Expect::Shows { .. } | Expect::Absent { .. } => return true,
        Expect::Labelled { head, .. } => {
            head.pattern(&run.memory).is_ok_and(|label| !page.labelled(0, &label).is_empty())
        }
        _ => true,
    };
    labelled && expect.target().is_none_or(|target| finder.all(target).is_ok_and(|found| !found.is_empty()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::page::sketch::sketch;

    #[test]
    fn a_bound_is_read_in_several_wordings() {
        let page = sketch("paragraph: Credit: -£5\nparagraph: Seats: 50");
        let breaks = |claim| {
            let bound = Bound::parse(claim).unwrap_or_else(|| panic!("{claim}"));
            bound.excludes(&bound.values(&page)[0])
        };
        for claim in ["the credit is never negative", "My \"Credit\" never goes below zero", "credit is at least £0"] {
            assert!(breaks(claim), "{claim}");
        }
        assert!(!breaks("the seats must not exceed 50"));
        assert!(breaks("the seats are under 50"));
        assert_eq!(Bound::parse("the game is not over"), None);
    }
}
