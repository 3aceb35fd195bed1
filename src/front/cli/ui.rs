//! `ui`.

use std::net::Ipv4Addr;

use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use super::{Result, args::Project};
use crate::{front::ui, report::say, runner::Exit};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Listen on this port of 127.0.0.1; 0 takes a free one
    #[arg(long, short, value_name = "N", default_value_t = 4646)]
    port: u16,
}

pub(super) async fn run(&Args { port }: &Args, project: &Project, cancel: &CancellationToken) -> Result {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .await
        .map_err(|cause| format!("cannot listen on port {port}: {cause}; choose another with --port"))?;
    say(format_args!("The dashboard is at http://{}/\nPress Ctrl-C to stop it.", listener.local_addr()?));
    ui::serve(listener, std::env::current_dir()?, project.overrides(), cancel).await?;
    Ok(Exit::Passed)
}
