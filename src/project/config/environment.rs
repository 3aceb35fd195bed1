//! `${NAME}`, `${NAME:-default}`, `{worker}` and `$NAME` in the file's values.

use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::{Captures, Regex};
use serde_json::Value;

use crate::plumbing::yaml;

/// Looks up an environment variable.
pub(super) type Lookup<'a> = &'a dyn Fn(&str) -> Option<String>;

pub(super) struct Environment<'a> {
    pub lookup: Lookup<'a>,
    /// `None` when the file has no `workers`.
    pub worker: Option<usize>,
}

impl Environment<'_> {
    /// Fills in every value. Those that cannot be filled are left as they are, and returned as errors.
    pub fn fill(&self, tree: &mut Value) -> Vec<yaml::Error> {
        let mut errors = Vec::new();
        self.walk(tree, &mut Vec::new(), &mut errors);
        errors
    }

    fn walk(&self, value: &mut Value, path: &mut Vec<String>, errors: &mut Vec<yaml::Error>) {
        let children: Vec<_> = match value {
            Value::Object(map) => map.iter_mut().map(|(key, child)| (key.clone(), child)).collect(),
            Value::Array(list) => {
                list.iter_mut().enumerate().map(|(index, child)| (index.to_string(), child)).collect()
            }
            Value::String(text) => {
                *text = self.text(text, |message| errors.push(yaml::Error { line: None, path: path.clone(), message }));
                return;
            }
            _ => return,
        };
        for (key, child) in children {
            path.push(key);
            self.walk(child, path, errors);
            path.pop();
        }
    }

    fn text(&self, text: &str, mut fail: impl FnMut(String)) -> String {
        static SLOT: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"\$\$\{|\{worker\}|\$\{([A-Za-z_][A-Za-z0-9_]*)(?::-((?:\{[^{}]*\}|[^{}])*))?\}")
                .expect("a valid expression")
        });
        if !text.contains("${") && !text.contains("{worker}") {
            return text.into();
        }
        let fill = |slot: &Captures| {
            let value = match (slot.get(1).map(|name| name.as_str()), &slot[0]) {
                (None, "$${") => Ok("${".into()),
                (None, _) => {
                    self.worker.map(|n| n.to_string()).ok_or("`{worker}` needs `workers`, as in `workers: 4`".into())
                }
                (Some(name), _) => match ((self.lookup)(name), slot.get(2)) {
                    (Some(value), default) if !value.is_empty() || default.is_none() => Ok(value),
                    (_, Some(default)) => {
                        Ok(default.as_str().replace("{worker}", &self.worker.unwrap_or(0).to_string()))
                    }
                    _ => Err(format!(
                        "the environment variable {name} is not set; set it, or write `${{{name}:-default}}`"
                    )),
                },
            };
            value.unwrap_or_else(|message| {
                fail(message);
                slot[0].to_owned()
            })
        };
        SLOT.replace_all(text, fill).into_owned()
    }
}

/// The text with its secrets and variables filled in. Any other `$WORD` is left alone.
pub(crate) fn with_variables(text: &str, variables: &IndexMap<String, String>) -> String {
    static NAME: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$([A-Za-z0-9_]+)").expect("a valid expression"));
    NAME.replace_all(text, |slot: &Captures| variables.get(&slot[1]).map_or(&slot[0], String::as_str).to_owned())
        .into_owned()
}
