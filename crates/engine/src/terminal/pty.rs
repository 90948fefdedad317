//! One running terminal: its pseudo-terminal, and the two threads that read and write that.

use std::{
    io::{ErrorKind, Read, Write},
    sync::{Arc, mpsc},
    thread,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use portable_pty::{CommandBuilder, MasterPty, PtySize, native_pty_system};
use stoa_hermes::Logged;
use stoa_model::{MAX_TERMINAL_INPUT_BYTES, Result, RunningTerminal, Sentence, TerminalSize};
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore, oneshot, watch};

use super::{
    errors,
    screen::Screen,
    shell::{Shell, not_started},
};

const READ_BYTES: usize = 4096;
/// How much input may wait for a program that is not reading.
const MAX_WAITING_BYTES: usize = 2 * MAX_TERMINAL_INPUT_BYTES;

pub struct Terminal {
    /// Where its shell was started.
    pub directory: String,
    pub screen: tokio::sync::Mutex<Screen>,
    /// Fires after each change to the screen. Each viewer holds a receiver, and nothing else does.
    pub changed: watch::Sender<()>,
    /// Why it is to end, once something has asked for that.
    pub ending: watch::Sender<Option<Sentence>>,
    /// Why it has ended, once its processes are gone.
    pub ended: watch::Sender<Option<Sentence>>,
    /// Fires when Enter is typed, which may have begun a command.
    pub entered: Notify,
    master: Mutex<Box<dyn MasterPty + Send>>,
    shell_id: Option<u32>,
    input: mpsc::Sender<Input>,
    /// A permit for each byte of input that may still wait.
    room: Arc<Semaphore>,
    last_viewed: Mutex<Instant>,
}

/// Text for the program, with the room that it takes up until it has been written.
struct Input {
    text: String,
    _room: OwnedSemaphorePermit,
}

impl Terminal {
    /// Runs a shell on a new pseudo-terminal. Blocks.
    pub fn start(
        mut command: CommandBuilder,
        directory: String,
        size: TerminalSize,
    ) -> Result<(Arc<Self>, Shell)> {
        let pair = native_pty_system()
            .openpty(pty_size(size))
            .map_err(not_started)?;
        let reader = pair.master.try_clone_reader().map_err(not_started)?;
        let writer = pair.master.take_writer().map_err(not_started)?;
        let (reading, output_read) = oneshot::channel();
        command.cwd(&directory);
        let shell = Shell::start(command, &*pair.slave, output_read)?;
        let (input, waiting) = mpsc::channel();
        let terminal = Arc::new(Self {
            directory,
            screen: Screen::new(size).into(),
            changed: watch::Sender::default(),
            ending: watch::Sender::default(),
            ended: watch::Sender::default(),
            entered: Notify::new(),
            master: Mutex::new(pair.master),
            shell_id: shell.process_id(),
            input,
            room: Arc::new(Semaphore::new(MAX_WAITING_BYTES)),
            last_viewed: Mutex::new(Instant::now()),
        });
        let this = terminal.clone();
        thread::spawn(move || {
            this.read_output(reader);
            drop(reading);
        });
        thread::spawn(move || write_input(writer, &waiting));
        Ok((terminal, shell))
    }

    pub async fn describe(&self) -> RunningTerminal {
        RunningTerminal {
            directory: self.directory.clone(),
            text: self.screen.lock().await.text(),
        }
    }

    /// Queues text for the program. It never waits, so a page goes on seeing one that has hung.
    pub fn write(&self, text: String) -> Result<()> {
        if text.contains('\r') {
            self.entered.notify_one();
        }
        let bytes = u32::try_from(text.len()).unwrap_or(u32::MAX);
        let room = self.room.clone().try_acquire_many_owned(bytes);
        let input = Input {
            text,
            _room: room.map_err(|_| errors::terminal_not_reading())?,
        };
        self.input.send(input).map_err(|_| errors::no_terminal())
    }

    pub async fn resize(&self, size: TerminalSize) -> Result<()> {
        // It stays locked, so that the program's answer to the new size meets a screen of that size.
        let mut screen = self.screen.lock().await;
        let resized = self.master.lock().resize(pty_size(size));
        resized.map_err(errors::terminal_not_resized)?;
        screen.resize(size);
        self.changed.send_replace(());
        Ok(())
    }

    /// Whether a program other than the shell is in the foreground.
    pub fn is_running_a_program(&self) -> bool {
        let foreground = self.master.lock().process_group_leader();
        foreground.and_then(|id| u32::try_from(id).ok()) != self.shell_id
    }

    pub fn note_viewed(&self) {
        *self.last_viewed.lock() = Instant::now();
    }

    /// How long it is since a page showed it.
    pub fn unviewed_for(&self) -> Duration {
        if self.changed.receiver_count() > 0 {
            return Duration::ZERO;
        }
        self.last_viewed.lock().elapsed()
    }

    /// Has it end soon. The first reason is the one that counts.
    pub fn ask_to_end(&self, reason: Sentence) {
        self.ending.send_modify(|first| {
            first.get_or_insert(reason);
        });
    }

    /// Ends it, and waits until its processes are gone.
    pub async fn end(&self, reason: Sentence) {
        self.ask_to_end(reason);
        reason_in(&self.ended).await;
    }

    fn read_output(&self, mut reader: Box<dyn Read + Send>) {
        let mut buffer = [0; READ_BYTES];
        while self.ended.borrow().is_none() {
            let length = match reader.read(&mut buffer) {
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                Ok(0) | Err(_) => return,
                Ok(length) => length,
            };
            let mut screen = self.screen.blocking_lock();
            let began = Instant::now();
            let answers = screen.feed(&buffer[..length]);
            drop(screen);
            self.changed.send_replace(());
            if !answers.is_empty() {
                // A program that is not reading is not waiting for an answer either.
                self.write(answers).ok();
            }
            // It rests for as long as it has worked, so that a flood takes half a core at most.
            thread::sleep(began.elapsed());
        }
    }
}

/// Waits until a reason is set.
pub async fn reason_in(slot: &watch::Sender<Option<Sentence>>) -> Sentence {
    let mut changes = slot.subscribe();
    // The wait cannot fail, since the sender is borrowed.
    changes.wait_for(Option::is_some).await.ok();
    slot.borrow().clone().unwrap_or_default()
}

/// Writes until the terminal is dropped. The writer must outlive the shell: as it is dropped it
/// types Enter, which would run a half-typed command.
fn write_input(mut writer: Box<dyn Write + Send>, waiting: &mpsc::Receiver<Input>) {
    for input in waiting {
        let written = writer.write_all(input.text.as_bytes());
        written.or_log("a terminal's input was lost");
    }
}

fn pty_size(size: TerminalSize) -> PtySize {
    PtySize {
        cols: size.columns,
        rows: size.rows,
        ..PtySize::default()
    }
}
