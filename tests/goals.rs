//! Goals, and the caps on a goal and on a profile's day.

use stoa_model::Phase;

use crate::harness::*;

async fn goal_when(chat: &Chat<'_>, status: &str) -> Value {
    until(
        async || chat.call("read_goal", json!({})).await,
        |goal| goal["status"] == status,
    )
    .await
}

#[tokio::test]
async fn a_goal_goes_on_in_its_own_name_and_a_pause_during_its_judging_holds() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let chat = a
        .send("/goal Tidy up [[say Begun.]][[slow-judge]][[then]][[say The goal is reached.]]")
        .await;
    let steps = async || {
        each(
            &stoa.call("list_running", json!({"profiles": ["a"]})).await,
            "step",
        )
    };
    until(steps, |steps| *steps == ["Checking its progress"]).await;

    chat.call("act_on_goal", json!({"action": "pause"})).await;

    until(steps, Vec::is_empty).await;
    assert_eq!(
        goal_when(&chat, "paused").await["reason"],
        "Paused on request."
    );
    assert_eq!(a.turns().len(), 1);
    assert_eq!(chat.command("/goal resume").await, "Goal resumed.");
    let item = a.activity(1).await[0].take();
    let transcript = chat.shows("The agent says that it is done.").await;
    assert!(!transcript.has_goal);
    assert_eq!(chat.said().await, ["Tidy up"]);
    assert!(chat.lines().await.contains(&"(report)".to_owned()));
    assert_eq!([&item["kind"], &item["outcome"]], ["goal", "finished"]);
    assert!(item["spend"]["tokens"].as_u64() > Some(2000));
    assert_eq!(
        (
            a.turns().len(),
            a.activity(1).await.as_array().unwrap().len()
        ),
        (2, 1)
    );
    chat.try_call("act_on_goal", json!({"action": "resume"}))
        .await
        .unwrap_err()
        .is(409, "no goal");
}

#[tokio::test]
async fn a_goal_that_is_added_to_during_its_judging_goes_on() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let chat = a
        .send("/goal Tidy up [[say Begun.]][[slow-judge]][[then]][[say The goal is reached.]]")
        .await;
    let steps = async || {
        stoa.call("list_running", json!({"profiles": ["a"]}))
            .await
            .to_string()
    };
    until(steps, |steps| steps.contains("Checking its progress")).await;

    let session = &chat.id;
    let add = "UPDATE state_meta SET value = json_set(value, '$.subgoals', json_array('Dust too')) WHERE key = 'goal:' || ?";
    assert_eq!(a.database().execute(add, [session]), Ok(1));

    goal_when(&chat, "done").await;
    assert!(a.last_context().contains("Dust too"));
}

#[tokio::test]
async fn a_goal_pauses_at_its_cap_and_at_its_last_turn_and_says_which() {
    let stoa = Stoa::with(json!({"goals": {"max_turns": 4}})).await;
    let a = stoa.profile("a");
    let chat = a.say("Before the goal [[usage 50000]]").await;
    let goal = "Count [[usage 20000]][[then]][[usage 20000]]";

    chat.call(
        "start_goal",
        json!({"text": goal, "cap": {"tokens": 35_000}}),
    )
    .await;

    let paused = goal_when(&chat, "paused").await;
    assert_eq!(
        paused["reason"],
        "Paused at the goal's cap of 35,000 tokens."
    );
    assert_eq!(paused["turns_used"], 2);
    let resume = async || {
        chat.try_call("act_on_goal", json!({"action": "resume"}))
            .await
    };
    resume().await.unwrap_err().is(409, "cap of 35,000 tokens");
    chat.try_call("set_goal_cap", json!({"cap": {"cost": 0}}))
        .await
        .unwrap_err()
        .is(400, "more than zero");
    chat.call("set_goal_cap", json!({"cap": {}})).await;
    resume().await.unwrap();
    let items = a.activity(3).await;
    assert_eq!(each(&items, "outcome"), ["paused", "paused", "finished"]);
    assert!(text(&items[0]["summary"]).contains("(4/4)"), "{items}");
    assert_eq!(a.turns().len(), 5);
    chat.call("act_on_goal", json!({"action": "stop"})).await;
    assert_eq!(chat.call("read_goal", json!({})).await, Value::Null);
}

#[tokio::test]
async fn at_the_days_cap_a_turn_is_stopped_and_a_message_waits_through_a_restart_until_it_is_raised()
 {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let cap = async |tokens: u64| {
        a.call(
            "save_caps",
            json!({"caps": {"day": {"tokens": tokens}, "zone": "Asia/Tokyo"}}),
        )
        .await
    };
    cap(30_000).await;
    let step = |name: &str| {
        format!(
            "[[usage 20000]][[sleep 300]]{}",
            run(&format!("touch {name}"))
        )
    };

    let chat = a
        .say(
            &[
                step("one"),
                step("two"),
                "[[sleep 60000]]".to_owned(),
                step("three"),
            ]
            .concat(),
        )
        .await;

    assert!(a.workspace().join("two").exists() && !a.workspace().join("three").exists());
    assert!(text(&a.activity(1).await[0]["summary"]).contains("daily cap of 30,000 tokens"));
    assert!(a.call("read_caps", json!({})).await["today"]["tokens"].as_u64() >= Some(40_000));
    chat.try_call("start_task", json!({"text": "more"}))
        .await
        .unwrap_err()
        .is(429, "cap of 30,000");
    let by_api = json!({"model": "a", "messages": [{"role": "user", "content": "more"}]});
    let request = stoa
        .http
        .post(stoa.url("/p/a/v1/chat/completions"))
        .bearer_auth(TOKEN);
    assert_eq!(request.json(&by_api).send().await.unwrap().status(), 429);
    chat.send("held").await;
    chat.until(|now| now.activity.phase == Phase::Paused).await;
    stoa.restart();
    chat.until(|now| now.activity.phase == Phase::Paused).await;
    assert_eq!(each(&a.activity(2).await, "outcome"), ["paused", "paused"]);
    cap(1_000_000).await;
    chat.shows("You said: held").await;
    assert_eq!(
        chat.said()
            .await
            .iter()
            .filter(|said| *said == "held")
            .count(),
        1
    );
}
