//! The templates and assets, compiled in. Templates escape every value that they print.

use std::sync::LazyLock;

use minijinja::{Environment, Value, context};

use crate::editions::Edition;
use crate::http::Response;

macro_rules! embed {
    ($folder:literal: $($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../", $folder, "/", $name)))),*]
    };
}

const TEMPLATES: &[(&str, &str)] = embed!("pages":
    "layout.html", "parts.html", "home.html", "not-found.html", "atm.html",
    "shop/layout.html", "shop/catalogue.html", "shop/cart.html", "shop/checkout.html", "shop/ordered.html",
    "shop/sign-in.html", "shop/account.html", "shop/delete-account.html", "shop/contact.html", "shop/express.html",
);

const ASSETS: &[(&str, &str)] = embed!("assets":
    "base.css", "atm.css", "shop.css", "editions.css", "icon.svg", "products.svg",
    "page.js", "atm.js", "checkout.js", "contact.js", "express.js",
);

static ENVIRONMENT: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(minijinja::UndefinedBehavior::Chainable);
    environment.set_loader(|name| Ok(find(TEMPLATES, name).map(str::to_owned)));
    environment.add_filter("dollars", dollars);
    environment
});

/// Besides `data`, a template gets `edition` (the names in force) and `say` (their renames).
pub(crate) fn render(template: &str, edition: &Edition, data: serde_json::Value) -> Response {
    let words = edition.clone();
    let say = Value::from_function(move |text: &str| words.say(text).to_owned());
    let context = context! { edition => edition.names(), say, ..Value::from_serialize(data) };
    match ENVIRONMENT.get_template(template).and_then(|template| template.render(context)) {
        Ok(html) => Response::new("text/html", html),
        Err(error) => Response::error(500, &format!("{error:#}")),
    }
}

pub(crate) fn asset(name: &str) -> Option<Response> {
    let content_type = match name.rsplit_once('.')?.1 {
        "css" => "text/css",
        "svg" => "image/svg+xml",
        _ => "text/javascript",
    };
    Some(Response::new(content_type, find(ASSETS, name)?))
}

fn find(files: &[(&str, &'static str)], name: &str) -> Option<&'static str> {
    files.iter().find(|file| file.0 == name).map(|file| file.1)
}

fn dollars(cents: i64) -> String {
    let sign = if cents < 0 { "-" } else { "" };
    match (cents.abs() / 100, cents.abs() % 100) {
        (whole, 0) => format!("{sign}${whole}"),
        (whole, part) => format!("{sign}${whole}.{part:02}"),
    }
}
