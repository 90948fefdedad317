//! What a terminal shows: the emulated screen, and the lines that have scrolled off it. No I/O.

use std::collections::VecDeque;

use avt::{
    Observation, Observer, Operation, Row, ScreenKind,
    ansi::{EdScope, Function},
};
use stoa_model::{MAX_SCROLLBACK_LINES, ScreenState, ScreenUpdate, TerminalSize};

use super::html;

const MAX_SCROLLBACK_BYTES: usize = 1 << 20;
const ESCAPE: char = '\x1b';

/// The questions that programs wait on, without their escape character. The emulator answers none.
const QUERIES: [(&str, Query); 4] = [
    ("[6n", Query::CursorPosition),
    ("[5n", Query::Status),
    ("[c", Query::Identity),
    ("[0c", Query::Identity),
];

#[derive(Clone, Copy)]
enum Query {
    CursorPosition,
    Status,
    Identity,
}

pub struct Screen {
    emulator: avt::Terminal,
    scrollback: Scrollback,
    /// The start of a character or of a query, whose rest has not been read yet.
    unfinished: Vec<u8>,
}

/// What one page has been sent.
#[derive(Default)]
pub struct Shown {
    rows: Vec<String>,
    /// How many lines had ever scrolled off by then.
    scrolled: usize,
}

/// The newest lines above the screen, as HTML. They never change, so each is rendered once.
#[derive(Default)]
struct Scrollback {
    lines: VecDeque<String>,
    bytes: usize,
    ever_added: usize,
}

impl Screen {
    pub fn new(size: TerminalSize) -> Self {
        let emulator = avt::Terminal::new(size.columns.into(), size.rows.into());
        Self {
            emulator: emulator.expect("a clamped size is not empty"),
            scrollback: Scrollback::default(),
            unfinished: Vec::new(),
        }
    }

    /// Takes a program's output, and returns the answers to the queries in it.
    pub fn feed(&mut self, output: &[u8]) -> String {
        let mut bytes = std::mem::take(&mut self.unfinished);
        bytes.extend_from_slice(output);
        self.unfinished = bytes.split_off(bytes.len() - unfinished_length(&bytes));
        let mut answers = String::new();
        let text = String::from_utf8_lossy(&bytes);
        // One sequence at a time, since each can scroll off a screenful, which is kept to the end of
        // its piece. Every piece but the first follows an escape character.
        for (index, piece) in text.split_inclusive(ESCAPE).enumerate() {
            let query = QUERIES.iter().find(|(start, _)| piece.starts_with(start));
            if let Some((_, query)) = query
                && index > 0
            {
                answers.push_str(&self.answer(*query));
            }
            self.emulator.feed_with(piece, &mut self.scrollback);
        }
        answers
    }

    pub fn resize(&mut self, size: TerminalSize) {
        self.emulator
            .resize_with(size.columns.into(), size.rows.into(), &mut self.scrollback);
    }

    /// What differs from `shown`, which is brought up to date.
    pub fn update(&self, shown: &mut Shown) -> ScreenUpdate {
        let rows = self.render();
        let mut changed = Vec::new();
        for (index, row) in rows.iter().enumerate() {
            if shown.rows.get(index) != Some(row) {
                changed.push((index, row.clone()));
            }
        }
        let lines = &self.scrollback.lines;
        let unseen = self.scrollback.ever_added - shown.scrolled;
        let first_unseen = lines.len().saturating_sub(unseen);
        *shown = Shown {
            rows,
            scrolled: self.scrollback.ever_added,
        };
        ScreenUpdate {
            state: self.state(),
            rows: changed,
            scrolled: lines.range(first_unseen..).cloned().collect(),
            scrollback: lines.len(),
        }
    }

    /// The screen as plain text, with its wrapped lines joined.
    pub fn text(&self) -> String {
        let lines = self.emulator.screen().text();
        lines.join("\n").trim_end().to_owned()
    }

    /// Text as a paste types it. It loses its control characters, by which it could end the paste
    /// early and have the rest run.
    pub fn as_pasted(&self, text: &str) -> String {
        let mut text = text.replace("\r\n", "\r").replace('\n', "\r");
        text.retain(|character| !character.is_control() || matches!(character, '\r' | '\t'));
        if self.emulator.bracketed_paste_mode() {
            return format!("\x1b[200~{text}\x1b[201~");
        }
        text
    }

    fn state(&self) -> ScreenState {
        let (columns, rows) = self.emulator.size();
        let cursor = self.emulator.cursor();
        ScreenState {
            size: TerminalSize {
                columns: columns as u16,
                rows: rows as u16,
            },
            // After a full row, the emulator has it past the edge.
            cursor_column: cursor.col.min(columns - 1),
            cursor_row: cursor.row,
            alternate_screen: self.emulator.active_screen_kind() == ScreenKind::Alternate,
            application_cursor_keys: self.emulator.cursor_key_app_mode(),
        }
    }

    fn render(&self) -> Vec<String> {
        let state = self.state();
        let shows_cursor = self.emulator.cursor().visible;
        let mut rows = Vec::new();
        let mut is_continuation = false;
        for (index, row) in self.emulator.screen().visible_rows().enumerate() {
            let has_cursor = shows_cursor && index == state.cursor_row;
            let mut html = html::row(row, has_cursor.then_some(state.cursor_column));
            // A line break alone would end the row before it, and take up no row of its own.
            if is_continuation && html == "\n" {
                html.insert(0, ' ');
            }
            rows.push(html);
            is_continuation = row.wraps_to_next();
        }
        rows
    }

    fn answer(&self, query: Query) -> String {
        match query {
            Query::CursorPosition => {
                let state = self.state();
                let row = state.cursor_row + 1;
                let column = state.cursor_column + 1;
                format!("\x1b[{row};{column}R")
            }
            Query::Status => "\x1b[0n".to_owned(),
            // A VT220 with colours.
            Query::Identity => "\x1b[?62;22c".to_owned(),
        }
    }
}

/// How many of the last bytes may be the start of a character or of a query.
fn unfinished_length(bytes: &[u8]) -> usize {
    let is_unfinished = |tail: &[u8]| match tail {
        [0x1b, rest @ ..] => QUERIES.iter().any(|(query, _)| {
            let query = query.as_bytes();
            query.starts_with(rest) && query != rest
        }),
        _ => std::str::from_utf8(tail)
            .is_err_and(|error| error.valid_up_to() == 0 && error.error_len().is_none()),
    };
    (1..=bytes.len().min(3))
        .find(|length| is_unfinished(&bytes[bytes.len() - length..]))
        .unwrap_or(0)
}

impl Observer for Scrollback {
    type Output = ();

    /// `clear` asks for the scrollback to go too, which the emulator leaves to its host.
    fn after(&mut self, _: &mut Observation<'_>, operation: &Operation<'_>) {
        if matches!(
            operation,
            Operation::Function(Function::Ed(EdScope::SavedLines))
        ) {
            self.lines.clear();
            self.bytes = 0;
        }
    }

    fn evicted(&mut self, _: &mut Observation<'_>, row: &Row) {
        let line = html::row(row, None);
        self.bytes += line.len();
        self.lines.push_back(line);
        self.ever_added += 1;
        while self.lines.len() > MAX_SCROLLBACK_LINES || self.bytes > MAX_SCROLLBACK_BYTES {
            self.bytes -= self.lines.pop_front().map_or(0, |oldest| oldest.len());
        }
    }

    fn end(&mut self, _: &mut Observation<'_>) {}
}

#[cfg(test)]
mod tests {
    use super::*;

    fn small() -> Screen {
        Screen::new(TerminalSize {
            columns: 10,
            rows: 2,
        })
    }

    #[test]
    fn a_character_and_a_query_may_be_cut_anywhere() {
        let mut screen = small();

        let output = "é界[6n\x1b[6n\x1b[c".bytes();
        let answers: String = output.map(|byte| screen.feed(&[byte])).collect();

        assert_eq!(screen.text(), "é界[6n");
        assert_eq!(answers, "\x1b[1;7R\x1b[?62;22c");
    }

    #[test]
    fn a_page_is_sent_only_what_it_lacks() {
        let mut screen = small();
        let mut shown = Shown::default();
        screen.feed(b"\x1b[?25l1\r\n2\r\n3");
        assert_eq!(screen.update(&mut shown).scrolled, ["1\n"]);

        screen.feed(b"<");
        let update = screen.update(&mut shown);

        assert_eq!(update.rows, [(1, "3&lt;\n".to_owned())]);
        assert_eq!((update.scrolled.len(), update.scrollback), (0, 1));
        screen.feed(b"\x1b[H\x1b[2J\x1b[3J");
        assert_eq!(screen.update(&mut shown).scrollback, 0);
    }

    #[test]
    fn a_paste_cannot_end_itself() {
        let mut screen = small();
        screen.feed(b"\x1b[?2004h");

        let pasted = screen.as_pasted("a\x1b[201~\r\nb\n");

        assert_eq!(pasted, "\x1b[200~a[201~\rb\r\x1b[201~");
    }
}
