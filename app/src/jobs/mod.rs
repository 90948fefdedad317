//! `/p/<profile>/cron`: scheduled jobs, and the gateway that fires them.

mod form;

use leptos::{prelude::*, server_fn::codec::Json};
use stoa_model::{
    ConversationRow, JobAction, JobDraft, ListFilter, ProfileName, Schedule, ScheduledJob, Timing,
    Topic,
};

use self::form::JobForm;
#[cfg(feature = "ssr")]
use crate::api::{Access, scope};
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
    Ok(scope(&profile, Access::Read).await?.schedule().await?)
}

/// A run returns when it has ended.
#[server(endpoint = "act_on_job", input = Json)]
async fn act_on_job(profile: ProfileName, id: String, action: JobAction) -> Result<(), Failure> {
    Ok(scope(&profile, Access::Manage)
        .await?
        .act_on_job(&id, action)
        .await?)
}

#[component]
pub fn JobsPage() -> impl IntoView {
    let profile = use_profile();
    ui::loaded(
        move || profile.get(),
        list_jobs,
        |profile, first| view! { <Jobs profile first /> }.into_any(),
        ui::failed_page,
    )
}

#[component]
fn Jobs(profile: ProfileName, first: Schedule) -> impl IntoView {
    let (frame, schedule, creating, name) = (
        Frame::get(),
        RwSignal::new(first),
        RwSignal::new(false),
        StoredValue::new(profile.clone()),
    );
    socket::on_change(
        move |changed, topic| *changed == name.get_value() && topic == Topic::Profile,
        move || async move { frame.refresh(schedule, list_jobs(name.get_value()).await) },
    );
    let card = move |job| view! { <JobCard profile=name job /> }.into_any();
    view! {
        <TopBar title="Scheduled jobs" profile>
            {ui::button("button primary needs-manage", "New job", move || creating.set(true))}
        </TopBar>
        <div class="page">
            <div class="column stack">
                <Gateway
                    profile=name
                    running=Memo::new(move |_| schedule.with(|schedule| schedule.gateway))
                />
                <Show when=move || creating.get()>
                    <JobForm profile=name start=JobDraft::default() open=creating />
                </Show>
                {ui::keyed(move || schedule.get().jobs, |job| job.id.clone(), card)}
                <Show when=move || {
                    schedule.with(|schedule| schedule.jobs.is_empty()) && !creating.get()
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

#[component]
fn Gateway(profile: StoredValue<ProfileName>, running: Memo<bool>) -> impl IntoView {
    let (frame, busy) = (Frame::get(), RwSignal::new(false));
    let flip = move |_| {
        busy.set(true);
        let set = set_gateway(profile.get_value(), !running.get_untracked());
        frame.act(async move {
            let result = set.await;
            busy.set(false);
            result
        });
    };
    let words = move || match running.get() {
        true => "This profile's gateway is running, and fires these jobs.",
        false => {
            "Nothing is running that would fire these jobs. Hermes' gateway does, and also connects this profile's messaging platforms."
        }
    };
    view! {
        <div class=move || if running.get() { "success banner" } else { "warning banner" }>
            <span>{words}</span>
            <Show when=move || busy.get()>
                <span class="spinner"></span>
            </Show>
            <button class="button needs-manage" disabled=busy on:click=flip>
                {move || if running.get() { "Stop the gateway" } else { "Start the gateway" }}
            </button>
        </div>
    }
}

fn timing(
    Timing {
        words,
        next_runs,
        zone,
    }: Timing,
) -> Vec<(&'static str, String)> {
    let next = if next_runs.is_empty() {
        "None".to_owned()
    } else {
        next_runs.join("\n")
    };
    vec![("When", format!("{words} ({zone})")), ("Next runs", next)]
}

#[component]
fn JobCard(profile: StoredValue<ProfileName>, job: Memo<ScheduledJob>) -> impl IntoView {
    let (frame, editing) = (Frame::get(), RwSignal::new(false));
    let request = move |action| act_on_job(profile.get_value(), job.get_untracked().id, action);
    let delete = move || {
        let title = format!("Delete {}?", job.get_untracked().name);
        Dialog::new(title, "Delete", move |_| request(JobAction::Delete))
            .text("Its past runs stay, as conversations.")
            .destroys()
            .open(frame);
    };
    let state = move || {
        job.with(|job| {
            [(job.running, "Running"), (job.paused, "Paused")]
                .into_iter()
                .find(|(holds, _)| *holds)
        })
    };
    let facts = move || {
        ui::facts(
            [
                timing(job.get().timing),
                vec![("Last run", job.get().last_run.unwrap_or("Never".to_owned()))],
            ]
            .concat(),
        )
    };
    let pause = move |_| {
        frame.act(request(if job.get_untracked().paused {
            JobAction::Resume
        } else {
            JobAction::Pause
        }))
    };
    let shown = move || {
        view! {
            <section class="card" aria-label=move || job.get().name>
                <header>
                    <h2>{move || job.get().name}</h2>
                    {move || state().map(|(_, state)| view! { <span class="chip">{state}</span> })}
                    <span class="spacer"></span>
                    {ui::needs(
                        ui::Access::Manage,
                        ui::icon_button(icons::LuPencil, "Edit", move || editing.set(true)),
                    )}
                    {ui::needs(
                        ui::Access::Manage,
                        ui::icon_button(icons::LuTrash2, "Delete", delete),
                    )}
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
    };
    let draft = move || {
        let ScheduledJob {
            id,
            name,
            prompt,
            schedule,
            ..
        } = job.get_untracked();
        JobDraft {
            id: Some(id),
            name,
            prompt,
            schedule,
        }
    };
    view! {
        <Show when=move || editing.get() fallback=shown>
            <JobForm profile start=draft() open=editing />
        </Show>
    }
}

#[component]
fn PastRuns(profile: StoredValue<ProfileName>, job: Memo<ScheduledJob>) -> impl IntoView {
    let frame = Frame::get();
    let runs = ui::fetched(move || {
        list_conversations(
            profile.get_value(),
            None,
            Some(SHOWN_RUNS),
            Some(ListFilter::Job(job.get().id)),
        )
    });
    let link = move |run: ConversationRow| {
        view! {
            <a class="chip" href=frame.chat_href(&run.profile, &run.id)>
                {ui::moment(frame, run.updated_at)}
            </a>
        }
    };
    move || {
        let runs = runs
            .get()?
            .ok()
            .filter(|runs| !runs.items.is_empty())?
            .items;
        Some(view! {
            <nav class="buttons" aria-label="Past runs">
                <span class="label">"Past runs"</span>
                {runs.into_iter().map(link).collect_view()}
            </nav>
        })
    }
}
