//! The language that a person has chosen.

use stoa_i18n::Locale;
use stoa_model::{LanguageChoice, Result};

use super::errors;
use crate::{Engine, scope::Caller, store::PersonId};

impl Caller {
    pub async fn language(&self) -> Result<LanguageChoice> {
        let languages = stoa_i18n::languages().into_iter().map(str::to_owned);
        Ok(LanguageChoice {
            chosen: self.engine.language_of(self.person.id).await?,
            languages: languages.collect(),
        })
    }

    /// With no language, each of the person's browsers decides.
    pub async fn set_language(&self, language: Option<String>) -> Result<()> {
        let known = stoa_i18n::languages();
        if let Some(tag) = language.as_deref().filter(|tag| !known.contains(tag)) {
            return Err(errors::no_language(tag, known.join(", ")));
        }
        let person = self.person.id;
        self.engine
            .stored(move |store| store.set_language(person, language.as_deref()))
            .await
    }

    /// The person's locale in a browser that accepts these languages.
    pub async fn locale(&self, accept_language: &str) -> Result<Locale> {
        let chosen = self.engine.language_of(self.person.id).await?;
        Ok(Locale::negotiate(chosen.as_deref(), accept_language))
    }
}

impl Engine {
    pub async fn owners_language(&self) -> Result<Option<String>> {
        self.language_of(PersonId::OWNER).await
    }

    /// A person's locale on a device of theirs that is not asking now.
    pub(crate) async fn locale_of(&self, person: PersonId, device: &str) -> Result<Locale> {
        let chosen = self.language_of(person).await?;
        let device = device.to_owned();
        let accepted = self.stored(move |store| store.accept_language(&device));
        Ok(Locale::negotiate(chosen.as_deref(), &accepted.await?))
    }

    async fn language_of(&self, person: PersonId) -> Result<Option<String>> {
        self.stored(move |store| store.language(person)).await
    }
}
