//! The one modal dialog: it asks before something is destroyed, or asks for a line of text.

use std::sync::Arc;

use futures::{FutureExt, future::LocalBoxFuture};
use leptos::{html, prelude::*, task::spawn_local};

use stoa_model::FileDiff;

use super::{button, diff, problem};
use crate::{api::Answer, frame::Frame};

type Action = dyn Fn(String) -> LocalBoxFuture<'static, Answer<()>> + Send + Sync;

#[derive(Clone)]
pub struct Dialog {
    title: String,
    verb: &'static str,
    text: String,
    /// The label of the text field, and what it starts with.
    field: Option<(&'static str, String)>,
    suggestions: Vec<String>,
    diffs: Vec<FileDiff>,
    facts: &'static [(&'static str, &'static str)],
    destroys: bool,
    action: Arc<Action>,
}

impl Dialog {
    /// It stays open, with the error and the typed text, if the action fails.
    pub fn new<Done: Future<Output = Answer<()>> + 'static>(
        title: impl Into<String>,
        verb: &'static str,
        action: impl Fn(String) -> Done + Send + Sync + 'static,
    ) -> Self {
        let action = Arc::new(move |text| action(text).boxed_local());
        Self {
            title: title.into(),
            verb,
            text: String::new(),
            field: None,
            suggestions: Vec::new(),
            diffs: Vec::new(),
            facts: &[],
            destroys: false,
            action,
        }
    }

    /// It only informs.
    pub fn sheet(title: &str, facts: &'static [(&'static str, &'static str)]) -> Self {
        Self {
            facts,
            ..Self::new(title, "Close", |_| async { Ok(()) })
        }
    }

    pub fn text(self, text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ..self
        }
    }

    pub fn field(self, label: &'static str, start: impl Into<String>) -> Self {
        Self {
            field: Some((label, start.into())),
            ..self
        }
    }

    pub fn suggestions(self, suggestions: Vec<String>) -> Self {
        Self {
            suggestions,
            ..self
        }
    }

    pub fn diffs(self, diffs: Vec<FileDiff>) -> Self {
        Self { diffs, ..self }
    }

    pub fn destroys(self) -> Self {
        Self {
            destroys: true,
            ..self
        }
    }

    pub fn open(self, frame: Frame) {
        frame.dialog.set(Some(self));
    }
}

#[component]
pub fn DialogHost() -> impl IntoView {
    let frame = Frame::get();
    // A dialog belongs to the page that opened it.
    Effect::new(move || {
        frame.path.track();
        frame.dialog.set(None);
    });
    move || {
        frame
            .dialog
            .get()
            .map(|dialog| super::anew(move || view! { <Modal dialog=dialog.clone() /> }.into_any()))
    }
}

#[component]
fn Modal(dialog: Dialog) -> impl IntoView {
    let Dialog {
        title,
        verb,
        text,
        field,
        suggestions,
        diffs,
        facts,
        destroys,
        action,
    } = dialog;
    let (frame, element) = (Frame::get(), NodeRef::<html::Dialog>::new());
    let typed = RwSignal::new(
        field
            .as_ref()
            .map(|(_, start)| start.clone())
            .unwrap_or_default(),
    );
    let (busy, failure) = (RwSignal::new(false), RwSignal::new(None));
    // A menu's item is hidden by the time that the dialog closes, so the focus goes back to the menu.
    let opener = document()
        .active_element()
        .and_then(|item| item.closest("details.menu").ok()??.first_element_child());
    let opener = StoredValue::new_local(opener);
    let closed = move |_| {
        opener
            .try_get_value()
            .flatten()
            .inspect(crate::browser::focus);
        frame.dialog.set(None);
    };
    Effect::new(move |_| element.get().map(|element| element.show_modal()));
    let close = move || {
        element
            .try_get_untracked()
            .flatten()
            .into_iter()
            .for_each(|element| element.close())
    };
    let submit = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        busy.set(true);
        let done = action(typed.get_untracked());
        spawn_local(async move {
            match done.await {
                Ok(()) => close(),
                Err(error) if failure.is_disposed() => frame.report(&error),
                Err(error) => failure.set(Some(error.message.clone())),
            }
            busy.set(false);
        });
    };
    view! {
        <dialog node_ref=element aria-labelledby="dialog-title" on:close=closed>
            <form class="form" on:submit=submit>
                <h2 id="dialog-title">{title}</h2>
                {(!text.is_empty()).then(|| view! { <p class="literal muted">{text}</p> })}
                {(!facts.is_empty())
                    .then(|| super::facts(
                        facts.iter().map(|(name, value)| (*name, value.to_string())).collect(),
                    ))}
                {diffs.into_iter().map(diff::file).collect_view()}
                {field
                    .map(|(label, _)| {
                        view! {
                            <label>
                                {label}
                                <input
                                    bind:value=typed
                                    list="dialog-suggestions"
                                    autocomplete="off"
                                />
                            </label>
                            <datalist id="dialog-suggestions">
                                {suggestions
                                    .into_iter()
                                    .map(|value| view! { <option value=value></option> })
                                    .collect_view()}
                            </datalist>
                        }
                    })}
                {problem(failure)}
                <div class="buttons end">
                    {facts.is_empty().then(|| button("button", "Cancel", close))}
                    <button class="button primary" class:danger=destroys disabled=busy>
                        {verb}
                    </button>
                </div>
            </form>
        </dialog>
    }
}
