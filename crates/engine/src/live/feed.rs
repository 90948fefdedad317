//! What a conversation shows beyond its stored rows: its activity and its live turn.

use stoa_model::{Activity, Message, Spend, Timestamp, Transcript, Window};

use super::log::EventLog;

#[derive(Default)]
pub struct Feed {
    pub activity: Activity,
    /// The messages of the turn that is going on.
    pub turn: Option<Vec<Message>>,
    /// The last stored row that readers may show. Later ones are shown from `turn`.
    pub floor: Option<i64>,
    /// Grows whenever the line between stored and live messages moves, so that a reader can tell
    /// that it must read again.
    pub epoch: u64,
    /// What was stored when tabs were last told.
    pub shown: Option<StoredVersion>,
    pub log: EventLog,
    /// Where the conversation stood when the turn that is going on began.
    pub start: Option<TurnStart>,
    /// Whether the last turn is being held against the conversation's goal.
    pub is_judged: bool,
}

#[derive(Clone, Copy)]
pub struct TurnStart {
    pub at: Timestamp,
    pub spend: Spend,
    /// Whether it is a step toward a goal.
    pub pursues_goal: bool,
}

/// Differs whenever something that a tab shows has been stored.
#[derive(Clone, Debug, PartialEq)]
pub struct StoredVersion {
    pub last_row: i64,
    pub rewinds: u64,
    pub title: String,
}

impl Feed {
    /// Completes stored messages with the activity, and with the live turn if they reach the end.
    pub fn join(&self, mut stored: Transcript, window: Window) -> Transcript {
        let reaches_end = stored.later.is_none() && !matches!(window, Window::Before(_));
        if let Some(live) = &self.turn
            && reaches_end
        {
            let is_live = |message: &Message| live.iter().any(|live| live.id == message.id);
            stored
                .messages
                .retain(|message| message.id.note().is_none() || !is_live(message));
            stored.messages.extend(live.iter().cloned());
        }
        Transcript {
            running: self.activity.running(),
            activity: self.activity.clone(),
            seq: self.log.seq(),
            ..stored
        }
    }
}
