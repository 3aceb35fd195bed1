//! Evaluates the checks that range over a list's records.

use std::cmp::Ordering;

use super::{
    Facts, Target, Template, text,
    verify::{Verdict, require, shown},
};

impl Facts<'_> {
    fn fits(&self, row: &[Template], columns: &[Template], record: usize) -> Verdict<bool> {
        let page = self.page;
        let cells = page.columns(record);
        for (at, wanted) in row.iter().enumerate() {
            let pattern = self.pattern(wanted)?;
            let fits = match columns.get(at).filter(|column| !column.is_blank()) {
                Some(column) => {
                    let column = self.pattern(column)?;
                    let cell = cells.iter().find(|cell| column.equals(&cell.0));
                    cell.is_some_and(|&(_, cell)| {
                        pattern.equals_value(&page.value_of(cell))
                            || page.lines(cell).iter().any(|line| pattern.equals_value(&line.1))
                    })
                }
                None => {
                    wanted.is_blank()
                        || page.pieces(record).iter().any(|piece| pattern.equals_value(piece))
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
        let mut options = Vec::new();
        for row in rows {
            let fitting = records.iter().map(|&record| Ok(self.fits(row, columns, record)?.then_some(record)));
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
            let how = if ordered && !fitting.is_empty() { "the row with" } else { "no row shows" };
            taken.push(*free.ok_or_else(|| {
                format!("{how} {cells}{}", if how == "no row shows" { "" } else { " is out of order" })
            })?);
        }
        require(!only || taken.len() == records.len(), || {
            format!("there are {} rows, expected {}", records.len(), rows.len())
        })
    }

    pub(super) fn each(&self, wanted: &Template, column: Option<&Template>, of: &Target) -> Verdict {
        let (row, columns) = (std::slice::from_ref(wanted), column.cloned().into_iter().collect::<Vec<_>>());
        let mut lacking = Vec::new();
        for record in self.some(of)? {
            lacking.extend((!self.fits(row, &columns, record)?).then_some(record));
        }
        self.blame(require(lacking.is_empty(), || format!("not every {of} shows {}", shown(wanted))), lacking)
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
        let amounts: Option<Vec<f64>> = values.iter().map(|value| text::amount(value).map(|amount| amount.1)).collect();
        let order = |at: usize| match &amounts {
            Some(amounts) => amounts[at].total_cmp(&amounts[at + 1]),
            None => values[at].cmp(&values[at + 1]),
        };
        let wrong = if descending { Ordering::Less } else { Ordering::Greater };
        match (0..values.len() - 1).find(|&at| order(at) == wrong) {
            Some(at) => Err(format!("{} has \"{}\" before \"{}\"", shown(column), values[at], values[at + 1]).into()),
            None => Ok(()),
        }
    }
}
