//! Who is pushed what, and what a bad push service or subscription comes to.

use crate::harness::*;

async fn stoa_with_service() -> (Stoa, PushService) {
    let service = PushService::start().await;
    let stoa = Stoa::stopped()
        .await
        .with_env("STOA_PUSH_ORIGIN", &service.origin);
    (stoa.started(), service)
}

/// Waits until the server has taken all that the tab has sent.
async fn settle(tab: &mut Tab, chat: &Chat<'_>) {
    tab.watch("nobody", "none", 0).await;
    tab.refusal().await;
    tab.watch(chat.profile.name, &chat.id, 0).await;
    tab.events_until(|_| true).await;
}

#[tokio::test]
async fn each_person_is_pushed_only_what_they_want_may_know_and_cannot_see() {
    let (stoa, service) = stoa_with_service().await;
    let a = stoa.profile("a");
    let chat = a.say("hello").await;
    let hour = (std::time::UNIX_EPOCH.elapsed().unwrap().as_secs() / 3600 + 9) % 24;
    let now_in_tokyo = json!({"from": format!("{hour}:00"), "until": format!("{}:00", (hour + 2) % 24), "zone": "Asia/Tokyo"});
    let only_problems = json!([{"profile": "a", "topics": ["problems"]}]);
    let mut members = Vec::new();
    for (name, preferences) in [
        ("looking", json!({"shows_text": true})),
        ("private", json!({"shows_text": false})),
        (
            "choosy",
            json!({"shows_text": true, "profiles": only_problems}),
        ),
        (
            "asleep",
            json!({"shows_text": true, "quiet_hours": now_in_tokyo}),
        ),
        ("removed", json!({"shows_text": true})),
        ("away", json!({"shows_text": true})),
    ] {
        let member = stoa.member(name, &[("a", "chat")]).await;
        member
            .call("subscribe_to_push", service.subscription(name))
            .await;
        member
            .call("save_push_preferences", json!({"preferences": preferences}))
            .await;
        members.push(member);
    }
    a.call("set_grant", json!({"name": "removed", "access": null}))
        .await;
    stoa.form("/logout", "", &[("cookie", &members[5].cookie)])
        .await;
    let mut tab = members[0].tab().await;
    tab.send(json!({"in_front": true})).await;
    settle(&mut tab, &chat).await;

    chat.say("[[say Seen]]").await;
    service.received("private", 1).await;
    let unread = json!({"profiles": ["a"], "unread": true});
    assert_eq!(
        members[0].call("read_activity", unread).await["items"],
        json!([])
    );
    chat.send(&run("rm -rf sub")).await;
    let ask = chat.ask().await;
    service.received("private", 2).await;
    assert_eq!(service.received("looking", 0).await, json!([]));
    // Whoever leaves an approval unanswered is told of it after all.
    tab.send(json!({"in_front": false})).await;
    let shown = service.received("looking", 1).await[0].take();
    chat.call("stop", json!({})).await;
    chat.idle().await;
    chat.send(&run(&format!("rm -rf {}", "long/".repeat(20))))
        .await;
    let cut = service.received("looking", 2).await[1].take();
    chat.call("stop", json!({})).await;
    chat.idle().await;
    chat.say("[[fail 400 Broken]]").await;

    assert_eq!(
        (text(&shown["body"]), text(&shown["urgency"])),
        ("rm -rf sub".to_owned(), "high".to_owned())
    );
    assert_eq!(
        shown["approval"],
        json!({"profile": "a", "id": chat.id, "ask": ask.id, "choices": ["deny", "once"]})
    );
    assert_eq!(cut["approval"]["choices"], json!(["deny"]));
    let private = service.received("private", 4).await;
    assert_eq!(each(&private, "title"), ["Stoa"; 4]);
    assert_eq!(
        each(&private, "body"),
        [
            "Turn finished",
            "An approval is waiting",
            "An approval is waiting",
            "Turn failed"
        ]
    );
    assert_eq!(private[1]["approval"]["choices"], json!(["deny"]));
    assert_eq!(
        each(&service.received("choosy", 1).await, "title"),
        ["a: Turn failed"]
    );
    for name in ["asleep", "removed", "away"] {
        assert_eq!(service.received(name, 0).await, json!([]), "{name}");
    }
}

#[tokio::test]
async fn a_dead_subscription_is_dropped_a_stuck_service_holds_up_nothing_and_bad_input_is_refused()
{
    let (stoa, service) = stoa_with_service().await;
    let a = stoa.profile("a");
    for browser in ["stuck", "gone", "busy", "sound"] {
        stoa.call("subscribe_to_push", service.subscription(browser))
            .await;
    }

    a.say("one").await.say("two").await;

    service.received("sound", 2).await;
    service.received("busy", 3).await;
    let endpoints = async || stoa.call("read_push", json!({})).await["endpoints"].to_string();
    until(endpoints, |all| {
        !all.contains("gone") && all.contains("stuck")
    })
    .await;
    let endpoint = json!({"endpoint": format!("{}/sound", service.origin)});
    stoa.call("send_test_push", endpoint.clone()).await;
    assert_eq!(
        service.received("sound", 3).await[2]["body"],
        "Notifications work"
    );
    let member = stoa.member("sam", &[]).await;
    member
        .try_call("send_test_push", endpoint.clone())
        .await
        .unwrap_err()
        .is(404, "not on");
    member.call("unsubscribe_from_push", endpoint).await;
    assert!(endpoints().await.contains("sound"));

    let mut local = service.subscription("other");
    local["subscription"]["endpoint"] = json!(stoa.url("/health"));
    let mut keyless = service.subscription("other");
    keyless["subscription"]["keys"]["auth"] = json!("short");
    let quiet = |from: &str, zone: &str| json!({"preferences": {"shows_text": true, "quiet_hours": {"from": from, "until": "07:00", "zone": zone}}});
    for (name, request, words) in [
        ("subscribe_to_push", local, "public HTTPS"),
        ("subscribe_to_push", keyless, "keys are not valid"),
        (
            "save_push_preferences",
            quiet("25:00", ""),
            "25:00 is not a time",
        ),
        (
            "save_push_preferences",
            quiet("22:00", "Mars/Olympus"),
            "not a time zone",
        ),
    ] {
        stoa.try_call(name, request)
            .await
            .unwrap_err()
            .is(400, words);
    }

    // A new password signs every browser out.
    let stoa = stoa.with_env("STOA_PASSWORD", "a new password").started();
    assert_eq!(
        stoa.call("read_push", json!({})).await["endpoints"],
        json!([])
    );
}

#[tokio::test]
async fn a_push_and_its_buttons_are_in_the_language_of_each_person() {
    let (stoa, service) = stoa_with_service().await;
    let a = stoa.profile("a");
    let chat = a.say("hello").await;
    let member = stoa.member("greta", &[("a", "chat")]).await;
    member.call("set_language", json!({"language": "de"})).await;
    member
        .call("subscribe_to_push", service.subscription("german"))
        .await;
    stoa.call("subscribe_to_push", service.subscription("english"))
        .await;

    chat.send(&run("rm -rf sub")).await;

    let approval_in = async |browser: &str| {
        let newest = async || {
            let pushes = service.received(browser, 1).await;
            pushes.as_array().unwrap().last().unwrap().clone()
        };
        until(newest, |push| push["approval"].is_object()).await
    };
    let (german, english) = (approval_in("german").await, approval_in("english").await);
    assert_eq!([&german["lang"], &english["lang"]], ["de", "en"]);
    assert_eq!(
        english["labels"],
        json!({"deny": "Deny", "once": "Allow once"})
    );
    assert_eq!(german["body"], "rm -rf sub");
    for path in ["/title", "/labels/deny", "/failures/too_late"] {
        assert!(!text(german.pointer(path).unwrap()).is_empty(), "{path}");
        assert_ne!(german.pointer(path), english.pointer(path));
    }
}
