//! Tells a clause that acts from one that claims, in any person, tense and voice.

use super::{
    Clause, Command, GoalClause, Token, Verb,
    actor::actor,
    command::idiom,
    list, mentions,
    sentence::{fronted, is_verb},
    tokenize, trim,
};
use crate::project::suite::StepKind;

pub(super) fn clause(tokens: &[Token], kind: StepKind) -> Clause {
    let sentence = without_opening(tokens);
    if let Some(comma) = fronted(sentence) {
        let main = trim(&sentence[comma..], |token| token.is(". ,"));
        return clause(&[main, &sentence[..comma]].concat(), kind);
    }
    if let Some(signs_in) = signing_in(sentence).filter(|_| kind != StepKind::Outcome) {
        return signs_in;
    }
    let act = match actor(sentence, kind) {
        None if is_about_a_thing(sentence, kind) => passive(sentence, kind),
        // In "Save is clicked" and "Ann is added", what comes first is not who acts.
        Some(_)
            if !list("personal").has(&sentence[0])
                && let Some(act) = passive(sentence, kind) =>
        {
            Some(act)
        }
        subject => {
            let predicate = Predicate::new(&sentence[subject.unwrap_or(0)..]);
            if let Some(claim) = predicate.checked_claim() {
                return Clause::Claim(claim);
            }
            // "Stock updates" may have no person in it.
            let is_a_person =
                subject.is_none() || ["personal", "article"].iter().any(|name| list(name).has(&sentence[0]));
            predicate.inaction(kind).or_else(|| (!predicate.claims(kind, is_a_person)).then(|| predicate.act()))
        }
    };
    act.unwrap_or_else(|| Clause::Claim(tokens.to_vec()))
}

/// In `Ann has signed in with the password "x"`, the name that comes first is the account's.
fn signing_in(tokens: &[Token]) -> Option<Clause> {
    let verb = list("intent.sign-in").find(tokens)?;
    let (subject, rest) = (&tokens[..verb.start], &tokens[verb.end..]);
    let [name] = &mentions(subject, 0)[..] else { return None };
    let gives_only_a_password = rest.iter().any(|token| token.is("with using"))
        && !rest.iter().any(|token| token.is("as username email and"))
        && mentions(rest, 0).len() <= 1;
    let is_plain =
        subject[name.span.end..].iter().all(|token| list("auxiliary").has(token) || list("adverb").has(token));
    let has_a_name = !list("personal").has(&subject[name.span.start]) && !list("actor").has(&subject[name.span.start]);
    (gives_only_a_password && is_plain && has_a_name && !mentions(rest, 0).is_empty())
        .then(|| act(&[&tokens[verb], &tokenize("as"), &subject[name.span.clone()], rest].concat(), false))
}

/// Without "then," or "after that".
fn without_opening(mut tokens: &[Token]) -> &[Token] {
    loop {
        tokens = match tokens {
            [next, to, ..] if next.is("next") && to.is("to") => return tokens,
            [first, rest @ ..] if list("adverb").has(first) || first.is(", and") => rest,
            [after, that, rest @ ..] if after.is("after") && that.is("that this") && !rest.is_empty() => rest,
            [that, person, ..] if that.is("that") && list("personal").has(person) => &tokens[1..],
            _ => return tokens,
        };
    }
}

/// The clause for these tokens, which start at the verb.
pub(super) fn act(tokens: &[Token], tentative: bool) -> Clause {
    Clause::Act { command: Command::parse(tokens), goal: GoalClause::parse(tokens, tentative) }
}

/// Whether its main clause has "is" or the like.
pub(super) fn has_copula(tokens: &[Token]) -> bool {
    let mut main = tokens.iter().take_while(|token| !token.is("that which who whose where when until if so because"));
    main.any(|token| token.is("is are should must shall was were"))
}

/// Whether a clause with no person in it is a statement, and not an order.
fn is_about_a_thing(tokens: &[Token], kind: StepKind) -> bool {
    let starts_like_a_noun = tokens.first().is_none_or(|first| {
        let counts = first.count().is_some() || first.is("all every each only exactly both");
        !first.is_word() || first.is_grammar() || first.is_literal() || counts || list("negator").has(first)
    });
    starts_like_a_noun
        || kind == StepKind::Outcome && is_a_label(tokens)
        || has_copula(tokens) && (kind == StepKind::Outcome || !is_verb(tokens))
}

/// Whether the first word has a verb of its own, as in "Type is …" and "Search box shows …".
pub(crate) fn is_a_label(tokens: &[Token]) -> bool {
    let states =
        |next: &Token| next.is("is was has does should") || list("display").has(next) && next.low.ends_with('s');
    let nouns = usize::from(tokens.get(1).is_some_and(|noun| noun.is("button link tab field box list menu")));
    matches!(tokens.get(1 + nouns..), Some([next, _, ..]) if !next.is_capitalised() && states(next))
}

/// What follows the subject.
struct Predicate<'a> {
    /// The auxiliaries and adverbs before the verb.
    helpers: Vec<&'a Token>,
    /// From the verb on.
    rest: &'a [Token],
    /// "tries to"
    tentative: bool,
}

impl<'a> Predicate<'a> {
    fn new(rest: &'a [Token]) -> Self {
        let mut predicate = Self { helpers: Vec::new(), rest, tentative: false };
        while let [first, after @ ..] = predicate.rest {
            let rest = predicate.rest;
            let is_manner = first.low.ends_with("ly") && !is_verb(rest);
            let helps = is_manner || ["auxiliary", "modal", "adverb"].iter().any(|name| list(name).has(first));
            if let Some((length, tries)) = lead_in(rest) {
                predicate.tentative |= tries;
                predicate.rest = &rest[length..];
            } else if helps && !after.is_empty() {
                predicate.helpers.push(first);
                predicate.rest = after;
            } else {
                break;
            }
        }
        predicate
    }

    fn is_helped(&self, words: &str) -> bool {
        self.helpers.iter().any(|helper| helper.is(words))
    }

    fn starts_with(&self, name: &str) -> bool {
        list(name).starts(self.rest).is_some()
    }

    fn act(&self) -> Clause {
        let mut plain = idiom::without_instrument(self.rest).unwrap_or_else(|| self.rest.to_vec());
        // "go straight to …"
        if plain.get(1).is_some_and(|word| word.is("directly straight quickly manually")) {
            plain.remove(1);
        }
        let is_under_way = self.is_helped("am is are") && self.rest[0].low.ends_with("ing");
        match act(&plain, self.tentative || is_under_way) {
            Clause::Act { command: Some(Command::Choose(readings)), goal } if self.is_helped("also additionally") => {
                Clause::Act { command: Some(Command::Reselect { add: true, readings }), goal }
            }
            clause => clause,
        }
    }

    /// "I do not tick the box" leaves it unticked, and "I don't enter a name" does nothing.
    fn inaction(&self, kind: StepKind) -> Option<Clause> {
        let (not, intent) = self.rest.split_first()?;
        let is_a_choice = not.is("not") && self.is_helped("do does did") && kind != StepKind::Outcome;
        match Verb::starting(intent).filter(|_| is_a_choice)? {
            (Verb::Check, length) => Some(act(&[&tokenize("uncheck"), &intent[length..]].concat(), false)),
            (Verb::Accept, _) if matches!(Command::parse(intent), Some(Command::Answer { .. })) => {
                Some(act(&[&tokenize("dismiss"), &intent[1..]].concat(), false))
            }
            (Verb::Click | Verb::Type | Verb::Fill | Verb::Choose | Verb::Upload, _) => {
                Some(Clause::Act { command: Some(Command::Wait), goal: GoalClause::parse(self.rest, false) })
            }
            _ => None,
        }
    }

    /// What follows "I check" in "I check the box is empty", which ticks nothing.
    fn checked_claim(&self) -> Option<Vec<Token>> {
        let (verb, claim) = self.rest.split_first()?;
        let states = claim.iter().any(|token| token.is("is are")) && has_copula(claim) && !claim[0].is("is are");
        let is_label = claim.last().is_some_and(|last| last.is("box checkbox option"));
        let checks = ["check", "confirm"].contains(&verb.stem.as_str()) && !self.starts_with("assert");
        (checks && states && !is_label).then(|| claim.to_vec())
    }

    fn claims(&self, kind: StepKind, is_a_person: bool) -> bool {
        let Some(verb) = self.rest.first() else { return true };
        let is_modal = self.helpers.iter().any(|helper| list("modal").has(helper));
        // Taking a claim for an action would leave it unchecked, so under Then only a plain act is one.
        let is_an_outcome = kind == StepKind::Outcome && !self.is_a_plain_act(is_a_person);
        is_modal
            || is_an_outcome
            || list("negator").has(verb)
            || self.starts_with("assert") && !self.consents()
            || self.perceives(verb)
            || self.is_a_state(verb, kind)
            || self.waits_for_something(verb)
    }

    /// "I confirm that I want to leave" answers a question.
    fn consents(&self) -> bool {
        matches!(self.rest, [confirm, _, _, wish, ..] if confirm.stem == "confirm" && ["want", "wish", "realli"].contains(&wish.stem.as_str()))
    }

    fn is_a_plain_act(&self, is_a_person: bool) -> bool {
        let verb = Verb::of(self.rest);
        let is_intent = ["intent.sign-out", "intent.delete", "intent.save", "intent.search"]
            .iter()
            .any(|name| self.starts_with(name));
        let is_known = is_intent || verb.is_some_and(|verb| verb != Verb::Find);
        let has_auxiliary = self.helpers.iter().any(|helper| list("auxiliary").has(helper));
        !has_auxiliary && (self.starts_with("verb.click") || is_a_person && is_known)
    }

    /// "I am sent …" is something seen, where "I send …" is something done.
    fn perceives(&self, verb: &Token) -> bool {
        let may_act = ["send", "take", "return", "ask", "show"].contains(&verb.stem.as_str());
        self.starts_with("perceive")
            && !self.starts_with("intent.delete")
            && (!may_act || self.is_helped("am is are was were"))
    }

    /// "I am away" and "I have £5", but not "I am editing" or "I have clicked".
    fn is_a_state(&self, verb: &Token, kind: StepKind) -> bool {
        let signs =
            kind != StepKind::Outcome && (self.starts_with("intent.sign-in") || self.starts_with("intent.sign-out"));
        let is_participle = verb.is_word() && (verb.low.ends_with("ed") || is_verb(self.rest) && !verb.is_literal());
        let is = self.is_helped("am is are was were been") && !signs;
        let has = self.is_helped("have has had") && !is_participle;
        (is || has) && !verb.low.ends_with("ing")
    }

    fn waits_for_something(&self, verb: &Token) -> bool {
        let says = |word: &str| self.rest.iter().any(|token| token.is(word));
        verb.stem == "wait" && (self.rest.iter().any(Token::is_quoted) || says("until") && !says("page"))
    }
}

/// The length of a "want to" or "try to" before the verb, and whether it makes the action an attempt.
fn lead_in(tokens: &[Token]) -> Option<(usize, bool)> {
    let (first, rest) = tokens.split_first()?;
    let has_object = |length: usize| tokens.get(length + 1).is_some_and(|next| list("article").has(next));
    let goes = first.stem == "go";
    // "go to book a room" leads in to a verb, and "go to Orders" does not.
    let attempt =
        list("attempt").starts(tokens).filter(|&length| !goes || is_verb(&tokens[length..]) && has_object(length));
    let intent = || list("intend").starts(tokens).filter(|&length| is_verb(&tokens[length..]));
    let types = ["start", "begin"].contains(&first.stem.as_str())
        && rest.first().is_some_and(|next| next.is("typing entering"));
    attempt.map(|length| (length, !goes)).or_else(|| Some((intent().or(types.then_some(1))?, false)))
}

/// `"Save" is clicked`, `"x" is typed into Name`, as the same sentence in the active voice.
fn passive(tokens: &[Token], kind: StepKind) -> Option<Clause> {
    let helper = tokens.iter().position(|token| token.is("is are was were has have gets"))?;
    let verb =
        helper + tokens[helper..].iter().take_while(|token| list("auxiliary").has(token) || token.is("gets")).count();
    let is_participle = |word: &&Token| {
        word.is_word() && (word.low.ends_with("ed") || word.is("chosen set hit left put"))
            || list("participle").has(word)
    };
    let word = tokens.get(verb).filter(is_participle)?;
    let is_passive = tokens[helper..verb].iter().any(|token| token.is("is are was were been gets"));
    let is_seen = ["perceive", "display", "vanish", "moving", "intent.sign-in", "intent.sign-out"]
        .iter()
        .any(|name| list(name).starts(&tokens[verb..]).is_some());
    let is_an_intent = match kind {
        _ if !is_passive => false,
        StepKind::Action => word.is("given") || !is_seen && !word.is("found loaded finished done"),
        StepKind::Context if word.is("opened visited") => {
            tokens[..helper].iter().any(|token| token.text.starts_with('/'))
        }
        StepKind::Context => word.is("clicked pressed tapped typed entered filled uploaded"),
        _ => false,
    };
    let has_particle = matches!(Verb::starting(&tokens[verb..]), Some((Verb::Fill | Verb::Click | Verb::Hover, 2)));
    let (intent, tail) = tokens[verb..].split_at(1 + usize::from(has_particle));
    // "… by the user"
    let doer = tail.iter().rposition(|token| token.is("by")).filter(|&by| list("actor").ends(&tail[by..]).is_some());
    let intent = &[&irregular(&intent[0])[..], &intent[1..]].concat();
    is_an_intent
        .then(|| act(&[intent.as_slice(), &tokens[..helper], &tail[..doer.unwrap_or(tail.len())]].concat(), false))
}

/// A participle as its verb, where the stemmer cannot tell.
fn irregular(word: &Token) -> Vec<Token> {
    let verbs = [
        ("given", "give"),
        ("taken", "take"),
        ("made", "make"),
        ("paid", "pay"),
        ("sold", "sell"),
        ("bought", "buy"),
        ("withdrawn", "withdraw"),
    ];
    verbs.iter().find(|verb| word.is(verb.0)).map_or_else(|| vec![word.clone()], |verb| tokenize(verb.1))
}
