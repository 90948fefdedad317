//! The keys that work on every page, and the sheet that lists them.

use leptos::{ev, prelude::*};

use crate::{browser, frame::Frame, ui::Dialog};

const SHEET: [(&str, &str); 9] = [
    (
        "Ctrl+K",
        "Go to a conversation, a profile, a page or a command",
    ),
    ("Ctrl+Shift+O", "New chat"),
    ("Ctrl+Shift+F", "Find in this conversation"),
    ("Enter", "Send, unless you have chosen Ctrl+Enter"),
    ("Shift+Enter", "New line"),
    ("Up", "Recall your last message"),
    ("/ and @", "Complete a command or a file"),
    ("Esc", "Close a menu or a dialog"),
    ("Ctrl+/", "This sheet"),
];

pub fn show_sheet(frame: Frame) {
    Dialog::sheet("Keyboard shortcuts", &SHEET)
        .text("On a Mac, Cmd does what Ctrl does.")
        .open(frame);
}

/// A key that was pressed with Ctrl or Cmd.
pub struct Chord {
    /// The key's name, in lower case.
    pub key: String,
    pub shift: bool,
}

pub fn chord(event: &ev::KeyboardEvent) -> Option<Chord> {
    let has_modifier = event.ctrl_key() || event.meta_key();
    if !has_modifier || event.alt_key() {
        return None;
    }
    Some(Chord {
        key: event.key().to_lowercase(),
        shift: event.shift_key(),
    })
}

/// Handles the shortcuts, and the closing and the focus of the phone's sheet.
pub fn listen(frame: Frame) {
    Effect::new(move || {
        window_event_listener(ev::keydown, move |event| {
            let Some(Chord { key, shift }) = chord(&event) else {
                return;
            };
            match (key.as_str(), shift, frame.profile.get_untracked()) {
                ("k", false, _) => frame.palette_open.set(true),
                ("/", ..) => show_sheet(frame),
                ("o", true, Some(profile)) => frame.go(frame.profile_href(&profile, "")),
                _ => return,
            }
            event.prevent_default();
        });
        window_event_listener(ev::resize, move |_| {
            if frame.sheet_open.get_untracked() && !browser::matches("(max-width: 760px)") {
                frame.sheet_open.set(false);
            }
        });
    });
    // The page behind the phone's sheet is inert, so the focus goes in with it and comes back.
    let move_focus = move |open: &bool, was_open: Option<&bool>, _: Option<()>| {
        let selector = if *open {
            ".switcher > summary"
        } else {
            ".open-sheet"
        };
        if was_open != Some(open) {
            request_animation_frame(move || {
                if let Some(element) = browser::elements(selector).first() {
                    browser::focus(element);
                }
            });
        }
    };
    Effect::watch(move || frame.sheet_open.get(), move_focus, false);
}
