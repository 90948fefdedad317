//! `/p/<profile>/cron`: scheduled jobs, and the gateway that fires them.

mod form;

use leptos::{prelude::*, server_fn::codec::Json};
use stoa_model::{
    ConversationRow, JobAction, JobDraft, ListFilter, ProfileName, Schedule, ScheduledJob, Timing,
    Topic,
};

use self::form::JobForm;
#[cfg(feature = "ssr")]
use crate::api::scope;
use crate::{
    api::Failure,
    channels::set_gateway,
    frame::{Frame, use_profile},
    sidebar::api::list_conversations,
    socket,
    ui::{self, Dialog, TopBar, icons},
};

const SHOWN_RUNS: usize = 10;

#[server(endpoint = "list_jobs", input = Json)]
async fn list_jobs(profile: ProfileName) -> Result<Schedule, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::jobs::schedule(&scope).await?)
}

/// A run returns when it has ended.
#[server(endpoint = "act_on_job", input = Json)]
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
    let creating = RwSignal::new(false);
    let name = StoredValue::new(profile.clone());
    socket::on_change(
        move |changed, topic| *changed == name.get_value() && topic == Topic::Profile,
        move || async move { frame.refresh(schedule, list_jobs(name.get_value()).await) },
    );
    let has_no_jobs = move || schedule.with(|schedule| schedule.jobs.is_empty());
    let card = move |job| view! { <JobCard profile=name job /> }.into_any();
    view! {
        <TopBar title="Scheduled jobs" profile>
            {ui::button("button primary needs-manage", "New job", move || creating.set(true))}
        </TopBar>
        <div class="page">
            <div class="column stack">
                <GatewayBanner
                    profile=name
                    running=Memo::new(move |_| schedule.with(|schedule| schedule.gateway))
                />
                <Show when=move || creating.get()>
                    <JobForm profile=name start=JobDraft::default() open=creating />
                </Show>
                {ui::keyed(move || schedule.get().jobs, |job| job.id.clone(), card)}
                <Show when=move || {
                    has_no_jobs() && !creating.get()
                }>
                    {ui::empty(
                        icons::LuCalendarClock,
                        "No jobs yet",
                        "A job gives the agent a prompt on a schedule. Each run is a conversation.",
                    )}
                </Show>
            </div>
        </div>
    }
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
            "This profile's gateway is running, and fires these jobs."
        } else {
            "Nothing is running that would fire these jobs. Hermes' gateway does, and also \
             connects this profile's messaging platforms."
        }
    };
    view! {
        <div class=move || if running.get() { "success banner" } else { "warning banner" }>
            <span>{status}</span>
            <Show when=move || busy.get()>
                <span class="spinner"></span>
            </Show>
            <button class="button needs-manage" disabled=busy on:click=toggle>
                {move || if running.get() { "Stop the gateway" } else { "Start the gateway" }}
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
        "None".to_owned()
    } else {
        next_runs.join("\n")
    };
    vec![("When", format!("{words} ({zone})")), ("Next runs", next)]
}

/// What a job's chip says. A job that is waiting for its next run has none.
fn state_label(job: &ScheduledJob) -> Option<&'static str> {
    if job.running {
        Some("Running")
    } else if job.paused {
        Some("Paused")
    } else {
        None
    }
}

fn draft_of(job: ScheduledJob) -> JobDraft {
    JobDraft {
        id: Some(job.id),
        name: job.name,
        prompt: job.prompt,
        schedule: job.schedule,
    }
}

/// One job, or its form while it is being edited.
#[component]
fn JobCard(profile: StoredValue<ProfileName>, job: Memo<ScheduledJob>) -> impl IntoView {
    let frame = Frame::get();
    let editing = RwSignal::new(false);
    view! {
        <Show when=move || editing.get() fallback=move || job_details(frame, profile, job, editing)>
            <JobForm profile start=draft_of(job.get_untracked()) open=editing />
        </Show>
    }
}

fn job_details(
    frame: Frame,
    profile: StoredValue<ProfileName>,
    job: Memo<ScheduledJob>,
    editing: RwSignal<bool>,
) -> impl IntoView {
    let request = move |action| act_on_job(profile.get_value(), job.get_untracked().id, action);
    let delete = move || {
        let title = format!("Delete {}?", job.get_untracked().name);
        Dialog::new(title, "Delete", move |_| request(JobAction::Delete))
            .text("Its past runs stay, as conversations.")
            .destroys()
            .open(frame);
    };
    let state = move || job.with(state_label);
    let facts = move || {
        let job = job.get();
        let mut facts = timing_facts(job.timing);
        facts.push(("Last run", job.last_run.unwrap_or("Never".to_owned())));
        ui::facts(facts)
    };
    let pause = move |_| {
        let action = if job.get_untracked().paused {
            JobAction::Resume
        } else {
            JobAction::Pause
        };
        frame.act(request(action));
    };
    view! {
        <section class="card" aria-label=move || job.get().name>
            <header>
                <h2>{move || job.get().name}</h2>
                {move || state().map(|state| view! { <span class="chip">{state}</span> })}
                <span class="spacer"></span>
                {ui::needs(
                    ui::Access::Manage,
                    ui::icon_button(icons::LuPencil, "Edit", move || editing.set(true)),
                )}
                {ui::needs(ui::Access::Manage, ui::icon_button(icons::LuTrash2, "Delete", delete))}
            </header>
            <p class="literal result">{move || job.get().prompt}</p>
            {facts}
            {ui::problem(Signal::derive(move || job.get().last_error))}
            <PastRuns profile job />
            <div class="buttons needs-manage">
                <button
                    class="button"
                    disabled=move || state().is_some()
                    on:click=move |_| frame.act(request(JobAction::Run))
                >
                    "Run now"
                </button>
                <button class="button" on:click=pause>
                    {move || if job.get().paused { "Resume" } else { "Pause" }}
                </button>
            </div>
        </section>
    }
}

/// Links to a job's latest runs.
#[component]
fn PastRuns(profile: StoredValue<ProfileName>, job: Memo<ScheduledJob>) -> impl IntoView {
    let frame = Frame::get();
    let runs = ui::fetched(move || {
        let filter = ListFilter::Job(job.get().id);
        list_conversations(profile.get_value(), None, Some(SHOWN_RUNS), Some(filter))
    });
    let link = move |run: ConversationRow| {
        view! {
            <a class="chip" href=frame.chat_href(&run.profile, &run.id)>
                {ui::moment(frame, run.updated_at)}
            </a>
        }
    };
    move || {
        let runs = runs.get()?.ok()?.items;
        if runs.is_empty() {
            return None;
        }
        Some(view! {
            <nav class="buttons" aria-label="Past runs">
                <span class="label">"Past runs"</span>
                {runs.into_iter().map(link).collect_view()}
            </nav>
        })
    }
}
