//! One staged write: what, why, when, from where, and what it would change.

use leptos::{ev, prelude::*};
use stoa_model::{PendingWrite, ProfileName, Subsystem, Verdict, WriteId, WriteState};

use super::decide_and_tell;
use crate::{
    browser,
    frame::Frame,
    ui::{self, diff, icons},
};

/// Says in a few words what a write would do, such as "Create the skill notes".
pub fn heading(write: &PendingWrite) -> String {
    if write.action.is_empty() {
        return format!("Pending file {}.json", write.id.id);
    }
    let verb = match (write.id.subsystem, write.action.as_str()) {
        (Subsystem::Skills, "create") => "Create the skill",
        (Subsystem::Skills, "delete") => "Delete the skill",
        (Subsystem::Skills, "write_file") => "Write a file of the skill",
        (Subsystem::Skills, "remove_file") => "Remove a file of the skill",
        (Subsystem::Skills, "batch") if write.target.contains(", ") => "Write the skills",
        (Subsystem::Skills, "batch") => "Write the skill",
        (Subsystem::Skills, _) => "Change the skill",
        (Subsystem::Memory, "add") => "Add to",
        (Subsystem::Memory, "remove") => "Remove from",
        (Subsystem::Memory, _) => "Change",
    };
    format!("{verb} {}", write.target)
}

/// Whether a key press counts as a shortcut. A repeat does not, since a held key must not decide
/// one write after another.
pub fn is_shortcut(event: &ev::KeyboardEvent) -> bool {
    let modified = event.ctrl_key() || event.meta_key() || event.alt_key() || event.repeat();
    !modified && browser::closest(event, "dialog, textarea, input:not([type=checkbox])").is_none()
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
    let can_apply =
        move || write.with(|write| matches!(write.state, WriteState::Ready | WriteState::Stale));
    let decide = move |verdict| {
        busy.set(true);
        let writes = vec![write.get_untracked()];
        let decided = decide_and_tell(frame, profile.get_value(), writes, verdict);
        frame.act(async move {
            let result = decided.await;
            busy.set(false);
            result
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
                aria-label=format!("Select: {}", heading(&first))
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
        Some(view! { <a href=href>"Open its conversation"</a> })
    };
    let glyph = match first.id.subsystem {
        Subsystem::Skills => icons::LuBookOpen,
        Subsystem::Memory => icons::LuBrain,
    };
    let unasked = (first.origin == "background_review")
        .then_some("Written unasked, when the agent reviewed its work");
    view! {
        <section class="card write" aria-label=heading(&first) tabindex="-1" on:keydown=on_key>
            <header>
                {checkbox} {ui::icon(glyph)} <strong>{heading(&first)}</strong>
                <span class="aside">{ui::moment(frame, first.created_at)}</span>
            </header>
            <p class="muted small about">
                <span>{first.summary.clone()}</span>
                <span>{unasked}</span>
                {source}
                <code>{first.id.id.clone()}</code>
            </p>
            {move || warning(write.with(|write| write.state.clone()))}
            <details class="line changes" open=!folded hidden=move || files.with(Vec::is_empty)>
                <summary>{ui::icon(icons::LuFileDiff)} <span class="verb">"Changes"</span></summary>
                {move || files.get().into_iter().map(diff::file).collect_view()}
            </details>
            <div class="buttons needs-manage">
                <button
                    class="button primary"
                    disabled=move || busy.get() || !can_apply()
                    on:click=move |_| decide(Verdict::Approve)
                >
                    "Approve"
                </button>
                <button class="button" disabled=busy on:click=move |_| decide(Verdict::Reject)>
                    "Reject"
                </button>
            </div>
        </section>
    }
}

fn warning(state: WriteState) -> Option<AnyView> {
    let text = match state {
        WriteState::Ready => return None,
        WriteState::Stale => {
            "Stale: its target has changed since the agent wrote this. The diff is against the \
             file as it is now."
                .to_owned()
        }
        WriteState::Blocked { reason } => format!("Stale: Hermes would refuse it now. {reason}"),
        WriteState::Unreadable { reason } => format!("Unreadable: {reason}"),
    };
    Some(view! { <p class="warning">{text}</p> }.into_any())
}
