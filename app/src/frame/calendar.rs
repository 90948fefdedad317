//! Dates in UTC, from seconds since 1970: by jiff on the server, and by `Date` in the browser.

pub use platform::{iso_date, year};

#[cfg(not(target_arch = "wasm32"))]
mod platform {
    use jiff::{Timestamp, civil::Date, tz::Offset};

    fn date(seconds: i64) -> Date {
        let instant = Timestamp::from_second(seconds).unwrap_or_default();
        Offset::UTC.to_datetime(instant).date()
    }

    pub fn year(seconds: i64) -> i32 {
        date(seconds).year().into()
    }

    /// Formats a date as `2025-12-01`.
    pub fn iso_date(seconds: i64) -> String {
        date(seconds).to_string()
    }
}

#[cfg(target_arch = "wasm32")]
mod platform {
    use js_sys::Date;

    fn date(seconds: i64) -> Date {
        Date::new(&(seconds as f64 * 1000.0).into())
    }

    pub fn year(seconds: i64) -> i32 {
        date(seconds).get_utc_full_year() as i32
    }

    pub fn iso_date(seconds: i64) -> String {
        date(seconds).to_iso_string().slice(0, 10).into()
    }
}
