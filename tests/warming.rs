//! Agents that are built ahead of a message, and workers that are replaced once they have grown.

use crate::harness::*;

/// A command that makes the worker 200 MB larger for good.
const LEAKING_PLUGIN: &str = "kept = []
def register(ctx):
    ctx.register_command('leak', lambda _: kept.append(b'x' * 200_000_000) or 'Leaked.')
";

/// Waits for the `count`th line of the log with this field, and returns its value.
async fn logged(stoa: &Stoa, field: &str, count: usize) -> String {
    let values = async || {
        let log = stoa.log();
        let words = log.split_whitespace();
        let values = words.filter_map(|word| word.strip_prefix(field));
        values.map(str::to_owned).collect::<Vec<_>>()
    };
    let mut values = until(values, |values| values.len() >= count).await;
    values.remove(count - 1)
}

/// The id of the `count`th spare session.
async fn spare(stoa: &Stoa, count: usize) -> String {
    logged(stoa, "spare=", count).await
}

#[tokio::test]
async fn a_new_conversation_takes_the_agent_that_was_built_ahead_and_nothing_is_stored_before() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");

    tokio::join!(a.call("warm", json!({})), a.call("warm", json!({})));
    let first = spare(&stoa, 1).await;

    assert!(a.turns().is_empty() && a.column("SELECT id FROM sessions").is_empty());
    let chat = a.say("hello").await;
    assert_eq!(chat.id, first);
    assert_eq!(chat.lines().await, ["> hello", "You said: hello"]);
    assert!(a.last_context().contains("marker-of-a-agents"));
    assert!(!a.last_context().contains("marker-of-b"));
    assert!(
        chat.use_tool(&run("pwd"))
            .await
            .contains(a.workspace().to_str().unwrap())
    );

    let second = spare(&stoa, 2).await;
    assert_eq!(a.say("again").await.id, second);
    assert!(!a.last_context().contains("You said: hello"));
    spare(&stoa, 3).await;
    stoa.stop();
    assert_eq!(
        a.column("SELECT id FROM sessions ORDER BY started_at"),
        [first, second]
    );
    assert_eq!(a.column("SELECT DISTINCT source FROM sessions"), ["webui"]);
}

#[tokio::test]
async fn an_agent_that_was_built_ahead_is_never_behind_the_memory_or_in_another_directory() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let project = a.workspace().join("sub");
    std::fs::write(project.join("AGENTS.md"), "Rules of the project.").unwrap();
    let in_project = async || {
        let request = json!({"text": "hi", "key": new_key(), "cwd": project});
        let chat = a.chat(&text(&a.call("submit", request).await["conversation"]));
        chat.idle().await;
        assert!(a.last_context().contains("Rules of the project."));
        chat
    };
    a.call("warm", json!({})).await;
    let outdated = spare(&stoa, 1).await;

    a.write("memories/MEMORY.md", "Learnt a moment ago.");
    assert_ne!(a.say("hello").await.id, outdated);
    assert!(a.last_context().contains("Learnt a moment ago."));

    let for_workspace = spare(&stoa, 2).await;
    assert_ne!(in_project().await.id, for_workspace);
}

#[tokio::test]
async fn an_agent_is_built_ahead_in_the_chosen_directory_and_takes_the_chosen_effort() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let project = a.workspace().join("sub");
    std::fs::write(project.join("AGENTS.md"), "Rules of the project.").unwrap();
    let git = |words: &[&str]| {
        let mut git = std::process::Command::new("git");
        assert!(
            git.args(words)
                .current_dir(&project)
                .status()
                .unwrap()
                .success()
        );
    };
    git(&["init", "--quiet", "--initial-branch", "the-first-branch"]);
    a.call("warm", json!({"cwd": project})).await;
    let id = spare(&stoa, 1).await;
    std::fs::write(project.join("AGENTS.md"), "Later rules.").unwrap();
    git(&["switch", "--quiet", "--create", "a-later-branch"]);

    let options = json!({"effort": "high"});
    let request = json!({"text": "hi", "key": "k", "cwd": project, "options": options});
    assert_eq!(a.call("submit", request).await["conversation"], id);

    let chat = a.chat(&id);
    assert_eq!(chat.idle().await.options.effort.as_deref(), Some("high"));
    let context = a.last_context();
    assert!(context.contains("Later rules.") && !context.contains("the-first-branch"));
    assert!(
        chat.use_tool(&run("pwd"))
            .await
            .contains(project.to_str().unwrap())
    );
    assert_eq!(
        a.column("SELECT cwd FROM sessions"),
        [project.to_str().unwrap()]
    );
}

#[tokio::test]
async fn typing_opens_a_stored_conversation_only_where_that_changes_nothing() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let (own, moved) = (a.say("one").await, a.say("two").await);
    moved
        .call("set_cwd", json!({"path": a.workspace().join("sub")}))
        .await;
    a.stored("from-terminal", &["three", "four"]);
    stoa.restart();
    std::fs::remove_dir_all(a.workspace().join("sub")).unwrap();
    let stored = || a.column("SELECT id || ' ' || coalesce(cwd, '') FROM sessions ORDER BY id");
    let before = (stored(), own.lines().await, moved.lines().await);

    for id in ["unknown", "from-terminal", &moved.id, &own.id] {
        a.call("warm", json!({"conversation": id, "typing": true}))
            .await;
    }

    assert_eq!(logged(&stoa, "opened=", 1).await, own.id);
    assert_eq!((stored(), own.lines().await, moved.lines().await), before);
    assert_eq!(own.say("five").await, "You said: five");
    assert!(a.last_context().contains("You said: one"));
    assert_eq!(stoa.log().matches("opened=").count(), 1);
}

#[tokio::test]
async fn a_grown_worker_is_replaced_as_it_rests_unless_it_holds_an_allowance() {
    let stoa = Stoa::stopped()
        .await
        .with_env("STOA_WORKER_RENEW", "1")
        .started();
    let (a, b) = (stoa.profile("a"), stoa.profile("b"));
    for profile in [a, b] {
        profile.write("plugins/leak/plugin.yaml", "name: leak\n");
        profile.write("plugins/leak/__init__.py", LEAKING_PLUGIN);
        profile.configure(json!({"plugins": {"enabled": ["leak"]}}));
    }
    let allowed = b.send(&run("rm -rf sub")).await;
    allowed
        .answer(&allowed.ask().await, "session")
        .await
        .unwrap();
    allowed.idle().await;
    let kept = b.worker();
    assert_eq!(allowed.command("/leak").await, "Leaked.");
    let chat = a.say("before").await;
    let grown = a.worker();

    assert_eq!(chat.command("/leak").await, "Leaked.");
    let workers = async || stoa.process(|process| process.workers());
    until(workers, |all| all.len() == 2 && !all.contains(&grown)).await;

    assert_eq!(logged(&stoa, "opened=", 1).await, chat.id);
    assert_eq!(chat.say("after").await, "You said: after");
    assert!(a.last_context().contains("You said: before"));
    assert_eq!(b.worker(), kept);
    assert_eq!(stoa.log().matches("has grown is replaced").count(), 1);
}
