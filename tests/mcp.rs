//! MCP servers, against one that is made with the official SDK.

use std::process::Stdio;

use tokio::io::{AsyncBufReadExt, BufReader};

use crate::harness::*;

const SERVER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/mcp_server.py");

fn command(flag: &str) -> String {
    format!("'{}' '{SERVER}' {flag}", Hermes::V19.python().display())
}

async fn test(profile: Profile<'_>, name: &str) -> Result<Value, Refusal> {
    profile
        .try_call("test_mcp_server", json!({"name": name}))
        .await
}

/// The agent's own connection to a server, once it has been made or has failed.
async fn settled(profile: Profile<'_>, name: &str) -> Value {
    let state = async || {
        one_of(
            &profile.call("read_mcp_states", json!({})).await,
            "name",
            name,
        )
    };
    until(state, |state| state["state"] != "connecting").await
}

fn offered_tools(profile: Profile) -> String {
    profile.turns().last().unwrap().body["tools"].to_string()
}

#[tokio::test]
async fn a_server_is_added_tested_and_called_and_one_of_its_tools_is_switched_off() {
    let stoa = Stoa::with(json!({"tools": {"tool_search": {"enabled": "off"}}})).await;
    let (a, b) = (stoa.profile("a"), stoa.profile("b"));
    let untouched = b.files();
    let draft = json!({"name": "sums", "source": command(""), "variables": "SUMS_API_KEY=key-of-the-server\n"});

    let preview = a
        .call("preview_settings", json!({"edit": {"mcp_server": draft}}))
        .await;
    a.save(json!({"mcp_server": draft})).await;

    assert_eq!(
        test(a, "sums").await.unwrap()["tools"],
        json!(["add", "erase"])
    );
    assert_eq!(settled(a, "sums").await["state"], "connected");
    let chat = a.say("hello").await;
    let result = chat
        .use_tool(&tool("mcp__sums__add", json!({"a": 2, "b": 3})))
        .await;
    assert!(result.contains("The sum is 5, with the key."), "{result}");
    assert!(offered_tools(a).contains("sums__erase"));

    a.save(json!({"mcp_tools": {"server": "sums", "tools": {"erase": false}}}))
        .await;
    settled(a, "sums").await;
    a.say("hello").await;

    assert!(offered_tools(a).contains("sums__add") && !offered_tools(a).contains("sums__erase"));
    assert_eq!(
        one_of(&test(a, "sums").await.unwrap()["switches"], "id", "erase")["on"],
        false
    );
    let shown = format!("{preview}{}{}", a.read("config.yaml"), stoa.log());
    assert!(!shown.contains("key-of-the-server") && b.files() == untouched);
}

#[tokio::test]
async fn a_server_that_is_missing_or_dies_fails_with_its_own_words_and_no_key() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let dying = json!({"name": "dies", "source": command("--broken"), "variables": "SUMS_API_KEY=key-of-the-server"});
    a.save(json!({"mcp_server": dying})).await;
    a.save(json!({"mcp_server": {"name": "missing", "source": "no-such-program --stdio"}}))
        .await;

    let (dies, missing) = tokio::join!(test(a, "dies"), test(a, "missing"));

    dies.unwrap_err()
        .is(400, "The database at /nowhere refused …");
    missing.unwrap_err().is(400, "no-such-program");
    test(a, "other")
        .await
        .unwrap_err()
        .is(404, "no MCP server named other");
    assert_eq!(settled(a, "missing").await["state"], "failed");
}

#[tokio::test]
async fn servers_are_read_as_people_type_and_paste_them_or_refused_with_the_cause() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let clean = (a.read("config.yaml"), a.read(".env"));
    let npx = json!({"command": "npx", "args": ["-y", "my notes"]});
    let saved = async |draft: Value| {
        a.write("config.yaml", &clean.0);
        a.write(".env", &clean.1);
        let saved = a
            .try_call("save_settings", json!({"edit": {"mcp_server": draft}}))
            .await;
        saved.map(|_| a.config()["mcp_servers"].take())
    };

    for (name, source) in [
        ("notes", "$ npx -y \\\n “my notes”".to_owned()),
        ("notes", npx.to_string()),
        ("", format!("```json\n{:#}\n```", json!({"mcpServers": {"notes": npx}}))),
        ("", format!("\"notes\": {npx},")),
        ("notes", json!({"servers": {"other": {"type": "stdio", "command": "npx", "args": ["-y", "my notes"]}}}).to_string()),
    ] {
        let servers = saved(json!({"name": name, "source": source})).await;
        assert_eq!(servers.unwrap(), json!({"notes": npx}), "{source}");
    }
    let remote = json!({"name": "far", "source": "http://127.0.0.1:1/mcp", "headers": "Authorization: Bearer a-typed-token\r\nX-Team: 7"});
    assert_eq!(
        saved(remote).await.unwrap()["far"]["headers"],
        json!({"Authorization": "Bearer ${MCP_FAR_AUTHORIZATION}", "X-Team": "7"})
    );
    assert!(
        a.read(".env")
            .contains("MCP_FAR_AUTHORIZATION=a-typed-token")
    );
    for name in ["my-api", "my_api"] {
        let variables = format!("DATABASE_URL=postgres://me:password-of-{name}@host/db");
        a.save(json!({"mcp_server": {"name": name, "source": "npx", "variables": variables}}))
            .await;
    }
    let keys = a.read(".env");
    assert!(keys.contains("password-of-my-api") && keys.contains("password-of-my_api"));
    assert!(!a.read("config.yaml").contains("password-of"));
    for (draft, cause) in [
        (json!({"name": "x", "source": "npx \"open"}), "not closed"),
        (
            json!({"source": "{\"a\": {\n\"command\" \"x\"}}"}),
            "Line 2",
        ),
        (
            json!({"source": "{\"a\": {\"args\": []}}"}),
            "command or a URL",
        ),
        (
            json!({"name": "two words", "source": "npx"}),
            "a name of letters",
        ),
        (
            json!({"name": "x", "source": "npx", "variables": "A=1\nsecret"}),
            "Line 2",
        ),
        (
            json!({"name": "x", "source": "npx", "oauth": true}),
            "at a URL",
        ),
    ] {
        saved(draft).await.unwrap_err().is(400, cause);
        assert_eq!(a.read("config.yaml"), clean.0);
    }
}

#[tokio::test]
async fn a_server_from_hermes_catalogue_is_added_with_the_key_that_it_asks_for() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let manifest = json!({
        "manifest_version": 1, "name": "sums", "description": "Adds", "source": "https://example.com",
        "transport": {"type": "stdio", "command": Hermes::V19.python(), "args": [SERVER]},
        "auth": {"type": "api_key", "env": [{"name": "SUMS_API_KEY", "prompt": "The key for sums"}]},
    });
    a.write("catalogue/sums/manifest.yaml", &manifest.to_string());
    a.set_variables(&format!(
        "HERMES_OPTIONAL_MCPS={}",
        a.home().join("catalogue").display()
    ));
    let edit = |values: Value| json!({"catalog_server": {"name": "sums", "values": values}});

    let listed = a.call("list_mcp_catalog", json!({})).await;
    assert_eq!(each(&listed[0]["fields"], "label"), ["The key for sums"]);
    let refused = a
        .try_call("save_settings", json!({"edit": edit(json!({}))}))
        .await;
    refused.unwrap_err().is(400, "The key for sums");
    a.save(edit(json!({"SUMS_API_KEY": "key-of-the-server"})))
        .await;

    assert_eq!(
        a.config()["mcp_servers"]["sums"]["env"],
        json!({"SUMS_API_KEY": "${SUMS_API_KEY}"})
    );
    assert_eq!(test(a, "sums").await.unwrap()["tools"][0], "add");
    let again = a
        .try_call(
            "save_settings",
            json!({"edit": edit(json!({"SUMS_API_KEY": "k"}))}),
        )
        .await;
    again.unwrap_err().is(409, "named sums already");
}

#[tokio::test]
async fn a_server_is_signed_in_to_from_a_browser_that_cannot_reach_this_machine() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let mut server = tokio::process::Command::new(Hermes::V19.python());
    server
        .args([SERVER, "--oauth"])
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .kill_on_drop(true);
    let mut server = server.spawn().unwrap();
    let mut printed = BufReader::new(server.stdout.take().unwrap()).lines();
    let url = printed.next_line().await.unwrap().unwrap();
    a.save(json!({"mcp_server": {"name": "far", "source": url, "oauth": true}}))
        .await;
    test(a, "far")
        .await
        .unwrap_err()
        .is(400, "Sign in to far first");
    let target = json!({"mcp_server": "far"});

    let begun = a.call("begin_sign_in", json!({"to": target})).await;
    let page = begun["state"]["waiting"]["url"]
        .as_str()
        .unwrap_or_else(|| panic!("{begun}"));
    let approved = stoa.http.get(page).send().await.unwrap();
    let paste = async |code: &str| {
        a.try_call("paste_sign_in_code", json!({"code": code}))
            .await
    };
    paste("only-a-part")
        .await
        .unwrap_err()
        .is(400, "whole address");
    let ended = paste(approved.headers()["location"].to_str().unwrap()).await;

    assert_eq!(ended.unwrap()["state"], "done");
    assert_eq!(test(a, "far").await.unwrap()["tools"][0], "add");
    assert_eq!(settled(a, "far").await["state"], "connected");
    assert!(!stoa.log().contains("mcp-access-token"));
    a.call("sign_out_of", json!({"from": target})).await;
    test(a, "far")
        .await
        .unwrap_err()
        .is(400, "Sign in to far first");
}
