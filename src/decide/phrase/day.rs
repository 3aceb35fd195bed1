//! Days as people write them.

use jiff::civil::Date;

use super::tokenize;
use crate::page::date::month;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Day {
    /// So many days from whichever day the scenario runs.
    Relative(i64),
    Fixed(Date),
}

impl Day {
    /// "tomorrow", "in 3 days", "two weeks ago", "2031-03-15", "15 March 2031", "March 15th, 2031". A date
    /// in figures alone is read only where the day cannot be taken for the month.
    pub fn parse(text: &str) -> Option<Self> {
        let tokens: Vec<_> = tokenize(text).into_iter().filter(|token| !token.is(", . the of date on")).collect();
        let words: Vec<&str> = tokens.iter().map(|token| token.low.as_str()).collect();
        let span = |at: usize| {
            let count = tokens[at].count().or(tokens[at].is("a").then_some(1))?;
            let days =
                [("day", 1), ("week", 7), ("fortnight", 14)].into_iter().find(|unit| unit.0 == tokens[at + 1].stem)?.1;
            i64::try_from(count).ok()?.checked_mul(days)
        };
        let offset = match words.as_slice() {
            ["today"] => Some(0),
            ["tomorrow"] => Some(1),
            ["yesterday"] => Some(-1),
            ["day", "after", "tomorrow"] => Some(2),
            ["next", "week"] => Some(7),
            ["in", _, _] => span(1),
            [_, _, "ago"] => span(0).map(|days| -days),
            [_, _, "from", "now" | "today"] => span(0),
            _ => None,
        };
        let number = |at: usize| tokens[at].ordinal().or(tokens[at].count()).and_then(|n| i8::try_from(n).ok());
        let fixed = || match words.as_slice() {
            [one] => one.parse().ok().filter(|_| one.len() == 10).or_else(|| {
                let parts: Vec<i16> = one.split(['/', '.']).map(|part| part.parse().ok()).collect::<Option<_>>()?;
                let &[a, b, year @ (1000..)] = parts.as_slice() else { return None };
                (a > 12 || b > 12 || a == b).then(|| Date::new(year, a.min(b) as i8, a.max(b) as i8).ok())?
            }),
            [first, second, year] => {
                let (month, day) = month(first).zip(number(1)).or(month(second).zip(number(0)))?;
                Date::new(year.parse().ok()?, month, day).ok()
            }
            _ => None,
        };
        offset.map(Self::Relative).or_else(|| fixed().map(Self::Fixed))
    }

    pub fn date(self, today: Date) -> Option<Date> {
        match self {
            Self::Fixed(date) => Some(date),
            Self::Relative(days) => today.checked_add(jiff::Span::new().try_days(days).ok()?).ok(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn days_are_read_unless_they_are_ambiguous() {
        let ides = Some(Day::Fixed(jiff::civil::date(2031, 3, 15)));
        for text in ["2031-03-15", "15 March 2031", "March 15th, 2031", "15/03/2031", "03/15/2031"] {
            assert_eq!(Day::parse(text), ides, "{text}");
        }
        assert_eq!(Day::parse("tomorrow's date"), Some(Day::Relative(1)));
        assert_eq!(Day::parse("two weeks ago"), Some(Day::Relative(-14)));
        assert_eq!(Day::parse("03/04/2031"), None);
    }
}
