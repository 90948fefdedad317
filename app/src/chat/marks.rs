//! Whether the open conversation is pinned, tagged or archived, and the menu items that change it.

use leptos::prelude::*;
use stoa_model::{ConversationRow, ListFilter, Marking, Topic};

use super::Thread;
use crate::{
    i18n::t,
    sidebar::{api::list_conversations, marking},
    socket,
    ui::{self, icons},
};

#[derive(Clone, Default, PartialEq)]
struct State {
    pinned: bool,
    archived: bool,
    tags: Vec<String>,
}

impl From<ConversationRow> for State {
    fn from(row: ConversationRow) -> Self {
        Self {
            pinned: row.marks.pinned,
            archived: row.archived,
            tags: row.marks.tags,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Marks {
    thread: Thread,
    state: RwSignal<State>,
}

impl Marks {
    /// Fetches them, and again whenever the profile's list changes.
    pub fn of(thread: Thread) -> Self {
        let state = RwSignal::default();
        let profile = thread.profile();
        let id = thread.id();
        let fetch = move || {
            let filter = ListFilter::Conversation(id.clone());
            let listed = list_conversations(profile.clone(), None, None, Some(filter));
            async move {
                let row = listed.await.map(|mut listing| listing.items.pop());
                let fresh = row.map(|row| row.map(State::from).unwrap_or_default());
                thread.frame.refresh(state, fresh);
            }
        };
        let profile = thread.profile();
        socket::now_and_on_change(
            move |changed, topic| *changed == profile && topic == Topic::Conversations,
            fetch,
        );
        Self { thread, state }
    }

    /// Says that the conversation is archived, since the sidebar then does not list it.
    pub fn archived_chip(self) -> AnyView {
        let chip = || view! { <span class="chip">{t!("Archived" as state)}</span> };
        (move || self.state.with(|state| state.archived).then(chip)).into_any()
    }

    pub fn menu_items(self) -> AnyView {
        (move || self.items_for(self.state.get())).into_any()
    }

    fn items_for(self, state: State) -> Vec<AnyView> {
        let thread = self.thread;
        let frame = thread.frame;
        let own = move || vec![(thread.profile(), thread.id())];
        let item = |glyph, label: &str, change: Marking| {
            ui::menu_item(glyph, label, move || {
                marking::apply(frame, own(), change.clone())
            })
        };
        let mut items = Vec::new();
        items.push(if state.pinned {
            item(icons::LuPinOff, t!("Unpin"), Marking::Pin(false))
        } else {
            item(icons::LuPin, t!("Pin" as verb), Marking::Pin(true))
        });
        let add_tag = move || marking::ask_for_tag(frame, own());
        items.push(ui::menu_item(icons::LuTag, t!("Add a tag"), add_tag));
        for tag in state.tags {
            let label = t!("Remove #{tag}", tag);
            items.push(item(icons::LuX, &label, Marking::RemoveTag(tag)));
        }
        let file = move || marking::ask_for_project(frame, own());
        items.push(ui::menu_item(
            icons::LuFolder,
            t!("Move to a project"),
            file,
        ));
        items.push(if state.archived {
            item(
                icons::LuArchiveRestore,
                t!("Unarchive"),
                Marking::Archive(false),
            )
        } else {
            item(
                icons::LuArchive,
                t!("Archive" as verb),
                Marking::Archive(true),
            )
        });
        items
    }
}
