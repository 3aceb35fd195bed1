//! Amounts as pages write them: `£1,200.50`, `1.480,50 €`, `1 773,58 €`, `35%`.

use std::cmp::Ordering;

use super::text;

/// How to read `1.480` and `1,480`. Every other form shows its own decimal mark.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Notation {
    #[default]
    Point,
    Comma,
}

impl Notation {
    /// That of a language tag such as `de-AT`.
    pub fn of(language: &str) -> Self {
        const COMMA: &str = "af az be bg bs ca cs da de el es et eu fi fr gl hr hu hy id is it ka kk lt lv mk nb nl nn \
            no pl pt ro ru sk sl sq sr sv tr uk vi";
        let tag = language.to_lowercase().replace('_', "-");
        let uses_point = ["de-ch", "de-li", "it-ch", "es-mx", "es-us", "es-pe"].contains(&tag.as_str());
        let primary = tag.split('-').next().unwrap_or_default();
        if !uses_point && COMMA.split(' ').any(|known| known == primary) { Self::Comma } else { Self::Point }
    }

    /// The value of digits and separators. A leading zero makes it a code, and no quantity.
    fn value(self, digits: &str) -> Option<f64> {
        let unsigned = digits.trim_start_matches(['-', '+']);
        let marks: Vec<(usize, char)> = unsigned.char_indices().filter(|(_, c)| !c.is_ascii_digit()).collect();
        let decimal = match marks[..] {
            [.., (_, ' ' | '\'')] | [] => None,
            [(at, mark)] if unsigned.len() - at == 4 && (1..=3).contains(&at) && !unsigned.starts_with('0') => {
                ((mark == ',') == (self == Self::Comma)).then_some(at)
            }
            [.., (_, earlier), (_, last)] if earlier == last => None,
            [.., (at, _)] => Some(at),
        };
        let (whole, fraction) = decimal.map_or((unsigned, "0"), |at| (&unsigned[..at], &unsigned[at + 1..]));
        let groups: Vec<&str> = whole.split(['.', ',', ' ', '\'']).collect();
        // India groups by twos, but for the last three digits.
        let is_grouped = match &groups[..] {
            [first, middle @ .., last] => {
                let is_regular = |size| middle.iter().all(|group| group.len() == size);
                (1..=3).contains(&first.len()) && last.len() == 3 && (is_regular(3) || is_regular(2))
            }
            _ => true,
        };
        let is_code = whole.len() > 1 && whole.starts_with('0');
        let sign = if digits.starts_with('-') { "-" } else { "" };
        let plain = format!("{sign}{}.{fraction}", groups.concat());
        plain.parse().ok().filter(|_| is_grouped && !is_code && plain.len() < 18)
    }

    /// The unit and the value of a text that is one amount.
    pub fn amount(self, text: &str) -> Option<(String, f64)> {
        let is_unit = |c: char| text::is_currency(c) || c == '%';
        let unit: String = text.chars().filter(|&c| is_unit(c)).collect();
        let digits = text::fold(&text.replace(is_unit, "")).replace("- ", "-");
        let is_numeric = digits.contains(|c: char| c.is_ascii_digit())
            && digits.trim_start_matches(['-', '+']).chars().all(|c| c.is_ascii_digit() || ".,' ".contains(c));
        Some((unit, is_numeric.then(|| self.value(&digits)).flatten()?))
    }

    /// The same for an amount with words beside it, as in "3 items" and "CHF 20". They are its unit.
    pub fn quantity(self, text: &str) -> Option<(String, f64)> {
        let text = text::fold(text);
        let is_word = |word: &&str| word.chars().all(char::is_alphabetic);
        let words: Vec<&str> = text.split(' ').collect();
        let code = usize::from(words.len() > 1 && is_word(&words[0]) && words[0].len() == 3);
        let end = words.iter().skip(code).position(is_word).map_or(words.len(), |at| at + code);
        let rest = [&words[..code], &words[end..]].concat().join(" ");
        let (unit, value) = self.amount(&words[code..end].join(" "))?;
        let unit = if unit.is_empty() { rest.trim_end_matches('s').to_owned() } else { unit };
        (!rest.contains(|c: char| c.is_ascii_digit())).then_some((unit, value))
    }

    /// Orders what a page shows against another amount, if their units do not disagree.
    pub fn compare(self, shown: &str, other: (&str, Self)) -> Option<Ordering> {
        let ((unit, x), (its, y)) = (self.quantity(shown)?, other.1.quantity(other.0)?);
        agree(&unit, &its).then(|| x.total_cmp(&y))
    }

    /// Whether a page shows a step's value: as the same text, or as the same amount.
    pub fn shows(self, shown: &str, stated: &str) -> bool {
        // An amount may have a remark after it, as in "24.00 (8.00 each)".
        let figure = shown.strip_suffix(')').and_then(|rest| rest.split_once(" (")).map(|parts| parts.0);
        let quantities = self.quantity(shown).zip(Self::Point.quantity(stated));
        text::fold(shown) == text::fold(stated)
            || figure.is_some_and(|figure| self.amount(figure).is_some() && self.shows(figure, stated))
            || quantities.is_some_and(|(own, its)| own == its && !own.0.is_empty())
            || matches!((self.amount(shown), Self::Point.amount(stated)), (Some((unit, x)), Some((its, y)))
                if x == y && agree(&unit, &its))
    }
}

fn agree(unit: &str, other: &str) -> bool {
    unit == other || unit.is_empty() || other.is_empty()
}

#[cfg(test)]
mod tests {
    use super::{Notation::*, *};

    #[test]
    fn a_unit_or_a_remark_may_follow_an_amount() {
        assert!(Comma.shows("1.250 kg", "1250 kg") && Point.shows("24.00 (8.00 each)", "24"));
        assert!(
            !Comma.shows("1,250 kg", "1250 kg")
                && !Point.shows("24.00 (8.00 each)", "8")
                && !Point.shows("5 kg", "5 g")
        );
    }

    #[test]
    fn an_amount_shows_its_own_decimal_mark_where_it_can() {
        for (text, point, comma) in [
            ("1.480,50 €", 1480.5, 1480.5),
            ("£1,480.50", 1480.5, 1480.5),
            ("1\u{202f}773,58 €", 1773.58, 1773.58),
            ("1'200.50", 1200.5, 1200.5),
            ("1.234.567", 1_234_567.0, 1_234_567.0),
            ("1,23,456", 123_456.0, 123_456.0),
            ("12,5", 12.5, 12.5),
            ("0,125", 0.125, 0.125),
            ("−£20", -20.0, -20.0),
            ("1.480", 1.48, 1480.0),
            ("1,480", 1480.0, 1.48),
        ] {
            assert_eq!([Point, Comma].map(|it| it.amount(text).unwrap().1), [point, comma], "{text}");
        }
        for text in ["007", "1.2.3", "12 34", "inf", "", "£", "1e5", "10.0.0.1", "3-4"] {
            assert_eq!(Point.amount(text), None, "{text}");
        }
    }

    #[test]
    fn quantities_compare_unless_their_units_disagree() {
        let compare = |shown, other| Point.compare(shown, (other, Point));
        assert_eq!(compare("1.480,50 €", "2"), Some(Ordering::Greater));
        assert_eq!(compare("1 773,58 EUR", "1000"), Some(Ordering::Greater));
        assert_eq!(compare("3 items", "4 items"), Some(Ordering::Less));
        assert_eq!(compare("£3", "$4").or(compare("3 of 9", "4")), None);
        assert_eq!([Notation::of("de-DE"), Notation::of("de-CH"), Notation::of("")], [Comma, Point, Point]);
    }
}
