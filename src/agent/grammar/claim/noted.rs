//! The end of a claim that compares with a remembered value: "… equals it", "… is the price shown earlier".

use crate::{
    decide::phrase::{Token, list, spell, tokenize},
    page::{Memory, text},
};

/// Where the words that stand for a remembered value start, and that value's name.
pub(super) fn compared(tokens: &[Token], memory: &Memory) -> Option<(usize, String)> {
    let mut verbs = (1..tokens.len()).filter(|&at| list("comparing").has(&tokens[at]) && !tokens[at].is_quoted());
    verbs.find_map(|at| {
        let start = at + 1 + tokens[at + 1..].iter().take_while(|token| token.is("to with not")).count();
        let outright = !tokens[at].is("is be was as") || tokens[..at].iter().any(|token| token.is("same"));
        let is_the_verb = !tokens[start..].iter().any(|token| token.is("same equal"));
        Some((start, name(&tokens[start..], outright, memory).filter(|_| is_the_verb)?))
    })
}

/// Whether these words say that they mean a value from before.
fn recalls(words: &[Token]) -> bool {
    words.iter().any(|word| !word.is_quoted() && list("recalling").has(word))
}

/// `outright` means that the verb can only compare two values.
fn name(words: &[Token], outright: bool, memory: &Memory) -> Option<String> {
    let names = || memory.remembered.keys();
    let wanted = core(words);
    let is_plain = outright || recalls(words);
    if !is_plain && words.iter().any(Token::is_quoted) {
        return None;
    }
    let exact = names().find(|name| **name == text::fold(&spell(words)));
    let mut alike = names().filter(|name| !wanted.is_empty() && core(&tokenize(name)) == wanted);
    let named = exact.or(alike.next().filter(|_| alike.next().is_none()));
    let points_back = recalls(words) || outright && words.iter().any(|word| word.is("it that"));
    let is_unspecific = wanted.iter().all(|word| list("any-value").is(word));
    let only = names().next().filter(|_| names().count() == 1 && points_back && is_unspecific);
    named.or(only).cloned()
}

/// The words that tell one remembered value from another.
fn core(words: &[Token]) -> Vec<String> {
    let all = words.iter().flat_map(|word| if word.is_quoted() { tokenize(&word.text) } else { vec![word.clone()] });
    let says_little =
        |word: &Token| word.is_grammar() || list("recalling").has(word) || word.is("shown displayed page screen");
    all.filter(|word| !says_little(word)).map(|word| word.low).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tail(claim: &str, names: &[&str]) -> Option<String> {
        let mut memory = Memory::default();
        memory.remembered.extend(names.iter().map(|name| (name.to_string(), "£5".to_owned())));
        let tokens = tokenize(claim);
        compared(&tokens, &memory).map(|(start, name)| format!("{} = {name}", spell(&tokens[..start])))
    }

    #[test]
    fn a_remembered_value_is_known_by_any_words_that_point_back_to_it() {
        for end in ["it", "the fare I noted", "the fare shown earlier", "the noted amount", "\"fare\"", "what I noted"]
        {
            assert_eq!(tail(&format!("the bill equals {end}"), &["fare"]).unwrap(), "the bill equals = fare", "{end}");
        }
        let same = tail("the bill is the same as the fare shown", &["fare", "tip"]);
        assert_eq!(same.unwrap(), "the bill is the same as = fare");
    }

    #[test]
    fn other_words_stay_as_they_are() {
        for claim in
            ["the label is \"fare\"", "the bill equals the noted tip", "the fare is shown", "the bill equals 5"]
        {
            assert_eq!(tail(claim, &["fare"]), None, "{claim}");
        }
        assert_eq!(tail("the bill equals it", &["fare", "tip"]), None);
    }
}
