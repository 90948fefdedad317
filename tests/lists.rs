//! The sidebar and long conversations, on databases with Hermes' own schema.

use std::fs;

use stoa_model::{ToTab, Topic};

use crate::harness::*;

/// Sessions `<name>1` and up, with one message each. A higher number is newer.
fn fill(profile: Profile, name: &str, source: &str, count: usize, since: u32) {
    profile.hermes("");
    let numbers = format!(
        "WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers \
         WHERE n < {count})"
    );
    let sql = format!(
        "{numbers} INSERT INTO sessions (id, source, started_at) \
         SELECT '{name}' || n, '{source}', {since} + n FROM numbers;
         {numbers} INSERT INTO messages (session_id, role, content, timestamp) \
         SELECT '{name}' || n, 'user', 'hello', {since} + n FROM numbers;"
    );
    profile.database().execute_batch(&sql).unwrap();
}

fn add_message(profile: Profile, session: &str) {
    let insert = "INSERT INTO messages (session_id, role, content, timestamp) \
        VALUES (?, 'assistant', 'news', unixepoch())";
    profile.database().execute(insert, [session]).unwrap();
}

async fn shelf(profile: Profile<'_>, shelf: Value) -> Vec<String> {
    each(
        &profile
            .call("list_conversations", json!({"shelf": shelf}))
            .await["items"],
        "id",
    )
}

#[tokio::test]
async fn a_page_of_a_thousand_rows_costs_the_file_operations_of_one_of_ten() {
    if !cfg!(target_os = "linux") {
        return eprintln!("skipped: strace runs on Linux alone");
    }
    let stoa = Stoa::stopped().await;
    let a = stoa.profile("a");
    let trace = stoa.path("trace");
    fill(a, "s", "cli", 1000, 0);
    stoa.start_under(&[
        "strace",
        "-f",
        "-qq",
        "-y",
        "-s",
        "512",
        "-e",
        "trace=%file,fcntl",
        "-o",
        trace.to_str().unwrap(),
    ]);
    let cost = async |limit: usize| {
        let start = fs::read_to_string(&trace).unwrap().len();
        let mut counts = [0, 0];
        assert_eq!(
            a.call("list_conversations", json!({"limit": limit})).await["items"]
                .as_array()
                .unwrap()
                .len(),
            limit
        );
        for line in fs::read_to_string(&trace).unwrap()[start..]
            .lines()
            .filter(|line| line.contains("stoa-test-"))
        {
            counts[0] += usize::from(line.contains("readlink") && line.contains("/profiles/a\""));
            counts[1] += 1;
        }
        counts
    };

    // The least of several, taken in turn, since what Stoa does at its start adds to the first
    // ones.
    let mut least = [[usize::MAX; 2]; 2];
    for _ in 0..8 {
        for (limit, least) in [10, 1000].into_iter().zip(&mut least) {
            *least = cost(limit).await.min(*least);
        }
    }

    let [resolutions, operations] = least[0];
    assert_eq!((least[1], resolutions), ([resolutions, operations], 1));
}

#[tokio::test]
async fn a_retargeted_home_or_a_replaced_database_shows_on_the_very_next_request() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let b = stoa.profile("b");
    let linked = stoa.profile("linked");
    fill(a, "a", "cli", 2, 0);
    fill(b, "b", "cli", 2, 0);

    for (target, rows) in [(a, ["a2", "a1"]), (b, ["b2", "b1"]), (a, ["a2", "a1"])] {
        drop(fs::remove_file(linked.home()));
        std::os::unix::fs::symlink(target.home(), linked.home()).unwrap();
        assert_eq!(linked.listed().await, rows);
    }

    fs::copy(b.home().join("state.db"), a.home().join("restored")).unwrap();
    fs::rename(a.home().join("restored"), a.home().join("state.db")).unwrap();
    assert_eq!(linked.listed().await, ["b2", "b1"]);
}

#[tokio::test]
async fn twenty_thousand_sessions_list_without_their_index_and_the_database_is_unchanged() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    fill(a, "s", "cli", 20_000, 0);
    for index in
        a.column("SELECT name FROM sqlite_schema WHERE type = 'index' AND tbl_name = 'messages'")
    {
        a.database()
            .execute_batch(&format!("DROP INDEX {index}"))
            .unwrap();
    }
    let before = a.files();

    assert_eq!(a.listed().await[..2], ["s20000", "s19999"]);
    assert_eq!(
        (a.chat("s7").said().await, a.found("hello").await.len()),
        (vec!["hello".to_owned()], 50)
    );
    assert!(a.files() == before);

    let chat = a.send("[[stream 5000 50]]").await;
    chat.shows("w1").await;
    let first = &a.call("list_conversations", json!({})).await["items"][0];
    assert_eq!(
        (text(&first["id"]), &first["running"]),
        (chat.id, &json!(true))
    );
}

#[tokio::test]
async fn a_thousand_newer_cron_runs_are_one_row_apart_from_the_chats() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    for (name, source) in [
        ("t", "telegram"),
        ("api", "api_server"),
        ("k", "kanban"),
        ("w", "webhook"),
    ] {
        fill(a, name, source, 1, name.len() as u32);
    }
    fill(a, "cron_job1_20260101_", "cron", 1000, 100);
    a.write(
        "cron/jobs.json",
        &json!({"jobs": [{"id": "job1", "name": "Morning news"}]}).to_string(),
    );

    assert_eq!(
        each(
            &a.call("list_conversations", json!({})).await["items"],
            "source"
        ),
        ["api_server", "telegram"]
    );
    let automation = &a
        .call("list_conversations", json!({"shelf": "automation"}))
        .await["items"];
    assert_eq!(each(automation, "source"), ["cron", "webhook", "kanban"]);
    assert_eq!(
        automation[0]["job"],
        json!({"id": "job1", "name": "Morning news", "runs": 1000})
    );
    assert_eq!(
        shelf(a, json!({"job": "job1"})).await[1],
        "cron_job1_20260101_999"
    );
    assert_eq!(
        a.chat("cron_job1_20260101_5").say("go on").await,
        "You said: go on"
    );
}

#[tokio::test]
async fn a_message_that_arrives_during_paging_neither_skips_nor_repeats_a_row() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    fill(a, "s", "cli", 30, 0);
    let mut seen = Vec::new();
    let mut cursor = Value::Null;
    let mut random = fastrand::Rng::with_seed(7);

    loop {
        let mut page = a
            .call("list_conversations", json!({"limit": 4, "cursor": cursor}))
            .await;
        seen.extend(each(&page["items"], "id"));
        cursor = page["next_cursor"].take();
        if cursor.is_null() {
            break;
        }
        (0..3).for_each(|_| add_message(a, &format!("s{}", random.u8(1..=30))));
    }

    assert_eq!(
        seen,
        (1..=30).rev().map(|n| format!("s{n}")).collect::<Vec<_>>()
    );
}

#[tokio::test]
async fn orphans_and_cycles_are_listed_once_and_deletions_at_once() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    fill(a, "s", "cli", 6, 0);
    let sql = "PRAGMA foreign_keys = OFF;
               UPDATE sessions SET parent_session_id = 'gone' WHERE id = 's1';
               UPDATE sessions SET parent_session_id = 's3', end_reason = 'compression' \
               WHERE id = 's2';
               UPDATE sessions SET parent_session_id = 's2', end_reason = 'compression' \
               WHERE id = 's3';
               UPDATE sessions SET parent_session_id = 's4', end_reason = 'compression' \
               WHERE id = 's4';";
    a.database().execute_batch(sql).unwrap();

    assert_eq!(a.listed().await, ["s6", "s5", "s4", "s3", "s1"]);
    assert_eq!(a.chat("s2").said().await.len(), 2);

    a.hermes("db.delete_session('s5')");
    assert_eq!(a.listed().await, ["s6", "s4", "s3", "s1"]);
}

#[tokio::test]
async fn what_is_written_from_outside_is_pushed_and_unread() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    fill(a, "s", "cli", 2, 0);
    let first_row = async || a.call("list_conversations", json!({})).await["items"][0].take();
    assert_eq!(first_row().await["unread"], false);
    let mut tab = Tab::open(&stoa).await;
    let change = ToTab::Changed {
        profile: "a".parse().unwrap(),
        topic: Topic::Conversations,
    };
    while tab.next().await != change {}

    add_message(a, "s1");

    while tab.next().await != change {}
    assert_eq!(
        (&first_row().await["id"], &first_row().await["unread"]),
        (&json!("s1"), &json!(true))
    );
    a.chat("s1").call("mark_read", json!({})).await;
    assert_eq!(first_row().await["unread"], false);
}

#[tokio::test]
async fn marks_apply_in_bulk_and_their_undo_restores_each_row() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    fill(a, "s", "cli", 3, 0);
    a.call(
        "mark",
        json!({"ids": ["s1"], "marking": {"project": "Old"}}),
    )
    .await;
    let before = a.call("list_conversations", json!({})).await;

    for (marking, place) in [
        (json!({"pin": true}), json!("pinned")),
        (json!({"add_tag": " urgent "}), json!({"tag": "urgent"})),
        (json!({"project": "New"}), json!({"project": "New"})),
        (json!({"archive": true}), json!("archived")),
    ] {
        let undo = a
            .call("mark", json!({"ids": ["s1", "s2"], "marking": marking}))
            .await;
        assert_eq!(shelf(a, place.clone()).await, ["s2", "s1"]);
        assert_eq!(
            a.column("SELECT id FROM sessions WHERE archived").len(),
            if place == "archived" { 2 } else { 0 }
        );
        for marked in undo.as_array().unwrap() {
            a.call("mark", marked.clone()).await;
        }
        assert_eq!(
            a.call("list_conversations", json!({})).await,
            before,
            "{marking}"
        );
    }
    a.try_call(
        "mark",
        json!({"ids": ["s3", "none"], "marking": {"pin": true}}),
    )
    .await
    .unwrap_err()
    .is(404, "none");
    assert!(shelf(a, json!("pinned")).await.is_empty());
}

#[tokio::test]
async fn a_damaged_or_locked_database_marks_its_profile_alone() {
    let stoa = Stoa::start().await;
    let [default, a, b] = PROFILES.map(|name| stoa.profile(name));
    fill(default, "d", "cli", 2, 10);
    fill(b, "b", "cli", 1, 0);
    a.write("state.db", &"not a database ".repeat(100));
    let locker = b.database();
    locker
        .execute_batch("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
        .unwrap();

    let listing = stoa
        .call("list_across", json!({"profiles": PROFILES}))
        .await;

    let failures = each(&listing["failures"], "message");
    assert!(
        failures[0].contains("is damaged") && failures[1].contains("is locked"),
        "{failures:?}"
    );
    assert_eq!(each(&listing["items"], "id"), ["d2", "d1"]);
    a.try_call("list_conversations", json!({}))
        .await
        .unwrap_err()
        .is(503, "Profile a");
    drop(locker);
    assert_eq!(
        each(
            &stoa
                .call("list_across", json!({"profiles": PROFILES}))
                .await["items"],
            "profile"
        ),
        ["default", "default", "b"]
    );
}

#[tokio::test]
async fn a_database_with_only_the_oldest_columns_is_read() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let sql = "CREATE TABLE sessions (id TEXT PRIMARY KEY, source TEXT, started_at REAL);
               CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id TEXT, role TEXT, \
               content TEXT, timestamp REAL);
               INSERT INTO sessions VALUES ('old', 'cli', 1); \
               INSERT INTO messages VALUES (1, 'old', 'user', 'from long ago', 2);";
    a.database().execute_batch(sql).unwrap();

    assert_eq!(
        (a.listed().await, a.found("long ago").await),
        (vec!["old".to_owned()], vec!["old".to_owned()])
    );
    assert_eq!(a.chat("old").read().await.title, "from long ago");
}

#[tokio::test]
async fn a_long_conversation_opens_at_its_end_and_a_huge_output_comes_on_request() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let said: Vec<_> = (0..300).map(|n| n.to_string()).collect();
    let chat = a.stored("long", &said.iter().map(String::as_str).collect::<Vec<_>>());
    a.hermes(
        "db.append_message('long', 'assistant', '', tool_calls=[{'id': 'c', \
         'function': {'name': 'terminal', 'arguments': '{}'}}])\n\
         db.append_message('long', 'tool', 'é' * 500_000, tool_call_id='c')",
    );

    let newest = chat.read().await;
    let all = chat.messages().await;

    assert!(newest.messages.len() <= 50 && newest.messages.last() == all.last());
    assert_eq!(
        all[..300]
            .iter()
            .map(|message| &message.text)
            .collect::<Vec<_>>(),
        said.iter().collect::<Vec<_>>()
    );
    assert_eq!(
        (
            all[300].text.len(),
            all[300].tool.as_ref().unwrap().cut_from
        ),
        (4000, Some(1_000_000))
    );
    assert_eq!(
        text(
            &chat
                .call("read_message", json!({"message": all[300].id}))
                .await["text"]
        )
        .len(),
        1_000_000
    );
    let from = chat
        .call("read_conversation", json!({"from": all[100].id}))
        .await;
    assert_eq!(
        (&from["messages"][0]["text"], &from["later"]),
        (&json!("100"), &json!(all[150].id))
    );
}

#[tokio::test]
async fn writing_in_an_archived_conversation_brings_it_back_with_its_pin() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let chat = a.stored("old", &["hello", "hi"]);
    for marking in [json!({"pin": true}), json!({"archive": true})] {
        let request = json!({"ids": ["old"], "marking": marking});
        a.call("mark", request).await;
    }
    let pinned_and_archived = async || {
        let request = json!({"shelf": {"conversation": "old"}});
        let row = a.call("list_conversations", request).await["items"][0].take();
        json!([row["pinned"], row["archived"]])
    };
    assert_eq!(pinned_and_archived().await, json!([true, true]));

    chat.say("are you there?").await;

    until(pinned_and_archived, |flags| *flags == json!([true, false])).await;
    assert_eq!(a.listed().await, ["old"]);
}

#[tokio::test]
async fn what_another_program_deletes_is_no_longer_counted() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    fill(a, "cron_job1_20260101_", "cron", 3, 0);
    fill(a, "chat", "cli", 2, 10);
    let delete = |id: &str| a.hermes(&format!("db.delete_session({id:?})"));
    let runs = async || {
        let request = json!({"shelf": "automation"});
        a.call("list_conversations", request).await["items"][0]["job"]["runs"].take()
    };
    let conversations = async || {
        let profiles = stoa.call("describe_profiles", json!({})).await;
        profiles[1]["conversations"].clone()
    };
    assert_eq!(runs().await, 3);

    delete("cron_job1_20260101_1");
    assert_eq!(runs().await, 2);

    delete("chat1");
    assert_eq!(conversations().await, 3);
}
