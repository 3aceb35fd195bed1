//! OpenAI's chat completions API, which Gemini, Ollama, llama.cpp and vLLM also speak.

use serde_json::{Value, json};

use super::{Api, Flaw, Writing, chat, metered};
use crate::decide::{Answers, HELP, Inquiry, Reply, error::Unusable};

pub(super) const API: Api = Api {
    name: "openai",
    url: "https://api.openai.com/v1",
    key_env: "OPENAI_API_KEY",
    path: "/chat/completions",
    key_header: ("authorization", "Bearer "),
    headers: &[],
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

/// Ollama drops the middle of a prompt that outgrows its context, and only its count of tokens shows that.
fn flaw(request: &Value, answer: &Value) -> Option<Flaw> {
    let tokens = answer["usage"]["prompt_tokens"].as_u64().filter(|_| answer["system_fingerprint"] == "fp_ollama")?;
    let contents = request["messages"].as_array()?.iter().map(|message| &message["content"]);
    let sent: usize =
        contents.filter_map(|content| content.as_str().or(content[0]["text"].as_str())).map(str::len).sum();
    // A whole prompt has three or four bytes to a token. A cut one fills the context, or half of it.
    let at_a_limit = tokens >= 1023 && (tokens.saturating_sub(3)..=tokens + 1).any(u64::is_power_of_two);
    let cause = format!(
        "Ollama read only {tokens} tokens of a prompt of {sent} bytes. Start it with a larger OLLAMA_CONTEXT_LENGTH, such as 32768"
    );
    (sent as f64 > tokens as f64 * if at_a_limit { 4.0 } else { 6.0 }).then_some(Flaw { cause, transient: false })
}

fn reply(body: &Value, inquiry: &Inquiry) -> Result<Answers, Unusable> {
    let choice = &body["choices"][0];
    let (message, reason) = (&choice["message"], &choice["finish_reason"]);
    let answers = if reason == "content_filter" || message["refusal"].as_str().is_some_and(|why| !why.is_empty()) {
        chat::abstentions(inquiry)
    } else if reason == "stop" {
        chat::answers(message["content"].as_str().unwrap_or_default(), inquiry)?
    } else {
        return Err(Unusable::Ended { key: "finish_reason", reason: reason.clone() });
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

fn written(body: &Value) -> Result<Value, Unusable> {
    let choice = &body["choices"][0];
    let (message, reason) = (&choice["message"], &choice["finish_reason"]);
    match reason.as_str() {
        _ if message["refusal"].as_str().is_some_and(|why| !why.is_empty()) => Ok(chat::declined()),
        Some("content_filter") => Ok(chat::declined()),
        Some("stop") => chat::written(message["content"].as_str().unwrap_or_default()),
        _ => Err(Unusable::Ended { key: "finish_reason", reason: reason.clone() }),
    }
}
