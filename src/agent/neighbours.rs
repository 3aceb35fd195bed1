//! What a node stands among, by which healing can know it under another name.

use super::View;
use crate::{
    page::{Node, Part, text},
    replay::ScenarioRun,
};

impl View<'_> {
    /// The row or card that a node is in. The items of a menu, and the look-alike boxes of a form's fields, are not data.
    pub fn datum(&self, at: usize) -> Option<usize> {
        let page = self.page;
        let lays_out = |record: usize| {
            self.node(record).role == "item"
                && self.form_of(record).is_some()
                && page.all(record, Node::is_field).count() == 1
        };
        std::iter::once(at)
            .chain(page.ancestors(at))
            .find(|&outer| self.node(outer).is_record() && !lays_out(outer))
            .filter(|_| !self.is_chrome(at))
    }

    /// The named controls that share a node's record, form or smallest box, in document order.
    pub fn peers(&self, at: usize) -> Vec<usize> {
        let page = self.page;
        // Records come and go, so only what shares this one counts.
        let record = self.datum(at);
        let peer = |other: &usize| {
            !self.node(*other).name.is_empty()
                && !page.contains(at, *other)
                && !page.contains(*other, at)
                && (record.is_none() || !page.separated(at, *other))
        };
        let within = |area: usize| page.all(area, Node::is_control).filter(peer).collect::<Vec<_>>();
        match record.or(self.form_of(at)) {
            Some(area) => within(area),
            None => {
                let boxes = page.ancestors(at).take(3).filter(|&outer| outer != 0 || self.node(at).parent == Some(0));
                boxes.map(within).find(|peers| !peers.is_empty()).unwrap_or_default()
            }
        }
    }

    /// A neighbour as a recording mentions it.
    pub fn brief(&self, at: usize) -> Part {
        let name = self.wording().loose(&text::shorten(text::bare(&self.node(at).name), 40));
        Part::named(&self.node(at).role, name)
    }

    /// Where a link leads, or what a field is sent as. Both tend to outlast its label.
    pub fn address(&self, at: usize) -> Option<String> {
        let link = || {
            let (url, here) =
                (url::Url::parse(self.page.destination(at)?).ok()?, url::Url::parse(&self.page.url).ok()?);
            let plain = url.origin() == here.origin() && url.query().is_none();
            plain.then(|| ("to", url[url::Position::BeforePath..].to_owned()))
        };
        let field = || self.node(at).constraints.get("name").map(|name| ("sent as", name.clone()));
        let (kind, value) = link().or_else(field)?;
        // One with a digit in it may well be another next time.
        let varies = |c: char| c.is_ascii_digit() || c.is_whitespace() || matches!(c, '"' | ':' | '«');
        ((1..=60).contains(&value.len()) && !value.contains(varies)).then(|| format!("{kind} {value}"))
    }

    /// A node's neighbours and address, by which healing can know it under another name. It has no secrets.
    pub fn whereabouts(&self, at: usize, run: &ScenarioRun<'_>) -> Option<String> {
        let peers = self.peers(at);
        let sides =
            [("after", peers.iter().rfind(|&&other| other < at)), ("before", peers.iter().find(|&&other| other > at))];
        let sides = sides.into_iter().filter_map(|(side, other)| Some(format!("{side} {}", self.brief(*other?))));
        let parts: Vec<String> = sides.chain(self.address(at)).collect();
        (!parts.is_empty()).then(|| run.redact(&parts.join(", ")))
    }
}
