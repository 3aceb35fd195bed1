//! The report: the verdict, the two requests side by side, and the evidence of every trial.

use serde_json::Value;

use super::{
    Ending, Findings, Trial, Verdict,
    compare::Difference,
    evidence::Exchange,
    interpret::Role,
    ledger::{Record, Standing},
    money,
};
use crate::{
    event::Status,
    report::html::page::{Html, badge, el, facts, prose, table},
};

pub(super) fn content(findings: &Findings) -> Html {
    let banner = match findings.verdict {
        Verdict::RequestBoundary => "section.banner.failed",
        Verdict::Unresolved => "section.banner.proposed",
        Verdict::NotReproduced => "section.banner.passed",
    };
    let unknown = findings.unknown.iter().map(|line| el("li", prose(line))).collect::<Html>();
    let verdict = el("h3", findings.verdict.word()) + el("p", prose(&findings.summary));
    let minimal = findings.minimal_scenario.iter().map(|feature| {
        let causal = findings.causal_steps.iter().map(|step| ("Passes without", step));
        card("The minimal scenario", el("pre", feature) + facts(causal))
    });
    let instructions = findings.instructions.iter().map(|one| [(&one.instruction).into(), prose(&one.reply)]);
    let instructions =
        (instructions.len() > 0).then(|| card("Instructions", table(&["You said", "Result"], instructions)));
    let trials = findings.trials.iter().map(|one| trial(one, findings)).collect();
    el("p.muted", format!("{} · {}", findings.scenario, findings.location))
        + el(banner, verdict + el("p.muted", "Still unknown:") + el("ul.muted", unknown))
        + comparison(findings).unwrap_or_default()
        + minimal.chain(instructions).collect()
        + card("Trials", trials)
}

fn card(heading: &str, content: Html) -> Html {
    el("section.card", el("h2", heading) + content)
}

fn fold(summary: impl Into<Html>, content: Html) -> Html {
    el("details.fold", el("summary", summary) + content)
}

fn json(value: &Value) -> Html {
    el("pre", format!("{value:#}"))
}

fn outcome(trial: &Trial) -> Html {
    let status = match trial.outcome {
        Ending::Passed => Status::Passed,
        Ending::Failed => Status::Failed,
        Ending::Unresolved => Status::Proposed,
    };
    badge(status, trial.outcome.word())
}

/// The failing trial beside the control that says most, and then every field.
fn comparison(findings: &Findings) -> Option<Html> {
    let failing = findings.trial(findings.failing_trial?)?;
    let control = findings.differences.first().and_then(|row| findings.trial(row.control));
    let side = |trial: &Trial| {
        let sent = trial.submission().map(|sent| json(&sent.data)).unwrap_or_default();
        let heading = el("h2", Html::from(format!("Trial {} ", trial.number)) + outcome(trial));
        el("section.card", heading + sent + story(trial) + el("p.muted", prose(&format!("This is {}.", trial.title))))
    };
    let row = |row: &Difference| {
        let [failing, passing] = row.values();
        let mark = if row.qualifies { badge(Status::Failed, "qualifies") + " ".into() } else { Html::default() };
        let passing = el("code", passing) + el("span.muted", format!(" in trial {}", row.control));
        [el("code", &row.field), row.kind.word().into(), el("code", failing), passing, mark + prose(&row.reason)]
    };
    let fields = findings.request.as_ref().filter(|_| control.is_some()).map(|request| {
        let rows = findings.differences.iter().map(row);
        card(&format!("The fields of {request}"), table(&["Field", "Kind", "Failing", "Passing", "Why"], rows))
    });
    Some(
        el("div.columns", [failing].into_iter().chain(control).map(side).collect::<Html>())
            + fields.unwrap_or_default(),
    )
}

/// What was displayed, sent and saved.
fn story(trial: &Trial) -> Html {
    let noted = trial.noted.iter().map(|(name, value)| ("Displayed", format!("{value} ({name})")));
    let sent = trial.submission().map(|sent| ("Sent", format!("{}, by {}", request(sent), sent.action)));
    let amounts = |role, label| {
        let current =
            trial.records.iter().filter(move |one| one.fields.role == role && one.standing == Standing::Current);
        current.filter_map(move |one| Some((label, money::spell(one.amount_minor?))))
    };
    let rows = noted.chain(amounts(Role::Quote, "Quoted")).chain(sent).chain(amounts(Role::SavedRecord, "Saved"));
    facts(rows.chain([("Result", trial.reason.clone())]))
}

fn request(sent: &Exchange) -> String {
    let method = sent.signature.split(' ').next().unwrap_or_default();
    let answer = sent.status.map(|status| status.to_string()).or(sent.error.clone());
    format!("{method} {} → {}", sent.url, answer.as_deref().unwrap_or("no answer"))
}

fn trial(trial: &Trial, findings: &Findings) -> Html {
    let earlier = (trial.comparison != findings.comparison).then(|| badge(Status::Skipped, "an earlier question"));
    let summary = prose(&format!("{}. {} ", trial.number, trial.title)) + outcome(trial) + earlier.unwrap_or_default();
    let rows = trial.steps.iter().map(|seen| {
        let caused = trial.requests.iter().enumerate().filter(|(_, sent)| sent.step == seen.step);
        let caused = caused.map(|(at, sent)| exchange(sent, trial.records.iter().find(|one| one.request == at)));
        let actions = seen.actions.iter().map(|action| el("div.muted", el("code", action))).collect();
        [el("div", &seen.text) + actions, caused.collect(), fold(&seen.url, el("pre", &seen.page))]
    });
    let steps = table(&["Step", "Requests that it caused", "The page after it"], rows);
    let evidence = el("p.muted", format!("What it can show: {}.", trial.purpose)) + story(trial) + steps;
    el("details", el("summary", summary) + el("div.card", evidence))
}

fn exchange(sent: &Exchange, record: Option<&Record>) -> Html {
    let meaning = record.filter(|record| record.fields.role != Role::Unknown).map(|record| {
        let standing = match record.standing {
            Standing::Current => None,
            Standing::History => Some("history".into()),
            Standing::Late => Some("history, though it arrived late".into()),
        };
        let parts = [
            Some(record.fields.role.word().into()),
            record.identity.clone(),
            record.revision.map(|revision| format!("revision {revision}")),
            record.amount_minor.map(money::spell),
            record.quoted_minor.map(|quoted| format!("quoted at {}", money::spell(quoted))),
            standing,
        ];
        el("div", parts.into_iter().flatten().collect::<Vec<String>>().join(" · "))
    });
    let bodies = sent.body.iter().map(|body| el("pre", body)).chain(sent.response.iter().map(json));
    fold(request(sent), bodies.collect()) + meaning.unwrap_or_default()
}
