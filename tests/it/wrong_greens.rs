//! Apps that break quietly after a scenario was recorded, in this format or in the first.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use axum::{
    Router,
    http::{Method, StatusCode, Uri},
    response::{Html, IntoResponse},
};
use regex::Regex;

use crate::support::{Project, Server};

const POST: &str = "<script>const post = (path, body) => fetch(path, { method: 'POST', body })</script>";
const RECORDING: &str = "recordings/a/1.yaml";

/// A page and the answer to every write, with its status. `<<this||that>>` is "that" once the app is broken.
struct App {
    project: Project,
    broken: Arc<AtomicBool>,
    _server: Server,
}

impl App {
    fn recorded(page: &'static str, answer: &'static str, steps: &str) -> Self {
        let broken = Arc::new(AtomicBool::new(false));
        let is_broken = broken.clone();
        let serve = async move |method: Method, uri: Uri| {
            let side = if is_broken.load(Ordering::Relaxed) { "$2" } else { "$1" };
            let edition = |text| Regex::new(r"(?s)<<(.*?)\|\|(.*?)>>").unwrap().replace_all(text, side).into_owned();
            if method == Method::GET || uri.path() == "/track" {
                return Html(format!("<!doctype html><link rel=icon href=data:,>{POST}{}", edition(page)))
                    .into_response();
            }
            let answer = edition(answer);
            (
                StatusCode::from_bytes(&answer.as_bytes()[..3]).unwrap(),
                [("content-type", "application/json")],
                answer[3..].to_owned(),
            )
                .into_response()
        };
        let server = Server::start(Router::new().fallback(serve));
        let project = Project::at(&server.url, "deciders: { embedded: { enabled: false } }\ntimeouts: { step: 1s }");
        project.write("features/a.feature", &format!("Feature: A\nScenario: 1\n{steps}\n"));
        project.retake("record --allow-repeat").exits(0);
        project.retake("replay").exits(0);
        Self { project, broken, _server: server }
    }

    fn breaks(&self, why: &str) -> &Project {
        self.broken.store(true, Ordering::Relaxed);
        self.project.retake("replay").exits(1).says(why);
        &self.project
    }

    /// The same with what the first format would have held.
    fn breaks_in_both_formats(&self, why: &str) {
        let project = self.breaks(why);
        let first = Regex::new(r"(?m)^ +(anchor|earlier): .*\n")
            .unwrap()
            .replace_all(&project.read(RECORDING), "")
            .replace("format: 2", "format: 1");
        project.write(RECORDING, &first).retake("replay").exits(1);
        self.broken.store(false, Ordering::Relaxed);
        project.retake("replay").exits(0);
    }
}

const SAVING: &str = "When I click \"Save\"\nThen I see \"Saved\"";

#[test]
fn no_other_request_stands_in_for_a_write() {
    let page =
        "<button onclick=\"post('/track'); <<post('/plans')||>>; out.textContent = 'Saved'\">Save</button><p id=out>";
    let app = App::recorded(page, "200", SAVING);
    assert!(app.project.read(RECORDING).contains("sends: POST /plans\n"));
    app.breaks_in_both_formats("no longer writes");
}

#[test]
fn a_write_that_is_refused_with_200_fails_and_does_not_record() {
    let page = "<button onclick=\"out.textContent = 'Saved'; post('/plans')\">Save</button><p id=out>";
    let app = App::recorded(page, r#"200{"ok": <<true||false>>}"#, SAVING);
    app.breaks("turned down").retake("record --force --allow-repeat").exits(1).says("turned the write down");
    app.breaks_in_both_formats("turned down");
}

#[test]
fn a_refusal_that_the_scenario_claims_must_recur() {
    let page = "<button onclick=\"post('/plans').then(() => out.textContent = 'Plans')\">Save</button><p id=out>";
    let app = App::recorded(page, "<<403||200>>", "When I click \"Save\"\nThen I see \"Plans\"");
    assert!(app.project.read(RECORDING).contains("tries: POST /plans"));
    app.breaks("the app accepts");
}

#[test]
fn a_red_figure_is_no_refusal() {
    let page = "<table id=sums></table><button onclick=\"post('/plans').then(() => sums.innerHTML = '<tr><td>Bob<td class=negative>-30.00<td class=danger>Payment overdue')\">Save</button>";
    let app = App::recorded(page, "200", "When I click \"Save\"\nThen I see \"Bob\"");
    assert!(app.project.read(RECORDING).contains("sends: POST /plans"));
}

#[test]
fn words_that_stood_there_before_are_not_what_one_is_told() {
    let page = "<ol><li>Received</ol><main id=out><button onclick=\"<<out.innerHTML = '<h2>Received</h2>'||>>\">Go</button></main>";
    App::recorded(page, "200", "When I click \"Go\"\nThen I am told \"Received\"").breaks("heading");
}

#[test]
fn a_write_that_has_moved_is_proposed_with_a_caution() {
    let page =
        "<button onclick=\"post('<<||/api/v2>>/plans').then(() => out.textContent = 'Saved')\">Save</button><p id=out>";
    App::recorded(page, "200", SAVING)
        .breaks("no longer writes")
        .retake("heal --allow-repeat")
        .exits(0)
        .says("other writes");
}

#[test]
fn a_search_that_has_gone_from_post_to_get_is_proposed() {
    let page = "<label>Query <input id=q></label><p id=out></p><button onclick=\"<<post('/find', q.value)||fetch('/find?q=' + q.value)>>.then(() => out.textContent = '3 hits')\">Find</button>";
    let app =
        App::recorded(page, "200", "When I type \"fern\" into \"Query\"\nAnd I click \"Find\"\nThen I see \"3 hits\"");
    app.breaks("no longer writes").retake("heal --allow-repeat").exits(0).says("other writes");
}

#[test]
fn a_field_that_the_page_wipes_is_not_typed_again() {
    let page = "<label>Name <input onblur=\"\" oninput=\"<<||setTimeout(() => value = '', 20)>>\"></label><button onclick=\"out.textContent = 'Saved'\">Save</button><p id=out>";
    App::recorded(page, "200", &format!("When I type \"Ada\" into \"Name\"\n{SAVING}")).breaks_in_both_formats("Name");
}

#[test]
fn an_error_that_comes_late_ends_an_absence() {
    let page = "<h1>Plans</h1><button onclick=\"<<||setTimeout(() => out.textContent = 'Failed', 4000)>>\">Save</button><p id=out>";
    App::recorded(page, "200", "When I click \"Save\"\nThen I do not see \"Failed\"")
        .breaks_in_both_formats("a moment later");
}

#[test]
fn a_confirmation_may_fade_but_not_give_way_to_an_error() {
    let page = "<button onclick=\"out.textContent = 'Saved'; setTimeout(() => out.textContent = '<<||Sorry, that failed>>', 4000)\">Save</button><p id=out>";
    App::recorded(page, "200", SAVING).breaks_in_both_formats("a moment later");
}

#[test]
fn a_text_must_outlast_a_slow_timer_from_the_pages_load() {
    let page = "<p id=out>Saved</p><button>Save</button><script>setTimeout(() => out.textContent = '<<Saved||Lost>>', 1400)</script>";
    for steps in ["Then I see \"Saved\"", "Then I see \"Saved\"\nWhen I click \"Save\""] {
        App::recorded(page, "200", steps).breaks("\"Saved\" is not shown");
    }
}

#[test]
fn an_input_comes_after_what_a_slow_timer_from_the_pages_load_does() {
    let page = "<p id=out></p><button id=go>Save</button>
        <script>setTimeout(() => go.onclick = () => out.append('<<Saved||Lost>>'), 1400)</script>";
    App::recorded(page, "200", "When I click \"Save\"\nThen I see \"Saved\"").breaks("\"Saved\" is not shown");
}

#[test]
fn a_huge_page_is_read_in_part_without_losing_a_word_or_a_row() {
    let page = "<p id=out></p><ul id=list></ul><script>
        const words = Array(60).fill('<span>and </span>');
        words.splice(30, 0, '<span><<now||not>> </span><span>really </span><span>saved </span>');
        out.innerHTML = words.join('');
        list.innerHTML = Array.from({ length: 1600 }, (_, n) => `<li>Parcel <b>${n}</b>`).join('');
        </script>";
    App::recorded(page, "200", "Then I see \"Parcel 800\"\nAnd I see \"saved\"").breaks("\"saved\" is not shown");
}

#[test]
fn an_absence_needs_its_page_and_its_name() {
    let page = "<<<h1>Plans</h1>||<h1>Sign in</h1><input aria-label=Password type=password><button>Sign in</button> >>";
    App::recorded(page, "200", "Then I do not see \"Overdue\"")
        .breaks_in_both_formats("not the page that was recorded");
    let page = "<h1>Plans</h1><p id=plan><<Spring||Vernal>></p><button onclick=\"<<plan.remove()||>>\">Hide</button>";
    App::recorded(page, "200", "When I click \"Hide\"\nThen I do not see \"Spring\"").breaks("may have been renamed");
}

#[test]
fn check_fails_while_a_rename_has_blinded_an_absence() {
    let page = "<h1>Plans</h1><button onclick=\"out.textContent = 'Saved'\"><<Save||Store>></button><p id=out>";
    let app = App::recorded(page, "200", SAVING);
    let feature = |name| format!("Feature: B\nScenario: 2\nWhen I open \"/\"\nThen I do not see \"{name} all\"\n");
    app.project.write("features/b.feature", &feature("Save")).retake("record").exits(0);
    let project = app.breaks("no button \"Save\"");
    project.retake("heal").exits(0);
    project.retake("approve --all").exits(0);
    project.retake("check").exits(1).says("always true");
    project.write("features/b.feature", &feature("Store")).retake("record").exits(0);
    project.retake("check").exits(0);
}

#[test]
fn slips_in_files_are_named_or_forgiven() {
    let app = App::recorded("<button>Save all</button>", "200", "When I click \"Save all\"");
    let project = &app.project;
    let feature = project.read("features/a.feature");
    project.write("features/a.feature", &feature.replace("I click", "I\u{a0}click")).retake("replay").exits(0);
    project.write("recordings/a/.retake-x.tmp", "half").retake("prune").exits(0);
    assert!(!project.path("recordings/a/.retake-x.tmp").exists());
    project
        .write("features/a.feature", &feature.replace("When", "Wen"))
        .retake("replay")
        .exits(2)
        .says("start a step with `When `");
}
