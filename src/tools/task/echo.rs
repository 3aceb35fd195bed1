//! Finds a value that was sent whole, and that the app then cut, emptied or changed.

use super::sent::{self, Pair, is_cut, is_same};
use crate::page::{Node, Pattern, Snapshot, diff::Line, text};

/// A start of a value that is this long is no chance likeness, and no first name.
const TELLING: usize = 16;
/// The same, for one that ends in the middle of a word.
const TELLING_IN_A_WORD: usize = 8;

/// What the app's data has in place of the value, which it lacks.
pub(super) fn stored(field: &Node, value: &str, data: &[Pair]) -> Option<String> {
    let own = sent::key(field.constraints.get("name").unwrap_or(&field.name));
    let is_remnant = |(key, kept): &&Pair| {
        let emptied = *key == own && kept.is_empty() && !value.is_empty();
        emptied || is_cut(value, kept) && (*key == own || kept.len() >= TELLING)
    };
    data.iter().find(is_remnant).map(|pair| pair.1.clone())
}

/// What the page that answers shows in place of the value. Text that ends in an ellipsis is only shortened for show.
pub(super) fn shown(field: &Node, value: &str, page: &Snapshot, news: &[Line]) -> Option<String> {
    let fresh = news.iter().map(|news| news.text.as_str()).collect::<Vec<_>>().join(" ");
    if text::mentions(&fresh, value) || fresh.split(' ').any(|word| is_same(value, word)) {
        return None;
    }
    let label = Pattern::Exact(text::fold(text::bare(&field.name)));
    let is_text = |(at, _): &(usize, String)| page.all(*at, Node::is_field).next().is_none();
    let labelled: Vec<(usize, String)> = page.labelled(0, &label).into_iter().filter(is_text).collect();
    if let [(_, shown)] = labelled.as_slice()
        && fresh.contains(shown.as_str())
    {
        let numbers = text::amount(value).zip(text::amount(shown));
        let shortened = shown.ends_with('…') || shown.ends_with("...");
        if numbers.map_or(is_cut(value, shown) && !shortened, |(own, its)| own.1 != its.1.abs()) {
            return Some(shown.clone());
        }
    }
    news.iter().find_map(|news| start_of(value, &news.text))
}

/// The telling start of the value with which a line ends.
fn start_of(value: &str, line: &str) -> Option<String> {
    let (value, line) = (text::squeeze(value), line.trim_end_matches(['"', '”', ' ']));
    let (cut, next) = value.char_indices().rev().find(|&(cut, _)| line.ends_with(&value[..cut]))?;
    let in_a_word = next.is_alphanumeric() && line.ends_with(char::is_alphanumeric);
    (cut >= if in_a_word { TELLING_IN_A_WORD } else { TELLING }).then(|| value[..cut].to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::page::{diff, sketch::sketch};

    fn instead(value: &str, line: &str) -> Option<String> {
        let (field, page) = (Node { name: "Note".into(), ..Node::default() }, sketch(&format!("paragraph: {line}")));
        shown(&field, value, &page, &diff::added(&sketch("heading \"Rooms\""), &page))
    }

    #[test]
    fn a_value_that_comes_back_cut_or_changed_is_found() {
        assert_eq!(instead("Ring twice", "Note: Ring").as_deref(), Some("Ring"));
        assert_eq!(instead("12", "Note: 9").as_deref(), Some("9"));
        assert_eq!(instead("Ring twice, then wait", "We noted “Ring twice, th”").as_deref(), Some("Ring twice, th"));
    }

    #[test]
    fn a_greeting_a_preview_or_another_spelling_is_not() {
        assert_eq!(instead("Alexandria Okafor", "Thank you, Alexandria"), None);
        assert_eq!(instead("Ring twice, then wait by the gate", "Note: Ring twice, then wait…"), None);
        assert_eq!(instead("12", "Note: £12.00"), None);
    }
}
