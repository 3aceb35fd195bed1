//! The two steps that `inbox` brings.

use std::sync::LazyLock;

use regex::Regex;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct MailStep {
    /// An address or a name, in which `$NAME` is a variable.
    pub to: Option<String>,
    pub wanted: Wanted,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Wanted {
    Link { label: Option<String> },
    Code { field: Option<String> },
}

impl Wanted {
    pub fn variable(&self) -> &'static str {
        match self {
            Self::Link { .. } => "EMAIL_LINK",
            Self::Code { .. } => "EMAIL_CODE",
        }
    }
}

impl MailStep {
    /// The subject is one word, or two after "the", so that no other clause can hide in it.
    pub fn parse(step: &str) -> Option<Self> {
        static FORMS: LazyLock<Regex> = LazyLock::new(|| {
            let link = r#"(?:follow|click|open)s? (?:on )?the (?:"(?<label>[^"]+)" )?link"#;
            let code = r"(?<code>(?:enter|type)s? the code)";
            let email = r#"(?:in|from) the e-?mail(?: (?:sent )?to (?:"(?<quoted>[^"]+)"|(?<bare>[^\s"]+)))?"#;
            let field = r#"(?: in(?:to)? (?:the )?"(?<field>[^"]+)"(?: field)?)?"#;
            Regex::new(&format!(r"(?i)^(?:the )?\S+ (?:{link}|{code}) {email}{field}$")).expect("a valid expression")
        });
        let plain = crate::page::text::squeeze(step).replace(['“', '”'], "\"");
        let found = FORMS.captures(plain.trim_end_matches('.'))?;
        let part = |name| found.name(name).map(|part| part.as_str().to_owned());
        let wanted = match (part("code"), part("field")) {
            (Some(_), field) => Wanted::Code { field },
            (None, None) => Wanted::Link { label: part("label") },
            (None, Some(_)) => return None,
        };
        Some(Self { to: part("quoted").or(part("bare")), wanted })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_step_is_taken() {
        let read = |step| MailStep::parse(step).map(|it| (it.to, it.wanted));
        let some = |text: &str| Some(text.to_owned());
        assert_eq!(read("I enter the code from the email"), Some((None, Wanted::Code { field: None })));
        assert_eq!(
            read("the clerk types the code from the e-mail to “$EMAIL” into \"PIN\""),
            Some((some("$EMAIL"), Wanted::Code { field: some("PIN") }))
        );
        assert_eq!(
            read("I follow the \"Join\" link in the email to a@example.com."),
            Some((some("a@example.com"), Wanted::Link { label: some("Join") }))
        );
        for other in ["I enter the code from the email and click \"Go\"", "I cannot follow the link in the email"] {
            assert_eq!(read(other), None);
        }
    }
}
