//! One conversation's own model, reasoning effort and working directory.

use leptos::{prelude::*, server_fn::codec::Json, task::spawn_local};
use stoa_model::{EFFORTS, ModelChoice, Options, ProfileName, Provider};

use super::Draft;
#[cfg(feature = "ssr")]
use crate::api::{Access, scope};
use crate::{
    api::{Answer, Failure},
    chat::api,
    ui::{self, Dialog, icons},
};

#[server(endpoint = "list_models", input = Json)]
async fn list_models(profile: ProfileName) -> Result<Vec<Provider>, Failure> {
    Ok(scope(&profile, Access::Chat).await?.providers().await?)
}

fn choose(draft: Draft, change: impl FnOnce(&mut Options)) {
    let before = draft.options.get_untracked();
    draft.options.update(change);
    if let Some(id) = draft.conversation.get_untracked() {
        let saved = api::set_options(draft.profile(), id, draft.options.get_untracked());
        draft
            .frame
            .act(async move { saved.await.inspect_err(|_| draft.options.set(before)) });
    }
}

#[component]
pub fn ModelMenu(draft: Draft) -> impl IntoView {
    let (providers, filter) = (
        RwSignal::new(None::<Answer<Vec<Provider>>>),
        RwSignal::new(String::new()),
    );
    let own_model = move || {
        draft
            .frame
            .card(&draft.profile())
            .and_then(|card| card.model)
            .unwrap_or_default()
    };
    let label = move || {
        let Options { model, effort } = draft.options.get();
        let model = model.map_or_else(own_model, |choice| choice.model);
        effort.map_or(model.clone(), |effort| format!("{model} · {effort}"))
    };
    // Only when asked, since Hermes may contact the providers for their lists.
    let fetch = move |_| {
        let listed = list_models(draft.profile());
        spawn_local(async move { providers.set(Some(listed.await)) });
    };
    let group = move |Provider {
                          id,
                          name,
                          mut models,
                      }| {
        models.retain(|model| model.to_lowercase().contains(&filter.get().to_lowercase()));
        let item = |model: String| {
            model_item(
                draft,
                model.clone(),
                Some(ModelChoice {
                    provider: id.clone(),
                    model,
                }),
            )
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
    let list = move || match providers.get() {
        None => ui::spinner(),
        Some(Ok(providers)) => providers.into_iter().map(group).collect_view().into_any(),
        Some(Err(failure)) => ui::problem(Signal::stored(Some(failure.message.clone()))),
    };
    view! {
        <details class="menu">
            <summary
                class="button quiet"
                role="button"
                title="Model and reasoning effort"
                on:click=fetch
            >
                <span class="cut">{label}</span>
                {ui::icon(icons::LuChevronDown)}
            </summary>
            <div class="popup up models">
                <input
                    type="search"
                    aria-label="Find a model"
                    placeholder="Find a model"
                    form=""
                    bind:value=filter
                />
                <div class="scrolling">
                    {move || model_item(
                        draft,
                        format!("The profile's model ({})", own_model()),
                        None,
                    )} {list}
                </div>
                <EffortChoice draft />
            </div>
        </details>
    }
}

fn model_item(draft: Draft, label: String, choice: Option<ModelChoice>) -> AnyView {
    let chosen = choice.clone();
    view! {
        <button
            type="button"
            class="item"
            aria-pressed=move || draft.options.with(|options| options.model == chosen).to_string()
            on:click=move |_| choose(draft, |options| options.model = choice.clone())
        >
            <span class="cut">{label}</span>
        </button>
    }
    .into_any()
}

#[component]
fn EffortChoice(draft: Draft) -> impl IntoView {
    let change = move |event| {
        choose(draft, |options| {
            options.effort = Some(event_target_value(&event)).filter(|effort| !effort.is_empty())
        })
    };
    view! {
        <label class="beside">
            "Reasoning effort"
            <select
                on:change=change
                prop:value=move || draft.options.get().effort.unwrap_or_default()
            >
                <option value="">"The profile's"</option>
                {EFFORTS
                    .map(|effort| view! { <option value=effort>{effort}</option> })
                    .collect_view()}
            </select>
        </label>
    }
}

#[component]
pub fn DirectoryButton(draft: Draft) -> impl IntoView {
    let save = move |path: String| async move {
        match draft.conversation.get_untracked() {
            Some(id) => drop(api::set_cwd(draft.profile(), id, path).await?),
            None => draft
                .cwd
                .set(Some(path).filter(|path| !path.trim().is_empty())),
        }
        Ok(())
    };
    let open = move || {
        let status = draft
            .conversation
            .get_untracked()
            .map(|id| api::status(draft.profile(), id));
        let unbegun = draft
            .cwd
            .get_untracked()
            .or_else(|| untrack(|| draft.frame.card(&draft.profile()))?.cwd);
        draft.frame.act(async move {
            let current = match status {
                Some(status) => status.await?.cwd,
                None => unbegun.unwrap_or_default(),
            };
            if !draft.cwd.is_disposed() {
                Dialog::new("Working directory", "Use it", save)
                    .text("For this conversation alone.")
                    .field("Path", current)
                    .open(draft.frame);
            }
            Ok(())
        });
    };
    view! {
        {ui::icon_button(icons::LuFolder, "Working directory", open)}
        <span class="muted small cut">
            {move || draft.cwd.get().map(|cwd| ui::file_name(&cwd).to_owned())}
        </span>
    }
}
