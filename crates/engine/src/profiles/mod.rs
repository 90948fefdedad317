//! Profiles as a whole: creating, renaming, exporting, importing and deleting them.

mod archive;
mod moves;

pub(crate) use archive::STAGING_PREFIX;
pub use archive::{export, import};
use stoa_i18n::phrase;
use stoa_model::{ProfileDetails, ProfileName, ProfilePart, Result, Topic, WorkerState};

use crate::{
    accounts::Owner,
    adoption, conversation, overview,
    profile::Profile,
    scope::{Caller, Own, Scope},
};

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
    let entry = phrase!("Created the profile {name}", name);
    owner.audit(entry).await;
    owner.engine.announce(&name, Topic::Profile);
    Ok(name)
}

/// Renames the profile. A working directory inside it follows.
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
    let entry = phrase!("Renamed the profile to {name}", name);
    scope.audit(entry).await;
    // Resolving the new name moves Stoa's own data to it.
    let renamed = scope.engine.local_caller().scope::<Own>(&name).await?;
    moves::follow_rename(&renamed, scope.name()).await;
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
    let entry = phrase!("Deleted the profile");
    scope.audit(entry).await;
    scope.blocking(adoption::delete_stored_data).await
}

/// Stops the worker, and lets none start until the change is over.
async fn without_worker(profile: &Profile, change: impl Future<Output = Result<()>>) -> Result<()> {
    profile.memory.retire().await;
    let result = change.await;
    profile.forget();
    profile.announce(Topic::Profile);
    result
}

mod errors {
    stoa_model::errors! {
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
