//! Saves a signed-in person's cookies and local storage, and restores them in another context.

use serde_json::{Map, Value, json};

use super::{
    connection::Fields,
    context::{Context, Stop},
    script::invocation,
};
use crate::page::{DriverError, driver::Session};

pub(super) async fn save(context: &Context) -> Result<Session, DriverError> {
    let cookies = context.protocol.cookies(context).await?;
    let mut storage = Map::new();
    for frame in context.frames() {
        match context.run::<Option<(String, Value)>>(&frame, "storage", json!([])).await {
            Ok(found) => storage.extend(found.filter(|(_, items)| *items != json!({}))),
            // A frame from another site may be denied its storage.
            Err(_) if frame.parent.is_some() => {}
            Err(stop) => return Err(stop.into()),
        }
    }
    Ok(Session(json!({ "cookies": cookies, "storage": storage })))
}

pub(super) async fn restore(context: &Context, Session(saved): &Session) -> Result<(), DriverError> {
    if let Err(stop) = context.protocol.set_cookies(context, saved.list("cookies")).await {
        return Err(match stop {
            Stop::Gone(reason) => DriverError::Failed(format!("the saved cookies were refused: {reason}")),
            other => other.into(),
        });
    }
    // Each is removed once it has run, so that signing out lasts.
    for (origin, items) in saved["storage"].as_object().into_iter().flatten() {
        context.add_prelude(origin, invocation("restore", &json!([origin, items]))).await?;
    }
    Ok(())
}
