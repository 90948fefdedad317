//! Skills and memory, as the user edits them.

mod installs;
mod skills;

use crate::harness::*;

#[tokio::test]
async fn a_skill_is_created_edited_disabled_and_deleted_past_the_gate() {
    let stoa = Stoa::with(json!({"skills": {"write_approval": true}})).await;
    let a = stoa.profile("a");
    let change = async |change: Value| {
        a.try_call("change_skill", json!({"id": "notes", "change": change}))
            .await
    };
    let first = "---\nname: notes\ndescription: Takes notes\n---\n\nFirst.\n";

    change(json!({"create": {"text": "No header"}}))
        .await
        .unwrap_err()
        .is(400, "frontmatter");
    change(json!({"create": {"category": "writing", "text": first}}))
        .await
        .unwrap();
    change(json!({"write": {"path": "references/guide.md", "text": "A guide"}}))
        .await
        .unwrap();
    change(json!({"write": {"path": "../../escape.md", "text": "Out"}}))
        .await
        .unwrap_err()
        .is(400, "..");
    change(json!({
        "write": {"path": "SKILL.md", "base": first, "text": first.replace("First", "Second")},
    }))
    .await
    .unwrap();
    change(json!({"write": {"path": "SKILL.md", "base": first, "text": first}}))
        .await
        .unwrap_err()
        .is(409, "not as it was");

    assert_eq!(
        each(&a.call("read_skill", json!({"id": "notes"})).await, "text"),
        [first.replace("First", "Second").as_str(), "A guide"]
    );
    assert_eq!(
        stoa.profile("b").call("list_skills", json!({})).await,
        json!([])
    );
    change(json!({"enable": false})).await.unwrap();
    let listed = json!([
        {
            "id": "notes",
            "name": "notes",
            "description": "Takes notes",
            "category": "writing",
            "enabled": false,
        },
    ]);
    assert_eq!(a.call("list_skills", json!({})).await, listed);
    assert!(a.command("/notes").await.starts_with("There is no command"));
    change(json!("delete")).await.unwrap();
    assert!(!a.home().join("skills/writing/notes").exists());
}

#[tokio::test]
async fn a_save_over_the_agents_change_shows_the_conflict_and_loses_neither() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let opened = a.call("read_memory", json!({})).await;
    assert_eq!(
        (each(&opened, "file"), &opened[0]["limit"]),
        (
            ["memory", "user", "soul"].map(String::from).to_vec(),
            &json!(2200)
        )
    );
    a.say(&tool(
        "memory",
        json!({"action": "add", "target": "memory", "content": "the agent's"}),
    ))
    .await;

    let conflict = a
        .call(
            "save_memory",
            json!({
                "file": "memory",
                "base": opened[0]["text"],
                "text": "marker-of-a-memory\r\n§\r\nmine\r\n",
            }),
        )
        .await;
    assert_eq!(
        (
            &conflict["saved"],
            a.read("memories/MEMORY.md").contains("mine")
        ),
        (&json!(false), false)
    );
    let merged = a
        .call(
            "save_memory",
            json!({
                "file": "memory",
                "base": conflict["current"]["text"],
                "text": conflict["merged"],
            }),
        )
        .await;

    assert_eq!(
        a.read("memories/MEMORY.md"),
        "marker-of-a-memory\n§\nmine\n§\nthe agent's"
    );
    let too_long =
        json!({"file": "memory", "base": merged["current"]["text"], "text": "x".repeat(2201)});
    a.try_call("save_memory", too_long)
        .await
        .unwrap_err()
        .is(400, "allows 2200");
    a.call(
        "save_memory",
        json!({"file": "soul", "base": opened[2]["text"], "text": "Speak like a pirate."}),
    )
    .await;
    a.say("hello").await;
    assert!(a.last_context().contains("Speak like a pirate.") && a.last_context().contains("mine"));
}

#[tokio::test]
async fn two_edits_are_merged_by_line_and_an_overlap_is_marked() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let compare = async |mine: &str, theirs: &str| {
        let edits = json!({"base": "a\nb\nc\n", "mine": mine, "theirs": theirs});
        a.call("compare_edits", edits).await
    };

    let apart = compare("A\nb\nc\n", "a\nb\nC\n").await;
    assert_eq!(apart["merged"], "A\nb\nC\n");
    assert_eq!(apart["overlaps"], false);
    assert_eq!(
        each(&apart["theirs"], "change"),
        ["same", "same", "removed", "added"]
    );
    let together = compare("mine\nb\nc\n", "theirs\nb\nc\n").await;
    assert_eq!(together["overlaps"], true);
    assert!(text(&together["merged"]).contains("mine\n=======\ntheirs\n"));
}
