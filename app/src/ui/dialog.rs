//! The one modal dialog: it asks before something is destroyed, or asks for a line of text.

use leptos::{html, prelude::*, task::spawn_local};

use super::{button, problem};
use crate::i18n::t;
use crate::{
    browser,
    frame::{Dialog, Frame, use_query},
};

/// Shows the dialog that is open, if there is one.
#[component]
pub fn DialogHost() -> impl IntoView {
    let frame = Frame::get();
    // A dialog belongs to the page that opened it.
    let query = use_query();
    Effect::new(move || {
        // `track` would leave a memo that nothing else reads unevaluated.
        query.with(|_| ());
        frame.path.track();
        frame.dialog.set(None);
        frame.enlarged.set(None);
    });
    move || {
        let dialog = frame.dialog.get()?;
        Some(super::anew(move || {
            view! { <Modal dialog=dialog.clone() /> }.into_any()
        }))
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
        content,
        facts,
        asks,
        destroys,
        action,
    } = dialog;
    let frame = Frame::get();
    let element = NodeRef::<html::Dialog>::new();
    let initial = field.as_ref().map(|field| field.initial.clone());
    let typed = RwSignal::new(initial.unwrap_or_default());
    let busy = RwSignal::new(false);
    let failure = RwSignal::new(None);
    // A menu's item is hidden by the time that the dialog closes, so the focus goes back to the
    // menu.
    let opener = document()
        .active_element()
        .and_then(|item| item.closest("details.menu").ok()??.first_element_child());
    let opener = StoredValue::new_local(opener);
    let closed = move |_| {
        if let Some(opener) = opener.try_get_value().flatten() {
            browser::focus(&opener);
        }
        frame.dialog.set(None);
    };
    Effect::new(move |_| element.get().map(|element| element.show_modal()));
    let close = move || {
        if let Some(element) = element.try_get_untracked().flatten() {
            element.close();
        }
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
                {content.run()}
                {field
                    .map(|field| {
                        view! {
                            <label>
                                {field.label}
                                <input
                                    bind:value=typed
                                    list="dialog-suggestions"
                                    autocomplete="off"
                                    dir="auto"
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
                    {asks.then(|| button("button", t!("Cancel"), close))}
                    <button class="button primary" class:danger=destroys disabled=busy>
                        {verb}
                    </button>
                </div>
            </form>
        </dialog>
    }
}
