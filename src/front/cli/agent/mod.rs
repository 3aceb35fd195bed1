//! A coding agent as the decider: `retake agent` in a shell, and `retake mcp`. Both are thin over [`Session`].

pub(super) mod mailbox;
mod mcp;
mod session;

use serde_json::Value;

use self::session::Session;
use super::{Result, args::Project, interruptible};
use crate::{event::Mode, report::say, runner::Exit};

#[derive(clap::Subcommand)]
pub(super) enum Call {
    /// List the scenarios that need recording, or failed in the last run
    List,
    /// Start recording scenarios, and print the first turn
    Start {
        /// A feature file or folder, or FILE:LINE for one scenario
        path: String,
        /// Heal them instead
        #[arg(long)]
        heal: bool,
    },
    /// Answer the turn, and print the next one or the result
    Reply {
        /// The reply as JSON, or `-` to read it from standard input
        json: String,
    },
    /// Print the turn that is waiting, or the result
    Result,
}

pub(super) fn run(call: Call, project: &Project) -> Result {
    interruptible(async |_| {
        let session = Session::new(project)?;
        let answer = match call {
            Call::List => session.list()?,
            Call::Start { path, heal } => session.start(&path, if heal { Mode::Heal } else { Mode::Record }).await?,
            Call::Reply { json } => {
                let json = if json == "-" { std::io::read_to_string(std::io::stdin())? } else { json };
                session
                    .reply(serde_json::from_str(&json).map_err(|error| format!("the reply is not JSON: {error}"))?)
                    .await?
            }
            Call::Result => session.result().await?,
        };
        say(readable(answer));
        Ok(Exit::Passed)
    })
}

pub(super) fn serve(project: &Project) -> Result {
    interruptible(async |cancel| mcp::serve(Session::new(project)?, cancel).await.map(|()| Exit::Passed))
}

/// One line of JSON, and then the long texts as they are, which spares a model their escapes.
fn readable(mut answer: Value) -> String {
    let mut run =
        |key: &str| Some(format!("\n\n{key}:\n{}", answer.as_object_mut()?.shift_remove(key)?.as_str()?.trim_end()));
    let long: String = ["page", "help"].into_iter().filter_map(&mut run).collect();
    format!("{answer}{long}")
}
