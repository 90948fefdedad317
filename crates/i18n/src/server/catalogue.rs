//! One language's translations, read from its PO files.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
    hash::{DefaultHasher, Hash, Hasher},
};

use icu_locale::LanguageIdentifier;
use icu_plurals::{PluralCategory, PluralRules};
use polib::{catalog::Catalog, message::MessageView};

use super::reword::Wording;

/// Between a text and the name of a plural form, in a key.
const BEFORE_FORM: char = '\u{5}';
/// Ends the key of an error or a notice, which is its reason.
const AFTER_REASON: char = '\u{6}';
/// The folders whose texts a page translates in the browser.
const IN_PAGES: [&str; 3] = ["app/", "crates/model/", "crates/markdown/"];

#[derive(Default)]
pub struct Catalogue {
    translations: BTreeMap<String, String>,
    /// The keys that pages need.
    page_keys: Vec<String>,
    /// What the server words in English, the most particular first.
    pub wordings: Vec<Wording>,
    language: Option<LanguageIdentifier>,
    pub version: u64,
}

/// Parses a PO file. polib takes each line's quotes on trust, so they are looked at first.
pub fn parse(text: &str) -> Result<Catalog, String> {
    let text = text.trim_start_matches('\u{feff}');
    let lines: Vec<_> = text.lines().map(str::trim).collect();
    for (index, line) in lines.iter().enumerate() {
        let string = match line.split_once(' ') {
            Some((keyword, rest)) if keyword.starts_with("msg") => rest,
            _ => line,
        };
        let is_quoted = string.len() > 1 && string.starts_with('"') && string.ends_with('"');
        if !(is_quoted || line.is_empty() || line.starts_with('#')) {
            return Err(format!("line {} has no text in double quotes", index + 1));
        }
    }
    polib::po_file::parse_from_reader(lines.join("\n").as_bytes())
        .map_err(|error| error.to_string())
}

impl Catalogue {
    pub fn read(id: &LanguageIdentifier, template: &str, sources: &[Cow<'_, str>]) -> Self {
        if sources.is_empty() {
            return Self::default();
        }
        let mut catalogue = Self {
            language: Some(id.clone()),
            ..Self::default()
        };
        // A file that came from a user has been checked.
        let files: Vec<_> = sources.iter().filter_map(|text| parse(text).ok()).collect();
        let forms = catalogue.forms();
        for original in parse(template).iter().flat_map(Catalog::messages) {
            let latest = files
                .iter()
                .rev()
                .find_map(|file| translated(file, original));
            if let Some(message) = latest {
                catalogue.add(original, message, &forms);
            }
        }
        catalogue.wordings.sort_by_key(Wording::vagueness);
        let mut hasher = DefaultHasher::new();
        catalogue.translations.hash(&mut hasher);
        catalogue.version = hasher.finish();
        catalogue
    }

    fn rules(&self) -> Option<PluralRules> {
        PluralRules::try_new_cardinal(self.language.as_ref()?.into()).ok()
    }

    /// The plural forms that a PO file has for this language, in their order there.
    fn forms(&self) -> BTreeSet<PluralCategory> {
        self.rules()
            .into_iter()
            .flat_map(|rules| (0..200_u64).map(move |count| rules.category_for(count)))
            .collect()
    }

    fn add(
        &mut self,
        original: &dyn MessageView,
        message: &dyn MessageView,
        forms: &BTreeSet<PluralCategory>,
    ) {
        let is_worded = original.flags().contains("stoa-worded");
        let key = match original.msgctxt() {
            Some(reason) if is_worded => format!("{reason}{AFTER_REASON}"),
            Some(context) => format!("{context}\u{4}{}", original.msgid()),
            None => original.msgid().to_owned(),
        };
        let mut entries = BTreeMap::new();
        if let Ok(texts) = message.msgstr_plural() {
            // A form that only rare numbers take, as French has for millions, is the last one.
            let last = texts.last().cloned().unwrap_or_default();
            entries.insert(form_key(&key, PluralCategory::Other), last);
            for (form, text) in forms.iter().zip(texts) {
                entries.insert(form_key(&key, *form), text.clone());
            }
        } else if let Ok(text) = message.msgstr() {
            entries.insert(key.clone(), text.to_owned());
        }
        let files = || original.source().split_whitespace();
        if files().any(|file| IN_PAGES.iter().any(|folder| file.starts_with(folder))) {
            self.page_keys.extend(entries.keys().cloned());
        }
        if is_worded {
            self.wordings.extend(Wording::of(original, &key));
        }
        self.translations.append(&mut entries);
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.translations.get(key).map(String::as_str)
    }

    pub fn plural(&self, key: &str, count: u64) -> Option<&str> {
        let form = self.rules()?.category_for(count);
        self.get(&form_key(key, form))
            .or_else(|| self.get(&form_key(key, PluralCategory::Other)))
    }

    pub fn for_pages(&self) -> BTreeMap<&str, &str> {
        let keys = self.page_keys.iter();
        keys.filter_map(|key| Some((key.as_str(), self.get(key)?)))
            .collect()
    }
}

/// A file's finished translation of a message.
fn translated<'a>(file: &'a Catalog, original: &dyn MessageView) -> Option<&'a dyn MessageView> {
    let plural = original.msgid_plural().ok();
    file.find_message(original.msgctxt(), original.msgid(), plural)
        .filter(|message| message.is_translated() && !message.is_fuzzy())
}

/// The part of a key that is a constant in the code that looks it up.
pub fn as_in_code(key: &str) -> &str {
    key.split([BEFORE_FORM, AFTER_REASON]).next().unwrap_or(key)
}

/// The key of a plural form, which is named as `Intl.PluralRules` names it.
fn form_key(key: &str, form: PluralCategory) -> String {
    let name = format!("{form:?}").to_lowercase();
    format!("{key}{BEFORE_FORM}{name}")
}
