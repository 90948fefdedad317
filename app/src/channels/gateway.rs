//! Hermes' own gateway, which serves the other messaging platforms and fires scheduled jobs.

use leptos::{prelude::*, server_fn::codec::Json};
use stoa_model::{Gateway, ProfileName, Topic};

#[cfg(feature = "ssr")]
use crate::api::{Access, scope};
use crate::{api::Failure, frame::Frame, socket, ui, usage::Logs};

#[server(endpoint = "read_gateway", input = Json)]
async fn read_gateway(profile: ProfileName) -> Result<Gateway, Failure> {
    Ok(scope(&profile, Access::Read).await?.gateway().await?)
}

/// Returns once it is running, or has stopped.
#[server(endpoint = "set_gateway", input = Json)]
pub async fn set_gateway(profile: ProfileName, running: bool) -> Result<(), Failure> {
    Ok(scope(&profile, Access::Manage)
        .await?
        .set_gateway(running)
        .await?)
}

#[component]
pub fn GatewayCard(profile: ProfileName) -> impl IntoView {
    let (frame, name, changed, busy) = (
        Frame::get(),
        StoredValue::new(profile.clone()),
        Trigger::new(),
        RwSignal::new(false),
    );
    socket::on_change(
        move |own, topic| *own == name.get_value() && topic == Topic::Profile,
        move || async move { changed.notify() },
    );
    let gateway = ui::fetched(move || {
        changed.track();
        read_gateway(name.get_value())
    });
    let action = move |label: &'static str, steps: &'static [bool]| {
        ui::button("button", label, move || {
            let profile = name.get_value();
            busy.set(true);
            frame.act(async move {
                for running in steps {
                    set_gateway(profile.clone(), *running)
                        .await
                        .inspect_err(|_| busy.set(false))?;
                }
                busy.set(false);
                Ok(())
            });
        })
    };
    let show = move |Gateway {
                         running,
                         shared,
                         one_per_host,
                         exit_reason,
                         platforms,
                     }| {
        let (state, actions) = match (running, shared) {
            (true, true) if one_per_host => (
                "Running, as part of the default profile's".to_owned(),
                vec![action("Stop for this profile", &[false])],
            ),
            (true, true) => (
                "Running, as part of the default profile's".to_owned(),
                vec![],
            ),
            (true, false) => (
                "Running".to_owned(),
                vec![action("Restart", &[false, true]), action("Stop", &[false])],
            ),
            (false, _) => (
                exit_reason.map_or("Stopped".to_owned(), |reason| format!("Stopped: {reason}")),
                vec![action("Start", &[true])],
            ),
        };
        let platforms: Vec<_> = platforms
            .iter()
            .map(|(name, state)| format!("{}: {state}", ui::source_name(name)))
            .collect();
        let platforms = if platforms.is_empty() {
            "None connected".to_owned()
        } else {
            platforms.join("\n")
        };
        view! {
            {ui::facts(vec![("State", state), ("Platforms", platforms)])}
            {one_per_host
                .then(|| {
                    view! {
                        <p class="muted small">
                            "One gateway serves every profile. Starting it starts it for all, and stopping it in the default profile stops it for all."
                        </p>
                    }
                })}
            <fieldset class="buttons" disabled=busy>
                {actions}
                <Show when=move || busy.get()>
                    <span class="spinner"></span>
                </Show>
            </fieldset>
        }
        .into_any()
    };
    view! {
        <section class="card" aria-label="Gateway">
            <header>
                <h2>"Hermes' gateway"</h2>
            </header>
            <p class="muted small">
                "It serves the other platforms in this profile's config, and fires its scheduled jobs."
            </p>
            {ui::when_loaded(gateway, show)}
        </section>
        <Logs profile first="gateway.log" />
    }
}
