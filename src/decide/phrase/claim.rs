//! Takes a claim apart into what it is about, what it says of that, and whether it denies it.

use super::{Kind, Mention, Phrase, Token, Verb, actor::actor, list, mentions, tokenize, trim};
use crate::project::suite::StepKind;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Claim {
    /// Empty where the claim only says that something is there: "I see …", "there is …".
    pub subject: Vec<Token>,
    /// A copula or a verb of display, if there is one.
    pub verb: Option<Token>,
    pub rest: Vec<Token>,
    pub negated: bool,
    /// What is denied was there before.
    pub gone: bool,
    /// `rest` is what the app says, so a "not" in it is the app's.
    pub reported: bool,
    /// It is about the person: "I am …", "she has …", "I can …".
    pub personal: bool,
    /// The whole sentence.
    pub tokens: Vec<Token>,
}

fn is_helper(token: &Token) -> bool {
    ["auxiliary", "modal", "adverb", "copula"].iter().any(|name| list(name).has(token)) && !token.is("first next")
        || token.is("not never longer to need needs ought able")
}

/// Whether the main verb starts here. After an article, "list" and "report" are nouns.
fn starts_verb(tokens: &[Token], at: usize) -> bool {
    let token = &tokens[at];
    let after_article = at > 0
        && (list("article").has(&tokens[at - 1])
            || list("function").has(&tokens[at - 1]) && !list("pronoun").has(&tokens[at - 1]));
    let before_verb = tokens.get(at + 1).is_some_and(|next| {
        next.is("is are was were should has have must shall will does do")
            || list("display").has(next) && next.low.ends_with('s')
    });
    let finite = token.low.ends_with('s') || token.is("show display contain include appear say read hold exist");
    !token.is_capitalised()
        && at > 0
        && (token.is("is are was were should must will shall would ought can could has have does do did")
            || token.is("no") && tokens.get(at + 1).is_some_and(|next| next.is("longer"))
            || list("copula").has(token) && !token.is("be been")
            || list("display").has(token) && finite && !after_article && !before_verb)
}

fn main_verb(tokens: &[Token]) -> Option<usize> {
    let relative =
        tokens.iter().position(|token| token.is("which who containing saying reading where")).unwrap_or(tokens.len());
    (0..tokens.len()).find(|&at| {
        starts_verb(tokens, at)
            && !tokens[at - 1].is("that which who")
            && (at < relative || tokens[at].is("is are should must shall was were appears"))
    })
}

/// How many of these tokens only help the verb: "should no longer be".
fn helpers(tokens: &[Token]) -> usize {
    let no_longer = tokens.iter().any(|token| token.is("longer"));
    tokens.iter().take_while(|token| is_helper(token) || token.is("no") && no_longer).count()
}

/// Where the notice ends and its content starts, in "an error saying that the name is taken".
fn notice_with_content(tokens: &[Token]) -> Option<(usize, usize)> {
    let leads = |token: &Token| token.is("that saying stating telling indicating confirming explaining");
    let end = tokens.iter().position(leads).filter(|&end| end > 0)?;
    let start = end + tokens[end..].iter().take_while(|token| leads(token) || token.is("me her him them us")).count();
    let is_notice = ["kind.message", "kind.error"].iter().any(|name| list(name).has(&tokens[end - 1]));
    let is_clause = main_verb(&tokens[start..]).is_some_and(|at| {
        // In `a message saying "A" is shown`, the verb is the claim's own.
        !tokens[start + at..]
            .iter()
            .all(|token| is_helper(token) || token.is("shown displayed visible appears appear present gone"))
    });
    (is_notice && is_clause && main_verb(&tokens[..end]).is_none_or(|_| tokens[0].is("there"))).then_some((end, start))
}

/// Whether `who` is the person at the keyboard, and not someone whom the page lists: `the owner is "Ada"`.
fn is_the_person(who: &[Token], after: &[Token]) -> bool {
    let (helping, rest) = after.split_at(helpers(after));
    let helped = |words: &str| helping.iter().any(|helper| helper.is(words));
    let sees = rest.first().is_some_and(|verb| verb.stem == "see" || verb.is("told warned"));
    let starts = |names: &[&str]| names.iter().any(|name| list(name).starts(rest).is_some());
    let signs = starts(&["intent.sign-in", "intent.sign-out"]);
    if sees || list("personal").has(&who[0]) {
        true
    } else if who[0].is_capitalised() && !list("article").has(&who[0]) {
        false
    } else if who[1..].iter().any(|token| token.is_quoted() || token.is_capitalised()) {
        signs || helped("can could able")
    } else {
        let is_somewhere = rest.first().is_some_and(|first| first.is("on at in"));
        let is_told = starts(&["perceive", "moving"]) || rest.first().is_some_and(|first| first.is("required"));
        !helped("is are was were be") || helped("able") || signs || is_somewhere || is_told
    }
}

impl Claim {
    pub fn parse(sentence: &[Token]) -> Self {
        let tokens = trim(sentence, |token| token.is(". ! : , and but then"));
        let mut claim = Self { tokens: tokens.to_vec(), ..Self::default() };
        let rest = claim.unframe(tokens);
        claim.rest = rest.to_vec();
        if !claim.reported && !claim.personal {
            claim.find_subject(rest);
        }
        if claim.subject.first().is_some_and(|first| first.is("there")) {
            claim.subject.remove(0);
        }
        claim.take_denials();
        claim.take_change();
        claim.take_vanishing();
        claim.quote_listed();
        claim
    }

    fn find_subject(&mut self, tokens: &[Token]) {
        if let Some((end, start)) = notice_with_content(tokens) {
            let there = if tokens[0].is("there") { 1 + helpers(&tokens[1..end]) } else { 0 };
            self.deny(&tokens[..there]);
            let shown =
                |token: &Token| is_helper(token) && !token.is("not") || token.is("shown displayed appears appear");
            let content = &tokens[start..];
            let kept = content.len() - content.iter().rev().take_while(|token| shown(token)).count();
            (self.subject, self.rest, self.reported) = (tokens[there..end].to_vec(), content[..kept].to_vec(), true);
            return;
        }
        let Some(at) = main_verb(tokens) else { return };
        self.subject = tokens[..at].to_vec();
        let (helpers, after) = tokens[at..].split_at(helpers(&tokens[at..]));
        self.deny(helpers);
        let copula = helpers.iter().rfind(|helper| list("copula").has(helper) || helper.is("has have"));
        let displays = after.first().filter(|verb| {
            let is_main = copula.is_none_or(|copula| copula.is("has have") && verb.low.ends_with("ed"));
            list("display").has(verb) && !verb.is_capitalised() && is_main
        });
        self.verb = displays.or(copula).cloned();
        let rest = &after[usize::from(displays.is_some())..];
        let told = &rest[rest.iter().take_while(|token| token.is("me her him them us")).count()..];
        let is_clause = told.first().is_some_and(|first| first.is("that")) || main_verb(told).is_some();
        self.reported = is_clause && self.verb_is("say tell warn state report show indic confirm inform announc");
        self.rest = if self.reported { trim(told, |token| token.is("that")) } else { rest }.to_vec();
    }

    /// Drops "I should see", "she is told that", "verify that" and the like.
    fn unframe<'t>(&mut self, tokens: &'t [Token]) -> &'t [Token] {
        let person =
            actor(tokens, StepKind::Outcome).filter(|&length| is_the_person(&tokens[..length], &tokens[length..]));
        let after = &tokens[person.unwrap_or(0)..];
        let (helping, rest) = after.split_at(if person.is_some() { helpers(after) } else { 0 });
        let waits = rest
            .first()
            .filter(|verb| verb.stem == "wait")
            .map(|_| 1 + rest[1..].iter().take_while(|token| token.is("for until to see")).count());
        if let Some(length) =
            list("assert").starts(rest).or(waits).filter(|_| !rest.get(1).is_some_and(|next| next.is("is are")))
        {
            let inner = trim(&rest[length..], |token| token.is("that to"));
            return if inner.first().is_some_and(|first| first.is("see")) { &inner[1..] } else { self.unframe(inner) };
        }
        if person.is_none() {
            return &tokens[usize::from(tokens.first().is_some_and(|first| first.is("see sees")))..];
        }
        self.deny(helping);
        let sees = rest.first().filter(|verb| {
            [
                "see", "notic", "observ", "find", "receiv", "get", "show", "tell", "warn", "inform", "notifi",
                "present", "offer", "greet", "view", "read",
            ]
            .contains(&verb.stem.as_str())
        });
        // Whatever one does "that the shop is shut", the page says so.
        let hears =
            rest.first().filter(|_| rest.get(1).is_some_and(|next| next.is("that")) && main_verb(&rest[2..]).is_some());
        let Some(verb) = sees.or(hears) else {
            self.personal = true;
            self.verb =
                helping.iter().rfind(|helper| helper.is("am is are be was were have has can could able")).cloned();
            return rest;
        };
        self.reported = sees.is_none()
            || verb.is("told warned informed notified")
            || verb.stem == "read" && rest.get(1).is_some_and(|next| next.is("that"));
        &rest[1 + rest[1..].iter().take_while(|token| token.is("that with")).count()..]
    }

    fn deny(&mut self, words: &[Token]) {
        self.negated ^= words.iter().filter(|word| list("negator").has(word)).count() % 2 == 1;
        self.gone |= words.iter().any(|word| word.is("longer"));
    }

    /// Takes "no", "nowhere" and the like out of the subject and the rest.
    fn take_denials(&mut self) {
        self.gone |= self.tokens.iter().any(|token| token.is("anymore"));
        let leads = |words: &[Token]| match words {
            // "no more than 3"
            [_, _, than, ..] if than.is("than") => false,
            [first, ..] => {
                list("negator").has(first) && (!first.is_capitalised() || first.is("no none nothing neither"))
            }
            [] => false,
        };
        let is_a_value =
            !self.subject.is_empty() && matches!(&self.rest[..], [word] if word.is("no") || word.is_capitalised());
        let is_the_apps = self.reported && self.rest.len() > 1 && !self.rest[0].is("nothing");
        for (words, is_kept) in [(&mut self.subject, false), (&mut self.rest, is_a_value || is_the_apps)] {
            if leads(words) && !is_kept {
                let denial = words.remove(0);
                words.retain(|word| !word.is("of") || !denial.is("none neither"));
                self.negated ^= true;
            }
        }
    }

    /// "has gone up to 5" is 5, and "has moved to the Done column" is in it.
    fn take_change(&mut self) {
        let Some(to) = self.rest.iter().position(|token| token.is("to")).filter(|_| !self.reported && !self.personal)
        else {
            return;
        };
        let before = trim(&self.rest[..to], |token| token.is("up down back"));
        let (Some((verb, lead)), after) = (before.split_last(), &self.rest[to + 1..]) else { return };
        let place = Phrase::new(after);
        let is_a_part = (place.is(Kind::Collection) || place.is(Kind::Area))
            && !place.noun.iter().any(|noun| noun.is("page screen"));
        let rest = if list("changing").has(verb) && after.len() == 1 {
            after.to_vec()
        } else if verb.is("added moved moves") && is_a_part {
            [&tokenize("in"), after].concat()
        } else {
            return;
        };
        // With no helper, the verb was not known for one, and the subject is still in the rest.
        if self.subject.is_empty() != lead.is_empty() && !verb.is_capitalised() {
            self.subject.extend_from_slice(lead);
            (self.verb, self.rest) = (tokenize("is").pop(), rest);
        }
    }

    /// Takes "gone", "removed from" and a dialog's "closed" as denials.
    fn take_vanishing(&mut self) {
        let rest = &self.rest;
        let vanishes = list("vanish").find(rest).filter(|found| {
            // "gone up" and "the missing name" speak of something that is there.
            let goes_on = rest.get(found.end).is_some_and(|next| {
                next.is("to into") || !next.is_grammar() && !next.is("away completely entirely after")
            });
            let describes =
                rest[..found.start].last().is_some_and(|before| before.is("as") || list("article").has(before));
            !rest[found.start].is_capitalised() && !goes_on && !describes
        });
        let removed = rest.windows(2).position(|pair| pair[0].is("removed deleted") && pair[1].is("from"));
        let pops_up = list("kind.dialog").find(&self.body()).is_some()
            || self.subject.iter().any(|token| token.is("banner toast notice notification alert"));
        let closes =
            rest.len().checked_sub(1).filter(|&last| pops_up && rest[last].is("close closes closed dismissed"));
        if let Some(found) = vanishes.or(removed.or(closes).map(|at| at..at + 1)).filter(|_| !self.reported) {
            self.rest.drain(found);
            (self.negated, self.gone) = (!self.negated, true);
        }
    }

    /// In "the tags are red, green and blue", those words are values.
    fn quote_listed(&mut self) {
        let items = super::items(&self.rest);
        let is_word = |item: &&[Token]| matches!(item, [word] if word.is_word() && !word.is_grammar());
        if self.equates() && items.len() > 2 && items.iter().all(is_word) {
            self.rest
                .iter_mut()
                .filter(|token| !token.is(", and &"))
                .for_each(|word| word.class = super::Class::Quoted);
        }
    }

    /// What it says of its subject, for a later claim that leaves that out.
    pub fn predicate(&self) -> Vec<Token> {
        [tokenize(if self.gone && self.negated { "gone" } else { "" }), self.rest.clone()].concat()
    }

    /// The subject and the rest together.
    pub fn body(&self) -> Vec<Token> {
        [self.subject.as_slice(), self.rest.as_slice()].concat()
    }

    pub fn mentions(&self) -> Vec<Mention> {
        mentions(&self.body(), 0)
    }

    /// Whether any of these unquoted words is in it.
    pub fn says(&self, words: &str) -> bool {
        self.tokens.iter().any(|token| token.is(words))
    }

    /// Whether its verb has one of these stems, which are separated by spaces.
    pub fn verb_is(&self, stems: &str) -> bool {
        self.verb.as_ref().is_some_and(|verb| stems.split(' ').any(|stem| stem == verb.stem))
    }

    /// Whether it has a denial that is not of the whole: "with no owner", "told that it is not valid".
    pub fn denies_within(&self) -> bool {
        let body = self.body();
        (0..body.len()).any(|at| {
            let (word, next) = (&body[at], body.get(at + 1));
            let is_a_value = word.is_capitalised() && !self.reported || word.is("no") && next.is_none();
            let goes_on = word.is("nor") && self.negated || next.is_some_and(|next| next.is("else"));
            list("negator").has(word) && !is_a_value && !goes_on
        })
    }

    /// Whether its verb says that the subject is the rest, and not that it holds it.
    pub fn equates(&self) -> bool {
        self.verb.as_ref().is_some_and(|verb| list("copula").has(verb) || verb.stem == "read" || self.says("exactly"))
    }

    /// A sentence of several claims as one sentence for each.
    pub fn split(tokens: &[Token]) -> Vec<Vec<Token>> {
        for at in 1..tokens.len() {
            let left = trim(&tokens[..at], |token| token.is(","));
            let right = match &tokens[at..] {
                [and, right @ ..] if and.is("and but ; while") => right.to_vec(),
                [comma, not, ..] if comma.is(",") && not.is("not") => tokens[at + 1..].to_vec(),
                [a, b, right @ ..] if a.is("instead") && b.is("of") || a.is("rather") && b.is("than") => {
                    [&tokenize("not"), right].concat()
                }
                _ => continue,
            };
            if let Some(second) = second_claim(left, &right).filter(|_| has_verb(left)) {
                return std::iter::once(left.to_vec()).chain(Self::split(&second)).collect();
            }
        }
        vec![tokens.to_vec()]
    }
}

fn has_verb(words: &[Token]) -> bool {
    main_verb(words).is_some() || words.first().is_some_and(|first| list("personal").has(first))
}

/// `right` as a sentence, with what it leaves out taken from `left`. `None` if it is no claim of its own.
fn second_claim(left: &[Token], right: &[Token]) -> Option<Vec<Token>> {
    let first = right.first().filter(|first| !first.is("nothing"))?;
    let counts = |words: &[Token]| {
        words.windows(2).position(|pair| pair[0].count().is_some() && pair[1].is_word() && !pair[1].is_grammar())
    };
    let is_done = |token: &Token| token.is_word() && token.low.ends_with("ed");
    let lead = if has_verb(right) && (list("personal").has(first) || Verb::of(right).is_none()) {
        // `"A" is ticked and "B" is not`
        if let [claim @ .., last] = right
            && last.is("not too")
        {
            return Some([if last.is("not") { right } else { claim }, &Claim::parse(left).predicate()].concat());
        }
        0
    } else if counts(right) == Some(0) {
        counts(left)?
    } else if first.is("not") {
        // What is denied takes the place of the value after the verb, or else of the subject.
        let named = mentions(left, 1);
        let verb = main_verb(left).unwrap_or(0);
        let in_place = |name: &&Mention| matches!(name.lead.as_str(), "in" | "on" | "under" | "among");
        match named.iter().filter(|name| !in_place(name)).find(|name| name.span.start > verb) {
            Some(value) => left[..value.span.start].iter().rposition(|token| !list("article").has(token))? + 1,
            None if right.get(1).is_some_and(|next| next.is_quoted() || next.is_capitalised()) => {
                return Some([&right[1..], &tokenize("is not"), &Claim::parse(left).predicate()].concat());
            }
            None => verb + helpers(&left[verb..]),
        }
    } else if is_done(first) && (right.len() > 1 || left.last().is_some_and(is_done)) {
        left.iter().rposition(|token| token.is("is are was were be been"))? + 1
    } else {
        return None;
    };
    // Two denials would cancel out.
    let shared = left[..lead].iter().filter(|token| !(first.is("not") && token.is("not no never longer")));
    (lead > 0 || has_verb(right)).then(|| shared.chain(right).cloned().collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decide::phrase::{respell, tokenize};

    #[test]
    fn a_denial_is_found_wherever_it_stands() {
        for text in [
            r#"I cannot see "A""#,
            r#""A" is not shown"#,
            r#"there is no "A""#,
            r#""A" is nowhere to be seen"#,
            r#""A" has disappeared"#,
            r#"no "A" is listed"#,
            r#"the list no longer shows "A""#,
            r#"I see no "A""#,
        ] {
            let claim = Claim::parse(&tokenize(text));
            assert!(claim.negated && claim.mentions()[0].text == "A", "{text}: {claim:?}");
        }
    }

    #[test]
    fn what_the_app_denies_is_not_denied_by_the_claim() {
        for text in [
            "I am told that it cannot be saved",
            "the page says that the code is not valid",
            r#"I see "not found""#,
            r#""A" is not gone"#,
        ] {
            assert!(!Claim::parse(&tokenize(text)).negated, "{text}");
        }
    }

    #[test]
    fn two_claims_part_and_a_list_does_not() {
        let split = |text: &str| Claim::split(&tokenize(text)).iter().map(|part| respell(part)).collect::<Vec<_>>();
        assert_eq!(split("there are 2 red pens and 3 blue ones"), ["there are 2 red pens", "there are 3 blue ones"]);
        assert_eq!(split(r#"I see "A" but not "B""#), [r#"I see "A""#, r#"I see not "B""#]);
        assert_eq!(split(r#""A" and "B" are listed"#).len(), 1);
    }
}
