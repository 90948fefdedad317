//! `/p/<profile>/logs`: the end of one of the profile's logs, which can be followed.

use std::time::Duration;

use leptos::{prelude::*, server_fn::codec::Json};
use stoa_model::{LogTail, ProfileName};

#[cfg(feature = "ssr")]
use crate::api::scope;
use crate::{
    api::Failure,
    frame::use_profile,
    ui::{self, TopBar},
};

const FOLLOW_INTERVAL: Duration = Duration::from_secs(1);

/// Without a name, the first log.
#[server(endpoint = "read_log", input = Json)]
async fn read_log(profile: ProfileName, name: Option<String>) -> Result<LogTail, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::usage::log(&scope, name).await?)
}

#[component]
pub fn LogsPage() -> impl IntoView {
    let profile = use_profile();
    // Reading a log first makes the whole page fail for someone who may not.
    let check = |profile| async { read_log(profile, None).await.map(drop) };
    let show = |profile: ProfileName, ()| {
        view! {
            <TopBar title="Logs" profile=profile.clone() />
            <div class="logs-page">
                <Logs profile />
            </div>
        }
        .into_any()
    };
    ui::loaded(move || profile.get(), check, show, ui::failed_page)
}

#[component]
pub fn Logs(
    profile: ProfileName,
    /// The log to show at first, if there is one of that name.
    #[prop(optional)]
    first: &'static str,
) -> impl IntoView {
    let name = RwSignal::new(None);
    let following = RwSignal::new(false);
    let tick = Trigger::new();
    let log = ui::fetched(move || {
        tick.track();
        read_log(profile.clone(), name.get())
    });
    Effect::new(move || {
        if !following.get() {
            return;
        }
        if let Ok(timer) = set_interval_with_handle(move || tick.notify(), FOLLOW_INTERVAL) {
            on_cleanup(move || timer.clear());
        }
    });
    let names = Memo::new(move |_| {
        log.get()
            .and_then(Result::ok)
            .map(|log| log.names)
            .unwrap_or_default()
    });
    Effect::new(move || {
        if name.with_untracked(Option::is_none)
            && names.with(|names| names.iter().any(|name| name == first))
        {
            name.set(Some(first.to_owned()));
        }
    });

    view! {
        <section class="card" aria-label="Logs">
            <header>
                <h2>"Logs"</h2>
                <span class="spacer"></span>
                <select
                    aria-label="Log"
                    hidden=move || names.with(Vec::is_empty)
                    on:change=move |event| name.set(Some(event_target_value(&event)))
                >
                    <ui::For each=move || names.get() key=String::clone let:name>
                        <option selected=name == first>{name.clone()}</option>
                    </ui::For>
                </select>
                {ui::switch("Follow", following.into(), move |on| following.set(on))}
            </header>
            {ui::when_loaded(log, log_text)}
        </section>
    }
}

fn log_text(log: LogTail) -> AnyView {
    if log.text.is_empty() {
        return view! { <p class="muted">"Nothing has been logged yet."</p> }.into_any();
    }
    view! {
        <div class="log" tabindex="0">
            <pre>{log.text}</pre>
        </div>
    }
    .into_any()
}
