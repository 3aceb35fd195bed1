use super::*;
use crate::page::Tab;

#[test]
pub(super) fn frames_of_any_origin_are_read_and_used() {
    on("frames.html", async |page| {
        for name in ["near", "far", "deep"] {
            page.fill(&format!("Word {name}"), "abc").await;
            page.click(&format!("Send {name}")).await;
            page.shows(&format!("{name} got abc")).await;
        }
        page.shows("No scripts here").await;
        page.click("Written").await;
        page.shows("Written and clicked").await;
        page.value("document.querySelector('#veil').hidden = false").await;
        assert_eq!(page.refusal("Send far", click).await, DriverError::NotReady("is covered by <div#veil>".into()));
    });
}

#[test]
pub(super) fn native_dialogs_are_answered_like_any_other() {
    on("windows.html", async |page| {
        page.click("Ask").await;
        assert_eq!(page.text().await, "Sure?");
        page.click("Cancel").await;
        page.fill("Who?", "Kim").await;
        page.click("OK").await;
        assert_eq!(page.notes().await, "false, Kim");
        assert_eq!(page.0.activity().await.alerts, [(5, "Thanks".to_owned())]);
        page.click("Leave").await;
        assert!(page.0.activity().await.leaving);
        page.click("OK").await;
        assert_eq!(page.text().await, "Left");
    });
}

#[test]
fn a_new_tab_is_followed_until_it_closes() {
    on("windows.html", async |page| {
        page.click("New tab").await;
        assert_eq!(page.text().await, "Second");
        page.send(Input::SwitchTab(Tab::First)).await;
        page.click("Pop up").await;
        assert_eq!(page.0.activity().await.tabs, 3);
        page.click("Close me").await;
        while page.0.activity().await.tabs == 3 {
            page.0.changed(PATIENCE).await;
        }
        page.shows("Pop up").await;
        page.send(Input::SwitchTab(Tab::Newest)).await;
        page.send(Input::CloseTab).await;
        page.shows("Pop up").await;
    });
}

pub(super) async fn moves_files(page: &Page) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("list.csv");
    std::fs::write(&file, "é,1").unwrap();
    for name in ["Plain file", "Browse", "Drop here"] {
        page.act(name, |node| Input::Upload { node, files: vec![file.clone()] }).await;
        assert_eq!(page.notes().await, "list.csv text/csv é,1", "{name}");
    }
    for (index, name) in ["Download", "Download in a tab"].into_iter().enumerate() {
        page.click(name).await;
        let started = Instant::now();
        while !page.0.activity().await.downloads.get(index).is_some_and(|download| download.complete) {
            assert!(started.elapsed() < PATIENCE, "{name}");
            page.0.changed(PATIENCE).await;
        }
        let activity = page.0.activity().await;
        assert_eq!((activity.downloads[index].name.as_str(), activity.tabs), ("report.csv", 1));
        assert_eq!(std::fs::read_to_string(activity.downloads[index].path.as_ref().unwrap()).unwrap(), "a,b\n");
    }
}

#[test]
fn files_go_up_and_come_down() {
    on("windows.html", moves_files);
}

#[test]
fn the_page_stays_within_its_origins() {
    RUNTIME.block_on(async {
        let browser = shared();
        let page =
            Page::open(&browser, &Opening { origins: vec![url("")], ..Opening::default() }, "windows.html").await;
        page.click("Away").await;
        page.click("Away in a tab").await;
        let redirected = page.0.perform(&Input::Goto(url(&format!("redirect?to={}", foreign("headers"))))).await;
        assert!(matches!(redirected, Err(DriverError::Failed(_))), "{redirected:?}");
        let activity = page.0.activity().await;
        assert_eq!((activity.blocked, activity.tabs), (vec![foreign("headers"); 3], 1));
        assert_eq!(page.look().await.url, url("windows.html"));
    });
}

#[test]
fn a_session_carries_over_once_and_only_when_asked() {
    RUNTIME.block_on(async {
        let browser = shared();
        let held = "document.cookie + ' ' + localStorage.token";
        let first = Page::open(&browser, &Opening::default(), "windows.html").await;
        first.value("document.cookie = 'id=1'; localStorage.token = 't'").await;
        let opening = Opening { session: Some(first.0.session().await.unwrap()), ..Opening::default() };
        let second = Page::open(&browser, &opening, "windows.html").await;
        assert_eq!(second.value(held).await, "id=1 t");
        second.value("localStorage.clear()").await;
        second.send(Input::Reload).await;
        assert_eq!(second.value(held).await, "id=1 undefined");
        assert_eq!(Page::open(&browser, &Opening::default(), "windows.html").await.value(held).await, " undefined");
    });
}

#[test]
fn workers_run() {
    on("windows.html", async |page| {
        let worker = "new Worker(URL.createObjectURL(new Blob(['postMessage(7)'])))";
        assert_eq!(
            page.value(&format!("new Promise(done => {worker}.onmessage = event => done(event.data))")).await,
            7
        );
        let register = "navigator.serviceWorker.register('/slow?ms=0&type=text/javascript')";
        assert_eq!(page.value(&format!("{register}.then(() => navigator.serviceWorker.ready).then(() => 8)")).await, 8);
        page.send(Input::Reload).await;
        page.click("Ask").await;
        assert_eq!(page.text().await, "Sure?");
    });
}
