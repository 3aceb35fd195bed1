//! One go at a goal: what it needs, and how far it is to be taken.

use super::{
    need::{Need, Origin, Role, is_plain, readings},
    scene::is_in_a_button,
};
use crate::{
    agent::{Context, View, view::rank::fit},
    decide::phrase::{self, Clause, Command, GoalClause, Intent, Token, best_kin, list, spell, terms, tokenize},
    page::{Node, text},
    project::suite::Step,
};

#[derive(Clone, Debug)]
pub(super) struct Goal {
    pub intent: Intent,
    /// The clause as it was written.
    pub said: String,
    /// The verb and its plain words, for comparing by meaning.
    pub gist: String,
    /// The terms of its own verb.
    pub verbs: Vec<String>,
    /// The terms of the usual word for its action.
    pub usual: Vec<String>,
    /// The terms of its plain words.
    pub words: Vec<String>,
    /// Those that follow "no", "not" or "without".
    pub denied: Vec<String>,
    /// Whether it turns something on, or off.
    pub switches: Option<bool>,
    /// The kind of thing that it is about.
    pub noun: Option<String>,
    /// The words that say what sort of thing a new one is to be: the "beginner" of "a beginner course".
    pub sorts: Vec<String>,
    pub needs: Vec<Need>,
    /// What "it" or "her" may stand for, the likeliest first.
    pub referents: Vec<String>,
    pub has_pronoun: bool,
    /// It stops where the app asks again, or says no.
    pub tentative: bool,
    /// Its form is filled in and left open.
    pub unfinished: bool,
    pub sequel: Sequel,
}

/// What the scenario does next. Of a claim, only the fact that it is one is known.
#[derive(Clone, Debug, Default)]
pub(super) struct Sequel {
    pub claims: bool,
    /// The terms of the button or verb by which a later step submits the form.
    pub saves: Vec<String>,
    /// The next step that acts answers a question, or presses this.
    pub answers: bool,
    pub presses: Vec<String>,
}

impl Sequel {
    pub fn new(rest: &[Clause], steps: &[Step]) -> Self {
        let later = steps.iter().flat_map(|step| {
            let has_values = step.table.is_some() || step.doc_string.is_some();
            phrase::parse(&step.text, step.kind).into_iter().map(move |clause| (clause, has_values))
        });
        let clauses: Vec<(Clause, bool)> = rest.iter().map(|clause| (clause.clone(), false)).chain(later).collect();
        let mut sequel = Self { claims: matches!(clauses.first(), Some((Clause::Claim(_), _))), ..Self::default() };
        let acts = clauses.iter().filter_map(|(clause, has_values)| match clause {
            Clause::Act { command, goal: clause } => Some((command, clause, *has_values)),
            Clause::Claim(_) => None,
        });
        for (n, (command, clause, has_values)) in acts.enumerate() {
            let pressed = match command {
                Some(Command::Point(_, what)) => terms(&what.text()),
                Some(Command::Key { key, .. }) => terms(key),
                _ if clause.intent == Intent::Save && clause.mentions.is_empty() && !has_values => terms(&clause.verb),
                _ => Vec::new(),
            };
            if n == 0 {
                let answers =
                    ["verb.accept", "verb.dismiss"].iter().any(|verbs| list(verbs).starts(&clause.tokens).is_some());
                sequel.answers =
                    matches!(command, Some(Command::Answer { .. })) || answers && !clause.says("close closes");
                sequel.presses = pressed.clone();
            }
            let fills = matches!(clause.intent, Intent::Edit | Intent::Fill | Intent::Create)
                || matches!(
                    command,
                    Some(Command::Fill(_) | Command::Choose(_) | Command::Toggle(..) | Command::Upload { .. })
                );
            if !pressed.is_empty() || !fills {
                sequel.saves = pressed;
                break;
            }
        }
        sequel
    }
}

impl Goal {
    /// The ways to read a goal, the likelier first. Each is one goal, or one for each thing listed.
    pub fn readings(
        clause: &GoalClause,
        step: &Step,
        context: &Context,
        view: &View,
        sequel: &Sequel,
    ) -> Vec<Vec<Self>> {
        let mut base = Self::new(clause, context, sequel);
        let records = records_in_other_words(clause, view);
        if !records.is_empty() {
            (base.needs, base.words, base.noun) = (records, Vec::new(), None);
        } else if clause.says("them both")
            && base.needs.iter().all(|need| !need.lead.is_empty())
            && context.subjects.len() > 1
        {
            let subject = |(n, text): (usize, &String)| Need {
                text: text.clone(),
                role: Role::Record,
                listed: n > 0,
                ..Need::default()
            };
            base.needs.splice(..0, context.subjects.iter().enumerate().map(subject));
            base.referents.clear();
        }
        if let Some(text) = &step.doc_string {
            let label = clause
                .tokens
                .iter()
                .rev()
                .skip_while(|word| !word.is_word())
                .take_while(|word| !word.is_grammar() && !word.is_quoted())
                .filter(|word| is_plain(word));
            let label = label.map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ");
            base.needs.push(Need {
                text: text.clone(),
                label,
                origin: Origin::DocString,
                role: Role::Value,
                ..Need::default()
            });
        }
        let objects = match base.needs.first() {
            Some(first)
                if first.is_led_by(" : ,")
                    && !matches!(base.intent, Intent::SignIn | Intent::Fill | Intent::Search) =>
            {
                1 + base.needs[1..].iter().take_while(|need| need.listed).count()
            }
            _ => 0,
        };
        let goes = |reading: Vec<Vec<Need>>| -> Vec<Self> {
            let each = |cells: Vec<Need>| {
                let (objects, shared) = base.needs.split_at(if objects > 1 { objects } else { 0 });
                let cells: Vec<Need> = cells.into_iter().map(|cell| base.keyed(cell)).collect();
                let base = &base;
                (0..objects.len().max(1)).map(move |n| {
                    let object = objects.get(n).map(|need| Need { listed: false, ..need.clone() });
                    Self {
                        needs: object.into_iter().chain(shared.to_vec()).chain(cells.clone()).collect(),
                        ..base.clone()
                    }
                })
            };
            let mut goals: Vec<Self> = reading.into_iter().flat_map(each).collect();
            goals.iter_mut().rev().skip(1).for_each(|goal| goal.sequel = Sequel::default());
            goals
        };
        readings(step.table.as_deref().unwrap_or_default()).into_iter().map(goes).collect()
    }

    /// The cells of a goal that fills nothing in say which record is meant.
    fn keyed(&self, cell: Need) -> Need {
        if matches!(self.intent, Intent::Delete | Intent::Mark(_) | Intent::Open) {
            Need { role: Role::Record, ..cell }
        } else {
            cell
        }
    }

    fn new(clause: &GoalClause, context: &Context, sequel: &Sequel) -> Self {
        let plain: Vec<Token> =
            clause.words.iter().filter(|word| is_plain(word) || word.is("whole")).cloned().collect();
        let terms_of = |words: &[Token]| if words.is_empty() { Vec::new() } else { terms(&spell(words)) };
        let mut needs = Need::all(clause);
        // "mark it as paid" pays.
        let state = clause.tokens.iter().rposition(|word| word.is("as it")).filter(|_| clause.tokens[0].stem == "mark");
        let mut verbs = terms(&clause.verb);
        // The "take" of "take off" is no verb of its own.
        verbs.retain(|verb| {
            clause.intent != Intent::Delete || !clause.verb.contains(' ') || list("intent.delete").is(verb)
        });
        verbs.extend(
            state.map(|at| terms_of(&clause.tokens[at + 1..clause.tokens.len().min(at + 2)])).unwrap_or_default(),
        );
        let usual = match clause.intent {
            Intent::SignIn => "log in",
            Intent::SignOut => "log out",
            Intent::Search => "search",
            Intent::Create => "add",
            Intent::Delete => "delete",
            Intent::Edit => "edit",
            Intent::Mark(true) => "done",
            Intent::Mark(false) => "reopen undo",
            Intent::Save => "save",
            Intent::Open | Intent::Fill | Intent::Other => "",
        };
        let denied =
            clause.tokens.windows(2).filter(|pair| pair[0].is("no not without")).map(|pair| pair[1].stem.clone());
        let is_noun = |word: &Token| {
            plain.contains(word)
                && !word.is("new whole")
                && !needs.iter().any(|need| text::mentions(&need.text, &word.text))
        };
        // In "records that Ana paid", what follows is no kind of thing.
        let reports = clause.tokens.get(1).is_some_and(|next| next.is("that")) && clause.intent == Intent::Create;
        let first_run = clause
            .tokens
            .iter()
            .filter(|_| !reports)
            .skip_while(|word| !is_noun(word))
            .take_while(|word| is_noun(word));
        let mut sorts: Vec<String> = first_run.map(|word| word.text.clone()).collect();
        // In "change the due date of X to Y", that is what Y is.
        let is_a_property =
            clause.tokens.windows(2).any(|pair| Some(&pair[0].text) == sorts.last() && pair[1].is("of"));
        let is_unlabelled =
            |need: &&mut Need| need.label.is_empty() && need.is_led_by("to") && clause.intent == Intent::Edit;
        needs.iter_mut().filter(|_| is_a_property).filter(is_unlabelled).for_each(|need| need.label = sorts.join(" "));
        let noun = sorts.pop().and_then(|word| terms(&word).pop());
        sorts.retain(|_| clause.intent == Intent::Create);
        // In "a copy of X", the noun is not what X is.
        let is_owner = |need: &&mut Need| {
            need.is_led_by("of") && need.role == Role::Either && terms(&need.label).last() == noun.as_ref()
        };
        needs.iter_mut().filter(is_owner).for_each(|need| need.label.clear());
        // `a "Spring" campaign` is new, where `a "Tea" to the order` may be on a shelf.
        let is_new = |need: &&mut Need| {
            let indefinite =
                clause.tokens.get(need.position.wrapping_sub(1)).is_some_and(|before| before.is("a an new"));
            clause.intent == Intent::Create
                && indefinite
                && noun.is_some()
                && terms(&need.label).last() == noun.as_ref()
                && !clause.says("to")
        };
        needs.iter_mut().filter(is_new).for_each(|need| need.role = Role::Value);
        let begun = clause
            .tokens
            .first()
            .is_some_and(|verb| verb.low.ends_with("ing") || verb.is("start starts started begin begins began begun"));
        let gist = format!("{} {}", clause.verb, spell(&plain));
        Self {
            intent: clause.intent,
            said: phrase::respell(&clause.tokens),
            gist: gist.trim().into(),
            words: terms_of(&plain).into_iter().filter(|word| !verbs.contains(word)).collect(),
            verbs,
            usual: terms(usual),
            denied: denied.collect(),
            switches: clause.switches(),
            noun,
            sorts,
            needs,
            referents: referents(clause, context),
            has_pronoun: clause.says("it him"),
            tentative: clause.tentative,
            unfinished: clause.intent == Intent::Fill
                || clause.tentative && begun && matches!(clause.intent, Intent::Create | Intent::Edit),
            sequel: sequel.clone(),
        }
    }

    /// Its words that may name a place in the app. Those that only say what a value is do not.
    pub fn landmarks(&self) -> impl Iterator<Item = &String> {
        let labels: Vec<String> = self.needs.iter().flat_map(|need| terms(&need.label)).collect();
        let signs_in = self.intent == Intent::SignIn;
        self.words.iter().filter(move |word| {
            !signs_in && !list("opener").is(word) && (self.noun.as_ref() == Some(word) || !labels.contains(word))
        })
    }

    pub fn renames(&self) -> bool {
        self.verbs.iter().any(|verb| ["renam", "retitl"].contains(&verb.as_str()))
    }

    /// How well the best of these terms stands for the verb.
    pub fn verb_fit(&self, name: &[String]) -> f32 {
        if phrase::opposed(&self.verbs, name) || phrase::opposed(&self.usual, name) {
            return 0.0;
        }
        let kin = |term: &String| best_kin(term, &self.verbs).max(0.95 * best_kin(term, &self.usual));
        name.iter().map(kin).filter(|&kin| kin > 0.7).fold(0.0, f32::max)
    }

    /// The words that describe a value where one should be given, as "valid credentials" does.
    pub fn only_describes(&self) -> Option<&str> {
        let describes =
            |need: &&Need| need.origin == Origin::Bare && list("describing").find(&tokenize(&need.text)).is_some();
        self.needs.iter().find(describes).map(|need| need.text.as_str())
    }
}

fn referents(clause: &GoalClause, context: &Context) -> Vec<String> {
    let object = |at: usize| {
        let next = clause.tokens.get(at + 1);
        clause.tokens[at].is("it him them")
            || clause.tokens[at].is("her") && next.is_none_or(Token::is_grammar)
            || clause.tokens[at].is("that this the")
                && at <= 2
                && clause.mentions.iter().all(|mention| !mention.lead.is_empty())
    };
    if !(1..clause.tokens.len()).any(object) || clause.says("whole entire all every everything") && !clause.says("them")
    {
        return Vec::new();
    }
    let last = context
        .last_action
        .as_deref()
        .map(|intent| phrase::parse_whole(intent, crate::project::suite::StepKind::Action));
    let mut named = match last {
        Some(Clause::Act { goal: clause, .. }) => Need::all(&clause),
        _ => Vec::new(),
    };
    named.retain(|need| !need.is_amount());
    named.sort_by_key(|need| need.origin != Origin::Quoted);
    named.into_iter().map(|need| need.text).chain(context.subjects.iter().cloned()).collect()
}

/// "feeding the cat and locking up" as the records "Feed cat" and "Lock up", if the page has them all.
fn records_in_other_words(clause: &GoalClause, view: &View) -> Vec<Need> {
    if !clause.mentions.is_empty() || !matches!(clause.intent, Intent::Mark(_) | Intent::Delete) {
        return Vec::new();
    }
    let page = view.page;
    let lines: Vec<(String, Vec<String>)> = (page.all(0, Node::is_record).filter(|&at| !view.is_chrome(at)).take(200))
        .flat_map(|record| page.lines(record).into_iter().take(2))
        .filter(|line| !is_in_a_button(page, line.0))
        .map(|line| (line.1.clone(), terms(&line.1)))
        .collect();
    let record = |(n, item): (usize, &[Token])| {
        let words: Vec<Token> = item.iter().filter(|word| clause.words.contains(word)).cloned().collect();
        let wanted = terms(&spell(&words));
        let mut fitting = lines.iter().filter(|line| fit(&wanted, &line.1, &[]) >= 0.9);
        let line = fitting.next().filter(|first| fitting.all(|other| other.0 == first.0))?;
        Some(Need { text: line.0.clone(), role: Role::Record, listed: n > 0, ..Need::default() })
    };
    phrase::items(&clause.tokens).into_iter().enumerate().map(record).collect::<Option<_>>().unwrap_or_default()
}
