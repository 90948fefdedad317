//! Listing what waits needs no worker, and is as true as the files are.

use super::*;

/// Stages a write to a skill as another program would.
fn stage_elsewhere(profile: Profile<'_>, payload: Value) {
    profile.hermes(&format!(
        "from tools.write_approval import stage_write\n\
         stage_write('skills', {payload}, summary='a write', origin='foreground')"
    ));
}

#[tokio::test]
async fn the_inbox_shows_the_writes_of_more_profiles_than_there_may_be_workers() {
    let stoa = Stoa::stopped().await.with_env("STOA_MAX_WORKERS", "1");
    for name in PROFILES {
        stoa.profile(name).write("skills/notes/SKILL.md", SKILL);
        stage_elsewhere(stoa.profile(name), patch("short", name));
    }
    let stoa = stoa.started();

    let inboxes = stoa.call("read_inbox", json!({"profiles": PROFILES})).await;
    let typed = stoa.profile("a").command("/skills pending").await;

    assert_eq!(each(&inboxes, "profile"), ["a", "b", "default"]);
    for inbox in inboxes.as_array().unwrap() {
        let added = format!("added Write [{}] notes.", text(&inbox["profile"]));
        assert_eq!(inbox["problem"], Value::Null);
        assert_eq!(changes(&inbox["writes"][0])[1], added);
    }
    assert!(typed.starts_with("Pending skills writes (1):"), "{typed}");
    assert_eq!(stoa.process(|process| process.workers()).len(), 0);
}

#[tokio::test]
async fn a_preview_follows_every_change_that_it_depends_on() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    a.write("skills/work/other/SKILL.md", &SKILL.replace("notes", "x"));
    stage_elsewhere(a, json!({"action": "delete", "name": "notes"}));
    let deleted = async || each(&pending(a).await[0]["files"], "path");
    assert_eq!(states(&pending(a).await), ["blocked"]);

    a.write("skills/work/notes/SKILL.md", SKILL);
    assert_eq!(deleted().await, ["skills/work/notes/SKILL.md"]);

    a.write("skills/work/notes/references/a.md", "Old");
    assert_eq!(deleted().await.len(), 2);

    a.write("skills/work/notes/references/a.md", "New");
    let lines = changes(&pending(a).await[0]);
    assert_eq!(lines.last().unwrap(), "removed New");

    a.write("skills/.usage.json", r#"{"notes": {"pinned": true}}"#);
    assert_eq!(states(&pending(a).await), ["blocked"]);
}
