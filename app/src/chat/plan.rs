//! The agent's to-do list, above the composer.

use leptos::prelude::*;
use stoa_model::{Todo, TodoStatus};

use super::Thread;
use crate::{
    i18n::{self, t},
    ui::{self, icons},
};

pub fn plan(thread: Thread) -> AnyView {
    let todos = Memo::new(move |_| thread.activity.with(|activity| activity.todos.clone()));
    let done = move || todos.with(|todos| todos.iter().filter(|todo| todo.is_over()).count());
    let progress = move || {
        t!(
            "{done} of {count} done" | "{done} of {count} done",
            count = todos.with(Vec::len),
            done = i18n::number(done())
        )
    };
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
        <details class="line plan" open>
            <summary>
                {ui::icon(icons::LuListChecks)} <span class="verb">{t!("Plan" as noun)}</span>
                <span class="aside">{progress}</span>
            </summary>
            <ul>{move || todos.get().into_iter().map(item).collect_view()}</ul>
        </details>
    }
    .into_any()
}
