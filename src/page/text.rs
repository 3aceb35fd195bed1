//! Comparing text as a reader would: case and spacing aside, by whole words and whole numbers.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use super::Notation;

/// Collapses white space, and drops invisible characters and icon-font glyphs.
pub(crate) fn squeeze(text: &str) -> String {
    let unseen = |c: char| matches!(c, '\u{200b}' | '\u{ad}' | '\u{feff}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{2066}'..='\u{2069}' | '\u{e000}'..='\u{f8ff}');
    let is_plain = text.bytes().all(|byte| (b' '..=b'~').contains(&byte));
    if is_plain && !text.contains("  ") {
        return text.trim_matches(' ').to_owned();
    }
    let mut out = String::with_capacity(text.len());
    for word in text.split_whitespace().filter(|word| !word.chars().all(unseen)) {
        if !out.is_empty() {
            out.push(' ');
        }
        out.extend(word.chars().filter(|&c| !unseen(c)));
    }
    out
}

/// The form in which texts are compared.
pub(crate) fn fold(text: &str) -> String {
    let mut text = squeeze(text);
    if text.is_ascii() {
        text.make_ascii_lowercase();
        return text;
    }
    let plain = |c| match c {
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        '−' | '‐' | '‑' => '-',
        other => other,
    };
    text.replace('…', "...").nfc().filter(|&c| c != '\u{fe0f}').map(plain).collect::<String>().to_lowercase()
}

/// Folds each line, and keeps the line feeds between them.
pub(crate) fn fold_lines(text: &str) -> String {
    text.lines().map(fold).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

/// A label without the colon or required-field star that forms put around it.
pub(crate) fn bare(label: &str) -> &str {
    let trimmed = label.trim_matches(|c: char| matches!(c, ':' | '*' | '：') || c.is_whitespace());
    if trimmed.is_empty() { label.trim() } else { trimmed }
}

pub(crate) fn shorten(text: &str, longest: usize) -> String {
    let text = squeeze(text);
    match text.char_indices().nth(longest) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text,
    }
}

/// A letter or digit of a script that puts spaces between words.
pub(crate) fn is_word_char(c: char) -> bool {
    c.is_alphanumeric()
        && !matches!(c, '\u{0e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3000}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{ff66}'..='\u{ff9f}')
}

/// Whether a span of `text` starts and ends between words and between numbers.
pub(crate) fn is_whole(text: &str, span: &Range<usize>) -> bool {
    let (before, inside, after) = (&text[..span.start], &text[span.clone()], &text[span.end..]);
    let cuts = |edge: Option<char>, mut beyond: Box<dyn Iterator<Item = char> + '_>| {
        let (Some(edge), Some(next)) = (edge, beyond.next()) else { return false };
        let continues = |test: fn(char) -> bool, then: Option<char>| test(edge) && then.is_some_and(test);
        match next {
            '.' | ',' | ':' | '/' => continues(|c| c.is_ascii_digit(), beyond.next()),
            '-' | '_' => continues(is_word_char, beyond.next()),
            _ => continues(is_word_char, Some(next)),
        }
    };
    // A minus sign belongs to the amount after it, with or without a currency sign between.
    let starts_amount = inside.trim_start_matches(is_currency).starts_with(|c: char| c.is_ascii_digit());
    let signed =
        before.trim_end_matches(is_currency).strip_suffix('-').is_some_and(|rest| !rest.ends_with(is_word_char));
    // The hyphen of "P-1" is no minus sign.
    let is_hyphen = inside.strip_prefix('-').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        && before.ends_with(is_word_char);
    let zero_cents = inside.ends_with(|c: char| c.is_ascii_digit())
        && !inside.rsplit(' ').next().is_some_and(|last| last.contains('.'))
        && after.strip_prefix(".00").is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()));
    // A space parts the thousands of "1 773,58 €".
    let is_lead = |word: &str| (1..=3).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_digit());
    let is_group = |rest: &str| {
        rest.bytes().take_while(u8::is_ascii_digit).count() == 3
            && !rest[3..].starts_with(['-', '/', ':'])
            && !rest[3..].starts_with(is_word_char)
    };
    let groups = |left: &str, right: &str| {
        is_lead(left.rsplit([' ', '\n']).next().unwrap_or_default().trim_start_matches(|c| is_currency(c) || c == '-'))
            && is_group(right)
    };
    let splits_thousands = before.strip_suffix(' ').is_some_and(|left| groups(left, &text[span.start..]))
        || after.strip_prefix(' ').is_some_and(|right| groups(&text[..span.end], right));
    let cuts_start = splits_thousands
        || is_hyphen
        || starts_amount && signed
        || cuts(inside.chars().next(), Box::new(before.chars().rev()));
    let cuts_end = !zero_cents && cuts(inside.chars().next_back(), Box::new(after.chars()));
    !cuts_start && !cuts_end
}

pub(crate) fn is_currency(c: char) -> bool {
    matches!(c, '$' | '£' | '¥' | '¢' | '\u{20a0}'..='\u{20c0}')
}

/// Whether a folded word turns what follows it into its opposite.
pub(crate) fn is_negator(word: &str) -> bool {
    matches!(word, "not" | "never" | "cannot" | "no" | "non" | "unable" | "nicht" | "pas" | "niet")
        || word.ends_with("n't")
}

/// Whether the folded text just before `start` negates it: "not yet sent", "failed to be sent",
/// "0 sent", "1 of 3 sent", "no results for X".
pub(crate) fn is_negated(text: &str, start: usize) -> bool {
    let line = text[..start].rsplit('\n').next().unwrap_or_default();
    let quoted = line.trim_end_matches(['"', '\'', '«']);
    let clause = quoted.rsplit([',', ';', '.', '!', '?', '(', '"']).next().unwrap_or_default();
    let words: Vec<&str> = clause.split(' ').filter(|word| !word.is_empty()).collect();
    let is_helper = |word: &&&str| {
        let helpers = "be been being yet longer to get have has was were is are quite actually even";
        helpers.split(' ').any(|helper| helper == **word) || word.ends_with("ly") && **word != "only"
    };
    let rest = &words[..words.len() - words.iter().rev().take_while(is_helper).count()];
    let is_done = text[start..]
        .split([' ', '\n', '.', '!'])
        .take(3)
        .any(|word| word.len() > 3 && word.ends_with("ed") || matches!(word, "sent" | "found" | "paid"));
    let is_zero = |word: &&str| matches!(*word, "no" | "0" | "zero" | "none" | "nothing");
    let recent = |count: usize| rest.iter().rev().take(count);
    let echoes = rest.last().is_some_and(|last| {
        matches!(
            last.trim_end_matches(':'),
            "for" | "matching" | "match" | "matches" | "matched" | "containing" | "named"
        )
    });
    let whole = text[start..].split(' ').next().filter(|word| word.parse::<u32>().is_ok());
    let is_a_part =
        matches!((rest, whole), ([.., part, "of"], Some(whole)) if part.parse::<u32>().is_ok() && *part != whole);
    clause.ends_with(' ')
        && (is_done && is_a_part
            || rest.last().is_some_and(|last| {
                is_negator(last) || matches!(*last, "failed" | "unsuccessfully") && rest.len() < words.len()
            })
            || words.last() == Some(&"unsuccessfully")
            || is_done && recent(2).any(is_zero)
            || echoes && recent(5).any(is_zero))
}

/// Where the folded `needle` stands in the folded `text` as whole words. A line feed counts as a space.
pub(crate) fn occurrences(text: &str, needle: &str) -> Vec<Range<usize>> {
    if needle.is_empty() {
        return Vec::new();
    }
    let flat = text.replace('\n', " ");
    let starts = std::iter::successors(flat.find(needle), |&at| {
        let from = flat.ceil_char_boundary(at + 1);
        flat[from..].find(needle).map(|found| from + found)
    });
    starts.map(|at| at..at + needle.len()).filter(|span| is_whole(text, span)).collect()
}

/// Whether `text` holds `needle` as whole words, negated or not.
pub(crate) fn mentions(text: &str, needle: &str) -> bool {
    !occurrences(&fold_lines(text), &fold(needle)).is_empty()
}

/// An amount as a step writes it: its unit and its value.
pub(crate) fn amount(text: &str) -> Option<(String, f64)> {
    Notation::Point.amount(text)
}

/// Whether two values are the same: equal text, or equal amounts whose units do not disagree.
pub(crate) fn same_value(a: &str, b: &str) -> bool {
    Notation::Point.shows(a, b)
}

/// Whether a folded line stands in for a list that is empty: "No results found", "Nothing here yet".
pub(crate) fn says_none(line: &str) -> bool {
    let words: Vec<&str> = line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let ends = "found yet available results data records items entries rows matches display show here";
    let is_bare = |rest: &[&str]| {
        rest.last()
            .is_some_and(|last| rest.len() == 1 && last.ends_with('s') || ends.split(' ').any(|end| end == *last))
    };
    match &words[..] {
        ["no" | "nothing", rest @ ..] | ["there", "are" | "is", "no", rest @ ..] | ["you", "have", "no", rest @ ..] => {
            is_bare(rest)
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_are_whole_words_and_whole_numbers() {
        for (text, needle) in [
            ("1,200", "200"),
            ("120 points", "20 points"),
            ("INV-101", "INV-10"),
            ("unsaved", "saved"),
            ("-£20", "£20"),
            ("-£20", "20"),
            ("P-1", "-1"),
            ("4.50", "4"),
            ("Guinea-Bissau", "Guinea"),
            ("12:30", "12"),
            ("1 773,58 €", "773,58 €"),
            ("1 773,58 €", "1"),
        ] {
            assert!(!mentions(text, needle), "{needle} in {text}");
        }
        for (text, needle) in [
            ("Paid £20.", "£20"),
            ("£20.00", "£20"),
            ("a\nB  c", "A b"),
            ("登録が完了しました", "完了"),
            ("it’s", "it's"),
            ("3 - 20", "20"),
        ] {
            assert!(mentions(text, needle), "{needle} in {text}");
        }
    }

    #[test]
    fn negation_reaches_over_helper_words_but_not_over_lines() {
        let negated = |text: &str| is_negated(text, text.find("saved").unwrap());
        assert!(negated("not saved") && negated("couldn't be saved") && negated("no longer saved"));
        assert!(negated("not successfully saved") && negated("0 rows saved") && negated("no changes were saved"));
        assert!(negated("no results for \"saved\"") && negated("failed to be saved") && !negated("10 rows saved"));
        assert!(!negated("not only saved") && !negated("no errors. saved"));
        assert!(!negated("why not\nsaved") && !negated("not now, saved") && !negated("knot saved"));
    }

    #[test]
    fn amounts_compare_by_value() {
        assert!(same_value("£1,200.00", "1200") && same_value("21.00", "21"));
        assert!(!same_value("£20", "$20") && !same_value("1,200", "120") && !same_value("007", "7"));
        assert!(!same_value("1,20", "120") && !same_value("inf", "INFINITY"));
    }
}
