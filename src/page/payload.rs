//! A request's JSON, form and query data, as one tree of fields.

use serde_json::{Map, Value};

impl super::Request {
    pub fn data(&self) -> Value {
        parse(&self.url, self.content_type.as_deref(), self.body.as_deref())
    }
}

/// A field of the query that the body has too is named `?name`. Any other body is the field `body`.
pub(crate) fn parse(url: &str, content_type: Option<&str>, body: Option<&str>) -> Value {
    let query = url.split('#').next().and_then(|url| url.split_once('?')).map_or("", |(_, query)| query);
    let query = gather(form(query));
    let (content_type, body) = (content_type.unwrap_or_default(), body.unwrap_or_default());
    let is = |kind: &str| content_type.to_lowercase().contains(kind);
    let mut fields = match serde_json::from_str(body) {
        _ if body.is_empty() => Map::new(),
        Ok(Value::Object(fields)) => fields,
        Ok(list @ Value::Array(_)) if query.is_empty() => return list,
        _ if is("x-www-form-urlencoded") => gather(form(body)),
        _ if is("multipart/form-data") => gather(parts(body)),
        other => Map::from_iter([("body".into(), other.unwrap_or_else(|_| body.into()))]),
    };
    for (name, value) in query {
        fields.insert(if fields.contains_key(&name) { format!("?{name}") } else { name }, value);
    }
    fields.into()
}

fn form(text: &str) -> impl Iterator<Item = (String, String)> {
    url::form_urlencoded::parse(text.as_bytes()).into_owned()
}

/// A file stands as its name.
fn parts(body: &str) -> impl Iterator<Item = (String, String)> {
    let boundary = body.lines().next().unwrap_or("--");
    body.split(boundary).filter_map(|part| {
        let (head, content) = part.split_once("\r\n\r\n")?;
        let attribute = |name: &str| head.split_once(&format!("; {name}=\""))?.1.split('"').next();
        let value = attribute("filename").unwrap_or(content.strip_suffix("\r\n").unwrap_or(content));
        Some((attribute("name")?.into(), value.into()))
    })
}

/// A name that repeats, or ends in `[]`, holds a list.
fn gather(pairs: impl Iterator<Item = (String, String)>) -> Map<String, Value> {
    let mut lists = indexmap::IndexMap::<String, Vec<Value>>::new();
    pairs.for_each(|(name, value)| lists.entry(name).or_default().push(value.into()));
    let field = |(name, mut values): (String, Vec<Value>)| {
        let value = if values.len() == 1 && !name.ends_with("[]") { values.remove(0) } else { values.into() };
        (name, value)
    };
    lists.into_iter().map(field).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn forms_and_queries_become_fields() {
        let form = Some("application/x-www-form-urlencoded; charset=UTF-8");
        let data = parse("/book?seat=9&lang=en#top", form, Some("seat=4&who=Ana+L%C3%B3&x=1&x=2&tags%5B%5D=a"));
        assert_eq!(
            data,
            json!({"seat": "4", "who": "Ana Ló", "x": ["1", "2"], "tags[]": ["a"], "?seat": "9", "lang": "en"})
        );
    }

    #[test]
    fn multipart_bodies_become_fields() {
        let body = "--b\r\nContent-Disposition: form-data; name=\"seat\"\r\n\r\n4\r\n\
            --b\r\nContent-Disposition: form-data; name=\"scan\"; filename=\"id.png\"\r\n\r\nPNG\r\n--b--\r\n";
        assert_eq!(
            parse("/", Some("multipart/form-data; boundary=b"), Some(body)),
            json!({"seat": "4", "scan": "id.png"})
        );
    }
}
