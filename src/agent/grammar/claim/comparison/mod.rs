//! Holds a claim against one site, and makes the checks that keep what was found there.

mod sense;

use super::{
    ClaimContext,
    figures::belongs_to_another,
    needs::Word,
    objection::Objection,
    scope::Framed,
    site::{self, Region},
    words::{denials, is_amount, is_filler},
};
use crate::{
    agent::view::landmarks,
    decide::phrase::{Mention, kinship, list, terms, tokenize},
    page::{Expect, Node, Target, text},
};

/// One place where the keys stand together, and what is still unexplained there.
pub(super) struct Match {
    pub checks: Vec<Expect>,
    pub text: String,
    pub doubts: usize,
    /// Lower is better.
    pub rank: usize,
}

/// A claim as it is held against one site.
struct Comparison<'a, 'p> {
    case: ClaimContext<'a, 'p>,
    framed: &'a Framed,
    keys: &'a [&'a Mention],
    site: Region,
    /// The texts of the area that the checks must keep.
    pieces: Vec<String>,
    /// The terms that the line says.
    said: Vec<String>,
    /// The keys that stand under a heading or beside a label.
    bound: Vec<(String, &'a Mention)>,
    own_checks: Vec<Expect>,
    doubts: usize,
    /// Something says what the keys are. A number alone means nothing.
    anchored: bool,
}

/// What the page says at one place where the claim's first name stands. `Err` says why it is not what the claim says.
pub(super) fn matched(
    context: &ClaimContext,
    framed: &Framed,
    spot: usize,
    keys: &[&Mention],
    words: &[Word],
) -> Result<Match, Objection> {
    let site = site::site(context, spot, keys)?;
    let mut comparison = Comparison {
        case: *context,
        framed,
        keys,
        pieces: keys.iter().map(|key| key.text.clone()).filter(|key| text::mentions(&site.shown, key)).collect(),
        site,
        said: Vec::new(),
        bound: framed.scope.column.iter().map(|column| (column.clone(), keys[0])).collect(),
        own_checks: Vec::new(),
        doubts: 0,
        anchored: keys.iter().any(|key| !is_amount(&key.text)) || framed.scope.target.is_some(),
    };
    for word in words {
        comparison.hear(word)?;
    }
    comparison.weigh_figures(words)?;
    comparison.weigh_denials()?;
    comparison.weigh_qualifiers()?;
    comparison.weigh_subject(words)?;
    let (checks, Comparison { site, said, bound, doubts, anchored, .. }) = (comparison.checks(), comparison);
    let text = match site.label {
        _ if site.record.is_some() => site.shown.replace('\n', ", "),
        Some(label) => format!("{label}: {}", site.line),
        None => site.line,
    };
    let rank = words.len().saturating_sub(said.len() + bound.len()) + 2 * usize::from(context.view.is_chrome(spot));
    Ok(Match { checks, text, doubts: doubts + usize::from(!anchored), rank })
}

impl<'a> Comparison<'a, '_> {
    /// The keys that are on the name's own line.
    fn on_line(&self) -> Vec<&'a Mention> {
        self.keys.iter().copied().filter(|key| text::mentions(&self.site.line, &key.text)).collect()
    }

    fn is_bound(&self, text: &str) -> bool {
        self.bound.iter().any(|pair| pair.1.text == text)
    }

    /// Each figure must be shown, and with the words that the claim gives it.
    fn weigh_figures(&self, words: &[Word]) -> Result<(), Objection> {
        let (site, page) = (&self.site, self.case.page);
        // What a field holds is evidence only for the column that the claim names.
        let only_in_a_field = |key: &&&Mention| {
            site::row_holding(self.case.page, site.spot, key).is_some()
                && !text::mentions(&site.shown, &key.text)
                && !self.is_bound(&key.text)
        };
        if let Some(key) = self.keys.iter().find(only_in_a_field) {
            return Err(Objection::OnlyInAField(key.text.clone()));
        }
        let numbers: Vec<&str> = self.keys.iter().map(|key| key.text.as_str()).filter(|key| is_amount(key)).collect();
        let plurals: Vec<String> =
            words.iter().filter(|word| word.token.low.ends_with('s')).map(|word| word.term.clone()).collect();
        if belongs_to_another(&site.line, &numbers, &self.said, &plurals) || self.counts_a_measure() {
            return Err(self.contradiction());
        }
        let is_unbound = |word: &&Word| self.heading(word).is_none();
        let apart: Vec<String> = words.iter().filter(is_unbound).map(|word| word.term.clone()).collect();
        if site.columns.is_empty() && belongs_to_another(&site.shown.replace('\n', " ; "), &numbers, &apart, &plurals) {
            return Err(Objection::Contradicted(text::shorten(&site.shown.replace('\n', ", "), 140)));
        }
        if !self.anchored && page.enclosing(site.spot, Node::is_pressable).is_some() {
            return Err(Objection::OnlyOffered(self.keys[0].text.clone()));
        }
        Ok(())
    }

    /// Whether the claim counts things with a figure that the line has as a measure: "2 tickets", of "2 days ago".
    fn counts_a_measure(&self) -> bool {
        let (claimed, shown) = (self.case.claim.body(), tokenize(&self.site.line));
        let counted = claimed.windows(2).filter(|pair| pair[0].count().is_some() && !is_filler(&pair[1]));
        counted.filter(|pair| pair[1].is_word() && !list("unit").has(&pair[1])).any(|pair| {
            let mut after = (0..shown.len()).filter(|&at| shown[at].text == pair[0].text).map(|at| shown.get(at + 1));
            after.clone().next().is_some() && after.all(|next| next.is_some_and(|next| list("unit").has(next)))
        })
    }

    /// A row is about the name in its leading cells. "Ada" as another's manager is not Ada's own row.
    fn weigh_subject(&self, words: &[Word]) -> Result<(), Objection> {
        let (claim, page, name) = (self.case.claim, self.case.page, &self.keys[0].text);
        let column_in =
            |row: usize| page.columns(row).iter().position(|cell| text::same_value(&page.text(cell.1), name));
        let Some((row, own)) = self.site.record.and_then(|row| Some((row, column_in(row)?))) else { return Ok(()) };
        let is_subject = claim.subject.last().is_some_and(|last| name.ends_with(&last.text));
        let names_column = words.iter().any(|word| self.heading(word) == Some(&self.site.columns[own].0));
        let rows = page.nodes[row].parent.into_iter().flat_map(|table| page.children(table));
        let has_own_row = rows.filter_map(column_in).any(|column| column < own);
        if is_subject && !names_column && !self.is_bound(name) && has_own_row {
            return Err(Objection::NotInItsRow(name.to_string()));
        }
        Ok(())
    }

    /// What is "partly paid" is not "paid".
    fn weigh_qualifiers(&self) -> Result<(), Objection> {
        let shown = text::fold_lines(&self.site.shown);
        let is_qualified = |piece: &&String| {
            let before =
                |start: usize| shown[..start].strip_suffix(' ').and_then(|text| text.rsplit([' ', '\n']).next());
            let qualifies = |word: &str| list("lessening").is(word) && !self.case.claim.says(word);
            text::occurrences(&shown, &text::fold(piece)).iter().all(|span| before(span.start).is_some_and(qualifies))
        };
        let qualified = self.pieces.iter().skip(1).find(is_qualified);
        qualified.map_or(Ok(()), |piece| Err(Objection::Qualified(piece.to_string())))
    }

    /// The line must deny something just where the claim does.
    fn weigh_denials(&mut self) -> Result<(), Objection> {
        let claim = self.case.claim;
        let own: usize = self.keys.iter().map(|key| denials(&key.text)).sum();
        match (denials(&self.site.line) > own, claim.denies_within()) {
            (line, claim) if line != claim && !self.said.is_empty() => return Err(self.contradiction()),
            (false, true) if !claim.reported => return Err(self.contradiction()),
            (_, true) if self.said.is_empty() => self.doubts += 1,
            _ => {}
        }
        Ok(())
    }

    /// The record, by the texts that the claim names, where it takes more than one line to bear the claim out.
    fn record(&self) -> Option<Target> {
        let (case, site) = (self.case, &self.site);
        let spans_lines = self.pieces.len() > self.on_line().len() || !self.bound.is_empty() && site.label.is_none();
        // A row that the claim has named keeps that name.
        let record = site.record.filter(|_| spans_lines && !self.is_named())?;
        // "order 12 is …" names its record by a value.
        let is_subject =
            |piece: &str| self.keys.len() > 1 && case.claim.subject.iter().any(|token| token.text == piece);
        let identifies = |piece: &&String| !self.is_bound(piece) || is_subject(piece);
        let identifying: Vec<String> = self.pieces.iter().filter(identifies).cloned().collect();
        let pieces = if identifying.is_empty() { &self.pieces } else { &identifying };
        let mut target = landmarks::record_named(case.view, record, pieces)?;
        let kept: Vec<String> = target.part.names.iter().chain(&target.part.with).map(|name| name.plain()).collect();
        let is_kept = |piece: &&String| {
            kept.iter().any(|name| text::mentions(name, piece)) || target.part.names.contains(&case.exact(piece))
        };
        let left_out: Vec<_> = pieces.iter().filter(|piece| !is_kept(piece)).map(|piece| case.exact(piece)).collect();
        for piece in left_out {
            if !target.part.with.contains(&piece) {
                target.part.with.push(piece);
            }
        }
        let scope = &self.framed.scope;
        Some(if scope.nodes.contains(&site.area) { target } else { target.inside(scope.target.as_ref()) })
    }

    fn checks(&self) -> Vec<Expect> {
        let (case, site, scope) = (self.case, &self.site, &self.framed.scope.target);
        let record = self.record();
        let labelled = |(heading, key): &(String, &Mention)| Expect::Labelled {
            head: case.exact(text::bare(heading)),
            is: Some(case.exact(&key.text)),
            is_not: None,
            scope: record.clone().or(scope.clone()),
        };
        let mut checks: Vec<Expect> = self.bound.iter().map(labelled).collect();
        let excerpt = excerpt(&site.line, &self.on_line(), &self.said);
        let loose = |shown: &str| case.view.wording().loose(shown);
        match record {
            Some(_) if !self.bound.is_empty() && self.said.is_empty() => {}
            Some(head) if self.said.is_empty() => checks.push(Expect::Shows { head }),
            Some(record) => checks.push(Expect::Text { head: loose(&excerpt), scope: Some(record) }),
            None => {
                let excerpt = if self.doubts > 0 || !self.anchored { &site.line } else { &excerpt };
                checks.push(Expect::Text { head: loose(excerpt), scope: scope.clone() });
                let apart = self.keys.iter().map(|key| &key.text).filter(|key| !self.pieces.contains(key));
                let is_left =
                    |piece: &&String| !text::mentions(excerpt, piece) && text::mentions(&case.page.text(0), piece);
                checks.extend(self.pieces.iter().chain(apart).filter(is_left).map(|piece| Expect::Text {
                    head: case.exact(piece),
                    scope: scope.clone().filter(|_| text::mentions(&site.shown, piece)),
                }));
            }
        }
        checks.extend(self.own_checks.iter().cloned());
        checks.dedup();
        checks
    }
}

/// The stretch of a line from the first to the last of these keys and terms.
fn excerpt(line: &str, keys: &[&Mention], said: &[String]) -> String {
    let words: Vec<&str> = line.split(' ').collect();
    let mut marked: Vec<usize> = said
        .iter()
        .filter_map(|term| words.iter().position(|word| kinship(&terms(word).concat(), term) > 0.7))
        .collect();
    if marked.is_empty()
        && let [key] = keys
    {
        return key.text.clone();
    }
    for key in keys {
        let shows = |start: usize, end: usize| text::mentions(&words[start..=end].join(" "), &key.text);
        let end = (0..words.len()).find(|&end| shows(0, end)).unwrap_or(words.len() - 1);
        marked.extend([end, (0..=end).rev().find(|&start| shows(start, end)).unwrap_or(0)]);
    }
    let (first, last) =
        (marked.iter().min().copied().unwrap_or(0), marked.iter().max().copied().unwrap_or(words.len() - 1));
    // A denial just before it is part of what it says.
    let first = (first.saturating_sub(3)..first).find(|&at| denials(words[at]) > 0).unwrap_or(first);
    words[first..=last].join(" ").trim_end_matches(['.', ',', '!']).into()
}
