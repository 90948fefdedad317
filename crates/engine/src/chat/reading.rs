//! A transcript: Hermes' rows up to the turn that is going on, Stoa's notes among them, and then the live turn.

use stoa_hermes::state::{Rows, with_pictures_named, without_attachment_lines};
use stoa_model::{
    Activity, Error, ErrorCode, Event, Message, MessageId, Notice, Result, Role, Step,
    StyledOutput, Topic, Transcript, Window,
};

use super::{Conversation, feed::Feed};
use crate::store::Note;

const PAGE_ROWS: usize = 50;
/// A snapshot reaches back to the start of its turn, up to this many rows, so that a tab can join it to what it has.
const SNAPSHOT_ROWS: usize = 400;
const SHOWN_OUTPUT_BYTES: usize = 4000;

/// Differs when something that a tab shows was stored: the last row, the number of undos and the title.
pub type Version = (i64, u64, String);

/// Makes a message ready for a page: its text rendered, and a long tool call cut.
pub fn present(mut message: Message) -> Message {
    if message.role == Role::Assistant
        || matches!(
            message.notice,
            Some(Notice::Summary | Notice::Report { .. })
        )
    {
        message.blocks = stoa_markdown::blocks(&message.text);
    }
    if let Some(call) = &mut message.tool {
        let start = |text: &str| text[..text.floor_char_boundary(SHOWN_OUTPUT_BYTES)].to_owned();
        message
            .blocks
            .extend(call.styled.take().map(|styled| match styled {
                StyledOutput::Terminal(output) => stoa_markdown::terminal(&start(&output)),
                StyledOutput::Diff(diff) => stoa_markdown::diff(&start(&diff)),
            }));
        let size = message.text.len().max(call.input.len());
        call.cut_from = (size > SHOWN_OUTPUT_BYTES).then_some(size);
        for text in [&mut message.text, &mut call.input] {
            text.truncate(text.floor_char_boundary(SHOWN_OUTPUT_BYTES));
            text.shrink_to_fit();
        }
    }
    message
}

impl Conversation {
    pub async fn transcript(&self, window: Window) -> Result<Transcript> {
        loop {
            let (epoch, ceiling) = self.stored_part();
            let (stored, version) = self
                .blocking(move |this| this.stored(window, ceiling, PAGE_ROWS, present))
                .await?;
            let mut feed = self.feed();
            if feed.epoch == epoch {
                feed.shown.get_or_insert(version);
                return Ok(with_live(stored, &feed, window));
            }
        }
    }

    /// Every stored message, with nothing cut or rendered.
    pub async fn whole(&self) -> Result<Transcript> {
        Ok(self
            .blocking(|this| this.stored(Window::Newest, i64::MAX, usize::MAX, |message| message))
            .await?
            .0)
    }

    /// One stored message with nothing cut.
    pub async fn message(&self, id: MessageId) -> Result<Message> {
        let rows = self
            .read(move |db, summary| db.page(&summary.lineage, Window::From(id), i64::MAX, 1))
            .await?;
        let found = rows
            .messages
            .into_iter()
            .map(|(_, message)| message)
            .find(|message| message.id == id);
        found.ok_or_else(|| Error::not_found("That message is not in this conversation."))
    }

    fn stored_part(&self) -> (u64, i64) {
        let feed = self.feed();
        (feed.epoch, feed.floor().unwrap_or(i64::MAX))
    }

    fn stored(
        &self,
        window: Window,
        ceiling: i64,
        size: usize,
        finish: fn(Message) -> Message,
    ) -> Result<(Transcript, Version)> {
        let (summary, facts, page) = self.state(|db, summary| {
            let (facts, page) = (
                db.stats(&summary.lineage)?,
                db.page(&summary.lineage, window, ceiling, size)?,
            );
            Ok((summary, facts, page))
        })?;
        let kept = self.scope.store().meta(self.id())?;
        let (earlier, later) = (page.earlier, page.later);
        let end = match window {
            Window::Before(before) => before.row(),
            _ => later,
        };
        let transcript = Transcript {
            id: self.id().clone(),
            title: summary.title.clone(),
            source: summary.lineage.source.to_string(),
            running: false,
            messages: self
                .annotated(page, end.map_or(ceiling, |end| end - 1))?
                .into_iter()
                .map(finish)
                .collect(),
            earlier: earlier.map(MessageId),
            later: later.map(MessageId),
            activity: Activity::default(),
            options: kept.options.unwrap_or(facts.options),
            origin: summary.origin,
            continued_as: kept.continued_as,
            seq: 0,
        };
        Ok((
            transcript,
            (summary.lineage.last_row, facts.rewinds, summary.title),
        ))
    }

    fn annotated(&self, page: Rows, last_row: i64) -> Result<Vec<Message>> {
        let (store, rows) = (self.scope.store(), page.earlier.unwrap_or(0)..=last_row);
        let (mut footers, mut attachments) = (
            store.footers(self.id(), &rows)?,
            store.attachments(self.id(), &rows)?,
        );
        let mut notes = store.notes(self.id(), &rows)?.into_iter().peekable();
        let mut messages = Vec::<Message>::new();
        for (row, mut message) in page.messages {
            messages.extend(
                std::iter::from_fn(|| notes.next_if(|note| note.row < row))
                    .map(|note| note.message),
            );
            // Stoa's own note of the switch is among those just before Hermes'.
            let mut last_notes = messages
                .iter()
                .rev()
                .take_while(|last| last.id.note().is_some());
            if page.model_switches.contains(&row)
                && last_notes.any(|note| note.notice == Some(Notice::Info))
            {
                continue;
            }
            message.footer = footers
                .remove(&message.id.0)
                .filter(|_| message.role == Role::Assistant);
            if let Some(attached) = attachments.remove(&message.id.0) {
                (message.text, message.attachments) =
                    (without_attachment_lines(&message.text), attached);
            } else if message.role == Role::User {
                message.text = with_pictures_named(&message.text);
            }
            messages.push(message);
        }
        messages.extend(notes.map(|note| note.message));
        Ok(messages)
    }

    /// Tells tabs how the conversation stands now.
    pub(super) async fn publish(&self) {
        loop {
            let (epoch, ceiling) = self.stored_part();
            let stored = self
                .blocking(move |this| this.stored(Window::Newest, ceiling, PAGE_ROWS, present))
                .await;
            let mut feed = self.feed();
            if feed.epoch == epoch {
                return self.publish_snapshot(&mut feed, stored);
            }
        }
    }

    /// Swaps the live turn for its stored rows in one step, and begins the next turn if one is waiting.
    pub(super) async fn publish_turn_end(&self, rows_added: usize) {
        let size = (PAGE_ROWS + rows_added).min(SNAPSHOT_ROWS);
        loop {
            let epoch = self.feed().epoch;
            let stored = self
                .blocking(move |this| this.stored(Window::Newest, i64::MAX, size, present))
                .await;
            let mut feed = self.feed();
            if feed.epoch == epoch {
                feed.turn = None;
                feed.activity.phase = feed.activity.phase.after(Step::End);
                self.publish_snapshot(&mut feed, stored);
                return self.advance(&mut feed);
            }
        }
    }

    fn publish_snapshot(&self, feed: &mut Feed, stored: Result<(Transcript, Version)>) {
        feed.epoch += 1;
        feed.list_queue();
        let event = match stored {
            Ok((stored, version)) => {
                feed.shown = Some(version);
                Event::Snapshot(
                    Transcript {
                        seq: feed.seq() + 1,
                        ..with_live(stored, feed, Window::Newest)
                    }
                    .into(),
                )
            }
            Err(error) if error.code == ErrorCode::NotFound => Event::Deleted,
            Err(error) => {
                let failure = Notice::Failure { unsent: None };
                feed.shown = None;
                feed.publish(Event::Message(
                    Message::notice(
                        MessageId::live(0),
                        failure,
                        error.message,
                        stoa_hermes::now(),
                    )
                    .into(),
                ));
                Event::Activity(feed.activity.clone())
            }
        };
        feed.publish(event);
        self.scope.announce(Topic::Conversations);
    }

    pub(super) async fn publish_if_changed(&self) {
        if self.feed().turn.is_some() {
            return;
        }
        let version = self
            .read(|db, summary| {
                Ok((
                    summary.lineage.last_row,
                    db.stats(&summary.lineage)?.rewinds,
                    summary.title,
                ))
            })
            .await;
        let changed = match version {
            Ok(version) => self.feed().shown != Some(version),
            Err(error) => error.code == ErrorCode::NotFound,
        };
        if changed {
            self.publish().await;
        }
    }

    /// Adds something to the end of the transcript that the model never sees.
    pub(crate) async fn add_note(&self, notice: Notice, text: String) -> Result<MessageId> {
        let note = self.blocking(|this| {
            let row = this.state(|_, summary| Ok(summary.lineage.last_row))?;
            this.scope
                .store()
                .add_note(this.id(), Note::new(row, notice, text))
        });
        let note = present(note.await?);
        let id = note.id;
        self.feed().put(note);
        self.publish().await;
        Ok(id)
    }
}

fn with_live(mut transcript: Transcript, feed: &Feed, window: Window) -> Transcript {
    let at_end = transcript.later.is_none() && !matches!(window, Window::Before(_));
    if let Some(turn) = feed.turn.as_ref().filter(|_| at_end) {
        transcript.messages.retain(|stored| {
            stored.id.note().is_none() || turn.messages.iter().all(|live| live.id != stored.id)
        });
        transcript.messages.extend(turn.messages.iter().cloned());
    }
    Transcript {
        running: feed.activity.running(),
        activity: feed.activity.clone(),
        seq: feed.seq(),
        ..transcript
    }
}
