//! Users' own `#[given]`, `#[when]` and `#[then]` definitions.

use std::{any::Any, panic::AssertUnwindSafe, rc::Rc};

use async_trait::async_trait;
use cucumber::{
    World,
    gherkin::StepType,
    step::{Collection, WithContext},
};
use futures::FutureExt;

use super::{page::HANDS, stages::gherkin_step};
use crate::{
    project::suite::{Scenario, Step, StepKind},
    replay::{CodeError, CodeRun, PageHandle, StepCode},
};

pub(super) struct Definitions<W> {
    steps: Rc<Collection<W>>,
}

impl<W> Definitions<W> {
    pub fn new(steps: Collection<W>) -> Self {
        Self { steps: Rc::new(steps) }
    }
}

/// A step that starts with `*` may be defined under any keyword.
fn find<'a, W>(steps: &'a Collection<W>, step: &Step) -> Option<Result<WithContext<'a, W>, CodeError>> {
    let mut wanted = gherkin_step(step);
    let types = match step.kind {
        StepKind::Unknown => vec![StepType::Given, StepType::When, StepType::Then],
        _ => vec![wanted.ty],
    };
    types.into_iter().find_map(|ty| {
        wanted.ty = ty;
        steps.find(&wanted).map_err(|error| CodeError::Ambiguous { definitions: error.to_string() }).transpose()
    })
}

#[async_trait(?Send)]
impl<W: World> StepCode for Definitions<W> {
    fn defines(&self, step: &Step) -> bool {
        find(&self.steps, step).is_some()
    }

    async fn begin(&self, hands: PageHandle, _: &Scenario) -> Result<Box<dyn CodeRun>, CodeError> {
        let world = guarded(hands, None, W::new()).await?;
        let world = world.map_err(|error| CodeError::NoWorld { cause: error.to_string() })?;
        Ok(Box::new(Pass { world, steps: self.steps.clone() }))
    }
}

struct Pass<W> {
    world: W,
    steps: Rc<Collection<W>>,
}

#[async_trait(?Send)]
impl<W: World> CodeRun for Pass<W> {
    async fn run(&mut self, step: &Step, hands: PageHandle) -> Result<(), CodeError> {
        let (function, _, place, context) = find(&self.steps, step).ok_or(CodeError::Undefined)??;
        let place = place.map(|place| place.to_string());
        guarded(hands, place, async { function(&mut self.world, context).await }).await
    }
}

/// Runs users' code with its page at hand. Their steps fail by panicking.
async fn guarded<T>(hands: PageHandle, place: Option<String>, code: impl Future<Output = T>) -> Result<T, CodeError> {
    silence_panics_in_steps();
    HANDS
        .scope(hands, AssertUnwindSafe(code).catch_unwind())
        .await
        .map_err(|panic| CodeError::Panicked { message: message(&*panic), place })
}

/// The failure reports the message, with secrets masked. The usual hook would print it raw.
fn silence_panics_in_steps() {
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| {
        let usual = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            if HANDS.try_with(|_| ()).is_err() {
                usual(panic);
            }
        }));
    });
}

fn message(panic: &(dyn Any + Send)) -> String {
    let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    text.unwrap_or("the step panicked").to_owned()
}
