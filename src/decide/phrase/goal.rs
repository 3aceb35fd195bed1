//! Steps that say what to bring about, and leave the way to the agent.

use super::{Token, list, spell, terms, tokenize, trim};

/// The schema that carries a goal out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Intent {
    SignIn,
    SignOut,
    Search,
    Create,
    Delete,
    Edit,
    /// Tick a record off, or untick it.
    Mark(bool),
    /// Hand in the form that is open.
    Save,
    Open,
    /// Put values into fields, and hand nothing in.
    Fill,
    /// Whatever a control that goes by the same verb does.
    Other,
}

/// Something that a sentence names letter for letter: a value, or a record.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Mention {
    pub text: String,
    pub quoted: bool,
    /// The words next to it that say what it is.
    pub hint: String,
    /// The preposition or the like that brings it in.
    pub lead: String,
    /// It continues a list: "A, B and C".
    pub listed: bool,
    /// Where it is among the sentence's tokens.
    pub span: std::ops::Range<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct GoalClause {
    pub intent: Intent,
    pub verb: String,
    pub mentions: Vec<Mention>,
    /// Its other words that carry meaning.
    pub words: Vec<Token>,
    /// "tries to", "has started": it stops where the app asks again, or says no.
    pub tentative: bool,
    /// From the verb on.
    pub tokens: Vec<Token>,
}

/// The quotations, numbers, codes and proper names in a sentence. `first` is the first token that
/// can be a proper name.
pub(crate) fn mentions(tokens: &[Token], first: usize) -> Vec<Mention> {
    let named =
        |at: usize| tokens.get(at).is_some_and(|token| token.is_literal() || (at >= first && token.is_capitalised()));
    let mut spans: Vec<std::ops::Range<usize>> = Vec::new();
    let mut at = 0;
    while at < tokens.len() {
        let mut end = at + 1;
        if named(at) {
            let joins = |end: usize| {
                let (last, next) = (&tokens[end - 1], &tokens[end]);
                let in_date = [last, next].iter().any(|token| is_month(token));
                named(end) && (in_date || !last.is_literal() && !next.text.starts_with(crate::page::text::is_currency))
            };
            while end < tokens.len() {
                let initial = tokens[end].is(".") && tokens[end - 1].text.len() == 1;
                let comma_in_date = tokens[end].is(",") && end >= 2 && is_month(&tokens[end - 2]);
                match () {
                    () if joins(end) => end += 1,
                    () if (initial || comma_in_date) && named(end + 1) => end += 2,
                    () => break,
                }
            }
        }
        if named(at) || tokens[at].is_quoted() {
            spans.push(at..end);
        }
        at = end;
    }
    let mut found: Vec<Mention> = Vec::new();
    for (n, span) in spans.iter().enumerate() {
        let before = &tokens[n.checked_sub(1).map_or(0, |last| spans[last].end)..span.start];
        let after = &tokens[span.end..spans.get(n + 1).map_or(tokens.len(), |next| next.start)];
        let listed = n > 0 && !before.is_empty() && before.iter().all(|token| token.is(", and or nor &"));
        let is_a_date = |span: &std::ops::Range<usize>| tokens[span.clone()].iter().any(is_month);
        let link =
            |token: &Token| token.is("of to as is at = : the a an be being") || token.is("on") && is_a_date(span);
        let linked = before.iter().rev().take_while(|token| link(token)).count();
        let noun = before[..before.len() - linked]
            .iter()
            .rev()
            .take_while(|token| !token.is_grammar() || token.is("by first"))
            .count();
        let mut hint: Vec<Token> = before[before.len() - linked - noun..before.len() - linked].to_vec();
        // `a "v2" milestone`, `"x" as the title`
        let trailing = if after.first().is_some_and(|next| next.is("as is becomes")) {
            trim(&after[1..], |token| list("article").has(token))
        } else {
            after
        };
        // In `a rota "A" due on 3 May`, "due" goes with the date.
        let dates = matches!(after, [_, on] if on.is("on by")) && spans.get(n + 1).is_some_and(is_a_date);
        if hint.is_empty() || !dates {
            hint.extend(trailing.iter().take_while(|token| !token.is_grammar()).take(2).cloned());
        }
        let lead = before.iter().rev().find(|token| !list("article").has(token)).filter(|token| token.is_grammar());
        let mut mention = Mention {
            text: spell(&tokens[span.clone()]),
            quoted: tokens[span.start].is_quoted(),
            hint: spell(&hint),
            lead: lead.map(|token| token.low.clone()).unwrap_or_default(),
            listed,
            span: span.clone(),
        };
        if let Some(last) = found.last().filter(|_| listed) {
            mention.lead = last.lead.clone();
            mention.hint = if mention.hint.is_empty() { last.hint.clone() } else { mention.hint };
        }
        found.push(mention);
    }
    found
}

/// "take Ana off the list" as "take off Ana from the list".
fn with_particle(tokens: &[Token]) -> Option<Vec<Token>> {
    let at = (2..tokens.len()).find(|&at| tokens[at].is("off out away down up"))?;
    let verb = [tokens[0].clone(), tokens[at].clone()];
    let is_one = ["intent.delete", "intent.done", "intent.create", "intent.search"]
        .iter()
        .any(|intent| list(intent).starts(&verb) == Some(2));
    let rest = trim(&tokens[at + 1..], |token| token.is("of from ."));
    let from = if rest.first().is_none_or(|next| !list("article").has(next) && next.is_grammar()) {
        Vec::new()
    } else {
        tokenize("from")
    };
    (is_one && !tokens[1].is("off out away down up")).then(|| [&verb, &tokens[1..at], &from, rest].concat())
}

/// "move it to the trash" as "trash it".
fn as_trashing(tokens: &[Token]) -> Option<Vec<Token>> {
    let [verb, what @ .., bin] = trim(tokens, |token| token.is(".")) else { return None };
    let to = what.iter().rposition(|token| token.is("to into in"))?;
    let is_the_bin =
        bin.is("trash bin wastebasket") && what[to + 1..].iter().all(|word| word.is("the recycle rubbish"));
    (is_the_bin && ["move", "send", "put"].iter().any(|one| is_form_of(verb, one)))
        .then(|| [&tokenize("trash"), &what[..to]].concat())
}

/// "make Ana an editor" and "raise the limit to 5" change something, and make nothing new.
fn as_change(tokens: &[Token]) -> Option<Vec<Token>> {
    match tokens {
        [verb, name, article, role @ ..] if is_form_of(verb, "make") && article.is("a an") && !role.is_empty() => {
            let is_a_name = name.is_quoted() || name.is_capitalised();
            is_a_name.then(|| [&tokenize("promote"), &tokens[1..2], &tokenize("to"), role].concat())
        }
        [verb, the, rest @ ..]
            if is_form_of(verb, "raise") && the.is("the its") && rest.iter().any(|word| word.is("to")) =>
        {
            Some([&tokenize("set"), &tokens[1..]].concat())
        }
        _ => None,
    }
}

fn is_form_of(token: &Token, verb: &str) -> bool {
    terms(verb) == [token.stem.clone()]
}

fn is_month(token: &Token) -> bool {
    token.is_capitalised() && crate::page::date::month(&token.low).is_some()
}

impl GoalClause {
    /// Reads the tokens from the verb on.
    pub fn parse(tokens: &[Token], tentative: bool) -> Self {
        const NAMING: &str = "called named titled entitled";
        const INTENTS: [(&str, Intent); 14] = [
            ("intent.open", Intent::Open),
            ("verb.open", Intent::Open),
            ("verb.type", Intent::Fill),
            ("verb.choose", Intent::Fill),
            ("verb.fill", Intent::Fill),
            ("intent.save", Intent::Save),
            ("intent.edit", Intent::Edit),
            ("intent.undone", Intent::Mark(false)),
            ("intent.done", Intent::Mark(true)),
            ("intent.delete", Intent::Delete),
            ("intent.create", Intent::Create),
            ("intent.search", Intent::Search),
            ("intent.sign-out", Intent::SignOut),
            ("intent.sign-in", Intent::SignIn),
        ];
        // "bulk-archives" archives.
        let plain = tokens
            .first()
            .and_then(|verb| ["bulk-", "batch-", "mass-"].iter().find_map(|how| verb.low.strip_prefix(how)));
        if let Some(verb) = plain {
            return Self::parse(&[&tokenize(verb), &tokens[1..]].concat(), tentative);
        }
        if let Some(joined) = with_particle(tokens).or_else(|| as_trashing(tokens)).or_else(|| as_change(tokens)) {
            return Self::parse(&joined, tentative);
        }
        // To start following someone is to follow them, where to start adding something is to leave it unfinished.
        if let [start, verb, ..] = tokens
            && ["start", "begin"].contains(&start.stem.as_str())
            && verb.is("watching following subscribing tracking")
        {
            return Self::parse(&tokens[1..], tentative);
        }
        // Of equally long verbs, the later list wins.
        let found = INTENTS
            .into_iter()
            .filter_map(|(name, intent)| Some((intent, list(name).starts(tokens)?)))
            .max_by_key(|found| found.1);
        let switches = ["verb.enable", "verb.disable"].iter().find_map(|verbs| list(verbs).starts(tokens));
        let found = switches.map(|length| (Intent::Other, length)).or(found);
        let other = list("intent.other").starts(tokens).unwrap_or(tokens.len().min(1));
        let (mut intent, length) = found.filter(|found| found.1 >= other).unwrap_or((Intent::Other, other));
        let rest = &tokens[length..];
        if intent == Intent::Mark(true) && rest.iter().any(|token| token.is("form fields field")) {
            intent = Intent::Fill;
        }
        // Whatever is done to "a post called …" makes one.
        let is_named_anew = rest.first().is_some_and(|first| first.is("a an"))
            && rest
                .iter()
                .skip(1)
                .find(|word| word.is_grammar() || word.is_quoted() || word.is(NAMING))
                .is_some_and(|word| word.is(NAMING));
        if is_named_anew && matches!(intent, Intent::Save | Intent::Other) {
            intent = Intent::Create;
        }
        let marks = tokens.first().is_some_and(|verb| verb.stem == "mark");
        if marks && list("state.done").find(rest).is_some() {
            intent = Intent::Mark(!rest.iter().any(|token| token.is("not")));
        } else if marks && list("state.undone").find(rest).is_some() {
            intent = Intent::Mark(false);
        }
        // To look up "the invoice X" is to open it, where to look up "x" is to search.
        let seeks_one = rest.first().is_some_and(|first| first.is("the")) && rest.get(1).is_some_and(Token::is_word);
        if seeks_one && length == 2 && tokens[0].stem == "look" && tokens[1].is("up") {
            intent = Intent::Open;
        }
        // What closes "with the password sesame" is that password.
        if let [.., noun, last] = rest
            && noun.is("password passphrase passcode")
            && last.is_word()
            && intent == Intent::SignIn
            && !last.is_grammar()
        {
            let quoted = Token { class: super::Class::Quoted, ..last.clone() };
            return Self::parse(&[&tokens[..tokens.len() - 1], &[quoted]].concat(), tentative);
        }
        let mut mentions = mentions(rest, 0);
        for mention in &mut mentions {
            mention.span = mention.span.start + length..mention.span.end + length;
        }
        let is_plain = |&(at, token): &(usize, &Token)| {
            !token.is_grammar() && !mentions.iter().any(|mention| mention.span.contains(&at))
        };
        let words = tokens.iter().enumerate().skip(length).filter(is_plain).map(|(_, token)| token.clone()).collect();
        let verb = spell(trim(&tokens[..length], |token| token.is("a an for by")));
        let tentative =
            tentative || tokens.first().is_some_and(|verb| ["start", "begin"].contains(&verb.stem.as_str()));
        Self { intent, verb, mentions, words, tentative, tokens: tokens.to_vec() }
    }

    /// Whether its verb turns something on, or off.
    pub fn switches(&self) -> Option<bool> {
        let verbs = [("verb.enable", true), ("verb.disable", false)];
        verbs.into_iter().find(|verbs| list(verbs.0).starts(&self.tokens).is_some()).map(|verbs| verbs.1)
    }

    /// The terms of its plain words.
    pub fn terms(&self) -> Vec<String> {
        if self.words.is_empty() { Vec::new() } else { terms(&spell(&self.words)) }
    }

    pub fn says(&self, words: &str) -> bool {
        self.tokens.iter().any(|token| token.is(words))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_come_with_the_words_that_say_what_they_are() {
        let goal = GoalClause::parse(
            &tokenize(r#"books a "Loft" room for Ana Silva with a deposit of £40 on 3 May 2031"#),
            false,
        );
        let found: Vec<_> =
            goal.mentions.iter().map(|mention| (mention.text.as_str(), mention.hint.as_str())).collect();
        assert_eq!(found, [("Loft", "room"), ("Ana Silva", ""), ("£40", "deposit"), ("3 May 2031", "")]);
        assert_eq!(goal.intent, Intent::Create);
    }

    #[test]
    fn a_turn_of_phrase_picks_the_intent_that_it_means() {
        let intent = |sentence| GoalClause::parse(&tokenize(sentence), false).intent;
        assert_eq!(["make Ana an editor", "raise the limit to 5"].map(intent), [Intent::Edit; 2]);
        assert_eq!(
            ["make a booking", "raise a ticket", "start a club", "publish a poem called Ely"].map(intent),
            [Intent::Create; 4]
        );
        assert_eq!(["move Fern to the bin", "start following Ana"].map(intent), [Intent::Delete, Intent::Other]);
    }
}
