//! Carries out "select X", whether or not the step says what from.

use super::{Agent, Effort, Given, Pick, fields::option_of, rank::Want};
use crate::{
    event::{Failure, FailureKind},
    page::{Look, Node, text},
    phrase::{Description, Kind, Phrase, spell},
    replay::Take,
};

impl Agent<'_> {
    pub(super) async fn choose(
        &mut self,
        take: &mut Take<'_>,
        readings: &[(Description, Description)],
        effort: Effort,
    ) -> Result<(), Failure> {
        let labels = |options: &Description| -> Vec<String> {
            let label = |item: &Description| {
                let phrase = Phrase::new(&item.0);
                phrase.quoted.first().cloned().unwrap_or_else(|| {
                    if phrase.is(Kind::Option) && !phrase.words.is_empty() {
                        spell(&phrase.words)
                    } else {
                        phrase.whole
                    }
                })
            };
            options.items().iter().map(label).collect()
        };
        let page = self.look(take, Look::default()).await?;
        let named: Vec<&(Description, Description)> =
            readings.iter().filter(|reading| !reading.1.is_empty() && !Phrase::new(&reading.1.0).refers).collect();
        let froms: Vec<Description> = named.iter().map(|reading| reading.1.clone()).collect();
        let field =
            if froms.is_empty() { None } else { self.pick(take, &froms, Want::Chooser, Effort::Glance).await.ok() };
        let whole_or_items = |options: &Description, select: &Node| {
            let whole = Phrase::new(&options.0).whole;
            if select.options.iter().any(|option| text::fold(&option.label) == text::fold(&whole)) {
                vec![whole]
            } else {
                labels(options)
            }
        };
        let given = |labels: Vec<String>, take: &Take<'_>| {
            labels.iter().map(|label| Given::new(label, true, &take.memory)).collect::<Vec<_>>()
        };
        if let Some(field) = field.filter(|field| Phrase::new(&named[field.reading].0.0).position.is_none()) {
            let values = given(whole_or_items(&named[field.reading].0, field.node()), take);
            return self.set(take, field, &values, true).await;
        }
        // No field is named, so the option must give it away.
        let (last, view) = (self.context.last, self.view(&page, take));
        let on_show = readings.iter().any(|(options, _)| {
            view.rank(&options.items()[..options.items().len().min(1)], Want::Choice).first().is_some_and(|best| {
                best.features.name >= 0.9
                    && (page.nodes[best.at].is_a(Kind::Option)
                        || page.nodes[best.at].is_toggle()
                        || best.features.fresh > 0.0)
            })
        });
        let offers = |select: usize| {
            readings.iter().map(|reading| whole_or_items(&reading.0, &page.nodes[select])).find(|labels| {
                !labels.is_empty() && labels.iter().all(|label| option_of(&page.nodes[select], label).is_some())
            })
        };
        let mut selects: Vec<(usize, Vec<String>)> = page
            .all(0, |node| node.is_select() && node.is_reachable())
            .filter_map(|at| Some((at, offers(at)?)))
            .collect();
        if selects.iter().any(|select| Some(page.nodes[select.0].handle()) == last) {
            selects.retain(|select| Some(page.nodes[select.0].handle()) == last);
        }
        if let ([(at, labels)], false) = (selects.as_slice(), on_show) {
            let (at, values) = (*at, given(labels.clone(), take));
            let target = self.target(take, &page, at, None, None)?;
            return self.set(take, Pick { page, at, target, reading: 0 }, &values, true).await;
        }
        let whole =
            readings.iter().find(|reading| reading.1.is_empty()).map(|reading| reading.0.clone()).unwrap_or_default();
        for option in self.each(take, &whole, Want::Choice).await? {
            let pick = match self.pick(take, std::slice::from_ref(&option), Want::Choice, effort).await {
                Err(failure) if failure.kind == FailureKind::Refused && !froms.is_empty() => {
                    let field = self.pick(take, &froms, Want::Chooser, effort).await.map_err(|_| failure)?;
                    let values = given(labels(&named[field.reading].0), take);
                    return self.set(take, field, &values, true).await;
                }
                Err(failure)
                    if failure.kind == FailureKind::Refused
                        && let Some(field) = self.open_chooser(take).await? =>
                {
                    return self.set(take, field, &given(labels(&whole), take), true).await;
                }
                other => other?,
            };
            self.take_option(take, pick).await?;
        }
        Ok(())
    }

    /// The widget that the last step opened or typed into.
    async fn open_chooser(&mut self, take: &mut Take<'_>) -> Result<Option<Pick>, Failure> {
        let page = self.look(take, Look::default()).await?;
        let view = self.view(&page, take);
        let found = view
            .recall(self.context.last)
            .filter(|&at| page.nodes[at].role == "combobox")
            .and_then(|at| Some((at, view.target(at, None)?)));
        Ok(found.map(|(at, target)| Pick { page, at, target, reading: 0 }))
    }
}
