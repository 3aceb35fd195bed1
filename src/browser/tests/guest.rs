use serde_json::json;

use super::{
    super::{
        connection::{BROWSER, Connection, Fields, Listener, Message},
        remote,
    },
    *,
};

#[derive(Default)]
struct Attached(Mutex<Vec<String>>);

impl Listener for Attached {
    fn hear(&self, _: &Connection, event: &Message) {
        if event.method == "Target.attachedToTarget" {
            self.0.lock().unwrap().push(event.params["targetInfo"].text("targetId").into());
        }
    }

    fn closed(&self) {}
}

#[test]
fn a_guest_sees_one_context_and_only_while_it_is_let_in() {
    RUNTIME.block_on(async {
        NAME.set(Name::Chromium);
        let browser = shared();
        let page = Page::open(&browser, &Opening::default(), "windows.html").await;
        let other = Page::open(&browser, &Opening::default(), "headers").await;
        let (ours, theirs) = (page.0.devtools().await.unwrap(), other.0.devtools().await.unwrap());
        let attached = Arc::new(Attached::default());
        assert!(remote::socket(&format!("{}x", ours.url), attached.clone()).await.is_err());
        let guest = remote::socket(&ours.url, attached.clone()).await.unwrap();
        let all = json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true });
        guest.call(BROWSER, "Target.setAutoAttach", all).await.unwrap();
        assert_eq!(*attached.0.lock().unwrap(), [ours.target.as_str()]);
        for method in ["Target.attachToTarget", "Target.closeTarget", "Browser.close"] {
            assert!(guest.call(BROWSER, method, json!({ "targetId": theirs.target })).await.is_err(), "{method}");
        }
        drop(ours);
        assert!(guest.call(BROWSER, "Browser.getVersion", json!({})).await.is_err());
        other.shows("user-agent").await;
    });
}

const PLAYWRIGHT: &str = "(async () => {
    const [url, target] = process.argv.slice(1);
    const [context] = (await require('playwright-core').chromium.connectOverCDP(url)).contexts();
    const [page, ...others] = context.pages();
    const { targetInfo } = await (await context.newCDPSession(page)).send('Target.getTargetInfo');
    page.on('dialog', dialog => dialog.accept('Kim'));
    await page.getByText('Ask', { exact: true }).click();
    await context.addCookies([{ name: 'by', value: 'guest', url: page.url() }]);
    console.log(others.length, targetInfo.targetId === target);
    process.exit();
})()";

pub(super) async fn hosts_playwright(browser: &Launcher) {
    let page = Page::open(browser, &Opening::default(), "windows.html").await;
    let _other = Page::open(browser, &Opening::default(), "headers").await;
    let looks = "[innerWidth, innerHeight, devicePixelRatio, navigator.userAgent, navigator.maxTouchPoints,
        document.hasFocus(), (1.5).toLocaleString(), new Date(0).getHours(), document.body.scrollHeight]";
    let before = page.value(looks).await;
    for _ in 0..2 {
        let open = page.0.devtools().await.unwrap();
        let node = tokio::process::Command::new("node").args(["-e", PLAYWRIGHT, &open.url, &open.target]).output();
        let node = node.await.unwrap();
        assert_eq!(String::from_utf8_lossy(&node.stdout), "0 true\n", "{}", String::from_utf8_lossy(&node.stderr));
        drop(open);
        assert_eq!(page.notes().await, "true, Kim");
    }
    assert_eq!((page.value(looks).await, page.value("document.cookie").await), (before, json!("by=guest")));
    boundaries::moves_files(&page).await;
    page.click("Ask").await;
    assert_eq!(page.text().await, "Sure?");
}

#[test]
#[ignore = "needs playwright-core where node finds it"]
fn playwright_drives_the_page_and_leaves_it_as_it_was() {
    RUNTIME.block_on(async {
        let settings = json!({ "device": "android", "locale": "de-DE", "time_zone": "Asia/Tokyo" });
        hosts_playwright(&Launcher::new(serde_json::from_value(settings).unwrap())).await;
        #[cfg(unix)]
        setup::with_a_debugging_port(async |settings| hosts_playwright(&Launcher::new(settings)).await).await;
    });
}
