//! What waits for the user, and what is under way, above the composer.

use leptos::prelude::*;
use stoa_model::{Phase, Queued, Task, Todo, Topic};

use super::{LazyPart, ShowLazy, Thread, api};
use crate::{
    approvals,
    asks::AskCard,
    socket,
    ui::{self, icons},
};

#[component]
pub fn Dock(thread: Thread, show_lazy: ShowLazy) -> impl IntoView {
    let activity = thread.activity;
    let running_tasks = move || {
        activity.with(|activity| {
            activity
                .tasks
                .iter()
                .filter(|task| task.running)
                .cloned()
                .collect()
        })
    };
    view! {
        <div class="dock">
            <For
                each=move || activity.with(|activity| activity.asks.clone())
                key=|ask| ask.id.clone()
                let:ask
            >
                <AskCard profile=thread.profile() conversation=thread.id() ask />
            </For>
            <StagedWrites thread show_lazy />
            <Plan thread />
            {ui::keyed(
                running_tasks,
                |task: &Task| task.id.clone(),
                move |task| task_line(thread, task),
            )}
            <For
                each=move || activity.with(|activity| activity.queue.clone())
                key=|queued| queued.key.clone()
                let:queued
            >
                {queued_line(thread, queued)}
            </For>
        </div>
    }
}

/// The writes of this conversation that wait for approval.
#[component]
fn StagedWrites(thread: Thread, show_lazy: ShowLazy) -> impl IntoView {
    let frame = thread.frame;
    let writes = RwSignal::new(Vec::new());
    let profile = thread.profile();
    let any_pending = Memo::new(move |_| {
        frame
            .card(&thread.profile())
            .is_some_and(|card| card.pending_writes > 0)
    });
    let fetch = move || {
        let id = thread.id();
        let fetched = any_pending
            .get()
            .then(|| approvals::list_approvals(thread.profile()));
        async move {
            let Some(fetched) = fetched else {
                return writes.set(Vec::new());
            };
            let own = |write: &stoa_model::PendingWrite| write.conversation.as_ref() == Some(&id);
            let own_writes = fetched
                .await
                .map(|approvals| approvals.writes.into_iter().filter(own).collect());
            frame.refresh(writes, own_writes);
        }
    };
    Effect::new(move || leptos::task::spawn_local(fetch()));
    socket::on_change(
        move |changed, topic| *changed == profile && topic == Topic::Profile,
        fetch,
    );
    let card = move |write| show_lazy(LazyPart::StagedWrite(thread.profile(), write));
    ui::keyed(move || writes.get(), approvals::key_of, card)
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
        let glyph = match status.as_str() {
            "completed" => icons::LuCircleCheck,
            "cancelled" => icons::LuCircleX,
            "in_progress" => icons::LuCircleDot,
            _ => icons::LuCircle,
        };
        view! { <li data-status=status>{ui::icon(glyph)} {content}</li> }
    };
    view! {
        <Show when=shown>
            <details class="line plan" open>
                <summary>
                    {ui::icon(icons::LuListChecks)} <span class="verb">"Plan"</span>
                    <span class="aside">
                        {move || format!("{} of {} done", done(), todos.with(Vec::len))}
                    </span>
                </summary>
                <ul>{move || todos.get().into_iter().map(item).collect_view()}</ul>
            </details>
        </Show>
    }
}

pub fn task_line(thread: Thread, task: Memo<Task>) -> AnyView {
    let stop = move || {
        thread.frame.act(api::stop_task(
            thread.profile(),
            thread.id(),
            task.get_untracked().id,
        ))
    };
    let href = move || {
        task.get()
            .conversation
            .map(|id| thread.frame.chat_href(&thread.profile(), &id))
    };
    let is_running = move || task.get().running;
    view! {
        <div class="docked task">
            {ui::icon(icons::LuBot)} <a class="cut" href=href>
                {move || task.get().goal}
            </a> <span class="aside cut">{move || task.get().progress}</span>
            <Show when=is_running>
                {ui::needs(
                    ui::Access::Chat,
                    ui::icon_button(icons::LuCircleStop, "End this task", stop),
                )}
            </Show>
        </div>
    }
    .into_any()
}

fn queued_line(thread: Thread, Queued { key, text }: Queued) -> AnyView {
    let draft = thread.draft;
    let own = key.clone();
    let discard = move || {
        let withdrawn = api::withdraw(thread.profile(), thread.id(), own.clone());
        thread.frame.act(async move {
            withdrawn.await.map(|text| {
                thread
                    .frame
                    .offer_undo("Withdrawn.".to_owned(), move || draft.put_back(&text))
            })
        });
    };
    let withdraw = move || {
        let withdrawn = api::withdraw(thread.profile(), thread.id(), key.clone());
        thread
            .frame
            .act(async move { withdrawn.await.map(|text| thread.draft.put_back(&text)) });
    };
    view! {
        <div class="docked">
            {ui::icon(icons::LuClock)} <span class="cut">{text}</span>
            <span class="aside">"Queued"</span>
            {ui::needs(
                ui::Access::Chat,
                ui::icon_button(icons::LuPencil, "Take it back to edit", withdraw),
            )} {ui::needs(ui::Access::Chat, ui::icon_button(icons::LuX, "Withdraw", discard))}
        </div>
    }
    .into_any()
}
