//! OpenAI's decisions API, which answers typed questions with probabilities.

use serde_json::{Value, json};

use super::{Api, metered, openai, option_id, probabilities, question_id, state};
use crate::decide::{Answers, Form, Inquiry, Question, error::Unusable};

pub(super) const API: Api = Api {
    name: "openai-decisions",
    path: "/decisions",
    min_options: 2,
    max_options: [255, 255],
    has_rounds: true,
    request,
    reply,
    flaw: |_, _| None,
    writing: None,
    ..openai::API
};

fn request(model: &str, inquiry: &Inquiry) -> Value {
    let questions: Vec<Value> = inquiry.questions.iter().enumerate().map(typed).collect();
    json!({ "model": model, "input": state(inquiry).to_string(), "questions": questions })
}

fn typed((index, question): (usize, &Question)) -> Value {
    let (name, instructions) = (question_id(index), probabilities::instructions(question));
    match &question.form {
        Form::YesNo => json!({ "type": "predicate", "name": name, "instructions": instructions }),
        Form::Score(levels) => {
            let levels: Value = levels.iter().map(|label| json!({ "label": label })).collect();
            json!({ "type": "score", "name": name, "instructions": instructions, "levels": levels })
        }
        Form::Choice(options) => {
            let choice = |(index, text)| json!({ "value": option_id(index), "description": text });
            let choices: Value = options.iter().enumerate().map(choice).collect();
            json!({ "type": "choice", "name": name, "instructions": instructions, "choices": choices })
        }
    }
}

fn reply(body: &Value, inquiry: &Inquiry) -> Result<Answers, Unusable> {
    let answer = |(index, question): (usize, &Question)| {
        let answer = &body["answers"][index];
        let id = |one: &Value| one["value"].as_str().map_or_else(|| one["value"].to_string(), String::from);
        let given = answer["probabilities"]
            .as_array()
            .map(|all| all.iter().map(|one| (id(one), &one["probability"])).collect());
        let shares = || probabilities::shares(question_id(index), &question.form, &answer["probability"], given);
        (answer["type"] != "refusal").then(shares).transpose()
    };
    let answers = inquiry.questions.iter().enumerate().map(answer).collect::<Result<_, _>>()?;
    Ok(metered(answers, body, ["input_tokens", "output_tokens"]))
}
