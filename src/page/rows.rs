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
        // A recording may list a mixed header as its first row.
        let lists_header = rows.len() > 1
            && columns.is_empty()
            && self.mixed_header(records).map_or(Ok(false), |header| self.fits(&rows[0], columns, header))?;
        let rows = &rows[usize::from(lists_header)..];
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

    fn mixed_header(&self, records: &[usize]) -> Option<usize> {
        let table = self.page.enclosing(*records.first()?, |node| node.role == "table")?;
        self.page.within(table).find(|&at| self.page.is_mixed_header(at))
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
        let wrong = if descending { Ordering::Less } else { Ordering::Greater };
        let steps = steps(&values).ok_or_else(|| format!("the values under {} have no plain order", shown(column)))?;
        match steps.iter().position(|&step| step == wrong) {
            Some(at) => Err(format!("{} has \"{}\" before \"{}\"", shown(column), values[at], values[at + 1]).into()),
            None => Ok(()),
        }
    }
}

const DATE_FORMATS: [&str; 6] = ["%d %B %Y", "%d %b %Y", "%B %d, %Y", "%b %d, %Y", "%b. %d, %Y", "%d.%m.%Y"];

/// How each value compares with the next: as amounts, as days or as text.
/// `None` for figures that text would put in the wrong order, such as "3/4/2031" or "2 hours ago".
fn steps(values: &[String]) -> Option<Vec<Ordering>> {
    let by = |compare: &dyn Fn(&str, &str) -> Option<Ordering>| -> Option<Vec<Ordering>> {
        values.windows(2).map(|pair| compare(&pair[0], &pair[1])).collect()
    };
    let day = |value: &str| DATE_FORMATS.iter().find_map(|format| jiff::civil::Date::strptime(format, value).ok());
    let is_timed = |value: &String| {
        let starts_with_year = value.len() > 4 && value.bytes().take(4).all(|byte| byte.is_ascii_digit());
        let is_slashed = value.starts_with(|c: char| c.is_ascii_digit()) && value.contains('/');
        value.ends_with(" ago") || is_slashed && !starts_with_year
    };
    if values.iter().any(is_timed) {
        return None;
    }
    by(&text::compare_amounts)
        .or_else(|| by(&|a, b| Some(day(a)?.cmp(&day(b)?))))
        .or_else(|| by(&|a, b| Some(a.cmp(b))))
}
