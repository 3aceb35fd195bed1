use super::*;
use crate::page::driver::RequestKind;

#[test]
fn brief_settling_waits_for_requests_and_what_they_start() {
    on("timing.html", async |page| {
        page.shows("Hydrated").await;
        for name in ["Fetch twice", "Old request", "Load code", "Yield"] {
            page.click(name).await;
            page.shows(&format!("{name} done")).await;
        }
    });
}

#[test]
fn full_settling_waits_for_short_timers_but_not_for_polls_or_long_ones() {
    on("timing.html", async |page| {
        page.click("Debounce").await;
        page.0.settle(WaitUntil::Full).await.unwrap();
        page.shows("Debounce done").await;
        // Both a poll and an interval are still running, and a long timer is set.
        page.0.settle(WaitUntil::Full).await.unwrap();
        assert_eq!(page.value("__retake.settle('full', 5000)").await["waited"], serde_json::json!([]));
    });
}

#[test]
fn no_navigation_is_missed() {
    on("timing.html", async |page| {
        for name in ["Link", "Post", "Script", "After a request", "Refresh"] {
            page.click(name).await;
            assert_eq!(page.text().await, "Arrived", "{name}");
            page.send(Input::Back).await;
        }
        page.act("Query", |node| Input::Press { node: Some(node), key: "Enter".into() }).await;
        assert_eq!(page.text().await, "Arrived");
        page.send(Input::Back).await;
        page.send(Input::Forward).await;
        page.send(Input::Reload).await;
        assert_eq!((page.text().await, page.look().await.status), ("Arrived".into(), Some(200)));
    });
}

#[test]
fn a_toast_is_remembered_until_the_next_input_if_it_could_be_seen() {
    on("timing.html", async |page| {
        page.click("Toast").await;
        page.0.settle(WaitUntil::Full).await.unwrap();
        let after = page.look().await;
        assert!(!after.text(0).contains("Not kept"));
        assert_eq!(after.flashes, ["Not kept"]);
        page.send(Input::ClickOutside).await;
        assert_eq!(page.look().await.flashes, [""; 0]);
    });
}

#[test]
pub(super) fn requests_are_logged_with_their_input_body_and_hops() {
    on("timing.html", async |page| {
        page.click("Send").await;
        let activity = page.0.activity().await;
        let posts: Vec<_> = activity.requests.iter().filter(|request| request.method == "POST").collect();
        let seen: Vec<_> = posts.iter().map(|post| (post.input, post.kind, post.status)).collect();
        assert_eq!(seen, [303, 200, 200].map(|status| (2, RequestKind::Fetch, Some(status))));
        for post in &posts[..2] {
            assert!(post.body.as_ref().unwrap().contains("name=\"colour\"\r\n\r\nteal"), "{post:?}");
        }
        assert_eq!(posts[2].response.as_deref(), Some("refused"));
        assert_eq!(activity.console_errors, ["half \u{fffd}"]);
        assert_eq!(activity.exceptions, ["Error: late"]);
    });
}

#[test]
fn a_missing_page_has_a_status_and_a_closed_port_is_unreachable() {
    on("absent.html", async |page| {
        assert_eq!(page.look().await.status, Some(404));
        let unheard = tokio::net::TcpSocket::new_v4().unwrap();
        unheard.bind("127.0.0.1:0".parse().unwrap()).unwrap();
        let fault = page.0.perform(&Input::Goto(format!("http://{}/", unheard.local_addr().unwrap()))).await;
        assert!(matches!(fault, Err(DriverError::Unreachable { .. })), "{fault:?}");
    });
}
