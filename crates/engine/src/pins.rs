//! Hands pins over to Hermes, which from 0.21 on spares a pinned conversation when it prunes.
//!
//! A pin is first written to `stoa.db`, and leaves it once Hermes has it. A conversation is pinned
//! if either says so.

use std::slice;

use stoa_model::{ConversationId, ListFilter, Result, Topic};

use crate::{
    profile::{LockKey, Profile},
    scope::Caller,
};

/// Hands over every profile's pins, for those that were made before Hermes had a place for them.
pub(crate) async fn hand_over_all(caller: &Caller) -> Result<()> {
    for scope in caller.every_scope().await? {
        hand_over(&scope).await;
    }
    Ok(())
}

/// Hands over the pins that are in `stoa.db`. After a failure they stay there, for the next try.
pub(crate) async fn hand_over(profile: &Profile) {
    let _lock = profile.lock(LockKey::Marks).await;
    hand_over_locked(profile).await;
}

/// Hands over a pin that has just been stored, if this Hermes keeps pins. The caller holds the
/// lock on marks.
pub(crate) async fn hand_over_new(profile: &Profile) -> Result<()> {
    if profile
        .blocking(|profile| profile.state(|db| Ok(db.keeps_pins())))
        .await?
    {
        // Tabs need not wait for Hermes to show the pin.
        profile.announce(Topic::Conversations);
        hand_over_locked(profile).await;
    }
    Ok(())
}

/// Passes a pin that Hermes has to the conversation that goes on in this one's place.
pub(crate) async fn move_to(profile: &Profile, from: &ConversationId, to: &ConversationId) {
    let _lock = profile.lock(LockKey::Marks).await;
    if let Err(error) = try_move(profile, from, to).await {
        let profile = profile.name();
        tracing::warn!(%profile, "a pin stays on the closed conversation: {error}");
    }
    profile.announce(Topic::Conversations);
}

async fn try_move(profile: &Profile, from: &ConversationId, to: &ConversationId) -> Result<()> {
    let new = to.clone();
    profile
        .blocking(move |profile| store_pin(profile, &new, true))
        .await?;
    hand_over_new(profile).await?;
    let old = from.clone();
    profile
        .blocking(move |profile| store_pin(profile, &old, false))
        .await?;
    profile
        .admin()
        .await?
        .set_pinned(slice::from_ref(from), false)
        .await?;
    Ok(())
}

fn store_pin(profile: &Profile, id: &ConversationId, pinned: bool) -> Result<()> {
    let id = profile.state(|db| db.summary(id.as_str()))?.lineage.id();
    let mut marks = profile.store().meta(&id)?.marks;
    marks.pinned = pinned;
    profile.store().set_marks(&[(id, marks)])
}

async fn hand_over_locked(profile: &Profile) {
    if let Err(error) = try_hand_over(profile).await {
        let profile = profile.name();
        tracing::warn!(%profile, "Hermes does not know of some pins, and may prune them: {error}");
    }
}

async fn try_hand_over(profile: &Profile) -> Result<()> {
    let ids = profile.blocking(stored_pins).await?;
    if ids.is_empty() {
        return Ok(());
    }
    let accepted = profile.admin().await?.set_pinned(&ids, true).await?;
    if !accepted {
        return Ok(());
    }
    profile
        .blocking(move |profile| forget_those_in_hermes(profile, ids))
        .await
}

/// The pins in `stoa.db` whose conversations can be found. The others wait, since their database
/// may only be away for a repair.
fn stored_pins(profile: &Profile) -> Result<Vec<ConversationId>> {
    let mut ids = profile.store().filtered(&ListFilter::Pinned)?;
    ids.retain(|id| profile.state(|db| db.summary(id.as_str())).is_ok());
    Ok(ids)
}

fn forget_those_in_hermes(profile: &Profile, ids: Vec<ConversationId>) -> Result<()> {
    let mut forgotten = Vec::new();
    for id in ids {
        let summary = profile.state(|db| db.summary(id.as_str()));
        if summary.is_ok_and(|summary| summary.marks.pinned) {
            let mut marks = profile.store().meta(&id)?.marks;
            marks.pinned = false;
            forgotten.push((id, marks));
        }
    }
    profile.store().set_marks(&forgotten)
}
