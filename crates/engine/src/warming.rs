//! Does a first message's slow work ahead of it, and replaces a worker that has grown.
//!
//! Nobody waits for any of this. A fault here is met again, and reported, by the message itself.

use std::cmp::Reverse;

use stoa_hermes::{Logged, WorkingDir};
use stoa_model::{ConversationId, ErrorCode, Result};

use crate::{
    conversation::{self, chosen_working_dir},
    profile::Profile,
    scope::{Chat, Scope},
    supervisor::WorkerRef,
};

/// How many of a replaced worker's conversations are opened in its successor.
const CARRIED_OVER: usize = 3;

/// Where a message may soon be sent.
#[derive(Default)]
pub struct Upcoming {
    pub conversation: Option<ConversationId>,
    /// The directory that was chosen for a new conversation.
    pub cwd: Option<String>,
    /// A conversation that is only being read is not opened.
    pub is_typed: bool,
}

/// Starts the worker, and returns once it runs. The agent is then built in the background. A profile
/// with no model is left alone.
pub async fn warm(scope: &Scope<Chat>, upcoming: Upcoming) -> Result<()> {
    let config = scope.config().await?;
    if config.model().is_none() {
        return Ok(());
    }
    let worker = match scope.worker().await {
        // If all workers are busy, the first message waits for one.
        Err(error) if error.code == ErrorCode::RateLimited => return Ok(()),
        lease => lease?.held,
    };
    let conversations = &scope.memory.conversations;
    let live = upcoming
        .conversation
        .as_ref()
        .and_then(|id| conversations.get(id));
    if live.is_some_and(|handle| handle.has_agent()) {
        return Ok(());
    }
    let at = upcoming
        .cwd
        .filter(|cwd| !cwd.trim().is_empty())
        .and_then(|cwd| chosen_working_dir(scope, &config, &cwd).ok())
        .filter(|own| matches!(own, WorkingDir::Local(_)));
    let scope = scope.clone();
    tokio::spawn(async move {
        // The first agent takes longest. As a spare it holds no lease, so new settings need not wait.
        build_spare(&scope, &worker, at).await;
        if let Some(id) = upcoming.conversation.filter(|_| upcoming.is_typed)
            && let Ok(current) = conversation::open_current(&scope, &id).await
        {
            conversation::open_ahead(&scope, current.id().clone()).await;
        }
    });
    Ok(())
}

/// Builds the next spare, once the conversation that took the last has ended its turn.
pub(crate) async fn restock(profile: &Profile) {
    if let Some(worker) = profile.memory.supervisor.unleased()
        && worker.spare.is_due()
    {
        build_spare(profile, &worker, None).await;
    }
}

/// Replaces a resting worker that has grown, and readies its successor for the next message.
pub(crate) async fn renew_if_grown(profile: &Profile) {
    let supervisor = &profile.memory.supervisor;
    let rest = profile.engine.settings().worker_renew;
    let pid = supervisor.worker_pid().await;
    let has_yolo = profile
        .memory
        .yolo
        .lock()
        .values()
        .any(|own| Some(*own) == pid);
    let recent = recently_used(profile);
    if has_yolo || !supervisor.stop_if_grown(rest).await {
        return;
    }
    tracing::info!(profile = %profile.name(), "a worker that has grown is replaced");
    let started = profile.worker().await.map(|lease| lease.held);
    let Some(worker) = started.or_log("the next message starts the worker") else {
        return;
    };
    build_spare(profile, &worker, None).await;
    for id in recent {
        conversation::open_ahead(profile, id).await;
    }
}

fn recently_used(profile: &Profile) -> Vec<ConversationId> {
    let mut open: Vec<_> = profile
        .memory
        .conversations
        .all()
        .iter()
        .filter_map(|handle| Some((handle.session.get()?.last_used, handle.id.clone())))
        .collect();
    open.sort_by_key(|(last_used, _)| Reverse(*last_used));
    open.into_iter()
        .take(CARRIED_OVER)
        .map(|(_, id)| id)
        .collect()
}

/// With no directory, it is for the profile's own.
async fn build_spare(profile: &Profile, worker: &WorkerRef, at: Option<WorkingDir>) {
    let built = async {
        let config = profile.config().await?;
        if !worker.worker.has_room_for_spare(&config) {
            return Ok(());
        }
        let at = at.map_or_else(|| config.working_dir(), Ok)?;
        worker.spare.fill(&worker.worker, &at).await
    };
    if let Err(error) = built.await {
        tracing::debug!(profile = %profile.name(), "no agent was built ahead: {error}");
    }
}
