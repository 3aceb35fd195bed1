//! Reads values off a page as a person does: beside their labels, and under their column headings.

use super::{Finder, Flag, Node, Pattern, Snapshot, Source, State, text};

impl Snapshot {
    /// Whether a record has this value in this column.
    pub fn has_cell(&self, record: usize, column: &Pattern, value: &Pattern) -> bool {
        let is_value = |shown: &str| value.equals_value(shown, self.notation());
        let mut cells = self.columns(record).into_iter().filter(|cell| column.equals(&cell.0)).peekable();
        let holds =
            |cell: usize| is_value(&self.value_of(cell)) || self.lines(cell).iter().any(|line| is_value(&line.1));
        if cells.peek().is_some() {
            cells.all(|cell| holds(cell.1))
        } else {
            self.nodes[record].role != "row" && self.beside(record, column).iter().any(|found| is_value(&found.1))
        }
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

    /// The labels of a list's options. Those of one that a script makes are there only while it is open.
    pub fn options(&self, list: usize) -> Vec<String> {
        if self.nodes[list].is_select() {
            return self.nodes[list].options.iter().map(|option| option.label.clone()).collect();
        }
        self.option_nodes(list).into_iter().map(|at| self.nodes[at].name.clone()).collect()
    }

    /// The options in a list or, where it has none in it, those that float over the page or follow it.
    pub fn option_nodes(&self, list: usize) -> Vec<usize> {
        let is_option = |node: &Node| {
            node.is_reachable()
                && (node.role.starts_with("menuitem") || matches!(node.role.as_str(), "option" | "treeitem" | "radio"))
        };
        let own: Vec<usize> = self.all(list, is_option).filter(|&at| at != list).collect();
        if !own.is_empty() || self.nodes[list].is(Flag::Collapsed) {
            return own;
        }
        let is_popped_up = |&at: &usize| {
            let popup = self.enclosing(at, |node| {
                node.is(Flag::Floating) || node.role == "listbox" && self.nodes[list].is(Flag::Expanded)
            });
            self.nodes[at].role != "radio" && popup.is_some_and(|popup| !self.contains(popup, list))
        };
        self.all(0, is_option).filter(is_popped_up).collect()
    }

    /// What a field's hint and error say: those that it names, and the errors that stand with it alone.
    pub fn description(&self, field: usize) -> String {
        let is_alone = |&outer: &usize| {
            self.all(outer, |node| node.is_field() || node.is_toggle()).count() <= 1 && self.nodes[outer].role != "form"
        };
        let group = self.ancestors(field).take(4).take_while(is_alone).last();
        let errors = group.into_iter().flat_map(|group| self.all(group, Node::is_error)).map(|at| self.text(at));
        // With no box of its own, a field's error is the one that comes straight after it.
        let next = self
            .nodes
            .get(self.nodes[field].end)
            .filter(|next| next.is_error() && next.parent == self.nodes[field].parent);
        let next = next.map(|_| self.text(self.nodes[field].end));
        std::iter::once(self.nodes[field].description.clone())
            .chain(errors)
            .chain(next)
            .collect::<Vec<_>>()
            .join("\n")
            .trim()
            .into()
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
            State::Collapsed => node.is(Flag::Collapsed),
            other => self.can_be(at, other) && !self.is_in_state(at, other.opposite()),
        }
    }

    /// Whether a node has this state or its opposite at all. Only what can be ticked can be unticked.
    pub fn can_be(&self, at: usize, state: State) -> bool {
        use State::*;
        let node = &self.nodes[at];
        match state {
            Checked | Unchecked => node.is_toggle() || node.is(Flag::Checkable),
            Expanded | Collapsed => node.is(Flag::Expanded) || node.is(Flag::Collapsed),
            Selected | Unselected => node.is_pressable() || node.is_toggle() || node.is_record() || node.is_cell(),
            Enabled | Disabled | Focused | Unfocused => {
                node.is_control() || matches!(node.role.as_str(), "group" | "listbox")
            }
            Required | Optional | Valid | Invalid | Readonly | Editable => {
                node.is_field()
                    || node.is_toggle()
                    || node.is_file()
                    || matches!(node.role.as_str(), "radiogroup" | "listbox" | "gridcell")
            }
            Struck | Unstruck => self.all(at, Node::is_text).next().is_some(),
        }
    }

    /// As [`Snapshot::is_in_state`], but a record is also in the state of the one box in it.
    pub fn shows_state(&self, at: usize, state: State) -> bool {
        let ticks = matches!(state, State::Checked | State::Unchecked | State::Selected | State::Unselected);
        let toggle = self
            .all(at, Node::is_toggle)
            .next()
            .filter(|_| ticks && self.nodes[at].is_record() && !self.nodes[at].is(Flag::Selected));
        self.is_in_state(toggle.unwrap_or(at), state)
    }

    /// The values in `scope` that have this label, each with the node that shows it.
    pub fn labelled(&self, scope: usize, label: &Pattern) -> Vec<(usize, String)> {
        let in_columns = || {
            let rows: Vec<usize> =
                self.all(scope, Node::is_record).filter(|&at| at == scope || self.has_role(at, "record")).collect();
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
        let ways: [&dyn Fn() -> Vec<(usize, String)>; 3] =
            if self.nodes[scope].is_record() { [&in_columns, &named, &beside] } else { [&named, &beside, &in_columns] };
        ways.into_iter().map(|way| way()).find(|values| !values.is_empty()).unwrap_or_default()
    }

    /// Values that follow the label on its line, or stand on the line next to it.
    fn beside(&self, scope: usize, label: &Pattern) -> Vec<(usize, String)> {
        let (mut found, mut sentences) = (Vec::new(), Vec::new());
        for (at, line) in self.lines(scope) {
            let aside =
                |node: &Node| node.role == "columnheader" || node.role == "navigation" || node.is(Flag::Captions);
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

/// Why a source stands for no one value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum ReadError {
    #[error("what is counted has no place on the page")]
    NoPlace,
    #[error("there is no such value")]
    NoValue,
    #[error("there are several: {}", values.join(", "))]
    Several { values: Vec<String> },
    #[error(transparent)]
    Unresolved(#[from] super::Unresolved),
}

impl Finder<'_> {
    /// The one value that a source stands for.
    pub fn read(&self, source: &Source) -> Result<String, ReadError> {
        let page = self.page;
        if let Some(counted) = &source.count {
            let is_there = counted.scope().map_or(Ok(true), |scope| self.all(&scope).map(|found| !found.is_empty()))?;
            return if is_there { Ok(self.all(counted)?.len().to_string()) } else { Err(ReadError::NoPlace) };
        }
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
            [] | [_] => Err(ReadError::NoValue),
            _ => Err(ReadError::Several { values }),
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
