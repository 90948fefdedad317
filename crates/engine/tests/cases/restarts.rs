//! Stoa is killed at a chosen moment. Nothing that it took is lost, and nothing happens twice.

use stoa_model::{Delivery, ErrorCode, MessageId, Result, Submitted};

use crate::harness::*;

/// Before the cut, between the cut and its reply, and between that and the prompt.
const AROUND_THE_CUT: [Point; 3] = [
    Before("stoa.rewind"),
    After("stoa.rewind"),
    Before("prompt.submit"),
];

fn edit(chat: &Chat, message: MessageId) -> impl Future<Output = Result<Submitted>> + use<> {
    let open = chat.open();
    async move { open.edit(message, "edited".into(), "key".into()).await }
}

fn retry(chat: &Chat) -> impl Future<Output = Result<Submitted>> + use<> {
    let open = chat.open();
    async move { open.retry("key".into()).await }
}

/// Has two turns, and returns the id of the second one's message.
fn say_two_things(chat: &Chat) -> MessageId {
    chat.say("first");
    chat.say("second");
    chat.until(|page| !page.running).messages[2].id
}

#[test]
fn a_killed_edit_cuts_once_and_sends_once() {
    for point in AROUND_THE_CUT {
        with_each_hermes(|world| {
            let second = say_two_things(&world.chat);
            world.run_until(edit(&world.chat, second), point);

            let world = world.restart();
            world.wait(edit(&world.chat, second)).unwrap();

            let lines = ["> first", "Hello there.", "> edited", "Hello there."];
            assert_eq!(world.chat.lines(), lines, "{point:?}");
            assert_eq!(world.hermes.counts().prompts, ["first", "second", "edited"]);
            assert_eq!(world.hermes.counts().rewinds, 1, "{point:?}");
        });
    }
}

#[test]
fn a_killed_retry_cuts_once_and_sends_once() {
    for point in AROUND_THE_CUT {
        with_each_hermes(|world| {
            say_two_things(&world.chat);
            world.run_until(retry(&world.chat), point);

            let world = world.restart();
            world.wait(retry(&world.chat)).unwrap();

            let lines = ["> first", "Hello there.", "> second", "Hello there."];
            assert_eq!(world.chat.lines(), lines, "{point:?}");
            assert_eq!(world.hermes.counts().prompts, ["first", "second", "second"]);
            assert_eq!(world.hermes.counts().rewinds, 1, "{point:?}");
        });
    }
}

#[test]
fn a_message_that_hermes_never_got_is_sent_after_a_restart() {
    for point in [
        Before("session.resume"),
        Before("prompt.submit"),
        Before("store user"),
    ] {
        with_each_hermes(|world| {
            world.send_until("reply", point);

            let world = world.restart();

            assert_eq!(world.chat.lines(), ["> reply", "Hello there."], "{point:?}");
        });
    }
}

#[test]
fn a_message_that_hermes_stored_is_not_sent_again() {
    with_each_hermes(|world| {
        world.send_until("reply", After("store user"));

        let world = world.restart();

        assert_eq!(world.chat.lines(), ["> reply", "(stoa_stopped)"]);
        assert_eq!(world.chat.outcome("reply"), "interrupted");
        assert_eq!(world.hermes.counts().prompts, ["reply"]);
    });
}

/// Steers a turn, kills Stoa at this point, and repeats the request.
fn steer_and_restart(world: World, point: Point<'static>) -> World {
    world.chat.send("steer");
    world.chat.until_in_tool();
    world.run_until(world.chat.request("mind the gap", Delivery::Steer), point);
    let world = world.restart();
    world
        .chat
        .try_send("mind the gap", Delivery::Steer)
        .unwrap();
    world
}

#[test]
fn a_steer_that_hermes_never_got_is_the_next_message() {
    with_each_hermes(|world| {
        let world = steer_and_restart(world, Before("session.steer"));

        assert_eq!(
            world.chat.lines()[2..],
            ["(stoa_stopped)", "> mind the gap", "Hello there."]
        );
        assert_eq!(world.hermes.counts().prompts, ["steer", "mind the gap"]);
        assert_eq!(world.hermes.counts().steers.len(), 0);
    });
}

#[test]
fn a_steer_that_hermes_took_and_the_agent_never_read_is_the_next_message() {
    with_each_hermes(|world| {
        world.hermes.hold(After("await session.steer"));

        let world = steer_and_restart(world, After("session.steer"));

        assert_eq!(
            world.chat.lines()[2..],
            ["(stoa_stopped)", "> mind the gap", "Hello there."]
        );
        assert_eq!(world.hermes.counts().prompts, ["steer", "mind the gap"]);
        assert_eq!(world.hermes.counts().steers.len(), 1);
    });
}

#[test]
fn a_steer_that_the_agent_answered_is_not_sent_again() {
    with_each_hermes(|world| {
        let world = steer_and_restart(world, Before("message.complete"));

        assert_eq!(world.chat.lines()[2..], [">> mind the gap", "Steered."]);
        assert_eq!(world.chat.outcome("steer"), "finished");
        assert_eq!(world.chat.outcome("mind the gap"), "steered");
        assert_eq!(world.hermes.counts().prompts, ["steer"]);
        assert_eq!(world.hermes.counts().steers.len(), 1);
    });
}

#[test]
fn a_repeated_withdrawal_is_a_conflict_and_after_a_restart_returns_the_text() {
    with_each_hermes(|world| {
        world.send_until("first", Before("message.complete"));
        world.chat.send("second");

        assert_eq!(world.chat.withdraw("second").unwrap(), "second");
        assert_eq!(
            world.chat.withdraw("second").unwrap_err().code,
            ErrorCode::Conflict
        );
        let repeat = world.wait(world.chat.open().withdraw("second", true));
        assert_eq!(repeat.unwrap().text, "second");
        let world = world.restart();

        assert_eq!(world.chat.withdraw("second").unwrap(), "second");
        assert_eq!(world.chat.lines(), ["> first", "Hello there."]);
        assert_eq!(world.chat.outcome("second"), "withdrawn");
    });
}

#[test]
fn an_interrupting_message_stays_first_after_a_restart() {
    with_each_hermes(|world| {
        world.chat.send("stopped");
        world.chat.until_it_speaks();
        world.chat.send("queued");
        let interruption = world.chat.request("urgent", Delivery::Interrupt);
        world.run_until(interruption, Before("session.interrupt"));

        let world = world.restart();

        world.chat.answer("queued");
        assert_eq!(
            world.hermes.counts().prompts,
            ["stopped", "urgent", "queued"]
        );
    });
}

#[test]
fn a_killed_undo_command_cuts_once_and_gives_the_message_back() {
    for point in [Before("stoa.rewind"), After("stoa.rewind")] {
        with_each_hermes(|world| {
            say_two_things(&world.chat);
            world.run_until(world.chat.request("/undo", Delivery::Queue), point);

            let world = world.restart();
            let reply = world.chat.try_send("/undo", Delivery::Queue).unwrap();

            assert_eq!(reply.draft.as_deref(), Some("second"), "{point:?}");
            assert_eq!(world.chat.lines(), ["> first", "Hello there."]);
            assert_eq!(world.hermes.counts().rewinds, 1, "{point:?}");
        });
    }
}

#[test]
fn an_edit_does_not_cut_a_turn_that_hermes_began_meanwhile() {
    with_each_hermes(|world| {
        let second = say_two_things(&world.chat);
        let point = Before("stoa.follow_history");
        let (edit, hold) = world.run_until(edit(&world.chat, second), point);
        let own_turn = world.hermes.hold(After("message.complete"));
        world.wait(world.hermes.begin_own_turn(world.chat.id.as_str(), "reply"));
        world.reach(&own_turn);

        own_turn.release();
        hold.release();

        let refusal = world.wait(edit).unwrap().unwrap_err();
        assert_eq!(refusal.reason, "history_changed");
        let lines = ["> second", "Hello there.", "(report)", "Hello there."];
        assert_eq!(world.chat.lines()[2..], lines);
    });
}
