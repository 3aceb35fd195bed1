//! The System One API, whose models answer typed questions with probabilities.

use serde_json::{Map, Value, json};

use super::{Api, metered, option_id, probabilities, question_id, state};
use crate::decide::{Answers, Form, Inquiry, Question, error::Unusable};

pub(super) const API: Api = Api {
    name: "system-one",
    url: "https://api.typesafe.ai",
    key_env: "TYPESAFE_API_KEY",
    path: "/v1/systemone",
    key_header: ("authorization", "Bearer "),
    headers: &[],
    // A lone option would get all the probability, whatever it said.
    min_options: 2,
    // The second is Ollama's, the least that any known server allows.
    max_options: [255, 26],
    has_rounds: true,
    max_questions: 16,
    max_page: 24_000,
    request,
    reply,
    flaw: |_, _| None,
    writing: None,
};

fn request(model: &str, inquiry: &Inquiry) -> Value {
    let questions: Map<_, _> =
        inquiry.questions.iter().enumerate().map(|(index, question)| (question_id(index), typed(question))).collect();
    json!({ "model": model, "state": state(inquiry), "questions": questions })
}

fn typed(question: &Question) -> Value {
    let instructions = probabilities::instructions(question);
    match &question.form {
        Form::YesNo => json!({ "type": "noul", "instructions": instructions }),
        Form::Score(levels) => json!({ "type": "score", "instructions": instructions, "criteria": levels }),
        Form::Choice(options) => {
            let criteria: Map<_, _> =
                options.iter().enumerate().map(|(index, text)| (option_id(index), json!(text))).collect();
            json!({ "type": "choice", "instructions": instructions, "criteria": criteria })
        }
    }
}

fn reply(body: &Value, inquiry: &Inquiry) -> Result<Answers, Unusable> {
    // Some servers cut a long page and answer all the same.
    let truncated = body["usage"]["truncated"] == true;
    let answer = |(index, question): (usize, &Question)| {
        let answer = &body["answers"][question_id(index)];
        let given =
            answer["probabilities"].as_object().map(|all| all.iter().map(|(id, it)| (id.clone(), it)).collect());
        let shares = probabilities::shares(question_id(index), &question.form, &answer["noul"], given)?;
        Ok((!truncated).then_some(shares))
    };
    let answers = inquiry.questions.iter().enumerate().map(answer).collect::<Result<_, Unusable>>()?;
    Ok(metered(answers, body, ["input_tokens", "output_tokens"]))
}
