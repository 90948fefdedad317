//! Limits the short-lived processes that Stoa runs Hermes in: how many at once, and for how long.

use std::{io, process::Stdio, time::Duration};

use stoa_model::Result;
use tokio::{
    process::{Child, Command},
    sync::Semaphore,
    time::{Instant, timeout_at},
};

use crate::errors;

/// How many helpers of one kind may run at once.
const PERMITS: usize = 4;

/// What a helper process is for. Each kind has its own permits, so slow work never holds up quick
/// work.
#[derive(Clone, Copy, Debug)]
pub enum HelperKind {
    /// Finds Hermes, or asks its launcher for a command line. Every other process starts with
    /// this, a worker too.
    Probe,
    /// Reads or changes a few files, or tests a provider.
    Quick,
    /// Copies, moves or deletes a whole profile, or waits for a gateway.
    Slow,
    /// Runs a scheduled job, which is a whole turn of the agent.
    Job,
}

impl HelperKind {
    fn timeout(self) -> Duration {
        let minutes = match self {
            // One search may try several Pythons, each with a timeout of its own.
            Self::Probe => 5,
            Self::Quick => 2,
            Self::Slow => 30,
            Self::Job => 6 * 60,
        };
        Duration::from_secs(minutes * 60)
    }
}

/// The permits of each kind of helper.
#[derive(Debug)]
pub struct HelperLimits {
    probe: Semaphore,
    quick: Semaphore,
    slow: Semaphore,
    job: Semaphore,
}

impl HelperLimits {
    pub fn new() -> Self {
        Self {
            probe: Semaphore::new(PERMITS),
            quick: Semaphore::new(PERMITS),
            slow: Semaphore::new(PERMITS),
            job: Semaphore::new(PERMITS),
        }
    }

    /// Runs `work` once there is a permit. The wait counts toward the timeout.
    ///
    /// On a timeout `work` is dropped, so its process must be one that is killed on drop.
    pub async fn run<Work: Future>(&self, kind: HelperKind, work: Work) -> Result<Work::Output> {
        self.run_within(kind, kind.timeout(), work).await
    }

    async fn run_within<Work: Future>(
        &self,
        kind: HelperKind,
        timeout: Duration,
        work: Work,
    ) -> Result<Work::Output> {
        let deadline = Instant::now() + timeout;
        let minutes = timeout.as_secs() / 60;
        let Ok(permit) = timeout_at(deadline, self.permits(kind).acquire()).await else {
            return Err(errors::helpers_busy(minutes));
        };
        let _permit = permit.expect("the semaphore is never closed");
        timeout_at(deadline, work)
            .await
            .map_err(|_| errors::helper_timed_out(minutes))
    }

    fn permits(&self, kind: HelperKind) -> &Semaphore {
        match kind {
            HelperKind::Probe => &self.probe,
            HelperKind::Quick => &self.quick,
            HelperKind::Slow => &self.slow,
            HelperKind::Job => &self.job,
        }
    }
}

/// Starts a helper with its three streams piped.
///
/// Dropping the child kills that one process, so a gateway that it has launched lives on.
pub fn spawn(command: &mut Command) -> io::Result<Child> {
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
}

#[cfg(test)]
mod tests {
    use tokio::io::AsyncReadExt;

    use super::*;

    const SHORT: Duration = Duration::from_millis(10);

    #[tokio::test]
    async fn a_helper_that_hangs_is_killed_and_gives_its_permit_back() {
        let limits = HelperLimits::new();
        let mut command = Command::new("sh");
        // The shell reads an input that stays open, so it hangs without starting a child.
        let script = "read line; echo survived";
        let mut child = spawn(command.args(["-c", script])).unwrap();
        let stdin = child.stdin.take();
        let mut stdout = child.stdout.take().unwrap();

        let outcome = limits
            .run_within(HelperKind::Quick, SHORT, child.wait_with_output())
            .await;

        assert_eq!(outcome.unwrap_err().reason, "helper_timed_out");
        // A shell that is still alive goes on now, and prints.
        drop(stdin);
        let mut printed = String::new();
        stdout.read_to_string(&mut printed).await.unwrap();
        assert_eq!(printed, "");
        assert_eq!(limits.quick.available_permits(), PERMITS);
    }

    #[tokio::test]
    async fn slow_helpers_use_up_only_their_own_permits() {
        let limits = HelperLimits::new();
        let _taken = limits.slow.acquire_many(PERMITS as u32).await.unwrap();

        let slow = limits.run_within(HelperKind::Slow, SHORT, async {}).await;
        let quick = limits.run(HelperKind::Quick, async {}).await;

        assert_eq!(slow.unwrap_err().reason, "helpers_busy");
        assert_eq!(quick, Ok(()));
    }
}
