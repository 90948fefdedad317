//! All that is uncommitted in a conversation's directory, and what can be done with it.

mod api;
mod commit;
mod lists;

use leptos::prelude::*;
use stoa_model::{Topic, Uncommitted};

use self::{commit::CommitForm, lists::Side};
use super::Thread;
use crate::{
    api::Answer,
    browser,
    i18n::t,
    socket,
    ui::{self, icons},
};

/// What the form and the lists share.
#[derive(Clone, Copy)]
struct Git {
    thread: Thread,
    answer: RwSignal<Option<Answer<Option<Uncommitted>>>>,
    /// Fires when the repository may have changed.
    changed: Trigger,
    /// Whether something was done here since the last answer.
    has_acted: StoredValue<bool>,
}

impl Git {
    /// A part of what was last read, or its default while nothing is shown.
    fn read<Value: Default>(self, part: impl FnOnce(&Uncommitted) -> Value) -> Value {
        self.answer.with(|answer| match answer {
            Some(Ok(Some(uncommitted))) => part(uncommitted),
            _ => Value::default(),
        })
    }

    /// Waits for a change to the repository, and shows how that stands after it, even if it failed.
    async fn after<Value>(self, change: impl Future<Output = Answer<Value>>) -> Answer<Value> {
        let result = change.await;
        self.has_acted.try_set_value(true);
        self.changed.notify();
        result
    }
}

pub fn pane(thread: Thread) -> AnyView {
    let changed = Trigger::new();
    let answer = ui::fetched(move || {
        changed.track();
        thread.stored.track();
        api::read_uncommitted(thread.profile(), thread.id())
    });
    let profile = thread.profile();
    socket::on_change(
        move |other, topic| *other == profile && topic == Topic::Files,
        move || async move { changed.notify() },
    );
    // The files may have been changed in an editor, or committed in a terminal.
    fire_on_focus(changed);
    // The button that was pressed goes with its file, so the keyboard carries on from the next.
    let has_acted = StoredValue::new(false);
    Effect::new(move || {
        answer.track();
        if has_acted.try_update_value(std::mem::take) == Some(true) {
            request_animation_frame(focus_first_file);
        }
    });
    let git = Git {
        has_acted,
        thread,
        answer,
        changed,
    };
    let is_repository = move || answer.with(|answer| matches!(answer, Some(Ok(Some(_)))));
    let otherwise = move || {
        ui::when_loaded(answer, |_| {
            let advice =
                t!("This conversation's directory is not in one, so it has nothing to commit.");
            ui::empty(icons::LuGitBranch, t!("No git repository"), advice)
        })
    };
    view! {
        <div class="uncommitted">
            <ui::Show when=is_repository fallback=otherwise>
                <Repository git />
            </ui::Show>
        </div>
    }
    .into_any()
}

fn focus_first_file() {
    let mut places = browser::elements(".uncommitted > section:last-of-type .changed-file .item");
    places.extend(browser::elements(".uncommitted > header button"));
    if let Some(first) = places.first().filter(|_| ui::has_lost_focus()) {
        browser::focus(first);
    }
}

fn fire_on_focus(changed: Trigger) {
    Effect::new(move || {
        let listener = window_event_listener(leptos::ev::focus, move |_| changed.notify());
        on_cleanup(move || listener.remove());
    });
}

#[component]
fn Repository(git: Git) -> impl IntoView {
    let is_clean = Memo::new(move |_| {
        git.read(|all| all.staged.is_empty() && all.unstaged.is_empty() && all.operation.is_none())
    });
    let operation = move || {
        let operation = git.read(|all| all.operation.clone())?;
        let words = match operation.as_str() {
            "merge" => t!("Merge in progress"),
            "revert" => t!("Revert in progress"),
            "cherry-pick" => t!("Cherry-pick in progress"),
            _ => t!("Rebase in progress"),
        };
        Some(view! { <span class="chip">{words}</span> })
    };
    let left_out = move || {
        let more = git.read(|all| all.left_out);
        let words = t!(
            "And {count} more, which are not listed." | "And {count} more, which are not listed.",
            count = more
        );
        (more > 0).then(|| view! { <p class="muted">{words}</p> })
    };
    let clean = || {
        let advice = t!("Every file here is as the last commit has it.");
        ui::empty(icons::LuCheck, t!("Nothing to commit"), advice)
    };
    view! {
        <header>
            {ui::icon(icons::LuGitBranch)}
            <strong class="cut">{move || git.read(|all| all.branch.clone())}</strong> {operation}
            <span class="spacer"></span>
            {ui::icon_button(icons::LuRefreshCw, t!("Refresh"), move || git.changed.notify())}
        </header>
        <ui::Show when=move || !is_clean.get() fallback=clean>
            <CommitForm git />
            {lists::section(git, Side::Staged)}
            {lists::section(git, Side::Unstaged)}
            {left_out}
        </ui::Show>
    }
}
