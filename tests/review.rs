//! What each turn changed.

use std::fs;

use stoa_model::{ChangeCard, Role};

use crate::harness::*;

/// Sends a message, waits for its turn, and returns the message's id.
pub async fn turn(chat: &Chat<'_>, words: &str) -> i64 {
    chat.send(words).await;
    let messages = chat.idle().await.messages;
    let own = messages.iter().rfind(|message| message.role == Role::User);
    own.unwrap().id.0
}

pub fn write(path: &str, content: &str) -> String {
    tool("write_file", json!({"path": path, "content": content}))
}

pub fn remember(content: &str) -> String {
    tool(
        "memory",
        json!({"action": "add", "target": "memory", "content": content}),
    )
}

pub fn learn(name: &str) -> String {
    let content = format!("---\nname: {name}\ndescription: About {name}\n---\nBody");
    tool(
        "skill_manage",
        json!({"action": "create", "name": name, "content": content}),
    )
}

/// Each file of a list as `status path +added -removed`.
pub fn lines(files: &Value) -> Vec<String> {
    let line = |file: &Value| {
        let [status, path] = ["status", "path"].map(|field| text(&file[field]));
        format!("{status} {path} +{} -{}", file["added"], file["removed"])
    };
    files.as_array().unwrap().iter().map(line).collect()
}

async fn changes(chat: &Chat<'_>, message: i64) -> Value {
    chat.call("read_changes", json!({"message": message})).await
}

async fn cards(chat: &Chat<'_>) -> Vec<ChangeCard> {
    let messages = chat.messages().await.into_iter();
    messages
        .filter_map(|message| Some(*message.changes?))
        .collect()
}

#[tokio::test]
async fn each_turn_lists_its_own_changes_with_no_repository() {
    let stoa = Stoa::with(json!({"approvals": {"mode": "off"}})).await;
    let a = stoa.profile("a");
    let put = |path: &str, text: &str| fs::write(a.workspace().join(path), text).unwrap();
    put("main.py", "a = 1\nb = 2\n");
    put("old.txt", "one\ntwo\n");
    put(".gitignore", "*.log\n");
    put("was-ignored.log", "kept\n");
    put("soon-ignored.txt", "kept\n");
    let chat = a.say("hello").await;

    let shell = "sed -i s/2/3/ main.py; rm old.txt; echo x > 'sub/é ü.txt'; printf '\\0' > blob; echo y > new.log";
    let work = [
        write("new.md", "# New\n"),
        write("tool.log", "x"),
        run(shell),
        remember("Likes tea."),
        learn("brew"),
    ];
    let first = turn(&chat, &work.concat()).await;
    put("by-hand.txt", "mine\n");
    let second = turn(
        &chat,
        &run("echo c = 4 >> main.py; echo 'soon-*' > .gitignore"),
    )
    .await;
    let third = turn(&chat, "no tools").await;

    let read = changes(&chat, first).await;
    let expected = [
        "added blob +0 -0",
        "modified main.py +1 -1",
        "added new.md +1 -0",
        "deleted old.txt +0 -2",
        "added sub/é ü.txt +1 -0",
    ];
    assert_eq!(lines(&read["files"]), expected);
    assert_eq!(each(&read["memory"], "path"), ["MEMORY.md"]);
    assert_eq!(each(&read["skills"], "path"), ["brew/SKILL.md"]);
    assert_eq!(read["gaps"][0]["args"]["paths"], "tool.log");
    // Neither the file that is now ignored, nor those that no longer are, has changed.
    let expected = ["modified .gitignore +1 -1", "modified main.py +1 -0"];
    assert_eq!(lines(&changes(&chat, second).await["files"]), expected);
    assert_eq!(changes(&chat, third).await["files"], json!([]));
    let whole = chat.call("read_changes", json!({})).await;
    assert!(lines(&whole["files"]).contains(&"modified main.py +2 -1".to_owned()));
    let patch = chat
        .call("read_patch", json!({"message": first, "path": "main.py"}))
        .await;
    assert_eq!(each(&patch["lines"], "text"), ["a = 1", "b = 2", "b = 3"]);
    let unlisted = chat
        .try_call("read_patch", json!({"path": "by-hand.txt"}))
        .await;
    unlisted.unwrap_err().is(404, "by-hand.txt");
    let unknown = chat
        .try_call("read_changes", json!({"message": 9999}))
        .await;
    assert_eq!(unknown.unwrap_err().status, 404);

    // A turn whose tools name their files is not charged with a hand edit.
    let edit = tool(
        "patch",
        json!({"path": "new.md", "old_string": "New", "new_string": "Old"}),
    );
    chat.send(&(edit + &stoa.hermes.clarify("More?", &[])))
        .await;
    let ask = chat.ask().await;
    put("main.py", "by hand\n");
    chat.answer(&ask, "No").await.unwrap();
    chat.idle().await;

    stoa.restart();
    let [one, two, patched] = cards(&chat).await.try_into().unwrap();
    assert_eq!(lines(&json!(patched.files)), ["modified new.md +1 -1"]);
    assert_eq!(
        (
            one.message.0,
            one.file_count,
            one.lines.added,
            one.lines.removed
        ),
        (first, 5, 3, 3)
    );
    assert_eq!(
        (one.memory, one.skills),
        (vec!["MEMORY.md".to_owned()], vec!["brew".to_owned()])
    );
    assert_eq!(
        (two.message.0, two.file_count, two.memory.len()),
        (second, 2, 0)
    );
    assert!(!a.workspace().join(".git").exists());

    chat.call("delete_conversation", json!({})).await;
    let kept = files_under(&stoa.path("data/snapshots/a/objects"));
    assert!(!kept.values().any(|bytes| bytes == b"one\ntwo\n"));
    assert!(kept.values().any(|bytes| bytes == b"mine\n"));
}

#[tokio::test]
async fn review_says_where_it_is_off_and_shows_a_member_only_the_workspace() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let chat = a.say("hello").await;
    let work_in = async |folder: &std::path::Path| {
        fs::create_dir_all(folder).unwrap();
        chat.call("set_cwd", json!({"path": folder})).await;
        let message = turn(&chat, &(write("made.txt", "x") + &remember(&new_key()))).await;
        (message, changes(&chat, message).await)
    };

    let large = a.workspace().join("large");
    fs::create_dir(&large).unwrap();
    for number in 0..30 {
        let file = fs::File::create(large.join(number.to_string())).unwrap();
        file.set_len(9 << 20).unwrap();
    }
    let (_, read) = work_in(&large).await;
    assert_eq!(read["gaps"][0]["reason"], "review_off_too_large");
    assert_eq!(each(&read["memory"], "path"), ["MEMORY.md"]);
    assert!(
        cards(&chat).await[0]
            .off
            .as_ref()
            .unwrap()
            .contains("256 MB")
    );

    let (message, read) = work_in(&stoa.path("elsewhere")).await;
    assert_eq!(lines(&read["files"]), ["added made.txt +1 -0"]);
    let member = stoa.member("member", &[("a", "chat")]).await;
    let request =
        json!({"profile": "a", "id": chat.id, "message": message, "path": "made.txt", "key": "k"});
    let read = member.call("read_changes", request.clone()).await;
    assert_eq!(
        (&read["files"], &read["gaps"][0]["reason"]),
        (&json!([]), &json!("files_hidden"))
    );
    assert_eq!(cards(&chat).await[1].files, []);
    let patch = member.try_call("read_patch", request.clone()).await;
    assert_eq!(patch.unwrap_err().status, 404);
    // The memory is a manager's to change.
    assert_eq!(
        member
            .try_call("rewind", request.clone())
            .await
            .unwrap_err()
            .status,
        403
    );
    let mut request = request;
    request["parts"] = json!(["conversation", "files"]);
    member.call("rewind", request).await;
    assert!(stoa.path("elsewhere/made.txt").exists());
}
