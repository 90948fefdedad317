//! A home and a data directory that were used with Hermes 0.19 go on with 0.22.

use crate::harness::*;

#[tokio::test]
async fn a_home_is_upgraded_from_0_19_to_0_22_and_loses_nothing() {
    let mut stoa = Stoa::stopped().await;
    let settings = json!({
        "memory": {"write_approval": true},
        "skills": {"write_approval": true},
        "compression": {"protect_last_n": 4},
    });
    stoa.profile("a").configure(settings);
    stoa.hermes = Hermes::V19;
    stoa.restart();
    let a = stoa.profile("a");
    let long_turns = async |chat: &Chat<'_>| {
        for turn in 0..8 {
            chat.say(&format!(
                "again [[say Reply {turn}]][[think {}]]",
                "Long. ".repeat(900)
            ))
            .await;
        }
        chat.command("/compress").await;
    };
    let chat = a.say(&format!("start {}", run("cd sub"))).await;
    long_turns(&chat).await;
    let skill = json!({
        "action": "create",
        "name": "tidy",
        "content": "---\nname: tidy\ndescription: Tidies.\n---\n\nTidy up.\n",
    });
    chat.say(&tool("skill_manage", skill)).await;
    chat.say(&tool(
        "memory",
        json!({"action": "add", "target": "memory", "content": "a staged fact"}),
    ))
    .await;
    chat.say("undone").await;
    chat.command("/undo").await;
    let unpinned = a.say("another").await.id;
    for marking in [json!({"pin": true}), json!({"add_tag": "kept"})] {
        a.call("mark", json!({"ids": [chat.id], "marking": marking}))
            .await;
    }
    a.call(
        "save_job",
        json!({"job": {"name": "Later", "prompt": "report", "schedule": "2099-01-31T09:00"}}),
    )
    .await;
    let all_of_it = async |a: Profile<'_>, id: &str| {
        json!({
            "messages": a.chat(id).messages().await,
            "pinned": each(&a.call("list_conversations", json!({"shelf": "pinned"})).await["items"], "id"),
            "tagged": each(&a.call("list_conversations", json!({"shelf": {"tag": "kept"}})).await["items"], "id"),
            "found": a.found("reply 7").await,
            "writes": a.inbox().await["writes"],
            "jobs": a.call("list_jobs", json!({})).await["jobs"],
        })
    };
    let id = chat.id.clone();
    let lines = chat.lines().await;
    let before = all_of_it(a, &id).await;
    assert!(
        lines.contains(&"(summary)".to_owned()) && before["writes"].as_array().unwrap().len() == 2,
        "{before:#}"
    );

    stoa.hermes = Hermes::V22;
    stoa.restart();
    let a = stoa.profile("a");
    let chat = a.chat(&id);

    let pinned_in_hermes = async || {
        a.database()
            .query_row("SELECT id FROM sessions WHERE pinned", [], |row| row.get(0))
            .ok()
    };
    until(pinned_in_hermes, |pinned| *pinned == Some(id.clone())).await;
    assert_eq!(all_of_it(a, &id).await, before);
    a.command("/memory approve all").await;
    a.command("/skills approve all").await;
    assert!(
        a.read("memories/MEMORY.md").contains("a staged fact")
            && a.read("skills/tidy/SKILL.md").contains("Tidy up.")
    );
    assert_eq!(
        chat.use_tool(&run("pwd")).await,
        a.workspace().join("sub").display().to_string()
    );
    assert!(a.last_context().contains("Reply 7") && !a.last_context().contains("undone"));

    long_turns(&chat).await;
    let after = chat.lines().await;
    assert_eq!(after[..lines.len()], lines);
    let added: Vec<_> = after[lines.len() + 3..]
        .iter()
        .filter(|line| !line.starts_with('('))
        .cloned()
        .collect();
    assert_eq!(
        added,
        (0..8)
            .flat_map(|turn| ["> again".to_owned(), format!("Reply {turn}")])
            .collect::<Vec<_>>()
    );

    stoa.stop();
    a.prune_everything();
    stoa.restart();
    assert_eq!(
        a.listed().await,
        [id],
        "{unpinned} is pruned, and the pinned one is not"
    );
}

#[tokio::test]
async fn a_pin_outlasts_a_start_with_the_database_moved_away() {
    let mut stoa = Stoa::stopped().await;
    stoa.hermes = Hermes::V19;
    stoa.restart();
    stoa.profile("a").stored("kept", &["hello", "hi"]);
    stoa.profile("a")
        .call("mark", json!({"ids": ["kept"], "marking": {"pin": true}}))
        .await;
    stoa.stop();
    stoa.hermes = Hermes::V22;
    let a = stoa.profile("a");
    std::fs::rename(a.home().join("state.db"), stoa.path("aside.db")).unwrap();
    stoa.restart();
    a.say("hello").await;
    stoa.stop();

    for log in ["state.db-wal", "state.db-shm"] {
        std::fs::remove_file(a.home().join(log)).ok();
    }
    std::fs::rename(stoa.path("aside.db"), a.home().join("state.db")).unwrap();
    stoa.restart();

    assert_eq!(
        each(
            &a.call("list_conversations", json!({"shelf": "pinned"}))
                .await["items"],
            "id"
        ),
        ["kept"]
    );
}
