//! The first run: Hermes being installed, and a profile that has no model yet.

use leptos::{ev::SubmitEvent, prelude::*, server_fn::codec::Json, task::spawn_local};
use stoa_model::{HERMES_INSTALL_GUIDE, HermesState, ProfileName, ProviderKind, ProviderSetup};

#[cfg(feature = "ssr")]
use crate::api::scope;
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
    let scope = scope(&profile).await?;
    Ok(stoa_engine::settings::test_provider(&scope, &setup).await?)
}

#[server(endpoint = "save_provider", input = Json)]
pub async fn save_provider(profile: ProfileName, setup: ProviderSetup) -> Result<(), Failure> {
    let scope = scope(&profile).await?;
    Ok(
        stoa_engine::settings::save(&scope, &stoa_model::SettingsEdit::Provider(setup), None)
            .await?,
    )
}

/// A provider that the form offers.
#[derive(Clone, Copy)]
struct Preset {
    name: &'static str,
    kind: ProviderKind,
    /// The address that choosing it fills in.
    base_url: &'static str,
}

impl Preset {
    const fn hosted(name: &'static str, kind: ProviderKind) -> Self {
        Self {
            name,
            kind,
            base_url: "",
        }
    }

    const fn custom(name: &'static str, base_url: &'static str) -> Self {
        Self {
            name,
            kind: ProviderKind::Custom,
            base_url,
        }
    }
}

const PRESETS: [Preset; 7] = [
    Preset::hosted("OpenRouter", ProviderKind::Openrouter),
    Preset::hosted("Anthropic", ProviderKind::Anthropic),
    Preset::hosted("OpenAI", ProviderKind::Openai),
    Preset::custom("Ollama", "http://localhost:11434/v1"),
    Preset::custom("LM Studio", "http://localhost:1234/v1"),
    Preset::custom("llama.cpp", "http://localhost:8080/v1"),
    Preset::custom("Another OpenAI-compatible URL", ""),
];

/// The page of a profile that has no model yet.
#[component]
pub fn FirstRun(profile: ProfileName) -> impl IntoView {
    view! {
        <TopBar title="Choose a model" profile=profile.clone() />
        <div class="page">
            <div class="column narrow">
                <h2>"Which model should Hermes use?"</h2>
                <p class="muted">
                    "It is saved in this profile alone. The provider is not contacted until you \
                     press Test or chat."
                </p>
                <InstallProgress />
                <OldHermes />
                <ProviderForm profile />
            </div>
        </div>
    }
}

/// The form that chooses, tests and saves a profile's provider and model.
#[component]
pub fn ProviderForm(
    profile: ProfileName,
    /// If given, it receives the setup, and the form saves nothing itself.
    #[prop(optional)]
    review: Option<Callback<ProviderSetup>>,
) -> impl IntoView {
    let profile = StoredValue::new(profile);
    let preset = RwSignal::new(0);
    let models = RwSignal::new(None::<Vec<String>>);
    let base_url = RwSignal::new(String::new());
    let key = RwSignal::new(String::new());
    let model = RwSignal::new(String::new());
    let busy = RwSignal::new(false);
    let failure = RwSignal::new(None);
    let kind = move || PRESETS[preset.get()].kind;
    // Marks the form as busy, and returns what it holds.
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
            match tested.await {
                Ok(offered) => {
                    if let Some(first) = offered.first() {
                        model.update(|model| {
                            if model.is_empty() {
                                model.push_str(first);
                            }
                        });
                    }
                    models.set(Some(offered));
                }
                Err(error) => {
                    failure.set(Some(error.message.clone()));
                    models.set(None);
                }
            }
            busy.set(false);
        });
    };
    let save = move |event: SubmitEvent| {
        event.prevent_default();
        if let Some(review) = review {
            review.run(begin());
            busy.set(false);
            return;
        }
        let saved = save_provider(profile.get_value(), begin());
        spawn_local(async move {
            failure.set(saved.await.err().map(|error| error.message.clone()));
            busy.set(false);
        });
    };
    let option = move |(index, offered): (usize, Preset)| {
        let choose = move |_| {
            preset.set(index);
            base_url.set(offered.base_url.to_owned());
            // A key that was typed for one provider must not go to another.
            key.set(String::new());
            model.set(String::new());
            models.set(None);
            failure.set(None);
        };
        view! {
            <label class="choice">
                <input type="radio" name="provider" checked=index == 0 on:change=choose />
                {offered.name}
            </label>
        }
    };
    let key_label = move || {
        if kind() == ProviderKind::Custom {
            "API key, if it needs one"
        } else {
            "API key"
        }
    };
    let suggestions = move || {
        let option = |id: String| view! { <option value=id></option> };
        models
            .get()
            .unwrap_or_default()
            .into_iter()
            .map(option)
            .collect_view()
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
                    {key_label} <input type="password" autocomplete="off" bind:value=key />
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
                <datalist id="offered-models">{suggestions}</datalist>
                {ui::problem(failure)}
                {move || models.get().map(test_passed)}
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

fn test_passed(models: Vec<String>) -> impl IntoView {
    let count = ui::count(models.len(), "model");
    view! {
        <p class="success" role="status">
            {format!("It works, and offers {count}.")}
        </p>
    }
}

/// Shows how the installation of Hermes is going, or why it failed.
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
