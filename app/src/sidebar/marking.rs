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

pub type Target = (ProfileName, ConversationId);

pub fn apply(frame: Frame, targets: Vec<Target>, marking: Marking) {
    frame.act(mark(frame, targets, marking));
}

fn profiles_of(targets: &[Target]) -> Vec<ProfileName> {
    Vec::from_iter(
        targets
            .iter()
            .map(|(profile, _)| profile.clone())
            .collect::<BTreeSet<_>>(),
    )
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
    let what = ui::count(targets.len(), "conversation");
    let done = match marking {
        Marking::Pin(on) => format!("{} {what}.", if on { "Pinned" } else { "Unpinned" }),
        Marking::Archive(on) => format!("{} {what}.", if on { "Archived" } else { "Unarchived" }),
        Marking::AddTag(tag) => format!("Tagged {what} #{tag}."),
        Marking::RemoveTag(tag) => format!("Took #{tag} off {what}."),
        Marking::Project(project) => format!(
            "Moved {what} to {}.",
            project.as_deref().unwrap_or("no project")
        ),
    };
    frame.offer_undo(done, move || {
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

pub fn ask_for_tag(frame: Frame, targets: Vec<Target>) {
    frame.act(async move {
        let known = api::list_labels(profiles_of(&targets)).await?.tags;
        let add = move |tag: String| {
            mark(
                frame,
                targets.clone(),
                Marking::AddTag(tag.trim_start_matches('#').to_owned()),
            )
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
        let file = move |name: String| {
            mark(
                frame,
                targets.clone(),
                Marking::Project(Some(name).filter(|name| !name.trim().is_empty())),
            )
        };
        Dialog::new("Move to a project", "Move", file)
            .field("Project, or nothing for none", "")
            .suggestions(known)
            .open(frame);
        Ok(())
    });
}

#[component]
pub fn BulkBar(
    selection: RwSignal<Option<Vec<Target>>>,
    filtered: RwSignal<Shelved>,
) -> impl IntoView {
    let frame = Frame::get();
    let target = |row: &ConversationRow| (row.profile.clone(), row.id.clone());
    let listed =
        move || filtered.with(|filtered| [&filtered.pinned[..], &filtered.listing.items].concat());
    let chosen = Memo::new(move |_| {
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
    let actions =
        move || {
            let rows = chosen.get();
            let (pin, archive) = (
                rows.iter().any(|row| !row.marks.pinned),
                rows.iter().any(|row| !row.archived),
            );
            let tags: BTreeSet<_> = rows.iter().flat_map(|row| row.marks.tags.clone()).collect();
            let untag = |tag: String| {
                ui::menu_item(icons::LuX, format!("Remove #{tag}"), move || {
                    apply(frame, take(), Marking::RemoveTag(tag.clone()))
                })
            };
            (!rows.is_empty()).then(|| view! {
                {ui::menu_item(
                    icons::LuPin,
                    if pin { "Pin" } else { "Unpin" },
                    move || apply(frame, take(), Marking::Pin(pin)),
                )}
                {ui::menu_item(
                    icons::LuArchive,
                    if archive { "Archive" } else { "Unarchive" },
                    move || apply(frame, take(), Marking::Archive(archive)),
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
                {ui::button(
                    "button quiet",
                    "All shown",
                    move || selection.set(Some(untrack(listed).iter().map(target).collect())),
                )}
                {ui::icon_button(icons::LuX, "Cancel the selection", move || selection.set(None))}
            </header>
            {actions}
        </div>
    }
}
