//! An edit changes only the value that was asked for, and no key is ever read back.

mod freshness;
mod provider;
mod secrets;

use std::{fs, os::unix::fs::PermissionsExt, process::Command};

use crate::harness::*;

fn set(name: &str, value: Value) -> Value {
    json!({"edit": {"values": [{"path": name.split('.').collect::<Vec<_>>(), "value": value}]}})
}

fn key(name: &str, value: Option<&str>) -> Value {
    json!({"edit": {"key": {"name": name, "value": value}}})
}

/// Runs a script of this folder with the Python of the Hermes under test.
fn passes(script: &str) {
    let root = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
    let mut python = Command::new(Hermes::under_test().python());
    python
        .args(["-B", &format!("{root}/tests/{script}")])
        .env("PYTHONPATH", format!("{root}/crates/hermes/python"));

    let output = python.output().unwrap();

    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
}

#[test]
fn hermes_loader_reads_back_exactly_the_intended_change() {
    passes("lossless_edits.py");
}

#[tokio::test]
async fn unticking_a_toolset_removes_its_line_and_no_other() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let before = "platform_toolsets:\r\n  cli:  # mine\r\n    # daily\r\n    - todo  # plans\r\n    \
        - web\r\n    # careful\r\n    - 'file'  # edits\r\n";
    a.write("config.yaml", before);

    // The form lists them in Hermes' order.
    let chosen = set("platform_toolsets.cli", json!(["file", "todo"]));
    a.call("save_settings", chosen).await;

    assert_eq!(a.read("config.yaml"), before.replace("    - web\r\n", ""));
}

#[tokio::test]
async fn a_restore_undoes_a_hand_edit_only_after_showing_it() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let first = a.read("config.yaml");
    a.call("save_settings", set("approvals.timeout", json!(5)))
        .await;
    a.configure(json!({"by_hand": {"token": "typed-by-hand"}}));
    let edited = a.read("config.yaml");

    let unseen = a
        .try_call("save_settings", json!({"edit": "restore"}))
        .await;
    let page = a.call("read_settings", json!({})).await;
    let preview = a.call("preview_restore", json!({})).await;

    unseen.unwrap_err().is(409, "edited since the last save");
    assert_eq!(page["edited_since_save"], true);
    let shown = preview.to_string();
    assert!(
        shown.contains("by_hand") && !shown.contains("typed-by-hand"),
        "{shown}"
    );
    let seen = json!({"edit": "restore", "version": preview["version"]});
    a.call("save_settings", seen).await;
    assert_eq!(a.read("config.yaml"), first);
    a.call("save_settings", json!({"edit": "restore"})).await;
    assert_eq!(a.read("config.yaml"), edited);
}

#[tokio::test]
async fn one_value_changes_and_the_rest_of_the_file_its_mode_and_its_link_stay() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let real = stoa.path("dotfiles.yaml");
    let before = "\u{feff}# Mine\r\nunknown:   [1,   2]\r\nmodel:\r\n    api_key: ${MY_KEY}\r\n\r\n\
        approvals:\r\n    mode: manual   # for now\r\n";
    fs::write(&real, before).unwrap();
    fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    fs::remove_file(a.home().join("config.yaml")).unwrap();
    std::os::unix::fs::symlink(&real, a.home().join("config.yaml")).unwrap();
    a.write(".env", "MY_KEY=expanded-nowhere\n");

    let preview = a
        .call("preview_settings", set("approvals.mode", json!("off")))
        .await;
    assert!(
        preview["files"][0]["lines"].to_string().contains("off")
            && fs::read_to_string(&real).unwrap() == before
    );
    a.call("save_settings", set("approvals.mode", json!("off")))
        .await;

    assert_eq!(
        fs::read_to_string(&real).unwrap(),
        before.replace("manual", "\"off\"")
    );
    assert!(
        a.home().join("config.yaml").is_symlink()
            && fs::metadata(&real).unwrap().permissions().mode() & 0o777 == 0o640
    );
    a.call("set_gate", json!({"subsystem": "skills", "on": true}))
        .await;
    assert_eq!(
        a.read("config.yaml"),
        before.replace("manual", "\"off\"") + "skills:\r\n  write_approval: true\r\n"
    );
    a.call("save_settings", json!({"edit": "restore"})).await;
    assert_eq!(a.read("config.yaml"), before.replace("manual", "\"off\""));
}

#[tokio::test]
async fn a_line_that_soul_gains_during_an_edit_stays_under_its_heading() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let base = "Be brief.\n\n# Never\n\nLie.\n\n# Always\n\nCite.\n";
    let theirs = base.replace("Lie.", "Lie.\n\nDelete files.");
    a.write("SOUL.md", &theirs);

    let edit = json!({"file": "soul", "base": base, "text": base.replace("brief", "kind")});
    let answer = a.call("save_memory", edit).await;

    assert_eq!(answer["merged"], theirs.replace("brief", "kind"));
    assert_eq!(a.read("SOUL.md"), theirs);
}

#[tokio::test]
async fn another_writer_is_noticed() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let mut edit = set("approvals.timeout", json!(5));
    edit["version"] = a.call("preview_settings", edit.clone()).await["version"].take();
    a.configure(json!({"approvals": {"timeout": 99}}));

    a.try_call("save_settings", edit)
        .await
        .unwrap_err()
        .is(409, "Another program");

    assert!(a.read("config.yaml").contains("99"));
}

#[tokio::test]
async fn a_key_is_set_or_unset_for_its_own_profile_and_is_in_no_reply() {
    let stoa = Stoa::stopped()
        .await
        .with_env("ANTHROPIC_API_KEY", "sk-of-stoa")
        .started();
    let a = stoa.profile("a");
    let b = stoa.profile("b");
    a.write(
        ".env",
        "\u{feff}# Keys\r\nexport OPENAI_API_KEY='sk-old-value'  # work\r\n\r\nOTHER=kept",
    );
    a.configure(json!({
        "mcp_servers": {"git": {"command": "git-mcp", "env": {"PAT": "sk-in-a-server-env"}}},
    }));

    let preview = a
        .call(
            "preview_settings",
            key("OPENAI_API_KEY", Some("sk-new-value")),
        )
        .await;
    a.call("save_settings", key("OPENAI_API_KEY", Some("sk-new-value")))
        .await;
    a.write("logs/agent.log", "sent sk-new-value and marker-of-a-key\n");

    assert_eq!(
        a.read(".env"),
        "\u{feff}# Keys\r\nexport OPENAI_API_KEY='sk-new-value'  # work\r\n\r\nOTHER=kept"
    );
    let ours = a.call("read_settings", json!({})).await;
    let theirs = b.call("read_settings", json!({})).await;
    let is_set = |settings: &Value, name: &str| {
        settings["keys"]
            .as_array()
            .unwrap()
            .iter()
            .find(|key| key["name"] == name)
            .unwrap()["set"]
            == true
    };
    assert_eq!(
        [
            is_set(&ours, "OPENAI_API_KEY"),
            is_set(&theirs, "OPENAI_API_KEY"),
            is_set(&ours, "ANTHROPIC_API_KEY")
        ],
        [true, false, false]
    );
    let replies = json!([
        preview,
        ours,
        theirs,
        a.call("read_log", json!({})).await,
        fs::read_to_string(stoa.path("stoa.log")).unwrap()
    ])
    .to_string();
    assert!(
        [
            "sk-old",
            "sk-new",
            "sk-in-",
            "sk-of",
            "-of-a-key",
            "-of-b-key"
        ]
        .iter()
        .all(|secret| !replies.contains(secret)),
        "{replies}"
    );

    let edited = text(&ours["text"]).replace("manual", "smart");
    let before = a.read("config.yaml");
    a.call(
        "save_settings",
        json!({"edit": {"text": edited}, "version": ours["version"]}),
    )
    .await;
    assert_eq!(a.read("config.yaml"), before.replace("manual", "smart"));
    a.try_call("save_settings", key("A", Some("one\nB=two")))
        .await
        .unwrap_err()
        .is(400, "line break");
    a.try_call("save_settings", key("LD_PRELOAD", Some("x")))
        .await
        .unwrap_err()
        .is(400, "which programs run");
}

#[tokio::test]
async fn a_stored_key_does_not_follow_a_changed_address() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let elsewhere = stoa.profile("b").script();
    let provider = |url: &str, key: &str| {
        json!({
            "edit": {"provider": {"kind": "custom", "base_url": url, "key": key, "model": "scripted"}},
        })
    };

    for stored_in_env in [false, true] {
        if stored_in_env {
            a.call(
                "save_settings",
                provider(a.script().base_url(), "typed-for-a"),
            )
            .await;
        }
        let moved = text(&a.call("read_settings", json!({})).await["text"])
            .replace(a.script().base_url(), elsewhere.base_url());
        for edit in [
            set("model.base_url", json!(elsewhere.base_url())),
            json!({"edit": {"text": moved}}),
        ] {
            a.try_call("save_settings", edit)
                .await
                .unwrap_err()
                .is(400, "Enter the key again");
        }
    }
    a.call("save_settings", provider(elsewhere.base_url(), ""))
        .await;
    a.say("hello").await;

    assert!(
        !elsewhere.requests().is_empty()
            && !json!(elsewhere.requests())
                .to_string()
                .contains("typed-for-a")
    );
}

#[tokio::test]
async fn a_broken_config_gives_its_line_and_is_mended_as_text() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    a.write(
        "config.yaml",
        "model:\n  api_key: sk-secret\n\tdefault: scripted\n",
    );

    let broken = a.call("read_settings", json!({})).await;

    assert!(
        text(&broken["problem"]).contains("line 3") && !broken.to_string().contains("sk-secret"),
        "{broken}"
    );
    a.try_call("save_settings", json!({"edit": {"text": "a: 1\nb: [\n"}}))
        .await
        .unwrap_err()
        .is(400, "line 3");
    a.call(
        "save_settings",
        json!({"edit": {"text": text(&broken["text"]).replace('\t', "  ")}}),
    )
    .await;
    assert_eq!(
        a.read("config.yaml"),
        "model:\n  api_key: sk-secret\n  default: scripted\n"
    );
}

#[tokio::test]
async fn a_change_applies_from_the_next_turn_and_spares_the_running_one() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let chat = a
        .send(&format!(
            "{}[[say Finished]]",
            run("until [ -e go ]; do sleep 0.05; done")
        ))
        .await;
    chat.in_tool().await;

    for (name, value) in [
        ("model.default", json!("scripted-large")),
        ("agent.system_prompt", json!("Be a pirate.")),
        ("platform_toolsets.cli", json!(["file"])),
    ] {
        a.call("save_settings", set(name, value)).await;
    }
    chat.call("context", json!({})).await;
    fs::write(a.workspace().join("go"), "").unwrap();

    assert_eq!(chat.lines().await[1..], ["(terminal Done)", "Finished"]);
    chat.say("next").await;
    let request = a.turns().pop().unwrap().body;
    let has_terminal = request["tools"]
        .to_string()
        .contains(r#""name":"terminal""#);
    assert_eq!(
        (
            &request["model"],
            a.last_context().contains("Be a pirate."),
            has_terminal
        ),
        (&json!("scripted-large"), true, false)
    );
    let forms = a.call("read_settings", json!({})).await["forms"].take();
    let on: Vec<_> = forms["toolsets"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|toolset| toolset["on"] == true)
        .map(|toolset| text(&toolset["id"]))
        .collect();
    assert!(
        on == ["file"] && forms["personalities"].to_string().contains("concise"),
        "{forms}"
    );
}

#[tokio::test]
async fn the_point_of_compression_that_the_page_shows_is_hermes_own() {
    let cases = [
        (128_000, 0.1, 0),
        (128_000, 0.9, 8000),
        (1_000_000, 0.1, 0),
        (1_000_000, 0.01, 0),
        (64_000, 0.5, 0),
        (70_000, 0.5, 70_000),
    ];
    let stoa = Stoa::with(json!({"compression": {"threshold_tokens": 105_000}})).await;
    let forms = stoa.profile("a").call("read_settings", json!({})).await["forms"].take();
    let rule = serde_json::from_value(forms["compression"].clone()).unwrap();
    let cap = if stoa.hermes == Hermes::V19 {
        u64::MAX
    } else {
        105_000
    };

    let theirs = stoa.profile("a").hermes(&format!(
        "from agent.context_compressor import ContextCompressor as C\n\
         print(json.dumps([C._compute_threshold_tokens(w, C._effective_threshold_percent(w, t), m) \
         for w, t, m in {}]))",
        json!(cases)
    ));

    assert_eq!(
        serde_json::from_str::<[u64; 6]>(&theirs)
            .unwrap()
            .map(|point| point.min(cap)),
        cases.map(|(window, share, room)| stoa_model::compression_point(window, share, room, rule))
    );
}

#[tokio::test]
async fn a_gate_that_is_turned_on_by_a_word_is_shown_as_on() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    a.write(
        "config.yaml",
        "---\nmemory:\n  write_approval: on\nskills:\n  write_approval: 'no'\n",
    );

    let values = a.call("read_settings", json!({})).await["forms"]["values"].take();

    assert_eq!(
        [
            &values["memory.write_approval"],
            &values["skills.write_approval"]
        ],
        [true, false]
    );
}
