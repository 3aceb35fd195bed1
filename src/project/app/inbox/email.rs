//! Finds the one link or code in an email.

use std::sync::LazyLock;

use html5gum::{Token, Tokenizer};
use indexmap::IndexSet;
use linkify::{LinkFinder, LinkKind};
use regex::Regex;
use serde::Deserialize;
use url::{Position, Url};

use super::Error;
use crate::page::text;

#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(super) struct Email {
    subject: String,
    /// Mailpit makes it from the HTML, where the email has no plain part.
    text: String,
    #[serde(rename = "HTML")]
    html: String,
}

/// The parts of a link that look made up for the occasion.
pub(super) fn tokens(link: &Url) -> impl Iterator<Item = &str> {
    let is_random = |part: &&str| {
        let has = |test: fn(char) -> bool| part.chars().skip(1).any(test);
        let is_mixed = has(|c| c.is_ascii_digit()) || has(char::is_uppercase) && part.len() >= 16;
        part.len() >= 6 && is_mixed && !part.contains('@') && !part.contains("%40")
    };
    link[Position::BeforePath..].split(['/', '?', '&', '=', '#']).filter(is_random)
}

impl Email {
    /// The link with this label. With none, the only link to the app, or else the only one with a token.
    pub fn link(&self, label: Option<&str>, is_ours: impl Fn(&String) -> bool) -> Result<Url, Error> {
        let all = self.links();
        let is_meant = |(own, url): &&(String, Url)| {
            let is_called = match label {
                Some(label) => text::fold(own) == text::fold(label),
                None => !format!("{own} {}", url.path()).to_lowercase().contains("unsubscribe"),
            };
            is_called && is_ours(&url.origin().ascii_serialization())
        };
        let mut meant: IndexSet<&Url> = all.iter().filter(is_meant).map(|link| &link.1).collect();
        if meant.iter().any(|url| tokens(url).next().is_some()) {
            meant.retain(|url| tokens(url).next().is_some());
        }
        // No path or query, which may be a secret that nothing would redact.
        let name = |(own, url): &(String, Url)| {
            let own = if own.contains('/') { "" } else { own };
            format!("\"{own}\" to {}", url.origin().ascii_serialization())
        };
        let subject = self.subject();
        match meant.len() {
            0 => Err(Error::NoLink { subject, links: all.iter().map(name).collect() }),
            1 => Ok(meant[0].clone()),
            _ => Err(Error::SeveralLinks {
                subject,
                links: all.iter().filter(|link| meant.contains(&link.1)).map(name).collect(),
            }),
        }
    }

    /// With their labels.
    fn links(&self) -> Vec<(String, Url)> {
        let (mut anchors, mut is_open) = (Vec::<(String, String)>::new(), false);
        let read = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        for Ok(token) in Tokenizer::new(&self.html) {
            match (token, anchors.last_mut()) {
                (Token::StartTag(tag), _) if tag.name.as_slice() == b"a" => {
                    let href = tag.attributes.get(b"href".as_slice()).map(|href| read(href));
                    anchors.push((String::new(), href.unwrap_or_default()));
                    is_open = true;
                }
                (Token::EndTag(tag), _) if tag.name.as_slice() == b"a" => is_open = false,
                (Token::String(words), Some((label, _))) if is_open => *label += &read(&words),
                _ => {}
            }
        }
        if anchors.is_empty() {
            let mut finder = LinkFinder::new();
            anchors
                .extend(finder.kinds(&[LinkKind::Url]).links(&self.text).map(|it| (String::new(), it.as_str().into())));
        }
        anchors
            .into_iter()
            .filter_map(|(label, href)| Some((text::squeeze(&label), href.trim().parse().ok()?)))
            .collect()
    }

    /// What stands beside the word "code" or on a line of its own, or else the only run of six digits.
    pub fn code(&self) -> Result<String, Error> {
        const CODE: &str = r"[0-9]{3}[ -][0-9]{3}|[A-Z0-9]{3,5}-[A-Z0-9]{3,5}|[A-Z0-9]{4,10}";
        static PLACES: LazyLock<[Regex; 3]> = LazyLock::new(|| {
            let word = r"\b(?i:code|passcode|pin|otp)\b";
            [
                format!(r"{word}(?i: is)?[\s:*]+({CODE})\b|\b({CODE})\*? (?i:is|as) (?i:your|the) [^.\n]*{word}"),
                format!(r"(?m)^[ \t*]*({CODE})[ \t*\r]*$"),
                r"(?:^|[\s*:])([0-9]{6})\b".into(),
            ]
            .map(|source| Regex::new(&source).expect("a valid expression"))
        });
        let whole = format!("{}\n.\n{}", self.subject, self.text);
        let codes_at = |place: &Regex| -> IndexSet<String> {
            let found = place.captures_iter(&whole).filter_map(|it| Some(it.iter().skip(1).flatten().next()?.as_str()));
            found.filter(|code| code.contains(|c: char| c.is_ascii_digit())).map(|code| code.replace(' ', "")).collect()
        };
        let codes = PLACES.iter().map(codes_at).find(|codes| !codes.is_empty()).unwrap_or_default();
        match codes.first() {
            Some(code) if codes.len() == 1 => Ok(code.clone()),
            _ => Err(Error::Code { subject: self.subject(), found: codes.len() }),
        }
    }

    /// Without its digits, since a subject often holds the code.
    fn subject(&self) -> String {
        text::shorten(&self.subject.replace(|c: char| c.is_ascii_digit(), "#"), 80)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_is_told_from_other_numbers() {
        let code = |text: &str| Email { text: text.into(), ..Email::default() }.code().ok();
        for (text, wanted) in [
            ("Your code is 4821. It lasts 10 minutes.\n© 2031, order 555123", Some("4821")),
            ("Your code is\n\n*123 456*", Some("123456")),
            ("739201 is your sign-in code. Call 555123.", Some("739201")),
            ("Type this in:\r\n\r\n  K7Q-2ZP\r\n\r\nTHANKS\r\n", Some("K7Q-2ZP")),
            ("Use 739201 to go on. http://app.test/a/111222", Some("739201")),
            ("Use 739201, or 111222.", None),
            ("Welcome, since 2031", None),
        ] {
            assert_eq!(code(text).as_deref(), wanted, "{text}");
        }
    }

    #[test]
    fn a_link_is_the_only_one_that_can_be_meant() {
        let link = |html: &str, label| {
            let email = Email { html: html.into(), text: "See http://app.test/plain.".into(), ..Email::default() };
            email.link(label, |origin| origin == "http://app.test").map(String::from).map_err(|it| it.to_string())
        };
        let html = "<a href=http://app.test/>Home</a><A HREF='http://app.test/in?u=1&amp;t=a1b2c3d4'><b>Join</b> us</A>\
            <a href=http://app.test/unsubscribe/z9y8x7w6>Stop</a><a href=http://other.test/q1w2e3r4>Blog</a>";
        assert_eq!(link(html, None).unwrap(), "http://app.test/in?u=1&t=a1b2c3d4");
        assert_eq!(link(html, Some("home")).unwrap(), "http://app.test/");
        assert_eq!(link("", None).unwrap(), "http://app.test/plain");
        assert!(link(html, Some("Blog")).unwrap_err().contains("no such link"));
        let several = link(&format!("{html}<a href=http://app.test/no/m5n6b7v8>Decline</a>"), None).unwrap_err();
        assert!(several.contains("\"Join us\"") && several.contains("\"Decline\"") && !several.contains("m5n6"));
    }
}
