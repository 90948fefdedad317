//! `/p/<profile>/cron`: scheduled jobs, and the gateway that fires them.

mod blueprints;
mod card;
mod drafts;
mod form;
mod history;
mod options;
mod picker;
#[cfg(feature = "ssr")]
mod wording;

use leptos::prelude::*;
use stoa_model::{JobAction, JobDraft, ProfileName, Schedule, Timing, Topic};

use self::{
    card::JobCard,
    drafts::{NEW, OpenForms},
    form::JobForm,
};
#[cfg(feature = "ssr")]
use crate::api::scope;
use crate::{
    api::{Failure, endpoint},
    channels::set_gateway,
    frame::{Frame, use_profile},
    i18n::t,
    socket,
    ui::{self, TopBar, icons},
};

/// A profile's scheduled jobs.
#[endpoint("list_jobs")]
async fn list_jobs(profile: ProfileName) -> Result<Schedule, Failure> {
    let scope = scope(&profile).await?;
    let mut schedule = stoa_engine::jobs::schedule(&scope).await?;
    for job in &mut schedule.jobs {
        wording::translate_timing(&mut job.timing, &job.schedule);
        job.last_run.iter_mut().for_each(wording::translate_time);
    }
    Ok(schedule)
}

/// A run returns when it has ended.
#[endpoint("act_on_job")]
async fn act_on_job(profile: ProfileName, id: String, action: JobAction) -> Result<(), Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::jobs::act(&scope, &id, action).await?)
}

#[component]
pub fn JobsPage() -> impl IntoView {
    let profile = use_profile();
    let show = |profile, first| view! { <Jobs profile first /> }.into_any();
    ui::loaded(move || profile.get(), list_jobs, show, ui::failed_page)
}

#[component]
fn Jobs(profile: ProfileName, first: Schedule) -> impl IntoView {
    let frame = Frame::get();
    let schedule = RwSignal::new(first);
    let name = StoredValue::new(profile.clone());
    let forms = OpenForms::new(name);
    socket::on_change(
        move |changed, topic| *changed == name.get_value() && topic == Topic::Profile,
        move || async move { frame.refresh(schedule, list_jobs(name.get_value()).await) },
    );
    let has_no_jobs = move || schedule.with(|schedule| schedule.jobs.is_empty());
    let card = move |job| view! { <JobCard forms job /> }.into_any();
    // The forms that have no card: a new job's, and that of a job which has been deleted meanwhile.
    let without_card = move || {
        let jobs = schedule.get().jobs;
        let mut ids = forms.ids.get();
        ids.retain(|id| jobs.iter().all(|job| job.id != *id));
        ids
    };
    let form = move |id: Memo<String>| new_job_form(forms, id.get_untracked());
    view! {
        <TopBar title=t!("Scheduled jobs") profile>
            {ui::button("button primary needs-manage", t!("New job"), move || forms.open(NEW))}
        </TopBar>
        <div class="page">
            <div class="column stack">
                <GatewayBanner
                    profile=name
                    running=Memo::new(move |_| schedule.with(|schedule| schedule.gateway))
                />
                {ui::keyed(without_card, String::clone, form)}
                {ui::keyed(move || schedule.get().jobs, |job| job.id.clone(), card)}
                <ui::Show when=move || {
                    has_no_jobs() && forms.ids.with(Vec::is_empty)
                }>
                    {ui::empty(
                        icons::LuCalendarClock,
                        t!("No jobs yet"),
                        t!(
                            "A job gives the agent a prompt on a schedule. Each run is a conversation."
                        ),
                    )}
                </ui::Show>
            </div>
        </div>
    }
}

fn new_job_form(forms: OpenForms, id: String) -> AnyView {
    let notice = (id != NEW).then(|| {
        view! {
            <p class="warning" role="alert">
                {t!("The job that you were editing has been deleted. Save makes a new one.")}
            </p>
        }
    });
    view! {
        {notice}
        <JobForm forms id start=JobDraft::default() />
    }
    .into_any()
}

/// Says whether the gateway that fires the jobs is running, and starts or stops it.
#[component]
fn GatewayBanner(profile: StoredValue<ProfileName>, running: Memo<bool>) -> impl IntoView {
    let frame = Frame::get();
    let busy = RwSignal::new(false);
    let toggle = move |_| {
        busy.set(true);
        let set = set_gateway(profile.get_value(), !running.get_untracked());
        frame.act(async move {
            let result = set.await;
            busy.set(false);
            result
        });
    };
    let status = move || {
        if running.get() {
            t!("This profile's gateway is running, and fires these jobs.")
        } else {
            t!(
                "Nothing is running that would fire these jobs. Hermes' gateway does, and also \
             connects this profile's messaging platforms."
            )
        }
    };
    view! {
        <div class=move || if running.get() { "success banner" } else { "warning banner" }>
            <span>{status}</span>
            <ui::Show when=move || busy.get()>
                <span class="spinner"></span>
            </ui::Show>
            <button class="button needs-manage" disabled=busy on:click=toggle>
                {move || {
                    if running.get() { t!("Stop the gateway") } else { t!("Start the gateway") }
                }}
            </button>
        </div>
    }
}

fn timing_facts(timing: Timing) -> Vec<(&'static str, String)> {
    let Timing {
        words,
        next_runs,
        zone,
    } = timing;
    let next = if next_runs.is_empty() {
        t!("None" as runs).to_owned()
    } else {
        next_runs.join("\n")
    };
    vec![
        (t!("When"), format!("{words} ({zone})")),
        (t!("Next runs"), next),
    ]
}
