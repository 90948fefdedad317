//! What waits for the user, and what is under way, above the composer.

use leptos::prelude::*;
use stoa_model::{Message, Phase, ToolCall};

use super::{LazyPart, ShowLazy, Thread, once_hydrated};
use crate::{asks::AskCard, ui};

#[component]
pub fn Dock(thread: Thread, show_lazy: ShowLazy) -> impl IntoView {
    let activity = thread.activity;
    let any_pending = move || {
        let card = thread.frame.card(&thread.profile());
        card.is_some_and(|card| card.pending_writes > 0)
    };
    let has_started_process = Memo::new(move |_| {
        let starts_one = |message: &Message| {
            message
                .tool
                .as_ref()
                .is_some_and(ToolCall::starts_in_background)
        };
        let rows = thread.rows.read();
        rows.iter()
            .any(|row| row.message.with_untracked(starts_one))
    });
    let has_tasks =
        move || activity.with(|activity| activity.tasks.iter().any(|task| task.running));
    let has_queue = move || !activity.read().queue.is_empty();
    let has_plan = move || {
        let activity = activity.read();
        let is_working = activity.phase != Phase::Idle;
        activity
            .todos
            .iter()
            .any(|todo| is_working || !todo.is_over())
    };
    let is_task = thread
        .origin
        .get_value()
        .is_some_and(|origin| origin.subagent);
    let lazy = move |part: fn(Box<Thread>) -> LazyPart, when| {
        once_hydrated(show_lazy, part(Box::new(thread)), when)
    };
    view! {
        <div class="dock">
            <ui::For
                each=move || activity.with(|activity| activity.asks.clone())
                key=|ask| ask.id.clone()
                let:ask
            >
                <AskCard profile=thread.profile() conversation=thread.id() ask />
            </ui::For>
            {lazy(LazyPart::StagedWrites, Signal::derive(any_pending))}
            {lazy(LazyPart::Goal, thread.has_goal.into())}
            {lazy(LazyPart::Plan, Signal::derive(has_plan))}
            {lazy(LazyPart::RunningProcesses, has_started_process.into())}
            {lazy(LazyPart::OwnTask, is_task.into())}
            {lazy(LazyPart::RunningTasks, Signal::derive(has_tasks))}
            {lazy(LazyPart::Queue, Signal::derive(has_queue))}
        </div>
    }
}
