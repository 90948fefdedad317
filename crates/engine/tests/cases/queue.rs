//! Messages that wait: behind a turn, a compression, an overflow or the limit on turns.

use stoa_model::{Delivery, Phase};

use crate::harness::*;

#[test]
fn stop_ends_a_compression_and_the_queue_goes_on() {
    with_each_hermes(|world| {
        world.chat.say("first");
        world.chat.lines();
        let open = world.chat.open();
        let compress = async move { open.compress("").await };
        let (compression, hold) = world.run_until(compress, Before("stoa.compress"));
        hold.release();
        world.chat.send("next");
        assert_eq!(world.chat.read().activity.phase, Phase::Compressing);

        world.chat.stop();

        let report = world.wait(compression).unwrap().unwrap();
        assert_eq!(
            report.text,
            "The compression was stopped, and nothing was changed."
        );
        assert_eq!(world.chat.lines()[2..], ["> next", "Hello there."]);
    });
}

#[test]
fn a_queued_message_of_4_mb_is_only_a_preview_in_the_activity() {
    with_each_hermes(|world| {
        let text = format!("large\n{}", "é".repeat((2 << 20) - 3));
        world.send_until("first", Before("message.complete"));

        world.chat.send(&text);

        let page = world.chat.read();
        assert!(page.activity.queue[0].text.starts_with("large\né"));
        assert!(serde_json::to_vec(&page).unwrap().len() < 10_000);
        assert!(world.chat.withdraw("large").unwrap() == text);
    });
}

#[test]
fn a_turn_frees_its_slot_however_it_ends() {
    with_each_hermes(|World { chat, hermes }| {
        let others = [(); MOST_TURNS].map(|()| chat.another());
        for other in &others {
            other.send(&format!("stopped in {}", other.id));
            other.until_it_speaks();
        }
        let refusal = chat.try_send("refused", Delivery::Queue).unwrap_err();
        assert_eq!(refusal.reason, "too_many_turns");

        others[0].stop();
        others[0].lines();

        for scene in ["reply", "failure", "overflow"] {
            let next = chat.another();
            next.say(scene);
            next.lines();
        }
        hermes.kill_workers();
        others[1].lines();
        for other in &others {
            other.send(&format!("stopped again in {}", other.id));
        }
    });
}

#[test]
fn an_overflow_forwards_the_queue_to_the_successor() {
    with_each_hermes(|world| {
        let end = world.send_until("overflow", Before("message.complete"));
        world.chat.send("first");
        world.chat.send("second");

        end.release();

        let answer = world.chat.answer("second");
        let next = world.chat.successor();
        assert_eq!(answer.conversation.as_ref(), Some(&next.id));
        assert_eq!(
            next.lines()[1..],
            ["> first", "Hello there.", "> second", "Hello there."]
        );
        assert_eq!(world.chat.lines(), ["> overflow", "(conversation_closed)"]);
    });
}

#[test]
fn a_forwarded_queue_is_sent_once_after_a_restart() {
    with_each_hermes(|world| {
        let end = world.send_until("overflow", Before("message.complete"));
        world.chat.send("queued");
        let prompt = world.hermes.hold(Before("prompt.submit"));
        end.release();
        world.reach(&prompt);

        let world = world.restart();

        assert_eq!(
            world.chat.successor().lines()[1..],
            ["> queued", "Hello there."]
        );
        assert_eq!(world.hermes.counts().prompts, ["overflow", "queued"]);
    });
}
