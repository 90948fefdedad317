//! Export and import.

use std::path::{Path, PathBuf};

use futures::{Stream, StreamExt, stream};
use stoa_hermes::import::{self, webui};
use stoa_model::{
    Access, ConversationId, ErrorCode, ImportReport, Marked, Marking, ProfileName, Result, Topic,
};

use crate::{Owner, Scope, blocking};

#[derive(Clone, Copy, PartialEq)]
pub enum Run {
    Dry,
    Real,
}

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

impl Scope {
    /// One line of JSON.
    pub async fn export_json(&self, id: ConversationId) -> Result<String> {
        self.blocking(move |scope| {
            scope.state(|db| Ok(format!("{}\n", db.export(&db.summary(id.as_str())?)?)))
        })
        .await
    }

    /// A line for each conversation, read as it is sent.
    pub async fn export_all(self) -> Result<impl Stream<Item = Result<String>> + use<>> {
        let ids = self
            .blocking(|scope| scope.state(|db| Ok(db.all_ids())))
            .await?;
        Ok(stream::iter(ids).then(move |id| {
            let scope = self.clone();
            async move {
                scope.export_json(id).await.or_else(|error| {
                    if error.code == ErrorCode::NotFound {
                        Ok(String::new())
                    } else {
                        Err(error)
                    }
                })
            }
        }))
    }

    /// A session that the profile has already is left as it is.
    pub async fn import(&self, bytes: impl AsRef<[u8]> + Send + 'static) -> Result<ImportReport> {
        let export = blocking(move || import::read(bytes.as_ref())).await?;
        let (_one_at_a_time, worker) = (
            self.exclusively("import".to_owned()).await,
            self.worker().await?,
        );
        let mut report = ImportReport {
            skipped: export.skipped,
            ..ImportReport::default()
        };
        for session in &export.sessions {
            match worker.import(session).await {
                Ok(true) => {
                    report.imported += 1;
                    self.conversation(&session.id()).await?.mark_read().await?;
                }
                Ok(false) => report.present += 1,
                Err(error) if !worker.is_alive() => return Err(error),
                Err(error) => report
                    .skipped
                    .push(format!("Session {}: {error}", session.id())),
            }
        }
        self.announce(Topic::Conversations);
        Ok(report)
    }

    async fn import_from_webui(
        &self,
        found: &webui::WebuiSession,
        run: Run,
    ) -> Result<WebuiOutcome> {
        let id = found.session.id();
        let wanted = id.clone();
        let stored = match self
            .blocking(move |scope| scope.state(|db| db.summary(wanted.as_str())))
            .await
        {
            Err(error) if error.code == ErrorCode::NotFound => None,
            stored => Some(stored?),
        };
        let outcome = if stored.is_some() {
            WebuiOutcome::Present
        } else {
            WebuiOutcome::Imported
        }(self.name().clone());
        let receipt_key = format!("hermes-webui {id}");
        let key = receipt_key.clone();
        // What the user has changed in Stoa since an earlier run stays changed.
        let brought_over = stored.is_some()
            && self
                .blocking(move |scope| scope.store().receipt(&key))
                .await?
                .is_some();
        if run == Run::Dry || brought_over {
            return Ok(outcome);
        }
        let worker = self.worker().await?;
        match (&stored, &found.title) {
            (None, _) => drop(worker.import(&found.session).await?),
            // Titles are unique in Hermes alone, so one that is taken leaves the stored title as it is.
            (Some(stored), Some(title)) => drop(worker.rename(stored.lineage.tip(), title).await),
            (Some(_), None) => {}
        }
        let project = found.project.clone().map(|name| {
            Marking::Project(Some(
                name.chars().take(crate::marks::LONGEST_LABEL).collect(),
            ))
        });
        for marking in [
            found.pinned.then_some(Marking::Pin(true)),
            found.archived.then_some(Marking::Archive(true)),
            project,
        ]
        .into_iter()
        .flatten()
        {
            self.mark(Marked {
                ids: vec![id.clone()],
                marking,
            })
            .await?;
        }
        self.conversation(&id).await?.mark_read().await?;
        let receipt = crate::submit::Request::new(receipt_key, &[])?
            .receipt(&stoa_model::Submitted::default());
        self.blocking(move |scope| scope.store().add_receipt(&receipt))
            .await?;
        Ok(outcome)
    }
}

impl Owner {
    /// Brings each of hermes-webui's sessions into the profile that it names, and reports on every file.
    pub async fn import_webui(
        &self,
        state_dir: &Path,
        run: Run,
        mut report: impl FnMut(WebuiProgress),
    ) -> Result<()> {
        let state_dir = state_dir.to_owned();
        let state = blocking(move || webui::read(&state_dir)).await?;
        let (total, mut done) = (state.sessions.len() + state.skipped.len(), 0);
        let mut report = |file: PathBuf, outcome| {
            done += 1;
            report(WebuiProgress {
                done,
                total,
                file,
                outcome,
            });
        };
        for found in state.sessions {
            let imported = async {
                self.scope(&found.profile, Access::Own)
                    .await?
                    .import_from_webui(&found, run)
                    .await
            };
            let outcome = imported
                .await
                .unwrap_or_else(|error| WebuiOutcome::Skipped(error.message));
            report(found.file, outcome);
        }
        state
            .skipped
            .into_iter()
            .for_each(|(file, cause)| report(file, WebuiOutcome::Skipped(cause)));
        Ok(())
    }
}
