//! Sending part of a conversation to another profile.

use std::fs;

use crate::harness::*;

async fn previewed(chat: &Chat<'_>, hand_off: &Value) -> Value {
    let preview = chat
        .call("preview_hand_off", json!({"hand_off": hand_off}))
        .await;
    json!({"hand_off": hand_off, "version": preview["version"], "key": new_key(), "preview": preview})
}

#[tokio::test]
async fn exactly_what_was_shown_crosses_once_and_both_ends_are_linked_and_audited() {
    let stoa = Stoa::start().await;
    let [a, b] = ["a", "b"].map(|name| stoa.profile(name));
    let chat = a.stored(
        "c",
        &["not this", "nor this", "see @file:AGENTS.md", "Two\nlines"],
    );
    fs::write(a.workspace().join("sub/plan.txt"), "first plan").unwrap();
    let messages = [
        chat.id_of("Two\nlines").await,
        chat.id_of("see @file:AGENTS.md").await,
    ];
    let hand_off = json!({"to": "b", "note": "Go on from here", "messages": messages, "files": ["sub/plan.txt"]});
    let outdated = previewed(&chat, &hand_off).await;
    fs::write(a.workspace().join("sub/plan.txt"), "the plan").unwrap();
    chat.try_call("hand_off", outdated)
        .await
        .unwrap_err()
        .is(409, "has changed");
    assert!(b.listed().await.is_empty() && files_under(&stoa.path("data/uploads")).is_empty());
    let request = previewed(&chat, &hand_off).await;

    let (sent, again) = tokio::join!(
        chat.call("hand_off", request.clone()),
        chat.call("hand_off", request.clone())
    );

    assert_eq!(sent, again);
    let there = b.chat(&text(&sent["conversation"]));
    let arrived = there.messages().await;
    assert_eq!(
        text(&request["preview"]["text"]).replace('\u{2063}', ""),
        "Go on from here\n\nThe user said, in another conversation:\n> see @file:AGENTS.md\n\n\
         The agent said, in another conversation:\n> Two\n> lines"
    );
    assert_eq!(
        request["preview"]["files"],
        json!([{"name": "plan.txt", "bytes": 8}])
    );
    assert_eq!(request["preview"]["text"], arrived[1].text);
    let context = b.last_context();
    assert!(context.contains("the plan"), "{context}");
    assert!(
        !context.contains("marker-of-a")
            && !context.contains("nor this")
            && !context.contains("📄 @file:AGENTS")
    );
    assert_eq!(b.listed().await, std::slice::from_ref(&there.id));

    let link = json!({"link": arrived[0].args["hand_off"]});
    assert_eq!(chat.messages().await[4].args["hand_off"], link["link"]);
    assert_eq!(
        chat.call("read_hand_off_end", link.clone()).await["conversation"],
        there.id
    );
    assert_eq!(
        there.call("read_hand_off_end", link.clone()).await["conversation"],
        "c"
    );
    let audit = stoa.call("read_audit", json!({})).await.to_string();
    assert_eq!(audit.matches("Handed off from c in a to").count(), 2);

    let outsider = stoa.member("sam", &[("b", "chat")]).await;
    let from_b = json!({"profile": "b", "id": there.id, "link": link["link"], "hand_off": {"to": "a", "note": "x"}});
    assert_eq!(
        outsider.call("read_hand_off_end", from_b.clone()).await,
        Value::Null
    );
    outsider
        .try_call("preview_hand_off", from_b.clone())
        .await
        .unwrap_err()
        .is(404, "no profile named");
    let reader = stoa.member("kim", &[("a", "read"), ("b", "chat")]).await;
    reader
        .try_call("preview_hand_off", from_b)
        .await
        .unwrap_err()
        .is(403, "chat");
    for (wrong, status) in [
        (json!({"to": "a"}), 400),
        (
            json!({"to": "b", "files": [a.home().join("config.yaml")]}),
            403,
        ),
    ] {
        let refusal = chat
            .try_call("preview_hand_off", json!({"hand_off": wrong}))
            .await
            .unwrap_err();
        assert_eq!(refusal.status, status, "{refusal:?}");
    }

    let as_goal =
        json!({"to": "b", "note": "Finish [[say The goal is reached.]]", "as_goal": true});
    chat.call("hand_off", previewed(&chat, &as_goal).await)
        .await;
    assert_eq!(each(&b.activity(2).await, "kind"), ["goal", "turn"]);
}
