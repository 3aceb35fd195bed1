//! A scenario as it is run: its Background's steps first, and an outline's values filled in.

use std::fmt;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Scenario {
    /// The file's path from the project's folder, with forward slashes.
    pub feature: String,
    pub feature_name: String,
    pub name: String,
    /// For an outline, the line of the example row.
    pub line: usize,
    /// With their `@`. Those of the feature, the rule and the examples are included.
    pub tags: Vec<String>,
    pub steps: Vec<Step>,
    /// 0, or n for the nth later scenario in this file with the same name.
    pub twin: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Step {
    /// As written, without the space after it.
    pub keyword: String,
    pub kind: StepKind,
    pub text: String,
    pub line: usize,
    pub doc_string: Option<String>,
    pub table: Option<Vec<Vec<String>>>,
}

/// What the keyword says. And and But take the kind of the step before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum StepKind {
    Context,
    Action,
    Outcome,
    #[default]
    Unknown,
}

impl Scenario {
    pub fn location(&self) -> String {
        format!("{}:{}", self.feature, self.line)
    }

    /// Its location as one word of a shell command.
    pub fn argument(&self) -> String {
        shell_words::quote(&self.location()).into_owned()
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let gap = if self.keyword.is_empty() { "" } else { " " };
        write!(f, "{}{gap}{}", self.keyword, self.text)
    }
}
