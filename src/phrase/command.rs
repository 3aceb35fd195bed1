//! Steps that name one gesture.

use super::{Class, Description, Entering, Kind, Phrase, Token, items, list, spell, trim};
use crate::page::{History, Tab, Way};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Command {
    Point(Gesture, Description),
    /// `None` flips it.
    Toggle(Option<bool>, Description),
    /// The ways in which the sentence can be cut into a field and its value.
    Fill(Vec<(Description, Value)>),
    /// The ways in which it can be cut into options and what they are chosen from.
    Choose(Vec<(Description, Description)>),
    Enter(Entering),
    /// In every record that fits, or in so many.
    ClickEach {
        what: Description,
        count: Option<usize>,
    },
    /// The labels that lead through a menu.
    Path(Vec<String>),
    /// A key, and where to press it. A quoted name may be a button's instead.
    Key {
        key: String,
        on: Description,
        or: Option<Description>,
    },
    Upload {
        files: Vec<String>,
        to: Description,
    },
    Drag {
        what: Description,
        to: Description,
    },
    Scroll {
        way: Way,
        within: Description,
        until: Description,
    },
    Open(Description),
    Go(History),
    /// To a dialog.
    Answer {
        accept: bool,
        text: Option<Value>,
    },
    /// The form that is open.
    Submit,
    ClickOutside,
    SwitchTab(Tab),
    CloseTab,
    Remember {
        what: Description,
        name: String,
    },
    /// Picks a record out for the clauses that follow.
    Find(Description),
    /// For the page to come to rest.
    Wait,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Gesture {
    Click,
    Double,
    Right,
    Hover,
    Focus,
    Expand,
    Collapse,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    Quoted(String),
    /// May also be the name of a remembered value, or a day such as "tomorrow".
    Bare(String),
    /// The step's doc string.
    Attached,
}

impl Value {
    /// A value, and the words around it that say what it is: `the username "sam"`.
    fn read(tokens: &[Token]) -> Option<(Self, Vec<Token>)> {
        let tokens = trim(tokens, |token| token.is(": . ,"));
        let around = |value: &Token| tokens.iter().filter(|token| *token != value).cloned().collect();
        match tokens.iter().filter(|token| token.is_quoted()).collect::<Vec<_>>().as_slice() {
            [quoted] => Some((Self::Quoted(quoted.text.clone()), around(quoted))),
            [] if tokens.iter().all(|token| token.is("the following this these text below lines content")) => {
                Some((Self::Attached, Vec::new()))
            }
            [] => match tokens {
                [first, .., last] if list("article").has(first) && last.is_literal() => {
                    Some((Self::Bare(last.text.clone()), around(last)))
                }
                _ => Some((Self::Bare(spell(tokens)), Vec::new())),
            },
            _ => None,
        }
    }
}

/// The tokens before and after each of these words, the last first.
fn around<'a>(tokens: &'a [Token], words: &'a str) -> impl DoubleEndedIterator<Item = (&'a [Token], &'a [Token])> {
    (0..tokens.len()).rev().filter(move |&at| tokens[at].is(words)).map(move |at| (&tokens[..at], &tokens[at + 1..]))
}

fn skip<'a>(tokens: &'a [Token], words: &str) -> &'a [Token] {
    &tokens[tokens.iter().take_while(|token| token.is(words)).count().min(tokens.len().saturating_sub(1))..]
}

/// Without a closing "to close it" or "so that …".
fn without_purpose(tokens: &[Token]) -> &[Token] {
    let explains = |at: &usize| match &tokens[*at..] {
        [so, ..] if so.is("so because when") => true,
        [to, verb, rest @ ..] if to.is("to") && verb.is_word() && !verb.is_capitalised() && !verb.is_grammar() => {
            let named = tokens[..*at].last().is_some_and(Token::is_quoted) || Kind::ending(&tokens[..*at]).1 > 0;
            named || rest.last().is_some_and(|last| last.is("it them"))
        }
        _ => false,
    };
    &tokens[..(1..tokens.len()).find(explains).unwrap_or(tokens.len())]
}

fn key(tokens: &[Token]) -> Option<String> {
    let said = tokens.iter().any(|token| token.is("key keys shortcut keyboard"));
    let tokens = trim(tokens, |token| token.is("the key keys keyboard shortcut combination on my ."));
    let name = spell(tokens).replace(" + ", "+");
    let proper = |part: &str| {
        let low = part.to_lowercase().replace(' ', "");
        let direction = ["up", "down", "left", "right"].into_iter().find(|way| low.replace("arrow", "") == *way);
        let capital = |word: &str| word[..1].to_uppercase() + &word[1..];
        Some(match low.as_str() {
            "ctrl" | "control" => "Control".into(),
            "cmd" | "command" | "meta" => "Meta".into(),
            "alt" | "option" => "Alt".into(),
            "shift" => "Shift".into(),
            "return" => "Enter".into(),
            "esc" => "Escape".into(),
            "del" => "Delete".into(),
            "spacebar" => "Space".into(),
            "pageup" => "PageUp".into(),
            "pagedown" => "PageDown".into(),
            _ if direction.is_some() => format!("Arrow{}", capital(direction?)),
            _ if list("key").is(part) => capital(&low),
            _ if part.chars().count() == 1 && (said || name.len() > part.len()) => low,
            _ => return None,
        })
    };
    let chord =
        ["ctrl-", "control-", "cmd-", "alt-", "shift-"].iter().any(|start| name.to_lowercase().starts_with(start));
    name.split(if chord { '-' } else { '+' }).map(proper).collect::<Option<Vec<_>>>().map(|parts| parts.join("+"))
}

fn press(rest: &[Token]) -> Option<Command> {
    let splits = std::iter::once((rest, &rest[..0])).chain(around(rest, "in on inside within"));
    splits.into_iter().find_map(|(name, on)| {
        let key = key(name)?;
        let surely = key.contains('+') || name.iter().any(|token| token.is("key"));
        let usual = matches!(key.as_str(), "Enter" | "Escape" | "Tab") && !name.iter().any(Token::is_quoted);
        Some(Command::Key { key, on: Description::new(on), or: (!surely && !usual).then(|| Description::new(rest)) })
    })
}

fn fill(rest: &[Token], field_first: bool) -> Option<Command> {
    // In "the following in Notes:", the colon parts no field from its value.
    let announced = rest.iter().any(|token| token.is("following this these"))
        || rest.first().is_some_and(|first| first.is("in into"));
    let rest = trim(rest, |token| announced && token.is(":"));
    let mut readings = Vec::new();
    // In `40 in the row for the red "Kettle"`, what is quoted names the row.
    let places_a_figure = |value: &[Token]| matches!(value, [figure, next, ..] if figure.is_literal() && next.is("in on for of within inside under next"));
    let mut read = |field: &[Token], value: &[Token]| {
        // What follows a quoted value says where the field is.
        let end = if places_a_figure(value) { Some(0) } else { value.iter().position(Token::is_quoted) };
        let placed =
            end.filter(|&end| value.get(end + 1).is_some_and(|next| next.is("in on for of within inside under next")));
        let (value, place) = value.split_at(placed.map_or(value.len(), |end| end + 1));
        if let Some((value, hint)) = Value::read(value) {
            let generic = hint.iter().all(|word| word.is_grammar() || list("filler").has(word) || word.is("number"));
            if !generic {
                readings.push((Description::new(&[&hint, place].concat()), value.clone()));
            }
            if generic || !field.is_empty() {
                readings.push((Description::new(&[field, place].concat()), value));
            }
        }
    };
    let value_first = around(rest, "in into as for on to at under inside onto where").rev();
    let value_first: Vec<_> =
        value_first.filter(|(value, field)| (announced || !value.is_empty()) && !field.is_empty()).collect();
    let field_then_value: Vec<_> = around(rest, if field_first { "with to as = :" } else { "with = :" })
        .filter(|pair| !pair.0.is_empty())
        .collect();
    for (field, value) in &field_then_value {
        // "from 3 to 5"
        let field = around(field, "from").next().filter(|pair| pair.1.len() == 1).map_or(*field, |pair| pair.0);
        read(field, skip(value, "be read say"));
    }
    if !field_first || field_then_value.is_empty() {
        value_first.iter().for_each(|(value, field)| read(field, value));
    }
    if field_then_value.is_empty()
        && (value_first.is_empty()
            || matches!(rest, [.., before, last] if last.is_quoted() && !before.is("in into inside on onto under"))
                && rest.iter().filter(|token| token.is_quoted()).count() == 1)
    {
        read(&[], rest);
    }
    let quotes = rest.iter().filter(|token| token.is_quoted()).count();
    // Where something is quoted, an unquoted value is the less likely reading.
    let figure = |value: &Value| matches!(value, Value::Bare(words) if !words.contains(' ') && words.contains(|c: char| c.is_ascii_digit()));
    if quotes > 0 && readings.iter().any(|reading| matches!(reading.1, Value::Quoted(_))) {
        readings.retain(|reading| matches!(reading.1, Value::Quoted(_)) || figure(&reading.1));
    }
    let several = quotes > 1 && rest.iter().any(|token| token.is("and ,"));
    (!readings.is_empty() && !several).then_some(Command::Fill(readings))
}

fn choose(rest: &[Token]) -> Command {
    let (what, place) = around(rest, "in of inside").next_back().unwrap_or((rest, &[]));
    if what.iter().any(|token| token.is("text contents content"))
        && what.iter().all(|token| token.is("all the its whole entire text contents content"))
    {
        return Command::Key { key: "Control+a".into(), on: Description::new(place), or: None };
    }
    // "the 23rd" is a day in a calendar.
    if let [_, day] = rest
        && let Some(number) = day.ordinal().filter(|_| day.is_literal())
    {
        return Command::Point(Gesture::Click, Description::of(&number.to_string()));
    }
    let cuts =
        around(rest, "from in for as on under with using").filter(|pair| !pair.0.is_empty() && !pair.1.is_empty());
    let mut readings: Vec<_> =
        cuts.map(|(options, from)| (Description::new(options), Description::new(from))).collect();
    readings.push((Description::new(rest), Description::default()));
    // `the country "Peru"`
    if let [field @ .., option] = rest
        && option.is_quoted()
        && !field.is_empty()
    {
        readings.push((Description::label(&option.text), Description::new(field)));
    }
    Command::Choose(readings)
}

fn is_path(token: &Token) -> bool {
    token.text.rsplit_once('/').is_some_and(|(_, name)| name.contains('.')) && !token.text.contains("://")
}

fn upload(rest: &[Token]) -> Option<Command> {
    let (files, to) = around(rest, "to into in on as for via using where at under through onto with")
        .next_back()
        .unwrap_or((rest, &[]));
    let is_file = |token: &&Token| token.is_quoted() || (token.is_literal() && token.text.contains('.'));
    let (files, to) = if files.iter().any(|token| is_file(&token)) { (files, to) } else { (to, files) };
    let files: Vec<String> = files.iter().filter(is_file).map(|token| token.text.clone()).collect();
    (!files.is_empty()).then(|| Command::Upload { files, to: Description::new(skip(to, "it says")) })
}

fn scroll(rest: &[Token]) -> Command {
    let ways =
        [("top", Way::Top), ("bottom end", Way::Bottom), ("up", Way::Up), ("left", Way::Left), ("right", Way::Right)];
    let way =
        ways.into_iter().find(|(words, _)| rest.iter().any(|token| token.is(words))).map_or(Way::Down, |pair| pair.1);
    let noise = |token: &Token| {
        token.is("down up left right through in within inside of page all way further")
            || token.class == Class::Punctuation
    };
    let (within, until) = match (around(rest, "until till").next_back(), around(rest, "to").next_back()) {
        (Some(found), _) => found,
        (_, Some((before, after))) if matches!(way, Way::Top | Way::Bottom) => {
            (around(after, "of").next_back().map_or(before, |pair| pair.1), &rest[..0])
        }
        (_, Some(found)) => found,
        _ => (rest, &rest[..0]),
    };
    let until = trim(until, |token| {
        token.is("i can see find reach is are appears appear visible shown shows up loaded loads comes into view")
    });
    let within = trim(within, |token| noise(token) || token.is("the"));
    Command::Scroll { way, within: Description::new(within), until: Description::new(until) }
}

fn tab(rest: &[Token]) -> Option<Tab> {
    let words = trim(rest, |token| token.is("the that to . browser"));
    let [which @ .., noun] = words else { return None };
    let all = |words: &str| !which.is_empty() && which.iter().all(|token| token.is(words) || token.is("browser"));
    match () {
        () if !noun.is("tab window popup pop-up") => None,
        () if all("new newly opened newest latest other popup pop-up") || (which.is_empty() && noun.is("window")) => {
            Some(Tab::Newest)
        }
        () if all("original main initial") || (all("first") && noun.is("window")) => Some(Tab::First),
        () if all("previous") => Some(Tab::Previous),
        () => None,
    }
}

fn is_dialog(rest: &[Token]) -> bool {
    let phrase = Phrase::new(rest);
    (phrase.is(Kind::Dialog) || phrase.noun.iter().any(|noun| noun.is("alert warning"))) && phrase.quoted.is_empty()
}

impl Command {
    /// Reads the tokens from the verb on.
    pub fn parse(tokens: &[Token]) -> Option<Self> {
        let tokens = trim(tokens, |token| token.is(". !"));
        let whole = spell(trim(tokens, |token| token.is("again"))).to_lowercase();
        if let Some(verb) = tokens.first().filter(|verb| ["go", "navig"].contains(&verb.stem.as_str())) {
            let only = |way: &str| {
                tokens[1..].iter().any(|token| token.is(way))
                    && tokens[1..]
                        .iter()
                        .all(|token| token.is(way) || token.is("a one to the previous page in browser history again"))
            };
            match () {
                () if only("back")
                    || whole.ends_with("to the previous page") && verb.stem == "go" && only("previous") =>
                {
                    return Some(Self::Go(History::Back));
                }
                () if only("forward") => return Some(Self::Go(History::Forward)),
                () => {}
            }
        }
        if whole.contains("browser") && whole.contains("back") && whole.ends_with("button") {
            return Some(Self::Go(History::Back));
        }
        if let Some(command) = super::idiom::command(tokens) {
            return Some(command);
        }
        let (name, length) = Self::verb(tokens)?;
        let full = &tokens[length..];
        let rest = without_purpose(full);
        let point =
            |gesture| (!rest.is_empty()).then(|| Self::Point(gesture, Description::new(skip(rest, "on over at upon"))));
        let toggle = |on| (!rest.is_empty()).then(|| Self::Toggle(on, Description::new(rest)));
        match name {
            "verb.click" if rest.first().is_some_and(|first| first.is("outside away elsewhere")) => {
                Some(Self::ClickOutside)
            }
            "verb.click" if tokens[0].stem != "click" => press(rest).or_else(|| point(Gesture::Click)),
            "verb.click" => point(Gesture::Click),
            "verb.double" => point(Gesture::Double),
            "verb.right" => point(Gesture::Right),
            "verb.hover" => point(Gesture::Hover),
            "verb.focus" => point(Gesture::Focus),
            // A row is expanded by a control of its own.
            "verb.expand"
                if rest.iter().any(|token| token.is("row")) && !rest.iter().any(|token| token.is("in on")) =>
            {
                let control = [&tokens[..length], &super::tokenize("in"), rest].concat();
                Some(Self::Point(Gesture::Expand, Description::new(&control)))
            }
            "verb.expand" => point(Gesture::Expand),
            "verb.collapse" => point(Gesture::Collapse),
            "verb.check" if rest.first().is_some_and(|first| first.is("out in")) => None,
            "verb.check" => toggle(Some(true)),
            "verb.uncheck" => toggle(Some(false)),
            "verb.toggle" => match rest.split_last() {
                Some((last, what)) if last.is("on off") => {
                    Some(Self::Toggle(Some(last.is("on")), Description::new(what)))
                }
                _ => toggle(None),
            },
            "verb.type" => fill(full, false),
            "verb.fill" => fill(full, true),
            "verb.clear" => Some(Self::Fill(vec![(Description::new(rest), Value::Quoted(String::new()))])),
            "verb.choose" if rest.iter().any(|token| token.is("file")) && rest.iter().any(is_path) => upload(full),
            "verb.choose" => Some(choose(rest)),
            "verb.upload" => upload(full),
            "verb.drag" => match around(full, "to onto into on over above below before after").next_back()? {
                (what, _) if what.iter().any(|token| token.is("slider")) => fill(full, true),
                (what, _) if tokens[0].stem == "drop" && what.iter().any(|token| token.text.contains('/')) => {
                    upload(full)
                }
                (what, to) => {
                    let what = around(what, "from and").next_back().map_or(what, |pair| pair.0);
                    Some(Self::Drag { what: Description::new(what), to: Description::new(to) })
                }
            },
            "verb.scroll" => Some(scroll(full)),
            "verb.open" => tab(rest)
                .map(Self::SwitchTab)
                .or_else(|| (!rest.is_empty()).then(|| Self::Open(Description::new(rest)))),
            "verb.reload" => rest
                .iter()
                .all(|token| token.is("the this page browser window current again"))
                .then_some(Self::Go(History::Reload)),
            "verb.remember" => {
                let (what, name) = around(full, "as").next().unwrap_or((full, full));
                let keeps_a_record = ["save", "record", "store", "keep", "copi"].contains(&tokens[0].stem.as_str());
                let named = what.len() < full.len();
                let name = spell(trim(name, |token| list("article").has(token) || token.is(". shown displayed")));
                (!what.is_empty() && !name.is_empty() && (named || !keeps_a_record))
                    .then(|| Self::Remember { what: Description::new(what), name })
            }
            "verb.wait" => Some(Self::Wait),
            "verb.find" => Some(Self::Find(Description::new(rest))),
            "verb.dismiss"
                if tab(rest).is_some()
                    || whole.ends_with("close the tab")
                    || whole.ends_with("this tab")
                    || whole.ends_with("current tab") =>
            {
                Some(Self::CloseTab)
            }
            "verb.accept" | "verb.dismiss" | "verb.answer" => {
                let (dialog, text) = around(rest, "with").next().unwrap_or((rest, &[]));
                let text = Value::read(text).filter(|_| !text.is_empty()).map(|read| read.0);
                let confirms = tokens[0].stem == "confirm" && !dialog.iter().any(Token::is_quoted) && dialog.len() <= 2;
                (is_dialog(dialog) || dialog.is_empty() && name != "verb.answer" || confirms)
                    .then_some(Self::Answer { accept: name != "verb.dismiss", text })
            }
            _ => None,
        }
    }

    /// The list that has the longest verb with which these tokens start, and that verb's length.
    pub fn verb(tokens: &[Token]) -> Option<(&'static str, usize)> {
        const VERBS: [&str; 26] = [
            "verb.click",
            "verb.double",
            "verb.right",
            "verb.hover",
            "verb.focus",
            "verb.check",
            "verb.uncheck",
            "verb.toggle",
            "verb.type",
            "verb.fill",
            "verb.clear",
            "verb.choose",
            "verb.upload",
            "verb.drag",
            "verb.scroll",
            "verb.open",
            "verb.expand",
            "verb.collapse",
            "verb.remember",
            "verb.wait",
            "verb.find",
            "verb.accept",
            "verb.dismiss",
            "verb.answer",
            "verb.reload",
            "deed.sign-in",
        ];
        let found =
            VERBS.into_iter().filter_map(|name| Some((name, list(name).starts(tokens)?))).max_by_key(|found| found.1);
        // "switch the lights off"
        let parted = tokens.first().is_some_and(|verb| ["switch", "turn"].contains(&verb.stem.as_str()))
            && tokens.last().is_some_and(|last| last.is("on off"));
        found.or(parted.then_some(("verb.toggle", 1)))
    }
}

impl Description {
    /// "A, B and C" as three descriptions. A closing noun, as in "the A and B boxes", stays with the last.
    pub fn items(&self) -> Vec<Description> {
        items(&self.0).into_iter().map(Description::new).collect()
    }
}

/// Whether a clause says yes or no, if it would answer an open dialog: "agree to discard it", "answer No".
pub(crate) fn reply(tokens: &[Token]) -> Option<bool> {
    let (verb, rest) = tokens.split_first()?;
    let is = |words: &str| rest.first().is_some_and(|first| words.split(' ').any(|word| word == first.low));
    match verb.stem.as_str() {
        "answer" | "say" | "repli" | "respond" if is("yes ok") => Some(true),
        "answer" | "say" | "repli" | "respond" if is("no cancel") => Some(false),
        "dismiss" | "declin" | "refus" => Some(false),
        _ => list("verb.accept").starts(tokens).map(|_| true),
    }
}
