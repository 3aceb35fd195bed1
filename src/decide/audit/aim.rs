//! Whether a step's actions, taken together, are about all that the step names.

use super::{
    ActionInContext, Audit, Rule, Ruling,
    coverage::{content, give, gives, is_on, is_run_of, resembles},
};
use crate::{
    decide::{
        phrase::{list, opposed, terms},
        said::{Clause, Form, Item, number},
    },
    page::{Act, Node, Position, Snapshot, Target, text},
    project::suite::StepKind,
};

impl Audit<'_> {
    /// `checked` has the items that the step's checks account for. `page` is as the actions left it.
    pub fn aim(&self, performed: &[ActionInContext], checked: &[&Item], page: &Snapshot) -> Ruling {
        let said = self.said;
        if performed.is_empty() {
            return self.may_do_nothing();
        }
        let values: Vec<String> = performed.iter().flat_map(|action| self.values(action)).collect();
        let own: Vec<String> =
            performed.iter().flat_map(|action| self.own_words(action)).chain(values.clone()).collect();
        let mut around: Vec<String> = performed.iter().flat_map(surroundings).chain(own.clone()).collect();
        around.extend(whereabouts(page));
        around.extend(set_by_clicks(performed, page));
        around.push(values.join(" "));
        around.push(values.concat());
        for clause in &said.clauses {
            let object = self.object(clause);
            for item in said.items_of(clause).filter(|item| !checked.contains(item)) {
                let is_object = object.as_ref().is_some_and(|object| object.span == item.span);
                let texts = if is_object { &own } else { &around };
                let is_shown = || performed.iter().any(|action| is_on(&action.page, &item.text));
                let is_used = give(texts, item, page.notation())
                    || self.may_go_unused(item, &values, page)
                    || self.is_set_aside(item, clause)
                    || self.is_position(item, performed)
                    || self.is_paraphrased(item, performed, is_object)
                    || item.form == Form::Name && !is_object && !is_shown() && said.names_a_gesture()
                    || !is_shown()
                        && (self.may_rename && (is_object || !values.is_empty() || !said.does("type fill choose"))
                            || self.is_renamed_list(item, performed));
                Rule::Aim.require(is_used, || {
                    format!(
                        "the step's {} is not used: it must be a value, a control, or that control's row or place",
                        item.quoted()
                    )
                })?;
            }
            if object.is_none() {
                self.plain_object(clause, performed)?;
            }
        }
        let given = said
            .items
            .iter()
            .filter(|item| matches!(item.form, Form::Quote | Form::DocString) && !checked.contains(item));
        let types = said.does("type")
            && !said.does("open check")
            && given.count() > 0
            && !said.says("enter enters paste pastes pasted");
        Rule::Aim
            .require(!types || !values.is_empty(), || "the step says to type something, and nothing is typed".into())?;
        if let Some(option) = dropped_option(performed, page) {
            return Rule::Aim
                .refuse(format!("{} is no longer selected: use `select` with all the options", page.label(option)));
        }
        if let Some(button) = self.unsaved(performed, page) {
            return Rule::SomethingDone
                .refuse(format!("the form is filled in, but not submitted by {}", page.label(button)));
        }
        performed.iter().try_for_each(|action| self.right_record(action, &own).and_then(|()| self.right_way(action)))
    }

    /// The button that has yet to be pressed, where a step says to make or change something and only fills its form.
    pub fn unsaved(&self, performed: &[ActionInContext], page: &Snapshot) -> Option<usize> {
        let said = self.said;
        let last = performed.last().filter(|action| {
            matches!(action.act, Act::Fill { .. }) && self.next.is_none_or(|next| next.only_claims())
        })?;
        let verb = said.tokens.iter().take(4).position(|token| {
            "updat save creat add submit regist book send post renam"
                .split(' ')
                .any(|stem| token.stem == stem && token.is_word())
        })?;
        let object = said.tokens[verb + 1..]
            .iter()
            .skip_while(|token| list("article").has(token))
            .take_while(|token| token.is_word() && !token.is_grammar());
        let object = object.map(|token| token.text.as_str()).collect::<Vec<_>>().join(" ");
        let is_a_field = said.has("kind.field")
            || performed.iter().flat_map(ActionInContext::names).any(|name| resembles(&name, &object));
        let is_lead = said.tokens[..verb]
            .iter()
            .all(|token| token.is_grammar() || token.is_capitalised() || list("actor").has(token));
        let form = page.enclosing(page.index_of(last.node()?.handle())?, |node| node.role == "form")?;
        page.all(form, |node| node.is(crate::page::Flag::Submit) && !node.is(crate::page::Flag::Disabled))
            .next()
            .filter(|_| is_lead && !object.is_empty() && !is_a_field)
    }

    /// A check can stand in for an action only where the step asks for a state of affairs.
    fn may_do_nothing(&self) -> Ruling {
        let said = self.said;
        let is_idempotent = said.does("open wait find check uncheck enable disable choose expand collapse scroll");
        let may = match said.kind {
            _ if said.needs_nothing() => true,
            _ if said.commands() => is_idempotent,
            // "the box is checked" may be an action or a claim.
            StepKind::Action | StepKind::Unknown => {
                said.only_claims()
                    || !said.is_english
                    || said.tokens.len() > 2
                        && said.tokens[said.tokens.len() - 2].is("is are")
                        && ["checked", "unchecked", "selected", "enabled", "disabled"]
                            .iter()
                            .any(|state| said.has(&format!("state.{state}")))
            }
            StepKind::Context | StepKind::Outcome => true,
        };

        Rule::SomethingDone.require(may, || "the step says to do something, and a check is no substitute".into())
    }

    fn values(&self, action: &ActionInContext) -> Vec<String> {
        let mut values = self.spellings(&action.act.values());
        match &action.act {
            Act::Open { head } => values.extend(self.spellings([head])),
            Act::Press { head, .. } => {
                let spellings = [
                    head.clone(),
                    head.replace("Control", "Ctrl").replace("Meta", "Cmd"),
                    head.replace("Meta", "Command").replace("Escape", "Esc").replace("Enter", "Return"),
                ];
                values.extend(
                    spellings.into_iter().flat_map(|keys| [keys.replace('+', " "), keys.replace('+', "-"), keys]),
                );
            }
            Act::Remember { head, from } => {
                values.push(head.clone());
                values.extend(self.spellings(from.label.iter().chain(&from.text)));
                values.extend(from.target.iter().chain(&from.count).flat_map(|target| self.target_words(target)));
            }
            _ => {}
        }
        values
    }

    pub(super) fn target_words(&self, target: &Target) -> Vec<String> {
        let marks = target.parts().filter_map(|part| part.marked.clone());
        self.spellings(target.parts().flat_map(|part| part.texts())).into_iter().chain(marks).collect()
    }

    /// What its control is called, and what else it is done with.
    fn own_words(&self, action: &ActionInContext) -> Vec<String> {
        let other = match &action.act {
            Act::Drag { to, .. } => Some(to),
            Act::Scroll { until, .. } => until.as_ref(),
            _ => None,
        };
        let written = action.act.target().map(|target| Target::from(target.part.clone()));
        let marks = action.node().map(|node| {
            if node.has_own_label() {
                node.constraints.get("name").cloned().unwrap_or_default()
            } else {
                node.marks.clone()
            }
        });
        let held = action.node().and_then(|node| node.value.clone());
        written
            .iter()
            .chain(other)
            .flat_map(|target| self.target_words(target))
            .chain(action.names())
            .chain(marks)
            .chain(held)
            .collect()
    }

    /// The item that a clause says to click or choose, as opposed to one that says where.
    fn object(&self, clause: &Clause) -> Option<Item> {
        let (verb, from) = self.said.gesture(clause)?;
        let is_lead = |&at: &usize| {
            let token = &self.said.tokens[at];
            list("article").has(token)
                || token.ordinal().is_some()
                || token.is("last button link labelled labeled named called")
        };
        let item = self.said.item_at((from..clause.span.end).find(|at| !is_lead(at))?)?;
        // A quote before a noun such as "checkbox" or "cell" may name the control's row or column instead.
        let noun = self.said.tokens.get(item.span.end).filter(|_| item.span.end < clause.span.end);
        let is_indirect = self.said.tokens[item.span.end - 1].owns
            || noun.is_some_and(|it| !it.is_grammar() && !it.is("button link tab option"));
        (verb == "click" && !is_indirect).then(|| item.clone())
    }

    /// An unquoted "click save" is held to the control of that name, if the page has one.
    fn plain_object(&self, clause: &Clause, performed: &[ActionInContext]) -> Ruling {
        let Some(("click", from)) = self.said.gesture(clause) else { return Ok(()) };
        let words = self.said.tokens[from..clause.span.end].iter().skip_while(|token| list("article").has(token));
        let words =
            words.take_while(|token| token.is_word() && !token.is("in on of next for at beside under button link"));
        let object = terms(&words.map(|token| token.text.as_str()).collect::<Vec<_>>().join(" "));
        let is_it = |node: &Node| node.is_pressable() && node.is_reachable() && terms(&node.name) == object;
        let named = performed
            .iter()
            .find_map(|action| Some((action, action.page.all(0, is_it).next()?)))
            .filter(|_| !object.is_empty());
        let Some((first, at)) = named else { return Ok(()) };
        let is_worked = |action: &ActionInContext| {
            matches!(action.act, Act::Press { .. })
                || action.at.is_none()
                || action.names().iter().any(|name| is_run_of(&object, &terms(name)))
        };
        Rule::Aim.require(performed.iter().any(is_worked), || format!("the step names {}", first.page.label(at)))
    }

    /// Whether an item is who acts, or what the step says not to use.
    fn is_set_aside(&self, item: &Item, clause: &Clause) -> bool {
        let before = &self.said.tokens[clause.span.start.min(item.span.start)..item.span.start];
        let is_subject = item.span.start == 0
            && self.said.tokens.get(1).is_some_and(|verb| verb.low.ends_with('s') && !verb.is_grammar());
        !item.span.is_empty() && (is_subject || before.iter().any(|word| word.is("instead rather not except without")))
    }

    /// A list is known by the option that the step quotes, whatever the step calls it.
    fn is_renamed_list(&self, item: &Item, performed: &[ActionInContext]) -> bool {
        let [action] = performed else { return false };
        let Some(option) = action.act.values().pop().filter(|_| matches!(action.act, Act::Select { .. })) else {
            return false;
        };
        let has_it = |node: &Node| node.options.iter().any(|own| text::fold(&own.label) == text::fold(&option.plain()));
        self.is_a_place(item) && self.spells_out(&option.plain()) && action.page.all(0, has_it).eq(action.at)
    }

    /// "4 stars" as the fourth of a row of like controls, "3 times" as three actions.
    fn is_position(&self, item: &Item, performed: &[ActionInContext]) -> bool {
        let Some(n) = number(&item.text).filter(|n| n.fract() == 0.0 && *n >= 1.0).map(|n| n as usize) else {
            return false;
        };
        let is_nth = |action: &ActionInContext| {
            let written = action
                .act
                .target()
                .is_some_and(|target| target.parts().any(|part| part.position == Some(Position::Nth(n))));
            written
                || action.at.is_some_and(|at| {
                    let page = &action.page;
                    [at].into_iter().chain(page.ancestors(at).take(3)).any(|own| {
                        let like = page.nodes[own].parent.into_iter().flat_map(|parent| page.children(parent));
                        let like: Vec<usize> =
                            like.filter(|&other| page.nodes[other].role == page.nodes[own].role).collect();
                        like.len() > 1 && like.get(n - 1) == Some(&own)
                    })
                })
        };
        let counts = self.said.tokens.get(item.span.end).is_some_and(|next| next.is_word() && !next.is_grammar());
        item.form == Form::Number
            && (performed.iter().any(is_nth) && !self.said.does("type fill")
                || counts && performed.len() >= n && n > 1
                || self.said.does("wait scroll"))
    }

    /// Whether the page calls by another name, or shows as an icon, what the step quotes.
    fn is_paraphrased(&self, item: &Item, performed: &[ActionInContext], is_object: bool) -> bool {
        let has_own = |action: &ActionInContext| {
            let is_it = |node: &Node| {
                node.is_control() && node.is_reachable() && terms(text::bare(&node.name)) == terms(&item.text)
            };
            action.page.all(0, is_it).next().is_some()
        };
        let is_symbol = !item.text.contains(char::is_alphanumeric);
        let is_held = matches!(&*text::fold(&item.text), "shift" | "ctrl" | "control" | "alt" | "cmd" | "meta")
            || item.text.to_lowercase().ends_with("-click");
        let is_key = is_held
            || performed.iter().any(|action| matches!(action.act, Act::Press { .. })) && list("key").is(&item.text);
        let fits = |action: &ActionInContext| {
            let options = matches!(action.act, Act::Select { .. }).then(|| self.values(action)).unwrap_or_default();
            let is_wordless =
                action.node().is_some_and(|node| !node.has_own_label() || !node.name.contains(char::is_alphabetic));
            let is_native =
                action.at.is_some_and(|at| action.page.enclosing(at, |node| node.kind == "native").is_some());
            action.names().iter().chain(&options).any(|name| {
                resembles(name, &item.text.replace('_', " "))
                    || text::fold(name).replace(' ', "") == text::fold(&item.text).replace(['_', '-'], "")
            }) || is_symbol
                || is_object && (is_wordless || is_native)
        };
        let is_respelled = performed
            .iter()
            .flat_map(ActionInContext::names)
            .any(|name| text::fold(text::bare(&name)) == text::fold(&item.text.replace(['_', '-'], " ")));
        is_key
            || is_respelled
            || item.form != Form::Number && !performed.iter().any(has_own) && performed.iter().any(fits)
    }

    /// A control in one row is wrong where the step's words pick out another.
    fn right_record(&self, action: &ActionInContext, used: &[String]) -> Ruling {
        let page = &action.page;
        let Some((at, node)) =
            action.at.zip(action.node()).filter(|_| self.said.clauses.len() == 1 && self.said.table.is_empty())
        else {
            return Ok(());
        };
        let has_twin = |record: usize| {
            page.all(record, |other| other.role == node.role && other.name == node.name).next().is_some()
        };
        let rival = page
            .enclosing(at, Node::is_record)
            .and_then(|record| self.better_record(page, record, used))
            .filter(|&rival| has_twin(rival));
        rival.map_or(Ok(()), |rival| Rule::Aim.refuse(format!("the step's words fit {} better", page.label(rival))))
    }

    /// A record beside this one that shows more of what the step says, leaving `used` aside.
    pub(super) fn better_record(&self, page: &Snapshot, record: usize, used: &[String]) -> Option<usize> {
        let said = terms(&self.said.whole);
        let named = |record: usize| -> Vec<Vec<String>> {
            let pieces =
                page.pieces(record).into_iter().filter(|piece| !used.iter().any(|used| text::mentions(used, piece)));
            let is_telling = |piece: &String| {
                let kinds = ["kind.record", "kind.collection", "kind.button", "filler", "verb.click", "verb.choose"];
                crate::decide::phrase::tokenize(piece)
                    .iter()
                    .any(|token| !token.is_grammar() && !kinds.iter().any(|kind| list(kind).has(token)))
            };
            pieces.filter(is_telling).map(|piece| terms(&piece)).filter(|piece| is_run_of(piece, &said)).collect()
        };
        let (own, shown) = (named(record), terms(&page.shown(record)));
        let siblings = page
            .children(page.nodes[record].parent?)
            .filter(|&other| other != record && page.has_role(other, "record"));
        let shares = |other: usize| {
            let (mine, theirs) = (page.shown(record), page.shown(other));
            let quoted = self.said.items.iter().filter(|item| matches!(item.form, Form::Quote | Form::Name));
            quoted.filter(|item| gives(&mine, item, page.notation())).all(|item| gives(&theirs, item, page.notation()))
        };
        siblings.take(2000).find(|&other| {
            let theirs = named(other);
            theirs.iter().any(|piece| !is_run_of(piece, &shown))
                && own.iter().all(|piece| theirs.contains(piece))
                && shares(other)
        })
    }

    /// "Untick" is not done by ticking, nor "approve" by "Reject".
    fn right_way(&self, action: &ActionInContext) -> Ruling {
        let said = self.said;
        let (on, off) = (said.does("check enable"), said.does("uncheck disable"));
        let is_contrary = match &action.act {
            Act::Check { .. } => off && !on && said.clauses.len() == 1,
            Act::Uncheck { .. } => on && !off && said.clauses.len() == 1,
            Act::Click { .. } => action.node().is_some_and(|node| {
                let verbs: Vec<&str> =
                    said.tokens.iter().filter(|token| !token.is_quoted()).map(|token| token.text.as_str()).collect();
                let is_short = content(&node.name).len() == 1;
                is_short && node.role == "button" && said.clauses.len() == 1 && !self.spells_out(&node.name) && {
                    let lead =
                        verbs.iter().filter(|word| !list("personal").is(word)).take(1).copied().collect::<String>();
                    opposed(&terms(&lead), &terms(&node.name))
                }
            }),
            _ => false,
        };
        Rule::Aim.require(!is_contrary, || format!("{} is the opposite of what the step says", action.act))
    }
}

/// What clicks have put into fields, as those on a calendar or a spinner do, and those fields' names.
fn set_by_clicks(performed: &[ActionInContext], last: &Snapshot) -> Vec<String> {
    let afters = performed.iter().skip(1).map(|next| &*next.page).chain([last]);
    let clicks = performed
        .iter()
        .zip(afters)
        .filter(|(action, after)| matches!(action.act, Act::Click { .. }) && action.page.url == after.url);
    let changed = |(action, after): (&ActionInContext, &Snapshot)| {
        let now = |field: &Node| {
            let own = &after.nodes[after.index_of(field.handle())?];
            let value = own.value.clone().filter(|_| own.name == field.name && own.value != field.value)?;
            Some([value, own.name.clone()])
        };
        action.page.all(0, Node::is_editable).filter_map(|at| now(&action.page.nodes[at])).flatten().collect::<Vec<_>>()
    };
    clicks.flat_map(changed).collect()
}

/// An option that was clicked, where a later click in its list has taken its place.
fn dropped_option(performed: &[ActionInContext], page: &Snapshot) -> Option<usize> {
    let clicked =
        performed.iter().filter(|action| matches!(action.act, Act::Click { .. })).filter_map(ActionInContext::node);
    let options: Vec<usize> =
        clicked.filter(|node| node.role == "option").filter_map(|node| page.index_of(node.handle())).collect();
    let is_chosen = |at: usize| page.is_in_state(at, crate::page::State::Selected);
    let (&last, earlier) = options.split_last()?;
    let is_dropped = |at: &usize| {
        page.nodes[*at].parent == page.nodes[last].parent && page.nodes[*at].is_reachable() && !is_chosen(*at)
    };
    earlier.iter().copied().find(is_dropped).filter(|_| is_chosen(last))
}

/// The texts that say where a control is: its row, its column, what it is in, and the page.
fn surroundings(action: &ActionInContext) -> Vec<String> {
    let page = &action.page;
    let mut texts = whereabouts(page);
    texts.extend(
        action.act.target().into_iter().flat_map(Target::parts).flat_map(|part| part.texts()).map(|text| text.plain()),
    );
    let Some(at) = action.at else { return texts };
    let holders = || [at].into_iter().chain(page.ancestors(at));
    texts.extend(holders().skip(1).map(|outer| page.nodes[outer].name.clone()));
    texts.extend(holders().filter_map(|outer| page.column_of(outer)));
    let record = holders().find(|&outer| {
        page.nodes[outer].is_record() && page.lines(outer).len() > usize::from(page.nodes[at].is_pressable())
    });
    let block = record.or_else(|| holders().find(|&outer| page.nodes[outer].is_dialog()));
    match block {
        Some(block) => {
            let outer = holders().filter(|&outer| outer < block && page.nodes[outer].is_record()).take(1);
            texts.extend(outer.chain([block]).map(|block| page.shown(block)));
            texts.extend(page.columns(block).into_iter().map(|column| column.0));
            texts.extend(page.inherited_cells(block).iter().map(|&cell| page.text(cell)));
        }
        None => {
            // The largest block around it that has no other control like it.
            let node = &page.nodes[at];
            let is_alone = |&outer: &usize| {
                page.all(outer, |other| other.role == node.role && other.name == node.name).nth(1).is_none()
            };
            texts.extend(
                holders()
                    .take(6)
                    .take_while(|outer| is_alone(outer) && page.lines(*outer).len() <= 12)
                    .last()
                    .map(|block| page.shown(block)),
            );
            texts.extend(page.neighbours(at));
        }
    }
    let heading = (0..at).rev().find(|&before| page.nodes[before].role == "heading");
    texts.extend(heading.map(|heading| page.nodes[heading].name.clone()));
    texts
}

/// What says which page this is.
fn whereabouts(page: &Snapshot) -> Vec<String> {
    let heading = page.main_heading().map(|at| page.nodes[at].name.clone());
    let path = percent_encoding::percent_decode_str(&page.url).decode_utf8_lossy();
    heading
        .into_iter()
        .chain([page.title.clone(), path.replace(['/', '?', '=', '&', '#'], " "), page.url.clone()])
        .collect()
}
