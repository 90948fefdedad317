//! Delivers one reply: streamed by editing, split at the length limit, and taken up again after a restart.

use std::time::Duration;

use frankenstein::methods::DeleteMessageParams;
use serde_json::Value;
use stoa_engine::{
    channels::OwedReply,
    conversation::{self, Answer, Follower, Progress},
};
use stoa_hermes::Logged;
use stoa_markdown::styled::{Piece, Style, Styled};
use stoa_model::{Result, ToolState};
use tokio::time::{Instant, timeout_at};

use super::{
    Channel, RETRY,
    client::{Failure, MESSAGE_UNITS},
};

/// Telegram allows about one message a second in a chat, and twenty a minute in a group.
const EDIT_GAP: Duration = Duration::from_secs(1);
const GROUP_EDIT_GAP: Duration = Duration::from_secs(3);

struct Delivery {
    channel: Channel,
    owed: OwedReply,
    /// What each of its messages holds, as far as this run knows.
    shown: Vec<Piece>,
}

impl Channel {
    pub(super) async fn reply(self, owed: OwedReply, follower: Option<Follower>) {
        let mut delivery = Delivery {
            channel: self,
            owed,
            shown: Vec::new(),
        };
        let answer = delivery
            .stream(follower)
            .await
            .unwrap_or_else(|error| Answer {
                failure: Some(error.message),
                ..Answer::default()
            });
        let pieces = delivery.finished(answer).await.pieces(MESSAGE_UNITS);
        while let Err(failure) = delivery.show(&pieces).await {
            tracing::warn!("a Telegram reply was not sent: {}", failure.message);
            if !failure.may_pass() {
                break;
            }
            tokio::time::sleep(RETRY).await;
        }
        let settled = delivery
            .channel
            .bot
            .update_owed_reply(delivery.owed.key, None)
            .await;
        settled.or_log("a Telegram reply may be sent again");
    }
}

impl Delivery {
    async fn stream(&mut self, follower: Option<Follower>) -> Result<Answer> {
        let mut follower = match follower {
            Some(follower) => follower,
            None => {
                let scope = self.channel.bot.scope(&self.owed.profile.parse()?).await?;
                conversation::follow(&scope, &self.owed.key)
            }
        };
        let gap = if self.owed.place.chat_id < 0 {
            GROUP_EDIT_GAP
        } else {
            EDIT_GAP
        };
        let mut text = String::new();
        let mut tool = String::new();
        let mut due = Instant::now() + EDIT_GAP;
        loop {
            match timeout_at(due, follower.next()).await.ok().transpose()? {
                Some(Progress::Over(answer)) => return Ok(*answer),
                Some(Progress::Text(more)) => text.push_str(&more),
                Some(Progress::Tool { call, .. }) if call.state == ToolState::Running => {
                    tool = format!("{}: {}", call.name, call.target)
                }
                Some(Progress::Tool { .. }) => tool.clear(),
                Some(Progress::Reasoning(_)) => {}
                None => {
                    let pieces = Styled::default()
                        .markdown(&text)
                        .literal(&tool, Some(Style::Italic))
                        .pieces(MESSAGE_UNITS);
                    // A draft that fails is made good by the next.
                    if !pieces.is_empty() {
                        self.show(&pieces)
                            .await
                            .or_log("a draft of a reply was not sent");
                    }
                    due = Instant::now() + if self.shown.is_empty() { EDIT_GAP } else { gap };
                }
            }
        }
    }

    async fn finished(
        &self,
        Answer {
            texts,
            failure,
            was_reset,
            footer,
            ..
        }: Answer,
    ) -> Styled {
        // Only a turn has a footer. Without one the text is a command's output, whose lines and signs must stay.
        let add = |all: Styled, text: &String| {
            if footer.is_some() {
                all.markdown(text)
            } else {
                all.literal(text, None)
            }
        };
        let said = texts.iter().fold(Styled::default(), add);
        let said = match failure {
            Some(reason) if was_reset => said.literal(
                &format!("{reason} A clean one has begun: send your message again."),
                None,
            ),
            Some(reason) => said.literal(
                &format!("The turn failed: {reason}\nSend /retry to try again."),
                None,
            ),
            None if texts.is_empty() => said.literal("The turn ended with nothing said.", None),
            None => said,
        };
        match footer.filter(|_| !was_reset) {
            Some(footer) if self.channel.bot.shows_footer().await == Ok(true) => said.literal(
                &format!("{} · {} · {}", self.owed.profile, footer.model, footer.cwd),
                Some(Style::Italic),
            ),
            _ => said,
        }
    }

    /// Makes its messages hold these pieces, with as few calls as that takes.
    async fn show(&mut self, pieces: &[Piece]) -> Result<(), Failure> {
        let client = self.channel.client.clone();
        let place = self.owed.place;
        self.shown.resize(pieces.len(), Piece::default());
        for (index, piece) in pieces.iter().enumerate() {
            let edited = match self.owed.messages.get(index) {
                Some(_) if self.shown[index] == *piece => continue,
                Some(message) => Some(client.edit(place, *message, piece).await),
                None => None,
            };
            match edited {
                Some(Err(failure)) if failure.may_pass() => return Err(failure),
                Some(Ok(())) => {}
                // Somebody may have deleted the message that was to be edited.
                _ => {
                    let sent = client.send(place, piece, None).await?;
                    self.owed
                        .messages
                        .splice(index..self.owed.messages.len().min(index + 1), [sent]);
                    self.channel
                        .bot
                        .update_owed_reply(self.owed.key.clone(), Some(self.owed.messages.clone()))
                        .await?;
                }
            }
            self.shown[index] = piece.clone();
        }
        for spare in self.owed.messages.split_off(pieces.len()) {
            let params = DeleteMessageParams::builder()
                .chat_id(place.chat_id)
                .message_id(spare)
                .build();
            let deleted = client.call::<Value>("deleteMessage", &params).await;
            deleted.or_log("a spare part of a reply was not deleted");
        }
        Ok(())
    }
}
