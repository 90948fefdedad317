//! The form that chooses, tests and saves a profile's provider and model.

use std::collections::HashMap;

use leptos::{ev::SubmitEvent, prelude::*, task::spawn_local};
use stoa_model::{ProfileName, ProviderKind, ProviderSetup};

use super::{
    ProviderDraft, account,
    choices::{self, Choice},
    list_providers,
    presets::PRESETS,
    save_provider, test_provider,
};
use crate::{i18n::t, socket, ui};

/// What the form holds.
#[derive(Clone, Copy)]
struct Fields {
    choice: RwSignal<Choice>,
    base_url: RwSignal<String>,
    key: RwSignal<String>,
    model: RwSignal<String>,
    /// What was typed for each provider before another was chosen.
    set_aside: StoredValue<HashMap<Choice, ProviderSetup>>,
}

impl Fields {
    /// Makes the fields, and keeps their draft in the browser.
    fn new(profile: ProfileName, initial: ProviderDraft) -> Self {
        let fields = Self {
            choice: RwSignal::new(initial.choice()),
            base_url: RwSignal::new(initial.base_url.clone()),
            key: RwSignal::default(),
            model: RwSignal::new(initial.model.clone()),
            set_aside: StoredValue::default(),
        };
        Effect::new(move |earlier: Option<()>| {
            if earlier.is_none()
                && let Some(draft) = ProviderDraft::stored(&profile)
            {
                fields.choice.set(draft.choice());
                fields.base_url.set(draft.base_url);
                fields.model.set(draft.model);
            }
            let (preset, known) = match fields.choice.get() {
                Choice::Preset(index) => (index, String::new()),
                Choice::Known(id) => (0, id),
            };
            let draft = ProviderDraft {
                preset,
                known,
                base_url: fields.base_url.get(),
                model: fields.model.get(),
            };
            draft.store(&profile, &initial);
        });
        fields
    }

    fn kind(self) -> ProviderKind {
        self.choice.with(Choice::kind)
    }

    fn setup(self) -> ProviderSetup {
        ProviderSetup {
            kind: self.kind(),
            provider: self.choice.get().id().to_owned(),
            base_url: self.base_url.get(),
            key: self.key.get(),
            model: self.model.get(),
        }
    }

    /// Shows another provider's fields. A key that was typed for one never goes to another.
    fn choose(self, choice: Choice) {
        let left = untrack(|| self.setup());
        let mut set_aside = self.set_aside.write_value();
        set_aside.insert(self.choice.get_untracked(), left);
        let (base_url, key, model) = match (set_aside.remove(&choice), &choice) {
            (Some(typed), _) => (typed.base_url, typed.key, typed.model),
            (None, Choice::Preset(index)) => (
                PRESETS[*index].base_url.to_owned(),
                String::new(),
                String::new(),
            ),
            (None, Choice::Known(_)) => Default::default(),
        };
        self.choice.set(choice);
        self.base_url.set(base_url);
        self.key.set(key);
        self.model.set(model);
    }
}

/// How a test or a save went. It is shown only while the form holds the setup that was tried.
#[derive(Clone)]
struct Attempt {
    setup: ProviderSetup,
    /// The models that the provider offers, or what went wrong.
    outcome: Result<Vec<String>, String>,
    /// Hermes can list a provider's models without asking it, which proves nothing.
    is_only_listed: bool,
}

/// Tests a setup, and fills in the provider's first model if none is chosen.
async fn run_test(profile: ProfileName, mut setup: ProviderSetup, fields: Fields) -> Attempt {
    let is_only_listed = setup.model.is_empty() && setup.kind != ProviderKind::Custom;
    let tested = test_provider(profile, setup.clone()).await;
    if let Ok([first, ..]) = tested.as_deref()
        && setup.model.is_empty()
    {
        setup.model = first.clone();
        fields.model.set(first.clone());
    }
    let outcome = tested.map_err(|failure| failure.message.clone());
    Attempt {
        setup,
        outcome,
        is_only_listed,
    }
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
    let known = socket::fetched_for(profile.clone(), list_providers);
    let provider = Memo::new(move |_| {
        let choice = fields.choice.get();
        let found = ui::or_default(known)
            .into_iter()
            .find(|provider| provider.id == choice.id());
        found.unwrap_or_default()
    });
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
                    attempt.set(Some(Attempt {
                        setup,
                        outcome,
                        is_only_listed: false,
                    }));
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
            t!("API key, if it needs one")
        } else if provider.get().signs_in {
            t!("Or an API key")
        } else {
            t!("API key")
        }
    };
    let key_hint = move || match provider.get().has_key {
        true => Some(t!("Blank keeps the stored key")),
        false => review
            .filter(|_| is_custom())
            .map(|_| t!("Blank keeps the key of this address")),
    };
    let has_address = move || is_custom() || provider.get().needs_address;
    let has_key =
        move || fields.kind() != ProviderKind::Known || provider.get().key_variable.is_some();
    let provider_id = Memo::new(move |_| provider.get().id);
    let about = move || {
        (!provider_id.get().is_empty())
            .then(|| ui::anew(move || account::about(profile.get_value(), provider)))
    };
    let passed = move || Some(test_passed(outcome()?.ok()?, attempt.get()?.is_only_listed));
    view! {
        <form on:submit=save>
            <fieldset class="form" disabled=busy>
                {choices::list(
                    known,
                    fields.choice,
                    Callback::new(move |choice| fields.choose(choice)),
                )}
                {about}
                <ui::Show when=has_address>
                    <label>
                        {t!("Address")}
                        <input
                            bind:value=fields.base_url
                            placeholder="https://example.com/v1"
                            inputmode="url"
                            dir="ltr"
                        />
                    </label>
                </ui::Show>
                <label hidden=move || {
                    !has_key()
                }>
                    {key_label}
                    <input
                        type="password"
                        dir="ltr"
                        autocomplete="off"
                        placeholder=key_hint
                        bind:value=fields.key
                    />
                </label>
                <label>
                    {t!("Model")}
                    <input
                        bind:value=fields.model
                        list="offered-models"
                        placeholder=t!("Load models to choose one")
                        autocomplete="off"
                    />
                </label>
                <datalist id="offered-models">
                    {move || suggestions(fields, attempt.get())}
                </datalist>
                {ui::problem(Signal::derive(move || outcome()?.err()))}
                {passed}
                <div class="buttons">
                    <button type="button" class="button" on:click=move |_| test()>
                        {move || {
                            if fields.model.with(String::is_empty) {
                                t!("Load models")
                            } else {
                                t!("Test" as verb)
                            }
                        }}
                    </button>
                    <button class="button primary">
                        {if review.is_some() { t!("Review" as verb) } else { t!("Save and chat") }}
                    </button>
                    <ui::Show when=move || busy.get()>
                        <span class="spinner"></span>
                    </ui::Show>
                </div>
            </fieldset>
        </form>
    }
}

/// The models that the last test found, while the form names the same provider.
fn suggestions(fields: Fields, attempt: Option<Attempt>) -> Option<AnyView> {
    let Attempt { setup, outcome, .. } = attempt?;
    if setup.hermes_name() != fields.choice.get().id() || setup.base_url != fields.base_url.get() {
        return None;
    }
    let option = |id: String| view! { <option value=id></option> };
    let options = outcome.ok()?.into_iter().map(option);
    Some(options.collect_view().into_any())
}

fn test_passed(models: Vec<String>, is_only_listed: bool) -> impl IntoView {
    let count = models.len();
    let verdict = match (is_only_listed, models.is_empty()) {
        (true, true) => t!("No models are listed. Type the name of one, and test it.").to_owned(),
        (true, false) => t!(
            "Found {count} model. Choose one, and test it."
                | "Found {count} models. Choose one, and test it.",
            count
        ),
        (false, true) => t!("It works.").to_owned(),
        (false, false) => t!(
            "It works, and offers {count} model." | "It works, and offers {count} models.",
            count
        ),
    };
    view! {
        <p class="success" role="status">
            {verdict}
        </p>
    }
}
