//! The shop: forms that redirect, with JSON for quotes and orders. Money is in cents.

mod account;
mod cart;
mod checkout;
mod express;
mod form;

use serde_json::{Value, json};

use self::form::Rule;
use crate::editions::Edition;
use crate::http::{Request, Response};
use crate::pages;

#[derive(Default)]
pub(crate) struct Shop {
    account: account::Account,
    cart: cart::Cart,
    checkout: checkout::Checkout,
    express: express::Express,
    orders: Vec<Value>,
    messages: Vec<Value>,
    /// Shown once, on the next page.
    notice: Option<String>,
}

/// One request, and the edition that answers it.
struct Visit<'a> {
    request: &'a Request,
    edition: &'a Edition,
}

const CONTACT_FORM: &[(&str, Rule)] =
    &[("name", Rule::Required), ("email", Rule::Email), ("topic", Rule::Optional), ("message", Rule::Required)];

impl Shop {
    pub fn state(&self) -> Value {
        json!({
            "cart": self.cart.summary(),
            "orders_placed": self.orders.len() + self.express.orders.len(),
            "orders": self.orders,
            "express_orders": self.express.orders,
            "messages": self.messages,
            "signed_in": self.account.signed_in,
            "account_deleted": self.account.deleted,
        })
    }

    pub fn respond(&mut self, request: &Request, edition: &Edition) -> Option<Response> {
        let visit = &Visit { request, edition };
        let (method, path) = request.route();
        Some(match (method, path.strip_prefix("/shop")?.trim_end_matches('/')) {
            ("GET", "") => self.page(visit, "catalogue", json!({ "products": cart::catalogue() })),
            ("GET", "/cart") => self.page(visit, "cart", json!({})),
            ("POST", "/cart/items") => self.change_cart(visit, |cart| cart.add(request)),
            ("POST", "/cart/quantity") => self.change_cart(visit, |cart| cart.set_quantity(request, edition)),
            ("POST", "/cart/removals") => self.change_cart(visit, |cart| cart.remove(request)),
            ("POST", "/cart/coupons") => self.change_cart(visit, |cart| cart.redeem(request, edition)),
            ("POST", "/cancellations") => self.change_cart(visit, |cart| Ok(cart.cancel())),
            (_, "/checkout") => Response::redirect("/shop/checkout/details"),
            (_, path) if path.starts_with("/checkout/") => self.checkout_step(visit, &path["/checkout/".len()..])?,
            ("GET", "/quote") => Response::json(&self.quote()),
            ("POST", "/orders") => self.place_order(edition),
            ("GET", "/thank-you") => self.thank_you(visit),
            ("GET", "/express") => self.page(visit, "express", json!({})),
            ("POST", "/express/cart") => self.express.update(request),
            ("GET", "/express/quote") => self.express.quote(),
            ("POST", "/express/orders") => self.express.save(request, edition),
            ("GET", "/contact") => self.page(visit, "contact", json!({})),
            ("POST", "/contact") => self.send_message(visit),
            ("GET", "/sign-in") => self.page(visit, "sign-in", json!({})),
            ("POST", "/sign-in") => self.sign_in(visit),
            ("POST", "/sign-out") => self.sign_out(),
            ("GET", "/account") => self.private_page(visit, "account"),
            ("GET", "/account/delete") => self.private_page(visit, "delete-account"),
            ("POST", "/account/delete") => self.delete_account(visit),
            _ => return None,
        })
    }

    fn page(&mut self, visit: &Visit, name: &str, mut data: Value) -> Response {
        data["cart"] = self.cart.summary();
        data["customer"] = json!(self.account.customer(visit.request));
        data["notice"] = json!(self.notice.take());
        pages::render(&format!("shop/{name}.html"), visit.edition, data)
    }

    /// Shows a form again, with what was entered and what is wrong with it.
    fn refuse(&mut self, visit: &Visit, name: &str, mut data: Value, errors: Value) -> Response {
        data["form"] = visit.request.data.clone();
        data["errors"] = errors;
        self.page(visit, name, data).status(422)
    }

    fn redirect(&mut self, path: &str, notice: impl Into<String>) -> Response {
        self.notice = Some(notice.into());
        Response::redirect(path)
    }

    fn change_cart(&mut self, visit: &Visit, change: impl FnOnce(&mut cart::Cart) -> cart::Outcome) -> Response {
        match change(&mut self.cart) {
            Ok(notice) => self.redirect("/shop/cart", notice),
            Err((field, message)) => self.refuse(visit, "cart", json!({}), json!({ field: message })),
        }
    }

    fn send_message(&mut self, visit: &Visit) -> Response {
        match form::read(visit.request, CONTACT_FORM) {
            Ok(message) => {
                self.messages.push(message.into());
                self.redirect("/shop/contact", "Message sent. We reply within two working days")
            }
            Err(errors) => self.refuse(visit, "contact", json!({}), errors),
        }
    }
}
