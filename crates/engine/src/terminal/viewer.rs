//! One page's connection to a terminal. It is cut the moment that a grant or a sign-in goes.

use std::{sync::Arc, time::Duration};

use stoa_model::{FromTerminal, MAX_TERMINAL_INPUT_BYTES, Result, ScreenUpdate, ToTerminal};
use tokio::{
    sync::watch,
    time::{Instant, sleep_until},
};

use super::{
    errors,
    pty::{Terminal, reason_in},
    screen::Shown,
};
use crate::{
    limits::SocketPermit,
    scope::{Manage, Scope},
};

/// Output that arrives within one frame goes out as one update.
const FRAME: Duration = Duration::from_millis(16);
/// The time that a page is given for each line that has scrolled, so that a flood leaves it usable.
const TIME_PER_LINE: Duration = Duration::from_micros(150);

pub struct Viewer {
    scope: Scope<Manage>,
    terminal: Arc<Terminal>,
    screen_changes: watch::Receiver<()>,
    access_changes: watch::Receiver<()>,
    /// Stays set until a check has passed, which a cancelled one has not.
    unchecked: bool,
    /// Stays set until the page has been sent the screen as it is.
    outdated: bool,
    shown: Shown,
    next_frame: Instant,
    _permit: SocketPermit,
}

impl Viewer {
    pub(super) fn new(scope: &Scope<Manage>, terminal: Arc<Terminal>) -> Result<Self> {
        let engine = &scope.engine;
        Ok(Self {
            _permit: engine.load().admit_socket(scope.person().id)?,
            scope: scope.clone(),
            screen_changes: terminal.changed.subscribe(),
            access_changes: engine.0.accounts.changed.subscribe(),
            terminal,
            unchecked: true,
            outdated: true,
            shown: Shown::default(),
            next_frame: Instant::now(),
        })
    }

    /// Acts on a page's message, which is the JSON of a [`ToTerminal`].
    pub async fn handle(&mut self, message: &str) -> Result<()> {
        self.check_access().await?;
        match serde_json::from_str(message).map_err(errors::bad_terminal_message)? {
            ToTerminal::Input(text) | ToTerminal::Paste(text)
                if text.len() > MAX_TERMINAL_INPUT_BYTES =>
            {
                let limit = MAX_TERMINAL_INPUT_BYTES >> 10;
                Err(errors::terminal_input_too_large(limit))
            }
            ToTerminal::Input(keys) => self.terminal.write(keys),
            ToTerminal::Paste(text) => {
                let pasted = self.terminal.screen.lock().await.as_pasted(&text);
                self.terminal.write(pasted)
            }
            ToTerminal::Resize(size) => self.terminal.resize(size.clamped()).await,
        }
    }

    /// Has the sign-in checked again, since it also runs out by itself, which nothing announces.
    pub fn check_soon(&mut self) {
        self.unchecked = true;
    }

    /// Waits for what the page is to be told next. It can be cancelled without loss.
    pub async fn next(&mut self) -> FromTerminal {
        loop {
            sleep_until(self.next_frame).await;
            if let Err(error) = self.check_access().await {
                return FromTerminal::Ended(error.into());
            }
            if self.outdated {
                return FromTerminal::Screen(self.update().await);
            }
            // The last output goes before the word of the end.
            tokio::select! {
                biased;
                _ = self.access_changes.changed() => self.unchecked = true,
                _ = self.screen_changes.changed() => self.outdated = true,
                reason = reason_in(&self.terminal.ended) => return FromTerminal::Ended(reason),
            }
        }
    }

    async fn update(&mut self) -> ScreenUpdate {
        let screen = self.terminal.screen.lock().await;
        self.screen_changes.mark_unchanged();
        self.outdated = false;
        let update = screen.update(&mut self.shown);
        let scrolled = update.scrolled.len() as u32;
        self.next_frame = Instant::now() + FRAME + TIME_PER_LINE * scrolled;
        update
    }

    async fn check_access(&mut self) -> Result<()> {
        if self.access_changes.has_changed().unwrap_or(true) {
            self.access_changes.mark_unchanged();
            self.unchecked = true;
        }
        if self.unchecked {
            self.scope.check_again::<Manage>().await?;
            self.unchecked = false;
        }
        Ok(())
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        self.terminal.note_viewed();
    }
}
