//! Scores a control as a step on the way.

use super::{
    moves::{Control, Move, Way, weigh},
    need::Role,
    scene::{Scene, is_in_a_button},
};
use crate::{
    agent::{
        guard::Risk,
        view::{landmarks, menus::unfolds},
    },
    decide::phrase::{Intent, best_kin, list, terms},
    page::{Flag, Node, text},
};

/// A control, as far as it tells where it leads.
struct Candidate<'c, 'v, 'a> {
    control: &'c Control<'v, 'a>,
    node: &'a Node,
    name: Vec<String>,
    /// How much of the name the goal says.
    explained: f32,
    verb: f32,
    href: Option<url::Url>,
    /// The terms that its address ends with.
    tail: Vec<String>,
    row: Option<usize>,
    /// The needs that its row names, and how well the row answers to the goal.
    in_row: Vec<usize>,
    record: f32,
    /// The open needs that its own name has, and how surely.
    by_name: Vec<(usize, f32)>,
}

impl Candidate<'_, '_, '_> {
    fn is_opener(&self) -> bool {
        self.name.first().is_some_and(|first| list("opener").is(first))
    }

    fn is_hub(&self) -> bool {
        self.name.len() <= 2 && self.name.iter().any(|term| list("hub").is(term))
    }

    /// "Transfers" is a list, whatever "Transfer" would do. So is "1 transfer".
    fn is_list(&self) -> bool {
        let name = &self.node.name;
        let is_plural = name.trim_end_matches(|c: char| !c.is_alphabetic()).ends_with('s');
        self.name.len() <= 2 && (is_plural || name.starts_with(|c: char| c.is_ascii_digit()))
    }

    fn path(&self) -> &str {
        self.href.as_ref().map_or("", url::Url::path)
    }

    /// Whether it signs out, changes the language or downloads something.
    fn is_detour(&self) -> bool {
        let address = self.href.as_ref().map_or("", |url| &url[url::Position::BeforePath..]);
        let words = format!("{} {}", self.node.name, address.replace(|c: char| !c.is_alphanumeric(), " "));
        let unasked = self.explained < 0.5 && self.by_name.is_empty();
        list("intent.sign-out").is_in(&self.node.name) || unasked && list("detour").is_in(&words)
    }
}

impl Scene<'_> {
    /// With `can_reset`, a button may be tried to see what it does.
    pub fn as_lead(&self, control: &Control, pager: Option<usize>, can_reset: bool) -> Option<Move> {
        let sign = self.lead_candidate(control);
        if sign.node.is_toggle() {
            let is_free = sign.node.role == "checkbox" && !sign.node.is(Flag::Checked);
            let ticks = is_free && sign.in_row.iter().any(|&need| self.is_open(need)) && self.has_bulk_action();
            return ticks
                .then(|| Move { uses: sign.in_row, ..Move::new(control.at, Way::Tick(true), 0.5 * sign.record) });
        }
        if !self.may_try(&sign, can_reset) || self.is_for_another_record(&sign) {
            return None;
        }
        let turns_page = pager == Some(control.anchor) && self.sought().is_some();
        let scents = [
            self.record_scent(&sign),
            self.word_scent(&sign),
            self.verb_scent(&sign),
            self.map_scent(&sign),
            self.section_scent(&sign),
            0.35 * f32::from(turns_page),
        ];
        let best = scents.into_iter().fold(0.0, f32::max);
        let leaves_a_draft =
            self.trail.from_a_draft && sign.href.is_some() && self.view.form_of(control.anchor).is_none();
        let score = best + 0.05 * (scents.iter().sum::<f32>() - best) - 0.3 * f32::from(leaves_a_draft);
        let opens = |need: &usize| sign.in_row.contains(need) || sign.by_name.iter().any(|pair| pair.0 == *need);
        Some(Move { uses: self.open().filter(opens).collect(), ..Move::new(control.at, Way::Click, score) })
    }

    fn lead_candidate<'c, 'v, 'a>(&self, control: &'c Control<'v, 'a>) -> Candidate<'c, 'v, 'a> {
        let (view, node) = (&self.view, control.view.node(control.at));
        let (name, explained) = self.best_name(control.view, control.at);
        let href = control.view.page.destination(control.at).and_then(|href| url::Url::parse(href).ok());
        let parts = href.iter().flat_map(|url| url.path().rsplit('/')).filter(|part| !part.is_empty());
        let tail = terms(&parts.take(2).collect::<Vec<_>>().join(" "));
        let is_small = |&at: &usize| view.page.within(at).len() < 60 && !view.is_chrome(at);
        let row =
            self.row_of(control.anchor).or_else(|| landmarks::record_around(view, control.anchor).filter(is_small));
        let (in_row, record) = row.map(|row| self.in_record(row)).unwrap_or_default();
        let shown = control.view.page.text(control.at);
        let may_name = self.open().filter(|&need| self.goal.needs[need].role != Role::Value);
        let by_name = may_name.map(|need| (need, self.names(need, &node.name).max(self.names(need, &shown))));
        let by_name = by_name.filter(|pair| pair.1 > 0.0).collect();
        let verb = self.goal.verb_fit(&name);
        Candidate { control, node, name, explained, verb, href, tail, row, in_row, record, by_name }
    }

    /// Whether it is likely to show something, and to change nothing.
    fn may_try(&self, sign: &Candidate, can_reset: bool) -> bool {
        let (node, page, risk) = (sign.node, self.view.page, sign.control.risk);
        let asked_for = sign.verb > 0.0 || sign.explained > 0.0 || sign.is_list();
        let only_sounds_risky = asked_for && risk == Risk::HardToUndo || !sign.by_name.is_empty();
        let harmless = risk == Risk::Safe || sign.href.is_some() && only_sounds_risky;
        let is_here = sign.href.as_ref().is_some_and(|href| href.as_str() == page.url) || node.is(Flag::Expanded);
        let edits = sign.name.first().is_some_and(|first| best_kin(first, &terms("edit")) > 0.9);
        let shows = match node.role.as_str() {
            "link" | "tab" | "treeitem" => true,
            _ if unfolds(node) => true,
            // A form with nothing to fill in is often only a link.
            _ if node.is(Flag::Submit) => {
                let form = sign.control.view.form_of(sign.control.at);
                let is_bare =
                    form.is_some_and(|form| sign.control.view.page.all(form, Node::is_field).next().is_none());
                is_bare && (edits || can_reset && (sign.is_opener() || sign.is_hub()))
            }
            _ if can_reset || sign.is_hub() => true,
            "button" => {
                sign.is_opener() && (sign.record == 0.0 && !self.could_add(sign) || self.goal.intent == Intent::Edit)
            }
            _ => sign.is_opener() || !sign.by_name.is_empty(),
        };
        let only_sorts = landmarks::heads_a_column(page, sign.control.anchor) && sign.href.is_some();
        harmless && shows && !is_here && !only_sorts && !sign.is_detour()
    }

    /// Whether every row has such a control, and this row is none that the goal speaks of.
    fn is_for_another_record(&self, sign: &Candidate) -> bool {
        let (page, at) = (self.view.page, sign.control.anchor);
        let is_a_twin = |node: &Node| node.role == sign.node.role && node.name == sign.node.name;
        let names_any = !self.texts.is_empty() || !self.goal.referents.is_empty();
        names_any
            && sign.record == 0.0
            && sign.row.is_some_and(|row| {
                page.nodes[row].role == "row" && self.goal.verb_fit(&sign.name) == 0.0 || self.sought().is_some()
            })
            && page.all(0, is_a_twin).filter(|&other| page.separated(at, other)).nth(1).is_some()
    }

    /// "Add" in a row adds that row's thing, where above a list it brings up a form.
    fn could_add(&self, sign: &Candidate) -> bool {
        self.row_of(sign.control.anchor).is_some() && sign.name.first() == terms("add").first()
    }

    /// The open need that is a record to be found, and not a value to be put in.
    pub fn sought(&self) -> Option<usize> {
        self.open().find(|&need| {
            let need = &self.goal.needs[need];
            let exists = self.goal.intent != Intent::Create || need.is_led_by("of on in for to");
            need.role == Role::Record || need.role == Role::Either && exists
        })
    }

    fn is_first_link(&self, sign: &Candidate) -> bool {
        let leads_in = |node: &Node| node.is_pressable() && node.role != "button" && !node.name.is_empty();
        let at = sign.control.anchor;
        sign.row.is_some_and(|row| row == at || self.view.page.all(row, leads_in).next() == Some(at))
    }

    /// It opens a record that the goal names or refers to.
    fn record_scent(&self, sign: &Candidate) -> f32 {
        let together = 0.05 * sign.by_name.len() as f32 + 0.4 * (sign.record - 1.0).max(0.0);
        let named = sign.by_name.iter().map(|pair| 0.8 * pair.1 + together).fold(0.0, f32::max);
        let elsewhere = !self.is_about_referent();
        let row_is_meant = sign.in_row.iter().any(|&need| self.is_open(need)) || sign.in_row.is_empty() && elsewhere;
        let by_row = if row_is_meant && self.is_first_link(sign) { 0.55 * sign.record } else { 0.0 };
        let referred = self.goal.referents.first().is_some_and(|one| text::fold(&sign.node.name) == text::fold(one));
        let by_referent = if self.goal.intent == Intent::Open { 0.8 } else { 0.5 } * f32::from(referred && elsewhere);
        named.max(by_row).max(by_referent)
    }

    /// It goes by one of the goal's words that the way so far has not used.
    fn word_scent(&self, sign: &Candidate) -> f32 {
        let (goal, name) = (self.goal, &sign.name);
        let wanted: Vec<&String> = goal.landmarks().filter(|word| !self.covers(word)).collect();
        let gain = wanted.iter().map(|word| best_kin(word, name)).filter(|&kin| kin > 0.7).fold(0.0, f32::max);
        let in_address = wanted.iter().any(|word| sign.tail.contains(word)) && (!sign.is_opener() || sign.verb > 0.0);
        let labels = self.open().flat_map(|need| terms(&goal.needs[need].label));
        let is_label = labels.into_iter().any(|label| best_kin(&label, name) > 0.9);
        // From one record, the next is found by way of their list.
        let is_their_list = sign.is_list() && self.sought().is_some() && goal.noun.iter().eq(name);
        let scents = [
            gain * (0.3 + 0.4 * sign.explained),
            0.28 * f32::from(in_address),
            (0.25 + 0.1 * sign.explained) * f32::from(is_label),
            0.5 * f32::from(is_their_list),
        ];
        scents.into_iter().fold(0.0, f32::max)
    }

    /// A record that the goal names, or a field for one of its values, is known to lie behind it.
    fn map_scent(&self, sign: &Candidate) -> f32 {
        let behind = |name: &str, weight: f32| {
            self.map.distance(&sign.node.name, name).map_or(0.0, |distance| weight - 0.04 * distance as f32)
        };
        let scent = |index: usize| match &self.goal.needs[index] {
            need if need.role == Role::Value => behind(&need.label, 0.4),
            _ => behind(&self.texts[index], 0.6),
        };
        self.open().map(scent).fold(0.0, f32::max)
    }

    /// It goes by the verb, and may bring up the form for the action.
    fn verb_scent(&self, sign: &Candidate) -> f32 {
        let (goal, view, at) = (self.goal, &self.view, sign.control.anchor);
        let noun_in = |among: &[String]| goal.noun.as_ref().is_some_and(|noun| best_kin(noun, among) > 0.7);
        let around = landmarks::record_around(view, at)
            .filter(|&record| view.node(record).role == "row" || Some(record) == sign.row);
        let is_captioned =
            around.is_some_and(|record| view.page.all(record, Node::is_text).any(|run| run < at || record == at));
        let is_own = noun_in(&sign.name) || noun_in(&sign.tail) || sign.record > 0.0 || goal.intent == Intent::SignIn;
        let place_fits =
            noun_in(&self.topic) || goal.noun.is_none() || self.located.contains(&true) || self.is_about_referent();
        let is_plain = sign.explained >= 0.85 || goal.noun.is_none();
        let is_for_this = is_own || place_fits && is_plain && !is_captioned && !view.is_chrome(at);
        let known = self.learnt.known.borrow();
        let passed_over =
            |word: &String| Some(word) != goal.noun.as_ref() && !self.covers(word) && best_kin(word, &sign.name) < 0.7;
        let too_soon = self.sought().is_some() && sign.record == 0.0
            || known.iter().any(|word| !self.shows(word) || passed_over(word));
        let is_for_others = !is_own && (is_captioned || goal.noun.as_ref().is_some_and(|noun| known.contains(noun)));
        let weight = weigh(&[(is_for_this, 0.4), (!is_for_this && is_for_others, -0.2), (sign.is_list(), -0.3)]);
        sign.verb * (0.15 + 0.3 * sign.explained + weight) - 0.25 * f32::from(too_soon)
    }

    /// It is one of the app's main places, which is all that speaks for it.
    fn section_scent(&self, sign: &Candidate) -> f32 {
        let (goal, page, node) = (self.goal, self.view.page, sign.node);
        let here =
            url::Url::parse(&page.url).map(|url| url.path().trim_end_matches('/').to_owned()).unwrap_or_default();
        let rest = sign.path().strip_prefix(&here).and_then(|rest| rest.strip_prefix('/')).unwrap_or_default();
        let is_below = !rest.is_empty() && !rest.trim_end_matches('/').contains('/');
        let only_links =
            |row: usize| page.all(row, Node::is_text).all(|run| page.enclosing(run, Node::is_pressable).is_some());
        let is_datum = !is_below && sign.row.is_some_and(|row| !self.is_first_link(sign) || !only_links(row));
        let is_place = unfolds(node)
            || !sign.is_opener()
                && (sign.href.is_some() || node.role == "tab" || self.view.is_chrome(sign.control.anchor));
        let sought = self.sought();
        let hub = 0.24 + 0.08 * f32::from(is_below && sought.is_none() && self.progress() > 0.0) + 0.25 * sign.record;
        let home = if sought.is_some() && self.trail.said.is_empty() { 0.25 } else { 0.15 };
        // What is "my" to change is under "My account".
        let is_own = goal.intent == Intent::Edit && ["my", "own"].iter().any(|word| text::mentions(&goal.said, word));
        let leads_to_own =
            is_own && sought.is_none() && sign.name.iter().any(|term| best_kin(term, &terms("profile")) > 0.7);
        let scents = [(sign.is_hub(), hub), (sign.path() == "/", home), (leads_to_own, 0.45)];
        let mut scent = scents.into_iter().map(|scent| weigh(&[scent])).fold(0.0, f32::max);
        if is_place && !is_datum && sign.name.len() <= 2 && node.name.contains(char::is_alphabetic) {
            let like_record = sought.map_or(0.0, |need| self.like(&goal.needs[need].text, &node.name));
            let meaning = self.like(&goal.gist, &node.name).max(like_record).max(0.0);
            let standing = weigh(&[
                (is_below || node.role == "tab", 0.07),
                (self.view.is_chrome(sign.control.anchor), 0.03),
                (sign.is_list(), if sought.is_some() { 0.13 } else { 0.03 }),
            ]);
            scent = scent.max(0.07 + standing + 0.35 * meaning);
        }
        scent
    }

    /// Whether a control for the action stands outside the records, perhaps hidden until one is ticked.
    fn has_bulk_action(&self) -> bool {
        let all = self.whole.page;
        let holds_one = |node: &Node| matches!(node.role.as_str(), "row" | "listitem") || node.is_dialog();
        let has_data = |outer: usize| all.all(outer, Node::is_text).any(|run| !is_in_a_button(all, run));
        let acts = |at: usize| {
            let node = &all.nodes[at];
            let stays =
                matches!(&*node.role, "button" | "menuitem") || node.is_pressable() && all.destination(at).is_none();
            let own = Some(&node.name).filter(|name| stays && name.len() < 30);
            let mut names = own.into_iter().chain(node.options.iter().map(|option| &option.label));
            names.any(|name| self.goal.verb_fit(&terms(name)) > 0.0)
                && !all.enclosing(at, holds_one).is_some_and(has_data)
        };
        matches!(self.goal.intent, Intent::Delete | Intent::Other) && (0..all.nodes.len()).any(acts)
    }
}
