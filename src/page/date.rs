//! Days and times as people and pages write them.

use jiff::civil::{Date, DateTime, Time};

use super::text;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// From 1, by its name or the start of that.
pub(crate) fn month(word: &str) -> Option<i8> {
    let word = word.to_lowercase();
    let is = |name: &&str| *name == word || (3..=4).contains(&word.len()) && name.starts_with(&word);
    MONTHS.iter().zip(1..).find(|(name, _)| is(name)).map(|found| found.1)
}

/// Each day that a text can be read as: two for `03/04/2031`, and one for `21 June 2029` or `2029-06-21`.
pub(crate) fn readings(text: &str) -> Vec<Date> {
    let folded = text::fold(text);
    let is_filler = |word: &&str| {
        let is_weekday = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"].iter().any(|day| word.starts_with(day));
        matches!(*word, "" | "the" | "of") || is_weekday
    };
    let words: Vec<&str> = folded.split([' ', ',', '.', '/', '-']).filter(|word| !is_filler(word)).collect();
    let day = |word: &str| word.trim_end_matches(['s', 't', 'n', 'd', 'r', 'h']).parse::<i8>().ok();
    let year = |word: &str| word.parse::<i16>().ok().filter(|_| word.len() == 4);
    let named = |word: &str| month(word).or(word.parse().ok());
    let [a, b, c] = words[..] else { return Vec::new() };
    let orders = if year(a).is_some() { vec![(a, b, c)] } else { vec![(c, b, a), (c, a, b)] };
    let mut days: Vec<Date> =
        orders.into_iter().filter_map(|(y, m, d)| Date::new(year(y)?, named(m)?, day(d)?).ok()).collect();
    days.dedup();
    days
}

/// The day, where it cannot be taken for another.
pub(crate) fn day(text: &str) -> Option<Date> {
    if let [only] = readings(text)[..] { Some(only) } else { None }
}

/// `14:30`, `2:30 pm` or `9am`.
pub(crate) fn time(text: &str) -> Option<Time> {
    let folded = text::fold(text).replace([' ', '.'], "");
    let half = ["am", "pm"].iter().zip([0, 12]).find_map(|(end, hours)| Some((folded.strip_suffix(end)?, hours)));
    let parts: Vec<i8> =
        half.map_or(&*folded, |half| half.0).split(':').map(|it| it.parse().ok()).collect::<Option<_>>()?;
    let hour = match half {
        Some((_, hours)) if (1..=12).contains(&parts[0]) => parts[0] % 12 + hours,
        None if parts.len() > 1 => parts[0],
        _ => return None,
    };
    Time::new(hour, parts.get(1).copied().unwrap_or(0), parts.get(2).copied().unwrap_or(0), 0).ok()
}

/// A day, with a time before or after it, or else at midnight.
pub(crate) fn moment(text: &str) -> Option<DateTime> {
    let words: Vec<&str> = text.split([' ', ',']).filter(|word| !matches!(*word, "" | "at" | "on")).collect();
    let split = (1..words.len()).find_map(|cut| {
        let (a, b) = (words[..cut].join(" "), words[cut..].join(" "));
        day(&a).zip(time(&b)).or_else(|| day(&b).zip(time(&a))).map(|(day, time)| day.to_datetime(time))
    });
    split.or_else(|| day(text).map(DateTime::from)).or_else(|| text.parse().ok())
}

/// Whether two texts can be the same day, time or moment.
pub(crate) fn same(a: &str, b: &str) -> bool {
    let days = readings(b);
    readings(a).iter().any(|day| days.contains(day))
        || time(a).is_some_and(|it| time(b) == Some(it))
        || moment(a).is_some_and(|it| moment(b) == Some(it))
}

/// The form in which an input of this type takes a value, if it has one and the value can be read.
pub(crate) fn for_input(input_type: &str, text: &str) -> Option<String> {
    Some(match input_type {
        "date" => day(text)?.to_string(),
        "time" => time(text).filter(|time| time.second() == 0)?.strftime("%H:%M").to_string(),
        "datetime-local" => moment(text).filter(|it| it.second() == 0)?.strftime("%Y-%m-%dT%H:%M").to_string(),
        "month" => {
            day(&format!("1 {text}")).filter(|_| text.contains(char::is_alphabetic))?.strftime("%Y-%m").to_string()
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_takes_a_date_in_any_spelling_that_is_not_ambiguous() {
        for (kind, text, taken) in [
            ("date", "15 March 2031", Some("2031-03-15")),
            ("date", "Saturday, March 15th, 2031", Some("2031-03-15")),
            ("date", "15.03.2031", Some("2031-03-15")),
            ("date", "03/04/2031", None),
            ("date", "31 February 2031", None),
            ("time", "2:30 pm", Some("14:30")),
            ("time", "12am", Some("00:00")),
            ("datetime-local", "4 May 2031 at 9am", Some("2031-05-04T09:00")),
            ("month", "May 2031", Some("2031-05")),
            ("text", "15 March 2031", None),
        ] {
            assert_eq!(for_input(kind, text).as_deref(), taken, "{text}");
        }
        assert!(
            same("03/04/2031", "2031-03-04") && same("03/04/2031", "3 April 2031") && !same("1 May 2031", "2 May 2031")
        );
    }
}
