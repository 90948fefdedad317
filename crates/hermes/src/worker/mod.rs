//! One profile's Hermes worker: calls to it, and the routing of its events and requests to their sessions.

mod asks;
mod commands;
mod errors;
mod event;
mod goals;
mod imports;
mod one_shot;
mod options;
mod processes;
mod references;
mod routing;
mod session;
mod skill_offers;
mod spare;
mod speech;
mod start;
mod stored;
mod tasks;

use std::{
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
    time::Duration,
};

pub use asks::{ApprovalChoice, may_be_masked};
pub use commands::{CommandCatalog, CommandInfo, Dispatched};
pub use event::{Ending, Judgement, SessionEvent, TaskStatus, TurnEnd};
use parking_lot::Mutex;
use serde_json::Value;
pub use session::{Events, Prompt, Session, StoredHistory};
pub use skill_offers::SkillOrigin;
pub use spare::Spare;
pub use start::{Connecting, Connector};
use stoa_i18n::phrase;
use stoa_model::{Error, Result};
pub use stored::BranchPlan;
use tokio::{
    sync::{oneshot, watch},
    time::timeout,
};

use self::{routing::Routes, start::Greeted};
use crate::{
    Home, Logged, Secrets,
    protocol::{
        Method, RpcError, USUAL_LIMIT,
        extensions::{AskBusy, AskGrown},
        methods::Ping,
    },
    without_escapes,
};
pub use crate::{
    protocol::{
        Frame,
        extensions::{FileChange, StagedSkill, WriteTried},
    },
    transport::{Connection, Received, Transport},
};

const EXIT_GRACE: Duration = Duration::from_secs(5);

pub struct Worker {
    home: Home,
    transport: Box<dyn Transport>,
    next_id: AtomicU64,
    routes: Mutex<Routes>,
    secrets: Secrets,
    greeted: OnceLock<Greeted>,
    /// Set once a command was allowed for a conversation. Only this process knows of that.
    holds_allowances: AtomicBool,
    /// How it ended, once it has.
    ended: watch::Sender<Option<String>>,
}

/// Why a call has no result.
enum CallError {
    Refused(RpcError),
    TooSlow,
    WorkerGone,
}

impl Worker {
    fn over((transport, received): Connection, home: &Home, secrets: Secrets) -> Arc<Self> {
        let worker = Arc::new(Self {
            home: home.clone(),
            transport,
            next_id: AtomicU64::new(1),
            routes: Mutex::default(),
            secrets,
            greeted: OnceLock::new(),
            holds_allowances: AtomicBool::new(false),
            ended: watch::Sender::new(None),
        });
        tokio::spawn(worker.clone().route(received));
        worker
    }

    pub fn pid(&self) -> Option<u32> {
        self.transport.process_id()
    }

    pub fn is_alive(&self) -> bool {
        !self.routes.lock().closed
    }

    /// Asks the worker to close its sessions and exit, and kills it if it does not.
    pub async fn stop(&self) {
        self.transport.close();
        if timeout(EXIT_GRACE, self.exit()).await.is_err() {
            self.transport.abort(&phrase!("it was told to stop"));
            self.exit().await;
        }
    }

    /// Waits for its end, and says how that came.
    pub async fn exit(&self) -> Error {
        let mut ended = self.ended.subscribe();
        let how = match ended.wait_for(Option::is_some).await {
            Ok(how) => how.clone().unwrap_or_default(),
            Err(_) => String::new(),
        };
        self.located(errors::worker_stopped(how))
    }

    /// Ends the terminal's commands, which an orderly exit leaves running.
    pub async fn end_what_it_started(self: &Arc<Self>) {
        let this = self.clone();
        tokio::task::spawn_blocking(move || this.transport.end_commands())
            .await
            .or_log("a worker's commands may still be running");
    }

    /// Whether it has work of its own that stopping it would lose.
    pub async fn is_busy(&self) -> Result<bool> {
        self.call(AskBusy {}).await
    }

    /// Whether it is much larger than at its first turn, and has no process that a turn has left.
    pub async fn has_grown(&self) -> Result<bool> {
        self.call(AskGrown {}).await
    }

    /// Whether its successor would ask again about a command that was allowed for a conversation.
    pub fn holds_allowances(&self) -> bool {
        self.holds_allowances.load(Ordering::Relaxed)
    }

    /// Kills the worker if it ever leaves a ping unanswered for `limit`. The thread that reads all
    /// requests answers pings itself, so only a worker that hangs is silent.
    async fn heartbeat(self: Arc<Self>, limit: Duration) {
        while timeout(limit / 6, self.exit()).await.is_err() {
            if let Err(CallError::TooSlow) = self.exchange(limit, Ping {}).await {
                self.transport.abort(&phrase!("it did not answer"));
            }
        }
    }

    async fn call<Call: Method>(&self, call: Call) -> Result<Call::Reply> {
        self.call_within(USUAL_LIMIT, call).await
    }

    /// A call that takes too long fails by itself. The worker and its other calls go on.
    async fn call_within<Call: Method>(&self, limit: Duration, call: Call) -> Result<Call::Reply> {
        let outcome = self.exchange(limit, call).await;
        self.read_reply::<Call>(outcome).await
    }

    /// A call that gives `None` when Hermes refuses with this code.
    async fn call_unless<Call: Method>(
        &self,
        code: i64,
        call: Call,
    ) -> Result<Option<Call::Reply>> {
        match self.exchange(USUAL_LIMIT, call).await {
            Err(CallError::Refused(error)) if error.code == code => Ok(None),
            outcome => self.read_reply::<Call>(outcome).await.map(Some),
        }
    }

    async fn exchange<Call: Method>(
        &self,
        limit: Duration,
        call: Call,
    ) -> Result<Value, CallError> {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let (sender, receiver) = oneshot::channel();
        {
            let mut routes = self.routes.lock();
            if routes.closed {
                return Err(CallError::WorkerGone);
            }
            routes.replies.insert(id, sender);
        }
        self.transport.send(&Frame::call(id, Call::NAME, call));
        let Ok(reply) = timeout(limit, receiver).await else {
            self.routes.lock().replies.remove(&id);
            return Err(CallError::TooSlow);
        };
        reply
            .map_err(|_| CallError::WorkerGone)?
            .map_err(CallError::Refused)
    }

    async fn read_reply<Call: Method>(
        &self,
        outcome: Result<Value, CallError>,
    ) -> Result<Call::Reply> {
        let error = match outcome.map(serde_json::from_value) {
            Ok(Ok(reply)) => return Ok(reply),
            Ok(Err(error)) => errors::unknown_answer(Call::NAME, error),
            Err(CallError::Refused(error)) => self.refusal(Call::NAME, &error),
            Err(CallError::TooSlow) => errors::call_timed_out(Call::NAME),
            Err(CallError::WorkerGone) => return Err(self.exit().await),
        };
        Err(self.located(error))
    }

    /// Turns Hermes' numbered refusal into one of Stoa's errors.
    fn refusal(&self, method: &str, error: &RpcError) -> Error {
        let said = self.secrets.hide(&without_escapes(&error.message));
        match error.code {
            RpcError::UNKNOWN_METHOD => errors::method_missing(method),
            // One program at a time may write to a session. The second line says which has it.
            4090 if let Some((_, details)) = said.split_once("\nDetails: ") => {
                errors::session_held_elsewhere(details)
            }
            4001 | 4009 | 4022 | 4023 | 4090 => errors::hermes_conflict(said),
            4007 | 4064 => errors::hermes_not_found(said),
            4000..5000 => errors::hermes_invalid(said),
            _ => errors::hermes_error(said),
        }
    }

    fn located(&self, error: Error) -> Error {
        error.in_profile(self.home.name())
    }
}

#[cfg(test)]
mod tests;
