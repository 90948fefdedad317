//! One job: what it does, when it runs, and how its runs went.

use leptos::prelude::*;
use stoa_model::{JobAction, JobDraft, ScheduledJob};

use super::{
    act_on_job, drafts::OpenForms, form::JobForm, history::History, options, timing_facts,
};
use crate::{
    frame::Frame,
    i18n::t,
    ui::{self, Dialog, icons},
};

/// What a job's chip says. A job that is waiting for its next run has none.
fn state_label(job: &ScheduledJob) -> Option<&'static str> {
    if job.running {
        Some(t!("Running"))
    } else if job.paused {
        Some(t!("Paused"))
    } else if job.finished && job.last_error.is_some() {
        Some(t!("Failed"))
    } else if job.finished {
        Some(t!("Finished"))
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
        options: job.options,
    }
}

/// One job, or its form while it is being edited.
#[component]
pub fn JobCard(forms: OpenForms, job: Memo<ScheduledJob>) -> impl IntoView {
    let frame = Frame::get();
    let is_edited = move || forms.is_open(&job.get_untracked().id);
    view! {
        <ui::Show when=is_edited fallback=move || job_details(frame, forms, job)>
            <JobForm forms id=job.get_untracked().id start=draft_of(job.get_untracked()) />
        </ui::Show>
    }
}

fn job_details(frame: Frame, forms: OpenForms, job: Memo<ScheduledJob>) -> impl IntoView {
    let profile = forms.profile;
    let edit = move || forms.open(&job.get_untracked().id);
    let request = move |action| act_on_job(profile.get_value(), job.get_untracked().id, action);
    let delete = move || {
        let title = t!("Delete {name}?", name = job.get_untracked().name);
        Dialog::new(title, t!("Delete"), move |_| request(JobAction::Delete))
            .text(t!("Its past runs stay, as conversations."))
            .destroys()
            .open(frame);
    };
    let state = move || job.with(state_label);
    let facts = move || {
        let job = job.get();
        let mut facts = timing_facts(job.timing);
        facts.extend(options::facts(job.options));
        facts.push((
            t!("Last run"),
            job.last_run.unwrap_or(t!("Never").to_owned()),
        ));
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
                <h2 dir="auto">{move || job.get().name}</h2>
                {move || state().map(|state| view! { <span class="chip">{state}</span> })}
                <span class="spacer"></span>
                {ui::needs(ui::Access::Manage, ui::icon_button(icons::LuPencil, t!("Edit"), edit))}
                {ui::needs(
                    ui::Access::Manage,
                    ui::icon_button(icons::LuTrash2, t!("Delete"), delete),
                )}
            </header>
            <p class="literal result" dir="auto">
                {move || job.get().prompt}
            </p>
            {facts}
            <History profile job />
            <div class="buttons needs-manage">
                <button
                    class="button"
                    disabled=move || job.with(|job| job.running || job.paused)
                    on:click=move |_| frame.act(request(JobAction::Run))
                >
                    {t!("Run now")}
                </button>
                <button class="button" hidden=move || job.get().finished on:click=pause>
                    {move || if job.get().paused { t!("Resume") } else { t!("Pause" as verb) }}
                </button>
            </div>
        </section>
    }
}
