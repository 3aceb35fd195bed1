//! Claims that range over a list's records: every one, the nth, how often, and in what order.

use super::{Case, Draft, control::is_filler, scope::Framed};
use crate::{
    agent::collection::Collection,
    page::{Expect, Position, Target, text},
    phrase::{Kind, Mention, Token, best_kin, list, mentions, spell, terms},
};

/// The list that a claim ranges over.
struct Range {
    collection: Collection,
    of: Target,
}

/// Where "all the rows", "every book" or "each of them" starts.
fn quantifier(tokens: &[Token]) -> Option<usize> {
    let names_records = |rest: &[Token]| {
        let noun = rest.iter().find(|token| !token.is("of the") && !list("article").has(token));
        noun.is_some_and(|noun| noun.is_word() && !is_filler(noun) && noun.count().is_none() && !noun.is_capitalised())
    };
    (0..tokens.len()).find(|&at| tokens[at].is("all every each") && names_records(&tokens[at + 1..]))
}

/// The place that "listed first", "second in the list" or "at the top of the table" gives, and where those words are.
fn rank(rest: &[Token]) -> Option<(usize, Position)> {
    rest.iter().enumerate().find_map(|(at, token)| {
        let of_list =
            rest[at + 1..].iter().all(|next| is_filler(next) && !next.is("page screen") || is_list_word(next));
        let position = match token.low.as_str() {
            _ if !token.is_word() || token.is_capitalised() => None,
            "top" => Some(Position::Nth(1)),
            "last" | "bottom" => Some(Position::Last),
            _ => token.ordinal().map(Position::Nth),
        };
        Some((at, position.filter(|_| of_list)?))
    })
}

fn is_list_word(token: &Token) -> bool {
    list("kind.collection").has(token) || list("kind.record").has(token) || token.is("place position")
}

impl Case<'_, '_> {
    fn range(&self, framed: &Framed) -> Option<Range> {
        let within = Some(framed.scope.nodes[0]).filter(|_| framed.scope.nodes.len() == 1).unwrap_or(0);
        // Later nouns say what the records show, and may be what another list is about.
        let nouns: Vec<String> = self
            .nouns()
            .into_iter()
            .filter(|noun| !matches!(noun.as_str(), "all" | "everi" | "onli" | "none"))
            .take(1)
            .collect();
        let collection = self.view.collection(within, &nouns)?;
        let items = self.members(&collection, &nouns);
        Some(Range { of: self.view.target_of_all(&items)?, collection: Collection { items, ..collection } })
    }

    /// The claim's places, with its subject left as words.
    pub(super) fn predicated(&self) -> Result<Framed, Draft> {
        let flat = crate::phrase::Claim { subject: Vec::new(), rest: self.claim.body(), ..self.claim.clone() };
        Case { claim: &flat, ..*self }.frame()
    }

    /// What a cell on the page says, for a word that is its plural or lower-case form: "paperbacks".
    fn cell_value(&self, word: &Token) -> Option<String> {
        let mut cells = self.page.all(0, |node| node.is_text() && node.name.len() < 30);
        let says = |&at: &usize| terms(&self.page.nodes[at].name) == [word.stem.clone()] && !self.view.is_message(at);
        cells.find(says).map(|at| text::squeeze(&self.page.nodes[at].name))
    }

    /// The values that these words give, each with the column that they name, if all the words are understood.
    fn predicate(&self, tokens: &[Token], range: &Range) -> Option<Vec<(String, Option<String>)>> {
        let named: Vec<Mention> = mentions(tokens, 0);
        let headings: Vec<String> =
            self.page.columns(range.collection.items[0]).into_iter().map(|column| column.0).collect();
        let heading = |words: &str| headings.iter().find(|heading| terms(heading) == terms(words)).cloned();
        let about = [self.view.surroundings(range.collection.items[0]), terms(&self.view.topic())].concat();
        let shown: Vec<_> = self.page.pieces(range.collection.items[0]).iter().map(|piece| terms(piece)).collect();
        let (mut values, mut column) = (Vec::new(), None);
        for mention in &named {
            match heading(&mention.text).filter(|_| named.len() > 1) {
                Some(heading) => column = Some(heading),
                None => values.push(mention.text.clone()),
            }
        }
        let loose = tokens.iter().enumerate().filter(|(at, _)| !named.iter().any(|mention| mention.span.contains(at)));
        for word in loose.map(|pair| pair.1).filter(|word| !is_filler(word) && !word.is("all every each only column")) {
            let classifies = is_list_word(word) || best_kin(&word.stem, &about) > 0.7 && !word.low.ends_with("ed");
            match heading(&word.text) {
                Some(heading) => column = Some(heading),
                None if classifies && !shown.contains(&vec![word.stem.clone()]) => {}
                None => values.push(self.cell_value(word)?),
            }
        }
        let column = column.filter(|_| values.len() == 1);
        (!values.is_empty()).then(|| values.into_iter().map(|value| (value, column.clone())).collect())
    }

    /// "every row shows X", "only paperbacks are listed", "none of the rows shows X".
    pub(super) fn each(&self) -> Option<Draft> {
        let claim = self.claim;
        let body = claim.body();
        let plural = |token: &Token| token.is_word() && token.low.ends_with('s') && !is_filler(token);
        let only_a_sort = body.iter().position(|token| token.is("only")).is_some_and(|at| {
            let sort: Vec<&Token> = body[at + 1..].iter().take_while(|token| !is_filler(token)).collect();
            matches!(sort[..], [.., last] if plural(last) && !last.is_capitalised() && sort[0].count().is_none())
        });
        let none = claim.negated
            && claim.tokens.first().is_some_and(|first| first.is("none no"))
            && claim.subject.iter().any(|word| is_list_word(word) || plural(word) && self.cell_value(word).is_some());
        let all = quantifier(&body).is_some() || only_a_sort;
        if claim.reported || !(all || none) {
            return None;
        }
        let understood = self.predicated().ok().and_then(|framed| {
            let range = self.range(&framed)?;
            Some((self.predicate(&framed.tokens, &range)?, range.of))
        });
        let Some((values, of)) = understood.filter(|_| none || !claim.negated) else {
            let unclear = Draft::Unclear("quote what each row shows, as in: every row shows \"Paid\"".into());
            return (all && !only_a_sort).then_some(unclear);
        };
        if none {
            let mut head = of;
            head.part.with.extend(values.iter().map(|value| self.exact(&value.0)));
            return Some(Expect::Absent { head }.into());
        }
        let check = |(value, column): (String, Option<String>)| Expect::Each {
            head: self.exact(&value),
            column: column.map(|heading| self.exact(&heading)),
            of: of.clone(),
        };
        Some(Draft::Checks(values.into_iter().map(check).collect()))
    }

    /// `"Tea" is listed first`, `"Tea" is the last row`.
    pub(super) fn ranked(&self) -> Option<Draft> {
        let claim = self.claim;
        let body = claim.body();
        let [name] = &mentions(&body, 0)[..] else { return None };
        let (_, position) = rank(&body[name.span.end..]).filter(|_| !claim.reported)?;
        let Some((_, record)) = self.view.nth_record(&self.nouns(), position) else {
            return Some(Draft::Untrue("no list on the page has a row in that place".into()));
        };
        let (head, scope) = (self.exact(&name.text), Some(record));
        Some(
            if claim.negated { Expect::NoText { head, scope, gone: true } } else { Expect::Text { head, scope } }
                .into(),
        )
    }

    /// `"Tea" appears twice`, `2 of the orders are "Paid"`.
    pub(super) fn how_often(&self) -> Option<Draft> {
        let claim = self.claim;
        let mut body = claim.body();
        let of_them = body.first().filter(|_| body.get(1).is_some_and(|next| next.is("of")) && claim.subject.len() > 2);
        let (at, number) = match (body.iter().position(|token| token.is("once twice")), of_them.and_then(Token::count))
        {
            (Some(at), _) => (at, if body[at].is("once") { 1 } else { 2 }),
            // "One of them is …" says that there is one, and not that there is no other.
            (_, Some(number @ 2..)) => (0, number),
            _ => return None,
        };
        if claim.reported || claim.negated || claim.says("more least than again") {
            return None;
        }
        body.remove(at);
        body.retain(|token| !token.is("exactly just"));
        let flat = crate::phrase::Claim { subject: Vec::new(), rest: body, ..claim.clone() };
        let case = Case { claim: &flat, ..*self };
        let framed = case.frame().ok()?;
        let range = case.range(&framed)?;
        let mut head = range.of.clone();
        head.part.with.extend(case.predicate(&framed.tokens, &range)?.iter().map(|value| self.exact(&value.0)));
        Some(Expect::Count { head, is: Some(number), at_least: None, at_most: None }.into())
    }

    /// "the rows are sorted by price, highest first".
    pub(super) fn sorted(&self) -> Option<Draft> {
        let claim = self.claim;
        let body = claim.body();
        let by = body.iter().position(|token| token.is("by")).filter(|_| claim.says("sorted ordered order"));
        let directed = claim.says("ascending descending alphabetical alphabetically") && mentions(&body, 0).is_empty();
        let from = by.map(|at| at + 1).or(directed.then_some(0))?;
        let first_named = body.iter().find(|token| token.is("highest largest newest latest lowest smallest oldest"));
        let down = claim.says("descending reverse") || first_named.is_some_and(|end| !end.is("lowest smallest oldest"));
        let name = body[from..].iter().skip_while(|token| list("article").has(token));
        let is_name = |token: &&Token| !token.is_grammar() && !token.is("column ascending descending sorted");
        let name: Vec<Token> = name.take_while(is_name).cloned().collect();
        let unclear = || Draft::Unclear("name a column of the table, or list the rows in their order".into());
        let column = self.column(&terms(&spell(&name))).filter(|_| !claim.negated && !claim.reported);
        let range =
            self.view.collection(0, &self.nouns()).and_then(|collection| self.view.target_of_all(&collection.items));
        Some(column.zip(range).map_or_else(unclear, |(column, of)| {
            Expect::Sorted { head: self.exact(&column), of, descending: down }.into()
        }))
    }

    /// Words that would change what a claim means, and that no check has taken up.
    pub(super) fn unaccounted(&self, tokens: &[Token]) -> Option<Draft> {
        let compares =
            tokens.windows(2).any(|pair| pair[0].is("than least most over under above below") && pair[1].is_literal());
        let ranks = rank(tokens).is_some_and(|(at, _)| at > 0 && Kind::ending(&tokens[at..=at]).1 == 0);
        let counts = tokens.iter().any(|token| token.is("twice times"));
        (!self.claim.reported && (compares || ranks || counts))
            .then(|| Draft::Unclear("say the exact value or row that is expected".into()))
    }
}
