//! Profiles as a whole: creating, renaming, moving and deleting them, with Stoa's own data following along.

use std::{fs, io, sync::Arc};

use futures::{Stream, StreamExt};
use stoa_hermes::admin::Admin;
use stoa_model::{
    Access, Error, ErrorCode, ProfileDetails, ProfileName, ProfilePart, Result, Topic, WorkerState,
};
use tokio::io::AsyncWriteExt;

use crate::{Caller, Engine, Owner, Scope, blocking};

const MAX_ARCHIVE_BYTES: usize = 8 << 30;

impl Engine {
    /// Runs in the Hermes home itself, and gets none of the variables that the profile `default` has listed.
    pub(crate) async fn admin(&self) -> Result<Admin<'_>> {
        let root = self.0.settings.root.clone();
        Ok(Admin::new(
            self.runtime().await?,
            blocking(move || root.resolve(&ProfileName::of_root())).await?,
            None,
        ))
    }

    pub(crate) fn scratch(&self) -> Result<tempfile::TempDir> {
        tempfile::Builder::new()
            .prefix("archive-")
            .tempdir_in(&self.0.settings.data_dir)
            .map_err(disk_failed)
    }
}

fn disk_failed(error: io::Error) -> Error {
    Error::unavailable(format!(
        "Cannot keep the archive in Stoa's data directory: {error}."
    ))
}

impl Caller {
    pub async fn profile_details(&self) -> Result<Vec<ProfileDetails>> {
        let (scopes, mut homes) = (self.every_scope().await?, Vec::new());
        for scope in &scopes {
            homes.push((scope.home(), scope.profile.supervisor.worker_pid().await));
        }
        let (described, mut details) = (
            self.engine.admin().await?.describe(&homes).await?,
            Vec::new(),
        );
        for ((scope, (home, pid)), described) in scopes.iter().zip(homes).zip(described) {
            let (card, conversations) = scope
                .blocking(|scope| Ok((scope.card()?, scope.state(|db| Ok(db.count())).ok())))
                .await?;
            let running = if scope.is_working() {
                WorkerState::Working
            } else {
                WorkerState::Idle
            };
            details.push(ProfileDetails {
                card,
                home: home.path().display().to_string(),
                conversations,
                skills: described.skills,
                worker: pid.map_or(WorkerState::Stopped, |_| running),
                worker_bytes: described.worker_bytes,
                gateway: described.gateway,
            });
        }
        Ok(details)
    }
}

impl Owner {
    pub async fn create_profile(
        &self,
        name: &str,
        from: Option<&ProfileName>,
        parts: &[ProfilePart],
    ) -> Result<ProfileName> {
        let source =
            futures::future::OptionFuture::from(from.map(|from| self.scope(from, Access::Own)))
                .await
                .transpose()?;
        let admin = self.engine.admin().await?;
        let name = admin.check_new_name(name).await?;
        admin
            .create(&name, source.as_ref().map(|source| (source.home(), parts)))
            .await?;
        self.audit(format!("Created the profile {name}")).await;
        self.engine.announce(&name, Topic::Profile);
        Ok(name)
    }

    /// `archive` is a `.tar.gz` as Hermes exports it.
    pub async fn import_profile(
        &self,
        name: &str,
        archive: impl Stream<Item = Result<impl AsRef<[u8]>>>,
    ) -> Result<ProfileName> {
        let (admin, scratch, mut archive) = (
            self.engine.admin().await?,
            self.engine.scratch()?,
            std::pin::pin!(archive),
        );
        let (path, mut size) = (scratch.path().join("profile.tar.gz"), 0);
        let mut file = tokio::fs::File::create(&path).await.map_err(disk_failed)?;
        while let Some(piece) = archive.next().await.transpose()? {
            size += piece.as_ref().len();
            if size > MAX_ARCHIVE_BYTES {
                return Err(Error::new(
                    ErrorCode::TooLarge,
                    "The archive is over 8 GB. Use `hermes profile import`.",
                ));
            }
            file.write_all(piece.as_ref()).await.map_err(disk_failed)?;
        }
        file.flush().await.map_err(disk_failed)?;
        let name = admin.check_new_name(name).await?;
        admin.import(&name, &path).await?;
        self.audit(format!("Imported the profile {name}")).await;
        self.engine.announce(&name, Topic::Profile);
        Ok(name)
    }
}

impl Scope {
    /// Stoa's data follows a home, and not its name, whether the name was changed here or in a terminal. Blocks.
    pub(crate) fn adopt_stored_data(&self) -> Result<()> {
        let (store, name, identity) = (self.store(), self.name().as_str(), self.home().identity());
        let stored = store.identity()?;
        if stored.as_deref() == Some(identity) {
            return Ok(());
        }
        let still_there = |other: &String| {
            let home = other
                .parse()
                .and_then(|other| self.engine.0.settings.root.resolve(&other));
            home.is_ok_and(|home| home.identity() == identity)
        };
        let former = store
            .other_names(identity)?
            .into_iter()
            .find(|other| !still_there(other));
        if let Some(stored) = stored {
            // A home that was restored from a backup is another folder with the same conversations.
            let known = store.known_conversations()?;
            let restored =
                self.state(|db| Ok(known.iter().any(|id| db.summary(id.as_str()).is_ok())));
            if former.is_some() || restored == Ok(false) {
                self.move_data(name, &format!("{name}@{stored}"))?;
            }
        }
        former.map_or(Ok(()), |former| self.move_data(&former, name))?;
        store.set_identity(identity)
    }

    fn move_data(&self, from: &str, to: &str) -> Result<()> {
        // There is no folder until something has been uploaded.
        drop(fs::rename(
            self.engine.uploads_of(from),
            self.engine.uploads_of(to),
        ));
        self.store()
            .move_rows(from, to)
            .inspect(|()| self.engine.announce_access())
    }

    fn is_working(&self) -> bool {
        self.chats()
            .iter()
            .any(|chat| chat.activity().running() || chat.needs_worker())
    }

    /// Stops the worker, and lets none start until the change is over.
    async fn without_worker(&self, change: impl Future<Output = Result<()>>) -> Result<()> {
        self.profile.retire().await;
        let changed = change.await;
        self.engine
            .0
            .profiles
            .lock()
            .retain(|_, profile| !Arc::ptr_eq(profile, &self.profile));
        self.announce(Topic::Profile);
        changed
    }

    fn refuse_for_root(&self, verb: &str) -> Result<()> {
        let refusal = || {
            Error::invalid(format!(
                "The profile default is the Hermes home itself, and cannot be {verb}."
            ))
        };
        (!self.name().is_root()).then_some(()).ok_or_else(refusal)
    }

    pub async fn rename_profile(&self, name: &str) -> Result<ProfileName> {
        self.refuse_for_root("renamed")?;
        let admin = self.engine.admin().await?;
        let name = admin.check_new_name(name).await?;
        if self.is_working() || !self.profile.running_jobs.lock().is_empty() {
            return Err(self.home().error(
                ErrorCode::Conflict,
                "the agent is still working. Wait for it, or stop it first.",
            ));
        }
        self.without_worker(admin.rename(self.name(), &name))
            .await?;
        self.audit(format!("Renamed the profile to {name}")).await;
        self.engine
            .local_caller()
            .scope(&name, Access::Own)
            .await
            .map(|_| name)
    }

    /// `confirmation` is the profile's name, typed again.
    pub async fn delete_profile(&self, confirmation: &str) -> Result<()> {
        self.refuse_for_root("deleted")?;
        if confirmation.trim() != self.name().as_str() {
            return Err(Error::invalid(format!(
                "Type {} to confirm. Nothing was deleted.",
                self.name()
            )));
        }
        self.without_worker(self.engine.admin().await?.delete(self.name()))
            .await?;
        self.audit("Deleted the profile").await;
        self.blocking(|scope| {
            drop(fs::remove_dir_all(
                scope.engine.uploads_of(scope.name().as_str()),
            ));
            scope
                .store()
                .forget_profile()
                .inspect(|()| scope.engine.announce_access())
        })
        .await
    }

    /// Hermes' own archive. The file is unlinked already, and goes when it is closed.
    pub async fn export_profile(&self) -> Result<tokio::fs::File> {
        let scratch = self.engine.scratch()?;
        let path = scratch.path().join("profile.tar.gz");
        self.engine
            .admin()
            .await?
            .export(self.name(), &path)
            .await?;
        self.audit("Exported the whole profile").await;
        tokio::fs::File::open(path).await.map_err(disk_failed)
    }
}
