//! How a recording names a node: `button "Delete" in row "Invoice 7"`.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use super::{State, Template};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(description = "")]
pub(crate) struct Target {
    pub part: Part,
    /// What it is in, innermost first.
    pub scopes: Vec<Part>,
}

/// `role "name"… with "words"… marked "hint" near "text" under "heading" where "column" is "value"… where STATE number N`.
/// Only the role is needed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Part {
    /// A node's role, or `css`, whose name is a selector.
    pub role: String,
    /// A control's whole name. For anything else, its name or a whole piece of the text in it.
    pub names: Vec<Template>,
    /// Whole words somewhere in its text.
    pub with: Vec<Template>,
    /// An id, name attribute, placeholder or class word, for a node that nothing else tells apart.
    pub marked: Option<String>,
    /// The text that it is closest to.
    pub near: Option<Template>,
    /// The heading that it stands under.
    pub under: Option<Template>,
    /// A record's values, by the headings of their columns.
    pub cells: Vec<(Template, Template)>,
    /// Its own state or, for a record, that of a control in it.
    pub state: Option<State>,
    pub position: Option<Position>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Position {
    /// From 1.
    Nth(usize),
    Last,
}

impl Position {
    pub fn among(self, items: &[usize]) -> Option<usize> {
        match self {
            Self::Nth(n) => items.get(n - 1).copied(),
            Self::Last => items.last().copied(),
        }
    }
}

impl Part {
    pub fn of(role: &str) -> Self {
        Self { role: role.into(), ..Self::default() }
    }

    pub fn named(role: &str, name: Template) -> Self {
        Self { names: vec![name], ..Self::of(role) }
    }

    /// Whether it goes by what it shows.
    pub fn is_named(&self) -> bool {
        !(self.names.is_empty() && self.with.is_empty())
    }

    pub fn is_record(&self) -> bool {
        matches!(self.role.as_str(), "row" | "listitem" | "item" | "article" | "record")
    }

    /// Its first name, or nothing.
    pub fn name(&self) -> String {
        super::text::squeeze(&self.names.first().map(Template::plain).unwrap_or_default())
    }

    /// All the texts by which it is found.
    pub fn texts(&self) -> impl Iterator<Item = &Template> {
        let cells = self.cells.iter().flat_map(|(column, value)| [value, column]);
        self.names.iter().chain(&self.with).chain(&self.near).chain(&self.under).chain(cells)
    }
}

impl From<Part> for Target {
    fn from(part: Part) -> Self {
        Self { part, scopes: Vec::new() }
    }
}

impl Target {
    pub fn parts(&self) -> impl DoubleEndedIterator<Item = &Part> {
        std::iter::once(&self.part).chain(&self.scopes)
    }

    /// The same, inside `scope` as well.
    pub fn inside(mut self, scope: Option<&Target>) -> Self {
        self.scopes.extend(scope.into_iter().flat_map(Target::parts).cloned());
        self
    }

    /// What it is in.
    pub fn scope(&self) -> Option<Self> {
        self.scopes.split_first().map(|(part, outer)| Self { part: part.clone(), scopes: outer.to_vec() })
    }

    /// The CSS selector that the step's author wrote, if any.
    pub fn selector(&self) -> Option<String> {
        self.parts().find(|part| part.role == "css").and_then(|part| part.names.first()).map(Template::plain)
    }
}

pub(crate) fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', " "))
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.role)?;
        self.names.iter().try_for_each(|name| write!(f, " {}", quote(name.source())))?;
        self.with.iter().try_for_each(|text| write!(f, " with {}", quote(text.source())))?;
        self.marked.iter().try_for_each(|mark| write!(f, " marked {}", quote(mark)))?;
        self.near.iter().try_for_each(|text| write!(f, " near {}", quote(text.source())))?;
        self.under.iter().try_for_each(|text| write!(f, " under {}", quote(text.source())))?;
        for (column, value) in &self.cells {
            write!(f, " where {} is {}", quote(column.source()), quote(value.source()))?;
        }
        self.state.iter().try_for_each(|state| write!(f, " where {state}"))?;
        match self.position {
            Some(Position::Nth(n)) => write!(f, " number {n}"),
            Some(Position::Last) => write!(f, " last"),
            None => Ok(()),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.part)?;
        self.scopes.iter().try_for_each(|scope| write!(f, " in {scope}"))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{text}` is not a target like `button \"Save\" in dialog`: {slip}")]
pub(crate) struct TargetError {
    text: String,
    slip: Slip,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
enum Slip {
    #[error("a quotation mark is not closed")]
    Unclosed,
    #[error("a role is missing")]
    NoRole,
    #[error("a column needs a value, as in `where \"Status\" is \"Paid\"`")]
    NoValue,
    #[error("`{word}` is out of place; a name needs straight double quotes")]
    Misplaced { word: String },
    /// Its cause lists the states.
    #[error("{cause}")]
    UnknownState { cause: String },
    #[error(transparent)]
    Text(#[from] super::template::TemplateError),
}

enum Token {
    Word(String),
    Quoted(String),
}

fn tokens(source: &str) -> Result<Vec<Token>, Slip> {
    let mut tokens = Vec::new();
    let mut chars = source.chars().peekable();
    while let Some(first) = chars.next() {
        let mut text = String::new();
        if first == '"' {
            loop {
                match chars.next().ok_or(Slip::Unclosed)? {
                    '"' => break,
                    '\\' => text.extend(chars.next()),
                    other => text.push(other),
                }
            }
            tokens.push(Token::Quoted(text));
        } else if !first.is_whitespace() {
            text.push(first);
            text.extend(std::iter::from_fn(|| chars.next_if(|next| !next.is_whitespace() && *next != '"')));
            tokens.push(Token::Word(text.to_lowercase()));
        }
    }
    Ok(tokens)
}

fn parts(source: &str) -> Result<Vec<Part>, Slip> {
    let mut parts: Vec<Part> = Vec::new();
    let mut tokens = tokens(source)?.into_iter();
    let mut wants_role = true;
    while let Some(token) = tokens.next() {
        let (part, word) = match (parts.last_mut(), token) {
            (_, Token::Word(role))
                if wants_role
                    && role.starts_with(char::is_alphabetic)
                    && role.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') =>
            {
                parts.push(Part::of(&role));
                wants_role = false;
                continue;
            }
            (Some(part), Token::Quoted(name)) if !wants_role => {
                part.names.push(name.parse()?);
                continue;
            }
            (Some(part), Token::Word(word)) if !wants_role => (part, word),
            _ => return Err(Slip::NoRole),
        };
        match word.as_str() {
            "in" => wants_role = true,
            "last" => part.position = Some(Position::Last),
            _ => match (word.as_str(), tokens.next()) {
                ("with", Some(Token::Quoted(text))) => part.with.push(text.parse()?),
                ("near", Some(Token::Quoted(text))) => part.near = Some(text.parse()?),
                ("under", Some(Token::Quoted(text))) => part.under = Some(text.parse()?),
                ("where", Some(Token::Word(state))) => {
                    part.state = Some(
                        serde_json::from_value(state.into())
                            .map_err(|error| Slip::UnknownState { cause: error.to_string() })?,
                    );
                }
                ("where", Some(Token::Quoted(column))) => match (tokens.next(), tokens.next()) {
                    (Some(Token::Word(is)), Some(Token::Quoted(value))) if is == "is" => {
                        part.cells.push((column.parse()?, value.parse()?));
                    }
                    _ => return Err(Slip::NoValue),
                },
                ("marked", Some(Token::Quoted(text))) => part.marked = Some(text),
                ("number", Some(Token::Word(n))) if n.parse::<usize>().is_ok_and(|n| n > 0) => {
                    part.position = n.parse().ok().map(Position::Nth);
                }
                _ => return Err(Slip::Misplaced { word }),
            },
        }
    }
    if wants_role { Err(Slip::NoRole) } else { Ok(parts) }
}

impl FromStr for Target {
    type Err = TargetError;

    fn from_str(source: &str) -> Result<Self, TargetError> {
        let mut scopes = parts(source).map_err(|slip| TargetError { text: source.into(), slip })?;
        Ok(Self { part: scopes.remove(0), scopes })
    }
}

impl TryFrom<String> for Target {
    type Error = TargetError;

    fn try_from(source: String) -> Result<Self, TargetError> {
        source.parse()
    }
}

impl From<Target> for String {
    fn from(target: Target) -> Self {
        target.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_reads_back_as_written() {
        for source in [
            r#"button "Say \"hi\"" in row "INV-10" "Paid" in table"#,
            r#"checkbox marked "toggle" near "Tea" number 2 in listitem with "{order}" last"#,
        ] {
            assert_eq!(source.parse::<Target>().unwrap().to_string(), source);
        }
    }

    #[test]
    fn a_malformed_target_is_refused() {
        for source in ["", "\"Save\"", "button Save", "button \"Save", "button in", "row number 0"] {
            assert!(source.parse::<Target>().is_err(), "{source}");
        }
    }
}
