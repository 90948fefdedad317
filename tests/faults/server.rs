use std::{fs, time::Duration};

use rustix::process::Signal;
use stoa_model::{Event, ToTab};

use super::*;

#[tokio::test]
async fn killed_at_random_moments_it_loses_no_send_runs_no_tool_twice_and_leaves_no_process() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let chat = a.say("hello").await;
    let mut chance = fastrand::Rng::with_seed(8);
    let ran = || fs::read_to_string(a.workspace().join("ran")).unwrap_or_default();
    let request = |n: usize| {
        let words = format!("m{n} {}", run(&format!("echo {n} >> ran; sleep 0.2")));
        json!({"profile": "a", "conversation": chat.id, "text": words, "key": format!("key-{n}")})
    };
    let mut acknowledged = 0;

    for round in 0..5 {
        let before = ran();
        let url = stoa.url("/api/submit");
        let limit = acknowledged + 4;
        let sending = async {
            while acknowledged < limit
                && stoa
                    .http
                    .post(&url)
                    .bearer_auth(TOKEN)
                    .json(&request(acknowledged))
                    .send()
                    .await
                    .is_ok()
            {
                acknowledged += 1;
                tokio::time::sleep(Duration::from_millis(150)).await;
            }
        };
        let killing = async {
            // Every other round it strikes while the worker is starting.
            until(async || ran(), |now| round % 2 == 1 || *now != before).await;
            tokio::time::sleep(Duration::from_millis(chance.u64(0..900))).await;
            stoa.process(Process::kill);
        };
        tokio::join!(sending, killing);
        until(async || a.processes(), Vec::is_empty).await;
        stoa.restart();
    }
    stoa.call("submit", request(acknowledged)).await;

    let messages = chat.messages().await;
    let ran = ran();
    let sent = (0..=acknowledged).map(|n| format!("m{n}"));
    assert_eq!(
        chat.said().await,
        Vec::from_iter(["hello".to_owned()].into_iter().chain(sent)),
        "{messages:#?}"
    );
    assert!(
        ran.lines()
            .map(|n| n.parse::<usize>().unwrap())
            .is_sorted_by(|a, b| a < b),
        "{ran}"
    );
    for turn in messages
        .split(|message| message.role == stoa_model::Role::User)
        .skip(2)
    {
        let last = turn.last().unwrap();
        assert!(
            last.text == "Done." || last.text.contains("interrupted"),
            "{turn:#?}"
        );
    }
}

#[tokio::test]
async fn killed_during_a_retry_or_an_edit_and_asked_again_it_cuts_one_turn_and_loses_nothing() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let chat = a.stored("c", &["one", "first answer", "two", "second answer"]);
    let mut last = "three".to_owned();
    chat.say(&last).await;
    let mut chance = fastrand::Rng::with_seed(3);
    // These fall about before the cut, just after it, and in the new turn.
    let moments_ms = [0..10, 10..60, 60..300];

    for moment_ms in moments_ms {
        for function in ["retry", "edit"] {
            let replaced = chat.id_of(&last).await;
            let delay_ms = chance.u64(moment_ms.clone());
            if function == "edit" {
                last = format!("edited at {delay_ms}");
            }
            let request = json!({
                "profile": "a", "id": chat.id, "message": replaced, "text": last, "key": new_key(),
            });
            let url = stoa.url(&format!("/api/{function}"));
            let first_try = stoa.http.post(url).bearer_auth(TOKEN).json(&request);
            let kill = async {
                tokio::time::sleep(Duration::from_millis(delay_ms)).await;
                stoa.process(Process::kill);
            };
            let (first_reply, ()) = tokio::join!(first_try.send(), kill);
            until(async || a.processes(), Vec::is_empty).await;
            stoa.restart();

            stoa.call(function, request).await;

            let lines = chat.lines().await;
            let round = format!("{function} at {delay_ms} ms, {first_reply:?}: {lines:#?}");
            assert_eq!(chat.said().await, ["one", "two", &last], "{round}");
            assert_eq!(lines[3], "second answer", "{round}");
            assert_ne!(chat.id_of(&last).await, replaced, "{round}");
            let end = chat.messages().await.pop().unwrap().text;
            let is_answered = end == format!("You said: {last}");
            assert!(is_answered || end.contains("interrupted"), "{round}");
        }
    }
}

#[tokio::test]
async fn what_a_frozen_worker_of_a_killed_stoa_leaves_is_ended_at_the_next_start() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let chat = a
        .send(&format!(
            "work {}",
            run("trap '' HUP; touch begun; sleep 600")
        ))
        .await;
    a.until_file("begun").await;
    let worker = a.worker();
    signal(worker, Signal::STOP);
    stoa.process(Process::kill);

    stoa.restart();

    until(async || a.processes(), Vec::is_empty).await;
    assert!(failure(&chat).await.contains("because Stoa stopped"));
}

#[tokio::test]
async fn sigterm_lets_a_turn_end_keeps_what_is_queued_and_then_exits() {
    let stoa = Stoa::stopped()
        .await
        .with_env("STOA_DRAIN", "600")
        .started();
    let a = stoa.profile("a");
    let chat = a
        .send(&format!(
            "work {}",
            run("touch begun; until [ -e go ]; do sleep 0.1; done")
        ))
        .await;
    a.until_file("begun").await;
    chat.send("queued").await;

    signal(stoa.process(|process| process.pid()), Signal::TERM);

    until(
        async || fs::read_to_string(stoa.path("stoa.log")).unwrap(),
        |log| log.contains("Stopping"),
    )
    .await;
    chat.try_call("submit", json!({"text": "late"}))
        .await
        .unwrap_err()
        .is(503, "Stoa is stopping");
    fs::write(a.workspace().join("go"), "").unwrap();
    assert!(
        until(async || stoa.process(Process::ending), Option::is_some)
            .await
            .unwrap()
            .success()
    );
    assert_eq!((a.processes(), a.turns().len()), (vec![], 2));
    stoa.restart();
    assert_eq!(
        chat.lines().await,
        [
            "> work",
            "(terminal Done)",
            "Done.",
            "> queued",
            "You said: queued"
        ]
    );
}

#[tokio::test]
async fn a_tab_that_stops_reading_is_not_waited_for_or_queued_for_and_catches_up_by_snapshot() {
    let stoa = Stoa::start().await;
    let chat = stoa
        .profile("a")
        .stored("c", &[&"long ".repeat(20_000), "yes"].repeat(5));
    let mut stalled = Tab::on(&chat).await;
    let mut reading = Tab::on(&chat).await;
    let is_titled = |event: &Event, title: &str| match event {
        Event::Snapshot(transcript) => transcript.title == title,
        _ => false,
    };

    // Each is a snapshot of 500 kB, so the socket's buffers soon fill.
    for n in 1..=60 {
        chat.call("rename", json!({"title": n.to_string()})).await;
        reading
            .events_until(|event| is_titled(event, &n.to_string()))
            .await;
    }

    let mut heard = 0;
    loop {
        match stalled.next_unless_closed().await {
            Some(ToTab::Event { event, .. }) if is_titled(&event, "60") => break,
            Some(ToTab::Event { .. }) => heard += 1,
            Some(_) => {}
            None => stalled = Tab::after(&chat, 0).await,
        }
    }
    assert!(heard < 40, "{heard} events were kept for it");
}
