//! What is being written in one conversation. It is kept in the browser until it is sent.

use leptos::{html::Textarea, prelude::*};
use stoa_model::{
    Attachment, ConversationId, Delivery, Options, ProfileName, Submission, Submitted, TakenBack,
};

use super::{Outbox, outbox::Unsent};
use crate::{browser, frame::Frame};

/// A command that was run with no conversation, and what it printed.
#[derive(Clone)]
pub struct CommandOutput {
    pub command: String,
    pub output: String,
}

/// What the microphone or the loudspeaker is being used for.
#[derive(Clone, PartialEq)]
pub enum VoiceTask {
    Dictate,
    Talk,
    /// Talking has begun this conversation on another page, so all of it is to be spoken.
    TalkOn,
    /// Reads a reply, given as its blocks of HTML.
    Read(Vec<String>),
}

/// A draft's text and attachments, as the browser stores them.
type Saved = (String, Vec<Attachment>);

#[derive(Clone, Copy)]
pub struct Draft {
    pub frame: Frame,
    pub outbox: Outbox,
    profile: StoredValue<ProfileName>,
    pub conversation: RwSignal<Option<ConversationId>>,
    pub(super) field: NodeRef<Textarea>,
    pub text: RwSignal<String>,
    pub(super) attachments: RwSignal<Vec<Attachment>>,
    pub options: RwSignal<Options>,
    /// The directory for a conversation that has not begun.
    pub cwd: RwSignal<Option<String>>,
    /// Whether that conversation is to get a git worktree of its own.
    pub worktree: RwSignal<bool>,
    /// The path in the directory picker, until it is used.
    pub picked: RwSignal<String>,
    pub(super) failure: RwSignal<Option<String>>,
    pub outputs: RwSignal<Vec<CommandOutput>>,
    /// Fires when a message is sent.
    pub sent: Trigger,
    pub voice: RwSignal<Option<VoiceTask>>,
    /// Fires when the button of the running voice task is pressed again.
    pub voice_again: Trigger,
}

fn storage_name(profile: &ProfileName, conversation: Option<&ConversationId>) -> String {
    format!(
        "draft:{profile}/{}",
        conversation.map_or("", ConversationId::as_str)
    )
}

/// Joins two texts as paragraphs, leaving out one that is blank or a repeat.
fn joined(first: &str, second: &str) -> String {
    if first.trim().is_empty() {
        return second.to_owned();
    }
    if second.trim().is_empty() || first == second {
        return first.to_owned();
    }
    format!("{first}\n\n{second}")
}

/// Adds the attachments that a draft does not have yet.
fn add_new(attached: &mut Vec<Attachment>, more: Vec<Attachment>) {
    for attachment in more {
        if !attached.contains(&attachment) {
            attached.push(attachment);
        }
    }
}

/// Puts a message back in the stored draft of a conversation that is not on the page.
pub(super) fn put_back_in_storage(
    profile: &ProfileName,
    conversation: Option<&ConversationId>,
    message: TakenBack,
) {
    let name = storage_name(profile, conversation);
    let (typed, mut attached): Saved = browser::stored(&name).unwrap_or_default();
    add_new(&mut attached, message.attachments);
    browser::store::<Saved>(&name, Some(&(joined(&message.text, &typed), attached)));
}

/// Makes the field as tall as its text, in a browser where the style sheet cannot. It lays the page
/// out twice.
fn fit_height(field: &web_sys::HtmlTextAreaElement) {
    let style = web_sys::HtmlElement::style(field);
    if js_sys::Reflect::get(&style, &"fieldSizing".into()).is_ok_and(|value| value.is_string()) {
        return;
    }
    // Only a computed style refuses a property.
    style.set_property("height", "auto").ok();
    let height = format!("{}px", field.scroll_height());
    style.set_property("height", &height).ok();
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
            options: RwSignal::new(options),
            cwd: RwSignal::default(),
            worktree: RwSignal::default(),
            picked: RwSignal::default(),
            failure: RwSignal::default(),
            outputs: RwSignal::default(),
            sent: Trigger::new(),
            voice: RwSignal::default(),
            voice_again: Trigger::new(),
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
        self.is_in(&unsent.profile, unsent.submission.conversation.as_ref())
    }

    /// Whether this is that conversation's draft, and has not been disposed.
    pub(super) fn is_in(
        self,
        profile: &ProfileName,
        conversation: Option<&ConversationId>,
    ) -> bool {
        self.profile.try_get_value().as_ref() == Some(profile)
            && self.conversation.get().as_ref() == conversation
    }

    fn storage_name(self) -> String {
        storage_name(&self.profile(), self.conversation.get_untracked().as_ref())
    }

    /// For a new chat, the name under which its directory is stored beside its text.
    fn place_name(self) -> Option<String> {
        let is_new = self.conversation.with_untracked(Option::is_none);
        is_new.then(|| format!("place:{}", self.profile()))
    }

    /// Loads the stored draft, and adds whatever was typed in the field before the WebAssembly
    /// arrived.
    fn restore(self, field: &web_sys::HtmlTextAreaElement) {
        let (text, attachments): Saved = browser::stored(&self.storage_name()).unwrap_or_default();
        self.text.set(joined(&text, &field.value()));
        self.attachments.set(attachments);
        if let Some(name) = self.place_name()
            && let Some(cwd) = browser::stored::<String>(&name)
        {
            self.cwd.set(Some(cwd).filter(|cwd| !cwd.is_empty()));
            self.worktree
                .set(browser::stored::<String>(&format!("{name}/worktree")).is_some());
        }
        self.outbox.on_page.set_value(Some(self));
        if self.outbox.talks_in.try_update_value(std::mem::take) == Some(self.storage_name()) {
            self.voice.set(Some(VoiceTask::TalkOn));
        }
        if !browser::has_touch_keyboard() {
            browser::focus(field);
        }
    }

    /// Begins a voice task, or asks it to end if it is the one that runs.
    pub fn toggle_voice(self, task: VoiceTask) {
        let running = self.voice.get_untracked().map(|running| match running {
            VoiceTask::TalkOn => VoiceTask::Talk,
            other => other,
        });
        if running.as_ref() == Some(&task) {
            self.voice_again.notify();
        } else {
            self.voice.set(Some(task));
        }
    }

    fn save_and_show(self, field: &web_sys::HtmlTextAreaElement) {
        let text = self.text.get();
        let attachments = self.attachments.get();
        if field.value() != text {
            field.set_value(&text);
        }
        let is_empty = text.is_empty() && attachments.is_empty();
        if let Some(name) = self.place_name() {
            let cwd = self.cwd.get().unwrap_or_default();
            let has_worktree = self.worktree.get() && !is_empty;
            browser::store(&name, Some(&cwd).filter(|_| !is_empty));
            browser::store(
                &format!("{name}/worktree"),
                Some(&cwd).filter(|_| has_worktree),
            );
        }
        let saved = if is_empty {
            None
        } else {
            Some((text, attachments))
        };
        browser::store::<Saved>(&self.storage_name(), saved.as_ref());
        fit_height(field);
    }

    pub fn has_attachments(self) -> bool {
        self.attachments.with(|files| !files.is_empty())
    }

    /// Whether there is something to send, and no upload is under way.
    pub fn is_ready(self) -> bool {
        let has_content = self.text.with(|text| !text.trim().is_empty()) || self.has_attachments();
        has_content && !self.is_uploading()
    }

    pub fn send(self, delivery: Delivery) {
        if !untrack(|| self.is_ready()) {
            return;
        }
        let attachments = self
            .attachments
            .try_update(std::mem::take)
            .unwrap_or_default();
        let text = self.text.try_update(std::mem::take).unwrap_or_default();
        self.send_other(text, attachments, delivery);
    }

    /// Sends a message, and leaves what has been typed.
    pub fn send_other(self, text: String, attachments: Vec<Attachment>, delivery: Delivery) {
        let submission = Submission {
            conversation: self.conversation.get_untracked(),
            text,
            key: browser::new_key(),
            delivery,
            attachments: attachments
                .iter()
                .map(|attachment| attachment.id.clone())
                .collect(),
            cwd: self.cwd.get_untracked(),
            worktree: self.worktree.get_untracked(),
            options: self.options.get_untracked(),
            ..Submission::default()
        };
        self.failure.set(None);
        self.sent.notify();
        self.outbox.add(Unsent {
            profile: self.profile(),
            submission,
            attachments,
            is_from_button: false,
        });
    }

    /// Undoes the last turn. It goes through the outbox, so that its message comes back to the
    /// draft even if the page is reloaded meanwhile.
    pub fn undo_last_turn(self) {
        let submission = Submission {
            conversation: self.conversation.get_untracked(),
            text: "/undo".to_owned(),
            key: browser::new_key(),
            ..Submission::default()
        };
        self.failure.set(None);
        self.outbox.add(Unsent {
            profile: self.profile(),
            submission,
            attachments: Vec::new(),
            is_from_button: true,
        });
    }

    /// Puts a message back in the draft, with its text before whatever has been typed since.
    pub fn put_back(self, TakenBack { text, attachments }: TakenBack) {
        self.attachments
            .update(|attached| add_new(attached, attachments));
        if text.is_empty() {
            return;
        }
        self.text.update(|typed| *typed = joined(&text, typed));
        if let Some(field) = self.field.try_get_untracked().flatten() {
            browser::focus(&field);
        }
    }

    /// Takes a message out again that was put back, unless it has been edited since.
    pub fn take_out(self, message: &TakenBack) {
        let typed = self.text.get_untracked();
        let Some(rest) = typed.strip_prefix(&message.text) else {
            return;
        };
        if rest.is_empty() || rest.starts_with("\n\n") {
            self.text.set(rest.trim_start_matches('\n').to_owned());
            let mut attached = self.attachments.write();
            attached.retain(|attachment| !message.attachments.contains(attachment));
        }
    }

    pub fn dismiss_failure(self) {
        self.failure.set(None);
    }

    /// Adds what was typed to the draft of a new chat, since its own conversation is gone.
    pub fn move_to_new_chat(self) {
        self.move_uploads_to(None);
        let text = self.text.try_update(std::mem::take).unwrap_or_default();
        let attachments = self
            .attachments
            .try_update(std::mem::take)
            .unwrap_or_default();
        put_back_in_storage(&self.profile(), None, TakenBack { text, attachments });
    }

    /// Puts a command in front of what was typed, which becomes its argument.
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

    /// Changes the text and focuses the field, with the caret at the end.
    pub fn write(self, change: impl FnOnce(&str) -> String) {
        self.text.update(|typed| *typed = change(typed));
        if let Some(field) = self.field.get_untracked() {
            field.set_value(&self.text.get_untracked());
            browser::focus(&field);
        }
    }

    /// Acts on the server's reply to a message.
    pub(super) fn accepted(self, submission: Submission, reply: Submitted) {
        if let Some(page) = reply.page {
            return self.frame.go(self.frame.href(&page));
        }
        if reply.conversation.is_none()
            && let Some(output) = reply.output
        {
            let command = submission.text;
            self.outputs
                .update(|outputs| outputs.push(CommandOutput { command, output }));
        }
        if reply.conversation != submission.conversation {
            self.follow(reply.conversation);
        }
    }

    /// Goes to the conversation that this one has become, with whatever has been typed meanwhile.
    pub fn follow(self, next: Option<ConversationId>) {
        let frame = self.frame;
        let profile = self.profile();
        browser::store::<Saved>(&self.storage_name(), None);
        self.move_uploads_to(next.as_ref());
        self.conversation.set(next.clone());
        if let Some(VoiceTask::Talk | VoiceTask::TalkOn) = *self.voice.read_untracked() {
            self.outbox.talks_in.set_value(self.storage_name());
        }
        if let Some((text, attachments)) = browser::stored::<Saved>(&self.storage_name()) {
            self.put_back(TakenBack { text, attachments });
        }
        if let Some(field) = self.field.get_untracked() {
            untrack(|| self.save_and_show(&field));
        }
        frame.go(match next {
            Some(id) => frame.chat_href(&profile, &id),
            None => frame.profile_href(&profile, ""),
        });
    }
}
