//! Delivers one reply: streamed, split at the length limit, followed by its files, and taken up again after a restart.

use std::time::Duration;

use frankenstein::methods::DeleteMessageParams;
use serde_json::Value;
use stoa_engine::{
    channels::OwedReply,
    conversation::{self, Answer, Follower, Progress},
};
use stoa_hermes::Logged;
use stoa_i18n::t;
use stoa_markdown::styled::{Piece, Style, Styled};
use stoa_model::{Result, ToolState};
use tokio::time::{Instant, timeout_at};

use super::{
    Channel, Recipient,
    client::{MESSAGE_UNITS, TYPING_TIME},
    failure::{Backoff, Failure},
    files,
    language::reword_output,
};

/// Telegram allows about one message a second in a chat, and twenty a minute in a group.
const EDIT_GAP: Duration = Duration::from_secs(1);
const GROUP_EDIT_GAP: Duration = Duration::from_secs(3);
/// A draft vanishes after half a minute.
const DRAFT_TIME: Duration = Duration::from_secs(15);
/// Stands for the id of a message that Telegram may have taken, and did not confirm.
const UNCONFIRMED: i32 = 0;

struct Delivery {
    channel: Channel,
    owed: OwedReply,
    /// What each of its messages holds, as far as this run knows.
    shown: Vec<Piece>,
    /// `None` where the reply streams by editing its messages.
    draft: Option<Draft>,
    /// Why the last message that is [`UNCONFIRMED`] is.
    doubt: Option<Failure>,
}

/// Telegram's own preview of a reply that is being written.
struct Draft {
    id: i32,
    shown: Piece,
    at: Instant,
}

impl Channel {
    pub(super) async fn reply(self, owed: OwedReply, follower: Option<Follower>) {
        let may_draft = owed.place.chat_id > 0 && owed.messages.is_empty();
        let draft = may_draft.then(|| Draft {
            id: fastrand::i32(1..),
            shown: Piece::default(),
            at: Instant::now(),
        });
        let mut delivery = Delivery {
            channel: self.clone(),
            owed,
            shown: Vec::new(),
            draft,
            doubt: None,
        };
        let answer = delivery
            .stream(follower)
            .await
            .unwrap_or_else(|error| Answer {
                failure: Some(error.message),
                ..Answer::default()
            });
        delivery.deliver(answer).await;
        let settled = self.bot.settle_owed_reply(delivery.owed.key).await;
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
        let mut is_waiting = false;
        let mut due = Instant::now() + EDIT_GAP;
        let mut typing_due = Instant::now();
        loop {
            if !is_waiting && typing_due <= Instant::now() {
                self.channel.client.show_typing(self.owed.place);
                typing_due = Instant::now() + TYPING_TIME;
            }
            match timeout_at(due, follower.next()).await.ok().transpose()? {
                Some(Progress::Over(answer)) => return Ok(*answer),
                Some(Progress::Text(more)) => text.push_str(&more),
                Some(Progress::Tool { call, .. }) if call.state == ToolState::Running => {
                    tool = format!("{}: {}", call.name, call.target)
                }
                Some(Progress::Tool { .. }) => tool.clear(),
                Some(Progress::Asks(asks)) => is_waiting = !asks.is_empty(),
                Some(Progress::Reasoning(_)) => {}
                None => {
                    let pieces = Styled::default()
                        .markdown(&text)
                        .literal(&tool, Some(Style::Italic))
                        .pieces(MESSAGE_UNITS);
                    // A preview that fails is made good by the next.
                    let previewed = self.preview(&pieces, is_waiting).await;
                    previewed.or_log("a draft of a reply was not sent");
                    due = Instant::now() + if self.shown.is_empty() { EDIT_GAP } else { gap };
                }
            }
        }
    }

    /// Shows what there is of the reply. A draft says that the bot is busy, so it lapses while the
    /// agent waits for a person.
    async fn preview(&mut self, pieces: &[Piece], is_waiting: bool) -> Result<(), Failure> {
        let Some(last) = pieces.last() else {
            return Ok(());
        };
        if let Some(draft) = &mut self.draft {
            if is_waiting || draft.shown == *last && draft.at.elapsed() < DRAFT_TIME {
                return Ok(());
            }
            (draft.shown, draft.at) = (last.clone(), Instant::now());
            let client = &self.channel.client;
            match client.draft(self.owed.place, draft.id, last).await {
                // An older server has no drafts.
                Err(failure) if !failure.may_pass() => self.draft = None,
                sent => return sent,
            }
        }
        self.show(pieces).await
    }

    /// Sends the whole reply and then its files, and notes what does not arrive.
    async fn deliver(&mut self, answer: Answer) {
        let channel = self.channel.clone();
        // A profile that has been deleted has no page to say anything on.
        let to = self.owed.profile.parse().ok().map(|profile| Recipient {
            place: self.owed.place,
            profile,
            conversation: answer.conversation.clone(),
        });
        let mut files = files::named_in(&answer.texts);
        // A command's output only quotes them.
        files.retain(|_| answer.last_message.is_some());
        let pieces = self.finished(answer).await.pieces(MESSAGE_UNITS);
        let shown = self.show_patiently(&pieces).await;
        let Some(to) = to else { return };
        if let Err(failure) = shown {
            return channel.note_undelivered(&to, failure.explained()).await;
        }
        if let Some(doubt) = &self.doubt
            && self.owed.messages.contains(&UNCONFIRMED)
        {
            channel.note_undelivered(&to, doubt.explained()).await;
        }
        for file in files.iter().skip(self.owed.files_done as usize) {
            channel.send_file(&to, file).await;
            self.owed.files_done += 1;
            let noted = channel.bot.update_owed_reply(self.owed.clone()).await;
            noted.or_log("a file may be sent to Telegram again");
        }
    }

    async fn show_patiently(&mut self, pieces: &[Piece]) -> Result<(), Failure> {
        let mut backoff = Backoff::default();
        loop {
            match self.show(pieces).await {
                Err(failure) if failure.may_pass() => {
                    tracing::warn!("a Telegram reply waits: {failure}");
                    backoff.wait().await;
                }
                ended => return ended,
            }
        }
    }

    async fn finished(
        &self,
        Answer {
            mut texts,
            last_message,
            failure,
            was_reset,
            footer,
            ..
        }: Answer,
    ) -> Styled {
        let locale = self.channel.locale_in(self.owed.place).await;
        // What is not in the transcript is a command's output, which Stoa has worded.
        if last_message.is_none() {
            for text in &mut texts {
                *text = reword_output(locale, text);
            }
        }
        // Only a turn has a footer. Without one the text is a command's output, whose lines and signs must stay.
        let add = |all: Styled, text: &String| {
            if footer.is_some() {
                all.markdown(text)
            } else {
                all.literal(text, None)
            }
        };
        let said = texts.iter().fold(Styled::default(), add);
        let said = match failure.map(|reason| locale.reword(&reason)) {
            Some(reason) if was_reset => said.literal(
                &t!(
                    locale,
                    "{reason} A clean one has begun: send your message again.",
                    reason
                ),
                None,
            ),
            Some(reason) => said.literal(
                &t!(
                    locale,
                    "The turn failed: {reason}\nSend /retry to try again.",
                    reason
                ),
                None,
            ),
            None if texts.is_empty() => {
                said.literal(t!(locale, "The turn ended with nothing said."), None)
            }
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
                Some(&UNCONFIRMED) | None => None,
                Some(message) => Some(client.edit(place, *message, piece).await),
            };
            match edited {
                Some(Err(failure)) if failure.may_pass() => return Err(failure),
                Some(Ok(())) => {}
                // Somebody may have deleted the message that was to be edited.
                _ => self.send(index, piece).await?,
            }
            self.shown[index] = piece.clone();
        }
        let spares = self.owed.messages.split_off(pieces.len());
        for spare in spares.into_iter().filter(|id| *id != UNCONFIRMED) {
            let params = DeleteMessageParams::builder()
                .chat_id(place.chat_id)
                .message_id(spare)
                .build();
            let deleted = client.call::<Value>("deleteMessage", &params).await;
            deleted.or_log("a spare part of a reply was not deleted");
        }
        Ok(())
    }

    /// Sends a piece as a new message, which takes the place of the one at `index`.
    async fn send(&mut self, index: usize, piece: &Piece) -> Result<(), Failure> {
        let sent = match self.channel.client.send(self.owed.place, piece, None).await {
            Err(failure) if failure.may_be_done => {
                self.doubt = Some(failure);
                UNCONFIRMED
            }
            sent => sent?,
        };
        let messages = &mut self.owed.messages;
        messages.splice(index..messages.len().min(index + 1), [sent]);
        Ok(self
            .channel
            .bot
            .update_owed_reply(self.owed.clone())
            .await?)
    }
}
