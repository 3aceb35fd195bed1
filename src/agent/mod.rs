//! Turns one step into actions, or into checks. For each step the first tier that is sure answers.

mod answer;
mod ask;
mod choose;
mod claim;
pub(crate) mod collection;
mod entering;
mod fields;
mod gesture;
mod goal;
mod kinds;
mod meaning;
mod options;
mod place;
mod precedent;
pub(crate) mod rank;
mod remarks;
mod reveal;
mod source;
mod values;
mod view;

use std::{cell::RefCell, rc::Rc, sync::Arc, time::Duration};

pub(crate) use ask::{Asker, Keyboard, Query, Reply};
pub(crate) use choose::{Asked, Effort, Pick, preferences};
pub(crate) use fields::{option_fit, truth};
pub(crate) use meaning::Closeness;
pub(crate) use values::Given;
pub(crate) use view::{Context, View};

use crate::{
    config::Config,
    decide::{self, Deciders},
    event::{Failure, FailureKind, Outcome},
    guard::Warrant,
    page::{Act, Action, Look, Node, Snapshot, text},
    phrase::{self, Clause, Command, Goal},
    recording::{Recording, Store},
    replay::Take,
    suite::Step,
};

/// What the agents of one run share.
pub(crate) struct Mind {
    pub deciders: Deciders,
    precedents: RefCell<precedent::Precedents>,
    asker: Option<Rc<dyn Asker>>,
}

impl Mind {
    /// Loads no model until one is needed.
    pub fn new(config: &Config, store: &Store, asker: Option<Rc<dyn Asker>>) -> Result<Self, decide::Error> {
        let mind = Self { asker, ..Self::blank(config)? };
        store.all().iter().for_each(|(_, recording)| mind.learn(recording));
        Ok(mind)
    }

    /// One that knows no recordings, and asks nobody.
    pub fn blank(config: &Config) -> Result<Self, decide::Error> {
        let secrets = config.secrets.clone();
        let deciders = Deciders::new(&config.deciders, Arc::new(move |text: &str| secrets.redact(text)))?;
        Ok(Self { deciders, precedents: RefCell::default(), asker: None })
    }

    pub fn learn(&self, recording: &Recording) {
        self.precedents.borrow_mut().add(recording);
    }
}

impl From<decide::Error> for Failure {
    fn from(error: decide::Error) -> Self {
        Self::new(FailureKind::Refused, error.to_string())
    }
}

/// The agent for one pass through one scenario.
pub(crate) struct Agent<'a> {
    mind: &'a Mind,
    pub deciders: Deciders,
    pub context: Context,
    pub warrant: Warrant,
    /// How long the last look at the page took.
    observed: Duration,
    /// How much time spent loading models has been accounted for.
    loading: Duration,
    /// The person has declined to answer for this step.
    asked: bool,
    /// The person wants to do this step in the browser.
    showing: bool,
}

impl<'a> Agent<'a> {
    pub fn new(mind: &'a Mind) -> Self {
        let (context, warrant) = Default::default();
        Self {
            mind,
            deciders: mind.deciders.metered(),
            context,
            warrant,
            observed: Duration::ZERO,
            loading: Duration::ZERO,
            asked: false,
            showing: false,
        }
    }

    /// Adds what the deciders have cost to an outcome.
    pub fn account(&self, outcome: &mut Outcome) {
        let meter = self.deciders.meter();
        outcome.model_calls += meter.calls;
        outcome.model_tokens += meter.input_tokens + meter.output_tokens;
    }

    /// Takes in what a step says, before it is carried out by the agent or from a recording.
    pub fn begin(&mut self, step: &Step) {
        let cells = step.table.iter().flatten().flatten();
        self.context.said =
            std::iter::once(&step.text).chain(cells).chain(&step.doc_string).cloned().collect::<Vec<_>>().join("\n");
        self.warrant = Warrant { said: step.text.clone(), confirms: None };
        (self.asked, self.showing) = (false, false);
    }

    /// Keeps what later steps may refer to, once a step has been carried out.
    pub fn end(&mut self, step: &Step) {
        let tokens = phrase::tokenize(&step.text);
        let named = phrase::mentions(&tokens, 1)
            .into_iter()
            .filter(|mention| text::amount(&mention.text).is_none())
            .map(|mention| mention.text);
        let listed = step.table.iter().flatten().filter(|row| row.len() == 1).map(|row| row[0].clone());
        let subjects: Vec<String> = listed.chain(named).collect();
        let acts = matches!(phrase::parse_whole(&step.text, step.kind), Clause::Act { .. });
        if !subjects.is_empty() && !tokens.iter().any(|token| token.is("it its") && acts) {
            self.context.subjects = subjects;
        }
        if acts {
            self.context.last_deed = Some(step.text.clone());
        } else if !tokens.last().is_some_and(|last| last.is("not too")) {
            self.context.last_claim = Some(step.text.clone());
        }
    }

    /// Carries a step out from its own words. What it did is in the take's journal.
    pub async fn step(&mut self, take: &mut Take<'_>, step: &Step) -> Result<(), Failure> {
        self.begin(step);
        let (from, abandoned) = (take.journal.len(), take.abandoned.len());
        let mut result = self.clauses(take, step).await;
        let unsure = |failure: &Failure| matches!(failure.kind, FailureKind::Refused | FailureKind::Ambiguous);
        if result.as_ref().is_err_and(unsure) && take.journal.len() == from {
            if self.showing {
                result = self.follow_person(take).await;
            } else if self.follow_precedent(take, step).await? {
                result = Ok(());
            }
        }
        self.remark(take, abandoned, &result).await;
        self.end(step);
        result
    }

    async fn clauses(&mut self, take: &mut Take<'_>, step: &Step) -> Result<(), Failure> {
        let mut clauses = phrase::parse(&step.text, step.kind);
        if let (2.., whole @ Clause::Act { command: Some(Command::Point(_, label)), .. }) =
            (clauses.len(), &phrase::parse_whole(&step.text, step.kind))
        {
            let page = self.look(take, Look::default()).await?;
            let label = phrase::Phrase::new(&label.0);
            let is_label = |node: &Node| {
                node.is_pressable()
                    && [&label.whole, &phrase::spell(&label.words)]
                        .iter()
                        .any(|words| text::fold(words) == text::fold(&node.name))
            };
            if page.all(0, is_label).next().is_some() {
                clauses = vec![whole.clone()];
            }
        }
        // Once one clause has acted, it is too late to follow a recording of the whole.
        if clauses.len() > 1 && !take.studio.options.force && self.follow_precedent(take, step).await? {
            return Ok(());
        }
        for (index, clause) in clauses.iter().enumerate() {
            match clause {
                Clause::Claim(tokens) => self.claim(take, step, tokens).await?,
                Clause::Act { command, goal } => {
                    self.warrant = Warrant { said: phrase::respell(&goal.tokens), confirms: None };
                    self.deed(take, step, command.as_ref(), goal, &clauses[index + 1..], clauses.len() == 1).await?;
                    self.context.last_deed = Some(phrase::respell(&goal.tokens));
                }
            }
        }
        Ok(())
    }

    /// Tries the plainest reading of a clause first, and goes on only while nothing has been sent.
    async fn deed(
        &mut self,
        take: &mut Take<'_>,
        step: &Step,
        command: Option<&Command>,
        goal: &Goal,
        rest: &[Clause],
        alone: bool,
    ) -> Result<(), Failure> {
        let from = take.journal.len();
        let open = |result: &Result<(), Failure>, take: &Take<'_>| {
            result.as_ref().is_err_and(|failure| failure.kind == FailureKind::Refused) && take.journal.len() == from
        };
        if let Some(accept) = phrase::reply(&goal.tokens).filter(|_| command.is_none()) {
            let page = self.look(take, Look::default()).await?;
            let only_asks = |dialog| page.all(dialog, |node| node.is_field() || node.is_toggle()).next().is_none();
            if page.all(0, |node| node.is_dialog() && node.is_reachable()).last().is_some_and(only_asks) {
                return self.command(take, step, &Command::Answer { accept, text: None }, Effort::Glance).await;
            }
        }
        let Some(command) = command else {
            if alone && !take.studio.options.force && self.follow_precedent(take, step).await? {
                return Ok(());
            }
            return self.pursue(take, step, goal, rest).await;
        };
        // "Yes" is as risky as what it confirms, and is asked for by the step that asked for that.
        self.warrant.confirms = self.context.last_deed.clone().filter(|_| {
            phrase::terms(&self.warrant.said).iter().any(|term| phrase::best_kin(term, &phrase::terms("confirm")) > 0.7)
        });
        let is_gesture = !matches!(
            command,
            Command::Open(_)
                | Command::Fill(_)
                | Command::Toggle(..)
                | Command::Answer { .. }
                | Command::Remember { .. }
                | Command::Find(_)
                | Command::Submit
                | Command::Upload { .. }
        ) || ["verb.type", "verb.check", "verb.uncheck"]
            .iter()
            .any(|verbs| phrase::list(verbs).starts(&goal.tokens).is_some())
            && step.table.is_none()
            || goal.verb.to_lowercase().starts_with("fill") && step.table.is_none();
        if let Command::Point(phrase::Gesture::Click, what) = command
            && let Some(head) = take.interruption_meant(what).await?
        {
            return self.act_blindly(take, Act::Click { head }).await;
        }
        let result = self.command(take, step, command, if is_gesture { Effort::Wait } else { Effort::Glance }).await;
        if !open(&result, take) {
            return result;
        }
        let pursued = if is_gesture { result } else { self.pursue(take, step, goal, rest).await };
        if !open(&pursued, take) {
            return pursued;
        }
        let last = self.command(take, step, command, Effort::Utmost).await;
        if last.is_err() && take.journal.len() == from && !is_gesture { pursued } else { last }
    }

    /// Sends an act to the node that was picked. The guard has the last word.
    pub async fn act(&mut self, take: &mut Take<'_>, pick: &Pick, act: Act) -> Result<(), Failure> {
        let Pick { page, at, .. } = pick;
        let works_it = matches!(
            act,
            Act::Click { .. } | Act::DoubleClick { .. } | Act::Press { .. } | Act::Check { .. } | Act::Uncheck { .. }
        );
        if let Some(why) = self.objection(take, page, *at).filter(|_| works_it) {
            return Err(self.refuse(
                take,
                page,
                FailureKind::Blocked,
                format!("{} was not used: {why}", page.label(*at)),
                &[*at],
            ));
        }
        let seen = self.view(page, take).whereabouts(*at);
        self.noted(page, *at, &act);
        take.perform(&Action { act, sends: None, seen: seen.map(|seen| take.redact(&seen)) }).await
    }

    /// Sends an act that has no picked node.
    pub async fn act_blindly(&mut self, take: &mut Take<'_>, act: Act) -> Result<(), Failure> {
        if !matches!(act, Act::Remember { .. }) {
            self.context.before = Some(self.look(take, Look::default()).await?);
        }
        take.perform(&act.into()).await
    }

    /// Keeps the page before an act, and what the act is on, for the steps that follow.
    pub fn noted(&mut self, page: &Snapshot, at: usize, act: &Act) {
        let record = std::iter::once(at).chain(page.ancestors(at)).find(|&outer| page.nodes[outer].is_record());
        let stays_on_record = !matches!(act, Act::Fill { .. } | Act::Select { .. });
        self.context.record = record.filter(|_| stays_on_record).map(|record| page.nodes[record].handle());
        self.context.last = Some(page.nodes[at].handle());
        self.context.before = Some(page.clone());
    }
}

impl View<'_> {
    /// The row or card that a node is in. The items of a menu, and the look-alike boxes of a form's fields, are not data.
    pub fn datum(&self, at: usize) -> Option<usize> {
        let page = self.page;
        let lays_out = |record: usize| {
            self.node(record).role == "item"
                && self.form_of(record).is_some()
                && page.all(record, Node::is_field).count() == 1
        };
        std::iter::once(at)
            .chain(page.ancestors(at))
            .find(|&outer| self.node(outer).is_record() && !lays_out(outer))
            .filter(|_| !self.is_chrome(at))
    }

    /// The named controls that share a node's record, form or smallest box, in document order.
    pub fn peers(&self, at: usize) -> Vec<usize> {
        let page = self.page;
        // Records come and go, so only what shares this one counts.
        let record = self.datum(at);
        let peer = |other: &usize| {
            !self.node(*other).name.is_empty()
                && !page.contains(at, *other)
                && !page.contains(*other, at)
                && (record.is_none() || !page.separated(at, *other))
        };
        let within = |area: usize| page.all(area, Node::is_control).filter(peer).collect::<Vec<_>>();
        match record.or(self.form_of(at)) {
            Some(area) => within(area),
            None => {
                let boxes = page.ancestors(at).take(3).filter(|&outer| outer != 0 || self.node(at).parent == Some(0));
                boxes.map(within).find(|peers| !peers.is_empty()).unwrap_or_default()
            }
        }
    }

    /// A neighbour as a recording mentions it.
    pub fn brief(&self, at: usize) -> crate::page::Part {
        let name = self.wording().loose(&text::shorten(text::bare(&self.node(at).name), 40));
        crate::page::Part::named(&self.node(at).role, name)
    }

    /// Where a link leads, or what a field is sent as. Both tend to outlast its label.
    pub fn address(&self, at: usize) -> Option<String> {
        let link = || {
            let (url, here) =
                (url::Url::parse(self.page.destination(at)?).ok()?, url::Url::parse(&self.page.url).ok()?);
            let plain = url.origin() == here.origin() && url.query().is_none();
            plain.then(|| ("to", url[url::Position::BeforePath..].to_owned()))
        };
        let field = || self.node(at).constraints.get("name").map(|name| ("sent as", name.clone()));
        let (kind, value) = link().or_else(field)?;
        // One with a digit in it may well be another next time.
        let varies = |c: char| c.is_ascii_digit() || c.is_whitespace() || matches!(c, '"' | ':' | '«');
        ((1..=60).contains(&value.len()) && !value.contains(varies)).then(|| format!("{kind} {value}"))
    }

    /// A node's neighbours and address, by which healing can know it under another name.
    pub fn whereabouts(&self, at: usize) -> Option<String> {
        let peers = self.peers(at);
        let sides =
            [("after", peers.iter().rfind(|&&other| other < at)), ("before", peers.iter().find(|&&other| other > at))];
        let sides = sides.into_iter().filter_map(|(side, other)| Some(format!("{side} {}", self.brief(*other?))));
        let parts: Vec<String> = sides.chain(self.address(at)).collect();
        (!parts.is_empty()).then(|| parts.join(", "))
    }
}
