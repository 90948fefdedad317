//! The editor's form: the field, what there is to say about the edit, and the buttons.

use leptos::{ev::SubmitEvent, prelude::*};

use super::{Edit, conflict::Conflict, drafts::KeptUntil, errors};
use crate::{
    i18n::{self, t},
    ui,
};

#[component]
pub fn Editor(
    edit: Edit,
    /// The field's name.
    label: &'static str,
    /// Begins to save a text over the stored one, and hands that work to [`Edit::save`].
    save: Callback<String>,
    /// The label of the button that saves, if it is not the usual one.
    #[prop(optional)]
    verb: Option<&'static str>,
    /// The form's name, which also makes it a card.
    #[prop(optional)]
    card: Option<&'static str>,
    /// What stands above the field.
    #[prop(optional)]
    children: Option<Children>,
) -> impl IntoView {
    let verb = verb.unwrap_or_else(|| t!("Save"));
    let thing = edit.thing.get_value();
    let needs = thing.needs();
    let may_save = Memo::new(move |_| edit.frame.access(&edit.profile.get_value()) >= needs);
    let is_changed = Memo::new(move |_| edit.is_changed());
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        if untrack(|| edit.is_in_conflict()) {
            edit.save_both(save);
        } else if untrack(|| edit.has_marks_of_merge()) {
            edit.failure
                .set(Some(i18n::message(&errors::merge_marks_left())));
        } else {
            save.run(edit.text.get_untracked());
        }
    };
    let has_preview = thing.has_preview();
    let field = if thing.is_code() {
        let on_input = move |event| edit.text.set(event_target_value(&event));
        ui::source_editor(label, edit.text.into(), on_input)
    } else {
        let rows = if has_preview { 16 } else { 7 };
        text_area(edit, label, rows, may_save)
    };
    view! {
        <form class="form editor" class:card=card.is_some() aria-label=card on:submit=submit>
            {children.map(|children| children())}
            // What is typed before the browser has been asked for a draft would be replaced by it.
            <fieldset disabled=move || !edit.is_ready.get()>{field}</fieldset>
            {status(edit, Some(save))}
            <div class="buttons">
                <ui::Show when=move || may_save.get()>
                    <button
                        class="button primary"
                        disabled=move || !is_changed.get() || edit.is_saving.get()
                    >
                        {verb}
                    </button>
                </ui::Show>
                <ui::Show when=move || has_preview || is_changed.get()>
                    <button
                        type="button"
                        class="button"
                        disabled=edit.is_saving
                        on:click=move |_| edit.discard()
                    >
                        {move || if is_changed.get() { t!("Discard") } else { t!("Cancel") }}
                    </button>
                </ui::Show>
            </div>
        </form>
    }
}

fn text_area(edit: Edit, label: &'static str, rows: u8, may_save: Memo<bool>) -> AnyView {
    // Leptos does not escape a text area's children.
    let first = edit.text.get_untracked();
    let escaped = first.replace('&', "&amp;").replace('<', "&lt;");
    view! {
        <textarea
            class="source"
            dir="auto"
            aria-label=label
            rows=rows
            readonly=move || !may_save.get()
            placeholder=t!("Nothing yet")
            bind:value=edit.text
            inner_html=escaped
        ></textarea>
    }
    .into_any()
}

/// All that the editor says and offers, for a field that is saved as a part of another form.
pub fn notices(edit: Edit) -> AnyView {
    view! {
        {status(edit, None)}
        <ui::Show when=move || edit.is_restored.get()>
            <div class="buttons">{ui::button("button", t!("Discard"), move || edit.discard())}</div>
        </ui::Show>
    }
    .into_any()
}

fn status(edit: Edit, save: Option<Callback<String>>) -> AnyView {
    let is_gone = move || edit.is_changed() && edit.stored.with(Option::is_none);
    let has_overlaps = move || edit.has_marks_of_merge();
    view! {
        {draft_notice(vec![edit])}
        <ui::Show when=is_gone>
            <p class="warning">
                {t!("This has been deleted since you began. Your text is still here.")}
            </p>
        </ui::Show>
        <ui::Show when=has_overlaps>
            <p class="warning">
                {t!(
                    "Where both changed the same lines, both versions stand between <<<<<<< and \
                 >>>>>>>. Keep what you want, and remove the marks."
                )}
            </p>
        </ui::Show>
        <ui::Show when=move || edit.is_in_conflict()>
            <Conflict edit save />
        </ui::Show>
        {ui::problem(edit.failure)}
    }
    .into_any()
}

/// Says that a form's text is from an earlier visit, or that the browser will not keep it for long.
pub fn draft_notice(fields: Vec<Edit>) -> AnyView {
    let notice = Memo::new(move |_| fields.iter().find_map(|edit| about_draft(*edit)));
    (move || {
        let notice = notice.get()?;
        Some(view! { <p class="draft-notice">{notice}</p> })
    })
    .into_any()
}

fn about_draft(edit: Edit) -> Option<&'static str> {
    if !edit.is_changed() {
        return None;
    }
    match edit.kept.get() {
        KeptUntil::PageIsLeft => Some(t!(
            "The browser cannot keep this draft. Save before you leave."
        )),
        KeptUntil::TabCloses => Some(t!(
            "Not saved yet. The draft is kept until this tab is closed."
        )),
        KeptUntil::SignOut if edit.is_restored.get() => {
            Some(t!("This is your draft from earlier. It is not saved yet."))
        }
        KeptUntil::SignOut => None,
    }
}
