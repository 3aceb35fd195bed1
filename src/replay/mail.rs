//! Follows the link in an email, or enters its code. A recording holds only the variable's name.

use super::{Entry, ScenarioRun, act, run::timed};
use crate::{
    event::{Failure, FailureKind},
    page::{Act, Finder, Part, Snapshot, SnapshotOptions, Target, Template, WaitUntil, Wording, text},
    project::app::{MailStep, Wanted},
};

pub(super) async fn read_email(run: &mut ScenarioRun<'_>, step: &MailStep) -> Result<(), Failure> {
    run.settle(WaitUntil::Full).await?;
    timed(&mut run.times.app, "read the email", run.worker.app.read_email(step, &mut run.emails, &mut run.memory))
        .await?;
    run.journal.push(Entry::Mail(step.clone()));
    Ok(())
}

/// Uses what was read, where nothing is recorded yet.
pub(super) async fn use_email(run: &mut ScenarioRun<'_>, wanted: &Wanted) -> Result<(), Failure> {
    let value = Template::slot(&format!("${}", wanted.variable()));
    let act = match wanted {
        Wanted::Link { .. } => Act::Open { head: value },
        Wanted::Code { field } => {
            let page = run.observe(&SnapshotOptions::default()).await?;
            let at = code_field(&page, field.as_deref())?;
            let described =
                Finder::usable(&page, &run.memory).describe(at, None, Wording { memory: &run.memory, said: "" });
            let plain = || Target::from(Part::named(&page.nodes[at].role, Template::literal(&page.nodes[at].name)));
            Act::Fill { head: described.unwrap_or_else(plain), with: value }
        }
    };
    act::perform(run, &act.into()).await
}

/// The field with this label; or else the only field, the first of a row of one-digit boxes, or the only one for a code.
fn code_field(page: &Snapshot, label: Option<&str>) -> Result<usize, Failure> {
    let all: Vec<usize> = page.all(0, |node| node.is_editable() && node.is_reachable()).collect();
    let those = |test: &dyn Fn(usize) -> bool| all.iter().copied().filter(|&at| test(at)).collect::<Vec<_>>();
    let name = |at: usize| text::fold(text::bare(&page.nodes[at].name));
    let boxes = those(&|at| page.nodes[at].takes_one_character());
    let choices = match label {
        Some(label) => vec![those(&|at| name(at) == text::fold(text::bare(label)))],
        None => vec![
            boxes.into_iter().take(1).collect(),
            those(&|at| ["code", "passcode", "pin", "otp"].into_iter().any(|word| text::mentions(&name(at), word))),
            those(&|at| !page.is_chrome(at)),
        ],
    };
    match choices.into_iter().find(|found| !found.is_empty()).as_deref() {
        Some(&[only]) => Ok(only),
        _ => Err(Failure {
            found: all.iter().take(8).map(|&at| page.label(at)).collect(),
            next: Some("name the field, as in: I enter the code from the email into \"Code\"".into()),
            ..Failure::new(FailureKind::Missing, "no one field is clearly for the code")
        }),
    }
}
