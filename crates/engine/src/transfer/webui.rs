//! Brings hermes-webui's sessions over.

use std::path::{Path, PathBuf};

use stoa_hermes::{
    Logged,
    import::webui::{self, WebuiSession},
    state::Summary,
};
use stoa_model::{ConversationId, ErrorCode, Marked, Marking, ProfileName, Result, Submitted};

use crate::{
    accounts::Owner,
    blocking, conversation,
    idempotency::Keyed,
    marks,
    profile::Profile,
    scope::{Chat, Own, Scope},
};

/// Whether an import writes anything.
#[derive(Clone, Copy, PartialEq)]
pub enum Run {
    Dry,
    Real,
}

/// What came of one of hermes-webui's files.
#[derive(Debug, PartialEq)]
pub enum WebuiOutcome {
    Imported(ProfileName),
    /// Hermes had its messages already.
    Present(ProfileName),
    Skipped(String),
}

pub struct WebuiProgress {
    pub done: usize,
    pub total: usize,
    pub file: PathBuf,
    pub outcome: WebuiOutcome,
}

/// Brings each of hermes-webui's sessions into the profile that it names. Reports on every file.
pub async fn import_webui(
    owner: &Owner,
    state_dir: &Path,
    run: Run,
    mut report: impl FnMut(WebuiProgress),
) -> Result<()> {
    let state_dir = state_dir.to_owned();
    let state = blocking(move || webui::read(&state_dir)).await?;
    let total = state.sessions.len() + state.skipped.len();
    let mut done = 0;
    let mut report_file = |file: PathBuf, outcome| {
        done += 1;
        report(WebuiProgress {
            done,
            total,
            file,
            outcome,
        });
    };
    for found in state.sessions {
        let imported = import_webui_session(owner, &found, run).await;
        let outcome = imported.unwrap_or_else(|error| WebuiOutcome::Skipped(error.message));
        report_file(found.file, outcome);
    }
    for (file, cause) in state.skipped {
        report_file(file, WebuiOutcome::Skipped(cause));
    }
    Ok(())
}

async fn import_webui_session(
    owner: &Owner,
    found: &WebuiSession,
    run: Run,
) -> Result<WebuiOutcome> {
    let scope = owner.scope::<Own>(&found.profile).await?;
    let id = found.session.id();
    let stored = stored_summary(&scope, id.clone()).await?;
    let outcome = match stored {
        Some(_) => WebuiOutcome::Present(scope.name().clone()),
        None => WebuiOutcome::Imported(scope.name().clone()),
    };
    let key = format!("hermes-webui {id}");
    // What the user has changed in Stoa since an earlier run stays changed.
    let imported_before = stored.is_some() && has_receipt(&scope, key.clone()).await?;
    if run == Run::Dry || imported_before {
        return Ok(outcome);
    }
    let worker = scope.worker().await?;
    match (&stored, &found.title) {
        (None, _) => {
            worker.import(&found.session).await?;
        }
        (Some(stored), Some(title)) => {
            // Titles are unique in Hermes alone, so this one may be taken.
            let renamed = worker.rename(stored.lineage.tip(), title).await;
            renamed.or_log("a conversation keeps the title that Hermes has for it");
        }
        (Some(_), None) => {}
    }
    for marking in markings_of(found) {
        marks::apply(
            &scope,
            Marked {
                ids: vec![id.clone()],
                marking,
            },
        )
        .await?;
    }
    mark_read(&scope, &id).await?;
    let receipt = Keyed::new(key, &[])?.receipt(&Submitted::default());
    scope
        .blocking(move |profile| profile.store().add_receipt(&receipt))
        .await?;
    Ok(outcome)
}

async fn stored_summary(profile: &Profile, id: ConversationId) -> Result<Option<Summary>> {
    let summary = profile.blocking(move |profile| profile.state(|db| db.summary(id.as_str())));
    match summary.await {
        Ok(summary) => Ok(Some(summary)),
        Err(error) if error.code == ErrorCode::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}

async fn has_receipt(profile: &Profile, key: String) -> Result<bool> {
    let receipt = profile
        .blocking(move |profile| profile.store().receipt(&key))
        .await?;
    Ok(receipt.is_some())
}

fn markings_of(session: &WebuiSession) -> Vec<Marking> {
    let mut markings = Vec::new();
    if session.pinned {
        markings.push(Marking::Pin(true));
    }
    if session.archived {
        markings.push(Marking::Archive(true));
    }
    if let Some(project) = &session.project {
        let name = project.chars().take(marks::MAX_LABEL_CHARS).collect();
        markings.push(Marking::Project(Some(name)));
    }
    markings
}

async fn mark_read(scope: &Scope<Chat>, id: &ConversationId) -> Result<()> {
    conversation::open(scope, id).await?.mark_read().await
}
