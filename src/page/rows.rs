//! Evaluates the checks that range over a list's records.

use std::cmp::Ordering;

use super::{
    CheckContext, Notation, RowKind, Target, Template, date, text,
    verify::{Verdict, differs, require, shown},
};

impl CheckContext<'_> {
    fn fits(&self, row: &[Template], columns: &[Template], record: usize) -> Verdict<bool> {
        let page = self.page;

        for (at, wanted) in row.iter().enumerate() {
            let pattern = self.pattern(wanted)?;
            let fits = match columns.get(at).filter(|column| !column.is_blank()) {
                Some(column) => page.has_cell(record, &self.pattern(column)?, &pattern),
                None => {
                    wanted.is_blank()
                        || page.pieces(record).iter().any(|piece| pattern.equals_value(piece, page.notation()))
                        || pattern.is_said_in(&page.shown(record))
                }
            };
            if !fits {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub(super) fn rows(
        &self,
        rows: &[Vec<Template>],
        columns: &[Template],
        records: &[usize],
        only: bool,
        ordered: bool,
    ) -> Verdict {
        // A row of totals may be listed, and need not be.
        let table = records.first().and_then(|&first| self.page.enclosing(first, |node| node.is_table()));
        // So may the table's header be, as a step's own first row.
        let headers =
            || table.into_iter().flat_map(|table| self.page.within(table)).filter(|&at| self.page.is_header_row(at));
        let is_header = |row: &[Template]| headers().any(|header| self.fits(row, &[], header).unwrap_or(false));
        let is_headed = rows.len() > 1
            && columns.is_empty()
            && is_header(&rows[0])
            && !records.iter().any(|&at| self.fits(&rows[0], &[], at).unwrap_or(false));
        let rows = &rows[usize::from(is_headed)..];
        let totals = table
            .into_iter()
            .flat_map(|table| self.page.within(table))
            .filter(|&at| self.page.row_kind(at) == RowKind::Totals);
        let is_summed = |row: &[Template]| row.iter().any(|cell| text::fold(&cell.plain()).contains("total"));
        let totals: Vec<usize> = totals.filter(|at| !records.contains(at)).collect();
        let mut options = Vec::new();
        for row in rows {
            let fitting = records
                .iter()
                .chain(totals.iter().filter(|_| is_summed(row)))
                .map(|&record| Ok(self.fits(row, columns, record)?.then_some(record)));
            options.push((row, fitting.filter_map(Result::transpose).collect::<Verdict<Vec<usize>>>()?));
        }
        if !ordered {
            // The row with the fewest records to choose from chooses first.
            options.sort_by_key(|option| option.1.len());
        }
        let mut taken: Vec<usize> = Vec::new();
        for (row, fitting) in options {
            let free = fitting
                .iter()
                .find(|record| if ordered { taken.last() < Some(record) } else { !taken.contains(record) });
            let cells = row.iter().map(shown).collect::<Vec<_>>().join(", ");
            differs(free.is_some(), || {
                if ordered && !fitting.is_empty() {
                    format!("the row with {cells} is out of order")
                } else {
                    format!("no row shows {cells}")
                }
            })?;
            taken.extend(free);
        }
        differs(!only || records.iter().all(|record| taken.contains(record)), || {
            format!("there are {} rows, expected {}", records.len(), rows.len())
        })
    }

    /// No record shows any of these rows.
    pub(super) fn none(&self, rows: &[Vec<Template>], columns: &[Template], of: &Target) -> Verdict {
        let records = self.matches(of)?;
        for column in columns.iter().filter(|column| !column.is_blank()) {
            let heading = self.pattern(column)?;
            let has_it = |&record: &usize| !self.page.labelled(record, &heading).is_empty();
            require(records.is_empty() || records.iter().any(has_it), || {
                format!("{of} has no column {}", shown(column))
            })?;
        }
        for (row, &record) in rows.iter().flat_map(|row| records.iter().map(move |record| (row, record))) {
            let message =
                || format!("a row shows {}, and none should", row.iter().map(shown).collect::<Vec<_>>().join(", "));
            self.blame(differs(!self.fits(row, columns, record)?, message), vec![record])?;
        }
        Ok(())
    }

    pub(super) fn each(&self, wanted: &Template, column: Option<&Template>, of: &Target) -> Verdict {
        let (row, columns) = (std::slice::from_ref(wanted), column.cloned().into_iter().collect::<Vec<_>>());
        let mut lacking = Vec::new();
        for record in self.some(of)? {
            lacking.extend((!self.fits(row, &columns, record)?).then_some(record));
        }
        self.blame(differs(lacking.is_empty(), || format!("not every {of} shows {}", shown(wanted))), lacking)
    }

    pub(super) fn sorted(&self, column: &Template, of: &Target, descending: bool) -> Verdict {
        let heading = self.pattern(column)?;
        let value = |record: usize| {
            let cell = self.page.columns(record).into_iter().find(|cell| heading.equals(&cell.0));
            cell.map(|cell| text::fold(&self.page.value_of(cell.1)))
                .ok_or_else(|| format!("{of} has no column {}", shown(column)))
        };
        let values = self.some(of)?.into_iter().map(value).collect::<Result<Vec<_>, _>>()?;
        require(values.len() > 1, || "one row is in no order".into())?;
        let wrong = if descending { Ordering::Less } else { Ordering::Greater };
        let steps = steps(&values, self.page.notation())
            .ok_or_else(|| format!("the values under {} have no plain order", shown(column)))?;
        match steps.iter().position(|&step| step == wrong) {
            Some(at) => {
                differs(false, || format!("{} has \"{}\" before \"{}\"", shown(column), values[at], values[at + 1]))
            }
            None => Ok(()),
        }
    }
}

/// How each value compares with the next: as amounts, as days or as text.
/// `None` for figures that text would put in the wrong order, such as "3/4/2031" or "2 hours ago".
fn steps(values: &[String], notation: Notation) -> Option<Vec<Ordering>> {
    let by = |compare: &dyn Fn(&str, &str) -> Option<Ordering>| -> Option<Vec<Ordering>> {
        values.windows(2).map(|pair| compare(&pair[0], &pair[1])).collect()
    };
    let is_timed = |value: &String| {
        let starts_with_year = value.len() > 4 && value.bytes().take(4).all(|byte| byte.is_ascii_digit());
        let is_slashed = value.starts_with(|c: char| c.is_ascii_digit()) && value.contains('/');
        value.ends_with(" ago") || is_slashed && !starts_with_year
    };
    if values.iter().any(is_timed) {
        return None;
    }
    by(&|a, b| notation.compare(a, (b, notation)))
        .or_else(|| by(&|a, b| Some(date::moment(a)?.cmp(&date::moment(b)?))))
        .or_else(|| by(&|a, b| Some(a.cmp(b))))
}
