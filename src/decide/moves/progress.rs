//! How far a step has come: which of its words are used up, and whether it is over.

use serde_json::json;

use super::{
    Move, Situation,
    actions::purposes,
    features::Reading,
    places::Scene,
    words::{Mask, members},
};
use crate::page::{Act, Flag, Node, diff, text};

#[derive(Default)]
pub(super) struct Progress {
    /// How many actions have been carried out.
    pub turn: usize,
    pub used: Mask,
    /// Those of the used words that were values.
    pub typed: Mask,
    /// The fields of this page that have been filled since the last click or key.
    filled: Vec<usize>,
    /// The role and name of each control that has been worked.
    worked: Vec<(String, String)>,
    visited: Vec<String>,
    /// What the last action was like.
    last: Vec<String>,
    /// The kinds of action that the step asks for, and those that some control was for.
    asked: Vec<&'static str>,
    met: Vec<&'static str>,
    /// The fields that a value most likely goes to, if the step names none.
    likely: Vec<usize>,
}

impl Progress {
    pub fn of(scene: &Scene, situation: &Situation) -> Self {
        let (words, page) = (scene.words, scene.page);
        let mut progress = Self { turn: situation.performed.len(), ..Self::default() };
        for action in situation.performed {
            let mut reading = Reading::default();
            let values = action.act.values().into_iter().map(|value| value.source().replace(['{', '}'], ""));
            for value in values.chain(if let Act::Press { head, .. } = &action.act { Some(head.clone()) } else { None })
            {
                let links = || words.links(&value).filter(|link| link.share > 0.5);
                let link = links().find(|link| link.mask & progress.typed == 0).or_else(|| links().next());
                reading.mask |= link.map_or(0, |link| link.mask);
            }
            progress.typed |= reading.mask;
            let is_entry =
                matches!(action.act, Act::Fill { .. } | Act::Select { .. } | Act::Check { .. } | Act::Uncheck { .. });
            progress.last = vec![action.act.to_string().split(' ').next().unwrap_or_default().to_owned()];
            if !is_entry {
                progress
                    .last
                    .extend((!progress.filled.is_empty() || progress.typed != 0).then(|| "after typing".into()));
                progress.filled.clear();
            }
            if let Some(at) = action.at {
                let (then, node) = (Scene::new(words, &action.page, None), &action.page.nodes[at]);
                let is_name = |name: &(&str, super::words::Link)| {
                    reading.is_free(name.1.mask) && (name.1.share > 0.7 || name.1.mask & words.given == 0)
                };
                reading.mask |= then.names(at).into_iter().find(is_name).map_or(0, |name| name.1.mask);
                let row = action.page.enclosing(at, Node::is_record).map(|record| then.block(record));
                reading.mask |= row
                    .iter()
                    .flat_map(|links| links.iter())
                    .filter(|found| found.1.share > 0.9)
                    .fold(0, |all, found| all | found.1.mask);
                progress.worked.push((node.role.clone(), node.name.clone()));
                progress
                    .filled
                    .extend(page.index_of(node.handle()).filter(|_| is_entry && action.page.path() == page.path()));
                if node.is_pressable() {
                    progress.met.extend(purposes(node));
                    progress.last.extend(purposes(node).into_iter().map(String::from));
                    progress.last.push(if node.is(Flag::Submit) { "submit".into() } else { node.role.clone() });
                }
            }
            progress.visited.push(action.page.url.clone());
            progress.used |= reading.mask;
        }
        let intents = "intent.sign-in intent.sign-out intent.search intent.create intent.delete intent.edit intent.open verb.open verb.click verb.type";
        let plain = !(words.given | words.names);
        let opening = members(words.all & plain).filter(|&at| !words.tokens[at].is_grammar());
        let asked =
            |at: usize| intents.split(' ').filter(|action| words.classes[at].contains(action)).collect::<Vec<_>>();
        progress.asked = opening.map(asked).find(|found| !found.is_empty()).unwrap_or(vec!["other"]);
        let fields: Vec<usize> = page.all(0, |node| node.is_editable() && node.is_reachable()).collect();
        let is_likely = |&at: &usize| {
            let node = &page.nodes[at];
            fields.len() <= 3
                || node.is(Flag::Focused)
                || node.role == "searchbox"
                || text::mentions(&node.name, "search")
                || Some(&at) == fields.iter().find(|&&it| !page.is_chrome(it))
        };
        progress.likely = fields.iter().copied().filter(is_likely).collect();
        progress
    }

    pub fn has_typed(&self) -> bool {
        !self.filled.is_empty()
    }

    pub fn is_likely_field(&self, at: usize) -> bool {
        self.likely.contains(&at)
    }

    /// Weighs an action against those before it, and against the kind of action that the step asks for.
    pub fn weigh(&self, scene: &Scene, kind: &str, mode: &str, at: Option<usize>, reading: &mut Reading) {
        let (page, features) = (scene.page, &mut reading.features);
        let left = (scene.words.given & scene.words.all & !self.used).count_ones().min(2);
        let stage = format!("typed {} left {left}", self.has_typed());
        features.set(format_args!("{mode} {kind} {stage}"));
        self.last.iter().for_each(|last| features.set(format_args!("{kind} after {last}")));
        self.asked.iter().for_each(|asked| features.set(format_args!("{mode} {kind} to {asked} {stage}")));
        let Some(at) = at else { return };
        let node = &page.nodes[at];
        features
            .when(self.worked.iter().any(|old| old.0 == node.role && old.1 == node.name), format_args!("{kind} again"));
        features.when(self.filled.contains(&at), format_args!("{kind} on what was filled"));
        features.when(
            page.destination(at).is_some_and(|address| self.visited.iter().any(|old| old == address)),
            "leads back",
        );
        let form = page.enclosing(at, |node| matches!(&*node.role, "form" | "search") || node.is_dialog());
        let is_same_form = form.is_some_and(|form| self.filled.iter().any(|&field| page.contains(form, field)));
        if self.has_typed() {
            features.set(format_args!("{kind} same form {is_same_form} submit {} left {left}", node.is(Flag::Submit)));
        }
        if node.is_pressable() {
            let is_first = form.is_some_and(|form| page.all(form, |node| node.is(Flag::Submit)).next() == Some(at));
            features.when(is_first, format_args!("first submit {stage}"));
            features.put(
                format_args!("name length {}", self.has_typed()),
                node.name.split(' ').count().min(6) as f32 / 3.0,
            );
            for purpose in purposes(node).into_iter().chain([&*node.role]) {
                features.set(format_args!("for {purpose} {stage}"));
                for asked in &self.asked {
                    features.set(format_args!("for {purpose} to {asked} met {}", self.met.contains(asked)));
                }
            }
        } else if node.is_field() {
            let empty = |field: &Node| field.is_editable() && field.value.as_deref().is_none_or(str::is_empty);
            features.when(form.is_some_and(|form| page.all(form, empty).next() == Some(at)), "first empty field");
            let fields = form.map_or(0, |form| page.all(form, Node::is_field).count().min(3));
            self.asked.iter().for_each(|asked| {
                features.set(format_args!("fields {fields} to {asked} met {}", self.met.contains(asked)))
            });
        }
    }

    /// The move that says that the step is over.
    pub fn done(&self, scene: &Scene) -> Option<Move> {
        let (words, page) = (scene.words, scene.page);
        let mut reading = Reading { mask: self.used, ..Reading::default() };
        scene.setting(&mut reading, 0.0);
        let left = words.given & words.all & !reading.mask;
        if self.turn == 0 || words.asks_for_more(words.all & !reading.mask) {
            return None;
        }
        let news = scene.before.map(|before| diff::added(before, page)).unwrap_or_default();
        let confirms = |&at: &usize| {
            !page.is_chrome(at)
                && purposes(&page.nodes[at]).iter().any(|it| matches!(*it, "verb.accept" | "destructive"))
                && page.enclosing(at, Node::is_record).is_none()
        };
        let has_moved = scene.before.is_some_and(|before| before.url != page.url);
        let facts = [
            (true, "at all"),
            (has_moved, "on a new page"),
            (self.has_typed(), "with a form in hand"),
            (left != 0, "with values left"),
            (news.iter().any(|line| line.confirms && line.banner), "confirmed"),
            (news.iter().any(|line| line.complains), "turned down"),
            (news.iter().any(|line| line.text.contains('?')), "with a question"),
            (page.all(0, |node| node.is_dialog() && node.is_reachable()).next().is_some(), "with a dialog"),
            (
                page.all(0, |node| node.role == "button" && node.is_reachable()).any(|at| confirms(&at)),
                "with a button to confirm",
            ),
            (
                page.all(0, |node| node.is_pressable() && node.is_reachable())
                    .any(|at| scene.is_fresh(at) && page.enclosing(at, |node| node.is(Flag::Floating)).is_some()),
                "with a menu",
            ),
        ];
        for fact in facts.iter().filter(|fact| fact.0).map(|fact| fact.1).chain(self.last.iter().map(String::as_str)) {
            reading.features.set(format_args!("done {fact}"));
            self.asked.iter().for_each(|asked| reading.features.set(format_args!("done {fact} to {asked}")));
        }
        self.asked.iter().for_each(|asked| reading.features.set(format_args!("done met {}", self.met.contains(asked))));
        reading.leftovers(words, &["done"]);
        reading.loose_ends(words, "done", scene.named(|node| node.is_control() && node.is_reachable()));
        Some(Move { reply: json!({ "do": [], "done": true }), at: None, features: reading.features })
    }
}
