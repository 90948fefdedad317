//! What is being written in one conversation. It is kept in the browser until it is sent.

use leptos::{html::Textarea, prelude::*};
use stoa_model::{
    Attachment, ConversationId, Delivery, Options, ProfileName, Submission, Submitted,
};

use super::{Outbox, outbox::Unsent};
use crate::{browser, frame::Frame};

type Saved = (String, Vec<Attachment>);

#[derive(Clone, Copy)]
pub struct Draft {
    pub(super) frame: Frame,
    pub(super) outbox: Outbox,
    profile: StoredValue<ProfileName>,
    pub(super) conversation: RwSignal<Option<ConversationId>>,
    pub(super) field: NodeRef<Textarea>,
    pub text: RwSignal<String>,
    pub(super) attachments: RwSignal<Vec<Attachment>>,
    pub(super) uploading: RwSignal<usize>,
    pub options: RwSignal<Options>,
    /// The directory for a conversation that has not begun.
    pub(super) cwd: RwSignal<Option<String>>,
    pub(super) failure: RwSignal<Option<String>>,
    /// Commands that were run with no conversation, and what they printed.
    pub outputs: RwSignal<Vec<(String, String)>>,
    pub sent: Trigger,
}

fn storage_name(profile: &ProfileName, conversation: Option<&ConversationId>) -> String {
    format!(
        "draft:{profile}/{}",
        conversation.map_or("", ConversationId::as_str)
    )
}

fn joined(first: &str, second: &str) -> String {
    if first.trim().is_empty() || second.trim().is_empty() || first == second {
        return if first.trim().is_empty() {
            second
        } else {
            first
        }
        .to_owned();
    }
    format!("{first}\n\n{second}")
}

/// Puts a refused message back in the draft of a conversation that is not on the page.
pub(super) fn save_refused(
    Unsent {
        profile,
        submission,
        attachments,
    }: Unsent,
) {
    let name = storage_name(&profile, submission.conversation.as_ref());
    let (text, attached): Saved = browser::stored(&name).unwrap_or_default();
    browser::store::<Saved>(
        &name,
        Some(&(
            joined(&submission.text, &text),
            [attachments, attached].concat(),
        )),
    );
}

impl Draft {
    pub fn new(
        frame: Frame,
        profile: ProfileName,
        conversation: Option<ConversationId>,
        options: Options,
    ) -> Self {
        let draft = Self {
            frame,
            outbox: expect_context(),
            profile: StoredValue::new(profile),
            conversation: RwSignal::new(conversation),
            field: NodeRef::new(),
            text: RwSignal::default(),
            attachments: RwSignal::default(),
            uploading: RwSignal::default(),
            options: RwSignal::new(options),
            cwd: RwSignal::default(),
            failure: RwSignal::default(),
            outputs: RwSignal::default(),
            sent: Trigger::new(),
        };
        Effect::new(move |restored: Option<bool>| {
            let Some(field) = draft.field.get() else {
                return false;
            };
            if restored != Some(true) {
                untrack(|| draft.restore(&field));
            }
            draft.save_and_show(&field);
            true
        });
        draft
    }

    pub fn profile(self) -> ProfileName {
        self.profile.get_value()
    }

    pub(super) fn is_for(self, unsent: &Unsent) -> bool {
        self.profile.try_get_value().as_ref() == Some(&unsent.profile)
            && self.conversation.get() == unsent.submission.conversation
    }

    fn storage_name(self) -> String {
        storage_name(&self.profile(), self.conversation.get_untracked().as_ref())
    }

    /// The field holds whatever was typed before the WebAssembly arrived.
    fn restore(self, field: &web_sys::HtmlTextAreaElement) {
        let (text, attachments): Saved = browser::stored(&self.storage_name()).unwrap_or_default();
        self.text.set(joined(&text, &field.value()));
        self.attachments.set(attachments);
        self.outbox.on_page.set_value(Some(self));
        if !browser::has_touch_keyboard() {
            drop(field.focus());
        }
    }

    fn save_and_show(self, field: &web_sys::HtmlTextAreaElement) {
        let saved = (self.text.get(), self.attachments.get());
        if field.value() != saved.0 {
            field.set_value(&saved.0);
        }
        browser::store(
            &self.storage_name(),
            Some(&saved).filter(|saved| **saved != Saved::default()),
        );
        let style = web_sys::HtmlElement::style(field);
        drop(style.set_property("height", "auto"));
        drop(style.set_property("height", &format!("{}px", field.scroll_height())));
    }

    pub(super) fn is_ready(self) -> bool {
        let has_content = self.text.with(|text| !text.trim().is_empty())
            || self.attachments.with(|files| !files.is_empty());
        has_content && self.uploading.get() == 0
    }

    pub fn send(self, delivery: Delivery) {
        if !untrack(|| self.is_ready()) {
            return;
        }
        let attachments = self
            .attachments
            .try_update(std::mem::take)
            .unwrap_or_default();
        let submission = Submission {
            conversation: self.conversation.get_untracked(),
            text: self.text.try_update(std::mem::take).unwrap_or_default(),
            key: browser::new_key(),
            delivery,
            attachments: attachments
                .iter()
                .map(|attachment| attachment.id.clone())
                .collect(),
            cwd: self.cwd.get_untracked(),
            options: self.options.get_untracked(),
            ..Submission::default()
        };
        self.failure.set(None);
        self.sent.notify();
        self.outbox.add(Unsent {
            profile: self.profile(),
            submission,
            attachments,
        });
    }

    /// Before whatever has been typed since.
    pub fn put_back(self, text: &str) {
        self.text.update(|typed| *typed = joined(text, typed));
        self.field
            .try_get_untracked()
            .flatten()
            .map(|field| field.focus());
    }

    /// A command goes in front, and what was typed becomes its argument.
    pub fn begin_with(self, command: &str) {
        self.write(|typed| format!("{command} {typed}"));
    }

    pub fn quote(self, text: &str) {
        let quoted: String = text
            .trim()
            .lines()
            .map(|line| format!("> {line}\n"))
            .collect();
        self.write(|typed| joined(typed.trim_end(), &quoted) + "\n");
    }

    /// Leaves the caret at the end.
    pub(super) fn write(self, change: impl FnOnce(&str) -> String) {
        self.text.update(|typed| *typed = change(typed));
        if let Some(field) = self.field.get_untracked() {
            field.set_value(&self.text.get_untracked());
            drop(field.focus());
        }
    }

    pub(super) fn take_back(self, unsent: Unsent) {
        self.put_back(&unsent.submission.text);
        self.attachments
            .update(|attached| attached.extend(unsent.attachments));
    }

    pub(super) fn accepted(
        self,
        submission: Submission,
        Submitted {
            conversation,
            output,
            draft,
        }: Submitted,
    ) {
        draft.inspect(|text| self.put_back(text));
        if let Some(output) = output.filter(|_| conversation.is_none()) {
            self.outputs
                .update(|outputs| outputs.push((submission.text, output)));
        }
        if conversation != submission.conversation {
            self.follow(conversation);
        }
    }

    /// Goes to the conversation that this one has become, with whatever has been typed meanwhile.
    pub fn follow(self, next: Option<ConversationId>) {
        let (frame, profile) = (self.frame, self.profile());
        browser::store::<Saved>(&self.storage_name(), None);
        self.conversation.set(next.clone());
        self.field
            .get_untracked()
            .inspect(|field| untrack(|| self.save_and_show(field)));
        frame.go(next.map_or_else(
            || frame.profile_href(&profile, ""),
            |id| frame.chat_href(&profile, &id),
        ));
    }
}
