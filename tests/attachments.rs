//! What is attached to a message reaches the agent, and is never dropped unasked.

use std::fs;

use stoa_model::Event;

use crate::harness::*;

const GIF: &[u8] = b"GIF89a\x01\0\x01\0\0\0\0,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";

async fn upload(stoa: &Stoa, name: &str, bytes: impl Into<reqwest::Body>) -> Value {
    let path = format!("/p/a/uploads?name={name}");
    stoa.post(&path, bytes).await.unwrap()
}

async fn file_and_image(stoa: &Stoa) -> Value {
    let file = upload(stoa, "list.txt", "milk and honey").await;
    json!([file, upload(stoa, "dot.gif", GIF).await])
}

async fn send_with(chat: &Chat<'_>, words: &str, attached: &Value) -> Value {
    let request = json!({"text": words, "attachments": each(attached, "id")});
    chat.call("submit", request).await
}

#[tokio::test]
async fn an_undo_a_command_and_a_withdrawal_give_the_attachments_back() {
    let stoa = Stoa::start().await;
    let chat = stoa.profile("a").stored("c", &["hello", "hi"]);
    let attached = file_and_image(&stoa).await;
    let whole = json!({"text": "look", "attachments": attached});

    send_with(&chat, "look", &attached).await;
    chat.idle().await;
    assert_eq!(chat.call("take_back_turns", json!({})).await, whole);

    let sent = send_with(&chat, "/queue look", &attached).await;
    assert_eq!(sent["attachments"], Value::Null);
    chat.idle().await;
    let undone = chat.send("/undo").await;
    assert_eq!(undone["draft"], "look");
    assert_eq!(undone["attachments"], attached);

    for command in ["/status", "/no-such-command", "/new"] {
        let reply = send_with(&chat, command, &attached).await;
        assert_eq!(reply["attachments"], attached, "{command}");
    }

    chat.send("[[sleep 600000]]").await;
    let queued = json!({"text": "look", "key": "q", "attachments": each(&attached, "id")});
    chat.call("submit", queued).await;
    let queue = chat.read().await.activity.queue;
    assert_eq!(json!(queue[0].attachments), attached);
    assert_eq!(
        chat.call("take_back_queued", json!({"key": "q"})).await,
        whole
    );
}

#[tokio::test]
async fn an_overflow_hands_the_attachments_to_the_clean_conversation() {
    let stoa = Stoa::with(json!({"compression": {"enabled": true}})).await;
    let a = stoa.profile("a");
    let old = a.stored("old", &["long ago", "hi"]);
    let attached = json!([upload(&stoa, "list.txt", "milk").await]);
    let mut tab = Tab::on(&old).await;

    send_with(&old, "too much [[overflow]]", &attached).await;

    let is_reset = |event: &Event| matches!(event, Event::Reset { .. });
    let (_, reset) = tab.events_until(is_reset).await.pop().unwrap();
    let reset = &json!(reset)["reset"];
    assert_eq!(reset["attachments"], attached);
    let new = a.chat(&text(&reset["next"]));
    assert_eq!(json!(new.messages().await[0].attachments), attached);
    old.call("delete_conversation", json!({})).await;
    send_with(&new, "fresh", &attached).await;
    new.idle().await;
    assert!(a.last_context().contains("milk"));
}

#[tokio::test]
async fn a_branch_keeps_images_and_files_until_the_last_that_has_them_is_deleted() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let chat = a.stored("c", &["hello", "hi"]);
    let attached = file_and_image(&stoa).await;
    let image = format!("/p/a/uploads/{}", text(&attached[1]["id"]));
    send_with(&chat, "look", &attached).await;
    chat.idle().await;

    let branch = a.chat(&text(&chat.call("branch", json!({})).await["conversation"]));
    chat.call("delete_conversation", json!({})).await;

    let said = branch.messages().await.remove(2);
    assert_eq!(said.text, "look");
    assert_eq!(json!(said.attachments), attached);
    assert_eq!(stoa.get(&image).await.status(), 200);
    branch.call("retry", json!({})).await;
    assert_eq!(json!(branch.messages().await[2].attachments), attached);
    assert_eq!(a.last_context().matches("milk and honey").count(), 1);
    branch.call("delete_conversation", json!({})).await;
    assert_eq!(stoa.get(&image).await.status(), 404);
}

#[tokio::test]
async fn files_that_do_not_fit_the_prompt_go_by_their_paths() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let chat = a.stored("c", &["hello", "hi"]);
    let attached = json!([
        upload(&stoa, "huge.csv", "huge,row,1\n".repeat(27_000)).await,
        upload(&stoa, "fits.csv", "fits,row,2\n".repeat(9_000)).await,
        upload(&stoa, "more.csv", "more,row,3\n".repeat(18_000)).await,
        upload(&stoa, "latin.txt", &b"caf\xe9"[..]).await,
    ]);

    send_with(&chat, "sum [[say Summed]]", &attached).await;
    chat.idle().await;
    chat.call("retry", json!({})).await;

    assert_eq!(chat.lines().await[2..], ["> sum", "Summed"]);
    assert_eq!(chat.messages().await[2].text, "sum [[say Summed]]");
    let context = a.last_context();
    let is_included = ["huge,row", "fits,row", "more,row"].map(|row| context.contains(row));
    assert_eq!(is_included, [false, true, false]);
    let paths = context.split("Read it with your tools: ").skip(1);
    let size = |rest: &str| fs::read(rest.split(']').next().unwrap()).unwrap().len();
    assert_eq!(paths.map(size).collect::<Vec<_>>(), [297_000, 198_000, 4]);

    fs::write(a.workspace().join("big.csv"), "big,row,4\n".repeat(40_000)).unwrap();
    chat.send("@file:big.csv").await;
    assert!(chat.lines().await[5].starts_with("You said"));
}

#[tokio::test]
async fn a_completed_path_is_quoted_and_a_warning_about_one_is_shown() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    fs::create_dir_all(a.workspace().join("my docs/old ones")).unwrap();
    fs::write(a.workspace().join("budget 2026.txt"), "forty-two").unwrap();
    let complete =
        async |text: &str| each(&a.call("complete", json!({"text": text})).await, "text");

    for typed in ["see @file:budg", "see @file:`budget 2"] {
        assert_eq!(complete(typed).await, ["@file:`budget 2026.txt`"]);
    }
    assert_eq!(
        complete("@folder:`my docs/`").await,
        ["@folder:`my docs/old ones/`"]
    );
    assert!(complete("@file:`budget 2026.txt` and").await.is_empty());

    let typed = "see @file:`budget 2026.txt` and @file:gone.txt";
    let said = a.say(typed).await.messages().await.remove(0);
    assert!(a.last_context().contains("forty-two"));
    assert_eq!(said.text, typed);
    assert_eq!(said.warnings, ["@file:gone.txt: file not found"]);
}
