//! The verbs that name a gesture. Their words are in `grammar.txt`.

use crate::decide::phrase::{Token, list};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verb {
    Click,
    Double,
    Right,
    Hover,
    Focus,
    Check,
    Uncheck,
    Enable,
    Disable,
    Toggle,
    Type,
    Append,
    Prepend,
    Fill,
    Clear,
    Choose,
    Upload,
    Drag,
    Scroll,
    Open,
    Expand,
    Collapse,
    Remember,
    Wait,
    Find,
    Accept,
    Dismiss,
    Answer,
    Reload,
    /// No gesture, but as plainly an act as one.
    SignIn,
}

impl Verb {
    const ALL: [(Self, &str); 30] = [
        (Self::Click, "verb.click"),
        (Self::Double, "verb.double"),
        (Self::Right, "verb.right"),
        (Self::Hover, "verb.hover"),
        (Self::Focus, "verb.focus"),
        (Self::Check, "verb.check"),
        (Self::Uncheck, "verb.uncheck"),
        (Self::Enable, "verb.enable"),
        (Self::Disable, "verb.disable"),
        (Self::Toggle, "verb.toggle"),
        (Self::Type, "verb.type"),
        (Self::Append, "verb.append"),
        (Self::Prepend, "verb.prepend"),
        (Self::Fill, "verb.fill"),
        (Self::Clear, "verb.clear"),
        (Self::Choose, "verb.choose"),
        (Self::Upload, "verb.upload"),
        (Self::Drag, "verb.drag"),
        (Self::Scroll, "verb.scroll"),
        (Self::Open, "verb.open"),
        (Self::Expand, "verb.expand"),
        (Self::Collapse, "verb.collapse"),
        (Self::Remember, "verb.remember"),
        (Self::Wait, "verb.wait"),
        (Self::Find, "verb.find"),
        (Self::Accept, "verb.accept"),
        (Self::Dismiss, "verb.dismiss"),
        (Self::Answer, "verb.answer"),
        (Self::Reload, "verb.reload"),
        (Self::SignIn, "intent.sign-in"),
    ];

    /// The longest verb with which these tokens start, and its length.
    pub fn starting(tokens: &[Token]) -> Option<(Self, usize)> {
        let found = Self::ALL.into_iter().filter_map(|(verb, name)| Some((verb, list(name).starts(tokens)?)));
        // "switch the lights off"
        let is_parted = matches!(tokens, [verb, _, .., last]
            if matches!(verb.stem.as_str(), "switch" | "turn") && matches!(last.low.as_str(), "on" | "off"));
        found.max_by_key(|found| found.1).or(is_parted.then_some((Self::Toggle, 1)))
    }

    pub fn of(tokens: &[Token]) -> Option<Self> {
        Self::starting(tokens).map(|found| found.0)
    }
}
