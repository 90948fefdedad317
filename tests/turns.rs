//! The server owns the turn: nothing is lost, and nothing is doubled.

use stoa_model::{Delta, Event, Halt, Notice, Role, ToolState};

use crate::harness::*;

fn ends_turn(event: &Event) -> bool {
    let Event::Snapshot(transcript) = event else {
        return false;
    };
    let last = transcript.messages.last();
    !transcript.running && last.is_some_and(|last| last.text.contains("w40"))
}

#[tokio::test]
async fn a_turn_shows_its_reasoning_its_tools_and_where_it_ran() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");

    let chat = a
        .say(&format!(
            "hello [[think Let me see]][[say Looking]]{}[[usage 5000]][[say **Found**]]",
            run("cat note.txt")
        ))
        .await;

    assert_eq!(
        chat.lines().await,
        ["> hello", "Looking", "(terminal Done)", "**Found**"]
    );
    let [_, thought, call, reply] = &chat.messages().await[..] else {
        unreachable!()
    };
    assert_eq!(
        (thought.reasoning.as_str(), call.text.as_str()),
        ("Let me see", "marker-of-a-note")
    );
    assert_eq!(call.tool.as_ref().unwrap().target, "cat note.txt");
    assert_eq!(reply.blocks, ["<p><strong>Found</strong></p>\n"]);
    let footer = reply.footer.clone().unwrap();
    assert_eq!(
        [footer.home, footer.database, footer.cwd].map(std::path::PathBuf::from),
        [a.home(), a.home().join("state.db"), a.workspace()]
    );
    assert_eq!(
        (
            footer.model.as_str(),
            footer.usage.context_used,
            footer.usage.context_limit
        ),
        ("scripted", 5000, 128_000)
    );
}

#[tokio::test]
async fn a_send_that_is_repeated_with_its_key_goes_once() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let request = json!({"conversation": null, "text": "once", "key": "k"});

    let (first, second) = tokio::join!(
        a.call("submit", request.clone()),
        a.call("submit", request.clone())
    );
    let chat = a.chat(&text(&first["conversation"]));
    chat.idle().await;
    stoa.restart();
    let third = a.call("submit", request).await;

    assert_eq!((&second, &third), (&first, &first));
    assert_eq!(chat.lines().await, ["> once", "You said: once"]);
    a.try_call("submit", json!({"text": "another", "key": "k"}))
        .await
        .unwrap_err()
        .is(409, "key");
}

#[tokio::test]
async fn the_same_words_with_another_key_are_another_message() {
    let stoa = Stoa::start().await;
    let chat = stoa.profile("a").send("again").await;
    chat.send("again").await;
    chat.send("again").await;

    assert_eq!(chat.lines().await, ["> again", "You said: again"].repeat(3));
}

#[tokio::test]
async fn a_tab_that_drops_resumes_from_its_number_and_another_sees_the_same() {
    let stoa = Stoa::start().await;
    let chat = stoa.profile("a").say("first").await;
    let mut steady = Tab::on(&chat).await;
    let mut dropped = Tab::on(&chat).await;

    chat.send("[[stream 40 20]]").await;
    let mut pieced = dropped
        .events_until(|event| matches!(event, Event::Delta { .. }))
        .await;
    drop(dropped);
    let whole = steady.events_until(ends_turn).await;
    pieced.extend(
        Tab::after(&chat, pieced.last().unwrap().0)
            .await
            .events_until(ends_turn)
            .await,
    );

    assert!(whole.windows(2).all(|pair| pair[1].0 == pair[0].0 + 1));
    let first_delta = |events: &[(u64, Event)]| {
        events
            .iter()
            .position(|(_, event)| matches!(event, Event::Delta { .. }))
            .unwrap()
    };
    assert_eq!(pieced[first_delta(&pieced)..], whole[first_delta(&whole)..]);
    let streamed = pieced.iter().filter_map(|(_, event)| match event {
        Event::Delta {
            delta: Delta::Text { text, .. },
            ..
        } => Some(text.as_str()),
        _ => None,
    });
    assert_eq!(streamed.collect::<String>().trim(), chat.lines().await[3]);
}

#[tokio::test]
async fn a_number_from_before_a_restart_gets_a_snapshot() {
    let stoa = Stoa::start().await;
    let chat = stoa.profile("a").say("first").await;
    let seq = chat.read().await.seq;
    stoa.restart();

    let events = Tab::after(&chat, seq).await.events_until(|_| true).await;

    assert!(matches!(&events[0].1, Event::Snapshot(transcript) if transcript.messages.len() == 2));
}

#[tokio::test]
async fn a_reader_in_mid_turn_gets_text_tool_and_text_in_order() {
    let stoa = Stoa::start().await;
    let chat = stoa
        .profile("a")
        .send(&format!(
            "go [[say Before]]{}[[say After]][[sleep 60000]]",
            run("true")
        ))
        .await;

    let during = chat.shows("After").await;

    let shown: Vec<_> = during
        .messages
        .iter()
        .skip(1)
        .map(|message| (message.role, message.text.as_str()))
        .collect();
    assert_eq!(
        (shown[0], shown[1].0, shown[2], shown.len()),
        (
            (Role::Assistant, "Before"),
            Role::Tool,
            (Role::Assistant, "After"),
            3
        )
    );
    assert!(during.running);
}

#[tokio::test]
async fn stop_ends_the_turn_and_a_queued_message_can_be_taken_back() {
    let stoa = Stoa::start().await;
    let chat = stoa.profile("a").send("long [[stream 5000 50]]").await;
    chat.shows("w2").await;
    chat.call("submit", json!({"text": "withdrawn", "key": "w"}))
        .await;
    chat.send("queued").await;

    assert_eq!(
        chat.call("withdraw", json!({"key": "w"})).await,
        "withdrawn"
    );
    chat.call("stop", json!({})).await;

    let lines = chat.lines().await;
    assert_eq!(
        lines[lines.len() - 3..],
        ["(Stopped.)", "> queued", "You said: queued"]
    );
    assert_eq!(chat.said().await, ["long", "queued"]);
}

#[tokio::test]
async fn stop_before_the_agent_has_started_keeps_the_message() {
    let stoa = Stoa::start().await;
    let chat = stoa.profile("a").send("hasty [[sleep 60000]]").await;

    chat.call("stop", json!({})).await;

    let kept = |message: &stoa_model::Message| {
        message.text.contains("hasty") || json!(message.notice)["unsent"].is_string()
    };
    assert_eq!(
        chat.messages()
            .await
            .iter()
            .filter(|message| kept(message))
            .count(),
        1
    );
    assert_eq!(chat.say("next").await, "You said: next");
}

#[tokio::test]
async fn a_steer_reaches_the_running_turn_and_an_interruption_ends_it() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let chat = a
        .send(&format!(
            "work {}[[say Steered]][[stream 5000 50]]",
            run("until [ -e go ]; do sleep 0.05; done")
        ))
        .await;
    chat.in_tool().await;

    chat.call(
        "submit",
        json!({"text": "mind the gap", "delivery": "steer"}),
    )
    .await;
    std::fs::write(a.workspace().join("go"), "").unwrap();
    chat.shows("Steered").await;
    assert!(a.last_context().contains("mind the gap"));
    chat.call(
        "submit",
        json!({"text": "this instead", "delivery": "interrupt"}),
    )
    .await;

    assert_eq!(chat.said().await, ["work", "mind the gap", "this instead"]);
    assert_eq!(chat.lines().await.last().unwrap(), "You said: this instead");
}

#[tokio::test]
async fn a_steer_that_comes_too_late_is_the_next_message() {
    let stoa = Stoa::start().await;
    let chat = stoa.profile("a").send("talk [[stream 40 50]]").await;
    chat.shows("w1").await;

    chat.call("submit", json!({"text": "late", "delivery": "steer"}))
        .await;

    assert_eq!(chat.lines().await[2..], ["> late", "You said: late"]);
    chat.say("next").await;
    assert_eq!(chat.profile.turns().len(), 3);
    assert!(
        !chat.profile.read("logs/errors.log").contains("contract"),
        "{}",
        chat.profile.read("logs/errors.log")
    );
}

#[tokio::test]
async fn a_steer_into_a_turn_that_then_fails_is_the_next_message() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let chat = a.send("try [[sleep 3000]][[fail 402 No credit]]").await;
    until(async || a.turns().len(), |turns| *turns == 1).await;

    chat.call("submit", json!({"text": "late", "delivery": "steer"}))
        .await;

    chat.shows("You said: late").await;
    assert_eq!(chat.said().await, ["try", "late"]);
}

#[tokio::test]
async fn a_failed_turn_gives_the_providers_reason_and_can_be_retried() {
    let stoa = Stoa::start().await;
    let chat = stoa
        .profile("a")
        .say("try [[fail-once 402 The credit has run out]]")
        .await;
    let failure = chat.messages().await.pop().unwrap();
    assert!(
        failure.text.contains("The credit has run out")
            && failure.notice == Some(Notice::Failure { unsent: None }),
        "{failure:?}"
    );

    chat.call("retry", json!({})).await;

    assert_eq!(chat.lines().await, ["> try", "You said: try"]);
}

#[tokio::test]
async fn a_worker_that_dies_is_reported_and_the_next_message_works() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let chat = a
        .send(&format!("work {}", run("echo ran >> ran; sleep 60")))
        .await;
    until(async || a.workspace().join("ran").exists(), |ran| *ran).await;

    stoa.process(|process| process.kill_workers());

    assert_eq!(
        chat.lines().await,
        ["> work", "(terminal Interrupted)", "(failure)"]
    );
    assert!(chat.messages().await[2].text.contains("worker stopped"));
    assert_eq!(chat.say("next").await, "You said: next");
    assert_eq!(
        std::fs::read_to_string(a.workspace().join("ran")).unwrap(),
        "ran\n"
    );
}

#[tokio::test]
async fn after_a_crash_an_accepted_message_is_sent_and_a_begun_turn_is_not_run_again() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let chat = a
        .send(&format!("work {}", run("echo ran >> ran; sleep 60")))
        .await;
    until(async || a.workspace().join("ran").exists(), |ran| *ran).await;
    chat.send("accepted").await;

    stoa.process(Process::kill);
    stoa.restart();

    assert_eq!(chat.said().await, ["work", "accepted"]);
    let messages = chat.messages().await;
    assert!(messages[1].tool.as_ref().unwrap().state != ToolState::Running);
    assert_eq!(messages.last().unwrap().text, "You said: accepted");
    assert_eq!(
        std::fs::read_to_string(a.workspace().join("ran")).unwrap(),
        "ran\n"
    );
}

#[tokio::test]
async fn a_conversation_from_the_terminal_goes_on_here_and_there() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let chat = a.stored("from-terminal", &["asked there", "answered there"]);
    chat.say("asked here").await;
    let mut tab = Tab::on(&chat).await;

    a.hermes(
        "db.append_message('from-terminal', 'user', 'there again'); \
        db.append_message('from-terminal', 'assistant', 'quite so')",
    );

    tab.events_until(
        |event| matches!(event, Event::Snapshot(transcript) if transcript.messages.len() == 6),
    )
    .await;
    chat.say("here again").await;
    assert!(
        ["answered there", "asked here", "quite so"]
            .iter()
            .all(|words| a.last_context().contains(words))
    );
    assert_eq!(
        chat.said().await,
        ["asked there", "asked here", "there again", "here again"]
    );
    assert_eq!(a.listed().await, ["from-terminal"]);
}

#[tokio::test]
async fn an_idle_worker_is_stopped_and_a_busy_one_is_not() {
    let stoa = Stoa::stopped()
        .await
        .with_env("STOA_WORKER_IDLE", "1")
        .started();
    let asking = stoa
        .profile("a")
        .send(&stoa.hermes.clarify("Which?", &["this one", "that one"]))
        .await;
    let ask = asking.ask().await;
    let idle = stoa.profile("b").say("first").await;

    until(
        async || stoa.process(|process| process.workers().len()),
        |workers| *workers == 1,
    )
    .await;

    asking.answer(&ask, "this one").await.unwrap();
    assert_eq!(asking.lines().await[1..], ["(clarify Done)", "Done."]);
    assert_eq!(idle.say("second").await, "You said: second");
}

#[tokio::test]
async fn files_and_images_reach_the_agent_and_stay_in_their_profile() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let file = stoa
        .post("/p/a/uploads?name=..%2Fmy%20list.txt", "milk and honey")
        .await
        .unwrap();
    let image = stoa
        .post(
            "/p/a/uploads?name=dot.gif",
            &b"GIF89a\x01\0\x01\0\0\0\0,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;"[..],
        )
        .await
        .unwrap();
    let request = json!({"text": "look", "key": "k", "attachments": [file["id"], image["id"]]});

    let chat = a.chat(&text(
        &a.call("submit", request.clone()).await["conversation"],
    ));

    let said = chat.messages().await.remove(0);
    assert_eq!(
        (said.text.as_str(), json!(said.attachments)),
        ("look", json!([file, image]))
    );
    assert!(
        chat.read().await.title.starts_with("look"),
        "{}",
        chat.read().await.title
    );
    assert_eq!(
        (&file["name"], &image["image"]),
        (&json!("my list.txt"), &json!(true))
    );
    assert!(
        a.last_context().contains("milk and honey") && a.last_context().contains("dot.gif"),
        "{}",
        a.last_context()
    );
    stoa.profile("b")
        .try_call("submit", request)
        .await
        .unwrap_err()
        .is(404, "not in this profile");
    assert_eq!(
        stoa.get(&format!("/p/b/uploads/{}", text(&file["id"])))
            .await
            .status(),
        404
    );
}

#[tokio::test]
async fn bad_requests_are_refused_with_their_cause() {
    let stoa = Stoa::start().await;
    for (name, request, status, words) in [
        (
            "submit",
            json!({"profile": "a", "text": " \n", "key": "k"}),
            400,
            "empty",
        ),
        (
            "submit",
            json!({"profile": "a", "text": "hi", "key": ""}),
            400,
            "key",
        ),
        ("submit", json!({"profile": "a", "text": "hi"}), 400, "key"),
        (
            "submit",
            json!({"profile": "a", "text": "x".repeat(5 << 20), "key": "k"}),
            413,
            "4 MB",
        ),
        (
            "submit",
            json!({"profile": "a", "text": "hi", "key": "k", "conversation": "none"}),
            404,
            "no conversation none",
        ),
        (
            "submit",
            json!({"profile": "nobody", "text": "hi", "key": "k"}),
            404,
            "no profile named nobody",
        ),
        (
            "list_conversations",
            json!({"profile": "../a"}),
            400,
            "not a profile name",
        ),
        ("list_conversations", json!({}), 400, "profile"),
        (
            "list_conversations",
            json!({"profile": "a", "cursor": "?"}),
            400,
            "cursor",
        ),
        ("no_such_function", json!({}), 404, "no function"),
    ] {
        stoa.try_call(name, request)
            .await
            .unwrap_err()
            .is(status, words);
    }
    stoa.post("/api/submit", "{")
        .await
        .unwrap_err()
        .is(400, "EOF");
    assert!(stoa.profile("a").listed().await.is_empty());
}

#[tokio::test]
async fn an_error_and_a_notice_carry_a_reason_that_does_not_depend_on_their_wording() {
    let stoa = Stoa::start().await;
    let request = stoa.http.post(stoa.url("/api/list_conversations"));
    let request = request
        .bearer_auth(TOKEN)
        .json(&json!({"profile": "nobody"}));
    let error: Value = request.send().await.unwrap().json().await.unwrap();
    assert_eq!(error["code"], "not_found");
    assert_eq!(error["reason"], "no_profile");
    assert_eq!(error["args"], json!({"name": "nobody"}));

    let chat = stoa.profile("a").send(&run("sleep 600")).await;
    chat.in_tool().await;
    chat.call("stop", json!({})).await;

    let notice = chat.messages().await.pop().unwrap();
    assert_eq!(notice.reason, "turn_stopped", "{notice:?}");
}

#[tokio::test]
async fn a_denied_or_stopped_command_is_not_called_failed() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let chat = a
        .send(&format!(
            "{}{}{}",
            run("rm -rf sub"),
            run("false"),
            run("touch began; sleep 600")
        ))
        .await;
    let halts = |messages: Vec<stoa_model::Message>| -> Vec<_> {
        let calls = messages.into_iter().filter_map(|message| message.tool);
        calls.map(|call| call.halt).collect()
    };

    chat.answer(&chat.ask().await, "deny").await.unwrap();
    a.until_file("began").await;
    let live = halts(chat.read().await.messages);
    chat.call("stop", json!({})).await;

    assert_eq!(live[..2], [Some(Halt::Denied), None]);
    assert_eq!(
        halts(chat.messages().await),
        [Some(Halt::Denied), None, Some(Halt::Stopped)]
    );
}
