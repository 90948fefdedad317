//! Carries a goal on after the judge has ruled on a turn, or reports where it has ended.

use std::sync::Arc;

use stoa_hermes::{Logged, state::GoalState, worker::Judgement};
use stoa_model::{Notice, Submitted, WorkOutcome};

use super::{Actor, Client};
use crate::{
    caps,
    live::Request,
    machine::{Input, OutboxEntry, Placement},
    random_hex,
    store::Receipt,
};

/// How the key of a continuation begins.
const KEY_PREFIX: &str = "goal-continuation-";

/// Whether this is the key of a turn that no person sent, and so none is waiting for.
pub(super) fn is_continuation(key: &str) -> bool {
    key.starts_with(KEY_PREFIX)
}

impl Actor {
    pub(super) async fn on_judgement(&mut self, judgement: Judgement) {
        match judgement {
            Judgement::Continue(prompt) => {
                self.continuation = Some(prompt);
                // It stays marked as judged until its next turn begins, unless one has.
                if !self.state.is_busy() {
                    return;
                }
            }
            Judgement::Halt => self.report_halt().await,
            Judgement::Void => {}
        }
        self.client.handle.feed().is_judged = false;
        self.page.refresh(None).await;
    }

    /// Puts a goal's next prompt in the outbox, unless it has been paused or has reached a cap.
    pub(super) async fn continue_goal(&mut self, prompt: String) {
        let goal = self.client.blocking(Client::goal).await;
        let goal = goal.or_log("a goal waits for the next message").flatten();
        if goal.is_some_and(|goal| goal.is_active()) && !self.enforce_caps().await {
            let key = format!("{KEY_PREFIX}{}", random_hex(12));
            let receipt = Receipt {
                key: key.clone(),
                digest: String::new(),
                reply: Submitted::default(),
            };
            let entry = OutboxEntry {
                key,
                text: prompt,
                ..OutboxEntry::default()
            };
            let request = Request {
                receipt: Some(receipt),
                ..Input::Submit(Arc::new(entry), Placement::Queue).into()
            };
            self.on_request(request).await;
        }
        self.client.handle.feed().is_judged = false;
        self.page.refresh(None).await;
    }

    /// Says in the transcript and in the activity why the judge has let the goal come to rest.
    async fn report_halt(&mut self) {
        let goal = self.client.blocking(Client::goal).await;
        let Some(goal) = goal.or_log("the end of a goal is not reported").flatten() else {
            return;
        };
        let reason = &goal.stored.reason;
        let (outcome, sentence) = match goal.stored.state {
            GoalState::Done => (WorkOutcome::Finished, sentences::goal_reached(reason)),
            GoalState::Paused => (
                WorkOutcome::Paused,
                sentences::goal_paused_by_hermes(reason),
            ),
            GoalState::Active if goal.stored.waits_for_work => return,
            GoalState::Active => (WorkOutcome::Paused, sentences::goal_waiting(reason)),
        };
        let summary = sentence.clone();
        self.report(move |this| {
            caps::book(&this.profile, this.id())?;
            Ok(vec![this.goal_item(&goal, outcome, summary)?])
        })
        .await;
        self.add_note(Notice::Info, sentence).await;
    }
}

mod sentences {
    stoa_model::sentences! {
        goal_reached(reason) = "The goal is reached. {reason}";
        goal_paused_by_hermes(reason) = "Hermes paused the goal: {reason}";
        goal_waiting(reason) = "The goal waits for Resume or your next message. {reason}";
    }
}
