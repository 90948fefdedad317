//! Tokens, cost and logs.

use crate::harness::*;

#[tokio::test]
async fn an_unknown_cost_is_not_zero_and_text_in_the_csv_stays_text() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let b = stoa.profile("b");
    a.say("[[usage 1200]]").await;
    b.hermes("");
    let sql = "INSERT INTO sessions (id, source, model, started_at, input_tokens, output_tokens, \
        estimated_cost_usd, cost_status) VALUES
               ('1', 'cli', 'priced', 86400, 10, 1, 0.25, 'estimated'), ('2', 'cli', 'priced', \
               90000, 20, 2, 0.5, 'estimated'),
               ('3', 'cli', 'priced', 90000, 5, 0, 0, 'unknown'), ('4', 'cron', \
               '=HYPERLINK(\"x\"), y', 0, 7, 0, 0, 'included')";
    b.database().execute_batch(sql).unwrap();

    let recent = stoa
        .call("read_usage", json!({"profiles": ["a", "b"], "days": 2}))
        .await["rows"]
        .take();
    let csv = stoa
        .get("/usage.csv?profiles=b")
        .await
        .text()
        .await
        .unwrap();

    assert_eq!(
        (
            each(&recent, "profile"),
            &recent[0]["cost"],
            recent[0]["input_tokens"].as_u64() >= Some(1200)
        ),
        (vec!["a".into()], &Value::Null, true)
    );
    let expected = [
        r#"1970-01-01,"b","'=HYPERLINK(""x""), y","cron",7,0,0,0.000000"#,
        r#"1970-01-02,"b","priced","cli",30,3,0,0.750000"#,
        r#"1970-01-02,"b","priced","cli",5,0,0,unknown"#,
    ];
    assert_eq!(csv.lines().skip(1).collect::<Vec<_>>(), expected);
}

#[tokio::test]
async fn a_log_is_read_from_its_end_and_only_a_log_is_read() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    a.write(
        "logs/agent.log",
        &format!(
            "{}\x1b[31mthe end\x1b[0m\n",
            "an earlier line\n".repeat(10_000)
        ),
    );

    let tail = text(&a.call("read_log", json!({})).await["text"]);

    assert!(
        tail.starts_with("an earlier line\n")
            && tail.ends_with("\nthe end\n")
            && tail.len() <= 64 << 10
    );
    a.try_call("read_log", json!({"name": "../config.yaml"}))
        .await
        .unwrap_err()
        .is(404, "no log");
}

#[tokio::test]
async fn a_deleted_conversation_still_counts_and_only_once_when_it_is_imported_again() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let chat = a.stored("chat", &["hello", "hi"]);
    a.stored("other", &["hello", "hi"]);
    a.hermes(
        "db.create_session('helper', source='subagent', parent_session_id='chat', \
         model_config={'_delegate_from': 'chat'})",
    );
    let spend = "UPDATE sessions SET model = 'm', input_tokens = 100, output_tokens = 7";
    a.database().execute_batch(spend).unwrap();
    let usage = async || {
        let request = json!({"profiles": ["a"], "days": 2});
        stoa.call("read_usage", request).await["rows"].take()
    };
    let before = usage().await;
    let export = stoa.get("/p/a/export").await.bytes().await.unwrap();
    assert_eq!(before[0]["input_tokens"], 200);

    chat.call("delete_conversation", json!({})).await;
    assert_eq!(a.column("SELECT id FROM sessions"), ["other"]);
    assert_eq!(usage().await, before);

    stoa.post("/p/a/import", export).await.unwrap();
    assert_eq!(usage().await, before);
    chat.call("delete_conversation", json!({})).await;
    assert_eq!(usage().await, before);
}
