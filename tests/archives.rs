//! A profile's archive: what Stoa exports, it imports whole, and anything else leaves no trace.

use std::{fs, os::unix::fs::symlink, path::PathBuf};

use crate::harness::*;

const SKILL: &str = "---\nname: tea\ndescription: Brews\n---\nSteep it.";

async fn export(profile: Profile<'_>) -> Vec<u8> {
    let path = format!("/p/{}/archive", profile.name);
    let response = profile.stoa.get(&path).await.error_for_status().unwrap();
    response.bytes().await.unwrap().to_vec()
}

async fn import(profile: Profile<'_>, archive: Vec<u8>) -> Result<Value, Refusal> {
    let path = format!("/archive?name={}", profile.name);
    profile.stoa.post(&path, archive).await
}

async fn delete(profile: Profile<'_>) {
    let request = json!({"confirmation": profile.name});
    profile.call("delete_profile", request).await;
}

/// Gives a profile the skill `tea` as a link, and returns the folder that it leads to.
fn link_skill(profile: Profile<'_>) -> PathBuf {
    let shared = profile.stoa.path("shared/tea");
    fs::create_dir_all(&shared).unwrap();
    fs::write(shared.join("SKILL.md"), SKILL).unwrap();
    fs::create_dir_all(profile.home().join("skills")).unwrap();
    symlink(&shared, profile.home().join("skills/tea")).unwrap();
    shared
}

/// An archive of these files. A text that begins with `-> ` is where a link leads.
fn archive_of(stoa: &Stoa, members: &[(&str, &str)]) -> Vec<u8> {
    let path = stoa.path("made.tar.gz");
    let code = "import io, json, sys, tarfile
with tarfile.open(sys.argv[1], 'w:gz') as tar:
    for name, text in json.loads(sys.argv[2]):
        member = tarfile.TarInfo(name)
        if text.startswith('-> '):
            member.type, member.linkname = tarfile.SYMTYPE, text[3:]
        else:
            member.size = len(text)
        tar.addfile(member, io.BytesIO(text.encode()))";
    let mut python = std::process::Command::new(stoa.hermes.python());
    python.args(["-c", code]).arg(&path);
    let status = python.arg(json!(members).to_string()).status();
    assert!(status.unwrap().success());
    fs::read(path).unwrap()
}

/// Starts a conversation with an attachment, a note, a pin, a tag and a project.
async fn marked_chat(profile: Profile<'_>) -> Chat<'_> {
    let uploads = format!("/p/{}/uploads?name=plan.txt", profile.name);
    let upload = profile.stoa.post(&uploads, "the plan").await.unwrap();
    let request = json!({"text": "hello", "key": new_key(), "attachments": [upload["id"]]});
    let chat = profile.chat(&text(
        &profile.call("submit", request).await["conversation"],
    ));
    chat.idle().await;
    chat.call("set_cwd", json!({"path": "sub"})).await;
    for marking in [
        json!({"pin": true}),
        json!({"add_tag": "mine"}),
        json!({"project": "Garden"}),
    ] {
        let request = json!({"ids": [chat.id], "marking": marking});
        profile.call("mark", request).await;
    }
    chat
}

async fn assert_marked(chat: &Chat<'_>) {
    let request = json!({"shelf": "pinned"});
    let row = &chat.profile.call("list_conversations", request).await["items"][0];
    assert_eq!(row["id"], chat.id);
    assert_eq!(row["tags"], json!(["mine"]));
    assert_eq!(row["project"], "Garden");
    let upload = &chat.messages().await[0].attachments[0].id;
    let path = format!("/p/{}/uploads/{upload}", chat.profile.name);
    let content = chat.profile.stoa.get(&path).await.text().await.unwrap();
    assert_eq!(content, "the plan");
}

#[tokio::test]
async fn a_deleted_profile_comes_back_whole_from_its_archive() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let chat = marked_chat(a).await;
    let messages = chat.messages().await;
    let lines = chat.lines().await;
    let shared = link_skill(a);
    symlink("..", shared.join("loop")).unwrap();
    symlink(a.home().join(".env"), shared.join("keys.txt")).unwrap();
    a.write(".env", "SERVICE_KEY=not-for-archives\n");
    a.write(
        ".stoa-previous/config.yaml",
        "args: [--pw, not-for-archives]",
    );
    a.write("workspace/notes.txt", "notes");
    symlink("notes.txt", a.home().join("workspace/latest")).unwrap();
    let sam = stoa.member("sam", &[("a", "read")]).await;

    let archive = export(a).await;
    delete(a).await;
    fs::remove_dir_all(shared).unwrap();
    import(a, archive).await.unwrap();

    assert_eq!(chat.lines().await, lines);
    assert!(lines[2].starts_with("(Working in"), "{lines:?}");
    assert_eq!(chat.messages().await[1].footer, messages[1].footer);
    assert_marked(&chat).await;
    assert_eq!(a.read("skills/tea/SKILL.md"), SKILL);
    assert_eq!(a.read("workspace/latest"), "notes");
    let files = files_under(&a.home());
    assert!(
        files
            .values()
            .all(|bytes| !holds(bytes, "not-for-archives"))
    );
    assert!(!a.home().join(".stoa-export").exists());
    assert!(sam.profiles().await.is_empty());
    a.keep_offline();
    assert_eq!(chat.say("again").await, "You said: again");
}

/// Hermes 0.22 would refuse the database of a new profile with the same name.
#[tokio::test]
async fn no_file_of_a_deleted_profile_stays_open() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    a.send("hello").await.idle().await;
    let keep_reading = async {
        loop {
            a.try_call("list_conversations", json!({})).await.ok();
        }
    };

    tokio::select! {
        () = delete(a) => {}
        () = keep_reading => {}
    }

    let pid = stoa.process(|process| process.pid());
    let still_open: Vec<_> = fs::read_dir(format!("/proc/{pid}/fd"))
        .unwrap()
        .filter_map(|link| fs::read_link(link.ok()?.path()).ok())
        .filter(|path| path.starts_with(a.home()))
        .collect();
    assert!(still_open.is_empty(), "{still_open:?}");
}

#[tokio::test]
async fn the_archive_of_default_has_its_conversations_and_no_other_profile() {
    let stoa = Stoa::start().await;
    let default = stoa.profile("default");
    let copy = stoa.profile("copy");
    let chat = marked_chat(default).await;

    import(copy, export(default).await).await.unwrap();

    let copied = copy.chat(&chat.id);
    assert_eq!(copied.lines().await, chat.lines().await);
    assert_marked(&copied).await;
    assert_marked(&chat).await;
    assert!(!copy.home().join("profiles").exists());
    copy.keep_offline();
    assert_eq!(copied.say("again").await, "You said: again");
}

#[tokio::test]
async fn a_config_still_names_its_variables_and_its_own_folder_after_an_import() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let copy = stoa.profile("copy");
    let config = |profile: Profile| {
        let home = profile.home();
        format!(
            "terminal:\n  cwd: {}/workspace\nmcp_servers:\n  notes:\n    \
             headers: {{Authorization: \"Bearer ${{NOTES_TOKEN}}\"}}\n",
            home.display()
        )
    };
    a.write("config.yaml", &config(a));
    a.write("workspace/notes.txt", "notes");

    import(copy, export(a).await).await.unwrap();

    assert_eq!(copy.read("config.yaml"), config(copy));
    assert_eq!(a.read("config.yaml"), config(a));
}

#[tokio::test]
async fn an_archive_of_hermes_own_is_imported_with_its_linked_skill() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    a.stored("chat", &["hello", "hi"]);
    link_skill(a);
    symlink(stoa.path("gone"), a.home().join("skills/gone")).unwrap();
    let path = stoa.path("own.tar.gz");
    let root = stoa.path("hermes");
    a.hermes(&format!(
        "from hermes_cli import profiles; import pathlib\n\
         profiles._get_default_hermes_home = lambda: pathlib.Path({root:?})\n\
         profiles.export_profile('a', {path:?})"
    ));
    delete(a).await;

    import(a, fs::read(path).unwrap()).await.unwrap();

    assert_eq!(a.chat("chat").lines().await, ["> hello", "hi"]);
    assert_eq!(a.read("skills/tea/SKILL.md"), SKILL);
    let audit = each(&stoa.call("read_audit", json!({})).await, "what");
    assert!(audit[0].ends_with("nowhere here: skills/gone"), "{audit:?}");
}

#[tokio::test]
async fn what_is_not_a_profile_is_refused_with_the_cause_and_leaves_nothing() {
    let stoa = Stoa::start().await;
    let bad = stoa.profile("bad");
    let outside = format!("-> {}", stoa.profile("b").home().display());
    let soul = ("x/SOUL.md", "Be kind.");
    let rows = "x/.stoa-export/rows.jsonl";
    let good_row = r#"{"table": "conversations", "row": {"conversation": "c", "pinned": 1}}"#;
    let bad_row = r#"{"table": "conversations", "row": {"conversation": "d", "tags": "?"}}"#;
    let two_rows = format!("{good_row}\n{bad_row}");
    let cases: [(&[_], _); 7] = [
        (&[("photos/cat.jpg", "meow")], "not a profile"),
        (
            &[("app/config.yaml", "port: 1"), ("app/main.py", "")],
            "not a profile",
        ),
        (&[("SOUL.md", "Be kind.")], "one folder"),
        (&[soul, ("y/SOUL.md", "Be bold.")], "one folder"),
        (&[soul, ("x/memories", &outside)], "memories in the archive"),
        (
            &[soul, ("x/workspace/l", &outside), ("x/workspace/l/f", "f")],
            "leads out",
        ),
        (&[soul, (rows, &two_rows)], "cannot be read"),
    ];

    for (members, cause) in cases {
        let refusal = import(bad, archive_of(&stoa, members)).await.unwrap_err();
        refusal.is(400, cause);
    }
    let mut cut = archive_of(&stoa, &[soul]);
    cut.truncate(cut.len() - 4);
    import(bad, cut).await.unwrap_err().is(400, "not a whole");

    let names_in = |folder: &str| -> Vec<_> {
        let entries = fs::read_dir(stoa.path(folder)).unwrap();
        let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
        names.collect()
    };
    assert_eq!(names_in("hermes/profiles").len(), 2);
    assert!(!names_in("data").concat().contains("scratch"));
    assert!(column(&stoa.database(), "SELECT profile FROM conversations").is_empty());
    assert!(!stoa.profile("b").home().join("f").exists());
}

#[tokio::test]
async fn a_job_that_names_a_key_and_a_link_inside_a_skill_come_back() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let jobs = json!({"jobs": [{"id": "one", "prompt": "run with API_KEY=$FOO"}]});
    a.write("cron/jobs.json", &jobs.to_string());
    a.write("skills/tea/SKILL.md", SKILL);
    symlink("SKILL.md", a.home().join("skills/tea/README.md")).unwrap();

    let archive = export(a).await;
    delete(a).await;
    import(a, archive).await.unwrap();

    let jobs: Value = serde_json::from_str(&a.read("cron/jobs.json")).unwrap();
    assert_eq!(each(&jobs["jobs"], "id"), ["one"]);
    assert!(a.home().join("skills/tea/README.md").is_symlink());
}

#[tokio::test]
async fn no_link_leads_out_of_a_profile_by_way_of_its_workspace() {
    let stoa = Stoa::start().await;
    let copy = stoa.profile("copy");
    let outside = stoa.path("outside.md");
    fs::write(&outside, "private").unwrap();
    let link = format!("-> {}", outside.display());
    let members = [
        ("x/SOUL.md", "Be kind."),
        ("x/memories", "-> workspace/notes"),
        ("x/workspace/notes/kept.md", "kept"),
        ("x/workspace/notes/MEMORY.md", &link),
    ];

    import(copy, archive_of(&stoa, &members)).await.unwrap();

    assert!(!copy.home().join("memories/MEMORY.md").exists());
}
