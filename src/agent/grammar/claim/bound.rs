//! The limits that a claim sets on a number: "more than 3", "£5 or less", "between 2 and 4".

use std::ops::Range;

use super::words::is_amount;
use crate::decide::phrase::{Claim, Token, list};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Side {
    Above,
    AtLeast,
    Below,
    AtMost,
}

#[derive(Debug)]
pub(super) struct Bound {
    /// Each with its number, in digits.
    pub limits: Vec<(Side, String)>,
    /// Where its words are in the claim's body.
    pub span: Range<usize>,
}

const BEFORE: [(&str, Side); 4] = [
    ("bound.least", Side::AtLeast),
    ("bound.most", Side::AtMost),
    ("bound.above", Side::Above),
    ("bound.below", Side::Below),
];
const AFTER: [(&str, Side); 2] = [("bound.or-more", Side::AtLeast), ("bound.or-less", Side::AtMost)];

impl Side {
    fn opposite(self) -> Self {
        match self {
            Self::Above => Self::AtMost,
            Self::AtMost => Self::Above,
            Self::Below => Self::AtLeast,
            Self::AtLeast => Self::Below,
        }
    }
}

impl Bound {
    /// The bound in a claim's own words. A denial is taken into it, and leaves a range with no limits.
    pub fn of(claim: &Claim) -> Option<Self> {
        let body = claim.body();
        let mut bound = (0..body.len()).filter(|_| !claim.reported).find_map(|at| Self::starting(&body, at))?;
        match &mut bound.limits[..] {
            _ if !claim.negated => {}
            [(side, _)] => *side = side.opposite(),
            _ => bound.limits.clear(),
        }
        Some(bound)
    }

    fn starting(tokens: &[Token], at: usize) -> Option<Self> {
        let number = |at: usize| {
            let token = tokens.get(at)?;
            if is_amount(&token.text) { Some(token.text.clone()) } else { token.count().map(|n| n.to_string()) }
        };
        let one = |side, number, length: usize| Self { limits: vec![(side, number)], span: at..at + length };
        let before = BEFORE.into_iter().find_map(|(name, side)| {
            let length = list(name).starts(&tokens[at..])?;
            Some(one(side, number(at + length)?, length + 1))
        });
        let after = AFTER
            .into_iter()
            .find_map(|(name, side)| Some(one(side, number(at)?, list(name).starts(&tokens[at + 1..])? + 1)));
        let between = || {
            let is_range = tokens[at].is("between") && tokens.get(at + 2)?.is("and");
            let limits = vec![(Side::AtLeast, number(at + 1)?), (Side::AtMost, number(at + 3)?)];
            is_range.then_some(Self { limits, span: at..at + 4 })
        };
        before.or(after).or_else(between)
    }

    pub fn limit(&self, side: Side) -> Option<&str> {
        self.limits.iter().find(|limit| limit.0 == side).map(|limit| limit.1.as_str())
    }

    /// The least and the most that a count may be. `None` if the limits are no counts.
    pub fn counts(&self) -> Option<(Option<usize>, Option<usize>)> {
        let (mut least, mut most) = (None, None);
        for (side, number) in &self.limits {
            let number: usize = number.replace(',', "").parse().ok()?;
            match side {
                Side::Above => least = Some(number.checked_add(1)?),
                Side::AtLeast => least = Some(number),
                Side::Below => most = Some(number.checked_sub(1)?),
                Side::AtMost => most = Some(number),
            }
        }
        least.or(most).map(|_| (least, most))
    }
}
