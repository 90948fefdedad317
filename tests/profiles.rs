//! Creating, renaming, moving and deleting profiles.

use std::fs;

use crate::harness::*;

async fn details(stoa: &Stoa, name: &str) -> Value {
    let all = stoa.call("describe_profiles", json!({})).await;
    all.as_array()
        .unwrap()
        .iter()
        .find(|details| details["card"]["name"] == name)
        .cloned()
        .unwrap_or_default()
}

async fn tagged(profile: Profile<'_>) {
    profile.stored("chat", &["hello", "hi"]);
    profile
        .call(
            "mark",
            json!({"ids": ["chat"], "marking": {"add_tag": "mine"}}),
        )
        .await;
}

async fn tags(stoa: &Stoa, name: &str) -> Value {
    stoa.call("list_labels", json!({"profiles": [name]})).await["tags"].take()
}

#[tokio::test]
async fn a_clone_takes_the_chosen_parts_and_can_chat_at_once() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let full = stoa.profile("full");
    let bare = stoa.profile("bare");
    a.write(
        "skills/tea/SKILL.md",
        "---\nname: tea\ndescription: Brews\n---\nBody",
    );
    a.write(
        ".env",
        &format!("{}SERVICE_KEY=marker-of-a-env\n", a.read(".env")),
    );

    assert_eq!(
        stoa.call(
            "create_profile",
            json!({"name": " Full ", "from": "a", "parts": ["config", "keys", "skills", "memory"]})
        )
        .await,
        "full"
    );
    stoa.call(
        "create_profile",
        json!({"name": "bare", "from": "a", "parts": ["config"]}),
    )
    .await;

    assert!(
        full.read(".env").contains("marker-of-a-env")
            && full.read("memories/MEMORY.md") == "marker-of-a-memory"
    );
    assert!(
        bare.read("config.yaml").contains("scripted")
            && files_under(&bare.home())
                .values()
                .all(|bytes| !holds(bytes, "marker-of-a"))
    );
    full.keep_offline();
    assert_eq!(full.say("hello").await.lines().await[1], "You said: hello");
    let card = details(&stoa, "full").await;
    assert_eq!(
        (
            &card["conversations"],
            &card["skills"],
            card["worker_bytes"].as_u64() > Some(1 << 20)
        ),
        (&json!(1), &json!(1), true)
    );
    assert_eq!(details(&stoa, "bare").await["worker"], "stopped");
    let known = a.hermes(
        "from hermes_cli import profiles; print(sorted(p.name for p in profiles.list_profiles()))",
    );
    assert_eq!(known.trim(), "['a', 'b', 'bare', 'default', 'full']");
}

#[tokio::test]
async fn a_bad_name_gets_its_reason() {
    let stoa = Stoa::start().await;
    for (name, status, reason) in [
        ("../x", 400, "valid"),
        ("", 400, "empty"),
        ("root", 400, "reserved"),
        ("A", 409, "already"),
        ("default", 409, "already"),
    ] {
        stoa.try_call("create_profile", json!({"name": name}))
            .await
            .unwrap_err()
            .is(status, reason);
    }
    stoa.profile("a")
        .try_call("rename_profile", json!({"name": "b"}))
        .await
        .unwrap_err()
        .is(409, "already");
    stoa.profile("default")
        .try_call("delete_profile", json!({"confirmation": "default"}))
        .await
        .unwrap_err()
        .is(400, "Hermes home itself");
    assert_eq!(
        each(
            &stoa.call("list_profiles", json!({})).await["profiles"],
            "name"
        ),
        PROFILES
    );
}

#[tokio::test]
async fn a_rename_carries_stoas_data_and_the_old_name_inherits_nothing() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    tagged(a).await;
    let upload = stoa.post("/p/a/uploads?name=x.txt", "x").await.unwrap();
    let busy = a.send("[[stream 5000 50]]").await;
    a.try_call("rename_profile", json!({"name": "renamed"}))
        .await
        .unwrap_err()
        .is(409, "still working");
    busy.call("stop", json!({})).await;
    busy.idle().await;

    a.call("rename_profile", json!({"name": "renamed"})).await;
    stoa.call("create_profile", json!({"name": "a"})).await;

    assert_eq!(
        (
            tags(&stoa, "renamed").await,
            tags(&stoa, "a").await,
            a.listed().await
        ),
        (json!(["mine"]), json!([]), vec![])
    );
    assert_eq!(
        stoa.get(&format!("/p/renamed/uploads/{}", text(&upload["id"])))
            .await
            .status(),
        200
    );
    assert_eq!(
        stoa.profile("renamed").chat("chat").say("again").await,
        "You said: again"
    );
}

#[tokio::test]
async fn stoas_data_follows_what_is_done_in_a_terminal() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let b = stoa.profile("b");
    tagged(a).await;
    tagged(b).await;

    fs::rename(a.home(), stoa.profile("moved").home()).unwrap();
    a.write("config.yaml", "");
    let backup = fs::read(b.home().join("state.db")).unwrap();
    fs::remove_dir_all(b.home()).unwrap();
    b.write("config.yaml", "");
    fs::write(b.home().join("state.db"), backup).unwrap();

    assert_eq!(
        [
            tags(&stoa, "a").await,
            tags(&stoa, "moved").await,
            tags(&stoa, "b").await
        ],
        [json!([]), json!(["mine"]), json!(["mine"])]
    );
}

#[tokio::test]
async fn a_delete_needs_the_name_and_stops_the_worker_first() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    tagged(a).await;
    a.send("[[stream 5000 50]]").await.shows("w1").await;

    a.try_call("delete_profile", json!({"confirmation": "b"}))
        .await
        .unwrap_err()
        .is(400, "Type a");
    a.call("delete_profile", json!({"confirmation": "a"})).await;

    assert!(
        stoa.process(|process| process.workers().is_empty())
            && !a.home().exists()
            && a.workspace().exists()
    );
    stoa.call("create_profile", json!({"name": "a"})).await;
    assert_eq!(tags(&stoa, "a").await, json!([]));
}

#[tokio::test]
async fn an_archive_moves_a_profile_and_cannot_write_outside_it() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let copy = stoa.profile("copy");
    a.stored("chat", &["hello", "hi"]);
    for value in ["first-secret", "second-secret"] {
        a.call(
            "save_settings",
            json!({"edit": {"key": {"name": "SOME_KEY", "value": value}}}),
        )
        .await;
    }

    stoa.post(
        "/archive?name=copy",
        stoa.get("/p/a/archive").await.bytes().await.unwrap(),
    )
    .await
    .unwrap();

    assert_eq!(
        (copy.listed().await, copy.read("memories/MEMORY.md")),
        (vec!["chat".to_owned()], "marker-of-a-memory".to_owned())
    );
    assert!(
        files_under(&copy.home())
            .values()
            .all(|bytes| !holds(bytes, "-secret"))
    );
    let archive = stoa.path("bad.tar.gz");
    let outside = stoa.path("outside");
    for member in [
        "m = T('x/../../outside')".to_owned(),
        format!("m = T({outside:?})"),
        format!("m = T('x/link'); m.type = b'2'; m.linkname = {outside:?}"),
    ] {
        a.hermes(&format!(
            "from tarfile import TarInfo as T, open\n{member}\n\
             with open({archive:?}, 'w:gz') as tar: tar.addfile(m)"
        ));
        assert_eq!(
            stoa.post("/archive?name=bad", fs::read(&archive).unwrap())
                .await
                .unwrap_err()
                .status,
            400,
            "{member}"
        );
    }
    stoa.post("/archive?name=bad", "not an archive")
        .await
        .unwrap_err()
        .is(400, "not a whole .tar.gz");
    assert!(!outside.exists() && !stoa.profile("bad").home().exists());
}

#[tokio::test]
async fn a_working_directory_inside_a_profile_follows_its_rename() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let b = stoa.profile("b");
    let renamed = stoa.profile("renamed");
    a.write("workspace/sub/note.txt", "inside");
    a.configure(json!({"terminal": {"cwd": a.home().join("workspace")}}));
    b.configure(json!({"terminal": {"cwd": null}}));
    let variable = format!("TERMINAL_CWD={}/workspace/sub\n", a.home().display());
    b.write(".env", &(b.read(".env") + &variable));
    let chat = a.say("hello").await;
    chat.call("set_cwd", json!({"path": "sub"})).await;

    a.call("rename_profile", json!({"name": "renamed"})).await;

    let workspace = renamed.home().join("workspace");
    let sub = workspace.join("sub");
    assert_eq!(
        details(&stoa, "renamed").await["card"]["cwd"],
        json!(workspace)
    );
    assert_eq!(details(&stoa, "b").await["card"]["cwd"], json!(sub));
    let printed = renamed.chat(&chat.id).use_tool(&run("pwd")).await;
    assert_eq!(printed, sub.display().to_string());
    assert!(!a.home().exists());
}
