//! Repairs the checks of one claim. It never drops or widens one, nor changes what the claim states.

use std::collections::HashSet;

use super::{
    explain::requoted,
    healer::Healer,
    likeness::{AKIN, kinship, numbers},
    reason::{Reason, is_fatal},
    redo::done,
    reword::successor,
};
use crate::{
    event::{Failure, FailureKind},
    page::{Check, Expect, Finder, Look, Memory, Snapshot, Target, Template, text},
    phrase::{self, Clause, best_kin},
    recording::{Change, RecordedStep},
    replay::Take,
    suite::{Step, StepKind},
};

impl Healer<'_> {
    pub async fn checks(&mut self, take: &mut Take<'_>, step: &Step, recorded: &RecordedStep) -> Result<(), Failure> {
        let mut broken: Vec<(&Check, Failure)> = Vec::new();
        for check in &recorded.checks {
            take.patience = if broken.is_empty() { self.patience(take) } else { std::time::Duration::ZERO };
            let held = take.expect(check).await;
            take.patience = take.studio.config.timeouts.step;
            let Err(failure) = held else { continue };
            if failure.kind != FailureKind::Check {
                return Err(failure);
            }
            let about_dialog =
                check.expect.target().is_some_and(|it| it.parts().any(|part| part.role.ends_with("dialog")));
            if broken.is_empty() && !check.expect.is_absence() && !about_dialog && self.confirm(take).await? {
                take.expect(check)
                    .await
                    .map_err(|failure| Reason::Bug.because(failure, "not after confirming either"))?;
                continue;
            }
            let page = self.agent.look(take, Look::default()).await?;
            if let Some(reason) = verdict(&check.expect, &page, &take.memory, &self.agent.context.said) {
                return Err(self.refuse(take, step, check, reason, failure));
            }
            broken.push((check, failure));
        }
        if broken.is_empty() { Ok(()) } else { self.recompile(take, step, broken).await }
    }

    /// The checks that the step's claims compile to now, without those that have held as recorded.
    async fn compile(&mut self, take: &mut Take<'_>, step: &Step) -> Result<Option<Vec<Check>>, Failure> {
        let (from, context) = (take.journal.len(), self.agent.context.clone());
        let held = done(&take.journal[self.from..]).1;
        take.patience /= 5;
        let mut compiled = Ok(());
        for claim in claims(step) {
            compiled = compiled.and(self.agent.step(take, &claim).await);
        }
        take.patience = take.studio.config.timeouts.step;
        self.agent.context = context;
        let (actions, mut new) = done(&take.journal[from..]);
        if !actions.is_empty() {
            return Err(Reason::Bug.given(Failure::new(FailureKind::Check, "the claim holds only after more actions")));
        }
        take.journal.truncate(from);
        take.report.checks.truncate(take.report.checks.len().saturating_sub(new.len()));
        match compiled {
            Err(own) if is_fatal(&own) => Err(own),
            Ok(()) if !new.is_empty() => {
                new.retain(|check| !held.contains(check));
                Ok(Some(new))
            }
            _ => Ok(None),
        }
    }

    async fn recompile(
        &mut self,
        take: &mut Take<'_>,
        step: &Step,
        broken: Vec<(&Check, Failure)>,
    ) -> Result<(), Failure> {
        let ((first, failure), said) = (broken[0].clone(), self.agent.context.said.clone());
        let (new, grounds) = match self.compile(take, step).await? {
            Some(new) => (new, "the claim's own words hold as"),
            None => {
                let quoted = literals(&first.expect).iter().any(|literal| is_quoted(&said, literal));
                let page = self.agent.look(take, Look::default()).await?;
                let message = successor(&self.agent.view(&page, take), &first.expect);
                let Some(check) = message.filter(|_| self.changes_state && !quoted && broken.len() == 1) else {
                    let reason = if quoted { Reason::Stated } else { Reason::Bug };
                    return Err(self.refuse(take, step, first, reason, failure));
                };
                (vec![check], "the app's state bears out the one message in its place")
            }
        };
        let mut change = Change::default();
        for (old, failure) in &broken {
            let Some(heir) = new.iter().find(|new| succeeds(&old.expect, &new.expect, &said)) else {
                let instead: Vec<String> = new.iter().map(Check::to_string).collect();
                return Err(Reason::Widens.because(failure.clone(), format!("it would be: {}", instead.join(", "))));
            };
            change.why.push(format!("{}, but {grounds}: {heir}", failure.message));
            caution(&mut change, old, heir);
        }
        if new.len() < broken.len() {
            return Err(Reason::Widens.because(failure, "it would have fewer checks"));
        }
        change.why.push("every string and number that the step states is still checked".into());
        change.cautions.dedup();
        new.into_iter().for_each(|check| take.checked(check));
        self.repaired(change, false);
        self.photograph(take, &Snapshot::default(), &[]).await;
        Ok(())
    }

    /// A refusal, with the edit to the step that would make it true where one is in sight.
    fn refuse(&self, take: &Take<'_>, step: &Step, check: &Check, reason: Reason, failure: Failure) -> Failure {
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
        let record = format!("retake record {}", take.scenario.location());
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
        clauses => clauses
            .iter()
            .filter_map(|clause| if let Clause::Claim(tokens) = clause { Some(phrase::respell(tokens)) } else { None })
            .map(as_outcome)
            .collect(),
    }
}

fn is_quoted(said: &str, literal: &str) -> bool {
    phrase::tokenize(said).iter().any(|token| token.is_quoted() && text::fold(&token.text) == text::fold(literal))
}

/// The texts and counts that a check expects, leaving out those that say where to look.
fn literals(expect: &Expect) -> Vec<String> {
    let counts = |counts: &[&Option<usize>]| counts.iter().filter_map(|n| n.map(|n| n.to_string())).collect();
    let templates: Vec<&Template> = match expect {
        Expect::Text { head, .. }
        | Expect::NoText { head, .. }
        | Expect::Url { head }
        | Expect::NotUrl { head }
        | Expect::Title { head } => vec![head],
        Expect::Shows { head } | Expect::Absent { head } => head.part.names.iter().chain(&head.part.with).collect(),
        Expect::Value { is, is_not, contains, .. } => [is, is_not, contains].into_iter().flatten().collect(),
        Expect::Labelled { is, is_not, .. } => [is, is_not].into_iter().flatten().collect(),
        Expect::Count { is, at_least, at_most, .. } => return counts(&[is, at_least, at_most]),
        Expect::Rows { head, .. } => head.iter().flatten().collect(),
        Expect::Order { head, .. } => head.iter().collect(),
        Expect::Download { head, contains } => std::iter::once(head).chain(contains).collect(),
        _ => Vec::new(),
    };
    templates.into_iter().map(|template| template.source().to_owned()).collect()
}

/// Why a failed check is not to be repaired: it found what it is about, and that is not as claimed.
pub(super) fn verdict(expect: &Expect, page: &Snapshot, memory: &Memory, said: &str) -> Option<Reason> {
    let finder = Finder::visible(page, memory);
    let found = |target: &Target| finder.all(target).unwrap_or_default();
    let stated = literals(expect).iter().any(|it| is_quoted(said, it) || !numbers(it).is_empty() || it.contains('{'));
    let differs = |there: bool| (there && stated).then_some(Reason::Stated);
    if expect.target().is_some_and(|target| target.selector().is_some()) {
        return Some(Reason::Selector);
    }
    if page.status >= Some(500) {
        return Some(Reason::Bug);
    }
    match expect {
        Expect::NoText { scope, .. } => {
            scope.as_ref().is_none_or(|it| !found(it).is_empty()).then_some(Reason::Absence)
        }
        Expect::Absent { head } | Expect::Count { head, is: Some(0), .. } => {
            (!found(head).is_empty()).then_some(Reason::Absence)
        }
        Expect::State { head, .. } => (!found(head).is_empty()).then_some(Reason::Bug),
        Expect::Count { head: records, .. } | Expect::Rows { of: records, .. } => {
            // Matches in several lists may mean that the page has gained a list.
            let lists: HashSet<_> = found(records).into_iter().map(|at| page.nodes[at].parent).collect();
            (lists.len() == 1).then_some(Reason::Stated)
        }
        Expect::Value { head, .. } => differs(found(head).len() == 1),
        Expect::Labelled { head, scope, .. } => {
            let (label, scopes) = (head.pattern(memory).ok()?, scope.as_ref().map_or(vec![0], found));
            differs(scopes.iter().any(|&at| !page.labelled(at, &label).is_empty()))
        }
        Expect::Text { head, scope } => {
            // The same words around another number.
            let any_number = crate::page::Wording { said: "", memory }.loose(&head.expand(memory).ok()?);
            let (pattern, exact) = (any_number.pattern(memory).ok()?, head.pattern(memory).ok()?);
            let texts = scope.as_ref().map_or(vec![0], found).into_iter().map(|at| page.text(at));
            differs(texts.into_iter().any(|shown| pattern.is_said_in(&shown) && !exact.is_said_in(&shown)))
        }
        Expect::Order { scope, .. } => scope.as_ref().is_none_or(|it| !found(it).is_empty()).then_some(Reason::Bug),
        Expect::Url { .. } | Expect::Title { .. } | Expect::Download { .. } => differs(true),
        Expect::Shows { .. } => None,
        _ => Some(Reason::Bug),
    }
}

/// Whether `new` asks at least as much as `old` did, and keeps all that the step states.
pub(super) fn succeeds(old: &Expect, new: &Expect, said: &str) -> bool {
    use Expect::{Count, Labelled, NoText, Rows, Shows, State, Text, Title, Url, Value};
    let as_strict = match (old, new) {
        (Rows { only, ordered, .. }, Rows { only: now_only, ordered: now_ordered, .. }) => {
            only <= now_only && ordered <= now_ordered
        }
        (State { all, .. }, State { all: now_all, .. }) => all <= now_all,
        (NoText { gone, .. }, NoText { gone: now_gone, .. }) => gone >= now_gone,
        (Count { is, at_least, at_most, .. }, Count { is: a, at_least: b, at_most: c, .. }) => {
            (is, at_least, at_most) == (a, b, c)
        }
        (Text { .. } | Shows { .. }, Text { .. } | Shows { .. } | Labelled { .. } | Value { .. } | Rows { .. })
        | (Labelled { .. } | Value { .. }, Labelled { .. } | Value { .. })
        | (Title { .. } | Url { .. }, Title { .. } | Url { .. }) => true,
        _ => std::mem::discriminant(old) == std::mem::discriminant(new),
    };
    let is_labelled = matches!(new, Labelled { .. }) && !matches!(old, Labelled { .. });
    let as_narrow = old.target().is_none() || new.target().is_some() || is_labelled;
    let (was, is) = (old.to_string(), new.to_string());
    let figures: Vec<String> = literals(new).iter().flat_map(|literal| numbers(literal)).collect();
    let keeps_numbers =
        literals(old).iter().flat_map(|literal| numbers(literal)).all(|it| best_kin(&it, &figures) >= 1.0);
    let mentions = phrase::mentions(&phrase::tokenize(said), 1);
    let keeps_strings = mentions.iter().all(|it| !text::mentions(&was, &it.text) || text::mentions(&is, &it.text));
    as_strict && as_narrow && keeps_numbers && keeps_strings
}
