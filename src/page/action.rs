//! What a recording can do to a page.

use std::{fmt, sync::LazyLock};

use schemars::JsonSchema;

use serde::{Deserialize, Serialize};

use super::{Malformed, Target, Template, wire};

static KINDS: LazyLock<wire::Fields> = LazyLock::new(wire::schemas::<Act>);

/// One line of a recording's `do` list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "wire::Fields", into = "wire::Fields")]
pub(crate) struct Action {
    pub act: Act,
    /// The keys that are held down for a click.
    pub holding: Vec<Modifier>,
    /// The writes that it must cause, and the app must accept, as `POST /path`, with commas between them.
    pub sends: Option<String>,
    /// Those that it must cause, where the app turned them down when this was recorded.
    pub tries: Option<String>,
    /// Where the control stood when it was recorded. Healing reads this; replay never does.
    pub seen: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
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
    /// Opens a tree item or a disclosure, unless it is open.
    Expand {
        head: Target,
    },
    Collapse {
        head: Target,
    },
    /// Replaces what a field holds.
    Fill {
        head: Target,
        with: Template,
    },
    /// Selects the text of a node, and copies it.
    Copy {
        head: Target,
    },
    /// Pastes this text, or else what was copied.
    Paste {
        head: Target,
        with: Option<Template>,
    },
    /// Types at the caret.
    Type {
        head: Template,
    },
    /// Leaves exactly these options of a list chosen, whether it is native or made by a script.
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
    /// Sets the page's clock, as in `2031-03-04 09:00`. It runs on from there.
    Clock {
        head: Template,
    },
    /// Moves the page's clock on, as by `2 hours`, and fires the timers that are then due.
    Advance {
        head: Template,
    },
    /// Keeps a value from the settled page under a name, for `{name}` in later lines.
    Remember {
        head: String,
        from: Source,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum History {
    Back,
    Forward,
    Reload,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub(crate) enum Modifier {
    #[serde(alias = "shift")]
    Shift,
    #[serde(alias = "Ctrl", alias = "ctrl", alias = "control")]
    Control,
    #[serde(alias = "alt")]
    Alt,
    #[serde(alias = "Cmd", alias = "cmd", alias = "meta")]
    Meta,
}

/// `Up`, `Down`, `Left` and `Right` move by most of one screenful.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Tab {
    First,
    Newest,
    /// The one that was current before this one.
    Previous,
}

/// Where a remembered value is read: the value with a `label`, or the whole of `target`, or the
/// part of a line that `{*}` stands for in `text`. With a label or text, `target` is the scope.
/// Or it is the `count` of what matches.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Source {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<Template>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<Template>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<Target>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<Target>,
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
            | Self::Expand { head }
            | Self::Collapse { head }
            | Self::Copy { head }
            | Self::Paste { head, .. }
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
            | Self::Expand { head }
            | Self::Collapse { head }
            | Self::Copy { head }
            | Self::Paste { head, .. }
            | Self::Fill { head, .. }
            | Self::Select { head, .. }
            | Self::Upload { head, .. }
            | Self::Drag { head, .. } => *head = target,
            Self::Press { on: place, .. } | Self::Scroll { scope: place, .. } => *place = Some(target),
            _ => {}
        }
        act
    }

    /// The texts that it gives the app.
    pub fn values(&self) -> Vec<Template> {
        match self {
            Self::Fill { with: value, .. }
            | Self::Type { head: value }
            | Self::Clock { head: value }
            | Self::Advance { head: value } => vec![value.clone()],
            Self::Paste { with, .. } => with.iter().cloned().collect(),
            Self::Select { options, .. } => options.clone(),
            Self::Upload { files, .. } => files.iter().map(|file| Template::literal(file)).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether it may submit what was typed.
    pub fn commits(&self) -> bool {
        matches!(self, Self::Click { .. } | Self::DoubleClick { .. } | Self::Press { .. })
    }
}

impl Action {
    /// The JSON Schema of each kind, as a reply may give it.
    pub fn schemas() -> Vec<serde_json::Value> {
        let mut kinds = KINDS.clone();
        let keys = serde_json::json!({ "type": "array", "items": { "type": "string", "enum": ["Shift", "Control", "Alt", "Meta"] } });
        kinds["click"]["properties"]["holding"] = keys;
        kinds.into_values().collect()
    }

    /// What it asks for, without what retake works out itself.
    pub fn bare(&self) -> Self {
        Self { holding: self.holding.clone(), ..self.act.clone().into() }
    }
}

impl From<Act> for Action {
    fn from(act: Act) -> Self {
        Self { act, holding: Vec::new(), sends: None, tries: None, seen: None }
    }
}

impl TryFrom<wire::Fields> for Action {
    type Error = Malformed;

    fn try_from(mut fields: wire::Fields) -> Result<Self, Malformed> {
        if let Some(key) = fields.get_mut("holding").filter(|keys| keys.is_string()) {
            *key = vec![key.take()].into();
        }
        let action = Self {
            holding: wire::take(&mut fields, "holding")?,
            sends: wire::take(&mut fields, "sends")?,
            tries: wire::take(&mut fields, "tries")?,
            seen: wire::take(&mut fields, "seen")?,
            act: wire::read(fields, &KINDS)?,
        };
        let clicks = matches!(action.act, Act::Click { .. } | Act::DoubleClick { .. } | Act::RightClick { .. });
        if clicks || action.holding.is_empty() {
            Ok(action)
        } else {
            Err(Malformed::field("holding", "only a click can have it"))
        }
    }
}

impl From<Action> for wire::Fields {
    fn from(action: Action) -> Self {
        let mut fields = wire::write(&action.act);
        wire::put(&mut fields, "holding", action.holding);
        wire::put(&mut fields, "sends", action.sends);
        wire::put(&mut fields, "tries", action.tries);
        wire::put(&mut fields, "seen", action.seen);
        fields
    }
}

impl fmt::Display for Act {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&wire::sentence(self, matches!(self, Self::Type { .. } | Self::Remember { .. })))
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.act)?;
        self.holding.iter().try_for_each(|key| write!(f, " holding {key:?}"))?;
        self.sends.iter().try_for_each(|sends| write!(f, ", sends {sends}"))?;
        self.tries.iter().try_for_each(|tries| write!(f, ", tries {tries}"))
    }
}
