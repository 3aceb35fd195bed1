//! Finds the nodes that a target names.

use super::{Flag, Memory, Node, Part, Pattern, RowKind, Snapshot, Target, Template, Unresolved, text};

#[derive(Clone, Copy)]
pub(crate) struct Finder<'a> {
    pub page: &'a Snapshot,
    pub memory: &'a Memory,
    /// Leaves out what lies behind a modal dialog.
    pub usable: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum LocateError {
    None,
    Several(Vec<usize>),
    /// The target uses a value that this run does not have.
    Unknown(Unresolved),
}

impl<'a> Finder<'a> {
    /// For checks.
    pub fn visible(page: &'a Snapshot, memory: &'a Memory) -> Self {
        Self { page, memory, usable: false }
    }

    /// For actions.
    pub fn usable(page: &'a Snapshot, memory: &'a Memory) -> Self {
        Self { page, memory, usable: true }
    }

    /// The one match. Links that lead to the same address count as one.
    pub fn one(&self, target: &Target) -> Result<usize, LocateError> {
        match self.all(target).map_err(LocateError::Unknown)?.as_slice() {
            [] => Err(LocateError::None),
            [first, rest @ ..] if rest.iter().all(|&other| self.page.same_link(*first, other)) => Ok(*first),
            several => Err(LocateError::Several(several.to_vec())),
        }
    }

    /// Every match, in document order.
    pub fn all(&self, target: &Target) -> Result<Vec<usize>, Unresolved> {
        let mut parts = target.parts().enumerate().collect::<Vec<_>>().into_iter().rev();
        parts.try_fold(vec![0], |scopes, (depth, part)| self.part(part, &scopes, depth > 0 || self.usable))
    }

    fn patterns(&self, templates: &[Template]) -> Result<Vec<Pattern>, Unresolved> {
        templates.iter().map(|template| template.pattern(self.memory)).collect()
    }

    /// A `place` is somewhere to look or to act, and so may be any row that it names, where others must be records.
    fn part(&self, part: &Part, scopes: &[usize], place: bool) -> Result<Vec<usize>, Unresolved> {
        let page = self.page;
        let names = if part.role == "css" { Vec::new() } else { self.patterns(&part.names)? };
        let with = self.patterns(&part.with)?;
        let present =
            |node: &Node| (!node.is(Flag::Hidden) || node.is_file()) && !(self.usable && node.is(Flag::Inert));
        let mut found: Vec<usize> = scopes.iter().flat_map(|&scope| page.within(scope).skip(1)).collect();
        found.sort_unstable();
        found.dedup();
        let is_named_row = |at: usize| {
            let kind = page.row_kind(at);
            matches!(part.role.as_str(), "row" | "record")
                && part.is_named()
                && page.nodes[at].role == "row"
                && (kind != RowKind::Header || place && page.all(at, Node::is_control).next().is_some())
        };
        // The last of its kind has nothing left to look alike.
        let is_lone_item = |node: &Node| part.role == "item" && part.marked.is_some() && node.role == "generic";
        let cells =
            part.cells.iter().map(|(column, value)| Ok((column.pattern(self.memory)?, value.pattern(self.memory)?)));
        let cells = cells.collect::<Result<Vec<_>, Unresolved>>()?;
        found.retain(|&at| {
            present(&page.nodes[at])
                && (page.has_role(at, &part.role) || is_named_row(at) || is_lone_item(&page.nodes[at]))
                && part.state.is_none_or(|state| page.shows_state(at, state))
                && cells.iter().all(|(column, value)| page.has_cell(at, column, value))
                && part.marked.as_ref().is_none_or(|mark| page.nodes[at].is_marked(mark))
                && names.iter().all(|name| page.is_called(at, name))
                && (with.is_empty() || {
                    let shown = page.shown(at);
                    with.iter().all(|words| words.is_said_in(&shown))
                })
        });
        if let Some(heading) = &part.under {
            let sections = page.under(&heading.pattern(self.memory)?);
            found.retain(|at| sections.iter().any(|section| section.contains(at)));
        }
        if part.is_named() {
            found = page.innermost(&found);
        }
        if let Some(near) = &part.near {
            found = page.nearest(&found, &near.pattern(self.memory)?);
        }
        Ok(match part.position {
            Some(position) => position.among(&found).into_iter().collect(),
            None => found,
        })
    }

    /// What is there instead of a target, most alike first.
    pub fn alike(&self, target: &Target, most: usize) -> Vec<usize> {
        let wanted = text::fold(&target.part.names.iter().map(Template::plain).collect::<Vec<_>>().join(" "));
        let role = &target.part.role;
        let score = |at: usize| {
            let node = &self.page.nodes[at];
            strsim::sorensen_dice(&wanted, &text::fold(&node.name)) + if &node.role == role { 0.4 } else { 0.0 }
        };
        let candidates = self.page.all(0, |node| node.is_control() || (&node.role == role && !node.is_text()));
        let mut scored: Vec<(usize, f64)> = candidates.map(|at| (at, score(at))).filter(|pair| pair.1 > 0.2).collect();
        scored.sort_by(|a, b| b.1.total_cmp(&a.1));
        scored.into_iter().take(most).map(|pair| pair.0).collect()
    }
}

impl Node {
    /// Whether `mark` is one of its aliases, or its class words include all of `mark`'s.
    pub fn is_marked(&self, mark: &str) -> bool {
        let mark = text::fold(mark);
        self.aliases.iter().any(|alias| text::fold(alias) == mark)
            || mark.split(' ').all(|word| self.marks.split(' ').any(|own| own == word))
    }
}

impl Snapshot {
    /// Besides nodes' own roles there are `css`, `record` (any row, item or card), `control`, `error` and `any`.
    pub fn has_role(&self, at: usize, role: &str) -> bool {
        let node = &self.nodes[at];
        match role {
            "css" => node.is(Flag::Picked),
            "any" => !node.is_text(),
            "control" => node.is_control(),
            "error" => node.is_error() && !self.text(at).is_empty(),
            "record" => node.is_record() && self.holds_a_record(at),
            "row" | "item" | "listitem" => node.role == role && self.holds_a_record(at),
            _ => node.role == role,
        }
    }

    /// A heading, a sum and "Nothing here yet" are laid out as records are, and are none.
    fn holds_a_record(&self, at: usize) -> bool {
        let is_alone = || self.nodes[at].parent.is_some_and(|list| self.children(list).nth(1).is_none());
        let stands_in = || {
            is_alone()
                && self.all(at, Node::is_control).next().is_none()
                && text::says_none(&text::fold(&self.text(at)))
        };
        self.row_kind(at) == RowKind::Record && !stands_in()
    }

    /// What stands under each heading of this name, up to the next of its rank or the end of its region.
    pub fn under(&self, name: &Pattern) -> Vec<std::ops::Range<usize>> {
        let headings: Vec<usize> = self.all(0, |node| node.role == "heading").collect();
        let rank = |at: usize| self.nodes[at].kind.strip_prefix('h').and_then(|n| n.parse().ok()).unwrap_or(2_u8);
        let section = |&heading: &usize| {
            let is_region = |node: &Node| {
                matches!(
                    node.role.as_str(),
                    "main" | "region" | "article" | "complementary" | "form" | "tabpanel" | "section"
                ) || node.is_dialog()
            };
            let region = self
                .ancestors(heading)
                .find(|&at| is_region(&self.nodes[at]) && self.nodes[at].end > self.nodes[heading].end);
            let end = self.nodes[region.unwrap_or(0)].end;
            let next = headings.iter().find(|&&other| other > heading && rank(other) <= rank(heading));
            // The box that starts with the next heading is that heading's.
            let next = next.map(|&next| self.ancestors(next).take_while(|&at| at > heading).last().unwrap_or(next));
            let footer = self.all(0, |node| node.role == "contentinfo").find(|&at| at > heading);
            self.nodes[heading].end..next.into_iter().chain(footer).fold(end, usize::min)
        };
        headings
            .iter()
            .filter(|&&at| name.equals(&self.nodes[at].name) || name.equals(&self.text(at)))
            .map(section)
            .collect()
    }

    /// Whether this is a node's name or, for a node that holds others, a whole piece of its text.
    pub fn is_called(&self, at: usize, name: &Pattern) -> bool {
        let node = &self.nodes[at];
        if name.equals(&node.name) || node.known_by_value().is_some_and(|value| name.equals(value)) {
            true
        } else if node.is_text() {
            node.is(Flag::Break) && name.equals(&self.line_from(at))
        } else if (node.is_cell() || !node.column.is_empty())
            && self.column_of(at).is_some_and(|heading| name.equals(&heading))
        {
            true
        } else {
            !node.is_control() && node.role != "heading" && self.pieces(at).iter().any(|piece| name.equals(piece))
        }
    }

    /// The rest of the line that a run of text is in.
    pub fn line_from(&self, at: usize) -> String {
        let later = self.nodes[at + 1..].iter().filter(|node| node.is_text() && !node.is(Flag::Hidden));
        let runs = std::iter::once(&self.nodes[at]).chain(later.take_while(|node| !node.is(Flag::Break)));
        text::squeeze(&runs.map(|node| node.name.as_str()).collect::<String>())
    }

    /// The whole texts by which a node can be known: the names, runs and lines inside it.
    pub fn pieces(&self, at: usize) -> Vec<String> {
        let named = self.all(at, |node| !node.name.is_empty()).map(|inner| text::squeeze(&self.nodes[inner].name));
        let mut pieces: Vec<String> = named.chain(self.lines(at).into_iter().map(|line| line.1)).collect();
        pieces.extend(self.inherited_cells(at).iter().flat_map(|&cell| self.pieces(cell)));
        pieces.extend(self.all(at, Node::is_select).filter_map(|select| self.nodes[select].value.clone()));
        pieces.dedup();
        pieces
    }

    /// A node's text, with what its native selects display.
    pub fn shown(&self, at: usize) -> String {
        let chosen = self.all(at, Node::is_select).filter_map(|select| self.nodes[select].value.as_deref());
        let inherited = self.inherited_cells(at).iter().map(|&cell| self.text(cell));
        chosen.map(String::from).chain(inherited).fold(self.text(at), |text, value| format!("{text}\n{value}"))
    }

    /// Drops those of these nodes, which are in document order, that hold another of them.
    pub fn innermost(&self, nodes: &[usize]) -> Vec<usize> {
        let holds_next = |at: usize| nodes.get(at + 1).is_some_and(|&next| self.contains(nodes[at], next));
        (0..nodes.len()).filter(|&at| !holds_next(at)).map(|at| nodes[at]).collect()
    }

    /// Whether two nodes are in different records of one list.
    pub fn separated(&self, a: usize, b: usize) -> bool {
        let common = self.common(a, b);
        let branch = |from: usize| {
            let path = std::iter::once(from).chain(self.ancestors(from)).take_while(|&at| at != common);
            path.last().map(|top| &self.nodes[top]).filter(|top| top.is_record())
        };
        matches!((branch(a), branch(b)), (Some(x), Some(y)) if x.role == y.role)
    }

    /// For each place where `anchor` stands as a whole piece of text, the closest of `among`.
    pub fn nearest(&self, among: &[usize], anchor: &Pattern) -> Vec<usize> {
        let anchors = self.all(0, |node| !node.name.is_empty()).filter(|&at| {
            if self.nodes[at].is_text() { self.is_called(at, anchor) } else { anchor.equals(&self.nodes[at].name) }
        });
        let mut nearest: Vec<usize> = anchors.filter_map(|anchor| self.closest(among, anchor)).collect();
        nearest.sort_unstable();
        nearest.dedup();
        nearest
    }

    /// The one of `among` that shares the smallest box with `anchor`. Within that box it is the next
    /// after the anchor, or the last before it where the box starts with one of them, as a list of
    /// checkboxes and their captions does.
    pub fn closest(&self, among: &[usize], anchor: usize) -> Option<usize> {
        let shared = |at: usize| self.common(at, anchor);
        let smallest = among.iter().map(|&at| shared(at)).max()?;
        let inside: Vec<usize> = among.iter().copied().filter(|&at| shared(at) == smallest).collect();
        let leads = self.all(smallest, Node::is_text).next().is_some_and(|first| inside[0] < first);
        let before = inside.iter().rev().find(|&&at| at <= anchor);
        let after = inside.iter().find(|&&at| at > anchor);
        let chosen = *if leads { before.or(after) } else { after.or(before) }?;
        let own_record =
            |at: usize| self.enclosing(at, Node::is_record).filter(|&record| !self.contains(record, smallest));
        let strays = own_record(chosen).is_some() && own_record(anchor).is_some() && self.separated(chosen, anchor);
        (!strays).then_some(chosen)
    }

    /// Whether both are links to one real address, whatever the order of its query.
    pub fn same_link(&self, a: usize, b: usize) -> bool {
        fn sorted(href: &str) -> (&str, Vec<&str>, &str) {
            let (href, fragment) = href.split_once('#').unwrap_or((href, ""));
            let (path, query) = href.split_once('?').unwrap_or((href, ""));
            let mut pairs: Vec<&str> = query.split('&').collect();
            // Values of one name keep their order, which may matter.
            pairs.sort_by_key(|pair| pair.split('=').next());
            (path, pairs, fragment)
        }
        self.destination(a)
            .zip(self.destination(b))
            .is_some_and(|(a, b)| a == b || a.len() == b.len() && sorted(a) == sorted(b))
    }

    /// Where a link leads, unless it only runs a script.
    pub fn destination(&self, at: usize) -> Option<&str> {
        let node = &self.nodes[at];
        node.href.as_deref().filter(|href| href.starts_with("http") && !href.ends_with('#') && node.role != "button")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::page::sketch::sketch;

    const INVOICES: &str = r#"
        table
          row
            columnheader "Number"
          row
            cell: INV-101
            button "Delete"
          row
            cell: INV-10
            button "Delete"
          row
            cell: INV-11
    "#;

    fn find(source: &str, target: &str) -> Result<String, LocateError> {
        let page = sketch(source);
        let found = Finder::usable(&page, &Memory::default()).one(&target.parse().unwrap())?;
        Ok(page.text(page.nodes[found].parent.unwrap()).replace('\n', " "))
    }

    #[test]
    fn a_scope_picks_its_row_by_a_whole_piece_of_text() {
        assert_eq!(find(INVOICES, r#"button "delete" in row "INV-10""#).unwrap(), "INV-10 Delete");
        assert_eq!(find(INVOICES, r#"button "Delete" in row "INV-1""#), Err(LocateError::None));
    }

    #[test]
    fn two_matches_are_never_narrowed_to_the_first() {
        assert!(matches!(find(INVOICES, r#"button "Delete""#), Err(LocateError::Several(_))));
        assert_eq!(find(INVOICES, r#"button "Delete" in row number 2"#).unwrap(), "INV-10 Delete");
    }

    #[test]
    fn links_whose_queries_differ_only_in_order_are_one() {
        let links = |other: &str| find(&format!("link \"Go\" -> /?a=1&b=2\nlink \"Go\" -> /?{other}"), r#"link "Go""#);
        assert!(links("b=2&a=1").is_ok());
        assert!(links("b=1&a=2").is_err());
    }

    #[test]
    fn near_never_borrows_a_control_from_another_row() {
        assert_eq!(find(INVOICES, r#"button "Delete" near "INV-10""#).unwrap(), "INV-10 Delete");
        assert_eq!(find(INVOICES, r#"button "Delete" near "INV-11""#), Err(LocateError::None));
    }

    #[test]
    fn what_is_hidden_or_behind_a_dialog_cannot_be_used() {
        assert_eq!(find("button \"Go\" [hidden]\nbutton \"Go\" [inert]", r#"button "Go""#), Err(LocateError::None));
    }
}
