//! What is running, and what has happened while nobody was looking.

use crate::harness::*;

fn sorted(mut texts: Vec<String>) -> Vec<String> {
    texts.sort();
    texts
}

fn lines(items: &Value) -> Vec<String> {
    let line = |item: &Value| {
        ["profile", "kind", "outcome"]
            .map(|field| text(&item[field]))
            .join(" ")
    };
    items.as_array().unwrap().iter().map(line).collect()
}

#[tokio::test]
async fn five_things_happen_with_no_tab_open_and_each_is_pushed_once_and_listed_after_a_restart() {
    let service = PushService::start().await;
    let stoa = Stoa::stopped()
        .await
        .with_env("STOA_PUSH_ORIGIN", &service.origin);
    let [default, a, b] = PROFILES.map(|name| stoa.profile(name));
    b.configure(json!({"approvals": {"timeout": 1}}));
    stoa.restart();
    let member = stoa.member("sam", &[("b", "read")]).await;
    stoa.call("subscribe_to_push", service.subscription("owner"))
        .await;
    member
        .call("subscribe_to_push", service.subscription("sam"))
        .await;

    let work = tool(
        "write_file",
        json!({"path": "new.txt", "content": "one\ntwo\n"}),
    );
    let finished = a
        .say(&format!(
            "Write it {work}[[say **Written**, in two lines.]]"
        ))
        .await;
    a.say("Break [[fail 400 No such model]]").await;
    b.say(&run("rm -rf sub")).await;
    b.call("save_caps", json!({"caps": {"goal": {"tokens": 1}}}))
        .await;
    b.send("/goal Count the stars").await;
    b.activity(2).await;
    let job = json!({"name": "Digest", "prompt": "[[say All quiet.]]", "schedule": "every 2h", "deliver": "push"});
    let job = default.call("save_job", json!({"job": job})).await;
    default
        .call("act_on_job", json!({"id": job, "action": "run"}))
        .await;
    service.received("owner", 6).await;
    stoa.restart();
    // Pushes go in order, so any that the restart repeats comes before this one.
    a.say("And one more").await;

    let all = json!({"profiles": PROFILES});
    let items = stoa.call("read_activity", all.clone()).await["items"].take();
    assert_eq!(
        lines(&items),
        [
            "a turn finished",
            "default job finished",
            "b goal paused",
            "b turn expired",
            "a turn failed",
            "a turn finished"
        ]
    );
    assert_eq!(each(&items, "title")[1..3], ["Digest", "Count the stars"]);
    assert_eq!(
        each(&items, "summary")[1..3],
        ["All quiet.", "Paused at the goal's cap of 1 tokens."]
    );
    assert_eq!(items[3]["command"], "rm -rf sub");
    assert!(text(&items[4]["summary"]).contains("No such model"));
    let first = &items[5];
    assert_eq!(
        (text(&first["conversation"]), text(&first["summary"])),
        (finished.id.clone(), "Written, in two lines.".to_owned())
    );
    assert_eq!(
        first["changes"],
        json!({"files": 1, "lines": {"added": 2, "removed": 0}, "knowledge": 0})
    );
    for index in [1, 2, 3, 5] {
        assert!(
            items[index]["spend"]["tokens"].as_u64() > Some(1000),
            "{}",
            items[index]
        );
    }
    let pushes = service.received("owner", 7).await;
    assert_eq!(
        sorted(each(&pushes, "title")),
        [
            "a: Turn failed",
            "a: Turn finished",
            "a: Turn finished",
            "b: Approval expired",
            "b: Goal paused",
            "b: Run this command?",
            "default: Job finished"
        ]
    );
    assert_eq!(pushes[0]["path"], format!("p/a/c/{}", finished.id));
    let key = stoa.call("read_push", json!({})).await["public_key"].take();
    assert_eq!([&pushes[0]["signer"], &pushes[6]["signer"]], [&key, &key]);

    assert_eq!(
        sorted(each(&service.received("sam", 2).await, "title")),
        ["b: Approval expired", "b: Goal paused"]
    );
    let member = Member {
        cookie: cookie_of(
            &stoa
                .form("/login", "name=sam&password=password-of-sam", &[])
                .await,
        ),
        stoa: &stoa,
    };
    member
        .try_call("read_activity", all)
        .await
        .unwrap_err()
        .is(404, "no profile named");
    let unread = json!({"profiles": ["b"], "unread": true});
    member
        .call(
            "mark_activity_read",
            json!({"profile": "b", "items": [items[2]["id"], items[0]["id"]]}),
        )
        .await;
    assert_eq!(
        lines(&member.call("read_activity", unread.clone()).await["items"]),
        ["b turn expired"]
    );
    assert_eq!(
        lines(&stoa.call("read_activity", unread).await["items"]).len(),
        2
    );
}

#[tokio::test]
async fn allow_and_retry_runs_that_command_once_and_no_other() {
    let stoa = Stoa::with(json!({"approvals": {"timeout": 1}})).await;
    let a = stoa.profile("a");
    let chat = a.say(&(run("rm -rf note.txt") + &run("rm -rf sub"))).await;
    let items = a.activity(2).await;
    assert_eq!(each(&items, "command"), ["rm -rf sub", "rm -rf note.txt"]);
    let request = json!({"item": items[0]["id"]});
    stoa.profile("b")
        .try_call("allow_and_retry", request.clone())
        .await
        .unwrap_err()
        .is(404, "expired approval");

    tokio::join!(
        a.call("allow_and_retry", request.clone()),
        a.call("allow_and_retry", request.clone())
    );

    let items = a.activity(3).await;
    assert_eq!(each(&items, "outcome"), ["finished", "expired", "expired"]);
    assert_eq!([&items[1]["retried"], &items[2]["retried"]], [true, false]);
    assert!(!a.workspace().join("sub").exists() && a.workspace().join("note.txt").exists());
    assert_eq!(chat.said().await.len(), 2);
    // The allowance is used up, and a third click grants no other.
    a.call("allow_and_retry", request).await;
    chat.say(&run("rm -rf sub")).await;
    assert_eq!(a.activity(4).await[0]["outcome"], "expired");

    // Two commands can look alike once Hermes has hidden their secrets.
    chat.say(&run("API_KEY=sk-0123456789abcdefghijklmn rm -rf note.txt"))
        .await;
    let masked = a.activity(5).await[0].take();
    assert!(!text(&masked["command"]).contains("0123456789abcdef"));
    a.call("allow_and_retry", json!({"item": masked["id"]}))
        .await;
    assert!(
        chat.said()
            .await
            .pop()
            .unwrap()
            .ends_with("try that command again.")
    );
}

#[tokio::test]
async fn running_work_shows_its_step_and_cost_and_is_listed_as_interrupted_when_its_worker_or_stoa_dies()
 {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let running = async || {
        stoa.call("list_running", json!({"profiles": PROFILES}))
            .await
    };
    let stopped = a.send(&run("sleep 600")).await;
    stopped.in_tool().await;
    stopped.call("stop", json!({})).await;
    stopped.idle().await;
    assert_eq!(running().await, json!([]));

    stopped.send(&run("sleep 601")).await;
    stopped
        .call(
            "start_task",
            json!({"text": format!("Wait {}", run("sleep 602"))}),
        )
        .await;
    let has_paid = |work: &Value| {
        work["spend"]["tokens"].as_u64() > Some(0) && text(&work["step"]).contains("sleep")
    };
    let work = until(running, |all| {
        all.as_array()
            .unwrap()
            .iter()
            .filter(|work| has_paid(work))
            .count()
            == 2
    })
    .await;
    assert_eq!(
        sorted(each(&work, "step")),
        ["terminal sleep 601", "terminal sleep 602"]
    );
    stoa.process(|process| process.kill_workers());

    assert_eq!(
        sorted(lines(&a.activity(2).await)),
        ["a task interrupted", "a turn interrupted"]
    );
    assert_eq!(running().await, json!([]));

    stopped
        .call(
            "start_task",
            json!({"text": format!("Again {}", run("sleep 603"))}),
        )
        .await;
    until(running, |all| {
        all.to_string().contains("terminal sleep 603")
    })
    .await;
    stoa.process(|process| process.kill());
    stoa.restart();
    let items = a.activity(3).await;
    assert_eq!(lines(&items)[0], "a task interrupted");
    assert!(text(&items[0]["title"]).starts_with("Again") && items[3].is_null());
}

#[tokio::test]
async fn work_that_a_shutdown_cuts_short_is_listed_as_interrupted_once() {
    let stoa = Stoa::stopped().await.with_env("STOA_DRAIN", "0").started();
    let a = stoa.profile("a");
    let delegate = json!({"goal": format!("Look {}", run("sleep 600")), "background": true});
    let chat = a.say(&tool("delegate_task", delegate)).await;
    chat.call("start_task", json!({"text": run("sleep 601")}))
        .await;
    a.send(&run("sleep 602")).await;
    let steps = async || {
        each(
            &stoa.call("list_running", json!({"profiles": ["a"]})).await,
            "step",
        )
    };
    until(steps, |steps| {
        steps
            .iter()
            .filter(|step| step.starts_with("terminal"))
            .count()
            == 3
    })
    .await;

    stoa.process(|process| signal(process.pid(), rustix::process::Signal::TERM));
    until(async || stoa.process(Process::ending), Option::is_some).await;
    stoa.restart();

    let items = a.activity(4).await;
    assert_eq!(
        sorted(lines(&items)),
        [
            "a task interrupted",
            "a task interrupted",
            "a turn finished",
            "a turn interrupted"
        ],
        "{items}"
    );
}

#[tokio::test]
async fn a_turn_of_another_program_is_listed_even_after_a_stop_and_a_copy_is_not() {
    let stoa = Stoa::stopped().await;
    let a = stoa.profile("a");
    let old = a.stored("old", &["from before", "Stoa was installed"]);
    stoa.restart();
    old.say("hello").await;
    old.call("branch", json!({})).await;
    a.stored("unanswered", &["still thinking"]);

    a.stored("first", &["what time is it", "Noon."]);
    a.activity(2).await;
    stoa.stop();
    a.stored("second", &["and now", "One."]);
    stoa.restart();

    let items = a.activity(3).await;
    assert_eq!(
        each(&items, "summary"),
        ["One.", "Noon.", "You said: hello"]
    );
    assert_eq!(
        (text(&items[0]["title"]), text(&items[0]["source"])),
        ("and now".to_owned(), "cli".to_owned())
    );
    old.call("delete_conversation", json!({})).await;
    a.hermes("db.delete_session('first')");
    assert_eq!(each(&a.activity(1).await, "summary"), ["One."]);
}
