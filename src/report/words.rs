//! Which words of a line changed.

use serde::Serialize;
use similar::{Algorithm, DiffTag};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Segment {
    pub text: String,
    pub changed: bool,
}

pub(crate) type Words = Vec<Segment>;

/// The lines of each side, cut where they start and stop agreeing with the other.
pub(crate) fn compare(before: &[String], after: &[String]) -> (Vec<Words>, Vec<Words>) {
    let (old, new) = (tokens(before), tokens(after));
    let (mut before, mut after) = (vec![Words::new()], vec![Words::new()]);
    for op in similar::capture_diff_slices(Algorithm::Patience, &old, &new) {
        let changed = op.tag() != DiffTag::Equal;
        append(&mut before, &old[op.old_range()], changed);
        append(&mut after, &new[op.new_range()], changed);
    }
    before.pop();
    after.pop();
    (before, after)
}

/// Words and the single characters between them. `None` ends a line.
fn tokens(lines: &[String]) -> Vec<Option<&str>> {
    let mut tokens = Vec::new();
    for line in lines {
        let mut rest = line.as_str();
        while let Some(first) = rest.chars().next() {
            let word = rest.find(|c: char| !c.is_alphanumeric()).unwrap_or(rest.len());
            let (token, more) = rest.split_at(word.max(first.len_utf8()));
            tokens.push(Some(token));
            rest = more;
        }
        tokens.push(None);
    }
    tokens
}

fn append(lines: &mut Vec<Words>, tokens: &[Option<&str>], changed: bool) {
    for token in tokens {
        let (Some(text), Some(line)) = (token, lines.last_mut()) else {
            lines.push(Words::new());
            continue;
        };
        match line.last_mut() {
            Some(last) if last.changed == changed => last.text.push_str(text),
            _ => line.push(Segment { text: (*text).into(), changed }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_changed_words_are_marked() {
        let (before, after) =
            compare(&["click \"Save draft\"".into()], &["hover".into(), "click \"Keep draft\"".into()]);
        let marked = |line: &Words| -> String {
            line.iter().map(|it| if it.changed { format!("[{}]", it.text) } else { it.text.clone() }).collect()
        };
        assert_eq!(before.iter().map(marked).collect::<Vec<_>>(), ["click \"[Save] draft\""]);
        assert_eq!(after.iter().map(marked).collect::<Vec<_>>(), ["[hover]", "click \"[Keep] draft\""]);
    }
}
