use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::Sites;
use crate::editions::{ATM, BOTH, SHOP};
use crate::http::{Request, Response};
use crate::world::World;

fn world(site: &str, edition: &str) -> World {
    let mut world = World::default();
    world.set_edition(site, edition).unwrap();
    world
}

impl World {
    fn send(&mut self, method: &str, path: &str, data: Value) -> Response {
        self.respond(&Request { method: method.into(), path: path.into(), cookies: "shop_session=sam".into(), data })
    }

    fn get(&mut self, path: &str) -> Response {
        self.send("GET", path, json!({}))
    }

    fn post(&mut self, path: &str, data: Value) -> u16 {
        self.send("POST", path, data).status
    }

    fn read(&self, pointer: &str) -> Value {
        self.state().pointer(pointer).cloned().unwrap_or_default()
    }

    fn sign_in(&mut self, password: &str) -> u16 {
        self.post("/shop/sign-in", json!({ "email": "sam@example.com", "password": password }))
    }

    fn add_shirt(&mut self) {
        self.post("/shop/cart/items", json!({ "sku": "shirt" }));
    }

    fn fill_checkout(&mut self, email: &str) {
        self.add_shirt();
        self.post("/shop/checkout/details", json!({ "name": "<b>Sam</b>", "email": email }));
        self.post("/shop/checkout/address", json!({ "street": "1 Mill Lane", "town": "Bath", "postcode": "BA1" }));
        self.post("/shop/checkout/delivery", json!({ "delivery": "Express", "payment": "Bank transfer" }));
    }
}

#[test]
fn a_withdrawal_and_an_order_are_stored_unless_the_edition_is_faulty() {
    let cases = [
        ("standard", 20, json!(4800)),
        ("wrong-amount", 30, json!(5800)),
        ("renamed-button+lost-write", 0, Value::Null),
        ("server-error", 0, Value::Null),
    ];
    for (edition, dispensed, charged) in cases {
        let mut world = world("atm", edition);
        world.set_edition("shop", edition).unwrap();
        world.fill_checkout("sam@example.com");
        for (path, data) in [("/atm/withdrawals", json!({ "amount": "£20" })), ("/shop/orders", json!({}))] {
            assert_eq!(world.post(path, data) < 300, edition != "server-error", "{edition} {path}");
        }
        assert_eq!(world.read("/atm/cash_dispensed"), dispensed, "{edition}");
        assert_eq!(world.read("/atm/balance"), 100 - dispensed, "{edition}");
        assert_eq!(world.read("/shop/orders/0/total_cents"), charged, "{edition}");
    }
}

#[test]
fn the_atm_refuses_bad_amounts() {
    let mut world = World::default();
    for amount in ["", "0", "-20", "101", "2.5", "twenty", "99999999999999999999"] {
        assert_eq!(world.post("/atm/withdrawals", json!({ "amount": amount })), 422, "{amount}");
    }
    assert_eq!(world.state(), World::default().state());
}

#[test]
fn three_wrong_pins_block_the_right_one() {
    let mut world = World::default();
    let statuses = ["1", "4821", "1", "2", "3", "4821"].map(|pin| world.post("/atm/statements", json!({ "pin": pin })));
    assert_eq!(statuses, [422, 200, 422, 422, 422, 422]);
}

#[test]
fn a_closed_account_is_paid_out_and_takes_nothing_more() {
    let mut world = World::default();
    world.post("/atm/deposits", json!({ "amount": "5" }));
    world.post("/atm/closure", json!({}));
    assert_eq!(world.post("/atm/deposits", json!({ "amount": "5" })), 422);
    assert_eq!(world.read("/atm/cash_dispensed"), 105);
    assert_eq!(world.read("/atm/account_closed"), true);
}

#[test]
fn only_the_planted_bugs_tell_the_two_shops_apart() {
    for (edition, buggy) in [("standard", false), ("three-bugs", true)] {
        let mut world = world("shop", edition);
        world.add_shirt();
        let totals = ["NOPE", "SAVE10", "save10"].map(|coupon| {
            world.post("/shop/cart/coupons", json!({ "coupon": coupon }));
            world.read("/shop/cart/total_cents")
        });
        assert_eq!(totals, [4000, 3600, if buggy { 3240 } else { 3600 }]);

        let quantities = ["999", "1000", "-1", "0"].map(|quantity| {
            world.post("/shop/cart/quantity", json!({ "sku": "shirt", "quantity": quantity }));
            world.read("/shop/cart/items/0/quantity").as_i64()
        });
        assert_eq!(quantities, [Some(999), Some(999), Some(if buggy { -1 } else { 999 }), None]);

        let placed = ["sam.example.com", "sam@example.com"].map(|email| {
            world.fill_checkout(email);
            world.post("/shop/orders", json!({})) == 201
        });
        assert_eq!(placed, [buggy, true]);
    }
}

#[test]
fn an_order_cannot_be_placed_twice() {
    let mut world = World::default();
    world.fill_checkout("sam@example.com");
    assert_eq!([(); 2].map(|()| world.post("/shop/orders", json!({}))), [201, 409]);
    assert_eq!(world.read("/shop/orders_placed"), 1);
}

#[test]
fn an_express_order_is_priced_from_its_own_request() {
    let cases = [
        ("standard", json!("WELCOME10"), "collection", 10800),
        ("standard", Value::Null, "collection", 12000),
        ("promotion-ignored", json!("WELCOME10"), "courier", 10800),
        ("promotion-ignored", json!("WELCOME10"), "collection", 12000),
    ];
    for (edition, code, delivery, saved) in cases {
        let mut world = world("shop", edition);
        let mut order = json!({ "sku": "dress", "size": "Large", "delivery": delivery, "promotion_code": "WELCOME10" });
        world.post("/shop/express/cart", order.clone());
        let quote: Value = serde_json::from_str(&world.get("/shop/express/quote").body).unwrap();
        assert_eq!((&quote["revision"], &quote["total_cents"]), (&json!(1), &json!(10800)));
        order["promotion_code"] = code;
        world.post("/shop/express/orders", order);
        assert_eq!(world.read("/shop/express_orders/0/total_cents"), saved, "{edition} {delivery}");
    }
}

#[test]
fn only_the_signed_in_customer_can_delete_the_account() {
    let mut world = World::default();
    for (password, deleted) in [("wrong", false), ("tangerine-kite", true)] {
        world.sign_in(password);
        world.post("/shop/account/delete", json!({}));
        assert_eq!(world.read("/shop/account_deleted"), deleted);
    }
    assert_eq!(world.sign_in("tangerine-kite"), 422);
}

#[test]
fn what_a_customer_types_stays_text() {
    let mut world = World::default();
    world.fill_checkout("sam@example.com");
    let refused = world.send("POST", "/shop/contact", json!({ "name": "\"><b>", "message": "</textarea><b>" }));
    for page in [refused, world.get("/shop/checkout/details"), world.get("/shop/checkout/review")] {
        assert!(page.body.contains("&lt;b&gt;") && !page.body.contains("<b>"), "{}", page.body);
    }
}

#[test]
fn every_edition_is_documented_and_renders_every_page() {
    let shop_pages = "/ /cart /checkout/details /checkout/address /checkout/delivery /checkout/review \
        /checkout/confirm /express /contact /sign-in /account /account/delete";
    for (site, own, pages) in [("atm", ATM, "/"), ("shop", SHOP, shop_pages)] {
        for name in BOTH.iter().chain(own).map(|change| change.name) {
            assert!(include_str!("../README.md").contains(&format!("`{name}`")), "{name} is not in the README");
            let mut world = world(site, name);
            world.sign_in("tangerine-kite");
            world.fill_checkout("sam@example.com");
            for page in pages.split(' ') {
                let response = world.get(&format!("/{site}{page}"));
                assert_eq!(response.status, 200, "{name} /{site}{page}: {}", response.body);
            }
        }
    }
}

#[test]
fn over_http_a_reset_restores_the_state_and_keeps_the_edition() {
    let sites = Sites::start();
    let post = |path: &str, body: &str| {
        let mut stream = TcpStream::connect(sites.address).unwrap();
        let length = body.len();
        write!(stream, "POST {path} HTTP/1.0\r\nContent-Length: {length}\r\n\r\n{body}").unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        reply
    };
    let opening = sites.state();
    assert!(post("/edition", "site=atm&edition=three-bugs").contains("choose from standard, restyle"));
    post("/edition", "site=atm&edition=restyle+reworded-result");
    post("/atm/withdrawals/all", "");
    assert_eq!(sites.state()["atm"]["balance"], 0);
    post("/reset", "");
    assert_eq!(sites.state(), opening);
    assert!(post("/atm/withdrawals", "amount=20").contains("Paid out £20"));
}
