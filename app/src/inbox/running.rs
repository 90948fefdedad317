//! What is running now, with its step, its time and its cost.

use leptos::prelude::*;
use stoa_model::{GoalAction, ProfileName, RunningWork, WorkKind};

use crate::{
    api::{Answer, Failure, endpoint},
    approvals::settle,
    chat::{api, step_in_words},
    frame::Frame,
    i18n::{self, t},
    socket, ui,
};

/// What is running now in these profiles.
#[endpoint("list_running")]
async fn list_running(profiles: Vec<ProfileName>) -> Result<Vec<RunningWork>, Failure> {
    Ok(stoa_engine::activity::running(&crate::api::caller()?, &profiles).await?)
}

#[component]
pub fn Running() -> impl IntoView {
    let frame = Frame::get();
    let show = move |profiles: Vec<ProfileName>, first: Vec<RunningWork>| {
        let running = RwSignal::new(first);
        let has_any = move || !running.with(Vec::is_empty);
        socket::on_change_and_while(
            |_, _| true,
            has_any,
            move || {
                let fetched = list_running(profiles.clone());
                async move { frame.refresh(running, fetched.await) }
            },
        );
        view! {
            <ui::Show
                when=has_any
                fallback=|| view! { <p class="muted">{t!("Nothing is running.")}</p> }
            >
                <ul class="work-list">
                    {ui::keyed(move || running.get(), key_of, move |work| row(frame, work))}
                </ul>
            </ui::Show>
        }
        .into_any()
    };
    view! {
        <section aria-label=t!("Running now")>
            <h2>{t!("Running now")}</h2>
            {ui::loaded(move || Ok(frame.profile_names()), list_running, show, ui::failed)}
        </section>
    }
}

fn key_of(work: &RunningWork) -> String {
    format!(
        "{}/{:?}/{:?}/{:?}",
        work.profile, work.kind, work.conversation, work.id
    )
}

fn row(frame: Frame, work: Memo<RunningWork>) -> AnyView {
    let first = work.get_untracked();
    let href = match &first.conversation {
        Some(id) => frame.chat_href(&first.profile, id),
        None => frame.profile_href(&first.profile, "/cron"),
    };
    let may_stop =
        first.kind != WorkKind::Job && untrack(|| frame.access(&first.profile)) >= ui::Access::Chat;
    settle::pause_on_coming_and_going();
    let stop_button = may_stop.then(|| {
        view! {
            <button
                class="button"
                disabled=settle::is_settling
                on:click=move |_| frame.act(stop(frame, work.get_untracked()))
            >
                {t!("Stop")}
            </button>
        }
    });
    let taken = move || {
        work.with(|work| format!("{} · {}", ui::elapsed(work.seconds), ui::spend(work.spend)))
    };
    view! {
        <li>
            <span class="pulse"></span>
            <div>
                <a class="title cut" dir="auto" href=href>
                    {move || work.get().title}
                </a>
                <p class="cut">{move || step_in_words(&work.get().step)}</p>
                <p class="meta">
                    {ui::profile_chip(frame, &first.profile)}
                    <span>{i18n::text(first.kind.label())}</span> <span>{taken}</span>
                </p>
            </div>
            {stop_button}
        </li>
    }
    .into_any()
}

/// A goal is paused and not dropped, so that nothing is lost by a click.
async fn stop(frame: Frame, work: RunningWork) -> Answer<()> {
    let profile = work.profile;
    let Some(id) = work.conversation else {
        return Ok(());
    };
    if let Some(task) = work.id {
        return api::stop_task(profile, id, task).await;
    }
    if work.kind == WorkKind::Goal {
        api::act_on_goal(profile.clone(), id.clone(), GoalAction::Pause).await?;
        frame.tell(t!(
            "The goal is paused. You can resume it in its conversation."
        ));
    }
    api::stop(profile, id).await
}
