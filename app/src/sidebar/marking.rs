//! Pinning, archiving, tagging and filing, of one conversation or many, with undo.

use std::collections::BTreeSet;

use stoa_model::{ConversationId, Marked, Marking, ProfileName};

use super::api;
use crate::{api::Answer, frame::Frame, i18n::t, ui::Dialog};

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
    match marking {
        Marking::Pin(true) => t!(
            "Pinned {count} conversation." | "Pinned {count} conversations.",
            count
        ),
        Marking::Pin(false) => t!(
            "Unpinned {count} conversation." | "Unpinned {count} conversations.",
            count
        ),
        Marking::Archive(true) => t!(
            "Archived {count} conversation." | "Archived {count} conversations.",
            count
        ),
        Marking::Archive(false) => t!(
            "Unarchived {count} conversation." | "Unarchived {count} conversations.",
            count
        ),
        Marking::AddTag(tag) => t!(
            "Tagged {count} conversation #{tag}." | "Tagged {count} conversations #{tag}.",
            count,
            tag
        ),
        Marking::RemoveTag(tag) => t!(
            "Took #{tag} off {count} conversation." | "Took #{tag} off {count} conversations.",
            count,
            tag
        ),
        Marking::Project(Some(project)) => t!(
            "Moved {count} conversation to {project}."
                | "Moved {count} conversations to {project}.",
            count,
            project
        ),
        Marking::Project(None) => t!(
            "Moved {count} conversation to no project."
                | "Moved {count} conversations to no project.",
            count
        ),
    }
}

pub fn ask_for_tag(frame: Frame, targets: Vec<Target>) {
    frame.act(async move {
        let known = api::list_labels(profiles_of(&targets)).await?.tags;
        let add = move |tag: String| {
            let tag = tag.trim_start_matches('#').to_owned();
            mark(frame, targets.clone(), Marking::AddTag(tag))
        };
        Dialog::new(t!("Add a tag"), t!("Add"), add)
            .field(t!("Tag" as noun), "")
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
        Dialog::new(t!("Move to a project"), t!("Move"), move_to)
            .field(t!("Project, or nothing for none"), "")
            .suggestions(known)
            .open(frame);
        Ok(())
    });
}
