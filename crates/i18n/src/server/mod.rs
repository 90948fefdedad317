//! The catalogues, and what a locale makes of them.

mod catalogue;
mod formats;
mod languages;
mod reword;

use std::collections::BTreeMap;

pub use catalogue::as_in_code;
use icu_locale::{LanguageIdentifier, subtags::Region};
use languages::Language;
pub use languages::{Source, install, languages};

use crate::{Argument, Text, fill};

/// A language, and the region whose way of writing dates and numbers is followed.
#[derive(Clone, Copy)]
pub struct Locale {
    language: &'static Language,
    region: Option<Region>,
}

/// English, which scripts get too.
impl Default for Locale {
    fn default() -> Self {
        Self {
            language: languages::english(),
            region: None,
        }
    }
}

impl Locale {
    /// The locale for a person's choice, or else for the languages that their browser accepts.
    pub fn negotiate(choice: Option<&str>, accept_language: &str) -> Self {
        let accepted: Vec<LanguageIdentifier> =
            accept_language::parse_with_quality(accept_language)
                .into_iter()
                .filter(|(_, quality)| *quality > 0.0)
                .filter_map(|(tag, _)| tag.parse().ok())
                .collect();
        let chosen: Option<LanguageIdentifier> = choice.and_then(|tag| tag.parse().ok());
        let language = chosen.iter().chain(&accepted).find_map(languages::nearest);
        let language = language.unwrap_or_else(languages::english);
        let region = accepted
            .iter()
            .filter(|id| id.language == language.id.language)
            .find_map(|id| id.region);
        Self { language, region }
    }

    /// The locale that is nearest to one tag, such as `de-CH`.
    pub fn of(tag: &str) -> Self {
        Self::negotiate(None, tag)
    }

    /// The language's tag, for a page's `lang`.
    pub fn language(self) -> &'static str {
        &self.language.tag
    }

    /// The tag with its region. [`Locale::of`] reads it back.
    pub fn tag(self) -> String {
        self.id().to_string()
    }

    fn id(self) -> LanguageIdentifier {
        let mut id = self.language.id.clone();
        id.region = id.region.or(self.region);
        if id.region.is_none() && id.language.as_str() == "en" {
            // Stoa's own English is British.
            id.region = "GB".parse().ok();
        }
        id
    }

    /// `rtl` or `ltr`, for a page's `dir`.
    pub fn direction(self) -> &'static str {
        if self.language.is_rtl { "rtl" } else { "ltr" }
    }

    /// Whether its texts differ from those in the code.
    pub fn translates(self) -> bool {
        self.language.has_sources()
    }

    /// A hash of the translations, which changes when they do.
    pub fn version(self) -> u64 {
        self.language.catalogue().version
    }

    pub fn text(self, text: Text) -> &'static str {
        let translation = self.language.catalogue().get(text.0);
        translation.unwrap_or_else(|| text.english())
    }

    pub fn format(self, text: Text, arguments: &[Argument<'_>]) -> String {
        fill(self.text(text), arguments, self.language.is_rtl)
    }

    pub fn plural(self, one: &str, other: &str, count: u64, arguments: &[Argument<'_>]) -> String {
        let english = if count == 1 { one } else { other };
        let translation = self.language.catalogue().plural(one, count);
        let number = self.number(count as f64, 0);
        let arguments = [&[("count", &number as _)], arguments].concat();
        fill(
            translation.unwrap_or(english),
            &arguments,
            self.language.is_rtl,
        )
    }

    /// The translations that pages look up in the browser, by their keys.
    pub fn texts_for_pages(self) -> BTreeMap<&'static str, &'static str> {
        self.language.catalogue().for_pages()
    }
}
