//! Images and files for the next message: by picker, paste or drop.

use leptos::{ev, prelude::*};
use leptos_router::location::Url;
use stoa_model::{Attachment, ConversationId, ProfileName, TakenBack};
use web_sys::File;

use super::{Draft, Outbox};
use crate::{
    api::Answer,
    browser,
    i18n::{t, verbatim},
    ui::{self, icons},
};

/// A file on its way to the server, and the draft that it is for.
pub(super) struct Upload {
    key: String,
    profile: ProfileName,
    conversation: Option<ConversationId>,
}

impl Upload {
    fn is_for(&self, draft: Draft) -> bool {
        draft.is_in(&self.profile, self.conversation.as_ref())
    }
}

impl Outbox {
    fn take_upload(self, key: &str) -> Option<Upload> {
        let mut uploads = self.uploads.write();
        let index = uploads.iter().position(|upload| upload.key == key)?;
        Some(uploads.remove(index))
    }
}

impl Draft {
    pub(super) fn attach(self, files: Vec<File>) {
        for file in files {
            self.upload(file, String::new());
        }
    }

    /// Attaches a file. If that fails, the draft gets the text that it was `made_from`.
    pub(super) fn upload(self, file: File, made_from: String) {
        // The page may have been left by the time that the answer comes.
        let Self { frame, outbox, .. } = self;
        let path = format!("/uploads?name={}", Url::escape(&file.name()));
        let href = frame.profile_href(&self.profile(), &path);
        let key = browser::new_key();
        outbox.uploads.write().push(Upload {
            key: key.clone(),
            profile: self.profile(),
            conversation: self.conversation.get_untracked(),
        });
        leptos::task::spawn_local(async move {
            let answer: Answer<Attachment> = browser::post_file(&href, &file).await;
            let Some(upload) = outbox.take_upload(&key) else {
                return;
            };
            let conversation = upload.conversation.as_ref();
            let mut added = TakenBack::default();
            match answer {
                Ok(attachment) => added.attachments.push(attachment),
                Err(failure) => {
                    added.text = made_from;
                    let problem = t!(
                        "{name} was not attached. {reason}",
                        name = file.name(),
                        reason = failure.message
                    );
                    match outbox.draft_of(&upload.profile, conversation) {
                        Some(draft) => draft.failure.set(Some(problem)),
                        None => frame.tell(problem),
                    }
                }
            }
            outbox.put_back(&upload.profile, conversation, added);
        });
    }

    pub(super) fn is_uploading(self) -> bool {
        let uploads = self.outbox.uploads;
        uploads.with(|uploads| uploads.iter().any(|upload| upload.is_for(self)))
    }

    /// Has this draft's uploads end in the conversation that it is about to become.
    pub(super) fn move_uploads_to(self, next: Option<&ConversationId>) {
        for upload in self.outbox.uploads.write().iter_mut() {
            if untrack(|| upload.is_for(self)) {
                upload.conversation = next.cloned();
            }
        }
    }

    /// Attaches files that are dropped anywhere on the page, since a near miss would make the
    /// browser leave the page for the file.
    pub(super) fn accept_drops(self, dragged_over: RwSignal<bool>) {
        let takes = move |event: &ev::DragEvent| {
            let has_files = event
                .data_transfer()
                .is_some_and(|data| data.types().includes(&verbatim("Files").into(), 0));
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
        {ui::icon_button(icons::LuPaperclip, t!("Attach files"), pick)}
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
                {ui::icon_button(icons::LuX, t!("Remove {name}", name), remove)}
            </span>
        }
    };
    view! {
        <div class="attached">
            <ui::For
                each=move || draft.attachments.get()
                key=|attachment| attachment.id.clone()
                children=chip
            />
            <ui::Show when=move || draft.is_uploading()>
                <span class="chip">
                    <span class="spinner"></span>
                    {t!("Uploading")}
                </span>
            </ui::Show>
        </div>
    }
}
