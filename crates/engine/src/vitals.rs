//! How much is going on right now, for monitoring.

use stoa_model::ProfileName;

use crate::Owner;

pub struct Vitals {
    pub tabs: usize,
    pub workers: usize,
    /// Those that have been used since the start.
    pub profiles: Vec<ProfileVitals>,
}

pub struct ProfileVitals {
    pub name: ProfileName,
    pub turns: usize,
    pub queued: usize,
    /// Approvals and questions that a turn is waiting on.
    pub asks: usize,
}

impl Owner {
    pub fn vitals(&self) -> Vitals {
        let of_profile = |scope: crate::Scope| {
            let activities: Vec<_> = scope.chats().iter().map(|chat| chat.activity()).collect();
            ProfileVitals {
                name: scope.name().clone(),
                turns: activities.iter().map(stoa_model::Activity::turns).sum(),
                queued: activities.iter().map(|now| now.queue.len()).sum(),
                asks: activities.iter().map(|now| now.asks.len()).sum(),
            }
        };
        let (load, limits) = (&self.engine.0.load, self.engine.0.settings.limits);
        Vitals {
            tabs: load.tabs(),
            workers: limits.workers - load.workers.available_permits(),
            profiles: self
                .engine
                .live_scopes()
                .into_iter()
                .map(of_profile)
                .collect(),
        }
    }
}
