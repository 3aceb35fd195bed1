//! Types a step's value into the field that it names.

use super::{fields, values};
use crate::{
    agent::{
        Agent, Effort, Given, Pick,
        pick::{self, explain::refused},
        view::rank::Want,
    },
    decide::phrase::{Day, Description, Value, list, tokenize},
    event::{Failure, FailureKind},
    page::{Act, Memory, Template},
    project::suite::Step,
    replay::ScenarioRun,
};

pub(crate) async fn fill(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    step: &Step,
    readings: &[(Description, Value)],
    effort: Effort,
) -> Result<(), Failure> {
    // "clear Name and Town"
    if let [(fields, value @ Value::Quoted(_))] = readings {
        for field in super::each(agent, run, fields, Want::Field).await? {
            let (field, value) = field_and_value(agent, run, step, &[(field, value.clone())], effort).await?;
            fields::set(agent, run, field, &[value], false).await?;
        }
        return Ok(());
    }
    let (field, value) = field_and_value(agent, run, step, readings, effort).await?;
    fields::set(agent, run, field, &[value], false).await
}

/// Types before or after what a field holds. The recording moves the caret, and so holds none of the old text.
pub(crate) async fn extend(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    (field, value): (Pick, Given),
    at_start: bool,
    on_own_line: bool,
) -> Result<(), Failure> {
    let node = field.node();
    if !node.is_editable() {
        return Err(refused(format!("{} takes no typing", field.target)));
    }
    let has_lines = matches!(node.kind.as_str(), "textarea" | "editor");
    let breaks = on_own_line && has_lines && node.value.as_ref().is_some_and(|held| !held.is_empty());
    let gap = Template::literal(if breaks { "\n" } else { "" });
    let (key, parts) =
        if at_start { ("Control+Home", [value.written(), gap]) } else { ("Control+End", [gap, value.written()]) };
    agent.act(run, &field, Act::Press { head: key.into(), on: Some(field.target.clone()) }).await?;
    agent.act_blindly(run, Act::Type { head: Template::join(parts) }).await
}

/// Fills a field with what it holds, but for one piece. False, with nothing done, if it does not hold that once.
pub(crate) async fn substitute(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    field: &Description,
    old: &str,
    new: &str,
) -> Result<bool, Failure> {
    let Ok(field) = pick::pick(agent, run, std::slice::from_ref(field), Want::Field, Effort::Glance).await else {
        return Ok(false);
    };
    let held = field.node().value.clone().unwrap_or_default();
    // The rest is written into the recording.
    let is_private = field.node().kind == "password" || run.redact(&held) != held;
    let parts: Vec<&str> = held.split(old).collect();
    let ([before, after], false) = (parts.as_slice(), is_private || old.is_empty()) else { return Ok(false) };
    let with =
        Template::join([Template::literal(before), values::template(new, &run.memory), Template::literal(after)]);
    agent.act(run, &field, Act::Fill { head: field.target.clone(), with }).await.map(|()| true)
}

/// By the reading whose field is on the page.
pub(crate) async fn field_and_value(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    step: &Step,
    readings: &[(Description, Value)],
    effort: Effort,
) -> Result<(Pick, Given), Failure> {
    let (vague, definite): (Vec<_>, Vec<_>) =
        readings.iter().partition(|(field, value)| only_describes(field, value, &run.memory));
    let given = |(field, value): &(Description, Value)| {
        let given = Given::of(value, step, &run.memory)?;
        Some((field.clone(), if matches!(value, Value::Bare(_)) { given.without_unit() } else { given }))
    };
    let (fields, mut values): (Vec<_>, Vec<_>) = definite.into_iter().filter_map(given).unzip();
    if values.is_empty() && !vague.is_empty() && step.table.is_none() && effort > Effort::Glance {
        let message = "the step describes a value but does not give one, and retake never makes one up";
        let next = Some("put the value in the step, in quotes".into());
        return Err(Failure { next, ..Failure::new(FailureKind::Ambiguous, message) });
    } else if values.is_empty() || step.table.is_some() {
        return Err(refused("the step gives no value to type"));
    }
    let field = pick::pick(agent, run, &fields, Want::Field, effort).await?;
    let value = values.swap_remove(field.reading);
    Ok((field, value))
}

/// "a valid email", "200 characters" and the "password" of "I enter password" tell of a value, and give none.
fn only_describes(field: &Description, value: &Value, memory: &Memory) -> bool {
    let Value::Bare(words) = value else { return false };
    let tokens = tokenize(words);
    let has_article = tokens.len() > 1 && tokens[0].is("a an some my his her their our the any");
    let plain: Vec<_> = tokens.iter().filter(|token| !token.is_capitalised()).collect();
    let has_adjective =
        list("describing").find(&tokens).is_some() || plain.iter().any(|word| list("measuring").has(word));
    let names_a_field = field.is_empty()
        && tokens.iter().any(|word| list("field").has(word))
        && !tokens.iter().any(|word| word.is_literal());
    let is_known = values::remembered(words, memory).is_some() || Day::parse(words).is_some();
    (has_article || has_adjective || names_a_field) && !is_known
}
