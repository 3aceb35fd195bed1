//! What can be wrong in the text of a feature file.

pub(super) type AtLine = (usize, Mistake);

#[derive(Debug, thiserror::Error)]
pub(super) enum Mistake {
    #[error("expected {expected}, found `{found}`{hint}")]
    Unexpected { expected: &'static str, found: String, hint: String },
    #[error("Gherkin has no language `{code}`; use a code such as `fr`, `de` or `zh-CN`")]
    Language { code: String },
    #[error("this is a merge conflict marker; resolve the conflict")]
    Conflict,
    #[error("the tag `@{name}` holds white space; join its words with `-`")]
    SpacedTag { name: String },
    #[error("the file ends after these tags; put a scenario under them, or remove them")]
    TrailingTags,
    #[error("expected `Feature:` before this")]
    NoFeature,
    #[error("a file holds one Feature; move this one to a file of its own")]
    SecondFeature,
    #[error("a Background cannot have tags")]
    TaggedBackground,
    #[error("a Feature or Rule has one Background, before its scenarios")]
    LateBackground,
    #[error("Examples belong under a Scenario Outline")]
    StrayExamples,
    #[error("an invisible character before the keyword makes this a description; delete it")]
    Invisible,
    #[error("this would be read as a description; write `{keyword}:` if the steps below are to run")]
    MistypedHeading { keyword: String },
    #[error("this would be read as a description and never run; start a step with `{keyword} `")]
    MistypedStep { keyword: String },
    #[error("this step has a doc string already")]
    SecondDocString,
    #[error("this step has a table already")]
    SecondTable,
    #[error("the file ends inside this doc string; close it with {fence}")]
    OpenDocString { fence: String },
    #[error(
        "inconsistent cell count: this row has {found} and the table's first row has {width}; every cell ends with `|`"
    )]
    CellCount { found: usize, width: usize },
    #[error("no column of the Examples is called `{name}`; write `<{column}>`")]
    Placeholder { name: String, column: String },
    #[error("written out, this file is over the limit of {scenarios} scenarios or {mebibytes} MiB; split it")]
    TooLarge { scenarios: usize, mebibytes: usize },
}
