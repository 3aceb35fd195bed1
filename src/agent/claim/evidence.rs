//! Claims that something is shown. Every word must be accounted for by the text that shows it, by
//! where that text stands, or by a judge.

use super::{Case, Draft, Excerpt, control::is_filler, scope::Framed};
use crate::{
    page::{Expect, Flag, Node, Target, text},
    phrase::{Kind, Mention, Token, best_kin, kinship, list, mentions, opposed, terms},
};

/// A word of a claim that is neither a value nor filler.
#[derive(Clone, Debug)]
pub(super) struct Word {
    pub token: Token,
    pub term: String,
    /// It says what kind of thing a name belongs to, and nothing about that thing.
    pub classifies: bool,
    /// It names a place that was not found.
    pub lost: bool,
}

/// The names and values that a claim gives, and its other words.
pub(super) struct Needs {
    pub keys: Vec<Mention>,
    pub words: Vec<Word>,
}

impl Needs {
    /// The keys that must stand together: each item of a list goes with all that is in no list.
    pub fn groups(&self) -> Vec<Vec<&Mention>> {
        let in_list = |n: usize| self.keys[n].listed || self.keys.get(n + 1).is_some_and(|next| next.listed);
        let (items, shared): (Vec<usize>, Vec<usize>) = (0..self.keys.len()).partition(|&n| in_list(n));
        let group =
            |item: Option<usize>| item.into_iter().chain(shared.iter().copied()).map(|n| &self.keys[n]).collect();
        if items.is_empty() { vec![group(None)] } else { items.into_iter().map(|item| group(Some(item))).collect() }
    }
}

/// One place where the keys stand together, and what is still unexplained there.
struct Witness {
    checks: Vec<Expect>,
    text: String,
    doubts: usize,
    /// Lower is better.
    rank: usize,
}

fn is_number(key: &Mention) -> bool {
    text::amount(&key.text).is_some()
}

pub(super) fn denials(text: &str) -> usize {
    text::fold(text)
        .split([' ', '\n'])
        .filter(|word| text::is_negator(word.trim_matches(|c: char| !c.is_alphanumeric())))
        .count()
}

impl Case<'_, '_> {
    /// In `has a "Status" of "Open"`, the name of a column is a word about the value, and no value itself.
    fn with_plain_headings(&self, tokens: &[Token]) -> Vec<Token> {
        let named = mentions(tokens, 0);
        let is_heading = |mention: &&Mention| {
            let mut headings = self.page.all(0, |node| node.role == "columnheader");
            !mention.listed && headings.any(|at| text::fold(&self.page.text(at)) == text::fold(&mention.text))
        };
        let leads_value = |pair: &&[Mention]| {
            let between = &tokens[pair[0].span.end..pair[1].span.start];
            is_heading(&&pair[0]) && !is_heading(&&pair[1]) && between.iter().all(|token| token.is("of is = : as to"))
        };
        let mut plain = tokens.to_vec();
        for pair in named.windows(2).filter(leads_value).rev() {
            plain.splice(pair[0].span.clone(), crate::phrase::tokenize(&pair[0].text.to_lowercase()));
        }
        plain
    }

    pub(super) fn needs(&self, framed: &Framed) -> Needs {
        let tokens = &self.with_plain_headings(&framed.tokens);
        let opens_sentence =
            self.claim.tokens.first().is_some_and(|first| {
                Some(first) == tokens.first() && (first.is_grammar() || list("filler").has(first))
            });
        let mut keys = mentions(tokens, usize::from(opens_sentence));
        // "The API lists …" speaks of the app itself, which is no name to look for beside the others.
        let is_the_app = keys.len() > 1
            && list("article").has(&tokens[0])
            && keys[0].span == (1..2)
            && !keys[0].quoted
            && keys[0].text.chars().all(|c| c.is_ascii_uppercase())
            && text::mentions(&self.page.title, &keys[0].text);
        let app = is_the_app.then(|| keys.remove(0).span);
        let inside = |at: usize| {
            app.as_ref().is_some_and(|span| span.contains(&at)) || keys.iter().any(|key| key.span.contains(&at))
        };
        let subject = &self.claim.subject;
        let word = |(at, token): (usize, &Token)| {
            let phrase_start = tokens[..at]
                .iter()
                .rposition(|before| before.is_grammar() || before.is_quoted())
                .map_or(0, |before| before + 1);
            let after_article = phrase_start > 0 && list("article").has(&tokens[phrase_start - 1]);
            let follows_name = at > 1
                && inside(at - 1)
                && tokens[..at - 1]
                    .iter()
                    .rfind(|before| !before.is_capitalised())
                    .is_some_and(|before| list("article").has(before));
            let before_name = tokens[at + 1..]
                .iter()
                .position(|next| !next.is("called named titled labelled labeled for by of saying containing reading"))
                .is_some_and(|gap| inside(at + 1 + gap));
            let in_subject = subject.contains(token)
                && (self.claim.reported
                    || !self.claim.equates()
                    || !keys.is_empty() && self.claim.rest.iter().all(is_filler));
            let participle = token.low.ends_with("ed");
            let classifies =
                !participle && (follows_name || before_name && (after_article || phrase_start == at) || in_subject);
            Word {
                token: token.clone(),
                term: terms(&token.text).concat(),
                classifies,
                lost: framed.lost.contains(token),
            }
        };
        // In "told that my application was received", those words are the message.
        let literally = self.claim.reported && keys.is_empty() && tokens.iter().all(is_filler);
        let plain = |pair: &(usize, &Token)| {
            !inside(pair.0)
                && (!is_filler(pair.1) || literally && !pair.1.is_grammar() && self.claim.rest.contains(pair.1))
                && !list("negator").has(pair.1)
                && !pair.1.is("all two those these either only else")
        };
        let words = tokens.iter().enumerate().filter(plain).map(word).collect();
        let back = self.claim.body().iter().any(|token| token.is("it they those these them all both"));
        let recalled =
            self.view.context.subjects.iter().enumerate().filter(|_| back && keys.is_empty() && !self.claim.reported);
        keys.extend(
            recalled
                .map(|(n, name)| Mention { text: name.clone(), quoted: true, listed: n > 0, ..Mention::default() })
                .collect::<Vec<_>>(),
        );
        keys.extend(self.step.doc_string.iter().map(|text| Mention {
            text: text.clone(),
            quoted: true,
            ..Mention::default()
        }));
        Needs { keys, words }
    }

    pub(super) fn evidence(&self) -> Draft {
        let mut framed = match self.frame() {
            Ok(framed) => framed,
            Err(draft) => return draft,
        };
        if let Some(unclear) = self.unaccounted(&framed.tokens) {
            return unclear;
        }
        if framed.scope.target.is_none()
            && self.is_about_a_list()
            && !self.claim.reported
            && !self.claim.says("says say")
            && let Some(listing) = self.listing()
        {
            framed.scope = listing;
        }
        let needs = self.needs(&framed);
        if needs.keys.is_empty() {
            return self.paraphrase(&framed, &needs);
        }
        let mut checks = Vec::new();
        for keys in needs.groups() {
            match self.group(&framed, &keys, &needs.words) {
                Draft::Checks(more) => checks.extend(more),
                Draft::Doubtful(mut excerpts) if needs.groups().len() == 1 => {
                    excerpts.truncate(3);
                    return Draft::Doubtful(excerpts);
                }
                Draft::Doubtful(_) => {
                    return Draft::Unclear("the page says this in other words; make one claim for each item".into());
                }
                other => return other,
            }
        }
        Draft::Checks(checks)
    }

    fn group(&self, framed: &Framed, keys: &[&Mention], words: &[Word]) -> Draft {
        let scope = framed.scope.target.clone();
        if let Some(untrue) = self.in_another_mood(&keys[0].text) {
            return untrue;
        }
        let wants_list =
            framed.lost.iter().any(|word| list("kind.collection").has(word)) || self.claim.says("listed among");
        let kind_only = words.iter().all(|word| Kind::ending(std::slice::from_ref(&word.token)).1 > 0);
        let plainly = Expect::Text { head: self.exact(&keys[0].text), scope };
        if let ([key], true, None) = (keys, kind_only && !wants_list, &framed.scope.column)
            && (key.quoted || !is_number(key) || framed.scope.target.is_some())
        {
            return plainly.into();
        }
        let anchor = keys.iter().min_by_key(|key| (is_number(key), !key.quoted)).copied().unwrap_or(keys[0]);
        let shows = |&at: &usize| {
            text::mentions(&self.page.nodes[at].name, &anchor.text)
                || self.page.nodes[at].is(Flag::Break) && text::mentions(&self.page.line_from(at), &anchor.text)
        };
        let spots: Vec<usize> = framed
            .scope
            .nodes
            .iter()
            .flat_map(|&scope| self.page.all(scope, Node::is_text))
            .filter(shows)
            .take(60)
            .collect();
        // "No results for Tea" lists no tea.
        let is_aside = |spot: usize| {
            let alone = || {
                text::fold(&self.page.nodes[spot].name) == text::fold(&anchor.text)
                    && self.page.nodes[spot].is(Flag::Break)
            };
            self.is_echo(spot) || self.view.record_around(spot).is_none() && !alone()
        };
        let usable = spots.iter().filter(|&&spot| !(wants_list && framed.scope.target.is_none() && is_aside(spot)));
        let mut objections = Vec::new();
        let mut witnesses: Vec<Witness> = usable
            .filter_map(|&spot| self.witness(framed, spot, keys, words).map_err(|why| objections.push(why)).ok())
            .collect();
        witnesses.sort_by_key(|witness| (witness.doubts, witness.rank));
        let passed = self.passing.iter().find(|shown| keys.iter().all(|key| text::mentions(shown, &key.text)));
        match (witnesses.first(), passed) {
            (Some(best), _) if best.doubts == 0 => Draft::Checks(best.checks.clone()),
            (Some(_), _) => Draft::Doubtful(
                witnesses.into_iter().map(|witness| Excerpt { text: witness.text, checks: witness.checks }).collect(),
            ),
            (None, Some(shown)) if spots.is_empty() => {
                let checks = vec![Expect::Text { head: self.view.wording().loose(shown), scope: None }];
                if words.iter().all(|word| word.classifies || best_kin(&word.term, &terms(shown)) > 0.7) {
                    Draft::Checks(checks)
                } else {
                    Draft::Doubtful(vec![Excerpt { text: shown.clone(), checks }])
                }
            }
            // Text that runs over several lines is in no one of them.
            (None, _)
                if spots.is_empty()
                    && keys.len() == 1
                    && words.iter().all(|word| word.classifies || word.lost)
                    && !wants_list =>
            {
                plainly.into()
            }
            (None, _) => Draft::Untrue(
                objections.into_iter().next().unwrap_or_else(|| format!("\"{}\" is not shown there", anchor.text)),
            ),
        }
    }

    /// What the page says at one place where the claim's first name stands. `Err` says why it is not what the claim says.
    fn witness(&self, framed: &Framed, spot: usize, keys: &[&Mention], words: &[Word]) -> Result<Witness, String> {
        let (view, page) = (self.view, self.page);
        let start =
            (0..=spot).rev().find(|&at| page.nodes[at].is_text() && page.nodes[at].is(Flag::Break)).unwrap_or(spot);
        let line = page.line_from(start);
        let topic = view.topic();
        let (on_line, apart): (Vec<&Mention>, Vec<&Mention>) =
            keys.iter().partition(|key| text::mentions(&line, &key.text));
        let unit = self.unit(spot, &apart, &topic)?;
        let record =
            view.record_around(unit).filter(|&record| !view.is_message(record) && page.lines(record).len() <= 40);
        let area = record.unwrap_or(unit);
        let (shown, columns) = (page.shown(area), record.map(|record| page.columns(record)).unwrap_or_default());
        let label = self.label_of(start, &line);
        let (line_terms, area_terms) = (terms(&line), terms(&text::shorten(&shown, 2000)));
        let marks_of = |at: usize| {
            let node = &page.nodes[at];
            format!("{} {}", node.marks, if node.role == "img" { node.name.to_lowercase() } else { String::new() })
        };
        let near = page.ancestors(spot).take(3).chain(page.all(area, |node| !node.is_text()).take(30));
        let own_classes: Vec<String> =
            near.flat_map(|at| marks_of(at).split_whitespace().map(String::from).collect::<Vec<_>>()).collect();
        let own_marks = terms(&own_classes.join(" "));
        let around = [view.surroundings(spot), terms(&topic), view.caption(area), view.caption(spot)].concat();

        let mut pieces: Vec<String> =
            keys.iter().filter(|key| text::mentions(&shown, &key.text)).map(|key| key.text.clone()).collect();
        let (mut said, mut bound): (Vec<String>, Vec<(String, &Mention)>) = (Vec::new(), Vec::new());
        let (mut doubts, mut anchored) = (0, keys.iter().any(|key| !is_number(key)) || framed.scope.target.is_some());
        bound.extend(framed.scope.column.clone().map(|column| (column, keys[0])));
        for word in words {
            let kin = |among: &[String]| best_kin(&word.term, among) > 0.7;
            let value = keys
                .iter()
                .rev()
                .find(|key| {
                    terms(&key.hint).contains(&word.term)
                        && (keys.len() > 1 || is_number(key))
                        && (is_number(key) || !std::ptr::eq(**key, keys[0]))
                })
                .copied();
            let heading = columns.iter().map(|column| &column.0).chain(&label).find(|heading| kin(&terms(heading)));
            // A class says that a thing is "completed" only in that very word, and not by "complete".
            let marked = kin(&own_marks) && (!word.token.low.ends_with("ed") || own_classes.contains(&word.token.low));
            let in_siblings = || {
                page.all(0, Node::is_text).any(|other| {
                    page.separated(spot, other)
                        && !view.is_chrome(other)
                        && terms(&page.nodes[other].name).contains(&word.term)
                })
            };
            if let (Some(heading), Some(value)) =
                (heading, value.or(label.as_ref().filter(|label| Some(*label) == heading).map(|_| keys[0])))
            {
                bound.push((heading.clone(), value));
                anchored = true;
            } else if (kin(&line_terms) && !word.lost || line_terms.contains(&word.term))
                && !pieces.iter().any(|piece| terms(piece).contains(&word.term))
            {
                said.push(word.term.clone());
                anchored = true;
            } else if let Some(found) = word_in(&shown, &word.term).filter(|_| record.is_some() || unit != spot) {
                pieces.push(found);
                anchored = true;
            } else if opposed(std::slice::from_ref(&word.term), &line_terms) && !word.classifies {
                return Err(format!("the page says \"{line}\""));
            } else if kin(&area_terms) && !word.lost
                || heading.is_some()
                || Kind::ending(std::slice::from_ref(&word.token)).1 > 0
                || best_kin(&word.term, &terms("item reason")) > 0.7
            {
                continue;
            } else if record.is_some() && in_siblings() && !(word.classifies && (kin(&around) || kin(&own_marks))) {
                return Err(format!("\"{}\" goes with another row than \"{}\"", word.token.text, keys[0].text));
            } else if marked || kin(&around) && (word.classifies || word.lost) {
                // A class name says what a bare figure is, and not what one with words of its own is.
                anchored |= kin(&own_marks) && word.classifies && !line.contains(char::is_alphabetic);
            } else if (word.lost || !word.classifies || keys.iter().all(|key| is_number(key)))
                && self.stands_elsewhere(&word.term, word.lost)
            {
                return Err(format!("the page does not say \"{}\" of \"{}\"", word.token.text, keys[0].text));
            } else if !word.classifies && !word.lost {
                doubts += 1;
            }
        }
        // What a field holds is evidence only for the column that the claim names.
        let only_in_a_field =
            |key: &&&Mention| self.row_holding(spot, key).is_some() && !text::mentions(&shown, &key.text);
        if let Some(key) =
            apart.iter().filter(only_in_a_field).find(|key| !bound.iter().any(|pair| pair.1.text == key.text))
        {
            return Err(format!("\"{}\" is only in a field", key.text));
        }
        let numbers: Vec<&str> = on_line.iter().filter(|key| is_number(key)).map(|key| key.text.as_str()).collect();
        let plurals: Vec<String> =
            words.iter().filter(|word| word.token.low.ends_with('s')).map(|word| word.term.clone()).collect();
        if super::figures::belongs_to_another(&line, &numbers, &said, &plurals) {
            return Err(format!("the page says \"{line}\""));
        }
        let excerpt = excerpt(&line, &on_line, &said);
        let own_denials: usize = keys.iter().map(|key| denials(&key.text)).sum();
        if !said.is_empty()
            && (denials(&line) > own_denials) != self.claim.rest.iter().any(|token| list("negator").has(token))
        {
            return Err(format!("the page says \"{line}\""));
        }
        let scope = framed.scope.target.clone();
        let mut checks = Vec::new();
        // A row that the claim has named keeps that name.
        let unnamed = record.filter(|&record| framed.scope.nodes != [record]);
        let named = unnamed.filter(|_| pieces.len() > on_line.len() || !bound.is_empty() && label.is_none()).and_then(
            |record| {
                let identifying: Vec<String> =
                    pieces.iter().filter(|piece| !bound.iter().any(|pair| pair.1.text == **piece)).cloned().collect();
                view.record_named(record, if identifying.is_empty() { &pieces } else { &identifying })
                    .filter(|_| identifying.iter().all(|piece| text::mentions(&shown, piece)))
            },
        );
        let in_scope =
            |target: Target| if framed.scope.nodes.contains(&area) { target } else { target.inside(scope.as_ref()) };
        for (heading, value) in &bound {
            let scope = named.clone().map(in_scope).or(scope.clone());
            checks.push(Expect::Labelled {
                head: self.exact(text::bare(heading)),
                is: Some(self.exact(&value.text)),
                is_not: None,
                scope,
            });
        }
        match named {
            Some(_) if !bound.is_empty() && said.is_empty() => {}
            Some(target) if said.is_empty() => checks.push(Expect::Shows { head: in_scope(target) }),
            Some(target) => {
                checks.push(Expect::Text { head: view.wording().loose(&excerpt), scope: Some(in_scope(target)) })
            }
            None => {
                let excerpt = if doubts > 0 || !anchored { &line } else { &excerpt };
                let others = pieces
                    .iter()
                    .chain(apart.iter().map(|key| &key.text))
                    .filter(|piece| !text::mentions(excerpt, piece) && text::mentions(&page.text(0), piece));
                checks.push(Expect::Text { head: view.wording().loose(excerpt), scope: scope.clone() });
                checks.extend(others.map(|piece| Expect::Text {
                    head: self.exact(piece),
                    scope: scope.clone().filter(|_| text::mentions(&shown, piece)),
                }));
                checks.dedup();
            }
        }
        // A number alone means nothing, and on a button it is only an offer.
        if !anchored && page.enclosing(spot, Node::is_pressable).is_some() {
            return Err(format!("\"{}\" is only offered", keys[0].text));
        }
        let text = if record.is_some() {
            shown.replace('\n', ", ")
        } else {
            label.map_or(line.clone(), |label| format!("{label}: {line}"))
        };
        Ok(Witness {
            checks,
            text,
            doubts: doubts + usize::from(!anchored),
            rank: words.len() - said.len() - bound.len().min(words.len() - said.len())
                + 2 * usize::from(view.is_chrome(spot)),
        })
    }

    /// The smallest node that holds `spot` and the other keys, within one record or one small block.
    fn unit(&self, spot: usize, others: &[&Mention], topic: &str) -> Result<usize, String> {
        let page = self.page;
        let mut unit = spot;
        for key in others {
            if let Some(row) = self.row_holding(spot, key) {
                unit = unit.min(row);
                continue;
            }
            let shows = |&outer: &usize| text::mentions(&page.shown(outer), &key.text);
            let strays = |outer: usize| {
                page.all(outer, Node::is_text).filter(|&other| text::mentions(&page.nodes[other].name, &key.text)).all(
                    |other| {
                        page.separated(spot, other)
                            || self
                                .view
                                .record_around(other)
                                .is_some_and(|record| !page.contains(record, spot) && page.nodes[record].role != "item")
                    },
                )
            };
            let together = page.ancestors(spot).find(shows).filter(|&outer| {
                !strays(outer)
                    || page.all(outer, Node::is_select).next().is_some() && self.view.record_around(outer).is_some()
            });
            let small = |&outer: &usize| {
                self.view.record_around(outer).is_some_and(|record| page.lines(record).len() <= 40)
                    || page.lines(outer).len() <= 6
            };
            // What the whole page is about goes with anything on it that is in no record of its own.
            let of_page = |text: &str| text::mentions(&topic.replace('/', " / "), text) || text::mentions(topic, text);
            match together.filter(small) {
                Some(outer) => unit = unit.min(outer),
                None if !is_number(key) && of_page(&key.text) => {}
                None if together.is_some() && of_page(&page.nodes[spot].name) && !is_number(key) => {}
                None => {
                    return Err(format!(
                        "\"{}\" is not shown with \"{}\"",
                        key.text,
                        text::shorten(&page.nodes[spot].name, 60)
                    ));
                }
            }
        }
        Ok(unit)
    }

    /// The table row around `spot`, if it has this figure in a field, as an editable list does.
    fn row_holding(&self, spot: usize, key: &Mention) -> Option<usize> {
        let page = self.page;
        let holds = |node: &Node| {
            node.is_editable() && node.value.as_ref().is_some_and(|value| text::same_value(value, &key.text))
        };
        page.enclosing(spot, |node| node.role == "row")
            .filter(|&row| is_number(key) && page.all(row, holds).next().is_some())
    }

    /// The label of a line that is a value.
    fn label_of(&self, start: usize, line: &str) -> Option<String> {
        let page = self.page;
        let is_line = |&at: &usize| {
            page.nodes[at].is_text() && page.nodes[at].is(Flag::Break) && !page.nodes[at].is(Flag::Hidden)
        };
        let neighbours = [(0..start).rev().find(is_line), (start + 1..page.nodes.len()).find(is_line)];
        let scope = page.ancestors(start).nth(3).unwrap_or(0);
        neighbours
            .into_iter()
            .flatten()
            .map(|at| page.line_from(at))
            .filter(|label| {
                label.len() < 40 && self.view.record_around(start).is_none_or(|row| page.columns(row).is_empty())
            })
            .find(|label| {
                page.labelled(scope, &crate::page::Pattern::Exact(text::fold(label)))
                    .iter()
                    .any(|found| found.1 == line)
            })
    }

    /// Whether the page has this word somewhere else: for a place, on a control that leads there.
    fn stands_elsewhere(&self, term: &str, place: bool) -> bool {
        let page = self.page;
        page.all(0, |node| if place { node.is_pressable() && node.name.len() < 24 } else { node.is_text() })
            .filter(|&at| !(place && page.is_in_state(at, crate::page::State::Selected)))
            .any(|at| terms(&page.nodes[at].name).iter().any(|own| own == term))
    }
}

/// The word of `shown` that has this term, unless it is negated there.
fn word_in(shown: &str, term: &str) -> Option<String> {
    let words = shown.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    words
        .filter(|word| terms(word).concat() == term)
        .find(|word| crate::page::Pattern::Exact(text::fold(word)).is_said_in(shown))
        .map(String::from)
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
        let end = (0..words.len())
            .find(|&end| text::mentions(&words[..=end].join(" "), &key.text))
            .unwrap_or(words.len() - 1);
        marked.extend([
            end,
            (0..=end).rev().find(|&start| text::mentions(&words[start..=end].join(" "), &key.text)).unwrap_or(0),
        ]);
    }
    let (first, last) =
        (marked.iter().min().copied().unwrap_or(0), marked.iter().max().copied().unwrap_or(words.len() - 1));
    // A denial just before it is part of what it says.
    let first = (first.saturating_sub(3)..first).find(|&at| denials(words[at]) > 0).unwrap_or(first);
    words[first..=last].join(" ").trim_end_matches(['.', ',', '!']).into()
}
