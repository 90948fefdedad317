//! Opens a conversation's session in its profile's worker, and keeps it true to what is stored.

use std::sync::Arc;

use stoa_hermes::{Config, WorkingDir, worker::Session};
use stoa_model::{Notice, Options, Result};
use tokio::sync::MutexGuard;

use super::Conversation;
use crate::supervisor::{Lease, SettingsStamp};

pub struct OpenSession {
    session: Session,
    options: Options,
    settings: SettingsStamp,
}

/// The session, to one user at a time.
pub struct Ready<'chat> {
    pub session: Session,
    pub last_row: i64,
    _slot: MutexGuard<'chat, Option<OpenSession>>,
    _lease: Lease,
}

pub async fn close(slot: &mut Option<OpenSession>) {
    if let Some(open) = slot.take() {
        open.session.close().await;
    }
}

impl Conversation {
    /// The session as the next turn needs it.
    pub(super) async fn ready(&self) -> Result<Ready<'_>> {
        let mut slot = self.chat.session.lock().await;
        let worker = self.scope.worker().await?;
        let stored = self.blocking(|this| {
            let (lineage, facts) = this
                .state(|db, summary| Ok((summary.lineage.clone(), db.stats(&summary.lineage)?)))?;
            let kept = this.scope.store().meta(this.id())?.options;
            // Hermes notes the model of each turn, which would later be taken for one that was chosen.
            if kept.is_none() {
                this.scope.store().set_options(this.id(), &facts.options)?;
            }
            let options = kept.unwrap_or(facts.options);
            Ok((
                lineage,
                facts.rewinds,
                facts.cwd,
                options,
                Config::read(this.scope.home())?,
            ))
        });
        let (lineage, rewinds, own_cwd, options, config) = stored.await?;
        let working_dir = self
            .working_dir(&config, own_cwd.as_deref(), &worker, lineage.tip())
            .await?;

        let (behind, in_use) = {
            let feed = self.feed();
            (
                feed.synced != (lineage.last_row, rewinds),
                feed.has_running_tasks() || feed.floor().is_some(),
            )
        };
        if slot.as_ref().is_some_and(|open| {
            !Arc::ptr_eq(open.session.worker(), &worker) || !open.session.is_open()
        }) {
            *slot = None;
        }
        // The terminal may have added to the conversation since Hermes loaded it.
        if !in_use
            && slot
                .as_ref()
                .is_some_and(|open| behind || open.settings != worker.settings)
        {
            close(&mut slot).await;
        }
        if let Some(open) = slot
            .as_mut()
            .filter(|open| open.options != options && self.feed().floor().is_none())
        {
            match open.session.configure(&open.options, &options).await {
                Ok(()) => open.options = options.clone(),
                Err(error) if in_use => return Err(error),
                // Hermes can start an agent with more models than it can switch one to.
                Err(error) => {
                    tracing::info!("the session is opened anew for its model: {error}");
                    close(&mut slot).await;
                }
            }
        }
        let session = match &*slot {
            Some(open) => open.session.clone(),
            None => {
                let (session, events) = worker
                    .open(lineage.tip(), &working_dir, &options, lineage.channel())
                    .await?;
                let mut feed = self.feed();
                (feed.session, feed.synced) = (Some(session.clone()), (lineage.last_row, rewinds));
                self.spawn_pump(session.clone(), events);
                slot.insert(OpenSession {
                    session,
                    options,
                    settings: worker.settings,
                })
                .session
                .clone()
            }
        };
        Ok(Ready {
            session,
            last_row: lineage.last_row,
            _slot: slot,
            _lease: worker,
        })
    }

    /// The conversation's own directory, or its profile's if it has none or that is gone.
    async fn working_dir(
        &self,
        config: &Config,
        own: Option<&str>,
        worker: &Lease,
        tip: &str,
    ) -> Result<WorkingDir> {
        let Some(own) = own else {
            return config.working_dir();
        };
        if let Ok(working_dir) = config.working_dir_at(own) {
            return Ok(working_dir);
        }
        let working_dir = config.working_dir()?;
        let path = working_dir.path().unwrap_or_default();
        worker.move_session(tip, &working_dir).await?;
        self.add_note(
            Notice::Info,
            format!("{own} no longer exists, so this conversation now works in {path}."),
        )
        .await?;
        Ok(working_dir)
    }

    /// After the session itself has stored something, so that it is not taken to be behind.
    pub(super) async fn mark_synced(&self) {
        if let Ok(synced) = self
            .read(|db, summary| {
                Ok((
                    summary.lineage.last_row,
                    db.stats(&summary.lineage)?.rewinds,
                ))
            })
            .await
        {
            self.feed().synced = synced;
        }
    }

    /// Lets Hermes' other programs take the session. It stays open here, and is loaded anew if they add to it.
    pub(super) fn release_if_idle(&self) {
        let feed = self.feed();
        let is_idle = !feed.activity.running() && !feed.has_running_tasks() && !feed.held;
        let Some(session) = feed
            .session
            .clone()
            .filter(|session| is_idle && session.is_open())
        else {
            return;
        };
        tokio::spawn(async move {
            if let Err(error) = session.release().await {
                tracing::debug!("a session was not released: {error}");
            }
        });
    }

    pub(super) async fn close_session(&self) {
        close(&mut *self.chat.session.lock().await).await;
    }
}
