//! The first run: Hermes being installed, and a profile that has no model yet.

mod account;
mod choices;
mod draft;
mod form;
mod presets;

use leptos::prelude::*;
use stoa_model::{HERMES_INSTALL_GUIDE, HermesState, KnownProvider, ProfileName, ProviderSetup};

pub use self::{draft::ProviderDraft, form::ProviderForm};
#[cfg(feature = "ssr")]
use crate::api::scope;
use crate::{
    api::{Failure, endpoint},
    frame::Frame,
    i18n::{rich, t},
    ui::{self, TopBar},
};

/// Every provider that Hermes knows, with what the profile has for each.
#[endpoint("list_providers")]
pub async fn list_providers(profile: ProfileName) -> Result<Vec<KnownProvider>, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::settings::providers(&scope).await?)
}

/// Returns the models that the provider offers.
#[endpoint("test_provider")]
pub async fn test_provider(
    profile: ProfileName,
    setup: ProviderSetup,
) -> Result<Vec<String>, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::settings::test_provider(&scope, &setup).await?)
}

/// Sets a profile's provider and model.
#[endpoint("save_provider")]
pub async fn save_provider(profile: ProfileName, setup: ProviderSetup) -> Result<(), Failure> {
    let scope = scope(&profile).await?;
    Ok(
        stoa_engine::settings::save(&scope, &stoa_model::SettingsEdit::Provider(setup), None)
            .await?,
    )
}

/// The page of a profile that has no model yet.
#[component]
pub fn FirstRun(profile: ProfileName) -> impl IntoView {
    view! {
        <TopBar title=t!("Choose a model") profile=profile.clone() />
        <div class="page">
            <div class="column narrow">
                <h2>{t!("Which model should Hermes use?")}</h2>
                <p class="muted">
                    {t!(
                        "It is saved in this profile alone. The provider is not contacted until you \
                     load its models, test one or chat."
                    )}
                </p>
                <InstallProgress />
                <OldHermes />
                <ProviderForm profile />
            </div>
        </div>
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
                    <strong>{t!("Installing Hermes")}</strong>
                    <span class="aside">{t!("About a minute")}</span>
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
    let advice = || {
        let install_link = ui::outside_link(
            t!("Install the current Hermes"),
            HERMES_INSTALL_GUIDE.to_owned(),
        );
        rich!(
            "No Hermes was found here, so Stoa runs its own copy of 0.19, which is old. \
             {install_link}, and Stoa moves to it with all your conversations.",
            install_link,
        )
    };
    view! {
        <ui::Show when=move || frame.overview.with(|overview| overview.private_hermes)>
            <p class="muted small" role="note">
                {advice()}
            </p>
        </ui::Show>
    }
}
