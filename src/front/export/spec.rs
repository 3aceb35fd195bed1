//! One scenario as a Playwright test, with a `test.step` for each step.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::json;

use super::{
    Gap, js,
    lines::{Dialog, Lines},
};
use crate::{
    page::{Act, Action, Check, text::fold},
    project::{
        config::Config,
        suite::{Scenario, Tags},
    },
    recording::{RecordedStep, Recording},
    replay::{self, NO_ERRORS, UNVALIDATED},
};

/// The statements of a test. Each gap throws at its place.
#[derive(Default)]
pub(super) struct Body {
    pub lines: Vec<String>,
    pub gaps: Vec<Gap>,
}

impl Body {
    pub fn push(&mut self, depth: usize, lines: Result<Vec<String>, Gap>) {
        let lines = lines.unwrap_or_else(|gap| {
            let line = format!("throw new Error({});", js::string(&format!("Not exported: {gap}")));
            self.gaps.push(gap);
            vec![line]
        });
        self.lines.extend(lines.iter().map(|line| format!("{}{line}", "  ".repeat(depth))));
    }
}

struct Writer<'a> {
    config: &'a Config,
    lines: Lines,
    body: Body,
    /// For each action that is still to come.
    dialogs: std::vec::IntoIter<Dialog>,
    /// The absences that must have been there earlier, each with whether it is being watched for yet.
    watched: Vec<(&'a Check, bool)>,
    remembered: Vec<String>,
    has_acted: bool,
    person: Option<&'a str>,
}

/// In the order in which they are carried out.
fn in_order(steps: &[RecordedStep]) -> Vec<&RecordedStep> {
    steps.iter().flat_map(|step| in_order(&step.parts).into_iter().chain([step])).collect()
}

pub(super) fn body(config: &Config, scenario: &Scenario, recording: &Recording) -> Body {
    let steps = in_order(&recording.steps);
    let actions: Vec<&Action> = steps.iter().flat_map(|step| &step.actions).collect();
    let checks = || steps.iter().flat_map(|step| &step.checks);
    let targets = actions.iter().filter_map(|it| it.act.target()).chain(checks().filter_map(|it| it.expect.target()));
    // A recording names a frame only where the step does.
    let has_frames = targets.flat_map(|target| &target.scopes).any(|scope| scope.role == "frame");
    let mut writer = Writer {
        config,
        lines: Lines { root: if has_frames { "page.frameLocator()" } else { "page" } },
        body: Body::default(),
        dialogs: dialogs(&actions).into_iter(),
        watched: checks().filter(|check| check.earlier).map(|check| (check, false)).collect(),
        remembered: Vec::new(),
        has_acted: false,
        person: None,
    };
    writer.set_up(scenario);
    for (step, recorded) in scenario.steps.iter().zip(&recording.steps) {
        writer.watch();
        writer.step(0, &config.secrets.redact(&step.to_string()), &step.text, recorded);
    }
    if let Some(state) = recording.state.as_ref().filter(|_| config.state.is_some() || config.profile.is_none()) {
        let [changes, varying] = [json!(state.changes), json!(state.ignored)].map(|it| js::literal(&it));
        writer.body.push(0, Ok(vec![format!("await app.changedState({changes}, {varying});")]));
    }
    writer.body
}

/// A plain "OK" or "Cancel" may be the browser's, and then so may the field before it.
fn dialogs(actions: &[&Action]) -> Vec<Dialog> {
    let mut roles = vec![Dialog::None; actions.len()];
    for (at, action) in actions.iter().enumerate().skip(1) {
        let Act::Click { head } = &action.act else { continue };
        let is_plain = head.scopes.iter().all(|scope| scope.role == "alertdialog") && head.part.role == "button";
        if is_plain && matches!(head.part.name().as_str(), "OK" | "Cancel") {
            let fills = at > 1 && matches!(actions[at - 1].act, Act::Fill { .. });
            roles[at] = Dialog::Answers;
            roles[at - 1] = Dialog::Fills;
            roles[at - 1 - usize::from(fills)] = Dialog::Opens;
        }
    }
    roles
}

impl<'a> Writer<'a> {
    fn set_up(&mut self, scenario: &Scenario) {
        let config = self.config;
        let mut hooks = config.hooks.before.iter().chain(&config.hooks.after);
        let has_tag = |tag| scenario.tags.iter().any(|own| own.eq_ignore_ascii_case(tag));
        let settings = [
            ("`hooks`", hooks.any(|hook| Tags::parse(&hook.tags).is_ok_and(|tags| tags.matches(&scenario.tags)))),
            ("`browser.clock`", config.browser.clock.is_some()),
            ("`browser.device`", config.browser.device.is_some()),
            ("`browser.proxy`", config.browser.proxy.is_some()),
            (NO_ERRORS, has_tag(NO_ERRORS)),
            (UNVALIDATED, has_tag(UNVALIDATED)),
        ];
        settings.into_iter().filter(|it| it.1).for_each(|it| self.body.push(0, Err(Gap::Setting(it.0))));
        for interruption in &config.interruptions {
            let handler = || {
                let (sign, control) =
                    (self.lines.find(&interruption.sign())?, self.lines.find(&interruption.control())?);
                Ok(vec![format!("await page.addLocatorHandler({sign}.first(), () => {control}.first().click());")])
            };
            self.body.push(0, handler());
        }
    }

    /// Starts to watch for each thing that will have gone, as soon as the values in its name are known.
    fn watch(&mut self) {
        for (number, (check, is_watched)) in self.watched.iter_mut().enumerate() {
            let is_known = |slot: &str| slot.starts_with(['$', '*', '#']) || self.remembered.contains(&fold(slot));
            if !*is_watched && slots(&check.expect.to_string()).all(is_known) {
                *is_watched = true;
                let watch = |gone| vec![format!("const wasThere{} = await app.watch({gone});", number + 1)];
                self.body.push(0, self.lines.gone(check).map(watch));
            }
        }
    }

    fn step(&mut self, depth: usize, title: &str, text: &str, step: &'a RecordedStep) {
        self.body.push(depth, Ok(vec![format!("await test.step({}, async () => {{", js::string(title))]));
        if let Some(gap) = self.obstacle(text, step) {
            self.body.push(depth + 1, Err(gap));
        }
        for part in &step.parts {
            let text = part.step.trim_start_matches("* ");
            self.step(depth + 1, text, text, part);
        }
        for action in &step.actions {
            let line = self.lines.action(action, self.dialogs.next().unwrap_or(Dialog::None));
            self.body.push(depth + 1, self.known(&action.act.to_string()).and(line).map(|line| vec![line]));
            self.has_acted = true;
            if let Act::Remember { head, .. } = &action.act {
                self.remembered.push(fold(head));
            }
        }
        for check in &step.checks {
            self.body.push(depth + 1, self.known(&check.to_string()).and(self.lines.check(check)));
            if let Some(n) = self.watched.iter().position(|watched| std::ptr::eq(watched.0, check)) {
                let line = self.watched[n].1.then(|| vec![format!("wasThere{}();", n + 1)]);
                self.body.push(depth + 1, line.ok_or_else(|| Gap::Line(check.to_string())));
            }
        }
        if step.by.is_some() && step.is_own() {
            self.body.push(depth + 1, Ok(vec!["await app.settled();".into()]));
        }
        self.body.push(depth, Ok(vec!["});".into()]));
    }

    /// An exported test has one browser session, and none of the user's own code.
    fn obstacle(&mut self, text: &str, step: &RecordedStep) -> Option<Gap> {
        if let Some(cue) = replay::cue(self.config, text).filter(|cue| !(cue.is_assumed && step.is_own())) {
            let is_first = self.person.is_none() && (cue.narrates || !self.has_acted);
            let is_same = self.person.replace(cue.name) == Some(cue.name);
            if cue.person.storage_state.is_some() {
                return Some(Gap::Setting("`storage_state`"));
            } else if !is_first && !is_same {
                return Some(Gap::SecondSession(cue.name.into()));
            } else if cue.only_signs_in && step.by.as_deref() != Some("code") {
                return None;
            }
        }
        (step.by.is_some() && !step.is_own()).then(|| Gap::OwnStep(self.config.secrets.redact(text)))
    }

    /// Dates, one-time codes and what emails hold have no value in an exported test.
    fn known(&self, line: &str) -> Result<(), Gap> {
        let is_given = |name: &str| {
            self.config.variables.contains_key(name) || self.config.secrets.names().iter().any(|it| it == name)
        };
        let is_unknown = |slot: &&str| {
            slot.strip_prefix('$').map_or(slot.starts_with("today") && slot.contains(':'), |name| !is_given(name))
        };
        slots(line).find(is_unknown).map_or(Ok(()), |slot| Err(Gap::Value(slot.into())))
    }
}

/// What stands between braces in the templates of a line.
fn slots(line: &str) -> impl Iterator<Item = &str> {
    static SLOT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{\{|\{([^}]*)\}").expect("a valid expression"));
    SLOT.captures_iter(line).filter_map(|found| Some(found.get(1)?.as_str()))
}
