//! Claims against sketches of ordinary pages. Each text file here has these parts, with one claim to a line.
//!
//! - `[page]`, and `[before]` for the page before the last action.
//! - `[true]`: these must hold with no model.
//! - `[false]`: these must never hold, even if a judge would say yes.
//! - `[for a judge]`: these are false too, and must not hold without one.
//! - `[broken]`: `claim | old | new`. The claim's checks must fail once the sketch has `new` in the place of `old`.

use super::*;
use crate::page::{Activity, CheckContext, Memory, sketch::sketch};

struct Scene(String);

impl Scene {
    fn read(name: &str) -> Self {
        let path = format!("{}/src/agent/grammar/claim/tests/{name}.txt", env!("CARGO_MANIFEST_DIR"));
        Self(std::fs::read_to_string(path).unwrap())
    }

    fn part(&self, name: &str) -> &str {
        let rest = self.0.split_once(&format!("[{name}]\n")).map_or("", |parts| parts.1);
        rest.split("\n\n").next().unwrap_or_default()
    }

    fn compile(&self, text: &str, table: &[&[&str]]) -> Draft {
        let (page, memory) = (sketch(self.part("page")), Memory::default());
        let before = Some(self.part("before")).filter(|source| !source.is_empty()).map(sketch);
        let context = Context { said: text.into(), before, ..Context::default() };
        let rows = table.iter().map(|row| row.iter().map(|cell| cell.to_string()).collect()).collect();
        let step = Step { kind: StepKind::Outcome, table: (!table.is_empty()).then_some(rows), ..Step::default() };
        let view = View::new(&page, &context, &memory);
        Draft::all(Claim::split(&tokenize(text)).iter().map(|part| {
            let claim = &Claim::parse(part);
            ClaimContext { view: &view, page: &page, claim, step: &step, passing: &[], address: &|_| None, panel: None }
                .compile()
        }))
    }

    /// Why the audit would refuse these checks, if it would and has no tighter ones to offer.
    fn refusal(&self, claim: &str, checks: &[Expect]) -> Option<String> {
        use crate::{
            decide::{Audit, Said},
            project::suite::StepKind,
        };
        let (page, before, memory) =
            (&sketch(self.part("page")), std::rc::Rc::new(sketch(self.part("before"))), &Memory::default());
        let past = crate::page::Past {
            before: Some(&*before).filter(|it| it.nodes.len() > 1),
            may_ask_to_sign_in: true,
            ..Default::default()
        };
        let (activity, base_url) = (&Activity::default(), &"http://app.test".parse().unwrap());
        let (said, history) = (&Said::new(StepKind::Outcome, claim, None, None), std::slice::from_ref(&before));
        let audit =
            Audit { said, earlier: &[], next: None, addresses: &[], people: &[], memory, history, may_rename: false };
        let checks: Vec<Check> = checks.iter().cloned().map(Check::from).collect();
        let ruling =
            audit.checks(&checks, &[], &CheckContext { page, memory, activity, base_url, app_state: None, past });
        ruling.err().filter(|refusal| refusal.instead.is_none()).map(|refusal| refusal.why)
    }

    /// Each claim that is not as its part says, with what became of it.
    fn faults(&self) -> Vec<String> {
        let page = self.part("page");
        let mut faults = Vec::new();
        for part in ["true", "false", "for a judge", "broken"] {
            for line in self.part(part).lines() {
                let fields: Vec<&str> = line.split('|').map(str::trim).collect();
                let draft = self.compile(fields[0], &[]);
                let is_right = match (&draft, &fields[1..]) {
                    (Draft::Doubtful(_), _) if part == "for a judge" => true,
                    (Draft::Doubtful(excerpts), _) => {
                        part == "false" && !excerpts.iter().any(|it| hold(&it.checks, page))
                    }
                    (_, [old, new]) => {
                        let broken = page.replacen(old, new, 1).replace(" \n", "\n");
                        holds(&draft, page) && !holds(&draft, &broken)
                    }
                    _ => holds(&draft, page) == (part == "true"),
                };
                faults.extend((!is_right).then(|| format!("[{part}] {line}\n    {}", summary(&draft))));
                if let ("true", Draft::Checks(checks)) = (part, &draft) {
                    faults.extend(
                        self.refusal(line, checks)
                            .map(|why| format!("[audit] {line}\n    {}\n    {why}", summary(&draft))),
                    );
                }
            }
        }
        faults
    }
}

fn hold(checks: &[Expect], source: &str) -> bool {
    let facts = CheckContext {
        page: &sketch(source),
        memory: &Memory::default(),
        activity: &Activity::default(),
        base_url: &"http://app.test".parse().unwrap(),
        app_state: None,
        past: crate::page::Past { may_ask_to_sign_in: true, ..Default::default() },
    };
    checks.iter().all(|check| facts.holds(check).is_ok())
}

fn holds(draft: &Draft, source: &str) -> bool {
    matches!(draft, Draft::Checks(checks) if hold(checks, source))
}

fn summary(draft: &Draft) -> String {
    match draft {
        Draft::Checks(checks) => checks.iter().map(Expect::to_string).collect::<Vec<_>>().join("; "),
        Draft::Doubtful(excerpts) => format!("for a judge: {}", excerpts[0].text),
        Draft::Untrue(why) | Draft::Unclear(why) => format!("no check: {why}"),
    }
}

fn assert_right(name: &str) {
    let scene = Scene::read(name);
    let faults = scene.faults();
    assert!(!scene.part("true").is_empty() && !scene.part("false").is_empty());
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn claims_about_a_catalogue() {
    assert_right("catalogue");
}

#[test]
fn claims_about_an_admin_table() {
    assert_right("admin");
}

#[test]
fn claims_about_cards_on_a_board() {
    assert_right("board");
}

#[test]
fn claims_about_one_record() {
    assert_right("detail");
}

#[test]
fn claims_about_what_has_gone() {
    assert_right("leaving");
}

#[test]
fn claims_about_a_basket() {
    assert_right("basket");
}

#[test]
fn claims_about_a_wiki_page() {
    assert_right("wiki");
}

#[test]
fn claims_about_a_record_with_a_history() {
    assert_right("history");
}

#[test]
fn claims_about_a_filtered_list() {
    assert_right("filtered");
}

#[test]
fn claims_about_a_form_that_complains() {
    assert_right("form");
}

#[test]
fn claims_about_search_results_and_a_dialog() {
    assert_right("tickets");
}

#[test]
fn a_data_table_is_read_by_column() {
    let scene = Scene::read("catalogue");
    let is_true = |text, table: &[&[&str]]| holds(&scene.compile(text, table), scene.part("page"));
    let rows: [&[&str]; 3] = [&["Name", "Stock"], &["Assam", "4"], &["Earl Grey", "7"]];
    assert!(is_true("the table includes:", &rows));
    assert!(!is_true("the table shows exactly:", &rows));
    assert!(!is_true("the table includes:", &[&["Name", "Stock"], &["Earl Grey", "4"]]));
}

#[test]
fn a_row_that_is_missing_is_not_taken_for_a_header() {
    let scene = Scene::read("board");
    let is_true = |table: &[&[&str]]| holds(&scene.compile(r#"the "To do" column lists:"#, table), scene.part("page"));
    assert!(is_true(&[&["Title", "Rating"], &["Fix the gate", "Low"]]));
    assert!(!is_true(&[&["Prune roses", "Medium"], &["Fix the gate", "Low"]]));
}
