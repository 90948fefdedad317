//! An approval covers exactly what was shown, by any route.

use super::*;

const FILE: &str = "skills/notes/SKILL.md";

fn edit(content: &str) -> Value {
    json!({"action": "edit", "name": "notes", "content": content})
}

fn script(path: &str) -> Value {
    json!({"action": "write_file", "name": "notes", "file_path": path, "file_content": "echo hi"})
}

fn remember(fact: &str) -> String {
    let arguments = json!({"action": "add", "target": "user", "content": fact});
    tool("memory", arguments)
}

/// Types `/skills VERB ID` for a write.
async fn typed(profile: Profile<'_>, verb: &str, write: &Value) -> String {
    let line = format!(
        "/{} {verb} {}",
        text(&write["subsystem"]),
        text(&write["id"])
    );
    profile.command(&line).await
}

#[tokio::test]
async fn a_typed_diff_shows_what_a_loosely_matched_patch_replaces() {
    let stoa = gated().await;
    let a = stoa.profile("a");
    a.write(FILE, &format!("{SKILL}    one\n    two\n"));
    let writes = stage_skills(a, &[patch("one\ntwo", "three\nfour")]).await;

    let diff = typed(a, "diff", &writes[0]).await;
    let reply = typed(a, "approve", &writes[0]).await;

    assert!(diff.contains("\n-    one\n-    two\n+"), "{diff}");
    assert_eq!(reply, "Approved 1 skills write(s).");
    let added = diff.lines().filter_map(|line| line.strip_prefix('+'));
    let added: Vec<_> = added.collect();
    assert_eq!(a.read(FILE), format!("{SKILL}{}\n", added.join("\n")));
}

#[tokio::test]
async fn each_write_is_shown_on_top_of_those_before_it() {
    let stoa = gated().await;
    let a = stoa.profile("a");
    let create = json!({"action": "create", "name": "notes", "content": SKILL});
    let staged = [create, patch("short", "long"), script("scripts/run.sh")];

    let writes = stage_skills(a, &staged).await;

    assert_eq!(states(&writes), ["ready"; 3]);
    assert_eq!(changes(&writes[1])[1], "added Write [long] notes.");
    assert_eq!(changes(&writes[2]), ["added echo hi"]);
    assert_eq!(writes[2]["follows"], writes[1]["id"]);
    let early = typed(a, "approve", &writes[2]).await;
    assert!(
        early.contains("Approve or reject that one first"),
        "{early}"
    );

    assert_eq!(decide(a, &writes[..1], "approve").await, ["approved"]);
    assert_eq!(states(&pending(a).await), ["ready"; 2]);
    assert_eq!(decide(a, &writes[1..], "approve").await, ["approved"; 2]);
    assert_eq!(a.read(FILE), SKILL.replace("short", "long"));
    assert_eq!(a.read("skills/notes/scripts/run.sh"), "echo hi");
}

#[tokio::test]
async fn a_write_that_was_shown_with_no_diff_is_never_applied() {
    let stoa = gated().await;
    let a = stoa.profile("a");
    a.write(FILE, SKILL);
    let delete = json!({"action": "delete", "name": "notes"});
    let writes = stage_skills(a, &[delete, script("scripts/run.sh")]).await;
    let by_id = json!({"subsystem": "skills", "id": writes[1]["id"]});
    assert_eq!(states(&writes), ["ready", "blocked"]);

    // Without the deletion, Hermes would apply it.
    assert_eq!(decide(a, &[by_id], "approve").await, ["failed"]);
    assert!(typed(a, "approve", &writes[1]).await.contains("Approved 0"));
    assert_eq!(decide(a, &writes[..1], "reject").await, ["rejected"]);
    assert_eq!(decide(a, &writes[1..], "approve").await, ["failed"]);

    assert!(!a.home().join("skills/notes/scripts").exists());
    assert_eq!(decide(a, &pending(a).await, "approve").await, ["approved"]);
}

#[tokio::test]
async fn a_write_is_approved_without_an_earlier_one_only_if_it_does_the_same() {
    let stoa = gated().await;
    let a = stoa.profile("a");
    a.write(FILE, SKILL);
    a.say(&(remember("first") + &remember("second"))).await;
    let staged = [patch("short", "long"), edit(&SKILL.replace("short", "no"))];
    let writes = stage_skills(a, &staged).await;

    let later = [writes[1].clone(), writes[3].clone()];
    assert_eq!(decide(a, &later, "approve").await, ["approved", "failed"]);

    assert_eq!(a.read("memories/USER.md"), "second");
    assert_eq!(a.read(FILE), SKILL);
}

#[tokio::test]
async fn an_edit_by_hand_is_overwritten_only_once_a_diff_has_shown_that() {
    let stoa = gated().await;
    let a = stoa.profile("a");
    a.write(FILE, SKILL);
    let rewritten = SKILL.replace("short", "no");
    let write = &stage_skills(a, &[edit(&rewritten)]).await[0];
    let by_id = json!({"subsystem": "skills", "id": write["id"]});

    // The first edit comes before any diff, and the second after one.
    for line in ["My first line.", "My second line."] {
        let by_hand = format!("{SKILL}{line}\n");
        a.write(FILE, &by_hand);

        assert!(typed(a, "approve", write).await.contains("stale"));
        assert!(a.command("/skills approve all").await.contains("stale"));
        let through_the_api = decide(a, std::slice::from_ref(&by_id), "approve").await;
        assert_eq!(through_the_api, ["failed"]);
        assert_eq!(a.read(FILE), by_hand);

        let diff = typed(a, "diff", write).await;
        assert!(diff.contains("Stale:"), "{diff}");
        assert!(diff.contains(&format!("\n-{line}")), "{diff}");
    }

    assert!(typed(a, "approve", write).await.contains("Approved 1"));
    assert_eq!(a.read(FILE), rewritten);
}

#[tokio::test]
async fn a_typed_approve_all_leaves_a_write_that_arrived_after_the_list() {
    let stoa = gated().await;
    let a = stoa.profile("a");
    a.say(&(remember("first") + &remember("second"))).await;
    a.command("/memory pending").await;
    a.say(&remember("late")).await;

    let reply = a.command("/memory approve all").await;

    let left = pending(a).await;
    assert_eq!(a.read("memories/USER.md"), "first\n§\nsecond");
    assert!(reply.starts_with("Approved 2 memory write(s)."), "{reply}");
    assert!(reply.contains(&text(&left[0]["id"])), "{reply}");
    a.command("/memory approve all").await;
    assert_eq!(pending(a).await, left);
}

#[tokio::test]
async fn a_skill_is_never_made_over_a_category() {
    let stoa = gated().await;
    let a = stoa.profile("a");
    a.write(
        "skills/notes/cite/SKILL.md",
        &SKILL.replace("notes", "cite"),
    );
    let create = json!({"action": "create", "name": "notes", "content": SKILL});

    let writes = stage_skills(a, &[create]).await;

    assert_eq!(decide(a, &writes, "approve").await, ["failed"]);
    assert!(!a.home().join(FILE).exists());
}

#[tokio::test]
async fn an_approved_deletion_can_be_brought_back() {
    let stoa = gated().await;
    let a = stoa.profile("a");
    a.write(FILE, SKILL);
    let writes = stage_skills(a, &[json!({"action": "delete", "name": "notes"})]).await;

    assert_eq!(decide(a, &writes, "approve").await, ["approved"]);
    assert!(!a.home().join(FILE).exists());
    a.call("change_skill", json!({"id": "notes", "change": "restore"}))
        .await;

    assert_eq!(a.read(FILE), SKILL);
}

#[tokio::test]
async fn a_write_through_a_link_has_no_preview_and_is_not_applied() {
    let stoa = gated().await;
    let a = stoa.profile("a");
    a.write(FILE, SKILL);
    a.write("skills/notes/scripts/other.sh", "kept");
    let link = a.home().join("skills/notes/scripts/run.sh");
    std::os::unix::fs::symlink("other.sh", link).unwrap();

    let writes = stage_skills(a, &[script("scripts/run.sh")]).await;

    assert_eq!(states(&writes), ["unreadable"]);
    assert!(typed(a, "approve", &writes[0]).await.contains("is a link"));
    assert_eq!(a.read("skills/notes/scripts/other.sh"), "kept");
}

#[tokio::test]
async fn of_two_skills_with_one_name_the_one_that_is_shown_is_changed() {
    let stoa = gated().await;
    let a = stoa.profile("a");
    let files = ["skills/devops/notes/SKILL.md", "skills/web/notes/SKILL.md"];
    for file in files {
        a.write(file, SKILL);
    }
    let writes = stage_skills(a, &[patch("short", "long")]).await;

    assert_eq!(decide(a, &writes, "approve").await, ["approved"]);

    let changed = files.into_iter().filter(|file| a.read(file) != SKILL);
    assert_eq!(each(&writes[0]["files"], "path"), Vec::from_iter(changed));
}

#[tokio::test(flavor = "multi_thread")]
async fn telegram_shows_the_same_diff_and_approves_only_that() {
    const CHAT: Topic = (OWNER as i64, None);
    const ORDINARY: &str = "👩\u{200d}💻 ❤\u{fe0f} می\u{200c}خواهم";
    let api = BotApi::start().await;
    let stoa = api.stoa().await;
    let home = stoa.profile("default");
    home.command("/skills approval on").await;
    home.write(FILE, SKILL);
    let content = format!("{SKILL}<!-- a\u{202e}b --> {ORDINARY}\n");
    let id = text(&stage_skills(home, &[edit(&content)]).await[0]["id"]);

    api.say(CHAT, &format!("/skills diff {id}"));
    api.heard(CHAT, &format!("+<!-- a⟨U+202E⟩b --> {ORDINARY}"))
        .await;
    let by_hand = format!("{SKILL}My own line.\n");
    home.write(FILE, &by_hand);
    api.say(CHAT, &format!("/skills approve {id}"));

    api.heard(CHAT, "has changed since").await;
    assert_eq!(home.read(FILE), by_hand);
}
