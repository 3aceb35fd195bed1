//! One go at a goal: what it needs, and how far it is to be taken.

use super::{
    need::{Need, Origin, Role, is_plain, readings},
    scene::is_in_a_button,
};
use crate::{
    agent::{Context, View, rank::fit},
    decide::phrase::{self, Clause, Command, Deed, Goal, Token, best_kin, list, spell, terms, tokenize},
    page::{Node, text},
    project::suite::Step,
};

#[derive(Clone, Debug)]
pub(super) struct Errand {
    pub deed: Deed,
    /// The clause as it was written.
    pub said: String,
    /// The verb and its plain words, for comparing by meaning.
    pub gist: String,
    /// The terms of its own verb.
    pub verbs: Vec<String>,
    /// The terms of the usual word for its deed.
    pub usual: Vec<String>,
    /// The terms of its plain words.
    pub words: Vec<String>,
    /// Those that follow "no", "not" or "without".
    pub denied: Vec<String>,
    /// The kind of thing that it is about.
    pub noun: Option<String>,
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
    /// The terms of the button or verb by which a later step hands the form in.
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
            Clause::Act { command, goal } => Some((command, goal, *has_values)),
            Clause::Claim(_) => None,
        });
        for (n, (command, goal, has_values)) in acts.enumerate() {
            let pressed = match command {
                Some(Command::Point(_, what)) => terms(&what.text()),
                Some(Command::Key { key, .. }) => terms(key),
                _ if goal.deed == Deed::Save && goal.mentions.is_empty() && !has_values => terms(&goal.verb),
                _ => Vec::new(),
            };
            if n == 0 {
                let answers =
                    ["verb.accept", "verb.dismiss"].iter().any(|verbs| list(verbs).starts(&goal.tokens).is_some());
                sequel.answers =
                    matches!(command, Some(Command::Answer { .. })) || answers && !goal.says("close closes");
                sequel.presses = pressed.clone();
            }
            let fills = matches!(goal.deed, Deed::Edit | Deed::Fill | Deed::Create)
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

impl Errand {
    /// The ways to read a goal, the likelier first. Each is one errand, or one for each thing listed.
    pub fn readings(goal: &Goal, step: &Step, context: &Context, view: &View, sequel: &Sequel) -> Vec<Vec<Self>> {
        let mut base = Self::new(goal, context, sequel);
        let records = records_in_other_words(goal, view);
        if !records.is_empty() {
            (base.needs, base.words, base.noun) = (records, Vec::new(), None);
        } else if goal.says("them both")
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
            let label = goal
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
                if first.is_led_by(" : ,") && !matches!(base.deed, Deed::SignIn | Deed::Fill | Deed::Search) =>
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
            let mut errands: Vec<Self> = reading.into_iter().flat_map(each).collect();
            errands.iter_mut().rev().skip(1).for_each(|errand| errand.sequel = Sequel::default());
            errands
        };
        readings(step.table.as_deref().unwrap_or_default()).into_iter().map(goes).collect()
    }

    /// The cells of a goal that fills nothing in say which record is meant.
    fn keyed(&self, cell: Need) -> Need {
        if matches!(self.deed, Deed::Delete | Deed::Mark(_) | Deed::Open) {
            Need { role: Role::Record, ..cell }
        } else {
            cell
        }
    }

    fn new(goal: &Goal, context: &Context, sequel: &Sequel) -> Self {
        let plain: Vec<Token> = goal.words.iter().filter(|word| is_plain(word) || word.is("whole")).cloned().collect();
        let terms_of = |words: &[Token]| if words.is_empty() { Vec::new() } else { terms(&spell(words)) };
        let mut needs = Need::all(goal);
        // "mark it as paid" pays.
        let state = goal.tokens.iter().rposition(|word| word.is("as it")).filter(|_| goal.tokens[0].stem == "mark");
        let mut verbs = terms(&goal.verb);
        // The "take" of "take off" is no verb of its own.
        verbs.retain(|verb| goal.deed != Deed::Delete || !goal.verb.contains(' ') || list("deed.delete").is(verb));
        verbs.extend(state.map(|at| terms_of(&goal.tokens[at + 1..goal.tokens.len().min(at + 2)])).unwrap_or_default());
        let usual = match goal.deed {
            Deed::SignIn => "log in",
            Deed::SignOut => "log out",
            Deed::Search => "search",
            Deed::Create => "add",
            Deed::Delete => "delete",
            Deed::Edit => "edit",
            Deed::Mark(true) => "done",
            Deed::Mark(false) => "reopen undo",
            Deed::Save => "save",
            Deed::Open | Deed::Fill | Deed::Other => "",
        };
        let denied =
            goal.tokens.windows(2).filter(|pair| pair[0].is("no not without")).map(|pair| pair[1].stem.clone());
        let is_noun = |word: &Token| {
            plain.contains(word)
                && !word.is("new whole")
                && !needs.iter().any(|need| text::mentions(&need.text, &word.text))
        };
        // In "records that Ana paid", what follows is no kind of thing.
        let reports = goal.tokens.get(1).is_some_and(|next| next.is("that")) && goal.deed == Deed::Create;
        let first_run =
            goal.tokens.iter().filter(|_| !reports).skip_while(|word| !is_noun(word)).take_while(|word| is_noun(word));
        let noun = first_run.last().and_then(|word| terms(&word.text).pop());
        // In "a copy of X", the noun is not what X is.
        let is_owner = |need: &&mut Need| {
            need.is_led_by("of") && need.role == Role::Either && terms(&need.label).last() == noun.as_ref()
        };
        needs.iter_mut().filter(is_owner).for_each(|need| need.label.clear());
        // `a "Spring" campaign` is new, where `a "Tea" to the order` may be on a shelf.
        let is_new = |need: &&mut Need| {
            let indefinite = goal.tokens.get(need.position.wrapping_sub(1)).is_some_and(|before| before.is("a an new"));
            goal.deed == Deed::Create
                && indefinite
                && noun.is_some()
                && terms(&need.label).last() == noun.as_ref()
                && !goal.says("to")
        };
        needs.iter_mut().filter(is_new).for_each(|need| need.role = Role::Value);
        let begun = goal
            .tokens
            .first()
            .is_some_and(|verb| verb.low.ends_with("ing") || verb.is("start starts started begin begins began begun"));
        let gist = format!("{} {}", goal.verb, spell(&plain));
        Self {
            deed: goal.deed,
            said: phrase::respell(&goal.tokens),
            gist: gist.trim().into(),
            words: terms_of(&plain).into_iter().filter(|word| !verbs.contains(word)).collect(),
            verbs,
            usual: terms(usual),
            denied: denied.collect(),
            noun,
            needs,
            referents: referents(goal, context),
            has_pronoun: goal.says("it him"),
            tentative: goal.tentative,
            unfinished: goal.deed == Deed::Fill
                || goal.tentative && begun && matches!(goal.deed, Deed::Create | Deed::Edit),
            sequel: sequel.clone(),
        }
    }

    /// Its words that may name a place in the app. Those that only say what a value is do not.
    pub fn landmarks(&self) -> impl Iterator<Item = &String> {
        let labels: Vec<String> = self.needs.iter().flat_map(|need| terms(&need.label)).collect();
        let signs_in = self.deed == Deed::SignIn;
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

fn referents(goal: &Goal, context: &Context) -> Vec<String> {
    let object = |at: usize| {
        let next = goal.tokens.get(at + 1);
        goal.tokens[at].is("it him them")
            || goal.tokens[at].is("her") && next.is_none_or(Token::is_grammar)
            || goal.tokens[at].is("that this the")
                && at <= 2
                && goal.mentions.iter().all(|mention| !mention.lead.is_empty())
    };
    if !(1..goal.tokens.len()).any(object) || goal.says("whole entire all every everything") && !goal.says("them") {
        return Vec::new();
    }
    let last =
        context.last_deed.as_deref().map(|deed| phrase::parse_whole(deed, crate::project::suite::StepKind::Action));
    let mut named = match last {
        Some(Clause::Act { goal, .. }) => Need::all(&goal),
        _ => Vec::new(),
    };
    named.retain(|need| !need.is_amount());
    named.sort_by_key(|need| need.origin != Origin::Quoted);
    named.into_iter().map(|need| need.text).chain(context.subjects.iter().cloned()).collect()
}

/// "feeding the cat and locking up" as the records "Feed cat" and "Lock up", if the page has them all.
fn records_in_other_words(goal: &Goal, view: &View) -> Vec<Need> {
    if !goal.mentions.is_empty() || !matches!(goal.deed, Deed::Mark(_) | Deed::Delete) {
        return Vec::new();
    }
    let page = view.page;
    let lines: Vec<(String, Vec<String>)> = (page.all(0, Node::is_record).filter(|&at| !view.is_chrome(at)).take(200))
        .flat_map(|record| page.lines(record).into_iter().take(2))
        .filter(|line| !is_in_a_button(page, line.0))
        .map(|line| (line.1.clone(), terms(&line.1)))
        .collect();
    let record = |(n, item): (usize, &[Token])| {
        let words: Vec<Token> = item.iter().filter(|word| goal.words.contains(word)).cloned().collect();
        let wanted = terms(&spell(&words));
        let mut fitting = lines.iter().filter(|line| fit(&wanted, &line.1, &[]) >= 0.9);
        let line = fitting.next().filter(|first| fitting.all(|other| other.0 == first.0))?;
        Some(Need { text: line.0.clone(), role: Role::Record, listed: n > 0, ..Need::default() })
    };
    phrase::items(&goal.tokens).into_iter().enumerate().map(record).collect::<Option<_>>().unwrap_or_default()
}
