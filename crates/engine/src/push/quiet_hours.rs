//! The part of the day in which a person gets no push.

use jiff::civil::Time;
use stoa_model::{QuietHours, Result};

use super::errors;
use crate::caps::now_in;

pub(super) fn check(hours: &QuietHours) -> Result<()> {
    if time(&hours.from)? == time(&hours.until)? {
        return Err(errors::empty_quiet_hours());
    }
    now_in(&hours.zone).map(drop)
}

pub(super) fn is_now(hours: &QuietHours) -> Result<bool> {
    contains(hours, now_in(&hours.zone)?.time())
}

fn contains(hours: &QuietHours, now: Time) -> Result<bool> {
    let from = time(&hours.from)?;
    let until = time(&hours.until)?;
    if from < until {
        return Ok(from <= now && now < until);
    }
    Ok(from <= now || now < until)
}

fn time(text: &str) -> Result<Time> {
    Time::strptime("%H:%M", text.trim()).map_err(|_| errors::bad_quiet_time(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quiet_hours_may_span_midnight() {
        let quiet = |from: &str, until: &str| {
            let hours = QuietHours {
                from: from.into(),
                until: until.into(),
                zone: String::new(),
            };
            ["06:59", "07:00", "21:59", "22:00", "00:00"]
                .map(|now| contains(&hours, time(now).unwrap()).unwrap())
        };

        assert_eq!(quiet("22:00", "7:00"), [true, false, false, true, true]);
        assert_eq!(quiet("07:00", "22:00"), [false, true, true, false, false]);
    }
}
