//! Standalone pages in retake's style. Markup comes only from code, and every string is escaped.
//!
//! The classes are in `assets/style.css`: `card`, `columns`, `banner` (with `failed` or `proposed`), `muted`.

use std::{fs, io, path::Path};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::{event::Status, report};

pub(crate) const STYLE: &str = include_str!("assets/style.css");
pub(crate) const ICON: &str = include_str!("assets/icon.svg");

/// By this, a page may be told from a file of the user's own.
const SIGNATURE: &str = r#"<meta name="generator" content="retake">"#;

/// Markup. A string becomes it by being escaped, and an iterator of it can be collected.
#[derive(Clone, Debug, Default)]
pub(crate) struct Html(String);

impl<T: AsRef<str>> From<T> for Html {
    fn from(text: T) -> Self {
        Self(text.as_ref().replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;"))
    }
}

impl FromIterator<Html> for Html {
    fn from_iter<I: IntoIterator<Item = Html>>(parts: I) -> Self {
        Self(parts.into_iter().map(|part| part.0).collect())
    }
}

impl std::ops::Add for Html {
    type Output = Self;

    fn add(self, more: Self) -> Self {
        Self(self.0 + &more.0)
    }
}

/// An element, named as in CSS: `h2`, `section.card`, `p.banner.failed`.
pub(crate) fn el(selector: &'static str, content: impl Into<Html>) -> Html {
    let (tag, classes) = selector.split_once('.').unwrap_or((selector, ""));
    let class = if classes.is_empty() { String::new() } else { format!(r#" class="{}""#, classes.replace('.', " ")) };
    Html(format!("<{tag}{class}>{}</{tag}>", content.into().0))
}

/// A message, with what it cites between backticks set as code.
pub(crate) fn prose(message: &str) -> Html {
    let part = |(n, part): (usize, &str)| if n % 2 == 1 { el("code.cited", part) } else { part.into() };
    message.split('`').enumerate().map(part).collect()
}

/// A word in the colour of a status.
pub(crate) fn badge(status: Status, word: &str) -> Html {
    Html(format!(r#"<span class="badge {}">{}</span>"#, status.word(), Html::from(word).0))
}

/// Labelled values.
pub(crate) fn facts<V: Into<Html>>(rows: impl IntoIterator<Item = (&'static str, V)>) -> Html {
    el("dl.facts", rows.into_iter().map(|(label, value)| el("dt", label) + el("dd", value)).collect::<Html>())
}

pub(crate) fn table<R: IntoIterator<Item: Into<Html>>>(headings: &[&str], rows: impl IntoIterator<Item = R>) -> Html {
    let head = el("tr", headings.iter().map(|heading| el("th", heading)).collect::<Html>());
    let row = |row: R| el("tr", row.into_iter().map(|cell| el("td", cell)).collect::<Html>());
    el("table", el("thead", head) + el("tbody", rows.into_iter().map(row).collect::<Html>()))
}

/// A PNG, held in the page itself.
pub(crate) fn picture(png: &[u8], description: &str) -> Html {
    let (data, description) = (BASE64_STANDARD.encode(png), Html::from(description).0);
    Html(format!(r#"<img class="picture" src="data:image/png;base64,{data}" alt="{description}">"#))
}

/// Writes `index.html` in the folder, under a heading of `title`.
pub(crate) fn save(folder: &Path, title: &str, content: Html) -> Result<(), report::Error> {
    write(folder, title, el("h1", title) + content, "")
}

/// For a page that a script draws from `data`.
pub(super) fn save_scripted(folder: &Path, title: &str, data: &Value, script: &str) -> Result<(), report::Error> {
    // With no `<`, no text can end the element.
    let data = data.to_string().replace('<', "\\u003c");
    let data = Html(format!(r#"<script type="application/json" id="data">{data}</script>"#));
    write(folder, title, data + el("noscript", "This report needs JavaScript."), script)
}

fn write(folder: &Path, title: &str, content: Html, script: &str) -> Result<(), report::Error> {
    let path = folder.join("index.html");
    if fs::read(&path).is_ok_and(|old| !String::from_utf8_lossy(&old).contains(SIGNATURE)) {
        let cause = io::Error::other("it is not a report of retake's, so it was kept; name another folder");
        return Err(report::Error { path, cause });
    }
    report::save(&path, document(title, &content, script).as_bytes())
}

fn document(title: &str, content: &Html, script: &str) -> String {
    // A browser folds line ends before it hashes.
    let (style, script) = (STYLE.replace('\r', ""), script.replace('\r', ""));
    let hash = |source: &str| BASE64_STANDARD.encode(Sha256::digest(source));
    format!(
        include_str!("assets/page.html"),
        signature = SIGNATURE,
        style_hash = hash(&style),
        script_hash = hash(&script),
        title = Html::from(title).0,
        icon = BASE64_STANDARD.encode(ICON),
        style = style,
        content = content.0,
        script = script,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOSTILE: &str = r#""></script><img src=x>&"#;

    #[test]
    fn every_string_is_escaped() {
        let parts =
            [el("p.a.b", HOSTILE), badge(Status::Failed, HOSTILE), facts([("a", HOSTILE)]), picture(&[], HOSTILE)];
        let content = parts.into_iter().collect::<Html>() + table(&[HOSTILE], [[HOSTILE]]);
        let page = document(HOSTILE, &content, "");
        assert!(page.contains(r#"<p class="a b">&quot;&gt;&lt;/script&gt;&lt;img src=x&gt;&amp;</p>"#));
        assert!(!page.contains("<img src=x"));
    }

    #[test]
    fn only_its_own_page_is_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("index.html");
        save(folder.path(), "First", Html::default()).unwrap();
        save(folder.path(), "Second", Html::default()).unwrap();
        assert!(fs::read_to_string(&path).unwrap().contains("<h1>Second</h1>"));
        fs::write(&path, "mine").unwrap();
        assert!(save(folder.path(), "Third", Html::default()).is_err());
        assert_eq!(fs::read_to_string(&path).unwrap(), "mine");
    }
}
