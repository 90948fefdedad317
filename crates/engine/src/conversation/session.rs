//! Opens a conversation's session in its profile's worker, and keeps it true to what is stored.

use std::{sync::Arc, time::Instant};

use stoa_hermes::{
    Config, WorkingDir,
    state::Lineage,
    worker::{Session, Spare, StoredHistory},
};
use stoa_model::{Channel, Notice, Options, Result};

use super::client::Client;
use crate::{
    errors,
    live::{Mail, OpenSession},
    supervisor::Lease,
};

/// A session that has the conversation's history, model and directory.
pub struct Ready {
    pub session: Session,
    pub last_row: i64,
    pub lease: Lease,
}

/// What a session has to agree with.
struct Wanted {
    lineage: Lineage,
    rewinds: u64,
    rows_in_context: u64,
    cwd: Option<String>,
    options: Options,
    config: Config,
}

impl Client {
    /// The session as the next turn needs it. During a turn, it is the session as it is.
    pub async fn ready_session(&self) -> Result<Ready> {
        let slot = &self.handle.session;
        let _changing = slot.changing.lock().await;
        let lease = self.profile.worker().await?;
        let wanted = self.blocking(Self::wanted).await?;
        let working_dir = self.working_dir(&wanted, &lease).await?;
        let last_row = wanted.lineage.last_row;

        let mut reusable = None;
        if let Some(open) = slot.get()
            && open.session.is_open()
            && Arc::ptr_eq(open.session.worker(), &lease)
        {
            if self.handle.feed().floor.is_some() {
                return Ok(Ready {
                    session: open.session,
                    last_row,
                    lease,
                });
            }
            if self.bring_up_to_date(&open, &wanted, &lease).await? {
                reusable = Some(open);
            } else {
                slot.take();
                open.session.close().await;
            }
        }
        let (session, settings) = match reusable {
            Some(open) => (open.session, open.settings),
            None => (
                self.open_session(&wanted, &working_dir, &lease).await?,
                lease.settings,
            ),
        };
        slot.set(OpenSession {
            session: session.clone(),
            worker: lease.held.clone(),
            options: wanted.options,
            settings,
            last_row,
            rewinds: wanted.rewinds,
            last_used: Instant::now(),
        });
        Ok(Ready {
            session,
            last_row,
            lease,
        })
    }

    /// Takes a spare as the session of a conversation that has only just been stored.
    pub async fn adopt(&self, spare: Spare, lease: &Lease) {
        let slot = &self.handle.session;
        let _changing = slot.changing.lock().await;
        slot.set(OpenSession {
            session: spare.session.clone(),
            worker: lease.held.clone(),
            options: Options::default(),
            settings: lease.settings,
            last_row: 0,
            rewinds: 0,
            last_used: Instant::now(),
        });
        self.handle
            .post(Mail::SessionOpened(spare.session, spare.events));
    }

    /// Whether to open its session would store nothing, and take it from no other program. Blocks.
    pub fn opens_unchanged(&self) -> Result<bool> {
        let (channel, cwd) = self.state(|db, summary| {
            Ok((summary.lineage.channel(), db.stats(&summary.lineage)?.cwd))
        })?;
        let config = Config::read(self.profile.home())?;
        let has_directory = cwd.is_none_or(|own| config.working_dir_at(&own).is_ok());
        let has_options = self.profile.store().meta(self.id())?.options.is_some();
        Ok(channel == Channel::Web && has_directory && has_options)
    }

    fn wanted(&self) -> Result<Wanted> {
        let (stats, rows_in_context, lineage) = self.state(|db, summary| {
            let stats = db.stats(&summary.lineage)?;
            Ok((
                stats,
                db.rows_in_context(&summary.lineage)?,
                summary.lineage,
            ))
        })?;
        let store = self.profile.store();
        let chosen = store.meta(self.id())?.options;
        // Hermes notes the model of each turn, which would later be taken for one that was chosen.
        if chosen.is_none() {
            store.set_options(self.id(), &stats.options)?;
        }
        Ok(Wanted {
            lineage,
            rewinds: stats.rewinds,
            rows_in_context,
            cwd: stats.cwd,
            options: chosen.unwrap_or(stats.options),
            config: Config::read(self.profile.home())?,
        })
    }

    async fn open_session(
        &self,
        wanted: &Wanted,
        at: &WorkingDir,
        lease: &Lease,
    ) -> Result<Session> {
        let lineage = &wanted.lineage;
        let opening = lease.open(lineage.tip(), at, &wanted.options, lineage.channel());
        let (session, events) = opening.await?;
        // This first look is what later ones are compared with.
        if let Err(error) = session.follow_history(wanted.history(false)).await {
            session.close().await;
            return Err(error);
        }
        self.handle
            .post(Mail::SessionOpened(session.clone(), events));
        Ok(session)
    }

    /// Changes an open session in place, since closing it ends its background work. Returns false
    /// if it has to be opened anew.
    async fn bring_up_to_date(
        &self,
        open: &OpenSession,
        wanted: &Wanted,
        lease: &Lease,
    ) -> Result<bool> {
        let has_tasks = self
            .handle
            .feed()
            .activity
            .tasks
            .iter()
            .any(|task| task.running);
        if open.settings != lease.settings && !has_tasks {
            return Ok(false);
        }
        let is_behind = open.last_row != wanted.lineage.last_row || open.rewinds != wanted.rewinds;
        let brought = async {
            if !open
                .session
                .follow_history(wanted.history(is_behind))
                .await?
            {
                return Err(errors::changed_elsewhere());
            }
            if open.options != wanted.options {
                open.session
                    .configure(&open.options, &wanted.options)
                    .await?;
            }
            Ok(true)
        };
        match brought.await {
            // Hermes can start an agent with more models than it can switch one to, for one.
            Err(error) if !has_tasks => {
                tracing::info!("the session is opened anew: {error}");
                Ok(false)
            }
            result => result,
        }
    }

    /// The conversation's own directory, or its profile's if it has none or that is gone.
    async fn working_dir(&self, wanted: &Wanted, lease: &Lease) -> Result<WorkingDir> {
        let Some(own) = &wanted.cwd else {
            return wanted.config.working_dir();
        };
        if let Ok(working_dir) = wanted.config.working_dir_at(own) {
            return Ok(working_dir);
        }
        let working_dir = wanted.config.working_dir()?;
        lease
            .move_session(wanted.lineage.tip(), &working_dir)
            .await?;
        let moved = sentences::directory_gone(own, working_dir.path().unwrap_or_default());
        self.add_note(Notice::Info, moved).await?;
        Ok(working_dir)
    }
}

impl Wanted {
    fn history(&self, has_changed: bool) -> StoredHistory {
        StoredHistory {
            stored_id: self.lineage.tip().to_owned(),
            rows: self.rows_in_context,
            has_changed,
        }
    }
}

mod sentences {
    stoa_model::sentences! {
        directory_gone(gone, path) = "{gone} no longer exists, so this conversation now works in {path}.";
    }
}
