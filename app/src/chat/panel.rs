//! The side panel: a conversation's status, what fills its context, and its tasks.

use leptos::{prelude::*, task::spawn_local};
use stoa_model::{ContextBreakdown, ConversationId, ProfileName, Status, Task};

use super::{Thread, api, dock::task_line, header, message::facts_list};
use crate::{
    api::Answer,
    ui::{self, icons},
};

#[component]
pub fn Panel(thread: Thread, open: RwSignal<bool>) -> impl IntoView {
    view! {
        <aside class="panel" aria-label="Details">
            <header class="top-bar">
                <h2>"Details"</h2>
                {ui::icon_button(icons::LuX, "Close the panel", move || open.set(false))}
            </header>
            <div class="sections">
                <section><h3>"Status"</h3> {current(thread, api::status, status)}</section>
                <section>
                    <h3>"Context"</h3>
                    {current(thread, api::read_context, context)}
                    {ui::button("button", "Compress now", move || header::compress(thread))}
                </section>
                <section>
                    <h3>"Tasks"</h3>
                    {current(thread, api::list_tasks, tasks)}
                    {ui::button("button", "Start a background task", move || header::start_task(thread))}
                </section>
            </div>
        </aside>
    }
}

/// Fetched when the panel opens, and again whenever something was stored or a task changed.
fn current<Value: Clone + Send + Sync + 'static, Fetch: Future<Output = Answer<Value>> + 'static>(
    thread: Thread,
    fetch: fn(ProfileName, ConversationId) -> Fetch,
    show: fn(Thread, Value) -> AnyView,
) -> AnyView {
    let value = RwSignal::new(None);
    let tasks = Memo::new(move |_| {
        thread.activity.with(|activity| activity.tasks.iter().map(|task| task.running).collect::<Vec<_>>())
    });
    Effect::new(move || {
        thread.stored.track();
        tasks.track();
        let fetched = fetch(thread.profile(), thread.id());
        spawn_local(async move { value.set(Some(fetched.await)) });
    });
    (move || match value.get() {
        None => ui::spinner(),
        Some(Ok(value)) => show(thread, value),
        Some(Err(failure)) => ui::problem(Signal::stored(Some(failure.message.clone()))),
    })
    .into_any()
}

fn status(thread: Thread, status: Status) -> AnyView {
    let clock = thread.frame.clock.get();
    let [input, output] = [status.input_tokens, status.output_tokens].map(ui::short_number);
    facts_list(vec![
        ("Source", ui::source_name(&status.source)),
        ("Created", clock.moment(status.created_at)),
        ("Updated", clock.moment(status.updated_at)),
        ("Model", status.model),
        ("Tokens", format!("{input} in, {output} out")),
        ("Directory", status.cwd),
        ("Home", status.home),
        ("Sessions", status.sessions.join(", ")),
    ])
}

fn context(_: Thread, ContextBreakdown { used, limit, parts }: ContextBreakdown) -> AnyView {
    let total = parts.iter().map(|part| part.tokens).sum::<u64>().max(limit).max(1);
    let shade = |index: usize| format!("--shade: {}", index * 47);
    let segments = parts.iter().enumerate().map(|(index, part)| {
        view! { <span style=format!("{}; width: calc({}% / 100)", shade(index), part.tokens * 10_000 / total)></span> }
    });
    let legend = parts.iter().enumerate().map(|(index, part)| {
        view! { <li style=shade(index)>{part.label.clone()} <span class="aside">{ui::short_number(part.tokens)}</span></li> }
    });
    let summary = format!("{} of {} tokens", ui::short_number(used), ui::short_number(limit));
    view! {
        <p>{summary.clone()}</p>
        <div class="context-bar" role="img" aria-label=summary>{segments.collect_view()}</div>
        <ul class="legend">{legend.collect_view()}</ul>
    }
    .into_any()
}

fn tasks(thread: Thread, tasks: Vec<Task>) -> AnyView {
    if tasks.is_empty() {
        return view! { <p class="muted">"No subagent or background task has run here."</p> }.into_any();
    }
    ui::keyed(move || tasks.clone(), |task| task.id.clone(), move |task| task_line(thread, task))
}
