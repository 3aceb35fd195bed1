//! Anthropic's messages API.

use serde_json::{Value, json};

use super::{Api, Flaw, Writing, chat, metered};
use crate::decide::{Answers, HELP, Inquiry, Reply, error::Unusable};

pub(super) const API: Api = Api {
    name: "anthropic",
    url: "https://api.anthropic.com",
    key_env: "ANTHROPIC_API_KEY",
    path: "/v1/messages",
    key_header: ("x-api-key", ""),
    headers: &[("anthropic-version", "2026-10-21")],
    min_options: 1,
    max_options: [60, 60],
    has_rounds: false,
    max_questions: 16,
    max_page: 24_000,
    request,
    reply,
    flaw,
    writing: Some(Writing { request: turn, reply: written, usage: USAGE }),
};

const USAGE: [&str; 2] = ["input_tokens", "output_tokens"];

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

fn flaw(_: &Value, answer: &Value) -> Option<Flaw> {
    let cause = "its answer did not fit the schema (the stop_reason schema_enforcement_failed)";
    (answer["stop_reason"] == "schema_enforcement_failed").then(|| Flaw { cause: cause.into(), transient: true })
}

fn reply(body: &Value, inquiry: &Inquiry) -> Result<Answers, Unusable> {
    let reason = &body["stop_reason"];
    let answers = if reason == "refusal" {
        chat::abstentions(inquiry)
    } else if reason == "end_turn" {
        let blocks = body["content"].as_array().into_iter().flatten().filter(|block| block["type"] == "text");
        chat::answers(&blocks.filter_map(|block| block["text"].as_str()).collect::<String>(), inquiry)?
    } else {
        return Err(Unusable::Ended { key: "stop_reason", reason: reason.clone() });
    };
    Ok(metered(answers, body, USAGE))
}

/// The schema is a tool's, and not strict: a reply has more optional keys than this API will compile into a grammar.
/// The tool is not forced either, which a model that thinks would refuse.
fn turn(model: &str, turn: &str, picture: Option<String>) -> Value {
    let image = picture
        .map(|png| json!({ "type": "image", "source": { "type": "base64", "media_type": "image/png", "data": png } }));
    let content: Vec<Value> = image.into_iter().chain([json!({ "type": "text", "text": turn })]).collect();
    json!({
        "model": model,
        "max_tokens": 8192,
        "system": [{ "type": "text", "text": HELP, "cache_control": { "type": "ephemeral" } }],
        "tools": [{ "name": "reply", "description": "Always answer by calling this once.", "input_schema": Reply::schema(false) }],
        "messages": [{ "role": "user", "content": content }],
    })
}

fn written(body: &Value) -> Result<Value, Unusable> {
    let blocks = |kind: &'static str| {
        body["content"].as_array().into_iter().flatten().filter(move |block| block["type"] == kind)
    };
    match (body["stop_reason"].as_str(), blocks("tool_use").next()) {
        (Some("refusal"), _) => Ok(chat::declined()),
        (Some("tool_use"), Some(call)) => Ok(call["input"].clone()),
        (Some("end_turn"), _) => {
            chat::written(&blocks("text").filter_map(|block| block["text"].as_str()).collect::<String>())
        }
        _ => Err(Unusable::Ended { key: "stop_reason", reason: body["stop_reason"].clone() }),
    }
}
