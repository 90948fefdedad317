//! The first run: Hermes being installed, and a profile that has no model yet.

use leptos::{prelude::*, server_fn::codec::Json, task::spawn_local};
use stoa_model::{HERMES_INSTALL_GUIDE, HermesState, ProfileName, ProviderKind, ProviderSetup};

#[cfg(feature = "ssr")]
use crate::api::{Access, scope};
use crate::{
    api::Failure,
    frame::Frame,
    ui::{self, TopBar},
};

/// Returns the models that the provider offers.
#[server(endpoint = "test_provider", input = Json)]
pub async fn test_provider(
    profile: ProfileName,
    setup: ProviderSetup,
) -> Result<Vec<String>, Failure> {
    Ok(scope(&profile, Access::Manage)
        .await?
        .test_provider(&setup)
        .await?)
}

#[server(endpoint = "save_provider", input = Json)]
pub async fn save_provider(profile: ProfileName, setup: ProviderSetup) -> Result<(), Failure> {
    Ok(scope(&profile, Access::Manage)
        .await?
        .save_settings(&stoa_model::SettingsEdit::Provider(setup), None)
        .await?)
}

const PRESETS: [(&str, ProviderKind, &str); 7] = [
    ("OpenRouter", ProviderKind::Openrouter, ""),
    ("Anthropic", ProviderKind::Anthropic, ""),
    ("OpenAI", ProviderKind::Openai, ""),
    ("Ollama", ProviderKind::Custom, "http://localhost:11434/v1"),
    (
        "LM Studio",
        ProviderKind::Custom,
        "http://localhost:1234/v1",
    ),
    (
        "llama.cpp",
        ProviderKind::Custom,
        "http://localhost:8080/v1",
    ),
    ("Another OpenAI-compatible URL", ProviderKind::Custom, ""),
];

#[component]
pub fn FirstRun(profile: ProfileName) -> impl IntoView {
    view! {
        <TopBar title="Choose a model" profile=profile.clone() />
        <div class="page">
            <div class="column narrow">
                <h2>"Which model should Hermes use?"</h2>
                <p class="muted">
                    "It is saved in this profile alone. The provider is not contacted until you press Test or chat."
                </p>
                <InstallProgress />
                <OldHermes />
                <ProviderForm profile />
            </div>
        </div>
    }
}

#[component]
pub fn ProviderForm(
    profile: ProfileName,
    /// Gets the setup in place of its being saved at once.
    #[prop(optional)]
    review: Option<Callback<ProviderSetup>>,
) -> impl IntoView {
    let (profile, preset, models) = (
        StoredValue::new(profile),
        RwSignal::new(0),
        RwSignal::new(None::<Vec<String>>),
    );
    let [base_url, key, model] = std::array::from_fn(|_| RwSignal::new(String::new()));
    let (busy, failure) = (RwSignal::new(false), RwSignal::new(None));
    let kind = move || PRESETS[preset.get()].1;
    let begin = move || {
        busy.set(true);
        failure.set(None);
        untrack(|| ProviderSetup {
            kind: kind(),
            base_url: base_url.get(),
            key: key.get(),
            model: model.get(),
        })
    };
    let test = move || {
        let tested = test_provider(profile.get_value(), begin());
        spawn_local(async move {
            let offered = tested
                .await
                .inspect_err(|error| failure.set(Some(error.message.clone())))
                .ok();
            if let Some(first) = offered.iter().flatten().next() {
                model.update(|model| model.extend(model.is_empty().then_some(first.as_str())));
            }
            models.set(offered);
            busy.set(false);
        });
    };
    let save = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        if let Some(review) = review {
            review.run(begin());
            return busy.set(false);
        }
        let saved = save_provider(profile.get_value(), begin());
        spawn_local(async move {
            failure.set(saved.await.err().map(|error| error.message.clone()));
            busy.set(false);
        });
    };
    let option =
        move |(index, (name, _, url)): (usize, (&'static str, ProviderKind, &'static str))| {
            // A key that was typed for one provider must not go to another.
            let choose = move |_| {
                preset.set(index);
                base_url.set(url.to_owned());
                [key, model]
                    .into_iter()
                    .for_each(|field| field.set(String::new()));
                models.set(None);
                failure.set(None);
            };
            view! {
                <label class="choice">
                    <input type="radio" name="provider" checked=index == 0 on:change=choose />
                    {name}
                </label>
            }
        };
    view! {
        <form on:submit=save>
            <fieldset class="form" disabled=busy>
                <div class="choices" role="radiogroup" aria-label="Provider">
                    {PRESETS.into_iter().enumerate().map(option).collect_view()}
                </div>
                <Show when=move || kind() == ProviderKind::Custom>
                    <label>
                        "Address"
                        <input
                            bind:value=base_url
                            placeholder="https://example.com/v1"
                            inputmode="url"
                        />
                    </label>
                </Show>
                <label>
                    {move || {
                        if kind() == ProviderKind::Custom {
                            "API key, if it needs one"
                        } else {
                            "API key"
                        }
                    }} <input type="password" autocomplete="off" bind:value=key />
                </label>
                <label>
                    "Model"
                    <input
                        bind:value=model
                        list="offered-models"
                        placeholder="Test lists them"
                        autocomplete="off"
                    />
                </label>
                <datalist id="offered-models">
                    {move || {
                        models
                            .get()
                            .into_iter()
                            .flatten()
                            .map(|id| view! { <option value=id></option> })
                            .collect_view()
                    }}
                </datalist>
                {ui::problem(failure)}
                {move || {
                    models
                        .get()
                        .map(|models| {
                            view! {
                                <p class="success" role="status">
                                    {format!(
                                        "It works, and offers {}.",
                                        ui::count(models.len(), "model"),
                                    )}
                                </p>
                            }
                        })
                }}
                <div class="buttons">
                    {ui::button("button", "Test", test)}
                    <button class="button primary">
                        {if review.is_some() { "Review" } else { "Save and chat" }}
                    </button> <Show when=move || busy.get()>
                        <span class="spinner"></span>
                    </Show>
                </div>
            </fieldset>
        </form>
    }
}

#[component]
pub fn InstallProgress() -> impl IntoView {
    let frame = Frame::get();
    move || match frame.overview.with(|overview| overview.hermes.clone()) {
        HermesState::Failed { message } => ui::problem(Signal::stored(Some(message))),
        HermesState::Preparing { log } if let Some(last) = log.last().cloned() => view! {
            <div class="card" role="status">
                <header>
                    <span class="spinner"></span>
                    <strong>"Installing Hermes"</strong>
                    <span class="aside">"About a minute"</span>
                </header>
                <p class="muted small">{last}</p>
            </div>
        }
        .into_any(),
        _ => ().into_any(),
    }
}

/// Says so when Stoa runs its own copy of Hermes.
#[component]
pub fn OldHermes() -> impl IntoView {
    let frame = Frame::get();
    view! {
        <Show when=move || frame.overview.with(|overview| overview.private_hermes)>
            <p class="muted small" role="note">
                "No Hermes was found here, so Stoa runs its own copy of 0.19, which is old. "
                <a href=HERMES_INSTALL_GUIDE target="_blank" rel="noreferrer">
                    "Install the current Hermes"
                </a>
                ", and Stoa moves to it with all your conversations."
            </p>
        </Show>
    }
}
