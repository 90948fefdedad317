//! The work that no request asks for: noticing what Hermes writes from outside, and letting go of what is idle.

use std::{collections::HashMap, time::Duration};

use stoa_hermes::{Home, Stamp, pending};
use stoa_model::{Access, ProfileName, Topic, WriteId};

use crate::{Engine, Scope, blocking, store::Store};

const TICK: Duration = Duration::from_millis(400);

/// How a profile looked from outside.
#[derive(PartialEq)]
struct Look {
    home: Home,
    database: [Option<Stamp>; 2],
    card: ([Option<Stamp>; 2], [Option<Stamp>; 3], Vec<WriteId>),
}

impl Engine {
    pub(crate) async fn keep_house(self) {
        let (mut looks, mut store_version) = (HashMap::new(), None);
        loop {
            tokio::time::sleep(TICK).await;
            if self.0.changes.receiver_count() > 0 {
                looks = self.announce_changes(looks).await;
            }
            let version = self.stored(Store::outside_version).await.ok().flatten();
            if std::mem::replace(&mut store_version, version) != version {
                self.announce_access();
            }
            for scope in self.live_scopes() {
                tokio::spawn(scope.tidy());
            }
        }
    }

    async fn announce_changes(
        &self,
        mut before: HashMap<ProfileName, Look>,
    ) -> HashMap<ProfileName, Look> {
        let root = self.0.settings.root.clone();
        let look = |home: Home| Look {
            database: home.database_stamp(),
            card: (
                home.settings_stamp(),
                home.schedule_stamp(),
                pending::ids(&home),
            ),
            home,
        };
        let homes = move || {
            Ok(root
                .profiles()
                .into_iter()
                .filter_map(|name| Some((name.clone(), look(root.resolve(&name).ok()?))))
                .collect())
        };
        let now: HashMap<_, Look> = blocking(homes).await.unwrap_or_default();
        for (name, look) in &now {
            let earlier = before
                .remove(name)
                .filter(|earlier| earlier.home == look.home);
            if earlier
                .as_ref()
                .is_none_or(|earlier| earlier.card != look.card)
            {
                self.announce(name, Topic::Profile);
            }
            if earlier.is_none_or(|earlier| earlier.database != look.database) {
                self.announce(name, Topic::Conversations);
                if let Ok(scope) = self.local_caller().scope(name, Access::Read).await {
                    tokio::spawn(async move { scope.refresh_watched().await });
                }
            }
        }
        before
            .keys()
            .for_each(|gone| self.announce(gone, Topic::Profile));
        now
    }
}

impl Scope {
    async fn tidy(self) {
        self.profile.state.close_idle();
        self.forget_unused_chats();
        if self.profile.supervisor.is_due_a_look() {
            self.retire_if_gone().await;
            self.stop_worker_if_idle_for(self.engine.0.settings.worker_idle)
                .await;
        }
    }

    async fn retire_if_gone(&self) {
        let current = self
            .blocking(|scope| scope.engine.0.settings.root.resolve(scope.name()))
            .await;
        if current.as_ref() != Ok(self.home()) {
            self.engine
                .0
                .profiles
                .lock()
                .retain(|_, profile| !std::sync::Arc::ptr_eq(profile, &self.profile));
            self.profile.retire().await;
        }
    }
}
