//! Drives the state machine through random orders of requests, worker events, faults and restarts.

mod hermes;
mod store;
mod world;

use proptest::{prelude::*, test_runner::RngSeed};

use self::{
    hermes::Move,
    world::{Action, World},
};
use super::Outcome;

fn action() -> impl Strategy<Value = Action> {
    use Action::*;
    let moves = [
        Move::Start,
        Move::Tool,
        Move::Finish,
        Move::Finish,
        Move::Fail,
    ];
    prop_oneof![
        4 => prop::sample::select(vec![Send, Send, Steer, Steer, Interrupt]),
        3 => prop::sample::select(vec![Stop, Withdraw, Edit, Retry, Compress, EndCompress]),
        8 => prop::sample::select(vec![RunJob, TakeEvent, TakeEvent]),
        5 => prop::sample::select(moves.to_vec()).prop_map(Agent),
        1 => Just(Settle),
        2 => prop::sample::select(vec![
            HermesBeginsTurn, WorkerDies, FailJob, Crash, CrashAfterNextWrite, FillDisk, FreeDisk, FreeDisk,
        ]),
    ]
}

fn after(actions: &[Action]) -> World {
    let mut world = World::default();
    for action in actions {
        world.act(*action);
    }
    world.act(Action::Settle);
    world.check_nothing_is_lost_or_doubled();
    world
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(15),
        cases: 2000,
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_order_loses_a_message_or_does_anything_twice(actions in prop::collection::vec(action(), 0..80)) {
        after(&actions);
    }
}

#[test]
fn a_retry_that_is_killed_after_its_cut_sends_its_message_and_cuts_nothing_more() {
    use Action::*;
    let world = after(&[Send, Settle, Send, Settle, Retry, RunJob, Crash]);
    assert_eq!(world.hermes.history(), ["m0", "m2"]);
}

#[test]
fn an_interruption_that_finds_no_turn_does_not_stop_its_own_message() {
    let world = after(&[Action::Interrupt]);
    assert_eq!(world.store.outcomes["m0"], Outcome::Finished);
}

#[test]
fn a_withdrawal_that_cannot_be_stored_leaves_the_message_queued() {
    use Action::*;
    let world = after(&[Send, Send, FillDisk, Withdraw]);
    assert_eq!(world.hermes.history(), ["m0", "m1"]);
}

#[test]
fn a_turn_that_hermes_begins_just_before_a_prompt_does_not_close_that_message() {
    use Action::*;
    let world = after(&[Send, RunJob, HermesBeginsTurn, RunJob]);
    assert_eq!(world.store.outcomes["m0"], Outcome::Finished);
    assert_eq!(world.hermes.history(), ["m0"]);
}

#[test]
fn a_steer_that_a_stop_overtakes_is_the_next_message() {
    use Action::*;
    let world = after(&[
        Send,
        RunJob,
        RunJob,
        Agent(Move::Start),
        TakeEvent,
        TakeEvent,
        TakeEvent,
        Steer,
        Stop,
    ]);
    assert_eq!(world.store.outcomes["m0"], Outcome::Stopped);
    assert_eq!(world.store.outcomes["m1"], Outcome::Finished);
}
