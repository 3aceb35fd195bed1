//! Whether a check keeps whose a thing is: "Ann's comment", "the post is by Ann", "a post titled Ely".

use super::{Audit, Refusal, Rule, Ruling, evidence::Evidence};
use crate::{
    decide::{
        phrase::list,
        said::{Clause, Item},
    },
    page::{Expect, Node, Part, Snapshot, Template, text},
};

impl Audit<'_> {
    /// `own` are the checks that have one of the clause's items.
    pub(super) fn attributed(&self, clause: &Clause, own: &[&Evidence], page: &Snapshot) -> Ruling {
        let only_finds = |one: &&&Evidence| matches!(one.check.expect, Expect::Text { .. } | Expect::Shows { .. });
        for one in own.iter().filter(only_finds) {
            let given: Vec<&Item> = self.said.items_of(clause).filter(|item| one.gives(item, page)).collect();
            self.owned(clause, one, &given, page)?;
            if let [item] = given[..] {
                self.authored(item, one, page)?;
                self.titled(item, one, page)?;
            }
        }
        Ok(())
    }

    fn owned(&self, clause: &Clause, one: &Evidence, given: &[&Item], page: &Snapshot) -> Ruling {
        let tokens = &self.said.tokens;
        let is_a_name = |&at: &usize| {
            let token = &tokens[at];
            token.owns && token.is_capitalised() && !list("actor").has(token) && !token.is("today yesterday tomorrow")
        };
        let Some(owner) = clause.span.clone().find(is_a_name).map(|at| &tokens[at].text) else { return Ok(()) };
        let is_in_a_record =
            page.all(0, Node::is_record).any(|at| !page.is_chrome(at) && text::mentions(&page.text(at), owner));
        let acts = self.earlier.iter().any(|said| text::mentions(&said.whole, owner))
            || self.people.iter().any(|name| text::mentions(name, owner));
        let is_the_page = page.titles().any(|name| text::mentions(name, owner));
        let is_kept = one.all.iter().any(|words| text::mentions(words, owner));
        let with = given.iter().map(|item| &item.text).chain([owner]).map(|words| Template::literal(words)).collect();
        let tight = Expect::Shows { head: Part { with, ..Part::of("record") }.into() };
        let why = || format!("the step says whose it is, and `{}` does not look for \"{owner}\"", one.check);
        Rule::Coverage
            .require(is_kept || is_the_page || acts && !is_in_a_record, why)
            .map_err(|it| advise(it, one, tight))
    }

    /// Where a record has a heading, that is its title, and its other lines are not.
    fn titled(&self, item: &Item, one: &Evidence, page: &Snapshot) -> Ruling {
        let is_a_title =
            self.said.tokens[..item.span.start].last().is_some_and(|lead| lead.is("titled entitled headed"));
        let has_it = |&at: &usize| text::mentions(&page.text(at), &item.text);
        let headings = |record: usize| page.all(record, |node| node.role == "heading");
        let mut holders = page.all(0, Node::is_record).filter(has_it);
        let is_beneath = holders.any(|record| headings(record).next().is_some()) && !headings(0).any(|at| has_it(&at));
        Rule::Coverage.require(!is_a_title || !is_beneath, || {
            format!("the step gives {} as a title, and `{}` finds it under another heading", item.quoted(), one.check)
        })
    }

    /// A name that is anywhere on the page does not make its bearer the author.
    fn authored(&self, item: &Item, one: &Evidence, page: &Snapshot) -> Ruling {
        let [verb, joint] = match self.said.tokens[..item.span.start].last_chunk() {
            Some(lead) if lead[1].is("by from") => lead,
            _ => return Ok(()),
        };
        let shown = page.text(0);
        let is_the_point = list("copula").has(verb) || text::mentions(&shown, &format!("{} {}", verb.text, joint.text));
        let is_in_a_record = one.check.expect.target().is_some_and(|target| target.parts().any(Part::is_record));
        let is_kept = is_in_a_record || one.all.iter().any(|words| text::mentions(words, &joint.text));
        let mark = if text::fold(&shown).contains(&format!("{}:", joint.low)) { ":" } else { "" };
        let tight =
            Expect::Text { head: Template::literal(&format!("{}{mark} {}", joint.text, item.text)), scope: None };
        let why = || {
            format!("the step says \"{} {}\", and `{}` would find the name anywhere", joint.text, item.text, one.check)
        };
        Rule::Coverage.require(is_kept || !is_the_point, why).map_err(|it| advise(it, one, tight))
    }
}

fn advise(refusal: Refusal, loose: &Evidence, tight: Expect) -> Refusal {
    Refusal { instead: Some(Box::new([loose.check.clone(), tight.into()])), ..refusal }
}
