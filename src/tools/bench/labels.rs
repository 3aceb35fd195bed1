//! Whether a move does what a label says, though it may say so in another way.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::app::Case;
use crate::{
    decide::{
        Said,
        moves::{Move, Reader, Situation, terms_of},
    },
    page::{Check, Expect, Finder, Flag, Memory, Snapshot, State, Target, Template, text},
};

/// An action of a label or a tour.
pub(super) struct Wanted {
    entry: Value,
    kind: String,
    pub at: Option<usize>,
    also: Vec<usize>,
    pub value: Option<String>,
}

fn node(written: &str, page: &Snapshot) -> Option<usize> {
    let reference = written.strip_prefix('e').and_then(|number| number.parse().ok());
    let found = || Finder::usable(page, &Memory::default()).one(&written.parse::<Target>().ok()?).ok();
    reference.or_else(found).filter(|&at| at < page.nodes.len())
}

impl Wanted {
    pub fn new(entry: &Value, page: &Snapshot, also: &[String]) -> Self {
        let (kind, head) =
            entry.as_object().and_then(|fields| fields.iter().next()).map(|(kind, head)| (kind.clone(), head)).unzip();
        let (kind, head) = (kind.unwrap_or_default(), head.and_then(Value::as_str).unwrap_or_default());
        let has_target = !matches!(&*kind, "open" | "go" | "press" | "type");
        let at = if has_target { node(head, page) } else { entry["on"].as_str().and_then(|on| node(on, page)) };
        let given =
            [&entry["with"], &entry["options"][0], &entry["files"][0]].into_iter().find(|value| !value.is_null());
        let value = given.map(|value| value.as_str().map_or_else(|| value.to_string(), String::from));
        let also = also.iter().filter_map(|other| node(other, page)).collect();
        Self { entry: entry.clone(), kind, at, also, value: value.or((!has_target).then(|| head.to_owned())) }
    }

    pub fn is_an_entry(&self) -> bool {
        matches!(&*self.kind, "fill" | "select" | "check" | "uncheck")
    }

    /// With a target in the place of its reference.
    pub fn written(&self, page: &Snapshot) -> Value {
        let mut entry = self.entry.clone();
        let key = if entry.get("on").is_some() { "on" } else { &self.kind };
        self.at.into_iter().for_each(|at| entry[key] = json!(page.nodes[at].role));
        entry
    }

    pub fn is_met_by(&self, one: &Move, page: &Snapshot, has_typed: bool) -> bool {
        let Some(entry) = one.reply["do"].get(0) else { return false };
        let other = Self::new(entry, page, &[]);
        let is_same = |a: usize, b: usize| {
            let holds = |outer: usize, inner: usize| {
                page.contains(outer, inner)
                    && (!page.nodes[outer].is_control() || !page.nodes[inner].is_control())
                    && (page.all(outer, |node| node.is_control()).count() <= 1 || self.kind == "hover")
            };
            a == b || page.same_link(a, b) || holds(a, b) || holds(b, a)
        };
        let is_there = other.at.is_some_and(|at| self.at.iter().chain(&self.also).any(|&own| is_same(own, at)));
        let gesture = |wanted: &Self| match (&*wanted.kind, wanted.at.map(|at| &page.nodes[at])) {
            ("click", Some(node)) if node.is_toggle() => {
                if node.is(Flag::Checked) && node.role != "radio" { "uncheck" } else { "check" }.to_owned()
            }
            ("expand" | "collapse", _) => "click".to_owned(),
            (kind, _) => kind.to_owned(),
        };
        let submits = |wanted: &Self| {
            wanted.kind == "press" && wanted.value.as_deref() == Some("Enter")
                || wanted.kind == "click"
                    && wanted.at.is_some_and(|at| {
                        page.nodes[at].is(Flag::Submit)
                            && page.enclosing(at, |node| node.role == "form" || node.role == "search").is_some_and(
                                |form| {
                                    page.all(form, |node| node.is(Flag::Submit)).next() == Some(at)
                                        && page.all(form, |node| node.is(Flag::Focused)).next().is_some()
                                },
                            )
                    })
        };
        let value = |wanted: &Self| wanted.value.as_deref().map(|value| text::fold(&value.replace("{{", "{")));
        let needs_no_node = other.at.is_none() && matches!(&*self.kind, "open" | "go" | "press");
        gesture(self) == gesture(&other) && value(self) == value(&other) && (is_there || needs_no_node)
            || has_typed && submits(self) && submits(&other)
    }
}

/// The step's terms that these checks have as their values, and those that they have at all.
fn covered(checks: &[Check], said: &HashSet<String>) -> [HashSet<String>; 2] {
    let own = |texts: Vec<&Template>| {
        texts
            .into_iter()
            .flat_map(|text| terms_of(&text.plain()).iter().map(|term| term.0.clone()).collect::<Vec<_>>())
            .filter(|term| said.contains(term))
            .collect::<HashSet<_>>()
    };
    let values = own(checks.iter().flat_map(|check| check.expect.expected()).collect());
    let places = checks.iter().flat_map(|check| {
        let parts = check.expect.target().into_iter().flat_map(Target::parts);
        parts.flat_map(|part| part.texts()).chain(check.expect.labels())
    });
    let all = &own(places.collect()) | &values;
    [values, all]
}

/// Checks of one family can say the same thing.
fn family(check: &Check) -> String {
    let is_named = |target: &Target| target.part.is_named();
    match &check.expect {
        Expect::Shows { head } | Expect::Absent { head } if !head.part.cells.is_empty() => "value".into(),
        Expect::Count { head, is: Some(0), .. } if is_named(head) => "presence".into(),
        Expect::Text { .. } | Expect::NoText { .. } | Expect::Shows { .. } | Expect::Absent { .. } => "presence".into(),
        Expect::Rows { only: false, ordered: false, columns, .. } => {
            if columns.is_empty() { "presence" } else { "value" }.into()
        }
        Expect::Labelled { .. } | Expect::Value { .. } => "value".into(),
        Expect::Rows { ordered: true, .. } | Expect::Order { .. } => "order".into(),
        Expect::Rows { .. } | Expect::Each { .. } => "all".into(),
        Expect::State { is: State::Selected, .. } => "checked".into(),
        Expect::State { is: State::Unselected, .. } => "unchecked".into(),
        Expect::State { is, .. } => is.to_string(),
        other => other.to_string().split(' ').next().unwrap_or_default().into(),
    }
}

/// The terms of a claim, and those of them that it gives letter for letter.
struct Words {
    all: HashSet<String>,
    items: HashSet<String>,
}

impl Words {
    fn of(said: &Said) -> Self {
        let telling =
            |text: &str| terms_of(text).iter().filter(|term| !term.1).map(|term| term.0.clone()).collect::<Vec<_>>();
        Self {
            all: telling(&said.whole).into_iter().collect(),
            items: said.items.iter().flat_map(|item| telling(&item.text)).collect(),
        }
    }

    /// How far checks that come out right are from the label's, unless they are about something else.
    fn distance(&self, checks: &[Check], label: &[Check], holds: bool) -> Option<usize> {
        let ([_, needed], [values, all]) = (covered(label, &self.all), covered(checks, &self.all));
        let missing: Vec<&String> = needed.difference(&all).collect();
        let misses_an_item = missing.iter().any(|term| self.items.contains(*term));
        let (own, wanted) = (&checks[0], label.first()?);
        let is_alike = label.iter().any(|wanted| family(wanted) == family(own));
        // What is not found may be missing for any reason, so it has to be just what the label looks for.
        let is_found =
            holds != own.denies() && !matches!(own.expect, Expect::Count { is: Some(0), .. } | Expect::State { .. });
        let is_bare = matches!(own.expect, Expect::Text { scope: None, .. } | Expect::NoText { scope: None, .. });
        let has_figure = own.expect.expected().iter().any(|text| text.plain().contains(|c: char| c.is_ascii_digit()));
        let may_stand_in = match (&*family(wanted), &*family(own)) {
            ("value" | "description", "presence") => !values.is_empty() && (!is_bare || missing.is_empty()),
            ("count", "presence") => has_figure || is_found && needed.is_empty(),
            ("presence", "value" | "description" | "count")
            | ("title" | "url", "presence")
            | ("presence" | "url", "title") => true,
            ("presence", "enabled" | "checked") | ("enabled" | "disabled", "presence") => {
                own.denies() == wanted.denies() && own.denies()
            }
            _ => false,
        };
        let is_exact = own.denies() == wanted.denies() && values.is_subset(&needed) && missing.is_empty();
        let is_sound =
            (is_alike || may_stand_in) && if is_found { missing.len() <= 1 && !misses_an_item } else { is_exact };
        is_sound.then_some(2 * missing.len() + usize::from(!is_alike))
    }
}

/// The moves whose checks come out as the label does, and are the nearest to its own.
pub(super) fn right_checks(situation: &Situation, case: &Case, moves: &[Move]) -> Vec<bool> {
    let (reader, holds) = (Reader::new(situation), case.holds == Some(true));
    let label = reader.checks(&json!({ "expect": case.expect })).unwrap_or_default();
    let words = Words::of(situation.audit.said);
    let counted = |checks: &[Check]| match &checks.first()?.expect {
        Expect::Count { head, .. } => {
            Finder::visible(situation.facts.page, situation.facts.memory).all(head).ok().map(|all| all.len())
        }
        _ => None,
    };
    let near = |one: &Move| {
        let checks = reader.checks(&one.reply)?;
        let counts_others = counted(&checks).zip(counted(&label)).is_some_and(|(own, wanted)| own != wanted);
        words.distance(&checks, &label, holds).filter(|_| !counts_others && reader.hold(&checks) == holds)
    };
    let distances: Vec<Option<usize>> = moves.iter().map(near).collect();
    let least = distances.iter().flatten().min();
    distances.iter().map(|own| own.is_some() && own.as_ref() == least).collect()
}
