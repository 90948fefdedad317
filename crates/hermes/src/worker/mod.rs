//! One profile's Hermes worker: calls to it, and the routing of its events and requests to their sessions.

mod asks;
mod commands;
mod event;
mod options;
mod routing;
mod session;
mod start;
mod stored;

use std::{
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

pub use commands::{CommandCatalog, CommandInfo, Dispatched};
pub use event::{Ending, SessionEvent, TurnEnd};
use parking_lot::Mutex;
use serde_json::Value;
pub use session::{Events, Prompt, Session};
use stoa_model::{Error, ErrorCode, Result};
pub use stored::BranchPlan;
use tokio::{
    sync::{oneshot, watch},
    time::timeout,
};

use self::{routing::Routes, start::Greeted};
pub use crate::protocol::extensions::{FileChange, Preview};
use crate::{
    Home, Secrets,
    protocol::{Frame, Method, RpcError, USUAL_LIMIT, extensions::AskBusy, methods::Ping},
    transport::{Connection, Transport},
    without_escapes,
};

const EXIT_GRACE: Duration = Duration::from_secs(5);

pub struct Worker {
    home: Home,
    transport: Box<dyn Transport>,
    next_id: AtomicU64,
    routes: Mutex<Routes>,
    secrets: Secrets,
    greeted: OnceLock<Greeted>,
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
            self.transport.abort("it was told to stop");
            self.exit().await;
        }
    }

    /// Waits for its end, and says how that came.
    pub async fn exit(&self) -> Error {
        let how = self
            .ended
            .subscribe()
            .wait_for(Option::is_some)
            .await
            .ok()
            .and_then(|how| how.clone());
        self.home
            .error(ErrorCode::Unavailable, how.unwrap_or_default())
    }

    /// An orderly exit leaves a terminal's commands running.
    pub async fn end_what_it_started(self: &Arc<Self>) {
        let this = self.clone();
        tokio::task::spawn_blocking(move || this.transport.end_commands())
            .await
            .ok();
    }

    /// Whether it has work of its own that stopping it would lose.
    pub async fn is_busy(&self) -> Result<bool> {
        self.call(AskBusy {}).await
    }

    /// The thread that reads all requests answers `ping` itself, so only a worker that hangs is silent.
    async fn keep_pinging(self: Arc<Self>, patience: Duration) {
        while timeout(patience / 6, self.exit()).await.is_err() {
            if let Err(CallError::TooSlow) = self.exchange(patience, Ping {}).await {
                self.transport.abort("it did not answer");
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

    /// `None` when Hermes refuses with this code.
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
        let failed = |message: String| self.home.error(ErrorCode::Unavailable, message);
        match outcome {
            Ok(reply) => serde_json::from_value(reply).map_err(|error| {
                failed(format!(
                    "Hermes gave an unknown answer to {}: {error}.",
                    Call::NAME
                ))
            }),
            Err(CallError::Refused(error)) => Err(self.refusal(Call::NAME, &error)),
            Err(CallError::TooSlow) => Err(failed(format!(
                "Hermes did not answer {} in time. It may still finish.",
                Call::NAME
            ))),
            Err(CallError::WorkerGone) => Err(self.exit().await),
        }
    }

    fn refusal(&self, method: &str, error: &RpcError) -> Error {
        let said = self.secrets.hide(&without_escapes(&error.message));
        let (code, message) = match error.code {
            RpcError::UNKNOWN_METHOD => {
                let message = format!(
                    "that is switched off, because this Hermes has no method {method}. Update Stoa."
                );
                (ErrorCode::Unavailable, message)
            }
            4090 => (ErrorCode::Conflict, held_elsewhere(&said)),
            4007 | 4064 => (ErrorCode::NotFound, said),
            4001 | 4009 | 4022 | 4023 => (ErrorCode::Conflict, said),
            4000..5000 => (ErrorCode::Invalid, said),
            _ => (ErrorCode::Unavailable, said),
        };
        self.home.error(code, message)
    }
}

/// Hermes lets one program at a time write to a session. Its second line says which program has it.
fn held_elsewhere(said: &str) -> String {
    match said.split_once("\nDetails: ") {
        Some((_, details)) => format!(
            "this conversation is open in another Hermes program, such as the terminal, and only one may write to it. \
             Close it there and try again, or branch it to go on here. Hermes says: {details}"
        ),
        // The same code stands for a limit on how many sessions may be active.
        None => said.to_owned(),
    }
}

#[cfg(test)]
mod tests;
