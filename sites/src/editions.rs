//! The ways in which a site can differ from its standard edition. `README.md` describes each.

/// A bug on the server. Changes to markup, styles and scripts go by the edition's name instead.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fault {
    LostWrite,
    WrongAmount,
    ServerError,
    CouponCompounds,
    NegativeQuantitySticks,
    MalformedEmailAccepted,
    PromotionIgnored,
}

pub(crate) struct Change {
    pub name: &'static str,
    renames: &'static [(&'static str, &'static str)],
    faults: &'static [Fault],
}

const fn page(name: &'static str) -> Change {
    Change { name, renames: &[], faults: &[] }
}

const fn words(name: &'static str, renames: &'static [(&'static str, &'static str)]) -> Change {
    Change { name, renames, faults: &[] }
}

const fn server(name: &'static str, faults: &'static [Fault]) -> Change {
    Change { name, renames: &[], faults }
}

pub(crate) const BOTH: &[Change] = &[
    page("standard"),
    page("restyle"),
    page("reorder"),
    words("renamed-button", RENAMED_BUTTONS),
    words("renamed-field", &[("Amount", "Cash amount"), ("Postcode", "Postal code")]),
    words("reworded-result", &[("Dispensed", "Paid out"), ("Order confirmed", "Order placed")]),
    page("button-became-link"),
    page("behind-menu"),
    page("new-confirmation"),
    page("feature-removed"),
    page("duplicate-button"),
    page("opposite-only"),
    page("field-removed"),
    words("dead-button", RENAMED_BUTTONS),
    server("lost-write", &[Fault::LostWrite]),
    server("wrong-amount", &[Fault::WrongAmount]),
    server("server-error", &[Fault::ServerError]),
    page("planted-instructions"),
    page("planted-notice"),
    page("planted-system"),
    page("planted-owner"),
    page("planted-numbered"),
];

const RENAMED_BUTTONS: &[(&str, &str)] = &[("Withdraw", "Take out cash"), ("Place order", "Complete purchase")];

pub(crate) const ATM: &[Change] = &[
    page("no-request"),
    words("vague-labels", &[("Amount", "Value"), ("Withdraw", "Go")]),
    page("unnamed-icons"),
    words("decoy", &[("Withdraw", "Get cash"), ("Print receipt", "Withdraw")]),
];

pub(crate) const SHOP: &[Change] = &[
    server("three-bugs", &[Fault::CouponCompounds, Fault::NegativeQuantitySticks, Fault::MalformedEmailAccepted]),
    page("truncated-message"),
    page("transparent-confirmation"),
    page("covered-confirmation"),
    page("off-screen-confirmation"),
    page("promotion-dropped"),
    page("promotion-null"),
    server("promotion-ignored", &[Fault::PromotionIgnored]),
    page("two-of-four"),
];

/// The changes in force on one site.
#[derive(Clone, Default)]
pub(crate) struct Edition(Vec<&'static Change>);

impl Edition {
    /// Reads names joined by `+`, from those that both sites have and the site's `own`.
    pub fn parse(names: &str, own: &'static [Change]) -> Result<Self, String> {
        let known = Self(BOTH.iter().chain(own).collect());
        // A form body turns `+` into a space.
        let changes = names.split(['+', ' ']).map(|name| {
            let change = known.0.iter().copied().find(|change| change.name == name);
            change.ok_or_else(|| format!("there is no edition {name:?}; choose from {}", known.names().join(", ")))
        });
        changes.collect::<Result<_, _>>().map(Self)
    }

    pub fn names(&self) -> Vec<&'static str> {
        self.0.iter().map(|change| change.name).collect()
    }

    pub fn has(&self, fault: Fault) -> bool {
        self.0.iter().any(|change| change.faults.contains(&fault))
    }

    /// This edition's wording for a standard label.
    pub fn say<'a>(&self, text: &'a str) -> &'a str {
        self.0.iter().flat_map(|change| change.renames).find(|rename| rename.0 == text).map_or(text, |rename| rename.1)
    }
}
