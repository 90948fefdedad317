//! Finds out what a turn has left behind: its rows, its files and, after an overflow, a successor.

use stoa_hermes::{Logged, state::Detail};
use stoa_model::{ConversationId, Result, Role, Topic, Window};

use super::{Actor, Client};
use crate::{
    machine::{Ending, Inspection, Steer, TurnEnd},
    pins,
    workspace::{self, Work},
};

impl Actor {
    pub(super) async fn inspect(
        &self,
        floor: Option<i64>,
        steers: Vec<Steer>,
        end: TurnEnd,
    ) -> Inspection {
        let client = &self.client;
        let rows = client.inspect_rows(floor, steers).await;
        // With state.db unreadable, the message is kept in a note. It may be there twice, but it
        // is not lost.
        let mut found = rows
            .or_log("a turn's rows cannot be read")
            .unwrap_or_else(|| Inspection {
                last_row: floor.unwrap_or_default(),
                ..Inspection::default()
            });
        if floor.is_some() {
            client.handle.session.advance_to(found.last_row);
        }
        found.reply = self.page.last_reply();
        let work = client.handle.feed().turn.as_deref().and_then(Work::of);
        if let Some((work, footer)) = work.zip(end.footer) {
            found.changed_files = workspace::changed_by(&client.profile, work, footer.cwd).await;
        }
        let ended = client.end_review(found.last_row, found.own_row).await;
        ended.or_log("a turn's changes were not recorded");
        if end.ending == Ending::Overflowed {
            found.successor = Some(client.create_successor().await);
        }
        found
    }
}

impl Client {
    async fn inspect_rows(&self, floor: Option<i64>, steers: Vec<Steer>) -> Result<Inspection> {
        self.read(move |db, summary| {
            let lineage = &summary.lineage;
            let mut found = Inspection {
                last_row: lineage.last_row,
                ..Inspection::default()
            };
            let Some(floor) = floor else {
                return Ok(found);
            };
            let user_rows = db.user_rows(lineage, floor + 1..=i64::MAX, usize::MAX)?;
            found.own_row = user_rows.last().map(|oldest| oldest.id);
            found.compressed = db.was_compressed_after(lineage, floor)?;
            let last = db
                .page(lineage, Window::Newest, i64::MAX, 1, Detail::Abridged)?
                .messages
                .pop();
            found.ends_with_reply = last.is_some_and(|(_, last)| last.role == Role::Assistant);
            for steer in &steers {
                found
                    .steers
                    .push(db.find_steer(lineage, steer.after_row, &steer.entry.text)?);
            }
            Ok(found)
        })
        .await
    }

    /// It has no parent, so nothing that follows a session's children can lead back.
    async fn create_successor(&self) -> Result<ConversationId> {
        let channel = self.summary().await?.lineage.channel();
        self.profile.worker().await?.create(None, channel).await
    }

    /// Tells Hermes of a reset, which has happened whether or not this succeeds.
    pub(super) async fn retire_for(&self, next: &ConversationId) {
        let told = async {
            let summary = self.summary().await?;
            self.profile
                .worker()
                .await?
                .end_as_exhausted(summary.lineage.tip())
                .await?;
            if summary.marks.pinned {
                pins::move_to(&self.profile, self.id(), next).await;
            }
            Ok::<_, stoa_model::Error>(())
        };
        told.await
            .or_log("Hermes was not told that a conversation is closed");
        let this = self.clone();
        // Whoever is changing the session may be waiting for the conversation's task.
        tokio::spawn(async move { this.handle.session.close().await });
        self.profile.announce(Topic::Conversations);
    }
}
