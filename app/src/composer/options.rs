//! The menu that chooses one conversation's own model and reasoning effort.

use leptos::{prelude::*, server_fn::codec::Json};
use stoa_model::{EFFORTS, ModelChoice, Options, ProfileName, Provider};

use super::Draft;
#[cfg(feature = "ssr")]
use crate::api::scope;
use crate::{
    api::Failure,
    ui::{self, icons},
};

#[server(endpoint = "list_models", input = Json)]
pub async fn list_models(profile: ProfileName) -> Result<Vec<Provider>, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::overview::providers(&scope).await?)
}

/// Saves a draft's options after a change. It also gets the earlier ones, to go back to.
pub type SaveOptions = fn(Draft, Options);

fn choose(draft: Draft, save: SaveOptions, change: impl FnOnce(&mut Options)) {
    let before = draft.options.get_untracked();
    draft.options.update(change);
    save(draft, before);
}

fn own_model(draft: Draft) -> String {
    let card = draft.frame.card(&draft.profile());
    card.and_then(|card| card.model).unwrap_or_default()
}

/// The menu's button. `children` is its content, which is made anew each time that it opens.
#[component]
pub fn ModelMenu(draft: Draft, children: ChildrenFn) -> impl IntoView {
    let label = move || {
        let Options { model, effort } = draft.options.get();
        let model = model.map_or_else(|| own_model(draft), |choice| choice.model);
        effort.map_or(model.clone(), |effort| format!("{model} · {effort}"))
    };
    let is_open = RwSignal::new(false);
    let on_toggle = move |event| {
        let menu: web_sys::Element = event_target(&event);
        is_open.set(menu.has_attribute("open"));
    };
    view! {
        <details class="menu" on:toggle=on_toggle>
            <summary class="button quiet" role="button" title="Model and reasoning effort">
                <span class="cut">{label}</span>
                {ui::icon(icons::LuChevronDown)}
            </summary>
            <div class="popup up models">
                <ui::Show when=is_open>{children()}</ui::Show>
            </div>
        </details>
    }
}

#[component]
pub fn ModelChoices(draft: Draft, save: SaveOptions) -> impl IntoView {
    // The models are fetched only when asked for, since Hermes may contact the providers for their
    // lists.
    let providers = ui::fetched(move || list_models(draft.profile()));
    let filter = RwSignal::new(String::new());
    let group = move |provider: Provider| {
        let Provider {
            id,
            name,
            mut models,
        } = provider;
        models.retain(|model| model.to_lowercase().contains(&filter.get().to_lowercase()));
        let item = |model: String| {
            let choice = ModelChoice {
                provider: id.clone(),
                model: model.clone(),
            };
            model_item(draft, save, model, Some(choice))
        };
        let items = models.iter().cloned().map(item).collect_view();
        (!models.is_empty()).then(|| {
            view! {
                <div role="group" aria-label=name.clone()>
                    <p class="label">{name.clone()}</p>
                    {items}
                </div>
            }
        })
    };
    let default_item = move || {
        let label = format!("The profile's model ({})", own_model(draft));
        model_item(draft, save, label, None)
    };
    let list =
        move |providers: Vec<Provider>| providers.into_iter().map(group).collect_view().into_any();
    view! {
        <input
            type="search"
            aria-label="Find a model"
            placeholder="Find a model"
            form=""
            bind:value=filter
        />
        <div class="scrolling">{default_item} {ui::when_loaded(providers, list)}</div>
        <EffortChoice draft save />
    }
}

fn model_item(
    draft: Draft,
    save: SaveOptions,
    label: String,
    choice: Option<ModelChoice>,
) -> AnyView {
    let chosen = choice.clone();
    view! {
        <button
            type="button"
            class="item"
            aria-pressed=move || draft.options.with(|options| options.model == chosen).to_string()
            on:click=move |_| choose(draft, save, |options| options.model = choice.clone())
        >
            <span class="cut">{label}</span>
        </button>
    }
    .into_any()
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
            "Reasoning effort"
            <select
                on:change=change
                prop:value=move || draft.options.get().effort.unwrap_or_default()
            >
                <option value="">"As in the profile"</option>
                {EFFORTS
                    .map(|effort| view! { <option value=effort>{effort}</option> })
                    .collect_view()}
            </select>
        </label>
    }
}
