//! What a recording can do to a page.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Target, Template, headed};

/// One line of a recording's `do` list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "headed::Fields", into = "headed::Fields")]
pub(crate) struct Action {
    pub act: Act,
    /// The write that it must cause, as `POST /path`.
    pub sends: Option<String>,
    /// Where the control stood when it was recorded. Healing reads this; replay never does.
    pub seen: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Act {
    /// A path from `base_url`, or a whole URL.
    Open {
        head: Template,
    },
    Go {
        head: History,
    },
    Click {
        head: Target,
    },
    DoubleClick {
        head: Target,
    },
    RightClick {
        head: Target,
    },
    Hover {
        head: Target,
    },
    /// Clicks only if it is not checked yet.
    Check {
        head: Target,
    },
    Uncheck {
        head: Target,
    },
    Fill {
        head: Target,
        with: Template,
    },
    /// Types at the caret.
    Type {
        head: Template,
    },
    /// Leaves exactly these options of a native select chosen.
    Select {
        head: Target,
        options: Vec<Template>,
    },
    Press {
        head: String,
        on: Option<Target>,
    },
    Upload {
        head: Target,
        files: Vec<String>,
    },
    Drag {
        head: Target,
        to: Target,
    },
    /// Scrolls once, or again and again `until` something is there.
    Scroll {
        head: Way,
        #[serde(rename = "in")]
        scope: Option<Target>,
        until: Option<Target>,
    },
    ClickOutside {
        head: bool,
    },
    SwitchTab {
        head: Tab,
    },
    CloseTab {
        head: bool,
    },
    /// Keeps a value from the settled page under a name, for `{name}` in later lines.
    Remember {
        head: String,
        from: Source,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum History {
    Back,
    Forward,
    Reload,
}

/// `Up`, `Down`, `Left` and `Right` move by most of one screenful.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Way {
    Up,
    Down,
    Left,
    Right,
    Top,
    Bottom,
    IntoView,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Tab {
    First,
    Newest,
    /// The one that was current before this one.
    Previous,
}

/// Where a remembered value is read: the value with a `label`, or the whole of `target`, or the
/// part of a line that `{*}` stands for in `text`. With a label or text, `target` is the scope.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Source {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<Template>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<Template>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<Target>,
}

impl Act {
    /// The control that it acts on.
    pub fn target(&self) -> Option<&Target> {
        match self {
            Self::Click { head }
            | Self::DoubleClick { head }
            | Self::RightClick { head }
            | Self::Hover { head }
            | Self::Check { head }
            | Self::Uncheck { head }
            | Self::Fill { head, .. }
            | Self::Select { head, .. }
            | Self::Upload { head, .. }
            | Self::Drag { head, .. } => Some(head),
            Self::Press { on, .. } => on.as_ref(),
            Self::Scroll { scope, .. } => scope.as_ref(),
            _ => None,
        }
    }

    /// The same act on another control.
    pub fn on(&self, target: Target) -> Self {
        let mut act = self.clone();
        match &mut act {
            Self::Click { head }
            | Self::DoubleClick { head }
            | Self::RightClick { head }
            | Self::Hover { head }
            | Self::Check { head }
            | Self::Uncheck { head }
            | Self::Fill { head, .. }
            | Self::Select { head, .. }
            | Self::Upload { head, .. }
            | Self::Drag { head, .. } => *head = target,
            Self::Press { on: place, .. } | Self::Scroll { scope: place, .. } => *place = Some(target),
            _ => {}
        }
        act
    }
}

impl From<Act> for Action {
    fn from(act: Act) -> Self {
        Self { act, sends: None, seen: None }
    }
}

impl TryFrom<headed::Fields> for Action {
    type Error = String;

    fn try_from(mut fields: headed::Fields) -> Result<Self, String> {
        let sends = headed::take(&mut fields, "sends")?;
        let seen = headed::take(&mut fields, "seen")?;
        Ok(Self { act: headed::read(fields)?, sends, seen })
    }
}

impl From<Action> for headed::Fields {
    fn from(action: Action) -> Self {
        let mut fields = headed::write(&action.act);
        fields.extend(action.sends.map(|sends| ("sends".into(), sends.into())));
        fields.extend(action.seen.map(|seen| ("seen".into(), seen.into())));
        fields
    }
}

impl fmt::Display for Act {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&headed::sentence(self, matches!(self, Self::Type { .. } | Self::Remember { .. })))
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.act)?;
        self.sends.iter().try_for_each(|sends| write!(f, ", sends {sends}"))
    }
}
