//! Pins, the archive, tags and projects.

use std::{collections::BTreeSet, mem, slice};

use stoa_hermes::Logged;
use stoa_model::{ConversationId, Labels, Marked, Marking, Marks, ProfileName, Result, Topic};

use crate::{
    pins,
    profile::{LockKey, Profile},
    scope::{Caller, Chat, Scope},
};

pub(crate) const MAX_LABEL_CHARS: usize = 60;

/// What came of a marking in `stoa.db`.
struct Stored {
    /// The markings that undo it.
    undo: Vec<Marked>,
    /// Those of the conversations that were pinned in Hermes.
    pinned_in_hermes: Vec<ConversationId>,
}

/// Marks all of the conversations or none, and returns the markings that undo it.
pub async fn apply(scope: &Scope<Chat>, Marked { ids, marking }: Marked) -> Result<Vec<Marked>> {
    let marking = trimmed(marking)?;
    let _lock = scope.lock(LockKey::Marks).await;
    let to_store = marking.clone();
    let stored = scope
        .blocking(move |profile| store(profile, &ids, &to_store))
        .await?;
    match (marking, &stored.undo[..]) {
        (Marking::Archive(archived), [changed]) => {
            scope
                .worker()
                .await?
                .set_archived(&changed.ids, archived)
                .await?;
        }
        (Marking::Pin(true), [_]) => pins::hand_over_new(scope).await?,
        (Marking::Pin(false), _) if !stored.pinned_in_hermes.is_empty() => {
            scope
                .admin()
                .await?
                .set_pinned(&stored.pinned_in_hermes, false)
                .await?;
        }
        _ => {}
    }
    scope.announce(Topic::Conversations);
    Ok(stored.undo)
}

/// Takes a conversation out of the archive, if it is there, because someone has written in it. The
/// turn does not wait for that.
pub(crate) fn unarchive_soon(profile: &Profile, id: &ConversationId) {
    let profile = profile.clone();
    let id = id.clone();
    tokio::spawn(async move {
        let unarchived = unarchive(&profile, id).await;
        unarchived.or_log("a conversation that was written in is still archived");
    });
}

async fn unarchive(profile: &Profile, id: ConversationId) -> Result<()> {
    let _lock = profile.lock(LockKey::Marks).await;
    let own = id.clone();
    let read = move |profile: &Profile| profile.state(|db| db.summary(own.as_str()));
    if profile.blocking(read).await?.archived {
        let worker = profile.worker().await?;
        worker.set_archived(slice::from_ref(&id), false).await?;
        profile.announce(Topic::Conversations);
    }
    Ok(())
}

/// The tags and projects that are in use in these profiles.
pub async fn labels(caller: &Caller, profiles: &[ProfileName]) -> Result<Labels> {
    let mut tags = BTreeSet::new();
    let mut projects = BTreeSet::new();
    for scope in caller.scopes(profiles).await? {
        let labels = scope.blocking(|profile| profile.store().labels()).await?;
        tags.extend(labels.tags);
        projects.extend(labels.projects);
    }
    Ok(Labels {
        tags: Vec::from_iter(tags),
        projects: Vec::from_iter(projects),
    })
}

fn store(profile: &Profile, ids: &[ConversationId], marking: &Marking) -> Result<Stored> {
    let summaries: Vec<_> =
        profile.state(|db| ids.iter().map(|id| db.summary(id.as_str())).collect())?;
    let mut changed = Vec::new();
    let mut undo = Vec::<Marked>::new();
    let mut pinned_in_hermes = Vec::new();
    for summary in summaries {
        let id = summary.lineage.id();
        if summary.marks.pinned {
            pinned_in_hermes.push(id.clone());
        }
        let mut marks = profile.store().meta(&id)?.marks;
        let reverse = match marking {
            Marking::Archive(archived) if *archived == summary.archived => continue,
            Marking::Archive(_) => Marking::Archive(summary.archived),
            Marking::Pin(true) if summary.marks.pinned => continue,
            Marking::Pin(false) if summary.marks.pinned => {
                marks.pinned = false;
                Marking::Pin(true)
            }
            _ => match change(&mut marks, marking) {
                Some(reverse) => reverse,
                None => continue,
            },
        };
        changed.push((id.clone(), marks));
        match undo.iter_mut().find(|known| known.marking == reverse) {
            Some(known) => known.ids.push(id),
            None => undo.push(Marked {
                ids: vec![id],
                marking: reverse,
            }),
        }
    }
    profile.store().set_marks(&changed)?;
    Ok(Stored {
        undo,
        pinned_in_hermes,
    })
}

/// Applies a marking to one conversation's marks. Returns its reverse, if it changed anything.
fn change(marks: &mut Marks, marking: &Marking) -> Option<Marking> {
    let before = marks.clone();
    let reverse = match marking.clone() {
        Marking::Pin(pinned) => Marking::Pin(mem::replace(&mut marks.pinned, pinned)),
        Marking::Project(project) => Marking::Project(mem::replace(&mut marks.project, project)),
        Marking::AddTag(tag) => {
            marks.tags.push(tag.clone());
            marks.tags.sort();
            marks.tags.dedup();
            Marking::RemoveTag(tag)
        }
        Marking::RemoveTag(tag) => {
            marks.tags.retain(|own| *own != tag);
            Marking::AddTag(tag)
        }
        archive @ Marking::Archive(_) => archive,
    };
    (*marks != before).then_some(reverse)
}

fn trimmed(marking: Marking) -> Result<Marking> {
    Ok(match marking {
        Marking::AddTag(tag) => Marking::AddTag(trimmed_label(&tag)?),
        Marking::Project(Some(project)) => Marking::Project(Some(trimmed_label(&project)?)),
        other => other,
    })
}

fn trimmed_label(label: &str) -> Result<String> {
    let label = label.trim();
    if label.is_empty() || label.chars().count() > MAX_LABEL_CHARS {
        return Err(errors::bad_label(MAX_LABEL_CHARS));
    }
    Ok(label.to_owned())
}

mod errors {
    stoa_model::errors! {
        Invalid bad_label(limit) = "A tag or a project needs a name of 1 to {limit} characters.";
    }
}
