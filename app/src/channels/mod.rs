//! `/p/<profile>/channels`: the other ways to reach a profile. Telegram, which spans profiles, is
//! at `/settings/telegram`.

mod errors;
mod gateway;
mod keys;
mod pairing;
mod platforms;
mod routes;
mod telegram;

pub use gateway::set_gateway;
use leptos::prelude::*;
use stoa_model::ProfileName;
pub use telegram::TelegramPage;

use self::{gateway::GatewayCard, keys::ApiKeys};
use crate::{
    frame::{Frame, use_profile},
    i18n::t,
    shares,
    ui::{self, TopBar},
};

#[component]
pub fn ChannelsPage() -> impl IntoView {
    let frame = Frame::get();
    let profile = use_profile();
    let show = move |profile: ProfileName, first| {
        view! {
            <TopBar title=t!("Channels") profile=profile.clone() />
            <div class="page">
                <div class="column stack">
                    <ApiKeys profile=profile.clone() first />
                    {shares::card(profile.clone())}
                    {telegram_card(frame)}
                    <GatewayCard profile=profile.clone() />
                    {pairing::card(profile.clone())}
                    {platforms::card(profile)}
                </div>
            </div>
        }
        .into_any()
    };
    ui::loaded(
        move || profile.get(),
        keys::list_api_keys,
        show,
        ui::failed_page,
    )
}

/// Points to Telegram's own page.
fn telegram_card(frame: Frame) -> impl IntoView {
    view! {
        <section class="card needs-own" aria-label="Telegram">
            <header>
                <h2>"Telegram"</h2>
                <span class="spacer"></span>
                <a class="button" href=frame.href("/settings/telegram")>
                    {t!("Set up the bot")}
                </a>
            </header>
            <p class="muted small">
                {t!(
                    "One bot serves all profiles. Routes say which answers in which chat or topic."
                )}
            </p>
        </section>
    }
}
