//! What a page fetches beside the transcript: the agent's pictures and sounds, and the outline.

use std::{fs, os::unix::fs::symlink};

use crate::harness::*;

#[tokio::test]
async fn media_comes_from_the_profiles_own_folders_and_nowhere_else() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let b = stoa.profile("b");
    let own = [
        a.workspace().join("chart.png"),
        a.home().join("cache/audio/speech.mp3"),
    ];
    let others = [
        b.workspace().join("chart.png"),
        b.home().join("cache/audio/speech.mp3"),
        a.home().join("secret.png"),
    ];
    for file in own.iter().chain(&others) {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, "0123456789").unwrap();
    }
    let links = [
        a.workspace().join("link.png"),
        a.home().join("cache/audio/link.mp3"),
    ];
    links
        .iter()
        .for_each(|link| symlink(a.home().join(".env"), link).unwrap());
    let address = |file: &std::path::PathBuf| format!("/p/a/media?path={}", file.display());

    for file in &own {
        let part = stoa
            .http
            .get(stoa.url(&address(file)))
            .bearer_auth(TOKEN)
            .header("range", "bytes=2-4")
            .send()
            .await
            .unwrap();
        assert_eq!(
            (part.status().as_u16(), part.text().await.unwrap().as_str()),
            (206, "234")
        );
    }
    let unfit = [
        a.workspace().join("note.txt"),
        a.home().join("cache/audio/../../secret.png"),
    ];
    for file in others.iter().chain(&links).chain(&unfit) {
        assert_eq!(stoa.get(&address(file)).await.status(), 404, "{file:?}");
    }
}

#[tokio::test]
async fn the_outline_and_find_reach_past_the_newest_page() {
    let stoa = Stoa::start().await;
    let chat = stoa.profile("a").stored(
        "c",
        &[
            &["The first", "An İstanbul Needle"][..],
            &["more", "yes"].repeat(100),
        ]
        .concat(),
    );
    let found = async |query: &str| {
        each(
            &chat.call("outline", json!({"query": query})).await,
            "words",
        )
    };

    assert_eq!(
        found("").await,
        [&["The first"][..], &["more"; 100]].concat()
    );
    assert_eq!(found("needle").await, ["An İstanbul Needle"]);
}

#[tokio::test]
async fn words_that_look_like_hermes_own_are_shown_and_undone_as_typed() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let chat = a.stored("c", &["hello", "hi"]);

    for typed in [
        "[System: Ubuntu 22.04] My build fails. Here is the log",
        "[System: Ubuntu 22.04]",
        "[System note: The disk is full]\n\nWhat now?",
        "[CONTEXT COMPACTION] What does this mean?\nIt is in my log.",
        "[IMPORTANT: Background process 7 died] Why?",
        "[Your active task list was preserved, it says",
        "One\n\n--- Attached Context ---\n\nTwo @file:note.txt",
        "One\n\n--- Attached Context ---\n\n📄 pasted from a log",
    ] {
        chat.say(typed).await;
        chat.call("retry", json!({})).await;

        let messages = chat.messages().await;
        assert_eq!(messages.len(), 4, "{messages:?}");
        assert_eq!(messages[2].role, stoa_model::Role::User, "{typed}");
        assert_eq!(messages[2].text, typed);
        assert_eq!(chat.call("undo", json!({})).await, typed);
    }
}

#[tokio::test]
async fn a_long_tool_call_is_cut_on_the_page_whole_on_request_and_gone_after_an_undo() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let chat = a.stored("c", &["hello", "hi", "build"]);
    a.hermes(
        "arguments = json.dumps({'command': 'x' * 50000})\n\
         call = {'id': 'c1', 'function': {'name': 'terminal', 'arguments': arguments}}\n\
         db.append_message('c', 'assistant', '', tool_calls=[call])\n\
         result = json.dumps({'output': 'é' * 100000 + 'needle', 'exit_code': 2})\n\
         db.append_message('c', 'tool', result, tool_call_id='c1')",
    );

    let first = chat.messages().await.remove(3);
    let whole = chat
        .call("read_message", json!({"message": first.id}))
        .await;

    assert_eq!(chat.messages().await[3], first);
    assert_eq!(first.text, "é".repeat(2000));
    let call = first.tool.unwrap();
    assert_eq!(call.input, "x".repeat(4000));
    assert_eq!(call.state, stoa_model::ToolState::Failed);
    assert_eq!(call.cut_from, Some(text(&whole["text"]).len()));
    assert!(text(&whole["text"]).ends_with("needle\nExit code 2"));
    let found = chat.call("outline", json!({"query": "needle"})).await;
    assert_eq!(found[0]["message"], json!(first.id));

    chat.call("undo", json!({})).await;
    assert_eq!(chat.lines().await, ["> hello", "hi"]);
}
