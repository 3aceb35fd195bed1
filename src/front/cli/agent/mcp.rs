//! The calls as tools of the Model Context Protocol, on standard input and output.

use rmcp::{
    ServerHandler, ServiceExt,
    handler::server::wrapper::Parameters,
    model::{Implementation, ServerCapabilities, ServerConfig},
    tool, tool_handler, tool_router,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::{readable, session::Session};
use crate::{decide::Reply, event::Mode, front::cli};

#[derive(Clone)]
struct Server(Session);

#[derive(Deserialize, JsonSchema)]
struct Start {
    /// A feature file or folder, or FILE:LINE for one scenario.
    path: String,
    /// Propose fixes for recordings that no longer replay, instead of recording.
    #[serde(default)]
    heal: bool,
}

#[derive(Deserialize)]
struct Written(Value);

impl JsonSchema for Written {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Reply".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        Reply::schema(false).try_into().unwrap_or_default()
    }
}

type Told = Result<String, String>;

fn told(answer: cli::Result<Value>) -> Told {
    answer.map(readable).map_err(|error| error.to_string())
}

#[tool_router]
impl Server {
    #[tool(
        description = "List the scenarios that need recording, or that failed in the last run and may need healing."
    )]
    fn list(&self) -> Told {
        told(self.0.list())
    }

    #[tool(
        description = "Start recording or healing scenarios in a browser. Returns the first turn, and how to reply."
    )]
    async fn start(&self, Parameters(Start { path, heal }): Parameters<Start>) -> Told {
        told(self.0.start(&path, if heal { Mode::Heal } else { Mode::Record }).await)
    }

    #[tool(description = "Answer the waiting turn with actions or checks. Returns the next turn, or the result.")]
    async fn reply(&self, Parameters(Written(reply)): Parameters<Written>) -> Told {
        told(self.0.reply(reply).await)
    }

    #[tool(description = "Read the turn that is waiting, or the result of the run.")]
    async fn result(&self) -> Told {
        told(self.0.result().await)
    }
}

#[tool_handler]
impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("retake", env!("CARGO_PKG_VERSION")))
            .with_instructions(
                "Records Gherkin scenarios. Call list, then start, then reply to each turn until it has finished.",
            )
    }
}

pub(super) async fn serve(session: Session, cancel: CancellationToken) -> cli::Result<()> {
    Server(session).serve_with_ct(rmcp::transport::stdio(), cancel).await?.waiting().await?;
    Ok(())
}
