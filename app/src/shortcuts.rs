//! The keys that work on every page, and the sheet that lists them.

use leptos::{ev, prelude::*};

use crate::{
    browser,
    frame::Frame,
    i18n::{t, verbatim},
    ui::Dialog,
};

pub fn show_sheet(frame: Frame) {
    let keys = vec![
        (
            t!("Ctrl+K"),
            t!("Go to a conversation, a profile, a page or a command"),
        ),
        (t!("Ctrl+Shift+O"), t!("New chat")),
        (t!("Ctrl+Shift+F"), t!("Find in this conversation")),
        (
            t!("Enter" as key),
            t!("Send, unless you have chosen Ctrl+Enter"),
        ),
        (t!("Shift+Enter"), t!("New line")),
        (t!("Up" as key), t!("Recall your last message")),
        (t!("/ and @"), t!("Complete a command or a file")),
        (t!("Esc" as key), t!("Close a menu or a dialog")),
        (t!("Ctrl+/"), t!("This sheet")),
    ];
    Dialog::sheet(t!("Keyboard shortcuts"), keys)
        .text(t!("On a Mac, Cmd does what Ctrl does."))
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
            verbatim(".switcher > summary")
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
