//! A person's terminal, what travels over its socket, and the agent's background processes.

use serde::{Deserialize, Serialize};

use crate::{Error, Sentence};

/// The most lines that are kept above a terminal's screen.
pub const MAX_SCROLLBACK_LINES: usize = 2000;
/// The most text that can be typed or pasted at once.
pub const MAX_TERMINAL_INPUT_BYTES: usize = 256 << 10;

/// A terminal whose shell is running.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RunningTerminal {
    /// Where its shell was started.
    pub directory: String,
    /// What its screen shows, as plain text.
    pub text: String,
}

/// A screen's size, in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct TerminalSize {
    pub columns: u16,
    pub rows: u16,
}

impl TerminalSize {
    const MIN: Self = Self {
        columns: 10,
        rows: 2,
    };
    const MAX: Self = Self {
        columns: 500,
        rows: 200,
    };

    /// The nearest size that a terminal can have.
    pub fn clamped(self) -> Self {
        Self {
            columns: self.columns.clamp(Self::MIN.columns, Self::MAX.columns),
            rows: self.rows.clamp(Self::MIN.rows, Self::MAX.rows),
        }
    }
}

impl Default for TerminalSize {
    fn default() -> Self {
        Self {
            columns: 80,
            rows: 24,
        }
    }
}

/// What a page sends to its terminal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ToTerminal {
    /// Keys, as a terminal encodes them. Enter is `\r`.
    Input(String),
    /// Text that a shell is to insert, and not to run.
    Paste(String),
    Resize(TerminalSize),
}

/// What a terminal sends to a page.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum FromTerminal {
    Screen(ScreenUpdate),
    /// The last input was dropped. The terminal goes on.
    Refused(Error),
    /// Why the terminal is over. Nothing follows it.
    Ended(Sentence),
}

/// What has changed on a screen. The first update on a socket holds all of it.
///
/// Each line is safe HTML. It ends with a line break, unless it wraps into the next.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ScreenUpdate {
    pub state: ScreenState,
    /// The rows that differ, each with its index from the top.
    pub rows: Vec<(usize, String)>,
    /// The lines that have left the top of the screen, oldest first.
    pub scrolled: Vec<String>,
    /// How many lines the scrollback now has, `scrolled` included. Older ones are dropped.
    pub scrollback: usize,
}

/// All of a screen but its text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ScreenState {
    pub size: TerminalSize,
    pub cursor_column: usize,
    pub cursor_row: usize,
    /// A full-screen program is running, and the scrollback is not its own.
    pub alternate_screen: bool,
    /// The program wants the arrow keys in their other encoding.
    pub application_cursor_keys: bool,
}

/// A command that the agent has left running beside the conversation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct BackgroundProcess {
    pub id: String,
    pub command: String,
    pub running: bool,
    /// How long it has been running. `None` once it has ended.
    pub seconds: Option<u64>,
    /// Whether it ended because it was told to.
    pub stopped: bool,
    pub exit_code: Option<i64>,
    /// The end of what it has printed.
    pub output: String,
}
