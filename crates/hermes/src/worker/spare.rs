//! A session whose agent is built ahead of a new conversation. Nothing of it is stored until then.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use stoa_model::{Channel, ConversationId, Options, Result};

use super::{Events, Session, Worker};
use crate::{
    WorkingDir,
    home::Stamped,
    protocol::{extensions as own, methods},
    source_of,
};

/// The session's id, and so the agent's prompt, says when it began.
const LONGEST_WAIT: Duration = Duration::from_secs(600);
/// What an agent reads as it is built, beside the settings.
const READ_BY_AGENT: [&str; 4] = [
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
        // This drafts a system prompt, which fills Hermes' caches for the real one.
        if let Err(error) = session.context().await {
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
    /// Whether its agent is what one built now, for this directory, would be.
    pub fn suits(&self, at: &WorkingDir) -> bool {
        self.at == *at
            && self.session.is_open()
            && self.opened.elapsed() < LONGEST_WAIT
            && !self.read.have_changed()
    }

    /// Stores it as an empty conversation.
    pub async fn store(&self, title: Option<&str>) -> Result<ConversationId> {
        let create = own::Create {
            stored_id: Some(self.stored_id.clone()),
            source: source_of(Channel::Web).to_owned(),
            title: title.map(Into::into),
        };
        Ok(self.session.worker.call(create).await?.stored_id.into())
    }
}
