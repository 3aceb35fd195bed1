//! A target as a Playwright locator.

use super::{Gap, js};
use crate::page::{Node, Part, Position, State, Target, Template};

/// Roles whose name is their own, where any other goes by a piece of the text in it.
fn is_named_by_itself(role: &str) -> bool {
    Node { role: role.into(), ..Node::default() }.is_control() || matches!(role, "heading" | "img")
}

pub(super) fn text(template: &Template) -> String {
    js::string(template.source())
}

/// `root` is the expression in which the outermost part is looked for.
pub(super) fn locator(root: &str, target: &Target) -> Result<String, Gap> {
    let mut parts = target.parts().rev();
    parts.try_fold(root.to_owned(), |scope, part| match (part.role.as_str(), &part.names[..]) {
        ("frame", [name]) if !std::ptr::eq(part, &target.part) => {
            Ok(format!("frame({}, {})", if scope == root { "page" } else { &scope }, text(name)))
        }
        _ => placed(&scope, part).ok_or_else(|| Gap::Target(target.to_string())),
    })
}

fn placed(scope: &str, part: &Part) -> Option<String> {
    let may_nest = ["generic", "any", "section", "item", "listitem", "record"].contains(&part.role.as_str());
    let found = if may_nest && part.is_named() {
        format!("innermost({scope}, (scope) => {})", matches("scope", part)?)
    } else {
        matches(scope, part)?
    };
    Some(match part.position {
        Some(Position::Nth(n)) => format!("{found}.nth({})", n - 1),
        Some(Position::Last) => format!("{found}.last()"),
        None => found,
    })
}

fn matches(scope: &str, part: &Part) -> Option<String> {
    let (role, mut names, mut with) = (part.role.as_str(), part.names.iter(), part.with.iter());
    let by_role = |role: &str| format!("{scope}.getByRole({})", js::string(role));
    let by_name = |role: &str, name| match role {
        "link" => format!("link({scope}, {})", text(name)),
        _ => format!("{scope}.getByRole({}, named({}))", js::string(role), text(name)),
    };
    let any_of = |all: Vec<String>| all.into_iter().reduce(|all, next| format!("{all}.or({next})"));
    let mut found = match role {
        _ if part.near.is_some() || !part.cells.is_empty() => return None,
        "error" | "frame" => return None,
        "css" => format!("{scope}.locator({}).filter({{ visible: true }})", js::string(&names.next()?.plain())),
        "text" if part.names.is_empty() => format!("textWith({scope}, {})", text(with.next()?)),
        "text" | "label" => format!("text({scope}, {})", text(names.next()?)),
        "clickable" => format!("clickable({scope}, {})", text(names.next()?)),
        "control" => {
            let name = names.next()?;
            let roles = "button|link|menuitem|tab|option|checkbox|radio|switch|textbox|searchbox|spinbutton|combobox";
            any_of(roles.split('|').map(|role| by_name(role, name)).collect())?
        }
        "generic" => format!("blocks({scope})"),
        "any" | "section" => format!("anything({scope})"),
        "item" if part.marked.is_some() => format!("anything({scope})"),
        "item" if part.is_named() => format!("items({scope})"),
        "item" => format!("outerItems({scope})"),
        "record" => any_of(vec![
            format!("records({})", by_role("row")),
            by_role("listitem"),
            by_role("article"),
            format!("outerItems({scope})"),
        ])?,
        "row" if !part.is_named() => format!("records({})", by_role(role)),
        _ if is_named_by_itself(role) && !part.names.is_empty() => {
            let name = names.next()?;
            let node = Node { role: role.into(), ..Node::default() };
            // A name that was made from an icon's class is in lower case, and a field's may be only its caption.
            let may_be_a_hint = name.source().chars().all(|c| c.is_ascii_lowercase() || c == ' ');
            if node.is_field() || node.is_toggle() || may_be_a_hint && node.is_control() {
                format!("control({scope}, {}, {})", js::string(role), text(name))
            } else {
                by_name(role, name)
            }
        }
        _ => by_role(role),
    };
    let by_piece = if matches!(role, "cell" | "gridcell") { "inColumn" } else { "called" };
    let filters = (part.marked.iter().map(|mark| ("marked", js::string(mark))))
        .chain(names.map(|name| (by_piece, text(name))))
        .chain(with.map(|words| ("saying", text(words))))
        .chain(part.under.iter().map(|heading| ("under", text(heading))));
    found = filters.fold(found, |found, (filter, argument)| format!("{filter}({found}, {argument})"));
    let selector = match part.state {
        None => return Some(found),
        Some(State::Checked) => "':checked, [aria-checked=true]'",
        Some(State::Unchecked) => "'[type=checkbox]:not(:checked), [aria-checked=false]'",
        Some(_) => return None,
    };
    Some(match part.is_record() {
        true => format!("{found}.filter({{ has: page.locator({selector}) }})"),
        false => format!("{found}.and(page.locator({selector}))"),
    })
}
