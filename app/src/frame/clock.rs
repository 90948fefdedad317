//! Dates and times. The server renders them in UTC, and the browser puts its own zone in after
//! hydration.

use std::time::Duration;

use leptos::prelude::*;
use stoa_i18n::DateStyle;
use stoa_model::Timestamp;

use super::calendar;
use crate::i18n::{locale, t};

/// The seconds in a day.
const DAY: i64 = 86_400;

/// The current time, against which other times are named.

#[derive(Clone, Copy, PartialEq)]
pub struct Clock {
    now: Timestamp,
    in_browser: bool,
}

impl Clock {
    /// Starts at the server's time, so that hydration sees what the server rendered, and then
    /// follows the browser's clock.
    pub fn ticking_from(now: Timestamp) -> RwSignal<Self> {
        let clock = RwSignal::new(Self {
            now,
            in_browser: false,
        });
        Effect::new(move || {
            let tick = move || {
                clock.set(Self {
                    now: js_sys::Date::now() / 1000.0,
                    in_browser: true,
                })
            };
            tick();
            set_interval(tick, Duration::from_secs(60));
        });
        clock
    }

    /// The seconds since 1970, shifted so that reading them as UTC gives the local time.
    fn local_seconds(self, at: Timestamp) -> i64 {
        let at = at.clamp(0.0, 1e11);
        let offset = if self.in_browser {
            js_sys::Date::new(&(at * 1000.0).into()).get_timezone_offset()
        } else {
            0.0
        };
        (at - offset * 60.0) as i64
    }

    /// Names a day: `Today`, `Yesterday`, `Mon 21 Dec`, or `21 Dec 2025`.
    pub fn day(self, at: Timestamp) -> String {
        let then = self.local_seconds(at);
        let now = self.local_seconds(self.now);
        match now.div_euclid(DAY) - then.div_euclid(DAY) {
            0 => t!("Today").to_owned(),
            1 => t!("Yesterday").to_owned(),
            // A clock that is a little ahead of this one is no reason to name a date.
            -1 if then - now < 3600 => t!("Today").to_owned(),
            _ if calendar::year(then) == calendar::year(now) => {
                locale().date(then, DateStyle::WeekdayDayMonth)
            }
            _ => locale().date(then, DateStyle::DayMonthYear),
        }
    }

    /// The date in UTC some days ago, as `2026-01-31`.
    pub fn utc_date(self, days_ago: u32) -> String {
        calendar::iso_date(self.now as i64 - i64::from(days_ago) * DAY)
    }

    /// The same day in words, as `31 Jan`.
    pub fn utc_day(self, days_ago: u32) -> String {
        locale().date(
            self.now as i64 - i64::from(days_ago) * DAY,
            DateStyle::DayMonth,
        )
    }

    /// Names a day and a time, as `Today, 09:30`.
    pub fn moment(self, at: Timestamp) -> String {
        let time = locale().date(self.local_seconds(at), DateStyle::Time);
        t!("{day}, {time}", day = self.day(at), time)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn days_are_named_as_people_name_them() {
        let clock = Clock {
            now: 1_735_689_599.0,
            in_browser: false,
        };
        let named = [
            1_735_603_200.0,
            1_735_603_199.0,
            1_709_210_096.0,
            1_704_067_199.0,
        ]
        .map(|at| clock.moment(at));
        assert_eq!(
            named,
            [
                "Today, 00:00",
                "Yesterday, 23:59",
                "Thu 29 Feb, 12:34",
                "31 Dec 2023, 23:59"
            ]
        );
    }

    #[test]
    fn a_date_counts_back_over_a_leap_day() {
        let clock = Clock {
            now: 1_709_251_200.0,
            in_browser: false,
        };
        assert_eq!(clock.day(1_704_067_200.0), "Mon 1 Jan");
        assert_eq!(
            [0, 1].map(|ago| clock.utc_date(ago)),
            ["2024-03-01", "2024-02-29"]
        );
    }
}
