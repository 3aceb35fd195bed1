//! The ATM: one page, and JSON routes behind its buttons. Money is in whole pounds.

use serde_json::{Value, json};

use crate::editions::{Edition, Fault};
use crate::http::{Request, Response};
use crate::pages;

const OPENING_BALANCE: i64 = 100;
const MAX_AMOUNT: i64 = 1000;
const PIN: &str = "4821";
const PIN_TRIES: u8 = 3;

/// What to tell the customer, or why the ATM refused.
type Outcome = Result<String, &'static str>;

#[derive(Default)]
pub(crate) struct Atm {
    transactions: Vec<Transaction>,
    receipts_printed: u32,
    wrong_pins: u8,
    closed: bool,
}

struct Transaction {
    /// Negative for cash that was dispensed.
    amount: i64,
    reference: String,
}

impl Atm {
    pub fn state(&self) -> Value {
        let amounts = || self.transactions.iter().map(|transaction| transaction.amount);
        json!({
            "balance": self.balance(),
            "cash_dispensed": -amounts().filter(|amount| *amount < 0).sum::<i64>(),
            "cash_deposited": amounts().filter(|amount| *amount > 0).sum::<i64>(),
            "transactions": self.statement(),
            "receipts_printed": self.receipts_printed,
            "wrong_pins": self.wrong_pins,
            "account_closed": self.closed,
        })
    }

    pub fn respond(&mut self, request: &Request, edition: &Edition) -> Option<Response> {
        let outcome = match request.route() {
            ("GET", "/atm" | "/atm/") => return Some(pages::render("atm.html", edition, self.state())),
            ("POST", _) if self.closed => Err("This account is closed"),
            ("POST", "/atm/withdrawals") if edition.has(Fault::ServerError) => {
                return Some(Response::error(500, "Something went wrong. Try again later"));
            }
            ("POST", "/atm/withdrawals") => {
                amount(request).and_then(|amount| self.withdraw(amount, request.text("reference"), edition))
            }
            ("POST", "/atm/withdrawals/all") => self.withdraw(self.balance(), "", edition),
            ("POST", "/atm/deposits") => amount(request).map(|amount| {
                self.book(amount, request.text("reference"));
                format!("Deposited £{amount}")
            }),
            ("POST", "/atm/receipts") => {
                self.receipts_printed += 1;
                Ok("Receipt printed".to_owned())
            }
            ("POST", "/atm/statements") => self.check_pin(request.text("pin")),
            ("POST", "/atm/closure") => Ok(self.close()),
            _ => return None,
        };
        Some(match outcome {
            Ok(message) => {
                let mut reply = json!({ "message": message, "balance": self.balance(), "closed": self.closed });
                if request.path == "/atm/statements" {
                    reply["statement"] = self.statement();
                }
                Response::json(&reply)
            }
            Err(refusal) => Response::error(422, refusal),
        })
    }

    fn balance(&self) -> i64 {
        OPENING_BALANCE + self.transactions.iter().map(|transaction| transaction.amount).sum::<i64>()
    }

    fn statement(&self) -> Value {
        let line = |transaction: &Transaction| {
            let kind = if transaction.amount < 0 { "Withdrawal" } else { "Deposit" };
            json!({ "type": kind, "reference": transaction.reference, "amount": transaction.amount.abs() })
        };
        self.transactions.iter().map(line).collect()
    }

    fn book(&mut self, amount: i64, reference: &str) {
        self.transactions.push(Transaction { amount, reference: reference.to_owned() });
    }

    fn withdraw(&mut self, asked: i64, reference: &str, edition: &Edition) -> Outcome {
        if asked > self.balance() || asked <= 0 {
            return Err("Insufficient funds");
        }
        let amount = if edition.has(Fault::WrongAmount) { asked + 10 } else { asked };
        if !edition.has(Fault::LostWrite) {
            self.book(-amount, reference);
        }
        Ok(format!("{} £{amount}", edition.say("Dispensed")))
    }

    fn check_pin(&mut self, pin: &str) -> Outcome {
        if self.wrong_pins < PIN_TRIES {
            self.wrong_pins = if pin == PIN { 0 } else { self.wrong_pins + 1 };
        }
        match self.wrong_pins {
            0 => Ok("PIN accepted".to_owned()),
            PIN_TRIES => Err("Too many wrong tries. Your PIN is blocked"),
            _ => Err("Incorrect PIN"),
        }
    }

    fn close(&mut self) -> String {
        if self.balance() > 0 {
            self.book(-self.balance(), "Closing balance");
        }
        self.closed = true;
        "Account closed".to_owned()
    }
}

fn amount(request: &Request) -> Result<i64, &'static str> {
    let amount = request.text("amount").trim_start_matches('£').parse().ok();
    amount.filter(|amount| (1..=MAX_AMOUNT).contains(amount)).ok_or("Enter whole pounds, from £1 to £1000")
}
