//! `/p/<profile>/usage`: tokens and cost.

mod charts;
mod logs;

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use stoa_model::{ProfileName, Spending};

pub use self::logs::LogsPage;
use crate::{
    api::{Failure, endpoint},
    caps::CapsCard,
    frame::{Frame, use_profile},
    i18n::{t, verbatim},
    ui::{self, TopBar, icons},
};

/// The periods on offer, in days.
const PERIODS: [u32; 4] = [7, 30, 90, YEAR];
const YEAR: u32 = 365;

/// Over the last `days` days in UTC, or over all time.
#[endpoint("read_usage")]
async fn read_usage(profiles: Vec<ProfileName>, days: Option<u32>) -> Result<Spending, Failure> {
    Ok(stoa_engine::usage::spending(&crate::api::caller()?, &profiles, days).await?)
}

/// What the page asks the server for.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Query {
    /// The profile whose page this is.
    profile: ProfileName,
    /// The profiles whose use is added up.
    profiles: Vec<ProfileName>,
    days: u32,
}

impl Query {
    fn csv_path(&self) -> String {
        let names: Vec<_> = self.profiles.iter().map(ProfileName::as_str).collect();
        format!("/usage.csv?profiles={}&days={}", names.join(","), self.days)
    }
}

#[component]
pub fn UsagePage() -> impl IntoView {
    let frame = Frame::get();
    let profile = use_profile();
    let days = RwSignal::new(30);
    let across = RwSignal::new(false);
    let query = move || {
        let profile = profile.get()?;
        let profiles = if across.get() {
            frame.profile_names()
        } else {
            vec![profile.clone()]
        };
        Ok(Query {
            profile,
            profiles,
            days: days.get(),
        })
    };
    let fetch = |query: Query| read_usage(query.profiles, Some(query.days));
    let show = move |query, spending| report(frame, query, spending, days, across);
    ui::loaded(query, fetch, show, ui::failed_page)
}

/// The page for one query. Its controls set `days` and `across`, which make the next query.
fn report(
    frame: Frame,
    query: Query,
    spending: Spending,
    days: RwSignal<u32>,
    across: RwSignal<bool>,
) -> AnyView {
    let period = |length: u32| {
        let label = match length {
            YEAR => t!("A year").to_owned(),
            count => t!("{count} day" | "{count} days", count),
        };
        view! {
            <button
                class="button quiet"
                aria-pressed=(length == query.days).to_string()
                on:click=move |_| days.set(length)
            >
                {label}
            </button>
        }
    };
    let csv = frame.href(&query.csv_path());
    let charts = if spending.rows.is_empty() {
        ui::empty(
            icons::LuChartColumn,
            t!("Nothing was spent"),
            t!("No conversation that began in this period has used a model."),
        )
    } else {
        charts::all(frame, &spending.rows, query.days)
    };
    let failures = spending
        .failures
        .into_iter()
        .map(|failure| view! { <p class="problem">{failure.message}</p> });
    view! {
        <TopBar title=t!("Usage") profile=query.profile.clone()>
            <a class="button" href=csv download="">
                {ui::icon(icons::LuDownload)}
                {verbatim("CSV")}
            </a>
        </TopBar>
        <div class="page">
            <div class="column wide stack">
                <div class="buttons">
                    {PERIODS.map(period)} <span class="spacer"></span>
                    {ui::switch(t!("All profiles"), across.into(), move |on| across.set(on))}
                </div>
                {failures.collect_view()}
                {charts}
                <p class="muted small">
                    {t!(
                        "Conversations that were deleted in Stoa still count. Those that Hermes has \
                     pruned, or another program has deleted, do not."
                    )}
                </p>
                <CapsCard profile=query.profile.clone() />
            </div>
        </div>
    }
    .into_any()
}
