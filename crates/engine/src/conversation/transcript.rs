//! A transcript: Hermes' rows up to the live turn, Stoa's notes among them, and then that turn.

use stoa_hermes::state::{Detail, GoalState, Rows, with_pictures_named, without_attachment_lines};
use stoa_model::{
    Activity, Message, MessageId, Notice, Result, Role, ToolState, Transcript, Window,
};

use super::{
    Conversation,
    client::Client,
    render::{present, with_styled_output},
};
use crate::{errors, live::StoredVersion, scope::Level};

pub const PAGE_ROWS: usize = 50;

/// The stored part of a transcript.
pub struct Stored {
    pub transcript: Transcript,
    pub version: StoredVersion,
}

impl<L: Level> Conversation<L> {
    /// One page, ready to show.
    pub async fn transcript(&self, window: Window) -> Result<Transcript> {
        loop {
            let (epoch, floor) = self.client.boundary();
            let stored = self.client.stored(window, floor, PAGE_ROWS).await?;
            let mut feed = self.client.handle.feed();
            if feed.epoch == epoch {
                feed.shown.get_or_insert(stored.version);
                return Ok(feed.join(stored.transcript, window));
            }
        }
    }

    /// Every stored message, with nothing cut or rendered.
    pub async fn whole(&self) -> Result<Transcript> {
        self.all_in(Detail::Whole).await
    }

    /// The conversation from its start, with nothing rendered.
    pub(crate) async fn all_in(&self, detail: Detail) -> Result<Transcript> {
        let read = move |this: &Client| this.unrendered(Window::Newest, None, usize::MAX, detail);
        Ok(self.client.blocking(read).await?.transcript)
    }

    /// About `rows` stored rows from this one on, with nothing cut or rendered.
    pub async fn uncut_from(&self, first: MessageId, rows: usize) -> Result<Transcript> {
        let read =
            move |this: &Client| this.unrendered(Window::From(first), None, rows, Detail::Whole);
        Ok(self.client.blocking(read).await?.transcript)
    }

    /// One stored message, with nothing cut.
    pub async fn message(&self, id: MessageId) -> Result<Message> {
        let page = self.client.read(move |db, summary| {
            db.page(
                &summary.lineage,
                Window::From(id),
                i64::MAX,
                1,
                Detail::Whole,
            )
        });
        let mut messages = page.await?.messages.into_iter().map(|(_, message)| message);
        let message = messages
            .find(|message| message.id == id)
            .ok_or_else(errors::no_message)?;
        crate::blocking(move || Ok(with_styled_output(message))).await
    }
}

impl Client {
    /// The feed's epoch, and the last stored row that may be shown in it.
    fn boundary(&self) -> (u64, Option<i64>) {
        let feed = self.handle.feed();
        (feed.epoch, feed.floor)
    }

    /// About `rows` stored rows and none after `floor`, with their notes, ready to show.
    pub async fn stored(&self, window: Window, floor: Option<i64>, rows: usize) -> Result<Stored> {
        self.blocking(move |this| {
            let mut stored = this.unrendered(window, floor, rows, Detail::Abridged)?;
            let messages = std::mem::take(&mut stored.transcript.messages);
            stored.transcript.messages = messages.into_iter().map(present).collect();
            Ok(stored)
        })
        .await
    }

    pub async fn stored_version(&self) -> Result<StoredVersion> {
        self.read(|db, summary| {
            Ok(StoredVersion {
                last_row: summary.lineage.last_row,
                rewinds: db.stats(&summary.lineage)?.rewinds,
                title: summary.title,
            })
        })
        .await
    }

    /// The same as [`Self::stored`], with nothing rendered. Blocks.
    pub fn unrendered(
        &self,
        window: Window,
        floor: Option<i64>,
        rows: usize,
        detail: Detail,
    ) -> Result<Stored> {
        let ceiling = floor.unwrap_or(i64::MAX);
        let (summary, stats, goal, page) = self.state(|db, summary| {
            let goal = db.goal(&summary.lineage)?;
            let stats = db.stats(&summary.lineage)?;
            let page = db.page(&summary.lineage, window, ceiling, rows, detail)?;
            Ok((summary, stats, goal, page))
        })?;
        let meta = self.profile.store().meta(self.id())?;
        let next_page = match window {
            Window::Before(before) => before.row(),
            _ => page.later,
        };
        let is_running_task = summary.origin.is_some() && self.as_running_task().is_some();
        let mut transcript = Transcript {
            id: self.id().clone(),
            title: summary.title.clone(),
            source: summary.lineage.source.to_string(),
            running: false,
            earlier: page.earlier.map(MessageId),
            later: page.later.map(MessageId),
            messages: self.annotated(page, next_page.map_or(ceiling, |row| row - 1))?,
            activity: Activity::default(),
            options: meta.options.unwrap_or(stats.options),
            origin: summary.origin,
            continued_as: meta.continued_as,
            has_goal: goal.is_some_and(|goal| goal.state != GoalState::Done),
            seq: 0,
        };
        if is_running_task && next_page.is_none() {
            show_open_calls_as_running(&mut transcript.messages);
        }
        let version = StoredVersion {
            last_row: summary.lineage.last_row,
            rewinds: stats.rewinds,
            title: summary.title,
        };
        Ok(Stored {
            transcript,
            version,
        })
    }

    /// A page's messages with their footers and attachments, and the notes through `last_row`.
    fn annotated(&self, page: Rows, last_row: i64) -> Result<Vec<Message>> {
        let store = self.profile.store();
        let rows = page.earlier.unwrap_or(0)..=last_row;
        let mut footers = store.footers(self.id(), &rows)?;
        let mut attachments = store.attachments(self.id(), &rows)?;
        let mut notes = store.notes(self.id(), &rows)?.into_iter().peekable();
        let mut stored = page.messages;
        for turn in self.cards(&rows)? {
            let last = stored.iter_mut().rfind(|(row, _)| turn.rows.contains(row));
            if let Some((_, message)) = last {
                message.changes = Some(turn.card.shown().into());
            }
        }
        let mut messages = Vec::new();
        for (row, mut message) in stored {
            while let Some(note) = notes.next_if(|note| note.row < row) {
                messages.push(note.message);
            }
            // Stoa's own note of a change of model is among those just before Hermes'.
            if page.model_switches.contains(&row) && ends_with_info_note(&messages) {
                continue;
            }
            if message.role == Role::Assistant {
                message.footer = footers.remove(&message.id.0);
            }
            if let Some(attached) = attachments.remove(&message.id.0) {
                message.text = without_attachment_lines(&message.text);
                message.attachments = attached;
            } else if message.role == Role::User {
                message.text = with_pictures_named(&message.text);
            }
            messages.push(message);
        }
        messages.extend(notes.map(|note| note.message));
        Ok(messages)
    }
}

/// A stored call with no result is taken to be interrupted, which those of a running task are not.
fn show_open_calls_as_running(messages: &mut [Message]) {
    let last_calls = messages
        .iter_mut()
        .rev()
        .map_while(|message| message.tool.as_mut());
    for call in last_calls.filter(|call| call.state == ToolState::Interrupted) {
        call.state = ToolState::Running;
    }
}

fn ends_with_info_note(messages: &[Message]) -> bool {
    let mut notes = messages
        .iter()
        .rev()
        .take_while(|message| message.id.note().is_some());
    notes.any(|note| note.notice == Some(Notice::Info))
}
