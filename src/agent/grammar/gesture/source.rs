//! Finds where on the page a value that a step names is read.

use crate::{
    agent::{
        Agent, View,
        pick::explain::refused,
        view::{collection, landmarks},
    },
    decide::phrase::{Description, spell, terms},
    event::Failure,
    page::{Node, ReadError, SnapshotOptions, Source, Template},
    replay::ScenarioRun,
};

/// Where the value that a step wants remembered is read.
pub(crate) async fn source(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    what: &Description,
) -> Result<Source, Failure> {
    let page = agent.look(run, SnapshotOptions::default()).await?;
    let view = agent.view(&page, run);
    let finder = crate::page::Finder::visible(&page, &run.memory);
    let sources = what.readings().into_iter().flat_map(|reading| self::sources(&view, &reading));
    let mut why = ReadError::NoValue;
    for source in sources {
        match finder.read(&source) {
            Ok(_) => return Ok(source),
            Err(several @ ReadError::Several { .. }) => why = several,
            Err(_) => {}
        }
    }
    Err(refused(format!("could not note {}: {why}", what.text())))
}

/// The ways in which a value that a step names might be read, the plainest first.
pub(crate) fn sources(view: &View, reading: &crate::decide::phrase::Reading) -> Vec<Source> {
    let head = &reading.head;
    let scope = reading.places.first().and_then(|(_, place)| {
        let record =
            landmarks::spots(view, 0, place).first().and_then(|&spot| landmarks::record_scope(view, spot, place));
        record
            .or_else(|| collection::plain_targets(view, *landmarks::containers(view, place).last()?).into_iter().next())
    });
    if scope.is_none() && reading.places.iter().any(|place| place.1.is_particular()) && !head.is_bare() {
        return Vec::new();
    }
    let plain: Vec<_> =
        head.words.iter().filter(|word| !word.is("shown displayed current generated value")).cloned().collect();
    let label = head
        .quoted
        .first()
        .cloned()
        .unwrap_or_else(|| if plain.is_empty() { head.whole.clone() } else { spell(&plain) });
    let mut sources: Vec<Source> = [label.clone(), head.whole.clone()]
        .iter()
        .map(|label| Source { label: Some(Template::literal(label)), target: scope.clone(), ..Source::default() })
        .collect();
    // "the order number" in "Order 1234 has been placed": the one figure after the word.
    let wanted = terms(&label);
    let lines = view.page.lines(0).into_iter().filter(|line| {
        wanted.iter().any(|term| terms(&line.1).contains(term))
            && view.page.enclosing(line.0, Node::is_pressable).is_none()
    });
    let mut figures: Vec<Template> = lines
        .map(|line| view.wording().loose(&line.1))
        .filter(|line| line.source().matches("{#}").count() == 1)
        .collect();
    figures.dedup();
    sources.extend(
        figures
            .first()
            .filter(|_| figures.len() == 1)
            .map(|line| Source { text: Some(line.clone()), ..Source::default() }),
    );
    let marked = landmarks::containers(view, head).into_iter().filter(|&at| view.page.lines(at).len() == 1);
    sources.extend(
        marked
            .filter_map(|at| collection::plain_targets(view, at).into_iter().next())
            .map(|target| Source { target: Some(target), ..Source::default() }),
    );
    sources
}
