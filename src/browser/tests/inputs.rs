use super::*;
use crate::page::Way;

#[test]
fn a_click_reaches_its_node_and_no_other() {
    on("clicks.html", async |page| {
        for name in ["Plain", "Under the bar", "In shadow", "Slotted", "Styled tick", "Hidden tick", "Some words"] {
            page.click(name).await;
            assert_eq!(page.notes().await, name);
        }
        page.click("Row").await;
        page.click("Caption").await;
        assert_eq!(page.notes().await, "Row, Choice");
        page.act("Plain", |node| Input::Click { node, count: 2, right: false, holding: Vec::new() }).await;
        page.act("Plain", |node| Input::Click { node, count: 1, right: true, holding: Vec::new() }).await;
        page.send(Input::ClickOutside).await;
        assert_eq!(page.notes().await, "Plain, Plain, double, right, outside");
    });
}

#[test]
fn a_control_that_cannot_be_used_is_refused_with_the_reason() {
    on("clicks.html", async |page| {
        let reasons =
            [("Off", "is disabled"), ("Said to be off", "is disabled"), ("Veiled", "is covered by <div#veil>")];
        for (name, reason) in reasons {
            assert_eq!(page.refusal(name, click).await, DriverError::NotReady(reason.into()));
        }
        let stale = page.node("Plain").await;
        page.value("document.querySelector('#plain').remove()").await;
        assert_eq!(page.0.perform(&click(stale)).await, Err(DriverError::NotReady("is no longer on the page".into())));
        assert_eq!((page.notes().await, page.0.activity().await.inputs), (String::new(), 1));
    });
}

#[test]
fn a_click_is_held_back_when_its_control_is_swapped_at_the_last_moment() {
    on("clicks.html", async |page| {
        assert!(matches!(page.refusal("Shy", click).await, DriverError::NotReady(_)));
        assert_eq!(page.notes().await, "");
        page.click("Impostor").await;
        assert_eq!(page.notes().await, "Impostor");
    });
}

#[test]
fn every_kind_of_field_is_filled() {
    on("fields.html", async |page| {
        let entries = [
            ("Name", "Zoë O'Neil", "Zoë O'Neil"),
            ("Name", "日本語", "日本語"),
            ("Name", "", ""),
            ("Code", "123456", "123-456"),
            ("Count", "12.5", "12.5"),
            ("Story", "one\ntwo", "one\ntwo"),
            ("Day", "2031-02-03", "2031-02-03"),
            ("Volume", "30", "30"),
            ("Floating", "a", "a"),
            ("Editor", "New words", "New words"),
            ("Heat", "7", "7"),
        ];
        for (name, text, held) in entries {
            page.fill(name, text).await;
            assert_eq!(page.value(&format!("heard[{name:?}]")).await, held, "{name}");
        }
        for (name, text) in [("Day", "tomorrow"), ("Volume", "33"), ("Count", "many"), ("Heat", "99")] {
            let fault = page.refusal(name, |node| Input::Fill { node, text: text.into() }).await;
            assert!(matches!(&fault, DriverError::Failed(reason) if reason.contains(text)), "{fault:?}");
        }
        let fixed = page.refusal("Fixed", |node| Input::Fill { node, text: "x".into() }).await;
        assert_eq!(fixed, DriverError::NotReady("is read-only".into()));
    });
}

#[test]
fn options_are_chosen_and_keys_pressed() {
    on("fields.html", async |page| {
        page.act("Sizes", |node| Input::Select { node, options: vec![0, 2] }).await;
        page.fill("Name", "Al").await;
        page.send(Input::Type("ex!".into())).await;
        page.send(Input::Press { node: None, key: "Control+Shift+K".into() }).await;
        page.act("Code", |node| Input::Press { node: Some(node), key: "Enter".into() }).await;
        assert_eq!(page.notes().await, "S+L, shortcut K, submitted Alex!");
    });
}

#[test]
pub(super) fn both_kinds_of_drag_drop_on_the_target() {
    on("moves.html", async |page| {
        let to = page.node("Tray").await;
        for name in ["Native card", "Pointer card"] {
            page.act(name, |node| Input::Drag { node, to }).await;
            assert_eq!(page.notes().await, format!("{name} on Tray"));
        }
    });
}

#[test]
fn hovering_and_scrolling_bring_more_into_the_page() {
    on("moves.html", async |page| {
        page.act("Menu", Input::Hover).await;
        page.click("Inner").await;
        page.act("Feed", |node| Input::Scroll { node: Some(node), way: Way::Bottom }).await;
        assert_eq!(page.notes().await, "Inner, end of feed");
    });
}

#[test]
pub(super) fn a_reload_forgets_what_was_typed() {
    on("fields.html", async |page| {
        for input in [Input::Reload, Input::Goto(url("fields.html"))] {
            page.fill("Name", "Never saved").await;
            page.send(input).await;
            assert_eq!(page.value("document.querySelector('input').value").await, "Old");
        }
    });
}
