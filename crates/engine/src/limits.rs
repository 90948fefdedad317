//! How much may go on at once. Past a limit, the refusal is quick and names it.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use stoa_model::Result;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::task::{TaskTracker, task_tracker::TaskTrackerToken};

use crate::{errors, store::PersonId};

const SOCKETS_OF_A_MEMBER: usize = 100;
const TERMINALS: usize = 20;

#[derive(Clone, Copy)]
pub struct Limits {
    pub workers: usize,
    pub turns: usize,
    pub sockets: usize,
}

/// What is going on now, counted against the limits.
pub(crate) struct Load {
    limits: Limits,
    turns: Arc<Semaphore>,
    sockets: Arc<Semaphore>,
    terminals: Arc<Semaphore>,
    sockets_by_member: Mutex<HashMap<PersonId, Arc<Semaphore>>>,
    /// The work that a shutdown waits for. It is closed once Stoa is stopping.
    work: TaskTracker,
}

/// Counts one socket for as long as it lives.
pub(crate) struct SocketPermit {
    _of_all: OwnedSemaphorePermit,
    _of_member: Option<OwnedSemaphorePermit>,
}

impl Load {
    pub fn new(limits: Limits) -> Self {
        Self {
            limits,
            turns: Arc::new(Semaphore::new(limits.turns)),
            sockets: Arc::new(Semaphore::new(limits.sockets)),
            terminals: Arc::new(Semaphore::new(TERMINALS)),
            sockets_by_member: Mutex::default(),
            work: TaskTracker::new(),
        }
    }

    pub fn sockets(&self) -> usize {
        self.limits.sockets - self.sockets.available_permits()
    }

    pub fn admit_socket(&self, person: PersonId) -> Result<SocketPermit> {
        let of_all = self.sockets.clone().try_acquire_owned();
        let of_all = of_all.map_err(|_| errors::too_many_sockets(self.limits.sockets))?;
        let of_member = match person {
            PersonId::OWNER => None,
            member => Some(self.admit_socket_of(member)?),
        };
        Ok(SocketPermit {
            _of_all: of_all,
            _of_member: of_member,
        })
    }

    fn admit_socket_of(&self, member: PersonId) -> Result<OwnedSemaphorePermit> {
        let mut members = self.sockets_by_member.lock();
        let own = members
            .entry(member)
            .or_insert_with(|| Semaphore::new(SOCKETS_OF_A_MEMBER).into());
        let permit = own.clone().try_acquire_owned();
        permit.map_err(|_| errors::too_many_own_sockets(SOCKETS_OF_A_MEMBER))
    }

    /// A slot for one running conversation or task.
    pub fn admit_turn(&self) -> Result<OwnedSemaphorePermit> {
        let permit = self.turns.clone().try_acquire_owned();
        permit.map_err(|_| errors::too_many_turns(self.limits.turns))
    }

    /// A slot for one terminal. The error is how many there may be.
    pub fn admit_terminal(&self) -> Result<OwnedSemaphorePermit, usize> {
        let permit = self.terminals.clone().try_acquire_owned();
        permit.map_err(|_| TERMINALS)
    }

    pub fn refuse_if_stopping(&self) -> Result<()> {
        if self.is_stopping() {
            return Err(errors::stopping());
        }
        Ok(())
    }

    pub fn is_stopping(&self) -> bool {
        self.work.is_closed()
    }

    /// Has a shutdown wait, for as long as the token lives.
    pub fn track_work(&self) -> TaskTrackerToken {
        self.work.token()
    }

    pub fn stop_beginning_turns(&self) {
        self.work.close();
    }

    pub async fn wait_for_work(&self) {
        self.work.wait().await;
    }
}
