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

/// The key that was pressed with Ctrl or Cmd, and whether Shift was held too.
pub fn chord(event: &ev::KeyboardEvent) -> Option<(String, bool)> {
    ((event.ctrl_key() || event.meta_key()) && !event.alt_key())
        .then(|| (event.key().to_lowercase(), event.shift_key()))
}

pub fn listen(frame: Frame) {
    Effect::new(move || {
        window_event_listener(ev::keydown, move |event| {
            let Some((key, shifted)) = chord(&event) else {
                return;
            };
            match (key.as_str(), shifted, frame.profile.get_untracked()) {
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
                browser::elements(selector)
                    .first()
                    .into_iter()
                    .for_each(browser::focus)
            });
        }
    };
    Effect::watch(move || frame.sheet_open.get(), move_focus, false);
}
