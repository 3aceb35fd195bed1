//! Cuts a step into clauses.

use super::{
    Command, Description, GoalClause, Kind, Token, Verb,
    actor::actor,
    command::idiom,
    items, list, tokenize,
    voice::{act, clause, has_copula},
};
use crate::project::suite::StepKind;

/// The most times that a step can ask for one gesture.
const MOST_REPEATS: usize = 100;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Clause {
    /// The command, where the verb names a gesture, is tried first.
    Act {
        command: Option<Command>,
        goal: GoalClause,
    },
    Claim(Vec<Token>),
}

/// The clauses of a step, of which there is one at least.
pub(crate) fn parse(text: &str, kind: StepKind) -> Vec<Clause> {
    let tokens = in_sequence(tokenize(text));
    let mut clauses: Vec<Clause> = Vec::new();
    let mut rest = tokens.as_slice();
    loop {
        // A claim's own "and" is for the claim to read.
        let cut = next_clause(rest).filter(|&(end, _)| {
            let acts = |tokens: &[Token]| matches!(clause(tokens, kind), Clause::Act { .. });
            acts(rest) || acts(&rest[..end]) && kind == StepKind::Action
        });
        let Some((end, start)) = cut else {
            clauses.extend(spelt_out(rest, kind));
            return clauses;
        };
        let only_looks =
            |clause: &Clause| matches!(clause, Clause::Act { goal, .. } if idiom::only_looks(&goal.tokens));
        clauses.extend(spelt_out(&rest[..end], kind).into_iter().filter(|clause| !only_looks(clause)));
        rest = &rest[start..];
    }
}

/// The step as one clause, for a label with "and" in it.
pub(crate) fn parse_whole(text: &str, kind: StepKind) -> Clause {
    clause(&tokenize(text), kind)
}

/// "X followed by Enter" as "X and press Enter".
fn in_sequence(mut tokens: Vec<Token>) -> Vec<Token> {
    let acts = (0..tokens.len()).any(|at| matches!(Verb::of(&tokens[at..]), Some(Verb::Click | Verb::Type)) && at < 4);
    let follows = |pair: &[Token]| pair[0].is("followed") && pair[1].is("by");
    while let Some(at) = tokens.windows(2).position(follows).filter(|&at| acts && at > 2) {
        tokens.splice(at..at + 2, tokenize("and press"));
    }
    tokens
}

/// The step with the cells of a table in place of "the following" or "these options", if it then says what to click,
/// tick or choose.
pub(crate) fn parse_with_list(text: &str, kind: StepKind, cells: &[String]) -> Option<Clause> {
    let tokens = tokenize(text);
    let start = tokens.iter().position(|token| token.is("following these"))?;
    let end = start + 1 + tokens[start + 1..].iter().take_while(|token| token.is_word() && !token.is_grammar()).count();
    let quoted: Vec<Vec<Token>> = cells.iter().map(|cell| Description::label(cell).0).collect();
    let listed = quoted.join(&tokenize("and")[0]);
    let clause = clause(&[&tokens[..start], &listed, &tokens[end..]].concat(), kind);
    matches!(clause, Clause::Act { command: Some(Command::Point(..) | Command::Toggle(..) | Command::Choose(_)), .. })
        .then_some(clause)
}

/// One clause for each gesture that these words stand for.
fn spelt_out(tokens: &[Token], kind: StepKind) -> Vec<Clause> {
    if let Some((once, times)) = repeated(tokens)
        && let clause = clause(&once, kind)
        && matches!(&clause, Clause::Act { command: Some(command), .. } if command.is_repeatable())
    {
        return vec![clause; times];
    }
    let clause = clause(tokens, kind);
    let parts = if let Clause::Act { goal, .. } = &clause { sharing_a_verb(&goal.tokens) } else { None };
    parts.unwrap_or_else(|| vec![clause])
}

/// The clause without its "twice" or "3 times", and that number.
fn repeated(tokens: &[Token]) -> Option<(Vec<Token>, usize)> {
    (1..tokens.len()).find_map(|at| {
        let (times, length) = match &tokens[at..] {
            [word, ..] if word.is("twice") => (2, 1),
            [word, ..] if word.is("thrice") => (3, 1),
            [number, word, ..] if word.is("times") => (number.count()?, 2),
            [number, more, word, ..] if more.is("more") && word.is("times") => (number.count()?, 3),
            _ => return None,
        };
        let rest = &tokens[at + length..];
        let rest = &rest[list("in-a-row").starts(rest).unwrap_or(0)..];
        (1..=MOST_REPEATS).contains(&times).then(|| ([&tokens[..at], rest].concat(), times))
    })
}

/// `type "Ada" into Name and "Ely" into Town` as two clauses.
fn sharing_a_verb(tokens: &[Token]) -> Option<Vec<Clause>> {
    let (verb, length) = Verb::starting(tokens)?;
    let links = match verb {
        Verb::Type => "in into as for",
        Verb::Choose => "from in as for",
        Verb::Fill if tokens[0].stem == "fill" => "with as",
        _ => return None,
    };
    let is_whole = |item: &&[Token]| {
        let has_value = item.iter().any(|token| token.is_quoted() || token.is_literal() || token.is_capitalised());
        let is_linked = item.len() > 2 && item[1..item.len() - 1].iter().any(|token| token.is(links));
        // `the town "Ely"`
        let is_introduced = matches!(item, [.., noun, value] if list("field").has(noun) && value.is_quoted());
        has_value && is_linked || is_introduced && ["enter", "type"].contains(&tokens[0].stem.as_str())
    };
    let items = items(&tokens[length..]);
    let clauses = items.iter().map(|item| act(&[&tokens[..length], item].concat(), false));
    (items.len() > 1 && items.iter().all(is_whole)).then(|| clauses.collect())
}

pub(super) fn is_verb(tokens: &[Token]) -> bool {
    const INTENTS: [&str; 8] = [
        "intent.sign-out",
        "intent.search",
        "intent.create",
        "intent.delete",
        "intent.edit",
        "intent.save",
        "intent.other",
        "intent.done",
    ];
    Verb::of(tokens).is_some() || INTENTS.iter().any(|name| list(name).starts(tokens).is_some())
}

/// Where the first clause ends and the second starts.
fn next_clause(tokens: &[Token]) -> Option<(usize, usize)> {
    let joins = |token: &Token| token.is("and then , . ; but");
    let from = fronted(tokens).unwrap_or(0) + 2;
    (from..tokens.len()).filter(|&at| joins(&tokens[at])).find_map(|end| {
        let (before, after) = tokens.split_at(end);
        let (joint, rest) =
            after.split_at(after.iter().take_while(|token| joins(token) || token.is("also finally")).count());
        let is_new_sentence = joint.iter().any(|token| token.is(". then ;"));
        starts_clause(before, rest, is_new_sentence).then_some((end, end + joint.len()))
    })
}

/// Whether `rest` is a clause of its own, and not more of the list or label that `before` ends in.
fn starts_clause(before: &[Token], rest: &[Token], is_new_sentence: bool) -> bool {
    let [first, after @ ..] = rest else { return false };
    let has_subject = list("personal").has(first) && !after.is_empty()
        || list("article").has(first) && actor(rest, StepKind::Outcome).is_some();
    let states = first.is("the") && has_copula(rest) && !before.iter().any(|token| token.is("where whose that which"));
    let has_object = after.first().is_some_and(|next| list("article").has(next) || next.is("it them"));
    let is_a_plural =
        before.first().is_some_and(|subject| subject.is("i we")) && first.low == format!("{}s", first.stem);
    let may_be_a_noun = first.is_capitalised() || is_a_plural || list("noun-or-verb").has(first) && !has_object;
    let is_an_order = is_verb(rest) && (is_new_sentence || !may_be_a_noun) && !continues_the_intent(before, first);
    let declines = first.is("do does did") && after.first().is_some_and(|next| next.is("not"));
    has_subject || states || is_an_order || declines || first.is("see sees verify should")
}

/// Whether a second verb is part of the first one's gesture: "drag and drop", "…, confirming with X".
fn continues_the_intent(before: &[Token], verb: &Token) -> bool {
    let says_how = verb.low.ends_with("ing") && !before.iter().any(|token| token.is("am is are"));
    let drops = verb.stem == "drop" || before.last().is_some_and(|last| last.stem == "drag");
    let pastes = verb.stem == "past" && before.iter().any(|token| token.stem == "copi");
    let only_finds = matches!(before, [_, find] if find.is("find finds locate locates"));
    says_how || drops || pastes || only_finds
}

/// Where the place ends in "In the sidebar, I click …", with or without the comma.
pub(super) fn fronted(tokens: &[Token]) -> Option<usize> {
    tokens.first().filter(|first| first.is("in on under within from inside for next beside at"))?;
    let is_subject = |at: usize| {
        let place = &tokens[..at];
        list("personal").has(&tokens[at]) && (place[at - 1].is_quoted() || Kind::ending(place).1 > 0)
    };
    (2..tokens.len()).find(|&at| tokens[at].is(",") || is_subject(at))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decide::phrase::Value;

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
    fn under_when_the_passive_is_something_done_unless_it_is_something_seen() {
        for text in [
            "Ann Lee is added to the crew",
            "the account ann is locked",
            "the job is given to Ann",
            "Blue is selected as the Colour",
        ] {
            assert_eq!(acts(text, StepKind::Action), [true], "{text}");
            assert_eq!(acts(text, StepKind::Outcome), [false], "{text}");
        }
        for text in ["the total is displayed", "Ann is redirected to the inbox", "the page is loaded"] {
            assert_eq!(acts(text, StepKind::Action), [false], "{text}");
        }
    }

    #[test]
    fn an_unknown_verb_under_then_is_a_claim() {
        for text in
            ["the machine dispenses £5", "I owe £5", "Sam holds 3 tickets", "I am signed in", "Type offers \"Cash\""]
        {
            assert_eq!(acts(text, StepKind::Outcome), [false], "{text}");
        }
    }

    #[test]
    fn whoever_signs_in_with_only_a_password_is_the_account() {
        for text in [r#"Ann has signed in with the password "x""#, r#"the account "Ann" is logged in with "x""#] {
            let [Clause::Act { goal, .. }] = &parse(text, StepKind::Context)[..] else { panic!("{text}") };
            assert_eq!(goal.mentions.iter().map(|mention| &mention.text).collect::<Vec<_>>(), ["Ann", "x"], "{text}");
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
