//! The searchable list of providers: the presets, and then the rest of those that Hermes knows.

use leptos::prelude::*;
use stoa_model::{KnownProvider, ProviderKind};

use super::presets::PRESETS;
use crate::{
    api::Answer,
    browser,
    i18n::{self, t},
    ui,
};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Choice {
    Preset(usize),
    Known(String),
}

impl Choice {
    pub fn kind(&self) -> ProviderKind {
        match self {
            Self::Preset(index) => PRESETS[*index].kind,
            Self::Known(_) => ProviderKind::Known,
        }
    }

    /// What a config calls it.
    pub fn id(&self) -> &str {
        match self {
            Self::Preset(_) => self.kind().hermes_name().unwrap_or_default(),
            Self::Known(id) => id,
        }
    }
}

#[derive(Clone, PartialEq)]
struct Row {
    choice: Choice,
    name: String,
    /// All that it can be searched by.
    words: String,
    note: &'static str,
}

fn note_of(provider: &KnownProvider) -> &'static str {
    if provider.account.is_some() {
        t!("Signed in")
    } else if provider.has_key {
        t!("Configured" as state)
    } else if provider.signs_in {
        t!("Has sign-in")
    } else {
        ""
    }
}

fn rows(known: &[KnownProvider], chosen: &Choice) -> Vec<Row> {
    let mut rows = Vec::new();
    let mut add = |choice: Choice, name: &str| {
        let provider = known.iter().find(|provider| provider.id == choice.id());
        let about = provider.map_or("", |provider| provider.about.as_str());
        rows.push(Row {
            words: format!(
                "{name} {} {about} {}",
                choice.id(),
                provider.map_or("", note_of)
            ),
            note: provider.map_or("", note_of),
            name: name.to_owned(),
            choice,
        });
    };
    for (index, preset) in PRESETS.iter().enumerate() {
        add(Choice::Preset(index), i18n::text(preset.name));
    }
    let mut known = Vec::from_iter(known);
    known.sort_by_key(|provider| !(provider.has_key || provider.signs_in));
    for provider in known {
        let has_preset = PRESETS.iter().any(|preset| {
            preset.kind.hermes_name() == Some(&provider.id)
                || preset.name.english() == provider.name
        });
        let choice = Choice::Known(provider.id.clone());
        if !has_preset || choice == *chosen {
            add(choice, &provider.name);
        }
    }
    rows
}

/// Scrolls the list alone. The page may be at another section.
fn scroll_to_chosen() {
    for row in browser::elements(".providers .check:has(:checked)") {
        if let Some(list) = row.parent_element() {
            let below_top =
                row.get_bounding_client_rect().top() - list.get_bounding_client_rect().top();
            list.set_scroll_top(list.scroll_top() + below_top as i32 - list.client_height() / 2);
        }
    }
}

pub fn list(
    known: RwSignal<Option<Answer<Vec<KnownProvider>>>>,
    chosen: RwSignal<Choice>,
    choose: Callback<Choice>,
) -> AnyView {
    let query = RwSignal::new(String::new());
    let found = Memo::new(move |_| {
        let mut rows = rows(&ui::or_default(known), &chosen.get());
        rows.retain(|row| ui::has_words(&row.words, &query.get()));
        rows
    });
    let has_loaded = Memo::new(move |_| known.with(Option::is_some));
    Effect::new(move || {
        if has_loaded.get() {
            request_animation_frame(scroll_to_chosen);
        }
    });
    let option = move |row: Memo<Row>| {
        let Row { choice, name, .. } = row.get_untracked();
        let own = choice.clone();
        view! {
            <label class="check">
                <input
                    type="radio"
                    name="provider"
                    aria-label=name.clone()
                    checked=chosen.get_untracked() == choice
                    prop:checked=move || chosen.get() == own
                    on:change=move |_| choose.run(choice.clone())
                />
                <span>{name.clone()}</span>
                <span class="aside">{move || row.get().note}</span>
            </label>
        }
        .into_any()
    };
    let key = |row: &Row| match &row.choice {
        Choice::Preset(index) => index.to_string(),
        Choice::Known(id) => id.clone(),
    };
    view! {
        <input
            type="search"
            aria-label=t!("Find a provider")
            placeholder=t!("Find a provider")
            form=""
            bind:value=query
        />
        <div class="providers bounded" role="radiogroup" aria-label=t!("Provider")>
            {ui::keyed(move || found.get(), key, option)}
            {ui::progress_of(known)}
            <p class="muted small" hidden=move || !has_loaded.get() || !found.with(Vec::is_empty)>
                {t!("No provider matches that.")}
            </p>
        </div>
    }
    .into_any()
}
