//! Cuts a step into clauses, and tells those that act from those that claim.

use super::{Command, Goal, Token, idiom, list, tokenize, trim};
use crate::suite::StepKind;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Clause {
    /// The command, where the verb names a gesture, is tried first.
    Act {
        command: Option<Command>,
        goal: Goal,
    },
    Claim(Vec<Token>),
}

/// The clauses of a step, of which there is one at least.
pub(crate) fn parse(text: &str, kind: StepKind) -> Vec<Clause> {
    let tokens = tokenize(text);
    let mut clauses: Vec<Clause> = Vec::new();
    let mut rest = tokens.as_slice();
    loop {
        let whole = clause(rest, kind);
        // A claim's own "and" is for the claim to read.
        let cut = next_clause(rest).filter(|_| matches!(whole, Clause::Act { .. }));
        let Some((end, start)) = cut else {
            clauses.push(whole);
            return clauses;
        };
        let first = clause(&rest[..end], kind);
        if !matches!(&first, Clause::Act { goal, .. } if idiom::only_looks(&goal.tokens)) {
            clauses.push(first);
        }
        rest = &rest[start..];
    }
}

/// The step as one clause, for a label with "and" in it.
pub(crate) fn parse_whole(text: &str, kind: StepKind) -> Clause {
    clause(&tokenize(text), kind)
}

pub(super) fn is_verb(tokens: &[Token]) -> bool {
    let deeds = [
        "deed.sign-out",
        "deed.search",
        "deed.create",
        "deed.delete",
        "deed.edit",
        "deed.save",
        "deed.other",
        "deed.done",
    ];
    Command::verb(tokens).is_some() || deeds.iter().any(|name| list(name).starts(tokens).is_some())
}

/// Where the first clause ends and the second starts.
fn next_clause(tokens: &[Token]) -> Option<(usize, usize)> {
    let joins = |token: &Token| token.is("and then , . ; but");
    (fronted(tokens).map_or(2, |comma| comma + 2)..tokens.len()).filter(|&at| joins(&tokens[at])).find_map(|end| {
        let start = end + tokens[end..].iter().take_while(|token| joins(token) || token.is("also finally")).count();
        let rest = &tokens[start..];
        let first = rest.first()?;
        let new_sentence = tokens[end..start].iter().any(|token| token.is(". then ;"));
        let doubles_as_noun = first.is("label tag note order book file record report post set title copy log start view access new display draft key input")
            && !rest.get(1).is_some_and(|next| list("article").has(next) || next.is("it them"));
        // "…, confirming with X" says how, and is no second deed.
        let says_how = first.low.ends_with("ing") && !tokens[..end].iter().any(|token| token.is("am is are"));
        let verb = is_verb(rest) && !says_how && (new_sentence || !first.is_capitalised() && !doubles_as_noun);
        let pastes = first.stem == "past" && tokens[..end].iter().any(|token| token.stem == "copi");
        let finds = end == 2 && tokens[1].is("find finds locate locates");
        let drops = tokens[end - 1].stem == "drag" || first.stem == "drop" || pastes || finds;
        (list("personal").has(first) && rest.len() > 1 || verb && !drops || first.is("see sees verify")).then_some((end, start))
    })
}

/// The comma in "In the sidebar, I click …".
fn fronted(tokens: &[Token]) -> Option<usize> {
    tokens.iter().position(|token| token.is(",")).filter(|_| tokens[0].is("in on under within from inside for"))
}

/// How many tokens the person who acts takes up.
pub(super) fn actor(tokens: &[Token], kind: StepKind) -> Option<usize> {
    let first = tokens.first()?;
    if list("personal").has(first) {
        return Some(1);
    }
    let from = usize::from(list("article").has(first));
    let acts = |at: usize| {
        tokens.get(at).is_some_and(|next| {
            list("auxiliary").has(next)
                || list("modal").has(next)
                || list("adverb").has(next)
                || next.is_word() && (next.low.ends_with('s') || next.low.ends_with("ed") || is_verb(&tokens[at..]))
        })
    };
    let by_role = (from..tokens.len().min(from + 3))
        .take_while(|&at| at == from || !is_verb(&tokens[from..]) || from > 0)
        .find_map(|at| {
            let end = at + list("actor").starts(&tokens[at..])?;
            let named = tokens.get(end).is_some_and(|next| next.is_quoted() || next.is_capitalised());
            Some(end + usize::from(named)).filter(|&end| acts(end))
        });
    let name = tokens.iter().take_while(|token| token.is_capitalised()).count();
    // "Mark clicks" has a person in it, and "Mark all as read" has none.
    let conjugated = tokens.get(name).is_some_and(|next| {
        next.is("has is had was")
            || next.low.ends_with('s') && is_verb(&tokens[name..]) && name == 1 && tokens.len() > 2
    });
    let by_name = (from == 0
        && name > 0
        && acts(name)
        && (!is_verb(tokens) || conjugated)
        && !first.is("there no all every each none only nothing it"))
    .then_some(name);
    // Under Given and When, whoever comes before a verb is taken to act.
    let does = |at: usize| {
        let (word, next) = (&tokens[at], &tokens[at + 1..]);
        let states = list("display").has(word) || list("copula").has(word) || word.is_grammar();
        match next.first() {
            Some(verb) if word.is("is are was") => verb.low.ends_with("ing") && is_verb(next),
            Some(verb) if word.is("has had have") => {
                !verb.low.ends_with('s')
                    && !verb.is_capitalised()
                    && is_verb(next)
                    && next.len() > 1
                    && (verb.low.ends_with("ed") || verb.is("gone chosen"))
            }
            _ => word.is_word() && word.low.ends_with('s') && !states && is_verb(&tokens[at..]),
        }
    };
    // A verb that no list knows is the word before the object.
    let does_something = |at: usize| {
        let object =
            tokens.get(at + 1).is_some_and(|next| next.is_quoted() || list("article").has(next) || next.is("it them"));
        let word = &tokens[at];
        kind == StepKind::Action
            && object
            && word.is_word()
            && word.low.ends_with('s')
            && !word.is_grammar()
            && !list("display").has(word)
            && !list("copula").has(word)
    };
    let by_verb = || {
        let mut places =
            (2..tokens.len().min(5)).take_while(|&at| tokens[at - 1].is_word() && !tokens[at - 1].is_grammar());
        places.find(|&at| from > 0 && kind != StepKind::Outcome && (does(at) || does_something(at)))
    };
    // Only a person sees, or is told.
    let by_sight = || {
        let end = (2..tokens.len().min(5)).find(|&at| tokens[at].is("sees see is was should can does cannot"))?;
        let verb =
            tokens[end..].iter().find(|word| !word.is("is was be should can does cannot not no longer still"))?;
        (from > 0 && verb.is("sees see told warned")).then_some(end)
    };
    by_role.or(by_name).or_else(by_verb).or_else(by_sight)
}

fn clause(tokens: &[Token], kind: StepKind) -> Clause {
    let claim = || Clause::Claim(tokens.to_vec());
    let opening = tokens.iter().take_while(|token| list("adverb").has(token) || token.is(", and")).count();
    let sentence = &tokens[opening..];
    if let Some(comma) = fronted(sentence) {
        return clause(&[trim(&sentence[comma + 1..], |token| token.is(".")), &sentence[..comma]].concat(), kind);
    }
    let subject = actor(sentence, kind);
    let mut rest = &sentence[subject.unwrap_or(0)..];
    if subject.is_none() {
        let starts_like_a_noun = rest.first().is_none_or(|first| {
            !first.is_word()
                || first.is_grammar()
                || first.is_literal()
                || first.count().is_some()
                || list("negator").has(first)
                || first.is("all every each only exactly both")
        });
        let has_own_verb = rest
            .iter()
            .take_while(|token| !token.is("that which who where when until if"))
            .any(|token| token.is("is are should must shall was were"));
        if starts_like_a_noun || has_own_verb && !is_verb(rest) || kind == StepKind::Outcome && has_own_verb {
            return passive(sentence, kind).unwrap_or_else(claim);
        }
    }
    let mut helpers: Vec<&Token> = Vec::new();
    let mut tentative = false;
    while let Some(first) = rest.first() {
        let attempt = list("attempt").starts(rest).filter(|&length| {
            first.stem != "go"
                || is_verb(&rest[length..]) && rest.get(length + 1).is_some_and(|next| list("article").has(next))
        });
        let length = attempt.or_else(|| list("intend").starts(rest).filter(|&length| is_verb(&rest[length..])));
        tentative |= attempt.is_some() && first.stem != "go";
        let types = ["start", "begin"].contains(&first.stem.as_str())
            && rest.get(1).is_some_and(|next| next.is("typing entering"));
        let length = length.or(types.then_some(1));
        let manner = first.low.ends_with("ly") && rest.len() > 1 && !is_verb(rest);
        match length {
            Some(length) => rest = &rest[length..],
            None if rest.len() > 1
                && (list("auxiliary").has(first)
                    || list("modal").has(first)
                    || list("adverb").has(first)
                    || manner) =>
            {
                helpers.push(first);
                rest = &rest[1..];
            }
            None => break,
        }
    }
    let Some(verb) = rest.first() else { return claim() };
    let helped = |words: &str| helpers.iter().any(|helper| helper.is(words));
    let participle = verb.is_word() && (verb.low.ends_with("ed") || is_verb(rest) && !verb.is_literal());
    let signs = ["deed.sign-in", "deed.sign-out"].iter().any(|name| list(name).starts(rest).is_some());
    let waits_for = verb.stem == "wait"
        && rest.iter().any(|token| token.is_quoted() || token.is("until") && rest.iter().all(|word| !word.is("page")));
    let claims = helpers.iter().any(|helper| list("modal").has(helper))
        || list("negator").has(verb)
        || list("assert").starts(rest).is_some()
        || list("perceive").starts(rest).is_some() && list("deed.delete").starts(rest).is_none() && (verb.stem != "send" && verb.stem != "take" && verb.stem != "return" && verb.stem != "ask" && verb.stem != "show" || helped("am is are was were"))
        || helped("am is are was were been") && !verb.low.ends_with("ing") && !(signs && kind != StepKind::Outcome)
        || helped("have has had") && !participle && !verb.low.ends_with("ing")
        || waits_for
        // Taking a claim for an action would leave it unchecked, so under Then only a plain act is one.
        || kind == StepKind::Outcome && (helpers.iter().any(|helper| list("auxiliary").has(helper)) || !is_gesture(rest, subject.is_none_or(|_| list("personal").has(&sentence[0]) || list("article").has(&sentence[0]))));
    if claims {
        return claim();
    }
    let plain = idiom::without_instrument(rest);
    let rest = plain.as_deref().unwrap_or(rest);
    let goal = Goal::parse(rest, tentative || helped("am is are") && verb.low.ends_with("ing"));
    Clause::Act { command: Command::parse(rest), goal }
}

fn is_gesture(tokens: &[Token], surely_a_person: bool) -> bool {
    let plain = Command::verb(tokens).is_some_and(|verb| !matches!(verb.0, "verb.find"));
    let deed = ["deed.sign-out", "deed.delete", "deed.save", "deed.search"]
        .iter()
        .any(|name| list(name).starts(tokens).is_some());
    let clicks = list("verb.click").starts(tokens).is_some();
    clicks || surely_a_person && (plain || deed)
}

/// `"Save" is clicked`, `"x" is typed into Name`, as the same sentence in the active voice.
fn passive(tokens: &[Token], kind: StepKind) -> Option<Clause> {
    let helper = tokens.iter().position(|token| token.is("is are was were has have gets"))?;
    let verb =
        helper + tokens[helper..].iter().take_while(|token| list("auxiliary").has(token) || token.is("gets")).count();
    let word = tokens.get(verb).filter(|word| word.low.ends_with("ed") || word.is("chosen set hit"))?;
    let gesture = word.is("clicked pressed tapped typed entered filled uploaded");
    if !(kind == StepKind::Action && is_verb(&tokens[verb..]) || kind == StepKind::Context && gesture) {
        return None;
    }
    let particle = usize::from(word.stem == "fill" && tokens.get(verb + 1).is_some_and(|next| next.is("in out")));
    let active = [&tokens[verb..=verb + particle], &tokens[..helper], &tokens[verb + particle + 1..]].concat();
    Some(Clause::Act { command: Command::parse(&active), goal: Goal::parse(&active, false) })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::phrase::Value;

    fn acts(text: &str, kind: StepKind) -> Vec<bool> {
        parse(text, kind).iter().map(|clause| matches!(clause, Clause::Act { .. })).collect()
    }

    #[test]
    fn wording_tells_an_action_from_a_claim_under_any_keyword() {
        for text in ["I click Go", "the user presses Enter", "Sam clicks Go", "click Go"] {
            assert_eq!(acts(text, StepKind::Outcome), [true], "{text}");
        }
        for text in [
            "I should see \"A\"",
            "I have £5 in my wallet",
            "the bag is empty",
            "she is told that it failed",
            "\"A\" is listed",
            "I do not see \"A\"",
        ] {
            assert_eq!(acts(text, StepKind::Action), [false], "{text}");
        }
        for text in ["she has ticked the box", "I am signed in as \"a\"", "he is editing \"Soup\"", "\"Go\" is clicked"]
        {
            assert_eq!(acts(text, StepKind::Context), [true], "{text}");
        }
    }

    #[test]
    fn an_unknown_verb_under_then_is_a_claim() {
        for text in ["the machine dispenses £5", "I owe £5", "Sam holds 3 tickets", "I am signed in"] {
            assert_eq!(acts(text, StepKind::Outcome), [false], "{text}");
        }
    }

    #[test]
    fn clauses_part_before_a_verb_and_not_inside_a_list() {
        assert_eq!(acts("Select Tea, Milk and Jam and click Submit.", StepKind::Action), [true, true]);
        assert_eq!(acts("I click Go and I see \"Done\"", StepKind::Action), [true, false]);
        assert_eq!(acts("I add a note with title \"A\" and label \"B\"", StepKind::Action), [true]);
    }

    #[test]
    fn a_field_and_its_value_are_found_in_either_order() {
        for text in [
            r#"I fill in "Town" with "Ely""#,
            r#"the user types "Ely" as the "Town""#,
            r#"she has set "Town" to "Ely""#,
            r#""Ely" is entered into "Town""#,
        ] {
            let [Clause::Act { command: Some(Command::Fill(readings)), .. }] = &parse(text, StepKind::Action)[..]
            else {
                panic!("{text}")
            };
            assert!(readings[0].0.text().ends_with("\"Town\""), "{text}");
            assert_eq!(readings[0].1, Value::Quoted("Ely".into()));
        }
    }
}
