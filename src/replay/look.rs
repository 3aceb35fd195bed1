//! How much of the page a line needs, and when the last reading of it still stands.

use std::{
    rc::Rc,
    time::{Duration, Instant},
};

use super::ScenarioRun;
use crate::{
    event::Failure,
    page::{Check, Expect, Part, Snapshot, SnapshotOptions, Target, Template},
};

/// How long a reading stands if the page tells of no change. Some changes, such as to a field's value, are never told.
const MOMENT: Duration = Duration::from_millis(50);

/// A reading of the page, which the lines that follow it share.
pub(super) struct Observation {
    pub page: Rc<Snapshot>,
    look: SnapshotOptions,
    taken: Instant,
    actor: usize,
    /// How many inputs had been sent.
    inputs: usize,
}

impl Observation {
    fn serves(&self, look: &SnapshotOptions) -> bool {
        let has_enough = !self.page.is_partial || self.look.focus == look.focus;
        has_enough && (&self.look.selector, &self.look.attributes) == (&look.selector, &look.attributes)
    }
}

/// The whole text if it is fixed, and else its longest word.
fn keyword(text: &Template) -> Option<String> {
    let plain = text.plain().to_lowercase();
    if plain.is_ascii() && !text.source().contains('{') {
        return Some(plain).filter(|plain| !plain.trim().is_empty());
    }
    plain.split_whitespace().filter(|word| word.is_ascii()).max_by_key(|word| word.len()).map(String::from)
}

/// Words of which each record that bears on this check mentions one. `None` if any record may: the check is about all
/// of them, or about what none shows, or finds its place by other records.
fn keywords(check: &Check) -> Option<Vec<String>> {
    let is_control = |target: &Target| {
        let roles = ["button", "link", "checkbox", "radio", "switch", "textbox", "searchbox", "spinbutton"];
        roles.contains(&target.part.role.as_str()) && target.part.is_named()
    };
    let texts = match &check.expect {
        _ if check.denies() || check.not || check.anchor.is_some() => return None,
        Expect::Text { head, .. } | Expect::Title { head } | Expect::Url { head } => vec![head],
        Expect::Shows { .. } => Vec::new(),
        Expect::Value { head, .. } | Expect::State { head, all: false, .. } if is_control(head) => Vec::new(),
        Expect::Labelled { scope: Some(row), .. } | Expect::Amount { scope: Some(row), .. }
            if row.part.role == "row" && row.part.is_named() =>
        {
            Vec::new()
        }
        _ => return None,
    };
    let parts: Vec<&Part> = check.expect.target().into_iter().flat_map(Target::parts).collect();
    let is_self_contained = |part: &&Part| {
        let is_placed = part.position.is_some() || part.near.is_some() || part.under.is_some();
        part.role != "css" && !is_placed && part.cells.is_empty()
    };
    // All that matters lies inside a named row, and a word such as "Paid" may be in every other.
    let row = parts.last().filter(|part| part.role == "row").and_then(|row| row.names.first());
    let names = parts.iter().filter_map(|part| part.names.iter().chain(&part.with).next());
    let words = row.map_or_else(|| texts.into_iter().chain(names).collect(), |row| vec![row]);
    parts.iter().all(is_self_contained).then(|| words.into_iter().map(keyword).collect())?
}

impl SnapshotOptions {
    /// No more than it takes to find this target.
    pub(crate) fn at(target: &Target) -> Self {
        let parts = target.parts().rev().filter(|part| part.role != "css");
        let texts = parts.flat_map(|part| part.names.iter().chain(&part.with).chain(&part.near));
        let counts = target.parts().any(|part| part.position.is_some());
        let focus = texts.take(1).filter_map(keyword).filter(|_| !counts).collect();
        Self { selector: target.selector(), focus, ..Self::default() }
    }

    /// All that it takes to evaluate these checks.
    pub(crate) fn for_checks<'a>(checks: impl IntoIterator<Item = &'a Check>) -> Self {
        let mut look = Self::default();
        for check in checks {
            look.selector = look.selector.or(check.expect.target().and_then(Target::selector));
            if let Expect::Attribute { head, .. } = &check.expect {
                look.attributes.push(head.to_lowercase());
            }
        }
        look
    }

    /// No more than it takes to show that a check holds. That it does not is only shown by the whole page.
    pub(super) fn to_confirm(check: &Check) -> Self {
        Self { focus: keywords(check).unwrap_or_default(), ..Self::for_checks([check]) }
    }
}

/// The page now: the last reading if that still stands, and else a new one.
pub(super) async fn look(run: &mut ScenarioRun<'_>, look: &SnapshotOptions) -> Result<Rc<Snapshot>, Failure> {
    let activity = run.driver().activity().await;
    let stands = |sight: &&Observation| {
        let is_current = (sight.actor, sight.inputs) == (run.turn, activity.inputs) && activity.is_unchanged;
        is_current && sight.taken.elapsed() < MOMENT && sight.serves(look)
    };
    if let Some(sight) = run.sight.as_ref().filter(stands) {
        return Ok(sight.page.clone());
    }
    let page = Rc::new(run.observe(look).await?);
    let (look, taken) = (look.clone(), Instant::now());
    run.sight = Some(Observation { page: page.clone(), look, taken, actor: run.turn, inputs: activity.inputs });
    Ok(page)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_check_that_one_record_can_prove_reads_part_of_a_page() {
        let cases: [(&str, &[&str]); 15] = [
            ("text: Parcel sent", &["parcel sent"]),
            ("text: 'Sent {#} parcels'", &["parcels"]),
            ("{text: Paid, in: list \"Bills\"}", &["paid", "bills"]),
            ("shows: button \"Send\" in row \"INV-10\"", &["inv-10"]),
            ("{labelled: Status, is: Paid, in: row \"INV-10\"}", &["inv-10"]),
            ("{state: checkbox \"Tea\", is: checked}", &["tea"]),
            ("{text: '{order}'}", &[]),
            ("{text: Paid, in: row number 50}", &[]),
            ("{text: Paid, in: row under \"March\"}", &[]),
            ("{labelled: Status, is: Paid}", &[]),
            ("{state: checkbox \"Tea\", is: checked, all: true}", &[]),
            ("{value: list \"Drinks\", is: Tea}", &[]),
            ("{count: row \"Paid\", is: 1}", &[]),
            ("no_text: Paid", &[]),
            ("absent: row \"INV-10\"", &[]),
        ];
        for (source, focus) in cases {
            assert_eq!(SnapshotOptions::to_confirm(&serde_yaml::from_str(source).unwrap()).focus, focus, "{source}");
        }
    }
}
