//! What the model menu holds: a search, the favourites, each provider's models, and the effort.

use leptos::{ev::KeyboardEvent, prelude::*};
use stoa_model::{EFFORTS, ModelChoice, ModelFacts, Options, ProfileName, Provider};
use wasm_bindgen::JsCast;

use super::{
    Draft,
    options::{SaveOptions, effort_name, own_model},
};
#[cfg(feature = "ssr")]
use crate::api::scope;
use crate::{
    api::{Failure, endpoint},
    browser,
    i18n::t,
    ui::{self, icons},
};

/// The models that a profile can use, by provider.
#[endpoint("list_models")]
pub async fn list_models(profile: ProfileName) -> Result<Vec<Provider>, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::overview::providers(&scope).await?)
}

fn choose(draft: Draft, save: SaveOptions, change: impl FnOnce(&mut Options)) {
    let before = draft.options.get_untracked();
    draft.options.update(change);
    save(draft, before);
}

#[derive(Clone, Copy)]
struct Picker {
    draft: Draft,
    save: SaveOptions,
    query: RwSignal<String>,
    /// The browser keeps them, for each profile.
    favourites: RwSignal<Vec<ModelChoice>>,
}

fn favourites_name(draft: Draft) -> String {
    format!("favourite-models:{}/", draft.profile())
}

#[component]
pub fn ModelChoices(draft: Draft, save: SaveOptions) -> impl IntoView {
    // The models are fetched only when asked for, since Hermes may contact the providers for their
    // lists.
    let providers = ui::fetched(move || list_models(draft.profile()));
    let picker = Picker {
        draft,
        save,
        query: RwSignal::default(),
        favourites: RwSignal::new(browser::stored(&favourites_name(draft)).unwrap_or_default()),
    };
    let default_item = move || {
        let label = t!("The profile's model ({model})", model = own_model(draft));
        picker.item(label, None, None)
    };
    view! {
        <input
            type="search"
            aria-label=t!("Find a model")
            placeholder=t!("Find a model")
            form=""
            bind:value=picker.query
            on:keydown=choose_first_match
        />
        <div class="scrolling">
            <div hidden=move || !picker.query.with(String::is_empty)>{default_item}</div>
            {ui::when_loaded(providers, move |providers| picker.groups(&providers))}
        </div>
        <EffortChoice draft save />
    }
}

fn choose_first_match(event: KeyboardEvent) {
    if event.key() == "Enter"
        && !event_target_value(&event).is_empty()
        && let Some(first) = browser::elements(".models .model > .item").first()
    {
        event.prevent_default();
        first.unchecked_ref::<web_sys::HtmlElement>().click();
    }
}

impl Picker {
    /// A model that has just been starred stays where it is until the list is drawn again.
    fn groups(self, providers: &[Provider]) -> AnyView {
        let query = self.query.get();
        let favourites = self.favourites.get_untracked();
        let mut groups = vec![(t!("Favourites").to_owned(), Vec::new())];
        for provider in providers {
            let mut rows = Vec::new();
            for model in &provider.models {
                if !ui::has_words(&format!("{model} {}", provider.name), &query) {
                    continue;
                }
                let choice = ModelChoice {
                    provider: provider.id.clone(),
                    model: model.clone(),
                };
                let facts = provider.facts.get(model);
                if favourites.contains(&choice) {
                    groups[0].1.push(self.row(
                        format!("{model} · {}", provider.name),
                        facts,
                        choice,
                    ));
                } else {
                    rows.push(self.row(model.clone(), facts, choice));
                }
            }
            groups.push((provider.name.clone(), rows));
        }
        groups.retain(|(_, rows)| !rows.is_empty());
        if groups.is_empty() && !query.is_empty() {
            return view! { <p class="label">{t!("No model matches that.")}</p> }.into_any();
        }
        let group = |(name, rows): (String, Vec<AnyView>)| {
            view! {
                <div role="group" aria-label=name.clone()>
                    <p class="label">{name.clone()}</p>
                    {rows}
                </div>
            }
        };
        groups.into_iter().map(group).collect_view().into_any()
    }

    fn row(self, label: String, facts: Option<&ModelFacts>, choice: ModelChoice) -> AnyView {
        let own = choice.clone();
        let is_favourite = move || {
            self.favourites
                .with(|favourites| favourites.contains(&own))
                .to_string()
        };
        let item = self.item(label, facts.map(in_words), Some(choice.clone()));
        let title = t!("Favourite: {model}", model = choice.model);
        let flip = move |_| {
            self.favourites
                .update(|favourites| ui::toggle(favourites, choice.clone()));
            browser::store(
                &favourites_name(self.draft),
                Some(&self.favourites.get_untracked()),
            );
        };
        view! {
            <div class="model">
                {item}
                <button
                    type="button"
                    class="icon-button"
                    title=title.clone()
                    aria-label=title
                    aria-pressed=is_favourite
                    on:click=flip
                >
                    {ui::icon(icons::LuStar)}
                </button>
            </div>
        }
        .into_any()
    }

    fn item(self, label: String, facts: Option<String>, choice: Option<ModelChoice>) -> AnyView {
        let Self { draft, save, .. } = self;
        let chosen = choice.clone();
        view! {
            <button
                type="button"
                class="item"
                aria-pressed=move || {
                    draft.options.with(|options| options.model == chosen).to_string()
                }
                on:click=move |_| choose(draft, save, |options| options.model = choice.clone())
            >
                <span class="cut">{label}</span>
                {facts.map(|facts| view! { <span class="muted small cut">{facts}</span> })}
            </button>
        }
        .into_any()
    }
}

fn in_words(facts: &ModelFacts) -> String {
    let context = facts
        .context
        .map(|tokens| t!("{tokens} context", tokens = ui::short_number(tokens)));
    let prices = facts.prices.map(|(input, output)| {
        t!(
            "{input} in, {output} out per 1M",
            input = ui::money(input),
            output = ui::money(output)
        )
    });
    Vec::from_iter(context.into_iter().chain(prices)).join(" · ")
}

#[component]
fn EffortChoice(draft: Draft, save: SaveOptions) -> impl IntoView {
    let change = move |event| {
        let value = event_target_value(&event);
        let effort = if value.is_empty() { None } else { Some(value) };
        choose(draft, save, |options| options.effort = effort);
    };
    view! {
        <label class="beside">
            {t!("Reasoning effort")}
            <select
                on:change=change
                prop:value=move || draft.options.get().effort.unwrap_or_default()
            >
                <option value="">{t!("As in the profile")}</option>
                {EFFORTS
                    .map(|effort| view! { <option value=effort>{effort_name(effort)}</option> })
                    .collect_view()}
            </select>
        </label>
    }
}
