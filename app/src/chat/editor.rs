//! The form in which the user changes something that they said.

use leptos::{html, prelude::*};
use stoa_model::Message;

use super::{
    Thread, api,
    message::{attachments, kept_edit},
};
use crate::{browser, i18n::t, ui};

#[component]
pub fn MessageEditor(thread: Thread, message: Message, editing: RwSignal<bool>) -> impl IntoView {
    let kept = kept_edit(thread, message.id);
    let text = kept.text(message.text);
    let close = move || {
        kept.forget();
        editing.set(false);
    };
    let cancel = close.clone();
    let field = NodeRef::<html::Textarea>::new();
    let busy = RwSignal::new(false);
    Effect::new(move |_| field.get().map(|field| field.focus()));
    let save = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        busy.set(true);
        let edited = api::edit(
            thread.profile(),
            thread.id(),
            message.id,
            text.get_untracked(),
            browser::new_key(),
        );
        let close = close.clone();
        thread.frame.act(async move {
            edited.await.inspect_err(|_| busy.set(false))?;
            close();
            Ok(())
        });
    };
    view! {
        <form class="form message-editor" on:submit=save>
            {attachments(thread, message.attachments)}
            <textarea
                aria-label=t!("What you said")
                rows="3"
                dir="auto"
                node_ref=field
                bind:value=text
            ></textarea>
            <div class="buttons end">
                <span class="muted small">{t!("This replaces all that follows it.")}</span>
                {ui::button("button", t!("Cancel"), cancel)}
                <button class="button primary" disabled=busy>
                    {t!("Save and run")}
                </button>
            </div>
        </form>
    }
}
