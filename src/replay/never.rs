//! The controls that `guard` in retake.yaml lists by name. Replay needs no more of the guard than this.

use crate::{
    page::{Finder, Memory, Snapshot, Target, Template},
    project::config::GuardSettings,
};

/// Whether `guard.never` lists this node, or a control that it is part of.
pub(crate) fn is_forbidden(guard: &GuardSettings, page: &Snapshot, at: usize) -> bool {
    std::iter::once(at).chain(page.ancestors(at)).any(|node| is_listed(&guard.never, page, node))
}

/// Each entry is a control's name, or a target.
pub(crate) fn is_listed(entries: &[String], page: &Snapshot, at: usize) -> bool {
    let (node, memory) = (&page.nodes[at], Memory::default());
    entries.iter().any(|entry| match entry.parse::<Target>() {
        Ok(target) if entry.contains('"') => {
            Finder::visible(page, &memory).all(&target).is_ok_and(|found| found.contains(&at))
        }
        _ => {
            let name = entry.parse().unwrap_or_else(|_| Template::literal(entry)).pattern(&memory);
            (node.is_control() || node.is_text())
                && name.is_ok_and(|name| name.equals(&node.name) || node.is_control() && name.equals(&page.text(at)))
        }
    })
}
