//! The one score by which a control on today's page is taken for one that a recording names.

use super::lost::{Area, Lost, name_of, sides};
use crate::{
    agent::{View, view::neighbours},
    decide::phrase::{best_kin, list, opposed, terms},
    page::{Action, Finder, Flag, Node, Part, text},
};

/// The least score at which a control is taken for the lost one, and its least lead over the next.
const ENOUGH: f32 = 0.5;
const LEAD: f32 = 0.08;
/// The least likeness of names that counts as the same name, and as the same name in other words.
pub(super) const SAME: f32 = 0.9;
pub(super) const SYNONYMOUS: f32 = 0.78;
/// The least likeness of names that says anything.
pub(super) const AKIN: f32 = 0.3;

/// What speaks for a candidate. Each lies between 0 and 1.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Likeness {
    /// It has the old name, id or class, or words of the same sense.
    pub name: f32,
    /// It leads where the old one did, or is sent under the same name.
    pub address: bool,
    /// How alike a model finds the two names.
    pub meaning: f32,
    /// How much of its name the step says.
    pub said: f32,
    /// It has the recorded neighbours.
    pub beside: f32,
    /// Nothing else in the recorded row or section has its role.
    pub alone: f32,
    pub role: f32,
    /// The recorded write will show whether it is the right one.
    pub provable: f32,
}

impl Likeness {
    /// A model's opinion counts for less than the same words.
    pub fn sense(&self) -> f32 {
        self.name.max(0.7 * self.meaning)
    }

    pub fn place(&self) -> f32 {
        self.beside.max(self.alone)
    }

    pub fn score(&self) -> f32 {
        // Part of a name is as often a sibling's ("Save", "Save as draft"), so it needs the place too.
        let sense = if self.name < SYNONYMOUS { 0.45 } else { 0.6 } * self.sense();
        let worth_trying = self.provable * f32::from(self.sense() >= AKIN && self.place() > 0.0);
        sense + 0.06 * self.said + 0.36 * self.place() + 0.08 * self.role + 0.12 * worth_trying
    }
}

/// Why a candidate cannot be the lost control, whatever its score.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Veto {
    Opposite,
    /// It stood on the page beside the lost one.
    Known,
    OtherNumber,
    Guard(String),
}

impl std::fmt::Display for Veto {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Opposite => "it means the opposite",
            Self::Known => "it was already there when this was recorded",
            Self::OtherNumber => "it has another number",
            Self::Guard(why) => why,
        })
    }
}

#[derive(Clone, Debug)]
pub(super) struct Candidate {
    pub at: usize,
    pub likeness: Likeness,
    pub veto: Option<Veto>,
    /// It lacks a kind of evidence that such a control needs, so only a person may pick it.
    pub doubtful: bool,
}

impl Candidate {
    pub fn is_plausible(&self) -> bool {
        self.likeness.score() >= ENOUGH
    }

    pub fn is_eligible(&self) -> bool {
        self.is_plausible() && self.veto.is_none() && !self.doubtful
    }
}

pub(super) fn numbers(words: &str) -> Vec<String> {
    terms(words).into_iter().filter(|term| term.contains(|c: char| c.is_ascii_digit())).collect()
}

/// How much of each text the other accounts for, by the same words or their synonyms.
pub(super) fn kinship(a: &str, b: &str) -> f32 {
    let telling = |words: &str| -> Vec<String> {
        let mut all = terms(words);
        all.retain(|term| !term.contains(|c: char| c.is_ascii_digit()) && !list("politeness").is(term));
        all
    };
    let (a, b) = (telling(a), telling(b));
    (share(&a, &b) + share(&b, &a)) / 2.0
}

fn share(own: &[String], among: &[String]) -> f32 {
    own.iter().map(|term| best_kin(term, among)).sum::<f32>() / own.len().max(1) as f32
}

/// Whether one text undoes, declines or denies what the other says.
pub(super) fn contrary(a: &str, b: &str) -> bool {
    let denies = |words: &str| {
        terms(words).first().is_some_and(|first| *first == terms("cancel")[0])
            || text::fold(words).split(' ').any(text::is_negator)
    };
    let synonymous = || terms(a).len() == terms(b).len() && kinship(a, b) >= SYNONYMOUS;
    !a.is_empty() && (opposed(&terms(a), &terms(b)) || denies(a) != denies(b) && !synonymous())
}

fn same_name(a: &Part, b: &Part) -> bool {
    text::fold(&name_of(a)) == text::fold(&name_of(b))
}

impl Lost<'_> {
    /// How like the recorded name or mark this node's are.
    pub fn name_fit(&self, view: &View, at: usize) -> f32 {
        let (node, part) = (view.node(at), &self.target.part);
        let pattern = part.names.first().and_then(|name| name.pattern(view.memory).ok());
        let called = pattern.as_ref().is_some_and(|name| view.page.is_called(at, name));
        let own = terms(&self.name);
        let other_names = view.names(at).iter().filter(|name| name.trust > 0.8);
        let also_called = !own.is_empty() && other_names.clone().any(|name| name.terms == own);
        let marked = part.marked.as_ref().is_some_and(|mark| node.is_marked(mark));
        match () {
            () if called => 1.0,
            () if also_called || marked && self.name.is_empty() => 0.95,
            () => {
                let old = if self.name.is_empty() { part.marked.as_deref().unwrap_or_default() } else { &self.name };
                let best = other_names.map(|name| name.trust * kinship(old, &name.text)).fold(0.0, f32::max);
                (best + if marked { 0.15 } else { 0.0 }).min(SAME - 0.01)
            }
        }
    }

    /// How many of the recorded neighbours stand beside this node.
    pub fn beside(&self, view: &View, at: usize) -> f32 {
        let peers = neighbours::peers(view, at);
        let (earlier, later) = peers.split_at(peers.partition_point(|&other| other < at));
        let near: [Vec<usize>; 2] =
            [earlier.iter().rev().take(2).copied().collect(), later.iter().take(2).copied().collect()];
        let fit = |side: usize, was: &Part| {
            let is = |&other: &usize| {
                same_name(was, &neighbours::brief(view, other))
                    || kinship(&name_of(was), &view.node(other).name) >= 0.75
            };
            match (near[side].iter().position(is), near[1 - side].iter().position(is)) {
                (Some(0), _) => 1.0,
                (Some(_), _) => 0.6,
                (_, Some(0)) => 0.3,
                _ => 0.0,
            }
        };
        let fits: Vec<f32> = (0..2).filter_map(|side| Some(fit(side, self.sides[side].as_ref()?))).collect();
        fits.iter().sum::<f32>() / fits.len().max(1) as f32
    }

    /// Whether it is the one button of the form being filled in, as the recorded one was.
    fn is_sole_button(&self, view: &View, at: usize) -> bool {
        let is_button = |part: &Part| Node { role: part.role.clone(), ..Node::default() }.is_pressable();
        let was_alone = self.sides.iter().any(Option::is_some) && !self.sides.iter().flatten().any(is_button);
        let form = view.recall(view.context.last).and_then(|last| view.form_of(last));
        was_alone && form.is_some_and(|form| view.page.all(form, Node::is_pressable).eq([at]))
    }

    /// Whether the recording knows this node as some other control.
    fn knows(&self, view: &View, at: usize, recorded: &[&Action]) -> bool {
        let (brief, finder) = (neighbours::brief(view, at), Finder::usable(view.page, view.memory));
        let own = |part: &Part| part.role == brief.role && same_name(part, &brief);
        let neighbour = self.sides.iter().flatten().any(|part| same_name(part, &brief));
        neighbour
            || recorded.iter().any(|action| {
                sides(action).iter().flatten().any(own)
                    || action.act.target().is_some_and(|target| {
                        target.part != self.target.part && (own(&target.part) || finder.one(target) == Ok(at))
                    })
            }) && !view.node(at).name.is_empty()
    }

    /// Every node in `area` that the action could be done to. A model's opinion and the guard's are yet to come.
    pub fn candidates(&self, view: &View, area: &Area, recorded: &[&Action]) -> Vec<Candidate> {
        let page = view.page;
        let usable = |at: &usize| {
            let node = view.node(*at);
            (node.is_reachable() || node.is_file()) && self.admits(node)
        };
        let mut pool: Vec<usize> = area.holders.iter().flat_map(|&at| page.within(at).skip(1)).filter(usable).collect();
        pool.sort_unstable();
        pool.dedup();
        if let Some(anchor) = self.target.part.near.as_ref().and_then(|near| near.pattern(view.memory).ok()) {
            pool = page.nearest(&pool, &anchor);
        }
        let (said, was) = (terms(&view.context.said), self.node());
        let of_role = pool.iter().filter(|&&at| view.node(at).role == was.role).count();
        let particular = self.has_record() || self.name.is_empty() && area.holders != [0];
        let candidate = |&at: &usize| {
            let node = view.node(at);
            // A link that is a record's name may have been renamed by mistake.
            let names_record = node.is_pressable() && neighbours::datum(view, at).is_some() && !self.has_record();
            let address = self.address.is_some() && neighbours::address(view, at).as_deref() == self.address;
            let likeness = Likeness {
                name: self.name_fit(view, at).max(if address && !names_record { SAME } else { 0.0 }),
                address,
                meaning: 0.0,
                said: share(&terms(&node.name), &said),
                beside: self.beside(view, at),
                alone: match () {
                    () if particular && (pool.len() == 1 || of_role == 1 && node.role == was.role) => 1.0,
                    () if self.sides.iter().all(Option::is_none) && neighbours::peers(view, at).is_empty() => 0.5,
                    () if self.is_sole_button(view, at) => 0.5,
                    () => 0.0,
                },
                provable: f32::from(self.action.sends.is_some()),
                role: f32::from(node.role == was.role),
            };
            let (old, new) = (numbers(&self.name), numbers(&node.name));
            let veto = match () {
                () if !new.is_empty() && old.iter().any(|number| best_kin(number, &new) < 1.0) => {
                    Some(Veto::OtherNumber)
                }
                () if likeness.name >= 1.0 => None,
                () if was.is_control() && contrary(&self.name, &node.name) && !node.is_field() => Some(Veto::Opposite),
                () if node.is_field() && opposed(&terms(&self.name), &terms(&node.name)) => Some(Veto::Opposite),
                () => self.knows(view, at, recorded).then_some(Veto::Known),
            };
            Candidate { at, likeness, veto, doubtful: false }
        };
        let mut all: Vec<Candidate> = pool.iter().map(candidate).collect();
        // While the old address is in use, a like name on another address says little.
        if all.iter().any(|one| one.likeness.address && one.veto.is_none()) {
            let elsewhere =
                all.iter_mut().filter(|one| !one.likeness.address && neighbours::address(view, one.at).is_some());
            elsewhere.for_each(|one| one.likeness.name = one.likeness.name.min(AKIN));
        }
        all
    }

    /// Whether a candidate lacks a kind of evidence that no score makes up for.
    pub fn doubts(&self, view: &View, area: &Area, candidate: &Candidate) -> bool {
        let (node, likeness) = (view.node(candidate.at), &candidate.likeness);
        let is_data = neighbours::datum(view, candidate.at).is_some();
        // The name of a row is its data, and a row of another name is another row.
        let other_record = is_data && !self.has_record() && !self.name.is_empty() && likeness.name < SYNONYMOUS;
        let only_text = !self.node().is_control() && likeness.name < SAME;
        // Nothing shows that a value went into the wrong field.
        let other_field = !node.is_pressable()
            && !self.name.is_empty()
            && likeness.sense() < AKIN
            && likeness.said < 0.5
            && likeness.alone < 1.0;
        let twin = area.adrift && self.sides.iter().any(Option::is_some) && likeness.beside == 0.0;
        let only_opens = node.is(Flag::Collapsed) && self.action.sends.is_some();
        let sibling = likeness.name < SAME && text::mentions(&node.name, &self.name) && likeness.place() < 0.5;
        sibling || other_record || only_text || other_field || twin || only_opens
    }
}

/// Which of several matches of the recorded target is the recorded one, if the others are clearly something else.
pub(super) fn original(view: &View, lost: &Lost<'_>, matches: &[Candidate]) -> Option<usize> {
    let page = view.page;
    let others = |at: usize| matches.iter().map(|one| one.at).filter(move |&it| it != at && !page.same_link(it, at));
    let leads_elsewhere =
        |at: usize| neighbours::address(view, at).is_some_and(|address| Some(&*address) != lost.address);
    let by_address = matches.iter().find(|one| one.likeness.address && others(one.at).all(leads_elsewhere));
    let by_place = || {
        let best = winner(view, matches).ok()?;
        let frame = |at: usize| page.ancestors(at).filter(|&outer| view.is_chrome(outer)).last();
        let named_apart =
            lost.name.is_empty() && others(best.at).all(|at| view.node(at).name != view.node(best.at).name);
        let apart = named_apart || others(best.at).all(|at| frame(at) != frame(best.at));
        (apart && best.likeness.beside >= 0.5).then_some(best)
    };
    by_address.filter(|one| one.is_eligible()).or_else(by_place).map(|one| one.at)
}

/// The best of candidates that are in order, unless there is none (no rivals) or it is tied (its rivals).
pub(super) fn winner<'c>(view: &View, ranked: &'c [Candidate]) -> Result<&'c Candidate, Vec<usize>> {
    let page = view.page;
    let best = ranked.iter().find(|one| one.is_eligible()).ok_or_else(Vec::new)?;
    let rival = |other: &&Candidate| {
        let same =
            page.same_link(best.at, other.at) || page.contains(best.at, other.at) || page.contains(other.at, best.at);
        let double = page.label(best.at) == page.label(other.at) && other.likeness.beside > 0.0;
        !same
            && other.veto.is_none()
            && (double || !other.doubtful && best.likeness.score() - other.likeness.score() < LEAD)
    };
    let rivals: Vec<usize> = ranked.iter().filter(rival).map(|other| other.at).collect();
    if rivals.is_empty() { Ok(best) } else { Err([vec![best.at], rivals].concat()) }
}
