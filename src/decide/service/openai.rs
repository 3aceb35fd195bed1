//! OpenAI's chat completions API, which Gemini, Ollama, llama.cpp and vLLM also speak.

use serde_json::{Value, json};

use super::{Api, chat, metered};
use crate::decide::{Inquiry, Reply};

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
};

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

fn reply(body: &Value, inquiry: &Inquiry) -> Result<Reply, String> {
    let choice = &body["choices"][0];
    let (message, reason) = (&choice["message"], &choice["finish_reason"]);
    let answers = if reason == "content_filter" || message["refusal"].as_str().is_some_and(|why| !why.is_empty()) {
        chat::abstentions(inquiry)
    } else if reason == "stop" {
        chat::answers(message["content"].as_str().unwrap_or_default(), inquiry)?
    } else {
        return Err(format!("it ended with the finish_reason {reason}"));
    };
    Ok(metered(answers, body, ["prompt_tokens", "completion_tokens"]))
}
