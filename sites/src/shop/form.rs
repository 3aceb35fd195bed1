//! Validation for the shop's forms, which leave it all to the server.

use serde_json::{Map, Value};

use crate::http::Request;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rule {
    Optional,
    Required,
    Email,
    OneOf(&'static [&'static str]),
}

/// The value of each field, or else a message for each field that breaks its rule.
pub(super) fn read(request: &Request, fields: &[(&str, Rule)]) -> Result<Map<String, Value>, Value> {
    let (mut values, mut errors) = (Map::new(), Map::new());
    for &(field, rule) in fields {
        let value = request.text(field);
        let error = match rule {
            Rule::Required if value.is_empty() => Some(format!("Enter your {field}")),
            Rule::Email if !is_email(value) => Some("Enter a valid email address".to_owned()),
            Rule::OneOf(options) if !options.contains(&value) => Some(format!("Choose a {field} option")),
            _ => None,
        };
        errors.extend(error.map(|error| (field.to_owned(), error.into())));
        values.insert(field.to_owned(), value.replace("\r\n", "\n").into());
    }
    if errors.is_empty() { Ok(values) } else { Err(errors.into()) }
}

fn is_email(text: &str) -> bool {
    let is_label = |label: &str| !label.is_empty() && label.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    text.split_once('@').is_some_and(|(user, host)| {
        !user.is_empty() && !user.contains(char::is_whitespace) && host.contains('.') && host.split('.').all(is_label)
    })
}
