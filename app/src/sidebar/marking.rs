//! Pinning, archiving, tagging and filing, of one conversation or many, with undo.

use std::collections::BTreeSet;

use leptos::prelude::*;
use stoa_model::{ConversationId, ConversationRow, Marked, Marking, ProfileName};

use super::api::{self, Shelved};
use crate::{
    api::Answer,
    frame::Frame,
    ui::{self, Dialog, icons},
};

/// A conversation to mark, with its profile.
pub type Target = (ProfileName, ConversationId);

/// Marks the conversations, and offers to undo it.
pub fn apply(frame: Frame, targets: Vec<Target>, marking: Marking) {
    frame.act(mark(frame, targets, marking));
}

fn profiles_of(targets: &[Target]) -> Vec<ProfileName> {
    let profiles: BTreeSet<_> = targets.iter().map(|(profile, _)| profile.clone()).collect();
    Vec::from_iter(profiles)
}

async fn mark(frame: Frame, targets: Vec<Target>, marking: Marking) -> Answer<()> {
    let mut reverse = Vec::new();
    for profile in profiles_of(&targets) {
        let ids = targets
            .iter()
            .filter(|(own, _)| *own == profile)
            .map(|(_, id)| id.clone())
            .collect();
        let undoing = api::mark(profile.clone(), ids, marking.clone()).await?;
        reverse.extend(undoing.into_iter().map(|marked| (profile.clone(), marked)));
    }
    frame.offer_undo(describe(marking, targets.len()), move || {
        let reverse = reverse.clone();
        frame.act(async move {
            for (profile, Marked { ids, marking }) in reverse {
                api::mark(profile, ids, marking).await?;
            }
            Ok(())
        });
    });
    Ok(())
}

/// Says what a marking did to `count` conversations.
fn describe(marking: Marking, count: usize) -> String {
    let what = ui::count(count, "conversation");
    match marking {
        Marking::Pin(true) => format!("Pinned {what}."),
        Marking::Pin(false) => format!("Unpinned {what}."),
        Marking::Archive(true) => format!("Archived {what}."),
        Marking::Archive(false) => format!("Unarchived {what}."),
        Marking::AddTag(tag) => format!("Tagged {what} #{tag}."),
        Marking::RemoveTag(tag) => format!("Took #{tag} off {what}."),
        Marking::Project(project) => {
            let project = project.as_deref().unwrap_or("no project");
            format!("Moved {what} to {project}.")
        }
    }
}

pub fn ask_for_tag(frame: Frame, targets: Vec<Target>) {
    frame.act(async move {
        let known = api::list_labels(profiles_of(&targets)).await?.tags;
        let add = move |tag: String| {
            let tag = tag.trim_start_matches('#').to_owned();
            mark(frame, targets.clone(), Marking::AddTag(tag))
        };
        Dialog::new("Add a tag", "Add", add)
            .field("Tag", "")
            .suggestions(known)
            .open(frame);
        Ok(())
    });
}

pub fn ask_for_project(frame: Frame, targets: Vec<Target>) {
    frame.act(async move {
        let known = api::list_labels(profiles_of(&targets)).await?.projects;
        let move_to = move |name: String| {
            let project = if name.trim().is_empty() {
                None
            } else {
                Some(name)
            };
            mark(frame, targets.clone(), Marking::Project(project))
        };
        Dialog::new("Move to a project", "Move", move_to)
            .field("Project, or nothing for none", "")
            .suggestions(known)
            .open(frame);
        Ok(())
    });
}

/// The bar that marks all the selected conversations at once.
#[component]
pub fn BulkBar(
    selection: RwSignal<Option<Vec<Target>>>,
    contents: RwSignal<Shelved>,
) -> impl IntoView {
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
        let pin_label = if pin { "Pin" } else { "Unpin" };
        let archive = rows.iter().any(|row| !row.archived);
        let archive_label = if archive { "Archive" } else { "Unarchive" };
        let tags: BTreeSet<_> = rows.iter().flat_map(|row| row.marks.tags.clone()).collect();
        let mark = move |marking| apply(frame, take(), marking);
        let untag = |tag: String| {
            let label = format!("Remove #{tag}");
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
            {ui::menu_item(icons::LuTag, "Tag", move || ask_for_tag(frame, take()))}
            {ui::menu_item(icons::LuFolder, "Project", move || ask_for_project(frame, take()))}
            {tags.into_iter().map(untag).collect_view()}
        })
    };
    view! {
        <div class="bulk" role="group" aria-label="Selection">
            <header>
                <strong>{move || format!("{} selected", chosen.with(Vec::len))}</strong>
                {ui::button("button quiet", "All shown", select_all)}
                {ui::icon_button(icons::LuX, "Cancel the selection", move || selection.set(None))}
            </header>
            {actions}
        </div>
    }
}
