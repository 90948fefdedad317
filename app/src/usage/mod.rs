//! `/p/<profile>/usage`: tokens and cost, and the profile's logs.

mod charts;
mod logs;

use leptos::{prelude::*, server_fn::codec::Json};
use stoa_model::{ProfileName, Spending};

pub use self::logs::Logs;
use crate::{
    api::Failure,
    frame::{Frame, use_profile},
    ui::{self, TopBar, icons},
};

const PERIODS: [(u32, &str); 4] = [
    (7, "7 days"),
    (30, "30 days"),
    (90, "90 days"),
    (365, "A year"),
];

/// Over the last `days` days in UTC, or over all time.
#[server(endpoint = "read_usage", input = Json)]
async fn read_usage(profiles: Vec<ProfileName>, days: Option<u32>) -> Result<Spending, Failure> {
    Ok(crate::api::caller()?.spending(&profiles, days).await?)
}

#[component]
pub fn UsagePage() -> impl IntoView {
    let (frame, profile, days, across) = (
        Frame::get(),
        use_profile(),
        RwSignal::new(30),
        RwSignal::new(false),
    );
    let asked = move || {
        let own = profile.get()?;
        Ok((
            own.clone(),
            if across.get() {
                frame.profile_names()
            } else {
                vec![own]
            },
            days.get(),
        ))
    };
    let show = move |(profile, profiles, shown): (ProfileName, Vec<ProfileName>, u32),
                     Spending { rows, failures }| {
        let period = |(length, label): (u32, &'static str)| {
            view! {
                <button
                    class="button quiet"
                    aria-pressed=(length == shown).to_string()
                    on:click=move |_| days.set(length)
                >
                    {label}
                </button>
            }
        };
        let names: Vec<_> = profiles.iter().map(ProfileName::as_str).collect();
        let csv = frame.href(&format!(
            "/usage.csv?profiles={}&days={shown}",
            names.join(",")
        ));
        let charts = match rows.is_empty() {
            true => ui::empty(
                icons::LuChartColumn,
                "Nothing was spent",
                "No conversation that began in this period has used a model.",
            ),
            false => charts::all(frame, &rows, shown),
        };
        view! {
            <TopBar title="Usage and logs" profile=profile.clone()>
                <a class="button" href=csv download="">
                    {ui::icon(icons::LuDownload)}
                    "CSV"
                </a>
            </TopBar>
            <div class="page">
                <div class="column wide stack">
                    <div class="buttons">
                        {PERIODS.map(period)} <span class="spacer"></span>
                        {ui::switch("All profiles", across.into(), move |on| across.set(on))}
                    </div>
                    {failures
                        .into_iter()
                        .map(|failure| view! { <p class="problem">{failure.message}</p> })
                        .collect_view()}
                    {charts}
                    {(untrack(|| frame.access(&profile)) >= ui::Access::Manage)
                        .then(|| view! { <Logs profile /> })}
                </div>
            </div>
        }
        .into_any()
    };
    ui::loaded(
        asked,
        |(_, profiles, days)| read_usage(profiles, Some(days)),
        show,
        ui::failed_page,
    )
}
