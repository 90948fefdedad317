//! Dates in UTC, from seconds since 1970: by jiff on the server, and by `Date` in the browser.
//!
//! The two must give the same text, because hydration keeps what the server rendered.

pub use platform::{day_month_year, iso_date, weekday_day_month, year};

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

    /// Formats a date as `Mon 1 Dec`.
    pub fn weekday_day_month(seconds: i64) -> String {
        date(seconds).strftime("%a %-d %b").to_string()
    }

    /// Formats a date as `1 Dec 2025`.
    pub fn day_month_year(seconds: i64) -> String {
        date(seconds).strftime("%-d %b %Y").to_string()
    }

    /// Formats a date as `2025-12-01`.
    pub fn iso_date(seconds: i64) -> String {
        date(seconds).to_string()
    }
}

/// The names come from `toUTCString`, which ECMAScript fixes as `Mon, 01 Dec 2025 00:00:00 GMT`.
/// Those of `Intl` differ between locales and browsers, as `Sep` and `Sept` do.
#[cfg(target_arch = "wasm32")]
mod platform {
    use js_sys::Date;

    fn date(seconds: i64) -> Date {
        Date::new(&(seconds as f64 * 1000.0).into())
    }

    fn weekday_name(date: &Date) -> String {
        date.to_utc_string().slice(0, 3).into()
    }

    fn month_name(date: &Date) -> String {
        date.to_utc_string().slice(8, 11).into()
    }

    pub fn year(seconds: i64) -> i32 {
        date(seconds).get_utc_full_year() as i32
    }

    pub fn weekday_day_month(seconds: i64) -> String {
        let date = date(seconds);
        let day = date.get_utc_date();
        format!("{} {day} {}", weekday_name(&date), month_name(&date))
    }

    pub fn day_month_year(seconds: i64) -> String {
        let date = date(seconds);
        let day = date.get_utc_date();
        format!("{day} {} {}", month_name(&date), date.get_utc_full_year())
    }

    pub fn iso_date(seconds: i64) -> String {
        date(seconds).to_iso_string().slice(0, 10).into()
    }
}
