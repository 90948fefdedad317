//! Who is looking at which conversation.

use std::{
    sync::{Arc, Weak},
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use stoa_model::{ConversationId, ProfileName};

use crate::store::PersonId;

/// A tab answers a ping every 20 seconds. One that has missed two is asleep, or off the network.
const LONGEST_SILENCE: Duration = Duration::from_secs(45);

#[derive(Default)]
pub(crate) struct Presence(Mutex<Vec<Weak<Viewer>>>);

/// A tab that is in front, and shows a conversation. It counts until it is dropped.
pub(crate) struct Viewer {
    person: PersonId,
    profile: ProfileName,
    conversation: ConversationId,
    heard_at: Mutex<Instant>,
}

impl Presence {
    pub fn add(
        &self,
        person: PersonId,
        profile: &ProfileName,
        conversation: &ConversationId,
    ) -> Arc<Viewer> {
        let viewer = Arc::new(Viewer {
            person,
            profile: profile.clone(),
            conversation: conversation.clone(),
            heard_at: Mutex::new(Instant::now()),
        });
        let mut viewers = self.0.lock();
        viewers.retain(|viewer| viewer.strong_count() > 0);
        viewers.push(Arc::downgrade(&viewer));
        viewer
    }

    pub fn looking_at(
        &self,
        profile: &ProfileName,
        conversation: &ConversationId,
    ) -> Vec<PersonId> {
        let viewers = self.0.lock();
        let mut people = Vec::new();
        for viewer in viewers.iter().filter_map(Weak::upgrade) {
            let shows_it = viewer.profile == *profile && viewer.conversation == *conversation;
            if shows_it && viewer.heard_at.lock().elapsed() < LONGEST_SILENCE {
                people.push(viewer.person);
            }
        }
        people
    }
}

impl Viewer {
    pub fn note_sign_of_life(&self) {
        *self.heard_at.lock() = Instant::now();
    }
}
