//! Evaluates the checks that something is not there. Each needs evidence of having looked in the right place.

use super::{
    CheckContext, Flag, Node, Part, Target, Template, diff, text, tone,
    verify::{Verdict, differs, place, require, shown},
};

impl CheckContext<'_> {
    /// Everything is absent from a blank page, an error page and a sign-in page.
    pub(super) fn is_a_place(&self) -> Verdict {
        let page = self.page;
        let lines = page.lines(0);
        require(!lines.is_empty() || page.all(0, Node::is_control).next().is_some(), || "the page is blank".into())?;
        let status = page.status.unwrap_or(200);
        let why = match page.main_heading().map(|at| &page.nodes[at].name) {
            _ if self.past.placed => return Ok(()),
            _ if page.is_an_error_page() => format!("the server answered {status}"),
            Some(heading) if tone::complains(heading) && !self.was_typed(heading) && lines.len() < 30 => {
                format!("the page says \"{heading}\"")
            }
            None if lines.len() <= 2 && lines.iter().any(|line| tone::complains(&line.1)) => {
                format!("the page says \"{}\"", lines[0].1)
            }
            _ if page.asks_to_sign_in() && !self.past.may_ask_to_sign_in => "this is a sign-in page".into(),
            _ if self.was_emptied() => "the page has lost all of its content".into(),
            _ => return Ok(()),
        };
        Err(format!("{why}, so nothing can be said to be absent. If that is meant, claim it first").into())
    }

    /// Whether only the frame is left, where there was more than one list.
    fn was_emptied(&self) -> bool {
        let content = |page: &super::Snapshot| {
            page.all(0, |node| node.is_text() || node.is_control())
                .filter(|&at| !page.is_chrome(at))
                .collect::<Vec<_>>()
        };
        let had_more = |before: &super::Snapshot| {
            content(before).into_iter().any(|at| {
                before.enclosing(at, |node| node.is_record() || node.is_dialog() || node.is_message()).is_none()
            })
        };
        content(self.page).is_empty() && self.past.before.is_some_and(had_more)
    }

    fn was_typed(&self, shown: &str) -> bool {
        self.past.typed.iter().any(|typed| text::mentions(shown, typed))
    }

    /// The matches, of which there may be none as long as their place is there.
    pub(super) fn matches(&self, target: &Target) -> Verdict<Vec<usize>> {
        if let Some(scope) = target.scope() {
            self.some(&scope)?;
        }
        if let Some(heading) = &target.part.under {
            require(!self.page.under(&self.pattern(heading)?).is_empty(), || {
                format!("no heading {} on the page", shown(heading))
            })?;
        }
        for (column, _) in &target.part.cells {
            let all = Target { part: Part { cells: Vec::new(), ..target.part.clone() }, ..target.clone() };
            let (records, heading) = (self.finder().all(&all)?, self.pattern(column)?);
            let has_it = |&record: &usize| !self.page.labelled(record, &heading).is_empty();
            require(records.is_empty() || records.iter().any(has_it), || {
                format!("{all} has no column {}", shown(column))
            })?;
        }
        let found = self.finder().all(target)?;
        if found.is_empty() {
            self.is_a_place()?;
        }
        Ok(found)
    }

    pub(super) fn absent(&self, target: &Target) -> Verdict {
        let mut found = self.matches(target)?;
        if found.is_empty() && matches!(target.part.role.as_str(), "item" | "record") && target.part.is_named() {
            found = self.last_of_its_kind(target)?;
        }
        self.blame(differs(found.is_empty(), || format!("{target} is there, and should not be")), found)?;
        if target.part.role == "error" && !target.part.is_named() {
            self.no_trouble(target.scope().as_ref())
        } else {
            Ok(())
        }
    }

    /// A block is an `item` only beside its like, so the last one left is known by its text alone.
    fn last_of_its_kind(&self, target: &Target) -> Verdict<Vec<usize>> {
        let page = self.page;
        let any = Target { part: Part { role: "any".into(), ..target.part.clone() }, ..target.clone() };
        let is_news = |at: usize| {
            let mut around = std::iter::once(at).chain(page.ancestors(at).take(3));
            around.any(|outer| page.nodes[outer].is_message()) || tone::confirms(&page.text(at))
        };
        let mut found = self.finder().all(&any)?;
        found.retain(|&at| !page.is_chrome(at) && !is_news(at) && !page.nodes[at].is_field());
        Ok(found)
    }

    /// Errors that no node's role or class gives away.
    fn no_trouble(&self, scope: Option<&Target>) -> Verdict {
        let page = self.page;
        let scopes = self.scopes(scope)?;
        let is_inside = |at: usize| scopes.iter().any(|&scope| page.contains(scope, at));
        let is_blocked = |node: &Node| node.is(Flag::Invalid) && !node.constraints.contains_key("novalidate");
        if let Some(at) = page.all(0, is_blocked).find(|&at| is_inside(at)) {
            let why = format!("{} is invalid: {}", page.label(at), page.nodes[at].description);
            return self.blame(differs(false, || why.trim_end_matches([':', ' ']).into()), vec![at]);
        }
        let lines = self.past.before.map(|before| diff::added(before, page)).unwrap_or_default();
        let worded = lines.into_iter().filter(|line| line.complains && is_inside(line.at)).map(|line| line.text);
        let passed = self
            .passing()
            .filter(|line| scope.is_none() && tone::complains(line) && !text::mentions(&page.text(0), line));
        if let Some(line) = worded.chain(passed.cloned()).find(|line| !self.was_typed(line)) {
            return differs(false, || format!("the page has said \"{}\"", text::shorten(&line, 160)));
        }
        let thrown = self.activity.exceptions.get(self.activity.old_exceptions).filter(|_| scope.is_none());
        thrown.map_or(Ok(()), |thrown| differs(false, || format!("the page threw {}", text::shorten(thrown, 160))))
    }

    pub(super) fn no_text(&self, unwanted: &Template, scope: Option<&Target>, gone: bool) -> Verdict {
        let pattern = self.pattern(unwanted)?;
        let says = |text: &str| !pattern.spans(&text::fold_lines(text)).is_empty();
        for at in self.scopes(scope)? {
            let lines = self.page.lines(at).into_iter().filter(|line| says(&line.1)).map(|line| line.0);
            let message = || format!("{} is shown {}, and should not be", shown(unwanted), place(scope));
            self.blame(differs(!says(&self.page.text(at)), message), lines.collect())?;
        }
        let flashed = !gone && scope.is_none() && self.passing().chain(&self.page.withdrawn).any(|text| says(text));
        differs(!flashed, || format!("{} was shown for a moment, and should not have been", shown(unwanted)))?;
        self.is_a_place()
    }
}
