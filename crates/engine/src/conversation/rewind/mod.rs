//! Rewinds the conversation, its files, the memory and the skills together.
//!
//! All that a rewind will do is stored before any of it is done. Then the files are written, and
//! last the conversation is cut. If a step fails the files are put back, and after a kill the next
//! start goes through the same steps again.

mod errors;
mod prospect;

use stoa_hermes::{
    Logged,
    state::{Reader, Summary},
};
use stoa_i18n::phrase;
use stoa_model::{
    MessageId, Part, Patch, Result, RewindAction, RewindPoint, RewindPreview, RewindSelection,
    Rewound, TakenBack, Topic,
};

use self::prospect::Prospect;
use super::{Conversation, client::Client};
use crate::{
    idempotency::Keyed,
    machine::Operation,
    profile::LockKey,
    review::{self, Plan, Record, Rewind},
    scope::{Caller, Chat},
    store::Store,
};

impl Conversation<Chat> {
    pub async fn preview_rewind(&self, point: RewindPoint) -> Result<RewindPreview> {
        self.with_prospect(point, |this, prospect| Ok(prospect.preview(&this.scope)))
            .await
    }

    /// What one file of the preview would lose and regain.
    pub async fn preview_rewind_file(
        &self,
        point: RewindPoint,
        part: Part,
        path: String,
        action: Option<RewindAction>,
    ) -> Result<Patch> {
        let scope = self.scope.clone();
        let read = move |client: &Client| {
            let snapshots = scope.snapshots();
            let _in_use = snapshots.in_use.read();
            Plan::patch(
                &scope,
                &prospect::records(client, point)?,
                part,
                &path,
                action,
            )
        };
        self.client.blocking(read).await
    }

    /// It changes all that is selected, or nothing. A repeat of its key gets the first reply.
    pub async fn rewind(
        &self,
        point: RewindPoint,
        selection: RewindSelection,
        key: String,
    ) -> Result<Rewound> {
        let asked = format!("{point:?} {selection:?}");
        let request = Keyed::new(key, &["rewind", self.id().as_str(), &asked])?;
        self.rewind_as(request, point, selection).await
    }

    /// The same, for a command that has a key of its own.
    pub(crate) async fn rewind_as(
        &self,
        request: Keyed,
        point: RewindPoint,
        selection: RewindSelection,
    ) -> Result<Rewound> {
        let this = self.clone();
        // It goes on to its end, even if whoever asked has gone.
        let task = tokio::spawn(async move {
            // A command holds the lock of its own key already.
            let key = LockKey::Request(format!("rewind {}", request.key));
            let _once = this.scope.lock(key).await;
            if let Some(reply) = this.client.repeated(&request).await? {
                return Ok(reply);
            }
            let rewind = this.begin_and_finish(request, point, selection);
            this.client.exclusively(Operation::Undo, rewind).await
        });
        task.await.map_err(crate::errors::task_failed)?
    }

    /// The user's message that is this many turns from the end.
    pub(crate) async fn message_turns_back(&self, turns: usize) -> Result<MessageId> {
        let read = move |db: &Reader, summary: Summary| {
            db.user_rows(&summary.lineage, 0..=i64::MAX, turns)
        };
        let rows = self.client.read(read).await?;
        match rows.last() {
            Some(row) if rows.len() == turns => Ok(MessageId(row.id)),
            _ => Err(errors::rewind_past_start(rows.len())),
        }
    }

    /// The newest rewind that can be undone.
    pub(crate) async fn last_rewind(&self) -> Result<i64> {
        let read = |this: &Client| this.profile.store().rewinds_to_undo(this.id());
        let last = self.client.blocking(read).await?.pop();
        Ok(last.ok_or_else(errors::no_rewind_to_undo)?.id)
    }

    /// The reply of the rewind that this request has already made, if it has made one.
    pub(crate) async fn rewound_by(&self, request: &Keyed) -> Result<Option<Rewound>> {
        self.client.repeated(request).await
    }

    async fn with_prospect<Value: Send + 'static>(
        &self,
        point: RewindPoint,
        work: impl FnOnce(&Self, Prospect) -> Result<Value> + Send + 'static,
    ) -> Result<Value> {
        let this = self.clone();
        crate::blocking(move || {
            let snapshots = this.scope.snapshots();
            let _in_use = snapshots.in_use.read();
            work(&this, Prospect::of(&this.client, &this.scope, point)?)
        })
        .await
    }

    async fn begin_and_finish(
        &self,
        request: Keyed,
        point: RewindPoint,
        selection: RewindSelection,
    ) -> Result<Rewound> {
        let parts = selection.parts.as_deref().unwrap_or(&Part::ALL);
        // A worker that cannot start is found out before any file is touched.
        let mut _ready = None;
        if parts.contains(&Part::Conversation) {
            _ready = Some(self.client.ready_session().await?);
        }
        let _writes = self.scope.lock(LockKey::Writes).await;
        let _files = self.scope.lock(LockKey::Files).await;
        let begin = move |this: &Self, prospect: Prospect| {
            let mut record = prospect.record(&this.scope, &selection, request.digest())?;
            let store = this.scope.store();
            record.id = store.add_changes(this.id(), &record, Some(&request.key))?;
            Ok(record)
        };
        let record = self.with_prospect(point, begin).await?;
        let reply = self.client.finish_rewind(record).await?;
        let entry = phrase!(
            "In the conversation {id}: {message}",
            id = self.id(),
            message = reply.summary
        );
        self.scope.audit(entry).await;
        Ok(reply)
    }
}

/// Ends each rewind that a kill cut short, so that it is whole or not begun.
pub(crate) async fn recover(caller: &Caller) -> Result<()> {
    for (profile, id, key) in caller.engine.stored(Store::unfinished_rewinds).await? {
        let finished = async {
            let scope = caller.scope::<Chat>(&profile).await?;
            let client = Client::of(&scope, id);
            let read = move |this: &Client| this.profile.store().rewind_with_key(&key);
            let record = client.blocking(read).await?;
            let finish = client.finish_rewind(record.ok_or_else(errors::no_rewind_to_undo)?);
            client.exclusively(Operation::Undo, finish).await
        };
        finished
            .await
            .or_log("a rewind that was cut short has not been made");
    }
    Ok(())
}

impl Client {
    async fn repeated(&self, request: &Keyed) -> Result<Option<Rewound>> {
        let key = request.key.clone();
        let read = move |this: &Client| this.profile.store().rewind_with_key(&key);
        let Some(record) = self.blocking(read).await? else {
            return Ok(None);
        };
        let rewind = record.rewind.as_ref();
        let rewind = rewind.filter(|rewind| rewind.digest == request.digest());
        let rewind = rewind.ok_or_else(crate::errors::key_reused)?;
        if record.ended_at.is_some() {
            return Ok(Some(reply(record.id, rewind)));
        }
        let finish = self.finish_rewind(record);
        self.exclusively(Operation::Undo, finish).await.map(Some)
    }

    /// Does what is left of a stored rewind, or else takes back what was done of it.
    async fn finish_rewind(&self, record: Record) -> Result<Rewound> {
        let rewind = record
            .rewind
            .clone()
            .ok_or_else(errors::no_rewind_to_undo)?;
        let reply = reply(record.id, &rewind);
        let touches_skills = record.touches(Part::Skills);
        let done = self.carry_out(&record, &rewind).await;
        let is_done = done.is_ok();
        self.blocking(move |this| {
            let store = this.profile.store();
            if is_done {
                return store.end_rewind(this.id(), &record, &rewind);
            }
            // If this fails too, the record stays for the next start.
            review::revert(&this.profile, &record.entries)?;
            store.remove_changes(record.id)
        })
        .await?;
        done?;
        if touches_skills && self.profile.memory.supervisor.worker_pid().await.is_some() {
            let told = async { self.profile.worker().await?.forget_skills().await };
            told.await
                .or_log("new conversations are told of the skills as they were");
        }
        self.refresh().await;
        for topic in [Topic::Files, Topic::Profile, Topic::Conversations] {
            self.profile.announce(topic);
        }
        Ok(reply)
    }

    async fn carry_out(&self, record: &Record, rewind: &Rewind) -> Result<()> {
        // The conversation is the last step. Once it has moved, the files are no longer ours.
        if self.has_moved(rewind).await? {
            return Ok(());
        }
        let entries = record.entries.clone();
        self.blocking(move |this| review::apply(&this.profile, &entries))
            .await?;
        let Some(cut) = &rewind.cut else {
            return Ok(());
        };
        if rewind.undoes.is_none() {
            return self.cut(cut.user_row, cut.last_row).await;
        }
        let ready = self.ready_session().await?;
        match ready
            .session
            .restore_rows(cut.after, cut.rows.clone())
            .await
        {
            // The worker may have died between the change and its answer.
            Err(_) if self.has_moved(rewind).await == Ok(true) => Ok(()),
            result => result,
        }
    }

    /// Whether the rewind's rows have gone or, for an undo, have come back.
    async fn has_moved(&self, rewind: &Rewind) -> Result<bool> {
        let Some(cut) = &rewind.cut else {
            return Ok(false);
        };
        let is_there = self.user_row(cut.user_row).await?.is_some();
        Ok(is_there == rewind.undoes.is_some())
    }
}

fn reply(id: i64, rewind: &Rewind) -> Rewound {
    let message = TakenBack {
        text: rewind.draft.clone(),
        attachments: rewind.attachments.clone(),
    };
    let mut reply = Rewound {
        rewind: id,
        summary: rewind.summary.text.clone(),
        ..Rewound::default()
    };
    if rewind.undoes.is_none() {
        reply.draft = message.text;
        reply.attachments = message.attachments;
    } else if rewind.cut.is_some() {
        reply.restored = Some(message);
    }
    reply
}
