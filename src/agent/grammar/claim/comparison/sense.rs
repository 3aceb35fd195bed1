//! How a site accounts for each word of a claim that is no name or value.

use super::Comparison;
use crate::{
    agent::{
        grammar::claim::{
            field,
            needs::Word,
            objection::Objection,
            site,
            words::{has_kin, is_amount, is_participle, is_plural, names_a_kind, yes_or_no},
        },
        view::{collection, landmarks},
    },
    decide::phrase::{Mention, Token, kinship, opposed, terms, tokenize},
    page::{Expect, Finder, Node, Part, Pattern, Target, text},
};

enum Sense<'k> {
    /// It is this heading or label, whose value is the key.
    Labels(String, &'k Mention),
    /// The name's own line says it.
    Said,
    /// Another line says it, as this word.
    Piece(String),
    /// It takes a check of its own.
    Checked(Box<Expect>),
    /// A class name says what a bare figure is.
    NamesFigure,
    /// It only says what kind of thing this is, or where.
    Implied,
    Doubtful,
}

impl<'a> Comparison<'a, '_> {
    pub(super) fn hear(&mut self, word: &Word) -> Result<(), Objection> {
        let sense = self.as_label(word)?.map_or_else(|| self.as_text(word), Ok)?;
        self.anchored |= matches!(sense, Sense::Labels(..) | Sense::Said | Sense::Piece(_) | Sense::NamesFigure);
        match sense {
            Sense::Labels(heading, key) => self.bound.push((heading, key)),
            Sense::Said => self.said.push(word.term.clone()),
            Sense::Piece(piece) => self.pieces.push(piece),
            Sense::Checked(check) => self.own_checks.push(*check),
            Sense::Doubtful => self.doubts += 1,
            Sense::NamesFigure | Sense::Implied => {}
        }
        Ok(())
    }

    pub(super) fn contradiction(&self) -> Objection {
        Objection::Contradicted(self.site.line.clone())
    }

    fn not_said(&self, word: &Word) -> Objection {
        Objection::NotSaid { word: word.token.text.clone(), key: self.keys[0].text.clone() }
    }

    /// The heading or label that a word stands for.
    pub(super) fn heading(&self, word: &Word) -> Option<&String> {
        let headings = self.site.columns.iter().map(|column| &column.0);
        headings.chain(&self.site.label).find(|heading| has_kin(&word.term, &terms(heading)))
    }

    /// A word as the label of one of the keys: "a stock of 4".
    fn as_label(&self, word: &Word) -> Result<Option<Sense<'a>>, Objection> {
        let (keys, site, page) = (self.keys, &self.site, self.case.page);
        let is_hinted = |key: &Mention| terms(&key.hint).contains(&word.term);
        // The first name is the record's own.
        let value = (0..keys.len()).rev().find(|&n| is_hinted(keys[n]) && (n > 0 || is_amount(&keys[n].text)));
        Ok(match (self.heading(word), value) {
            (Some(heading), Some(n)) => Some(Sense::Labels(heading.clone(), keys[n])),
            (Some(heading), None) if Some(heading) == site.label.as_ref() => {
                Some(Sense::Labels(heading.clone(), keys[0]))
            }
            // `the "Tea" row shows the owner "Ada"`
            (Some(heading), None) if self.is_named() && is_hinted(keys[0]) && terms(heading) == [word.term.clone()] => {
                let cell = site.columns.iter().find(|column| column.0 == *heading).map_or(site.area, |column| column.1);
                let cell = Target::from(Part::named(&page.nodes[cell].role, self.case.exact(heading)));
                let scope = Some(cell.inside(self.framed.scope.target.as_ref()));
                Some(Sense::Checked(Box::new(Expect::Text { head: self.case.exact(&keys[0].text), scope })))
            }
            // A card has labels where a table has headings.
            (None, Some(n @ 1..)) => match page.labelled(site.area, &Pattern::Exact(word.token.low.clone())).as_slice()
            {
                [(_, value)] if text::same_value(value, &keys[n].text) && site.record.is_some() => {
                    Some(Sense::Labels(word.token.text.clone(), keys[n]))
                }
                [(_, value)] if !keys.iter().any(|key| text::mentions(value, &key.text)) && !value.contains('\n') => {
                    return Err(Objection::OtherValue { label: word.token.text.clone(), value: value.to_string() });
                }
                _ => None,
            },
            _ => None,
        })
    }

    /// Whether the claim's scope is the record itself.
    pub(super) fn is_named(&self) -> bool {
        self.site.record.is_some_and(|record| self.framed.scope.nodes == [record])
    }

    /// A word as something that the line or its record says.
    fn as_text(&self, word: &Word) -> Result<Sense<'a>, Objection> {
        let (site, line) = (&self.site, terms(&self.site.line));
        if site::is_only_offered(&self.case, site, word) {
            return self.mark(word).map(Box::new).map(Sense::Checked).ok_or_else(|| self.not_said(word));
        }
        let runs_out =
            text::mentions(&format!("{}\n{}", site.line, site.shown), &format!("out of {}", word.token.text));
        if runs_out && !word.classifies && !self.case.claim.says("out") {
            return Err(self.not_said(word));
        }
        let in_a_piece = self.pieces.iter().any(|piece| terms(piece).contains(&word.term));
        if !in_a_piece && (line.contains(&word.term) || has_kin(&word.term, &line) && !word.lost) {
            return Ok(Sense::Said);
        }
        let describes = !word.classifies && !word.lost;
        let forms = if site.area == site.spot { Vec::new() } else { forms_in(&site.shown, word, describes) };
        match forms.iter().find(|form| Pattern::Exact(text::fold(form)).is_said_in(&site.shown)) {
            Some(form) => Ok(Sense::Piece(self.with_preposition(form, word))),
            None if describes && !forms.is_empty() && !in_a_piece => Err(self.not_said(word)),
            None if opposed(std::slice::from_ref(&word.term), &line) && !word.classifies => Err(self.contradiction()),
            None => self.as_setting(word),
        }
    }

    /// "in stock" is kept whole, since "out of stock" has the word too.
    fn with_preposition(&self, form: &str, word: &Word) -> String {
        let pair = self.case.claim.rest.windows(2).find(|pair| pair[1] == word.token && pair[0].is("in on of off"));
        let whole = pair.map(|pair| format!("{} {form}", pair[0].text));
        whole.filter(|whole| text::mentions(&self.site.shown, whole)).unwrap_or_else(|| form.into())
    }

    /// Whether the page has this value as something else than the claim says: `the tax is "Free"`, of "Shipping: Free".
    fn is_another_value(&self) -> bool {
        let (claim, site) = (self.case.claim, &self.site);
        let inline =
            site.line.split_once(':').map(|parts| parts.0).filter(|label| !text::mentions(label, &self.keys[0].text));
        let own = terms(&format!("{} {}", site.line, site.label.as_deref().unwrap_or_default()));
        let is_named = claim.subject.iter().any(|word| !word.is_grammar() && has_kin(&word.stem, &own));
        let is_an_equation = claim.equates()
            && !claim.reported
            && field::value(&self.case).is_some_and(|value| value == self.keys[0].text);
        is_an_equation && !is_named && (inline.is_some() || site.label.is_some() || site.record.is_some())
    }

    /// Whether the page has a section for such things, as "Attachments" is, and the site is not in it.
    fn belongs_elsewhere(&self, word: &Word) -> bool {
        let (view, page) = (self.case.view, self.case.page);
        let is_for_them = |node: &Node| {
            let words: Vec<Token> =
                tokenize(&node.name).into_iter().filter(|own| own.is_word() && !own.is_literal()).collect();
            node.role == "heading" && matches!(&words[..], [noun] if noun.stem == word.term && is_plural(noun))
        };
        let mut sections =
            page.all(0, is_for_them).filter(|&at| !view.is_chrome(at)).filter_map(|at| page.nodes[at].parent);
        !collection::is_message(view, self.site.spot) && sections.any(|section| !page.contains(section, self.site.spot))
    }

    /// A word that the site does not say, but may imply by where it is or how it is marked.
    fn as_setting(&self, word: &Word) -> Result<Sense<'a>, Objection> {
        let (site, page) = (&self.site, self.case.page);
        let kin = |among: &[String]| has_kin(&word.term, among);
        let describes = !word.classifies && !word.lost;
        if let Some(heading) = self.heading(word) {
            let value = site.columns.iter().find(|column| column.0 == *heading).map(|column| page.value_of(column.1));
            let is_opposite = |value: &str| opposed(std::slice::from_ref(&word.term), &terms(value));
            let lacks_it =
                value.is_some_and(|value| value.is_empty() || yes_or_no(&value) == Some(false) || is_opposite(&value));
            return if describes && lacks_it { Err(self.not_said(word)) } else { Ok(Sense::Implied) };
        }
        let in_area = kin(&terms(&text::shorten(&site.shown, 2000))) && !word.lost;
        let is_a_kind = names_a_kind(&word.token) && !(describes && self.is_in_a_sibling(word));
        if in_area || is_a_kind || kin(&terms("item reason state")) || self.is_the_price(word) {
            return Ok(Sense::Implied);
        }
        let classes: Vec<&str> = site.classes.iter().map(|class| class.1.as_str()).collect();
        let (in_classes, is_around) = (kin(&terms(&classes.join(" "))), kin(&site.around));
        if site.record.is_some() && !(word.classifies && (is_around || in_classes)) && self.is_in_a_sibling(word) {
            return Err(Objection::OtherRow { word: word.token.text.clone(), key: self.keys[0].text.clone() });
        }
        // A class says that a thing is "completed" only in that very word, and not by "complete".
        let is_marked = in_classes && (!word.token.low.ends_with("ed") || classes.contains(&word.token.low.as_str()));
        if is_marked && describes {
            return Ok(self.mark(word).map(Box::new).map_or(Sense::Implied, Sense::Checked));
        } else if is_marked || is_around && !describes {
            let is_bare_figure = in_classes && word.classifies && !site.line.contains(char::is_alphabetic);
            return Ok(if is_bare_figure { Sense::NamesFigure } else { Sense::Implied });
        }
        let must_be_here = describes || self.keys.iter().all(|key| is_amount(&key.text));
        let is_said_elsewhere =
            || page.all(0, Node::is_text).any(|at| terms(&page.nodes[at].name).contains(&word.term));
        let is_elsewhere = if word.lost {
            site::leads_to(&self.case, &word.term) || must_be_here && site.label.is_some() && is_said_elsewhere()
        } else {
            must_be_here && is_said_elsewhere()
        };
        let is_another = self.case.claim.subject.contains(&word.token) && self.is_another_value();
        if is_elsewhere
            || is_another && is_amount(&self.keys[0].text)
            || word.classifies && self.belongs_elsewhere(word)
        {
            Err(self.not_said(word))
        } else {
            Ok(if describes || is_another { Sense::Doubtful } else { Sense::Implied })
        }
    }

    /// A record's one sum of money is its price.
    fn is_the_price(&self, word: &Word) -> bool {
        let sums = self.site.shown.matches(text::is_currency).count();
        has_kin(&word.term, &terms("price"))
            && sums == 1
            && self.keys.iter().any(|key| key.text.contains(text::is_currency))
    }

    fn is_in_a_sibling(&self, word: &Word) -> bool {
        let (view, page) = (self.case.view, self.case.page);
        page.all(0, Node::is_text).any(|other| {
            page.separated(self.site.spot, other)
                && !view.is_chrome(other)
                && terms(&page.nodes[other].name).contains(&word.term)
        })
    }

    /// A check on the class or the picture that says this word.
    fn mark(&self, word: &Word) -> Option<Expect> {
        let (case, page) = (self.case, self.case.page);
        let (at, class) = self.site.classes.iter().find(|class| class.1 == word.token.low)?;
        let node = &page.nodes[*at];
        let mut part = if node.is_marked(class) {
            Part { marked: Some(class.clone()), ..Part::of(&node.role) }
        } else {
            Part::named(&node.role, case.exact(&node.name))
        };
        let head = if page.contains(*at, self.site.spot) {
            part.with.extend(self.pieces.first().map(|piece| case.exact(piece)));
            part.into()
        } else {
            Target::from(part).inside(Some(&landmarks::record_named(case.view, self.site.record?, &self.pieces)?))
        };
        let is_found = Finder::visible(page, case.view.memory).all(&head).is_ok_and(|found| found.contains(at));
        // A button has the class of what it would do.
        (is_found && !node.is_control()).then_some(Expect::Shows { head })
    }
}

/// The forms of a word in a text, the closest first. `or_kin` lets synonyms count.
fn forms_in(shown: &str, word: &Word, or_kin: bool) -> Vec<String> {
    let least = if or_kin { 0.7 } else { 0.99 };
    let all = shown.split_whitespace().map(|own| own.trim_matches(|c: char| !c.is_alphanumeric()));
    let mut forms: Vec<&str> = all.filter(|own| kinship(&terms(own).concat(), &word.term) > least).collect();
    let is_alike =
        |own: &str| tokenize(own).first().is_some_and(|own| is_participle(own) == is_participle(&word.token));
    forms.sort_by_key(|own| (text::fold(own) != word.token.low, !is_alike(own)));
    forms.into_iter().map(String::from).collect()
}
