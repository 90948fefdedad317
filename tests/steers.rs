//! A steer is part of the history, where the agent read it.

use std::fs;

use stoa_model::Role;

use crate::harness::*;

async fn steer(chat: &Chat<'_>, words: &str) {
    let request = json!({"text": words, "delivery": "steer"});
    chat.call("submit", request).await;
}

/// A finished turn that was steered during its tool call.
async fn steered(a: Profile<'_>) -> Chat<'_> {
    let wait = run("until [ -e go ]; do sleep 0.05; done");
    let chat = a.send(&format!("work {wait}[[say Steered]]")).await;
    chat.in_tool().await;
    steer(&chat, "mind the gap").await;
    fs::write(a.workspace().join("go"), "").unwrap();
    chat.idle().await;
    chat
}

#[tokio::test]
async fn a_steer_outlasts_a_restart_and_is_in_searches_exports_and_branches() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let chat = steered(a).await;
    let turn = ["> work", "(terminal Done)", "> mind the gap", "Steered"];

    stoa.restart();

    assert_eq!(chat.lines().await, turn);
    assert_eq!(a.found("gap").await, [chat.id.as_str()]);
    for format in ["md", "html", "json"] {
        let path = format!("/p/a/c/{}/export?format={format}", chat.id);
        let export = stoa.get(&path).await.text().await.unwrap();
        assert!(export.contains("mind the gap"), "{format}");
    }
    let branch = a.chat(&text(&chat.call("branch", json!({})).await["conversation"]));
    assert_eq!(branch.lines().await, turn);
    for chat in [chat, branch] {
        chat.say("next").await;
        assert_eq!(a.last_context().matches("mind the gap").count(), 1);
    }
}

#[tokio::test]
async fn answer_again_and_undo_keep_the_turns_steer() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let chat = steered(a).await;

    chat.call("retry", json!({})).await;

    let said = chat.messages().await.remove(0).text;
    assert!(said.starts_with("work") && said.ends_with("]]\n\nmind the gap"));
    assert_eq!(a.last_context().matches("mind the gap").count(), 1);

    fs::remove_file(a.workspace().join("go")).unwrap();
    let chat = steered(a).await;
    chat.say("later").await;
    assert_eq!(chat.call("undo", json!({"turns": 2})).await, said);
    assert!(chat.messages().await.is_empty());
}

#[tokio::test]
async fn a_steer_that_is_given_before_a_tool_call_does_not_move_when_the_turn_ends() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let wait = run("until [ -e go ]; do sleep 0.05; done");
    let script = format!("work [[stream 100 50]]{wait}[[say Steered]]");
    let chat = a.send(&script).await;
    chat.shows("w1").await;

    steer(&chat, "mind the gap").await;

    let order = [Role::User, Role::Assistant, Role::Tool, Role::User];
    let is_in_order = |messages: &[stoa_model::Message]| {
        let roles = messages.iter().map(|message| message.role);
        roles.take(order.len()).eq(order)
    };
    chat.until(|live| is_in_order(&live.messages)).await;
    fs::write(a.workspace().join("go"), "").unwrap();
    assert!(is_in_order(&chat.messages().await));
}
