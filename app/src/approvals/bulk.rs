//! Approves or rejects several staged writes at once.

use leptos::prelude::*;
use stoa_model::{PendingWrite, ProfileName, Verdict, WriteId};

use super::{card, decide_and_tell, settle};
use crate::{
    frame::Frame,
    i18n::{rich, t},
    ui::Dialog,
};

/// The bar that approves or rejects the selected writes, or all of them if none is selected.
#[component]
pub fn BulkActions(
    profile: StoredValue<ProfileName>,
    writes: Signal<Vec<PendingWrite>>,
    selection: RwSignal<Vec<WriteId>>,
) -> impl IntoView {
    let frame = Frame::get();
    let selected = move || {
        let mut selected = writes.get();
        selected.retain(|write| selection.with(|ids| ids.contains(&write.id)));
        selected
    };
    let selected_or_all = move || {
        let selected = selected();
        if selected.is_empty() {
            writes.get()
        } else {
            selected
        }
    };
    let button = move |verdict| {
        let ask = move |_| confirm(frame, profile, untrack(selected_or_all), verdict);
        let has_nothing = move || !selected_or_all().iter().any(|write| takes(write, verdict));
        let label = move || match (verdict, selected().is_empty()) {
            (Verdict::Approve, true) => t!("Approve all"),
            (Verdict::Approve, false) => t!("Approve selected"),
            (Verdict::Reject, true) => t!("Reject all"),
            (Verdict::Reject, false) => t!("Reject selected"),
        };
        view! {
            <button class="button" disabled=has_nothing on:click=ask>
                {label}
            </button>
        }
    };
    let waiting = move || {
        t!(
            "{count} waiting" | "{count} waiting",
            count = writes.with(Vec::len)
        )
    };
    let key = |letter: &'static str| view! { <kbd>{letter}</kbd> };
    let keys = rich!(
        "{down}{up} move, {select} select, {approve} approve, {reject} reject",
        down = key("J"),
        up = key("K"),
        select = key("X"),
        approve = key("A"),
        reject = key("R")
    );
    view! {
        <div class="buttons needs-manage">
            <strong>{waiting}</strong>
            <span class="muted small keys">{keys}</span>
            <span class="spacer"></span>
            {button(Verdict::Reject)}
            {button(Verdict::Approve)}
        </div>
    }
}

fn verb(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Approve => t!("Approve"),
        Verdict::Reject => t!("Reject"),
    }
}

/// Whether a write can be given this verdict.
fn takes(write: &PendingWrite, verdict: Verdict) -> bool {
    verdict == Verdict::Reject || card::can_be_approved(write)
}

/// Asks before deciding several writes. The dialog names the writes and holds on to them, so one
/// that arrives meanwhile is not among them.
fn confirm(
    frame: Frame,
    profile: StoredValue<ProfileName>,
    mut writes: Vec<PendingWrite>,
    verdict: Verdict,
) {
    let offered = writes.len();
    writes.retain(|write| takes(write, verdict));
    let bullet = |write| format!("• {}", card::heading(write));
    let mut lines: Vec<_> = writes.iter().map(bullet).collect();
    if writes.len() < offered {
        let left_out = t!(
            "This leaves out {count} write that cannot be approved."
                | "This leaves out {count} writes that cannot be approved.",
            count = offered - writes.len(),
        );
        lines.push(format!("\n{left_out}"));
    }
    let count = writes.len();
    let title = match verdict {
        Verdict::Approve => t!("Approve {count} write?" | "Approve {count} writes?", count),
        Verdict::Reject => t!("Reject {count} write?" | "Reject {count} writes?", count),
    };
    let decide = move |_| {
        let decided = decide_and_tell(frame, profile.get_value(), writes.clone(), verdict);
        async move {
            decided.await?;
            // The dialog closes now, and uncovers the cards.
            settle::pause();
            Ok(())
        }
    };
    Dialog::new(title, verb(verdict), decide)
        .text(lines.join("\n"))
        .open(frame);
}
