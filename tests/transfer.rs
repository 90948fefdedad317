//! Export, import, and bringing hermes-webui's sessions over.

use std::fs;

use crate::harness::*;

async fn download(stoa: &Stoa, path: &str) -> String {
    stoa.get(path)
        .await
        .error_for_status()
        .unwrap()
        .text()
        .await
        .unwrap()
}

#[tokio::test]
async fn a_profile_moves_whole_through_its_export_and_doubles_nothing() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let b = stoa.profile("b");
    let chat = a
        .say(&format!("hello [[think Hmm]]{}", run("echo printed")))
        .await;
    chat.until(|transcript| transcript.title == "hello").await;
    let branch = text(&chat.call("branch", json!({})).await["conversation"]);
    let export = download(&stoa, "/p/a/export").await;

    let reports = [
        stoa.post("/p/b/import", export.clone()).await.unwrap(),
        stoa.post("/p/b/import", export).await.unwrap(),
    ];

    assert_eq!(
        reports,
        [
            json!({"imported": 2, "present": 0, "skipped": []}),
            json!({"imported": 0, "present": 2, "skipped": []})
        ]
    );
    let essence = async |chat: Chat<'_>| {
        chat.messages()
            .await
            .into_iter()
            .map(|said| (said.role, said.text, said.reasoning, said.at))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        essence(b.chat(&chat.id)).await,
        essence(a.chat(&chat.id)).await
    );
    assert_eq!(
        b.chat(&branch).read().await.origin,
        a.chat(&branch).read().await.origin
    );
    assert_eq!(b.chat(&chat.id).say("onward").await, "You said: onward");
}

#[tokio::test]
async fn what_hermes_exported_is_imported_and_what_is_no_export_is_refused() {
    let stoa = Stoa::start().await;
    stoa.profile("a").stored("theirs", &["asked", "answered"]);
    let export = stoa
        .profile("a")
        .hermes("for session in db.export_all(): print(json.dumps(session))");

    stoa.post("/p/b/import", export).await.unwrap();

    assert_eq!(
        stoa.profile("b").chat("theirs").lines().await,
        ["> asked", "answered"]
    );
    for (file, cause) in [
        ("", "It is empty"),
        ("# Notes", "not JSON"),
        ("{\"title\": 1}", "no session id"),
    ] {
        stoa.post("/p/b/import", file)
            .await
            .unwrap_err()
            .is(400, cause);
    }
}

#[tokio::test]
async fn a_conversation_is_exported_as_markdown_and_as_html_that_runs_nothing() {
    let stoa = Stoa::start().await;
    stoa.profile("a")
        .stored("chat", &["<script>alert(1)</script>", "A **bold** reply"]);

    let markdown = download(&stoa, "/p/a/c/chat/export?format=md").await;
    let html = download(&stoa, "/p/a/c/chat/export?format=html").await;

    assert!(
        markdown
            .ends_with("## You\n\n<script>alert(1)</script>\n\n## Hermes\n\nA **bold** reply\n"),
        "{markdown}"
    );
    assert!(
        html.contains("<strong>bold</strong>")
            && !html.contains("<script")
            && !html
                .replace(r#"<link rel="icon" href="data:,">"#, "")
                .contains("<link"),
        "{html}"
    );
    assert_eq!(
        stoa.get("/p/a/c/chat/export?format=pdf").await.status(),
        400
    );
}

#[tokio::test]
async fn hermes_webuis_sessions_come_over_once_each_into_its_profile() {
    let stoa = Stoa::stopped().await;
    let default = stoa.profile("default");
    let a = stoa.profile("a");
    let state = stoa.path("hermes/webui");
    let said = json!([
        {"role": "user", "content": "asked", "timestamp": 100},
        {"role": "assistant", "content": "answered"},
    ]);
    a.stored("shared", &["asked", "answered"]);
    for (id, mut session) in [
        (
            "pinned",
            json!({"title": "Pinned one", "profile": "a", "pinned": true, "project_id": "p1"}),
        ),
        (
            "shared",
            json!({"title": "Known to Hermes", "profile": "a"}),
        ),
        ("shelved", json!({"title": "Untitled", "archived": true})),
        ("stray", json!({"profile": "nobody"})),
    ] {
        (
            session["session_id"],
            session["messages"],
            session["created_at"],
        ) = (json!(id), said.clone(), json!(100));
        default.write(&format!("webui/sessions/{id}.json"), &session.to_string());
    }
    default.write("webui/sessions/torn.json", "{\"session_id\": ");
    default.write("webui/sessions/_index.json", "[]");
    default.write(
        "webui/projects.json",
        r#"[{"project_id": "p1", "name": "Garden"}]"#,
    );
    let source = files_under(&state);
    let untouched = a.files();
    let import = |extra: &[&str]| {
        Some(stoa.run(&[&["import", "hermes-webui"], extra].concat()))
            .filter(|(succeeded, _)| *succeeded)
            .unwrap()
            .1
    };

    assert!(import(&["--dry-run"]).contains("2 would be imported, 1 already there, 2 skipped."));
    assert!(a.files() == untouched && !fs::exists(default.home().join("state.db")).unwrap());
    let report = import(&[]);
    assert!(import(&[]).contains("0 imported, 3 already there, 2 skipped."));

    assert!(
        report.contains("stray.json: skipped: There is no profile named nobody")
            && report.contains("[5/5] sessions/torn.json: skipped: it is not JSON"),
        "{report}"
    );
    assert_eq!(files_under(&state), source);
    stoa.restart();
    let rows = &a.call("list_conversations", json!({})).await["items"];
    assert_eq!(
        (each(rows, "title"), &rows[1]["pinned"], &rows[1]["project"]),
        (
            vec!["Known to Hermes".into(), "Pinned one".into()],
            &json!(true),
            &json!("Garden")
        )
    );
    assert_eq!(
        (
            a.chat("shared").lines().await.len(),
            a.chat("pinned").lines().await
        ),
        (2, vec!["> asked".into(), "answered".into()])
    );
    assert_eq!(
        each(
            &default
                .call("list_conversations", json!({"shelf": "archived"}))
                .await["items"],
            "id"
        ),
        ["shelved"]
    );
}

#[tokio::test]
async fn pins_tags_projects_and_notes_travel_with_their_conversation() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let b = stoa.profile("b");
    b.stored("earlier", &["so that the rows", "get other ids"]);
    let chat = a.say("hello").await;
    chat.call("set_cwd", json!({"path": "sub"})).await;
    chat.say("again").await;
    for marking in [
        json!({"pin": true}),
        json!({"add_tag": "mine"}),
        json!({"project": "Garden"}),
    ] {
        let request = json!({"ids": [chat.id], "marking": marking});
        a.call("mark", request).await;
    }

    let export = download(&stoa, &format!("/p/a/c/{}/export", chat.id)).await;
    stoa.post("/p/b/import", export).await.unwrap();

    let lines = b.chat(&chat.id).lines().await;
    assert_eq!(lines, chat.lines().await);
    assert!(lines[2].starts_with("(Working in"), "{lines:?}");
    let pinned = json!({"shelf": "pinned"});
    let row = &b.call("list_conversations", pinned).await["items"][0];
    assert_eq!(row["id"], chat.id);
    assert_eq!(row["tags"], json!(["mine"]));
    assert_eq!(row["project"], "Garden");
}

#[tokio::test]
async fn a_conversation_of_many_pages_is_exported_whole_in_each_format() {
    let stoa = Stoa::start().await;
    let said: Vec<_> = (0..30)
        .map(|number| format!("<{number}> {}", "é".repeat(20_000)))
        .collect();
    let said: Vec<_> = said.iter().map(String::as_str).collect();
    stoa.profile("a").stored("chat", &said);

    let markdown = download(&stoa, "/p/a/c/chat/export?format=md").await;
    let html = download(&stoa, "/p/a/c/chat/export?format=html").await;
    let export = download(&stoa, "/p/a/c/chat/export").await;
    stoa.post("/p/b/import", export).await.unwrap();

    let paragraphs: Vec<_> = markdown
        .lines()
        .filter(|line| line.starts_with('<'))
        .collect();
    assert!(paragraphs == said);
    assert_eq!(html.matches("<article").count(), said.len());
    assert!(html.ends_with("</article>\n</html>\n"));
    let imported = stoa
        .profile("b")
        .column("SELECT content FROM messages ORDER BY id");
    assert!(imported == said);
}

#[tokio::test]
async fn an_upload_that_is_refused_halfway_leaves_no_file() {
    let stoa = Stoa::start().await;

    let refused = stoa.post("/p/a/uploads?name=big", vec![0; 51 << 20]).await;

    refused.unwrap_err().is(413, "50 MB");
    let uploads = fs::read_dir(stoa.path("data/uploads/a")).unwrap();
    assert_eq!(uploads.count(), 0);
}
