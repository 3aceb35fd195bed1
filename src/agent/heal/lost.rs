//! What a recording knows of a control that can no longer be found, and where it may be now.

use crate::{
    agent::{
        View,
        guard::{Guard, Risk},
        view::landmarks,
    },
    page::{Act, Action, Finder, Node, Part, Pattern, Snapshot, Target, Template, text},
};

pub(super) struct Lost<'a> {
    pub action: &'a Action,
    pub target: &'a Target,
    /// Empty for a control that had none.
    pub name: String,
    /// The controls that it came after and before.
    pub sides: [Option<Part>; 2],
    /// Where it led, or what it was sent as.
    pub address: Option<&'a str>,
}

/// Where the control is to be looked for.
pub(super) struct Area {
    /// The nodes that it must be in.
    pub holders: Vec<usize>,
    /// What to record as its scope.
    pub scope: Option<Target>,
    /// A scope that only told it from a twin is no longer there.
    pub adrift: bool,
}

pub(super) fn name_of(part: &Part) -> String {
    text::squeeze(&part.names.first().map(Template::plain).unwrap_or_default())
}

/// The neighbours and the address in `after textbox "Town", before button "Next", sent as zip`.
pub(super) fn seen(action: &Action) -> (&str, &str) {
    let seen = action.seen.as_deref().unwrap_or_default();
    let (sides, address) = seen.split_at(seen.rfind('"').map_or(0, |quote| quote + 1));
    (sides, address.trim_start_matches(", "))
}

pub(super) fn sides(action: &Action) -> [Option<Part>; 2] {
    let seen = seen(action).0;
    let (after, before) = match seen.rfind("\", before ") {
        Some(cut) => (&seen[..=cut], &seen[cut + 3..]),
        None => (seen, seen),
    };
    [after.strip_prefix("after "), before.strip_prefix("before ")].map(|side| Some(side?.parse::<Target>().ok()?.part))
}

fn is_record(part: &Part) -> bool {
    part.role == "record" || Node { role: part.role.clone(), ..Node::default() }.is_record()
}

impl<'a> Lost<'a> {
    pub fn new(action: &'a Action, target: &'a Target) -> Self {
        let address = Some(seen(action).1).filter(|address| !address.is_empty());
        Self { action, target, name: name_of(&target.part), sides: sides(action), address }
    }

    /// As far as the recording describes it.
    pub fn node(&self) -> Node {
        let marks = self.target.part.marked.clone().unwrap_or_default();
        Node { role: self.target.part.role.clone(), name: self.name.clone(), marks, ..Node::default() }
    }

    pub fn risk(&self, guard: Guard) -> Risk {
        let mut page = Snapshot { nodes: vec![self.node()], ..Snapshot::default() };
        page.link();
        guard.label(&page, 0)
    }

    /// Whether the action could be done to this node.
    pub fn admits(&self, node: &Node) -> bool {
        let was = self.node();
        match &self.action.act {
            Act::Fill { .. } => node.is_editable() || node.is_field() && node.role == was.role && !node.is_select(),
            Act::Select { .. } => node.is_select(),
            Act::Check { .. } | Act::Uncheck { .. } => node.is_toggle(),
            Act::Upload { .. } if node.is_file() => true,
            _ if was.is_pressable() => node.is_pressable(),
            _ if was.is_toggle() => node.is_toggle(),
            _ if was.is_field() => node.is_field(),
            _ => node.role == was.role || node.is_pressable() || was.is_record() && node.is_record(),
        }
    }

    /// Whether its scope names the record that it is in.
    pub fn has_record(&self) -> bool {
        self.target.part.near.is_some() || self.target.scopes.iter().any(is_record)
    }

    /// Its scope as the page has it now. None if a row or section that the recording names is gone.
    pub fn area(&self, view: &View) -> Option<Area> {
        let finder = Finder::usable(view.page, view.memory);
        let mut area = Area { holders: vec![0], scope: None, adrift: false };
        for part in self.target.scopes.iter().rev() {
            let inside = |part: &Part| Target::from(part.clone()).inside(area.scope.as_ref());
            let found = |part: &Part| finder.all(&inside(part)).unwrap_or_default();
            let (mut holders, mut part) = (found(part), part.clone());
            if holders.is_empty() && part.position.is_some() {
                return None;
            } else if holders.is_empty() && part.names.is_empty() && part.with.is_empty() {
                area.adrift = true;
                continue;
            } else if holders.is_empty() {
                holders = rehoused(view, &part, &area.holders);
                part = Part { role: view.node(*holders.first()?).role.clone(), marked: None, ..part };
            }
            let describes = found(&part) == holders;
            area.scope = if describes { Some(inside(&part)) } else { view.target(holders[0], None) };
            area.holders = holders;
        }
        Some(area)
    }
}

/// The boxes, of whatever role, that now go by all of a scope's names.
fn rehoused(view: &View, scope: &Part, within: &[usize]) -> Vec<usize> {
    let page = view.page;
    let holder = |anchor: usize| {
        let has_control =
            |outer: &usize| page.all(*outer, Node::is_control).any(|control| !page.contains(control, anchor));
        let record = landmarks::record_around(view, anchor).filter(|_| is_record(scope));
        record.or_else(|| std::iter::once(anchor).chain(page.ancestors(anchor)).find(has_control))
    };
    let holders = |pattern: &Pattern, whole: bool| -> Vec<usize> {
        let says = |name: &str| if whole { pattern.equals(name) } else { pattern.is_said_in(name) };
        let anchors = within.iter().flat_map(|&outer| page.all(outer, |node| node.is_reachable() && says(&node.name)));
        anchors.filter_map(holder).filter(|&at| at != 0).collect()
    };
    let wanted = scope.names.iter().map(|name| (name, true)).chain(scope.with.iter().map(|words| (words, false)));
    let each = wanted.map(|(name, whole)| name.pattern(view.memory).map(|it| holders(&it, whole)).unwrap_or_default());
    let mut all = each.reduce(|all, more| all.into_iter().filter(|at| more.contains(at)).collect()).unwrap_or_default();
    all.sort_unstable();
    all.dedup();
    page.innermost(&all)
}
