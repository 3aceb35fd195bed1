//! What a model may do in an exploration: put the probes in order, and give an opinion that decides nothing.

use serde::Serialize;
use sha2::{Digest, Sha256};

use super::{Options, Order, menu::Probe, pass::Pass};
use crate::{
    agent::Agent,
    decide::{self, Form, Inquiry, Question, Topic},
    page::text,
};

const AIM: &str = "an invalid value or a repeat that the app may wrongly accept";
const CLAIM: &str = "The app accepted something that it should have refused.";
/// The most probes in one question.
const BATCH: usize = 100;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Opinion {
    /// Whether the model takes the app's answer for a bug.
    pub bug: bool,
    /// How far that leads the other answer, from 0 to 1.
    pub margin: f32,
    pub tier: String,
}

pub(super) async fn sort(
    agent: &Agent<'_>,
    probes: &mut Vec<(usize, Probe)>,
    options: &Options,
) -> Result<(), decide::Error> {
    match options.order {
        Order::Menu => {}
        Order::Random => {
            probes.sort_by_cached_key(|probe| Sha256::digest(format!("{} {}", options.seed, probe.0)).to_vec())
        }
        Order::Decider => {
            let mut shares = Vec::new();
            for batch in probes.chunks(BATCH) {
                let question = Question {
                    topic: Topic::Next,
                    instructions: "Which of these tests is the most likely to reveal a bug?".into(),
                    subject: AIM.into(),
                    form: Form::Choice(batch.iter().map(|(_, probe)| probe.title.clone()).collect()),
                };
                let inquiry = Inquiry { step: AIM.into(), page: String::new(), questions: vec![question] };
                let answers = agent.deciders.ask(&inquiry).await?;
                shares.extend(
                    answers.iter().flat_map(|answer| &answer.distribution).map(|share| share * batch.len() as f32),
                );
            }
            let mut ranked: Vec<_> = shares.into_iter().zip(probes.drain(..)).collect();
            ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
            probes.extend(ranked.into_iter().map(|pair| pair.1));
        }
    }
    Ok(())
}

/// `None` where every decider abstains.
pub(super) async fn ask(agent: &Agent<'_>, probe: &Probe, pass: &Pass) -> Result<Option<Opinion>, decide::Error> {
    let Some(seen) = pass.again.as_ref().or(pass.seen.values().next_back()) else { return Ok(None) };
    let mut news = seen.news();
    news.sort_by_key(|news| !(news.banner || news.confirms || news.complains));
    let said: Vec<String> = news.iter().take(4).map(|news| text::shorten(&news.text, 80)).collect();
    let page = format!("{}. The app answered: {}", probe.title, said.join(". "));
    let instructions = "Is this true of what the app did?".into();
    let question = Question { topic: Topic::Verdict, instructions, subject: CLAIM.into(), form: Form::YesNo };
    let answers = agent.deciders.ask(&Inquiry { step: probe.title.clone(), page, questions: vec![question] }).await?;
    let answer = answers.into_iter().find(|answer| answer.margin() > 0.0);
    Ok(answer.map(|answer| Opinion { bug: answer.yes() > 0.5, margin: answer.margin(), tier: answer.tier }))
}
