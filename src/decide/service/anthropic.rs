//! Anthropic's messages API.

use serde_json::{Value, json};

use super::{Api, chat, metered};
use crate::decide::{Inquiry, Reply};

pub(super) const API: Api = Api {
    name: "anthropic",
    url: "https://api.anthropic.com",
    key_env: "ANTHROPIC_API_KEY",
    path: "/v1/messages",
    key_header: ("x-api-key", ""),
    headers: &[("anthropic-version", "2026-10-21")],
    min_options: 1,
    max_options: 60,
    max_questions: 16,
    max_page: 24_000,
    request,
    reply,
};

fn request(model: &str, inquiry: &Inquiry) -> Value {
    json!({
        "model": model,
        // Far more than the answers need, because thinking counts too.
        "max_tokens": 4096,
        "system": chat::SYSTEM,
        "messages": [{ "role": "user", "content": chat::message(inquiry) }],
        "output_config": { "format": { "type": "json_schema", "schema": chat::schema(inquiry) } },
    })
}

fn reply(body: &Value, inquiry: &Inquiry) -> Result<Reply, String> {
    let reason = &body["stop_reason"];
    let answers = if reason == "refusal" {
        chat::abstentions(inquiry)
    } else if reason == "end_turn" {
        let blocks = body["content"].as_array().into_iter().flatten().filter(|block| block["type"] == "text");
        chat::answers(&blocks.filter_map(|block| block["text"].as_str()).collect::<String>(), inquiry)?
    } else {
        return Err(format!("it ended with the stop_reason {reason}"));
    };
    Ok(metered(answers, body, ["input_tokens", "output_tokens"]))
}
