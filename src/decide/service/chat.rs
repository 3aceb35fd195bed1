//! Typed questions for a chat model: a prompt, a schema that admits only the options, and the reading of its reply.

use serde_json::{Map, Value, json};

use super::{option_id, question_id, state};
use crate::decide::{Form, Inquiry, error::Unusable};

pub(super) const SYSTEM: &str = include_str!("prompt.txt");

/// The share that each stated confidence gives the pick. Few chat services report probabilities.
const CONFIDENCES: [(&str, Option<f32>); 3] = [("certain", Some(0.95)), ("likely", Some(0.7)), ("unsure", None)];

fn ids(form: &Form) -> Vec<String> {
    match form {
        Form::YesNo => form.options().into_iter().map(str::to_owned).collect(),
        Form::Choice(options) | Form::Score(options) => (0..options.len()).map(option_id).collect(),
    }
}

pub(super) fn message(inquiry: &Inquiry) -> String {
    let mut message = state(inquiry);
    for (index, question) in inquiry.questions.iter().enumerate() {
        let options: Map<_, _> =
            ids(&question.form).into_iter().zip(question.form.options().into_iter().map(Value::from)).collect();
        message["questions"][question_id(index)] =
            json!({ "instructions": question.instructions, "subject": question.subject, "options": options });
    }
    message.to_string()
}

pub(super) fn schema(inquiry: &Inquiry) -> Value {
    let answer = |form| {
        object([
            ("pick".to_owned(), json!({ "type": "string", "enum": ids(form) })),
            ("confidence".to_owned(), json!({ "type": "string", "enum": CONFIDENCES.map(|(word, _)| word) })),
        ])
    };
    object(inquiry.questions.iter().enumerate().map(|(index, question)| (question_id(index), answer(&question.form))))
}

/// Strict modes want every property required, and no others allowed.
fn object(properties: impl IntoIterator<Item = (String, Value)>) -> Value {
    let properties = Map::from_iter(properties);
    let required: Vec<_> = properties.keys().collect();
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

/// Checks the reply against the options, since a server may ignore the schema.
pub(super) fn answers(text: &str, inquiry: &Inquiry) -> Result<Vec<Option<Vec<f32>>>, Unusable> {
    let reply: Value = serde_json::from_str(text).map_err(|_| Unusable::NotJson(text.into()))?;
    let mut answers = Vec::new();
    for (index, question) in inquiry.questions.iter().enumerate() {
        let (id, ids) = (question_id(index), ids(&question.form));
        let one_of = |field: &'static str, offered: &[&str]| {
            let given = &reply[&id][field];
            let found =
                offered.iter().position(|word| given.as_str().is_some_and(|given| given.eq_ignore_ascii_case(word)));
            found.ok_or_else(|| Unusable::NotOffered { question: id.clone(), field, given: given.clone() })
        };
        let pick = one_of("pick", &ids.iter().map(String::as_str).collect::<Vec<_>>())?;
        let (_, share) = CONFIDENCES[one_of("confidence", &CONFIDENCES.map(|(word, _)| word))?];
        answers.push(share.map(|share| {
            let mut shares = vec![(1.0 - share) / (ids.len() - 1).max(1) as f32; ids.len()];
            shares[pick] = share;
            shares
        }));
    }
    Ok(answers)
}

/// For a model that declined to answer.
pub(super) fn abstentions(inquiry: &Inquiry) -> Vec<Option<Vec<f32>>> {
    vec![None; inquiry.questions.len()]
}

/// A whole reply that came as text. Some servers ignore the schema, and wrap the JSON in prose.
pub(super) fn written(text: &str) -> Result<Value, Unusable> {
    let object =
        text.find('{').zip(text.rfind('}')).and_then(|(start, end)| serde_json::from_str(text.get(start..=end)?).ok());
    object.ok_or_else(|| Unusable::NotJson(text.into()))
}

pub(super) fn declined() -> Value {
    json!({ "pass": "the model declined to answer" })
}
