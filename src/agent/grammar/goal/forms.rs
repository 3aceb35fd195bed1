//! Binds all of a goal's values to one form together.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::{
    moves::{Move, Way, weigh},
    need::{Origin, Role},
    scene::Scene,
    slots::{Entry, FITS, Slot},
};
use crate::{
    agent::{guard::Guard, view::rank::TIE},
    decide::phrase::{Intent, best_kin, terms},
    page::{Flag, Node},
};

/// One value for one control.
#[derive(Clone, Debug)]
pub(super) struct Binding {
    pub at: usize,
    pub need: Option<usize>,
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Value {
    Text(String),
    Options(Vec<String>),
    Tick(bool),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Finish {
    Press(usize),
    Enter,
    /// Its widgets save themselves.
    Nothing,
    /// A later step submits it, or none does.
    Later,
}

#[derive(Clone, Debug)]
pub(super) struct Plan {
    pub bindings: Vec<Binding>,
    pub finish: Finish,
}

/// The form that came nearest to taking the goal, and what it had no field for.
pub(super) struct Shortfall {
    pub score: f32,
    pub need: usize,
    pub fields: Vec<usize>,
    /// Its fields fit equally well.
    pub tied: bool,
}

pub(super) struct Match<'s> {
    pub slot: &'s Slot,
    need: Option<usize>,
    entry: Entry,
    pub score: f32,
}

impl Scene<'_> {
    pub fn forms(&self, guard: Guard) -> (Vec<Move>, Option<Shortfall>) {
        let slots = self.slots();
        let mut groups: IndexMap<Option<usize>, Vec<&Slot>> = IndexMap::new();
        slots
            .iter()
            .filter(|slot| self.may_fill(slot))
            .for_each(|slot| groups.entry(slot.form).or_default().push(slot));
        let (mut moves, mut nearest) = (Vec::new(), None::<Shortfall>);
        for slots in groups.values() {
            let (matches, tie) = self.assign(slots);
            match self.plan(slots, &matches, guard) {
                Ok(planned) => moves.extend(planned),
                Err(need) => {
                    let score = self.progress() + matches.iter().map(|one| one.score).sum::<f32>();
                    let tie = tie.filter(|tie| tie.0 == need);
                    let fields = tie.clone().map_or_else(|| slots.iter().map(|slot| slot.at).collect(), |tie| tie.1);
                    let telling = !matches.is_empty() || tie.is_some() || self.is_meant(slots.iter().copied(), None);
                    if telling && nearest.as_ref().is_none_or(|nearest| nearest.score < score) {
                        nearest = Some(Shortfall { score, need, fields, tied: tie.is_some() });
                    }
                }
            }
        }
        (moves, nearest)
    }

    /// Fields in other records than the one meant are left alone.
    fn may_fill(&self, slot: &Slot) -> bool {
        let (page, intent) = (self.view.page, self.goal.intent);
        let Some(row) = self
            .row_of(slot.at)
            .or_else(|| page.enclosing(slot.at, |node| node.role == "row").filter(|&row| page.columns(row).len() > 1))
        else {
            return true;
        };
        let blank = page
            .all(row, |node| node.is_editable())
            .all(|at| page.nodes[at].value.as_deref().is_none_or(|value| !value.contains(char::is_alphabetic)));
        let is_choice = self.view.node(slot.at).is_toggle() && page.lines(row).len() == 1;
        let is_new = blank
            && page.all(row, Node::is_editable).next().is_some()
            && matches!(intent, Intent::Create | Intent::Fill);
        is_choice || is_new || self.in_record(row).1 > 0.0 || self.view.stayed() && self.view.is_fresh(slot.at)
    }

    /// Gives out the slots, surest match first. Also returns a need that fits several equally.
    fn assign<'s>(&self, slots: &[&'s Slot]) -> (Vec<Match<'s>>, Option<(usize, Vec<usize>)>) {
        let (page, needs) = (self.view.page, &self.goal.needs);
        let is_empty = |slot: &&&Slot| {
            page.nodes[slot.at].is_editable() && page.nodes[slot.at].value.as_deref().is_none_or(str::is_empty)
        };
        let first = slots.iter().find(is_empty).map(|slot| slot.at);
        let mut all: Vec<Match> = Vec::new();
        for need in
            (0..needs.len()).filter(|need| needs[*need].role != Role::Record && !self.trail.bound.contains(need))
        {
            for &slot in slots {
                let Some((score, entry)) = self.suit(need, slot, first == Some(slot.at)) else { continue };
                let names_the_row = self.row_of(slot.at).is_some_and(|row| self.in_record(row).0.contains(&need));
                let is_place =
                    self.located[need] && !(matches!(entry, Entry::Option(_)) && needs[need].is_led_by("to as under"));
                let finds =
                    self.goal.intent != Intent::Search && self.is_search(slot.at) && matches!(entry, Entry::Text(_));
                if score >= if is_place { 0.9 } else { FITS } && !names_the_row && !(finds && self.only_searches(slot))
                {
                    all.push(Match {
                        slot,
                        need: Some(need),
                        entry,
                        score: score - if slot.repeats() { 0.1 } else { 0.0 },
                    });
                }
            }
        }
        let (mut chosen, mut tie): (Vec<Match>, _) = (Vec::new(), None);
        loop {
            // Values go with those already placed, into the same row or section.
            let score = |one: &Match| {
                let shares = |other: &Match| {
                    page.ancestors(one.slot.at)
                        .take(3)
                        .any(|outer| page.nodes[outer].role == "row" && page.contains(outer, other.slot.at))
                };
                one.score + if chosen.iter().any(shares) { 0.1 } else { 0.0 } - 0.001 * one.need.unwrap_or(0) as f32
            };
            all.sort_by(|a, b| score(b).total_cmp(&score(a)));
            let Some(best) = all.first() else { break };
            let rivals = all.iter().filter(|other| {
                other.need == best.need
                    && score(best) - score(other) < TIE
                    && !page.contains(best.slot.at, other.slot.at)
            });
            let rivals: Vec<usize> = rivals.map(|other| other.slot.at).collect();
            let best = all.remove(0);
            all.retain(|other| other.need != best.need);
            if !rivals.is_empty() {
                tie = best.need.map(|need| (need, [vec![best.slot.at], rivals].concat()));
                continue;
            }
            let node = &page.nodes[best.slot.at];
            let takes_several = matches!(best.entry, Entry::Option(_))
                && (node.is(Flag::Multiple) || !node.is_select() && node.role != "radio");
            let partner = best.need.and_then(|need| self.partner(need, best.slot));
            all.retain(|other| {
                other.need != partner
                    && (other.slot.at != best.slot.at
                        || takes_several
                            && other.need.is_some_and(|need| {
                                needs[need].listed || best.need.is_some_and(|own| needs[own].listed)
                            }))
            });
            chosen.push(best);
        }
        for &slot in slots {
            let before = chosen.iter().filter(|one| one.slot.at < slot.at).max_by_key(|one| one.slot.at);
            let again = before.filter(|one| {
                slot.repeats()
                    && page.nodes[slot.at].is_editable()
                    && page.nodes[one.slot.at].kind == page.nodes[slot.at].kind
                    && (page.nodes[slot.at].kind == "password" || slot.kin(&terms(&one.slot.label)) > 0.9)
            });
            let extra = again.map(|one| (one.need, one.entry.clone())).or_else(|| Some((None, self.said_of(slot)?)));
            let taken = |entry: &Entry| {
                chosen.iter().any(|one| one.slot.at == slot.at || matches!((entry, &one.entry), (Entry::Option(a), Entry::Option(b)) if slot.options[*a].0 == one.slot.options[*b].0))
            };
            if let Some((need, entry)) = extra.filter(|extra| !taken(&extra.1)) {
                chosen.push(Match { slot, need, entry, score: 0.6 });
            }
        }
        chosen.sort_by_key(|one| one.slot.at);
        (chosen, tie)
    }

    /// A box that says "search" may still be how a form picks someone to add.
    fn only_searches(&self, slot: &Slot) -> bool {
        let page = self.view.page;
        let mut buttons = slot.form.into_iter().flat_map(|form| page.all(form, |node| node.is(Flag::Submit)));
        let is_asked_for = buttons.any(|at| self.goal.verb_fit(&terms(&page.nodes[at].name)) > 0.0);
        (!is_asked_for || page.nodes[slot.at].role == "searchbox" && self.has_records(slot))
            && self.goal.intent != Intent::Fill
    }

    /// Whether its form is wrapped around a whole table.
    fn has_records(&self, slot: &Slot) -> bool {
        slot.form.is_some_and(|form| self.view.page.all(form, |node| node.role == "columnheader").next().is_some())
    }

    /// Whether these fields are for the kind of thing that the goal is about.
    fn is_meant<'s>(&self, slots: impl Iterator<Item = &'s Slot>, button: Option<usize>) -> bool {
        let Some(noun) = &self.goal.noun else { return false };
        let near = |at: usize| self.view.page.ancestors(at).take(5).flat_map(|outer| self.view.about(outer).to_vec());
        let around = slots.flat_map(|slot| slot.names.concat().into_iter().chain(near(slot.at)));
        let around: Vec<String> =
            around.chain(button.map(|at| terms(&self.view.node(at).name)).unwrap_or_default()).collect();
        self.covers(noun) || best_kin(noun, &around) > 0.7
    }

    /// What counts against a form that does not say that it is for the goal's kind of thing.
    fn doubt(&self, fit: f32) -> f32 {
        let goal = self.goal;
        let Some(noun) =
            goal.noun.as_ref().filter(|_| matches!(goal.intent, Intent::Create | Intent::Edit | Intent::Other))
        else {
            return 0.0;
        };
        let on_its_record = self.located.contains(&true) || self.is_about_referent();
        let has_wandered = !self.trail.said.is_empty() && goal.verb_fit(&self.trail.said) == 0.0;
        let is_elsewhere =
            self.learnt.known.borrow().contains(noun) && !(on_its_record && goal.intent != Intent::Create);
        weigh(&[
            (fit < 0.7, if goal.intent == Intent::Create { 0.2 } else { 0.1 }),
            (is_elsewhere && (has_wandered || self.trail.said.is_empty()), 0.3),
            (has_wandered && !on_its_record, 0.3),
        ])
    }

    /// Sees to it that "a beginner course" is not made as any course. Such a word must be one of those `used`, or say
    /// where the form is, or go to the one list whose options are not known yet. `None` if a choice is left to chance.
    fn sorted(&self, slots: &[&Slot], matches: &[Match], used: &[String]) -> Option<Vec<Binding>> {
        let page = self.view.page;
        let around = [used, &self.topic, &self.trail.said, &self.view.surroundings(matches[0].slot.at)].concat();
        let is_unheeded = |word: &&String| terms(word).iter().all(|term| best_kin(term, &around) < 0.7);
        let left = slots.iter().filter(|slot| matches.iter().all(|one| one.slot.at != slot.at));
        let lists: Vec<&&Slot> =
            left.filter(|slot| !slot.options.is_empty() || page.nodes[slot.at].role == "combobox").collect();
        let unknown: Vec<usize> = lists.iter().filter(|slot| slot.options.is_empty()).map(|slot| slot.at).collect();
        match (&self.goal.sorts.iter().filter(is_unheeded).collect::<Vec<_>>()[..], &unknown[..]) {
            ([word], &[at]) => Some(vec![Binding { at, need: None, value: Value::Options(vec![word.to_string()]) }]),
            ([word, ..], _) if !lists.is_empty() => {
                self.learnt.unheeded.replace(Some(word.to_string()));
                None
            }
            _ => Some(Vec::new()),
        }
    }

    /// The moves that these matches make, or the need that they leave out.
    fn plan(&self, slots: &[&Slot], matches: &[Match], guard: Guard) -> Result<Vec<Move>, usize> {
        let (goal, page) = (self.goal, self.view.page);
        let mut used: BTreeSet<usize> = matches.iter().filter_map(|one| one.need).collect();
        used.extend(matches.iter().filter_map(|one| self.partner(one.need?, one.slot)));
        let bound = used.clone();
        used.extend(matches.iter().filter_map(|one| self.row_of(one.slot.at)).flat_map(|row| self.in_record(row).0));
        let finishes = self.finishes(matches, guard);
        let mut words: Vec<String> = matches.iter().flat_map(|one| one.slot.names.concat()).collect();
        words.extend(finishes.first().into_iter().flat_map(|finish| self.finish_terms(finish.0)));
        words.extend(
            matches
                .iter()
                .filter_map(
                    |one| if let Entry::Option(n) = one.entry { Some(terms(&one.slot.options[n].0)) } else { None },
                )
                .flatten(),
        );
        let is_wording = |need: usize| {
            goal.needs[need].origin == Origin::Bare
                && terms(&goal.needs[need].text).iter().all(|term| best_kin(term, &words) > 0.7)
        };
        let titles_it = |need: usize| {
            let around = matches.iter().flat_map(|one| page.ancestors(one.slot.at).take(8));
            let titles = around.flat_map(|outer| [Some(outer), self.view.heading(outer)]).flatten();
            goal.intent == Intent::Fill && titles.into_iter().any(|at| self.names(need, &page.nodes[at].name) == 1.0)
        };
        let is_used = |need: usize| used.contains(&need) || is_wording(need) || titles_it(need);
        let left = self.open().find(|need| !is_used(*need) && !goal.needs[*need].text.is_empty());
        let next = terms("next");
        let goes_on = finishes.first().is_some_and(|finish| {
            self.finish_terms(finish.0).first().is_some_and(|first| best_kin(first, &next) > 0.7)
        });
        match left {
            Some(need) if matches.is_empty() || !goes_on => return Err(need),
            _ if matches.is_empty() => return Ok(Vec::new()),
            _ => {}
        }
        let Some(mut bindings) = self.sorted(slots, matches, &words) else { return Ok(Vec::new()) };
        for one in matches {
            let (at, value) = match &one.entry {
                Entry::Text(text) => (one.slot.at, Value::Text(text.clone())),
                Entry::Tick(on) => (one.slot.at, Value::Tick(*on)),
                Entry::Option(n) => match &one.slot.options[*n] {
                    (_, Some(radio)) => (*radio, Value::Tick(true)),
                    (label, None) => (one.slot.at, Value::Options(vec![label.clone()])),
                },
            };
            match (bindings.last_mut().filter(|last| last.at == at).map(|last| &mut last.value), value) {
                (Some(Value::Options(held)), Value::Options(more)) => held.extend(more),
                (_, value) => bindings.push(Binding { at, need: one.need, value }),
            }
        }
        let fit = matches.iter().map(|one| one.score.min(1.0)).sum::<f32>() / matches.len() as f32;
        let lacking = slots.iter().filter(|slot| {
            let node = &page.nodes[slot.at];
            node.is(Flag::Required)
                && node.is_editable()
                && node.value.as_deref().is_none_or(str::is_empty)
                && matches.iter().all(|one| one.slot.at != slot.at)
        });
        let lacks = lacking.count() > 0;
        let has_password = matches.iter().any(|one| page.nodes[one.slot.at].kind == "password");
        let planned = |&(finish, handing): &(Finish, f32)| {
            let button = if let Finish::Press(at) = finish { Some(at) } else { None };
            let meant = self.is_meant(matches.iter().map(|one| one.slot), button);
            let saved_later = goal.intent != Intent::Save
                && goal.sequel.saves.iter().any(|term| best_kin(term, &self.finish_terms(finish)) > 0.7);
            let aside = goal.intent == Intent::Create && !self.trail.said.is_empty() && self.trail.from_a_draft;
            let finish =
                if left.is_none() && (goal.unfinished || saved_later && !aside) { Finish::Later } else { finish };
            let says = self.finish_terms(finish);
            let signs_up = says.first().is_some_and(|first| best_kin(first, &terms("create register")) > 0.7);
            let signs_in = goal.verb_fit(&says) > 0.0 || has_password && !signs_up;
            let extras = weigh(&[
                (meant, 0.15),
                (!meant, -self.doubt(fit)),
                (lacks && finish != Finish::Later, -0.1),
                (goal.intent == Intent::SignIn && left.is_none() && !signs_in, -0.7),
                (left.is_some(), -0.15),
            ]);
            let score = 0.2 + 0.55 * fit + 0.35 * handing + extras - 0.35 * self.strays(&words);
            let way = Way::Form(Plan { bindings: bindings.clone(), finish });
            Move {
                ends: left.is_none(),
                uses: bound.iter().copied().collect(),
                ..Move::new(button.unwrap_or(bindings[0].at), way, score)
            }
        };
        let best = finishes.first().map_or(0.0, |finish| finish.1);
        let mut moves: Vec<Move> = finishes.iter().filter(|finish| best - finish.1 < TIE).map(planned).collect();
        if moves.is_empty() && goal.unfinished {
            moves.push(planned(&(Finish::Later, 0.6)));
        }
        moves.dedup_by(|_, first| matches!(&first.way, Way::Form(plan) if plan.finish == Finish::Later));
        Ok(moves)
    }
}
