//! The bar that marks all the selected conversations at once.

use std::collections::BTreeSet;

use leptos::prelude::*;
use stoa_model::{ConversationRow, Marking};

use super::{
    api::Shelved,
    marking::{Target, apply, ask_for_project, ask_for_tag},
};
use crate::{
    frame::Frame,
    i18n::t,
    ui::{self, icons},
};

/// A list, and the rows that are selected in it.
#[derive(Clone, Copy)]
pub struct Selecting {
    pub selection: RwSignal<Option<Vec<Target>>>,
    pub contents: RwSignal<Shelved>,
}

/// Shows the bar, whose code is fetched only when it is needed.
pub type ShowBulkBar = fn(Selecting) -> AnyView;

#[component]
pub fn BulkBar(selecting: Selecting) -> impl IntoView {
    let Selecting {
        selection,
        contents,
    } = selecting;
    let frame = Frame::get();
    let target = |row: &ConversationRow| (row.profile.clone(), row.id.clone());
    let listed =
        move || contents.with(|contents| [&contents.pinned[..], &contents.listing.items].concat());
    let chosen = Memo::new(move |_| {
        // A pinned row may be listed twice. Taking each match out of `wanted` counts it once.
        let mut wanted = selection.get().unwrap_or_default();
        listed()
            .into_iter()
            .filter(|row| wanted.extract_if(.., |one| *one == target(row)).count() > 0)
            .collect::<Vec<_>>()
    });
    let take = move || {
        let targets = chosen.get_untracked().iter().map(target).collect();
        selection.set(None);
        targets
    };
    let select_all = move || selection.set(Some(untrack(listed).iter().map(target).collect()));
    let actions = move || {
        let rows = chosen.get();
        if rows.is_empty() {
            return None;
        }
        let pin = rows.iter().any(|row| !row.marks.pinned);
        let pin_label = if pin { t!("Pin" as verb) } else { t!("Unpin") };
        let archive = rows.iter().any(|row| !row.archived);
        let archive_label = if archive {
            t!("Archive" as verb)
        } else {
            t!("Unarchive")
        };
        let tags: BTreeSet<_> = rows.iter().flat_map(|row| row.marks.tags.clone()).collect();
        let mark = move |marking| apply(frame, take(), marking);
        let untag = |tag: String| {
            let label = t!("Remove #{tag}", tag);
            ui::menu_item(icons::LuX, label, move || {
                mark(Marking::RemoveTag(tag.clone()))
            })
        };
        Some(view! {
            {ui::menu_item(icons::LuPin, pin_label, move || mark(Marking::Pin(pin)))}
            {ui::menu_item(
                icons::LuArchive,
                archive_label,
                move || mark(Marking::Archive(archive)),
            )}
            {ui::menu_item(icons::LuTag, t!("Tag" as verb), move || ask_for_tag(frame, take()))}
            {ui::menu_item(icons::LuFolder, t!("Project"), move || ask_for_project(frame, take()))}
            {tags.into_iter().map(untag).collect_view()}
        })
    };
    view! {
        <div class="bulk" role="group" aria-label=t!("Selection")>
            <header>
                <strong>
                    {move || {
                        t!("{count} selected" | "{count} selected", count = chosen.with(Vec::len))
                    }}
                </strong>
                {ui::button("button quiet", t!("All shown"), select_all)}
                {ui::icon_button(
                    icons::LuX,
                    t!("Cancel the selection"),
                    move || selection.set(None),
                )}
            </header>
            {actions}
        </div>
    }
}
