use std::fs;

use rustix::process::{Pid, Resource, Rlimit, geteuid, prlimit};

use super::*;

/// Runs a program so that a write past its limit on file size fails, and does not end it.
const IGNORING_XFSZ: [&str; 3] = ["sh", "-c", r#"trap "" XFSZ; exec "$0""#];

/// Limits the size of Stoa's files. At 0, every write fails as it does on a full disk.
fn limit_file_size(stoa: &Stoa, bytes: Option<u64>) {
    let pid = Pid::from_raw(stoa.process(|process| process.pid()));
    let limit = Rlimit {
        current: bytes,
        maximum: None,
    };
    prlimit(pid, Resource::Fsize, limit).unwrap();
}

/// What the page shows of the user's own words, stored or not.
async fn times_shown(chat: &Chat<'_>, words: &str) -> usize {
    let shows = |message: &&stoa_model::Message| match &message.notice {
        Some(Notice::Failure {
            unsent: Some(unsent),
        }) => unsent.starts_with(words),
        notice => {
            notice.is_none()
                && message.role == stoa_model::Role::User
                && message.text.starts_with(words)
        }
    };
    chat.messages().await.iter().filter(shows).count()
}

#[tokio::test]
async fn a_locked_database_runs_no_turn_and_the_message_can_be_retried() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let bystander = Bystander::begin(&stoa).await;
    let chat = a.say("hello").await;
    let locker = a.database();
    locker.execute_batch("BEGIN IMMEDIATE").unwrap();

    chat.send("locked").await;

    assert!(
        failure(&chat)
            .await
            .contains("state.db cannot be written (database is locked)")
    );
    assert_eq!(
        (times_shown(&chat, "locked").await, a.turns().len()),
        (1, 1)
    );
    drop(locker);
    chat.call("retry", json!({})).await;
    assert_eq!(
        chat.lines().await,
        ["> hello", "You said: hello", "> locked", "You said: locked"]
    );
    bystander.was_undisturbed().await;
}

#[tokio::test]
async fn an_answer_that_cannot_be_stored_is_kept_on_the_page() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let chat = a.say("hello").await;
    let fails = "CREATE TRIGGER fails BEFORE INSERT ON messages WHEN new.role = 'assistant' BEGIN \
        SELECT RAISE(ABORT, 'no'); END";
    a.database().execute_batch(fails).unwrap();

    chat.send("asked [[say The answer.]]").await;

    let reason = failure(&chat).await;
    assert!(
        reason.contains("could not store") && reason.ends_with("The answer."),
        "{reason}"
    );
    assert_eq!(times_shown(&chat, "asked").await, 1);
}

#[tokio::test]
async fn a_database_that_is_damaged_replaced_or_extended_is_named_or_followed() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let bystander = Bystander::begin(&stoa).await;
    let chat = a.say("hello").await;
    a.database()
        .execute("VACUUM INTO ?", [stoa.path("backup.db").to_str()])
        .unwrap();
    chat.say("after the backup").await;
    let replace = |bytes: &[u8]| {
        ["state.db", "state.db-wal", "state.db-shm"]
            .iter()
            .for_each(|file| drop(fs::remove_file(a.home().join(file))));
        fs::write(a.home().join("state.db"), bytes).unwrap();
    };

    replace(&b"not a database ".repeat(500));
    chat.try_call("submit", json!({"text": "refused"}))
        .await
        .unwrap_err()
        .is(503, "is damaged");

    replace(&fs::read(stoa.path("backup.db")).unwrap());
    let extended =
        "ALTER TABLE messages ADD flavour; ALTER TABLE sessions ADD mood; CREATE TABLE novel (x)";
    a.database().execute_batch(extended).unwrap();
    assert_eq!(chat.say("restored").await, "You said: restored");
    assert_eq!(
        a.column("SELECT content FROM messages WHERE role = 'user'"),
        ["hello", "restored"]
    );
    bystander.was_undisturbed().await;
}

#[tokio::test]
async fn a_read_only_database_is_read_and_a_message_to_it_is_kept_or_runs_once_hermes_has_mended_it()
 {
    let stoa = Stoa::stopped().await;
    let a = stoa.profile("a");
    let chat = a.stored("c", &["hello", "hi"]);
    fs::set_permissions(
        a.home().join("state.db"),
        std::os::unix::fs::PermissionsExt::from_mode(0o400),
    )
    .unwrap();
    let as_anyone = [
        "setpriv",
        "--bounding-set=-dac_override",
        "--inh-caps=-dac_override",
    ];
    stoa.start_under(if geteuid().is_root() { &as_anyone } else { &[] });
    let bystander = Bystander::begin(&stoa).await;

    chat.send("kept").await;

    if stoa.hermes == Hermes::V19 {
        let reason = failure(&chat).await;
        assert!(reason.contains("readonly database"), "{reason}");
        assert_eq!(
            (chat.said().await, times_shown(&chat, "kept").await),
            (vec!["hello".to_owned()], 1)
        );
    } else {
        assert_eq!(
            chat.lines().await,
            ["> hello", "hi", "> kept", "You said: kept"]
        );
    }
    bystander.was_undisturbed().await;
}

#[tokio::test]
async fn on_a_full_disk_nothing_more_is_acknowledged_and_the_turn_is_recorded_when_there_is_room() {
    let stoa = Stoa::stopped().await;
    stoa.start_under(&IGNORING_XFSZ);
    let a = stoa.profile("a");
    let bystander = Bystander::begin(&stoa).await;
    let chat = a
        .send(&format!(
            "work {}",
            run("touch begun; until [ -e go ]; do sleep 0.1; done")
        ))
        .await;
    a.until_file("begun").await;

    limit_file_size(&stoa, Some(0));

    let refused = json!({"text": "later", "key": "same"});
    chat.try_call("submit", refused.clone())
        .await
        .unwrap_err()
        .is(503, "Check the disk");
    stoa.post("/p/a/uploads?name=x", "x")
        .await
        .unwrap_err()
        .is(503, "Cannot store x");
    fs::write(a.workspace().join("go"), "").unwrap();
    chat.shows("Check the disk").await;
    limit_file_size(&stoa, None);
    chat.call("submit", refused).await;
    assert_eq!(
        chat.lines().await,
        [
            "> work",
            "(terminal Done)",
            "Done.",
            "> later",
            "You said: later"
        ]
    );
    bystander.was_undisturbed().await;
}

#[tokio::test]
async fn on_a_full_disk_a_retry_is_refused_and_cuts_nothing() {
    let stoa = Stoa::stopped().await;
    stoa.start_under(&IGNORING_XFSZ);
    let a = stoa.profile("a");
    let chat = a.say("hello").await;
    let row = chat.id_of("hello").await;
    let retry = json!({"key": "same"});

    limit_file_size(&stoa, Some(0));
    let refusal = chat.try_call("retry", retry.clone()).await.unwrap_err();
    limit_file_size(&stoa, None);

    refusal.is(503, "Check the disk");
    assert_eq!(chat.lines().await, ["> hello", "You said: hello"]);
    assert_eq!(chat.id_of("hello").await, row);
    assert_eq!(a.turns().len(), 1);
    chat.call("retry", retry).await;
    assert_eq!(chat.lines().await, ["> hello", "You said: hello"]);
    assert_eq!(a.turns().len(), 2);
}

#[tokio::test]
async fn a_profile_that_is_deleted_in_mid_turn_ends_its_tabs_and_its_processes_and_stays_deleted() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let bystander = Bystander::begin(&stoa).await;
    let chat = a
        .send(&format!("work {}", run("touch begun; sleep 600")))
        .await;
    a.until_file("begun").await;
    chat.send("queued").await;
    let mut tab = Tab::on(&chat).await;

    fs::remove_dir_all(a.home()).unwrap();

    tab.events_until(|event| *event == stoa_model::Event::Deleted)
        .await;
    until(async || a.processes(), Vec::is_empty).await;
    chat.try_call("submit", json!({"text": "more"}))
        .await
        .unwrap_err()
        .is(404, "no profile named a");
    assert!(!a.home().exists() && a.turns().len() == 1);
    bystander.was_undisturbed().await;
}
