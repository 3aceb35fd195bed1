//! Repairs the checks of one claim. It never drops or widens one, nor changes what the claim states.

use super::{
    account::StateCheck,
    explain::requoted,
    healer::Healer,
    likeness::{AKIN, kinship, numbers},
    reason::{Reason, is_fatal},
    reword::successor,
    strictness::{heirs, is_quoted, literals, verdict},
};
use crate::{
    agent::turns,
    decide::phrase::{self, Clause},
    event::{Failure, FailureKind},
    page::{Check, Expect, Snapshot, SnapshotOptions, text},
    project::suite::{Step, StepKind},
    recording::{Change, RecordedStep},
    replay::{ScenarioRun, expect},
};

impl Healer<'_> {
    pub async fn checks(
        &mut self,
        run: &mut ScenarioRun<'_>,
        step: &Step,
        recorded: &RecordedStep,
    ) -> Result<(), Failure> {
        let mut broken: Vec<(&Check, Failure)> = Vec::new();
        for check in &recorded.checks {
            run.patience = if broken.is_empty() { self.patience(run) } else { std::time::Duration::ZERO };
            let held = expect::expect(run, check).await;
            run.patience = run.worker.config.timeouts.step;
            let Err(failure) = held else { continue };
            if failure.kind != FailureKind::Check {
                return Err(failure);
            }
            if check.anchor.is_some() && self.anchor_anew(run, check).await? {
                continue;
            }
            let about_dialog =
                check.expect.target().is_some_and(|it| it.parts().any(|part| part.role.ends_with("dialog")));
            if broken.is_empty() && !check.expect.is_absence() && !about_dialog && self.confirm(run).await? {
                expect::expect(run, check)
                    .await
                    .map_err(|failure| Reason::Bug.because(failure, "not after confirming either"))?;
                continue;
            }
            let page = self.agent.look(run, SnapshotOptions::default()).await?;
            if let Some(reason) = verdict(&check.expect, &page, &run.memory, &self.agent.context.said) {
                return Err(self.refuse(run, step, check, reason, failure));
            }
            broken.push((check, failure));
        }
        if broken.is_empty() { Ok(()) } else { self.recompile(run, step, broken).await }
    }

    /// Follows the heading by which an absence knows its page, if that has only been reworded.
    async fn anchor_anew(&mut self, run: &mut ScenarioRun<'_>, check: &Check) -> Result<bool, Failure> {
        let page = self.agent.look(run, SnapshotOptions::for_checks([check])).await?;
        let Some((old, new)) = check.anchor.as_ref().zip(expect::landmark(run, &page)) else { return Ok(false) };
        let moved = Check { anchor: Some(new.clone()), ..check.clone() };
        let is_akin = super::likeness::kinship(&old.part.name(), &new.part.name()) >= super::likeness::SYNONYMOUS;
        if *old == new || !is_akin || expect::verify(run, &moved, &page).await?.is_err() {
            return Ok(false);
        }
        let why = vec![format!("the page is now known by {new}, where it was {old}")];
        let cautions = vec!["make sure that this is the same page: anything is absent from another".into()];
        self.repaired(Change { why, cautions, ..Change::default() }, false);
        self.photograph(run, &page, &[]).await;
        expect::checked(run, moved, &page);
        Ok(true)
    }

    /// The checks that the step's claims compile to now, without those that have held as recorded.
    async fn compile(&mut self, run: &mut ScenarioRun<'_>, step: &Step) -> Result<Option<Vec<Check>>, Failure> {
        let (from, context) = (run.journal.len(), self.agent.context.clone());
        let held: Vec<Check> = run.checks_since(self.from).cloned().collect();
        run.patience /= 5;
        let mut compiled = Ok(());
        for claim in claims(step) {
            compiled = compiled.and(turns::step(&mut self.agent, run, &claim).await);
        }
        run.patience = run.worker.config.timeouts.step;
        self.agent.context = context;
        let mut new: Vec<Check> = run.checks_since(from).cloned().collect();
        if run.actions_since(from).next().is_some() {
            return Err(Reason::Bug.given(Failure::new(FailureKind::Check, "the claim holds only after more actions")));
        }
        run.journal.truncate(from);
        run.report.checks.truncate(run.report.checks.len().saturating_sub(new.len()));
        match compiled {
            Err(own) if is_fatal(&own) => Err(own),
            Ok(()) if !new.is_empty() => {
                new.retain(|check| !held.iter().any(|old| old.bare() == check.bare()));
                Ok(Some(new))
            }
            _ => Ok(None),
        }
    }

    async fn recompile(
        &mut self,
        run: &mut ScenarioRun<'_>,
        step: &Step,
        broken: Vec<(&Check, Failure)>,
    ) -> Result<(), Failure> {
        let ((first, failure), said) = (broken[0].clone(), self.agent.context.said.clone());
        let (new, grounds) = match self.compile(run, step).await? {
            Some(new) => (new, "the claim's own words hold as"),
            None => {
                let quoted = literals(&first.expect).iter().any(|literal| is_quoted(&said, literal));
                let page = self.agent.look(run, SnapshotOptions::default()).await?;
                let message = successor(&self.agent.view(&page, run), &first.expect);
                let may_reword = self.state_check == StateCheck::Watching && !quoted && broken.len() == 1;
                let Some(check) = message.filter(|_| may_reword) else {
                    let reason = if quoted { Reason::Stated } else { Reason::Bug };
                    return Err(self.refuse(run, step, first, reason, failure));
                };
                (vec![check], "the app's state supports the one message in its place")
            }
        };
        let mut change = Change::default();
        for ((old, failure), heir) in broken.iter().zip(heirs(broken.iter().map(|pair| pair.0), &new, &said)) {
            let Some(heir) = heir else {
                let instead: Vec<String> = new.iter().map(Check::to_string).collect();
                return Err(Reason::Widens.because(failure.clone(), format!("it would be: {}", instead.join(", "))));
            };
            change.why.push(format!("{}, but {grounds}: {heir}", failure.message));
            caution(&mut change, old, heir);
        }
        change.why.push("every string and number that the step states is still checked".into());
        change.cautions.dedup();
        expect::all_checked(run, new).await?;
        self.repaired(change, false);
        self.photograph(run, &Snapshot::default(), &[]).await;
        Ok(())
    }

    /// A refusal, with the edit to the step that would make it true where one is in sight.
    fn refuse(&self, run: &ScenarioRun<'_>, step: &Step, check: &Check, reason: Reason, failure: Failure) -> Failure {
        let renamed = self.repairs.iter().filter_map(|repair| repair.change.renamed.as_ref());
        let shown = match &check.expect {
            Expect::Text { head, .. } => {
                failure.found.first().map(|line| (head.plain(), line.trim_matches('"').into()))
            }
            _ => None,
        };
        let shown = shown.filter(|(old, new): &(String, String)| {
            kinship(old, new) >= AKIN || !numbers(old).is_empty() && numbers(old) == numbers(new)
        });
        let edit = renamed.chain(&shown).find_map(|(old, new)| requoted(step, old, new));
        let record = format!("retake record {}", run.scenario.argument());
        let next = (reason == Reason::Stated).then(|| match edit {
            Some(edit) => format!("if the page is right, edit the step to\n{edit}\nthen run\n{record}"),
            None => format!("if the page is right, correct the step, then run\n{record}"),
        });
        reason.given(Failure { next, ..failure })
    }
}

/// Tells the reviewer what to look at where `heir` takes the place of `old`.
fn caution(change: &mut Change, old: &Check, heir: &Check) {
    let (was, is) = (literals(&old.expect), literals(&heir.expect));
    let reworded = was.iter().any(|text| !is.iter().any(|own| text::fold(own) == text::fold(text)));
    // An absence that quotes the old words is blinded as it is by a renamed control.
    if let ([was], [is], true) = (&was[..], &is[..], reworded) {
        change.renamed.get_or_insert((was.clone(), is.clone()));
    }
    let counts = matches!(heir.expect, Expect::Count { .. } | Expect::Rows { .. });
    let cautions = [
        (reworded, "a result is reworded: see that it still means what the step says"),
        (heir.judged, "the new check is not in the step's own words"),
        (counts, "it looks at other records: see that they are the ones meant"),
    ];
    change.cautions.extend(cautions.into_iter().filter(|pair| pair.0).map(|pair| pair.1.into()));
}

/// The claims that a step makes, as steps that are checked and never brought about.
fn claims(step: &Step) -> Vec<Step> {
    let as_outcome = |text: String| Step { text, kind: StepKind::Outcome, ..step.clone() };
    match phrase::parse(&step.text, step.kind).as_slice() {
        [Clause::Claim(_)] => vec![as_outcome(step.text.clone())],
        [_] if step.kind == StepKind::Outcome => vec![step.clone()],
        clauses => clauses
            .iter()
            .filter_map(|clause| if let Clause::Claim(tokens) = clause { Some(phrase::respell(tokens)) } else { None })
            .map(as_outcome)
            .collect(),
    }
}
