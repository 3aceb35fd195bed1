//! Steps and hooks that are HTTP requests.

use std::time::Duration;

use reqwest::{
    Method, RequestBuilder,
    header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue, LOCATION},
};
use serde_json::Value;

use super::{
    App, Call, Fault, LARGEST_ANSWER,
    client::label,
    excerpt, read_json,
    values::{Values, remember},
};
use crate::{
    page::Memory,
    project::{config::Request, suite::Step},
};

/// A request with all its values filled in.
pub(super) struct Prepared {
    pub request: (String, RequestBuilder),
    /// By JSON Pointer.
    expected: Vec<(String, Value)>,
    /// Names, and the pointers to their values.
    captures: Vec<(String, String)>,
}

impl App {
    pub(super) async fn send(
        &self,
        request: &Request,
        call: &Call,
        step: &Step,
        memory: &mut Memory,
    ) -> Result<(), Fault> {
        let (header, rows) = rows(request, step)?;
        for (index, row) in rows.into_iter().enumerate() {
            let mut values = Values::new(memory);
            let doc_string = step.doc_string.as_deref().map(|text| ("doc_string", text));
            let from_step: Vec<_> =
                header.iter().zip(row).map(|(name, cell)| (name.as_str(), cell.as_str())).chain(doc_string).collect();
            call.arguments.iter().for_each(|(name, value)| values.give(name, value));
            from_step.iter().for_each(|(name, value)| values.give(name, value));

            let place = |cause: Fault| {
                if request.each_row { cause.at(format!("row {} of the table", index + 1)) } else { cause }
            };
            let prepared = self.prepare(request, &mut values).map_err(place)?;
            // Data that is dropped could make a check pass without checking it.
            if let Some((name, _)) = from_step.iter().find(|(name, _)| !values.has_used(name)) {
                return Err(Fault::Unused { name: (*name).into() });
            }
            self.settle(prepared, request.expect.status, call.timeout, memory).await.map_err(place)?;
        }
        Ok(())
    }

    pub(super) fn prepare(&self, request: &Request, values: &mut Values) -> Result<Prepared, Fault> {
        let url = self.config.url(&values.url(&request.url)?)?;
        let usual = if request.json.is_some() || request.form.is_some() { "POST" } else { "GET" };
        let method = request.method.as_deref().unwrap_or(usual).to_uppercase();
        let method: Method = method.parse().map_err(|_| Fault::Method(method))?;
        let label = label(&method, &url);

        let mut builder = self.client.request(method, url)?;
        if let Some(json) = &request.json {
            builder = builder.json(&values.json(json)?);
        }
        if let Some(fields) = &request.form {
            let mut form = url::form_urlencoded::Serializer::new(String::new());
            for (name, value) in fields {
                form.append_pair(&values.text(name)?, &values.text(value)?);
            }
            builder = builder.header(CONTENT_TYPE, "application/x-www-form-urlencoded").body(form.finish());
        }
        let mut headers = HeaderMap::new();
        for (name, value) in &request.headers {
            let value = HeaderValue::try_from(values.text(value)?).map_err(|_| Fault::HeaderValue(name.clone()))?;
            headers.insert(HeaderName::try_from(name).map_err(|_| Fault::HeaderName(name.clone()))?, value);
        }

        let pointer = |values: &mut Values, template| {
            values.fill(template, |key, _, _| Ok(key.replace('~', "~0").replace('/', "~1")))
        };
        let mut prepared =
            Prepared { request: (label, builder.headers(headers)), expected: Vec::new(), captures: Vec::new() };
        for (at, value) in &request.expect.fields {
            prepared.expected.push((pointer(values, at)?, values.json(value)?));
        }
        for (name, at) in &request.capture {
            prepared.captures.push((values.text(name)?, pointer(values, at)?));
        }
        Ok(prepared)
    }

    /// The body of the reply, if that has the status, or any successful one.
    pub(super) async fn exchange(
        &self,
        (label, request): (String, RequestBuilder),
        wanted: Option<u16>,
        limit: Duration,
    ) -> Result<String, Fault> {
        let failed = |error| Fault::Http(error).at(&label);
        let mut reply = request.timeout(limit).send().await.map_err(failed)?;
        let mut body = Vec::new();
        while let Some(chunk) = reply.chunk().await.map_err(failed)? {
            body.extend(chunk);
            if body.len() > LARGEST_ANSWER {
                return Err(Fault::LongReply.at(label));
            }
        }
        let (status, body) = (reply.status(), String::from_utf8_lossy(&body).into_owned());
        if wanted.map_or(status.is_success(), |wanted| status == wanted) {
            return Ok(body);
        }
        let detail = match reply.headers().get(LOCATION).and_then(|place| place.to_str().ok()) {
            Some(place) if status.is_redirection() => {
                format!("it redirects to {place}, and redirects are not followed")
            }
            _ => excerpt(&body, &self.config.secrets),
        };
        Err(Fault::Status { label, status, wanted, detail })
    }

    /// Sends the request, checks the reply, and remembers what it captures.
    async fn settle(
        &self,
        prepared: Prepared,
        status: Option<u16>,
        limit: Duration,
        memory: &mut Memory,
    ) -> Result<(), Fault> {
        let Prepared { request, expected, captures } = prepared;
        let (label, secrets) = (request.0.clone(), &self.config.secrets);
        let body = self.exchange(request, status, limit).await?;
        if expected.is_empty() && captures.is_empty() {
            return Ok(());
        }
        let reply: Value = read_json(&body, secrets).map_err(|cause| cause.at(&label))?;
        let missing =
            |at: &String| Fault::NoField { label: label.clone(), at: at.clone(), excerpt: excerpt(&body, secrets) };
        for (at, expected) in &expected {
            let found = reply.pointer(at).ok_or_else(|| missing(at))?;
            if !agrees(expected, found) {
                let (at, found) = (at.clone(), excerpt(&found.to_string(), secrets));
                return Err(Fault::WrongField { label, at, found, expected: expected.clone().into() });
            }
        }
        for (name, at) in &captures {
            remember(memory, name, reply.pointer(at).filter(|found| !found.is_null()).ok_or_else(|| missing(at))?);
        }
        Ok(())
    }
}

/// The names of the table's columns, and a row for each request.
fn rows<'a>(request: &Request, step: &'a Step) -> Result<(&'a [String], Vec<&'a [String]>), Fault> {
    let is_filled = |row: &&[String]| row.iter().any(|cell| !cell.is_empty());
    let mut rows = step.table.iter().flatten().map(Vec::as_slice).filter(is_filled);
    match (request.each_row, rows.next(), rows.collect::<Vec<_>>()) {
        (false, None, _) => Ok((&[], vec![&[]])),
        (false, Some(_), _) => Err(Fault::UnusedTable),
        (true, Some(header), rows) if !rows.is_empty() => Ok((header, rows)),
        (true, ..) => Err(Fault::NoRows),
    }
}

/// Equal, where the text of a step may stand for a number or a boolean.
fn agrees(expected: &Value, found: &Value) -> bool {
    match (expected, found) {
        (Value::String(text), Value::Number(_) | Value::Bool(_)) => {
            serde_json::from_str(text).is_ok_and(|spelt: Value| !spelt.is_string() && agrees(&spelt, found))
        }
        (Value::Number(a), Value::Number(b)) if a.is_f64() || b.is_f64() => a.as_f64() == b.as_f64(),
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| agrees(a, b)),
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| agrees(a, b)))
        }
        _ => expected == found,
    }
}
