//! Pins, the archive, tags and projects.

use std::collections::BTreeSet;

use stoa_model::{
    ConversationId, Error, Labels, Marked, Marking, Marks, ProfileName, Result, Topic,
};

use crate::{Caller, Scope};

pub(crate) const LONGEST_LABEL: usize = 60;

impl Scope {
    /// Marks all of them or none, and returns the markings that undo it.
    pub async fn mark(&self, Marked { ids, marking }: Marked) -> Result<Vec<Marked>> {
        let marking = trimmed(marking)?;
        let _one_at_a_time = self.exclusively("marks".to_owned()).await;
        let applied = marking.clone();
        let (undo, pinned_in_hermes) = self
            .blocking(move |scope| scope.mark_in_store(&ids, &applied))
            .await?;
        match (marking, &undo[..]) {
            (Marking::Archive(archived), [changed]) => {
                self.worker()
                    .await?
                    .set_archived(&changed.ids, archived)
                    .await?
            }
            (Marking::Pin(true), [_])
                if self
                    .blocking(|scope| scope.state(|db| Ok(db.keeps_pins())))
                    .await? =>
            {
                self.announce(Topic::Conversations);
                self.hand_over_pins().await;
            }
            (Marking::Pin(false), _) if !pinned_in_hermes.is_empty() => {
                self.admin()
                    .await?
                    .set_pinned(&pinned_in_hermes, false)
                    .await?;
            }
            _ => {}
        }
        self.announce(Topic::Conversations);
        Ok(undo)
    }

    /// Returns the markings that undo it, and those of the conversations that are pinned in Hermes.
    fn mark_in_store(
        &self,
        ids: &[ConversationId],
        marking: &Marking,
    ) -> Result<(Vec<Marked>, Vec<ConversationId>)> {
        let summaries = self.state(|db| {
            ids.iter()
                .map(|id| db.summary(id.as_str()))
                .collect::<Result<Vec<_>, _>>()
        })?;
        let (mut changed, mut undo) = (Vec::new(), Vec::<Marked>::new());
        let in_hermes = summaries.iter().filter(|summary| summary.marks.pinned);
        let pinned_in_hermes = in_hermes.map(|summary| summary.lineage.id()).collect();
        for summary in summaries {
            let id = summary.lineage.id();
            let mut marks = self.store().meta(&id)?.marks;
            let reverse = match marking {
                Marking::Archive(archived) => {
                    (*archived != summary.archived).then_some(Marking::Archive(summary.archived))
                }
                Marking::Pin(pinned) if summary.marks.pinned => {
                    marks.pinned = false;
                    (!pinned).then_some(Marking::Pin(true))
                }
                _ => apply(&mut marks, marking),
            };
            let Some(reverse) = reverse else { continue };
            changed.push((id.clone(), marks));
            match undo.iter_mut().find(|known| known.marking == reverse) {
                Some(known) => known.ids.push(id),
                None => undo.push(Marked {
                    ids: vec![id],
                    marking: reverse,
                }),
            }
        }
        self.store().set_marks(&changed)?;
        Ok((undo, pinned_in_hermes))
    }
}

impl Caller {
    pub async fn labels(&self, profiles: &[ProfileName]) -> Result<Labels> {
        let (mut tags, mut projects) = (BTreeSet::new(), BTreeSet::new());
        for scope in self.scopes(profiles).await? {
            let own = scope.blocking(|scope| scope.store().labels()).await?;
            tags.extend(own.tags);
            projects.extend(own.projects);
        }
        Ok(Labels {
            tags: Vec::from_iter(tags),
            projects: Vec::from_iter(projects),
        })
    }
}

/// Returns its reverse, if it changed anything.
fn apply(marks: &mut Marks, marking: &Marking) -> Option<Marking> {
    let before = marks.clone();
    let reverse = match marking.clone() {
        Marking::Pin(pinned) => Marking::Pin(std::mem::replace(&mut marks.pinned, pinned)),
        Marking::Project(project) => {
            Marking::Project(std::mem::replace(&mut marks.project, project))
        }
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
    let label = |label: String| match label.trim().chars().count() {
        1..=LONGEST_LABEL => Ok(label.trim().to_owned()),
        _ => Err(Error::invalid(format!(
            "A tag or a project needs a name of 1 to {LONGEST_LABEL} characters."
        ))),
    };
    Ok(match marking {
        Marking::AddTag(tag) => Marking::AddTag(label(tag)?),
        Marking::Project(Some(project)) => Marking::Project(Some(label(project)?)),
        other => other,
    })
}
