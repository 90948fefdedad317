//! Numbers and dates, from the same CLDR data as a browser's `Intl`.

use icu_datetime::{
    FixedCalendarDateTimeFormatter, NoCalendarFormatter,
    fieldsets::{MD, MDE, T, YMD},
    input::{Date, Time},
};
use icu_decimal::{DecimalFormatter, input::Decimal};

use super::Locale;
use crate::{DateStyle, LATIN_DIGITS};

impl Locale {
    fn for_icu(self) -> icu_locale::Locale {
        let tag = self.tag() + LATIN_DIGITS;
        tag.parse().unwrap_or_else(|_| self.id().into())
    }

    /// A number with this many decimal places.
    pub fn number(self, value: f64, decimals: u8) -> String {
        let mut decimal = Decimal::from((value * 10_f64.powi(decimals.into())).round() as i64);
        decimal.multiply_pow10(-i16::from(decimals));
        decimal.trim_start();
        decimal.pad_end(-i16::from(decimals));
        match DecimalFormatter::try_new(self.for_icu().into(), Default::default()) {
            Ok(formatter) => formatter.format(&decimal).to_string(),
            Err(_) => decimal.to_string(),
        }
    }

    /// A date or a time in UTC, from seconds since 1970.
    pub fn date(self, seconds: i64, style: DateStyle) -> String {
        self.try_date(seconds, style).unwrap_or_default()
    }

    fn try_date(self, seconds: i64, style: DateStyle) -> Option<String> {
        let instant = jiff::Timestamp::from_second(seconds).ok()?;
        let civil = jiff::tz::Offset::UTC.to_datetime(instant);
        let (month, day) = (civil.month() as u8, civil.day() as u8);
        let date = Date::try_new_gregorian(civil.year().into(), month, day).ok()?;
        let time = Time::try_new(civil.hour() as u8, civil.minute() as u8, 0, 0).ok()?;
        let locale = self.for_icu().into();
        Some(match style {
            DateStyle::DayMonth => {
                let formatter = FixedCalendarDateTimeFormatter::try_new(locale, MD::medium());
                formatter.ok()?.format(&date).to_string()
            }
            DateStyle::WeekdayDayMonth => {
                let formatter = FixedCalendarDateTimeFormatter::try_new(locale, MDE::medium());
                formatter.ok()?.format(&date).to_string()
            }
            DateStyle::DayMonthYear => {
                let formatter = FixedCalendarDateTimeFormatter::try_new(locale, YMD::medium());
                formatter.ok()?.format(&date).to_string()
            }
            DateStyle::Time => {
                let formatter = NoCalendarFormatter::try_new(locale, T::hm());
                formatter.ok()?.format(&time).to_string()
            }
        })
    }
}
