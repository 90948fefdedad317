//! The form that chooses, tests and saves a profile's provider and model.

use leptos::{ev::SubmitEvent, prelude::*, task::spawn_local};
use stoa_model::{ProfileName, ProviderKind, ProviderSetup};

use super::{
    ProviderDraft,
    presets::{PRESETS, Preset},
    save_provider, test_provider,
};
use crate::ui;

/// What the form holds.
#[derive(Clone, Copy)]
struct Fields {
    preset: RwSignal<usize>,
    base_url: RwSignal<String>,
    key: RwSignal<String>,
    model: RwSignal<String>,
    /// What was typed for each preset before another was chosen.
    set_aside: StoredValue<[Option<ProviderSetup>; PRESETS.len()]>,
}

impl Fields {
    /// Makes the fields, and keeps their draft in the browser.
    fn new(profile: ProfileName, initial: ProviderDraft) -> Self {
        let fields = Self {
            preset: RwSignal::new(initial.preset),
            base_url: RwSignal::new(initial.base_url.clone()),
            key: RwSignal::default(),
            model: RwSignal::new(initial.model.clone()),
            set_aside: StoredValue::new(Default::default()),
        };
        Effect::new(move |earlier: Option<()>| {
            if earlier.is_none()
                && let Some(draft) = ProviderDraft::stored(&profile)
            {
                fields.preset.set(draft.preset);
                fields.base_url.set(draft.base_url);
                fields.model.set(draft.model);
            }
            let draft = ProviderDraft {
                preset: fields.preset.get(),
                base_url: fields.base_url.get(),
                model: fields.model.get(),
            };
            draft.store(&profile, &initial);
        });
        fields
    }

    fn kind(self) -> ProviderKind {
        PRESETS[self.preset.get()].kind
    }

    fn setup(self) -> ProviderSetup {
        ProviderSetup {
            kind: self.kind(),
            base_url: self.base_url.get(),
            key: self.key.get(),
            model: self.model.get(),
        }
    }

    /// Shows another preset's fields. A key that was typed for one provider never goes to another.
    fn choose(self, index: usize) {
        let left = untrack(|| self.setup());
        let mut set_aside = self.set_aside.write_value();
        set_aside[self.preset.get_untracked()] = Some(left);
        let next = set_aside[index].take().unwrap_or_else(|| ProviderSetup {
            kind: PRESETS[index].kind,
            base_url: PRESETS[index].base_url.to_owned(),
            key: String::new(),
            model: String::new(),
        });
        self.preset.set(index);
        self.base_url.set(next.base_url);
        self.key.set(next.key);
        self.model.set(next.model);
    }
}

/// How a test or a save went. It is shown only while the form holds the setup that was tried.
#[derive(Clone)]
struct Attempt {
    setup: ProviderSetup,
    /// The models that the provider offers, or what went wrong.
    outcome: Result<Vec<String>, String>,
}

/// Tests a setup, and fills in the provider's first model if none is chosen.
async fn run_test(profile: ProfileName, mut setup: ProviderSetup, fields: Fields) -> Attempt {
    let tested = test_provider(profile, setup.clone()).await;
    if let Ok([first, ..]) = tested.as_deref()
        && setup.model.is_empty()
    {
        setup.model = first.clone();
        fields.model.set(first.clone());
    }
    let outcome = tested.map_err(|failure| failure.message.clone());
    Attempt { setup, outcome }
}

#[component]
pub fn ProviderForm(
    profile: ProfileName,
    /// What the fields begin with.
    #[prop(optional)]
    initial: ProviderDraft,
    /// If given, it receives the setup, and the form saves nothing itself.
    #[prop(optional)]
    review: Option<Callback<ProviderSetup>>,
) -> impl IntoView {
    let fields = Fields::new(profile.clone(), initial);
    let profile = StoredValue::new(profile);
    let busy = RwSignal::new(false);
    let attempt = RwSignal::new(None::<Attempt>);
    let test = move || {
        busy.set(true);
        attempt.set(None);
        let testing = run_test(profile.get_value(), untrack(|| fields.setup()), fields);
        spawn_local(async move {
            attempt.set(Some(testing.await));
            busy.set(false);
        });
    };
    let save = move |event: SubmitEvent| {
        event.prevent_default();
        let setup = untrack(|| fields.setup());
        if let Some(review) = review {
            review.run(setup);
            return;
        }
        busy.set(true);
        attempt.set(None);
        let profile = profile.get_value();
        spawn_local(async move {
            match save_provider(profile.clone(), setup.clone()).await {
                Ok(()) => ProviderDraft::forget(&profile),
                Err(failure) => {
                    let outcome = Err(failure.message.clone());
                    attempt.set(Some(Attempt { setup, outcome }));
                }
            }
            busy.set(false);
        });
    };
    let outcome = move || {
        let attempt = attempt.get()?;
        (attempt.setup == fields.setup()).then_some(attempt.outcome)
    };
    let is_custom = move || fields.kind() == ProviderKind::Custom;
    let key_label = move || {
        if is_custom() {
            "API key, if it needs one"
        } else {
            "API key"
        }
    };
    let key_hint = review.map(|_| "Blank keeps the stored key, unless the address is new");
    let option = move |(index, preset)| preset_option(fields, index, preset);
    view! {
        <form on:submit=save>
            <fieldset class="form" disabled=busy>
                <div class="choices" role="radiogroup" aria-label="Provider">
                    {PRESETS.into_iter().enumerate().map(option).collect_view()}
                </div>
                <ui::Show when=is_custom>
                    <label>
                        "Address"
                        <input
                            bind:value=fields.base_url
                            placeholder="https://example.com/v1"
                            inputmode="url"
                        />
                    </label>
                </ui::Show>
                <label>
                    {key_label}
                    <input
                        type="password"
                        autocomplete="off"
                        placeholder=key_hint
                        bind:value=fields.key
                    />
                </label>
                <label>
                    "Model"
                    <input
                        bind:value=fields.model
                        list="offered-models"
                        placeholder="Load models to choose one"
                        autocomplete="off"
                    />
                </label>
                <datalist id="offered-models">
                    {move || suggestions(fields, attempt.get())}
                </datalist>
                {ui::problem(Signal::derive(move || outcome()?.err()))}
                {move || outcome()?.ok().map(test_passed)}
                <div class="buttons">
                    <button type="button" class="button" on:click=move |_| test()>
                        {move || {
                            if fields.model.with(String::is_empty) { "Load models" } else { "Test" }
                        }}
                    </button>
                    <button class="button primary">
                        {if review.is_some() { "Review" } else { "Save and chat" }}
                    </button>
                    <ui::Show when=move || busy.get()>
                        <span class="spinner"></span>
                    </ui::Show>
                </div>
            </fieldset>
        </form>
    }
}

fn preset_option(fields: Fields, index: usize, preset: Preset) -> impl IntoView {
    view! {
        <label class="choice">
            <input
                type="radio"
                name="provider"
                checked=index == fields.preset.get_untracked()
                prop:checked=move || fields.preset.get() == index
                on:change=move |_| fields.choose(index)
            />
            {preset.name}
        </label>
    }
}

/// The models that the last test found, while the form names the same provider.
fn suggestions(fields: Fields, attempt: Option<Attempt>) -> Option<AnyView> {
    let Attempt { setup, outcome } = attempt?;
    if setup.kind != fields.kind() || setup.base_url != fields.base_url.get() {
        return None;
    }
    let option = |id: String| view! { <option value=id></option> };
    let options = outcome.ok()?.into_iter().map(option);
    Some(options.collect_view().into_any())
}

fn test_passed(models: Vec<String>) -> impl IntoView {
    let count = ui::count(models.len(), "model");
    view! {
        <p class="success" role="status">
            {format!("It works, and offers {count}.")}
        </p>
    }
}
