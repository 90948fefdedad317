//! A pair of fields for a provider and one of its models.

use leptos::prelude::*;
use stoa_model::{ProfileName, Provider};

use super::Editing;
use crate::{api::Answer, composer::list_models, i18n::t, setup::list_providers, ui};

/// The providers that the profile can use. Hermes may contact them for their lists, so they are
/// fetched only once a field has been used.
#[derive(Clone, Copy)]
pub struct Offers {
    is_wanted: RwSignal<bool>,
    providers: RwSignal<Option<Answer<Vec<Provider>>>>,
}

/// Calls `then`, unless Hermes knows no such provider. A typo would show only when the model is needed.
pub fn if_known(editing: Editing, provider: String, then: impl FnOnce() + 'static) {
    let listing = list_providers(editing.profile.get_value());
    editing.frame.act(async move {
        let is_listed = listing.await?.iter().any(|known| known.id == provider);
        if !is_listed && !["custom", "main"].contains(&provider.as_str()) {
            return Err(errors::provider_not_listed(provider).into());
        }
        if !editing.settings.is_disposed() {
            then();
        }
        Ok(())
    });
}

impl Offers {
    pub fn new(profile: ProfileName) -> Self {
        let is_wanted = RwSignal::new(false);
        let has_been_wanted = Memo::new(move |_| is_wanted.get());
        let providers = ui::fetched(move || {
            let listing = has_been_wanted.get().then(|| list_models(profile.clone()));
            async move {
                match listing {
                    Some(listing) => listing.await,
                    None => Ok(Vec::new()),
                }
            }
        });
        Self {
            is_wanted,
            providers,
        }
    }

    /// The fields, with suggestions. `name` tells this pair from the others on the page.
    pub fn fields(
        self,
        name: &'static str,
        (provider_label, model_label): (&'static str, &'static str),
        provider: RwSignal<String>,
        model: RwSignal<String>,
    ) -> AnyView {
        let provider_list = format!("{name}-providers");
        let model_list = format!("{name}-models");
        let providers = move || {
            let option =
                |provider: Provider| view! { <option value=provider.id>{provider.name}</option> };
            ui::or_default(self.providers)
                .into_iter()
                .map(option)
                .collect_view()
        };
        let models = move || {
            let chosen = ui::or_default(self.providers)
                .into_iter()
                .filter(|each| each.id == provider.get().trim());
            chosen
                .flat_map(|each| each.models)
                .map(|model| view! { <option value=model></option> })
                .collect_view()
        };
        view! {
            <input
                aria-label=provider_label
                placeholder=t!("Provider")
                list=provider_list.clone()
                autocomplete="off"
                required
                bind:value=provider
                on:focus=move |_| self.is_wanted.set(true)
            />
            <input
                aria-label=model_label
                placeholder=t!("Model")
                list=model_list.clone()
                autocomplete="off"
                required
                bind:value=model
            />
            <datalist id=provider_list>{providers}</datalist>
            <datalist id=model_list>{models}</datalist>
        }
        .into_any()
    }
}

mod errors {
    stoa_model::errors! {
        Invalid provider_not_listed(provider) =
            "Hermes knows no provider named {provider}. Choose one of the suggestions.";
    }
}
