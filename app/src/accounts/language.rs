//! The person's choice of a language, which holds on all of their devices.

use js_sys::{Array, Intl, JSON};
use leptos::prelude::*;
use stoa_model::LanguageChoice;
use wasm_bindgen::JsCast;

use crate::{
    api::{Failure, endpoint},
    browser::Logged,
    frame::Frame,
    i18n::t,
    ui,
};

/// The language that the caller has chosen, and those that there are.
#[endpoint("read_language")]
async fn read_language() -> Result<LanguageChoice, Failure> {
    Ok(crate::api::caller()?.language().await?)
}

/// Sets the language of the caller's pages and pushes. Without `language`, each browser decides.
#[endpoint("set_language")]
async fn set_language(language: Option<String>) -> Result<(), Failure> {
    Ok(crate::api::caller()?.set_language(language).await?)
}

/// What a language calls itself, so that it can be found from any other.
fn own_name(tag: &str) -> String {
    let options = JSON::parse(r#"{"type":"language"}"#).unwrap_or_default();
    let names = Intl::DisplayNames::new(&Array::of1(&tag.into()), options.unchecked_ref());
    let name = names.of(tag).map_or_else(|| tag.to_owned(), String::from);
    let mut letters = name.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect()
}

#[component]
pub fn Language() -> impl IntoView {
    let frame = Frame::get();
    let choose = move |tag: String| {
        frame.act(async move {
            set_language(Some(tag).filter(|tag| !tag.is_empty())).await?;
            location().reload().or_log("the change of language");
            Ok(())
        });
    };
    let list = move |choice: LanguageChoice| {
        let mut options = vec![(String::new(), t!("The browser's language").to_owned())];
        options.extend(
            choice
                .languages
                .iter()
                .map(|tag| (tag.clone(), own_name(tag))),
        );
        let chosen = Signal::stored(choice.chosen.unwrap_or_default());
        ui::select(t!("Language"), move || options.clone(), chosen, choose)
    };
    view! {
        <section class="card form">
            {ui::when_loaded(ui::fetched(read_language), list)}
            <p class="muted small">
                {t!(
                    "It holds on all of your devices. A language model made the translations from English."
                )}
            </p>
        </section>
    }
}
