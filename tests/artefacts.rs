//! What the agent makes: its list, its previews, its edits and its diagrams.

use std::{fs, os::unix::fs::symlink};

use crate::harness::*;

fn write(path: &str, content: &str) -> String {
    tool("write_file", json!({"path": path, "content": content}))
}

fn put(profile: Profile<'_>, path: &str, content: &str) {
    let path = profile.workspace().join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

/// The status of a request with no sign-in, as a sandboxed frame makes it.
async fn status_in(stoa: &Stoa, preview: &Value, path: &str) -> u16 {
    let url = stoa.url(&format!("/preview/{}/{path}", text(&preview["token"])));
    let response = stoa.http.get(url).send().await.unwrap();
    response.status().as_u16()
}

#[tokio::test]
async fn a_conversation_lists_what_it_made_and_an_edit_counts_its_lines() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    put(a, "older.txt", "not of this conversation");
    let patch = json!({"path": "notes/plan.md", "old_string": "two", "new_string": "2\n3"});
    let script = [
        write("notes/plan.md", "one\ntwo\n"),
        write("draft.txt", &"line\n".repeat(2000)),
        tool("patch", patch),
        run("echo a,b > table.csv && unlink draft.txt"),
        "[[say MEDIA:/tmp/elsewhere.png]]".to_owned(),
    ];
    let chat = a.say(&script.concat()).await;

    let mut listed = each(&chat.call("list_artefacts", json!({})).await, "path");
    listed.sort();
    assert_eq!(listed, ["/tmp/elsewhere.png", "notes/plan.md", "table.csv"]);
    chat.say(&run("mv older.txt renamed.txt")).await;
    let newest = &chat.call("list_artefacts", json!({})).await[0];
    assert_eq!(newest["path"], "renamed.txt");
    let mut calls = chat.read().await.messages;
    calls.retain(|message| message.tool.is_some());
    let lines = |index: usize| json!(calls[index].tool.as_ref().unwrap().lines);
    assert_eq!(lines(1), json!({"added": 2000, "removed": 0}));
    assert_eq!(lines(2), json!({"added": 2, "removed": 1}));
    assert_eq!(lines(3), Value::Null);
    let added = |html: &str| html.matches("<ins>").count();
    let whole = chat
        .call("read_message", json!({"message": calls[1].id}))
        .await;
    assert!(added(&calls[1].blocks[0]) < 1000);
    assert_eq!(added(&text(&whole["blocks"][0])), 2000);
}

#[tokio::test]
async fn a_preview_serves_its_page_and_its_assets_and_nothing_else() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let served = ["site/index.html", "site/data/a b.json", "look.css"];
    let refused = [
        "keys.json",
        "other/page.html",
        "site/.hidden/a.js",
        "site/id_rsa",
    ];
    for path in served.iter().chain(&refused) {
        put(a, path, "content");
    }
    symlink("../keys.json", a.workspace().join("site/link.js")).unwrap();
    symlink(
        a.home().join("config.yaml"),
        a.workspace().join("site/home.js"),
    )
    .unwrap();
    let member = stoa.member("sam", &[("a", "read")]).await;
    let request = json!({"profile": "a", "source": {"file": "site/index.html"}});

    let preview = member.call("open_preview", request).await;

    for path in served.iter().chain(&["site/"]) {
        assert_eq!(status_in(&stoa, &preview, path).await, 200, "{path}");
    }
    let tricks = ["site/link.js", "site/home.js", "site/..%2F..%2Fa.js"];
    for path in refused.iter().chain(&tricks) {
        assert_eq!(status_in(&stoa, &preview, path).await, 403, "{path}");
    }
    put(a, "site/paper", "%PDF-1.4");
    let paper = a
        .call("open_preview", json!({"source": {"file": "site/paper"}}))
        .await;
    assert_eq!(status_in(&stoa, &paper, "site/paper").await, 200);
    assert_eq!(status_in(&stoa, &paper, served[0]).await, 403);
    let guessed = json!({"token": "0".repeat(32)});
    assert_eq!(status_in(&stoa, &guessed, served[0]).await, 404);
    stoa.call("remove_member", json!({"name": "sam"})).await;
    assert_eq!(status_in(&stoa, &preview, served[0]).await, 404);
}

#[tokio::test]
async fn a_preview_is_renewed_only_when_a_file_that_it_asked_for_changes() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    put(a, "index.html", "content");
    let open = async |shown: &Value| {
        let host = "stoa.example:8080";
        let source = json!({"file": "index.html"});
        let request = json!({"source": source, "host": host, "shown": shown["token"]});
        a.call("open_preview", request).await
    };
    let first = open(&Value::Null).await;
    let page = stoa.get(&text(&first["path"])).await;
    assert_eq!(status_in(&stoa, &first, "late.js").await, 404);

    put(a, "unrelated.js", "content");
    assert_eq!(open(&first).await, first);
    put(a, "late.js", "content");
    assert_ne!(open(&first).await, first);

    let policy = page.headers()["content-security-policy"].to_str().unwrap();
    let own = format!("stoa.example:8080/preview/{}/ ", text(&first["token"]));
    assert!(policy.starts_with("sandbox allow-scripts allow-forms;") && policy.contains(&own));
}

#[tokio::test]
async fn a_diagram_is_drawn_for_the_page_and_the_export_and_a_hostile_one_ends_only_itself() {
    let stoa = Stoa::start().await;
    let good = "sequenceDiagram\nA->>+B: Hello\nB-->>-A: Hi\n";
    let hostile = "block-beta\ncolumns 99999999999999\na space:99999999999 b\n";
    let reply = format!("```mermaid\n{hostile}```\n\n```mermaid\n{good}```");
    stoa.profile("a").stored("c", &["Draw", &reply]);

    let refusal = stoa.call("draw_diagram", json!({"source": hostile})).await;
    assert_eq!(refusal["refused"]["reason"], "diagram_not_drawable");
    let drawn = &stoa.call("draw_diagram", json!({"source": good})).await["diagram"];
    let export = stoa.get("/p/a/c/c/export?format=html").await;
    let export = export.text().await.unwrap();

    assert_ne!(drawn["light"], drawn["dark"]);
    assert_eq!(export.matches("<img").count(), 1);
    assert!(export.contains(&text(&drawn["light"])) && export.contains("columns 9999"));
}
