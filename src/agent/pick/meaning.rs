//! Picks a control whose name means what the step says in other words.

use crate::{
    agent::{
        View,
        guard::{Guard, Risk},
        view::rank::{SURE, Scored, Wanted, name},
    },
    decide::{
        self, Deciders,
        phrase::{Description, opposed, spell, terms},
    },
    page::text,
};

/// How like a step's words a name is in meaning, and its lead over the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Closeness {
    pub similarity: f32,
    pub lead: f32,
}

impl Closeness {
    /// The least at which the embedded model's pick is used.
    pub const ENOUGH: Self = Self { similarity: 0.5, lead: 0.1 };

    pub fn reaches(self, least: Self) -> bool {
        self.similarity >= least.similarity && self.lead >= least.lead
    }
}

/// The candidates that could be meant, closest first, and how close the first is. With no model, as they came.
pub(crate) async fn by_meaning<'s>(
    view: &View<'_>,
    deciders: &Deciders,
    guard: Guard<'_>,
    words: &str,
    eligible: &'s [Scored],
) -> Result<(Vec<&'s Scored>, Option<Closeness>), decide::Error> {
    let (page, own, readings) = (view.page, terms(words), Description::of(words).readings());
    let wanted = readings.first().map(Wanted::new);
    // Similarity of meaning is never a reason for a loss.
    let possible = |one: &&Scored| {
        let node = &page.nodes[one.at];
        node.is_control()
            && !node.name.is_empty()
            && one.features.role > -0.55
            && guard.label(page, one.at) < Risk::Destructive
            && !opposed(&own, &terms(&node.name))
            && (one.features.place > -1.0 || one.features.name < SURE)
            && wanted.as_ref().is_none_or(|wanted| !name::is_ruled_out(view, wanted, one.at))
    };
    let has_place = readings.last().is_some_and(|reading| reading.places.iter().any(|place| place.1.is_particular()));
    let pool: Vec<&Scored> = eligible.iter().filter(possible).filter(|_| !has_place).take(80).collect();
    let names: Vec<String> = pool.iter().map(|one| text::shorten(&page.nodes[one.at].name, 80)).collect();
    let head = readings.first().map(|reading| spell(&reading.head.words)).unwrap_or_default();
    let similarities = match deciders.similarities(if head.is_empty() { words } else { &head }, &names).await {
        Err(decide::Error::Unavailable) => return Ok((pool, None)),
        other => other?,
    };
    let mut pool: Vec<(&Scored, f32)> = pool.into_iter().zip(similarities).collect();
    pool.sort_by(|a, b| b.1.total_cmp(&a.1));
    let closeness = pool.split_first().map(|(&(best, similarity), rest)| {
        let next = rest.iter().find(|other| !page.same_link(other.0.at, best.at));
        Closeness { similarity, lead: next.map_or(1.0, |next| similarity - next.1) }
    });
    Ok((pool.into_iter().map(|pair| pair.0).collect(), closeness))
}
