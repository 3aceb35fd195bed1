//! The owner's words to directives. What is not understood is refused, never guessed at.

use std::sync::LazyLock;

use regex::Regex;

use crate::{
    decide::phrase,
    page::text,
    project::suite::{Scenario, Step},
};

const FORMS: &str =
    "say \"keep …\", \"test without … first\", \"use \"new\" instead of \"old\"\", \"check that …\" or \"stop\"";

#[derive(Debug, PartialEq, thiserror::Error)]
pub(super) enum Unclear {
    #[error("{FORMS}")]
    Empty,
    #[error("\"{0}\" is not understood; {FORMS}")]
    Clause(String),
    #[error("no step mentions \"{0}\"; use its words, or say \"step 3\"")]
    NoSuchStep(String),
    #[error("no step says \"{0}\"")]
    NoSuchValue(String),
    #[error("the scenario has no steps")]
    NoSteps,
    #[error(transparent)]
    TooLong(#[from] regex::Error),
}

/// Words of an instruction that point at no step.
const FILLER: &str = "same step steps first next fixed unchanged please option selected chosen out in";

#[derive(Debug, PartialEq)]
pub(super) enum Directive {
    /// Never leave these steps out.
    Keep(Vec<usize>),
    /// Run a trial without these steps next.
    Without(Vec<usize>),
    Stop,
    /// Another question: this scenario.
    Ask(Scenario),
}

fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?i)^(?:(?:please|now|and|then|but|first|next),? )*{source}$")).expect("a valid pattern")
}

static STOP: LazyLock<Regex> = LazyLock::new(|| pattern("(?:stop|finish|conclude|enough)(?: now| here)?"));
static KEEP: LazyLock<Regex> = LazyLock::new(|| {
    pattern("(?:keep|hold|pin|use the same|(?:do not|don't|never) (?:change|remove|drop|skip|leave out|touch)) (.+)")
});
static WITHOUT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "(?:(?:(?:test|try|run|start|check)(?: it| again| first)? )?(?:without|with no)|leave out|skip|drop|omit|remove) (.+)",
    )
});
static SWAP: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    [
        pattern("(?:use|try|test|choose)(?: with)? (?<new>.+) (?:instead of|rather than|in place of) (?<old>.+)"),
        pattern("(?:replace|change|swap) (?<old>.+?) (?:with|to|for|by) (?<new>.+)"),
    ]
});
static CLAIM: LazyLock<Regex> = LazyLock::new(|| {
    pattern("(?:instead,? )?(?:check|claim|expect|ask)(?: instead)? (?:that|whether) (.+?)(?:,? instead)?")
});
/// A clause ends at a semicolon, a full stop or a joining word before another verb, outside quotes.
static BREAK: LazyLock<Regex> = LazyLock::new(|| {
    let joined = r"(?:,? (?:and|but|then)|,) (?<verb>(?:keep|test|try|skip|use|check|leave out) )";
    Regex::new(&format!(r#"(?i)"[^"]*"|(?<end>;|\.(?:\s|$)|{joined})"#)).expect("a valid pattern")
});

fn clauses(instruction: &str) -> Vec<&str> {
    let (mut found, mut from) = (Vec::new(), 0);
    for parts in BREAK.captures_iter(instruction) {
        let Some(end) = parts.name("end") else { continue };
        found.push(instruction[from..end.start()].trim());
        from = parts.name("verb").map_or(end.end(), |verb| verb.start());
    }
    found.push(instruction[from..].trim());
    found.retain(|clause| !clause.is_empty());
    found
}

pub(crate) fn is_stop(instruction: &str) -> bool {
    clauses(instruction).into_iter().any(|clause| STOP.is_match(clause))
}

/// All of an instruction's directives, or why none is followed. `claim` is the failing step, if known.
pub(super) fn parse(instruction: &str, scenario: &Scenario, claim: Option<usize>) -> Result<Vec<Directive>, Unclear> {
    let (mut scenario, mut directives) = (scenario.clone(), Vec::new());
    for clause in clauses(instruction) {
        let directive = directive(clause, &scenario, claim)?;
        if let Directive::Ask(next) = &directive {
            scenario = next.clone();
        }
        directives.push(directive);
    }
    if directives.is_empty() { Err(Unclear::Empty) } else { Ok(directives) }
}

fn directive(clause: &str, scenario: &Scenario, claim: Option<usize>) -> Result<Directive, Unclear> {
    let steps = |words: &str| match steps_named(words, &scenario.steps) {
        found if found.is_empty() => Err(Unclear::NoSuchStep(words.to_string())),
        found => Ok(found),
    };
    if STOP.is_match(clause) {
        Ok(Directive::Stop)
    } else if let Some(parts) = SWAP.iter().find_map(|swap| swap.captures(clause)) {
        swap(scenario, parts["old"].trim_matches('"'), parts["new"].trim_matches('"')).map(Directive::Ask)
    } else if let Some(parts) = KEEP.captures(clause) {
        // What no step mentions is never varied, so it is kept already.
        Ok(Directive::Keep(steps_named(&parts[1], &scenario.steps)))
    } else if let Some(parts) = WITHOUT.captures(clause) {
        steps(&parts[1]).map(Directive::Without)
    } else if let Some(parts) = CLAIM.captures(clause) {
        let mut scenario = scenario.clone();
        scenario.steps.truncate(claim.map_or(usize::MAX, |claim| claim + 1));
        let last = scenario.steps.last_mut().ok_or(Unclear::NoSteps)?;
        *last = Step { text: parts[1].into(), doc_string: None, table: None, ..last.clone() };
        Ok(Directive::Ask(scenario))
    } else {
        Err(Unclear::Clause(clause.into()))
    }
}

fn swap(scenario: &Scenario, old: &str, new: &str) -> Result<Scenario, Unclear> {
    let finder = Regex::new(&format!("(?i){}", regex::escape(old)))?;
    let mut changed = scenario.clone();
    for step in &mut changed.steps {
        for words in std::iter::once(&mut step.text).chain(step.table.iter_mut().flatten().flatten()) {
            let spans = finder.find_iter(words).map(|found| found.range());
            let spans: Vec<_> = spans.filter(|span| !span.is_empty() && text::is_whole(words, span)).collect();
            spans.into_iter().rev().for_each(|span| words.replace_range(span, new));
        }
    }
    if changed == *scenario { Err(Unclear::NoSuchValue(old.into())) } else { Ok(changed) }
}

/// For each thing in a list such as "the seat and step 4", the steps that have the most of its words.
fn steps_named(words: &str, steps: &[Step]) -> Vec<usize> {
    let filler = phrase::terms(FILLER);
    let own: Vec<_> = steps.iter().map(|step| phrase::terms(&super::lab::words(step))).collect();
    let mut found = Vec::new();
    for thing in words.split(',').flat_map(|part| part.split(" and ")).flat_map(|part| part.split(" or ")) {
        let thing = thing.trim().to_lowercase();
        let number = thing.strip_prefix("step").and_then(|rest| rest.trim_start_matches('s').split_whitespace().next());
        if let Ok(number) = number.unwrap_or(&thing).parse::<usize>()
            && (1..=steps.len()).contains(&number)
        {
            found.push(number - 1);
            continue;
        }
        let terms: Vec<_> = phrase::terms(&thing).into_iter().filter(|term| !filler.contains(term)).collect();
        let shared = |at: &usize| terms.iter().filter(|term| own[*at].contains(term)).count();
        let most = (0..steps.len()).map(|at| shared(&at)).max().unwrap_or(0);
        found.extend((0..steps.len()).filter(|at| most > 0 && shared(at) == most));
    }
    found.sort_unstable();
    found.dedup();
    found
}

#[cfg(test)]
mod tests {
    use super::{Directive::*, *};

    fn read(instruction: &str) -> Result<Vec<Directive>, Unclear> {
        let steps = [
            r#"I choose "Window" from "Seat""#,
            r#"I fill in "Voucher" with "SPRING""#,
            r#"I click "Use voucher""#,
            r#"the "Fare" equals the price"#,
        ];
        let steps = steps.map(|text| Step { text: text.into(), ..Step::default() }).into();
        parse(instruction, &Scenario { steps, ..Scenario::default() }, None)
    }

    #[test]
    fn procedure_is_changed_by_naming_steps() {
        for instruction in
            ["keep the same train and seat; test without the voucher first", "Keep step 1, but try without vouchers."]
        {
            assert_eq!(read(instruction).unwrap(), [Keep(vec![0]), Without(vec![1, 2])], "{instruction}");
        }
        assert_eq!(read("please stop").unwrap(), [Stop]);
    }

    #[test]
    fn another_value_or_claim_is_another_question() {
        let step = |instruction: &str, at: usize| match read(instruction).unwrap().pop() {
            Some(Ask(scenario)) => scenario.steps[at].text.clone(),
            other => panic!("{other:?}"),
        };
        assert_eq!(step(r#"use "A; $1" instead of "window""#, 0), r#"I choose "A; $1" from "Seat""#);
        assert_eq!(step("change SPRING to AUTUMN", 1), r#"I fill in "Voucher" with "AUTUMN""#);
        assert_eq!(step(r#"check that the "Fare" is "4.50" instead"#, 3), r#"the "Fare" is "4.50""#);
    }

    #[test]
    fn what_is_not_understood_is_refused_whole() {
        for instruction in ["keep the seat; dance", "test without the meal", "use X instead of Wind", ";"] {
            assert!(read(instruction).is_err(), "{instruction}");
        }
    }
}
