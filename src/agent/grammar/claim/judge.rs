//! Where a claim is in other words than the page's, a service ties it to an excerpt.

use super::{Agent, Excerpt, View, first_unmet, words::is_filler};
use crate::{
    agent::view::collection,
    decide::{
        Form, Inquiry, Question, Topic,
        phrase::{Claim, best_kin, spell, terms},
    },
    event::{Candidate, Decision, Failure},
    page::{Check, Node, Snapshot, text},
    replay::ScenarioRun,
};

/// The first runs of the lines that might bear on a claim, the likeliest first, with their scores.
pub(super) fn likely_lines(view: &View, claim: &Claim) -> Vec<(usize, f32)> {
    let words: Vec<_> = claim.body().into_iter().filter(|token| !is_filler(token)).collect();
    let wanted = terms(&spell(&words));
    let score = |(at, line): (usize, String)| {
        let own = terms(&text::shorten(&line, 300));
        let shared = wanted.iter().map(|term| best_kin(term, &own)).sum::<f32>() / wanted.len().max(1) as f32;
        let telling = |node: &Node| node.is_dialog() || node.kind == "h1";
        let tells = collection::is_message(view, at)
            || view.page.enclosing(at, telling).is_some()
            || view.stayed() && view.is_fresh(at);
        (at, shared + if tells { 0.4 } else { 0.0 } - if view.is_chrome(at) { 0.6 } else { 0.0 })
    };
    let mut lines: Vec<(usize, f32)> = view.page.lines(0).into_iter().map(score).collect();
    lines.sort_by(|a, b| b.1.total_cmp(&a.1));
    lines
}

/// The checks of the first excerpt that a decider is sure supports the claim.
pub(super) async fn judge(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    page: &Snapshot,
    claim: &Claim,
    excerpts: Vec<Excerpt>,
) -> Result<Option<Vec<Check>>, Failure> {
    if !agent.deciders.has_services() {
        return Ok(None);
    }
    let said = if claim.reported { spell(&claim.rest) } else { spell(&claim.tokens) };
    let start = std::time::Instant::now();
    let mut decision = Decision { question: said.clone(), ..Decision::default() };
    let mut chosen = None;
    for excerpt in excerpts {
        let question = Question {
            topic: Topic::Verdict,
            instructions: "Does this text from the page show that the claim is true?".into(),
            subject: said.clone(),
            form: Form::YesNo,
        };
        let inquiry = Inquiry { step: said.clone(), page: excerpt.text.clone(), questions: vec![question] };
        let answer = agent.deciders.ask_services(&inquiry).await?.remove(0);
        decision.candidates.push(Candidate {
            label: excerpt.text.clone(),
            preference: answer.yes(),
            ..Candidate::default()
        });
        decision.tier = answer.tier.clone();
        if answer.sure && answer.yes() > 0.5 && first_unmet(run, &excerpt.checks, page).await?.is_none() {
            run.note(format!(
                "{} judged that \"{}\" supports \"{said}\", by a margin of {:.2}",
                answer.tier,
                text::shorten(&excerpt.text, 100),
                answer.margin()
            ));
            decision.chosen = Some(decision.candidates.len() - 1);
            chosen = Some(excerpt.checks.into_iter().map(|expect| Check { judged: true, ..expect.into() }).collect());
            break;
        }
    }
    decision.decide_ms = start.elapsed().as_secs_f64() * 1000.0;
    decision.total_ms = decision.decide_ms;
    decision.exchanges =
        agent.deciders.take_log().iter().filter_map(|exchange| serde_json::to_value(exchange).ok()).collect();
    if !decision.exchanges.is_empty() {
        run.decided(decision);
    }
    Ok(chosen)
}
