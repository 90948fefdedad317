//! A session whose agent is built ahead of a new conversation. Nothing of it is stored until then.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use stoa_model::{Channel, ConversationId, Options, Result};

use super::{Events, Session, Worker};
use crate::{
    Config, WorkingDir,
    home::Stamped,
    protocol::{extensions as own, methods},
    source_of,
};

/// The session's id, and so the agent's prompt, says when it began.
const LONGEST_WAIT: Duration = Duration::from_secs(600);
/// What an agent reads as it is built.
const READ_BY_AGENT: [&str; 6] = [
    "config.yaml",
    ".env",
    "memories/MEMORY.md",
    "memories/USER.md",
    "SOUL.md",
    "auth.json",
];

pub struct Spare {
    pub session: Session,
    pub events: Events,
    stored_id: String,
    at: WorkingDir,
    read: Stamped,
    opened: Instant,
}

impl Worker {
    /// Hermes 0.19 would count a spare against `max_concurrent_sessions`. Later ones count turns.
    pub fn has_room_for_spare(&self, config: &Config) -> bool {
        self.declares_protocol() || !config.limits_sessions()
    }

    /// A spare for the web, with the profile's own model. Returns once its agent is ready.
    pub async fn open_spare(self: &Arc<Self>, at: &WorkingDir) -> Result<Spare> {
        let read = Stamped::now(READ_BY_AGENT.map(|name| self.home.path().join(name)));
        let create = methods::CreateBlank {
            source: source_of(Channel::Web).to_owned(),
            // Hermes would store a session with a remote directory at once.
            cwd: match at {
                WorkingDir::Local(_) => at.path().map(Into::into),
                WorkingDir::Remote(_) => None,
            },
        };
        let created = self.call(create).await?;
        let (session, events) = self.attach(created.session_id);
        if let Err(error) = session.start_agent(at, &Options::default()).await {
            session.close().await;
            return Err(error);
        }
        let session_id = session.id();
        if let Err(error) = self.call(own::DraftPrompt { session_id }).await {
            tracing::debug!("a spare's prompt was not drafted: {error}");
        }
        let (profile, id) = (self.home.name(), &created.stored_session_id);
        tracing::info!(%profile, spare = %id, "agent built ahead");
        Ok(Spare {
            session,
            events,
            stored_id: created.stored_session_id,
            at: at.clone(),
            read,
            opened: Instant::now(),
        })
    }
}

impl Spare {
    /// Whether its agent is what one built now would be.
    pub fn is_fresh(&self) -> bool {
        self.session.is_open() && self.opened.elapsed() < LONGEST_WAIT && !self.read.have_changed()
    }

    pub fn suits(&self, at: &WorkingDir) -> bool {
        self.at == *at && self.is_fresh()
    }

    /// Stores it as an empty conversation.
    pub async fn store(&self) -> Result<ConversationId> {
        let create = own::Create {
            stored_id: Some(self.stored_id.clone()),
            source: source_of(Channel::Web).to_owned(),
            title: None,
        };
        Ok(self.session.worker.call(create).await?.stored_id.into())
    }
}
