//! The one place that holds a conversation's session in the worker.

use std::time::{Duration, Instant};

use parking_lot::Mutex;
use stoa_hermes::worker::Session;
use stoa_model::Options;

use crate::supervisor::{SettingsStamp, WorkerRef};

#[derive(Default)]
pub struct SessionSlot {
    /// Held while the session is opened, brought up to date or closed.
    pub changing: tokio::sync::Mutex<()>,
    /// Never held across a wait, so that Stop and an answer get at the session at once.
    open: Mutex<Option<OpenSession>>,
}

/// A session, with what it was last brought up to.
#[derive(Clone)]
pub struct OpenSession {
    pub session: Session,
    pub worker: WorkerRef,
    pub options: Options,
    pub settings: SettingsStamp,
    /// The last stored row that it knows of.
    pub last_row: i64,
    /// The number of undos that it knows of.
    pub rewinds: u64,
    pub last_used: Instant,
}

impl SessionSlot {
    pub fn get(&self) -> Option<OpenSession> {
        self.open.lock().clone()
    }

    pub fn set(&self, open: OpenSession) {
        *self.open.lock() = Some(open);
    }

    pub fn take(&self) -> Option<OpenSession> {
        self.open.lock().take()
    }

    /// Notes that the session itself has stored the rows through this one.
    pub fn advance_to(&self, last_row: i64) {
        if let Some(open) = &mut *self.open.lock() {
            open.last_row = last_row;
            open.last_used = Instant::now();
        }
    }

    /// Lets go of a session that has been closed from the other side.
    pub fn forget_if_closed(&self) {
        self.open.lock().take_if(|open| !open.session.is_open());
    }

    pub async fn close(&self) {
        drop(self.keep_closed().await);
    }

    /// Nothing can open it again while the guard lives.
    pub async fn keep_closed(&self) -> tokio::sync::MutexGuard<'_, ()> {
        let changing = self.changing.lock().await;
        if let Some(open) = self.take() {
            open.session.close().await;
        }
        changing
    }

    pub async fn close_if_unused_for(&self, idle: Duration) {
        let Ok(_changing) = self.changing.try_lock() else {
            return;
        };
        let unused = self
            .open
            .lock()
            .take_if(|open| open.last_used.elapsed() >= idle);
        if let Some(open) = unused {
            open.session.close().await;
        }
    }
}
