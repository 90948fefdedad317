//! The form for a new or an existing job, which says what a schedule means before it is saved.

use leptos::{ev::SubmitEvent, prelude::*, server_fn::codec::Json, task::spawn_local};
use stoa_model::{JobDraft, ProfileName, Timing};

#[cfg(feature = "ssr")]
use crate::api::scope;
use crate::{api::Failure, browser, ui};

const TYPING_PAUSE_MS: i32 = 400;
/// Schedules that one click fills in, each after its label.
const EXAMPLES: [(&str, &str); 4] = [
    ("Each morning", "0 8 * * *"),
    ("On weekdays", "0 9 * * 1-5"),
    ("Every hour", "every 1h"),
    ("Once, in 30 minutes", "in 30m"),
];

#[server(endpoint = "explain_schedule", input = Json)]
async fn explain_schedule(profile: ProfileName, schedule: String) -> Result<Timing, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::jobs::explain(&scope, &schedule).await?)
}

/// Returns the job's id.
#[server(endpoint = "save_job", input = Json)]
async fn save_job(profile: ProfileName, job: JobDraft) -> Result<String, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::jobs::save(&scope, &job).await?)
}

#[component]
pub fn JobForm(
    profile: StoredValue<ProfileName>,
    start: JobDraft,
    open: RwSignal<bool>,
) -> impl IntoView {
    let id = start.id;
    let name = RwSignal::new(start.name);
    let prompt = RwSignal::new(start.prompt);
    let schedule = RwSignal::new(start.schedule);
    let busy = RwSignal::new(false);
    let failure = RwSignal::new(None);
    let meaning = ui::fetched(move || {
        let profile = profile.get_value();
        let typed = schedule.get();
        async move {
            browser::sleep(TYPING_PAUSE_MS).await;
            let is_current = schedule.try_get_untracked().as_ref() == Some(&typed);
            if typed.trim().is_empty() || !is_current {
                return Ok(None);
            }
            explain_schedule(profile, typed).await.map(Some)
        }
    });
    let save = move |event: SubmitEvent| {
        event.prevent_default();
        busy.set(true);
        let job = untrack(|| JobDraft {
            id: id.clone(),
            name: name.get(),
            prompt: prompt.get(),
            schedule: schedule.get(),
        });
        let saved = save_job(profile.get_value(), job);
        spawn_local(async move {
            match saved.await {
                Ok(_) => {
                    open.set(false);
                    failure.set(None);
                }
                Err(error) => failure.set(Some(error.message.clone())),
            }
            busy.set(false);
        });
    };
    let example = move |(label, typed): (&'static str, &'static str)| {
        ui::button("chip", label, move || schedule.set(typed.to_owned()))
    };
    view! {
        <form class="card form" aria-label="Job" on:submit=save>
            <label>"Name" <input placeholder="Morning briefing" bind:value=name /></label>
            <label>
                "What the agent should do" <textarea rows="4" bind:value=prompt></textarea>
            </label>
            <label>
                "Schedule"
                <input
                    required
                    placeholder="every 2h, a cron expression, or 2027-01-31T09:00"
                    bind:value=schedule
                />
            </label>
            <div class="buttons">{EXAMPLES.map(example)}</div>
            <Show when=move || {
                meaning.with(Option::is_some)
            }>{ui::when_loaded(meaning, explanation)}</Show>
            {ui::problem(failure)}
            <div class="buttons">
                <button class="button primary" disabled=busy>
                    "Save"
                </button>
                {ui::button("button", "Cancel", move || open.set(false))}
            </div>
        </form>
    }
}

fn explanation(timing: Option<Timing>) -> AnyView {
    timing
        .map(|timing| ui::facts(super::timing_facts(timing)))
        .into_any()
}
