//! The last tier: a person picks from a list, or shows the step by doing it.

use std::io::Write;

use async_trait::async_trait;
use serde::Serialize;

use super::{Agent, Pick, preferences};
use crate::{
    event::{Candidate, Failure, FailureKind},
    page::{Act, Input, Look, Snapshot},
    replay::Take,
};

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Query {
    pub step: String,
    pub question: String,
    /// Best first. A terminal shows only the first few.
    pub options: Vec<Candidate>,
    /// The person can see the browser, and so can do the step there.
    pub can_show: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reply {
    /// An index into the options.
    Option(usize),
    /// The person will do it in the browser.
    Show,
    Pass,
}

#[async_trait(?Send)]
pub(crate) trait Asker {
    async fn ask(&self, query: &Query) -> Reply;

    /// Returns when the person says that they have finished showing the step.
    async fn finished(&self) {}
}

/// Asks on the terminal.
pub(crate) struct Keyboard;

const SHOWN: usize = 9;

/// A thread of its own, since the runtime would wait for a blocked read before it let the process end.
async fn read_line() -> Option<String> {
    let (sender, receiver) = tokio::sync::oneshot::channel();
    std::thread::spawn(move || sender.send(std::io::stdin().lines().next().and_then(Result::ok)));
    receiver.await.ok().flatten()
}

#[async_trait(?Send)]
impl Asker for Keyboard {
    async fn ask(&self, query: &Query) -> Reply {
        let clean = |text: &str| text.replace(char::is_control, " ");
        let mut prompt = format!("\n{}\n{}\n", clean(&query.step), clean(&query.question));
        for (option, number) in query.options.iter().take(SHOWN).zip(1..) {
            prompt += &format!("  {number}  {}\n", clean(&option.label));
        }
        prompt += if query.can_show {
            "A number, s to show it in the browser, or Enter to give up: "
        } else {
            "A number, or Enter to give up: "
        };
        loop {
            let _ = write!(std::io::stderr(), "{prompt}");
            match read_line().await.unwrap_or_default().trim() {
                "" => return Reply::Pass,
                "s" | "S" if query.can_show => return Reply::Show,
                typed
                    if let Ok(number @ 1..=SHOWN) = typed.parse()
                        && number <= query.options.len() =>
                {
                    return Reply::Option(number - 1);
                }
                _ => {}
            }
        }
    }

    async fn finished(&self) {
        let _ = write!(std::io::stderr(), "Do the step in the browser, then press Enter here: ");
        read_line().await;
    }
}

impl Agent<'_> {
    /// Puts these nodes, with their scores, to the person. `Pass` if there is nobody to ask.
    pub async fn ask(
        &mut self,
        take: &mut Take<'_>,
        page: &Snapshot,
        question: &str,
        options: &[(usize, f32)],
    ) -> Result<Reply, Failure> {
        let Some(asker) = self.mind.asker.as_ref().filter(|_| !self.asked) else { return Ok(Reply::Pass) };
        let view = self.view(page, take);
        let shares = preferences(&options.iter().map(|option| option.1).collect::<Vec<_>>());
        let candidate = |(n, (&(at, _), preference)): (usize, (&(usize, f32), f32))| {
            let told_apart = (n < SHOWN && !page.nodes[at].is_text()).then(|| view.target(at, None)).flatten();
            let label = told_apart.map_or_else(
                || if page.nodes[at].is_text() { page.line_from(at) } else { page.label(at) },
                |target| target.to_string(),
            );
            Candidate { label: take.redact(&label), preference, blocked: None, rect: page.nodes[at].rect }
        };
        let options = options.iter().zip(shares).enumerate().take(200).map(candidate).collect();
        let can_show = take.studio.config.browser.headed;
        let reply = asker
            .ask(&Query { step: self.context.said.clone(), question: take.redact(question), options, can_show })
            .await;
        // One refusal to answer holds for the rest of the step.
        self.asked = !matches!(reply, Reply::Option(_));
        self.showing = reply == Reply::Show;
        Ok(reply)
    }

    /// Records what the person does in the browser, until they say that they have finished.
    pub(super) async fn follow_person(&mut self, take: &mut Take<'_>) -> Result<(), Failure> {
        let Some(asker) = self.mind.asker.clone() else { return Ok(()) };
        let from = take.journal.len();
        let mut finished = std::pin::pin!(asker.finished());
        loop {
            let driver = take.driver();
            let input = tokio::select! {
                input = driver.gesture() => input?,
                () = &mut finished => break,
            };
            let page = self.look(take, Look::default()).await?;
            let node = match &input {
                Input::Click { node, .. } | Input::Fill { node, .. } | Input::Select { node, .. } => Some(*node),
                _ => None,
            };
            let Some(at) = node.and_then(|node| page.index_of(node)) else {
                match input {
                    Input::Press { key, .. } => self.act_blindly(take, Act::Press { head: key, on: None }).await?,
                    _ => take.note("a click on something with no role or text was left out"),
                }
                continue;
            };
            let head = self.target(take, &page, at, None, None)?;
            let wording = self.view(&page, take).wording();
            let act = match input {
                Input::Fill { text, .. } => Act::Fill { head: head.clone(), with: wording.exact(&text) },
                Input::Select { options, .. } => {
                    let labels = options.iter().filter_map(|&option| page.nodes[at].options.get(option));
                    Act::Select {
                        head: head.clone(),
                        options: labels.map(|option| wording.exact(&option.label)).collect(),
                    }
                }
                Input::Click { right: true, .. } => Act::RightClick { head: head.clone() },
                Input::Click { count: 2.., .. } => Act::DoubleClick { head: head.clone() },
                _ => Act::Click { head: head.clone() },
            };
            // The person's own click is the warrant.
            self.warrant.said = page.nodes[at].name.clone();
            self.act(take, &Pick::new(page, at, head), act).await?;
        }
        if take.journal.len() > from {
            Ok(())
        } else {
            Err(Failure::new(FailureKind::Refused, "nothing was done in the browser"))
        }
    }
}
