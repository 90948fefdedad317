//! One conversation in the sidebar, with the tasks or runs that are under it.

use leptos::prelude::*;
use stoa_model::{ConversationRow, ListFilter, Marking};

use super::{
    api,
    marking::{self, Target},
};
use crate::{
    frame::{Frame, chat_path},
    ui::{self, icons},
};

/// What the rows of one list have in common.
#[derive(Clone, Copy)]
pub struct RowLook {
    /// `Some` while the user is selecting.
    pub selection: RwSignal<Option<Vec<Target>>>,
    pub shelf: RwSignal<ListFilter>,
    pub across: bool,
    pub groups_jobs: bool,
}

#[component]
pub fn RowView(row: Memo<ConversationRow>, look: RowLook) -> impl IntoView {
    let (frame, ConversationRow { profile, id, .. }) = (Frame::get(), row.get_untracked());
    let (path, target) = (
        chat_path(&profile, &id),
        StoredValue::new((profile.clone(), id)),
    );
    let title = move || {
        row.with(|row| {
            row.job
                .as_ref()
                .filter(|_| look.groups_jobs)
                .map_or(&row.title, |job| &job.name)
                .clone()
        })
    };
    let mark = move |marking| marking::apply(frame, vec![target.get_value()], marking);
    let flags = Memo::new(move |_| row.with(|row| (row.marks.pinned, row.archived)));
    let actions = move || {
        let (pinned, archived) = flags.get();
        let (pin, archive) = (
            if pinned { "Unpin" } else { "Pin" },
            if archived { "Unarchive" } else { "Archive" },
        );
        [
            ui::icon_button(
                if pinned {
                    icons::LuPinOff
                } else {
                    icons::LuPin
                },
                pin,
                move || mark(Marking::Pin(!pinned)),
            ),
            ui::icon_button(
                if archived {
                    icons::LuArchiveRestore
                } else {
                    icons::LuArchive
                },
                archive,
                move || mark(Marking::Archive(!archived)),
            ),
        ]
    };
    let selected = move || {
        look.selection
            .with(|all| all.iter().flatten().any(|one| *one == target.get_value()))
    };
    let select = move |_| {
        look.selection.update(|all| {
            all.iter_mut()
                .for_each(|all| ui::toggle(all, target.get_value()))
        })
    };
    view! {
        <div
            class="row tinted"
            style=ui::tint_of(frame, &profile)
            class:unread=move || row.with(|row| row.unread)
        >
            <Show when=move || look.selection.with(Option::is_some)>
                <input
                    type="checkbox"
                    aria-label=move || format!("Select {}", title())
                    prop:checked=selected
                    on:change=select
                />
            </Show>
            <a
                href=frame.href(&path)
                aria-current=move || frame.path.with(|here| (*here == path).then_some("page"))
            >
                <span class="title">
                    <span class="cut">{title}</span>
                    {move || row.with(state)}
                </span>
                <span class="about">
                    {look.across.then(|| ui::profile_chip(frame, &profile))}
                    {move || row.with(about)}
                </span>
            </a>
            <div class="actions">{actions}</div>
        </div>
        {move || {
            row.get()
                .job
                .filter(|job| look.groups_jobs && job.runs > 1)
                .map(|job| {
                    ui::button(
                        "under-toggle",
                        format!("All {} runs", job.runs),
                        move || look.shelf.set(ListFilter::Job(job.id.clone())),
                    )
                })
        }}
        <Show when=move || row.with(|row| row.subagents > 0)>
            <Subagents row look />
        </Show>
    }
}

fn state(row: &ConversationRow) -> Option<AnyView> {
    let states = [
        (row.waiting, "dot waiting", "Waiting for you"),
        (row.running, "spinner", "Running"),
        (row.unread, "dot", "Unread"),
    ];
    let (_, class, label) = states.into_iter().find(|(holds, ..)| *holds)?;
    Some(view! { <span class=class role="img" aria-label=label title=label></span> }.into_any())
}

fn about(row: &ConversationRow) -> AnyView {
    let origin = row
        .origin
        .iter()
        .filter(|origin| !origin.subagent)
        .map(|origin| format!("from {}", origin.title));
    let words: Vec<_> = origin
        .chain(row.marks.project.clone())
        .chain(row.marks.tags.iter().map(|tag| format!("#{tag}")))
        .collect();
    view! {
        <span class="source">{ui::source_name(&row.source)}</span>
        <span class="cut">{words.join(" · ")}</span>
    }
    .into_any()
}

#[component]
fn Subagents(row: Memo<ConversationRow>, look: RowLook) -> AnyView {
    let (frame, open, children) = (
        Frame::get(),
        RwSignal::new(false),
        RwSignal::new(Vec::new()),
    );
    Effect::new(move || {
        let ConversationRow {
            profile,
            id,
            subagents,
            ..
        } = row.get();
        if open.get() {
            let listed = api::list_conversations(
                profile,
                None,
                Some(subagents),
                Some(ListFilter::Subagents(id)),
            );
            frame.act(async move { listed.await.map(|listing| children.set(listing.items)) });
        }
    });
    let child = move |row| view! { <RowView row look /> }.into_any();
    view! {
        <button
            class="under-toggle"
            aria-expanded=move || open.get().to_string()
            on:click=move |_| open.update(|open| *open = !*open)
        >
            {move || ui::count(row.with(|row| row.subagents), "task")}
        </button>
        <div class="under" hidden=move || !open.get()>
            {ui::keyed(move || children.get(), |row: &ConversationRow| row.id.to_string(), child)}
        </div>
    }
    .into_any()
}
