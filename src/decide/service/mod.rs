//! Deciders behind an HTTP API.

mod anthropic;
mod chat;
mod decisions;
mod openai;
mod probabilities;
mod rounds;
mod system_one;
#[cfg(test)]
mod tests;
mod transport;

use std::num::NonZeroUsize;

use async_trait::async_trait;
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use super::settings::{Service, ServiceKind};
use super::{Answers, Decider, Error, Form, Inquiry, Question, Topic, Turn, Writer, Written, error::Unusable};
use transport::Transport;

/// The most levels that every service accepts in a score.
const MAX_LEVELS: usize = 10;

/// What differs between the APIs.
struct Api {
    name: &'static str,
    /// The maker's own service, and the variable that usually holds its key.
    url: &'static str,
    key_env: &'static str,
    path: &'static str,
    /// The header that carries the key, and what comes before the key in it.
    key_header: (&'static str, &'static str),
    headers: &'static [(&'static str, &'static str)],
    min_options: usize,
    /// At the maker's own service, and at any other.
    max_options: [usize; 2],
    /// Whether its answers are probabilities, which lets a larger choice be made in rounds.
    has_rounds: bool,
    max_questions: usize,
    max_page: usize,
    request: fn(model: &str, &Inquiry) -> Value,
    reply: fn(&Value, &Inquiry) -> Result<Answers, Unusable>,
    /// Finds what makes a successful answer to a request unusable.
    flaw: fn(request: &Value, answer: &Value) -> Option<Flaw>,
    /// For a chat model.
    writing: Option<Writing>,
}

struct Flaw {
    cause: String,
    /// Asking again may help.
    transient: bool,
}

/// How a chat model is asked for a whole reply.
struct Writing {
    /// The picture is a PNG in Base64.
    request: fn(model: &str, turn: &str, picture: Option<String>) -> Value,
    reply: fn(&Value) -> Result<Value, Unusable>,
    usage: [&'static str; 2],
}

pub(super) struct Client {
    api: &'static Api,
    name: String,
    settings: Service,
    transport: Transport,
}

impl Client {
    /// `index` is the service's place in the settings, for messages.
    pub(super) fn new(index: usize, settings: &Service, env: impl Fn(&str) -> Option<String>) -> Result<Self, Error> {
        let api = match settings.kind {
            ServiceKind::SystemOne => &system_one::API,
            ServiceKind::OpenaiDecisions => &decisions::API,
            ServiceKind::Anthropic => &anthropic::API,
            _ => &openai::API,
        };
        let transport = Transport::new(api, settings, env).map_err(|(key, problem)| Error::Setting {
            key: format!("services[{index}].{key}"),
            problem: problem.to_owned(),
        })?;
        Ok(Self { api, name: format!("{} ({})", settings.model, api.name), settings: settings.clone(), transport })
    }

    fn is_the_makers(&self) -> bool {
        let makers = url::Url::parse(self.api.url).ok();
        self.settings.url.as_ref().is_none_or(|url| makers.is_some_and(|makers| makers.host() == url.host()))
    }

    fn most_options(&self) -> usize {
        self.settings.limits.options.map_or(self.api.max_options[usize::from(!self.is_the_makers())], NonZeroUsize::get)
    }

    /// Asks OpenAI not to keep the page. Other servers of its API may refuse a key that they do not know.
    fn private(&self, mut request: Value) -> Value {
        if self.settings.kind == ServiceKind::Openai && self.is_the_makers() {
            request["store"] = false.into();
        }
        request
    }

    /// Whether the service can answer this soundly. `cut` says that it would see only part of the page.
    fn fits(&self, question: &Question, cut: bool) -> bool {
        if cut && question.topic == Topic::Verdict {
            return false;
        }
        let most = self.most_options();
        match &question.form {
            Form::Choice(options) => (self.api.min_options..=most).contains(&options.len()),
            Form::Score(levels) => (2..=most.min(MAX_LEVELS)).contains(&levels.len()),
            Form::YesNo => true,
        }
    }

    /// `bill` is given the tokens that it takes.
    async fn choose_in_rounds(
        &self,
        inquiry: &Inquiry,
        question: &Question,
        options: &[String],
        bill: &mut Answers,
    ) -> Result<Option<Vec<f32>>, Error> {
        let groups = rounds::groups(options.len(), self.most_options());
        let heats = groups.iter().map(|group| rounds::among(question, options[group.clone()].to_vec()));
        let heats = self.ask_what_fits(&inquiry.about(heats.collect())).await?;
        count(bill, &heats);
        let Some(heats) = heats.answers.into_iter().collect::<Option<Vec<_>>>() else { return Ok(None) };
        let winners =
            groups.iter().zip(&heats).map(|(group, heat)| options[group.start + rounds::winner(heat)].clone());
        let mut last = self.ask(&inquiry.about(vec![rounds::among(question, winners.collect())])).await?;
        count(bill, &last);
        Ok(last.answers.remove(0).map(|last| rounds::combine(&heats, &last)))
    }

    async fn ask_what_fits(&self, inquiry: &Inquiry) -> Result<Answers, Error> {
        let limits = self.settings.limits;
        let page: String =
            inquiry.page.chars().take(limits.page.map_or(self.api.max_page, NonZeroUsize::get)).collect();
        let cut = page.len() < inquiry.page.len();
        let sent = Inquiry { step: inquiry.step.clone(), page, questions: Vec::new() };

        let questions = &inquiry.questions;
        let fitting: Vec<_> = (0..questions.len()).filter(|&index| self.fits(&questions[index], cut)).collect();
        let mut whole = Answers { answers: vec![None; questions.len()], ..Answers::default() };
        for batch in fitting.chunks(limits.questions.map_or(self.api.max_questions, NonZeroUsize::get)) {
            let part = sent.about(batch.iter().map(|&index| questions[index].clone()).collect());
            let body =
                self.transport.post(&self.name, &self.private((self.api.request)(&self.settings.model, &part))).await?;
            let reply = (self.api.reply)(&body, &part).map_err(|problem| Error::Invalid {
                decider: self.name.clone(),
                problem: self.transport.quote(&problem.to_string()),
            })?;
            count(&mut whole, &reply);
            for (&index, answer) in batch.iter().zip(reply.answers) {
                whole.answers[index] = answer;
            }
        }
        Ok(whole)
    }
}

fn count(bill: &mut Answers, reply: &Answers) {
    bill.input_tokens = bill.input_tokens.saturating_add(reply.input_tokens);
    bill.output_tokens = bill.output_tokens.saturating_add(reply.output_tokens);
}

#[async_trait]
impl Decider for Client {
    fn name(&self) -> &str {
        &self.name
    }

    async fn ask(&self, inquiry: &Inquiry) -> Result<Answers, Error> {
        let mut whole = self.ask_what_fits(inquiry).await?;
        let most = self.most_options();
        for (index, question) in inquiry.questions.iter().enumerate() {
            // Below three, a heat could be left with one option.
            if let Form::Choice(options) = &question.form
                && self.api.has_rounds
                && (3..options.len()).contains(&most)
            {
                whole.answers[index] = self.choose_in_rounds(inquiry, question, options, &mut whole).await?;
            }
        }
        Ok(whole)
    }
}

#[async_trait]
impl Writer for Client {
    fn name(&self) -> &str {
        &self.name
    }

    fn sees(&self) -> bool {
        true
    }

    async fn write(&self, turn: &Turn, picture: Option<&[u8]>) -> Result<Written, Error> {
        let invalid = |problem: Unusable| Error::Invalid {
            decider: self.name.clone(),
            problem: self.transport.quote(&problem.to_string()),
        };
        let writing = self.api.writing.as_ref().ok_or_else(|| invalid(Unusable::OnlyPicks))?;
        let page = turn.page.chars().take(self.settings.limits.page.map_or(usize::MAX, NonZeroUsize::get)).collect();
        let turn = json!(Turn { page, ..turn.clone() }).to_string();
        let picture =
            picture.filter(|_| self.settings.screenshots != Some(false)).map(|png| BASE64_STANDARD.encode(png));
        let body = self
            .transport
            .post(&self.name, &self.private((writing.request)(&self.settings.model, &turn, picture)))
            .await?;
        let [input_tokens, output_tokens] = writing.usage.map(|name| body["usage"][name].as_u64().unwrap_or(0));
        Ok(Written { reply: (writing.reply)(&body).map_err(invalid)?, input_tokens, output_tokens })
    }
}

/// The name of the question at this place in a request.
fn question_id(index: usize) -> String {
    format!("q{}", index + 1)
}

/// The name of the option at this place in a question.
fn option_id(index: usize) -> String {
    format!("o{}", index + 1)
}

/// The step and the page, as JSON, so that the page's text cannot pass for anything else.
fn state(inquiry: &Inquiry) -> Value {
    json!({ "step": inquiry.step, "page": inquiry.page })
}

/// A reply with the token counts that `usage` holds under these two names.
fn metered(answers: Vec<Option<Vec<f32>>>, body: &Value, [input, output]: [&str; 2]) -> Answers {
    let count = |name| body["usage"][name].as_u64().unwrap_or(0);
    Answers { answers, input_tokens: count(input), output_tokens: count(output) }
}
