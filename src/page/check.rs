//! What a recording can expect of a page.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Target, Template, headed};

/// One line of a recording's `expect` list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "headed::Fields", into = "headed::Fields")]
pub(crate) struct Check {
    pub expect: Expect,
    /// A model or a person judged that this means what the step says.
    pub judged: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Expect {
    /// These whole words are shown, and not negated.
    Text {
        head: Template,
        #[serde(rename = "in")]
        scope: Option<Target>,
    },
    /// They are not shown, and unless `gone` is set, have not been since the last action.
    NoText {
        head: Template,
        #[serde(rename = "in")]
        scope: Option<Target>,
        #[serde(default)]
        gone: bool,
    },
    /// Something matches.
    Shows {
        head: Target,
    },
    /// Nothing matches, though its outermost scope is there.
    Absent {
        head: Target,
    },
    /// What a field holds, or the whole text of anything else.
    Value {
        head: Target,
        is: Option<Template>,
        is_not: Option<Template>,
        contains: Option<Template>,
    },
    /// The value beside a label, or in a row's column of that name.
    Labelled {
        head: Template,
        is: Option<Template>,
        is_not: Option<Template>,
        #[serde(rename = "in")]
        scope: Option<Target>,
    },
    /// The number beside a label, or in a row's column of that name, is within these limits.
    Amount {
        head: Template,
        above: Option<Template>,
        at_least: Option<Template>,
        below: Option<Template>,
        at_most: Option<Template>,
        #[serde(rename = "in")]
        scope: Option<Target>,
    },
    /// With `all`, of every match, of which there must be one at least.
    State {
        head: Target,
        is: State,
        #[serde(default)]
        all: bool,
    },
    Count {
        head: Target,
        is: Option<usize>,
        at_least: Option<usize>,
        at_most: Option<usize>,
    },
    /// Each row is shown by a record of its own. With `columns`, a table's cells are read by heading.
    /// With `only`, there are no other records.
    Rows {
        head: Vec<Vec<Template>>,
        #[serde(default)]
        columns: Vec<Template>,
        of: Target,
        #[serde(default)]
        only: bool,
        #[serde(default)]
        ordered: bool,
    },
    /// Every record shows these words, in this column if one is given. There is one at least.
    Each {
        head: Template,
        column: Option<Template>,
        of: Target,
    },
    /// The values in this column rise from row to row, or fall. There are two at least.
    Sorted {
        head: Template,
        of: Target,
        #[serde(default)]
        descending: bool,
    },
    /// A native list has this option, or with `absent`, lacks it.
    Offers {
        head: Template,
        #[serde(rename = "in")]
        list: Target,
        #[serde(default)]
        absent: bool,
    },
    /// These texts are shown in this order.
    Order {
        head: Vec<Template>,
        #[serde(rename = "in")]
        scope: Option<Target>,
    },
    /// The address from `base_url` on. Its query and fragment count only if they are given.
    Url {
        head: Template,
    },
    NotUrl {
        head: Template,
    },
    Title {
        head: Template,
    },
    Download {
        head: Template,
        contains: Option<Template>,
    },
    Status {
        head: u16,
    },
    Header {
        head: String,
        contains: Option<Template>,
        #[serde(default)]
        absent: bool,
    },
    /// A JSON Pointer into the app's state.
    AppState {
        head: String,
        is: Template,
    },
    /// Two texts, usually remembered values, are the same.
    Same {
        head: Template,
        #[serde(rename = "as")]
        other: Template,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum State {
    Checked,
    Unchecked,
    Enabled,
    Disabled,
    Selected,
    Unselected,
    Expanded,
    Collapsed,
    Required,
    Optional,
    Invalid,
    Valid,
    Focused,
    Unfocused,
    Readonly,
    Editable,
    Struck,
    Unstruck,
}

impl State {
    pub fn opposite(self) -> Self {
        use State::*;
        let pairs = [
            (Checked, Unchecked),
            (Enabled, Disabled),
            (Selected, Unselected),
            (Expanded, Collapsed),
            (Required, Optional),
            (Invalid, Valid),
            (Focused, Unfocused),
            (Readonly, Editable),
            (Struck, Unstruck),
        ];
        pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]).find(|pair| pair.0 == self).map_or(self, |pair| pair.1)
    }
}

impl Expect {
    /// Whether it says that something is not there. Such a check passes for ever after a rename.
    pub fn is_absence(&self) -> bool {
        matches!(self, Self::NoText { .. } | Self::Absent { .. } | Self::Count { is: Some(0), .. })
    }
}

impl From<Expect> for Check {
    fn from(expect: Expect) -> Self {
        Self { expect, judged: false }
    }
}

impl TryFrom<headed::Fields> for Check {
    type Error = String;

    fn try_from(mut fields: headed::Fields) -> Result<Self, String> {
        let judged = headed::take(&mut fields, "judged")?.unwrap_or(false);
        let expect = headed::read(fields)?;
        let empty = match &expect {
            Expect::Value { is: None, is_not: None, contains: None, .. }
            | Expect::Labelled { is: None, is_not: None, .. }
            | Expect::Amount { above: None, at_least: None, below: None, at_most: None, .. }
            | Expect::Count { is: None, at_least: None, at_most: None, .. } => true,
            Expect::Text { head, .. } | Expect::NoText { head, .. } | Expect::Each { head, .. } => head.is_blank(),
            Expect::Rows { head, only, .. } => head.is_empty() && !only,
            Expect::Order { head, .. } => head.len() < 2,
            _ => false,
        };
        if empty { Err(format!("`{expect}` checks nothing")) } else { Ok(Self { expect, judged }) }
    }
}

impl From<Check> for headed::Fields {
    fn from(check: Check) -> Self {
        let mut fields = headed::write(&check.expect);
        fields.extend(check.judged.then(|| ("judged".into(), true.into())));
        fields
    }
}

impl fmt::Display for Expect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use Expect::*;
        let names_target = matches!(self, Shows { .. } | Absent { .. } | Value { .. } | State { .. } | Count { .. });
        f.write_str(&headed::sentence(self, !names_target))
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.expect, if self.judged { " (judged)" } else { "" })
    }
}
