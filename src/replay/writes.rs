//! Reads a request: whether it tries to change the app, and whether the app agreed.

use serde_json::Value;
use url::Url;

use crate::{
    page::{Request, driver::RequestKind, relative_url},
    project::config::Config,
};

/// Path segments of requests that report on the user, and change nothing that the user asked for.
const CHATTER: &str =
    "analytics telemetry beacon collect metrics heartbeat ping poll keepalive rum socket.io sentry track tracking";
/// What may follow one of those, as in `/analytics/events`. Any other ending makes it a write.
const REPORTS: &str = "api event events log logs batch hit pageview pageviews view envelope store traces send report";
/// Words by which a link's address shows that following it changes something.
const MUTATIONS: &str = "delete remove destroy toggle archive restore approve reject cancel vote upvote like unlike \
                         follow unfollow subscribe unsubscribe mark complete add";

fn is_one_of(list: &str, word: &str) -> bool {
    list.split(' ').any(|own| own.eq_ignore_ascii_case(word))
}

fn json(text: Option<&String>) -> Value {
    text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
}

fn is_id(segment: &str) -> bool {
    segment.contains(|c: char| c.is_ascii_digit()) && !(segment.starts_with('v') && segment.len() < 4)
}

fn path(request: &Request) -> String {
    Url::parse(&request.url).map(|url| url.path().to_owned()).unwrap_or_default()
}

/// The words of its path, in lower case.
pub(super) fn words(request: &Request) -> Vec<String> {
    path(request).split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

pub(super) fn is_chatter(request: &Request) -> bool {
    let path = path(request);
    let is_filler = |segment: &&str| {
        segment.is_empty() || segment.contains(|c: char| c.is_ascii_digit()) || is_one_of(REPORTS, segment)
    };
    path.rsplit('/').find(|segment| !is_filler(segment)).is_some_and(|segment| is_one_of(CHATTER, segment))
}

/// Whether a request may change something in the app, though it could be chatter.
pub(super) fn may_write(request: &Request, config: &Config) -> bool {
    let Ok(url) = Url::parse(&request.url) else { return false };
    let site = |url: &Url| url.domain().map(|name| name.rsplit('.').take(2).map(String::from).collect::<Vec<_>>());
    let ours = url.host() == config.base_url.host()
        || site(&url).is_some() && site(&url) == site(&config.base_url)
        || config.origins.contains(&url.origin().ascii_serialization());
    let changes = match request.method.as_str() {
        _ if only_asks(request) => false,
        // A link that acts sends the browser on. One that is answered with a page only asks.
        "GET" => {
            request.status.is_some_and(|status| matches!(status, 204 | 302 | 303))
                && words(request).iter().any(|word| is_one_of(MUTATIONS, word))
        }
        _ => {
            let is_query = |query: &str| query.contains('{') && !query.trim_start().starts_with("mutation");
            !json(request.body.as_ref())["query"].as_str().is_some_and(is_query)
        }
    };
    changes && ours && matches!(request.kind, RequestKind::Document | RequestKind::Fetch)
}

/// Whether a request tries to change something in the app.
pub(crate) fn is_write(request: &Request, config: &Config) -> bool {
    may_write(request, config) && !is_chatter(request)
}

/// Whether its method is one of those, apart from GET, that HTTP defines as safe.
pub(super) fn only_asks(request: &Request) -> bool {
    matches!(&*request.method, "HEAD" | "OPTIONS" | "PROPFIND" | "REPORT" | "SEARCH" | "QUERY")
}

/// Whether a script's write was sent on to a sign-in page, which the script then takes for success.
pub(super) fn was_bounced(write: &Request, all: &[Request]) -> bool {
    let is_a_door = |request: &Request| {
        words(request).iter().any(|word| is_one_of("login signin sign logon expired sso authorize", word))
    };
    let next = all
        .iter()
        .skip_while(|request| !std::ptr::eq(*request, write))
        .skip(1)
        .find(|it| it.kind == RequestKind::Fetch);
    let is_sent_on =
        write.kind == RequestKind::Fetch && write.status.is_some_and(|status| (300..400).contains(&status));
    is_sent_on
        && next.is_some_and(is_a_door)
        && !words(write).iter().any(|word| {
            is_one_of("login logout signin signout sign log session sessions register signup password", word)
        })
}

pub(super) fn has_ended(request: &Request) -> bool {
    request.status.is_some() || request.error.is_some()
}

pub(super) fn is_answered_well(request: &Request) -> bool {
    request.status.is_some_and(|status| status < 400)
}

pub(super) fn succeeded(request: &Request) -> bool {
    is_answered_well(request) && !says_no(&json(request.response.as_ref()), 0)
}

/// Whether a JSON answer turns a write down, whatever its HTTP status.
fn says_no(answer: &Value, depth: usize) -> bool {
    let has_content = |value: &Value| match value {
        Value::Bool(set) => *set,
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => !fields.is_empty(),
        _ => false,
    };
    let refuses = |(key, value): (&String, &Value)| match key.to_lowercase().as_str() {
        "errors" | "usererrors" => has_content(value),
        "error" if depth == 0 => has_content(value),
        "ok" | "success" => *value == false,
        "status" | "result" if depth == 0 && value.is_string() => {
            value.as_str().is_some_and(|word| is_one_of("error fail failed failure", word))
        }
        // GraphQL puts a mutation's errors under `data` and its name.
        _ => (key == "data" && depth == 0 || depth == 1) && says_no(value, depth + 1),
    };
    answer.as_object().is_some_and(|fields| fields.iter().any(refuses))
}

/// How it ended, to follow its signature.
pub(super) fn result(request: &Request) -> String {
    match (&request.error, request.status, &request.response) {
        (_, Some(status), Some(body)) if is_answered_well(request) && !succeeded(request) => {
            format!("answered {status} with {}", crate::page::text::shorten(body, 160))
        }
        (_, Some(status), _) => format!("answered {status}"),
        (Some(error), ..) => error.clone(),
        _ => "had no answer".into(),
    }
}

/// `POST /orders/{#}/notes`: the same for the same write on another day.
pub(crate) fn signature(request: &Request, config: &Config) -> String {
    let url = config.base_url.join(&path(request)).map_or_else(|_| request.url.clone(), String::from);
    let path = config.secrets.redact(&relative_url(&url, &config.base_url));
    let segments: Vec<&str> = path.split('/').map(|segment| if is_id(segment) { "{#}" } else { segment }).collect();
    format!("{} {}", request.method, segments.join("/"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_answer_can_refuse_with_status_200() {
        let refusals = [
            json!({"ok": false}),
            json!({"error": "quota"}),
            json!({"status": "ERROR"}),
            json!({"errors": {"name": ["taken"]}}),
            json!({"data": {"addItem": {"userErrors": [{"message": "no"}]}}}),
        ];
        assert!(refusals.iter().all(|answer| says_no(answer, 0)));
        let acceptances =
            [json!({"error": null, "errors": []}), json!({"job": {"status": "failed"}}), json!([{"ok": false}])];
        assert!(!acceptances.iter().any(|answer| says_no(answer, 0)));
    }

    #[test]
    fn chatter_is_known_by_how_its_path_ends() {
        let chatter = |path: &str| is_chatter(&Request { url: format!("http://app.test{path}"), ..Request::default() });
        assert!(["/poll", "/api/analytics/v1/events", "/socket.io/"].into_iter().all(chatter));
        assert!(!["/poll/vote", "/metrics/12/delete", "/events"].into_iter().any(chatter));
    }
}
