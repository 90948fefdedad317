//! The form for a new or an existing job, which says what a schedule means before it is saved.

use leptos::{ev::SubmitEvent, prelude::*, task::spawn_local};
use stoa_model::{JobChoices, JobDraft, JobOptions, ProfileName, Timing};

use super::{blueprints::Blueprints, drafts::OpenForms, options, picker::SchedulePicker};
#[cfg(feature = "ssr")]
use crate::api::scope;
use crate::{
    api::{Failure, endpoint},
    browser,
    i18n::{t, verbatim},
    ui,
};

const TYPING_PAUSE_MS: i32 = 400;
/// The schedule with which a new job's form opens.
const EACH_MORNING: &str = "0 8 * * *";

/// How Hermes reads a schedule, and when it would run.
#[endpoint("explain_schedule")]
async fn explain_schedule(profile: ProfileName, schedule: String) -> Result<Timing, Failure> {
    let scope = scope(&profile).await?;
    let mut timing = stoa_engine::jobs::explain(&scope, &schedule).await?;
    super::wording::translate_timing(&mut timing, &schedule);
    Ok(timing)
}

/// What a job's form can choose from.
#[endpoint("read_job_choices")]
async fn read_job_choices(profile: ProfileName) -> Result<JobChoices, Failure> {
    Ok(stoa_engine::jobs::choices(&scope(&profile).await?).await?)
}

/// Returns the job's id.
#[endpoint("save_job")]
async fn save_job(profile: ProfileName, job: JobDraft) -> Result<String, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::jobs::save(&scope, job).await?)
}

/// The form under `id` in `forms`. `start` is the job as it is saved, and is empty for a new one.
#[component]
pub fn JobForm(forms: OpenForms, id: String, mut start: JobDraft) -> impl IntoView {
    start.options = options::completed(start.options, &JobOptions::default());
    let is_new = start.id.is_none();
    if is_new {
        start.schedule = EACH_MORNING.to_owned();
    }
    let profile = forms.profile;
    let draft_name = forms.draft_name(&id);
    let close = forms.closer(id);
    let cancel = close.clone();
    let first = browser::stored(&draft_name).unwrap_or_else(|| start.clone());
    let name = RwSignal::new(first.name);
    let prompt = RwSignal::new(first.prompt);
    let schedule = RwSignal::new(first.schedule);
    let chosen = RwSignal::new(options::completed(first.options, &start.options));
    let choices = ui::fetched(move || read_job_choices(profile.get_value()));
    let offered = move || choices.get().and_then(Result::ok).unwrap_or_default();
    let blueprints = Signal::derive(move || offered().blueprints);
    let not_offered = Signal::derive(move || Some(choices.get()?.err()?.message.clone()));
    let fill = Callback::new(move |filled: JobDraft| {
        name.set(filled.name);
        prompt.set(filled.prompt);
        schedule.set(filled.schedule);
        chosen.write().skills = filled.options.skills;
    });
    let saved_id = start.id.clone();
    let typed = Signal::derive(move || JobDraft {
        id: saved_id.clone(),
        name: name.get(),
        prompt: prompt.get(),
        schedule: schedule.get(),
        options: chosen.get(),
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
    let examples = t!(
        "{interval}, a cron expression, or {date}",
        interval = verbatim("every 2h"),
        date = "2027-01-31 09:00"
    );
    view! {
        <form
            class="card form"
            aria-label=t!("Job")
            on:submit=save
            on:input=move |_| failure.set(None)
        >
            <fieldset class="form" disabled=busy>
                {is_new.then(|| view! { <Blueprints profile blueprints fill /> })}
                {ui::problem(not_offered)}
                <label>
                    {t!("Name" as noun)}
                    <input dir="auto" placeholder=t!("Morning briefing") bind:value=name />
                </label>
                <label>
                    {t!("What the agent should do")}
                    <textarea rows="4" dir="auto" bind:value=prompt></textarea>
                </label>
                <SchedulePicker schedule />
                <label>
                    {t!("Schedule" as noun)}
                    <input required dir="ltr" placeholder=examples bind:value=schedule />
                </label>
                <ui::Show when=move || {
                    meaning.with(Option::is_some)
                }>{ui::when_loaded(meaning, explanation)}</ui::Show>
                {options::fields(profile, chosen, Signal::derive(move || offered().platforms))}
                {ui::problem(failure)}
                <div class="buttons">
                    <button class="button primary">{t!("Save")}</button>
                    {ui::button("button", t!("Cancel"), cancel)}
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
