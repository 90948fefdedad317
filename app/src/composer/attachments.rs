//! Images and files for the next message: by picker, paste or drop.

use leptos::{ev, prelude::*};
use leptos_router::location::Url;
use stoa_model::Attachment;
use web_sys::File;

use super::Draft;
use crate::{
    browser,
    ui::{self, icons},
};

impl Draft {
    pub(super) fn attach(self, files: Vec<File>) {
        for file in files {
            let href = self.frame.profile_href(
                &self.profile(),
                &format!("/uploads?name={}", Url::escape(&file.name())),
            );
            self.uploading.update(|count| *count += 1);
            leptos::task::spawn_local(async move {
                match browser::post_file(&href, &file).await {
                    Ok(attachment) => self
                        .attachments
                        .update(|attached| attached.push(attachment)),
                    Err(failure) => {
                        let problem =
                            format!("{} was not attached. {}", file.name(), failure.message);
                        self.failure.set(Some(problem));
                    }
                }
                self.uploading.update(|count| *count -= 1);
            });
        }
    }

    /// Attaches files that are dropped anywhere on the page, since a near miss would make the
    /// browser leave the page for the file.
    pub(super) fn accept_drops(self, dragged_over: RwSignal<bool>) {
        let takes = move |event: &ev::DragEvent| {
            let has_files = event
                .data_transfer()
                .is_some_and(|data| data.types().includes(&"Files".into(), 0));
            if has_files {
                event.prevent_default();
            }
            has_files
        };
        Effect::new(move || {
            let listeners = [
                window_event_listener(ev::dragover, move |event| dragged_over.set(takes(&event))),
                window_event_listener(ev::dragleave, move |_| dragged_over.set(false)),
                window_event_listener(ev::drop, move |event| {
                    dragged_over.set(false);
                    if takes(&event) {
                        self.attach(browser::files(
                            event.data_transfer().and_then(|data| data.files()),
                        ));
                    }
                }),
            ];
            on_cleanup(move || {
                for listener in listeners {
                    listener.remove();
                }
            });
        });
    }
}

#[component]
pub fn AttachButton(draft: Draft) -> impl IntoView {
    let (pick, input) = ui::file_picker("", move |files| draft.attach(files));
    view! {
        {ui::icon_button(icons::LuPaperclip, "Attach files", pick)}
        {input}
    }
}

#[component]
pub fn Attached(draft: Draft) -> impl IntoView {
    let chip = move |Attachment { id, name, image }| {
        let src = draft
            .frame
            .profile_href(&draft.profile(), &format!("/uploads/{id}"));
        let remove = move || {
            draft
                .attachments
                .update(|attached| attached.retain(|attachment| attachment.id != id))
        };
        let preview = if image {
            view! { <img src=src alt="" /> }.into_any()
        } else {
            ui::icon(icons::LuFile)
        };
        view! {
            <span class="chip">
                {preview} <span class="cut">{name.clone()}</span>
                {ui::icon_button(icons::LuX, format!("Remove {name}"), remove)}
            </span>
        }
    };
    view! {
        <div class="attached">
            <For
                each=move || draft.attachments.get()
                key=|attachment| attachment.id.clone()
                children=chip
            />
            <Show when=move || draft.uploading.get() != 0>
                <span class="chip">
                    <span class="spinner"></span>
                    "Uploading"
                </span>
            </Show>
        </div>
    }
}
