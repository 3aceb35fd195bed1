//! Rows and columns as a reader sees them, by the HTML table model: spans, stacked headings, and rows that hold no record.

use std::{collections::HashMap, sync::OnceLock};

use super::{Flag, Node, Snapshot, text};

/// The widest span that HTML allows.
const WIDEST: u16 = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RowKind {
    Record,
    Header,
    /// Sums up the others.
    Totals,
    /// A group's heading, a placeholder such as "No results", or a row that only lays things out.
    Other,
}

#[derive(Clone, Debug)]
struct Row {
    kind: RowKind,
    /// Each cell under each name of its column, those that reach down from an earlier row included.
    columns: Vec<(String, usize)>,
    inherited: Vec<usize>,
}

/// A snapshot's rows, worked out when they are first needed.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tables(OnceLock<HashMap<usize, Row>>);

impl PartialEq for Tables {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// For each row, the cell that covers each column.
type Grid = Vec<Vec<Option<usize>>>;

impl Node {
    pub fn is_table(&self) -> bool {
        matches!(self.role.as_str(), "table" | "grid" | "treegrid")
    }
}

impl Snapshot {
    fn row(&self, at: usize) -> Option<&Row> {
        self.tables.0.get_or_init(|| self.read_tables()).get(&at)
    }

    /// Anything that is no table's row counts as a record, unless it captions the look-alike blocks below it.
    pub fn row_kind(&self, at: usize) -> RowKind {
        match &self.nodes[at] {
            node if node.role == "row" => self.row(at).map_or(RowKind::Record, |row| row.kind),
            node if node.is(Flag::Captions) => RowKind::Header,
            _ => RowKind::Record,
        }
    }

    pub fn is_header_row(&self, at: usize) -> bool {
        self.row_kind(at) == RowKind::Header
    }

    /// A record's cells, each with the heading of its column. Under stacked headings a cell comes twice:
    /// as "Sold", and as "Units Sold".
    pub fn columns(&self, record: usize) -> Vec<(String, usize)> {
        if self.nodes[record].role == "row" {
            return self.row(record).map(|row| row.columns.clone()).unwrap_or_default();
        }
        let cells = self.outermost(record, |node| !node.column.is_empty());
        cells.into_iter().map(|cell| (self.nodes[cell].column.clone(), cell)).collect()
    }

    /// The cells of earlier rows that reach down into this one.
    pub fn inherited_cells(&self, row: usize) -> &[usize] {
        Some(row)
            .filter(|&at| self.nodes[at].role == "row")
            .and_then(|at| self.row(at))
            .map_or(&[], |row| &row.inherited)
    }

    /// The heading of a cell's column.
    pub fn column_of(&self, cell: usize) -> Option<String> {
        let record = self.enclosing(cell, Node::is_record)?;
        self.columns(record).into_iter().find(|column| column.1 == cell).map(|column| column.0)
    }

    fn read_tables(&self) -> HashMap<usize, Row> {
        let mut tables = indexmap::IndexMap::<usize, Vec<usize>>::new();
        for row in self.all(0, |node| node.role == "row") {
            let table = self.enclosing(row, Node::is_table).or(self.nodes[row].parent);
            tables.entry(table.unwrap_or(0)).or_default().push(row);
        }
        let mut all = HashMap::new();
        // A fixed header is kept in a table of its own, just before.
        let mut detached: Vec<Vec<String>> = Vec::new();
        for rows in tables.values() {
            let grid = self.grid(rows);
            let width = grid.iter().map(Vec::len).max().unwrap_or(0);
            let (mut headings, mut in_header, mut has_data) = (std::mem::take(&mut detached), false, false);

            if headings.len() != width {
                headings.clear();
            }
            for (&row, slots) in rows.iter().zip(&grid) {
                let kind = self.kind_of(row, slots, width, has_data && !headings.is_empty());
                if kind == RowKind::Header {
                    if !in_header {
                        headings = vec![Vec::new(); width];
                    }
                    for (stack, cell) in headings.iter_mut().zip(slots) {
                        let name = cell.map(|cell| self.heading_text(cell)).filter(|name| !name.is_empty());
                        stack.extend(name.filter(|name| stack.last() != Some(name)));
                    }
                }
                in_header = kind == RowKind::Header;
                has_data |= kind == RowKind::Record;
                let columns = if matches!(kind, RowKind::Record | RowKind::Totals) {
                    named(&headings, slots)
                } else {
                    Vec::new()
                };
                let mut inherited: Vec<usize> = slots.iter().flatten().copied().filter(|&cell| cell < row).collect();
                inherited.dedup();
                all.insert(row, Row { kind, columns, inherited });
            }
            if !has_data {
                detached = headings;
            }
        }
        all
    }

    fn grid(&self, rows: &[usize]) -> Grid {
        let mut reaching: Vec<(usize, u16)> = Vec::new();
        let place = |&row: &usize| {
            let mut slots: Vec<Option<usize>> =
                reaching.iter().map(|&(cell, left)| (left > 0).then_some(cell)).collect();
            reaching.iter_mut().for_each(|(_, left)| *left = left.saturating_sub(1));
            let mut column = 0;
            for cell in self
                .outermost(row, |node| node.is_cell() || node.is_table())
                .into_iter()
                .filter(|&at| self.nodes[at].is_cell())
            {
                let [down, across] = self.nodes[cell].span.map(|span| span.clamp(1, WIDEST));
                while slots.get(column).is_some_and(Option::is_some) {
                    column += 1;
                }
                let end = column + usize::from(across);
                slots.resize(slots.len().max(end), None);
                reaching.resize(reaching.len().max(end), (0, 0));
                slots[column..end].fill(Some(cell));
                reaching[column..end].fill((cell, down - 1));
                column = end;
            }
            while slots.last() == Some(&None) {
                slots.pop();
            }
            slots
        };
        let mut grid: Grid = rows.iter().map(place).collect();
        // Authors write `colspan=99` for "all of them".
        let width = grid.iter().filter(|slots| slots.first() != slots.last()).map(Vec::len).max().unwrap_or(usize::MAX);
        grid.iter_mut().for_each(|slots| slots.truncate(width));
        grid
    }

    /// `amid_data` says that headings and a record have come before it.
    fn kind_of(&self, row: usize, slots: &[Option<usize>], width: usize, amid_data: bool) -> RowKind {
        let mut cells: Vec<usize> = slots.iter().flatten().copied().filter(|&cell| cell > row).collect();
        cells.dedup();
        let has_text = |&cell: &usize| self.all(cell, Node::is_text).next().is_some();
        let is_heading = |&cell: &usize| self.nodes[cell].role == "columnheader";
        let is_empty = self.within(row).all(|at| at == row || self.nodes[at].is_cell());
        let first =
            cells.iter().find(|cell| has_text(cell)).map(|&cell| text::fold(&self.text(cell))).unwrap_or_default();
        let sums = first.len() < 24
            && matches!(text::bare(&first), "total" | "totals" | "grand total" | "subtotal" | "sub-total" | "sum")
            || first.ends_with(" subtotal");
        let lays_out = self.all(row, Node::is_table).next().is_some()
            && !amid_data
            && cells.iter().all(|cell| !is_heading(cell))
            && cells.len() <= 2;
        // The corner, and the box that ticks every row, are often plain cells.
        let only_headings =
            cells.iter().any(is_heading) && cells.iter().all(|cell| is_heading(cell) || !has_text(cell));
        let has_figures = || cells.iter().any(|&cell| text::amount(&self.text(cell)).is_some());
        let node = &self.nodes[row];
        match () {
            () if is_empty || lays_out || cells.len() == 1 && slots.len() > 1 && slots[0] == Some(cells[0]) => {
                RowKind::Other
            }
            () if node.is(Flag::Footer) || sums && amid_data => RowKind::Totals,
            () if only_headings && cells.len() == 1 && width > 1 && slots.len() == 1 => RowKind::Other,
            () if only_headings && (node.is(Flag::Captions) || is_first(self, row) || !has_figures()) => {
                RowKind::Header
            }
            // A row of filters under the headings.
            () if node.is(Flag::Captions) && self.all(row, Node::is_field).next().is_some() => RowKind::Other,
            () if node.is(Flag::Captions) => RowKind::Header,
            () if cells.len() == 1 && self.all(row, Node::is_control).next().is_none() && text::says_none(&first) => {
                RowKind::Other
            }
            () => RowKind::Record,
        }
    }

    fn heading_text(&self, cell: usize) -> String {
        let lines = self.lines(cell);
        let line = lines.iter().find(|line| line.1.contains(char::is_alphabetic)).or(lines.first());
        let sort_marks = |c: char| "▲▼△▽▴▾↑↓⇅↕ ".contains(c);
        line.map_or(&*self.nodes[cell].name, |line| &line.1).trim_matches(sort_marks).to_owned()
    }
}

fn is_first(page: &Snapshot, row: usize) -> bool {
    page.enclosing(row, Node::is_table).and_then(|table| page.all(table, |node| node.role == "row").next()) == Some(row)
}

fn named(headings: &[Vec<String>], slots: &[Option<usize>]) -> Vec<(String, usize)> {
    let cells = || headings.iter().zip(slots).filter_map(|(stack, cell)| Some((stack, (*cell)?)));
    let mut own: Vec<(String, usize)> =
        cells().map(|(stack, cell)| (stack.last().cloned().unwrap_or_default(), cell)).collect();
    own.dedup();
    own.extend(cells().filter(|(stack, _)| stack.len() > 1).map(|(stack, cell)| (stack.join(" "), cell)));
    own
}
