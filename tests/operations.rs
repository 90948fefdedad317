//! Title, branch, undo, edit, retry and delete. What was cut stays cut.

use crate::harness::*;

#[tokio::test]
async fn a_title_is_given_generated_or_changed() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let given = a.chat(&text(
        &a.call(
            "submit",
            json!({"text": "hello", "key": "k", "title": "Given"}),
        )
        .await["conversation"],
    ));
    let generated = a.say("one two three four five six seven eight").await;

    generated
        .until(|transcript| transcript.title == "one two three four five six seven")
        .await;
    assert_eq!(given.idle().await.title, "Given");
    assert_eq!(
        generated.call("rename", json!({"title": "  Mine  "})).await,
        "Mine"
    );
    given
        .try_call("rename", json!({"title": "Mine"}))
        .await
        .unwrap_err()
        .is(409, "already in use");
    given
        .try_call("rename", json!({"title": "x".repeat(101)}))
        .await
        .unwrap_err()
        .is(400, "100");

    stoa.restart();
    assert_eq!(
        a.column("SELECT title FROM sessions ORDER BY title"),
        ["Given", "Mine"]
    );
}

#[tokio::test]
async fn a_branch_keeps_tools_and_reasoning_up_to_its_message() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let chat = a
        .say(&format!(
            "first [[think Hmm]]{}[[say Kept]]",
            run("echo kept-output")
        ))
        .await;
    chat.say("left-behind").await;

    let branch = a.chat(&text(
        &chat
            .call("branch", json!({"message": chat.id_of("Kept").await}))
            .await["conversation"],
    ));
    branch.say("elsewhere").await;

    assert_eq!(
        branch.lines().await,
        [
            "> first",
            "",
            "(terminal Done)",
            "Kept",
            "> elsewhere",
            "You said: elsewhere"
        ]
    );
    assert_eq!(branch.messages().await[1].reasoning, "Hmm");
    assert!(a.last_context().contains("kept-output") && !a.last_context().contains("left-behind"));
    assert_eq!(branch.read().await.origin.unwrap().id.as_str(), chat.id);

    chat.say("onward").await;
    assert_eq!(
        (chat.said().await, a.listed().await),
        (
            ["first", "left-behind", "onward"]
                .map(String::from)
                .to_vec(),
            vec![chat.id, branch.id]
        )
    );
}

#[tokio::test]
async fn undo_edit_and_retry_stay_done_after_a_restart() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let chat = a.say("one").await;
    for words in ["cut-two", "cut-three", "cut-four"] {
        chat.say(words).await;
    }

    assert_eq!(chat.call("undo", json!({})).await, "cut-four");
    chat.call(
        "edit",
        json!({"message": chat.id_of("cut-two").await, "text": "edited"}),
    )
    .await;
    chat.idle().await;
    chat.call("retry", json!({})).await;
    chat.idle().await;
    stoa.restart();
    chat.say("last").await;

    assert_eq!(
        chat.lines().await,
        [
            "> one",
            "You said: one",
            "> edited",
            "You said: edited",
            "> last",
            "You said: last"
        ]
    );
    assert_eq!(
        (
            a.last_context().contains("cut-"),
            a.last_context().matches("edited").count()
        ),
        (false, 2)
    );
    assert!(a.found("cut-three").await.is_empty());
}

#[tokio::test]
async fn edits_after_rate_limits_leave_each_message_once_and_reset_nothing() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let chat = a.say("fine").await;
    chat.say("second [[fail 429 Slow down]]").await;
    chat.say("third [[fail 429 Slow down]]").await;

    let third = chat.id_of("third [[fail 429 Slow down]]").await;
    chat.call(
        "edit",
        json!({"message": third, "text": "edited [[fail 429 Slow down]]"}),
    )
    .await;
    chat.idle().await;
    stoa.restart();

    assert_eq!(
        chat.lines().await,
        [
            "> fine",
            "You said: fine",
            "> second",
            "(failure)",
            "> edited",
            "(failure)"
        ]
    );
    assert_eq!(chat.say("at last").await, "You said: at last");
    assert_eq!(
        (chat.said().await.len(), a.listed().await),
        (4, vec![chat.id])
    );
}

#[tokio::test]
async fn nothing_is_cut_or_deleted_during_a_turn() {
    let stoa = Stoa::start().await;
    let chat = stoa.profile("a").send("[[stream 5000 50]]").await;
    chat.shows("w1").await;

    for operation in ["undo", "retry", "compress", "delete_conversation"] {
        chat.try_call(operation, json!({}))
            .await
            .unwrap_err()
            .is(409, "still working");
    }
}

#[tokio::test]
async fn a_deleted_conversation_is_gone_and_its_branch_is_not() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let chat = a.say("hello").await;
    let branch = a.chat(&text(&chat.call("branch", json!({})).await["conversation"]));
    let mut tab = Tab::on(&chat).await;

    chat.call("delete_conversation", json!({})).await;

    tab.events_until(|event| *event == stoa_model::Event::Deleted)
        .await;
    chat.try_call("submit", json!({"text": "anyone?"}))
        .await
        .unwrap_err()
        .is(404, "no conversation");
    stoa.restart();
    assert_eq!(
        (a.column("SELECT id FROM sessions"), a.listed().await),
        (vec![branch.id.clone()], vec![branch.id.clone()])
    );
    assert_eq!(branch.said().await, ["hello"]);
}

#[tokio::test]
async fn status_has_the_stored_times_and_context_its_parts() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let chat = a.stored("old", &["hello", "hi"]);
    a.database()
        .execute_batch(
            "UPDATE sessions SET started_at = 1000; UPDATE messages SET timestamp = 2000 + id",
        )
        .unwrap();

    let context = chat.call("context", json!({})).await;
    let status = chat.call("status", json!({})).await;

    assert_eq!(
        (
            &status["created_at"],
            &status["updated_at"],
            &status["home"]
        ),
        (&json!(1000.0), &json!(2002.0), &json!(a.home()))
    );
    assert!(
        context["limit"] == 128_000
            && each(&context["parts"], "label").contains(&"Conversation".to_owned()),
        "{context}"
    );
    assert_eq!(
        each(&chat.call("history", json!({})).await["messages"], "text"),
        ["hello", "hi"]
    );
}

#[tokio::test]
async fn a_title_that_comes_late_does_not_bring_a_deleted_conversation_back() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let chat = a.say("plan a long trip [[slow-title]]").await;
    let has_asked = async || {
        a.script()
            .requests()
            .iter()
            .any(|request| !request.is_turn())
    };
    until(has_asked, |asked| *asked).await;

    chat.call("delete_conversation", json!({})).await;

    // Nothing happens that could be waited for.
    tokio::time::sleep(std::time::Duration::from_secs(4)).await;
    assert_eq!(a.listed().await, [""; 0]);
}
