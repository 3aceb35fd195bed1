//! What a recording can expect of a page.

use std::{fmt, sync::LazyLock};

use schemars::JsonSchema;

use serde::{Deserialize, Serialize};

use super::{Malformed, Source, Target, Template, wire};

static KINDS: LazyLock<wire::Fields> = LazyLock::new(wire::schemas::<Expect>);

/// One line of a recording's `expect` list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "wire::Fields", into = "wire::Fields")]
pub(crate) struct Check {
    pub expect: Expect,
    /// What it is about is there, and is not so.
    pub not: bool,
    /// For an absence: something that shows this to be the right page.
    pub anchor: Option<Target>,
    /// For an absence: the thing was there earlier in the scenario, so that a rename cannot pass for its going.
    pub earlier: bool,
    /// A model or a person judged that this means what the step says.
    pub judged: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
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
    /// A list has this option, or with `absent`, lacks it.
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
    /// A field's hint or error says this, or the browser's own message about it does.
    Description {
        head: Target,
        contains: Template,
    },
    /// An element has this attribute. A link's address is `href`, and a class is one of the words of `class`.
    Attribute {
        head: String,
        of: Target,
        is: Option<Template>,
        contains: Option<Template>,
    },
    /// What the page or the scenario last copied has these words.
    Clipboard {
        head: Template,
    },
    /// A number or a count differs from the one remembered under this name: `by` so much, or just `up` or `down`.
    Changed {
        head: String,
        by: Template,
        from: Source,
    },
    /// Two texts, usually remembered values, are the same.
    Same {
        head: Template,
        #[serde(rename = "as")]
        other: Template,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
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

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// How a number limits what it counts or measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bound {
    Exactly,
    Above,
    AtLeast,
    Below,
    AtMost,
}

impl Expect {
    /// Whether it says that something is not there. Such a check passes for ever after a rename.
    pub fn is_absence(&self) -> bool {
        matches!(
            self,
            Self::NoText { .. }
                | Self::Absent { .. }
                | Self::Count { is: Some(0), .. }
                | Self::Count { at_most: Some(0), .. }
        )
    }

    /// The node or scope that it is about.
    pub fn target(&self) -> Option<&Target> {
        match self {
            Self::Text { scope, .. }
            | Self::NoText { scope, .. }
            | Self::Labelled { scope, .. }
            | Self::Amount { scope, .. }
            | Self::Order { scope, .. } => scope.as_ref(),
            Self::Shows { head }
            | Self::Absent { head }
            | Self::Value { head, .. }
            | Self::State { head, .. }
            | Self::Count { head, .. }
            | Self::Description { head, .. } => Some(head),
            Self::Rows { of, .. }
            | Self::Each { of, .. }
            | Self::Sorted { of, .. }
            | Self::Attribute { of, .. }
            | Self::Offers { list: of, .. } => Some(of),
            Self::Changed { from, .. } => from.count.as_ref().or(from.target.as_ref()),
            _ => None,
        }
    }

    /// The texts that it expects, or expects not, without those that say where to look.
    pub fn expected(&self) -> Vec<&Template> {
        match self {
            Self::Text { head, .. }
            | Self::NoText { head, .. }
            | Self::Each { head, .. }
            | Self::Offers { head, .. }
            | Self::Url { head }
            | Self::NotUrl { head }
            | Self::Title { head }
            | Self::Clipboard { head }
            | Self::Description { contains: head, .. }
            | Self::AppState { is: head, .. }
            | Self::Changed { by: head, .. } => vec![head],
            Self::Shows { head } | Self::Absent { head } => head.part.names.iter().chain(&head.part.with).collect(),
            Self::Value { is, is_not, contains, .. } => [is, is_not, contains].into_iter().flatten().collect(),
            Self::Labelled { is: a, is_not: b, .. } | Self::Attribute { is: a, contains: b, .. } => {
                a.iter().chain(b).collect()
            }
            Self::Amount { above, at_least, below, at_most, .. } => {
                [above, at_least, below, at_most].into_iter().flatten().collect()
            }
            Self::Rows { head, .. } => head.iter().flatten().collect(),
            Self::Order { head, .. } => head.iter().collect(),
            Self::Download { head, contains } => std::iter::once(head).chain(contains).collect(),
            Self::Header { contains, .. } => contains.iter().collect(),
            Self::Same { head, other } => vec![head, other],
            Self::State { .. } | Self::Count { .. } | Self::Sorted { .. } | Self::Status { .. } => Vec::new(),
        }
    }

    /// The numbers that it holds a count or an amount to, as written.
    pub fn limits(&self) -> Vec<(Bound, String)> {
        let count = |n: &Option<usize>| n.map(|n| n.to_string());
        let amount = |n: &Option<Template>| n.as_ref().map(Template::plain);
        let limits = match self {
            Self::Count { is: Some(n), .. } => vec![(Bound::Exactly, Some(n.to_string()))],
            Self::Count { at_least, at_most, .. } if at_least == at_most => vec![(Bound::Exactly, count(at_least))],
            Self::Count { at_least, at_most, .. } => {
                vec![(Bound::AtLeast, count(at_least)), (Bound::AtMost, count(at_most))]
            }
            Self::Amount { at_least: n @ Some(_), at_most, .. } if n == at_most => vec![(Bound::Exactly, amount(n))],
            Self::Amount { above, at_least, below, at_most, .. } => vec![
                (Bound::Above, amount(above)),
                (Bound::AtLeast, amount(at_least)),
                (Bound::Below, amount(below)),
                (Bound::AtMost, amount(at_most)),
            ],
            _ => Vec::new(),
        };
        limits.into_iter().filter_map(|(bound, limit)| Some((bound, limit?))).collect()
    }

    /// The labels and column headings by which it reads values.
    pub fn labels(&self) -> Vec<&Template> {
        match self {
            Self::Labelled { head, .. } | Self::Amount { head, .. } | Self::Sorted { head, .. } => vec![head],
            Self::Rows { columns, .. } => columns.iter().collect(),
            Self::Each { column, .. } => column.iter().collect(),
            Self::Changed { from, .. } => from.label.iter().chain(&from.text).collect(),
            _ => Vec::new(),
        }
    }
}

impl Check {
    /// The JSON Schema of each kind, as a reply may give it. `not` stands in for the kinds and keys that only negate.
    pub fn schemas() -> Vec<serde_json::Value> {
        let kinds = KINDS.iter().filter(|(kind, _)| !matches!(kind.as_str(), "no_text" | "absent" | "not_url"));
        let negatable = |(_, schema): (&String, &serde_json::Value)| {
            let mut schema = schema.clone();
            if let Some(properties) = schema["properties"].as_object_mut() {
                properties.retain(|key, _| key != "is_not" && key != "absent");
                properties.insert("not".into(), serde_json::json!({ "type": "boolean" }));
            }
            schema
        };
        kinds.map(negatable).collect()
    }

    /// Its opposite, under the kind's own name where that has one.
    pub fn negated(self) -> Self {
        let expect = match self.expect {
            Expect::Text { head, scope } => Expect::NoText { head, scope, gone: false },
            Expect::NoText { head, scope, .. } => Expect::Text { head, scope },
            Expect::Shows { head } => Expect::Absent { head },
            Expect::Absent { head } => Expect::Shows { head },
            Expect::Url { head } => Expect::NotUrl { head },
            Expect::NotUrl { head } => Expect::Url { head },
            Expect::State { head, is, all } => Expect::State { head, is: is.opposite(), all },
            Expect::Offers { head, list, absent } => Expect::Offers { head, list, absent: !absent },
            _ => return Self { not: !self.not, ..self },
        };
        Self { expect, ..self }
    }

    /// Whether it says that something is not there, or not so.
    pub fn denies(&self) -> bool {
        use Expect::*;
        let by_key = matches!(
            self.expect,
            NotUrl { .. }
                | Offers { absent: true, .. }
                | Header { absent: true, .. }
                | Value { is: None, contains: None, .. }
                | Labelled { is: None, .. }
        );
        self.not != (by_key || self.expect.is_absence())
    }

    /// What it asks for, without what retake works out itself.
    pub fn bare(&self) -> Self {
        Self { not: self.not, ..self.expect.clone().into() }
    }
}

impl From<Expect> for Check {
    fn from(expect: Expect) -> Self {
        Self { expect, not: false, anchor: None, earlier: false, judged: false }
    }
}

impl TryFrom<wire::Fields> for Check {
    type Error = Malformed;

    fn try_from(mut fields: wire::Fields) -> Result<Self, Malformed> {
        let not: bool = wire::take(&mut fields, "not")?;
        let (anchor, earlier) = (wire::take(&mut fields, "anchor")?, wire::take(&mut fields, "earlier")?);
        let judged = wire::take(&mut fields, "judged")?;
        let was_shown = not && fields.contains_key("text") && wire::take(&mut fields, "gone")?;
        let expect = wire::read(fields, &KINDS)?;
        let empty = match &expect {
            Expect::Value { is: None, is_not: None, contains: None, .. }
            | Expect::Labelled { is: None, is_not: None, .. }
            | Expect::Amount { above: None, at_least: None, below: None, at_most: None, .. }
            | Expect::Count { is: None, at_least: None, at_most: None, .. } => true,
            Expect::Text { head, .. }
            | Expect::NoText { head, .. }
            | Expect::Each { head, .. }
            | Expect::Clipboard { head } => head.is_blank(),
            Expect::Rows { head, only, .. } => head.is_empty() && !only,
            Expect::Order { head, .. } => head.len() < 2,
            _ => false,
        };
        if empty {
            return Err(Malformed::Vacuous(expect.to_string()));
        }
        let check = Self { expect, not: false, anchor, earlier, judged };
        let mut check = if not { check.negated() } else { check };
        if let Expect::NoText { gone, .. } = &mut check.expect {
            *gone |= was_shown;
        }
        Ok(check)
    }
}

impl From<Check> for wire::Fields {
    fn from(check: Check) -> Self {
        let mut fields = wire::write(&check.expect);
        wire::put(&mut fields, "not", check.not);
        wire::put(&mut fields, "anchor", check.anchor);
        wire::put(&mut fields, "earlier", check.earlier);
        wire::put(&mut fields, "judged", check.judged);
        fields
    }
}

impl fmt::Display for Expect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use Expect::*;
        let names_target = matches!(
            self,
            Shows { .. } | Absent { .. } | Value { .. } | State { .. } | Count { .. } | Description { .. }
        );
        f.write_str(&wire::sentence(self, !names_target))
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.not { "not " } else { "" }, self.expect)?;
        self.anchor.iter().try_for_each(|anchor| write!(f, ", on the page with {anchor}"))?;
        write!(
            f,
            "{}{}",
            if self.earlier { ", though it was there earlier" } else { "" },
            if self.judged { " (judged)" } else { "" }
        )
    }
}
