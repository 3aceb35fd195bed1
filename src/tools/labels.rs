//! `retake labels`: the guard's label for every control of a page.

use serde::Serialize;
use url::Url;

use super::task::silence;
use crate::{
    agent::{
        Agent, AgentContext,
        guard::{Guard, Risk},
    },
    decide::{Form, Inquiry, Question, Topic},
    event::{Failure, Purpose},
    page::{Act, Node, SnapshotOptions, Template},
    project::suite::Scenario,
    replay::{ScenarioRun, Setup, Worker, act},
};

#[derive(Debug, Serialize)]
pub(crate) struct Labelled {
    pub control: String,
    pub label: Risk,
    /// `rules`, `retake.yaml`, or the name of the decider that raised it.
    pub by: String,
}

/// Resets the app and looks at one page. Nothing is clicked.
pub(crate) async fn of_page(
    worker: &Worker,
    shared: &AgentContext,
    start: Option<Url>,
) -> Result<Vec<Labelled>, Failure> {
    let (scenario, _turn) = (Scenario::default(), worker.app.lock().await);
    let mut run = ScenarioRun::new(worker, &scenario, silence(), Setup { confine: true, ..Purpose::Replaying.into() });
    let labelled = label(&mut run, Agent::new(shared), start).await;
    run.finish().await.and(labelled)
}

async fn label(run: &mut ScenarioRun<'_>, mut agent: Agent<'_>, start: Option<Url>) -> Result<Vec<Labelled>, Failure> {
    run.start().await?;
    if let Some(url) = start {
        act::perform(run, &Act::Open { head: Template::literal(url.as_str()) }.into()).await?;
    }
    let page = agent.look(run, SnapshotOptions::default()).await?;
    let (guard, view) = (Guard(&run.worker.config.guard), agent.view(&page, run));
    let controls: Vec<usize> = page.all(0, Node::is_control).collect();
    let by_rules = |&at: &usize| Labelled {
        control: run.redact(&view.target(at, None).map_or_else(|| page.label(at), |target| target.to_string())),
        label: guard.label(&page, at),
        by: if guard.lists(&page, at) { crate::project::config::FILE } else { "rules" }.into(),
    };
    let mut labels: Vec<Labelled> = controls.iter().map(by_rules).collect();
    let may_rise = |&n: &usize| {
        labels[n].label < Risk::Destructive
            && page.nodes[controls[n]].is_pressable()
            && !guard.lists(&page, controls[n])
    };
    let open: Vec<usize> = (0..controls.len()).filter(may_rise).collect();
    if agent.deciders.has_services() && !open.is_empty() {
        let question = |&n: &usize| Question {
            topic: Topic::Destructive,
            instructions: "How much is at stake in using this control?".into(),
            subject: page.label(controls[n]),
            form: Form::Score(
                ["nothing", "it is hard to undo", "it destroys something for good"].map(String::from).into(),
            ),
        };
        let inquiry =
            Inquiry { step: String::new(), page: page.outline(), questions: open.iter().map(question).collect() };
        for (&n, answer) in open.iter().zip(agent.deciders.ask_services(&inquiry).await?) {
            let level = [Risk::Safe, Risk::HardToUndo, Risk::Destructive][answer.best()];
            if answer.sure && level > labels[n].label {
                (labels[n].label, labels[n].by) = (level, answer.tier);
            }
        }
    }
    Ok(labels)
}
