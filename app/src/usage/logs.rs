//! `/p/<profile>/logs`: the end of one of the profile's logs, which can be followed.

use std::time::Duration;

use leptos::{prelude::*, task::spawn_local};
use stoa_model::{LogTail, ProfileName};

#[cfg(feature = "ssr")]
use crate::api::scope;
use crate::{
    api::{Failure, endpoint},
    frame::{Frame, escape, use_profile, use_query_value},
    i18n::t,
    ui::{self, TopBar, icons},
};

const FOLLOW_INTERVAL: Duration = Duration::from_secs(1);

/// Without a name, the first log.
#[endpoint("read_log")]
async fn read_log(profile: ProfileName, name: Option<String>) -> Result<LogTail, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::usage::log(&scope, name).await?)
}

#[component]
pub fn LogsPage() -> impl IntoView {
    let profile = use_profile();
    let asked = use_query_value("log");
    let read = |(profile, asked): (ProfileName, Option<String>)| async move {
        let first = read_log(profile.clone(), None).await?;
        // A link may name a log that nothing has written yet.
        match asked.filter(|name| first.names.contains(name)) {
            Some(name) => Ok((Some(name.clone()), read_log(profile, Some(name)).await?)),
            None => Ok((None, first)),
        }
    };
    let show = |(profile, _), (name, first)| view! { <Logs profile name first /> }.into_any();
    ui::loaded(
        move || Ok((profile.get()?, asked.get())),
        read,
        show,
        ui::failed_page,
    )
}

#[component]
fn Logs(profile: ProfileName, name: Option<String>, first: LogTail) -> impl IntoView {
    let frame = Frame::get();
    let page = frame.profile_href(&profile, "/logs?log=");
    let choose = move |event| frame.go(format!("{page}{}", escape(&event_target_value(&event))));
    let option = |own: &String| {
        view! { <option selected=Some(own) == name.as_ref()>{own.clone()}</option> }
    };
    let options = first.names.iter().map(option).collect_view();
    let has_none = first.names.is_empty();
    let log = RwSignal::new(first);
    let shown = StoredValue::new((profile.clone(), name));
    let reread = move || {
        let (profile, name) = shown.get_value();
        spawn_local(async move { frame.refresh(log, read_log(profile, name).await) });
    };
    let following = RwSignal::new(false);
    Effect::new(move || {
        if following.get()
            && let Ok(timer) = set_interval_with_handle(reread, FOLLOW_INTERVAL)
        {
            on_cleanup(move || timer.clear());
        }
    });
    let filter = RwSignal::new(String::new());
    let lines = move || {
        let filter = filter.get();
        let text = log.get().text;
        let matching = text.lines().filter(|text| ui::has_words(text, &filter));
        matching.map(line).collect_view()
    };
    let nothing = || {
        let advice = t!("Hermes writes here once it has run in this profile.");
        ui::empty(icons::LuScrollText, t!("Nothing is logged yet"), advice)
    };
    view! {
        <TopBar title=t!("Logs") profile />
        <section class="logs" aria-label=t!("Logs")>
            <div class="buttons">
                <select aria-label=t!("Log" as noun) hidden=has_none on:change=choose>
                    {options}
                </select>
                <input
                    type="search"
                    aria-label=t!("Filter the log")
                    placeholder=t!("Filter" as verb)
                    bind:value=filter
                />
                {ui::switch(t!("Follow"), following.into(), move |on| following.set(on))}
                {ui::icon_button(icons::LuRefreshCw, t!("Refresh"), reread)}
            </div>
            <ui::Show when=move || log.with(|log| !log.text.is_empty()) fallback=nothing>
                <div class="log" tabindex="0">
                    <pre>{lines}</pre>
                </div>
            </ui::Show>
        </section>
    }
}

/// A line of a log, in the colour of its level.
fn line(text: &str) -> AnyView {
    let level = text.split(' ').nth(2);
    let class = match level {
        Some("ERROR" | "CRITICAL") => Some("red"),
        Some("WARNING") => Some("yellow"),
        _ => None,
    };
    view! { <div class=class>{text.to_owned()}</div> }.into_any()
}
