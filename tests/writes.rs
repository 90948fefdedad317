//! Staged skill and memory writes.

mod as_shown;
mod listing;
mod sequences;

use crate::harness::*;

const SKILL: &str = "---\nname: notes\ndescription: Takes notes\n---\n\nWrite short notes.\n";

async fn gated() -> Stoa {
    Stoa::with(json!({"skills": {"write_approval": true}, "memory": {"write_approval": true}}))
        .await
}

async fn pending(profile: Profile<'_>) -> Vec<Value> {
    profile.call("list_approvals", json!({})).await["writes"]
        .as_array()
        .unwrap()
        .clone()
}

/// Has the agent stage a write, and returns it as the panel shows it.
async fn stage(chat: &Chat<'_>, name: &str, arguments: Value) -> Value {
    let output = chat.use_tool(&tool(name, arguments)).await;
    pending(chat.profile)
        .await
        .pop()
        .unwrap_or_else(|| panic!("nothing was staged: {output}"))
}

/// Has the agent stage several writes to skills in one turn, and returns all that wait.
async fn stage_skills(profile: Profile<'_>, writes: &[Value]) -> Vec<Value> {
    let call = |arguments: &Value| tool("skill_manage", arguments.clone());
    let calls: String = writes.iter().map(call).collect();
    profile.say(&calls).await;
    pending(profile).await
}

/// The arguments of a patch to the skill `notes`.
fn patch(old: &str, new: &str) -> Value {
    json!({"action": "patch", "name": "notes", "old_string": old, "new_string": new})
}

fn states(writes: &[Value]) -> Vec<String> {
    let state = |write: &Value| text(&write["state"]["kind"]);
    writes.iter().map(state).collect()
}

async fn decide(profile: Profile<'_>, writes: &[Value], verdict: &str) -> Vec<String> {
    each(
        &profile
            .call("decide", json!({"writes": writes, "verdict": verdict}))
            .await,
        "outcome",
    )
}

/// The changed lines, with word-level marks in brackets.
fn changes(write: &Value) -> Vec<String> {
    let span = |span: &Value| {
        span["plain"].as_str().map_or_else(
            || {
                format!(
                    "[{}]",
                    span["changed"]
                        .as_str()
                        .or(span["hidden"].as_str())
                        .unwrap()
                )
            },
            str::to_owned,
        )
    };
    let line = |line: &Value| {
        format!(
            "{} {}",
            text(&line["change"]),
            line["spans"]
                .as_array()
                .unwrap()
                .iter()
                .map(span)
                .collect::<String>()
        )
    };
    let lines = write["files"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|file| file["lines"].as_array().unwrap());
    lines
        .filter(|line| line["change"] == "added" || line["change"] == "removed")
        .map(line)
        .collect()
}

#[tokio::test]
async fn every_action_is_shown_as_a_diff_and_applied_through_hermes() {
    let stoa = gated().await;
    let a = stoa.profile("a");
    let chat = a.say("hello").await;
    let untouched = stoa.profile("default").files();
    let skill = "skills/notes/SKILL.md";
    let guide = "skills/notes/references/guide.md";
    let memory = "memories/MEMORY.md";

    for (mut arguments, shown, file, after) in [
        (
            json!({"action": "create", "content": SKILL}),
            "added Write short notes.",
            skill,
            SKILL.to_owned(),
        ),
        (
            json!({"action": "patch", "old_string": "short", "new_string": "long"}),
            "added Write [long] notes.",
            skill,
            SKILL.replace("short", "long"),
        ),
        (
            json!({"action": "edit", "content": SKILL}),
            "removed Write [long] notes.",
            skill,
            SKILL.to_owned(),
        ),
        (
            json!({
                "action": "write_file",
                "file_path": "references/guide.md",
                "file_content": "A guide",
            }),
            "added A guide",
            guide,
            "A guide".into(),
        ),
        (
            json!({"action": "remove_file", "file_path": "references/guide.md"}),
            "removed A guide",
            guide,
            String::new(),
        ),
        (
            json!({"action": "delete"}),
            "removed Write short notes.",
            skill,
            String::new(),
        ),
        (
            json!({"action": "add", "content": "Likes tea"}),
            "added Likes tea",
            memory,
            "marker-of-a-memory\n§\nLikes tea".into(),
        ),
        (
            stoa.hermes.rewrite_memory("Likes tea", "Likes coffee"),
            "added Likes [coffee]",
            memory,
            "marker-of-a-memory\n§\nLikes coffee".into(),
        ),
        (
            json!({"action": "remove", "old_text": "coffee"}),
            "removed Likes coffee",
            memory,
            "marker-of-a-memory".into(),
        ),
    ] {
        let (name, field, value) = if file == memory {
            ("memory", "target", "memory")
        } else {
            ("skill_manage", "name", "notes")
        };
        arguments[field] = json!(value);
        let before = a.read(file);
        let write = stage(&chat, name, arguments.clone()).await;

        assert!(
            changes(&write).contains(&shown.to_owned()),
            "{arguments}: {:?}",
            changes(&write)
        );
        assert_eq!(
            (
                &write["state"]["kind"],
                text(&write["conversation"]),
                a.read(file)
            ),
            (&json!("ready"), chat.id.clone(), before)
        );
        assert_eq!(
            (decide(a, &[write], "approve").await, a.read(file)),
            (vec!["approved".to_owned()], after),
            "{arguments}"
        );
    }

    assert_eq!(
        each(
            &a.call("list_approvals", json!({})).await["decisions"],
            "by"
        ),
        ["owner (token)"; 9]
    );
    assert!(stoa.profile("default").files() == untouched);
}

#[tokio::test]
async fn typed_commands_turn_the_gate_on_and_decide_with_no_request_to_the_model() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let in_blocks = "import sys; from ruamel.yaml import YAML\n\
                     YAML().dump(json.load(open(db.db_path.parent / 'config.yaml')), sys.stdout)";
    a.write(
        "config.yaml",
        &format!("# My own note\n{}", a.hermes(in_blocks)),
    );
    a.command("/skills approval on").await;
    let chat = a.say("hello").await;
    let kept = text(
        &stage(
            &chat,
            "skill_manage",
            json!({"action": "create", "name": "notes", "content": SKILL}),
        )
        .await["id"],
    );
    let dropped = text(
        &stage(
            &chat,
            "skill_manage",
            json!({"action": "create", "name": "other", "content": SKILL}),
        )
        .await["id"],
    );
    let asked = a.turns().len();

    assert!(chat.command("/skills pending").await.contains(&kept));
    assert!(
        a.command(&format!("/skills diff {kept}"))
            .await
            .contains("Write short notes.")
    );
    stoa.profile("b")
        .command(&format!("/skills approve {kept}"))
        .await;
    assert_eq!(pending(a).await.len(), 2);
    chat.command(&format!("/skills approve {kept}")).await;
    chat.command(&format!("/skills reject {dropped}")).await;

    assert_eq!(
        (
            a.turns().len(),
            a.read("skills/notes/SKILL.md"),
            a.home().join("skills/other").exists()
        ),
        (asked, SKILL.to_owned(), false)
    );
    assert_eq!(
        each(
            &a.call("list_approvals", json!({})).await["decisions"],
            "outcome"
        ),
        ["rejected", "approved"]
    );
    assert!(a.read("config.yaml").starts_with("# My own note"));
    chat.say("/notes on tea").await;
    assert!(a.last_context().contains("on tea") && a.last_context().contains("invoked the"));
}

#[tokio::test]
async fn a_decision_covers_what_was_shown_and_applies_once() {
    let stoa = gated().await;
    let a = stoa.profile("a");
    let chat = a.say("hello").await;
    let mut writes = Vec::new();
    for fact in ["first", "second", "arrived-since"] {
        writes.push(
            stage(
                &chat,
                "memory",
                json!({"action": "add", "target": "user", "content": fact}),
            )
            .await,
        );
    }

    let (one_tab, another) = tokio::join!(
        decide(a, &writes[..2], "approve"),
        decide(a, &writes[..2], "approve")
    );

    let mut outcomes = [one_tab, another].concat();
    outcomes.sort();
    assert_eq!(
        (outcomes, a.read("memories/USER.md")),
        (
            ["approved", "approved", "gone", "gone"]
                .map(String::from)
                .to_vec(),
            "first\n§\nsecond".into()
        )
    );
    assert_eq!(a.inbox().await["writes"][0]["id"], writes[2]["id"]);
    assert_eq!(
        decide(stoa.profile("b"), &writes[2..], "approve").await,
        ["gone"]
    );
}

#[tokio::test]
async fn a_write_whose_target_changed_is_stale_and_an_unreadable_one_hides_no_other() {
    let stoa = gated().await;
    let a = stoa.profile("a");
    a.write("skills/notes/SKILL.md", SKILL);
    let chat = a.say("hello").await;
    let shown = [
        stage(
            &chat,
            "skill_manage",
            json!({
                "action": "patch",
                "name": "notes",
                "old_string": "short",
                "new_string": "long",
            }),
        )
        .await,
        stage(
            &chat,
            "skill_manage",
            json!({"action": "edit", "name": "notes", "content": SKILL.replace("short", "no")}),
        )
        .await,
    ];

    let by_hand = SKILL.replace("Write short notes.", "Draw pictures.");
    a.write("skills/notes/SKILL.md", &by_hand);
    a.write("pending/skills/torn.json", "{\"id\": ");

    let now = pending(a).await;
    assert_eq!(
        now.iter()
            .map(|write| text(&write["state"]["kind"]))
            .collect::<Vec<_>>(),
        ["blocked", "stale", "unreadable"]
    );
    assert_eq!(decide(a, &shown, "approve").await, ["failed", "failed"]);
    assert_eq!(
        (
            decide(a, &now[..1], "approve").await,
            a.read("skills/notes/SKILL.md")
        ),
        (vec!["failed".to_owned()], by_hand)
    );
    assert_eq!(decide(a, &now, "reject").await, ["rejected"; 3]);
}

#[tokio::test]
async fn invisible_and_direction_changing_characters_are_shown() {
    let stoa = gated().await;
    let chat = stoa.profile("a").say("hello").await;

    let content = SKILL.replace("short", "sh\u{200b}ort \u{202e}\u{e0041}");
    let write = stage(
        &chat,
        "skill_manage",
        json!({"action": "create", "name": "notes", "content": content}),
    )
    .await;

    assert_eq!(
        changes(&write).pop().unwrap(),
        "added Write sh[U+200B]ort [U+202E][U+E0041] notes."
    );
    assert!(
        !write
            .to_string()
            .contains(['\u{200b}', '\u{202e}', '\u{e0041}'])
    );
}

#[tokio::test]
async fn looking_at_staged_writes_changes_no_file_wherever_the_skill_lives() {
    let stoa = gated().await;
    let a = stoa.profile("a");
    let outside = stoa.path("shared-skills");
    std::fs::create_dir_all(outside.join("notes")).unwrap();
    std::fs::write(outside.join("notes/SKILL.md"), SKILL).unwrap();
    a.configure(json!({"skills": {"external_dirs": [outside], "create_dir": outside}}));
    let files = || {
        [
            outside.clone(),
            a.home().join("skills"),
            a.home().join("memories"),
        ]
        .map(|at| files_under(&at))
    };
    let chat = a.say("hello").await;
    for (name, arguments) in [
        (
            "memory",
            json!({"action": "add", "target": "memory", "content": "a new fact"}),
        ),
        (
            "memory",
            stoa.hermes.rewrite_memory("marker-of-a-memory", "replaced"),
        ),
        (
            "skill_manage",
            json!({
                "action": "patch",
                "name": "notes",
                "old_string": "short",
                "new_string": "long",
            }),
        ),
        (
            "skill_manage",
            json!({
                "action": "create",
                "name": "other",
                "content": SKILL.replace("notes", "other"),
            }),
        ),
        ("skill_manage", json!({"action": "delete", "name": "notes"})),
    ] {
        chat.use_tool(&tool(name, arguments)).await;
    }
    let before = files();

    let writes = pending(a).await;

    assert!(
        writes.len() == 5 && writes.iter().all(|write| !changes(write).is_empty()),
        "{writes:#?}"
    );
    assert!(files() == before);
    assert_eq!(decide(a, &writes, "reject").await, ["rejected"; 5]);
    assert!(files() == before);
}

#[tokio::test]
async fn a_batch_is_shown_as_all_that_it_leaves_and_applied_whole() {
    let stoa = gated().await;
    if stoa.hermes == Hermes::V19 {
        return;
    }
    let a = stoa.profile("a");
    a.write(
        "skills/old/SKILL.md",
        &SKILL.replace("name: notes", "name: old"),
    );
    let operations = json!({"operations": [
        {"name": "notes", "action": "create", "category": "work", "content": SKILL},
        {"name": "notes", "action": "patch", "old_string": "short", "new_string": "brief"},
        {"name": "notes", "action": "write_file", "file_path": "scripts/run.sh", "file_content": "echo hi"},
        {"name": "old", "action": "patch", "old_string": "short", "new_string": "long"},
    ]});

    let write = stage(&a.say("hello").await, "skill_manage", operations).await;

    let mut paths = each(&write["files"], "path");
    paths.sort();
    assert_eq!(
        paths,
        [
            "skills/old/SKILL.md",
            "skills/work/notes/SKILL.md",
            "skills/work/notes/scripts/run.sh"
        ]
    );
    assert_eq!(write["target"], "notes, old");
    for line in [
        "added Write brief notes.",
        "added echo hi",
        "added Write [long] notes.",
    ] {
        assert!(
            changes(&write).contains(&line.to_owned()),
            "{line}: {:?}",
            changes(&write)
        );
    }
    assert_eq!(decide(a, &[write], "approve").await, ["approved"]);
    assert_eq!(
        a.read("skills/work/notes/SKILL.md"),
        SKILL.replace("short", "brief")
    );
    assert!(a.read("skills/old/SKILL.md").contains("long"));
}

#[tokio::test]
async fn a_skill_that_another_has_absorbed_is_shown_as_deleted() {
    let stoa = gated().await;
    let a = stoa.profile("a");
    a.write("skills/notes/SKILL.md", SKILL);
    a.write(
        "skills/writing/SKILL.md",
        &SKILL.replace("name: notes", "name: writing"),
    );
    let delete = json!({"action": "delete", "name": "notes", "absorbed_into": "writing"});

    let write = stage(&a.say("hello").await, "skill_manage", delete).await;

    assert_eq!(
        each(&write["files"], "path"),
        ["skills/notes/SKILL.md"],
        "{write}"
    );
    assert!(
        changes(&write).contains(&"removed Write short notes.".to_owned()),
        "{write}"
    );
}
