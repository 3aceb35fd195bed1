//! Tag expressions, such as `@smoke and not (@slow or @wip)`.

use std::{iter::Peekable, vec::IntoIter};

use super::Error;

const MOST_TOKENS: usize = 1000;

/// The empty expression matches everything.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Tags(Option<Expression>);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Expression {
    Tag(String),
    Not(Box<Expression>),
    All(Vec<Expression>),
    Any(Vec<Expression>),
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Malformed {
    #[error("expected `and` or `or` before `{0}`")]
    NoOperator(String),
    #[error("expected a tag before `{0}`")]
    NoTag(String),
    #[error("it ends where a tag is expected")]
    CutShort,
    #[error("it ends with a backslash")]
    Backslash,
    #[error("a `(` is not closed")]
    Unclosed,
    #[error("write `not` for `~`, and `or` for a comma")]
    OldSyntax,
    #[error("it has more than {MOST_TOKENS} parts")]
    TooLong,
}

type Tokens = Peekable<IntoIter<String>>;

impl Tags {
    pub fn parse(expression: &str) -> Result<Self, Error> {
        let parse = || {
            let mut tokens = tokens(expression)?;
            let whole = if tokens.peek().is_some() { Some(any(&mut tokens)?) } else { None };
            tokens.next().map_or(Ok(Self(whole)), |extra| Err(Malformed::NoOperator(extra)))
        };
        parse().map_err(|cause| Error::Tags { expression: expression.into(), cause })
    }

    pub fn matches(&self, tags: &[String]) -> bool {
        self.0.as_ref().is_none_or(|expression| expression.matches(tags))
    }
}

impl Expression {
    fn matches(&self, tags: &[String]) -> bool {
        match self {
            Self::Tag(wanted) => tags.iter().any(|tag| tag.strip_prefix('@').unwrap_or(tag) == wanted),
            Self::Not(inner) => !inner.matches(tags),
            Self::All(parts) => parts.iter().all(|part| part.matches(tags)),
            Self::Any(parts) => parts.iter().any(|part| part.matches(tags)),
        }
    }
}

fn tokens(expression: &str) -> Result<Tokens, Malformed> {
    let mut tokens = vec![String::new()];
    let mut chars = expression.chars();
    while let Some(c) = chars.next() {
        let literal = match c {
            '(' | ')' => {
                tokens.extend([c.into(), String::new()]);
                continue;
            }
            _ if c.is_whitespace() => {
                tokens.push(String::new());
                continue;
            }
            '\\' => chars.next().ok_or(Malformed::Backslash)?,
            _ => c,
        };
        tokens.last_mut().into_iter().for_each(|token| token.push(literal));
    }
    tokens.retain(|token| !token.is_empty());
    if tokens.len() > MOST_TOKENS {
        return Err(Malformed::TooLong);
    }
    Ok(tokens.into_iter().peekable())
}

fn any(tokens: &mut Tokens) -> Result<Expression, Malformed> {
    joined(tokens, "or", |tokens| joined(tokens, "and", one).map(Expression::All)).map(Expression::Any)
}

fn joined(
    tokens: &mut Tokens,
    word: &str,
    part: fn(&mut Tokens) -> Result<Expression, Malformed>,
) -> Result<Vec<Expression>, Malformed> {
    let mut parts = vec![part(tokens)?];
    while tokens.next_if(|token| token.eq_ignore_ascii_case(word)).is_some() {
        parts.push(part(tokens)?);
    }
    Ok(parts)
}

fn one(tokens: &mut Tokens) -> Result<Expression, Malformed> {
    let token = tokens.next().ok_or(Malformed::CutShort)?;
    match token.to_ascii_lowercase().as_str() {
        "not" => Ok(Expression::Not(Box::new(one(tokens)?))),
        "(" => {
            let inner = any(tokens)?;
            tokens.next_if_eq(")").map(|_| inner).ok_or(Malformed::Unclosed)
        }
        ")" | "and" | "or" => Err(Malformed::NoTag(token)),
        old if old.starts_with('~') || old.contains(",@") => Err(Malformed::OldSyntax),
        _ => Ok(Expression::Tag(token.strip_prefix('@').unwrap_or(&token).into())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(expression: &str, tags: &str) -> bool {
        Tags::parse(expression).unwrap().matches(&tags.split(' ').map(String::from).collect::<Vec<_>>())
    }

    #[test]
    fn not_binds_tighter_than_and_and_and_than_or() {
        assert!(matches("@a or @b and @c", "@a"));
        assert!(!matches("(@a or @b) and @c", "@a"));
        assert!(!matches("not @a and @b", "@a"));
        assert!(matches("not(@a AND @b)", "@a"));
    }

    #[test]
    fn tags_are_whole_and_may_be_escaped_or_lack_their_at_sign() {
        assert!(!matches("@smoke", "@smoker"));
        assert!(matches(r"@bug\(7\) and smoke and @not", "@bug(7) @smoke @not"));
        assert!(matches(" ", "@a"));
    }

    #[test]
    fn broken_expressions_are_errors() {
        for broken in ["@a @b", "@a and", "(@a", "@a)", "or @a", "()", "~@a", "@a,@b", "@a\\", &"(".repeat(5000)] {
            assert!(Tags::parse(broken).is_err(), "{broken}");
        }
    }
}
