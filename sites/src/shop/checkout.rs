//! The four-step checkout: three forms, then a review that places the order.

use serde_json::{Map, Value, json};

use super::form::{self, Rule};
use super::{Shop, Visit};
use crate::editions::{Edition, Fault};
use crate::http::Response;

const FIRST_ORDER: usize = 1001;
const EXPRESS_CENTS: i64 = 800;

/// Only the `new-confirmation` edition leads to the last of these.
const STEPS: &[&str] = &["details", "address", "delivery", "review", "confirm"];
const FORMS: &[&[(&str, Rule)]] = &[
    &[("name", Rule::Required), ("email", Rule::Email)],
    &[("street", Rule::Required), ("town", Rule::Required), ("postcode", Rule::Required), ("note", Rule::Optional)],
    &[
        ("delivery", Rule::OneOf(&["Standard", "Express"])),
        ("payment", Rule::OneOf(&["Card on delivery", "Bank transfer"])),
    ],
];

#[derive(Default)]
pub(super) struct Checkout {
    answers: Map<String, Value>,
    forms_done: usize,
    /// The order that the customer was last told about, whether or not it was stored.
    confirmed: Option<Value>,
}

impl Shop {
    pub(super) fn checkout_step(&mut self, visit: &Visit, name: &str) -> Option<Response> {
        let step = STEPS.iter().position(|step| *step == name)?;
        let go_to = |step: usize| Response::redirect(&format!("/shop/checkout/{}", STEPS[step]));
        if self.cart.is_empty() {
            return Some(Response::redirect("/shop/cart"));
        }
        if step.min(FORMS.len()) > self.checkout.forms_done {
            return Some(go_to(self.checkout.forms_done));
        }
        let data = json!({ "step": step + 1, "form": self.checkout.answers });
        let Some(fields) = FORMS.get(step).filter(|_| visit.request.method == "POST") else {
            return Some(self.page(visit, "checkout", data));
        };
        Some(match form::read(visit.request, &rules(fields, visit.edition)) {
            Ok(answers) => {
                self.checkout.answers.extend(answers);
                self.checkout.forms_done = self.checkout.forms_done.max(step + 1);
                go_to(step + 1)
            }
            Err(errors) => self.refuse(visit, "checkout", data, errors),
        })
    }

    pub(super) fn quote(&self) -> Value {
        let mut quote = self.cart.summary();
        quote["delivery_cents"] = self.delivery_cents().into();
        quote["total_cents"] = self.total_cents().into();
        quote
    }

    fn delivery_cents(&self) -> i64 {
        if self.checkout.answers.get("delivery").is_some_and(|choice| choice == "Express") { EXPRESS_CENTS } else { 0 }
    }

    fn total_cents(&self) -> i64 {
        self.cart.total() + self.delivery_cents()
    }

    pub(super) fn place_order(&mut self, edition: &Edition) -> Response {
        if edition.has(Fault::ServerError) {
            return Response::error(500, "Something went wrong. Try again later");
        }
        if self.cart.is_empty() || self.checkout.forms_done < FORMS.len() {
            return Response::error(409, "Finish the earlier steps first");
        }
        let mut order = self.quote();
        order["number"] = (FIRST_ORDER + self.orders.len()).into();
        order["customer"] = self.checkout.answers.clone().into();
        if edition.has(Fault::WrongAmount) {
            order["total_cents"] = (self.total_cents() + 1000).into();
        }
        if !edition.has(Fault::LostWrite) {
            self.orders.push(order.clone());
        }
        self.cart = Default::default();
        self.checkout = Checkout { confirmed: Some(order.clone()), ..Checkout::default() };
        Response::json(&order).status(201)
    }

    pub(super) fn thank_you(&mut self, visit: &Visit) -> Response {
        match &self.checkout.confirmed {
            Some(order) => self.page(visit, "ordered", json!({ "order": order })),
            None => Response::redirect("/shop"),
        }
    }
}

/// A form's rules, as this edition enforces them.
fn rules<'a>(fields: &[(&'a str, Rule)], edition: &Edition) -> Vec<(&'a str, Rule)> {
    let enforced = |&(field, rule): &(&'a str, Rule)| match field {
        "email" if edition.has(Fault::MalformedEmailAccepted) => (field, Rule::Required),
        "postcode" if edition.names().contains(&"field-removed") => (field, Rule::Optional),
        _ => (field, rule),
    };
    fields.iter().map(enforced).collect()
}
