//! How much is going on right now, for monitoring.

use stoa_model::ProfileName;

use crate::{accounts::Owner, profile::Profile};

pub struct Vitals {
    pub tabs: usize,
    pub workers: usize,
    /// The profiles that have been used since the start.
    pub profiles: Vec<ProfileVitals>,
}

pub struct ProfileVitals {
    pub name: ProfileName,
    pub turns: usize,
    pub queued: usize,
    /// Approvals and questions that a turn is waiting on.
    pub asks: usize,
}

pub fn get(owner: &Owner) -> Vitals {
    let engine = &owner.engine;
    Vitals {
        tabs: engine.load().sockets(),
        workers: engine.0.workers.running(),
        profiles: engine.live_profiles().iter().map(of_profile).collect(),
    }
}

fn of_profile(profile: &Profile) -> ProfileVitals {
    let mut vitals = ProfileVitals {
        name: profile.name().clone(),
        turns: 0,
        queued: 0,
        asks: 0,
    };
    for conversation in profile.memory.conversations.all() {
        let activity = conversation.activity();
        vitals.turns += activity.turns();
        vitals.queued += activity.queue.len();
        vitals.asks += activity.asks.len();
    }
    vitals
}
