//! Carries out the steps that name one gesture.

use super::{Agent, Effort, Given, Pick, rank::Want, values};
use crate::{
    event::{Failure, FailureKind},
    page::{Act, Flag, Look, Part, Target, Template, Way, text},
    phrase::{Command, Description, Gesture, Phrase, Value, spell, terms},
    replay::Take,
    suite::Step,
};

pub(super) fn refused(message: impl Into<String>) -> Failure {
    Failure::new(FailureKind::Refused, message)
}

impl Agent<'_> {
    /// A refusal that has sent nothing leaves the step to be tried in another way.
    pub(super) async fn command(
        &mut self,
        take: &mut Take<'_>,
        step: &Step,
        command: &Command,
        effort: Effort,
    ) -> Result<(), Failure> {
        let one = std::slice::from_ref;
        let act = match command {
            Command::Point(gesture, what) => return self.point(take, *gesture, what, effort).await,
            Command::Toggle(on, what) => {
                for what in self.each(take, what, Want::Toggle).await? {
                    let pick = self.pick(take, one(&what), Want::Toggle, effort).await?;
                    let head = pick.target.clone();
                    let on = on.unwrap_or(!pick.node().is(Flag::Checked));
                    self.act(take, &pick, if on { Act::Check { head } } else { Act::Uncheck { head } }).await?;
                }
                return Ok(());
            }
            Command::Fill(readings) => return self.fill(take, step, readings, effort).await,
            Command::Choose(readings) => return self.choose(take, readings, effort).await,
            Command::Enter(how) => return self.enter(take, step, how, effort).await,
            Command::ClickEach { what, count } => return self.click_each(take, what, *count).await,
            Command::Path(path) => return self.follow_path(take, path, effort).await,
            Command::Key { key, on, or } => {
                if let Some(label) = or
                    && let Ok(pick) = self.pick(take, one(label), Want::Press, Effort::Glance).await
                    && pick.node().is_pressable()
                {
                    return self.act(take, &pick, Act::Click { head: pick.target.clone() }).await;
                }
                if !on.is_empty() {
                    let pick = self.pick(take, one(on), Want::Thing, effort).await?;
                    return self
                        .act(take, &pick, Act::Press { head: key.clone(), on: Some(pick.target.clone()) })
                        .await;
                }
                Act::Press { head: key.clone(), on: None }
            }
            Command::Upload { files, to } => {
                let pick = self.pick(take, one(to), Want::Upload, effort).await?;
                return self.act(take, &pick, Act::Upload { head: pick.target.clone(), files: files.clone() }).await;
            }
            Command::Drag { what, to } => {
                let to = self.pick(take, one(to), Want::Thing, effort).await?;
                let view = self.view(&to.page, take);
                let to = view.drop_zone(to.at).and_then(|zone| view.target(zone, None)).unwrap_or(to.target);
                let pick = self.pick(take, one(what), Want::Thing, effort).await?;
                return self.act(take, &pick, Act::Drag { head: pick.target.clone(), to }).await;
            }
            Command::Scroll { way, within, until } => return self.scroll(take, *way, within, until, effort).await,
            Command::Open(place) => match self.address_of(take, place) {
                Some(head) => Act::Open { head },
                None => return self.point(take, Gesture::Expand, place, effort).await,
            },
            Command::Go(head) => Act::Go { head: *head },
            Command::Answer { accept, text } => return self.answer(take, step, *accept, text.as_ref()).await,
            Command::Submit => return self.submit(take).await,
            Command::ClickOutside => Act::ClickOutside { head: true },
            Command::SwitchTab(head) => Act::SwitchTab { head: *head },
            Command::CloseTab => Act::CloseTab { head: true },
            Command::Remember { .. } if step.table.is_some() => return Err(refused("a table is no value to note")),
            Command::Remember { what, name } => {
                Act::Remember { head: text::fold(name), from: self.source(take, what).await? }
            }
            Command::Find(what) => return self.find(take, what).await,
            Command::Wait => return Ok(()),
        };
        self.act_blindly(take, act).await
    }

    /// "A and B" as two things, unless the page has one thing of that name.
    pub(super) async fn each(
        &mut self,
        take: &mut Take<'_>,
        what: &Description,
        want: Want,
    ) -> Result<Vec<Description>, Failure> {
        let items = what.items();
        if items.len() < 2 {
            return Ok(vec![what.clone()]);
        }
        let page = self.look(take, Look::default()).await?;
        let whole = self
            .view(&page, take)
            .rank(std::slice::from_ref(what), want)
            .first()
            .is_some_and(|best| best.features.name >= 0.9);
        let quoted = what.0.iter().filter(|token| token.is_quoted()).count();
        Ok(if whole && quoted < 2 { vec![what.clone()] } else { items })
    }

    async fn point(
        &mut self,
        take: &mut Take<'_>,
        gesture: Gesture,
        what: &Description,
        effort: Effort,
    ) -> Result<(), Failure> {
        let want = match gesture {
            Gesture::Focus => Want::Field,
            Gesture::Hover | Gesture::Double | Gesture::Right => Want::Thing,
            _ => Want::Press,
        };
        let what = match self.context.subjects.as_slice() {
            [subject] if what.0.len() == 1 && what.0[0].is("it") => Description::label(subject),
            _ => self.page_to(take, what).await?,
        };
        let mut descriptions = vec![what.clone()];
        // "the Reports page" is reached by "Reports".
        descriptions.extend(
            what.0
                .split_last()
                .filter(|(last, _)| last.is("page screen section view"))
                .map(|(_, rest)| Description::new(rest)),
        );
        let pick = match self.pick(take, &descriptions, want, effort).await {
            Err(failure) if failure.kind == FailureKind::Refused && self.hover_record(take, &what).await? => {
                self.pick(take, &descriptions, want, Effort::Glance).await?
            }
            Err(failure) if failure.kind == FailureKind::Refused && effort == Effort::Wait => {
                self.reveal(take, &descriptions, want).await?.ok_or(failure)?
            }
            other => other?,
        };
        // "Phone:" is only the caption of the link after it.
        let captioned = pick.page.nodes.get(pick.at + 1).filter(|next| next.role == "link" && next.is_reachable());
        if gesture == Gesture::Click
            && pick.node().is_text()
            && pick.node().name.trim().ends_with(':')
            && captioned.is_some()
        {
            return self.click(take, pick.page, pick.at + 1).await;
        }
        let (node, head) = (pick.node(), pick.target.clone());
        let in_row = pick.page.enclosing(pick.at, |node| node.role == "row").is_some();
        let act = match gesture {
            Gesture::Double => Act::DoubleClick { head },
            Gesture::Right => Act::RightClick { head },
            Gesture::Hover => Act::Hover { head },
            // A native list needs no opening, and what is already as asked is left so.
            _ if node.is_select() => Act::Hover { head },
            Gesture::Expand if node.is(Flag::Expanded) => Act::Hover { head },
            Gesture::Collapse if node.is(Flag::Collapsed) => Act::Hover { head },
            Gesture::Expand
                if node.is_text()
                    && !in_row
                    && effort < Effort::Utmost
                    && !what.0.iter().any(|token| token.is_quoted()) =>
            {
                return Err(refused(format!("{head} is only text")));
            }
            _ => Act::Click { head },
        };
        self.act(take, &pick, act).await
    }

    /// Hovers over the record that a description names, if that has hidden controls. True if it did.
    async fn hover_record(&mut self, take: &mut Take<'_>, what: &Description) -> Result<bool, Failure> {
        let page = self.look(take, Look { hidden: true, ..Look::default() }).await?;
        let view = self.view(&page, take);
        let places = what.readings().pop().map(|reading| reading.places).unwrap_or_default();
        let spots: Vec<usize> = places.iter().flat_map(|place| view.spots(0, &place.1)).collect();
        let &[spot] = spots.as_slice() else { return Ok(false) };
        let hides = view.record_around(spot).is_some_and(|record| {
            page.within(record).any(|at| page.nodes[at].is_pressable() && page.nodes[at].is(Flag::Hidden))
        });
        let Some(head) = view.target(spot, None).filter(|_| hides) else { return Ok(false) };
        self.act_blindly(take, Act::Hover { head }).await.map(|()| true)
    }

    pub(super) async fn fill(
        &mut self,
        take: &mut Take<'_>,
        step: &Step,
        readings: &[(Description, Value)],
        effort: Effort,
    ) -> Result<(), Failure> {
        let given = |value: &Value| {
            Given::of(value, step, &take.memory)
                .map(|given| if matches!(value, Value::Bare(_)) { given.without_unit() } else { given })
        };
        let (fields, values): (Vec<_>, Vec<_>) =
            readings.iter().filter_map(|(field, value)| Some((field.clone(), given(value)?))).unzip();
        if values.is_empty() || step.table.is_some() {
            return Err(refused("the step gives no value to type"));
        }
        // "a valid email" describes a value, and gives none.
        let describes = |value: &Value| {
            let Value::Bare(words) = value else { return false };
            let tokens = crate::phrase::tokenize(words);
            let is_vague = tokens.first().is_some_and(|first| first.is("a an some my his her their our the any"))
                || crate::phrase::list("describing").find(&tokens).is_some();
            is_vague && values::remembered(words, &take.memory).is_none() && crate::phrase::Day::parse(words).is_none()
        };
        if readings.iter().all(|reading| describes(&reading.1)) {
            if effort == Effort::Glance {
                return Err(refused("the step gives no value to type"));
            }
            return Err(Failure {
                next: Some("put the value in the step, in quotes".into()),
                ..Failure::new(
                    FailureKind::Ambiguous,
                    "the step describes a value but does not give one, and retake never makes one up",
                )
            });
        }
        let pick = self.pick(take, &fields, Want::Field, effort).await?;
        let value = values[pick.reading].clone();
        self.set(take, pick, &[value], false).await
    }

    async fn scroll(
        &mut self,
        take: &mut Take<'_>,
        way: Way,
        within: &Description,
        until: &Description,
        effort: Effort,
    ) -> Result<(), Failure> {
        let page = self.look(take, Look::default()).await?;
        let view = self.view(&page, take);
        let phrase = Phrase::new(&within.0);
        let boxes: Vec<usize> = page.all(0, |node| node.is(Flag::Scrollable)).collect();
        let named = view
            .containers(&phrase)
            .into_iter()
            .chain(
                view.rank(std::slice::from_ref(within), Want::Field)
                    .iter()
                    .filter(|one| one.is_sure())
                    .map(|one| one.at),
            )
            .next();
        let only = boxes.first().copied().filter(|_| boxes.len() == 1 && (!within.is_empty() || !until.is_empty()));
        let scope = named
            .filter(|_| !within.is_empty())
            .or(only)
            .and_then(|at| view.plain_targets(at).into_iter().next().or_else(|| view.target(at, None)));
        if scope.is_none() && phrase.is_particular() {
            return Err(refused(format!("nothing on the page is clearly {}", within.text())));
        }
        if until.is_empty() {
            return self.act_blindly(take, Act::Scroll { head: way, scope, until: None }).await;
        }
        let sought = Phrase::new(&until.0);
        let act = match self.pick(take, std::slice::from_ref(until), Want::Thing, Effort::Glance).await {
            Ok(pick) if sought.quoted.iter().all(|label| text::mentions(&pick.node().name, label)) => {
                Act::Scroll { head: way, scope, until: Some(pick.target) }
            }
            _ if sought.is_particular() || effort == Effort::Utmost => {
                let label = sought.quoted.first().cloned().unwrap_or_else(|| spell(&sought.words));
                let part = Part { with: vec![values::template(&label, &take.memory)], ..Part::of("text") };
                Act::Scroll { head: way, scope, until: Some(part.into()) }
            }
            other => return other.map(drop),
        };
        self.act_blindly(take, act).await
    }

    /// The path or URL that a step gives, or that the configuration has for the page it names.
    pub(super) fn address_of(&self, take: &Take<'_>, place: &Description) -> Option<Template> {
        let config = &take.studio.config;
        let is_address = |text: &str| {
            text.starts_with(['/', '?'])
                || text.starts_with("#/")
                || text.contains("://")
                || [".html", ".htm", ".php"].iter().any(|end| text.ends_with(end))
        };
        if let Some(token) = place.0.iter().find(|token| is_address(&token.text) && !token.text.contains(' ')) {
            let own = url::Url::parse(&token.text).ok().filter(|url| url.origin() == config.base_url.origin());
            return Some(values::template(
                &own.map_or_else(|| token.text.clone(), |url| config.path_of(&url)),
                &take.memory,
            ));
        }
        let key = |name: &str| {
            terms(name).into_iter().filter(|term| !matches!(term.as_str(), "page" | "screen")).collect::<Vec<_>>()
        };
        let said = key(&spell(&place.0));
        let configured =
            config.pages.iter().find(|page| key(page.0) == said).map(|page| values::template(page.1, &take.memory));
        let home =
            ["home", "homepage", "start", "front", "landing", "main", "index", "app", "application", "site", "website"]
                .iter()
                .any(|word| terms(word) == said);
        configured.or_else(|| {
            (home && place.0.iter().all(|token| !token.is_quoted()))
                .then(|| Template::literal(&config.path_of(&config.base_url)))
        })
    }

    async fn find(&mut self, take: &mut Take<'_>, what: &Description) -> Result<(), Failure> {
        let phrase = Phrase::new(&what.0);
        self.page_until(take, &phrase).await?;
        let page = self.look(take, Look::default()).await?;
        let view = self.view(&page, take);
        let &[spot] = view.spots(0, &phrase).as_slice() else {
            return Err(refused(format!("the page does not show {} exactly once", what.text())));
        };
        let head: Target =
            view.target(spot, None).ok_or_else(|| refused(format!("nothing tells {} apart", what.text())))?;
        self.act(take, &Pick { page, at: spot, target: head.clone(), reading: 0 }, Act::Hover { head }).await
    }
}
