//! Pinning, archiving, tagging and filing, of one conversation or many, with undo.

use std::collections::BTreeSet;

use stoa_model::{ConversationId, Marked, Marking, ProfileName};

use super::api;
use crate::{
    api::Answer,
    frame::Frame,
    ui::{self, Dialog},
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
