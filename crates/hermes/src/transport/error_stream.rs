//! A worker's standard error. It goes to Stoa's log, and explains a crash.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use stoa_model::ProfileName;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};

use crate::{Secrets, without_escapes};

const LAST_LINES: usize = 4;
/// The rest of a longer line is left out.
const LINE_BYTES: u64 = 4096;
const SHOWN_CHARS: usize = 400;
/// An exception from longer ago than this is not what ended the worker.
const RECENT: Duration = Duration::from_secs(10);
/// A plugin that prints without end must not fill the disk.
const LOGGED_LINES_A_MINUTE: usize = 600;

pub struct ErrorStream {
    profile: ProfileName,
    secrets: Secrets,
    last_lines: VecDeque<String>,
    in_traceback: bool,
    /// The first of the latest run of exceptions, and when the last of that run came.
    first_cause: Option<(String, Instant)>,
    minute: (Instant, usize),
}

impl ErrorStream {
    pub fn new(profile: ProfileName, secrets: Secrets) -> Self {
        let minute = (Instant::now(), 0);
        Self {
            profile,
            secrets,
            last_lines: VecDeque::new(),
            in_traceback: false,
            first_cause: None,
            minute,
        }
    }

    pub async fn read(&mut self, errors: impl AsyncRead + Unpin) {
        let mut errors = BufReader::new(errors);
        let mut piece = Vec::new();
        let mut at_line_start = true;
        while (&mut errors)
            .take(LINE_BYTES)
            .read_until(b'\n', &mut piece)
            .await
            .is_ok_and(|read| read > 0)
        {
            if at_line_start {
                self.take_line(&String::from_utf8_lossy(&piece));
            }
            at_line_start = piece.ends_with(b"\n");
            piece.clear();
        }
    }

    fn take_line(&mut self, line: &str) {
        let line: String = self
            .secrets
            .hide(&without_escapes(line.trim_end()))
            .chars()
            .take(SHOWN_CHARS)
            .collect();
        if line.trim().is_empty() {
            return;
        }
        self.log(&line);
        if line.starts_with("Traceback (most recent call last)") {
            self.in_traceback = true;
        } else if self.in_traceback && !line.starts_with(' ') {
            self.in_traceback = false;
            let first = self.recent_cause().unwrap_or(&line).to_owned();
            self.first_cause = Some((first, Instant::now()));
        }
        self.last_lines.push_back(line.trim().to_owned());
        if self.last_lines.len() > LAST_LINES {
            self.last_lines.pop_front();
        }
    }

    fn log(&mut self, line: &str) {
        if self.minute.0.elapsed() >= Duration::from_secs(60) {
            self.minute = (Instant::now(), 0);
        }
        self.minute.1 += 1;
        if self.minute.1 <= LOGGED_LINES_A_MINUTE {
            tracing::info!(profile = %self.profile, "worker: {line}");
        } else if self.minute.1 == LOGGED_LINES_A_MINUTE + 1 {
            tracing::warn!(profile = %self.profile, "the worker prints too much; the rest of this minute is left out");
        }
    }

    fn recent_cause(&self) -> Option<&str> {
        let (cause, last) = self.first_cause.as_ref()?;
        (last.elapsed() < RECENT).then_some(cause)
    }

    /// Why the worker chose not to start, if it did.
    pub fn refusal(&self) -> Option<&str> {
        self.last_lines
            .iter()
            .find_map(|line| line.strip_prefix("Not started: "))
    }

    /// Sentences to follow "the worker stopped", with the space before them.
    pub fn explanation(&self) -> String {
        let cause = self
            .recent_cause()
            .map(|cause| format!("The first error was: {cause}"));
        let lines: String = self
            .last_lines
            .iter()
            .map(|line| format!("\n{line}"))
            .collect();
        let last_words = (!lines.is_empty()).then(|| format!("Its last words:{lines}"));
        let parts: Vec<_> = cause.into_iter().chain(last_words).collect();
        if parts.is_empty() {
            String::new()
        } else {
            format!(" {}", parts.join("\n"))
        }
    }
}
