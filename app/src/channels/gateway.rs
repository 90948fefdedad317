//! Hermes' own gateway, which serves the other messaging platforms and fires scheduled jobs.

use leptos::prelude::*;
use stoa_model::{Gateway, ProfileName, Topic};

#[cfg(feature = "ssr")]
use crate::api::scope;
use crate::{
    api::{Failure, endpoint},
    frame::Frame,
    i18n::t,
    socket, ui,
};

/// The state of Hermes' own gateway.
#[endpoint("read_gateway")]
async fn read_gateway(profile: ProfileName) -> Result<Gateway, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::jobs::gateway(&scope).await?)
}

/// Returns once it is running, or has stopped.
#[endpoint("set_gateway")]
pub async fn set_gateway(profile: ProfileName, running: bool) -> Result<(), Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::jobs::set_gateway(&scope, running).await?)
}

/// What a button can ask of the gateway.
#[derive(Clone, Copy)]
enum Command {
    Start,
    Stop,
    Restart,
}

impl Command {
    async fn run(self, profile: ProfileName) -> Result<(), Failure> {
        match self {
            Self::Start => set_gateway(profile, true).await,
            Self::Stop => set_gateway(profile, false).await,
            Self::Restart => {
                set_gateway(profile.clone(), false).await?;
                set_gateway(profile, true).await
            }
        }
    }
}

/// The gateway's state and controls.
#[component]
pub fn GatewayCard(profile: ProfileName) -> impl IntoView {
    let frame = Frame::get();
    let name = StoredValue::new(profile.clone());
    let changed = Trigger::new();
    let busy = RwSignal::new(false);
    socket::on_change(
        move |profile, topic| *profile == name.get_value() && topic == Topic::Profile,
        move || async move { changed.notify() },
    );
    let gateway = ui::fetched(move || {
        changed.track();
        read_gateway(name.get_value())
    });
    let show = move |gateway| details(frame, name, gateway, busy);
    view! {
        <section class="card" aria-label=t!("Gateway")>
            <header>
                <h2>{t!("Hermes' gateway")}</h2>
            </header>
            <p class="muted small">
                {t!(
                    "It serves the other platforms in this profile's config, and fires its scheduled \
                 jobs."
                )}
            </p>
            {ui::when_loaded(gateway, show)}
            <a class="small" href=frame.profile_href(&profile, "/logs?log=gateway.log")>
                {t!("Read its log")}
            </a>
        </section>
    }
}

fn details(
    frame: Frame,
    profile: StoredValue<ProfileName>,
    gateway: Gateway,
    busy: RwSignal<bool>,
) -> AnyView {
    let button = move |label: &'static str, command: Command| {
        ui::button("button", label, move || {
            let profile = profile.get_value();
            busy.set(true);
            frame.act(async move {
                let result = command.run(profile).await;
                busy.set(false);
                result
            });
        })
    };
    let buttons = if !gateway.running {
        vec![button(t!("Start" as verb), Command::Start)]
    } else if !gateway.shared {
        vec![
            button(t!("Restart"), Command::Restart),
            button(t!("Stop"), Command::Stop),
        ]
    } else if gateway.one_per_host {
        vec![button(t!("Stop for this profile"), Command::Stop)]
    } else {
        vec![]
    };
    let facts = vec![
        (t!("State" as noun), state_text(&gateway)),
        (t!("Platforms"), platforms_text(&gateway)),
    ];
    view! {
        {ui::facts(facts)}
        {gateway.one_per_host.then(one_per_host_note)}
        <fieldset class="buttons" disabled=busy>
            {buttons}
            <ui::Show when=move || busy.get()>
                <span class="spinner"></span>
            </ui::Show>
        </fieldset>
    }
    .into_any()
}

fn state_text(gateway: &Gateway) -> String {
    if gateway.running && gateway.shared {
        t!("Running, as part of the default profile's").to_owned()
    } else if gateway.running {
        t!("Running" as state).to_owned()
    } else if let Some(reason) = &gateway.exit_reason {
        t!("Stopped: {reason}", reason)
    } else {
        t!("Stopped" as state).to_owned()
    }
}

fn platforms_text(gateway: &Gateway) -> String {
    if gateway.platforms.is_empty() {
        return t!("None connected").to_owned();
    }
    let lines: Vec<_> = gateway
        .platforms
        .iter()
        .map(|(name, state)| format!("{}: {state}", ui::source_name(name)))
        .collect();
    lines.join("\n")
}

fn one_per_host_note() -> impl IntoView {
    view! {
        <p class="muted small">
            {t!(
                "One gateway serves every profile. Starting it starts it for all, and stopping it in \
             the default profile stops it for all."
            )}
        </p>
    }
}
