//! The one task that owns a conversation. It feeds the state machine, and does what that decides.

mod capping;
mod effects;
mod goal;
mod inspect;
mod page;
mod reporting;
mod session_events;

use std::{collections::VecDeque, panic::AssertUnwindSafe, time::Duration};

use futures::FutureExt;
use stoa_hermes::Logged;
use stoa_model::{ConversationId, Event, Phase, Result};
use tokio::{
    sync::{OwnedSemaphorePermit, mpsc},
    task::JoinSet,
    time::{Instant, sleep_until},
};
use tokio_util::task::task_tracker::TaskTrackerToken;
use tracing::{Instrument, Span};

use self::{effects::JobResult, page::Page, reporting::Unreported, session_events::SessionEvents};
use super::{client::Client, recovery};
use crate::{
    errors,
    live::{Mail, Reply, Request},
    machine::{self, Effect, Ending, Input, Refusal, Show, State, Transition},
    profile::Profile,
    store::{Receipt, UnfinishedWork},
};

/// Long enough for a page that was just rendered to connect, and resume from its event number.
const KEEP_UNUSED: Duration = Duration::from_secs(60);
/// How long to wait after `stoa.db` has refused a write, or after a panic.
const RETRY_AFTER: Duration = Duration::from_secs(2);

struct Actor {
    client: Client,
    state: State,
    page: Page,
    events: SessionEvents,
    jobs: JoinSet<JobResult>,
    /// What has happened and has not been applied yet. Unlike a request, it cannot be refused.
    facts: VecDeque<Input>,
    /// Set while the first of the facts cannot be stored. Only requests are taken until then.
    retry_at: Option<Instant>,
    /// The request for an edit or a retry, until its cut has been made.
    revision: Option<Reply>,
    held: Held,
    unreported: Unreported,
    /// What `stoa.db` has as the work that a kill would end.
    unfinished: Vec<UnfinishedWork>,
    /// Whether the cap that is reached has been reported.
    is_capped: bool,
    /// Set once Stoa has interrupted and reported its tasks, because it is stopping.
    is_cut_short: bool,
    /// The prompt that carries the goal on, until the conversation is free for it.
    continuation: Option<String>,
    /// The span of the turn that is going on.
    span: Span,
}

/// What the conversation keeps from others for as long as its state needs it.
#[derive(Default)]
struct Held {
    /// A slot under `--max-turns` for the turn, and for each running task.
    permits: Vec<OwnedSemaphorePermit>,
    worker: Option<TaskTrackerToken>,
    shutdown: Option<TaskTrackerToken>,
}

impl Client {
    /// Starts the conversation's task if it has none.
    pub fn of(profile: &Profile, id: ConversationId) -> Self {
        let client = |handle| Self {
            profile: profile.clone(),
            handle,
        };
        let start = |handle, mailbox| spawn(client(handle), mailbox);
        client(profile.memory.conversations.get_or_spawn(id, start))
    }
}

fn spawn(client: Client, mut mailbox: mpsc::UnboundedReceiver<Mail>) {
    tokio::spawn(async move {
        let mut actor = Actor::new(client);
        while AssertUnwindSafe(actor.serve(&mut mailbox))
            .catch_unwind()
            .await
            .is_err()
        {
            actor = actor.start_over().await;
        }
    });
}

impl Actor {
    fn new(client: Client) -> Self {
        Self {
            page: Page::new(client.clone()),
            client,
            state: State::default(),
            events: SessionEvents::default(),
            jobs: JoinSet::new(),
            facts: VecDeque::new(),
            retry_at: None,
            revision: None,
            held: Held::default(),
            unreported: Unreported::default(),
            unfinished: Vec::new(),
            is_capped: false,
            is_cut_short: false,
            continuation: None,
            span: Span::none(),
        }
    }

    /// After a panic nothing in memory can be trusted, so it recovers as after a crash. The turn
    /// ends with an error, and is not sent again.
    async fn start_over(self) -> Self {
        let client = self.client.clone();
        tracing::error!(parent: &self.span, conversation = %client.id(), "its task panicked");
        drop(self);
        if let Some(open) = client.handle.session.take() {
            open.session.close().await;
        }
        tokio::time::sleep(RETRY_AFTER).await;
        let mut actor = Self::new(client);
        actor.page.show(vec![Show::Stored], &actor.state).await;
        let ending = Ending::Interrupted(errors::panicked().into());
        let restore = recovery::load(&actor.client, ending).await;
        actor
            .facts
            .extend(restore.or_log("messages stay in the outbox until the next start"));
        actor
    }

    /// Returns once the conversation has been at rest and unused for a while.
    async fn serve(&mut self, mailbox: &mut mpsc::UnboundedReceiver<Mail>) {
        let mut unused_at = Instant::now() + KEEP_UNUSED;
        loop {
            self.catch_up().await;
            self.note_unfinished_work().await;
            let is_stalled = self.retry_at.is_some();
            // Events go before the results of jobs, which the worker may have sent after them.
            tokio::select! {
                biased;
                Some(mail) = mailbox.recv() => {
                    unused_at = Instant::now() + KEEP_UNUSED;
                    self.on_mail(mail).await;
                }
                () = self.events.receive(), if !is_stalled => {}
                Some(Ok(result)) = self.jobs.join_next(), if !is_stalled => {
                    // Its lease lasts until the new state has taken one of its own.
                    self.facts.extend(result.input);
                    self.catch_up().await;
                    drop(result.lease);
                }
                () = sleep_until(self.retry_at.unwrap_or(unused_at)) => {
                    self.retry_at = None;
                    unused_at = Instant::now() + KEEP_UNUSED;
                    let registry = &self.client.profile.memory.conversations;
                    if self.is_at_rest() && registry.evict(&self.client.handle, mailbox) {
                        return;
                    }
                }
            }
        }
    }

    fn is_at_rest(&self) -> bool {
        self.state.is_at_rest() && self.facts.is_empty() && self.events.is_empty()
    }

    /// Applies the facts and the events that are waiting, in order, until a write fails.
    async fn catch_up(&mut self) {
        while self.retry_at.is_none() {
            let span = self.span.clone();
            if let Some(fact) = self.facts.pop_front() {
                self.apply_fact(fact).instrument(span).await;
            } else if let Some(event) = self.events.pop() {
                self.on_session_event(event).instrument(span).await;
            } else if let Some(prompt) = self.continuation.take_if(|_| !self.state.is_busy()) {
                self.continue_goal(prompt).await;
            } else {
                return;
            }
        }
    }

    async fn on_mail(&mut self, mail: Mail) {
        match mail {
            Mail::Request(request) => self.on_request(*request).await,
            Mail::SessionOpened(session, events) => self.events.follow(session, events),
            Mail::Refresh { note, done } => {
                self.page.refresh(note.map(|note| *note)).await;
                // Whoever asked may have gone.
                done.send(()).ok();
            }
            Mail::RefreshIfChanged => self.page.refresh_if_changed().await,
            Mail::Permit(permit) => {
                self.held.permits.push(permit);
                self.hold_what_is_needed();
            }
            // A turn that is under way is judged at its end, and the goal goes on from there.
            Mail::ContinueGoal(_) if self.state.is_busy() => {}
            Mail::ContinueGoal(prompt) => self.continue_goal(prompt).await,
            Mail::CutShort(done) => {
                self.cut_short().await;
                // Stoa may have stopped waiting.
                done.send(()).ok();
            }
            Mail::Compressed => self.page.publish(Event::Compressed),
            Mail::Deleted => self.page.publish(Event::Deleted),
        }
    }

    async fn on_request(&mut self, request: Request) {
        let is_revision = matches!(request.input, Input::Revise(..));
        self.held.permits.extend(request.permit);
        let mut reply = request.reply;
        let result = match self.commit(request.input, request.receipt).await {
            Ok(Ok(transition)) => {
                if is_revision {
                    self.revision = reply.take();
                }
                self.adopt(transition).await;
                Ok(Ok(()))
            }
            Ok(Err(refusal)) => Ok(Err(refusal)),
            Err(error) => Err(error),
        };
        self.hold_what_is_needed();
        if let Some(reply) = reply {
            // Whoever asked may have gone.
            reply.send(result).ok();
        }
    }

    /// While `stoa.db` cannot be written, the turn stays on the page, which may alone have it.
    async fn apply_fact(&mut self, fact: Input) {
        match self.commit(fact.clone(), None).await {
            Ok(Ok(transition)) => self.adopt(transition).await,
            Ok(Err(refusal)) => tracing::error!("a fact was refused: {refusal:?}"),
            Err(error) => {
                tracing::warn!("a turn waits until it can be recorded: {error}");
                self.page.show_failure(error);
                self.facts.push_front(fact);
                self.retry_at = Some(Instant::now() + RETRY_AFTER);
            }
        }
    }

    /// Works out a step, and makes its writes durable. Nothing else has changed when it returns.
    async fn commit(
        &mut self,
        input: Input,
        receipt: Option<Receipt>,
    ) -> Result<Result<Transition, Refusal>> {
        if self.client.profile.engine.load().is_stopping()
            && let Ok(halted) = machine::step(&self.state, Input::Halt)
        {
            self.state = halted.state;
        }
        let transition = match machine::step(&self.state, input) {
            Ok(transition) if !transition.writes.is_empty() => transition,
            unwritten => return Ok(unwritten),
        };
        let write = move |this: &Client| {
            this.profile
                .store()
                .commit(this.id(), &transition.writes, receipt.as_ref())?;
            Ok(Ok(transition))
        };
        self.client.blocking(write).await
    }

    async fn adopt(&mut self, transition: Transition) {
        let before = std::mem::replace(&mut self.state, transition.state);
        let ended_span = self.span.clone();
        let is_turn = |show: &Show| matches!(show, Show::Turn(_));
        let begins_turn = transition.shows.iter().any(is_turn);
        if begins_turn {
            let profile = self.client.profile.name();
            let key = self.state.key();
            self.span = tracing::info_span!(parent: None, "turn", %profile, conversation = %self.client.id(), key);
        }
        let shutdown = self.held.shutdown.take();
        self.hold_what_is_needed();
        // Whoever sees that a turn has ended finds it in the inbox.
        for effect in &transition.effects {
            if let Effect::Announce { key, outcome } = effect {
                self.report_turn(key.as_deref(), outcome).await;
            }
        }
        if self.state.phase() == Phase::Paused && before.phase() != Phase::Paused {
            self.report_held_message().await;
        }
        self.page.show(transition.shows, &self.state).await;
        for effect in transition.effects {
            self.run(effect).instrument(ended_span.clone()).await;
        }
        if begins_turn {
            self.note_start_of_turn().await;
        }
        // A shutdown goes on only once the end of the turn has been published.
        drop(shutdown);
        if self.state.is_at_rest() && !before.is_at_rest() {
            self.span = Span::none();
            self.release_session();
        }
    }

    fn hold_what_is_needed(&mut self) {
        let load = self.client.profile.engine.load();
        let wanted = self.state.turns();
        self.held.permits.truncate(wanted);
        // What Hermes begins by itself cannot be refused, so it counts only while there is room.
        while self.held.permits.len() < wanted
            && let Ok(permit) = load.admit_turn()
        {
            self.held.permits.push(permit);
        }
        let open = self.client.handle.session.get();
        self.held.worker = open
            .filter(|_| self.state.needs_worker())
            .map(|open| open.worker.hold());
        self.held.shutdown = self.state.will_end_by_itself().then(|| load.track_work());
    }

    /// Lets Hermes' other programs take the session. It stays open here, and follows what they add.
    fn release_session(&self) {
        let Some(open) = self.client.handle.session.get() else {
            return;
        };
        tokio::spawn(async move {
            if let Err(error) = open.session.release().await {
                tracing::debug!("a session was not released: {error}");
            }
        });
    }
}
