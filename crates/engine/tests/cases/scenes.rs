//! Each recorded scene: what a follower gets, what the transcript shows, and what is stored.

use stoa_engine::{
    Outcome,
    conversation::{self, Answer, Progress},
    events::ConversationEvent,
};
use stoa_model::{Notice, ToolState};

use crate::harness::*;

/// All that a follower got, with the pieces of each kind joined.
#[derive(Default)]
struct Followed {
    text: String,
    reasoning: String,
    tools: Vec<ToolState>,
    answer: Answer,
}

fn joined(progress: Vec<Progress>) -> Followed {
    let mut followed = Followed::default();
    for step in progress {
        match step {
            Progress::Text(text) => followed.text.push_str(&text),
            Progress::Reasoning(text) => followed.reasoning.push_str(&text),
            Progress::Tool { call, .. } => followed.tools.push(call.state),
            Progress::Asks(_) => {}
            Progress::Over(answer) => followed.answer = *answer,
        }
    }
    followed
}

#[test]
fn a_reply_is_streamed_and_stored_with_its_reasoning() {
    with_each_hermes(|World { chat, .. }| {
        let followed = joined(chat.play("reply"));

        assert_eq!(followed.reasoning, "Let me see.");
        assert_eq!(followed.text, "Hello there.");
        assert_eq!(followed.answer.texts, ["Hello there."]);
        assert_eq!(followed.answer.footer.unwrap().usage.output_tokens, 5);
        assert_eq!(chat.lines(), ["> reply", "Hello there."]);
        assert_eq!(chat.read().messages[1].reasoning, "Let me see.");
        assert_eq!(chat.outcome("reply"), "finished");
    });
}

#[test]
fn a_tool_call_parts_the_texts_around_it() {
    with_each_hermes(|World { chat, .. }| {
        let followed = joined(chat.play("tool"));

        assert_eq!(followed.tools, [ToolState::Running, ToolState::Done]);
        assert_eq!(followed.answer.texts, ["Looking.", "Found it."]);
        assert_eq!(
            chat.lines(),
            ["> tool", "Looking.", "[terminal Done]", "Found it."]
        );
        assert_eq!(chat.outcome("tool"), "finished");
        assert_eq!(followed.text, "Looking.\n\nFound it.");
    });
}

#[test]
fn a_live_turn_is_shown_once_although_its_rows_are_stored() {
    with_each_hermes(|world| {
        world.send_until("tool", Before("message.complete"));

        let is_whole = |text: &str| text.ends_with("Found it.");
        let page = world
            .chat
            .until(|page| page.messages.iter().any(|said| is_whole(&said.text)));

        let texts: Vec<_> = page.messages.iter().map(|said| said.text.trim()).collect();
        assert_eq!(texts, ["tool", "Looking.", "found", "Found it."]);
    });
}

#[test]
fn a_failed_turn_gives_the_providers_reason() {
    with_each_hermes(|World { chat, .. }| {
        let followed = joined(chat.play("failure"));

        assert!(
            followed
                .answer
                .failure
                .unwrap()
                .contains("The credit has run out")
        );
        assert_eq!(followed.answer.texts, [""; 0]);
        assert_eq!(chat.lines(), ["> failure", "(turn_failed)"]);
        assert_eq!(chat.outcome("failure"), "failed");
    });
}

#[test]
fn a_stopped_turn_keeps_what_was_said() {
    with_each_hermes(|World { chat, .. }| {
        let followed = joined(chat.play("stopped"));

        assert_eq!(followed.text, "Once upon");
        assert_eq!(followed.answer.failure, None);
        assert_eq!(chat.lines(), ["> stopped", "Once upon", "(turn_stopped)"]);
        assert_eq!(chat.outcome("stopped"), "stopped");
    });
}

#[test]
fn a_stop_that_comes_before_the_start_still_stops_the_turn() {
    with_each_hermes(|world| {
        let start = world.send_until("stopped", Before("message.start"));

        world.chat.stop();
        start.release();

        assert_eq!(world.chat.outcome("stopped"), "stopped");
    });
}

#[test]
fn an_approved_command_runs_and_its_ask_is_announced() {
    with_each_hermes(|World { chat, .. }| {
        let mut milestones = chat.stoa.engine.bot().milestones();

        let followed = joined(chat.play("approval"));

        assert_eq!(followed.tools, [ToolState::Running, ToolState::Done]);
        assert_eq!(followed.answer.texts, ["Removed."]);
        assert_eq!(chat.lines(), ["> approval", "[terminal Done]", "Removed."]);
        assert_eq!(chat.read().activity.asks, []);
        assert_eq!(chat.outcome("approval"), "finished");
        let mut next = || chat.stoa.wait(milestones.recv()).unwrap().event.clone();
        assert!(matches!(next(), ConversationEvent::AsksChanged));
        assert!(matches!(next(), ConversationEvent::AsksChanged));
        assert!(matches!(
            next(),
            ConversationEvent::TurnEnded(Outcome::Finished)
        ));
    });
}

#[test]
fn a_steer_becomes_part_of_the_running_turn() {
    with_each_hermes(|World { chat, hermes }| {
        let followed = joined(chat.play("steer"));

        assert_eq!(followed.answer.texts, ["Steered."]);
        assert_eq!(
            chat.lines(),
            ["> steer", "[terminal Done]", ">> mind the gap", "Steered."]
        );
        assert_eq!(chat.outcome("steer"), "finished");
        assert_eq!(chat.outcome("mind the gap"), "steered");
        assert_eq!(hermes.counts().prompts, ["steer"]);
    });
}

#[test]
fn an_overflow_closes_the_conversation_and_begins_a_clean_one() {
    with_each_hermes(|World { chat, .. }| {
        let followed = joined(chat.play("overflow"));

        assert!(followed.answer.was_reset);
        assert_eq!(chat.lines(), ["> overflow", "(conversation_closed)"]);
        assert_eq!(chat.outcome("overflow"), "overflowed");
        let reset = Notice::Reset {
            previous: chat.id.clone(),
            unsent: "overflow".to_owned(),
        };
        assert_eq!(chat.successor().read().messages[0].notice, Some(reset));
    });
}

#[test]
fn a_turn_that_ends_before_its_prompt_is_confirmed_still_ends() {
    with_each_hermes(|world| {
        let end = world.hermes.hold(After("message.complete"));
        let confirmation = world.send_until("reply", After("prompt.submit"));
        world.reach(&end);

        end.release();
        confirmation.release();

        assert_eq!(world.chat.lines(), ["> reply", "Hello there."]);
        assert_eq!(world.chat.outcome("reply"), "finished");
    });
}

#[test]
fn a_turn_that_hermes_begins_is_announced_as_unprompted() {
    with_each_hermes(|world| {
        world.chat.say("reply");
        world.chat.lines();
        let mut milestones = world.chat.stoa.engine.bot().milestones();

        world.wait(world.hermes.begin_own_turn(world.chat.id.as_str(), "tool"));

        let event = world.wait(milestones.recv()).unwrap().event.clone();
        assert!(matches!(event, ConversationEvent::Unprompted(text) if text.trim() == "Found it."));
        assert_eq!(world.chat.lines()[2..], OWN_TURN);
    });
}

const OWN_TURN: [&str; 4] = ["(report)", "Looking.", "[terminal Done]", "Found it."];

/// Sends `reply` at the very moment at which Hermes begins a turn of its own, and follows it.
fn follow_behind_own_turn(world: &World) -> Followed {
    let mut follower = conversation::follow(&world.chat.stoa.scope, "reply");
    let prompt = world.send_until("reply", Before("prompt.submit"));
    let own_turn = world.hermes.hold(Before("tool.complete"));
    world.wait(world.hermes.begin_own_turn(world.chat.id.as_str(), "tool"));
    world.reach(&own_turn);
    let told_queued = world.hermes.hold(Before("stoa.await_queue"));
    prompt.release();
    world.reach(&told_queued);
    told_queued.release();
    own_turn.release();
    joined(world.chat.follow_to_end(&mut follower))
}

#[test]
fn a_prompt_that_hermes_queues_is_answered_after_hermes_own_turn() {
    with_each_hermes(|world| {
        let followed = follow_behind_own_turn(&world);

        assert_eq!(followed.answer.texts, ["Hello there."]);
        let lines = world.chat.lines();
        assert_eq!(lines[..4], OWN_TURN);
        assert_eq!(lines[4..], ["> reply", "Hello there."]);
        assert_eq!(world.chat.outcome("reply"), "finished");
        assert_eq!(world.hermes.counts().prompts, ["reply"]);
    });
}

#[test]
fn a_prompt_that_hermes_queues_is_not_streamed_hermes_own_turn() {
    with_each_hermes(|world| {
        assert_eq!(follow_behind_own_turn(&world).text, "Hello there.");
    });
}
