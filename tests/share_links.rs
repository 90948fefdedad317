//! A share link shows what its preview did, and nothing else.

use crate::harness::*;

/// The status, the headers and the page that a stranger gets.
async fn visit(stoa: &Stoa, share: &Value) -> (u16, String, String) {
    let response = stoa
        .http
        .get(stoa.url(&text(&share["path"])))
        .send()
        .await
        .unwrap();
    let headers = format!("{:?}", response.headers());
    (
        response.status().as_u16(),
        headers,
        response.text().await.unwrap(),
    )
}

#[tokio::test]
async fn a_link_shows_its_preview_without_secrets_homes_or_a_way_into_stoa() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    a.set_variables("SERVICE_TOKEN=a-token-from-the-env\nDB_PWD=a-password-of-a-db");
    stoa.profile("default").write(
        "config.yaml",
        "model: [\n  api_key: a-key-in-a-broken-file\n",
    );
    let own_page = stoa.url("/p/a");
    let api_key = text(&a.call("create_api_key", json!({"name": "x"})).await);
    a.write(
        "auth.json",
        r#"{"providers": {"x": {"refresh_token": "a-token-of-a-sign-in"}}}"#,
    );
    let private = [
        "a-token-from-the-env",
        "a-token-of-a-sign-in",
        "a-password-of-a-db",
        "a-key-in-a-broken-file",
        "postgres://app:in-an-address@db",
        "-I/home/builder",
        &own_page,
        &api_key,
        "marker-of-b-key",
        TOKEN,
        "sk-proj-0123456789abcdefghijklmnopqrstuvwxyz",
        &a.home().display().to_string(),
        "/home/someone",
        r"C:\Users\someone",
    ];
    let all = private.join(" ");
    let links =
        "MEDIA:/tmp/x.png `src/main.rs` [in](/p/a) [out](https://example.com/home/kept) <script>";
    let reply = json!(format!("{all}\n\n{links}"));
    let prompt = format!(
        "{all}\n\n[[think a-thought]]{}[[say {reply}]]",
        run("cat note.txt")
    );
    let chat = a.stored("c", &["hello", "hi"]);
    chat.say(&prompt).await;
    chat.call("rename", json!({"title": "Keys: a-token-from-the-env"}))
        .await;
    chat.command("/status").await;

    let preview = chat.call("preview_share", json!({})).await;
    let share = chat
        .call("create_share", json!({"version": preview["version"]}))
        .await;
    let whole = chat
        .call(
            "create_share",
            json!({"content": {"tools": true, "reasoning": true}}),
        )
        .await;

    let (status, headers, page) = visit(&stoa, &share).await;
    assert!(
        status == 200 && page.ends_with(&format!("</h1>\n{}</html>\n", text(&preview["html"])))
    );
    for header in [
        "noindex",
        "no-referrer",
        "default-src 'none'",
        "sandbox",
        "no-store",
    ] {
        assert!(headers.contains(header), "{headers}");
    }
    let (_, _, with_all) = visit(&stoa, &whole).await;
    for page in [&page, &with_all] {
        let body = page.split_once("</style>").unwrap().1;
        for secret in private
            .iter()
            .chain(&["<script", "src=", "data-path", "/status"])
        {
            assert!(!body.contains(secret), "{secret} is in {body}");
        }
        let mut targets = body.split("href=\"").skip(1);
        assert!(targets.all(|target| target.starts_with("https://example.com/home/kept")));
    }
    for chosen in ["marker-of-a-note", "<summary>Reasoning"] {
        assert!(
            with_all.contains(chosen) && !page.contains(chosen),
            "{chosen}"
        );
    }

    chat.say("said-later").await;
    assert_eq!(visit(&stoa, &share).await.2, page);
    let stale = chat.try_call("create_share", json!({"version": preview["version"]}));
    stale
        .await
        .unwrap_err()
        .is(409, "has changed since the preview");
}

#[tokio::test]
async fn a_link_outlasts_a_restart_and_a_rename_and_ends_by_time_revocation_or_deletion() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let (chat, other) = (
        a.stored("c", &["hello", "hi"]),
        a.stored("d", &["other", "hi"]),
    );
    let brief = chat.call("create_share", json!({"seconds": 1})).await;
    let revoked = chat.call("create_share", json!({})).await;
    let of_deleted = other.call("create_share", json!({})).await;
    let kept = chat.call("create_share", json!({})).await;
    for seconds in [0, 366 * 86_400] {
        let made = chat.try_call("create_share", json!({"seconds": seconds}));
        made.await.unwrap_err().is(400, "365 days");
    }

    let revoke = json!({"share": revoked["id"]});
    let elsewhere = stoa.profile("b").try_call("revoke_share", revoke.clone());
    elsewhere.await.unwrap_err().is(404, "revoked");
    a.call("revoke_share", revoke).await;
    other.call("delete_conversation", json!({})).await;
    a.call("rename_profile", json!({"name": "renamed"})).await;
    stoa.restart();

    until(
        async || visit(&stoa, &brief).await.0,
        |status| *status == 404,
    )
    .await;
    let unknown = visit(&stoa, &json!({"path": "/share/0a"})).await.2;
    for ended in [&brief, &revoked, &of_deleted] {
        assert_eq!(visit(&stoa, ended).await.2, unknown);
    }
    assert_eq!(visit(&stoa, &kept).await.0, 200);
    assert_eq!(
        stoa.call("list_shares", json!({"profile": "renamed"}))
            .await,
        json!([kept])
    );
    std::fs::remove_dir_all(stoa.path("hermes/profiles/renamed")).unwrap();
    assert_eq!(visit(&stoa, &kept).await.0, 404);
}
