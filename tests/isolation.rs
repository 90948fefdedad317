//! Nothing crosses profiles.

use futures::{FutureExt, future::LocalBoxFuture};

use crate::harness::*;

type Operation = for<'a> fn(&'a Chat<'a>) -> LocalBoxFuture<'a, Value>;

macro_rules! operations {
    ($chat:ident; $($name:literal => $act:expr,)*) => {
        [$(($name, (|$chat| async move { json!($act) }.boxed_local()) as Operation)),*]
    };
}

async fn last_said(chat: &Chat<'_>) -> i64 {
    chat.messages()
        .await
        .iter()
        .rfind(|message| message.editable)
        .unwrap()
        .id
        .0
}

async fn task_through(chat: &Chat<'_>) -> Value {
    let words = format!("{}[[say task-over]]", remember(chat.profile));
    let id = text(&chat.call("start_task", json!({"text": words})).await);
    json!(
        chat.until(|transcript| transcript
            .activity
            .tasks
            .iter()
            .any(|task| task.id == id && !task.running))
            .await
    )
}

async fn subagent_through(chat: &Chat<'_>) -> Value {
    chat.send(&tool(
        "delegate_task",
        json!({"goal": run("cat note.txt"), "background": true}),
    ))
    .await;
    json!(
        chat.until(|now| !now.running
            && now
                .messages
                .last()
                .is_some_and(|last| last.text.contains("has reported back")))
            .await
    )
}

async fn rewind_through(chat: &Chat<'_>) -> Value {
    let work = run("cat note.txt >> rewound.txt") + &remember(chat.profile);
    let message = crate::review::turn(chat, &work).await;
    let request = json!({"message": message, "to": {"message": message}, "path": "rewound.txt"});
    let mut replies = Vec::new();
    for name in ["read_changes", "read_patch", "preview_rewind", "rewind"] {
        replies.push(chat.call(name, request.clone()).await);
    }
    let undo = json!({"rewind": replies[3]["rewind"]});
    json!((replies, chat.call("undo_rewind", undo).await))
}

async fn commit_through(chat: &Chat<'_>) -> Value {
    let workspace = chat.profile.workspace();
    for arguments in [
        "init -q",
        "config user.name Test",
        "config user.email test@localhost",
    ] {
        let mut git = std::process::Command::new("git");
        git.args(arguments.split(' ')).current_dir(&workspace);
        assert!(git.status().unwrap().success());
    }
    std::fs::write(
        workspace.join("committed.txt"),
        chat.profile.marker() + &new_key(),
    )
    .unwrap();
    chat.call("stage_files", json!({})).await;
    let staged = chat.call("read_uncommitted", json!({})).await;
    let commit = json!({"message": chat.profile.marker(), "version": staged["version"]});
    json!((chat.call("commit_changes", commit).await, staged))
}

async fn worktree_through(chat: &Chat<'_>) -> Value {
    commit_through(chat).await;
    let request = json!({"text": chat.profile.marker(), "key": new_key(), "worktree": true});
    let started = chat.profile.call("submit", request).await;
    json!(
        chat.profile
            .chat(&text(&started["conversation"]))
            .idle()
            .await
    )
}

async fn process_through(chat: &Chat<'_>) -> Value {
    let call = json!({"command": "cat note.txt; sleep 600", "background": true});
    chat.say(&tool("terminal", call)).await;
    let listed = chat.call("list_processes", json!({})).await;
    let mut processes = listed.as_array().unwrap().iter();
    let running = processes
        .find(|process| process["running"] == true)
        .unwrap();
    chat.call("stop_process", json!({"process": running["id"]}))
        .await;
    listed
}

async fn goal_through(chat: &Chat<'_>) -> Value {
    let goal = format!("{} [[say The goal is reached.]]", chat.profile.marker());
    chat.call("start_goal", json!({"text": goal})).await;
    let read = async || chat.call("read_goal", json!({})).await;
    until(read, |goal| goal["status"] == "done").await
}

fn remember(profile: Profile) -> String {
    tool(
        "memory",
        json!({
            "action": "add",
            "target": "user",
            "content": format!("{} {}", profile.marker(), fastrand::u16(..)),
        }),
    )
}

/// Every operation on a conversation. A new one adds a row. Each leaves the conversation with
/// something said in it.
fn operations() -> impl Iterator<Item = (&'static str, Operation)> {
    let rows = operations! { chat;
        "say" => chat.say(&chat.profile.marker()).await,
        "write a file" => chat.use_tool(&run("cat note.txt | tee copy.txt")).await,
        "cd" => chat.use_tool(&run("cd .; pwd")).await,
        "save a memory" => chat.use_tool(&remember(chat.profile)).await,
        "write a skill" => chat.use_tool(&tool("skill_manage", json!({
            "action": "create",
            "name": "own",
            "content": format!("---\nname: own\ndescription: {}\n---\nBody", chat.profile.marker()),
        }))).await,
        "create with a title" => chat.profile.call("create_conversation", json!({
            "title": chat.profile.marker() + &new_key(),
        })).await,
        "generate a title" => chat.profile.say(&format!("{} {}", chat.profile.marker(), new_key())).await.read().await,
        "rename" => chat.call("rename", json!({"title": chat.profile.marker() + &new_key()})).await,
        "branch" => chat.call("branch", json!({"message": last_said(chat).await})).await,
        "undo" => (chat.say("to be undone").await, chat.call("undo", json!({})).await),
        "edit" => (chat.say("to be edited").await, chat.call("edit", json!({
            "message": last_said(chat).await,
            "text": chat.profile.marker(),
        })).await),
        "retry" => (chat.say("to be retried").await, chat.call("retry", json!({})).await),
        "review, rewind and undo that" => rewind_through(chat).await,
        "commit" => commit_through(chat).await,
        "start in a worktree" => worktree_through(chat).await,
        "list projects" => (chat.call("list_projects", json!({})).await, chat.call("list_subfolders", json!({"path": "."})).await),
        "terminal" => (
            chat.call("open_terminal", json!({})).await,
            chat.call("read_terminal", json!({})).await,
            chat.call("close_terminal", json!({})).await,
        ),
        "background process" => process_through(chat).await,
        "stop" => (chat.send("[[stream 20 50]]").await, chat.call("stop", json!({})).await),
        "history" => chat.call("history", json!({})).await,
        "status" => chat.call("status", json!({})).await,
        "context" => chat.call("context", json!({})).await,
        "background task" => task_through(chat).await,
        "subagent" => subagent_through(chat).await,
        "list tasks" => chat.call("list_tasks", json!({})).await,
        "goal" => goal_through(chat).await,
        "caps" => (
            chat.call("save_caps", json!({"caps": {"day": {"tokens": 1_000_000_000}}})).await,
            chat.call("read_caps", json!({})).await,
        ),
        "activity" => (
            chat.call("read_activity", json!({"profiles": [chat.profile.name]})).await,
            chat.call("list_running", json!({"profiles": [chat.profile.name]})).await,
        ),
        "choose a model" => chat.command("/model scripted-large").await,
        "choose a directory" => chat.call("set_cwd", json!({"path": "."})).await,
        "compress" => (chat.call("compress", json!({"focus": chat.profile.marker()})).await, chat.say("after it").await),
        "pin" => chat.profile.call("mark", json!({
            "ids": [chat.id],
            "marking": {"pin": true},
        })).await,
        "archive" => chat.profile.call("mark", json!({
            "ids": [chat.id],
            "marking": {"archive": true},
        })).await,
        "mark read" => chat.call("mark_read", json!({})).await,
        "a command of Hermes'" => chat.command("/skills pending").await,
        "search" => chat.profile.stoa.call("search", json!({
            "profiles": [chat.profile.name],
            "query": "marker",
        })).await,
    };
    rows.into_iter()
}

fn with_the_same_id(stoa: &Stoa) -> [Chat<'_>; 3] {
    PROFILES.map(|name| {
        stoa.profile(name)
            .stored("same", &[stoa.profile(name).marker().as_str(); 20])
    })
}

#[tokio::test]
async fn every_operation_leaves_the_other_profiles_as_they_were() {
    let stoa = Stoa::with(json!({"compression": {"in_place": false, "protect_last_n": 4}})).await;
    let [default, ours, b] = with_the_same_id(&stoa);
    let others = async || {
        let mut seen = Vec::new();
        for other in [&default, &b] {
            let listed = other.profile.call("list_conversations", json!({})).await;
            seen.push((
                other.profile.files(),
                other.messages().await,
                listed,
                other.profile.script().requests().len(),
            ));
        }
        seen
    };
    let before = others().await;
    let last_rows = operations! { chat;
        "overflow" => chat.say("[[overflow]]").await,
        "delete" => chat.call("delete_conversation", json!({})).await,
    };

    for (name, operation) in operations().chain(last_rows) {
        let reply = operation(&ours).await.to_string();
        until(
            async || {
                ours.try_call("read_conversation", json!({}))
                    .await
                    .is_ok_and(|read| read["running"] == true)
            },
            |running| !running,
        )
        .await;

        assert!(others().await == before, "{name} changed another profile");
        assert!(
            !reply.contains("marker-of-b") && !reply.contains("marker-of-default"),
            "{name} answered {reply}"
        );
    }
}

#[tokio::test]
async fn no_marker_strays_when_operations_and_restarts_interleave() {
    let seed = std::env::var("STOA_TEST_SEED").map_or(7, |seed| seed.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(seed);
    let stoa = Stoa::stopped().await;
    PROFILES.iter().for_each(|name| {
        stoa.profile(name)
            .configure(json!({"compression": {"in_place": random.bool(), "protect_last_n": 4}}))
    });
    stoa.restart();
    let chats = with_the_same_id(&stoa);
    let operations = operations().collect::<Vec<_>>();

    for round in 1..=12 {
        futures::future::join_all(chats.iter().map(|chat| {
            let (name, operation) = operations[random.usize(..operations.len())];
            println!(
                "seed {seed}, round {round}: {name} in {}",
                chat.profile.name
            );
            async move { (chat.idle().await, operation(chat).await, chat.idle().await) }
        }))
        .await;
        match random.u8(..10) {
            0 => stoa.restart(),
            1 => stoa.process(|process| process.kill_workers()),
            _ => {}
        }
    }

    for chat in &chats {
        let mut places: Vec<_> = chat
            .profile
            .files()
            .into_iter()
            .map(|(path, bytes)| (path.display().to_string(), bytes))
            .collect();
        places.push((
            "its model's requests".into(),
            json!(chat.profile.script().requests()).to_string().into(),
        ));
        places.push((
            "its transcript".into(),
            json!(chat.messages().await).to_string().into(),
        ));
        for (place, bytes) in places {
            let mut strangers = PROFILES
                .iter()
                .filter(|name| **name != chat.profile.name)
                .map(|name| stoa.profile(name).marker());
            assert_eq!(
                strangers.find(|marker| holds(&bytes, marker)),
                None,
                "seed {seed}: {place} of {}",
                chat.profile.name
            );
        }
    }
}

#[tokio::test]
async fn a_worker_gets_its_own_variables_and_those_that_are_listed() {
    let stoa = Stoa::stopped()
        .await
        .with_env("OPENROUTER_API_KEY", "of-stoa")
        .with_env("UNLISTED", "of-stoa");
    let stoa = stoa
        .with_env("LISTED", "for-everyone")
        .with_env("STOA_WORKER_ENV", "LISTED")
        .started();
    for name in PROFILES {
        stoa.profile(name).write(
            ".env",
            &format!("ONLY_{}=set-for-{name}\n", name.to_uppercase()),
        );
    }
    stoa.profile("default").say("hello").await;
    stoa.profile("a").say("hello").await;

    // Hermes hides provider keys from commands, so the worker's own environment is read too.
    let seen = stoa
        .profile("b")
        .say("hello")
        .await
        .use_tool(&run("(env; ps eww $PPID) | grep -oE \
            '(set-for-|of-stoa|for-every|test-tok)[a-z]*' | sort -u"))
        .await;

    assert_eq!(seen, "for-everyone\nset-for-b");
}

#[tokio::test]
async fn a_worker_that_uses_another_home_is_stopped_with_an_error() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let b = stoa.profile("b");
    let chat = a.stored("chat", &["hello", "hi"]);
    a.write(".env", &format!("HERMES_HOME={}\n", b.home().display()));

    let ending = chat.say("misdirected").await;

    assert!(ending.contains("which are not this profile's"), "{ending}");
    assert!(b.listed().await.is_empty() && a.turns().is_empty() && b.turns().is_empty());
    assert_eq!(
        json!(chat.messages().await.pop().unwrap().notice)["unsent"],
        "misdirected"
    );
}

#[tokio::test]
async fn deleting_one_profile_does_not_disturb_another() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let b = stoa.profile("b");
    a.say(&run("pwd"))
        .await
        .until(|transcript| transcript.title == "Scripted conversation")
        .await;

    std::fs::rename(a.home(), stoa.path("trash")).unwrap();
    std::fs::remove_dir_all(a.workspace()).unwrap();

    assert_eq!(
        b.say(&run("pwd")).await.messages().await[1].text.trim(),
        b.workspace().display().to_string()
    );
    until(
        async || stoa.process(|process| process.workers().len()),
        |workers| *workers == 1,
    )
    .await;
    a.try_call("submit", json!({"text": "hello", "key": "k"}))
        .await
        .unwrap_err()
        .is(404, "no profile named a");
}
