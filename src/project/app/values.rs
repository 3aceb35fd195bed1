//! `{name}` and `$NAME` in a request. Each is replaced once, so that a value stays text.

use std::sync::LazyLock;

use indexmap::IndexMap;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use regex::Regex;
use serde_json::Value;

use super::Fault;
use crate::{
    page::{Memory, text::fold},
    project::config::with_variables,
};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

static SLOT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"\{\{|\{([^\s{}"][^{}"]*)\}|\$([A-Za-z_][A-Za-z0-9_]*)"#).expect("a valid expression")
});

pub(super) struct Values<'a> {
    memory: &'a Memory,
    /// From the step, by folded name, with whether each has been used.
    given: IndexMap<String, (String, bool)>,
}

impl<'a> Values<'a> {
    pub fn new(memory: &'a Memory) -> Self {
        Self { memory, given: IndexMap::new() }
    }

    pub fn give(&mut self, name: &str, value: &str) {
        self.given.insert(fold(name), (with_variables(value, &self.memory.variables), false));
    }

    pub fn has_used(&self, name: &str) -> bool {
        self.given.get(&fold(name)).is_some_and(|(_, used)| *used)
    }

    pub fn text(&mut self, template: &str) -> Result<String, Fault> {
        self.fill(template, |value, _, _| Ok(value.into()))
    }

    pub fn url(&mut self, template: &str) -> Result<String, Fault> {
        self.fill(template, |value, before, is_variable| match value {
            // A variable may hold the address of another service.
            _ if is_variable && before.is_empty() => Ok(value.into()),
            "" | "." | ".." if !before.contains('?') => {
                Err(Fault::NoSegment { value: value.into(), template: template.into() })
            }
            _ => Ok(utf8_percent_encode(value, RESERVED).to_string()),
        })
    }

    /// Fills every string. One that is only `{name:json}` becomes the JSON that its value spells.
    pub fn json(&mut self, template: &Value) -> Result<Value, Fault> {
        Ok(match template {
            Value::String(text) => match text.strip_prefix('{').and_then(|text| text.strip_suffix(":json}")) {
                Some(name) => {
                    let value = self.named(name)?;
                    serde_json::from_str(&value).map_err(|_| Fault::ValueNotJson { slot: text.clone(), value })?
                }
                None => self.text(text)?.into(),
            },
            Value::Array(items) => items.iter().map(|item| self.json(item)).collect::<Result<_, _>>()?,
            Value::Object(fields) => {
                let filled = fields.iter().map(|(key, value)| Ok((self.text(key)?, self.json(value)?)));
                Value::Object(filled.collect::<Result<_, Fault>>()?)
            }
            other => other.clone(),
        })
    }

    /// `encode` is given a value, the text before it, and whether it is a secret or variable.
    pub fn fill(
        &mut self,
        template: &str,
        encode: impl Fn(&str, &str, bool) -> Result<String, Fault>,
    ) -> Result<String, Fault> {
        let (mut filled, mut end) = (String::new(), 0);
        for slot in SLOT.captures_iter(template) {
            filled.push_str(&template[end..slot.get_match().start()]);
            end = slot.get_match().end();
            let piece = match (slot.get(1), slot.get(2).and_then(|name| self.memory.variables.get(name.as_str()))) {
                (Some(name), _) => encode(&self.named(name.as_str())?, &filled, false)?,
                (_, Some(value)) => encode(value, &filled, true)?,
                _ => slot[0].replace("{{", "{"),
            };
            filled.push_str(&piece);
        }
        Ok(filled + &template[end..])
    }

    fn named(&mut self, name: &str) -> Result<String, Fault> {
        if let Some((value, used)) = self.given.get_mut(&fold(name)) {
            *used = true;
            return Ok(value.clone());
        }
        self.memory.remembered.get(&fold(name)).cloned().ok_or_else(|| {
            let known = self.given.keys().chain(self.memory.remembered.keys()).cloned().collect();
            Fault::NoValue { name: name.into(), known }
        })
    }
}

/// Stores a value from a reply or a command as the text that a step would use.
pub(super) fn remember(memory: &mut Memory, name: &str, value: &Value) {
    match value {
        Value::Null => memory.remembered.shift_remove(&fold(name)),
        Value::String(text) => memory.remembered.insert(fold(name), text.clone()),
        other => memory.remembered.insert(fold(name), other.to_string()),
    };
}
