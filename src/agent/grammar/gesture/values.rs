//! Turns what a step says into the text to type. Values come from the scenario, and never from the page.

use crate::{
    decide::phrase::{Day, Value},
    page::{Memory, Node, Template, text},
    project::suite::Step,
};

/// A value, before it is known which field it goes into.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Given {
    Text(Template),
    Day { day: Day, words: String, quoted: bool },
}

/// Text in which `$NAME` stands for a secret or variable, and `{name}` for a value that is remembered.
pub(crate) fn template(written: &str, memory: &Memory) -> Template {
    let slot = |(open, _): (usize, &str)| {
        let (name, after) = written[open + 1..].split_once('}')?;
        memory.remembered.contains_key(&text::fold(name)).then(|| (&written[..open], name, after))
    };
    if let Some((before, name, after)) = written.match_indices('{').find_map(slot) {
        return Template::join([template(before, memory), Template::slot(name), template(after, memory)]);
    }
    let mut parts = written.split('$');
    let first = Template::literal(parts.next().unwrap_or_default());
    let rest = parts.flat_map(|part| {
        let braced = part.strip_prefix('{').and_then(|inner| inner.split_once('}'));
        let (name, after) = braced.unwrap_or_else(|| {
            part.split_at(part.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(part.len()))
        });
        if memory.variables.contains_key(name) {
            [Template::slot(&format!("${name}")), Template::literal(after)]
        } else {
            [Template::literal("$"), Template::literal(part)]
        }
    });
    Template::join(std::iter::once(first).chain(rest))
}

/// `{name}`, if these words are the name of a remembered value.
pub(crate) fn remembered(words: &str, memory: &Memory) -> Option<Template> {
    let words = text::fold(words);
    let bare = ["the ", "that ", "my ", "her ", "his ", "their "]
        .iter()
        .find_map(|article| words.strip_prefix(article))
        .unwrap_or(&words);
    let noted = ["noted ", "remembered ", "saved ", "stored ", "same "].iter().find_map(|word| bare.strip_prefix(word));
    let names = [Some(bare), noted, bare.strip_suffix(" i noted"), bare.strip_suffix(" noted earlier")];
    names.into_iter().flatten().find(|name| memory.remembered.contains_key(*name)).map(Template::slot)
}

impl Given {
    pub fn new(written: &str, quoted: bool, memory: &Memory) -> Self {
        match (remembered(written, memory).filter(|_| !quoted), Day::parse(written)) {
            (Some(slot), _) => Self::Text(slot),
            (_, Some(day)) => Self::Day { day, words: written.into(), quoted },
            _ => Self::Text(template(written, memory)),
        }
    }

    pub fn of(value: &Value, step: &Step, memory: &Memory) -> Option<Self> {
        Some(match value {
            Value::Quoted(written) => Self::new(written, true, memory),
            Value::Bare(written) => Self::new(written, false, memory),
            Value::Attached => Self::Text(template(step.doc_string.as_ref()?, memory)),
        })
    }

    /// As the step wrote it.
    pub fn written(&self) -> Template {
        match self {
            Self::Text(template) => template.clone(),
            Self::Day { words, .. } => Template::literal(words),
        }
    }

    /// In the form that this field takes.
    pub fn for_field(&self, field: &Node) -> Template {
        match self {
            Self::Day { day, quoted, .. } => {
                let hinted = date_format(field);
                // Quoted words stay as they are, unless the field is plainly for a date that is not written so.
                let as_written = *quoted && field.kind != "date" && (hinted.is_none() || matches!(day, Day::Fixed(_)));
                let format = hinted.filter(|_| field.kind != "date").unwrap_or_else(|| "%Y-%m-%d".into());
                match day {
                    _ if as_written => self.written(),
                    Day::Relative(0) => Template::slot(&format!("today:{format}")),
                    Day::Relative(days) => Template::slot(&format!("today{days:+}:{format}")),
                    Day::Fixed(date) => Template::literal(&date.strftime(&format).to_string()),
                }
            }
            Self::Text(template) => {
                let plain = template.plain();
                let numeric = matches!(field.role.as_str(), "spinbutton" | "slider");
                if let Some(time) = time_of_day(&plain).filter(|_| field.kind == "time") {
                    return Template::literal(&time);
                }
                match text::amount(&plain).filter(|_| plain == template.source()) {
                    Some(_) if numeric => Template::literal(
                        &plain.replace(|c: char| text::is_currency(c) || matches!(c, ',' | '%' | ' '), ""),
                    ),
                    _ => template.clone(),
                }
            }
        }
    }

    /// An unquoted amount is a number, and its sign says only what it counts.
    pub fn without_unit(self) -> Self {
        match &self {
            Self::Text(template) if text::amount(template.source()).is_some_and(|(unit, _)| !unit.is_empty()) => {
                Self::Text(Template::literal(
                    &template.source().replace(|c: char| text::is_currency(c) || matches!(c, ',' | '%'), ""),
                ))
            }
            _ => self,
        }
    }
}

/// "8:35 pm" as `20:35`.
fn time_of_day(written: &str) -> Option<String> {
    let compact = written.to_uppercase().replace([' ', '.'], "");
    let time =
        ["%I:%M%p", "%I%p", "%H:%M"].iter().find_map(|format| jiff::civil::Time::strptime(format, &compact).ok())?;
    Some(time.strftime("%H:%M").to_string())
}

/// The format that a field's placeholder or label spells out, as `dd/mm/yyyy` does.
pub(crate) fn date_format(field: &Node) -> Option<String> {
    let words = std::iter::once(&field.name).chain(&field.aliases).flat_map(|text| text.split([' ', '(', ')']));
    let spelt =
        words.map(str::to_lowercase).find(|word| word.contains("yy") && word.contains("mm") && word.contains("dd"))?;
    Some(spelt.replace("yyyy", "%Y").replace("yy", "%y").replace("mmm", "%b").replace("mm", "%m").replace("dd", "%d"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_known_name_after_a_dollar_sign_is_a_variable() {
        let memory = Memory { variables: [("PIN".into(), "1".into())].into(), ..Memory::default() };
        assert_eq!(template("$PIN, ${PIN}x, $5 {a} $PINT", &memory).source(), "{$PIN}, {$PIN}x, $5 {{a} $PINT");
    }

    #[test]
    fn tomorrow_stays_relative_in_the_field_s_own_format() {
        let field = Node { name: "Due (DD/MM/YYYY)".into(), ..Node::default() };
        assert_eq!(Given::new("tomorrow", false, &Memory::default()).for_field(&field).source(), "{today+1:%d/%m/%Y}");
        assert_eq!(Given::new("today", true, &Memory::default()).for_field(&Node::default()).source(), "today");
    }
}
