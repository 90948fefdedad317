//! The server's side: takes turns at the children, and remembers their replies.

use std::{ffi::OsString, path::PathBuf, time::Duration};

use parking_lot::Mutex;
use tokio::{sync::Semaphore, time::timeout};

use crate::{DrawError, Drawing, MAX_SOURCE_BYTES, Request, Theme, cache::Cache, process::Program};

const MAX_CHILDREN: usize = 2;
const CACHE_BYTES: usize = 16 << 20;
/// Longer than the child's processor time, so that a tangled diagram meets that limit first.
const TIME_LIMIT: Duration = Duration::from_secs(6);
const MAX_WAIT: Duration = Duration::from_secs(20);

/// Draws diagrams. Share one, since each has its own cache and its own count of children.
pub struct Renderer {
    program: Program,
    permits: Semaphore,
    cache: Mutex<Cache>,
    time_limit: Duration,
    max_wait: Duration,
}

impl Renderer {
    /// `program`, run with `args` and an empty environment, must call [`crate::run_child`].
    pub fn new(program: PathBuf, args: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        Self {
            program: Program {
                path: program,
                args: args.into_iter().map(Into::into).collect(),
            },
            permits: Semaphore::new(MAX_CHILDREN),
            cache: Mutex::new(Cache::new(CACHE_BYTES)),
            time_limit: TIME_LIMIT,
            max_wait: MAX_WAIT,
        }
    }

    /// Draws Mermaid source for a page of the given theme. Dropping the future kills the child.
    pub async fn draw(&self, source: &str, theme: Theme) -> Result<Drawing, DrawError> {
        if source.len() > MAX_SOURCE_BYTES {
            return Err(DrawError::TooLong);
        }
        let request = Request {
            source: source.to_owned(),
            theme,
        };
        if let Some(reply) = self.cache.lock().get(&request) {
            return reply;
        }

        let Ok(Ok(_permit)) = timeout(self.max_wait, self.permits.acquire()).await else {
            return Err(DrawError::Busy);
        };
        // Another reader may have had it drawn during the wait.
        if let Some(reply) = self.cache.lock().get(&request) {
            return reply;
        }

        let reply = self.program.run(&request, self.time_limit).await;
        if reply.as_ref().err().is_none_or(DrawError::is_lasting) {
            self.cache.lock().insert(request, reply.clone());
        }
        reply
    }
}

#[cfg(test)]
mod tests;
