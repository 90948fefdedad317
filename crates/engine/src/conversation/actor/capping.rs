//! Pauses a conversation's work at a cap.
//!
//! Caps are looked at between calls to the model, so the call that passes one is paid in full.

use stoa_hermes::Logged;
use stoa_model::{Notice, Result, Sentence, WorkKind, WorkOutcome};

use super::{Actor, Client};
use crate::{caps, machine::Input, store::NewItem};

/// Why work cannot go on.
#[derive(Clone)]
pub struct Pause {
    reason: Sentence,
    /// Whether the conversation had an active goal.
    of_goal: bool,
}

impl Actor {
    /// Stops the turn and the tasks, and pauses the goal, if a cap has been reached. Returns
    /// whether one has.
    pub(super) async fn enforce_caps(&mut self) -> bool {
        let reached = self.client.blocking(Client::cap_reached).await;
        let Some(pause) = reached.or_log("caps were not checked").flatten() else {
            self.is_capped = false;
            return false;
        };
        if pause.of_goal {
            let paused = self.client.pause_goal(&pause.reason.text).await;
            paused.or_log("a goal is still marked as active");
        }
        self.stop_tasks().await;
        // A message that Hermes does not have yet stays in its queue.
        let has_turn = self.state.floor().is_some();
        if has_turn {
            self.facts.push_back(Input::Stop);
        }
        let is_news = !std::mem::replace(&mut self.is_capped, true) || pause.of_goal;
        if is_news {
            self.add_note(Notice::Info, pause.reason.clone()).await;
            if has_turn {
                self.unreported.pause = Some(pause);
            } else {
                self.report(move |this| Ok(vec![this.paused_item(&pause)?]))
                    .await;
            }
        }
        true
    }

    /// Reports that a message waits in its queue for the day's cap.
    pub(super) async fn report_held_message(&self) {
        let origin = self.state.key().map(|key| format!("held:{key}"));
        self.report(|this| {
            let item = |limit| {
                let summary = sentences::held_at_day_cap(limit);
                NewItem {
                    origin,
                    ..NewItem::new(this.id(), WorkKind::Turn, WorkOutcome::Paused, summary)
                }
            };
            Ok(Vec::from_iter(
                caps::day_limit_reached(&this.profile)?.map(item),
            ))
        })
        .await;
    }
}

impl Client {
    fn cap_reached(&self) -> Result<Option<Pause>> {
        let goal = self.goal()?.filter(|goal| goal.is_active());
        let goal_limit = goal
            .as_ref()
            .and_then(|goal| goal.cap.reached_by(goal.spend));
        let mut reason = goal_limit.map(sentences::paused_at_goal_cap);
        if reason.is_none() && self.profile.store().caps()?.day.is_set() {
            caps::book(&self.profile, self.id())?;
            reason = caps::day_limit_reached(&self.profile)?.map(sentences::paused_at_day_cap);
        }
        Ok(reason.map(|reason| Pause {
            reason,
            of_goal: goal.is_some(),
        }))
    }

    pub(super) fn paused_item(&self, pause: &Pause) -> Result<NewItem> {
        let reason = pause.reason.clone();
        match self.goal()?.filter(|_| pause.of_goal) {
            Some(goal) => self.goal_item(&goal, WorkOutcome::Paused, reason),
            None => Ok(NewItem::new(
                self.id(),
                WorkKind::Turn,
                WorkOutcome::Paused,
                reason,
            )),
        }
    }
}

mod sentences {
    stoa_model::sentences! {
        paused_at_goal_cap(limit) = "Paused at the goal's cap of {limit}.";
        paused_at_day_cap(limit) =
            "Paused at this profile's daily cap of {limit}. It can be raised on the Usage page.";
        held_at_day_cap(limit) = "This profile has reached its daily cap of {limit}. The message is \
            sent when that is raised on the Usage page, or tomorrow.";
    }
}
