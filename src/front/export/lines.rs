//! One action or check as Playwright statements.

use serde_json::json;

use super::{
    Gap, js,
    locator::{locator, text},
};
use crate::{
    page::{Act, Action, Check, Expect, History, Source, State, Target, Template, Way},
    replay::listed,
};

/// An action's part in a dialog that may be the browser's own, which a recording does not tell from the page's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialog {
    None,
    Opens,
    Fills,
    Answers,
}

/// Writes the lines of one test.
pub(super) struct Lines {
    /// What targets are looked for in.
    pub root: &'static str,
}

/// An expression for the text that it stands for.
fn value(template: &Template) -> String {
    if template.source().contains('{') { format!("expand({})", text(template)) } else { text(template) }
}

impl Lines {
    pub fn find(&self, target: &Target) -> Result<String, Gap> {
        locator(self.root, target)
    }

    fn scope(&self, scope: &Option<Target>) -> Result<String, Gap> {
        scope.as_ref().map_or(Ok("page".into()), |scope| self.find(scope))
    }

    pub fn action(&self, action: &Action, dialog: Dialog) -> Result<String, Gap> {
        let mut call = self.call(action, dialog)?;
        if dialog == Dialog::Opens {
            call = format!("app.asking(() => {call})");
        }
        for (verb, writes) in [("sends", &action.sends), ("tries", &action.tries)] {
            if writes.is_some() {
                call = format!("app.{verb}({}, () => {call})", js::literal(&listed(writes).collect()));
            }
        }
        Ok(format!("await {call};"))
    }

    fn call(&self, action: &Action, dialog: Dialog) -> Result<String, Gap> {
        let act = &action.act;
        let it = act.target().map(|target| self.find(target)).transpose()?;
        let is_given = it.is_some();
        let it = it.unwrap_or("page.locator('html')".into());
        let click = |verb: &str, button: Option<&str>| {
            let options = js::options(json!({ "button": button, "modifiers": action.holding }));
            format!("{it}.{verb}({})", if options == "{}" { "" } else { &options })
        };
        Ok(match act {
            Act::Open { head } => format!("app.open({})", value(head)),
            Act::Go { head: History::Back } => "page.goBack()".into(),
            Act::Go { head: History::Forward } => "page.goForward()".into(),
            Act::Go { head: History::Reload } => "page.reload()".into(),
            Act::Click { head } if dialog == Dialog::Answers => {
                format!("app.answer({})", js::string(&head.part.name()))
            }
            Act::Click { head } if head.part.role == "link" && action.holding.is_empty() => format!("app.follow({it})"),
            Act::Click { .. } => click("click", None),
            Act::DoubleClick { .. } => click("dblclick", None),
            Act::RightClick { .. } => click("click", Some("right")),
            Act::Hover { .. } => format!("{it}.hover()"),
            Act::Check { .. } => format!("{it}.check()"),
            Act::Uncheck { .. } => format!("{it}.uncheck()"),
            Act::Expand { .. } => format!("app.setExpanded({it}, true)"),
            Act::Collapse { .. } => format!("app.setExpanded({it}, false)"),
            Act::Fill { with, .. } if dialog == Dialog::Fills => format!("app.reply({it}, {})", value(with)),
            Act::Fill { with, .. } => format!("app.fill({it}, {})", value(with)),
            Act::Type { head } => format!("page.keyboard.type({})", value(head)),
            Act::Select { options, .. } => format!("app.select({it}, {})", js::literal(&json!(options))),
            Act::Press { head, .. } => {
                format!("{}.press({})", if is_given { &it } else { "page.keyboard" }, js::string(head))
            }
            Act::Upload { files, .. } => format!("app.upload({it}, {})", js::literal(&json!(files))),
            Act::Drag { to, .. } => format!("{it}.dragTo({}, {{ steps: 5 }})", self.find(to)?),
            Act::Scroll { head: Way::IntoView, until: None, .. } => format!("{it}.scrollIntoViewIfNeeded()"),
            Act::Scroll { head, until, .. } if *head != Way::IntoView => {
                let until = until.as_ref().map(|until| self.find(until)).transpose()?;
                format!(
                    "app.scroll({it}, {}{})",
                    js::literal(&json!(head)),
                    until.map_or(String::new(), |it| format!(", {it}"))
                )
            }
            Act::ClickOutside { .. } => "app.clickOutside()".into(),
            Act::SwitchTab { head } => format!("app.switchTab({})", js::literal(&json!(head))),
            Act::CloseTab { .. } => "page.close()".into(),
            Act::Remember { head, from: Source { label, text, target, count } } => {
                let scope = count.as_ref().or(target.as_ref()).map_or(Ok(it), |scope| self.find(scope))?;
                let from = js::options(json!({ "label": label, "text": text, "count": count.is_some() }));
                format!("app.remember({}, {scope}, {from})", js::string(head))
            }
            _ => return Err(Gap::Line(act.to_string())),
        })
    }

    /// What an absence says has gone.
    pub fn gone(&self, check: &Check) -> Result<String, Gap> {
        match &check.expect {
            Expect::NoText { head, scope, .. } => Ok(format!("textWith({}, {})", self.scope(scope)?, text(head))),
            Expect::Absent { head } | Expect::Count { head, .. } => self.find(head),
            _ => Err(Gap::Line(check.to_string())),
        }
    }

    pub fn check(&self, check: &Check) -> Result<Vec<String>, Gap> {
        let is_there = |target: &Target| Ok(format!("await expect({}).not.toHaveCount(0);", self.find(target)?));
        let mut lines: Vec<String> = check.anchor.iter().map(is_there).collect::<Result<_, Gap>>()?;
        if let Expect::Absent { head } | Expect::Count { head, .. } = &check.expect {
            lines.extend(head.scopes.last().map(|outer| is_there(&outer.clone().into())).transpose()?);
        }
        if check.denies() || matches!(check.expect, Expect::Count { .. } | Expect::Rows { only: true, .. }) {
            lines.insert(0, "await app.settled();".into());
        }
        let can_negate = matches!(check.expect, Expect::Value { .. } | Expect::Title { .. });
        if check.not && !can_negate {
            return Err(Gap::Line(check.to_string()));
        }
        lines.extend(self.assertions(check)?);
        Ok(lines)
    }

    fn assertions(&self, check: &Check) -> Result<Vec<String>, Gap> {
        let gap = || Gap::Line(check.to_string());
        let it = check.expect.target().map_or(Ok("page".into()), |target| self.find(target))?;
        let not = |is_denied: bool| if is_denied { "not." } else { "" };
        let matcher = match &check.expect {
            Expect::Text { head, .. } => format!("toSay({})", text(head)),
            Expect::NoText { head, .. } => format!("not.toSay({})", text(head)),
            Expect::Shows { .. } => "not.toHaveCount(0)".into(),
            Expect::Absent { .. } => "toHaveCount(0)".into(),
            Expect::Value { is, is_not, contains, .. } => {
                let wanted = js::options(json!({ "is": is, "isNot": is_not, "contains": contains }));
                format!("{}toRead({wanted})", not(check.not))
            }
            Expect::Labelled { head, is, is_not, .. } => {
                format!("toHaveLabelled({}, {})", text(head), js::options(json!({ "is": is, "isNot": is_not })))
            }
            Expect::Amount { head, above, at_least, below, at_most, .. } => {
                let limits = json!({ "above": above, "atLeast": at_least, "below": below, "atMost": at_most });
                format!("toHaveLabelled({}, {})", text(head), js::options(limits))
            }
            Expect::State { is, all: false, .. } => state(*is).ok_or_else(gap)?.into(),
            Expect::State { is, .. } => {
                let matcher = state(*is).ok_or_else(gap)?;
                return Ok(vec![
                    format!("await expect({it}).not.toHaveCount(0);"),
                    format!("for (const one of await {it}.all()) await expect(one).{matcher};"),
                ]);
            }
            Expect::Count { is, at_least, at_most, .. } => {
                let limit = |matcher, n: &Option<usize>| {
                    Some(format!("await expect.poll(() => {it}.count()).{matcher}({});", (*n)?))
                };
                let exact = is.map(|n| format!("await expect({it}).toHaveCount({n});"));
                let all = [exact, limit("toBeGreaterThanOrEqual", at_least), limit("toBeLessThanOrEqual", at_most)];
                return Ok(all.into_iter().flatten().collect());
            }
            Expect::Rows { head, .. } if head.is_empty() => "toHaveCount(0)".into(),
            Expect::Rows { head, columns, only, ordered, .. } => {
                let how = js::options(json!({ "columns": columns, "only": only, "ordered": ordered }));
                format!("toShowRows({}, {how})", js::literal(&json!(head)))
            }
            Expect::Each { head, column, .. } => {
                format!("toEachSay({})", [head].into_iter().chain(column).map(text).collect::<Vec<_>>().join(", "))
            }
            Expect::Sorted { head, descending, .. } => {
                format!("toBeSortedBy({}, '{}')", text(head), if *descending { "falling" } else { "rising" })
            }
            Expect::Offers { head, absent, .. } => format!("{}toOffer({})", not(*absent), text(head)),
            Expect::Order { head, .. } => format!("toSayInOrder({})", js::literal(&json!(head))),
            Expect::Url { head } => format!("toHaveURL(app.at({}))", text(head)),
            Expect::NotUrl { head } => format!("not.toHaveURL(app.at({}))", text(head)),
            Expect::Title { head } => format!("{}toHaveTitle(whole({}))", not(check.not), text(head)),
            Expect::Description { contains, .. } => format!("toHaveAccessibleDescription(words({}))", text(contains)),
            Expect::Attribute { head, is, contains, .. } => {
                let pattern = match (is, contains) {
                    (Some(is), None) => format!(", whole({})", text(is)),
                    (None, Some(part)) => format!(", words({})", text(part)),
                    (None, None) => String::new(),
                    _ => return Err(gap()),
                };
                format!("toHaveAttribute({}{pattern})", js::string(head))
            }
            Expect::Download { head, contains } => {
                let arguments: Vec<_> = [head].into_iter().chain(contains).map(text).collect();
                return Ok(vec![format!("await app.downloaded({});", arguments.join(", "))]);
            }
            Expect::AppState { head, is } => {
                let actual = format!("async () => equals(await app.state({}), {})", js::string(head), text(is));
                return Ok(vec![format!("await expect.poll({actual}).toBe(true);")]);
            }
            Expect::Same { head, other } => {
                return Ok(vec![format!("expect(equals({}, {})).toBe(true);", value(head), text(other))]);
            }
            _ => return Err(gap()),
        };
        Ok(vec![format!("await expect({it}).{matcher};")])
    }
}

fn state(state: State) -> Option<&'static str> {
    Some(match state {
        State::Checked => "toBeChecked()",
        State::Unchecked => "toBeChecked({ checked: false })",
        State::Enabled => "toBeEnabled()",
        State::Disabled => "toBeDisabled()",
        State::Focused => "toBeFocused()",
        State::Unfocused => "not.toBeFocused()",
        State::Editable => "toBeEditable()",
        State::Readonly => "toBeEditable({ editable: false })",
        State::Selected => "toHaveAttribute('aria-selected', 'true')",
        State::Unselected => "toHaveAttribute('aria-selected', 'false')",
        State::Expanded => "toHaveAttribute('aria-expanded', 'true')",
        State::Collapsed => "toHaveAttribute('aria-expanded', 'false')",
        State::Required => "toHaveJSProperty('required', true)",
        State::Optional => "toHaveJSProperty('required', false)",
        State::Invalid | State::Valid | State::Struck | State::Unstruck => return None,
    })
}
