//! The time that the page sees.

use std::time::Duration;

use jiff::{SignedDuration, Span, Timestamp, ZonedDateTime, tz::TimeZone};

use super::ScenarioRun;
use crate::{
    event::{Failure, FailureKind},
    page::{Input, date},
};

impl ScenarioRun<'_> {
    fn zone(&self) -> TimeZone {
        let named = self.worker.config.browser.time_zone.as_deref().and_then(|zone| TimeZone::get(zone).ok());
        named.unwrap_or_else(TimeZone::system)
    }

    fn now(&self) -> ZonedDateTime {
        (Timestamp::now() + SignedDuration::from_millis(self.clock)).to_zoned_datetime(self.zone())
    }

    /// Puts the clock where each pass starts.
    pub(super) fn reset_clock(&mut self) -> Result<(), Failure> {
        self.clock = 0;
        self.memory.today = self.now().date();
        let Some(start) = self.worker.config.browser.clock.clone() else { return Ok(()) };
        let in_setup =
            |failure: Failure| Failure::new(FailureKind::Setup, format!("browser.clock: {}", failure.message));
        self.set_clock(&start).map(drop).map_err(in_setup)
    }

    pub(super) fn set_clock(&mut self, moment: &str) -> Result<Input, Failure> {
        let today = || date::time(moment).map(|time| self.now().date().to_datetime(time));
        let then = date::moment(moment).or_else(today).and_then(|it| self.zone().to_timestamp(it).ok());
        let unreadable = || format!("\"{moment}\" is not a day or time that has one reading, such as 2031-03-04 09:00");
        let then = then.ok_or_else(|| Failure::new(FailureKind::Recording, unreadable()))?;
        Ok(self.move_clock(then.as_millisecond() - Timestamp::now().as_millisecond(), Duration::ZERO))
    }

    pub(super) fn advance_clock(&mut self, by: &str) -> Result<Input, Failure> {
        let length = by.parse::<Span>().and_then(|span| span.to_duration(&self.now())).ok();
        let unreadable =
            || Failure::new(FailureKind::Recording, format!("\"{by}\" is not a length of time, such as 2 hours"));
        let fire = length.and_then(|length| Duration::try_from(length).ok()).ok_or_else(unreadable)?;
        Ok(self.move_clock(self.clock + fire.as_millis() as i64, fire))
    }

    fn move_clock(&mut self, offset: i64, fire: Duration) -> Input {
        self.clock = offset;
        self.memory.today = self.now().date();
        Input::Clock { offset, fire }
    }
}
