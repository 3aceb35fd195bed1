//! Money in minor units, which are hundredths. No float takes part.

use std::sync::LazyLock;

use regex::Regex;

static NUMBER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"-?[0-9]+(?:[.,][0-9]+)*").expect("a valid pattern"));

/// Every number in a text, with a point or a comma before its decimals.
pub(super) fn amounts(text: &str) -> Vec<i64> {
    NUMBER.find_iter(text).filter_map(|number| minor(number.as_str())).collect()
}

/// The amount that a text gives, if it gives just one.
pub(super) fn amount(text: &str) -> Option<i64> {
    <[i64; 1]>::try_from(amounts(text)).ok().map(|[only]| only)
}

fn minor(number: &str) -> Option<i64> {
    let (whole, decimals) = number.rsplit_once(['.', ',']).filter(|split| split.1.len() < 3).unwrap_or((number, ""));
    let grouped = whole.split(['.', ',']).skip(1).all(|group| group.len() == 3);
    format!("{}{decimals:0<2}", whole.replace(['.', ','], "")).parse().ok().filter(|_| grouped)
}

pub(super) fn spell(minor: i64) -> String {
    format!("{}{}.{:02}", if minor < 0 { "-" } else { "" }, minor.unsigned_abs() / 100, minor.unsigned_abs() % 100)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_are_exact() {
        assert_eq!(amounts("£1,200.5, 19.99 and 1.234,56 €; -7"), [120_050, 1999, 123_456, -700]);
        assert_eq!([amount("1.2.3"), amount("2 for 5"), amount("99999999999999999999")], [None; 3]);
        assert_eq!(spell(-5), "-0.05");
    }
}
