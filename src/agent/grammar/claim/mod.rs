//! Compiles a claim into typed checks.
//!
//! Each compiler takes the claims of one form. It chooses what to look at without regard to whether
//! the claim then holds, so that a false claim cannot go looking for a reading that makes it true.

mod absence;
mod bound;
mod comparison;
mod control;
mod count;
mod evidence;
mod field;
mod figures;
mod judge;
mod labelled;
mod needs;
mod noted;
mod notices;
mod objection;
mod order;
mod paraphrase;
mod records;
mod regions;
mod response;
mod scope;
mod site;
mod state;
mod table;
mod tabs;
mod tally;
#[cfg(test)]
mod tests;
mod values;
mod whereabouts;
mod words;

use std::time::Instant;

use self::{bound::Bound, scope::Scope, words::is_filler};
use super::{gesture, goal};
use crate::{
    agent::{Agent, Context, View},
    decide::phrase::{Claim, Description, GoalClause, Intent, Token, list, respell, spell, tokenize},
    event::{Failure, FailureKind},
    page::{Check, Expect, Snapshot, SnapshotOptions, Template, text},
    project::suite::{Step, StepKind},
    replay::{ScenarioRun, expect},
};

/// What a compiler makes of a claim.
#[derive(Debug)]
enum Draft {
    Checks(Vec<Expect>),
    /// Code could not account for every word. Each excerpt supports the claim if a judge says so.
    Doubtful(Vec<Excerpt>),
    /// The page does not say what the claim says.
    Untrue(String),
    /// It is not clear what to check.
    Unclear(String),
}

#[derive(Debug)]
struct Excerpt {
    text: String,
    checks: Vec<Expect>,
}

impl From<Expect> for Draft {
    fn from(expect: Expect) -> Self {
        Self::Checks(vec![expect])
    }
}

impl Draft {
    /// The checks of all, or else the first that has none.
    fn all(drafts: impl IntoIterator<Item = Self>) -> Self {
        let mut checks = Vec::new();
        for draft in drafts {
            match draft {
                Self::Checks(more) => checks.extend(more),
                other => return other,
            }
        }
        Self::Checks(checks)
    }

    /// The same, with a check that must hold first.
    fn given(mut self, premise: Expect) -> Self {
        match &mut self {
            Self::Checks(checks) => checks.insert(0, premise),
            Self::Doubtful(excerpts) => {
                excerpts.iter_mut().for_each(|excerpt| excerpt.checks.insert(0, premise.clone()))
            }
            Self::Untrue(_) | Self::Unclear(_) => {}
        }
        self
    }
}

/// One claim, and the page that it is about.
#[derive(Clone, Copy)]
struct ClaimContext<'a, 'p> {
    view: &'a View<'p>,
    page: &'a Snapshot,
    claim: &'a Claim,
    step: &'a Step,
    /// What was shown for a moment since the last action.
    passing: &'a [String],
    /// The path that the configuration has for a page, by its description.
    address: &'a dyn Fn(&Description) -> Option<Template>,
    /// What the tab that the claim names shows.
    panel: Option<&'a Scope>,
}

impl ClaimContext<'_, '_> {
    fn compile(&self) -> Draft {
        let compilers: [fn(&ClaimContext) -> Option<Draft>; 32] = [
            labelled::with_ordinal_label,
            |context| context.qualified(),
            tabs::on_a_tab,
            response::response,
            table::table,
            |context| context.bounded(),
            whereabouts::session,
            whereabouts::whereabouts,
            order::sorted,
            order::order,
            labelled::answered,
            state::the_chosen_one,
            state::state,
            regions::complaint,
            regions::told_of_a_field,
            field::options,
            field::field,
            records::how_often,
            records::each,
            order::ranked,
            records::only,
            control::ability,
            control::control,
            notices::notice,
            regions::titled_dialog,
            regions::region,
            table::columns,
            count::count,
            table::in_a_column,
            labelled::labelled,
            labelled::in_its_field,
            absence::deleted,
        ];
        let general = || if self.claim.negated { absence::absence(self) } else { evidence::evidence(self) };
        match compilers.into_iter().find_map(|compiler| compiler(self)).unwrap_or_else(general) {
            Draft::Checks(checks) if checks.is_empty() => Draft::Unclear("it names nothing to look for".into()),
            draft => draft,
        }
    }

    /// Words that most compilers would read past: an exception, an inner denial, a superlative.
    fn qualified(&self) -> Option<Draft> {
        let claim = self.claim;
        let unclear = || Draft::Unclear("say what is so in one step, and what is not in another".into());
        let superlative = list("superlative").find(&claim.subject).map(|found| spell(&claim.subject[found]));
        // `"Tea" has a badge`
        let is_vague = claim.rest.first().is_some_and(|first| first.is("a an")) && claim.rest.iter().all(is_filler);
        if claim.reported || Bound::of(claim).is_some() {
            None
        } else if superlative.is_some_and(|words| !text::mentions(&self.page.text(0), &words)) {
            Some(Draft::Unclear("say which row is meant, by its place or its text".into()))
        } else if is_vague && !claim.subject.is_empty() && self.step.doc_string.is_none() && self.step.table.is_none() {
            Some(Draft::Unclear("quote what it shows".into()))
        } else if list("exception").find(&claim.body()).is_some() || claim.negated && claim.denies_within() {
            Some(unclear())
        } else {
            claim.denies_within().then(|| whereabouts::whereabouts(self).unwrap_or_else(|| evidence::evidence(self)))
        }
    }

    /// "more than", "at least" and the like can only be said of a count or of a labelled amount.
    fn bounded(&self) -> Option<Draft> {
        let bound = Bound::of(self.claim)?;
        let draft = count::count(self)
            .or_else(|| labelled::amount(self, &bound))
            .filter(|_| !self.claim.says("all every each"));
        Some(draft.unwrap_or_else(|| Draft::Unclear("name a list, or the label of a number".into())))
    }

    /// Compiles the same claim in other words.
    fn reworded<T>(&self, subject: Vec<Token>, rest: Vec<Token>, compile: impl FnOnce(&ClaimContext) -> T) -> T {
        compile(&ClaimContext { claim: &Claim { subject, rest, ..self.claim.clone() }, ..*self })
    }

    /// Text from the step, with secrets and remembered values by name.
    fn exact(&self, text: &str) -> Template {
        self.view.wording().exact(text)
    }
}

/// "that text" is the last doc string, which must then be shown.
fn with_that_text(mut tokens: Vec<Token>, run: &ScenarioRun<'_>) -> Vec<Token> {
    let written = run.scenario.steps.iter().take(run.step).rev().find_map(|step| step.doc_string.as_ref());
    let at = tokens.windows(2).position(|pair| pair[0].is("that") && pair[1].is("text content"));
    if let Some((written, at)) = written.zip(at) {
        tokens.splice(at..at + 2, Description::label(&text::squeeze(written)).0);
    }
    tokens
}

pub(crate) async fn claim(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    step: &Step,
    tokens: &[Token],
) -> Result<(), Failure> {
    let tokens = with_that_text(agent.context.complete(tokens), run);
    let page = agent.look(run, SnapshotOptions::default()).await?;
    let tokens = values::with_quotes(
        &tokens,
        &[Some(&page), agent.context.before.as_ref()].into_iter().flatten().collect::<Vec<_>>(),
    );
    if step.kind == StepKind::Context
        && let Some(goal) = goal_for(&Claim::parse(&tokens), step)
    {
        if claims(agent, run, step, &tokens, false).await.is_ok() {
            return Ok(());
        }
        agent.permission.said = respell(&goal.tokens);
        let place = Description::new(&goal.tokens[1..]);
        match gesture::address_of(run, &place).filter(|_| goal.intent == Intent::Open) {
            Some(head) => {
                agent.act_blindly(run, crate::page::Act::Open { head }).await?;
                if was_sent_on(agent, run).await? {
                    return Ok(());
                }
            }
            None => goal::pursue(agent, run, step, &goal, &[]).await.map_err(|failure| Failure {
                message: format!("this is not so, and could not be brought about: {}", failure.message),
                ..failure
            })?,
        }
    }
    claims(agent, run, step, &tokens, true).await
}

/// Whether the address that was just opened is another name for a page, and has not turned the person away.
async fn was_sent_on(agent: &mut Agent<'_>, run: &mut ScenarioRun<'_>) -> Result<bool, Failure> {
    let (page, activity) = (agent.look(run, SnapshotOptions::default()).await?, run.driver().activity().await);
    let mut loads = activity.requests.iter().filter(|request| request.top && request.input == activity.inputs);
    let is_redirected = loads.any(|request| matches!(request.status, Some(300..400)));
    Ok(is_redirected && page.status.is_some_and(|status| status < 400) && !page.asks_to_sign_in())
}

/// Notes the checks only once all of them hold.
async fn claims(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    step: &Step,
    tokens: &[Token],
    wait: bool,
) -> Result<(), Failure> {
    let deadline = Instant::now() + if wait { run.patience } else { std::time::Duration::ZERO };
    let mut checks = Vec::new();
    for part in Claim::split(tokens) {
        checks.extend(one_claim(agent, run, step, &part, deadline).await?);
    }
    expect::all_checked(run, checks).await?;
    Ok(())
}

async fn one_claim(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    step: &Step,
    tokens: &[Token],
    deadline: Instant,
) -> Result<Vec<Check>, Failure> {
    let selector = crate::agent::pick::selector(&[Description::new(tokens)]).map(|found| found.1);
    loop {
        let page =
            agent.look(run, SnapshotOptions { selector: selector.clone(), ..SnapshotOptions::default() }).await?;
        let since = Instant::now();
        let activity = run.driver().activity().await;
        let alerts = activity.alerts.iter().filter(|alert| alert.0 >= activity.inputs).map(|alert| alert.1.clone());
        let passing: Vec<String> = page.flashes.iter().cloned().chain(alerts).collect();
        let tokens = &scope::with_owner(tokens, &agent.view(&page, run));
        let known = values::resolve(tokens, &page, &run.memory, &agent.context);
        let claim = Claim::parse(&known.tokens);
        let view = View::new(&page, &known.context, &known.memory);
        let lines = judge::likely_lines(&view, &claim);
        let address = |place: &Description| gesture::address_of(run, place);
        let draft = ClaimContext {
            view: &view,
            page: &page,
            claim: &claim,
            step,
            passing: &passing,
            address: &address,
            panel: None,
        }
        .compile();
        run.times.decide += since.elapsed().as_secs_f64() * 1000.0;
        if let Draft::Checks(checks) = &draft {
            checks.iter().for_each(|check| tracing::debug!("read as {}", run.redact(&check.to_string())));
        }
        let is_paraphrased = matches!(draft, Draft::Doubtful(_));
        let (kind, why) = match draft {
            Draft::Checks(checks) => match first_unmet(run, &checks, &page).await? {
                None => return Ok(checks.into_iter().map(Check::from).collect()),
                Some(_) if run.wait(deadline).await => continue,
                Some(failure) => return Err(failure),
            },
            Draft::Doubtful(excerpts) => match judge::judge(agent, run, &page, &claim, excerpts).await? {
                Some(checks) => return Ok(checks),
                None => (FailureKind::Refused, "the page does not say this in the step's words".into()),
            },
            Draft::Untrue(why) => (FailureKind::Check, why),
            Draft::Unclear(why) => (FailureKind::Refused, format!("could not tell what to check: {why}")),
        };
        if run.wait(deadline).await {
            continue;
        }
        run.blamed = lines.iter().take(4).map(|line| page.nodes[line.0].handle()).collect();
        let found: Vec<String> =
            lines.iter().take(4).map(|line| format!("\"{}\"", text::shorten(&page.line_from(line.0), 140))).collect();
        let next = found
            .first()
            .filter(|_| is_paraphrased)
            .map(|line| format!("quote the page's own words, as in: I see {line}"));
        return Err(Failure {
            found,
            next,
            looked_for: Some(format!("{}, on {}", respell(tokens), run.address(&page))),
            ..Failure::new(kind, why)
        });
    }
}

async fn first_unmet(
    run: &mut ScenarioRun<'_>,
    checks: &[Expect],
    page: &Snapshot,
) -> Result<Option<Failure>, Failure> {
    for check in checks {
        let check = &check.clone().into();
        if let Err(unmet) = expect::verify(run, check, page).await? {
            return Ok(Some(expect::unmet(run, check, page, unmet)));
        }
    }
    Ok(None)
}

impl Context {
    /// `"B" is not`, after `"A" is listed`, as `"B" is not listed`.
    fn complete(&self, tokens: &[Token]) -> Vec<Token> {
        let tokens = crate::decide::phrase::trim(tokens, |token| token.is("."));
        if let Some(there) = crate::decide::phrase::being_there(tokens) {
            return there;
        }
        let elliptic = tokens.last().is_some_and(|last| last.is("not too")) && tokens.len() > 2;
        let earlier = self.last_claim.as_deref().filter(|_| elliptic).map(|text| Claim::parse(&tokenize(text)));
        match earlier.filter(|earlier| earlier.subject.iter().any(Token::is_quoted)) {
            Some(earlier) => [tokens, &earlier.predicate()].concat(),
            None => tokens.to_vec(),
        }
    }
}

/// What would make a claim under Given true.
fn goal_for(claim: &Claim, step: &Step) -> Option<GoalClause> {
    let goal = |verb: &str, words: &[Token]| GoalClause::parse(&[tokenize(verb).as_slice(), words].concat(), false);
    let names_things = !claim.mentions().is_empty() || step.table.is_some();
    let holds = claim.verb_is("have hold contain includ exist list") || claim.says("there exists exist");
    if list("intent.sign-in").find(&claim.rest).is_some() && claim.negated {
        Some(goal("sign out", &[]))
    } else if claim.negated {
        None
    } else if claim.personal
        && claim.rest.first().is_some_and(|first| first.is("on at in"))
        && claim.verb.as_ref().is_some_and(|verb| verb.is("am is are"))
    {
        Some(goal("open", &claim.rest[1..]))
    } else if claim.rest.last().is_some_and(|last| last.is("open opened"))
        && claim.subject.last().is_some_and(|last| last.is("page screen"))
    {
        Some(goal("open", &claim.subject))
    } else if ["state.done", "state.checked"].iter().any(|name| list(name).find(&claim.rest).is_some())
        && !claim.subject.is_empty()
    {
        Some(goal("complete", &claim.subject))
    } else if holds && names_things && (step.table.is_some() || claim.mentions().iter().any(|mention| mention.quoted)) {
        Some(goal("add", if claim.rest.is_empty() { &claim.subject } else { &claim.rest }))
    } else {
        None
    }
}
