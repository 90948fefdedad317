//! The form for a new or an existing job, which says what a schedule means before it is saved.

use leptos::{ev::SubmitEvent, prelude::*, server_fn::codec::Json, task::spawn_local};
use stoa_model::{JobDraft, ProfileName, Timing};

use super::drafts::OpenForms;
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

/// The form under `id` in `forms`. `start` is the job as it is saved, and is empty for a new one.
#[component]
pub fn JobForm(forms: OpenForms, id: String, start: JobDraft) -> impl IntoView {
    let profile = forms.profile;
    let draft_name = forms.draft_name(&id);
    let close = forms.closer(id);
    let cancel = close.clone();
    let first = browser::stored(&draft_name).unwrap_or_else(|| start.clone());
    let name = RwSignal::new(first.name);
    let prompt = RwSignal::new(first.prompt);
    let schedule = RwSignal::new(first.schedule);
    let saved_id = start.id.clone();
    let typed = Signal::derive(move || JobDraft {
        id: saved_id.clone(),
        name: name.get(),
        prompt: prompt.get(),
        schedule: schedule.get(),
    });
    Effect::new(move || {
        let draft = typed.get();
        browser::store(&draft_name, (draft != start).then_some(&draft));
    });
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
        failure.set(None);
        let saved = save_job(profile.get_value(), typed.get_untracked());
        let close = close.clone();
        spawn_local(async move {
            match saved.await {
                Ok(_) => close(),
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
            <fieldset class="form" disabled=busy>
                <label>"Name" <input placeholder="Morning briefing" bind:value=name /></label>
                <label>
                    "What the agent should do" <textarea rows="4" bind:value=prompt></textarea>
                </label>
                <label>
                    "Schedule"
                    <input
                        required
                        placeholder="every 2h, a cron expression, or 2027-01-31 09:00"
                        bind:value=schedule
                    />
                </label>
                <div class="buttons">{EXAMPLES.map(example)}</div>
                <ui::Show when=move || {
                    meaning.with(Option::is_some)
                }>{ui::when_loaded(meaning, explanation)}</ui::Show>
                {ui::problem(failure)}
                <div class="buttons">
                    <button class="button primary">"Save"</button>
                    {ui::button("button", "Cancel", cancel)}
                </div>
            </fieldset>
        </form>
    }
}

fn explanation(timing: Option<Timing>) -> AnyView {
    timing
        .map(|timing| ui::facts(super::timing_facts(timing)))
        .into_any()
}
