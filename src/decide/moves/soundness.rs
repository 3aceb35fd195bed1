//! Which words a move may leave over. The scorer chooses among sound moves, and cannot make an unsound one likely.

use super::words::{Mask, Words, bit, first, members, stretch};

/// Words that make a sentence, or say only what kind of thing is meant.
const IDLE: &str = "MARK article personal auxiliary modal copula adverb function perceive display filler assert \
    naming moving counting changing preposition.near negator vanish kind.button kind.link kind.field kind.toggle \
    kind.select kind.tab kind.option kind.heading kind.image kind.cell kind.record kind.collection kind.dialog \
    kind.message kind.error kind.top kind.navigation kind.side kind.footer kind.area";

/// Words that change what a claim says, each with the kinds of check that take it into account.
const TELLING: [(&str, &[&str]); 11] = [
    ("state.checked", &["is "]),
    ("state.unchecked", &["is "]),
    ("state.enabled", &["is ", "line banner"]),
    ("state.disabled", &["is ", "line banner"]),
    ("state.selected", &["is ", "value", "labelled", "count", "tally"]),
    ("state.required", &["is ", "description", "line banner"]),
    ("state.empty", &["empty", "no records", "line banner"]),
    ("superlative", &["sorted"]),
    ("ordinal", &["sorted", "order"]),
    ("exception", &[]),
    ("intent.sign-in", &["line ", "labelled"]),
];

const STATES: &str = "state.checked state.unchecked state.enabled state.disabled state.selected state.required";

/// Words for a part of the page, which a check that looks everywhere would not heed.
const PLACES: &str = "kind.record kind.collection kind.dialog kind.side kind.footer kind.navigation kind.select kind.tab \
                      kind.field kind.toggle kind.cell kind.option";

/// What a check rests on.
pub(super) struct Grip<'a> {
    pub kind: &'a str,
    /// The tokens that it accounts for.
    pub mask: Mask,
    pub is_scoped: bool,
    pub in_a_record: bool,
    pub denies: bool,
}

impl Grip<'_> {
    /// Whether it says only that something is there.
    fn is_presence(&self) -> bool {
        matches!(self.kind, "text" | "listed" | "title" | "url")
            || ["shows ", "a kind", "any "].iter().any(|kind| self.kind.starts_with(kind))
    }

    /// How many things it ties its value to.
    pub fn ties(&self) -> usize {
        usize::from(!self.is_presence()) + usize::from(self.in_a_record)
    }
}

impl Words<'_> {
    pub fn says(&self, among: Mask, cues: &str) -> bool {
        members(self.all & among).any(|at| self.tokens[at].is(cues))
    }

    fn has_any(&self, among: Mask, classes: &str) -> bool {
        classes.split_whitespace().any(|class| self.has(among, class))
    }

    /// Whether a token is a value or a name, which the step would not give for nothing.
    fn is_particular(&self, at: usize) -> bool {
        let token = &self.tokens[at];
        self.given & bit(at) != 0 || at > first(self.all) && token.is_capitalised() && !token.is_grammar()
    }

    fn drops_a_name(&self, accounted: Mask) -> bool {
        members(self.loose(accounted)).any(|at| at > 0 && (self.names & bit(at) != 0 || self.is_particular(at)))
    }

    /// The words for signing in or out.
    pub fn door(&self) -> Mask {
        (self.of_class("intent.sign-in") | self.of_class("intent.sign-out")) & !self.given
    }

    /// Whether the step says that somebody is signed in, or out.
    pub fn is_about_a_session(&self) -> bool {
        members(self.door()).any(|at| self.tokens[at].low.ends_with("ed"))
    }

    /// Whether these words say only what kind of thing is meant.
    pub fn is_a_kind(&self, mask: Mask) -> bool {
        members(mask).all(|at| !self.is_particular(at) && self.has_any(bit(at), "kind.field kind.toggle kind.select"))
    }

    /// The words left over that may mean something.
    pub fn loose(&self, accounted: Mask) -> Mask {
        let is_idle = |at: usize| {
            let is_actor =
                at == 0 && self.tokens[0].is_capitalised() && !self.tokens[0].owns && self.has(0b110, "perceive");
            let is_a_subject =
                self.has(bit(at), "actor") && (at <= first(self.all) + 2 || self.tokens[at].is_grammar());
            is_actor || is_a_subject || !self.is_particular(at) && self.has_any(bit(at), IDLE)
        };
        members(self.all & !accounted).filter(|&at| !is_idle(at)).map(bit).sum()
    }

    /// Whether a check can stand for the claim. `labels` are the tokens that name a label or a column of the page.
    pub fn may_check(&self, grip: &Grip, labels: Mask) -> bool {
        let (kind, left, loose) = (grip.kind, self.all & !grip.mask, self.loose(grip.mask));
        let is_of = |kinds: &[&str]| kinds.iter().any(|own| kind.starts_with(own));
        let is_unheeded = |(class, kinds): &(&str, &[&str])| self.has(left, class) && !is_of(kinds);
        let picks_one = self.says(left, "last topmost uppermost only")
            && !is_of(&["count", "tally", "order", "sorted", "rows", "each", "only"]);
        let can = self.says(left, "can able")
            && !self.has(left, "perceive")
            && !is_of(&["is ", "offers", "line banner"])
            && !grip.denies;
        let names_a_page = members(left)
            .any(|at| self.tokens[at].is("page screen tab") && grip.mask & (bit(at) >> 1 | bit(at) << 2) != 0);
        let is_of_a_page = names_a_page
            && grip.is_presence()
            && !grip.is_scoped
            && (!self.has_any(left, "perceive display") || self.has(left, "moving") || self.says(left, "arrived"));
        let is_astray = is_of_a_page
            && !is_of(&[
                "title",
                "url",
                "line main heading",
                "line title",
                "line heading",
                "a kind.heading",
                "is selected",
            ]);
        // "in the outline", "as the customer", "reported by".
        let follows_a_joint = |at: usize| {
            (at.saturating_sub(3)..at).any(|before| {
                self.tokens[before].is("in on as by from under among within inside")
                    && grip.mask & stretch(before..at) == 0
            })
        };
        let is_too_wide =
            grip.is_presence() && !grip.is_scoped && !grip.denies && !is_of(&["title", "url", "any "]) && {
                let is_its_kind = kind.starts_with("shows ") || kind.starts_with("a kind");
                let places = if kind == "listed" {
                    "kind.dialog kind.side kind.footer kind.navigation kind.select"
                } else {
                    PLACES
                };
                let is_a_place = |at: usize| self.has_any(bit(at), places) && (!is_its_kind || follows_a_joint(at));
                members(left).any(is_a_place)
                    || members(loose).any(follows_a_joint)
                    || self.says(left, "by as from to") && !self.says(left, "named called titled")
            };
        let most = match kind {
            "line banner" => 3,
            "is focused" if !self.says(left, "focus focused focussed cursor caret") => return false,
            _ if is_of(&["line "]) => 0,
            _ if is_of(&["is "]) => 1 + usize::from(self.has_any(left, STATES)),
            _ if is_of(&["order", "sorted", "rows"]) => 3,
            _ if is_of(&["count"]) => 1,
            // Only the noun that goes with a name: `the "Tea" product`.
            _ if grip.ties() == 0 => {
                usize::from(loose & (grip.mask << 1 | grip.mask >> 1) != 0 && !self.has(loose, "UNKNOWN-ed"))
            }
            _ => 2 * grip.ties(),
        };
        let drops_a_name = self.drops_a_name(grip.mask);
        // "Reported by alice" is more than "Reported", wherever that is looked for.
        let drops_a_value = grip.is_presence()
            && !grip.denies
            && members(loose).any(|at| at > 0 && self.tokens[at - 1].is("by to") && grip.mask & bit(at - 1) >> 1 != 0);
        let invents_a_state =
            is_of(&["is "]) && loose == 0 && !self.has_any(left, STATES) && !self.says(left, "can able");
        // "Has lost its tick" is not "is ticked".
        let may_turn_a_state = is_of(&["is "])
            && members(loose)
                .any(|at| self.classes[at][0].starts_with("UNKNOWN") && grip.mask & (bit(at) << 1 | bit(at) >> 1) == 0);
        // A link that says "Log in" is no proof of being logged in.
        let mistakes_a_session =
            self.is_about_a_session() && !is_of(&["line ", "labelled"]) && grip.mask & self.door() != 0;
        // A line that is no message has to have the nouns too.
        let drops_a_noun = is_of(&["line "])
            && kind != "line banner"
            && self.has_any(left, "kind.button kind.link kind.field kind.toggle kind.select kind.option kind.cell");
        let drops_a_label = grip.is_presence() && loose & labels != 0 && !grip.denies && !grip.in_a_record;
        // A message about a thing is not the thing.
        let drops_a_message = kind.starts_with("shows ") && self.has_any(left, "kind.message kind.error");
        // In "Ann is told…", Ann is not what is shown.
        let shows_the_reader = grip.mask & bit(0) != 0 && self.says(0b1110, "told asked informed warned notified");
        // What is denied must be looked for widely: nearly anything is missing from some one place.
        let is_too_narrow = grip.denies && kind == "in some record" && !self.has(left, "kind.record");
        !(invents_a_state
            || drops_a_message
            || drops_a_value
            || may_turn_a_state
            || mistakes_a_session
            || drops_a_noun
            || shows_the_reader
            || is_too_narrow
            || TELLING.iter().any(is_unheeded)
            || picks_one
            || can
            || is_astray
            || is_too_wide
            || drops_a_label
            || drops_a_name)
            && loose.count_ones() as usize <= most
    }

    /// Whether these words, which no action has used, would change what is to be done.
    pub fn asks_for_more(&self, left: Mask) -> bool {
        members(left).any(|at| self.tokens[at].is_quoted())
            || self.says(left, "last after below above also additionally")
            || self.says(!self.given, "characters letters digits")
            || self.has_any(left, "qualifier ordinal")
    }

    /// Whether an action can be the step's last. `own` are its name and values, and `fields` the names of the page's fields.
    pub fn may_end(&self, kind: &str, own: Mask, accounted: Mask, fields: Mask) -> bool {
        let left = self.all & !accounted;
        let verb = members(self.all & !own)
            .find(|&at| !self.tokens[at].is_grammar() && !self.has(bit(at), "actor"))
            .map_or(0, bit);
        let is_undone = |span: &std::ops::Range<usize>| {
            let clause = stretch(span.clone());
            clause & own == 0
                && clause & fields != 0
                && self.said.clauses.len() > 1
                && self.loose(own) & clause & !fields != 0
        };
        let asks_for_another = match kind {
            "click" => {
                self.has(verb & left, "verb.type")
                    && first(verb) < first(own)
                    && !self.says(verb, "enter enters put puts")
                    || self.has_any(verb & left, "verb.drag verb.uncheck verb.disable")
                    || self.says(left, "away outside elsewhere")
            }
            "fill" => {
                self.says(verb & left, "search searches searched")
                    || self.has(verb & left, "verb.append")
                    || self.has(verb & left, "verb.prepend")
            }
            _ => false,
        };
        let has_more = self.asks_for_more(left)
            || self.drops_a_name(accounted)
            || own & self.door() != 0 && left & self.door() != 0 && self.door().count_ones() == 2;
        !has_more && !asks_for_another && !self.said.clauses.iter().any(|clause| is_undone(&clause.span))
    }
}
