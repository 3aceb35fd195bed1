//! What a node stands among, by which healing can know it under another name.

use crate::{
    agent::View,
    page::{Node, Part, text},
    replay::ScenarioRun,
};

/// The row or card that a node is in. The items of a menu, and the look-alike boxes of a form's fields, are not data.
pub(crate) fn datum(view: &View, at: usize) -> Option<usize> {
    let page = view.page;
    let lays_out = |record: usize| {
        view.node(record).role == "item"
            && view.form_of(record).is_some()
            && page.all(record, Node::is_field).count() == 1
    };
    std::iter::once(at)
        .chain(page.ancestors(at))
        .find(|&outer| view.node(outer).is_record() && !lays_out(outer))
        .filter(|_| !view.is_chrome(at))
}

/// The named controls that share a node's record, form or smallest box, in document order.
pub(crate) fn peers(view: &View, at: usize) -> Vec<usize> {
    let page = view.page;
    // Records come and go, so only what shares this one counts.
    let record = datum(view, at);
    let peer = |other: &usize| {
        !view.node(*other).name.is_empty()
            && !page.contains(at, *other)
            && !page.contains(*other, at)
            && (record.is_none() || !page.separated(at, *other))
    };
    let within = |area: usize| page.all(area, Node::is_control).filter(peer).collect::<Vec<_>>();
    match record.or(view.form_of(at)) {
        Some(area) => within(area),
        None => {
            let boxes = page.ancestors(at).take(3).filter(|&outer| outer != 0 || view.node(at).parent == Some(0));
            boxes.map(within).find(|peers| !peers.is_empty()).unwrap_or_default()
        }
    }
}

/// A neighbour as a recording mentions it.
pub(crate) fn brief(view: &View, at: usize) -> Part {
    let name = view.wording().loose(&text::shorten(text::bare(&view.node(at).name), 40));
    Part::named(&view.node(at).role, name)
}

/// Where a link leads, or what a field is sent as. Both tend to outlast its label.
pub(crate) fn address(view: &View, at: usize) -> Option<String> {
    let link = || {
        let (url, here) = (url::Url::parse(view.page.destination(at)?).ok()?, url::Url::parse(&view.page.url).ok()?);
        let plain = url.origin() == here.origin() && url.query().is_none();
        plain.then(|| ("to", url[url::Position::BeforePath..].to_owned()))
    };
    let field = || view.node(at).constraints.get("name").map(|name| ("sent as", name.clone()));
    let (kind, value) = link().or_else(field)?;
    // One with a digit in it may well be another next time.
    let varies = |c: char| c.is_ascii_digit() || c.is_whitespace() || matches!(c, '"' | ':' | '«');
    ((1..=60).contains(&value.len()) && !value.contains(varies)).then(|| format!("{kind} {value}"))
}

/// A node's neighbours and address, by which healing can know it under another name. It has no secrets.
pub(crate) fn whereabouts(view: &View, at: usize, run: &ScenarioRun<'_>) -> Option<String> {
    let peers = self::peers(view, at);
    let sides =
        [("after", peers.iter().rfind(|&&other| other < at)), ("before", peers.iter().find(|&&other| other > at))];
    let sides = sides.into_iter().filter_map(|(side, other)| Some(format!("{side} {}", brief(view, *other?))));
    let parts: Vec<String> = sides.chain(address(view, at)).collect();
    (!parts.is_empty()).then(|| run.redact(&parts.join(", ")))
}
