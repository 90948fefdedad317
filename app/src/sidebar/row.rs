//! One conversation in the sidebar, with the tasks or runs that are under it.

use leptos::prelude::*;
use stoa_model::{ConversationRow, ListFilter, Marking};

use super::{
    api,
    marking::{self, Target},
};
use crate::{
    frame::{Frame, chat_path},
    i18n::t,
    ui::{self, icons},
};

/// What the rows of one list have in common.
#[derive(Clone, Copy)]
pub struct RowOptions {
    /// The selected rows. It is `Some` while the user is selecting.
    pub selection: RwSignal<Option<Vec<Target>>>,
    pub filter: RwSignal<ListFilter>,
    /// Whether the list spans profiles, so that each row names its own.
    pub across: bool,
    /// Whether one row stands for all the runs of a job.
    pub groups_jobs: bool,
}

#[component]
pub fn RowView(row: Memo<ConversationRow>, options: RowOptions) -> impl IntoView {
    let frame = Frame::get();
    let ConversationRow { profile, id, .. } = row.get_untracked();
    let path = chat_path(&profile, &id);
    let target = StoredValue::new((profile.clone(), id));
    let title = move || {
        row.with(|row| match &row.job {
            Some(job) if options.groups_jobs => job.name.clone(),
            _ => row.title.clone(),
        })
    };
    let mark = move |marking| marking::apply(frame, vec![target.get_value()], marking);
    let flags = Memo::new(move |_| row.with(|row| (row.marks.pinned, row.archived)));
    let actions = move || {
        let (pinned, archived) = flags.get();
        let toggle_pin = move || mark(Marking::Pin(!pinned));
        let toggle_archive = move || mark(Marking::Archive(!archived));
        let pin = if pinned {
            ui::icon_button(icons::LuPinOff, t!("Unpin"), toggle_pin)
        } else {
            ui::icon_button(icons::LuPin, t!("Pin" as verb), toggle_pin)
        };
        let archive = if archived {
            ui::icon_button(icons::LuArchiveRestore, t!("Unarchive"), toggle_archive)
        } else {
            ui::icon_button(icons::LuArchive, t!("Archive" as verb), toggle_archive)
        };
        [pin, archive]
    };
    let selected = move || {
        options
            .selection
            .with(|all| all.iter().flatten().any(|one| *one == target.get_value()))
    };
    let select = move |_| {
        options.selection.update(|all| {
            if let Some(all) = all {
                ui::toggle(all, target.get_value());
            }
        });
    };
    let all_runs = move || {
        let job = row.get().job?;
        if !options.groups_jobs || job.runs <= 1 {
            return None;
        }
        let label = t!("All {count} run" | "All {count} runs", count = job.runs);
        let show_runs = move || options.filter.set(ListFilter::Job(job.id.clone()));
        Some(ui::button("under-toggle", label, show_runs))
    };
    view! {
        <div
            class="row tinted"
            style=ui::tint_of(frame, &profile)
            class:unread=move || row.with(|row| row.unread)
        >
            <ui::Show when=move || options.selection.with(Option::is_some)>
                <input
                    type="checkbox"
                    aria-label=move || t!("Select {title}", title = title())
                    prop:checked=selected
                    on:change=select
                />
            </ui::Show>
            <a
                href=frame.href(&path)
                aria-current=move || frame.path.with(|here| (*here == path).then_some("page"))
            >
                <span class="title">
                    <span class="cut" dir="auto">
                        {title}
                    </span>
                    {move || row.with(state)}
                </span>
                <span class="about">
                    {options.across.then(|| ui::profile_chip(frame, &profile))}
                    {move || row.with(about)}
                </span>
            </a>
            <div class="actions">{actions}</div>
        </div>
        {all_runs}
        <ui::Show when=move || row.with(|row| row.subagents > 0)>
            <Subagents row options />
        </ui::Show>
    }
}

/// The dot or spinner beside a row's title, for the most pressing of its states.
fn state(row: &ConversationRow) -> Option<AnyView> {
    let (class, label) = if row.waiting {
        ("dot waiting", t!("Waiting for you"))
    } else if row.running {
        ("spinner", t!("Running"))
    } else if row.failed {
        ("dot failed-turn", t!("Failed"))
    } else if row.unread {
        ("dot", t!("Unread"))
    } else {
        return None;
    };
    Some(view! { <span class=class role="img" aria-label=label title=label></span> }.into_any())
}

/// The line under a row's title: its source unless that is the web, its origin, project and tags.
fn about(row: &ConversationRow) -> Option<AnyView> {
    let mut words = Vec::new();
    if row.source != "webui" {
        words.push(ui::source_name(&row.source));
    }
    if let Some(origin) = &row.origin
        && !origin.subagent
    {
        words.push(t!("from {title}", title = origin.title));
    }
    if let Some(project) = &row.marks.project {
        words.push(project.clone());
    }
    for tag in &row.marks.tags {
        words.push(t!("#{tag}", tag));
    }
    if words.is_empty() {
        return None;
    }
    Some(view! { <span class="cut">{words.join(" · ")}</span> }.into_any())
}

/// The tasks that a conversation delegated. They are fetched when the user unfolds them.
#[component]
fn Subagents(row: Memo<ConversationRow>, options: RowOptions) -> AnyView {
    let frame = Frame::get();
    let open = RwSignal::new(false);
    let children = RwSignal::new(Vec::new());
    Effect::new(move || {
        let row = row.get();
        if !open.get() {
            return;
        }
        let filter = ListFilter::Subagents(row.id);
        let listed = api::list_conversations(row.profile, None, Some(row.subagents), Some(filter));
        frame.act(async move {
            children.set(listed.await?.items);
            Ok(())
        });
    });
    let child = move |row| view! { <RowView row options /> }.into_any();
    view! {
        <button
            class="under-toggle"
            aria-expanded=move || open.get().to_string()
            on:click=move |_| open.update(|open| *open = !*open)
        >
            {move || t!("{count} task" | "{count} tasks", count = row.with(|row| row.subagents))}
        </button>
        <div class="under" hidden=move || !open.get()>
            {ui::keyed(move || children.get(), |row: &ConversationRow| row.id.to_string(), child)}
        </div>
    }
    .into_any()
}
