//! Profiles as a whole: creating, renaming, exporting, importing and deleting them.

use std::{path::Path, pin::pin};

use futures::{Stream, StreamExt};
use stoa_model::{ProfileDetails, ProfileName, ProfilePart, Result, Topic, WorkerState};
use tokio::{fs::File, io::AsyncWriteExt};

use crate::{
    accounts::Owner,
    adoption, conversation,
    installation::{errors::archive_not_stored, scratch_folder},
    overview,
    profile::Profile,
    scope::{Caller, Manage, Own, Scope},
};

const MAX_ARCHIVE_BYTES: usize = 8 << 30;
const ARCHIVE_NAME: &str = "profile.tar.gz";

/// Each profile that the caller may read, with its size and the state of its worker and gateway.
pub async fn details(caller: &Caller) -> Result<Vec<ProfileDetails>> {
    let scopes = caller.every_scope().await?;
    let mut homes = Vec::new();
    for scope in &scopes {
        homes.push((scope.home(), scope.memory.supervisor.worker_pid().await));
    }
    let described = caller.engine.admin().await?.describe(&homes).await?;
    let mut details = Vec::new();
    for ((scope, (home, pid)), described) in scopes.iter().zip(homes).zip(described) {
        let card = overview::card(scope).await?;
        let count = scope
            .blocking(|profile| profile.state(|db| db.count()))
            .await;
        let worker = match pid {
            None => WorkerState::Stopped,
            Some(_) if conversation::is_working(scope) => WorkerState::Working,
            Some(_) => WorkerState::Idle,
        };
        details.push(ProfileDetails {
            card,
            home: home.path().display().to_string(),
            // The list of conversations says why a database cannot be read.
            conversations: count.ok(),
            skills: described.skills,
            worker,
            worker_bytes: described.worker_bytes,
            gateway: described.gateway,
        });
    }
    Ok(details)
}

/// Creates a profile, which is empty or has these parts of another.
pub async fn create(
    owner: &Owner,
    name: &str,
    from: Option<&ProfileName>,
    parts: &[ProfilePart],
) -> Result<ProfileName> {
    let source = match from {
        Some(from) => Some(owner.scope::<Own>(from).await?),
        None => None,
    };
    let admin = owner.engine.admin().await?;
    let name = admin.check_new_name(name).await?;
    let copied = source.as_ref().map(|source| (source.home(), parts));
    admin.create(&name, copied).await?;
    owner.audit(format!("Created the profile {name}")).await;
    owner.engine.announce(&name, Topic::Profile);
    Ok(name)
}

/// Creates a profile from a `.tar.gz` as Hermes exports it.
pub async fn import(
    owner: &Owner,
    name: &str,
    archive: impl Stream<Item = Result<impl AsRef<[u8]>>>,
) -> Result<ProfileName> {
    let admin = owner.engine.admin().await?;
    let scratch = scratch_folder(&owner.engine)?;
    let path = scratch.path().join(ARCHIVE_NAME);
    receive(archive, &path).await?;
    let name = admin.check_new_name(name).await?;
    admin.import(&name, &path).await?;
    owner.audit(format!("Imported the profile {name}")).await;
    owner.engine.announce(&name, Topic::Profile);
    Ok(name)
}

async fn receive(archive: impl Stream<Item = Result<impl AsRef<[u8]>>>, path: &Path) -> Result<()> {
    let mut archive = pin!(archive);
    let mut file = File::create(path).await.map_err(archive_not_stored)?;
    let mut size = 0;
    while let Some(chunk) = archive.next().await.transpose()? {
        size += chunk.as_ref().len();
        if size > MAX_ARCHIVE_BYTES {
            return Err(errors::profile_archive_too_large());
        }
        file.write_all(chunk.as_ref())
            .await
            .map_err(archive_not_stored)?;
    }
    file.flush().await.map_err(archive_not_stored)
}

/// Hermes' own archive of the profile. The file is unlinked already, and goes when it is closed.
pub async fn export(scope: &Scope<Manage>) -> Result<File> {
    let scratch = scratch_folder(&scope.engine)?;
    let path = scratch.path().join(ARCHIVE_NAME);
    scope
        .engine
        .admin()
        .await?
        .export(scope.name(), &path)
        .await?;
    scope.audit("Exported the whole profile").await;
    File::open(path).await.map_err(archive_not_stored)
}

pub async fn rename(scope: &Scope<Own>, name: &str) -> Result<ProfileName> {
    if scope.name().is_root() {
        return Err(errors::default_profile_not_renamed());
    }
    let admin = scope.engine.admin().await?;
    let name = admin.check_new_name(name).await?;
    if conversation::is_working(scope) || !scope.memory.running_jobs.lock().is_empty() {
        return Err(errors::profile_still_working().in_profile(scope.name()));
    }
    without_worker(scope, admin.rename(scope.name(), &name)).await?;
    scope.audit(format!("Renamed the profile to {name}")).await;
    // Resolving the new name moves Stoa's own data to it.
    scope.engine.local_caller().scope::<Own>(&name).await?;
    Ok(name)
}

/// Deletes the profile's home, and Stoa's own data for it. `confirmation` is its name, typed again.
pub async fn delete(scope: &Scope<Own>, confirmation: &str) -> Result<()> {
    if scope.name().is_root() {
        return Err(errors::default_profile_not_deleted());
    }
    if confirmation.trim() != scope.name().as_str() {
        return Err(errors::profile_deletion_not_confirmed(scope.name()));
    }
    let admin = scope.engine.admin().await?;
    without_worker(scope, admin.delete(scope.name())).await?;
    scope.audit("Deleted the profile").await;
    scope.blocking(adoption::delete_stored_data).await
}

/// Stops the worker, and lets none start until the change is over.
async fn without_worker(profile: &Profile, change: impl Future<Output = Result<()>>) -> Result<()> {
    profile.memory.supervisor.retire().await;
    let result = change.await;
    profile.forget();
    profile.announce(Topic::Profile);
    result
}

mod errors {
    stoa_model::errors! {
        TooLarge profile_archive_too_large() =
            "The archive is over 8 GB. Use `hermes profile import`.";
        Invalid default_profile_not_renamed() =
            "The profile default is the Hermes home itself, and cannot be renamed.";
        Invalid default_profile_not_deleted() =
            "The profile default is the Hermes home itself, and cannot be deleted.";
        Conflict profile_still_working() =
            "the agent is still working. Wait for it, or stop it first.";
        Invalid profile_deletion_not_confirmed(name) =
            "Type {name} to confirm. Nothing was deleted.";
    }
}
