//! Keeps a worker's one spare session, whose agent waits for the next new conversation.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use stoa_hermes::{
    WorkingDir,
    worker::{Spare, Worker},
};
use stoa_model::Result;
use tokio::sync::{Mutex, MutexGuard};

#[derive(Default)]
pub(crate) struct SpareSlot {
    /// Locked while one is being built.
    kept: Mutex<Option<Spare>>,
    /// Set by a new conversation, since another tends to follow.
    is_wanted: AtomicBool,
}

impl SpareSlot {
    /// Makes sure that there is one for this directory.
    pub async fn fill(&self, worker: &Arc<Worker>, at: &WorkingDir) -> Result<()> {
        let mut kept = self.kept.lock().await;
        if let Some(unsuited) = kept.take_if(|spare| !spare.suits(at)) {
            unsuited.session.close().await;
        }
        if kept.is_none() {
            *kept = Some(worker.open_spare(at).await?);
        }
        Ok(())
    }

    /// The spare, if it is ready and suits. One that is still being built is not waited for, as that
    /// would keep a message from being acknowledged.
    pub fn take(&self, at: &WorkingDir) -> Option<Spare> {
        self.is_wanted.store(true, Ordering::Relaxed);
        self.kept.try_lock().ok()?.take_if(|spare| spare.suits(at))
    }

    /// True once after each `take`, unless another has been built since.
    pub fn is_due(&self) -> bool {
        let is_lacking =
            |kept: MutexGuard<Option<Spare>>| !kept.as_ref().is_some_and(Spare::is_fresh);
        self.is_wanted.swap(false, Ordering::Relaxed) && self.kept.try_lock().is_ok_and(is_lacking)
    }
}
