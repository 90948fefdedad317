//! The first run, the command line and `stoa doctor`.

use crate::harness::*;

#[tokio::test]
async fn a_profile_with_no_model_is_set_up_and_no_provider_is_contacted_unasked() {
    let stoa = Stoa::stopped().await;
    let a = stoa.profile("a");
    a.configure(json!({"model": null}));
    stoa.restart();
    let setup = json!({
        "setup": {
            "kind": "custom",
            "base_url": a.script().base_url(),
            "key": "typed-key",
            "model": "scripted",
        },
    });

    assert!(
        stoa.get("/p/a")
            .await
            .text()
            .await
            .unwrap()
            .contains("Which model should Hermes use?")
    );
    a.try_call("submit", json!({"text": "hi", "key": "k"}))
        .await
        .unwrap_err()
        .is(409, "no model is set");
    a.try_call(
        "test_provider",
        json!({"setup": {"kind": "custom", "base_url": "localhost"}}),
    )
    .await
    .unwrap_err()
    .is(400, "http://");
    assert!(a.script().requests().is_empty());

    assert_eq!(
        a.call("test_provider", setup.clone()).await,
        json!(stoa_script::MODELS)
    );
    a.call("save_provider", setup).await;

    assert_eq!(a.say("hi").await.lines().await, ["> hi", "You said: hi"]);
    assert_eq!(a.turns()[0].key.as_deref(), Some("typed-key"));
    assert!(
        !a.read("config.yaml").contains("typed-key")
            && !stoa.profile("default").read(".env").contains("typed-key")
    );
}

#[tokio::test]
async fn a_server_whose_context_hermes_would_refuse_fails_the_test_unless_the_profile_states_one() {
    let models = json!({"data": [{"id": "small", "meta": {"n_ctx_train": 8192}}]});
    let routes = axum::Router::new().route(
        "/v1/models",
        axum::routing::get(async || axum::Json(models)),
    );
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let setup = json!({
        "setup": {
            "kind": "custom",
            "base_url": format!("http://{}/v1", listener.local_addr().unwrap()),
        },
    });
    tokio::spawn(async { axum::serve(listener, routes).await });
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");

    assert_eq!(
        a.call("test_provider", setup.clone()).await,
        json!(["small"])
    );
    a.configure(json!({"model": null}));
    a.try_call("test_provider", setup)
        .await
        .unwrap_err()
        .is(400, "8,192 tokens, and Hermes needs 64,000");
}

#[tokio::test]
async fn doctor_names_each_problem_and_its_way_out() {
    let stoa = Stoa::stopped().await;
    let (healthy, report) = stoa.run(&["doctor"]);
    assert!(
        healthy && report.contains(&format!("ok       Hermes: {}", stoa.hermes.series())),
        "{report}"
    );

    stoa.profile("a").write("config.yaml", "model: [\n");
    stoa.profile("b")
        .configure(json!({"terminal": {"cwd": "/no/such/place"}}));
    let (healthy, report) = stoa.run(&["doctor", "--hermes-python", "/no/python"]);

    let problems: Vec<_> = report
        .lines()
        .filter(|line| line.starts_with("PROBLEM"))
        .collect();
    assert!(!healthy && problems.len() == 3, "{report}");
    assert!(
        problems[0].contains("--hermes-python")
            && problems[1].contains("config.yaml")
            && problems[2].contains("/no/such/place")
    );
}

#[tokio::test]
async fn a_second_server_on_one_data_directory_refuses() {
    let stoa = Stoa::start().await;

    let (started, said) = stoa.run(&[]);

    assert!(!started && said.contains("Another Stoa is using"), "{said}");
}

#[tokio::test]
async fn the_self_test_passes_and_touches_nothing_of_the_users() {
    let stoa = Stoa::stopped().await;
    let untouched = files_under(&stoa.path("hermes"));

    let (healthy, report) = stoa.run(&["doctor", "--self-test"]);

    let passed: Vec<_> = report
        .lines()
        .filter_map(|line| line.strip_prefix("ok       ")?.split(':').next())
        .collect();
    let mut expected = vec![
        "Hermes",
        "Contract",
        "A turn",
        "An approval",
        "A staged write",
        "A compression",
        "An undo",
    ];
    expected.retain(|check| *check != "Contract" || stoa.hermes > Hermes::V19);
    assert!(
        healthy && passed == expected && !report.contains("never tested"),
        "{report}"
    );
    assert!(files_under(&stoa.path("hermes")) == untouched && !stoa.path("data").exists());
}
