//! Keeps a click from landing on a card that has only just come under the pointer.
//!
//! When a card leaves, the next one takes its place. So for a moment after each answer, and after
//! any card has come, left or changed, no card's buttons can be clicked.

use std::{cell::Cell, time::Duration};

use leptos::prelude::*;

/// Longer than the gap between the clicks of a double click.
const SETTLE_TIME: Duration = Duration::from_millis(700);

thread_local! {
    static SETTLING: ArcRwSignal<bool> = ArcRwSignal::new(false);
    /// How many pauses have begun. Only the end of the latest counts.
    static PAUSES: Cell<u32> = const { Cell::new(0) };
}

/// Whether the cards' buttons must be disabled. It is reactive.
pub fn is_settling() -> bool {
    SETTLING.with(|settling| settling.get())
}

/// Disables the cards' buttons for [`SETTLE_TIME`] from now.
pub fn pause() {
    let own = PAUSES.get() + 1;
    PAUSES.set(own);
    SETTLING.with(|settling| settling.set(true));
    let end = move || {
        if PAUSES.get() == own {
            SETTLING.with(|settling| settling.set(false));
        }
    };
    set_timeout(end, SETTLE_TIME);
}

/// Pauses when the calling component comes onto the page, and when it leaves.
pub fn pause_on_coming_and_going() {
    // An effect runs in the browser alone.
    Effect::new(|| {
        pause();
        on_cleanup(pause);
    });
}
