//! A job's schedule and times in the page's language. They come from the Python helper in English,
//! which is what scripts get.

use jiff::{civil::DateTime, tz::Offset};
use stoa_i18n::DateStyle;
use stoa_model::Timing;

use super::picker::{Picked, WEEKDAYS};
use crate::i18n::{self, t, verbatim};

/// How `stoa_admin/jobs.py` writes a time.
const SHOWN_TIME: &str = verbatim("%a %d %b %Y, %H:%M");

/// `schedule` is the typed form.
pub fn translate_timing(timing: &mut Timing, schedule: &str) {
    if !i18n::locale().translates() {
        return;
    }
    timing.next_runs.iter_mut().for_each(translate_time);
    timing.words = if let Some(time) = timing.words.strip_prefix(verbatim("Once, on ")) {
        let mut time = time.to_owned();
        translate_time(&mut time);
        t!("Once: {time}", time)
    } else if timing.words == verbatim("Never") {
        t!("Never").to_owned()
    } else {
        in_words(schedule).unwrap_or_else(|| t!("By the schedule {schedule}", schedule))
    };
}

pub fn translate_time(shown: &mut String) {
    let locale = i18n::locale();
    let time = DateTime::strptime(SHOWN_TIME, &shown).ok();
    if let Some(time) = time.and_then(|time| Offset::UTC.to_timestamp(time).ok())
        && locale.translates()
    {
        let part = |style| locale.date(time.as_second(), style);
        let (day, time) = (part(DateStyle::DayMonthYear), part(DateStyle::Time));
        *shown = t!("{day}, {time}", day, time);
    }
}

/// Words the schedules that the picker can show.
fn in_words(schedule: &str) -> Option<String> {
    let Picked { kind, time, number } = Picked::parse(schedule)?;
    let count: usize = number.parse().unwrap_or_default();
    Some(match kind {
        "daily" => t!("Every day at {time}", time),
        "weekdays" => t!("On weekdays at {time}", time),
        "weekly" => {
            let weekday = i18n::text(*WEEKDAYS.get(count)?);
            t!("Every week: {weekday}, {time}", weekday, time)
        }
        "monthly" => t!("On day {number} of each month at {time}", number, time),
        "hours" => t!("Every {count} hour" | "Every {count} hours", count),
        "minutes" if count.is_multiple_of(60) => {
            t!(
                "Every {count} hour" | "Every {count} hours",
                count = count / 60
            )
        }
        "minutes" => t!("Every {count} minute" | "Every {count} minutes", count),
        _ => return None,
    })
}
