//! The shop's one customer account.

use hyper::header::SET_COOKIE;
use serde_json::json;

use super::{Shop, Visit};
use crate::http::{Request, Response};

const NAME: &str = "Sam Rivera";
const EMAIL: &str = "sam@example.com";
const PASSWORD: &str = "tangerine-kite";
const SESSION: &str = "shop_session=sam";

#[derive(Default)]
pub(super) struct Account {
    pub signed_in: bool,
    pub deleted: bool,
}

impl Account {
    /// The customer's name, if this browser has signed in since the last reset.
    pub fn customer(&self, request: &Request) -> Option<&'static str> {
        (self.signed_in && request.cookies.split("; ").any(|cookie| cookie == SESSION)).then_some(NAME)
    }
}

impl Shop {
    pub(super) fn sign_in(&mut self, visit: &Visit) -> Response {
        let known = visit.request.text("email").eq_ignore_ascii_case(EMAIL) && !self.account.deleted;
        if !known || visit.request.text("password") != PASSWORD {
            return self.refuse(visit, "sign-in", json!({}), json!({ "credentials": "Wrong email or password" }));
        }
        self.account.signed_in = true;
        self.redirect("/shop/account", format!("Signed in as {NAME}"))
            .header(SET_COOKIE, &format!("{SESSION}; Path=/shop; HttpOnly; SameSite=Lax"))
    }

    pub(super) fn sign_out(&mut self) -> Response {
        self.account.signed_in = false;
        self.redirect("/shop", "You have signed out")
    }

    pub(super) fn private_page(&mut self, visit: &Visit, name: &str) -> Response {
        match self.account.customer(visit.request) {
            Some(_) => self.page(visit, name, json!({ "email": EMAIL, "orders": self.orders })),
            None => Response::redirect("/shop/sign-in"),
        }
    }

    pub(super) fn delete_account(&mut self, visit: &Visit) -> Response {
        if self.account.customer(visit.request).is_none() {
            return Response::redirect("/shop/sign-in");
        }
        self.account = Account { signed_in: false, deleted: true };
        self.redirect("/shop", "Your account has been deleted")
    }
}
