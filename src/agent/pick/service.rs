//! Picks a control where rules cannot: by meaning, or by a configured service.

use super::meaning;
use crate::{
    agent::{
        Agent, Closeness,
        guard::{Guard, Risk},
        view::rank::Scored,
    },
    decide::{Form, Inquiry, Question, Topic},
    event::Failure,
    page::Snapshot,
    replay::ScenarioRun,
};

/// How many controls a service is asked about.
const SHORTLIST: usize = 12;

pub(crate) async fn by_meaning(
    agent: &mut Agent<'_>,
    run: &ScenarioRun<'_>,
    page: &Snapshot,
    words: &str,
    eligible: &[Scored],
) -> Result<Option<(Scored, String)>, Failure> {
    let (view, guard) = (agent.view(page, run), Guard(&run.worker.config.guard));
    let (pool, closeness) = meaning::by_meaning(&view, &agent.deciders, guard, words, eligible).await?;
    if closeness.is_some_and(|it| it.reaches(Closeness::ENOUGH)) {
        return Ok(Some((pool[0].clone(), "embedded".into())));
    }
    let options: Vec<usize> = pool.iter().take(SHORTLIST).map(|one| one.at).collect();
    let chosen = by_service(agent, run, page, words, &options).await?;
    Ok(chosen.map(|(n, tier)| (pool[n].clone(), tier)))
}

/// Which of these controls a configured service picks, if it is sure, and sure that it is harmless.
pub(crate) async fn by_service(
    agent: &Agent<'_>,
    run: &ScenarioRun<'_>,
    page: &Snapshot,
    words: &str,
    options: &[usize],
) -> Result<Option<(usize, String)>, Failure> {
    if !agent.deciders.has_services() || options.is_empty() {
        return Ok(None);
    }
    let question = |topic, instructions: &str, subject: String, form| Question {
        topic,
        instructions: instructions.into(),
        subject,
        form,
    };
    let inquiry = |questions| Inquiry { step: agent.context.said.clone(), page: page.outline(), questions };
    let labels = options.iter().map(|&at| page.label(at)).chain(["none of these".into()]).collect();
    let next = question(
        Topic::Next,
        "Which control should be used next to carry out the step?",
        words.into(),
        Form::Choice(labels),
    );
    let kinds = ["an ordinary page of the app", "a captcha", "a server's error page"].map(String::from).into();
    let kind = question(Topic::PageKind, "What kind of page is this?", page.title.clone(), Form::Choice(kinds));
    let answers = agent.deciders.ask_services(&inquiry(vec![next, kind])).await?;
    let (answer, is_a_dead_end) = (&answers[0], answers[1].sure && answers[1].best() > 0);
    let Some(&at) = options.get(answer.best()).filter(|_| answer.sure && !is_a_dead_end) else { return Ok(None) };
    let risky = question(
        Topic::Destructive,
        "Would using this control destroy something for good?",
        page.label(at),
        Form::YesNo,
    );
    let raised =
        agent.deciders.ask_services(&inquiry(vec![risky])).await?[0].yes() >= agent.deciders.thresholds().destructive;
    let objection = Guard(&run.worker.config.guard).objection(
        page,
        at,
        if raised { Risk::Destructive } else { Risk::Safe },
        &agent.permission,
    );
    Ok(objection.is_none().then(|| (answer.best(), answer.tier.clone())))
}
