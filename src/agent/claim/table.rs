//! Claims about several records at once: data tables, order, and "only".

use super::{Case, Draft, control::is_filler};
use crate::{
    agent::{
        rank::{SURE, fit},
        values::template,
    },
    page::{Expect, Template, text},
    phrase::{Kind, best_kin, list, terms},
};

impl Case<'_, '_> {
    pub(super) fn table(&self) -> Option<Draft> {
        let (view, page, claim) = (self.view, self.page, self.claim);
        let table = self.step.table.as_ref()?;
        let framed = match self.frame() {
            Ok(framed) => framed,
            Err(draft) => return Some(draft),
        };
        let cell = |text: &String| template(text, view.memory);
        let scope = framed.scope.target.clone();
        let within = Some(framed.scope.nodes[0]).filter(|_| framed.scope.nodes.len() == 1).unwrap_or(0);
        let rows: Vec<&Vec<String>> =
            table.iter().filter(|row| row.iter().any(|cell| !cell.trim().is_empty())).collect();
        let (first, width) = (*rows.first()?, rows.first()?.len());
        let lists = view.likely_collections(within, &self.nouns());
        let heading_for = |name: &String, record: usize| {
            let fits = page.columns(record).into_iter().map(|column| {
                (
                    if text::fold(&column.0) == text::fold(name) {
                        1.0
                    } else {
                        fit(&terms(name), &terms(&column.0), &[])
                    },
                    column.0,
                )
            });
            fits.filter(|pair| pair.0 >= SURE).max_by(|a, b| a.0.total_cmp(&b.0)).map(|pair| pair.1)
        };
        let headed = lists.iter().find(|list| first.iter().all(|name| heading_for(name, list.0.items[0]).is_some()));
        let is_label = |name: &String| {
            Template::literal(name).pattern(view.memory).is_ok_and(|label| !page.labelled(within, &label).is_empty())
        };
        let labelled = |label: &String, value: &String| Expect::Labelled {
            head: Template::literal(label),
            is: Some(cell(value)),
            is_not: None,
            scope: scope.clone(),
        };
        if headed.is_none() && !claim.negated {
            let pairs = &rows[usize::from(width == 2 && first[1].eq_ignore_ascii_case("value"))..];
            if width == 2 && pairs.iter().all(|row| is_label(&row[0])) && !claim.says("only exactly") {
                return Some(Draft::Checks(pairs.iter().map(|row| labelled(&row[0], &row[1])).collect()));
            } else if rows.len() == 2 && width > 1 && first.iter().all(is_label) {
                return Some(Draft::Checks(
                    first.iter().zip(rows[1]).map(|(label, value)| labelled(label, value)).collect(),
                ));
            }
        }
        // A first row is dropped as a header only if it cannot be data.
        let names_a_column = |name: &String| {
            !text::mentions(&page.text(0), name)
                && !name.contains(|c: char| c.is_ascii_digit())
                && (width > 1
                    || best_kin(&terms(name).concat(), &[self.nouns(), terms("name title text item")].concat()) > 0.7)
        };
        let has_header = headed.is_some()
            || rows.len() > 1
                && first.iter().all(|name| {
                    names_a_column(name)
                        || lists.iter().any(|list| heading_for(name, list.0.items[0]).is_some())
                        || width > 1
                            && *name == name.to_lowercase()
                            && !name.contains(|c: char| c.is_ascii_digit())
                            && !lists.iter().any(|list| page.pieces(list.0.container).contains(name))
                });
        let data = &rows[usize::from(has_header)..];
        let only = claim.says("only exactly")
            || claim.equates() && claim.rest.iter().all(|token| token.is("as follows : these the following"));
        let ordered = claim.says("order sorted sequence bottom start starts begin begins");
        if claim.negated {
            let absent =
                data.iter().map(|row| Expect::NoText { head: cell(&row[0]), scope: scope.clone(), gone: claim.gone });
            return Some(if width == 1 {
                Draft::Checks(absent.collect())
            } else {
                Draft::Unclear("list the texts that must not be shown in one column".into())
            });
        }
        if width == 1 && !only && headed.is_none() && !self.is_about_a_list() {
            let texts: Vec<Template> = data.iter().map(|row| cell(&row[0])).collect();
            return Some(if ordered {
                Expect::Order { head: texts, scope }.into()
            } else {
                Draft::Checks(texts.into_iter().map(|head| Expect::Text { head, scope: scope.clone() }).collect())
            });
        }
        // Where no list stands out, the one that shows the table's first name is meant.
        let key = data.first().map(|row| &row[0]);
        let by_key = || {
            lists
                .iter()
                .map(|list| list.0.clone())
                .find(|list| key.is_some_and(|key| text::mentions(&page.text(list.container), key)))
        };
        let Some(collection) =
            headed.map(|list| list.0.clone()).or_else(|| view.collection(within, &self.nouns())).or_else(by_key)
        else {
            return Some(Draft::Untrue("the page shows no such list or table".into()));
        };
        let has_columns = !page.columns(collection.items[0]).is_empty();
        let headings = first
            .iter()
            .filter(|_| has_header && has_columns)
            .map(|name| heading_for(name, collection.items[0]).map(|heading| Template::literal(&heading)).ok_or(name));
        Some(match (headings.collect::<Result<Vec<_>, _>>(), view.target_of_all(&collection.items)) {
            (Err(name), _) => Draft::Unclear(format!("the table has no column \"{name}\"")),
            (_, None) => Draft::Unclear("nothing tells that list from the others".into()),
            (Ok(columns), Some(of)) => Expect::Rows {
                head: data.iter().map(|row| row.iter().map(cell).collect()).collect(),
                columns,
                of,
                only,
                ordered,
            }
            .into(),
        })
    }

    pub(super) fn order(&self) -> Option<Draft> {
        let claim = self.claim;
        let reversed = claim.says("after below follows beneath");
        if !(reversed
            || claim.says("before above precedes ahead followed")
            || claim.says("order") && claim.says("in") && claim.says("this that following")
            || claim.says("order") && claim.equates() && claim.mentions().iter().any(|mention| mention.listed))
        {
            return None;
        }
        let framed = self.predicated().ok()?;
        let mut head: Vec<Template> =
            crate::phrase::mentions(&framed.tokens, 0).iter().map(|mention| self.exact(&mention.text)).collect();
        if head.len() < 2 || head.len() > 2 && (reversed || claim.negated) {
            return None;
        }
        if reversed != claim.negated {
            head.reverse();
        }
        let listed = self
            .listing()
            .filter(|listing| head.iter().all(|name| text::mentions(&self.page.text(listing.nodes[0]), &name.plain())));
        Some(Expect::Order { head, scope: framed.scope.target.or(listed.and_then(|listing| listing.target)) }.into())
    }

    /// These records, and no others.
    pub(super) fn only(&self) -> Option<Draft> {
        let claim = self.claim;
        let counts = claim.tokens.windows(2).any(|pair| pair[0].is("only") && pair[1].count().is_some());
        let says_only = claim.says("only") && !counts || claim.says("nothing") && claim.says("else");
        // "the members are A, B and C" names them all.
        let names = crate::phrase::mentions(&claim.rest, 0);
        let is_roll = claim.equates()
            && !claim.negated
            && claim.subject.last().is_some_and(|noun| noun.is_word() && noun.low.ends_with('s'))
            && names.first().is_some_and(|first| first.span.start == 0)
            && names.len() > 1
            && names[1..].iter().all(|name| name.listed);
        if !(says_only || is_roll) || claim.reported {
            return None;
        }
        if claim.negated {
            return Some(Draft::Unclear("say what is listed, and not what is not".into()));
        }
        let framed = match self.frame() {
            Ok(framed) => framed,
            Err(draft) => return Some(draft),
        };
        let needs = self.needs(&framed);
        let within = Some(framed.scope.nodes[0]).filter(|_| framed.scope.nodes.len() == 1).unwrap_or(0);
        let nouns = self.nouns();
        let by_key =
            || {
                self.view.likely_collections(within, &nouns).into_iter().map(|list| list.0).find(|list| {
                    needs.keys.iter().any(|key| text::mentions(&self.page.text(list.container), &key.text))
                })
            };
        let collection = self
            .view
            .collection(within, &nouns)
            .filter(|list| needs.keys.iter().any(|key| text::mentions(&self.page.text(list.container), &key.text)))
            .or_else(by_key);
        let has_a_row_each = |list: &crate::agent::collection::Collection| {
            let holders = |item: &usize| {
                needs.keys.iter().filter(|key| text::mentions(&self.page.text(*item), &key.text)).count()
            };
            list.items.iter().all(|item| holders(item) <= 1)
        };
        if !says_only && !collection.as_ref().is_some_and(has_a_row_each) {
            return None;
        }
        let stated = claim.tokens.iter().find_map(|token| token.count().filter(|_| !token.is("one")));
        let describes = |word: &super::evidence::Word| {
            word.token.low.ends_with("ed")
                || list("state.done").has(&word.token)
                    && !is_filler(&word.token)
                    && Kind::ending(std::slice::from_ref(&word.token)).1 == 0
        };
        if needs.keys.is_empty() || needs.words.iter().any(describes) {
            return Some(Draft::Unclear("name the things that are listed".into()));
        }
        if stated.is_some_and(|stated| stated != needs.keys.len()) {
            return Some(Draft::Untrue(format!("the earlier step named {}", needs.keys.len())));
        }
        let Some(of) = collection.and_then(|collection| self.view.target_of_all(&self.members(&collection, &nouns)))
        else {
            return Some(Draft::Untrue(format!("no list shows \"{}\"", needs.keys[0].text)));
        };
        Some(
            Expect::Rows {
                head: needs.keys.iter().map(|key| vec![self.exact(&key.text)]).collect(),
                columns: Vec::new(),
                of,
                only: true,
                ordered: false,
            }
            .into(),
        )
    }
}
