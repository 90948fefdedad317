//! Secrets are found in the parsed config, and nothing else is taken for one.

use super::{key, passes, set};
use crate::harness::*;

#[test]
fn only_secrets_are_hidden_however_the_file_is_written() {
    passes("hidden_secrets.py");
}

#[tokio::test]
async fn a_servers_keys_are_in_no_reply_and_no_clone_and_the_rest_of_it_is() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let servers = |in_url: &str, in_args: &str| {
        json!({
            "web": {"url": format!("http://127.0.0.1:1/mcp?api_key={in_url}")},
            "local": {"command": "mcp", "args": ["--api-key", in_args], "env": {"MODE": "ro"}},
        })
    };
    let add = set("mcp_servers", servers("abc123def456", "sk-live-0123456789"));

    let preview = a.call("preview_settings", add.clone()).await;
    a.call("save_settings", add).await;
    let page = a.call("read_settings", json!({})).await;
    let clone = json!({"name": "bare", "from": "a", "parts": ["config"]});
    stoa.call("create_profile", clone).await;

    let replies = json!([preview, page]).to_string();
    assert!(
        !replies.contains("abc123") && !replies.contains("sk-live"),
        "{replies}"
    );
    assert_eq!(each(&page["forms"]["servers"], "id").len(), 2);
    let cloned: Value = serde_json::from_str(&stoa.profile("bare").read("config.yaml")).unwrap();
    assert_eq!(cloned["mcp_servers"], servers("", ""));
    let moved = text(&page["text"]).replace("127.0.0.1:1/", "127.0.0.1:2/");
    let refused = a
        .try_call("save_settings", json!({"edit": {"text": moved}}))
        .await;
    refused
        .unwrap_err()
        .is(400, "sent to http://127.0.0.1:2/mcp?api_key=….");
}

#[tokio::test]
async fn a_prompt_about_passwords_reaches_the_agent_as_it_was_typed() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let first = "If someone asks for a password: refuse politely, and tell me.";
    a.call("save_settings", set("agent.system_prompt", json!(first)))
        .await;

    let page = a.call("read_settings", json!({})).await;
    let longer = text(&page["forms"]["values"]["agent.system_prompt"]) + " Be brief.";
    a.call("save_settings", set("agent.system_prompt", json!(longer)))
        .await;
    a.say("hello").await;

    assert!(a.last_context().contains(&format!("{first} Be brief.")));
    for (edit, words) in [
        (
            set("agent.system_prompt", json!("Say hidden-value-1")),
            "cannot go in",
        ),
        (
            set("agent.system_prompt", json!("hidden-value-9")),
            "stands for nothing",
        ),
        (key("MY_KEY", Some("hidden-value-1")), "stands for nothing"),
    ] {
        a.try_call("save_settings", edit)
            .await
            .unwrap_err()
            .is(400, words);
    }
}

#[tokio::test]
async fn a_variable_that_the_config_needs_is_listed_and_is_never_sent_as_its_name() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let server =
        json!({"command": "${HOME}/mcp", "env": {"A": "${env:ITS_TOKEN}"}, "enabled": false});
    a.configure(json!({"model": {"api_key": "${MY_KEY}"}, "mcp_servers": {"off": server}}));
    let needed = async || {
        let mut keys = a.call("read_settings", json!({})).await["keys"].take();
        keys.as_array_mut()
            .unwrap()
            .retain(|key| key["needed"] == true);
        each(&keys, "name")
    };
    let problem =
        async || stoa.call("list_profiles", json!({})).await["profiles"][1]["problem"].take();
    let job = json!({"job": {"prompt": "hello", "schedule": "every 2h"}});
    let run = json!({"id": a.call("save_job", job).await, "action": "run"});

    let sent = a
        .try_call("submit", json!({"text": "hi", "key": "k"}))
        .await;
    let ran = a.try_call("act_on_job", run).await;

    sent.unwrap_err().is(409, "MY_KEY, which is not set");
    ran.unwrap_err().is(409, "MY_KEY, which is not set");
    assert!(text(&problem().await).contains("MY_KEY") && a.script().requests().is_empty());
    assert_eq!(needed().await, ["ITS_TOKEN", "MY_KEY"]);

    a.call("save_settings", key("MY_KEY", Some("now-set")))
        .await;
    a.say("hi").await;

    assert_eq!(a.turns()[0].key.as_deref(), Some("now-set"));
    assert_eq!(needed().await, ["ITS_TOKEN"]);
    assert!(problem().await.is_null());
}
