//! The profiles that a person can see, and what a new conversation in one needs.

use stoa_hermes::{Config, WorkingDir, pending};
use stoa_model::{Access, Overview, ProfileCard, Provider, Result};

use crate::{
    installation,
    profile::Profile,
    scope::{Caller, Chat, Read, Scope},
    store::PersonId,
};

/// A card for each profile that the caller may read, and the state of Hermes.
pub async fn get(caller: &Caller) -> Result<Overview> {
    let mut profiles = Vec::new();
    for scope in caller.every_scope().await? {
        profiles.push(card(&scope).await?);
    }
    let engine = &caller.engine;
    Ok(Overview {
        profiles,
        hermes: installation::state(engine),
        private_hermes: installation::is_private(engine),
        demo: engine.settings().demo,
        person: caller.person.account().to_owned(),
    })
}

/// The providers and models that the profile can use.
pub async fn providers(scope: &Scope<Chat>) -> Result<Vec<Provider>> {
    scope.worker().await?.providers().await
}

pub(crate) async fn card(scope: &Scope<Read>) -> Result<ProfileCard> {
    let access = scope.access();
    let person = scope.person().id;
    scope
        .blocking(move |profile| read_card(profile, person, access))
        .await
}

fn read_card(profile: &Profile, person: PersonId, access: Access) -> Result<ProfileCard> {
    let config = Config::read(profile.home());
    let missing_key = config
        .as_ref()
        .ok()
        .and_then(|config| crate::settings::missing_key(profile, config));
    let (model, working_dir) = match config {
        Ok(config) => (config.model(), config.working_dir()),
        Err(error) => (None, Err(error)),
    };
    let cwd = working_dir.as_ref().ok().and_then(WorkingDir::path);
    let pending_writes = pending::ids(profile.home()).len();
    let conversations = profile.memory.conversations.all();
    let asks: usize = conversations
        .iter()
        .map(|live| live.activity().asks.len())
        .sum();
    let reports = profile.store().reports()?.len();
    Ok(ProfileCard {
        name: profile.name().clone(),
        access,
        hue: profile.store().hue()?,
        model,
        cwd: cwd.map(str::to_owned),
        local_terminal: !matches!(working_dir, Ok(WorkingDir::Remote(_))),
        problem: working_dir.err().or(missing_key).map(|error| error.message),
        pending_writes,
        waiting: pending_writes + asks + reports,
        reports,
        unread: profile.store().count_unseen(person)?,
        identity: crate::digest(&[profile.home().identity()]),
    })
}
