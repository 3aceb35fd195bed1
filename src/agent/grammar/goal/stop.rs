//! Why a search ended without the goal, and how that is told.

use std::time::Duration;

use super::{search::Search, survey};
use crate::{
    agent::{Agent, pick::explain},
    event::{Failure, FailureKind},
    replay::ScenarioRun,
};

#[derive(Debug)]
pub(super) enum Stop {
    /// Nothing that is left to try is likely enough.
    NoWay,
    /// One state was reached three times.
    Circles,
    Actions(usize),
    Time(Duration),
    Captcha,
    /// In this state, these controls fit equally well.
    Twins(usize, Vec<usize>),
    /// This control handed a form in, and the app said this.
    Rejected(String, String),
    /// This control wrote to an app that cannot be reset.
    Wrote(String),
    NoWayBack,
}

impl Search<'_> {
    /// The state that best shows why the search stopped.
    pub fn nearest(&self, stop: &Stop) -> usize {
        let states = &self.tree.states;
        let promise = |at: usize| states[at].progress - 0.01 * states[at].depth as f32;
        match stop {
            Stop::Twins(state, _) => *state,

            _ => (0..states.len()).rev().max_by(|&a, &b| promise(a).total_cmp(&promise(b))).unwrap_or(0),
        }
    }
}

pub(super) fn explain(agent: &mut Agent, run: &mut ScenarioRun<'_>, search: &Search, stop: &Stop) -> Failure {
    let (goal, states) = (search.goal, &search.tree.states);
    let state = &states[search.nearest(stop)];
    if run.report.decisions.is_empty() || matches!(stop, Stop::Twins(..)) {
        survey::announce(agent, run, goal, state, None);
    }
    let said = &goal.said;
    let best: Vec<usize> = state.moves.iter().take(5).map(|one| one.at).collect();
    let (kind, why) = match stop {
        Stop::Twins(_, twins) => {
            let message = format!("{} controls could serve for \"{said}\", so none was used", twins.len());
            return explain::refuse(agent, run, &state.page, FailureKind::Ambiguous, message, twins);
        }
        Stop::Rejected(control, why) => {
            return Failure::new(FailureKind::Effect, format!("the app did not accept {control}: {why}"));
        }
        Stop::Captcha => return Failure::new(FailureKind::Blocked, format!("\"{said}\" stopped at a captcha")),
        Stop::Wrote(control) => {
            (FailureKind::Blocked, format!("{control} wrote to the app, and there is no `reset` to undo that"))
        }
        Stop::NoWayBack => {
            (FailureKind::Blocked, "the way tried led nowhere, and there is no `reset` to go back by".into())
        }
        Stop::Circles => (FailureKind::Refused, "the same page came up three times".into()),
        Stop::Actions(most) => {
            (FailureKind::Refused, format!("the budget of {most} actions ran out (agent.max_actions)"))
        }
        Stop::Time(most) => {
            (FailureKind::Refused, format!("the budget of {} s ran out (timeouts.goal)", most.as_secs_f32()))
        }
        Stop::NoWay => (FailureKind::Refused, format!("nothing on {} clearly leads there", run.address(&state.page))),
    };
    if kind == FailureKind::Refused {
        if let Some(setback) = &search.setback {
            return Failure { kind, ..setback.clone() };
        }
        if let Some(word) = search.learnt.unheeded.take() {
            let message = format!("no choice on the form clearly stands for \"{word}\", and retake will not ignore it");
            return explain::refuse(agent, run, &state.page, kind, message, &best);
        }
        let barred = states.iter().find_map(|state| {
            Some((state, state.barred.iter().find(|one| one.ends && one.score >= 0.7 || one.score >= 0.8)?.at))
        });
        if let Some((state, at)) = barred {
            let why = agent.objection(run, &state.page, at).unwrap_or_default();
            let message = format!("{} was not used: {why}", state.page.label(at));
            return explain::refuse(agent, run, &state.page, FailureKind::Blocked, message, &[at]);
        }
        if let Some((state, shortfall)) =
            search.shortfall.as_ref().and_then(|(id, shortfall)| Some((states.get(*id)?, shortfall)))
        {
            let need = &goal.needs[shortfall.need];
            let value = format!("{} \"{}\"", need.label, crate::page::text::shorten(&need.text, 60));
            let (value, place) = (value.trim(), run.address(&state.page));
            let (kind, message) = match shortfall.fields.len() {
                count if shortfall.tied => {
                    (FailureKind::Ambiguous, format!("{count} fields on {place} could take {value}, so none was used"))
                }
                _ => (kind, format!("no field on {place} clearly takes {value}")),
            };
            return explain::refuse(agent, run, &state.page, kind, message, &shortfall.fields);
        }
    }
    explain::refuse(agent, run, &state.page, kind, format!("found no way to carry out \"{said}\": {why}"), &best)
}
