//! Asks the deciders in order, each question once.

use std::collections::{BTreeSet, HashMap};
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use super::embedded::Embedded;
use super::meter::{Ledger, lock};
use super::{
    Answer, Decider, Error, Exchange, Form, Inquiry, Meter, Question, Settings, Thresholds, Topic, Turn, Writer,
    command::Command,
    error::Unusable,
    service,
    settings::{Budget, ServiceKind},
};

#[cfg(test)]
mod tests;

type Redact = Arc<dyn Fn(&str) -> String + Send + Sync>;

/// A share per option, or `None` for an abstention.
type Shares = Option<Vec<f32>>;

/// A tier's answer to one question, once known. It is locked while the question is being asked.
type Slot = Arc<tokio::sync::Mutex<Option<Shares>>>;

#[derive(Clone)]
enum Source {
    Embedded(Arc<Embedded>),
    Service(Arc<dyn Decider>),
}

/// A decider and what it has said so far.
#[derive(Clone)]
struct Tier {
    source: Source,
    /// Keyed by a hash, so that pages are not kept.
    memory: Arc<Mutex<HashMap<u64, Slot>>>,
    hasher: RandomState,
}

impl Tier {
    fn new(source: Source) -> Self {
        Self { source, memory: Arc::default(), hasher: RandomState::new() }
    }

    fn name(&self) -> &str {
        match &self.source {
            Source::Embedded(_) => "embedded",
            Source::Service(service) => service.name(),
        }
    }

    fn is_service(&self) -> bool {
        matches!(self.source, Source::Service(_))
    }

    /// Answers from memory where it can, and asks the rest together.
    async fn recall(&self, inquiry: &Inquiry, ledger: &Ledger) -> Result<Vec<Shares>, Error> {
        let context = self.hasher.hash_one((&inquiry.step, &inquiry.page));
        let keys: Vec<_> = inquiry.questions.iter().map(|question| self.hasher.hash_one((context, question))).collect();

        // Every caller locks in the order of the keys, so none waits on another in a circle.
        let mut slots = HashMap::new();
        for &key in keys.iter().collect::<BTreeSet<_>>() {
            let slot = lock(&self.memory).entry(key).or_default().clone();
            slots.insert(key, slot.lock_owned().await);
        }

        let mut seen = BTreeSet::new();
        let (new_keys, new_questions): (Vec<u64>, Vec<Question>) = (keys.iter().zip(&inquiry.questions))
            .filter(|(key, _)| slots[*key].is_none() && seen.insert(**key))
            .map(|(key, question)| (*key, question.clone()))
            .unzip();
        if !new_keys.is_empty() {
            let answers = self.ask(&inquiry.about(new_questions), ledger).await?;
            for (key, shares) in new_keys.into_iter().zip(answers) {
                slots.entry(key).and_modify(|slot| **slot = Some(shares));
            }
        }
        Ok(keys.iter().map(|key| slots[key].clone().flatten()).collect())
    }

    async fn ask(&self, inquiry: &Inquiry, ledger: &Ledger) -> Result<Vec<Shares>, Error> {
        let answers = match &self.source {
            Source::Embedded(embedded) => embedded.answer(inquiry, ledger).await?,
            Source::Service(service) => {
                let start = Instant::now();
                let reply = service.ask(inquiry).await;
                let (input, output) = reply.as_ref().map_or((0, 0), |reply| (reply.input_tokens, reply.output_tokens));
                ledger.call(input, output, start.elapsed());
                reply?.answers
            }
        };
        let invalid =
            |problem: Unusable| Error::Invalid { decider: self.name().to_owned(), problem: problem.to_string() };
        if answers.len() != inquiry.questions.len() {
            return Err(invalid(Unusable::Answers { given: answers.len(), asked: inquiry.questions.len() }));
        }
        (answers.into_iter().zip(&inquiry.questions))
            .map(|(weights, question)| weights.map(|weights| shares(&weights, question).map_err(invalid)).transpose())
            .collect()
    }
}

/// Scales weights to add up to 1, if they fit the question.
fn shares(weights: &[f32], question: &Question) -> Result<Vec<f32>, Unusable> {
    let options = question.form.options().len();
    let total: f32 = weights.iter().sum();
    if weights.len() != options {
        Err(Unusable::Weights { given: weights.len(), options })
    } else if total > 0.0 && total.is_finite() && weights.iter().all(|&weight| weight >= 0.0) {
        Ok(weights.iter().map(|weight| weight / total).collect())
    } else {
        Err(Unusable::NotShares(weights.into()))
    }
}

impl Thresholds {
    pub(crate) fn of(self, topic: Topic) -> f32 {
        match topic {
            Topic::Verdict => self.complete,
            Topic::Destructive => self.destructive,
            Topic::Next | Topic::PageKind | Topic::Other => self.act,
        }
    }

    fn checked(self) -> Result<Self, Error> {
        let all = [("act", self.act), ("complete", self.complete), ("destructive", self.destructive)];
        match all.into_iter().find(|(_, value)| !(0.0..=1.0).contains(value)) {
            None => Ok(self),
            Some((name, value)) => Err(Error::Setting {
                key: format!("thresholds.{name}"),
                problem: format!("is {value}, and must be from 0 to 1"),
            }),
        }
    }
}

/// A cheap handle on every configured decider. Clones share models, memory, meter and log.
#[derive(Clone)]
pub(crate) struct Deciders {
    tiers: Vec<Tier>,
    thresholds: Thresholds,
    redact: Redact,
    ledger: Ledger,
    writers: Vec<Arc<dyn Writer>>,
    budget: Budget,
    /// What all the handles of one run have asked of services.
    spent: Ledger,
}

/// What a program that decides needs to know of the project.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'a> {
    pub folder: &'a std::path::Path,
    /// The environment variables that hold secrets.
    pub secrets: &'a [String],
}

impl Deciders {
    /// Loads and downloads nothing. Every text passes through `redact` before a decider sees it.
    pub(crate) fn new(settings: &Settings, around: Surroundings, redact: Redact) -> Result<Self, Error> {
        let mut tiers = Vec::new();
        if settings.embedded.enabled && cfg!(feature = "embedded") {
            tiers.push(Tier::new(Source::Embedded(Arc::new(Embedded::new(&settings.embedded)?))));
        }
        let mut writers: Vec<Arc<dyn Writer>> = Vec::new();
        for (index, service) in settings.services.iter().enumerate() {
            let wrong = |key: &str, problem: &str| {
                Err(Error::Setting { key: format!("services[{index}].{key}"), problem: problem.into() })
            };
            match (service.kind, service.run.is_empty()) {
                (ServiceKind::Command, true) => return wrong("run", "must list the program and its arguments"),
                (ServiceKind::Command, false) => {
                    let timeout = std::time::Duration::from_secs(service.timeout.map_or(60, std::num::NonZeroU64::get));
                    writers.push(Arc::new(Command::new(&service.run, around.folder, timeout, around.secrets)));
                }
                (_, false) => return wrong("run", "is only for `kind: command`"),
                _ if service.model.is_empty() => return wrong("model", "must name the model"),
                (kind, _) => {
                    let client = Arc::new(service::Client::new(index, service, |name| std::env::var(name).ok())?);
                    writers.extend(kind.writes().then(|| client.clone() as Arc<dyn Writer>));
                    tiers.push(Tier::new(Source::Service(client)));
                }
            }
        }
        let (ledger, spent) = Default::default();
        Ok(Self {
            tiers,
            thresholds: settings.thresholds.checked()?,
            redact,
            ledger,
            writers,
            budget: settings.budget,
            spent,
        })
    }

    /// The deciders that write whole replies, in the order in which they are asked.
    pub(crate) fn writers(&self) -> &[Arc<dyn Writer>] {
        &self.writers
    }

    /// One writer's reply to a turn, which counts against the budget.
    pub(crate) async fn write(
        &self,
        writer: &dyn Writer,
        turn: &Turn,
        picture: Option<&[u8]>,
    ) -> Result<serde_json::Value, Error> {
        let spent = *self.spent.meter();
        if spent.calls >= self.budget.calls {
            return Err(Error::Budget(format!("{} calls", self.budget.calls)));
        } else if spent.input_tokens + spent.output_tokens >= self.budget.tokens {
            return Err(Error::Budget(format!("{} tokens", self.budget.tokens)));
        }
        let start = Instant::now();
        let written = writer.write(turn, picture).await;
        let (input, output) = written.as_ref().map_or((0, 0), |it| (it.input_tokens, it.output_tokens));
        [&self.ledger, &self.spent].into_iter().for_each(|ledger| ledger.call(input, output, start.elapsed()));
        Ok(written?.reply)
    }

    /// Just these deciders, as services, with the default thresholds and no embedded models.
    #[cfg(test)]
    pub(crate) fn with(deciders: Vec<Arc<dyn Decider>>) -> Self {
        Self {
            tiers: deciders.into_iter().map(Source::Service).map(Tier::new).collect(),
            thresholds: Thresholds::default(),
            redact: Arc::new(str::to_owned),
            ledger: Ledger::default(),
            writers: Vec::new(),
            budget: Budget::default(),
            spent: Ledger::default(),
        }
    }

    /// The same models and memory, with a fresh meter and log.
    pub(crate) fn metered(&self) -> Self {
        Self { ledger: Ledger::default(), ..self.clone() }
    }

    pub(crate) fn meter(&self) -> Meter {
        *self.ledger.meter()
    }

    /// What was asked since the last call.
    pub(crate) fn take_log(&self) -> Vec<Exchange> {
        std::mem::take(&mut *self.ledger.log())
    }

    pub(crate) fn has_services(&self) -> bool {
        self.tiers.iter().any(Tier::is_service)
    }

    pub(crate) fn thresholds(&self) -> Thresholds {
        self.thresholds
    }

    /// One answer per question: the first sure one, or else the last that any tier gave.
    ///
    /// A tier that fails is passed over. Its error is returned if a question is left unsure.
    pub(crate) async fn ask(&self, inquiry: &Inquiry) -> Result<Vec<Answer>, Error> {
        self.escalate(self.tiers.iter().collect(), inquiry).await
    }

    /// Like [`Self::ask`], without the embedded tier.
    pub(crate) async fn ask_services(&self, inquiry: &Inquiry) -> Result<Vec<Answer>, Error> {
        self.escalate(self.tiers.iter().filter(|tier| tier.is_service()).collect(), inquiry).await
    }

    async fn escalate(&self, tiers: Vec<&Tier>, inquiry: &Inquiry) -> Result<Vec<Answer>, Error> {
        let inquiry = inquiry.map(&*self.redact);
        let questions = &inquiry.questions;
        let mut answers: Vec<_> = questions.iter().map(Answer::none).collect();
        let mut open: Vec<_> = (0..questions.len()).filter(|&index| !answers[index].distribution.is_empty()).collect();
        let mut failure = None;
        for tier in tiers {
            let asked = inquiry.about(open.iter().map(|&index| questions[index].clone()).collect());
            let start = Instant::now();
            let outcome = tier.recall(&asked, &self.ledger).await;
            let ms = start.elapsed().as_millis() as u64;
            for (position, &index) in open.iter().enumerate() {
                let question = &questions[index];
                let shares = outcome.as_ref().ok().and_then(|all| all[position].clone());
                let answer = shares.map(|shares| Answer::new(shares, tier.name(), self.thresholds.of(question.topic)));
                if let Some(answer) = &answer {
                    answers[index] = answer.clone();
                }
                self.ledger.log().push(Exchange {
                    topic: question.topic,
                    question: question.instructions.clone(),
                    subject: question.subject.clone(),
                    options: question.form.options().into_iter().map(str::to_owned).collect(),
                    answer,
                    error: outcome.as_ref().err().map(ToString::to_string),
                    tier: tier.name().to_owned(),
                    ms,
                });
            }
            failure = failure.or(outcome.err());
            open.retain(|&index| !answers[index].sure);
        }
        match failure {
            Some(error) if !open.is_empty() => Err(error),
            _ => Ok(answers),
        }
    }

    fn embedded(&self) -> Result<&Embedded, Error> {
        match self.tiers.first().map(|tier| &tier.source) {
            Some(Source::Embedded(embedded)) => Ok(embedded),
            _ => Err(Error::Unavailable),
        }
    }

    /// How close in meaning each text is to the query, as a cosine. Opposites are close too.
    pub(crate) async fn similarities(&self, query: &str, texts: &[String]) -> Result<Vec<f32>, Error> {
        let texts: Vec<_> = texts.iter().map(|text| (self.redact)(text)).collect();
        self.embedded()?.similarities(&(self.redact)(query), &texts, &self.ledger).await
    }

    /// Tries every model and service, downloading what is missing: a name and an outcome for each.
    pub(crate) async fn doctor(&self) -> Vec<(String, Result<String, Error>)> {
        let question = Question {
            topic: Topic::Verdict,
            instructions: "Does the page support the subject?".to_owned(),
            subject: "The door is open".to_owned(),
            form: Form::YesNo,
        };
        let inquiry =
            Inquiry { step: question.subject.clone(), page: question.subject.clone(), questions: vec![question] };
        let mut lines = Vec::new();
        for tier in &self.tiers {
            if let Source::Embedded(embedded) = &tier.source {
                lines.push(embedded.doctor(&self.ledger).await);
                continue;
            }
            let start = Instant::now();
            let outcome = tier.ask(&inquiry, &self.ledger).await;
            lines.push((
                tier.name().to_owned(),
                outcome.map(|_| format!("answered in {} ms", start.elapsed().as_millis())),
            ));
        }
        for program in self.writers.iter().filter(|writer| !writer.sees()) {
            let turn = Turn {
                step: format!("Then I see \"{}\"", inquiry.page),
                page: inquiry.page.clone(),
                ..Turn::default()
            };
            let start = Instant::now();
            let outcome = program.write(&turn, None).await;
            lines.push((
                program.name().to_owned(),
                outcome.map(|_| format!("answered in {} ms", start.elapsed().as_millis())),
            ));
        }
        lines
    }
}
