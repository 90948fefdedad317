//! The work that no request asks for: noticing what is written from outside, and evicting the idle.

use std::{collections::HashMap, time::Duration};

use stoa_hermes::{Home, Logged, Stamp, pending};
use stoa_model::{ProfileName, Topic, WriteId};
use tokio::time::Instant;

use crate::{
    Engine, blocking, conversation, pins, profile::Profile, scope::Read, store::Store,
    supervisor::Idleness, warming,
};

const TICK: Duration = Duration::from_millis(400);
/// How long the text of a withdrawn message is kept, for a request that is repeated after a crash.
const KEEP_WITHDRAWN: Duration = Duration::from_secs(3600);

/// What can be seen of a profile without opening a file.
struct Fingerprint {
    home: Home,
    database: [Option<Stamp>; 2],
    card: CardFingerprint,
}

#[derive(PartialEq)]
struct CardFingerprint {
    settings: [Option<Stamp>; 2],
    schedule: [Option<Stamp>; 3],
    pending_writes: Vec<WriteId>,
}

type Fingerprints = HashMap<ProfileName, Fingerprint>;

pub(crate) async fn run(engine: Engine) {
    let mut fingerprints = Fingerprints::new();
    let mut store_version = None;
    let mut next_pruning = Instant::now();
    loop {
        tokio::time::sleep(TICK).await;
        if engine.0.changes.receiver_count() > 0 {
            fingerprints = announce_changes(&engine, fingerprints).await;
        }
        // A store that cannot be read says so to every request.
        let version = engine.stored(Store::outside_version).await.ok().flatten();
        if std::mem::replace(&mut store_version, version) != version {
            engine.announce_access();
        }
        if next_pruning <= Instant::now() {
            next_pruning += KEEP_WITHDRAWN;
            let before = stoa_hermes::now() - KEEP_WITHDRAWN.as_secs_f64();
            let cleared = engine
                .stored(move |store| store.clear_withdrawn(before))
                .await;
            cleared.or_log("withdrawn messages are still in the outbox");
            let removed = engine.stored(Store::remove_expired_shares).await;
            removed.or_log("the snapshots of expired links are still stored");
        }
        for profile in engine.live_profiles() {
            tokio::spawn(maintain(profile));
        }
    }
}

/// Tells tabs of each profile that differs from its fingerprint, and returns the new ones.
async fn announce_changes(engine: &Engine, mut before: Fingerprints) -> Fingerprints {
    let root = engine.settings().root.clone();
    let take = move || {
        let homes = root
            .profiles()
            .into_iter()
            .filter_map(|name| root.resolve(&name).ok());
        Ok(homes
            .map(|home| (home.name().clone(), Fingerprint::of(home)))
            .collect())
    };
    let now: Fingerprints = blocking(take)
        .await
        .or_log("homes were not checked")
        .unwrap_or_default();
    for (name, current) in &now {
        let earlier = before
            .remove(name)
            .filter(|earlier| earlier.home == current.home);
        if earlier
            .as_ref()
            .is_none_or(|earlier| earlier.card != current.card)
        {
            engine.announce(name, Topic::Profile);
        }
        if earlier.is_none_or(|earlier| earlier.database != current.database) {
            engine.announce(name, Topic::Conversations);
            if let Ok(scope) = engine.local_caller().scope::<Read>(name).await {
                conversation::refresh_watched(&scope);
            }
        }
    }
    for gone in before.keys() {
        engine.announce(gone, Topic::Profile);
    }
    now
}

impl Fingerprint {
    fn of(home: Home) -> Self {
        Self {
            database: home.database_stamp(),
            card: CardFingerprint {
                settings: home.settings_stamp(),
                schedule: home.schedule_stamp(),
                pending_writes: pending::ids(&home),
            },
            home,
        }
    }
}

async fn maintain(profile: Profile) {
    let supervisor = &profile.memory.supervisor;
    profile.memory.state.close_idle();
    if supervisor.take_new_worker() {
        pins::hand_over(&profile).await;
    }
    warming::restock(&profile).await;
    if !supervisor.is_due_a_check() {
        return;
    }
    let resolve = |profile: &Profile| profile.engine.settings().root.resolve(profile.name());
    if profile.blocking(resolve).await.as_ref() != Ok(profile.home()) {
        profile.forget();
        return profile.memory.retire().await;
    }
    let idle = profile.engine.settings().worker_idle;
    if supervisor.stop_if_idle_for(idle).await == Idleness::Resting {
        for handle in profile.memory.conversations.all() {
            if !handle.activity().running() {
                handle.session.close_if_unused_for(idle).await;
            }
        }
        warming::renew_if_grown(&profile).await;
    }
}
