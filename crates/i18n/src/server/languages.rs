//! The languages that this Stoa has, and which of them is nearest to one that is asked for.

use std::{
    borrow::Cow,
    collections::BTreeMap,
    sync::{LazyLock, OnceLock},
};

use icu_locale::{LanguageIdentifier, LocaleDirectionality, LocaleExpander};

use super::catalogue::{self, Catalogue};

/// The text of a PO file, and the language that its name says.
pub struct Source {
    pub tag: String,
    pub text: Cow<'static, str>,
}

impl Source {
    /// Says what keeps the file from being read.
    pub fn check(&self) -> Result<(), String> {
        identifier(&self.tag)?;
        catalogue::parse(&self.text).map(drop)
    }
}

pub struct Language {
    pub tag: String,
    pub id: LanguageIdentifier,
    pub is_rtl: bool,
    /// A later file's translation replaces an earlier one's.
    sources: Vec<Cow<'static, str>>,
    /// It is read when it is first needed, so an unused language costs no memory.
    catalogue: OnceLock<Catalogue>,
}

impl Language {
    fn new(id: LanguageIdentifier) -> Self {
        Self {
            tag: id.to_string(),
            is_rtl: LocaleDirectionality::new_common().is_right_to_left(&id),
            id,
            sources: Vec::new(),
            catalogue: OnceLock::new(),
        }
    }

    pub fn has_sources(&self) -> bool {
        !self.sources.is_empty()
    }

    pub fn catalogue(&self) -> &Catalogue {
        let template = INSTALLED.get().map_or("", |installed| installed.template);
        self.catalogue
            .get_or_init(|| Catalogue::read(&self.id, template, &self.sources))
    }
}

struct Installed {
    template: &'static str,
    languages: BTreeMap<String, Language>,
}

static INSTALLED: OnceLock<Installed> = OnceLock::new();
static ENGLISH: LazyLock<Language> = LazyLock::new(|| Language::new(icu_locale::langid!("en")));

/// Sets the languages of this process, once. `template` is the POT file.
pub fn install(template: &'static str, sources: Vec<Source>) {
    let mut languages = BTreeMap::new();
    for source in sources {
        let Ok(id) = identifier(&source.tag) else {
            continue;
        };
        let entry = languages.entry(id.to_string());
        let language = entry.or_insert_with(|| Language::new(id));
        language.sources.push(source.text);
    }
    INSTALLED.get_or_init(|| Installed {
        template,
        languages,
    });
}

/// Reads a file's name as gettext or BCP 47 spells it: `pt_BR` or `pt-BR`.
fn identifier(tag: &str) -> Result<LanguageIdentifier, String> {
    tag.replace('_', "-")
        .parse()
        .map_err(|_| "its name is not a language's tag, such as it.po or pt-PT.po".to_owned())
}

pub fn english() -> &'static Language {
    &ENGLISH
}

fn all() -> impl Iterator<Item = &'static Language> {
    let installed = INSTALLED.get().into_iter();
    let translated = installed.flat_map(|installed| installed.languages.values());
    std::iter::once(english()).chain(translated)
}

/// The tag of each language, with English first.
pub fn languages() -> Vec<&'static str> {
    all().map(|language| language.tag.as_str()).collect()
}

/// The same language, at best in the same script, and then for the same region or for none.
pub fn nearest(wanted: &LanguageIdentifier) -> Option<&'static Language> {
    let script_of = |id: &LanguageIdentifier| {
        let mut id = id.clone();
        LocaleExpander::new_common().maximize(&mut id);
        id.script
    };
    all()
        .filter(|language| language.id.language == wanted.language)
        .max_by_key(|language| {
            (
                script_of(&language.id) == script_of(wanted),
                language.id.region == wanted.region,
                language.id.region.is_none(),
            )
        })
}
