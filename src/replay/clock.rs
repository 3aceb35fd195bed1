//! The time that the page sees.

use std::time::Duration;

use jiff::{SignedDuration, Span, Timestamp, ZonedDateTime, tz::TimeZone};

use super::ScenarioRun;
use crate::{
    event::{Failure, FailureKind},
    page::{Input, date},
};

fn zone(run: &ScenarioRun) -> TimeZone {
    let named = run.worker.config.browser.time_zone.as_deref().and_then(|zone| TimeZone::get(zone).ok());
    named.unwrap_or_else(TimeZone::system)
}

fn now(run: &ScenarioRun) -> ZonedDateTime {
    (Timestamp::now() + SignedDuration::from_millis(run.clock)).to_zoned_datetime(zone(run))
}

/// Puts the clock where each pass starts.
pub(super) fn reset_clock(run: &mut ScenarioRun) -> Result<(), Failure> {
    run.clock = 0;
    run.memory.today = now(run).date();
    let Some(start) = run.worker.config.browser.clock.clone() else { return Ok(()) };
    let in_setup = |failure: Failure| Failure::new(FailureKind::Setup, format!("browser.clock: {}", failure.message));
    set_clock(run, &start).map(drop).map_err(in_setup)
}

pub(super) fn set_clock(run: &mut ScenarioRun, moment: &str) -> Result<Input, Failure> {
    let today = || date::time(moment).map(|time| now(run).date().to_datetime(time));
    let then = date::moment(moment).or_else(today).and_then(|it| zone(run).to_timestamp(it).ok());
    let unreadable = || format!("\"{moment}\" is not a day or time that has one reading, such as 2031-03-04 09:00");
    let then = then.ok_or_else(|| Failure::new(FailureKind::Recording, unreadable()))?;
    Ok(move_clock(run, then.as_millisecond() - Timestamp::now().as_millisecond(), Duration::ZERO))
}

pub(super) fn advance_clock(run: &mut ScenarioRun, by: &str) -> Result<Input, Failure> {
    let length = by.parse::<Span>().and_then(|span| span.to_duration(&now(run))).ok();
    let unreadable =
        || Failure::new(FailureKind::Recording, format!("\"{by}\" is not a length of time, such as 2 hours"));
    let fire = length.and_then(|length| Duration::try_from(length).ok()).ok_or_else(unreadable)?;
    Ok(move_clock(run, run.clock + fire.as_millis() as i64, fire))
}

fn move_clock(run: &mut ScenarioRun, offset: i64, fire: Duration) -> Input {
    run.clock = offset;
    run.memory.today = now(run).date();
    Input::Clock { offset, fire }
}
