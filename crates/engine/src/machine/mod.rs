//! The rules of a conversation, as one pure function: [`step`].
//!
//! It takes a [`State`] and an [`Input`], and returns the next state, the [`Write`]s that make it
//! durable, what to [`Show`], and the [`Effect`]s to carry out. It has no I/O, no locks and no clock.
//!
//! Whoever runs it must commit the writes in one transaction first. Only then may the new state be
//! adopted and the effects be carried out, so that nothing is cut or acknowledged before it is
//! stored. `ARCHITECTURE.md` has the state diagram.

mod conclusion;
mod entry;
mod io;
mod restore;
mod sentences;
mod state;
#[cfg(test)]
mod tests;
mod transition;

pub use entry::{EntryState, OpenEntry, OutboxEntry, Outcome, Replaces, Steer};
pub use io::{
    AgentEvent, Effect, Ending, Input, Inspection, JobId, OperationId, Placement, Refusal, Show,
    TurnEnd, Unfinished, Write,
};
pub use restore::restore;
pub use state::{Operation, State};
pub use transition::Transition;

/// Applies one input. A refusal changes nothing.
pub fn step(state: &State, input: Input) -> Result<Transition, Refusal> {
    let mut next = Transition::from(state);
    match input {
        Input::Submit(entry, placement) => next.submit(entry, placement)?,
        Input::Revise(entry, replaces) => next.revise(entry, replaces)?,
        Input::Withdraw { key } => next.withdraw(&key)?,
        Input::Stop => next.stop(),
        Input::BeginOperation(operation, id) => next.begin_operation(operation, id)?,
        Input::EndOperation(id) => next.end_operation(id),
        Input::TakeAsk { id } => next.take_ask(&id)?,
        Input::Restore { unfinished, queued } => next.restore(unfinished, queued),
        Input::Halt => next.halt(),
        Input::Cut(job, result) => next.on_cut(job, result),
        Input::Prepared(job, result) => next.on_prepared(job, result),
        Input::Capped(job) => next.on_capped(job),
        Input::DeliveryFailed(job, error) => next.on_delivery_failed(job, error),
        Input::SteerRefused { key } => next.on_steer_refused(&key),
        Input::Inspected(inspection) => next.on_inspected(*inspection),
        Input::Agent(event) => next.on_agent_event(event),
        Input::SessionLost(cause) => next.on_session_lost(cause),
    }
    next.begin_next_turn();
    Ok(next)
}
