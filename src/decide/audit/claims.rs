//! Whether checks say what a claim says: all of it, the same way round, and so that they can fail.

use super::{
    ActionInContext, Audit, Rule, Ruling,
    coverage::{give, gives, is_on, resembles},
    evidence::Evidence,
};
use crate::{
    decide::{
        phrase::list,
        said::{Bound, Clause, Form, Item, number, numbers},
    },
    page::{Activity, Check, CheckContext, Expect, Snapshot, State, Template, driver::RequestKind, text},
    project::suite::StepKind,
};

/// The words for each state, and the states that can show it.
const STATES: [(&str, &[State]); 15] = {
    use State::*;
    [
        ("checked", &[Checked, Selected]),
        ("unchecked", &[Unchecked, Unselected]),
        ("done", &[Checked, Struck]),
        ("undone", &[Unchecked, Unstruck]),
        ("enabled", &[Enabled, Checked, Editable]),
        ("disabled", &[Disabled, Unchecked, Readonly]),
        ("selected", &[Selected, Checked]),
        ("expanded", &[Expanded]),
        ("collapsed", &[Collapsed]),
        ("required", &[Required, Invalid]),
        ("optional", &[Optional]),
        ("valid", &[Valid]),
        ("invalid", &[Invalid]),
        ("focused", &[Focused]),
        ("readonly", &[Readonly, Disabled]),
    ]
};

/// The page's own status says nothing of the answer to what a script has sent since.
fn is_of_this_response(check: &Check, activity: &Activity) -> Ruling {
    let sent = || activity.requests.iter().filter(|request| request.input == activity.inputs);
    let only_fetched = sent().any(|request| request.kind == RequestKind::Fetch) && !sent().any(|request| request.top);
    Rule::Novelty
        .require(!only_fetched || !matches!(check.expect, Expect::Status { .. } | Expect::Header { .. }), || {
            format!("`{check}` is about the page itself, which came before the last action: check what the page shows")
        })
}

impl Audit<'_> {
    /// Whether these checks may answer the step, after these actions. True if a person should read them too.
    pub fn checks(&self, checks: &[Check], performed: &[ActionInContext], facts: &CheckContext) -> Ruling<bool> {
        let (said, page) = (self.said, facts.page);
        Rule::SomethingDone.require(!checks.is_empty(), || "a claim needs a check".into())?;
        let all: Vec<Evidence> = checks.iter().map(|check| self.evidence(check, page)).collect();
        for one in &all {
            self.selector(one.check.expect.target())?;
            self.can_fail(one)?;
            is_of_this_response(one.check, facts.activity)?;
        }
        // One check must be on the topic, and others may add to it.
        let mut rulings = all
            .iter()
            .filter(|one| said.items.iter().any(|item| one.gives(item, page)))
            .map(|one| self.on_topic(one, page));
        if let Some(first) = rulings.next() {
            rulings.fold(first, Result::or)?;
        }
        // What an action clause names is for the actions to use.
        let claims: Vec<&Clause> = said.clauses.iter().filter(|it| performed.is_empty() || said.states(it)).collect();
        let claimed: Vec<&Item> = claims.iter().flat_map(|clause| said.items_of(clause)).collect();
        let texts: Vec<String> = all.iter().flat_map(|one| one.all.clone()).collect();
        let checked: Vec<&Item> = said
            .items
            .iter()
            .filter(|item| {
                claimed.contains(item) || item.form == Form::DocString && give(&texts, item, page.notation())
            })
            .collect();
        self.aim(performed, &checked, page)?;
        let mut judged = !said.is_english;
        for item in &claimed {
            judged |= !self.covered(item, &all, page)?;
            self.bounded(item, &all)?;
        }
        for clause in claims {
            let items: Vec<&Item> = said.items_of(clause).collect();
            let own: Vec<&Evidence> = all.iter().filter(|one| items.iter().any(|item| one.gives(item, page))).collect();
            let about = if own.is_empty() { all.iter().collect() } else { own.clone() };
            self.polarity(clause, &own, &about, page)?;
            self.state(clause, &about, page)?;
            self.placed(clause, &own, page)?;
        }
        self.whole_list(&all)?;
        self.ranges_over_all(&all)?;
        let is_of_the_clipboard = |one: &Evidence| {
            matches!(one.check.expect, Expect::Clipboard { .. })
                || one.all.iter().any(|text| text::mentions(text, "clipboard"))
        };
        Rule::Coverage.require(
            !said.says("clipboard")
                || !performed.is_empty()
                || said.says("told message button")
                || all.iter().any(is_of_the_clipboard),
            || "the step is about the clipboard, and no check is".into(),
        )?;
        for one in &all {
            if one.check.denies() {
                self.absence(one, facts)?;
            } else {
                self.bearing(one, &all, facts)?;
            }
            judged |= !one.all.iter().all(|words| self.spells_out(words) || words == "0" || words == "1");
        }
        self.sensitive(checks, &claimed, facts)?;
        Ok(judged)
    }

    fn can_fail(&self, one: &Evidence) -> Ruling {
        let is_frame = |role: &str| matches!(role, "any" | "main" | "document" | "generic" | "text" | "control");
        let has_words = |text: &Template| {
            text.plain().contains(|c: char| !c.is_whitespace())
                || !text.source().contains("{*}") && !text.source().contains("{#}")
        };
        let is_vacuous = match &one.check.expect {
            Expect::Count { is: None, at_least: Some(0), at_most: None, .. } => !one.check.not,
            Expect::Shows { head } => {
                head.scopes.is_empty()
                    && is_frame(&head.part.role)
                    && head.part.texts().next().is_none()
                    && head.part.marked.is_none()
            }
            Expect::Same { head, other } => {
                head == other || head.plain() == head.source() && other.plain() == other.source()
            }
            Expect::Url { head } => head.source().contains("{*}") && !head.plain().contains(char::is_alphanumeric),
            Expect::Text { head, scope: None } | Expect::Title { head } => !has_words(head),
            Expect::Value { contains: Some(value), .. } | Expect::Description { contains: value, .. } => {
                value.is_blank() && value.source() != "{*}"
            }
            Expect::Status { head: 200 } => {
                !self.said.whole.contains("200") && !self.said.says("status response responds ok loads")
            }
            _ => false,
        };
        Rule::Sensitivity.require(!is_vacuous, || format!("`{}` can hardly fail", one.check))
    }

    /// A quotation is looked for in the title, the address or one field only where the step speaks of that.
    fn on_topic(&self, one: &Evidence, page: &Snapshot) -> Ruling {
        let said = self.said;
        let [item] = &said.items[..] else { return Ok(()) };
        let is_an_address = item.text.contains(['/', '?', '=']);
        let is_meant = match &one.check.expect {
            Expect::Title { .. } => {
                said.says("title titled tab page") || said.kind == StepKind::Context && said.says("open front")
            }
            Expect::Url { .. } | Expect::NotUrl { .. } => {
                is_an_address || said.says("url address path page screen on at redirected")
            }
            Expect::Value { .. } | Expect::Labelled { .. } | Expect::Description { .. } | Expect::Attribute { .. }
                if one.check.denies() =>
            {
                !said.says("see sees shown displayed visible there listed")
                    || one.places.iter().any(|place| !gives(place, item, page.notation()) && self.alludes_to(place))
            }
            Expect::State { is: State::Enabled, .. } => true,
            Expect::State { .. } | Expect::Order { .. } | Expect::Sorted { .. } => {
                !said.says("see sees there")
                    || STATES.iter().any(|state| said.has(&format!("state.{}", state.0)))
                    || said.has("ordering")
            }
            _ => true,
        };
        Rule::Coverage.require(is_meant || !said.is_english || !one.gives(item, page), || {
            format!("`{}` is about something else than the step is", one.check)
        })
    }

    /// True if a check has the item in the step's own words, and false if it is there under another name.
    fn covered(&self, item: &Item, all: &[Evidence], page: &Snapshot) -> Ruling<bool> {
        let texts: Vec<String> = all.iter().flat_map(|one| one.all.clone()).collect();
        let expected: Vec<String> = all.iter().flat_map(|one| one.expected.clone()).collect();
        // An unquoted name may go on in lower case.
        let sequel = self.said.tokens.get(item.span.end).filter(|next| {
            let kinds = [
                "button",
                "link",
                "field",
                "toggle",
                "select",
                "slider",
                "tab",
                "option",
                "heading",
                "image",
                "cell",
                "record",
                "collection",
                "dialog",
                "message",
                "error",
                "navigation",
                "area",
            ];
            let is_last = self.said.tokens.get(item.span.end + 1).is_none_or(|after| after.is(". in on"));
            item.form == Form::Name
                && self.said.is_english
                && is_last
                && next.is_word()
                && !next.is_grammar()
                && !next.is("shown displayed visible present appears appear exists")
                && self.said.tokens[item.span.start - 1].is("for called named labelled labeled titled saying")
                && !kinds.iter().any(|kind| list(&format!("kind.{kind}")).has(next))
        });
        if let Some(next) = sequel.filter(|next| !texts.iter().any(|text| text::mentions(text, &next.text))) {
            return Rule::Coverage.refuse(format!("the step's name goes on: \"{} {}\"", item.text, next.text));
        }
        if give(&texts, item, page.notation()) {
            // "3 open and 3 closed" needs two threes, where the checks have another number instead.
            let value = number(&item.text).filter(|_| item.form == Form::Number);
            let stated = numbers(&self.said.whole);
            let count = |all: &[f64]| all.iter().filter(|own| Some(**own) == value).count();
            let has = all
                .iter()
                .flat_map(|one| one.all.iter().filter(|text| !one.places.contains(text)))
                .flat_map(|text| numbers(text))
                .collect::<Vec<_>>();
            let is_replaced = count(&has) < count(&stated)
                && count(&stated) > 1
                && has.iter().any(|own| !stated.contains(own) && *own != 0.0);
            return Rule::Coverage
                .require(!is_replaced, || format!("the step has {} twice, and the checks do not", item.text))
                .map(|()| true);
        }
        if self.may_go_unused(item, &expected, page) {
            return Ok(true);
        }
        let is_label = |label: &String| !self.spells_out(label) && resembles(label, &item.text);
        let is_renamed = !matches!(item.form, Form::Number | Form::DocString)
            && (!is_on(page, &item.text) || item.form == Form::Name)
            && all.iter().any(|one| one.labels().iter().any(is_label));
        // An absence may look more widely than the claim does.
        let is_wider = all.iter().any(|one| {
            let is_elsewhere = |value: &String| self.said.items.iter().any(|other| other != item && gives(value, other, page.notation()) && other.span.start < item.span.start);
            matches!(&one.check.expect, Expect::NoText { head, scope: None, .. } if text::mentions(&item.text, &head.plain()) || one.expected.iter().any(is_elsewhere) && self.is_a_place(item))
        });
        // A name may only say which page or form this is.
        let is_the_app = item.form == Form::Name
            && item.span.start <= 1
            && self.said.tokens.get(item.span.end).is_some_and(|verb| verb.low.ends_with('s') || verb.is("should"))
            && (self.is_here(item, page) || item.text.len() > 1 && item.text.chars().all(|c| c.is_ascii_uppercase()));
        let is_setting = is_the_app
            || item.form == Form::Name
                && self.said.items.len() > 1
                && self.is_a_place(item)
                && self.is_here(item, page);
        let names_a_page = self.said.tokens.get(item.span.end).is_some_and(|noun| noun.is("page screen"))
            && all.iter().any(|one| matches!(&one.check.expect, Expect::Url { head } if self.addresses.iter().any(|known| known == head.source()) || resembles(&head.plain(), &item.text)));
        let is_word_for_a_kind = item.form == Form::Name
            && matches!(&*text::fold(&item.text), "url" | "http" | "json" | "csv" | "pdf" | "ui");
        Rule::Coverage
            .require(is_renamed || is_wider || is_setting || names_a_page || is_word_for_a_kind, || {
                format!(
                    "no check has the step's {}. Check what the step says, even if the page shows otherwise",
                    item.quoted()
                )
            })
            .map(|()| false)
    }

    /// A stated number is exact unless words around it say otherwise.
    fn bounded(&self, item: &Item, all: &[Evidence]) -> Ruling {
        let Some(value) = number(&item.text).filter(|_| !item.span.is_empty()) else { return Ok(()) };
        let stated = self.said.bound(item);
        let is_ranged = self.said.says("between from up about around approximately roughly") || !self.said.is_english;
        for one in all {
            let limits: Vec<_> = one.check.expect.limits().iter().map(|limit| (limit.0, number(&limit.1))).collect();
            let limits = match limits.first() {
                Some(limit) if limit.0 != Bound::Exactly => limits,
                exact
                    if one.expected.iter().any(|text| numbers(text) == [value])
                        || exact.is_some_and(|it| it.1 == Some(value)) =>
                {
                    let is_quoted_whole = one.expected.iter().any(|text| text.split(' ').count() > 2);
                    if is_quoted_whole || !matches!(stated, Bound::Above | Bound::Below) {
                        continue;
                    } else {
                        vec![(Bound::Exactly, Some(value))]
                    }
                }
                _ => continue,
            };
            let used: Vec<Bound> =
                limits.into_iter().filter(|limit| limit.1 == Some(value)).map(|limit| limit.0).collect();
            let is_denied = self
                .said
                .clauses
                .iter()
                .any(|clause| clause.span.contains(&item.span.start) && clause.negated != Some(false));
            Rule::Coverage.require(
                used.is_empty() || used.contains(&stated) || is_ranged && stated == Bound::Exactly || is_denied,
                || format!("`{}` does not limit {} as the step does", one.check, item.text),
            )?;
        }
        Ok(())
    }

    /// `own` are the checks with one of the clause's items, and `about` all that may be for it.
    fn polarity(&self, clause: &Clause, own: &[&Evidence], about: &[&Evidence], page: &Snapshot) -> Ruling {
        let said = self.said;
        let quotes: Vec<&Item> = said.items_of(clause).filter(|item| item.form == Form::Quote).collect();
        match clause.negated {
            Some(true) => {
                // "not shown" cannot be met by finding it; "not ticked" may be met by a state.
                let denies_only_sight =
                    !STATES.iter().any(|state| said.has_in(clause.span.clone(), &format!("state.{}", state.0)));
                let fits = |one: &&Evidence| {
                    let is_presence = matches!(one.check.expect, Expect::Text { .. } | Expect::Shows { .. })
                        && one.states().is_empty();
                    let finds_it = is_presence
                        && one
                            .expected
                            .iter()
                            .all(|text| quotes.iter().any(|item| text::fold(text) == text::fold(&item.text)));
                    let counts_it = matches!(one.check.expect, Expect::Count { .. } | Expect::Rows { .. })
                        && !own.is_empty()
                        && denies_only_sight
                        && !quotes.is_empty();
                    one.check.denies()
                        || own.is_empty()
                            && !said.has_in(clause.span.clone(), "display")
                            && !said.has_in(clause.span.clone(), "perceive")
                        || one.is_negative() && !finds_it && !counts_it
                        || !denies_only_sight && !one.states().is_empty()
                };
                Rule::Polarity.require(about.iter().any(fits), || {
                    "the step says that something is not so, and the checks say that it is".into()
                })
            }
            Some(false) => {
                let goes = "empty blank cleared deleted removed closed closes closed dismissed left lost out off only else other instead excluded excludes lacks without differs different changed";
                let may_deny = said.tokens[clause.span.clone()].iter().any(|token| token.is(goes))
                    || own.is_empty() && !said.says("see sees shown displayed visible appears appear shows listed");
                let is_affirmed = |one: &&Evidence| {
                    !one.check.denies()
                        || one.all.iter().any(|text| text == "0")
                            && said.items_of(clause).any(|item| number(&item.text) == Some(0.0))
                };
                let is_about = |one: &&Evidence, item: &Item| own.is_empty() || one.gives(item, page);
                let each = quotes.iter().all(|item| {
                    !about.iter().any(|one| is_about(one, item))
                        || about.iter().any(|one| is_about(one, item) && is_affirmed(one))
                });
                let is_other_clauses = own.is_empty() && said.clauses.len() > 1;
                Rule::Polarity
                    .require(may_deny || is_other_clauses || each && about.iter().any(is_affirmed), || {
                        "the step says that something is so, and the checks say that it is not".into()
                    })?;
                let is_turned = |item: &&Item| {
                    let mut texts = own
                        .iter()
                        .flat_map(|one| &one.expected)
                        .filter(|text| text::mentions(text, &item.text))
                        .peekable();
                    texts.peek().is_some()
                        && texts.all(|text| {
                            !self.spells_out(text)
                                && !crate::page::Pattern::Exact(text::fold(&item.text)).is_said_in(text)
                        })
                };
                quotes
                    .iter()
                    .copied()
                    .find(is_turned)
                    .map_or(Ok(()), |item| Rule::Polarity.refuse(format!("the check's text denies {}", item.quoted())))
            }
            None => Ok(()),
        }
    }

    /// A claim that something is ticked, disabled or the like needs that state, or the word itself on the page.
    fn state(&self, clause: &Clause, about: &[&Evidence], page: &Snapshot) -> Ruling {
        let said = self.said;
        let is_predicate = |at: usize| {
            at > 0
                && (list("auxiliary").has(&said.tokens[at - 1])
                    || list("copula").has(&said.tokens[at - 1])
                    || said.tokens[at - 1].is("not still now as longer"))
        };
        let stands = |name: &str| {
            clause.span.clone().find(|&at| {
                is_predicate(at)
                    && said.item_at(at).is_none()
                    && list(&format!("state.{name}")).starts(&said.tokens[at..]).is_some()
            })
        };
        let Some(((name, states), at)) = STATES.iter().find_map(|state| Some((state, stands(state.0)?))) else {
            return Ok(());
        };
        let Some(negated) = clause.negated else { return Ok(()) };
        let agrees = |one: &&Evidence| {
            let wanted = |state: &State| if negated == one.check.denies() { *state } else { state.opposite() };
            states.iter().map(wanted).any(|state| one.states().contains(&state))
        };
        // A control that says so itself leaves no room for other evidence.
        let names_it = |at: usize| {
            said.items_of(clause).any(|item| text::fold(&item.text) == text::fold(text::bare(&page.nodes[at].name)))
        };
        let is_plain = !matches!(*name, "done" | "undone" | "required" | "invalid" | "valid")
            && page
                .all(0, |node| node.is_control() && node.role != "link")
                .any(|at| names_it(at) && page.can_be(at, states[0]));
        let is_otherwise_shown =
            |one: &&Evidence| {
                let has_word = one
                    .all
                    .iter()
                    .any(|text| resembles(text, &said.tokens[at].text) || text::mentions(text, &said.tokens[at].text));
                let is_open_word = matches!(
                    *name,
                    "done" | "undone" | "selected" | "enabled" | "disabled" | "required" | "invalid" | "valid"
                ) && !one.all.iter().all(|text| self.spells_out(text));
                let reads_a_value = matches!(
                    one.check.expect,
                    Expect::Attribute { .. }
                        | Expect::Value { .. }
                        | Expect::Labelled { .. }
                        | Expect::Description { .. }
                        | Expect::AppState { .. }
                );
                one.states().is_empty()
                    && (!is_plain || matches!(one.check.expect, Expect::Attribute { .. }))
                    && (has_word
                        || reads_a_value
                        || is_open_word
                        || one.check.expect.target().is_some_and(|target| {
                            target.parts().any(|part| part.marked.is_some() || part.role == "error")
                        }))
            };
        Rule::Polarity.require(about.iter().any(|one| agrees(one) || is_otherwise_shown(one)), || {
            format!(
                "the step says that it is {}{}, and no check does",
                if negated { "not " } else { "" },
                said.tokens[at].text
            )
        })
    }

    /// "only", "nothing else" and "in this order" need a check that can tell.
    fn whole_list(&self, all: &[Evidence]) -> Ruling {
        let said = self.said;
        let any = |test: fn(&Check) -> bool| all.iter().any(|one| test(one.check));
        let excludes = said.says("only")
            || text::mentions(&said.whole, "nothing else")
            || said.says("exactly") && !said.table.is_empty();
        let is_exclusive = any(|check| {
            check.denies()
                || matches!(
                    check.expect,
                    Expect::Rows { only: true, .. }
                        | Expect::Count { .. }
                        | Expect::Each { .. }
                        | Expect::Value { is: Some(_), .. }
                        | Expect::Labelled { .. }
                )
        });
        let has_number = said.items.iter().any(|item| item.form == Form::Number);
        let is_in_text = all.iter().any(|one| one.expected.iter().any(|text| text::mentions(text, "only")));
        Rule::Coverage
            .require(!excludes || is_exclusive || has_number || is_in_text || said.items.is_empty(), || {
                "the step says that there is nothing else: use `rows` with `only`, or add a `count`".into()
            })?;
        let unquoted: Vec<&str> =
            said.tokens.iter().filter(|token| token.is_word()).map(|token| token.low.as_str()).collect();
        let orders = ["in order", "in this order", "in that order", "in the following order"]
            .iter()
            .any(|words| unquoted.join(" ").contains(words))
            && said.items.iter().filter(|it| matches!(it.form, Form::Quote | Form::Cell(..))).count() > 1;
        let is_ordered = any(|check| {
            matches!(check.expect, Expect::Rows { ordered: true, .. } | Expect::Order { .. } | Expect::Sorted { .. })
                || check.expect.target().is_some_and(|target| target.parts().any(|part| part.position.is_some()))
        });
        Rule::Coverage.require(!orders || is_ordered, || "the step gives an order, and no check does".into())
    }

    /// What is said of every record is not shown by finding it once.
    fn ranges_over_all(&self, all: &[Evidence]) -> Ruling {
        let said = self.said;
        let quantifier = |clause: &Clause| {
            let words = &said.tokens[clause.span.clone()];
            let leads = words.first().filter(|first| first.is("every each all"));
            let floats =
                words.iter().take(4).find(|word| word.is("all each")).filter(|_| words[0].is("they these those"));
            // `all of "A" and "B"` names them.
            let names_them = words
                .iter()
                .skip(1)
                .find(|word| !word.is("of the"))
                .is_some_and(|next| next.is_quoted() || next.is_capitalised());
            leads
                .filter(|_| !names_them)
                .or(floats)
                .filter(|_| said.items_of(clause).next().is_some() && said.table.is_empty())
        };
        let Some(word) = said.clauses.iter().find_map(quantifier) else { return Ok(()) };
        let ranges = |one: &Evidence| {
            use Expect::*;
            one.check.denies()
                || matches!(
                    one.check.expect,
                    Each { .. } | Count { .. } | Rows { only: true, .. } | State { all: true, .. }
                )
                || one.expected.iter().any(|text| text::mentions(text, &word.text))
        };
        let is_counted = said.items.iter().all(|item| item.form == Form::Number);
        Rule::Coverage.require(is_counted && word.is("all") || all.iter().any(ranges), || {
            format!("the step says \"{}\", and no check looks at every one: use `each`, or a `count`", word.low)
        })
    }

    /// Checks that hold must fail on a copy of the page that lacks a text which the claim expects.
    fn sensitive(&self, checks: &[Check], claimed: &[&Item], facts: &CheckContext) -> Ruling {
        let holds = |page: &Snapshot| checks.iter().all(|check| CheckContext { page, ..*facts }.verify(check).is_ok());
        let reads_the_page = |check: &Check| {
            use Expect::*;
            !matches!(
                check.expect,
                Url { .. }
                    | Download { .. }
                    | Header { .. }
                    | Status { .. }
                    | AppState { .. }
                    | Clipboard { .. }
                    | Same { .. }
                    | Changed { .. }
                    | Attribute { .. }
            )
        };
        if !checks.iter().all(reads_the_page) || !holds(facts.page) || facts.passing().next().is_some() {
            return Ok(());
        }
        let is_affirmed = |item: &Item| {
            self.said
                .clauses
                .iter()
                .any(|clause| clause.span.contains(&item.span.start) && clause.negated == Some(false))
        };
        let is_compared = checks
            .iter()
            .any(|check| matches!(check.expect, Expect::Amount { .. } | Expect::Count { .. }) || check.denies());
        for item in claimed.iter().filter(|item| item.form == Form::Quote && is_affirmed(item) && !is_compared).take(8)
        {
            let without = erased(facts.page, &item.text);
            Rule::Sensitivity.require(without.is_none_or(|page| !holds(&page)), || {
                format!("the checks would hold without {} on the page", item.quoted())
            })?;
        }
        Ok(())
    }
}

/// A copy of the page with other words in place of these, if it has them, and then has them nowhere.
fn erased(page: &Snapshot, words: &str) -> Option<Snapshot> {
    let (mut copy, needle) = (page.clone(), text::fold(words));
    let mut found = false;
    let nodes = copy.nodes.iter_mut().flat_map(|node| {
        let options = node.options.iter_mut().map(|option| &mut option.label);
        [&mut node.name, &mut node.description, &mut node.column]
            .into_iter()
            .chain(&mut node.value)
            .chain(&mut node.aliases)
            .chain(options)
    });
    for own in nodes.chain([&mut copy.title]).filter(|own| text::mentions(own, words)) {
        *own = format!(" {} ", text::fold(own).replace(&needle, "\u{2400}"));
        found = true;
    }
    copy.link();
    (found && !is_on(&copy, words) && text::amount(words).is_none()).then_some(copy)
}

impl Evidence<'_> {
    /// The names of fields, columns and parts of the page, as opposed to those of records.
    fn labels(&self) -> Vec<String> {
        let expect = &self.check.expect;
        let is_subject = !matches!(expect, Expect::Shows { .. } | Expect::Absent { .. });
        let parts = expect.target().into_iter().flat_map(|target| target.parts().skip(usize::from(!is_subject)));
        let names = parts.flat_map(|part| {
            let own = part.names.iter().chain(&part.under).filter(|_| !part.is_record()).map(Template::plain);
            own.chain(part.marked.clone()).chain(part.cells.iter().map(|cell| cell.0.plain())).collect::<Vec<_>>()
        });
        let columns = expect.target().into_iter().flat_map(|target| &target.part.cells).map(|cell| cell.0.plain());
        expect.labels().into_iter().map(Template::plain).chain(names).chain(columns).collect()
    }
}
