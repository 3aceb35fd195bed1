//! Takes a claim apart into what it is about, what it says of that, and whether it denies it.

use super::{Command, Mention, Token, list, mentions, sentence::actor, trim};
use crate::suite::StepKind;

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

impl Claim {
    pub fn parse(sentence: &[Token]) -> Self {
        let tokens = trim(sentence, |token| token.is(". ! : , and but then"));
        let mut claim = Self { tokens: tokens.to_vec(), ..Self::default() };
        let mut rest = claim.unframe(tokens);
        if let Some(at) = main_verb(rest).filter(|_| !claim.reported && !claim.personal) {
            claim.subject = rest[..at].to_vec();
            let helpers = rest[at..]
                .iter()
                .take_while(|token| is_helper(token) || token.is("no") && rest.iter().any(|word| word.is("longer")))
                .count();
            let (helpers, after) = rest[at..].split_at(helpers);
            claim.deny(helpers);
            let copula = helpers.iter().rfind(|helper| list("copula").has(helper) || helper.is("has have"));
            let displays = after.first().filter(|verb| {
                list("display").has(verb)
                    && !verb.is_capitalised()
                    && (copula.is_none() || copula.is_some_and(|verb| verb.is("has have")) && verb.low.ends_with("ed"))
            });
            claim.verb = displays.or(copula).cloned();
            rest = &after[usize::from(displays.is_some())..];
            let tells = displays.is_some_and(|verb| {
                ["say", "tell", "warn", "state", "report", "show", "indic", "confirm", "inform", "announc"]
                    .contains(&verb.stem.as_str())
            });
            let told = &rest[rest.iter().take_while(|token| token.is("me her him them us")).count()..];
            if tells && (told.first().is_some_and(|first| first.is("that")) || main_verb(told).is_some()) {
                claim.reported = true;
                rest = trim(told, |token| token.is("that"));
            }
        }
        claim.rest = rest.to_vec();
        if claim.subject.first().is_some_and(|first| first.is("there")) {
            claim.subject.remove(0);
        }
        claim.take_denials();
        claim.quote_listed();
        claim
    }

    /// Drops "I should see", "she is told that", "verify that" and the like.
    fn unframe<'t>(&mut self, tokens: &'t [Token]) -> &'t [Token] {
        let person = actor(tokens, StepKind::Outcome).filter(|&length| {
            let verb = tokens[length..].iter().find(|token| !is_helper(token) && !token.is("no"));
            !tokens[0].is_capitalised()
                || list("personal").has(&tokens[0])
                || list("article").has(&tokens[0])
                || verb.is_some_and(|verb| verb.stem == "see" || verb.is("told warned"))
        });
        let after = &tokens[person.unwrap_or(0)..];
        let helpers = after
            .iter()
            .take_while(|token| is_helper(token) || token.is("no") && after.iter().any(|word| word.is("longer")))
            .count();
        let (helping, rest) = after.split_at(if person.is_some() { helpers } else { 0 });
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
        let Some(verb) = sees else {
            self.personal = true;
            self.verb =
                helping.iter().rfind(|helper| helper.is("am is are be was were have has can could able")).cloned();
            return rest;
        };
        self.reported = verb.is("told warned informed notified")
            || verb.stem == "read" && rest.get(1).is_some_and(|next| next.is("that"));
        &rest[1 + rest[1..].iter().take_while(|token| token.is("that with")).count()..]
    }

    fn deny(&mut self, words: &[Token]) {
        self.negated ^= words.iter().filter(|word| list("negator").has(word)).count() % 2 == 1;
        self.gone |= words.iter().any(|word| word.is("longer"));
    }

    /// Takes "no", "nowhere", "gone" and the like out of the subject and the rest.
    fn take_denials(&mut self) {
        self.gone |= self.tokens.iter().any(|token| token.is("anymore"));
        let bound = self.rest.windows(3).any(|words| words[0].is("no not") && words[2].is("than"));
        let leads = |words: &[Token]| {
            words.first().is_some_and(|first| {
                list("negator").has(first) && (!first.is_capitalised() || first.is("no none nothing neither"))
            })
        };
        for words in [&mut self.subject, &mut self.rest] {
            if leads(words) && !bound && !(self.reported && words.len() > 1 && !words[0].is("nothing")) {
                let denial = words.remove(0);
                words.retain(|word| !word.is("of") || !denial.is("none neither"));
                self.negated ^= true;
            }
        }
        // "has gone up to 5" is 5.
        if let [verb, .., to, _] = self.rest.as_slice()
            && verb.is("gone risen dropped fallen increased decreased changed grown updated")
            && to.is("to")
            && self.rest.len() <= 4
            && let [is] = &super::tokenize("is")[..]
        {
            self.verb = Some(is.clone());
            self.rest.drain(..self.rest.len() - 1);
        }
        let vanishes =
            list("vanish").find(&self.rest).filter(|found| !self.reported && !self.rest[found.start].is_capitalised());
        let removed = self
            .rest
            .windows(2)
            .position(|pair| pair[0].is("removed deleted") && pair[1].is("from"))
            .filter(|_| !self.reported)
            .map(|at| at..at + 1);
        let is_dialog = list("kind.dialog").find(&self.body()).is_some() && !self.reported;
        let closes = self.rest.last().filter(|last| is_dialog && last.is("close closes closed dismissed"));
        if let Some(found) = vanishes.or(removed).or(closes.map(|_| self.rest.len() - 1..self.rest.len())) {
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

    /// Whether its verb says that the subject is the rest, and not that it holds it.
    pub fn equates(&self) -> bool {
        self.verb.as_ref().is_some_and(|verb| list("copula").has(verb) || verb.stem == "read" || self.says("exactly"))
    }

    /// A sentence of several claims as one sentence for each.
    pub fn split(tokens: &[Token]) -> Vec<Vec<Token>> {
        let has_verb = |words: &[Token]| {
            main_verb(words).is_some() || words.first().is_some_and(|first| list("personal").has(first))
        };
        for at in (1..tokens.len()).filter(|&at| tokens[at].is("and but ; while")) {
            let (left, right) = (trim(&tokens[..at], |token| token.is(",")), &tokens[at + 1..]);
            let Some(first) = right.first().filter(|first| has_verb(left) && !first.is("nothing")) else { continue };
            let counts = |words: &[Token]| {
                words
                    .windows(2)
                    .position(|pair| pair[0].count().is_some() && pair[1].is_word() && !pair[1].is_grammar())
            };
            let helped = left.iter().rposition(|token| token.is("is are was were be been"));
            let lead = match () {
                () if has_verb(right) && (list("personal").has(first) || Command::verb(right).is_none()) => Some(0),
                () if counts(right) == Some(0) => counts(left),
                () if first.is("not") => left.iter().position(Token::is_quoted),
                () if first.is_word() && first.low.ends_with("ed") && right.len() > 1 => helped.map(|at| at + 1),
                () => None,
            };
            if let Some(lead) = lead {
                return std::iter::once(left.to_vec()).chain(Self::split(&[&left[..lead], right].concat())).collect();
            }
        }
        vec![tokens.to_vec()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::phrase::{respell, tokenize};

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
