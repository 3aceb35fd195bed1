//! OpenAI's chat completions API, which Gemini, Ollama, llama.cpp and vLLM also speak.

use serde_json::{Value, json};

use super::{Api, Writing, chat, metered};
use crate::decide::{Answers, HELP, Inquiry, Reply};

pub(super) const API: Api = Api {
    name: "openai",
    url: "https://api.openai.com/v1",
    key_env: "OPENAI_API_KEY",
    path: "/chat/completions",
    key_header: ("authorization", "Bearer "),
    headers: &[],
    min_options: 1,
    max_options: 60,
    max_questions: 16,
    max_page: 24_000,
    request,
    reply,
    writing: Some(Writing { request: turn, reply: written, usage: USAGE }),
};

const USAGE: [&str; 2] = ["prompt_tokens", "completion_tokens"];

/// Sets no temperature and no cap on tokens, because each is refused by some models.
fn request(model: &str, inquiry: &Inquiry) -> Value {
    json!({
        "model": model,
        "messages": [
            { "role": "system", "content": chat::SYSTEM },
            { "role": "user", "content": chat::message(inquiry) },
        ],
        "response_format": {
            "type": "json_schema",
            "json_schema": { "name": "answers", "strict": true, "schema": chat::schema(inquiry) },
        },
    })
}

fn reply(body: &Value, inquiry: &Inquiry) -> Result<Answers, String> {
    let choice = &body["choices"][0];
    let (message, reason) = (&choice["message"], &choice["finish_reason"]);
    let answers = if reason == "content_filter" || message["refusal"].as_str().is_some_and(|why| !why.is_empty()) {
        chat::abstentions(inquiry)
    } else if reason == "stop" {
        chat::answers(message["content"].as_str().unwrap_or_default(), inquiry)?
    } else {
        return Err(format!("it ended with the finish_reason {reason}"));
    };
    Ok(metered(answers, body, USAGE))
}

fn turn(model: &str, turn: &str, picture: Option<String>) -> Value {
    let image = |png| json!({ "type": "image_url", "image_url": { "url": format!("data:image/png;base64,{png}") } });
    let content = picture.map_or(json!(turn), |png| json!([{ "type": "text", "text": turn }, image(png)]));
    json!({
        "model": model,
        "messages": [{ "role": "system", "content": HELP }, { "role": "user", "content": content }],
        "response_format": { "type": "json_schema", "json_schema": { "name": "reply", "strict": true, "schema": Reply::schema(true) } },
    })
}

fn written(body: &Value) -> Result<Value, String> {
    let choice = &body["choices"][0];
    let (message, reason) = (&choice["message"], &choice["finish_reason"]);
    match reason.as_str() {
        _ if message["refusal"].as_str().is_some_and(|why| !why.is_empty()) => Ok(chat::declined()),
        Some("content_filter") => Ok(chat::declined()),
        Some("stop") => chat::written(message["content"].as_str().unwrap_or_default()),
        _ => Err(format!("it ended with the finish_reason {reason}")),
    }
}
