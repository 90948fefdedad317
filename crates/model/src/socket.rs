//! What travels over a tab's one WebSocket. Every message names its profile.

use serde::{Deserialize, Serialize};

use crate::{Activity, ConversationId, Delta, Error, Message, MessageId, ProfileName, Transcript};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FromTab {
    /// Follow this conversation in place of any other, from the event after `after`.
    Watch {
        profile: ProfileName,
        conversation: ConversationId,
        after: u64,
    },
    Unwatch,
    /// Whether the tab is in front, so that its person sees the conversation that it follows.
    InFront(bool),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToTab {
    Event {
        profile: ProfileName,
        conversation: ConversationId,
        seq: u64,
        event: Event,
    },
    Changed {
        profile: ProfileName,
        topic: Topic,
    },
    Refused {
        profile: ProfileName,
        conversation: ConversationId,
        error: Error,
    },
    /// The tab runs another build than the server.
    Outdated,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    Conversations,
    /// The profile's card, and what waits in its inbox.
    Profile,
    /// The Telegram channel. It belongs to no profile, and is announced under `default`.
    Telegram,
    /// Members, grants and devices. It is announced under `default` too.
    Accounts,
    /// The workspace, after a tool that may have changed it.
    Files,
    /// What has happened in the profile, or what a person has seen of that.
    Activity,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// The conversation now ends like this. It supersedes every earlier event.
    Snapshot(Box<Transcript>),
    /// Adds a message, or replaces the one with its id.
    Message(Box<Message>),
    Delta {
        id: MessageId,
        delta: Delta,
    },
    Activity(Activity),
    Compressed,
    /// The conversation was closed, and goes on as `next`.
    Reset {
        next: ConversationId,
        unsent: String,
        /// The attachments of the `unsent` message.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        attachments: Vec<crate::Attachment>,
    },
    Deleted,
}
