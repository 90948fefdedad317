//! A conversation's subagents and background tasks: what each is doing, and what it has taken.

use leptos::prelude::*;
use stoa_model::{Task, TaskDetails, Topic};

use super::{Thread, api};
use crate::{
    socket,
    ui::{self, Dialog, icons},
};

/// The lines above the composer.
pub fn running_lines(thread: Thread) -> AnyView {
    let listed = keep_listed(thread);
    let running = move || {
        let mut tasks = merged(thread, listed);
        tasks.retain(|each| each.task.running);
        tasks
    };
    ui::keyed(
        running,
        |each| each.task.id.clone(),
        move |each| line(thread, each),
    )
}

/// The lines in the side panel, which has those that are over too.
pub fn all_lines(thread: Thread) -> AnyView {
    let listed = keep_listed(thread);
    let all = move || merged(thread, listed);
    view! {
        {ui::keyed(all, |each| each.task.id.clone(), move |each| line(thread, each))}
        <ui::Show when=move || listed.with(Option::is_some) && all().is_empty()>
            <p class="muted">"No subagent or background task has run here."</p>
        </ui::Show>
    }
    .into_any()
}

type Listed = RwSignal<Option<Vec<TaskDetails>>>;

fn keep_listed(thread: Thread) -> Listed {
    let listed = RwSignal::new(None);
    let profile = thread.profile();
    socket::on_change_and_while(
        move |changed, topic| *changed == profile && topic == Topic::Conversations,
        move || {
            thread
                .activity
                .with(|activity| activity.tasks.iter().any(|task| task.running))
        },
        move || {
            let fetched = api::list_tasks(thread.profile(), thread.id());
            async move { thread.frame.refresh(listed, fetched.await.map(Some)) }
        },
    );
    listed
}

/// The tasks as they were last fetched, with what the socket has said since.
fn merged(thread: Thread, listed: Listed) -> Vec<TaskDetails> {
    let mut tasks = listed.get().unwrap_or_default();
    for live in thread.activity.get().tasks {
        match tasks.iter_mut().find(|known| known.task.id == live.id) {
            Some(known) => known.task = live,
            None => tasks.push(TaskDetails {
                task: live,
                seconds: 0.0,
                spend: Default::default(),
                steerable: false,
            }),
        }
    }
    tasks
}

fn line(thread: Thread, details: Memo<TaskDetails>) -> AnyView {
    let task = Memo::new(move |_| details.get().task);
    let stop = move || {
        let stopped = api::stop_task(thread.profile(), thread.id(), task.get_untracked().id);
        thread.frame.act(stopped);
    };
    let href = move || {
        Some(
            thread
                .frame
                .chat_href(&thread.profile(), &task.get().conversation?),
        )
    };
    let taken = move || {
        details.with(|own| format!("{} · {}", ui::elapsed(own.seconds), ui::spend(own.spend)))
    };
    view! {
        <div class="docked task">
            {ui::icon(icons::LuBot)} <div>
                <a class="cut" href=href>
                    {move || task.get().goal}
                </a>
                <p class="meta">
                    <span class="cut">{move || task.get().progress}</span>
                    <span>{taken}</span>
                </p>
            </div>
            <ui::Show when=move || {
                task.get().running && details.get().steerable && thread.may_chat()
            }>
                {ui::icon_button(
                    icons::LuMessageSquarePlus,
                    "Steer this task",
                    move || steer(thread, task.get_untracked()),
                )}
            </ui::Show>
            <ui::Show when=move || {
                task.get().running && thread.may_chat()
            }>{ui::icon_button(icons::LuCircleStop, "End this task", stop)}</ui::Show>
        </div>
    }
    .into_any()
}

fn steer(thread: Thread, task: Task) {
    let frame = thread.frame;
    let send = move |text| {
        let steered = api::steer_task(thread.profile(), thread.id(), task.id.clone(), text);
        async move { steered.await.map(|()| frame.tell("Sent to the task.")) }
    };
    Dialog::new("Steer this task", "Send", send)
        .text("It reads your message after its next tool call.")
        .field("What it should know", "")
        .open(frame);
}
