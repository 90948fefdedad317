//! Starts a profile's one worker on demand, replaces it after a crash, a change of settings or an update of Hermes,
//! and stops it when idle.

use std::{
    ops::Deref,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use stoa_hermes::{
    Config,
    worker::{Session, Worker},
};
use stoa_model::{Error, ErrorCode, Result};
use tokio::sync::{Mutex, OnceCell, OwnedSemaphorePermit};

use crate::{Scope, scope::Profile};

const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
const LOOK_INTERVAL: Duration = Duration::from_secs(2);

/// The fingerprint of a profile's settings. `None` while they cannot be read.
pub(crate) type SettingsStamp = Option<u64>;

#[derive(Default)]
pub(crate) struct Supervisor {
    slot: Mutex<Slot>,
    retired: AtomicBool,
}

#[derive(Default)]
struct Slot {
    running: Option<Arc<Running>>,
    settings: SettingsStamp,
    last_used: Option<Instant>,
    last_look: Option<Instant>,
    /// The last failure to start, when it was, and how many there have been in a row.
    failed: Option<(Error, Instant, u32)>,
}

struct Running {
    worker: Arc<Worker>,
    blank: OnceCell<Session>,
    _room: OwnedSemaphorePermit,
}

/// Keeps the worker from being stopped or replaced.
pub(crate) struct Lease {
    running: Arc<Running>,
    /// As they are now, which a worker that was busy when they changed has not seen.
    pub settings: SettingsStamp,
}

impl Deref for Lease {
    type Target = Arc<Worker>;

    fn deref(&self) -> &Arc<Worker> {
        &self.running.worker
    }
}

impl Lease {
    pub async fn blank_session(&self) -> Result<&Session> {
        self.running
            .blank
            .get_or_try_init(|| self.open_blank())
            .await
    }
}

impl Profile {
    /// Stops the worker for good. If that cuts a turn short, its commands end too.
    pub async fn retire(&self) {
        self.supervisor.retired.store(true, Ordering::Relaxed);
        let mut slot = self.supervisor.slot.lock().await;
        let Some(running) = slot.running.take() else {
            return;
        };
        let chats: Vec<_> = self.chats.lock().values().cloned().collect();
        let was_working = chats.iter().any(|chat| chat.needs_worker());
        running.worker.stop().await;
        if was_working {
            running.worker.end_what_it_started().await;
        }
    }
}

impl Supervisor {
    /// Whether it has a worker that housekeeping has not looked at lately.
    pub fn is_due_a_look(&self) -> bool {
        let Ok(mut slot) = self.slot.try_lock() else {
            return false;
        };
        let due = slot.running.is_some()
            && slot
                .last_look
                .is_none_or(|look| look.elapsed() >= LOOK_INTERVAL);
        if due {
            slot.last_look = Some(Instant::now());
        }
        due
    }

    pub async fn worker_pid(&self) -> Option<u32> {
        self.slot
            .lock()
            .await
            .running
            .as_ref()
            .filter(|running| running.worker.is_alive())?
            .worker
            .pid()
    }

    pub fn is_retired(&self) -> bool {
        self.retired.load(Ordering::Relaxed)
    }
}

impl Scope {
    pub(crate) async fn worker(&self) -> Result<Lease> {
        let runtime = self.engine.runtime().await?;
        let mut slot = self.profile.supervisor.slot.lock().await;
        if self.profile.supervisor.is_retired() {
            return Err(self.home().error(
                ErrorCode::Unavailable,
                "its home is gone or has moved, or Stoa is stopping.",
            ));
        }
        let settings = self
            .blocking(|scope| {
                Ok(Config::read(scope.home())
                    .ok()
                    .map(|config| config.fingerprint()))
            })
            .await?;
        slot.last_used = Some(Instant::now());
        if let Some(running) = slot.running.take() {
            // Asking is the only way to know of a death that came a moment ago.
            if running.worker.check_paths().await.is_ok()
                && (settings == slot.settings && !running.worker.is_outdated()
                    || self.is_using(&running).await)
            {
                return Ok(Lease {
                    running: slot.running.insert(running).clone(),
                    settings,
                });
            }
            running.worker.stop().await;
        }
        let failures = match slot.failed.as_ref().filter(|_| settings == slot.settings) {
            Some((error, at, failures)) if at.elapsed() < backoff(*failures) => {
                return Err(error.clone());
            }
            failed => failed.map_or(0, |(_, _, failures)| *failures),
        };
        slot.settings = settings;
        let (config, room) = (self.config().await?, self.room_for_worker().await?);
        let started = Worker::start(
            runtime,
            self.home(),
            &config,
            self.engine.0.settings.worker_timeout,
        )
        .await;
        slot.failed = started
            .as_ref()
            .err()
            .map(|error| (error.clone(), Instant::now(), failures + 1));
        let running = Arc::new(Running {
            worker: started?,
            blank: OnceCell::new(),
            _room: room,
        });
        if running.worker.keeps_pins() {
            tokio::spawn(self.clone().hand_over_pins_when_free());
        }
        Ok(Lease {
            running: slot.running.insert(running).clone(),
            settings,
        })
    }

    /// At the limit, the worker that has been idle longest makes room.
    async fn room_for_worker(&self) -> Result<OwnedSemaphorePermit> {
        let mut others = self.engine.live_scopes();
        others.sort_by_cached_key(|other| {
            other
                .profile
                .supervisor
                .slot
                .try_lock()
                .ok()
                .and_then(|slot| slot.last_used)
        });
        let mut others = others.into_iter();
        loop {
            if let Ok(room) = self.engine.0.load.workers.clone().try_acquire_owned() {
                return Ok(room);
            }
            let limit = self.engine.0.settings.limits.workers;
            let busy = || {
                Error::rate_limited(format!(
                    "Waiting for a worker: --max-workers is {limit}, and all are busy."
                ))
            };
            others
                .next()
                .ok_or_else(busy)?
                .stop_worker_if_idle_for(Duration::ZERO)
                .await;
        }
    }

    /// Starts the worker ahead of a first message. A profile with no model is left alone.
    pub async fn warm(&self) -> Result<()> {
        if self.config().await?.model().is_some() {
            match self.worker().await {
                Err(error) if error.code == ErrorCode::RateLimited => {}
                worker => drop(worker?),
            }
        }
        Ok(())
    }

    pub(crate) async fn stop_worker_if_idle_for(&self, idle: Duration) {
        let Ok(mut slot) = self.profile.supervisor.slot.try_lock() else {
            return;
        };
        let Some(running) = slot.running.take() else {
            return;
        };
        if self.is_using(&running).await {
            slot.last_used = Some(Instant::now());
        } else if slot.last_used.is_none_or(|used| used.elapsed() >= idle) {
            return running.worker.stop().await;
        } else {
            self.close_idle_sessions().await;
        }
        slot.running = Some(running);
    }

    /// `running` must have been taken out of its slot, so that any other reference is a lease.
    async fn is_using(&self, running: &Arc<Running>) -> bool {
        Arc::strong_count(running) > 1
            || self.chats().iter().any(|chat| chat.needs_worker())
            || running
                .worker
                .is_busy()
                .await
                .unwrap_or_else(|_| running.worker.is_alive())
    }
}

fn backoff(failures: u32) -> Duration {
    LONGEST_BACKOFF.min(Duration::from_millis(250) * 2u32.pow(failures.min(8)))
}
