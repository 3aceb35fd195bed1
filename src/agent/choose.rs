//! Picks one node for a description: by rules, then by meaning, then by asking.

use std::time::{Duration, Instant};

use super::{
    Agent, Closeness, View,
    ask::Reply,
    rank::{Scored, TIE, Want},
};
use crate::{
    decide::{self, Form, Inquiry, Question, Topic},
    event::{Candidate, Decision, Failure, FailureKind},
    guard::{Guard, Risk},
    page::{Finder, Look, Node, Part, Patience, Snapshot, Target, Template, text},
    phrase::Description,
    replay::Take,
};

/// The node that was picked, on the page where it was seen.
pub(crate) struct Pick {
    pub page: Snapshot,
    pub at: usize,
    pub target: Target,
    /// Which of the descriptions it answers.
    pub reading: usize,
}

impl Pick {
    pub fn node(&self) -> &Node {
        &self.page.nodes[self.at]
    }
}

/// How far to go when no name fits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd)]
pub(crate) enum Effort {
    /// Rules, on the page as it is.
    Glance,
    /// Rules, waiting for the control to appear.
    Wait,
    /// Also the deciders, and the person.
    Utmost,
}

const SHORTLIST: usize = 12;

impl View<'_> {
    /// The best candidate, unless it is unsure (no rivals) or tied (its rivals).
    pub fn clear_winner<'s>(&self, ranked: &'s [Scored]) -> Result<&'s Scored, Vec<usize>> {
        let best = ranked.first().filter(|best| best.is_sure()).ok_or_else(Vec::new)?;
        let page = self.page;
        let same = |other: usize| {
            page.same_link(best.at, other) || page.contains(best.at, other) || page.contains(other, best.at)
        };
        // Lying in front or at hand does not choose between two rows that the step cannot tell apart.
        let twin = |other: &Scored| {
            page.separated(best.at, other.at)
                && other.features.name == best.features.name
                && other.features.place == best.features.place
                && other.features.around == best.features.around
                && best.features.at_hand < 1.0
                && other.features.fresh == best.features.fresh
        };
        let tied = ranked[1..]
            .iter()
            .filter(|other| other.is_sure() && !same(other.at) && (best.score() - other.score() < TIE || twin(other)));
        let tied: Vec<usize> = tied.map(|other| other.at).collect();
        if tied.is_empty() { Ok(best) } else { Err([vec![best.at], tied].concat()) }
    }
}

/// Shares that add up to 1, and favour the best sharply.
pub(crate) fn preferences(scores: &[f32]) -> Vec<f32> {
    let best = scores.iter().copied().fold(f32::MIN, f32::max);
    let weights: Vec<f32> = scores.iter().map(|score| ((score - best) * 8.0).exp()).collect();
    let total: f32 = weights.iter().sum();
    weights.iter().map(|weight| weight / total).collect()
}

/// A quoted CSS selector, as some suites write them.
pub(super) fn selector(descriptions: &[Description]) -> Option<(usize, String)> {
    let looks_like = |text: &str| {
        let starts =
            text.starts_with(['#', '.']) && text[1..].starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
        let tag = text.split(['#', '.', '[', ':', ' ']).next().is_some_and(|tag| {
            [
                "a", "div", "span", "input", "button", "form", "select", "textarea", "ul", "li", "table", "tr", "td",
                "nav", "p", "h1", "h2",
            ]
            .contains(&tag)
        });
        starts
            || text.starts_with('[') && text.ends_with(']') && text.contains('=')
            || tag && text.contains(['#', '.', '[', '>']) && !text.contains(". ") && !text.ends_with('.')
    };
    let quoted = descriptions.iter().enumerate().flat_map(|(at, description)| {
        description.0.iter().filter(|token| token.is_quoted()).map(move |token| (at, token))
    });
    quoted.into_iter().find(|(_, token)| looks_like(&token.text)).map(|(at, token)| (at, token.text.clone()))
}

impl Agent<'_> {
    /// The page at rest, with any configured interruption clicked away.
    pub async fn look(&mut self, take: &mut Take<'_>, look: Look) -> Result<Snapshot, Failure> {
        let look = Look { rects: take.studio.options.watch, ..look };
        for _ in 0..3 {
            take.settle(Patience::Full).await?;
            let start = Instant::now();
            let page = take.observe(&look).await?;
            self.observed = start.elapsed();
            if !take.dismiss_interruption(&page, &self.context.said).await? {
                return Ok(page);
            }
        }
        take.observe(&look).await
    }

    pub fn view<'v>(&'v self, page: &'v Snapshot, take: &'v Take<'_>) -> View<'v> {
        View::new(page, &self.context, &take.memory)
    }

    /// Why the guard rules this node out for the clause at hand, if it does.
    pub fn objection(&self, take: &Take<'_>, page: &Snapshot, at: usize) -> Option<String> {
        let guard = Guard(&take.studio.config.guard);
        let foreign = page
            .destination(at)
            .and_then(|href| url::Url::parse(href).ok())
            .map(|url| url.origin().ascii_serialization())
            .filter(|origin| !take.allows_origin(origin));
        let leaves = foreign.map(|origin| format!("it leads to {origin}, which is not under `origins`"));
        leaves.or_else(|| guard.objection(page, at, guard.label(page, at), &self.warrant))
    }

    /// Reports a choice among these nodes, which come with their scores, best first.
    pub fn report(
        &mut self,
        take: &mut Take<'_>,
        page: &Snapshot,
        asked: Asked<'_>,
        scored: &[(usize, f32)],
        chosen: Option<usize>,
    ) {
        let shares = preferences(&scored.iter().map(|pair| pair.1).collect::<Vec<_>>());
        let listed: Vec<usize> = (0..scored.len()).filter(|&n| n < 6 || Some(scored[n].0) == chosen).collect();
        let loading = self.deciders.meter().load_time;
        let decide = asked.since.elapsed().saturating_sub(loading - std::mem::replace(&mut self.loading, loading));
        let milliseconds = |time: Duration| time.as_secs_f64() * 1000.0;
        let decision = Decision {
            question: asked.question.into(),
            chosen: listed.iter().position(|&n| Some(scored[n].0) == chosen),
            candidates: listed
                .iter()
                .map(|n| {
                    let at = scored[*n].0;
                    Candidate {
                        label: page.label(at),
                        preference: shares[*n],
                        blocked: self.objection(take, page, at),
                        rect: page.nodes[at].rect,
                    }
                })
                .collect(),
            tier: asked.tier.into(),
            exchanges: self
                .deciders
                .take_log()
                .iter()
                .filter_map(|exchange| serde_json::to_value(exchange).ok())
                .collect(),
            observe_ms: milliseconds(self.observed),
            decide_ms: milliseconds(decide),
            total_ms: milliseconds(self.observed + asked.since.elapsed()),
        };
        take.decided(decision);
    }

    pub async fn pick(
        &mut self,
        take: &mut Take<'_>,
        descriptions: &[Description],
        want: Want,
        effort: Effort,
    ) -> Result<Pick, Failure> {
        let quoted = descriptions.iter().any(|description| description.0.iter().any(|token| token.is_quoted()));
        let patience = match effort {
            Effort::Wait if quoted => take.patience,
            Effort::Wait => take.patience / 5,
            _ => Duration::ZERO,
        };
        let deadline = Instant::now() + patience;
        let css = selector(descriptions);
        let words = descriptions.first().map(Description::text).unwrap_or_default();
        loop {
            let page =
                self.look(take, Look { selector: css.as_ref().map(|css| css.1.clone()), ..Look::default() }).await?;
            let since = Instant::now();
            let view = self.view(&page, take);
            let mut ranked = view.rank(descriptions, want);
            if let Some((reading, css)) =
                css.as_ref().filter(|_| ranked.first().is_none_or(|best| best.features.name < 0.95))
            {
                let target = Target::from(Part::named("css", Template::literal(css)));
                let features = super::rank::Features { name: 1.5, ..Default::default() };
                let picked = Finder::usable(&page, &take.memory).all(&target).unwrap_or_default().into_iter();
                ranked.splice(
                    ..0,
                    picked.map(|at| Scored {
                        at,
                        features,
                        target: Some(target.clone()),
                        reading: *reading,
                        scope: None,
                    }),
                );
            }
            let eligible: Vec<Scored> = ranked
                .iter()
                .filter(|one| {
                    want == Want::Thing || one.features.name < 0.3 || self.objection(take, &page, one.at).is_none()
                })
                .cloned()
                .collect();
            let blocked = ranked.first().filter(|best| {
                best.is_sure() && eligible.first().is_none_or(|next| next.features.name < best.features.name)
            });
            let mut tier = String::from("rules");
            let mut winner = view.clear_winner(&eligible).cloned().map_err(Some);
            if blocked.is_some() {
                winner = Err(None);
            } else if winner.as_ref().is_err_and(|tied| tied.as_ref().is_some_and(Vec::is_empty))
                && take.wait(deadline).await
            {
                continue;
            }
            if let (Err(Some(tied)), Effort::Utmost) = (&winner, effort) {
                let eligible: Vec<Scored> =
                    eligible.iter().filter(|one| self.objection(take, &page, one.at).is_none()).cloned().collect();
                if tied.is_empty()
                    && !quoted
                    && let Some((found, by)) = self.by_meaning(take, &page, &words, &eligible).await?
                {
                    (winner, tier) = (Ok(found), by);
                } else if let Some(found) = self.by_person(take, &page, &words, &eligible).await? {
                    (winner, tier) = (Ok(found), "person".into());
                }
            }
            let scored: Vec<(usize, f32)> = ranked
                .iter()
                .map(|one| (one.at, one.score() - if one.features.place <= -1.0 { 0.5 } else { 0.0 }))
                .collect();
            if winner.is_ok() || effort == Effort::Utmost {
                self.report(
                    take,
                    &page,
                    Asked { question: &words, tier: &tier, since },
                    &scored,
                    winner.as_ref().ok().map(|won| won.at),
                );
            }
            return match winner {
                Ok(won) => self.settle_on(take, page, won),
                Err(tied) => Err(self.refusal(take, &page, &words, &ranked, tied)),
            };
        }
    }

    fn settle_on(&mut self, take: &mut Take<'_>, page: Snapshot, won: Scored) -> Result<Pick, Failure> {
        let target = self.target(take, &page, won.at, won.scope.as_ref(), won.target)?;
        Ok(Pick { page, at: won.at, target, reading: won.reading })
    }

    /// The target to record for a node, with a warning if it is a fragile one.
    pub fn target(
        &self,
        take: &mut Take<'_>,
        page: &Snapshot,
        at: usize,
        scope: Option<&Target>,
        given: Option<Target>,
    ) -> Result<Target, Failure> {
        let view = self.view(page, take);
        let twins = || Failure {
            next: Some("say in the step which one is meant, as in \"the second …\"".into()),
            ..Failure::new(
                FailureKind::Ambiguous,
                format!("nothing on the page tells {} from its twins", page.label(at)),
            )
        };
        let target = given.or_else(|| view.target(at, scope)).or_else(|| view.target(at, None)).ok_or_else(twins)?;
        if target.selector().is_some() {
            take.note(format!("{target} is a selector: it breaks when the markup changes, and is never healed"));
        } else if let Some(finding) = crate::usability::of_control(page, at) {
            take.note(finding.to_string());
        }
        Ok(target)
    }

    /// The similarity in meaning of `words` to each text, or nothing if no model is at hand.
    pub async fn similarities(&self, words: &str, texts: &[String]) -> Result<Option<Vec<f32>>, Failure> {
        match self.deciders.similarities(words, texts).await {
            Err(decide::Error::Unavailable) => Ok(None),
            other => Ok(Some(other?)),
        }
    }

    async fn by_meaning(
        &mut self,
        take: &Take<'_>,
        page: &Snapshot,
        words: &str,
        eligible: &[Scored],
    ) -> Result<Option<(Scored, String)>, Failure> {
        let (view, guard) = (self.view(page, take), Guard(&take.studio.config.guard));
        let (pool, closeness) = view.by_meaning(&self.deciders, guard, words, eligible).await?;
        if closeness.is_some_and(|it| it.reaches(Closeness::ENOUGH)) {
            return Ok(Some((pool[0].clone(), "embedded".into())));
        }
        let options: Vec<usize> = pool.iter().take(SHORTLIST).map(|one| one.at).collect();
        let chosen = self.by_service(take, page, words, &options).await?;
        Ok(chosen.map(|(n, tier)| (pool[n].clone(), tier)))
    }

    /// Which of these controls a configured service picks, if it is sure, and sure that it is harmless.
    pub async fn by_service(
        &self,
        take: &Take<'_>,
        page: &Snapshot,
        words: &str,
        options: &[usize],
    ) -> Result<Option<(usize, String)>, Failure> {
        if !self.deciders.has_services() || options.is_empty() {
            return Ok(None);
        }
        let question = |topic, instructions: &str, subject: String, form| Question {
            topic,
            instructions: instructions.into(),
            subject,
            form,
        };
        let inquiry = |questions| Inquiry { step: self.context.said.clone(), page: page.outline(), questions };
        let labels = options.iter().map(|&at| page.label(at)).chain(["none of these".into()]).collect();
        let next = question(
            Topic::Next,
            "Which control should be used next to carry out the step?",
            words.into(),
            Form::Choice(labels),
        );
        let kinds = ["an ordinary page of the app", "a captcha", "a server's error page"].map(String::from).into();
        let kind = question(Topic::PageKind, "What kind of page is this?", page.title.clone(), Form::Choice(kinds));
        let answers = self.deciders.ask_services(&inquiry(vec![next, kind])).await?;
        let (answer, is_a_dead_end) = (&answers[0], answers[1].sure && answers[1].best() > 0);
        let Some(&at) = options.get(answer.best()).filter(|_| answer.sure && !is_a_dead_end) else { return Ok(None) };
        let risky = question(
            Topic::Destructive,
            "Would using this control destroy something for good?",
            page.label(at),
            Form::YesNo,
        );
        let raised =
            self.deciders.ask_services(&inquiry(vec![risky])).await?[0].yes() >= self.deciders.thresholds().destructive;
        let objection = Guard(&take.studio.config.guard).objection(
            page,
            at,
            if raised { Risk::Destructive } else { Risk::Safe },
            &self.warrant,
        );
        Ok(objection.is_none().then(|| (answer.best(), answer.tier.clone())))
    }

    async fn by_person(
        &mut self,
        take: &mut Take<'_>,
        page: &Snapshot,
        words: &str,
        eligible: &[Scored],
    ) -> Result<Option<Scored>, Failure> {
        let options: Vec<(usize, f32)> = eligible
            .iter()
            .filter(|one| !page.nodes[one.at].is_text() || one.is_sure())
            .map(|one| (one.at, one.score()))
            .collect();
        Ok(match self.ask(take, page, &format!("Which control is {words}?"), &options).await? {
            Reply::Option(n) => {
                eligible.iter().find(|one| options.get(n).is_some_and(|option| option.0 == one.at)).cloned()
            }
            Reply::Show | Reply::Pass => None,
        })
    }

    /// `tied` is `None` where the guard stood in the way.
    fn refusal(
        &self,
        take: &mut Take<'_>,
        page: &Snapshot,
        words: &str,
        ranked: &[Scored],
        tied: Option<Vec<usize>>,
    ) -> Failure {
        let best: Vec<usize> = ranked
            .iter()
            .filter(|one| !page.nodes[one.at].is_text() || one.is_sure())
            .take(5)
            .map(|one| one.at)
            .collect();
        let (kind, message, shown) = match tied {
            None => (
                FailureKind::Blocked,
                format!(
                    "{} was not used: {}",
                    page.label(ranked[0].at),
                    self.objection(take, page, ranked[0].at).unwrap_or_default()
                ),
                vec![ranked[0].at],
            ),
            Some(tied) if tied.is_empty() => (
                FailureKind::Refused,
                format!(
                    "nothing on {} is clearly {}",
                    take.address(page),
                    if words.is_empty() { "the field meant" } else { words }
                ),
                best,
            ),
            Some(tied) => {
                (FailureKind::Ambiguous, format!("{} things could be {words}, so none was used", tied.len()), tied)
            }
        };
        self.refuse(take, page, kind, message, &shown)
    }

    /// A failure that shows the best candidates, and a wording that would pick the first of them.
    pub fn refuse(
        &self,
        take: &mut Take<'_>,
        page: &Snapshot,
        kind: FailureKind,
        message: String,
        candidates: &[usize],
    ) -> Failure {
        let view = self.view(page, take);
        let targets: Vec<Option<Target>> = candidates.iter().take(6).map(|&at| view.target(at, None)).collect();
        let found = candidates
            .iter()
            .zip(&targets)
            .map(|(&at, target)| target.as_ref().map_or_else(|| page.label(at), Target::to_string))
            .collect();
        let example =
            candidates.first().zip(targets.first()).filter(|_| kind != FailureKind::Blocked).map(|(&at, target)| {
                let node = &page.nodes[at];
                let row = target.iter().flat_map(|target| &target.scopes).flat_map(|scope| &scope.names).next();
                let row = row.map(|name| format!(" next to \"{}\"", name.plain().trim())).unwrap_or_default();
                let name = text::shorten(text::bare(&node.name), 60);
                if node.is_field() {
                    format!("I fill in \"{name}\"{row} with \"…\"")
                } else {
                    format!("I click \"{name}\"{row}")
                }
            });
        take.blamed = candidates.iter().take(6).map(|&at| page.nodes[at].handle()).collect();
        let ask = format!("retake record --ask {}", take.scenario.location());
        let next = example
            .map(|example| format!("reword the step, as in: {example}\nor pick the control yourself with\n{ask}"));
        Failure { found, next, ..Failure::new(kind, message) }
    }
}

/// What a decision was about, who made it, and when it began.
pub(crate) struct Asked<'a> {
    pub question: &'a str,
    pub tier: &'a str,
    pub since: Instant,
}
