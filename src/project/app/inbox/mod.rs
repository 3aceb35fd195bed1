//! The emails that the app sends, as Mailpit catches them.

mod email;
mod wording;

use std::{
    collections::HashSet,
    time::{Duration, Instant},
};

use reqwest::Method;
use serde::{Deserialize, de::DeserializeOwned};

use self::email::Email;
pub(crate) use self::wording::{MailStep, Wanted};
use super::{App, Fault};
use crate::{
    page::{Memory, text},
    project::config::with_variables,
};

/// How many of the newest emails are looked through.
const LISTED: usize = 200;
const POLL: Duration = Duration::from_millis(100);

#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("Mailpit cannot be read at `inbox.mailpit`: {0}")]
    Down(String),
    #[error("no new email{} came within {} s{}", to_whom(to), waited.as_secs_f32(), list("; there is mail to ", others))]
    NoEmail { to: Option<String>, waited: Duration, others: Vec<String> },
    #[error("{}; say which, as in `the email to \"…\"`", list("there are new emails to ", .0))]
    SeveralRecipients(Vec<String>),
    #[error("the email \"{subject}\" has no such link to the app or its `origins`{}", list("; it has ", links))]
    NoLink { subject: String, links: Vec<String> },
    #[error("the email \"{subject}\" has {}; say which, as in `the \"…\" link`", list("the links ", links))]
    SeveralLinks { subject: String, links: Vec<String> },
    #[error("the email \"{subject}\" has {found} things that could be the code, and needs just one")]
    Code { subject: String, found: usize },
}

fn to_whom(to: &Option<String>) -> String {
    to.as_ref().map(|to| format!(" to {to}")).unwrap_or_default()
}

fn list(lead: &str, items: &[String]) -> String {
    if items.is_empty() { String::new() } else { format!("{lead}{}", items[..items.len().min(6)].join(", ")) }
}

/// What one run of a scenario must not use: the emails from before it, and those that it has used.
#[derive(Default)]
pub(crate) struct Seen {
    earlier: HashSet<String>,
    /// By the variable that was filled, since one email may give both a link and a code.
    used: HashSet<(&'static str, String)>,
}

#[derive(Deserialize)]
struct Listing {
    /// The newest first.
    messages: Vec<Summary>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Summary {
    #[serde(rename = "ID")]
    id: String,
    to: Option<Vec<Mailbox>>,
    cc: Option<Vec<Mailbox>>,
    bcc: Option<Vec<Mailbox>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Mailbox {
    name: String,
    address: String,
}

impl Summary {
    fn recipients(&self) -> impl Iterator<Item = &Mailbox> {
        [&self.to, &self.cc, &self.bcc].into_iter().flatten().flatten()
    }

    fn is_to(&self, whom: &str) -> bool {
        self.recipients().any(|it| [&it.address, &it.name].into_iter().any(|own| text::fold(own) == text::fold(whom)))
    }
}

fn addresses(emails: &[Summary]) -> Vec<String> {
    let each = emails.iter().filter_map(|email| Some(email.recipients().next()?.address.to_lowercase()));
    each.collect::<indexmap::IndexSet<_>>().into_iter().collect()
}

impl App {
    /// Notes the emails that are there already.
    pub async fn open_inbox(&self) -> Result<Seen, super::Error> {
        let emails = if self.config.inbox.is_some() { self.emails().await? } else { Vec::new() };
        Ok(Seen { earlier: emails.into_iter().map(|email| email.id).collect(), ..Seen::default() })
    }

    /// Waits for a new email, and puts its link or code in the step's variable.
    pub async fn read_email(&self, step: &MailStep, seen: &mut Seen, memory: &mut Memory) -> Result<(), super::Error> {
        let to = step.to.as_ref().map(|to| with_variables(to, &memory.variables));
        let id = self.await_email(to, step.wanted.variable(), seen).await?;
        let email: Email = self.mailpit(&format!("message/{id}")).await?;
        let (secrets, variable) = (&self.config.secrets, step.wanted.variable());
        let value = match &step.wanted {
            Wanted::Link { label } => {
                let own = self.config.base_url.origin().ascii_serialization();
                let link =
                    email.link(label.as_deref(), |origin| *origin == own || self.config.origins.contains(origin))?;
                email::tokens(&link).for_each(|token| secrets.learn("EMAIL_TOKEN", token));
                link.into()
            }
            Wanted::Code { .. } => email.code()?,
        };
        secrets.learn(variable, &value);
        memory.variables.insert(variable.into(), value);
        Ok(())
    }

    async fn await_email(&self, to: Option<String>, variable: &'static str, seen: &mut Seen) -> Result<String, Error> {
        let (start, waited) = (Instant::now(), self.config.inbox.as_ref().map_or(Duration::ZERO, |it| it.timeout));
        loop {
            let fresh = self.emails().await?.into_iter().take_while(|email| !seen.earlier.contains(&email.id));
            let (theirs, others): (Vec<_>, Vec<_>) = fresh
                .filter(|email| !seen.used.contains(&(variable, email.id.clone())))
                .partition(|email| to.as_ref().is_none_or(|to| email.is_to(to)));
            if to.is_none() && addresses(&theirs).len() > 1 {
                return Err(Error::SeveralRecipients(addresses(&theirs)));
            } else if let Some(newest) = theirs.first() {
                seen.used.extend(theirs.iter().map(|email| (variable, email.id.clone())));
                return Ok(newest.id.clone());
            } else if start.elapsed() >= waited {
                return Err(Error::NoEmail { to, waited, others: addresses(&others) });
            }
            tokio::time::sleep(POLL).await;
        }
    }

    async fn emails(&self) -> Result<Vec<Summary>, Error> {
        Ok(self.mailpit::<Listing>(&format!("messages?limit={LISTED}")).await?.messages)
    }

    async fn mailpit<T: DeserializeOwned>(&self, path: &str) -> Result<T, Error> {
        let inbox = self.config.inbox.as_ref().ok_or_else(|| Error::Down("it is not set".into()))?;
        let address = format!("{}/api/v1/{path}", inbox.mailpit.as_str().trim_end_matches('/'));
        let url = address.parse().map_err(|cause: url::ParseError| Error::Down(cause.to_string()))?;
        let down = |fault: Fault| Error::Down(fault.to_string());
        let request = self.client.request(Method::GET, url).map_err(down)?.timeout(inbox.timeout);
        let answer = async { request.send().await?.error_for_status()?.json().await };
        answer.await.map_err(|error| down(error.without_url().into()))
    }
}
