//! The OpenAPI description, against the routes and against real replies.

use crate::harness::*;

/// Prints what the `jsonschema` package finds wrong with each sample.
const VALIDATE: &str = r#"
import json, sys
from jsonschema import Draft202012Validator
document, samples = json.load(open(sys.argv[1]))
for schema in document["components"]["schemas"].values():
    Draft202012Validator.check_schema(schema)
for name, is_request, value in samples:
    post = document["paths"][f"/api/{name}"]["post"]
    schema = (post["requestBody"] if is_request else post["responses"]["200"])["content"]["application/json"]["schema"]
    for error in Draft202012Validator({**schema, "components": document["components"]}).iter_errors(value):
        print(name, error.message)
"#;

#[tokio::test]
async fn every_function_is_described_and_real_requests_and_replies_fit() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let chat = a.say(&run("echo hi > new.txt")).await;
    let document: Value = stoa.get("/openapi.json").await.json().await.unwrap();

    let routes = stoa.run(&["routes"]).1;
    let functions = routes.lines().filter(|route| route.starts_with("/api/"));
    let functions: Vec<_> = functions.filter(|route| !route.contains('{')).collect();
    let described = document["paths"].as_object().unwrap().keys();
    let (api, files): (Vec<_>, Vec<_>) = described.partition(|path| path.starts_with("/api/"));
    assert_eq!(api, functions);
    assert!(
        files
            .iter()
            .all(|path| routes.lines().any(|route| route == *path))
    );
    let submit = &document["paths"]["/api/submit"]["post"];
    assert!(text(&submit["description"]).starts_with("A message or a slash command."));
    let request = json!({
        "profile": "a", "profiles": ["a"], "id": chat.id, "query": "hi", "text": "/status", "key": "k",
    });
    let mut samples = Vec::new();
    for name in
        "list_profiles list_conversations read_conversation submit search status read_inbox \
        read_activity read_settings list_jobs read_telegram read_usage mark_read"
            .split(' ')
    {
        samples.push(json!([name, true, request]));
        samples.push(json!([name, false, stoa.call(name, request.clone()).await]));
    }
    samples.push(json!(["submit", true, {"profile": "a", "key": "k"}]));
    let file = stoa.path("samples.json");
    std::fs::write(&file, json!([document, samples]).to_string()).unwrap();
    let mut python = std::process::Command::new(stoa.hermes.python());
    let output = python.args(["-c", VALIDATE]).arg(file).output().unwrap();
    assert_eq!(
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        "submit 'text' is a required property\n"
    );
}
