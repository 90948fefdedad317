//! A change to a skill touches that skill alone, and a deletion can be undone.

use std::{fs, os::unix::fs::symlink};

use crate::harness::*;

fn skill_text(name: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: About {name}\n---\n\n{body}\n")
}

/// Writes a skill that is named after its folder, and whose instructions are its path.
fn add(profile: Profile, path: &str) {
    let name = path.rsplit('/').next().unwrap();
    profile.write(&format!("skills/{path}/SKILL.md"), &skill_text(name, path));
}

async fn try_change(profile: Profile<'_>, id: &str, change: Value) -> Result<Value, Refusal> {
    let request = json!({"id": id, "change": change});
    profile.try_call("change_skill", request).await
}

async fn change(profile: Profile<'_>, id: &str, change: Value) {
    try_change(profile, id, change).await.unwrap();
}

/// Replaces a skill's SKILL.md.
async fn rewrite(profile: Profile<'_>, id: &str, text: &str) {
    let files = profile.call("read_skill", json!({"id": id})).await;
    let write = json!({"path": "SKILL.md", "base": files[0]["text"], "text": text});
    change(profile, id, json!({"write": write})).await;
}

/// Each skill's id, with ` off` after a disabled one.
async fn listed(profile: Profile<'_>) -> Vec<String> {
    let skills = profile.call("list_skills", json!({})).await;
    let line = |skill: &Value| {
        let state = if skill["enabled"] == true { "" } else { " off" };
        format!("{}{state}", text(&skill["id"]))
    };
    skills.as_array().unwrap().iter().map(line).collect()
}

#[tokio::test]
async fn a_skill_named_like_a_category_never_takes_the_category_along() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    add(a, "research/arxiv");
    add(a, "research/cite");
    add(a, "notes");
    let create = |category: Option<&str>| json!({"create": {"category": category, "text": skill_text("research", "Look.")}});

    let refusal = try_change(a, "research", create(None)).await.unwrap_err();
    refusal.is(400, "is a category");
    let inside = try_change(a, "research", create(Some("notes"))).await;
    inside.unwrap_err().is(400, "is a skill");
    // Hermes 0.19 lets the agent make it.
    add(a, "research");
    let files = a.call("read_skill", json!({"id": "research"})).await;
    assert_eq!(each(&files, "path"), ["SKILL.md"]);
    change(a, "research", json!("delete")).await;

    assert_eq!(listed(a).await, ["notes", "arxiv", "cite"]);
    change(a, "research", json!("restore")).await;
    assert_eq!(listed(a).await, ["notes", "research", "arxiv", "cite"]);
}

#[tokio::test]
async fn two_skills_of_one_name_are_each_listed_read_changed_and_deleted() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    add(a, "devops/ship");
    add(a, "web/ship");
    assert_eq!(listed(a).await, ["devops/ship", "web/ship"]);

    for id in ["devops/ship", "web/ship"] {
        let files = a.call("read_skill", json!({"id": id})).await;
        assert_eq!(files[0]["text"], skill_text("ship", id));
        rewrite(a, id, &skill_text("ship", &format!("New {id}"))).await;
    }
    let guess = try_change(a, "ship", json!("delete")).await;
    guess.unwrap_err().is(409, "devops/ship, web/ship");
    let disabled = try_change(a, "web/ship", json!({"enable": false})).await;
    if stoa.hermes.series() == "0.22" {
        disabled.unwrap();
        assert_eq!(listed(a).await, ["devops/ship", "web/ship off"]);
    } else {
        disabled.unwrap_err().is(409, "together");
    }
    change(a, "web/ship", json!("delete")).await;

    assert_eq!(listed(a).await, ["ship"]);
    let left = a.read("skills/devops/ship/SKILL.md");
    assert_eq!(left, skill_text("ship", "New devops/ship"));
    let again = try_change(a, "web/ship", json!("delete")).await;
    again.unwrap_err().is(400, "no skill named web/ship");
}

#[tokio::test]
async fn a_new_file_never_empties_an_old_one_however_its_path_is_spelled() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    add(a, "notes");
    a.write("skills/notes/references/a.md", "Kept");
    symlink(".", a.home().join("skills/notes/references/here")).unwrap();

    for (path, status) in [
        ("references/./a.md", 409),
        ("./references//a.md/", 409),
        ("references/here/a.md", 409),
        ("./SKILL.md", 409),
        ("references/x/../a.md", 400),
    ] {
        let write = json!({"write": {"path": path, "text": ""}});
        try_change(a, "notes", write)
            .await
            .unwrap_err()
            .is(status, "");
    }
    let removal = json!({"remove_file": {"path": "./SKILL.md"}});
    let refusal = try_change(a, "notes", removal).await.unwrap_err();
    refusal.is(400, "Delete the skill");

    let files = a.call("read_skill", json!({"id": "notes"})).await;
    let index = skill_text("notes", "notes");
    assert_eq!(each(&files, "text"), [index.as_str(), "Kept"]);
}

#[tokio::test]
async fn a_linked_skill_is_read_and_edited_in_place_and_only_its_link_is_deleted() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let real = stoa.path("repository");
    fs::create_dir_all(real.join(".git")).unwrap();
    fs::write(real.join("SKILL.md"), skill_text("linked", "Old.")).unwrap();
    fs::write(real.join(".git/config"), "").unwrap();
    fs::write(real.join(".env"), "KEY=secret").unwrap();
    fs::create_dir_all(real.join("scripts")).unwrap();
    fs::write(real.join("scripts/.env"), "KEY=secret").unwrap();
    let link = a.home().join("skills/linked");
    fs::create_dir_all(a.home().join("skills")).unwrap();
    symlink(&real, &link).unwrap();
    let new = skill_text("linked", "New.");

    rewrite(a, "linked", &new).await;
    let write = json!({"write": {"path": "references/a.md", "text": "A"}});
    change(a, "linked", write).await;
    let files = a.call("read_skill", json!({"id": "linked"})).await;
    assert_eq!(each(&files, "path"), ["SKILL.md", "references/a.md"]);
    let broken = json!({"write": {"path": "SKILL.md", "base": new, "text": "No header"}});
    let refusal = try_change(a, "linked", broken).await.unwrap_err();
    refusal.is(400, "frontmatter");
    change(a, "linked", json!("delete")).await;

    assert!(!link.is_symlink());
    assert_eq!(fs::read_to_string(real.join("SKILL.md")).unwrap(), new);
    change(a, "linked", json!("restore")).await;
    assert_eq!(fs::read_link(link).unwrap(), real);
}

#[tokio::test]
async fn a_deleted_skill_comes_back_whole_and_never_over_another() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    add(a, "writing/notes");
    a.write("skills/writing/notes/assets/logo.bin", "\0\u{1}");
    let before = files_under(&a.home().join("skills/writing"));
    change(a, "notes", json!({"enable": false})).await;
    change(a, "notes", json!("delete")).await;
    let deleted = a.call("list_deleted_skills", json!({})).await;
    assert_eq!(each(&deleted, "path"), ["writing/notes"]);
    let first = text(&deleted[0]["id"]);

    add(a, "writing/notes");
    let refusal = try_change(a, &first, json!("restore")).await.unwrap_err();
    refusal.is(409, "another writing/notes");
    change(a, "notes", json!("delete")).await;
    change(a, &first, json!("restore")).await;

    assert_eq!(files_under(&a.home().join("skills/writing")), before);
    assert_eq!(listed(a).await, ["notes off"]);
    let again = try_change(a, &first, json!("restore")).await;
    again.unwrap_err().is(404, "no deleted skill");
    let elsewhere = try_change(stoa.profile("b"), "notes", json!("restore")).await;
    elsewhere.unwrap_err().is(404, "no deleted skill");
}

#[tokio::test]
async fn a_skill_keeps_its_switch_when_renamed_and_a_new_one_starts_enabled() {
    let stoa = Stoa::with(json!({"skills": {"disabled": ["stale", "elsewhere"]}})).await;
    let a = stoa.profile("a");
    add(a, "notes");
    change(a, "notes", json!({"enable": false})).await;
    let create = |name: &str| json!({"create": {"text": skill_text(name, "New.")}});

    rewrite(a, "notes", &skill_text("jottings", "Renamed.")).await;
    assert_eq!(listed(a).await, ["notes off"]);
    change(a, "notes", json!("delete")).await;
    for name in ["jottings", "notes", "stale"] {
        change(a, name, create(name)).await;
    }

    assert_eq!(listed(a).await, ["jottings", "notes", "stale"]);
    assert!(a.read("config.yaml").contains("elsewhere"));
}

#[tokio::test]
async fn a_skills_page_shows_ordinary_writing_as_it_is_and_spells_out_what_hides() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let ordinary = "⚠\u{fe0f} 👩\u{200d}💻 می\u{200c}خواهم";
    let body = format!("{ordinary} a\u{202e}b");
    a.write("skills/notes/SKILL.md", &skill_text("notes", &body));

    let files = a.call("read_skill", json!({"id": "notes"})).await;

    let html = text(&files[0]["html"]);
    assert!(html.contains(&format!("{ordinary} a⟨U+202E⟩b")), "{html}");
}
