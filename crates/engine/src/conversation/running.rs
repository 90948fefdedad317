//! The turns, goals and tasks that are going on in a profile.

use stoa_hermes::Logged;
use stoa_i18n::phrase;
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

/// What a conversation is doing. For a tool, that is its name and its target. `None` if it is idle.
fn step_of(feed: &Feed) -> Option<String> {
    let live = || feed.turn.iter().flatten().rev();
    let last = live().find(|message| message.role != Role::Notice);
    let mut calls = live().filter_map(|message| message.tool.as_ref());
    let running_call = calls.find(|call| call.state == ToolState::Running);
    let step = match feed.activity.phase {
        Phase::Idle if feed.is_judged => phrase!("Checking its progress"),
        // A message that waits for a cap is listed with what has happened.
        Phase::Idle | Phase::Paused => return None,
        _ if !feed.activity.asks.is_empty() => phrase!("Waiting for you"),
        Phase::Starting => phrase!("Starting"),
        Phase::Waiting => phrase!("Waiting for a free worker"),
        Phase::Compressing => phrase!("Compressing the conversation"),
        Phase::Stopping => phrase!("Stopping"),
        Phase::Working => match (last, running_call) {
            (_, Some(call)) => {
                return Some(one_line(&format!("{} {}", call.name, call.target)));
            }
            (Some(last), _) if last.role == Role::Assistant && !last.text.is_empty() => {
                phrase!("Writing")
            }
            _ => phrase!("Thinking"),
        },
    };
    Some(step)
}
