//! The user's own steps: finding the one that a sentence means, and carrying it out.

use std::{sync::LazyLock, time::Duration};

use indexmap::IndexMap;
use regex::{Captures, Regex};
use serde_json::{Value, json};

use super::{App, Error, Fault, command, values::remember};
use crate::{
    page::{Memory, driver::DevTools, text::fold},
    project::{
        config::{CommandLine, Hook, Request, with_variables},
        suite::{Step, StepKind},
    },
};

const DEEPEST: usize = 8;

#[derive(Clone, Debug)]
pub(crate) enum UserStep {
    /// Other steps, with any keyword and with the values filled in. They may be the user's own too, and never loop.
    Steps(Vec<String>),
    Call(Call),
    Script(ScriptCall),
}

/// A function in one of the step files, with the values from its step.
#[derive(Clone, Debug)]
pub(crate) struct ScriptCall {
    index: usize,
    arguments: IndexMap<String, String>,
}

/// A request or a command, with the values from its step.
#[derive(Clone, Debug)]
pub(crate) struct Call {
    request: Option<Box<Request>>,
    command: Option<CommandLine>,
    pub(super) arguments: IndexMap<String, String>,
    pub(super) timeout: Duration,
}

impl Call {
    pub(super) fn of_hook(hook: &Hook) -> Self {
        let Hook { request, command, timeout, .. } = hook.clone();
        Self { request: request.map(Box::new), command, arguments: IndexMap::new(), timeout }
    }
}

fn split_keyword(step: &str) -> (&str, &str) {
    let split = step.split_once(' ').filter(|(word, _)| ["Given", "When", "Then", "And", "But", "*"].contains(word));
    split.map_or(("", step), |(keyword, text)| (keyword, text.trim_start()))
}

/// The kind and text of each step in a configured list. `Then` starts claims, `Given` and `When` end them, and any other
/// step is like the one before, or like the `whole` that the list stands for. A claim must never be taken for an action.
pub(crate) fn parts(steps: &[String], whole: StepKind) -> impl Iterator<Item = (StepKind, &str)> {
    steps.iter().map(|step| split_keyword(step)).scan(whole == StepKind::Outcome, |claims, (keyword, text)| {
        *claims = keyword == "Then" || *claims && !matches!(keyword, "Given" | "When");
        Some((if *claims { StepKind::Outcome } else { StepKind::Unknown }, text))
    })
}

/// Fills in a step's values. A quoted one gets quotes that it does not hold itself, so that it stays one value.
fn spell_out(step: &str, arguments: &IndexMap<String, String>) -> Result<String, Fault> {
    static SLOT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""\{([^{}]+)\}"|'\{([^{}]+)\}'|\{([^{}]+)\}"#).expect("a valid expression"));
    let mut unquotable = None;
    let fill = |slot: &Captures| {
        let name = slot.iter().skip(1).flatten().next().expect("each form of a slot has a group");
        let Some((name, value)) = arguments.iter().find(|(known, _)| fold(known) == fold(name.as_str())) else {
            return slot[0].to_owned();
        };
        let quotes =
            [('"', '"'), ('\'', '\''), ('“', '”')].into_iter().find(|&(open, close)| !value.contains([open, close]));
        match quotes {
            _ if slot.get(3).is_some() => value.clone(),
            Some((open, close)) => format!("{open}{value}{close}"),
            None => unquotable.insert(name).clone(),
        }
    };
    let step = SLOT.replace_all(step.trim(), fill).into_owned();
    unquotable.map_or(Ok(step), |name| Err(Fault::Unquotable { name: name.clone() }))
}

impl App {
    pub(super) fn find(&self, text: &str, depth: usize) -> Result<Option<UserStep>, Fault> {
        let configured = &self.config.steps;
        let patterns = configured.keys().chain(&self.scripts.patterns).enumerate();
        let mut matches = patterns.filter_map(|(index, pattern)| Some((pattern, index, pattern.arguments(text)?)));
        let Some((pattern, index, arguments)) = matches.next() else { return Ok(None) };
        if let Some((other, later, _)) = matches.next() {
            let (first, second) = (pattern.source.clone(), other.source.clone());
            let among = if later < configured.len() { "`steps` in retake.yaml" } else { "of your own steps" };
            return Err(Fault::Ambiguous { among, step: text.into(), first, second });
        }
        let Some((_, step)) = configured.get_index(index) else {
            return Ok(Some(UserStep::Script(ScriptCall { index: index - configured.len(), arguments })));
        };
        let Some(steps) = &step.steps else {
            let (request, command) = (step.request.clone().map(Box::new), step.command.clone());
            return Ok(Some(UserStep::Call(Call { request, command, arguments, timeout: step.timeout })));
        };
        if depth == DEEPEST {
            return Err(Fault::Circular { pattern: pattern.source.clone(), deepest: DEEPEST });
        }
        let steps = steps.iter().map(|step| spell_out(step, &arguments)).collect::<Result<Vec<_>, _>>()?;
        steps.iter().try_for_each(|step| self.find(split_keyword(step).1, depth + 1).map(drop))?;
        Ok(Some(UserStep::Steps(steps)))
    }

    pub async fn run_script(
        &self,
        call: &ScriptCall,
        step: &Step,
        page: &DevTools,
        memory: &mut Memory,
    ) -> Result<(), Error> {
        let values = self.scripts.run(call.index, self.input(&call.arguments, step, json!({}), memory), page).await?;
        memory.remembered.clear();
        values.iter().for_each(|(name, value)| remember(memory, name, value));
        Ok(())
    }

    /// `about` says which step or hook this is, and starts a command's input.
    pub(super) async fn carry_out(
        &self,
        call: &Call,
        step: &Step,
        about: Value,
        memory: &mut Memory,
    ) -> Result<(), Fault> {
        if let Some(request) = &call.request {
            self.send(request, call, step, memory).await?;
        }
        if let Some(line) = &call.command {
            let output =
                command::run(&self.config, line, Some(&self.input(&call.arguments, step, about, memory)), call.timeout)
                    .await?;
            let values =
                command::to_remember(&output, &self.config.secrets).map_err(|cause| cause.at(format!("`{line}`")))?;
            values.iter().for_each(|(name, value)| remember(memory, name, value));
        }
        Ok(())
    }

    fn input(&self, arguments: &IndexMap<String, String>, step: &Step, mut input: Value, memory: &Memory) -> Value {
        let fill = |text: &String| with_variables(text, &memory.variables);
        let row = |row: &Vec<String>| row.iter().map(fill).collect::<Value>();
        let variables = memory.variables.iter().filter(|(name, _)| !self.config.secrets.names().contains(name));
        input["args"] = arguments.iter().map(|(name, value)| (name.clone(), fill(value))).collect();
        input["table"] = step.table.as_ref().map(|rows| rows.iter().map(row).collect::<Value>()).into();
        input["doc_string"] = step.doc_string.as_ref().map(fill).into();
        input["remembered"] = json!(memory.remembered);
        input["variables"] = variables.map(|(name, value)| (name.clone(), value.clone())).collect();
        input["base_url"] = self.config.base_url.as_str().into();
        input
    }
}
