//! Both sites behind one port, with the routes that tests use to control them.

use serde_json::{Value, json};

use crate::atm::Atm;
use crate::editions::{self, Edition};
use crate::http::{Request, Response};
use crate::pages;
use crate::shop::Shop;

#[derive(Default)]
pub(crate) struct World {
    atm: Atm,
    shop: Shop,
    atm_edition: Edition,
    shop_edition: Edition,
}

impl World {
    pub fn state(&self) -> Value {
        json!({ "atm": self.atm.state(), "shop": self.shop.state() })
    }

    pub fn reset(&mut self) {
        self.atm = Atm::default();
        self.shop = Shop::default();
    }

    pub fn set_edition(&mut self, site: &str, names: &str) -> Result<(), String> {
        match site {
            "atm" => self.atm_edition = Edition::parse(names, editions::ATM)?,
            "shop" => self.shop_edition = Edition::parse(names, editions::SHOP)?,
            _ => return Err(format!("there is no site {site:?}; choose atm or shop")),
        }
        Ok(())
    }

    pub fn respond(&mut self, request: &Request) -> Response {
        let response = match request.route() {
            ("GET" | "HEAD", "/") => Some(pages::render("home.html", &Edition::default(), json!({}))),
            ("GET", "/state") => Some(Response::json(&self.state())),
            ("POST", "/reset") => {
                self.reset();
                Some(Response::json(&self.state()))
            }
            ("POST", "/edition") => Some(match self.set_edition(request.text("site"), request.text("edition")) {
                Ok(()) => Response::json(&request.data),
                Err(message) => Response::error(422, &message),
            }),
            (_, path) if path.starts_with("/atm") => self.atm.respond(request, &self.atm_edition),
            (_, path) if path.starts_with("/shop") => self.shop.respond(request, &self.shop_edition),
            (_, path) => path.strip_prefix("/assets/").and_then(pages::asset),
        };
        response.unwrap_or_else(|| pages::render("not-found.html", &Edition::default(), json!({})).status(404))
    }
}
