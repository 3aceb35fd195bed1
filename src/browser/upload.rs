//! Gives files to a file input, a file chooser or a drop zone.

use std::{
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use super::{
    context::{Context, Stop, delivered, no_retry},
    pointer,
    script::outcome,
};
use crate::page::{DriverError, Handle};

/// The files travel in one message, whose size the browser limits.
const MOST_MEGABYTES: u64 = 50;
const TO_OPEN_CHOOSER: Duration = Duration::from_secs(3);

pub(super) async fn upload(context: &Context, node: Handle, paths: &[PathBuf]) -> Result<(), DriverError> {
    let route: String = context.run_on(node, "uploadRoute", Value::Null).await?;
    let mut room = MOST_MEGABYTES << 20;
    let files = paths.iter().map(|path| {
        read(path, &mut room)
            .map_err(|error| DriverError::Failed(format!("could not upload {}: {error}", path.display())))
    });
    let files: Value = files.collect::<Result<_, _>>()?;
    if route == "input" {
        return delivered(context.run_on::<()>(node, "giveFiles", files).await);
    }
    pointer::aim(context, node, "hover").await?;
    let dropped = async || match context.run_on(node, "dropFiles", files.clone()).await {
        Err(Stop::DriverError(fault)) => Err(fault),
        other => Ok(other.unwrap_or(true)),
    };
    if (route == "zone" && dropped().await?)
        || choose_files(context, node, &files).await?
        || dropped().await.map_err(no_retry)?
    {
        return Ok(());
    }
    Err(DriverError::Failed("it opens no file chooser, and takes no dropped files".into()))
}

/// Clicks a node, and says whether that opened a chooser, which then got the files.
async fn choose_files(context: &Context, node: Handle, files: &Value) -> Result<bool, DriverError> {
    let frame = context.frame_of(node)?;
    let intercept = |on: bool| context.protocol.intercept_chooser(context, &frame, on);
    context.update(|state| state.chooser = None);
    context.bounded(intercept(true)).await?;
    let clicked = pointer::click(context, node, 1, false, &[]).await;
    if clicked.is_ok() {
        context.within(TO_OPEN_CHOOSER, |state| state.chooser.is_some()).await;
    }
    drop(intercept(false));
    clicked?;
    let Some(chooser) = context.update(|state| state.chooser.take()) else { return Ok(false) };
    let function = format!("function () {{ return __retake.run('giveFiles', [this, {files}]); }}");
    let give = async { outcome::<()>(context.protocol.call_on_chooser(context, chooser, &function).await?) };
    delivered(give.await).map_err(no_retry).map(|()| true)
}

fn read(path: &Path, room: &mut u64) -> io::Result<Value> {
    let too_large = || io::Error::other(format!("one upload may hold at most {MOST_MEGABYTES} MB"));
    *room = room.checked_sub(path.metadata()?.len()).ok_or_else(too_large)?;
    Ok(json!({
        "name": path.file_name().unwrap_or_default().to_string_lossy(),
        "type": mime_guess::from_path(path).first_raw().unwrap_or_default(),
        "base64": BASE64_STANDARD.encode(std::fs::read(path)?),
    }))
}
