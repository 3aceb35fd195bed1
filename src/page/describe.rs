//! Makes the target for a node: what the step says, plus what it takes to be unique.

use std::cmp::Reverse;

use super::{Finder, Memory, NamedBy, Node, Part, Snapshot, Target, Template, text};

/// Turns the page's text into templates that will still match on another day.
#[derive(Clone, Copy)]
pub(crate) struct Wording<'a> {
    /// All that the step says. Numbers that it states are never wildcards.
    pub said: &'a str,
    pub memory: &'a Memory,
}

impl Wording<'_> {
    /// The text as it is, but with secrets, variables and remembered values by name.
    pub fn exact(&self, shown: &str) -> Template {
        self.template(shown, Template::literal)
    }

    /// The same, with a wildcard for each count, id or date that the step does not mention.
    pub fn loose(&self, shown: &str) -> Template {
        if !shown.contains(char::is_alphabetic) {
            return self.exact(shown);
        }
        self.template(shown, |rest| {
            Template::join(rest.split_inclusive(' ').flat_map(|word| {
                let core = word.trim_matches(|c: char| !c.is_alphanumeric());
                let varies = core.contains(|c: char| c.is_ascii_digit())
                    && core != "0"
                    && !self.states(core)
                    && core.len() < shown.trim().len();
                match word.split_once(core).filter(|_| varies) {
                    Some((before, after)) => {
                        vec![Template::literal(before), Template::slot("#"), Template::literal(after)]
                    }
                    None => vec![Template::literal(word)],
                }
            }))
        })
    }

    fn states(&self, word: &str) -> bool {
        let said = self.said.split_whitespace().map(|own| own.trim_matches(|c: char| !c.is_alphanumeric()));
        text::mentions(self.said, word) || said.into_iter().any(|own| text::same_value(own, word))
    }

    fn template(&self, shown: &str, rest: impl Fn(&str) -> Template) -> Template {
        let shown = text::squeeze(shown);
        let variables = self.memory.variables.iter().map(|(name, value)| (format!("${name}"), value));
        let remembered = self.memory.remembered.iter().filter(|pair| text::mentions(self.said, pair.0));
        let known = variables.chain(remembered.map(|(name, value)| (name.clone(), value)));
        let mut places: Vec<_> = known
            .flat_map(|(name, value)| {
                text::occurrences(&shown, value).into_iter().map(move |span| (span, name.clone()))
            })
            .collect();
        places.sort_by_key(|(span, _)| (span.start, Reverse(span.end)));
        let (mut parts, mut from) = (Vec::new(), 0);
        for (span, name) in places {
            if span.start >= from {
                parts.extend([rest(&shown[from..span.start]), Template::slot(&name)]);
                from = span.end;
            }
        }
        parts.push(rest(&shown[from..]));
        Template::join(parts)
    }
}

const LONGEST_NAME: usize = 100;

impl Finder<'_> {
    /// A target that matches this node alone, inside `scope` if the step names one.
    pub fn describe(&self, at: usize, scope: Option<&Target>, wording: Wording) -> Option<Target> {
        let page = self.page;
        let unique = |target: &Target| self.one(target).is_ok_and(|found| found == at || page.same_link(found, at));
        let own: Vec<Target> = page.own_parts(at, wording).into_iter().map(Target::from).collect();
        let plain = own.iter().filter(|target| target.part.marked.is_none() || target.part.names.is_empty());
        let alone = |target: &Target| Some(target.clone().inside(scope)).filter(unique);
        if let Some(found) = plain.clone().find_map(alone) {
            return Some(found);
        }
        let outer: Vec<Part> =
            page.ancestors(at).take(12).flat_map(|outer| page.scope_parts(outer, at, wording)).collect();
        let within = |target: &Target, scopes: &[&Part]| {
            let scopes: Vec<Part> = scopes.iter().map(|&part| part.clone()).collect();
            let narrowed = Target { part: target.part.clone(), scopes: scopes.clone() };
            alone(&narrowed).or_else(|| {
                let mut around = target.clone().inside(scope);
                around.scopes.extend(scopes);
                Some(around).filter(unique)
            })
        };
        let singly = |target: &Target| outer.iter().find_map(|part| within(target, &[part]));
        let near = |target: &Target| {
            page.neighbours(at)
                .into_iter()
                .find_map(|piece| alone(&Part { near: Some(wording.loose(&piece)), ..target.part.clone() }.into()))
        };
        let in_pairs = |target: &Target| {
            let pairs =
                outer.iter().enumerate().flat_map(|(n, inner)| outer[n + 1..].iter().map(move |outer| [inner, outer]));
            pairs.take(120).find_map(|pair| within(target, &pair))
        };
        (plain.clone().find_map(singly))
            .or_else(|| own.iter().find_map(alone))
            .or_else(|| plain.clone().find_map(near))
            .or_else(|| own.iter().find_map(singly))
            .or_else(|| plain.clone().find_map(in_pairs))
            .or_else(|| {
                alone(&Part::named(&page.nodes[at].role, wording.exact(page.nodes[at].known_by_value()?)).into())
            })
    }
}

impl Snapshot {
    /// Ways to name a node by itself, the most durable first.
    fn own_parts(&self, at: usize, wording: Wording) -> Vec<Part> {
        let node = &self.nodes[at];
        let name = text::squeeze(text::bare(&node.name));
        let mut parts = Vec::new();
        if name.chars().count() > LONGEST_NAME {
            let start: Vec<&str> = name.split(' ').take(8).collect();
            parts.push(Part::named(&node.role, Template::join([wording.loose(&start.join(" ")), Template::slot("*")])));
        }
        if !name.is_empty() {
            parts.extend([wording.loose(&name), wording.exact(&name)].map(|name| Part::named(&node.role, name)));
        } else if node.is_cell() {
            parts.extend(self.column_of(at).map(|heading| Part::named(&node.role, wording.loose(&heading))));
        } else if !node.is_control() {
            parts.extend(self.scope_parts(at, at, wording));
        }
        let base = parts.last().filter(|_| !name.is_empty()).cloned().unwrap_or_else(|| Part::of(&node.role));
        if name.is_empty() && node.is_control() {
            parts.push(base.clone());
        }
        parts.extend(node.durable_marks().map(|mark| Part { marked: Some(mark), ..base.clone() }));
        parts.dedup();
        parts
    }

    /// Ways to name `outer` as the scope of `inner`.
    fn scope_parts(&self, outer: usize, inner: usize, wording: Wording) -> Vec<Part> {
        let node = &self.nodes[outer];
        if node.role == "document" || node.is_cell() || (node.is_control() && outer != inner && node.name.is_empty()) {
            return Vec::new();
        }
        let mut parts = Vec::new();
        if !node.name.is_empty() && node.name.len() <= LONGEST_NAME {
            parts.push(Part::named(&node.role, wording.loose(&node.name)));
        }
        if !node.is_record() && node.role != "generic" {
            parts.push(Part::of(&node.role));
        }
        let mut pieces: Vec<String> = if node.is_record() {
            let own = if outer != inner { self.pieces(inner) } else { Default::default() };
            self.lines(outer)
                .into_iter()
                .map(|line| line.1)
                .chain(self.all(outer, Node::is_text).map(|run| text::squeeze(&self.nodes[run].name)))
                .filter(|piece| !own.contains(piece))
                .collect()
        } else {
            self.all(outer, |node| node.role == "heading")
                .take(1)
                .map(|heading| self.nodes[heading].name.clone())
                .collect()
        };
        pieces.retain(|piece| piece.contains(char::is_alphanumeric) && piece.len() <= LONGEST_NAME);
        // What the step mentions comes first, then words before figures.
        pieces
            .sort_by_key(|piece| (!text::mentions(wording.said, piece), piece.contains(|c: char| c.is_ascii_digit())));
        pieces.dedup();
        pieces.truncate(5);
        parts.extend(pieces.iter().map(|piece| Part::named(&node.role, wording.exact(piece))));
        if let [first, rest @ ..] = pieces.as_slice() {
            parts.extend(rest.iter().map(|second| Part {
                names: vec![wording.exact(first), wording.exact(second)],
                ..Part::of(&node.role)
            }));
        }
        if !node.is_record() || outer == inner {
            parts.extend(node.durable_marks().take(3).map(|mark| Part { marked: Some(mark), ..Part::of(&node.role) }));
        }
        parts
    }

    /// The short texts just before and after a node.
    pub fn neighbours(&self, at: usize) -> Vec<String> {
        let fits = |&run: &usize| {
            let node = &self.nodes[run];
            node.is_text()
                && node.is_reachable()
                && node.name.len() <= LONGEST_NAME
                && node.name.contains(char::is_alphabetic)
        };
        let before = (0..at).rev().take(20).filter(fits).take(2);
        let after = (self.nodes[at].end..self.nodes.len()).take(20).filter(fits).take(1);
        before.chain(after).map(|run| text::squeeze(&self.nodes[run].name)).collect()
    }
}

impl Node {
    /// Its aliases and class words, but for generated ones and those that tell its state.
    pub fn durable_marks(&self) -> impl Iterator<Item = String> {
        let generated = |mark: &str| {
            mark.contains([':', '«']) || mark.matches(|c: char| c.is_ascii_digit()).count() > 2 || mark.starts_with('_')
        };
        let passing = |mark: &str| {
            matches!(mark, "active" | "selected" | "focus" | "focused" | "hover" | "open" | "visible" | "ui" | "show")
        };
        let aliases = self
            .aliases
            .iter()
            .filter(move |alias| !generated(alias) && (self.named_by != NamedBy::Author || **alias != self.name));
        aliases.cloned().chain(self.marks.split_whitespace().filter(move |mark| !passing(mark)).map(String::from))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::page::sketch::sketch;

    fn describe(source: &str, said: &str, role: &str) -> Option<String> {
        let (page, memory) = (sketch(source), Memory::default());
        let last = page.all(0, |node| node.role == role).last().unwrap();
        Finder::usable(&page, &memory)
            .describe(last, None, Wording { said, memory: &memory })
            .map(|target| target.to_string())
    }

    #[test]
    fn numbers_are_wildcards_unless_the_step_states_them() {
        assert_eq!(
            describe(r#"button "Inbox (12)""#, "I open the inbox", "button").unwrap(),
            r#"button "Inbox ({#})""#
        );
        assert_eq!(describe(r#"button "Pay £20.00""#, "I pay £20", "button").unwrap(), r#"button "Pay £20.00""#);
    }

    #[test]
    fn a_doubled_control_is_told_apart_by_what_it_is_in() {
        let rows = "listitem\n  paragraph: Tea\n  button \"Add\"\nlistitem\n  paragraph: Milk\n  button \"Add\"";
        assert_eq!(describe(rows, "", "button").unwrap(), r#"button "Add" in listitem "Milk""#);
        assert_eq!(
            describe("button \"OK\"\ndialog\n  button \"OK\"", "", "button").unwrap(),
            r#"button "OK" in dialog"#
        );
    }

    #[test]
    fn true_twins_have_no_target() {
        assert_eq!(describe("button \"Pay\"\nbutton \"Pay\"", "", "button"), None);
    }

    #[test]
    fn a_secret_on_the_page_is_written_by_name() {
        let memory = Memory { variables: [("KEY".into(), "hunter2".into())].into(), ..Memory::default() };
        assert_eq!(Wording { said: "", memory: &memory }.loose("Key hunter2 of 3").source(), "Key {$KEY} of {#}");
    }
}
