//! One conversation: what can be read of it and asked of it.
//!
//! The rules are in `machine`, and one task for each conversation runs them (`actor`). The methods
//! here send that task requests, and read what it has published. A turn goes on with no tab open.

mod actor;
mod allowance;
mod artefacts;
mod changes;
mod client;
mod context;
mod create;
mod directory;
mod environment;
mod follow;
mod goal;
mod operations;
mod outline;
mod processes;
mod recovery;
mod render;
mod revise;
mod rewind;
mod running;
mod send;
mod session;
mod subscription;
mod tasks;
mod transcript;

use std::time::Duration;

pub use allowance::allow_and_retry;
pub(crate) use context::{Context, check_text};
pub(crate) use create::chosen_working_dir;
pub use create::{check_directory, create};
pub use environment::new_environment;
pub use follow::{Answer, Follower, Progress, follow};
use futures::future::join_all;
pub(crate) use recovery::recover;
pub(crate) use running::running;
use stoa_hermes::Logged;
use stoa_model::{Ask, ConversationId, Result};
pub use subscription::Subscription;
use tokio::{sync::oneshot, time::timeout};

use self::client::Client;
use crate::{
    caps,
    live::Mail,
    profile::Profile,
    scope::{Chat, Level, Scope},
};

/// How long a worker has to take an interruption before it is stopped anyway.
const INTERRUPT_LIMIT: Duration = Duration::from_secs(2);

/// A conversation that is known to be in a scope's profile. It may do what that scope may.
pub struct Conversation<L: Level> {
    scope: Scope<L>,
    client: Client,
}

/// Finds a conversation by the id of any of its sessions.
pub async fn open<L: Level>(scope: &Scope<L>, id: &ConversationId) -> Result<Conversation<L>> {
    let id = id.clone();
    let find =
        move |profile: &Profile| profile.state(|db| Ok(db.summary(id.as_str())?.lineage.id()));
    let id = scope.grant().blocking(find).await?;
    Ok(Conversation::known(scope, id))
}

/// Finds where a message for a conversation goes: to itself, unless it has been closed.
pub(crate) async fn open_current(
    scope: &Scope<Chat>,
    id: &ConversationId,
) -> Result<Conversation<Chat>> {
    let conversation = open(scope, id).await?;
    match conversation.client.meta().await?.continued_as {
        Some(next) => open(scope, &next).await,
        None => Ok(conversation),
    }
}

/// Opens an idle conversation's session ahead of its next message, which reports any fault.
pub(crate) async fn open_ahead(profile: &Profile, id: ConversationId) {
    let client = Client::of(profile, id);
    if client.handle.has_agent() || client.as_running_task().is_some() {
        return;
    }
    let opened = async {
        if client.blocking(Client::opens_unchanged).await? {
            client.ready_session().await?;
            tracing::info!(profile = %profile.name(), opened = %client.id(), "agent built ahead");
        }
        Ok::<_, stoa_model::Error>(())
    };
    if let Err(error) = opened.await {
        tracing::debug!(conversation = %client.id(), "it was not opened ahead: {error}");
    }
}

/// All that the agents of a profile are waiting to hear.
pub fn asks(profile: &Profile) -> Vec<(ConversationId, Ask)> {
    let mut asks = Vec::new();
    for handle in profile.memory.conversations.all() {
        let own = handle.feed().activity.asks.clone();
        asks.extend(own.into_iter().map(|ask| (handle.id.clone(), ask)));
    }
    asks
}

/// Whether any conversation of a profile has a turn, a task or a question open.
pub(crate) fn is_working(profile: &Profile) -> bool {
    profile.memory.conversations.all().iter().any(|handle| {
        let activity = &handle.feed().activity;
        activity.turns() > 0 || !activity.asks.is_empty()
    })
}

/// Ends a profile's work and its worker, because Stoa is stopping.
pub(crate) async fn shut_down(profile: &Profile) {
    let mut working = profile.memory.conversations.all();
    working.retain(|handle| handle.activity().turns() > 0);
    cut_short(profile).await;
    profile.memory.supervisor.retire().await;
    // What the worker stored as it ended is not a turn of another program.
    let accounted = profile.blocking(move |profile| {
        working.iter().try_for_each(|handle| {
            caps::book(profile, &handle.id)?;
            let summary = profile.state(|db| db.summary(handle.id.as_str()))?;
            let store = profile.store();
            store
                .account_through(&handle.id, summary.lineage.last_row)
                .map(drop)
        })
    });
    accounted
        .await
        .or_log("interrupted work may be listed twice");
}

/// Interrupts all that is running in a profile. A worker that is only told to exit kills its
/// commands, and its agents then go on as if those had ended by themselves.
async fn cut_short(profile: &Profile) {
    let mut answers = Vec::new();
    for handle in profile.memory.conversations.all() {
        let (done, answer) = oneshot::channel();
        handle.post(Mail::CutShort(done));
        answers.push(answer);
    }
    if timeout(INTERRUPT_LIMIT, join_all(answers)).await.is_err() {
        tracing::warn!(profile = %profile.name(), "its worker is stopped with its agents running");
    }
}

/// Shows open tabs what was stored from outside Stoa.
pub(crate) fn refresh_watched(profile: &Profile) {
    for handle in profile.memory.conversations.all() {
        if handle.feed().log.is_watched() {
            handle.post(Mail::RefreshIfChanged);
        }
    }
}

impl<L: Level> Conversation<L> {
    fn known(scope: &Scope<L>, id: ConversationId) -> Self {
        Self {
            client: Client::of(scope.grant().profile(), id),
            scope: scope.clone(),
        }
    }

    pub fn id(&self) -> &ConversationId {
        self.client.id()
    }
}

impl<L: Level> Clone for Conversation<L> {
    fn clone(&self) -> Self {
        Self {
            scope: self.scope.clone(),
            client: self.client.clone(),
        }
    }
}
