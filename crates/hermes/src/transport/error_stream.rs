//! A worker's standard error. It goes to Stoa's log, and explains a crash.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use stoa_i18n::phrase;
use stoa_model::ProfileName;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};

use crate::{Secrets, without_escapes};

const TAIL_LINES: usize = 4;
/// How much of a line is read. The rest is left out.
const LINE_BYTES: u64 = 4096;
const SHOWN_CHARS: usize = 400;
/// How long an exception counts as what ended the worker.
const RECENT: Duration = Duration::from_secs(10);
/// How many lines are logged, so that a plugin that prints without end cannot fill the disk.
const LOGGED_LINES_A_MINUTE: usize = 600;

pub struct ErrorStream {
    profile: ProfileName,
    secrets: Secrets,
    tail: VecDeque<String>,
    in_traceback: bool,
    exceptions: Option<Exceptions>,
    /// When the current minute of logging began.
    minute_start: Instant,
    lines_this_minute: usize,
}

/// The latest run of exceptions.
struct Exceptions {
    /// The message of the first one, which is the likely cause of the rest.
    first: String,
    last_at: Instant,
}

impl ErrorStream {
    pub fn new(profile: ProfileName, secrets: Secrets) -> Self {
        Self {
            profile,
            secrets,
            tail: VecDeque::new(),
            in_traceback: false,
            exceptions: None,
            minute_start: Instant::now(),
            lines_this_minute: 0,
        }
    }

    /// Reads the stream to its end.
    pub async fn read(&mut self, errors: impl AsyncRead + Unpin) {
        let mut errors = BufReader::new(errors);
        let mut piece = Vec::new();
        let mut at_line_start = true;
        loop {
            let mut limited = (&mut errors).take(LINE_BYTES);
            if let Ok(0) | Err(_) = limited.read_until(b'\n', &mut piece).await {
                return;
            }
            if at_line_start {
                self.take_line(&String::from_utf8_lossy(&piece));
            }
            at_line_start = piece.ends_with(b"\n");
            piece.clear();
        }
    }

    fn take_line(&mut self, line: &str) {
        let line = self.secrets.hide(&without_escapes(line.trim_end()));
        let line: String = line.chars().take(SHOWN_CHARS).collect();
        if line.trim().is_empty() {
            return;
        }
        self.log(&line);
        if line.starts_with("Traceback (most recent call last)") {
            self.in_traceback = true;
        } else if self.in_traceback && !line.starts_with(' ') {
            self.in_traceback = false;
            let first = self.recent_cause().unwrap_or(&line).to_owned();
            self.exceptions = Some(Exceptions {
                first,
                last_at: Instant::now(),
            });
        }
        self.tail.push_back(line.trim().to_owned());
        if self.tail.len() > TAIL_LINES {
            self.tail.pop_front();
        }
    }

    fn log(&mut self, line: &str) {
        if self.minute_start.elapsed() >= Duration::from_secs(60) {
            self.minute_start = Instant::now();
            self.lines_this_minute = 0;
        }
        self.lines_this_minute += 1;
        if self.lines_this_minute <= LOGGED_LINES_A_MINUTE {
            tracing::info!(profile = %self.profile, "worker: {line}");
        } else if self.lines_this_minute == LOGGED_LINES_A_MINUTE + 1 {
            tracing::warn!(
                profile = %self.profile,
                "the worker prints too much; the rest of this minute is left out"
            );
        }
    }

    fn recent_cause(&self) -> Option<&str> {
        let exceptions = self.exceptions.as_ref()?;
        if exceptions.last_at.elapsed() >= RECENT {
            return None;
        }
        Some(&exceptions.first)
    }

    /// Why the worker chose not to start, if it did.
    pub fn refusal(&self) -> Option<&str> {
        self.tail
            .iter()
            .find_map(|line| line.strip_prefix("Not started: "))
    }

    /// Sentences to follow "the worker stopped", with the space before them.
    pub fn explanation(&self) -> String {
        let output = Vec::from_iter(self.tail.iter().cloned()).join("\n");
        let sentences = match (self.recent_cause(), self.tail.is_empty()) {
            (None, true) => return String::new(),
            (None, false) => phrase!("Its last words:\n{output}", output),
            (Some(error), true) => phrase!("The first error was: {error}", error),
            (Some(error), false) => phrase!(
                "The first error was: {error}\nIts last words:\n{output}",
                error,
                output
            ),
        };
        format!(" {sentences}")
    }
}
