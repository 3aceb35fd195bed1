//! A quoted CSS selector, as some suites write them: for a control, or for what it is within.

use crate::{
    agent::{
        View,
        view::rank::{self, Features, Scored, Want},
    },
    decide::phrase::{Description, list},
    page::{Finder, Part, Target, Template},
};

pub(crate) struct Selector {
    pub css: String,
    /// Which of the descriptions has it.
    reading: usize,
    /// What is to be found within it, if it is only a scope.
    holds: Option<Description>,
}

impl Selector {
    pub fn among(descriptions: &[Description]) -> Option<Self> {
        descriptions.iter().enumerate().find_map(|(reading, description)| {
            let tokens = &description.0;
            let at = tokens.iter().rposition(|token| token.is_quoted() && is_css(&token.text))?;
            let place =
                tokens[..at].iter().rposition(|token| list("preposition.in").has(token)).filter(|&place| place > 0);
            let holds = place.map(|place| Description::new(&tokens[..place]));
            // Whatever else is quoted would be dropped.
            let is_alone = tokens[place.unwrap_or(0)..].iter().filter(|token| token.is_quoted()).count() == 1;
            is_alone.then(|| Self { css: tokens[at].text.clone(), reading, holds })
        })
    }

    /// What it picks, on a page that was observed with it.
    pub fn candidates(&self, view: &View, want: Want) -> Vec<Scored> {
        let target = Target::from(Part::named("css", Template::literal(&self.css)));
        let picked = Finder::usable(view.page, view.memory).all(&target).unwrap_or_default();
        let reading = self.reading;
        let Some(held) = &self.holds else {
            let features = Features { name: 1.5, ..Features::default() };
            let scored = |at| Scored { at, features, target: Some(target.clone()), reading, scope: None };
            return picked.into_iter().map(scored).collect();
        };
        let is_within = |one: &Scored| one.is_sure() && picked.iter().any(|&outer| view.page.contains(outer, one.at));
        let within = rank::rank(view, std::slice::from_ref(held), want).into_iter().filter(is_within);
        within.map(|one| Scored { scope: Some(target.clone()), reading, ..one }).collect()
    }
}

pub(crate) fn is_css(text: &str) -> bool {
    const TAGS: [&str; 17] = [
        "a", "div", "span", "input", "button", "form", "select", "textarea", "ul", "li", "table", "tr", "td", "nav",
        "p", "h1", "h2",
    ];
    let is_id_or_class =
        text.starts_with(['#', '.']) && text[1..].starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
    let is_attribute = text.starts_with('[') && text.ends_with(']') && text.contains('=');
    let has_tag = text.split(['#', '.', '[', ':', ' ']).next().is_some_and(|tag| TAGS.contains(&tag));
    let is_prose = text.contains(". ") || text.ends_with('.');
    is_id_or_class || is_attribute || has_tag && text.contains(['#', '.', '[', '>']) && !is_prose
}
