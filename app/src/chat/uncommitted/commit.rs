//! The form that makes a commit.

use leptos::{ev, html, prelude::*};

use super::{Git, api};
use crate::{
    i18n::t,
    ui::{self, KeptField, icons},
};

#[derive(Clone, Copy)]
struct Form {
    git: Git,
    kept: StoredValue<KeptField>,
    typed: RwSignal<String>,
    /// Whether the field has been typed in, so that it stays empty when it is cleared.
    is_edited: RwSignal<bool>,
    is_committing: RwSignal<bool>,
    is_writing: RwSignal<bool>,
    problem: RwSignal<Option<String>>,
}

impl Form {
    fn new(git: Git) -> Self {
        let name = format!("commit/{}", git.thread.id());
        let kept = KeptField::new(&git.thread.profile(), &name);
        Self {
            git,
            typed: kept.text(String::new()),
            kept: StoredValue::new(kept),
            is_edited: RwSignal::default(),
            is_committing: RwSignal::default(),
            is_writing: RwSignal::default(),
            problem: RwSignal::default(),
        }
    }

    /// What was typed, or until then the suggestion, which follows the changes.
    fn message(self) -> String {
        let typed = self.typed.get();
        if typed.is_empty() && !self.is_edited.get() {
            return self.git.read(|all| all.suggestion.clone());
        }
        typed
    }

    fn commit(self) {
        let Git { thread, .. } = self.git;
        let message = untrack(|| self.message());
        let version = untrack(|| self.git.read(|all| all.version.clone()));
        let committed =
            api::commit_changes(thread.profile(), thread.id(), message.clone(), version);
        let kept = self.kept.get_value();
        self.problem.set(None);
        self.is_committing.set(true);
        thread.frame.act(async move {
            let result = self.git.after(committed).await;
            self.is_committing.set(false);
            match result {
                Ok(made) => {
                    // What was typed while the hooks ran is for the next commit.
                    if kept.read().is_none_or(|typed| typed == message) {
                        kept.forget();
                        self.typed.set(String::new());
                        self.is_edited.set(false);
                    }
                    let short = made.commit.get(..7).unwrap_or_default();
                    thread.frame.tell(t!(
                        "Committed {commit} on {branch}.",
                        commit = short,
                        branch = made.branch
                    ));
                }
                Err(failure) if self.problem.is_disposed() => return Err(failure),
                Err(failure) => self.problem.set(Some(failure.message.clone())),
            }
            Ok(())
        });
    }

    /// Has the model write the message. One that was typed can be had back.
    fn write(self) {
        let Git { thread, .. } = self.git;
        let written = api::write_commit_message(thread.profile(), thread.id());
        self.is_writing.set(true);
        thread.frame.act(async move {
            let written = written.await;
            self.is_writing.set(false);
            let written = written?;
            let replaced = self
                .typed
                .try_update(|typed| std::mem::replace(typed, written));
            if let Some(old) = replaced.filter(|old| !old.is_empty()) {
                let undo = move || self.typed.set(old.clone());
                thread
                    .frame
                    .offer_undo(t!("The message was replaced.").to_owned(), undo);
            }
            Ok(())
        });
    }

    /// What the button says that it will do.
    fn verb(self) -> String {
        if self.is_committing.get() {
            return t!("Committing…").to_owned();
        }
        self.git.read(|all| match all.operation.as_deref() {
            _ if all.obstacle.is_some() => t!("Commit" as verb).to_owned(),
            Some("merge") => t!("Commit the merge").to_owned(),
            Some("revert") => t!("Commit the revert").to_owned(),
            Some("cherry-pick") => t!("Commit the cherry-pick").to_owned(),
            Some(_) => t!("Commit the rebase").to_owned(),
            None if all.staged.is_empty() => t!("Commit all").to_owned(),
            None => t!("Commit staged").to_owned(),
        })
    }
}

#[component]
pub fn CommitForm(git: Git) -> impl IntoView {
    let form = Form::new(git);
    let message = Memo::new(move |_| form.message());
    let obstacle = Memo::new(move |_| git.read(|all| all.obstacle.clone()));
    let is_unready =
        move || obstacle.with(Option::is_some) || message.with(|text| text.trim().is_empty());
    let button = NodeRef::<html::Button>::new();
    let on_input = move |event| {
        form.is_edited.set(true);
        form.typed.set(event_target_value(&event));
    };
    let on_key = move |event: ev::KeyboardEvent| {
        let is_chord = event.key() == "Enter" && (event.ctrl_key() || event.meta_key());
        if is_chord && let Some(button) = button.get_untracked() {
            event.prevent_default();
            button.click();
        }
    };
    let on_submit = move |event: ev::SubmitEvent| {
        event.prevent_default();
        form.commit();
    };
    let write_label = move || {
        if form.is_writing.get() {
            t!("Writing…")
        } else {
            t!("Write it for me")
        }
    };
    view! {
        <form class="commit needs-chat" on:submit=on_submit>
            <textarea
                aria-label=t!("Commit text")
                placeholder=t!("Describe the change")
                dir="auto"
                rows=move || message.with(|text| text.split('\n').count().clamp(2, 10))
                prop:value=message
                on:input=on_input
                on:keydown=on_key
            ></textarea>
            {move || obstacle.get().map(|words| view! { <p class="warning">{words}</p> })}
            {ui::problem(form.problem)}
            <div class="buttons">
                <button
                    type="button"
                    class="button quiet"
                    title=t!("The profile's model reads the diff, and writes a message")
                    on:click=move |_| form.write()
                >
                    {ui::icon(icons::LuSparkles)}
                    {write_label}
                </button>
                <span class="spacer"></span>
                <button class="button primary" node_ref=button disabled=is_unready>
                    {move || form.verb()}
                </button>
            </div>
        </form>
    }
}
