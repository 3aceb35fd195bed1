use super::*;

#[test]
fn a_masked_secret_leaves_no_trace_in_a_screenshot() {
    on("pictures.html", async |page| {
        let shot = async |secret: &str, masked: bool| {
            page.value(&format!("show({secret:?})")).await;
            page.0.screenshot(&[], &Vec::from_iter(masked.then(|| secret.to_owned()))).await.unwrap()
        };
        assert!(shot("aceocean", true).await == shot("sevenoar", true).await);
        let plain = shot("sevenoar", false).await;
        assert!(plain != shot("aceocean", false).await);
        page.value("show('sevenoar')").await;
        assert!(plain != page.0.screenshot(&[page.node("Seen").await], &[]).await.unwrap());
        assert!(plain == shot("sevenoar", false).await);
    });
}

#[test]
fn only_what_puts_pixels_on_the_screen_is_painted() {
    on("pictures.html", async |page| {
        for (name, painted) in [("Seen", true), ("Far below", true), ("White on white", false), ("Covered", false)] {
            assert_eq!(page.0.painted(page.node(name).await).await, Ok(painted), "{name}");
        }
    });
}

#[test]
fn a_screencast_sends_jpeg_frames() {
    on("pictures.html", async |page| {
        let (sender, mut frames) = tokio::sync::mpsc::unbounded_channel();
        // Firefox sends none while there is a secret to hide.
        let mask = Vec::from_iter((NAME.get() == Name::Chromium).then(|| "secret".into()));
        page.0.screencast(&mask, Box::new(move |frame| drop(sender.send(frame)))).await.unwrap();
        page.send(Input::Reload).await;
        assert!(tokio::time::timeout(PATIENCE, frames.recv()).await.unwrap().unwrap().starts_with(&[0xff, 0xd8]));
    });
}

#[test]
fn a_persons_click_is_reported_and_held_back() {
    RUNTIME.block_on(async {
        let browser = shared();
        let context = browser.context(false).await.unwrap();
        context.begin(&Opening::default()).await.unwrap();
        let page = Page(context.clone());
        page.send(Input::Goto(url("clicks.html"))).await;
        let node = page.node("Plain").await;
        let at = crate::browser::pointer::aim(&context, node, "hover").await.unwrap();
        let person = async {
            context.within(PATIENCE, |state| state.preludes.values().any(|one| !one.installed.is_empty())).await;
            context.protocol.mouse(&context, &at.clicks(1, false), 0).await.unwrap();
        };
        let (gesture, ()) = tokio::join!(page.0.gesture(), person);
        assert_eq!((gesture, page.notes().await), (Ok(click(node)), String::new()));
        page.send(click(node)).await;
        assert_eq!(page.notes().await, "Plain");
    });
}
