//! What may be asked of one action before it is sent: that it is wanted, and that its value is the scenario's.

use std::rc::Rc;

use super::{
    Audit, Rule, Ruling,
    coverage::{content, gives, is_run_of, resembles},
};
use crate::{
    decide::{
        phrase::{list, terms},
        said::{Form, Item, numbers},
    },
    page::{Act, Node, Notation, Snapshot, Template, date, quote, text},
    project::suite::StepKind,
};

/// An action, with the page that it meets and its control there.
#[derive(Clone)]
pub(crate) struct ActionInContext {
    pub act: Act,
    pub page: Rc<Snapshot>,
    pub at: Option<usize>,
}

impl ActionInContext {
    pub(super) fn node(&self) -> Option<&Node> {
        self.at.map(|at| &self.page.nodes[at])
    }

    /// What people call its control.
    pub(super) fn names(&self) -> Vec<String> {
        let Some(at) = self.at else { return Vec::new() };
        let page = &self.page;
        let control = page
            .enclosing(at, |node| node.is_control() || node.role == "label")
            .filter(|_| !page.nodes[at].is_control());
        let own = [at].into_iter().chain(control).flat_map(|at| {
            let node = &page.nodes[at];
            [node.name.clone(), page.text(at)].into_iter().chain(node.aliases.clone())
        });
        own.filter(|name| !name.is_empty()).collect()
    }
}

impl Audit<'_> {
    pub fn action(&self, done: &ActionInContext) -> Ruling {
        let act = &done.act;
        Rule::SelfFulfilment.require(!self.said.only_claims(), || {
            "the step makes a claim, so nothing may be done for it: answer with `expect`".into()
        })?;
        self.selector(act.target())?;
        let foreign = |value: &str| {
            format!("{} is not in the scenario, and no value may be made up", quote(&text::shorten(value, 60)))
        };
        let expand =
            |template: &Template| template.expand(self.memory).or_else(|why| Rule::Origin.refuse(why.to_string()));
        match act {
            Act::Fill { with: value, .. } | Act::Type { head: value } | Act::Paste { with: Some(value), .. } => {
                let held = done.node().and_then(|node| node.value.as_deref()).unwrap_or_default();
                let typed = expand(value)?;
                Rule::Origin.require(self.has_value(value, held), || foreign(&typed))?;
                let recased = self
                    .said
                    .items
                    .iter()
                    .filter(|item| text::fold(&item.text) == text::fold(&typed) && item.form != Form::Name);
                let spellings: Vec<String> = recased.map(|item| text::squeeze(&item.text)).collect();
                Rule::Origin.require(
                    spellings.is_empty()
                        || self.said.says("case lowercase uppercase lower-case upper-case capital capitals caps")
                        || spellings.contains(&text::squeeze(&typed))
                        || self.said.whole.contains(&typed),
                    || format!("the step spells it {}", quote(&spellings[0])),
                )?;
                self.right_field(done, &typed)
            }
            Act::Select { options, .. } => options.iter().try_for_each(|option| {
                let option = expand(option)?;
                // "the cheapest delivery" names no option, and is free to mean any.
                let is_open =
                    self.said.items.iter().all(|item| done.names().iter().any(|name| resembles(name, &item.text)));
                let is_kept =
                    done.node().is_some_and(|node| node.options.iter().any(|own| own.selected && own.label == option));
                let is_given = is_kept
                    || self.alludes_to(&option)
                    || self.scenario_has(&option)
                    || self
                        .said
                        .items
                        .iter()
                        .any(|item| resembles(&option, &item.text) || gives(&option, item, Notation::Point));
                Rule::Origin
                    .require(is_given || is_open || !self.said.is_english && !self.said.whole.contains('"'), || {
                        foreign(&option)
                    })?;
                self.right_field(done, &option)
            }),
            Act::Open { head } => {
                let address = Item { text: expand(head)?, form: Form::Literal, span: 0..0 };
                let items = self.earlier.iter().chain([self.said]).flat_map(|said| &said.items).map(|item| &item.text);
                let is_same = |known: &String| {
                    known.trim_matches('/') == address.text.trim_matches('/')
                        || known.contains("://") && gives(known, &address, Notation::Point)
                };
                let is_slotted =
                    head.source() != address.text && self.scenario_has(&head.source().replace(['{', '}'], ""));
                let is_given = address.text == "/"
                    || is_slotted
                    || self.said.whole.contains(head.source()) && head.source().contains('{')
                    || items
                        .chain(self.addresses)
                        .chain(self.memory.remembered.values())
                        .chain(self.memory.variables.values())
                        .any(is_same);
                Rule::Origin.require(is_given, || {
                    format!(
                        "neither the scenario nor the configuration gives the address {}: follow links to get there",
                        address.text
                    )
                })
            }
            Act::Upload { files, .. } => files.iter().try_for_each(|file| {
                let is_named = self.earlier.iter().chain([self.said]).any(|said| said.whole.contains(file.as_str()));
                let name = file.rsplit('/').next().unwrap_or(file);
                Rule::Origin.require(
                    is_named || self.scenario_has(name) && !file.contains("..") && !file.starts_with('/'),
                    || foreign(file),
                )
            }),
            Act::Press { head, .. } if head.chars().count() == 1 => {
                Rule::Origin.require(self.said.whole.to_lowercase().contains(&head.to_lowercase()), || foreign(head))
            }
            Act::Clock { head } | Act::Advance { head } => {
                let (value, stated) = (expand(head)?, numbers(&self.said.whole));
                let is_stated = |word: &str| self.said.items.iter().any(|item| date::same(word, &item.text));
                let is_length = matches!(act, Act::Advance { .. })
                    && numbers(&value).iter().all(|n| *n == 1.0 || stated.contains(n));
                let is_given =
                    is_length || self.has_value(head, "") || value.split([' ', 'T']).next().is_some_and(is_stated);
                Rule::Origin.require(is_given, || foreign(&value))
            }
            Act::Click { .. } => self.right_role(done),
            _ => Ok(()),
        }
    }

    /// Whether a value is made of what the scenario gives, what was remembered and what the field holds.
    fn has_value(&self, value: &Template, held: &str) -> bool {
        let is_given = |piece: &str| {
            let piece = piece.trim();
            let items = || self.earlier.iter().chain([self.said]).flat_map(|said| &said.items);
            let respelled = |item: &Item| {
                let is_amount = item.form == Form::Number || text::amount(&item.text).is_some();
                date::same(piece, &item.text)
                    || is_amount && text::amount(piece).is_some() && gives(piece, item, Notation::Point)
                    || is_amount && Notation::Comma.shows(piece, &item.text)
            };
            let is_part_of_a_day = |item: &Item| {
                date::day(&item.text).is_some_and(|day| {
                    [day.year(), day.month().into(), day.day().into()].iter().any(|part| piece.parse() == Ok(*part))
                })
            };
            !piece.contains(char::is_alphanumeric) && (piece.chars().count() < 2 || self.said.whole.contains(piece))
                || self.scenario_has(piece)
                || items().any(|item| respelled(item) || is_part_of_a_day(item))
                // One box of a code takes one of its digits.
                || piece.chars().count() == 1 && self.said.items.iter().any(|item| item.text.contains(piece))
                || self.memory.remembered.values().any(|value| value == piece)
                || self.said.says("today tomorrow yesterday days weeks week month") && date::day(piece).is_some()
        };
        let plain = value.plain();
        let added = plain.strip_prefix(held).or(plain.strip_suffix(held)).unwrap_or(&plain);
        // A secret may be typed only where the scenario names it.
        let slots = value.source().split('{').skip(1).filter_map(|rest| rest.split_once('}')).map(|slot| slot.0);
        let is_named = |slot: &str| {
            !slot.starts_with('$') || self.earlier.iter().chain([self.said]).any(|said| said.whole.contains(&slot[1..]))
        };
        slots.into_iter().all(is_named)
            && (is_given(&plain)
                || is_given(added)
                || is_given(&replacement(held, &plain))
                || added.split([',', ';', '\n']).all(is_given)
                || plain != value.source() && added.split(' ').all(is_given))
    }

    /// A value belongs in the field that the step names next to it.
    fn right_field(&self, action: &ActionInContext, value: &str) -> Ruling {
        let (said, page) = (self.said, &action.page);
        let is_value = |item: &&Item| text::fold(&item.text) == text::fold(value);
        let places: Vec<Vec<String>> = said.items.iter().filter(is_value).map(|item| self.words_for(item)).collect();
        let own = action.names();
        // One value for several fields that the step names.
        let is_label = |item: &&Item| {
            page.all(0, |node| node.is_field() && text::fold(text::bare(&node.name)) == text::fold(&item.text))
                .next()
                .is_some()
        };
        let (labels, values): (Vec<&Item>, Vec<&Item>) = said.items.iter().partition(is_label);
        if values.len() == 1
            && labels.iter().any(|label| own.iter().any(|name| text::fold(text::bare(name)) == text::fold(&label.text)))
        {
            return Ok(());
        }
        let is_meant = |words: &Vec<String>| {
            let fit = |name: &str| {
                Some(content(text::bare(name))).filter(|name| is_run_of(name, words)).map_or(0, |name| name.len())
            };
            let mine = own.iter().map(|name| fit(name)).max().unwrap_or(0);
            let others = page.all(0, |node| node.is_field() && node.is_reachable()).filter(|&at| Some(at) != action.at);
            // "Confirm password" takes the password too.
            let is_akin = |rival: &str| own.iter().any(|name| is_run_of(&content(text::bare(rival)), &content(name)));
            let rival = others
                .map(|at| (fit(&page.nodes[at].name), at))
                .filter(|&(fit, at)| fit > mine && !is_akin(&page.nodes[at].name));
            rival.max().map(|(_, at)| at)
        };
        let rivals: Option<Vec<usize>> = places.iter().map(is_meant).collect();
        match rivals.as_deref() {
            Some([rival, ..]) if action.at.is_some() => {
                Rule::Aim.refuse(format!("the step gives {} for {}", quote(value), page.label(*rival)))
            }
            _ => Ok(()),
        }
    }

    /// The terms that may name an item's field: its headings in a table, or the words between it and the next value.
    fn words_for(&self, item: &Item) -> Vec<String> {
        let said = self.said;
        if let Form::Cell(r, c) = item.form {
            let headings = [(r > 0).then(|| said.table[0].get(c)).flatten(), (c == 1).then(|| &said.table[r][0])];
            return headings.into_iter().flatten().flat_map(|heading| content(heading)).collect();
        }
        let Some(clause) = said.clauses.iter().find(|clause| clause.span.contains(&item.span.start)) else {
            return Vec::new();
        };
        let values = said.items_of(clause).filter(|item| item.form != Form::Name).count();
        let is_form = said.gesture(clause).is_some();
        let from = said.gesture(clause).map_or(clause.span.start, |found| found.1);
        // In a goal, only the words just before a value are surely its label.
        let span = if is_form && values <= 2 {
            from..clause.span.end
        } else {
            item.span.start.saturating_sub(2).max(from)..item.span.start
        };
        let words = span.filter(|at| !item.span.contains(at)).map(|at| &said.tokens[at]).filter(|it| !it.is_grammar());
        words.flat_map(|token| content(&token.text)).collect()
    }

    /// A step that says "button" does not mean the link of that name, unless there is nothing else that it can mean.
    fn right_role(&self, action: &ActionInContext) -> Ruling {
        let (Some(at), Some(node), said) = (action.at, action.node(), self.said) else { return Ok(()) };
        let Some(item) = said.items.iter().find(|item| terms(&item.text) == terms(&node.name)) else { return Ok(()) };
        let noun = said.tokens.get(item.span.end).filter(|_| said.kind != StepKind::Outcome || said.commands());
        let role = match noun {
            Some(noun) if noun.is("button") => "button",
            Some(noun) if list("kind.link").has(noun) => "link",
            _ => return Ok(()),
        };
        let page = &action.page;
        let has_namesake = page
            .all(0, |other| {
                other.role == role && other.is_reachable() && text::fold(&other.name) == text::fold(&node.name)
            })
            .next()
            .is_some();
        let only_reloads = role == "button" && page.destination(at).is_some_and(|address| address == page.url);
        Rule::Aim.require(node.role == role || !has_namesake && !only_reloads, || {
            format!("the step says {role}, and that is {}", page.label(at))
        })
    }
}

/// The words of `new` between those that it begins and ends with in common with `old`.
fn replacement(old: &str, new: &str) -> String {
    let (old, new): (Vec<&str>, Vec<&str>) = (old.split(' ').collect(), new.split(' ').collect());
    let head = old.iter().zip(&new).take_while(|pair| pair.0 == pair.1).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|pair| pair.0 == pair.1).count();
    new[head..new.len() - tail].join(" ")
}
