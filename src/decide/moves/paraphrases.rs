//! The lines of a page that may say what a claim says, in other words.

use serde_json::{Value, json};

use super::{
    checks::Lister,
    features::Reading,
    scopes::Scope,
    words::{Mask, bit, members, terms_of},
};
use crate::{
    decide::phrase::{list, opposed, terms},
    page::{Node, Wording, diff, quote, text, tone},
};

const LONGEST_LINE: usize = 200;

/// The kinds of word by which a line says what has happened.
const TOPICS: &str = "intent.sign-in intent.sign-out intent.create intent.delete intent.edit intent.save greeting";

impl Lister<'_> {
    pub fn paraphrases(&mut self) {
        let (page, words) = (self.scene.page, self.scene.words);
        let wording = Wording { said: &words.said.whole, memory: self.situation.facts.memory };
        let old = self.scene.before.map(|before| before.text(0)).unwrap_or_default();
        let mut seen: Vec<String> = Vec::new();
        let heading = page.main_heading();
        for (at, line) in page.lines(0).into_iter().filter(|line| line.1.len() <= LONGEST_LINE) {
            let is_in = |test: fn(&Node) -> bool| page.enclosing(at, test).is_some();
            let is_main_heading = heading.is_some_and(|heading| page.contains(heading, at));
            let is_a_door =
                line.len() < 30 && (list("intent.sign-in").is_in(&line) || list("intent.sign-out").is_in(&line));
            let is_said = words.shared_with(&line) != 0;
            let is_news = || diff::read(page, at, line.clone(), true).banner || text::says_none(&text::fold(&line));
            if !(is_said || is_a_door || is_main_heading || is_news()) || seen.contains(&line) && !is_main_heading {
                continue;
            }
            let read = diff::read(page, at, line.clone(), true);
            let source = match () {
                () if read.banner => "banner",
                () if is_main_heading => "main heading",
                () if is_in(|node| node.role == "heading") => "heading",
                () if is_in(Node::is_control) => "control",
                () if is_in(Node::is_dialog) => "dialog",
                () if is_in(Node::is_record) => "record",
                () => "prose",
            };
            let shown = wording.loose(&line);
            let check =
                match page.enclosing(at, |node| node.role == "heading").filter(|&heading| page.text(heading) == line) {
                    Some(_) => json!({ "shows": format!("heading with {}", quote(shown.source())) }),
                    _ => json!({ "text": shown }),
                };
            let mut reading = Reading::default();
            reading.features.when(page.is_chrome(at), "line in chrome");
            reading.features.set(format_args!("line {source} new {}", !old.lines().any(|own| own == line)));
            self.line(&line, source, read.complains, reading, check);
            seen.push(line);
        }
        for line in
            self.situation.facts.passing().filter(|line| line.len() <= LONGEST_LINE && !seen.contains(line)).take(20)
        {
            self.line(
                line,
                "banner",
                tone::complains(line),
                Reading::default(),
                json!({ "text": wording.loose(line) }),
            );
        }
        if words.shared_with(&page.title) != 0 {
            self.line(&page.title, "title", false, Reading::default(), json!({ "title": wording.loose(&page.title) }));
        }
    }

    fn line(&mut self, line: &str, source: &str, complains: bool, mut reading: Reading, check: Value) {
        let words = self.scene.words;
        let folded = text::fold(line);
        let denies = text::says_none(&folded) || folded.split(' ').any(text::is_negator);
        let sentence = words.spell(words.all);
        let is_contrary =
            opposed(&terms(&sentence), &terms(line)) && !complains && !(source == "control" && line.len() < 30);
        if self.negated && !denies && !complains && source != "control" || is_contrary {
            return;
        }
        reading.mask = words.shared_with(line);
        let own = terms_of(line);
        let telling = own.iter().filter(|term| !term.1).count().max(1);
        let shared = (reading.mask.count_ones() as f32)
            .max(words.links(line).next().map_or(0.0, |link| link.share * telling as f32));
        reading.features.put(format_args!("line {source} share"), (shared / telling as f32).min(1.0));
        reading.features.set(format_args!("line {source} shares {}", reading.mask.count_ones().min(3)));
        reading.features.when(reading.mask & words.of_class("QUOTE") != 0, "line for a quotation");
        reading.features.put("line length", telling.min(20) as f32 / 10.0);
        let mood = match () {
            () if complains => "complains",
            () if denies => "denies",
            () if tone::confirms(line) => "confirms",
            () => "plain",
        };
        let mood_claimed = if tone::complains(&sentence) || words.has(words.all, "kind.error") {
            "complains"
        } else if tone::confirms(&sentence) {
            "confirms"
        } else {
            "plain"
        };
        reading.features.set(format_args!("line {mood} for {mood_claimed} negated {}", self.negated));
        // What was done is told by a participle: "book" is a noun here, and "booked" is not.
        let participles: Mask = members(words.all & !words.given & !reading.mask)
            .filter(|&at| words.tokens[at].low.ends_with("ed"))
            .map(bit)
            .sum();
        let done: Vec<&str> = line.split(|c: char| !c.is_alphabetic()).filter(|word| word.ends_with("ed")).collect();
        let is_claimed = |topic: &&str| words.has(participles, topic);
        let is_told = |topic: &&str| {
            if topic.starts_with("intent.sign") {
                list(topic).is_in(line)
            } else {
                done.iter().any(|word| list(topic).is(word))
            }
        };
        let topics: Vec<&str> = TOPICS.split(' ').filter(is_told).collect();
        let claimed: Vec<&str> = TOPICS.split(' ').filter(is_claimed).collect();
        let is_a_door =
            source == "control" && line.len() < 30 && topics.iter().any(|topic| topic.starts_with("intent.sign"));
        let is_of_another_intent = !claimed.is_empty()
            && !claimed.iter().any(|it| topics.contains(it))
            && topics.iter().any(|it| matches!(*it, "intent.create" | "intent.delete" | "intent.edit"));
        let is_old = reading.features.has(format_args!("line {source} new false"));
        // Only a message can speak for a claim with which it shares no word, and only in the same mood.
        let is_unrelated = reading.mask == 0
            && !is_a_door
            && (source != "banner" && !(denies && self.negated) || mood == "plain" || is_old);
        let is_of_another_mood = (mood == "complains") != (mood_claimed == "complains")
            && !self.negated
            && (mood_claimed != "plain"
                || reading.mask == 0
                || !words.has(words.all, "perceive") && words.loose(reading.mask) != 0);
        let is_about_a_door = ["intent.sign-in", "intent.sign-out"].iter().any(|class| words.has(!words.given, class))
            && !words.has(words.all, "kind.message")
            && source != "banner";
        let is_unconfirmed = mood_claimed != "complains"
            && words.loose(reading.mask) & participles != 0
            && mood != "confirms"
            && !self.negated;
        // A line that was not sent as a message has to have all that the claim says, or say that there is nothing.
        let speaks_for_the_page = matches!(source, "banner" | "main heading" | "title" | "dialog")
            || is_a_door
            || text::says_none(&folded) && self.negated;
        let is_bystander = !speaks_for_the_page && shared < 0.6 * telling as f32;
        let loose = words.loose(reading.mask);
        // Words that the line does not have must only say how things went, and the line must say the same.
        let is_an_outcome = mood != "plain" && mood == mood_claimed || claimed.iter().any(|it| topics.contains(it));
        let is_beside_the_point = !is_a_door
            && (source == "control"
                || (loose != 0 || reading.mask == 0) && !is_an_outcome && !(self.negated && denies)
                || words.is_about_a_session()
                    && mood != "complains"
                    && !topics.iter().any(|it| !it.starts_with("intent.") || it.starts_with("intent.sign")));
        let is_of_the_trouble =
            |at: usize| ["trouble", "complaint", "intent.sign-in"].iter().any(|it| words.has(bit(at), it));
        let gives_another_reason =
            mood == "complains" && members(loose).filter(|&at| !is_of_the_trouble(at)).count() > 1;
        // Any other word may turn it round, as in "free of errors".
        let may_be_denied = mood == "complains" && reading.mask == 0 && members(loose).any(|at| !is_of_the_trouble(at));
        if is_bystander
            || is_beside_the_point
            || gives_another_reason
            || may_be_denied
            || is_unconfirmed
            || is_of_another_intent
            || is_unrelated
            || is_of_another_mood
            || is_about_a_door && !is_a_door
        {
            return;
        }
        if is_a_door {
            // Whoever is signed in is offered the way out.
            let [is_in, is_out] = ["intent.sign-in", "intent.sign-out"].map(|door| words.has(!words.given, door));
            let is_of_a_state = words.is_about_a_session();
            let leads_out = if is_of_a_state { is_in != self.negated } else { is_out };
            if is_in == is_out || self.negated && !is_of_a_state || topics.contains(&"intent.sign-out") != leads_out {
                return;
            }
            reading.mask |= words.door();
        }
        if !claimed.is_empty() {
            reading.features.set(format_args!(
                "line of the topic {} of another {}",
                claimed.iter().any(|it| topics.contains(it)),
                !topics.is_empty()
            ));
        }
        for topic in &topics {
            for own in TOPICS.split(' ').filter(|own| words.has(!words.given, own)) {
                reading.features.set(format_args!(
                    "line {} of {topic} for {own} negated {}",
                    source == "control",
                    self.negated
                ));
            }
        }
        reading.leftovers(words, &[&format!("line {mood}"), "line"]);
        reading.loose_ends(words, "line", 0);
        // Words that only name the page are no part of a line's evidence.
        if words.given & words.all & !reading.mask == 0 {
            self.finish(&format!("line {source}"), false, &Scope::default(), reading, vec![check]);
        }
    }
}
