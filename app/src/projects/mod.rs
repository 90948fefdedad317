//! Chooses a conversation's directory: by typing, from the projects that are known, or by browsing.

mod api;
mod folders;
mod known;

use leptos::{ev, html, prelude::*};
use stoa_model::Projects;
use wasm_bindgen::JsCast;

use crate::{browser, composer::Draft, i18n::t, ui};

/// The content of the dialog. It leaves the chosen path in `draft.picked`, for the dialog's action.
pub fn picker(draft: Draft) -> AnyView {
    let projects = ui::fetched(move || api::list_projects(draft.profile()));
    let can_browse = Memo::new(move |_| {
        projects.with(|answer| {
            matches!(
                answer,
                Some(Ok(Projects {
                    workspace: Some(_),
                    ..
                }))
            )
        })
    });
    let wants_folders = RwSignal::new(false);
    let is_browsing = Memo::new(move |_| wants_folders.get() && can_browse.get());
    let filter = RwSignal::new(String::new());
    // A path is completed from the folders, and any other words are sought among the projects.
    let on_input = move |event| {
        let typed = event_target_value(&event);
        let is_path = typed.contains(['/', '~']);
        wants_folders.update(|wants| *wants |= is_path);
        filter.set(if is_path {
            String::new()
        } else {
            typed.clone()
        });
        draft.picked.set(typed);
    };
    let on_key = move |event: ev::KeyboardEvent| {
        let first = browser::elements(".places button.item").into_iter().next();
        let Some(first) = first.filter(|_| !browser::is_composing(&event)) else {
            return;
        };
        let is_searching =
            !is_browsing.get_untracked() && !filter.read_untracked().trim().is_empty();
        if event.key() == "ArrowDown" {
            event.prevent_default();
            browser::focus(&first);
        } else if event.key() == "Enter" && is_searching {
            event.prevent_default();
            first.unchecked_into::<web_sys::HtmlElement>().click();
        }
    };
    let field = NodeRef::<html::Input>::new();
    Effect::new(move || {
        if let Some(field) = field.get() {
            // The dialog moves the focus as it opens, so this comes after.
            request_animation_frame(move || select_unless_on_touch(&field));
        }
    });
    let tab = move |label: &'static str, browses: bool| {
        view! {
            <button
                type="button"
                aria-pressed=move || (is_browsing.get() == browses).to_string()
                on:click=move |_| wants_folders.set(browses)
            >
                {label}
            </button>
        }
    };
    let list = move || {
        if is_browsing.get() {
            return ui::anew(move || folders::browse(draft));
        }
        ui::when_loaded(projects, move |projects| {
            known::list(draft, projects, &filter.get())
        })
    };
    view! {
        <div class="picker">
            <label>
                {t!("Path")}
                <input
                    node_ref=field
                    dir="ltr"
                    autocomplete="off"
                    autocapitalize="off"
                    spellcheck="false"
                    placeholder=t!("Type a path, or the name of a project")
                    prop:value=draft.picked
                    on:input=on_input
                    on:keydown=on_key
                />
            </label>
            <div class="segments" hidden=move || !can_browse.get()>
                {tab(t!("Projects"), false)}
                {tab(t!("Browse"), true)}
            </div>
            <div class="places" tabindex="0">
                {list}
            </div>
        </div>
    }
    .into_any()
}

/// Lets typing replace the path. On a phone the keyboard would cover the list, so it stays away.
fn select_unless_on_touch(field: &web_sys::HtmlInputElement) {
    if browser::has_touch_keyboard() {
        // Only an element outside a document cannot lose the focus.
        field.blur().ok();
    } else {
        browser::focus(field);
        field.select();
    }
}
