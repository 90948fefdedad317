//! Messages on their way to the server. Each is stored with its key first, so a reload or a lost
//! answer sends it once.

#![allow(
    clippy::too_many_arguments,
    reason = "those of `submit` are the fields of its request"
)]

use leptos::{prelude::*, task::spawn_local};
use serde::{Deserialize, Serialize};
use stoa_model::{
    Attachment, ConversationId, Delivery, ErrorCode, Options, ProfileName, Submission, Submitted,
    TakenBack,
};

use super::{Draft, attachments::Upload, draft::put_back_in_storage};
#[cfg(feature = "ssr")]
use crate::api::scope;
use crate::{
    api::{Answer, Failure, endpoint},
    browser,
    frame::Frame,
    i18n::t,
    ui::{self, icons},
};

const STORAGE: &str = "unsent:";
const RETRY_MS: i32 = 1500;

/// A message or a slash command. `title`, `cwd`, `worktree` and `options` apply when it starts a
/// conversation.
#[endpoint("submit")]
async fn submit(
    profile: ProfileName,
    conversation: Option<ConversationId>,
    text: String,
    key: String,
    #[server(default)] delivery: Delivery,
    #[server(default)] attachments: Vec<String>,
    title: Option<String>,
    cwd: Option<String>,
    #[server(default)] worktree: bool,
    #[server(default)] options: Options,
) -> Result<Submitted, Failure> {
    let submission = Submission {
        conversation,
        text,
        key,
        delivery,
        attachments,
        title,
        cwd,
        worktree,
        options,
        ..Submission::default()
    };
    let scope = scope(&profile).await?;
    Ok(stoa_engine::submit(&scope, submission).await?)
}

/// A message that the server has not yet accepted.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Unsent {
    pub profile: ProfileName,
    pub submission: Submission,
    pub attachments: Vec<Attachment>,
    /// Nobody typed it, so a refusal does not put it in the draft.
    #[serde(default)]
    pub is_from_button: bool,
}

impl Unsent {
    fn storage_name(&self) -> String {
        format!("{STORAGE}{}", self.submission.key)
    }

    async fn post(&self) -> Answer<Submitted> {
        let submission = self.submission.clone();
        submit(
            self.profile.clone(),
            submission.conversation,
            submission.text,
            submission.key,
            submission.delivery,
            submission.attachments,
            submission.title,
            submission.cwd,
            submission.worktree,
            submission.options,
        )
        .await
    }

    fn shares_conversation_with(&self, other: &Self) -> bool {
        self.profile == other.profile
            && self.submission.conversation == other.submission.conversation
    }
}

#[derive(Clone, Copy)]
pub struct Outbox {
    frame: Frame,
    /// The waiting messages, oldest first. Only the first of each conversation is under way.
    unsent: RwSignal<Vec<Unsent>>,
    /// The temporary failure that keeps the messages from going, if there is one.
    held_up: RwSignal<Option<Failure>>,
    /// The files that are on their way. An upload goes on when its page is left.
    pub(super) uploads: RwSignal<Vec<Upload>>,
    /// The draft that was last on the page. It may have been disposed since.
    pub(super) on_page: StoredValue<Option<Draft>>,
    /// The storage name of the draft whose page is to go on with a spoken conversation.
    pub(super) talks_in: StoredValue<String>,
}

impl Outbox {
    /// Puts the outbox in the context, and sends what an earlier visit left in it.
    pub fn provide(frame: Frame) {
        let outbox = Self {
            frame,
            unsent: RwSignal::default(),
            held_up: RwSignal::default(),
            uploads: RwSignal::default(),
            on_page: StoredValue::new(None),
            talks_in: StoredValue::default(),
        };
        provide_context(outbox);
        Effect::new(move || {
            let mut names = browser::stored_names(STORAGE);
            names.sort();
            for name in names {
                if let Some(unsent) = browser::stored(&name) {
                    outbox.add(unsent);
                }
            }
        });
    }

    /// The draft in the page's composer, if the page has one.
    pub fn draft(self) -> Option<Draft> {
        self.on_page
            .get_value()
            .filter(|draft| !draft.text.is_disposed())
    }

    /// A conversation's draft, if that is the one on the page.
    pub(super) fn draft_of(
        self,
        profile: &ProfileName,
        id: Option<&ConversationId>,
    ) -> Option<Draft> {
        self.draft()
            .filter(|draft| untrack(|| draft.is_in(profile, id)))
    }

    /// Puts a message back in a conversation's draft, whether or not that is on the page.
    pub fn put_back(self, profile: &ProfileName, id: Option<&ConversationId>, message: TakenBack) {
        match self.draft_of(profile, id) {
            Some(draft) => draft.put_back(message),
            None => put_back_in_storage(profile, id, message),
        }
    }

    pub fn has_unsent_of(self, draft: Draft) -> bool {
        untrack(|| self.unsent.read().iter().any(|unsent| draft.is_for(unsent)))
    }

    pub(super) fn add(self, unsent: Unsent) {
        browser::store(&unsent.storage_name(), Some(&unsent));
        let is_first = self.unsent.with_untracked(|all| {
            !all.iter()
                .any(|other| other.shares_conversation_with(&unsent))
        });
        self.unsent.update(|all| all.push(unsent.clone()));
        if is_first {
            spawn_local(self.deliver(unsent));
        }
    }

    async fn deliver(self, first: Unsent) {
        let mut next = Some(first);
        while let Some(unsent) = next {
            let answer = self.until_answered(&unsent).await;
            browser::store::<Unsent>(&unsent.storage_name(), None);
            next = self.advance(&unsent, answer.as_ref().ok());
            self.conclude(unsent, answer);
        }
    }

    /// Posts a message until the server accepts it or refuses it for good.
    async fn until_answered(self, unsent: &Unsent) -> Answer<Submitted> {
        loop {
            match unsent.post().await {
                Err(failure) if is_temporary(&failure) => self.held_up.set(Some(failure)),
                answer => {
                    self.held_up.set(None);
                    return answer;
                }
            }
            browser::sleep(RETRY_MS).await;
        }
    }

    /// Removes an answered message, and returns the next of its conversation. Those behind it go
    /// where it went, as a second message does when the first began the conversation.
    fn advance(self, done: &Unsent, reply: Option<&Submitted>) -> Option<Unsent> {
        let mut all = self.unsent.write();
        let mut next = None;
        all.retain(|unsent| unsent.submission.key != done.submission.key);
        for unsent in all
            .iter_mut()
            .filter(|unsent| unsent.shares_conversation_with(done))
        {
            if let Some(reply) = reply {
                unsent.submission.conversation = reply.conversation.clone();
                browser::store(&unsent.storage_name(), Some(unsent));
            }
            next.get_or_insert_with(|| unsent.clone());
        }
        next
    }

    /// Hands the answer to the message's draft, with whatever the server did not take.
    fn conclude(self, unsent: Unsent, answer: Answer<Submitted>) {
        let Unsent {
            profile,
            submission,
            attachments,
            is_from_button,
        } = unsent;
        let conversation = submission.conversation.as_ref();
        let draft = self.draft_of(&profile, conversation);
        let failure = match answer {
            Ok(mut reply) => {
                let returned = TakenBack {
                    text: reply.draft.take().unwrap_or_default(),
                    attachments: std::mem::take(&mut reply.attachments),
                };
                if let Some(draft) = draft {
                    draft.put_back(returned);
                    draft.accepted(submission, reply);
                } else if returned != TakenBack::default() {
                    self.put_back(&profile, reply.conversation.as_ref(), returned);
                }
                return;
            }
            Err(failure) => failure,
        };
        let mut refused = TakenBack::default();
        if !is_from_button {
            refused.text = submission.text;
            refused.attachments = attachments;
        }
        match draft {
            Some(draft) if failure.code != ErrorCode::Unauthorized => {
                draft.put_back(refused);
                draft.failure.set(Some(failure.message.clone()));
            }
            _ => {
                put_back_in_storage(&profile, conversation, refused);
                self.frame.report(&failure);
            }
        }
    }
}

fn is_temporary(failure: &Failure) -> bool {
    matches!(failure.code, ErrorCode::Offline | ErrorCode::RateLimited)
}

/// Lists the messages of this draft's conversation that the server has not yet accepted.
#[component]
pub fn Waiting(draft: Draft) -> impl IntoView {
    let Outbox {
        unsent, held_up, ..
    } = draft.outbox;
    let state = move || match held_up.get() {
        None => t!("On its way").to_owned(),
        Some(failure) if failure.code == ErrorCode::Offline => {
            t!("Waiting for the connection").to_owned()
        }
        Some(failure) => failure.message.clone(),
    };
    let own = move || {
        unsent
            .get()
            .into_iter()
            .filter(move |unsent| draft.is_for(unsent))
    };
    view! {
        <ui::For each=own key=|unsent| unsent.submission.key.clone() let:unsent>
            <div class="docked on-its-way">
                {ui::icon(icons::LuClock)} <span class="cut" dir="auto">
                    {unsent.submission.text}
                </span> <span class="aside cut">{state}</span>
            </div>
        </ui::For>
    }
}
