//! The catalogue, and the cart with its quantities and coupon.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::editions::{Edition, Fault};
use crate::http::Request;

const COUPON: &str = "SAVE10";
const MAX_QUANTITY: i32 = 999;

struct Product {
    sku: &'static str,
    name: &'static str,
    about: &'static str,
    cents: i64,
}

const PRODUCTS: &[Product] = &[
    Product { sku: "shirt", name: "Linen shirt", about: "Loose and cool, in sky blue.", cents: 4000 },
    Product { sku: "tote", name: "Canvas tote", about: "Holds a week of groceries.", cents: 2000 },
    Product { sku: "beanie", name: "Wool beanie", about: "Ribbed merino, one size.", cents: 2500 },
    Product { sku: "mug", name: "Enamel mug", about: "At home on a camp stove.", cents: 1200 },
];

/// What to tell the customer, or the field at fault and why.
pub(super) type Outcome = Result<String, (&'static str, &'static str)>;

pub(super) fn catalogue() -> Value {
    PRODUCTS.iter().map(|p| json!({ "sku": p.sku, "name": p.name, "about": p.about, "price_cents": p.cents })).collect()
}

#[derive(Default)]
pub(super) struct Cart {
    /// By position in [`PRODUCTS`].
    quantities: BTreeMap<usize, i32>,
    coupons: Vec<&'static str>,
}

impl Cart {
    pub fn is_empty(&self) -> bool {
        self.quantities.is_empty()
    }

    pub fn total(&self) -> i64 {
        self.coupons.iter().fold(self.subtotal(), |total, _| total - total / 10)
    }

    fn subtotal(&self) -> i64 {
        self.lines().map(|(product, quantity)| product.cents * quantity).sum()
    }

    fn lines(&self) -> impl Iterator<Item = (&'static Product, i64)> {
        self.quantities.iter().map(|(&index, &quantity)| (&PRODUCTS[index], quantity.into()))
    }

    pub fn summary(&self) -> Value {
        let line = |(p, quantity): (&Product, i64)| json!({ "sku": p.sku, "name": p.name, "quantity": quantity, "price_cents": p.cents });
        json!({
            "items": self.lines().map(line).collect::<Value>(),
            "coupons": self.coupons,
            "subtotal_cents": self.subtotal(),
            "discount_cents": self.subtotal() - self.total(),
            "total_cents": self.total(),
        })
    }

    pub fn add(&mut self, request: &Request) -> Outcome {
        let index = product(request)?;
        let quantity = self.quantities.entry(index).or_default();
        *quantity = MAX_QUANTITY.min(*quantity + 1);
        Ok(format!("Added {} to your cart", PRODUCTS[index].name))
    }

    pub fn set_quantity(&mut self, request: &Request, edition: &Edition) -> Outcome {
        let least = if edition.has(Fault::NegativeQuantitySticks) { i32::MIN } else { 0 };
        match request.text("quantity").parse() {
            Ok(0) => self.remove(request),
            Ok(quantity) if (least..=MAX_QUANTITY).contains(&quantity) => {
                self.quantities.insert(product(request)?, quantity);
                Ok("Cart updated".to_owned())
            }
            _ => Err(("quantity", "Enter a quantity from 0 to 999")),
        }
    }

    pub fn remove(&mut self, request: &Request) -> Outcome {
        let index = product(request)?;
        self.quantities.remove(&index);
        Ok(format!("Removed {}", PRODUCTS[index].name))
    }

    pub fn redeem(&mut self, request: &Request, edition: &Edition) -> Outcome {
        if !request.text("coupon").eq_ignore_ascii_case(COUPON) {
            return Err(("coupon", "That coupon is not valid"));
        }
        if self.coupons.contains(&COUPON) && !edition.has(Fault::CouponCompounds) {
            return Err(("coupon", "That coupon has already been used"));
        }
        self.coupons.push(COUPON);
        Ok("Coupon applied".to_owned())
    }

    pub fn cancel(&mut self) -> String {
        *self = Self::default();
        "Order cancelled".to_owned()
    }
}

fn product(request: &Request) -> Result<usize, (&'static str, &'static str)> {
    PRODUCTS.iter().position(|product| product.sku == request.text("sku")).ok_or(("sku", "We do not sell that"))
}
