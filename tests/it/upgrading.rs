//! Healing across the kinds of change that a new release of an app brings, all at once and with no `state`.

use std::sync::{Arc, Mutex};

use axum::{
    Router,
    extract::State,
    http::{Method, Uri},
    response::Html,
};

use crate::support::{Project, Server};

const FEATURE: &str = r#"Feature: Plants
  Scenario: Potting
    When I fill in "Species" with "Ivy"
    And I fill in "Spot" with "Porch"
    And I click "Save"
    Then I am told that the plant was saved
    And there are 2 plants
    When I click the trash icon next to "Fern"
    And I click "Water"
    And I click "Journal"
    Then I see "Nothing noted"
"#;

/// Each request that the app was sent, and the release that it serves.
type App = Arc<Mutex<(Vec<String>, &'static str)>>;

async fn page(State(app): State<App>, method: Method, uri: Uri, body: String) -> Html<&'static str> {
    let (sent, release) = &mut *app.lock().unwrap();
    match (method, uri.path()) {
        (Method::GET, "/log") => return Html("<p>Nothing noted</p>"),
        (Method::GET, _) => {}
        (_, "/reset") => sent.clear(),
        (_, path) => sent.push(format!("{path} {body}")),
    }
    Html(release)
}

#[test]
fn a_redesign_heals_into_the_same_deeds() {
    let app: App = Arc::new(Mutex::new((Vec::new(), include_str!("../pages/plants-1.html"))));
    let server = Server::start(Router::new().fallback(page).with_state(app.clone()));
    let config = "reset: { post: /reset }\ntimeouts: { step: 2s }\ndeciders: { embedded: { enabled: false } }";
    let project = Project::at(&server.url, config);
    project.write("features/plants.feature", FEATURE).retake("record").exits(0);
    assert_eq!(app.lock().unwrap().0, ["/plants species=Ivy&spot=Porch", "/drop Fern", "/water "]);

    app.lock().unwrap().1 = include_str!("../pages/plants-2.html");
    project.retake("heal").exits(0);
    let review = project.retake("review --list").exits(0);
    review.says("closes a dialog").says("sent as spot").says("to /log").says("other writes").says("other records");
    project.retake("approve --all").exits(0);
    project.retake("replay").exits(0);
    assert_eq!(app.lock().unwrap().0, ["/api/v2/plants species=Ivy&spot=Porch", "/api/v2/drop Fern", "/api/v2/water "]);
}
