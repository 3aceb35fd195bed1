//! Gives each JSON response a role, and binds meanings to its fields. Each is a choice from a list:
//! words decide where they can, and the deciders otherwise. This explains a report, and nothing more.

use std::{collections::HashMap, time::Duration};

use futures::{StreamExt, stream};
use indexmap::IndexSet;
use serde::Serialize;
use serde_json::Value;

use super::{
    Trial, data,
    evidence::Exchange,
    ledger::{self, Record},
    money,
};
use crate::decide::{Deciders, Form, Inquiry, Question, Topic};

const MEANINGS: &str = include_str!("meanings.txt");

/// How many responses are interpreted at once.
const AT_ONCE: usize = 4;

/// The most fields of a response that are considered, the shallowest first.
const MOST_FIELDS: usize = 40;

/// An explanation is not worth a longer wait for a model.
const LONGEST_WAIT: Duration = Duration::from_secs(15);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Role {
    Cart,
    Quote,
    SavedRecord,
    #[default]
    Unknown,
}

/// A response's role, and JSON Pointers into it.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Binding {
    pub role: Role,
    pub identity: Option<String>,
    pub revision: Option<String>,
    pub amount: Option<String>,
}

/// All that the decisions see of a response. Values are left to code, so most responses are alike.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Outline {
    signature: String,
    /// Each field that holds a text or a number, and whether that could be an amount.
    fields: Vec<(String, bool)>,
}

pub(super) struct Interpreter {
    deciders: Deciders,
    known: HashMap<Outline, Binding>,
}

impl Role {
    const KNOWN: [Self; 3] = [Self::Quote, Self::Cart, Self::SavedRecord];

    pub fn word(self) -> &'static str {
        match self {
            Self::Cart => "cart",
            Self::Quote => "quote",
            Self::SavedRecord => "saved record",
            Self::Unknown => "unknown",
        }
    }
}

/// The lower-case words of a path, a pointer or a camel-case name.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in name.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(c);
    }
    spaced.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

/// How tellingly a name has a meaning: 0 is best.
pub(super) fn rank(name: &str, meaning: &str) -> Option<usize> {
    let list = MEANINGS.lines().find_map(|line| line.strip_prefix(meaning)?.strip_prefix(": "))?;
    let words = words(name);
    list.split(' ').position(|word| words.iter().any(|own| own == word))
}

impl Outline {
    fn of(exchange: &Exchange) -> Option<Self> {
        let response = exchange.response.as_ref().filter(|_| exchange.accepted())?;
        let field = |(pointer, value): (String, &Value)| match value {
            Value::Number(_) => Some((pointer, true)),
            Value::String(text) => {
                Some((pointer, !text.contains(char::is_alphabetic) && money::amount(text).is_some()))
            }
            _ => None,
        };
        let mut fields: Vec<_> = data::leaves(response).into_iter().filter_map(field).collect();
        fields.sort_by_key(|field| field.0.matches('/').count());
        fields.truncate(MOST_FIELDS);
        Some(Self { signature: exchange.signature.clone(), fields })
    }
}

impl Interpreter {
    pub fn new(deciders: Deciders) -> Self {
        Self { deciders, known: HashMap::new() }
    }

    pub async fn records(&mut self, trial: &Trial) -> Vec<Record> {
        let outlines: Vec<_> = trial.requests.iter().map(Outline::of).collect();
        let new: IndexSet<_> = outlines.iter().flatten().filter(|outline| !self.known.contains_key(outline)).collect();
        let this = &*self;
        let bound = stream::iter(new).map(async |outline| (outline.clone(), this.bind(outline).await));
        let bound: Vec<_> = bound.buffer_unordered(AT_ONCE).collect().await;
        self.known.extend(bound);
        let bindings = outlines.iter().enumerate();
        ledger::records(trial, bindings.filter_map(|(at, outline)| Some((at, self.known.get(outline.as_ref()?)?))))
    }

    async fn bind(&self, outline: &Outline) -> Binding {
        let role = self.role(outline).await;
        if role == Role::Unknown {
            return Binding::default();
        }
        // Of several identities, that of the cart is the one that joins the records.
        let named = |meaning: &str, numeric: bool| {
            let fields = outline.fields.iter().filter(|field| field.1 || !numeric).map(|field| &field.0);
            let ranked = fields.filter_map(|field| Some((rank(field.rsplit('/').next()?, meaning)?, field)));
            ranked.min_by_key(|&(place, field)| (place, rank(field, "cart").is_none())).map(|best| best.1.clone())
        };
        let (identity, revision, mut amount) =
            (named("identity", false), named("revision", true), named("amount", true));
        if amount.is_none() && role != Role::Cart {
            let numbers = outline.fields.iter().filter(|field| field.1).map(|field| &field.0);
            let numbers: Vec<_> =
                numbers.filter(|field| ![&identity, &revision].contains(&&Some((*field).clone()))).collect();
            let options = numbers.iter().map(|field| words(field).join(" ")).collect();
            let chosen =
                self.choose("Which field holds this?", "the total amount of money to pay", options, outline).await;
            amount = chosen.map(|at| numbers[at].clone());
        }
        Binding { role, identity, revision, amount }
    }

    async fn role(&self, outline: &Outline) -> Role {
        // The end of a path says most: `/cart/quote` is a quote.
        let by_path = |segment| Role::KNOWN.into_iter().find(|role| rank(segment, role.word()).is_some());
        if let Some(role) = outline.signature.rsplit('/').find_map(by_path) {
            return role;
        }
        if !outline.fields.iter().any(|field| field.1) {
            return Role::Unknown;
        }
        let options = ["a price quote or estimate", "a shopping cart or draft", "a saved order, booking or record"];
        let subject = words(&outline.signature).join(" ");
        let chosen =
            self.choose("What does this request answer with?", &subject, options.map(String::from).into(), outline);
        chosen.await.map_or(Role::Unknown, |at| Role::KNOWN[at])
    }

    /// None unless a decider is sure of one of the options.
    async fn choose(
        &self,
        instructions: &str,
        subject: &str,
        mut options: Vec<String>,
        outline: &Outline,
    ) -> Option<usize> {
        let count = Some(options.len()).filter(|&count| count > 0)?;
        options.push("something else".into());
        let (instructions, subject) = (instructions.into(), subject.into());
        let inquiry = Inquiry {
            step: outline.signature.clone(),
            page: outline.fields.iter().map(|field| format!("{}\n", field.0)).collect(),
            questions: vec![Question { topic: Topic::Other, instructions, subject, form: Form::Choice(options) }],
        };
        let answer = tokio::time::timeout(LONGEST_WAIT, self.deciders.ask(&inquiry)).await.ok()?.ok()?.pop()?;
        Some(answer.best()).filter(|&best| answer.sure && best < count)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::tools::investigate::ledger::Standing::*;

    #[tokio::test]
    async fn an_earlier_or_late_quote_never_stands_for_the_page() {
        let answer = |signature: &str, finished, response| Exchange {
            signature: signature.into(),
            status: Some(200),
            finished: Some(finished),
            response: Some(response),
            ..Exchange::default()
        };
        let quote = |basket: &str, version: u32, due: &str| json!({"basketId": basket, "version": version, "due": due});
        let requests = vec![
            answer("GET /basket/estimate", 1, quote("a", 1, "50.00")),
            answer("GET /basket/estimate", 4, quote("a", 2, "47.50")),
            answer("GET /basket/estimate", 3, quote("a", 3, "45.10")),
            answer("GET /basket/estimate", 5, quote("b", 1, "9.99")),
            answer("PUT /basket", 6, json!({"id": "b", "version": 2})),
            answer("POST /bookings", 7, json!({"id": 7, "basketId": "a", "totalPence": 5000})),
            answer("GET /weather", 8, json!({"sky": "grey"})),
        ];
        let mut interpreter = Interpreter::new(Deciders::with(Vec::new()));
        let records = interpreter.records(&Trial { requests, ..Trial::default() }).await;
        let read: Vec<_> = records.iter().map(|one| (one.fields.role, one.amount_minor, one.standing)).collect();
        assert_eq!(
            read,
            [
                (Role::Quote, Some(5000), History),
                (Role::Quote, Some(4750), Late),
                (Role::Quote, Some(4510), Current),
                (Role::Quote, Some(999), History),
                (Role::Cart, None, Current),
                (Role::SavedRecord, Some(5000), Current),
                (Role::Unknown, None, Current),
            ]
        );
        assert_eq!(records[5].quoted_minor, Some(4510));
        assert_eq!(interpreter.known.len(), 4);
    }
}
