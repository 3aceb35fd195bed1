//! Turns a reference to a node into the shortest target that still says what the step says.

use super::{Pointing, Rule, Said, audit::Ruling, said::Form};
use crate::page::{Finder, Memory, Node, Part, Position, Snapshot, Target, Wording, text};

pub(crate) struct Pointer<'a> {
    pub page: &'a Snapshot,
    pub said: &'a Said,
    pub memory: &'a Memory,
}

impl Pointer<'_> {
    pub fn target(&self, at: usize, pointing: Pointing) -> Ruling<Target> {
        let page = self.page;
        if page.nodes.get(at).is_none_or(|_| at == 0) {
            return Rule::Form.refuse(format!("the page has no e{at}"));
        }
        let found = match pointing {
            Pointing::Records => self.records(at),
            Pointing::Control => self.by_position(at).or_else(|| self.node(at, Finder::usable(page, self.memory))),
            Pointing::Node => self.by_position(at).or_else(|| self.node(at, Finder::visible(page, self.memory))),
        };
        found.map_or_else(
            || {
                Rule::Form.refuse(format!(
                    "nothing tells e{at} from others like it: write a target, with `number N` if need be"
                ))
            },
            Ok,
        )
    }

    fn wording(&self) -> Wording<'_> {
        Wording { said: &self.said.whole, memory: self.memory }
    }

    fn node(&self, at: usize, finder: Finder) -> Option<Target> {
        let page = self.page;
        let own = self.as_named(at).filter(|target| finder.one(target) == Ok(at));
        let row = || self.as_named(page.enclosing(at, Node::is_record)?);
        let plain = finder.describe(at, None, self.wording());
        // A control that is alone today may not be tomorrow, so the row that the step names is kept.
        let has_it = |target: &Target, row: &Target| {
            row.part.texts().all(|own| target.parts().flat_map(Part::texts).any(|text| text == own))
        };
        let pinned = || {
            let row = row().filter(|row| plain.as_ref().is_none_or(|target| !has_it(target, row)))?;
            finder.describe(at, Some(&row), self.wording())
        };
        own.or_else(pinned).or(plain)
    }

    /// A record by what the step calls it.
    fn as_named(&self, record: usize) -> Option<Target> {
        let (page, node) = (self.page, &self.page.nodes[record]);
        let is_name = |piece: &String| {
            self.said.items.iter().any(|item| item.form != Form::Number && text::fold(&item.text) == text::fold(piece))
        };
        let is_shared = |piece: &String| {
            let others =
                node.parent.into_iter().flat_map(|list| page.children(list)).filter(|&other| other != record).take(50);
            let mut others = others.filter(|&other| page.has_role(other, "record")).peekable();
            let is_a_button = page
                .all(record, |it| it.role == "button" && text::fold(&it.name) == text::fold(piece))
                .next()
                .is_some();
            is_a_button || others.peek().is_some() && others.all(|other| page.pieces(other).contains(piece))
        };
        let pieces = if node.is_record() && !page.is_chrome(record) { page.pieces(record) } else { Vec::new() };
        let finder = Finder::visible(page, self.memory);
        let mut named = pieces
            .iter()
            .filter(|piece| is_name(piece) && !is_shared(piece))
            .map(|piece| Target::from(Part::named(&node.role, self.wording().exact(piece))));
        named.find(|target| finder.one(target) == Ok(record))
    }

    /// "the second Delete button" stays the second, whatever its row.
    fn by_position(&self, at: usize) -> Option<Target> {
        let (page, said) = (self.page, self.said);
        let position = said.tokens.iter().enumerate().find_map(|(n, token)| {
            let is_of_a_name = said.tokens.get(n + 1).is_none_or(|next| next.is("name time"));
            token
                .ordinal()
                .map(Position::Nth)
                .or(token.is("last").then_some(Position::Last))
                .filter(|_| !is_of_a_name && said.item_at(n).is_none())
        })?;
        let node = &page.nodes[at];
        let finder = Finder::visible(page, self.memory);
        let is_it = |target: &Target| {
            let all = finder.all(target).unwrap_or_default();
            all.len() > 1 && position.among(&all) == Some(at)
        };
        let named = node.is_control().then(|| Target::from(Part::named(&node.role, self.wording().exact(&node.name))));
        let among =
            named.filter(is_it).or_else(|| node.is_record().then(|| self.records(at)).flatten().filter(is_it))?;
        Some(Target { part: Part { position: Some(position), ..among.part }, ..among })
    }

    /// All the records of the list that this node is, or is one of.
    fn records(&self, at: usize) -> Option<Target> {
        let (page, finder) = (self.page, Finder::visible(self.page, self.memory));
        let is_one = page.nodes[at].is_record() || page.nodes[at].is_control() && page.nodes[at].role != "listbox";
        let first =
            if is_one { Some(at) } else { page.all(at, |node| node.is_record() || node.role == "option").next() };
        let role = first.map_or("record", |first| &page.nodes[first].role);
        let lists = || {
            if is_one {
                page.ancestors(at).collect::<Vec<_>>()
            } else {
                [at].into_iter().chain(page.ancestors(at)).collect()
            }
        };
        let list = lists().into_iter().find(|&list| page.nodes[list].role != "rowgroup")?;
        let like = || Target::from(Part::of(role));
        let wanted: Vec<usize> =
            finder.all(&like()).ok()?.into_iter().filter(|&one| page.contains(list, one)).collect();
        // A list must not be known by its records, which are what is being checked.
        let scopes = lists().into_iter().filter(|&outer| outer > 0).take(6).flat_map(|outer| {
            let node = &page.nodes[outer];
            let named = node.has_own_label().then(|| Part::named(&node.role, self.wording().loose(&node.name)));
            let marked = node.durable_marks().map(|mark| Part { marked: Some(mark), ..Part::of(&node.role) });
            named
                .into_iter()
                .chain([Part::of(&node.role)].into_iter().filter(|part| part.role != "generic"))
                .chain(marked)
                .collect::<Vec<_>>()
        });
        let marked = first
            .into_iter()
            .flat_map(|first| page.nodes[first].durable_marks())
            .map(|mark| Part { marked: Some(mark), ..Part::of(role) }.into());
        let described = finder.describe(list, None, self.wording()).map(|list| like().inside(Some(&list)));
        let mut ways =
            scopes.map(|scope| like().inside(Some(&scope.into()))).chain([like()]).chain(marked).chain(described);
        ways.find(|target| finder.all(target).is_ok_and(|found| found == wanted))
    }
}
