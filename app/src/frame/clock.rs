//! Dates and times. The server renders them in UTC, and the browser puts its own zone in after
//! hydration.

use std::time::Duration;

use leptos::prelude::*;
use stoa_model::Timestamp;

const DAY: i64 = 86_400;
const WEEKDAYS: [&str; 7] = ["Thu", "Fri", "Sat", "Sun", "Mon", "Tue", "Wed"];
const MONTHS: [&str; 12] = [
    "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec",
];

#[derive(Clone, Copy, PartialEq)]
pub struct Clock {
    now: Timestamp,
    in_browser: bool,
}

impl Clock {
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

    fn local_seconds(self, at: Timestamp) -> i64 {
        let at = at.clamp(0.0, 1e11);
        let offset = if self.in_browser {
            js_sys::Date::new(&(at * 1000.0).into()).get_timezone_offset()
        } else {
            0.0
        };
        (at - offset * 60.0) as i64
    }

    /// `Today`, `Yesterday`, `Mon 21 Dec`, or `21 Dec 2025`.
    pub fn day(self, at: Timestamp) -> String {
        let [day, today] = [at, self.now].map(|at| self.local_seconds(at).div_euclid(DAY));
        let (year, month, date) = civil(day);
        let (this_year, ..) = civil(today);
        match today - day {
            ..=0 => "Today".to_owned(),
            1 => "Yesterday".to_owned(),
            _ if year == this_year => format!(
                "{} {date} {}",
                WEEKDAYS[day.rem_euclid(7) as usize],
                MONTHS[month]
            ),
            _ => format!("{date} {} {year}", MONTHS[month]),
        }
    }

    /// As `2026-01-31`.
    pub fn utc_date(self, days_ago: u32) -> String {
        let (year, month, date) = civil(self.now as i64 / DAY - i64::from(days_ago));
        format!("{year}-{:02}-{date:02}", month + 1)
    }

    pub fn moment(self, at: Timestamp) -> String {
        let seconds = self.local_seconds(at).rem_euclid(DAY);
        format!(
            "{}, {:02}:{:02}",
            self.day(at),
            seconds / 3600,
            seconds % 3600 / 60
        )
    }
}

/// The year, the month from 0 and the date, of a number of days since 1970.
fn civil(mut days: i64) -> (i64, usize, i64) {
    let mut year = 1970;
    let mut month = 0;
    loop {
        let leap = i64::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
        match [31, 28 + leap, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month] {
            _ if month == 0 && days >= 365 + leap => (days, year) = (days - 365 - leap, year + 1),
            length if days >= length => (days, month) = (days - length, month + 1),
            _ => return (year, month, days + 1),
        }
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
}
