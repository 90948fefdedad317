//! A conversation's goal. Hermes keeps it and judges each turn, and Stoa counts what it costs.

use stoa_hermes::state::{GoalState, StoredGoal, escaped};
use stoa_model::{
    Cap, Delivery, Goal, GoalAction, GoalStatus, Result, Spend, Submission, Submitted, Topic,
};

use super::{Context, Conversation, check_text, client::Client};
use crate::{
    caps,
    idempotency::Keyed,
    live::Mail,
    scope::{Chat, Level},
    store::GoalStart,
};

/// A goal as Hermes has it, with what Stoa has counted.
pub struct TrackedGoal {
    pub stored: StoredGoal,
    pub start: GoalStart,
    /// Whether Stoa has yet to store `start`, as for a goal that has had no turn here.
    pub is_new: bool,
    pub spend: Spend,
    pub cap: Cap,
}

impl TrackedGoal {
    pub fn is_active(&self) -> bool {
        self.stored.state == GoalState::Active
    }

    /// Whether the conversation's turns are judged.
    pub fn is_pursued(&self) -> bool {
        self.is_active() && !self.stored.waits_for_work
    }
}

impl Client {
    /// Blocks.
    pub fn goal(&self) -> Result<Option<TrackedGoal>> {
        let found = self.state(|db, summary| {
            let lineage = summary.lineage;
            match db.goal(&lineage)? {
                Some(goal) => Ok(Some((goal, lineage.last_row, db.spend(&lineage)?))),
                None => Ok(None),
            }
        })?;
        let Some((stored, last_row, total)) = found else {
            return Ok(None);
        };
        let store = self.profile.store();
        let known = store.goal_start(self.id(), stored.created_at)?;
        let start = known.unwrap_or(GoalStart {
            created_at: stored.created_at,
            floor: last_row,
            spend: total,
            cap: Cap::default(),
        });
        Ok(Some(TrackedGoal {
            stored,
            start,
            is_new: known.is_none(),
            spend: total.since(start.spend),
            cap: if start.cap.is_set() {
                start.cap
            } else {
                store.caps()?.goal
            },
        }))
    }

    pub async fn pause_goal(&self, reason: &str) -> Result<()> {
        let lineage = self.summary().await?.lineage;
        self.profile
            .worker()
            .await?
            .pause_goal(lineage.tip(), reason)
            .await
    }
}

impl<L: Level> Conversation<L> {
    pub async fn goal(&self) -> Result<Option<Goal>> {
        let Some(goal) = self.client.blocking(Client::goal).await? else {
            return Ok(None);
        };
        let feed = self.client.handle.feed();
        let status = match goal.stored.state {
            GoalState::Active if feed.activity.running() || feed.is_judged => GoalStatus::Working,
            GoalState::Active => GoalStatus::Waiting,
            GoalState::Paused => GoalStatus::Paused,
            GoalState::Done => GoalStatus::Done,
        };
        let reason = match goal.stored.reason.as_str() {
            StoredGoal::PAUSED_BY_USER => sentences::goal_paused_by_person().text,
            _ => goal.stored.reason,
        };
        Ok(Some(Goal {
            text: goal.stored.text,
            status,
            turns_used: goal.stored.turns_used,
            max_turns: goal.stored.max_turns,
            reason,
            spend: goal.spend,
            cap: goal.cap,
        }))
    }
}

impl Conversation<Chat> {
    /// Sets a goal in place of any other, and sends it as a message.
    pub async fn start_goal(&self, text: &str, cap: Cap, key: String) -> Result<Submitted> {
        check_text(text, &[])?;
        caps::check(cap)?;
        let request = Keyed::new(key, &["goal", text])?;
        let mut context = Context {
            scope: &self.scope,
            request: &request,
            submission: &Submission::default(),
            conversation: Some(self.clone()),
            has_sent: false,
        };
        let start = async {
            let accepted = context.accept(escaped(text)).await?;
            self.set_goal(text).await?;
            self.set_goal_cap(cap).await?;
            context.enqueue(accepted, Delivery::Queue, None).await
        };
        request.once(&self.scope, Box::pin(start)).await
    }

    /// Sets a goal, which takes effect when the next turn ends.
    pub(crate) async fn set_goal(&self, text: &str) -> Result<()> {
        let lineage = self.client.summary().await?.lineage;
        self.scope
            .worker()
            .await?
            .set_goal(lineage.tip(), text)
            .await
    }

    /// With an empty cap, the profile's cap for each goal applies.
    pub async fn set_goal_cap(&self, cap: Cap) -> Result<()> {
        caps::check(cap)?;
        let start = GoalStart {
            cap,
            ..self.open_goal().await?.start
        };
        let store = move |this: &Client| this.profile.store().set_goal_start(this.id(), &start);
        self.client.blocking(store).await?;
        self.client.refresh().await;
        Ok(())
    }

    pub async fn act_on_goal(&self, action: GoalAction) -> Result<()> {
        let goal = self.open_goal().await?;
        let lineage = self.client.summary().await?.lineage;
        match action {
            GoalAction::Pause => self.client.pause_goal(StoredGoal::PAUSED_BY_USER).await?,
            GoalAction::Resume => {
                if let Some(limit) = goal.cap.reached_by(goal.spend) {
                    return Err(errors::goal_at_its_cap(limit));
                }
                self.scope.blocking(caps::refuse_at_day_cap).await?;
                let worker = self.scope.worker().await?;
                if let Some(prompt) = worker.resume_goal(lineage.tip()).await? {
                    self.client.handle.post(Mail::ContinueGoal(prompt));
                }
            }
            GoalAction::Stop => {
                self.scope.worker().await?.clear_goal(lineage.tip()).await?;
                if goal.is_active() {
                    self.stop().await?;
                }
            }
        }
        self.client.refresh().await;
        self.scope.announce(Topic::Activity);
        Ok(())
    }

    /// The goal, if that is active or paused.
    async fn open_goal(&self) -> Result<TrackedGoal> {
        let goal = self.client.blocking(Client::goal).await?;
        goal.filter(|goal| goal.stored.state != GoalState::Done)
            .ok_or_else(errors::no_goal)
    }
}

mod errors {
    stoa_model::errors! {
        Conflict no_goal() = "This conversation has no goal. Set one with /goal and its text.";
        Conflict goal_at_its_cap(limit) =
            "This goal has reached its cap of {limit}. Raise the cap to let it go on.";
    }
}

mod sentences {
    stoa_model::sentences! {
        goal_paused_by_person() = "Paused on request.";
    }
}
