//! One staged write: what, why, when, from where, and what it would change.

use leptos::{ev, prelude::*};
use stoa_model::{PendingWrite, ProfileName, Subsystem, Verdict, WriteId, WriteState};

use super::{decide_and_tell, settle};
use crate::{
    browser,
    frame::Frame,
    i18n::{t, verbatim},
    ui::{self, diff, icons},
};

/// Says in a few words what a write would do, such as "Create the skill notes".
pub fn heading(write: &PendingWrite) -> String {
    if write.action.is_empty() {
        return t!("Pending file {id}.json", id = write.id.id);
    }
    let name = &write.target;
    match (write.id.subsystem, write.action.as_str()) {
        (Subsystem::Skills, "create") => t!("Create the skill {name}", name),
        (Subsystem::Skills, "delete") => t!("Delete the skill {name}", name),
        (Subsystem::Skills, "write_file") => t!("Write a file of the skill {name}", name),
        (Subsystem::Skills, "remove_file") => t!("Remove a file of the skill {name}", name),
        (Subsystem::Skills, "batch") if write.target.contains(", ") => {
            t!("Write the skills {names}", names = name)
        }
        (Subsystem::Skills, "batch") => t!("Write the skill {name}", name),
        (Subsystem::Skills, _) => t!("Change the skill {name}", name),
        (Subsystem::Memory, "add") => t!("Add to {file}", file = name),
        (Subsystem::Memory, "remove") => t!("Remove from {file}", file = name),
        (Subsystem::Memory, _) => t!("Change {file}", file = name),
    }
}

/// Whether a write has a preview, without which it is never applied.
pub fn can_be_approved(write: &PendingWrite) -> bool {
    write.state.obstacle().is_none()
}

/// Whether a key press counts as a shortcut. A repeat does not, since a held key must not decide
/// one write after another.
pub fn is_shortcut(event: &ev::KeyboardEvent) -> bool {
    let modified = event.ctrl_key() || event.meta_key() || event.alt_key() || event.repeat();
    let elsewhere = verbatim("dialog, textarea, input:not([type=checkbox])");
    !modified && browser::closest(event, elsewhere).is_none()
}

#[component]
pub fn WriteCard(
    profile: ProfileName,
    write: Memo<PendingWrite>,
    /// The page's selected writes. With it, the card has a checkbox and keyboard shortcuts.
    #[prop(optional)]
    selection: Option<RwSignal<Vec<WriteId>>>,
    /// Hides the diff until it is asked for, and the link to the conversation. The dock sets it.
    #[prop(optional)]
    folded: bool,
) -> impl IntoView {
    let frame = Frame::get();
    let profile = StoredValue::new(profile);
    let busy = RwSignal::new(false);
    let first = write.get_untracked();
    let can_apply = move || write.with(can_be_approved);
    let is_paused = move || busy.get() || settle::is_settling();
    settle::pause_on_coming_and_going();
    // A diff that has just changed has not been read.
    let has_changed = StoredValue::new(false);
    let fingerprint = Memo::new(move |_| write.with(|write| write.fingerprint.clone()));
    Effect::new(move |earlier: Option<()>| {
        fingerprint.track();
        if earlier.is_some() {
            has_changed.set_value(true);
            settle::pause();
        }
    });
    let decide = move |verdict| {
        busy.set(true);
        settle::pause();
        let writes = vec![write.get_untracked()];
        let decided = decide_and_tell(frame, profile.get_value(), writes, verdict);
        frame.act(async move {
            let all_decided = decided.await;
            // A decided card stays disabled until the list has been fetched without it.
            busy.set(matches!(all_decided, Ok(true)));
            all_decided.map(drop)
        });
    };
    let select = move || {
        if let Some(ids) = selection {
            ids.update(|ids| ui::toggle(ids, write.get_untracked().id));
        }
    };
    let on_key = move |event: ev::KeyboardEvent| {
        if selection.is_none() || !is_shortcut(&event) || busy.get_untracked() {
            return;
        }
        match event.key().as_str() {
            // A key acts on the card that has the focus, so only a change to that one holds it up.
            "a" if has_changed.get_value() && untrack(settle::is_settling) => {}
            "a" if untrack(can_apply) => decide(Verdict::Approve),
            "r" => decide(Verdict::Reject),
            "x" => select(),
            _ => {}
        }
    };
    let checkbox = selection.map(|ids| {
        let selected = move || ids.with(|ids| write.with(|write| ids.contains(&write.id)));
        view! {
            <input
                type="checkbox"
                aria-label=t!("Select: {write}", write = heading(&first))
                prop:checked=selected
                on:change=move |_| select()
            />
        }
    });
    let files = Memo::new(move |_| write.with(|write| write.files.clone()));
    let source = move || {
        let id = write.get().conversation?;
        if folded {
            return None;
        }
        let href = frame.chat_href(&profile.get_value(), &id);
        Some(view! { <a href=href>{t!("Open its conversation")}</a> })
    };
    let follows = move || {
        let earlier = write.with(|write| write.follows.clone())?;
        Some(t!("Shown on top of the earlier write {earlier}", earlier))
    };
    let glyph = match first.id.subsystem {
        Subsystem::Skills => icons::LuBookOpen,
        Subsystem::Memory => icons::LuBrain,
    };
    let unasked = (first.origin == "background_review")
        .then_some(t!("Written unasked, when the agent reviewed its work"));
    view! {
        <section
            class="card write"
            aria-label=heading(&first)
            aria-busy=move || busy.get().to_string()
            tabindex="-1"
            on:keydown=on_key
        >
            <header>
                {checkbox} {ui::icon(glyph)} <strong>{heading(&first)}</strong>
                <span class="aside">{ui::moment(frame, first.created_at)}</span>
            </header>
            <p class="muted small about">
                <span dir="auto">{first.summary.clone()}</span>
                <span>{unasked}</span>
                <span>{follows}</span>
                {source}
                <code>{first.id.id.clone()}</code>
            </p>
            {move || write.with(warning)}
            <details class="line changes" open=!folded hidden=move || files.with(Vec::is_empty)>
                <summary>
                    {ui::icon(icons::LuFileDiff)} <span class="verb">{t!("Changes")}</span>
                </summary>
                {move || files.get().into_iter().map(diff::file).collect_view()}
            </details>
            <div class="buttons needs-manage">
                <button
                    class="button primary"
                    disabled=move || is_paused() || !can_apply()
                    on:click=move |_| decide(Verdict::Approve)
                >
                    {t!("Approve")}
                </button>
                <button class="button" disabled=is_paused on:click=move |_| decide(Verdict::Reject)>
                    {t!("Reject")}
                </button>
            </div>
        </section>
    }
}

fn warning(write: &PendingWrite) -> Option<AnyView> {
    let text = match &write.state {
        WriteState::Ready if write.files.is_empty() => t!("It would change nothing.").to_owned(),
        WriteState::Ready => return None,
        WriteState::Stale => t!(
            "Stale: its target has changed since the agent wrote this. The diff is against the \
             file as it is now."
        )
        .to_owned(),
        WriteState::Blocked { reason } => {
            t!(
                "Hermes would refuse it, so it cannot be approved. {reason}",
                reason
            )
        }
        WriteState::Unreadable { reason } => {
            t!(
                "It has no preview, so it cannot be approved. {reason}",
                reason
            )
        }
    };
    Some(view! { <p class="warning">{text}</p> }.into_any())
}
