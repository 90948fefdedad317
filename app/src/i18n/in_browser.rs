//! The locale in the browser: the texts that the server has sent, and `Intl` for the rest.
//!
//! Its methods are those of the server's `stoa_i18n::Locale`.

use std::{cell::RefCell, fmt::Display};

use js_sys::{Array, Function, Intl, JSON, Object};
use leptos::prelude::document;
use stoa_i18n::{Argument, DateStyle, LATIN_DIGITS, Text, fill};
use stoa_model::Args;
use wasm_bindgen::{JsCast, JsValue};

use crate::{browser, json};

thread_local! {
    /// The texts of the chat, and later those of the other pages. They last as long as the tab.
    static TEXTS: RefCell<Vec<&'static Args>> = RefCell::default();
    /// The formatters of `Intl` by their options, since making one is slow.
    static FORMATTERS: RefCell<Vec<(String, Function)>> = RefCell::default();
}

#[derive(Clone, Copy)]
pub struct Locale;

pub fn locale() -> Locale {
    Locale
}

fn of_page(attribute: &str) -> Option<String> {
    document().document_element()?.get_attribute(attribute)
}

/// Fetches the texts of the `chat`, or of the other `pages`. A page in English needs none.
pub async fn load_texts(part: &str) -> Option<()> {
    if let Some(folder) = of_page("data-texts") {
        let fetched = browser::get_asset(&format!("{folder}/{part}")).await.ok()?;
        let texts: Args = json::parse(&fetched).ok()?;
        TEXTS.with_borrow_mut(|parts| parts.push(Box::leak(Box::new(texts))));
    }
    Some(())
}

fn translation(key: &str) -> Option<&'static str> {
    TEXTS.with_borrow(|parts| {
        parts
            .iter()
            .find_map(|texts| Some(texts.get(key)?.as_str()))
    })
}

impl Locale {
    pub fn tag(self) -> String {
        of_page("data-locale").unwrap_or_default()
    }

    pub fn translates(self) -> bool {
        of_page("data-texts").is_some()
    }

    #[inline(never)]
    pub fn text(self, text: Text) -> &'static str {
        translation(text.0).unwrap_or_else(|| text.english())
    }

    #[inline(never)]
    pub fn format(self, text: Text, arguments: &[Argument<'_>]) -> String {
        self.fill(self.text(text), arguments)
    }

    fn fill(self, template: &str, arguments: &[Argument<'_>]) -> String {
        let is_rtl = of_page("dir").is_some_and(|direction| direction == "rtl");
        fill(template, arguments, is_rtl)
    }

    #[inline(never)]
    pub fn plural(self, one: &str, other: &str, count: u64, arguments: &[Argument<'_>]) -> String {
        let form = self.through_intl(count as f64, "{}", |locales, options| {
            let rules = Intl::PluralRules::new(locales, options);
            let select = js_sys::Reflect::get(&rules, &"select".into()).unwrap_or_default();
            select.unchecked_ref::<Function>().bind0(&rules)
        });
        let english = if count == 1 { one } else { other };
        let template = translation(&format!("{one}\u{5}{form}"))
            .or_else(|| translation(&format!("{one}\u{5}other")))
            .unwrap_or(english);
        let number = self.number(count as f64, 0);
        let count = [("count", &number as &dyn Display)];
        self.fill(template, &[&count, arguments].concat())
    }

    /// Translates an error that the page itself has made. The server translates its own.
    pub fn sentence(self, reason: &str, args: &Args, text: &str) -> String {
        let Some(template) = translation(&format!("{reason}\u{6}")) else {
            return text.to_owned();
        };
        let arguments = args.iter().map(|(name, value)| (name.as_str(), value as _));
        self.fill(template, &arguments.collect::<Vec<_>>())
    }

    pub fn number(self, value: f64, decimals: u8) -> String {
        let options =
            format!(r#"{{"minimumFractionDigits":{decimals},"maximumFractionDigits":{decimals}}}"#);
        self.through_intl(value, &options, |locales, options| {
            Intl::NumberFormat::new(locales, options).format()
        })
    }

    pub fn date(self, seconds: i64, style: DateStyle) -> String {
        let fields = match style {
            DateStyle::DayMonth => r#""day":"numeric","month":"short""#,
            DateStyle::WeekdayDayMonth => r#""weekday":"short","day":"numeric","month":"short""#,
            DateStyle::DayMonthYear => r#""dateStyle":"medium""#,
            DateStyle::Time => r#""timeStyle":"short""#,
        };
        let options = format!(r#"{{{fields},"timeZone":"UTC","calendar":"gregory"}}"#);
        self.through_intl(seconds as f64 * 1000.0, &options, |locales, options| {
            Intl::DateTimeFormat::new(locales, options).format()
        })
    }

    /// Gives a number to the function of `Intl` that `make` makes for these options, which are JSON.
    fn through_intl(
        self,
        value: f64,
        options: &str,
        make: fn(&Array, &Object) -> Function,
    ) -> String {
        FORMATTERS.with_borrow_mut(|formatters| {
            let known = formatters.iter().position(|(each, _)| each == options);
            let index = known.unwrap_or_else(|| {
                let parsed = JSON::parse(options).unwrap_or_default();
                let tag = self.tag() + LATIN_DIGITS;
                let formatter = make(&Array::of1(&tag.into()), parsed.unchecked_ref());
                formatters.push((options.to_owned(), formatter));
                formatters.len() - 1
            });
            let text = formatters[index].1.call1(&JsValue::NULL, &value.into());
            text.ok()
                .and_then(|text| text.as_string())
                .unwrap_or_default()
        })
    }
}
