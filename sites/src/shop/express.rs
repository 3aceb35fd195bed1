//! The one-page express order. The quote is priced from the cart, but the order from its own request.

use serde_json::{Value, json};

use super::form::{self, Rule};
use crate::editions::{Edition, Fault};
use crate::http::{Request, Response};

const CART_ID: &str = "cart-7";
const DRESS_CENTS: i64 = 12000;
const PROMOTION: &str = "WELCOME10";
const CHOICES: &[(&str, Rule)] = &[
    ("sku", Rule::OneOf(&["dress"])),
    ("size", Rule::OneOf(&["Small", "Medium", "Large"])),
    ("delivery", Rule::OneOf(&["courier", "collection"])),
];

#[derive(Default)]
pub(super) struct Express {
    revision: u32,
    promoted: bool,
    pub orders: Vec<Value>,
}

impl Express {
    pub fn update(&mut self, request: &Request) -> Response {
        match choices(request) {
            Ok(mut cart) => {
                self.revision += 1;
                self.promoted = !cart["promotion_code"].is_null();
                cart["cart_id"] = CART_ID.into();
                cart["revision"] = self.revision.into();
                Response::json(&cart)
            }
            Err(refusal) => refusal,
        }
    }

    pub fn quote(&self) -> Response {
        Response::json(&json!({
            "cart_id": CART_ID,
            "revision": self.revision,
            "currency": "USD",
            "subtotal_cents": DRESS_CENTS,
            "discount_cents": DRESS_CENTS - total(self.promoted),
            "total_cents": total(self.promoted),
        }))
    }

    pub fn save(&mut self, request: &Request, edition: &Edition) -> Response {
        let mut order = match choices(request) {
            Ok(order) => order,
            Err(refusal) => return refusal,
        };
        let ignored = edition.has(Fault::PromotionIgnored) && order["delivery"] == "collection";
        order["total_cents"] = total(!order["promotion_code"].is_null() && !ignored).into();
        order["order_id"] = format!("EX-{}", self.orders.len() + 1).into();
        self.orders.push(order.clone());
        order["cart_id"] = CART_ID.into();
        order["revision"] = self.revision.into();
        order["currency"] = "USD".into();
        Response::json(&order).status(201)
    }
}

fn total(promoted: bool) -> i64 {
    if promoted { DRESS_CENTS - DRESS_CENTS / 10 } else { DRESS_CENTS }
}

fn choices(request: &Request) -> Result<Value, Response> {
    let choices = form::read(request, CHOICES).map_err(|_| Response::error(422, "Choose a size and a delivery option"));
    let mut choices = Value::from(choices?);
    choices["promotion_code"] = match request.text("promotion_code") {
        "" => Value::Null,
        code if code.eq_ignore_ascii_case(PROMOTION) => PROMOTION.into(),
        _ => return Err(Response::error(422, "That code is not valid")),
    };
    for extra in ["membership", "gift_wrap"] {
        choices[extra] = (request.data[extra] == true).into();
    }
    Ok(choices)
}
