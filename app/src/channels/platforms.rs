//! The messaging platforms that Hermes' gateway serves, each with a form from Hermes' own description.

use std::collections::BTreeMap;

use leptos::{ev::SubmitEvent, prelude::*};
use stoa_model::{Platform, ProfileName, SettingChange, SettingsEdit};

#[cfg(feature = "ssr")]
use crate::api::scope;
use crate::{
    api::{Failure, endpoint},
    frame::Frame,
    i18n::t,
    settings, socket, ui,
};

/// The messaging platforms that Hermes knows, with their fields.
#[endpoint("list_platforms")]
async fn list_platforms(profile: ProfileName) -> Result<Vec<Platform>, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::tools::platforms(&scope).await?)
}

pub fn card(profile: ProfileName) -> AnyView {
    let platforms = socket::fetched_for(profile.clone(), list_platforms);
    let profile = StoredValue::new(profile);
    let entry = move |platform: Memo<Platform>| {
        let heading = view! {
            <strong>{platform.get_untracked().name}</strong>
            <span class="aside good">{move || platform.get().on.then_some(t!("On" as state))}</span>
        };
        ui::folding(heading.into_any(), move || form(profile, platform))
    };
    view! {
        <section class="card" aria-label=t!("Other platforms")>
            <header>
                <h2>{t!("Other platforms")}</h2>
                <span class="aside">{t!("Served by Hermes' gateway")}</span>
            </header>
            {ui::progress_of(platforms)}
            <div>
                {ui::keyed(
                    move || ui::or_default(platforms),
                    |platform| platform.id.clone(),
                    entry,
                )}
            </div>
        </section>
    }
    .into_any()
}

/// The switch, with the variables that were edited. One that has been emptied is removed.
fn edit(platform: &Platform, on: bool, typed: BTreeMap<String, String>) -> SettingsEdit {
    let mut keys = BTreeMap::new();
    for field in &platform.fields {
        match typed.get(&field.name).map(|text| text.trim()) {
            // A stored secret is not shown, so an empty field does not say that it should go.
            Some("") if !field.value.is_empty() => keys.insert(field.name.clone(), None),
            Some("") | None => None,
            Some(text) => keys.insert(field.name.clone(), Some(text.to_owned())),
        };
    }
    let values = vec![SettingChange::new(
        &format!("platforms.{}.enabled", platform.id),
        on,
    )];
    SettingsEdit::Several { values, keys }
}

fn form(profile: StoredValue<ProfileName>, platform: Memo<Platform>) -> AnyView {
    let frame = Frame::get();
    let first = platform.get_untracked();
    let typed = RwSignal::new(BTreeMap::new());
    let review = move |on: bool, values| {
        let edit = edit(&platform.get_untracked(), on, values);
        let told = t!("Saved. Restart the gateway to apply it.");
        let review = settings::Review {
            frame,
            profile: profile.get_value(),
            edit,
            told,
        };
        review.begin(None, move || typed.set(BTreeMap::new()));
    };
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        review(true, typed.get_untracked());
    };
    let stored_fields = Memo::new(move |_| platform.get().fields);
    let fields = move || {
        stored_fields
            .get()
            .into_iter()
            .map(|field| ui::variable_field(field, typed))
            .collect_view()
    };
    let is_on = move || platform.get().on;
    view! {
        <form class="form" aria-label=first.name on:submit=submit>
            <p class="muted small">
                {first.about} " "
                {first.docs_url.map(|url| ui::outside_link(t!("How to set it up"), url))}
            </p>
            {fields}
            <div class="buttons">
                <button class="button primary">
                    {move || if is_on() { t!("Review" as verb) } else { t!("Turn on") }}
                </button>
                <ui::Show when=is_on>
                    {ui::button("button", t!("Turn off"), move || review(false, BTreeMap::new()))}
                </ui::Show>
            </div>
        </form>
    }
    .into_any()
}
