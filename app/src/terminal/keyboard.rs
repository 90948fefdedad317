//! Passes keys, typed text, pastes and the wheel to a terminal.
//!
//! Text is read from an unseen field, so that dead keys, input methods and soft keyboards all work.

use leptos::{ev, prelude::*};
use stoa_model::{MAX_TERMINAL_INPUT_BYTES, ToTerminal};

use super::{
    keys::{self, Key},
    screen,
    state::Terminal,
};
use crate::{
    browser::{self, Logged},
    i18n::verbatim,
};

/// How far the wheel turns for one line, in pixels.
const WHEEL_STEP: f64 = 32.0;
const INSERT: &str = verbatim("Insert");
const BACKSPACE: &str = "\x7f";

#[derive(Clone, Copy)]
pub struct Keyboard {
    terminal: Terminal,
    is_composing: StoredValue<bool>,
    /// Whether the field holds an input method's unfinished text, which is then shown.
    pub shows_draft: RwSignal<bool>,
    /// What the terminal has been sent of the field's text.
    sent: StoredValue<String>,
    /// The turn of the wheel that has not made a whole line yet.
    wheel: StoredValue<f64>,
}

impl Keyboard {
    pub fn new(terminal: Terminal) -> Self {
        Self {
            terminal,
            is_composing: StoredValue::new(false),
            shows_draft: RwSignal::new(false),
            sent: StoredValue::default(),
            wheel: StoredValue::new(0.0),
        }
    }

    pub fn on_key(self, event: &ev::KeyboardEvent) {
        if browser::is_composing(event) || event.meta_key() {
            return;
        }
        let name = name_of(event);
        let key = Key {
            name: &name,
            shift: event.shift_key(),
            // On a Mac it types characters.
            alt: event.alt_key() && !(is_mac() && name.chars().count() == 1),
            control: event.ctrl_key(),
        };
        if self.copies(key, event) || is_left_to_browser(key) {
            return;
        }
        let was_sent = self.press(key);
        if was_sent {
            event.prevent_default();
            // The page's own shortcuts, such as Ctrl+K, mean something else in here.
            event.stop_propagation();
        }
        // A selection takes the focus from the field, and typing brings it back.
        if was_sent || name.chars().count() == 1 && !key.control {
            focus(self.terminal);
        }
    }

    /// Sends a key that is not text, and returns whether it is one.
    pub fn press(self, mut key: Key<'_>) -> bool {
        key.control |= self.terminal.holds_control.get_untracked();
        let screen = self.terminal.screen.get_untracked();
        let Some(sequence) = key.encode(screen.application_cursor_keys) else {
            return false;
        };
        self.empty_field();
        self.send(sequence);
        true
    }

    /// Sends what has changed in the field.
    pub fn on_input(self) {
        let Some(field) = self.terminal.field.get_untracked() else {
            return;
        };
        let text = field.value();
        let is_composing = self.is_composing.get_value();
        // A phone composes even plain words, whose letters a program such as vim wants at once.
        let is_draft = is_composing && !(browser::has_touch_keyboard() && text.is_ascii());
        self.shows_draft.set(is_draft);
        if is_draft {
            return;
        }
        let keys = keys_between(&self.sent.get_value(), &text);
        let control = keys.parse().ok().and_then(keys::with_control);
        let control = control.filter(|_| self.terminal.holds_control.get_untracked());
        if is_composing && control.is_none() {
            self.sent.set_value(text);
        } else {
            self.empty_field();
        }
        self.send(control.map_or(keys, String::from));
    }

    pub fn on_composition_start(self) {
        self.is_composing.set_value(true);
    }

    pub fn on_composition_end(self) {
        self.is_composing.set_value(false);
        self.on_input();
    }

    pub fn on_paste(self, event: &ev::ClipboardEvent) {
        event.prevent_default();
        if let Some(Ok(text)) = event.clipboard_data().map(|data| data.get_data("text")) {
            self.paste(text);
        }
    }

    pub fn paste(self, mut text: String) {
        // The server refuses what is over its limit. Far more than that would break the socket.
        text.truncate(text.ceil_char_boundary(MAX_TERMINAL_INPUT_BYTES + 1));
        self.empty_field();
        self.terminal.send(&ToTerminal::Paste(text));
        focus(self.terminal);
        screen::scroll_to_end(self.terminal);
    }

    /// A full-screen program has no scrollback, so there the wheel is the arrow keys.
    pub fn on_wheel(self, event: &ev::WheelEvent) {
        if !self.terminal.screen.get_untracked().alternate_screen || event.ctrl_key() {
            return;
        }
        let turned = self.wheel.get_value() + event.delta_y();
        self.wheel.set_value(turned % WHEEL_STEP);
        let name = if turned < 0.0 { "ArrowUp" } else { "ArrowDown" };
        for _ in 0..(turned.abs() / WHEEL_STEP) as usize {
            self.press(Key {
                name,
                ..Key::default()
            });
        }
    }

    /// Has Ctrl+C copy while something is selected, and returns whether it does.
    fn copies(self, key: Key<'_>, event: &ev::KeyboardEvent) -> bool {
        let is_chord = key.control && key.name.eq_ignore_ascii_case("c") && !is_mac();
        let Some(selected) = selected_text().filter(|_| is_chord) else {
            return false;
        };
        if key.shift {
            // The browser has another use for this one.
            event.prevent_default();
            self.terminal.frame.copy(selected);
        }
        // That ends the selection, so that the next Ctrl+C interrupts.
        request_animation_frame(move || focus(self.terminal));
        true
    }

    fn send(self, keys: String) {
        if keys.is_empty() {
            return;
        }
        self.terminal.holds_control.set(false);
        self.terminal.send(&ToTerminal::Input(keys));
        screen::scroll_to_end(self.terminal);
    }

    /// Empties the field, which also ends a composition.
    fn empty_field(self) {
        self.is_composing.set_value(false);
        self.shows_draft.set(false);
        self.sent.set_value(String::new());
        if let Some(field) = self.terminal.field.get_untracked() {
            field.set_value("");
        }
    }
}

/// Gives the terminal the keyboard, and leaves it scrolled as it is.
pub fn focus(terminal: Terminal) {
    let (Some(Some(view)), Some(Some(field))) = (
        terminal.view.try_get_untracked(),
        terminal.field.try_get_untracked(),
    ) else {
        return;
    };
    if selected_text().is_some()
        && let Ok(Some(selection)) = window().get_selection()
    {
        selection
            .remove_all_ranges()
            .or_log("the end of a selection");
    }
    let top = view.scroll_top();
    browser::focus(&field);
    view.set_scroll_top(top);
}

pub fn selected_text() -> Option<String> {
    let selection = window().get_selection().ok()??;
    let text = String::from(selection.to_string());
    (!text.is_empty()).then_some(text)
}

/// The key's name. With Ctrl, a letter of another alphabet counts as the Latin one in its place.
fn name_of(event: &ev::KeyboardEvent) -> String {
    let name = event.key();
    if event.ctrl_key()
        && !event.alt_key()
        && !name.is_ascii()
        && let Some(letter) = event.code().strip_prefix(verbatim("Key"))
    {
        return letter.to_ascii_lowercase();
    }
    name
}

/// The keys that paste, that leave the terminal, and the page's shortcuts with Ctrl+Shift.
fn is_left_to_browser(key: Key<'_>) -> bool {
    let is_letter = matches!(key.name.as_bytes(), [byte] if byte.is_ascii_alphabetic());
    match key.name {
        "Tab" | INSERT => key.shift,
        "v" => key.control && !is_mac(),
        _ => key.control && key.shift && is_letter,
    }
}

fn is_mac() -> bool {
    let platform = window().navigator().platform().unwrap_or_default();
    platform.starts_with(verbatim("Mac"))
}

/// The keys that turn one text into another: a backspace for each character that goes, and the rest.
fn keys_between(before: &str, after: &str) -> String {
    let pairs = before.chars().zip(after.chars());
    let kept = pairs.take_while(|(old, new)| old == new).count();
    let mut keys = BACKSPACE.repeat(before.chars().count() - kept);
    keys.extend(after.chars().skip(kept));
    keys.replace('\n', "\r")
}
