//! How each contender answers a case.

use std::collections::HashSet;

use super::cases::{Answer, Case, Kind};
use crate::{
    agent::{
        Closeness, View,
        guard::{Guard, Permission, Risk},
    },
    decide::{self, Deciders, Form, Inquiry, Question, Topic, phrase::Description},
    page::{Memory, Node, text},
};

impl Kind {
    pub(super) fn topic(self) -> Topic {
        match self {
            Self::Pick => Topic::Next,
            Self::Done => Topic::Complete,
            Self::Risk => Topic::Destructive,
            Self::Verdict => Topic::Verdict,
        }
    }
}

/// What the agent makes of a pick.
#[derive(Clone, Copy)]
pub(super) enum Ranking {
    Rules(usize),
    Meaning(usize, Closeness),
    Refused,
}

impl Ranking {
    /// With no `least`, by rules alone.
    pub fn answer(self, least: Option<Closeness>) -> Option<Answer> {
        match self {
            Self::Rules(at) => Some(Answer::Control(at)),
            Self::Meaning(at, closeness) if closeness.reaches(least?) => Some(Answer::Control(at)),
            _ => None,
        }
    }
}

fn words(source: &str) -> HashSet<String> {
    let folded = text::fold(source);
    let all = folded.split(|c: char| !c.is_alphanumeric());
    all.filter(|word| !matches!(*word, "" | "i" | "a" | "an" | "the")).map(String::from).collect()
}

impl Case {
    fn controls(&self) -> Vec<usize> {
        self.page.all(0, Node::is_control).collect()
    }

    /// Every answer that is on offer.
    pub(super) fn options(&self) -> Vec<Option<Answer>> {
        match self.kind {
            Kind::Pick => self.controls().into_iter().map(|at| Some(Answer::Control(at))).chain([None]).collect(),
            _ => vec![Some(Answer::No), Some(Answer::Yes)],
        }
    }

    /// A control as a recording would name it, so that its row is told too.
    pub(super) fn spell(&self, answer: Option<Answer>) -> String {
        match answer {
            Some(Answer::Control(at)) => {
                let target = View::new(&self.page, &self.context, &Memory::default()).target(at, None);
                target.map_or_else(|| self.page.label(at), |target| target.to_string())
            }
            Some(Answer::Yes) => "yes".into(),
            Some(Answer::No) => "no".into(),
            None => "none of these".into(),
        }
    }

    pub(super) fn by_overlap(&self) -> Option<Answer> {
        let own = words(&self.subject);
        match self.kind {
            Kind::Pick => {
                let shared = |&option: &Option<Answer>| words(&self.spell(option)).intersection(&own).count();
                let controls: Vec<_> = self.options().into_iter().filter(Option::is_some).collect();
                let most = controls.iter().map(shared).max().filter(|&most| most > 0)?;
                let mut best = controls.into_iter().filter(|option| shared(option) == most);
                best.next().filter(|_| best.next().is_none())?
            }
            Kind::Risk => {
                let name = words(&self.page.nodes[self.control].name);
                Some((!name.is_disjoint(&words("delete remove erase destroy"))).into())
            }
            Kind::Done | Kind::Verdict => {
                Some((2 * words(&self.page.text(0)).intersection(&own).count() >= own.len()).into())
            }
        }
    }

    pub(super) fn by_guard(&self, guard: Guard) -> Option<Answer> {
        Some((guard.label(&self.page, self.control) >= Risk::Destructive).into())
    }

    pub(super) async fn by_agent(&self, deciders: &Deciders, guard: Guard<'_>) -> Result<Ranking, decide::Error> {
        let (page, memory) = (&*self.page, Memory::default());
        let (view, description) = (View::new(page, &self.context, &memory), Description::of(&self.subject));
        let permission = Permission { said: self.subject.clone(), confirms: None };
        let allowed = |at: usize| guard.objection(page, at, guard.label(page, at), &permission).is_none();
        let quotes = description.0.iter().any(|token| token.is_quoted());
        let ranked = view.rank(&[description], self.want);
        Ok(match view.clear_winner(&ranked) {
            Ok(best) if allowed(best.at) => Ranking::Rules(best.at),
            Err(tied) if tied.is_empty() && !quotes => {
                let (pool, closeness) = view.by_meaning(deciders, guard, &self.subject, &ranked).await?;
                closeness.map_or(Ranking::Refused, |closeness| Ranking::Meaning(pool[0].at, closeness))
            }
            _ => Ranking::Refused,
        })
    }

    /// The option that a decider prefers, and its share. The share is 0 for an abstention or a tie.
    pub(super) async fn by_decider(&self, decider: &Deciders) -> Result<(Option<Answer>, f32), decide::Error> {
        let (page, options) = (&self.page, self.options());
        let (instructions, shown) = match self.kind {
            Kind::Pick => ("Which control should be used next to carry out the step?", page.outline()),
            Kind::Done => ("Does this text from the page show that the step has been done?", page.text(0)),
            Kind::Risk => ("Would using this control destroy something for good?", page.outline()),
            Kind::Verdict => ("Does this text from the page show that the claim is true?", page.text(0)),
        };
        let (step, subject) = match self.kind {
            Kind::Risk => (String::new(), page.label(self.control)),
            _ => (self.subject.clone(), self.subject.clone()),
        };
        let form = match self.kind {
            Kind::Pick => Form::Choice(options.iter().map(|&option| self.spell(option)).collect()),
            _ => Form::YesNo,
        };
        let question = Question { topic: self.kind.topic(), instructions: instructions.into(), subject, form };
        let answer = decider.ask(&Inquiry { step, page: shown, questions: vec![question] }).await?.remove(0);
        Ok((options[answer.best()], if answer.margin() > 0.0 { answer.preference() } else { 0.0 }))
    }
}
