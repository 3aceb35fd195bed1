//! Reads values off a page as a person does: beside their labels, and under their column headings.

use super::{Finder, Flag, Node, Pattern, Snapshot, Source, State, text};

impl Snapshot {
    pub fn is_header_row(&self, at: usize) -> bool {
        // The corner, or the box that ticks every row, is often a plain cell.
        let holds_data = |cell: usize| {
            matches!(self.nodes[cell].role.as_str(), "cell" | "gridcell")
                && self.all(cell, Node::is_text).next().is_some()
        };
        let has_headings = || self.children(at).any(|cell| self.nodes[cell].role == "columnheader");
        self.nodes[at].role == "row" && has_headings() && !self.children(at).any(holds_data)
    }

    /// Whether it is a header row that has a plain cell too.
    pub fn is_mixed_header(&self, at: usize) -> bool {
        self.is_header_row(at) && self.children(at).any(|cell| matches!(&*self.nodes[cell].role, "cell" | "gridcell"))
    }

    /// A row's cells, each with the heading of its column.
    pub fn columns(&self, row: usize) -> Vec<(String, usize)> {
        let cells = |row: usize| self.outermost(row, Node::is_cell);
        let table = self.enclosing(row, |node| matches!(node.role.as_str(), "table" | "grid" | "treegrid"));
        let is_header = |&at: &usize| at < row && self.nodes[at].role == "row" && self.is_header_row(at);
        // Tables with a fixed header keep it in a table of its own, just before.
        let header = table.and_then(|table| {
            let own = self.within(table).rev().find(is_header);
            own.or_else(|| self.within(self.nodes[table].parent?).rev().find(is_header))
        });
        let (headings, cells) = (header.map(cells).unwrap_or_default(), cells(row));
        if headings.len() != cells.len() {
            return Vec::new();
        }
        let heading =
            |at: usize| self.lines(at).into_iter().map(|line| line.1).find(|line| line.contains(char::is_alphabetic));
        headings.into_iter().map(|at| heading(at).unwrap_or_else(|| self.nodes[at].name.clone())).zip(cells).collect()
    }

    /// The visible nodes in `scope` that pass the test and are in no other that does.
    pub fn outermost(&self, scope: usize, test: impl Fn(&Node) -> bool) -> Vec<usize> {
        let mut found: Vec<usize> = Vec::new();
        for at in self.all(scope, test).filter(|&at| at != scope) {
            if found.last().is_none_or(|&outer| !self.contains(outer, at)) {
                found.push(at);
            }
        }
        found
    }

    /// What a field holds, or else a node's text, or else what the one field or picture in it shows.
    pub fn value_of(&self, at: usize) -> String {
        let inner = |test: fn(&Node) -> bool| self.all(at, test).next().map(|inner| &self.nodes[inner]);
        let text = Some(self.text(at)).filter(|text| !text.is_empty());
        let field = || inner(Node::is_field).and_then(|field| field.value.clone());
        let picture = || inner(|node| node.role == "img").map(|picture| picture.name.clone());
        let own = self.nodes[at].value.clone().map(|value| if value.is_empty() { self.chosen_in(at) } else { value });
        own.or(text).or_else(field).or_else(picture).unwrap_or_default()
    }

    /// What a script-made list shows as chosen. Its input is only for searching, and stays empty.
    fn chosen_in(&self, field: usize) -> String {
        let alone = |&outer: &usize| self.all(outer, |node| node.is_field() || node.is_toggle()).count() == 1;
        let is_choice = |&run: &usize| {
            let mut around = self.ancestors(run).map(|outer| &self.nodes[outer]);
            let offered = |node: &Node| node.role == "option" && !node.is(Flag::Selected);
            let describes = |node: &Node| {
                matches!(node.role.as_str(), "label" | "button") || node.is_marked("placeholder") && !node.is_control()
            };
            self.nodes[run].name.contains(char::is_alphanumeric) && !around.any(|node| offered(node) || describes(node))
        };
        let is_caption = |&run: &usize| {
            text::fold(text::bare(&self.nodes[run].name)) == text::fold(text::bare(&self.nodes[field].name))
        };
        let widget = std::iter::once(field)
            .chain(self.ancestors(field).take(4))
            .filter(|_| self.nodes[field].role == "combobox");
        let widget = widget
            .take_while(alone)
            .take_while(|&outer| outer == field || !self.all(outer, Node::is_text).any(|run| is_caption(&run)));
        let runs = widget.last().into_iter().flat_map(|outer| self.all(outer, Node::is_text)).filter(is_choice);
        runs.map(|run| text::squeeze(&self.nodes[run].name)).collect::<Vec<_>>().join(", ")
    }

    pub fn is_in_state(&self, at: usize, state: State) -> bool {
        let node = &self.nodes[at];
        let marked =
            |at: usize| self.nodes[at].marks.split(' ').any(|mark| matches!(mark, "selected" | "active" | "current"));
        match state {
            State::Checked => node.is(Flag::Checked),
            State::Disabled => node.is(Flag::Disabled),
            State::Selected => {
                node.is(Flag::Selected)
                    || node.is(Flag::Checked)
                    || node.is_pressable()
                        && (marked(at)
                            || node.parent.is_some_and(|item| self.nodes[item].role == "listitem" && marked(item)))
            }
            State::Expanded => node.is(Flag::Expanded),
            State::Required => node.is(Flag::Required),
            State::Invalid => node.is(Flag::Invalid),
            State::Focused => node.is(Flag::Focused),
            State::Readonly => node.is(Flag::Readonly) || node.is(Flag::Disabled),
            State::Struck => self.all(at, Node::is_text).any(|run| self.nodes[run].is(Flag::Struck)),
            // Only what can be ticked can be unticked.
            State::Unchecked => (node.is_toggle() || node.role == "button") && !node.is(Flag::Checked),
            other => !self.is_in_state(at, other.opposite()),
        }
    }

    /// The heading of a cell's column.
    pub fn column_of(&self, cell: usize) -> Option<String> {
        let row = self.enclosing(cell, |node| node.role == "row")?;
        self.columns(row).into_iter().find(|column| column.1 == cell).map(|column| column.0)
    }

    /// The values in `scope` that have this label, each with the node that shows it.
    pub fn labelled(&self, scope: usize, label: &Pattern) -> Vec<(usize, String)> {
        let in_columns = || {
            let rows: Vec<usize> = self.within(scope).filter(|&at| self.has_role(at, "row")).collect();
            let cells = rows.into_iter().flat_map(|row| self.columns(row)).filter(|(heading, _)| label.equals(heading));
            cells.map(|(_, cell)| (cell, self.value_of(cell))).collect()
        };
        let named = || {
            let holds_value =
                |node: &Node| node.value.is_some() || !(node.is_control() || node.is_text() || reads_own_name(node));
            let found = self.all(scope, holds_value).filter(|&at| label.equals(&self.nodes[at].name));
            let values = found.map(|at| (at, self.value_of(at)));
            values.filter(|(at, value)| self.nodes[*at].value.is_some() || !value.contains('\n')).collect()
        };
        let beside = || self.beside(scope, label);
        let ways: [&dyn Fn() -> Vec<(usize, String)>; 3] = if self.nodes[scope].role == "row" {
            [&in_columns, &named, &beside]
        } else {
            [&named, &beside, &in_columns]
        };
        ways.into_iter().map(|way| way()).find(|values| !values.is_empty()).unwrap_or_default()
    }

    /// Values that follow the label on its line, or stand on the line next to it.
    fn beside(&self, scope: usize, label: &Pattern) -> Vec<(usize, String)> {
        let (mut found, mut sentences) = (Vec::new(), Vec::new());
        for (at, line) in self.lines(scope) {
            let aside = |node: &Node| node.role == "columnheader" || node.role == "navigation";
            if self.enclosing(at, aside).is_some() {
                continue;
            }
            if label.equals(&line) {
                found.extend(self.partner(at).filter(|_| self.enclosing(at, Node::is_pressable).is_none()));
                continue;
            }
            let first_run = text::squeeze(&self.nodes[at].name);
            let splits = line.match_indices([' ', ':', '：']).map(|(cut, _)| line.split_at(cut));
            let value = splits.take(12).filter(|(head, _)| label.equals(head)).find_map(|(head, rest)| {
                let value = rest.trim_start_matches([' ', ':', '：', '=']);
                let marked_off =
                    rest.trim_start().starts_with([':', '：', '=']) || head.ends_with(':') || first_run == head;
                let is_amount = value
                    .trim_start_matches(['-', '−'])
                    .starts_with(|c: char| c.is_ascii_digit() || text::is_currency(c));
                (marked_off || is_amount).then(|| value.to_owned())
            });
            // "Status changed from New to Open" only starts with the label.
            let goes_on = |value: &String| value.starts_with(char::is_lowercase) && value.split(' ').count() > 2;
            let is_a_sentence = value.as_ref().is_some_and(goes_on) && !line.contains([':', '：', '=']);
            if is_a_sentence { &mut sentences } else { &mut found }.extend(value.map(|value| (at, value)));
        }
        if found.is_empty() { sentences } else { found }
    }

    /// The value that goes with a line that is only a label.
    fn partner(&self, label: usize) -> Option<(usize, String)> {
        let is_value = |node: &Node| node.is_text() || node.is_field();
        let starts = |&at: &usize| at != label && (self.nodes[at].is(Flag::Break) || !self.nodes[at].is_text());
        let group = self.ancestors(label).find(|&outer| self.all(outer, is_value).any(|at| starts(&at)))?;
        let others: Vec<usize> = self.all(group, is_value).filter(starts).collect();
        let next = others.iter().copied().find(|&at| at > label);
        // A figure may stand above its caption.
        let at = next.or_else(|| others.first().copied().filter(|_| others.len() == 1))?;
        if self.separated(label, at)
            && self.nodes[group].role != "row"
            && self.enclosing(label, Node::is_record) != Some(group)
        {
            return None;
        }
        let whole = self
            .enclosing(at, |node| node.is_cell() || node.role == "definition")
            .filter(|&cell| !self.contains(cell, label));
        Some(match whole {
            Some(cell) => (cell, self.value_of(cell)),
            None if self.nodes[at].is_text() => (at, self.line_from(at)),
            None => (at, self.value_of(at)),
        })
    }
}

fn reads_own_name(node: &Node) -> bool {
    matches!(
        node.role.as_str(),
        "heading" | "columnheader" | "label" | "img" | "table" | "list" | "navigation" | "form" | "tooltip"
    )
}

impl Finder<'_> {
    /// The one value that a source stands for.
    pub fn read(&self, source: &Source) -> Result<String, String> {
        let page = self.page;
        let scopes = source.target.as_ref().map_or(Ok(vec![0]), |target| self.all(target))?;
        let mut values: Vec<String> = Vec::new();
        // What a field holds keeps its spaces and lines.
        let mut typed = false;
        for scope in scopes {
            if let Some(label) = &source.label {
                values.extend(page.labelled(scope, &label.pattern(self.memory)?).into_iter().map(|found| found.1));
            } else if let Some(line) = &source.text {
                let line = line.pattern(self.memory)?;
                values.extend(page.lines(scope).iter().filter_map(|(_, text)| line.capture(text)));
            } else {
                typed = page.nodes[scope].is_editable();
                values.push(page.value_of(scope));
            }
        }
        values.dedup_by(|a, b| text::same_value(a, b));
        match values.as_slice() {
            [value] if !value.is_empty() => Ok(if typed { value.clone() } else { text::squeeze(value) }),
            [] | [_] => Err("there is no such value".into()),
            several => Err(format!("there are several: {}", several.join(", "))),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::page::{Pattern, sketch::sketch};

    fn read(source: &str, label: &str) -> Vec<String> {
        sketch(source).labelled(0, &Pattern::Exact(label.into())).into_iter().map(|found| found.1).collect()
    }

    #[test]
    fn a_value_is_read_wherever_layouts_put_it() {
        for source in [
            "paragraph: Total: £5",
            "paragraph: Total £5",
            "term: Total\ndefinition: £5\nterm: Tax\ndefinition: £1",
            "generic\n  paragraph: £5\n  paragraph: Total\nparagraph: £9",
            "table\n  row\n    rowheader: Total\n    cell: £5",
            "table\n  row\n    columnheader \"Tax\"\n    columnheader \"Total\"\n  row\n    cell: £1\n    cell: £5",
            "status \"Total\": £5",
            "textbox \"Total\" = \"£5\"",
        ] {
            assert_eq!(read(source, "total"), ["£5"], "{source}");
        }
    }

    #[test]
    fn a_longer_label_is_another_label() {
        assert!(read("paragraph: Saved total: £5\nparagraph: Total tax £1", "total").is_empty());
    }
}
