//! Reads the current tab, frame by frame, into one snapshot.

use std::{collections::HashSet, sync::Arc, time::Duration};

use futures::future::{BoxFuture, join_all};
use serde_json::json;
use tokio::time::Instant;

use super::{
    context::{Context, Stop},
    script::unreadable,
    state::{Frame, TO_ANSWER, TO_LOAD},
};
use crate::page::{DriverError, Flag, Node, Snapshot, SnapshotOptions, text};

pub(super) async fn snapshot(context: &Context, look: &SnapshotOptions) -> Result<Snapshot, DriverError> {
    let deadline = Instant::now() + TO_ANSWER;
    loop {
        let frame = context.main_frame()?;
        context.update(|state| state.stirred = false);
        match read_frame(context, &frame, look).await {
            Ok(snapshot) => return Ok(complete(context, snapshot, &frame.tab)),
            Err(Stop::Dialog) => {
                if let Some(snapshot) = context.read(|state| Some(state.dialog.as_ref()?.snapshot())) {
                    return Ok(snapshot);
                }
            }
            Err(Stop::Gone(_)) if Instant::now() < deadline => {
                context.within(Duration::from_millis(50), |state| state.stirred).await;
            }
            Err(Stop::Gone(reason)) => {
                return Err(DriverError::Lost(format!("the page could not be read: {reason}")));
            }
            Err(Stop::DriverError(fault)) => return Err(fault),
        }
    }
}

fn complete(context: &Context, mut snapshot: Snapshot, tab: &str) -> Snapshot {
    snapshot.link();
    let lines = if snapshot.nodes.is_empty() { Vec::new() } else { snapshot.lines(0) };
    let runs = snapshot.all(0, Node::is_text).map(|at| text::squeeze(&snapshot.nodes[at].name));
    let lines: HashSet<String> = lines.into_iter().map(|(_, line)| line).chain(runs).collect();
    context.update(|state| {
        state.lines = Arc::new(lines);
        tab.clone_into(&mut state.observed);
        snapshot.flashes = state.flashes.iter().cloned().collect();
        snapshot.withdrawn = state.withdrawn.iter().cloned().collect();
        if let Some((status, headers)) = state.tab_mut(tab).and_then(|tab| tab.responses.get(&tab.loader)) {
            (snapshot.status, snapshot.headers) = (Some(*status), headers.clone());
        }
    });
    snapshot
}

fn read_frame<'a>(
    context: &'a Context,
    frame: &'a Frame,
    look: &'a SnapshotOptions,
) -> BoxFuture<'a, Result<Snapshot, Stop>> {
    Box::pin(async move {
        let json: String = context.run(frame, "observe", json!([look])).await?;
        let mut snapshot: Snapshot = serde_json::from_str(&json).map_err(unreadable)?;
        snapshot.nodes.iter_mut().for_each(|node| node.frame = frame.number);
        let is_owner = |node: &Node| node.role == "frame";
        snapshot.is_partial |= !look.focus.is_empty() && snapshot.nodes.iter().any(is_owner);
        let owners = snapshot.nodes.iter().filter(|node| is_owner(node));
        let mut contents = join_all(owners.map(|owner| read_child(context, frame, owner, look))).await.into_iter();
        for node in std::mem::take(&mut snapshot.nodes) {
            let inner = if is_owner(&node) { contents.next().transpose()? } else { None };
            snapshot.nodes.push(node);
            snapshot.nodes.extend(inner.into_iter().flatten());
        }
        Ok(snapshot)
    })
}

/// The nodes that belong under a `frame` node. A frame that is between documents, or hung, has none.
async fn read_child(
    context: &Context,
    parent: &Frame,
    owner: &Node,
    look: &SnapshotOptions,
) -> Result<Vec<Node>, Stop> {
    let read = async { read_frame(context, &child(context, parent, owner.id).await?, look).await };
    let mut nodes = match tokio::time::timeout(TO_LOAD, read).await {
        Ok(Ok(snapshot)) => snapshot.nodes,
        Ok(Err(Stop::Gone(_))) | Err(_) => return Ok(Vec::new()),
        Ok(Err(stop)) => return Err(stop),
    };
    nodes.drain(..nodes.len().min(1));
    for node in &mut nodes {
        node.depth = node.depth.saturating_add(owner.depth);
        for flag in [Flag::Hidden, Flag::Inert].into_iter().filter(|&flag| owner.is(flag)) {
            node.set(flag, true);
        }
        if let Some((rect, outer)) = node.rect.as_mut().zip(owner.rect) {
            (rect.x, rect.y) = (rect.x + outer.x, rect.y + outer.y);
        }
    }
    Ok(nodes)
}

async fn child(context: &Context, parent: &Frame, owner: u32) -> Result<Frame, Stop> {
    let held = |frame: &&Frame| frame.owner == Some(owner) && frame.parent.as_ref() == Some(&parent.id);
    if let Some(frame) = context.read(|state| state.frames.values().find(held).cloned()) {
        return Ok(frame);
    }
    let id = context.protocol.frame_in(context, parent, &format!("__retake.node({owner})")).await?;
    let frame = context.update(|state| {
        let frame = state.frames.get_mut(&id).filter(|frame| frame.id != parent.id)?;
        (frame.owner, frame.parent) = (Some(owner), Some(parent.id.clone()));
        Some(frame.clone())
    });
    frame.ok_or_else(|| Stop::Gone("the frame is empty".into()))
}
