//! Imports a file of conversations.

use std::sync::Arc;

use stoa_hermes::import::{Entry, Export};
use stoa_i18n::phrase;
use stoa_model::{ImportReport, Result, Topic};

use super::own_data::OwnData;
use crate::{
    blocking,
    incoming::{self, Incoming},
    pins,
    profile::{LockKey, Profile},
    scope::{Manage, Scope},
};

/// Imports the sessions of an export. One that the profile has already is left as it is.
pub async fn import(scope: &Scope<Manage>, file: impl Incoming) -> Result<ImportReport> {
    let received = incoming::receive(&scope.engine, file).await?;
    let source = received.path();
    let text = received.beside("text");
    let export = blocking(move || stoa_hermes::import::read(&source, &text)).await?;
    let _lock = scope.lock(LockKey::Import).await;
    let report = import_each(scope, Arc::new(export)).await;
    pins::hand_over(scope).await;
    scope.announce(Topic::Conversations);
    report
}

async fn import_each(profile: &Profile, export: Arc<Export>) -> Result<ImportReport> {
    let worker = profile.worker().await?;
    let mut report = ImportReport {
        skipped: export.skipped.clone(),
        ..ImportReport::default()
    };
    for (index, entry) in export.sessions.iter().enumerate() {
        let failure = match worker.import_entry(&export, entry).await {
            Ok(true) => {
                report.imported += 1;
                let export = export.clone();
                let finish = move |profile: &Profile| {
                    store_own_data(profile, &export, &export.sessions[index])
                };
                profile.blocking(finish).await.err()
            }
            Ok(false) => {
                report.present += 1;
                None
            }
            Err(error) if !worker.is_alive() => return Err(error),
            Err(error) => Some(error),
        };
        if let Some(error) = failure {
            let id = &entry.id;
            report
                .skipped
                .push(phrase!("Session {id}: {cause}", id, cause = error));
        }
    }
    Ok(report)
}

/// Marks a session that has just been imported as read, and gives it its pin, tags and notes.
fn store_own_data(profile: &Profile, export: &Export, entry: &Entry) -> Result<()> {
    let lineage = profile.state(|db| db.summary(entry.id.as_str()))?.lineage;
    profile.store().mark_read(&lineage.id(), lineage.last_row)?;
    let mut own_data: OwnData = export.own_data(entry)?.unwrap_or_default();
    own_data.pinned |= entry.pinned;
    own_data.store(profile, &lineage)
}
