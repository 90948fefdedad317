//! What one open tab is told: the events of its conversation, and word of what else has changed.
//!
//! It hears only of profiles that its person may read, and stops hearing the moment that a grant or
//! a sign-in goes.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::Arc,
};

use stoa_model::{Access, ConversationId, Error, FromTab, ProfileName, Result, ToTab, Topic};
use tokio::sync::{broadcast, watch};

use crate::{
    activity,
    conversation::{self, Subscription},
    limits::SocketPermit,
    presence::Viewer,
    scope::{Caller, Read, Scope},
};

pub struct Tab {
    caller: Caller,
    changes: broadcast::Receiver<(ProfileName, Topic)>,
    access_changes: watch::Receiver<()>,
    /// Stays set until a check has run to its end, which a cancelled one has not.
    unchecked: bool,
    /// A member's grants.
    granted: BTreeMap<ProfileName, Access>,
    watched: Option<Watched>,
    is_in_front: bool,
    due: VecDeque<ToTab>,
    _permit: SocketPermit,
}

struct Watched {
    profile: ProfileName,
    conversation: ConversationId,
    events: Subscription,
    scope: Scope<Read>,
    /// Set while the tab is in front.
    viewer: Option<Arc<Viewer>>,
}

impl Tab {
    pub fn open(caller: &Caller) -> Result<Self> {
        let engine = &caller.engine;
        Ok(Self {
            _permit: engine.load().admit_socket(caller.person.id)?,
            changes: engine.0.changes.subscribe(),
            access_changes: engine.0.accounts.changed.subscribe(),
            unchecked: true,
            granted: BTreeMap::new(),
            watched: None,
            is_in_front: false,
            due: VecDeque::new(),
            caller: caller.without_cache(),
        })
    }

    /// Acts on a message from the tab.
    pub async fn handle(&mut self, request: FromTab) {
        match request {
            FromTab::Watch {
                profile,
                conversation,
                after,
            } => self.watch(profile, conversation, after).await,
            FromTab::Unwatch => self.watched = None,
            FromTab::InFront(is_in_front) => self.is_in_front = is_in_front,
        }
        let Some(watched) = &mut self.watched else {
            return;
        };
        watched.viewer = None;
        if self.is_in_front {
            let presence = &self.caller.engine.0.presence;
            let person = self.caller.person.id;
            watched.viewer = Some(presence.add(person, &watched.profile, &watched.conversation));
            activity::mark_conversation_seen(&watched.scope, &watched.conversation).await;
        }
    }

    async fn watch(&mut self, profile: ProfileName, conversation: ConversationId, after: u64) {
        self.watched = None;
        let caller = self.caller.without_cache();
        let found = async {
            let scope = caller.scope::<Read>(&profile).await?;
            Ok((conversation::open(&scope, &conversation).await?, scope))
        };
        match found.await {
            Ok((found, scope)) => {
                self.watched = Some(Watched {
                    profile,
                    conversation,
                    events: found.subscribe(after),
                    scope,
                    viewer: None,
                });
            }
            Err(error) => self.due.push_back(ToTab::Refused {
                profile,
                conversation,
                error,
            }),
        }
    }

    /// Notes that the browser has answered a ping.
    pub fn note_sign_of_life(&self) {
        if let Some(viewer) = self.watched.as_ref().and_then(|own| own.viewer.as_ref()) {
            viewer.note_sign_of_life();
        }
    }

    /// Has the sign-in checked again, since it also runs out by itself, which nothing announces.
    pub fn check_soon(&mut self) {
        self.unchecked = true;
    }

    /// `None` when the tab must connect anew, or sign in. It can be cancelled without loss.
    pub async fn next(&mut self) -> Option<ToTab> {
        loop {
            if self.unchecked {
                self.check_access().await.ok()?;
                self.unchecked = false;
            }
            if let Some(due) = self.due.pop_front() {
                return Some(due);
            }
            tokio::select! {
                biased;
                _ = self.access_changes.changed() => self.unchecked = true,
                change = self.changes.recv() => {
                    let (profile, topic) = change.ok()?;
                    let of_profile = !matches!(topic, Topic::Telegram | Topic::Accounts);
                    if self.caller.person.is_owner() || of_profile && self.granted.contains_key(&profile) {
                        return Some(ToTab::Changed { profile, topic });
                    }
                }
                event = next_event(&mut self.watched) => match event {
                    Ok(event) => return Some(event),
                    Err(error) => self.refuse_watched(error),
                },
            }
        }
    }

    async fn check_access(&mut self) -> Result<()> {
        let engine = &self.caller.engine;
        let person = self.caller.person.id;
        if !self.caller.person.is_still_admitted(engine).await? {
            return Err(Error::signed_out());
        }
        if self.caller.person.is_owner() {
            return Ok(());
        }
        let grants = engine.stored(move |store| store.grants(person)).await?;
        let granted: BTreeMap<_, _> = grants
            .into_iter()
            .map(|grant| (grant.profile, grant.access))
            .collect();
        if let Some(lost) = self
            .watched
            .as_ref()
            .filter(|watched| !granted.contains_key(&watched.profile))
        {
            self.refuse_watched(Error::no_profile(&lost.profile));
        }
        let changed = self
            .granted
            .keys()
            .chain(granted.keys())
            .find(|name| self.granted.get(name) != granted.get(name));
        self.due.extend(changed.map(|profile| ToTab::Changed {
            profile: profile.clone(),
            topic: Topic::Profile,
        }));
        self.granted = granted;
        Ok(())
    }

    fn refuse_watched(&mut self, error: Error) {
        if let Some(Watched {
            profile,
            conversation,
            ..
        }) = self.watched.take()
        {
            self.due.push_back(ToTab::Refused {
                profile,
                conversation,
                error,
            });
        }
    }
}

async fn next_event(watched: &mut Option<Watched>) -> Result<ToTab> {
    match watched {
        Some(watched) => watched.events.next().await,
        None => std::future::pending().await,
    }
}
