//! Claims that give a data table, and claims about a table's columns.

use super::{
    Case, Draft,
    scope::Scope,
    words::{has_digit, has_kin, is_filler},
};
use crate::{
    agent::{
        collection::Collection,
        rank::{SURE, fit},
        values::template,
    },
    decide::phrase::{Mention, Token, list, terms},
    page::{Expect, Node, Part, Target, Template, text},
};

type Rows<'t> = [&'t Vec<String>];

impl Case<'_, '_> {
    pub(super) fn table(&self) -> Option<Draft> {
        let (view, claim) = (self.view, self.claim);
        let is_filled = |row: &&Vec<String>| row.iter().any(|cell| !cell.trim().is_empty());
        let rows: Vec<&Vec<String>> = self.step.table.as_ref()?.iter().filter(is_filled).collect();
        let first = *rows.first()?;
        let scope = match self.frame() {
            Ok(framed) => framed.scope,
            Err(draft) => return Some(draft),
        };
        let lists: Vec<Collection> =
            view.likely_collections(scope.root(), &self.nouns()).into_iter().map(|list| list.0).collect();
        let headed = lists.iter().find(|list| first.iter().all(|name| self.heading_for(name, list).is_some()));
        if let Some(checks) = self.labels_and_values(&rows, &scope).filter(|_| headed.is_none() && !claim.negated) {
            return Some(Draft::Checks(checks));
        }
        let has_header = headed.is_some() || rows.len() > 1 && self.cannot_be_data(first, &lists);
        let data = &rows[usize::from(has_header)..];
        let only = claim.says("only exactly")
            || claim.equates() && claim.rest.iter().all(|token| token.is("as follows : these the following"));
        let ordered = claim.says("order sorted sequence bottom start starts begin begins");
        let texts = data.iter().map(|row| self.cell(&row[0]));
        let within = || scope.target.clone();
        if claim.negated && first.len() > 1 {
            return Some(Draft::Unclear("list the texts that must not be shown in one column".into()));
        } else if claim.negated {
            return Some(Draft::Checks(
                texts.map(|head| Expect::NoText { head, scope: within(), gone: claim.gone }).collect(),
            ));
        } else if first.len() == 1 && !only && headed.is_none() && !self.is_about_a_list() {
            return Some(if ordered {
                Expect::Order { head: texts.collect(), scope: within() }.into()
            } else {
                Draft::Checks(texts.map(|head| Expect::Text { head, scope: within() }).collect())
            });
        }
        // Where no list stands out, the one that shows the table's first name is meant.
        let by_key = || lists.iter().find(|list| data.first().is_some_and(|row| self.lists(list, &row[0]))).cloned();
        let Some(collection) = headed.cloned().or_else(|| view.collection(scope.root(), &self.nouns())).or_else(by_key)
        else {
            return Some(Draft::Untrue("the page shows no such list or table".into()));
        };
        let by_column = has_header && !self.page.columns(collection.items[0]).is_empty();
        let heading = |name: &String| self.heading_for(name, &collection).map(|heading| Template::literal(&heading));
        let columns: Result<Vec<_>, _> =
            first.iter().filter(|_| by_column).map(|name| heading(name).ok_or(name)).collect();
        let head = data.iter().map(|row| row.iter().map(|cell| self.cell(cell)).collect()).collect();
        Some(match (columns, view.target_of_all(&collection.items)) {
            (Err(name), _) => Draft::Unclear(format!("the table has no column \"{name}\"")),
            (_, None) => Draft::Unclear("nothing tells that list from the others".into()),
            (Ok(columns), Some(of)) => Expect::Rows { head, columns, of, only, ordered }.into(),
        })
    }

    /// `the table has a "Role" column`, `the columns "Name" and "Role" are shown`.
    pub(super) fn columns(&self) -> Option<Draft> {
        let (claim, body) = (self.claim, self.claim.body());
        let is_column = |token: &Token| token.is("column columns");
        let (names, others): (Vec<&Token>, Vec<&Token>) = body.iter().partition(|token| token.is_quoted());
        let is_plain = |token: &&Token| {
            is_column(token) || is_filler(token) && !token.is("in under from exactly") || token.is("table grid")
        };
        let holds_values = claim.subject.iter().any(is_column) && !claim.rest.iter().all(is_filler);
        let is_a_table = self.page.all(0, |node| node.role == "columnheader").next().is_some();
        if names.is_empty()
            || !body.iter().any(is_column)
            || !others.iter().all(is_plain)
            || holds_values
            || !is_a_table
        {
            return None;
        }
        let heading = |name: &&Token| self.there(Part::named("columnheader", self.exact(&name.text)).into());
        Some(Draft::all(names.iter().map(heading)))
    }

    /// `the "Role" column contains "Editor"`, of no row in particular.
    pub(super) fn in_a_column(&self) -> Option<Draft> {
        let framed = self.frame().ok()?;
        let (heading, needs) = (framed.scope.column.as_ref()?, self.needs(&framed));
        let is_plain = needs.words.is_empty() && !needs.keys.is_empty() && needs.keys[1..].iter().all(|key| key.listed);
        let cell = self.page.all(0, Node::is_cell).find(|&at| self.page.column_of(at).as_ref() == Some(heading))?;
        let column = Part::named(&self.page.nodes[cell].role, self.exact(heading));
        let scope = Some(Target::from(column).inside(framed.scope.target.as_ref()));
        let check = |key: &Mention| match (self.exact(&key.text), scope.clone()) {
            (head, scope) if self.claim.negated => Expect::NoText { head, scope, gone: true },
            (head, scope) => Expect::Text { head, scope },
        };
        (is_plain && !self.claim.equates() && self.unaccounted(&framed.tokens).is_none())
            .then(|| Draft::Checks(needs.keys.iter().map(check).collect()))
    }

    fn cell(&self, text: &str) -> Template {
        template(text, self.view.memory)
    }

    pub(super) fn lists(&self, list: &Collection, name: &str) -> bool {
        text::mentions(&self.page.text(list.container), name)
    }

    /// The heading in a list that a name stands for.
    fn heading_for(&self, name: &str, list: &Collection) -> Option<String> {
        let fits = |heading: &str| {
            if text::fold(heading) == text::fold(name) { 1.0 } else { fit(&terms(name), &terms(heading), &[]) }
        };
        let headings = self.page.columns(list.items[0]).into_iter().map(|column| (fits(&column.0), column.0));
        headings.filter(|pair| pair.0 >= SURE).max_by(|a, b| a.0.total_cmp(&b.0)).map(|pair| pair.1)
    }

    /// A table of labels and their values, down its first column or along its first row.
    fn labels_and_values(&self, rows: &Rows, scope: &Scope) -> Option<Vec<Expect>> {
        let is_label = |name: &String| {
            let label = Template::literal(name).pattern(self.view.memory);
            label.is_ok_and(|label| !self.page.labelled(scope.root(), &label).is_empty())
        };
        let labelled = |(label, value): (&String, &String)| Expect::Labelled {
            head: Template::literal(label),
            is: Some(self.cell(value)),
            is_not: None,
            scope: scope.target.clone(),
        };
        let width = rows[0].len();
        let pairs = &rows[usize::from(width == 2 && rows[0][1].eq_ignore_ascii_case("value"))..];
        match rows {
            _ if width == 2 && pairs.iter().all(|row| is_label(&row[0])) && !self.claim.says("only exactly") => {
                Some(pairs.iter().map(|row| labelled((&row[0], &row[1]))).collect())
            }
            [labels, values] if width > 1 && labels.iter().all(is_label) => {
                Some(labels.iter().zip(*values).map(labelled).collect())
            }
            _ => None,
        }
    }

    /// A first row is dropped as a header only if it cannot be data.
    fn cannot_be_data(&self, row: &[String], lists: &[Collection]) -> bool {
        let (page, is_wide) = (self.page, row.len() > 1);
        let nouns = [self.nouns(), terms("name title text item")].concat();
        let is_heading = |name: &String| lists.iter().any(|list| self.heading_for(name, list).is_some());
        let is_noun = |name: &String| has_kin(&terms(name).concat(), &nouns) || is_wide && list("field").is_in(name);
        let is_unseen = |name: &String| {
            let is_a_piece = || lists.iter().any(|list| page.pieces(list.container).contains(name));
            !text::mentions(&page.text(0), name) || is_wide && *name == name.to_lowercase() && !is_a_piece()
        };
        // A row that is merely missing from the page is unseen too.
        row.iter().any(|name| is_heading(name) || is_noun(name))
            && row.iter().all(|name| is_heading(name) || is_unseen(name) && !has_digit(name))
    }
}
