//! Puts what a conversation's turns, goals and tasks have come to in the activity.

use stoa_hermes::{Logged, state::StoredGoal, worker::TaskStatus};
use stoa_model::{
    ChangeCounts, PushTopic, Question, Result, Sentence, Task, Topic, WorkKind, WorkOutcome,
};

use super::{Actor, Client, capping::Pause};
use crate::{
    activity::{one_line, record, start_of_reply},
    caps,
    conversation::{goal::TrackedGoal, recovery::ended_with_stoa},
    live::TurnStart,
    machine::{Effect, Outcome},
    store::{NewItem, UnfinishedWork},
};

/// What has befallen the turn that is going on, so that one turn is one item.
#[derive(Default)]
pub struct Unreported {
    /// The item of an approval that has expired, unless the turn has called a tool since.
    pub expired: Option<NewItem>,
    pub pause: Option<Pause>,
}

/// A turn that is over, before it has been shown as such.
struct EndedTurn {
    outcome: Outcome,
    reply: String,
    /// Whether its reply goes to the API or to Telegram.
    is_followed: bool,
    start: Option<TurnStart>,
    floor: Option<i64>,
    unreported: Unreported,
}

impl Actor {
    /// Notes what the conversation has spent so far, from which a turn's and a goal's costs count.
    pub(super) async fn note_start_of_turn(&mut self) {
        if self.is_cut_short {
            return;
        }
        let note = |this: &Client| {
            let goal = this.goal()?;
            let start = TurnStart {
                at: stoa_hermes::now(),
                spend: this.state(|db, summary| db.spend(&summary.lineage))?,
                pursues_goal: goal.as_ref().is_some_and(TrackedGoal::is_pursued),
            };
            this.handle.feed().start = Some(start);
            let new_goal = goal.filter(|goal| goal.is_new && goal.is_active());
            if let Some(goal) = &new_goal {
                this.profile
                    .store()
                    .set_goal_start(this.id(), &goal.start)?;
            }
            Ok(new_goal.is_some())
        };
        let has_new_goal = self.client.blocking(note).await;
        if has_new_goal.or_log("a turn's cost is not known") == Some(true) {
            self.page.refresh(None).await;
        }
    }

    pub(super) async fn report_turn(&mut self, key: Option<&str>, outcome: &Outcome) {
        if let Some(key) = key {
            self.client.handle.allowed.lock().remove(key);
        }
        if matches!(outcome, Outcome::Withdrawn | Outcome::Steered) {
            return;
        }
        if *outcome != Outcome::Finished {
            self.continuation = None;
        }
        let (start, floor) = {
            let feed = self.client.handle.feed();
            (feed.start, feed.floor)
        };
        // Hermes begins a turn to say that its subagent was stopped, which has been reported.
        if self.is_cut_short && start.is_none() && key.is_none() {
            return;
        }
        let turn = EndedTurn {
            outcome: outcome.clone(),
            reply: self.page.last_reply(),
            is_followed: self.is_followed(key),
            start,
            floor,
            unreported: std::mem::take(&mut self.unreported),
        };
        self.report(|this| this.items_of_turn(turn)).await;
        self.client.handle.feed().start = None;
    }

    pub(super) async fn report_expiry(&mut self, ask: &str) {
        let asks = self.state.activity().asks;
        let question = asks
            .into_iter()
            .find(|open| open.id == ask)
            .map(|open| open.question);
        let Some(Question::Approval { command, .. }) = question else {
            return;
        };
        let summary = sentences::command_not_run();
        let item = NewItem {
            origin: Some(format!("ask:{ask}")),
            command: Some(command),
            ..NewItem::new(
                self.client.id(),
                WorkKind::Turn,
                WorkOutcome::Expired,
                summary,
            )
        };
        // With no turn going on, it was a task's.
        if self.state.floor().is_some() {
            self.unreported.expired = Some(item.clone());
        }
        self.report(|_| Ok(vec![item])).await;
    }

    /// Stores which tasks are running, and whether a goal is between two turns, if that has changed.
    pub(super) async fn note_unfinished_work(&mut self) {
        let work = |kind, title: &str| UnfinishedWork {
            kind,
            title: one_line(title),
        };
        let mut unfinished = Vec::from_iter(
            self.state
                .running_tasks()
                .map(|task| work(WorkKind::Task, &task.goal)),
        );
        if self.client.handle.feed().is_judged {
            unfinished.push(work(WorkKind::Goal, ""));
        }
        if self.is_cut_short {
            unfinished.clear();
        }
        if unfinished != self.unfinished {
            self.unfinished = unfinished.clone();
            let store = move |this: &Client| {
                this.profile
                    .store()
                    .set_unfinished_work(this.id(), &unfinished)
            };
            self.client
                .blocking(store)
                .await
                .or_log("a kill would leave work unreported");
        }
    }

    pub(super) async fn report_task(&self, task: Task, status: TaskStatus, result: String) {
        let outcome = match status {
            _ if self.is_cut_short => return,
            TaskStatus::Interrupted => return,
            TaskStatus::Failed => WorkOutcome::Failed,
            TaskStatus::Completed => WorkOutcome::Finished,
        };
        self.report(move |this| {
            caps::book(&this.profile, this.id())?;
            Ok(vec![this.task_item(task, outcome, start_of_reply(&result))])
        })
        .await;
    }

    /// Interrupts the turn and the tasks, because Stoa is stopping.
    pub(super) async fn cut_short(&mut self) {
        self.report_lost_work(ended_with_stoa()).await;
        self.is_cut_short = true;
        self.note_unfinished_work().await;
        self.stop_tasks().await;
        if self.state.floor().is_some() {
            self.run(Effect::Interrupt).await;
        }
    }

    /// Reports what has ended with the session. Its turn, if it had one, is reported as usual.
    pub(super) async fn report_lost_work(&self, cause: Sentence) {
        if self.is_cut_short {
            return;
        }
        let was_judged = std::mem::take(&mut self.client.handle.feed().is_judged);
        let tasks = Vec::from_iter(self.state.running_tasks().cloned());
        self.report(move |this| {
            let lost = |task| this.task_item(task, WorkOutcome::Interrupted, cause.clone());
            let mut items = Vec::from_iter(tasks.into_iter().map(lost));
            if was_judged && let Some(goal) = this.goal()? {
                items.push(this.goal_item(&goal, WorkOutcome::Interrupted, cause)?);
            }
            Ok(items)
        })
        .await;
    }

    pub(super) async fn report(
        &self,
        items: impl FnOnce(&Client) -> Result<Vec<NewItem>> + Send + 'static,
    ) {
        let store = |this: &Client| {
            let mut items = items(this)?.into_iter();
            items.try_for_each(|item| record(&this.profile, item))
        };
        let stored = self.client.blocking(store).await;
        stored.or_log("something that happened is missing from the inbox");
    }
}

impl Client {
    fn items_of_turn(&self, mut turn: EndedTurn) -> Result<Vec<NewItem>> {
        let failure = |outcome, cause: &Sentence| {
            NewItem::new(self.id(), WorkKind::Turn, outcome, cause.clone())
        };
        let mut item = match (&turn.outcome, &turn.unreported.pause) {
            (Outcome::Failed(cause) | Outcome::Overflowed(cause), _) => {
                Some(failure(WorkOutcome::Failed, cause))
            }
            (Outcome::Interrupted(cause), _) => Some(failure(WorkOutcome::Interrupted, cause)),
            (_, Some(pause)) => Some(self.paused_item(pause)?),
            (Outcome::Finished, None) if turn.unreported.expired.is_none() => {
                self.finished_item(&turn)?
            }
            _ => None,
        };
        let mut expired = turn.unreported.expired.take();
        // A failure is reported even if its cause keeps the rest from being read.
        let counted = self.count_turn(&turn, item.as_mut().or(expired.as_mut()));
        counted.or_log("a turn's cost is not known");
        if let Some(expired) = expired {
            self.profile.store().complete_item(&expired)?;
            self.profile.announce(Topic::Activity);
        }
        Ok(Vec::from_iter(item))
    }

    /// Books a turn, and gives its item what the turn has changed and cost.
    fn count_turn(&self, turn: &EndedTurn, item: Option<&mut NewItem>) -> Result<()> {
        caps::book(&self.profile, self.id())?;
        let (last_row, total) =
            self.state(|db, summary| Ok((summary.lineage.last_row, db.spend(&summary.lineage)?)))?;
        self.profile.store().account_through(self.id(), last_row)?;
        if let Some(item) = item.filter(|item| item.kind == WorkKind::Turn)
            && let Some(floor) = turn.floor
        {
            item.spend = turn.start.map(|start| total.since(start.spend));
            item.changes = self.changes_after(floor)?;
        }
        Ok(())
    }

    /// `None` for a step toward a goal, whose end is reported instead.
    fn finished_item(&self, turn: &EndedTurn) -> Result<Option<NewItem>> {
        // The judge may have ruled already, so the goal need not be active any more.
        let was_pursued = turn.start.is_some_and(|start| start.pursues_goal);
        let is_judged = |goal: TrackedGoal| {
            goal.is_pursued() || was_pursued && goal.stored.reason != StoredGoal::PAUSED_BY_USER
        };
        if !turn.reply.trim().is_empty() && self.goal()?.is_some_and(is_judged) {
            return Ok(None);
        }
        let said = start_of_reply(&turn.reply);
        let mut item = NewItem::new(self.id(), WorkKind::Turn, WorkOutcome::Finished, said);
        if turn.is_followed {
            item.topic = Some(PushTopic::Elsewhere);
        }
        Ok(Some(item))
    }

    fn task_item(&self, task: Task, outcome: WorkOutcome, summary: Sentence) -> NewItem {
        let details = self.details_of(task);
        NewItem {
            title: details.task.goal,
            spend: Some(details.spend),
            ..NewItem::new(self.id(), WorkKind::Task, outcome, summary)
        }
    }

    /// An item with all that a goal has changed and cost.
    pub fn goal_item(
        &self,
        goal: &TrackedGoal,
        outcome: WorkOutcome,
        summary: Sentence,
    ) -> Result<NewItem> {
        Ok(NewItem {
            title: goal.stored.text.clone(),
            spend: Some(goal.spend),
            changes: self.changes_after(goal.start.floor)?,
            ..NewItem::new(self.id(), WorkKind::Goal, outcome, summary)
        })
    }

    /// The sum of the cards of the turns after this row. A file counts for each that changed it.
    fn changes_after(&self, floor: i64) -> Result<Option<ChangeCounts>> {
        let mut sum = ChangeCounts::default();
        for turn in self
            .profile
            .store()
            .cards(self.id(), &(floor + 1..=i64::MAX))?
        {
            let card = turn.card.shown();
            sum.files += card.file_count;
            sum.lines.added += card.lines.added;
            sum.lines.removed += card.lines.removed;
            sum.knowledge += card.memory.len() + card.skills.len();
        }
        Ok((sum != ChangeCounts::default()).then_some(sum))
    }
}

mod sentences {
    stoa_model::sentences! {
        command_not_run() = "Nobody answered in time, so this command was not run.";
    }
}
