//! The turns, goals and tasks that are going on in a profile.

use stoa_hermes::Logged;
use stoa_model::{Phase, Result, Role, RunningWork, ToolState, WorkKind};

use super::client::Client;
use crate::{activity::one_line, live::Feed, profile::Profile};

/// Blocks.
pub(crate) fn running(profile: &Profile) -> Vec<RunningWork> {
    let mut work = Vec::new();
    for handle in profile.memory.conversations.all() {
        let client = Client {
            profile: profile.clone(),
            handle,
        };
        let listed = client.list_work(&mut work);
        listed.or_log("a running conversation is not listed");
    }
    work
}

impl Client {
    fn list_work(&self, work: &mut Vec<RunningWork>) -> Result<()> {
        work.extend(self.own_work()?);
        for task in self.handle.activity().tasks {
            if task.running {
                let details = self.details_of(task);
                work.push(RunningWork {
                    profile: self.profile.name().clone(),
                    conversation: Some(self.id().clone()),
                    kind: WorkKind::Task,
                    id: Some(details.task.id),
                    title: one_line(&details.task.goal),
                    step: one_line(&details.task.progress),
                    seconds: details.seconds,
                    spend: details.spend,
                });
            }
        }
        Ok(())
    }

    /// The turn that is going on, or the goal that it is part of.
    fn own_work(&self) -> Result<Option<RunningWork>> {
        let Some(step) = step_of(&self.handle.feed()) else {
            return Ok(None);
        };
        let start = self.handle.feed().start;
        let now = stoa_hermes::now();
        let (total, title) =
            self.state(|db, summary| Ok((db.spend(&summary.lineage)?, summary.title)))?;
        let turn = RunningWork {
            profile: self.profile.name().clone(),
            conversation: Some(self.id().clone()),
            kind: WorkKind::Turn,
            id: None,
            title,
            step,
            seconds: start.map_or(0.0, |start| now - start.at),
            spend: total.since(start.map_or(total, |start| start.spend)),
        };
        Ok(Some(match self.goal()?.filter(|goal| goal.is_active()) {
            Some(goal) => RunningWork {
                kind: WorkKind::Goal,
                title: one_line(&goal.stored.text),
                seconds: now - goal.stored.created_at,
                spend: goal.spend,
                ..turn
            },
            None => turn,
        }))
    }
}

/// What a conversation is doing. `None` if it is idle.
fn step_of(feed: &Feed) -> Option<String> {
    let last = feed.turn.iter().flatten().next_back();
    let step = match feed.activity.phase {
        Phase::Idle if feed.is_judged => "Checking its progress",
        Phase::Idle => return None,
        _ if !feed.activity.asks.is_empty() => "Waiting for you",
        Phase::Starting => "Starting",
        Phase::Waiting => "Waiting for a free worker",
        Phase::Paused => "Paused at today's cap",
        Phase::Compressing => "Compressing the conversation",
        Phase::Stopping => "Stopping",
        Phase::Working => match (last, last.and_then(|last| last.tool.as_ref())) {
            (_, Some(call)) if call.state == ToolState::Running => {
                return Some(one_line(&format!("{} {}", call.name, call.target)));
            }
            (Some(last), _) if last.role == Role::Assistant && !last.text.is_empty() => "Writing",
            _ => "Thinking",
        },
    };
    Some(step.to_owned())
}
