//! What whoever runs Stoa relies on: help, completions, logs and metrics.

use crate::harness::*;

#[tokio::test]
async fn help_and_completions_know_every_command() {
    let stoa = Stoa::stopped().await;
    assert_eq!(
        stoa.run(&["--version"]),
        (true, format!("stoa {}\n", env!("CARGO_PKG_VERSION")))
    );
    for arguments in [
        &["--help"][..],
        &["completions", "bash"],
        &["completions", "zsh"],
        &["completions", "fish"],
    ] {
        let (succeeded, printed) = stoa.run(arguments);
        assert!(
            succeeded
                && ["doctor", "backup", "base-path"]
                    .iter()
                    .all(|word| printed.contains(word)),
            "{printed}"
        );
    }
}

#[tokio::test]
async fn metrics_are_the_owners_and_the_log_is_json_that_holds_no_secret_or_message() {
    let stoa = Stoa::stopped()
        .await
        .with_env("STOA_LOG_FORMAT", "json")
        .with_env("STOA_LOG_LEVEL", "debug")
        .started();
    let chat = stoa
        .profile("a")
        .send("private words [[sleep 600000]]")
        .await;
    chat.send("queued").await;
    let _tab = Tab::on(&chat).await;
    for path in ["/api/made_up", &format!("/login?token={TOKEN}")] {
        stoa.get(path).await;
    }

    let metrics = stoa.get("/metrics").await.text().await.unwrap();

    for line in [
        "stoa_tabs 1",
        "stoa_workers 1",
        r#"stoa_turns{profile="a"} 1"#,
        r#"stoa_queued_messages{profile="a"} 1"#,
        r#"stoa_request_seconds_count{route="/api/submit",status="200"} 2"#,
        r#"stoa_request_seconds_count{route="/api/{name}",status="404"} 1"#,
    ] {
        assert!(
            metrics.lines().any(|given| given == line),
            "{line} is not in {metrics}"
        );
    }
    assert_eq!(
        stoa.http
            .get(stoa.url("/metrics"))
            .send()
            .await
            .unwrap()
            .status(),
        401
    );
    chat.call("stop", json!({})).await;
    chat.idle().await;
    let log = std::fs::read_to_string(stoa.path("stoa.log")).unwrap();
    let entries: Vec<Value> = log
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert!(
        entries
            .iter()
            .any(|entry| entry["conversation"] == chat.id && entry["outcome"] == "stopped"),
        "{log}"
    );
    assert!(
        entries.iter().any(|entry| entry["route"] == "/login"),
        "{log}"
    );
    assert!(
        ![TOKEN, "private words", "marker-of-a-key"]
            .iter()
            .any(|secret| log.contains(secret)),
        "{log}"
    );
}
