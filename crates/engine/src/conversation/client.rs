//! Sends a conversation's task requests, and reads what is stored of the conversation.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use stoa_hermes::state::{Read, Reader, Summary};
use stoa_model::{ConversationId, Error, Message, Notice, Result, Sentence};
use tokio::sync::oneshot;

use super::render::present;
use crate::{
    errors,
    live::{Handle, Mail, Request},
    machine::{Input, Operation, OperationId, Refusal},
    profile::Profile,
    store::{ConversationMeta, Note},
};

/// A conversation, with no person attached. Its own task uses one too.
#[derive(Clone)]
pub struct Client {
    pub profile: Profile,
    pub handle: Arc<Handle>,
}

/// Ends an operation whose future was dropped.
struct OperationGuard<'a>(&'a Handle, OperationId);

impl Drop for OperationGuard<'_> {
    fn drop(&mut self) {
        let request = Request::from(Input::EndOperation(self.1));
        self.0.post(Mail::Request(request.into()));
    }
}

impl Client {
    pub fn id(&self) -> &ConversationId {
        &self.handle.id
    }

    /// Returns once the request's writes are on the disk and its effects have begun.
    pub async fn request(&self, request: impl Into<Request>) -> Result<()> {
        self.try_request(request.into()).await?.map_err(explain)
    }

    /// The same, for a caller that acts on the state machine's refusal.
    pub async fn try_request(&self, mut request: Request) -> Result<Result<(), Refusal>> {
        let (reply, replied) = oneshot::channel();
        request.reply = Some(reply);
        self.handle.post(Mail::Request(request.into()));
        replied.await.map_err(|_| errors::panicked())?
    }

    /// Runs work that needs the conversation to itself. Messages that arrive meanwhile are queued.
    pub async fn exclusively<Value>(
        &self,
        operation: Operation,
        work: impl Future<Output = Result<Value>>,
    ) -> Result<Value> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let id = OperationId(NEXT_ID.fetch_add(1, Ordering::Relaxed));
        let _guard = OperationGuard(&self.handle, id);
        self.request(Input::BeginOperation(operation, id)).await?;
        let result = work.await;
        self.request(Input::EndOperation(id)).await?;
        result
    }

    /// Shows open tabs how the conversation stands now.
    pub async fn refresh(&self) {
        self.refresh_with(None).await;
    }

    /// Adds something to the end of the transcript that the model never sees.
    pub async fn add_note(&self, notice: Notice, sentence: Sentence) -> Result<()> {
        let note = self.store_note(notice, sentence).await?;
        self.refresh_with(Some(note.into())).await;
        Ok(())
    }

    /// Stores a note after the last row, and returns it as it is shown.
    pub async fn store_note(&self, notice: Notice, sentence: Sentence) -> Result<Message> {
        self.blocking(|this| {
            let row = this.state(|_, summary| Ok(summary.lineage.last_row))?;
            let note = Note::new(row, notice, sentence);
            this.profile.store().add_note(this.id(), note).map(present)
        })
        .await
    }

    async fn refresh_with(&self, note: Option<Box<Message>>) {
        let (done, refreshed) = oneshot::channel();
        self.handle.post(Mail::Refresh { note, done });
        // A task that panics shows everything again as it recovers.
        refreshed.await.ok();
    }

    pub async fn blocking<Value: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<Value> + Send + 'static,
    ) -> Result<Value> {
        let this = self.clone();
        crate::blocking(move || work(&this)).await
    }

    /// Reads the conversation in `state.db`. Blocks.
    pub fn state<Value>(
        &self,
        read: impl FnOnce(&Reader, Summary) -> Read<Value>,
    ) -> Result<Value> {
        self.profile
            .state(|db| read(db, db.summary(self.id().as_str())?))
    }

    /// Reads the conversation in `state.db`, off the async threads.
    pub async fn read<Value: Send + 'static>(
        &self,
        read: impl FnOnce(&Reader, Summary) -> Read<Value> + Send + 'static,
    ) -> Result<Value> {
        self.blocking(|this| this.state(read)).await
    }

    pub async fn summary(&self) -> Result<Summary> {
        self.read(|_, summary| Ok(summary)).await
    }

    pub async fn meta(&self) -> Result<ConversationMeta> {
        self.blocking(|this| this.profile.store().meta(this.id()))
            .await
    }
}

/// A refusal, as the error that a person is shown.
pub fn explain(refusal: Refusal) -> Error {
    match refusal {
        Refusal::Busy => errors::conversation_busy(),
        Refusal::QueueFull => errors::queue_full(Refusal::MOST_QUEUED),
        Refusal::NotQueued => errors::not_queued(),
        Refusal::AskClosed => errors::ask_closed(),
        Refusal::Closed(_) => errors::conversation_is_closed(),
    }
}
