//! What waits for the user, and what is under way, above the composer.

use leptos::prelude::*;
use stoa_model::{
    ConversationId, ErrorCode, Message, Phase, ProfileName, Queued, TakenBack, Todo, TodoStatus,
    ToolCall,
};

use super::{LazyPart, ShowLazy, Thread, api, once_hydrated};
use crate::{
    api::Answer,
    asks::AskCard,
    browser,
    ui::{self, icons},
};

/// The waits between tries of a withdrawal, half a minute in all.
const WITHDRAW_RETRY_DELAYS_MS: [i32; 5] = [1000, 2000, 4000, 8000, 15_000];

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
            <Plan thread />
            {lazy(LazyPart::RunningProcesses, has_started_process.into())}
            {lazy(LazyPart::OwnTask, is_task.into())}
            {lazy(LazyPart::RunningTasks, Signal::derive(has_tasks))}
            <ui::For
                each=move || activity.with(|activity| activity.queue.clone())
                key=|queued| queued.key.clone()
                let:queued
            >
                {queued_line(thread, queued)}
            </ui::For>
        </div>
    }
}

/// The agent's to-do list, while it works or has items left.
#[component]
fn Plan(thread: Thread) -> impl IntoView {
    let todos = Memo::new(move |_| thread.activity.with(|activity| activity.todos.clone()));
    let done = move || todos.with(|todos| todos.iter().filter(|todo| todo.is_over()).count());
    let working = move || {
        thread
            .activity
            .with(|activity| activity.phase != Phase::Idle)
    };
    let shown =
        move || todos.with(|todos| !todos.is_empty() && (working() || done() < todos.len()));
    let item = |Todo { content, status }| {
        let (glyph, name) = match status {
            TodoStatus::Completed => (icons::LuCircleCheck, "completed"),
            TodoStatus::Cancelled => (icons::LuCircleX, "cancelled"),
            TodoStatus::InProgress => (icons::LuCircleDot, "in_progress"),
            TodoStatus::Pending => (icons::LuCircle, "pending"),
        };
        view! { <li data-status=name>{ui::icon(glyph)} {content}</li> }
    };
    view! {
        <ui::Show when=shown>
            <details class="line plan" open>
                <summary>
                    {ui::icon(icons::LuListChecks)} <span class="verb">"Plan"</span>
                    <span class="aside">
                        {move || format!("{} of {} done", done(), todos.with(Vec::len))}
                    </span>
                </summary>
                <ul>{move || todos.get().into_iter().map(item).collect_view()}</ul>
            </details>
        </ui::Show>
    }
}

/// Takes a queued message back, and returns all of it.
///
/// It asks again while the server cannot be reached. The answer may have been lost after the
/// message left the queue, so it says that it is a repeat.
async fn withdraw(profile: &ProfileName, id: &ConversationId, key: &str) -> Answer<TakenBack> {
    let mut delays = WITHDRAW_RETRY_DELAYS_MS.iter();
    let mut is_repeat = false;
    loop {
        let answer =
            api::take_back_queued(profile.clone(), id.clone(), key.to_owned(), is_repeat).await;
        match (&answer, delays.next()) {
            (Err(failure), Some(delay)) if failure.code == ErrorCode::Offline => {
                browser::sleep(*delay).await
            }
            _ => return answer,
        }
        is_repeat = true;
    }
}

/// What becomes of a withdrawn message.
#[derive(Clone, Copy)]
enum Withdrawal {
    /// It goes back into the draft.
    Edit,
    /// It goes back only if the user undoes the withdrawal.
    Discard,
}

fn start_withdrawal(thread: Thread, key: String, withdrawal: Withdrawal) {
    // The page may have been left by the time that the answer comes.
    let frame = thread.frame;
    let outbox = thread.draft.outbox;
    let profile = thread.profile();
    let id = thread.id();
    frame.act(async move {
        let message = withdraw(&profile, &id, &key).await?;
        let put_back = move || outbox.put_back(&profile, Some(&id), message.clone());
        match withdrawal {
            Withdrawal::Edit => put_back(),
            Withdrawal::Discard => frame.offer_undo("Withdrawn.".to_owned(), put_back),
        }
        Ok(())
    });
}

/// Shows the start of a queued message. Its whole text comes only with its withdrawal.
fn queued_line(thread: Thread, queued: Queued) -> AnyView {
    let action = |withdrawal| {
        let key = queued.key.clone();
        move || start_withdrawal(thread, key.clone(), withdrawal)
    };
    let edit = action(Withdrawal::Edit);
    let discard = action(Withdrawal::Discard);
    let mut preview = queued.text;
    for attachment in queued.attachments {
        preview += &format!(" [{}]", attachment.name);
    }
    view! {
        <div class="docked">
            {ui::icon(icons::LuClock)} <span class="cut">{preview}</span>
            <span class="aside">"Queued"</span>
            {ui::needs(
                ui::Access::Chat,
                ui::icon_button(icons::LuPencil, "Take it back to edit", edit),
            )} {ui::needs(ui::Access::Chat, ui::icon_button(icons::LuX, "Withdraw", discard))}
        </div>
    }
    .into_any()
}
