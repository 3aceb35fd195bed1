//! `--ask`: a person answers turns at the terminal.

use std::io::Write;

use async_trait::async_trait;
use serde_json::{Value, json};
use tokio::sync::{Mutex, mpsc};

use crate::{
    agent::{Answer, Asker, Query},
    page::text,
};

const SHOWN: usize = 9;

pub(super) struct Keyboard {
    lines: Mutex<mpsc::UnboundedReceiver<String>>,
}

impl Keyboard {
    /// Reads on a thread of its own, since the runtime would wait for a blocked read before it let the process end.
    pub fn new() -> Self {
        let (sender, lines) = mpsc::unbounded_channel();
        std::thread::spawn(move || {
            std::io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self { lines: Mutex::new(lines) }
    }

    async fn prompt(&self, prompt: &str) -> String {
        let _ = write!(std::io::stderr(), "{}", prompt.replace(|c: char| c.is_control() && c != '\n', " "));
        self.lines.lock().await.recv().await.unwrap_or_default().trim().to_owned()
    }
}

/// A line of a recording, or a whole reply, as a reply.
fn written(typed: &str) -> Option<Value> {
    let source = if typed.starts_with('{') { typed.to_owned() } else { format!("{{{typed}}}") };
    let entry: Value = serde_yaml::from_str(&source).ok().filter(|_| typed.contains(':'))?;
    Some(match () {
        () if entry.get("do").or(entry.get("expect")).is_some() => entry,
        () if serde_json::from_value::<crate::page::Action>(entry.clone()).is_ok() => {
            json!({ "do": [entry], "done": false })
        }
        () => json!({ "expect": [entry] }),
    })
}

#[async_trait(?Send)]
impl Asker for Keyboard {
    async fn ask(&self, query: &Query) -> Answer {
        let (mut heading, mut sought) = (format!("\n{}\n{}\n", query.step, query.question), String::new());
        loop {
            let matching =
                query.options.iter().zip(1..).filter(|(option, _)| text::fold(&option.label).contains(&sought));
            let list: String =
                matching.take(SHOWN).map(|(option, number)| format!("{number:>3}  {}\n", option.label)).collect();
            let show = if query.can_show { " s to show it in the browser," } else { "" };
            let ways = format!("A number, words to search for, ? for the page,{show} or Enter to give up: ");
            let typed = self.prompt(&format!("{}{list}{ways}", std::mem::take(&mut heading))).await;
            match (typed.as_str(), typed.parse::<usize>(), written(&typed)) {
                ("", ..) => return Answer::Pass,
                ("s" | "S", ..) if query.can_show => return Answer::Show,
                ("?", ..) => {
                    heading =
                        format!("{}\n\nYou may also type a line of a recording, such as: hover: e12\n", query.turn.page)
                }
                (_, Ok(number), _) if (1..=query.options.len()).contains(&number) => return Answer::Option(number - 1),
                (.., Some(reply)) => return Answer::Written(reply),
                _ => sought = text::fold(&typed),
            }
        }
    }

    async fn finished(&self) {
        self.prompt("Do it in the browser, or click what shows it, and press Enter here when the step is done: ").await;
    }
}
