//! The worker dies, or Stoa's own code panics or is cancelled. The next message works.

use std::fs;

use stoa_engine::conversation;
use stoa_model::{Channel, Options};

use crate::harness::*;

#[test]
fn the_death_of_the_worker_interrupts_the_turn_and_the_queue_goes_on() {
    with_each_hermes(|world| {
        world.send_until("tool", After("tool.start"));
        world.chat.send("next");

        world.hermes.kill_workers();

        assert!(
            world
                .chat
                .answer("tool")
                .failure
                .unwrap()
                .contains("it was killed")
        );
        assert_eq!(world.chat.outcome("tool"), "interrupted");
        let after = [
            "[terminal Interrupted]",
            "(turn_interrupted)",
            "> next",
            "Hello there.",
        ];
        assert_eq!(world.chat.lines()[2..], after);
        assert_eq!(world.hermes.counts().prompts, ["tool", "next"]);
    });
}

#[test]
fn the_death_of_the_worker_before_the_prompt_keeps_the_message() {
    with_each_hermes(|world| {
        world.send_until("reply", Before("prompt.submit"));

        world.hermes.kill_workers();

        assert!(world.chat.answer("reply").failure.is_some());
        assert!(world.chat.lines()[0].ends_with(": reply)"));
        world.wait(world.chat.open().retry("again".into())).unwrap();
        assert_eq!(world.chat.lines(), ["> reply", "Hello there."]);
    });
}

#[test]
fn the_death_of_the_worker_after_a_cut_does_not_lose_the_retry() {
    with_each_hermes(|world| {
        world.chat.say("reply");
        world.chat.lines();
        let open = world.chat.open();
        let retry = async move { open.retry("again".into()).await };
        let (retry, _) = world.run_until(retry, After("stoa.rewind"));

        world.hermes.kill_workers();

        world.wait(retry).unwrap().unwrap();
        assert_eq!(world.chat.lines(), ["> reply", "Hello there."]);
        assert_eq!(world.hermes.counts().rewinds, 1);
    });
}

#[test]
fn a_connector_that_panics_fails_the_turn() {
    with_each_hermes(|World { chat, hermes }| {
        hermes.kill_workers();
        hermes.panic_at("connect");

        assert!(chat.say("first").failure.is_some());

        chat.say("next");
        assert_eq!(
            chat.lines(),
            ["(task_failed: first)", "> next", "Hello there."]
        );
    });
}

#[test]
fn a_transport_that_panics_before_the_agent_has_the_message_fails_the_turn() {
    for method in ["session.resume", "stoa.start_agent", "prompt.submit"] {
        with_each_hermes(|World { chat, hermes }| {
            hermes.panic_at(method);

            assert!(chat.say("first").failure.is_some());

            chat.say("next");
            assert_eq!(
                chat.lines(),
                ["(panicked: first)", "> next", "Hello there."],
                "{method}"
            );
        });
    }
}

#[test]
fn a_transport_that_panics_in_the_conversations_own_task_interrupts_the_turn() {
    with_each_hermes(|world| {
        world.chat.send("stopped");
        world.chat.until_it_speaks();
        world.hermes.panic_at("session.interrupt");

        let refusal = world.wait(world.chat.open().stop()).unwrap_err();

        assert_eq!(refusal.reason, "panicked");
        assert_eq!(world.chat.outcome("stopped"), "interrupted");
        world.chat.say("next");
        assert_eq!(
            world.chat.lines(),
            ["> stopped", "(panicked)", "> next", "Hello there."]
        );
    });
}

#[test]
fn a_transport_that_panics_in_the_handshake_leaves_no_worker_behind() {
    with_each_hermes(|World { chat, hermes }| {
        hermes.kill_workers();
        hermes.panic_at("stoa.hello");

        assert!(chat.say("first").failure.is_some());

        assert_eq!(chat.say("next").texts, ["Hello there."]);
        assert_eq!(hermes.counts().most_workers_at_once, 1);
    });
}

#[test]
fn a_request_that_is_cancelled_while_the_worker_is_replaced_never_leaves_two() {
    for point in [
        Before("close"),
        Before("connect"),
        After("connect"),
        After("stoa.hello"),
    ] {
        with_each_hermes(|world| {
            fs::write(world.chat.folder.join("hermes/.env"), "CHANGED=1\n").unwrap();
            let scope = world.chat.stoa.scope.clone();
            let create = async move {
                conversation::create(&scope, None, None, &Options::default(), Channel::Web).await
            };
            let (request, hold) = world.run_until(create, point);

            request.abort();
            assert!(world.wait(request).is_err_and(|error| error.is_cancelled()));
            world.chat.send("reply");
            hold.release();

            assert_eq!(world.chat.lines(), ["> reply", "Hello there."]);
            assert_eq!(world.hermes.counts().workers, 2, "{point:?}");
            assert_eq!(world.hermes.counts().most_workers_at_once, 1, "{point:?}");
        });
    }
}
