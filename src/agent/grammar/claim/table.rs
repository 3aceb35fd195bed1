//! Claims that give a data table, and claims about a table's columns.

use super::{
    ClaimContext, Draft, control, needs, order,
    scope::{self, Scope},
    words::{has_digit, has_kin, is_filler},
};
use crate::{
    agent::{
        View,
        grammar::gesture::values::template,
        view::{
            collection::{self, Collection},
            rank::{SURE, fit},
        },
    },
    decide::phrase::{Mention, Token, list, terms},
    page::{Expect, Node, Part, Snapshot, Target, Template, text},
};

type Rows<'t> = [&'t Vec<String>];

pub(super) fn table(context: &ClaimContext) -> Option<Draft> {
    let (view, claim) = (context.view, context.claim);
    let is_filled = |row: &&Vec<String>| row.iter().any(|cell| !cell.trim().is_empty());
    let rows: Vec<&Vec<String>> = context.step.table.as_ref()?.iter().filter(is_filled).collect();
    let first = *rows.first()?;
    let scope = match scope::frame(context) {
        Ok(framed) => framed.scope,
        Err(draft) => return Some(draft),
    };
    let lists: Vec<Collection> = collection::likely_collections(view, scope.root(), &scope::nouns(context))
        .into_iter()
        .map(|list| list.0)
        .collect();
    let headed = lists.iter().find(|list| first.iter().all(|name| heading_for(context.page, name, list).is_some()));
    if let Some(checks) = labels_and_values(context, &rows, &scope).filter(|_| headed.is_none() && !claim.negated) {
        return Some(Draft::Checks(checks));
    }
    let has_header = headed.is_some() || rows.len() > 1 && cannot_be_data(context, first, &lists);
    let data = &rows[usize::from(has_header)..];
    let only = claim.says("only exactly")
        || claim.equates() && claim.rest.iter().all(|token| token.is("as follows : these the following"));
    let ordered = claim.says("order sorted sequence bottom start starts begin begins");
    let texts = data.iter().map(|row| self::cell(context.view, &row[0]));
    let within = || scope.target.clone();
    if claim.negated && first.len() > 1 {
        return Some(Draft::Unclear("list the texts that must not be shown in one column".into()));
    } else if claim.negated {
        return Some(Draft::Checks(
            texts.map(|head| Expect::NoText { head, scope: within(), gone: claim.gone }).collect(),
        ));
    } else if first.len() == 1 && !only && headed.is_none() && !scope::is_about_a_list(context.claim) {
        return Some(if ordered {
            Expect::Order { head: texts.collect(), scope: within() }.into()
        } else {
            Draft::Checks(texts.map(|head| Expect::Text { head, scope: within() }).collect())
        });
    }
    // Where no list stands out, the one that shows the table's first name is meant.
    let by_key =
        || lists.iter().find(|list| data.first().is_some_and(|row| self::lists(context.page, list, &row[0]))).cloned();
    let Some(collection) =
        headed.cloned().or_else(|| collection::collection(view, scope.root(), &scope::nouns(context))).or_else(by_key)
    else {
        return Some(Draft::Untrue("the page shows no such list or table".into()));
    };
    let by_column = has_header && !context.page.columns(collection.items[0]).is_empty();
    let heading =
        |name: &String| heading_for(context.page, name, &collection).map(|heading| Template::literal(&heading));
    let columns: Result<Vec<_>, _> = first.iter().filter(|_| by_column).map(|name| heading(name).ok_or(name)).collect();
    let head = data.iter().map(|row| row.iter().map(|cell| self::cell(context.view, cell)).collect()).collect();
    Some(match (columns, collection::target_of_all(view, &collection.items)) {
        (Err(name), _) => Draft::Unclear(format!("the table has no column \"{name}\"")),
        (_, None) => Draft::Unclear("nothing tells that list from the others".into()),
        (Ok(columns), Some(of)) => Expect::Rows { head, columns, of, only, ordered }.into(),
    })
}

/// `the table has a "Role" column`, `the columns "Name" and "Role" are shown`.
pub(super) fn columns(context: &ClaimContext) -> Option<Draft> {
    let (claim, body) = (context.claim, context.claim.body());
    let is_column = |token: &Token| token.is("column columns");
    let (names, others): (Vec<&Token>, Vec<&Token>) = body.iter().partition(|token| token.is_quoted());
    let is_plain = |token: &&Token| {
        is_column(token) || is_filler(token) && !token.is("in under from exactly") || token.is("table grid")
    };
    let holds_values = claim.subject.iter().any(is_column) && !claim.rest.iter().all(is_filler);
    let is_a_table = context.page.all(0, |node| node.role == "columnheader").next().is_some();
    if names.is_empty() || !body.iter().any(is_column) || !others.iter().all(is_plain) || holds_values || !is_a_table {
        return None;
    }
    let heading =
        |name: &&Token| control::there(context.claim, Part::named("columnheader", context.exact(&name.text)).into());
    Some(Draft::all(names.iter().map(heading)))
}

/// `the "Role" column contains "Editor"`, of no row in particular.
pub(super) fn in_a_column(context: &ClaimContext) -> Option<Draft> {
    let framed = scope::frame(context).ok()?;
    let (heading, needs) = (framed.scope.column.as_ref()?, needs::needs(context, &framed));
    let is_plain = needs.words.is_empty() && !needs.keys.is_empty() && needs.keys[1..].iter().all(|key| key.listed);
    let cell = context.page.all(0, Node::is_cell).find(|&at| context.page.column_of(at).as_ref() == Some(heading))?;
    let column = Part::named(&context.page.nodes[cell].role, context.exact(heading));
    let scope = Some(Target::from(column).inside(framed.scope.target.as_ref()));
    let check = |key: &Mention| match (context.exact(&key.text), scope.clone()) {
        (head, scope) if context.claim.negated => Expect::NoText { head, scope, gone: true },
        (head, scope) => Expect::Text { head, scope },
    };
    (is_plain && !context.claim.equates() && order::unaccounted(context.claim, &framed.tokens).is_none())
        .then(|| Draft::Checks(needs.keys.iter().map(check).collect()))
}

fn cell(view: &View, text: &str) -> Template {
    template(text, view.memory)
}

pub(super) fn lists(page: &Snapshot, list: &Collection, name: &str) -> bool {
    text::mentions(&page.text(list.container), name)
}

/// The heading in a list that a name stands for.
fn heading_for(page: &Snapshot, name: &str, list: &Collection) -> Option<String> {
    let fits = |heading: &str| {
        if text::fold(heading) == text::fold(name) { 1.0 } else { fit(&terms(name), &terms(heading), &[]) }
    };
    let headings = page.columns(list.items[0]).into_iter().map(|column| (fits(&column.0), column.0));
    headings.filter(|pair| pair.0 >= SURE).max_by(|a, b| a.0.total_cmp(&b.0)).map(|pair| pair.1)
}

/// A table of labels and their values, down its first column or along its first row.
fn labels_and_values(context: &ClaimContext, rows: &Rows, scope: &Scope) -> Option<Vec<Expect>> {
    let is_label = |name: &String| {
        let label = Template::literal(name).pattern(context.view.memory);
        label.is_ok_and(|label| !context.page.labelled(scope.root(), &label).is_empty())
    };
    let labelled = |(label, value): (&String, &String)| Expect::Labelled {
        head: Template::literal(label),
        is: Some(cell(context.view, value)),
        is_not: None,
        scope: scope.target.clone(),
    };
    let width = rows[0].len();
    let pairs = &rows[usize::from(width == 2 && rows[0][1].eq_ignore_ascii_case("value"))..];
    match rows {
        _ if width == 2 && pairs.iter().all(|row| is_label(&row[0])) && !context.claim.says("only exactly") => {
            Some(pairs.iter().map(|row| labelled((&row[0], &row[1]))).collect())
        }
        [labels, values] if width > 1 && labels.iter().all(is_label) => {
            Some(labels.iter().zip(*values).map(labelled).collect())
        }
        _ => None,
    }
}

/// A first row is dropped as a header only if it cannot be data.
fn cannot_be_data(context: &ClaimContext, row: &[String], lists: &[Collection]) -> bool {
    let (page, is_wide) = (context.page, row.len() > 1);
    let nouns = [scope::nouns(context), terms("name title text item")].concat();
    let is_heading = |name: &String| lists.iter().any(|list| heading_for(context.page, name, list).is_some());
    let is_noun = |name: &String| has_kin(&terms(name).concat(), &nouns) || is_wide && list("field").is_in(name);
    let is_unseen = |name: &String| {
        let is_a_piece = || lists.iter().any(|list| page.pieces(list.container).contains(name));
        !text::mentions(&page.text(0), name) || is_wide && *name == name.to_lowercase() && !is_a_piece()
    };
    // A row that is merely missing from the page is unseen too.
    row.iter().any(|name| is_heading(name) || is_noun(name))
        && row.iter().all(|name| is_heading(name) || is_unseen(name) && !has_digit(name))
}
