//! Starts a profile's one worker on demand, and replaces it after a crash, a change of settings or
//! an update of Hermes.

use std::{
    ops::Deref,
    sync::{
        Arc, Weak,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use stoa_hermes::{
    Config, Home, Runtime,
    worker::{Connector, Session, Worker},
};
use stoa_model::{Error, Result};
use tokio::sync::{Mutex, OnceCell, OwnedSemaphorePermit, Semaphore};
use tokio_util::task::{TaskTracker, task_tracker::TaskTrackerToken};

use crate::{blocking, errors, spare::SpareSlot};

const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
const CHECK_INTERVAL: Duration = Duration::from_secs(2);

/// The fingerprint of a profile's settings. `None` while they cannot be read.
pub(crate) type SettingsStamp = Option<u64>;

/// What all profiles' supervisors share: the limit on workers, and how one is started.
pub(crate) struct WorkerPool {
    limit: usize,
    permits: Arc<Semaphore>,
    /// How long a worker may be deaf before it is taken to hang.
    timeout: Duration,
    connector: Option<Arc<dyn Connector>>,
    supervisors: parking_lot::Mutex<Vec<Weak<Supervisor>>>,
}

pub(crate) struct Supervisor {
    home: Home,
    pool: Arc<WorkerPool>,
    slot: Mutex<Slot>,
    retired: AtomicBool,
    /// Set by each start, and cleared by whoever acts on that.
    has_new_worker: AtomicBool,
}

#[derive(Default)]
struct Slot {
    /// A worker stays here until it has stopped, so a cancelled caller cannot lose track of it.
    running: Option<(WorkerRef, OwnedSemaphorePermit)>,
    settings: SettingsStamp,
    last_used: Option<Instant>,
    last_check: Option<Instant>,
    failed: Option<FailedStart>,
}

struct FailedStart {
    error: Error,
    at: Instant,
    in_a_row: u32,
}

/// A worker, without any claim on it.
#[derive(Clone)]
pub(crate) struct WorkerRef {
    pub worker: Arc<Worker>,
    leases: TaskTracker,
    blank: Arc<OnceCell<Session>>,
    pub spare: Arc<SpareSlot>,
}

/// Keeps the worker from being stopped or replaced.
pub(crate) struct Lease {
    pub held: WorkerRef,
    /// As they are now, which a worker that was busy when they changed has not seen.
    pub settings: SettingsStamp,
    _token: TaskTrackerToken,
}

/// What [`Supervisor::stop_if_idle_for`] found.
#[derive(PartialEq)]
pub(crate) enum Idleness {
    /// It has nothing to do, but has not been idle for long enough.
    Resting,
    BusyOrGone,
}

impl WorkerPool {
    pub fn new(limit: usize, timeout: Duration, connector: Option<Arc<dyn Connector>>) -> Self {
        Self {
            limit,
            permits: Arc::new(Semaphore::new(limit)),
            timeout,
            connector,
            supervisors: parking_lot::Mutex::default(),
        }
    }

    pub fn running(&self) -> usize {
        self.limit - self.permits.available_permits()
    }

    pub fn supervise(self: &Arc<Self>, home: Home) -> Arc<Supervisor> {
        let supervisor = Arc::new(Supervisor {
            home,
            pool: self.clone(),
            slot: Mutex::default(),
            retired: AtomicBool::new(false),
            has_new_worker: AtomicBool::new(false),
        });
        let mut all = self.supervisors.lock();
        all.retain(|other| other.strong_count() > 0);
        all.push(Arc::downgrade(&supervisor));
        supervisor
    }

    /// At the limit, the worker that has been idle longest makes room.
    async fn admit(&self) -> Result<OwnedSemaphorePermit> {
        let mut others: Vec<_> = self
            .supervisors
            .lock()
            .iter()
            .filter_map(Weak::upgrade)
            .collect();
        others.sort_by_cached_key(|other| other.slot.try_lock().ok()?.last_used);
        let mut others = others.into_iter();
        loop {
            if let Ok(permit) = self.permits.clone().try_acquire_owned() {
                return Ok(permit);
            }
            let other = others
                .next()
                .ok_or_else(|| errors::all_workers_busy(self.limit))?;
            other.stop_if_idle_for(Duration::ZERO).await;
        }
    }
}

impl Supervisor {
    /// The worker, started or replaced if need be. That goes on to its end if the caller gives up.
    pub async fn lease(self: &Arc<Self>, runtime: Arc<Runtime>) -> Result<Lease> {
        let home = self.home.clone();
        let config = blocking(move || Config::read(&home)).await;
        if let Ok(config) = config
            && let Some(lease) = self.lease_if_current(Some(config.fingerprint())).await
        {
            return Ok(lease);
        }
        let this = self.clone();
        let leasing = tokio::spawn(async move { this.lease_or_replace(&runtime).await });
        leasing.await.map_err(errors::task_failed)?
    }

    /// The usual case, in which no other conversation waits while the worker is asked.
    async fn lease_if_current(&self, settings: SettingsStamp) -> Option<Lease> {
        let running = self.slot.lock().await.started_with(settings)?.clone();
        if self.is_retired() || running.is_outdated().await {
            return None;
        }
        let mut slot = self.slot.lock().await;
        let lease = slot.started_with(settings)?.lease(settings);
        slot.last_used = Some(Instant::now());
        drop(slot);
        lease.check_paths().await.is_ok().then_some(lease)
    }

    /// Holds the slot throughout, since whoever else wants the worker needs the outcome too.
    async fn lease_or_replace(&self, runtime: &Runtime) -> Result<Lease> {
        let mut slot = self.slot.lock().await;
        if self.is_retired() {
            return Err(errors::profile_retired().in_profile(self.home.name()));
        }
        let home = self.home.clone();
        let config = blocking(move || Config::read(&home)).await;
        let settings = config.as_ref().ok().map(Config::fingerprint);
        slot.last_used = Some(Instant::now());
        if let Some((running, _)) = &slot.running {
            // Asking is the only way to know of a death that came a moment ago.
            let is_sound = running.worker.check_paths().await.is_ok();
            let is_current = settings == slot.settings && !running.is_outdated().await;
            if is_sound && (is_current || running.is_in_use().await) {
                return Ok(running.lease(settings));
            }
            slot.stop().await;
        }
        if settings != slot.settings {
            slot.settings = settings;
            slot.failed = None;
        }
        let running = self.start(&mut slot, runtime, &config?).await?;
        Ok(running.lease(settings))
    }

    async fn start(
        &self,
        slot: &mut Slot,
        runtime: &Runtime,
        config: &Config,
    ) -> Result<WorkerRef> {
        if let Some(failed) = &slot.failed
            && failed.at.elapsed() < backoff(failed.in_a_row)
        {
            return Err(failed.error.clone());
        }
        let permit = self.pool.admit().await?;
        let connector = self.pool.connector.as_deref().unwrap_or(runtime);
        let started = Worker::start(connector, &self.home, config, self.pool.timeout).await;
        let earlier_failures = slot.failed.take().map_or(0, |failed| failed.in_a_row);
        let worker = started.inspect_err(|error| {
            slot.failed = Some(FailedStart {
                error: error.clone(),
                at: Instant::now(),
                in_a_row: earlier_failures + 1,
            });
        })?;
        self.has_new_worker
            .store(worker.keeps_pins(), Ordering::Relaxed);
        let running = WorkerRef {
            worker,
            leases: TaskTracker::new(),
            blank: Arc::default(),
            spare: Arc::default(),
        };
        slot.running = Some((running.clone(), permit));
        Ok(running)
    }

    pub async fn stop_if_idle_for(&self, idle: Duration) -> Idleness {
        let Ok(mut slot) = self.slot.try_lock() else {
            return Idleness::BusyOrGone;
        };
        let Some((running, _)) = &slot.running else {
            return Idleness::BusyOrGone;
        };
        if running.is_in_use().await {
            slot.last_used = Some(Instant::now());
        } else if slot.last_used.is_some_and(|used| used.elapsed() < idle) {
            return Idleness::Resting;
        } else {
            slot.stop().await;
        }
        Idleness::BusyOrGone
    }

    /// Stops a worker that has grown, if it has rested this long and no allowance would be lost.
    pub async fn stop_if_grown(&self, rest: Duration) -> bool {
        let Ok(mut slot) = self.slot.try_lock() else {
            return false;
        };
        let Some((running, _)) = &slot.running else {
            return false;
        };
        let is_due = slot.last_used.is_some_and(|used| used.elapsed() >= rest)
            && !running.worker.holds_allowances()
            && running.worker.has_grown().await == Ok(true)
            && !running.is_in_use().await;
        if is_due {
            slot.stop().await;
        }
        is_due
    }

    /// The worker, if nothing holds it now. This neither starts it nor counts as a use.
    pub fn unleased(&self) -> Option<WorkerRef> {
        let slot = self.slot.try_lock().ok()?;
        let (running, _) = slot.running.as_ref()?;
        running.leases.is_empty().then(|| running.clone())
    }

    /// Has the next lease replace the worker unless it is in use, as after a change of settings.
    pub async fn replace_when_idle(&self) {
        self.slot.lock().await.settings = None;
    }

    /// Stops the worker for good. If that cuts work short, its commands end too.
    pub async fn retire(&self) {
        self.retired.store(true, Ordering::Relaxed);
        let mut slot = self.slot.lock().await;
        let Some((running, _)) = &slot.running else {
            return;
        };
        let worker = running.worker.clone();
        let was_working = !running.leases.is_empty();
        slot.stop().await;
        if was_working {
            worker.end_what_it_started().await;
        }
    }

    /// Whether it has a worker that maintenance has not checked lately.
    pub fn is_due_a_check(&self) -> bool {
        let Ok(mut slot) = self.slot.try_lock() else {
            return false;
        };
        let checked = slot
            .last_check
            .is_some_and(|check| check.elapsed() < CHECK_INTERVAL);
        let is_due = slot.running.is_some() && !checked;
        if is_due {
            slot.last_check = Some(Instant::now());
        }
        is_due
    }

    /// True once after each start of a worker whose Hermes has a place for pins.
    pub fn take_new_worker(&self) -> bool {
        self.has_new_worker.swap(false, Ordering::Relaxed)
    }

    /// The worker, if there is one. Unlike a lease, this neither starts it nor counts as a use.
    pub async fn running(&self) -> Option<Arc<Worker>> {
        let slot = self.slot.lock().await;
        let (running, _) = slot.running.as_ref()?;
        running.worker.is_alive().then(|| running.worker.clone())
    }

    pub async fn worker_pid(&self) -> Option<u32> {
        self.running().await?.pid()
    }

    pub fn is_retired(&self) -> bool {
        self.retired.load(Ordering::Relaxed)
    }
}

impl Slot {
    /// The running worker, if these are the settings that it has read.
    fn started_with(&self, settings: SettingsStamp) -> Option<&WorkerRef> {
        let (running, _) = self.running.as_ref()?;
        (self.settings == settings).then_some(running)
    }

    async fn stop(&mut self) {
        if let Some((running, _)) = &self.running {
            running.worker.stop().await;
        }
        self.running = None;
    }
}

impl WorkerRef {
    /// Keeps the worker from being stopped or replaced, for as long as the token lives.
    pub fn hold(&self) -> TaskTrackerToken {
        self.leases.token()
    }

    fn lease(&self, settings: SettingsStamp) -> Lease {
        Lease {
            held: self.clone(),
            settings,
            _token: self.hold(),
        }
    }

    async fn is_in_use(&self) -> bool {
        if !self.worker.is_alive() {
            return false;
        }
        let is_leased = || !self.leases.is_empty();
        // A turn that Hermes begins by itself may take a lease while the worker is being asked.
        is_leased() || self.has_own_work().await || is_leased()
    }

    /// One that lives and cannot say is taken to have some.
    async fn has_own_work(&self) -> bool {
        let answer = self.worker.is_busy().await;
        answer.unwrap_or_else(|_| self.worker.is_alive())
    }

    async fn is_outdated(&self) -> bool {
        let worker = self.worker.clone();
        blocking(move || Ok(worker.is_outdated())).await == Ok(true)
    }
}

impl Lease {
    /// A session that leaves no row, for a command that is run outside any conversation.
    pub async fn blank_session(&self) -> Result<&Session> {
        self.held.blank.get_or_try_init(|| self.open_blank()).await
    }
}

impl Deref for Lease {
    type Target = Arc<Worker>;

    fn deref(&self) -> &Arc<Worker> {
        &self.held.worker
    }
}

fn backoff(failures: u32) -> Duration {
    LONGEST_BACKOFF.min(Duration::from_millis(250) * 2u32.pow(failures.min(8)))
}
