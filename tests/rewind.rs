//! One rewind for the conversation, the files, the memory and the skills.

use std::{
    collections::BTreeMap,
    fs,
    os::unix::fs::{MetadataExt, PermissionsExt, symlink},
    path::{Path, PathBuf},
};

use rustix::process::Signal;

use crate::{
    harness::*,
    review::{learn, remember, turn, write},
};

/// Each path under a folder, with its type and permissions, and its bytes or its target.
type Tree = BTreeMap<PathBuf, (u32, Vec<u8>)>;

fn tree(folder: &Path) -> Tree {
    let mut found = Tree::new();
    for entry in fs::read_dir(folder).unwrap().flatten() {
        let path = entry.path();
        let file = entry.metadata().unwrap();
        let mut bytes = Vec::new();
        if file.is_dir() {
            found.extend(tree(&path));
        } else if file.is_symlink() {
            bytes = fs::read_link(&path)
                .unwrap()
                .into_os_string()
                .into_encoded_bytes();
        } else {
            bytes = fs::read(&path).unwrap();
        }
        found.insert(path, (file.mode(), bytes));
    }
    found
}

/// All that a rewind can change, but the conversation.
fn state(profile: Profile) -> (Tree, String, bool) {
    let has_skill = profile.home().join("skills/brew").exists();
    (
        tree(&profile.workspace()),
        profile.read("memories/MEMORY.md"),
        has_skill,
    )
}

async fn start() -> Stoa {
    Stoa::with(json!({"approvals": {"mode": "off"}})).await
}

#[tokio::test]
async fn a_rewind_restores_every_byte_once_and_can_be_undone() {
    let stoa = start().await;
    let a = stoa.profile("a");
    let at = |path: &str| a.workspace().join(path);
    fs::write(at("crlf.txt"), b"\xef\xbb\xbfone\r\n\xfftwo").unwrap();
    fs::write(at("run.sh"), "echo\n").unwrap();
    fs::set_permissions(at("run.sh"), fs::Permissions::from_mode(0o750)).unwrap();
    fs::write(at("sub/deep.bin"), [0, 159, 146, 150]).unwrap();
    fs::write(at("soon-a-folder"), "file").unwrap();
    symlink("run.sh", at("link")).unwrap();
    let chat = a.say("hello").await;
    let before = state(a);

    let shell = "echo >> crlf.txt; chmod 600 run.sh; mv sub sub2; ln -s sub2 sub; ln -sf crlf.txt link; \
                 rm soon-a-folder; mkdir -p soon-a-folder/empty; echo y > soon-a-folder/y";
    let words = format!(
        "first {}{}{}",
        run(shell),
        remember("Likes tea."),
        learn("brew")
    );
    let first = turn(&chat, &words).await;
    chat.command("/status").await;
    turn(&chat, &format!("second {}", write("new/file.txt", "new"))).await;
    let after = state(a);
    let lines = chat.lines().await;

    let preview = chat
        .call("preview_rewind", json!({"to": {"message": first}}))
        .await;
    assert_eq!(
        (&preview["turns"], &preview["commands"]),
        (&json!(2), &json!([shell]))
    );
    assert_eq!(each(&preview["limits"], "reason"), ["commands_stay"]);
    assert_eq!(state(a), after);
    let request = json!({"message": first, "key": "once"});
    let rewound = chat.call("rewind", request.clone()).await;
    assert_eq!(state(a), before);
    assert_eq!(rewound["draft"], words);
    assert_eq!(chat.said().await, ["hello"]);
    assert_eq!(
        chat.call("read_changes", json!({})).await["files"],
        json!([])
    );

    stoa.restart();
    for parts in [json!(["memory"]), json!(null)] {
        chat.call(
            "undo_rewind",
            json!({"rewind": rewound["rewind"], "parts": parts}),
        )
        .await;
    }
    assert_eq!(chat.call("rewind", request).await, rewound);
    assert_eq!(state(a), after);
    let mut now = chat.lines().await;
    assert!(
        now.pop()
            .unwrap()
            .starts_with("(Undid the rewind of 2 turns")
    );
    assert_eq!(now.pop().unwrap(), "(Undid the rewind of the memory.)");
    assert_eq!(now, lines);
    chat.say("third").await;
    assert!(a.last_context().contains("second"));

    assert!(
        chat.command("/rollback diff 2")
            .await
            .contains("remove  new/file.txt")
    );
    assert_eq!(
        chat.command("/rollback 2").await,
        "Rewound 2 turns and 1 file."
    );
    assert!(!at("new").exists());
    chat.say("fourth").await;
    assert!(!a.last_context().contains("second"));
    let late = chat
        .try_call("submit", json!({"text": "/rollback undo"}))
        .await;
    late.unwrap_err().is(409, "gone on since");
    assert!(!at("new").exists());
}

#[tokio::test]
async fn somebody_elses_change_is_never_overwritten_unasked() {
    let stoa = start().await;
    let a = stoa.profile("a");
    let put = |path: &str, text: &str| fs::write(a.workspace().join(path), text).unwrap();
    let read = |path: &str| fs::read_to_string(a.workspace().join(path)).unwrap();
    let names = ["between", "kept", "merged", "overwritten", "plain"];
    names.iter().for_each(|name| put(name, "1\n2\n3\n4\n"));
    let chat = a.say("hello").await;
    let edit = run(&format!("sed -i s/1/agent/ {}", names.join(" ")));
    let first = turn(&chat, &(edit + &remember("Likes tea."))).await;
    put("between", "by hand\n");
    turn(&chat, &run("echo more >> between")).await;
    put("kept", "by hand\n");
    put("merged", "agent\n2\n3\nby hand");
    put("overwritten", "by hand\n");
    put("untouched", "by hand\n");
    a.say(&remember("Likes coffee.")).await;
    let before = (state(a), chat.lines().await);

    let refusal = chat.try_call("rewind", json!({"message": first})).await;
    refusal
        .unwrap_err()
        .is(409, "between, kept, merged, overwritten, MEMORY.md");
    let preview = async || {
        chat.call("preview_rewind", json!({"to": {"message": first}}))
            .await
    };
    let choice = |path, action| json!({"part": "files", "path": path, "action": action});
    let mut request = json!({
        "message": first,
        "parts": ["files"],
        "choices": [choice("between", "skip"), choice("kept", "skip"), choice("merged", "merge"), choice("overwritten", "overwrite")],
    });
    chat.try_call("rewind", request.clone())
        .await
        .unwrap_err()
        .is(400, "version");
    put("overwritten", "seen\n");
    request["version"] = preview().await["version"].clone();
    put("overwritten", "by hand\n");
    chat.try_call("rewind", request.clone())
        .await
        .unwrap_err()
        .is(409, "since the preview");
    assert_eq!((state(a), chat.lines().await), before);

    let merging =
        json!({"to": {"message": first}, "part": "files", "path": "merged", "action": "merge"});
    let patch = chat.call("preview_rewind_file", merging).await;
    assert_eq!(
        each(&patch["lines"], "change"),
        ["removed", "added", "same", "same", "same"]
    );
    request["version"] = preview().await["version"].clone();
    let rewound = chat.call("rewind", request).await;
    let expected = [
        "by hand\nmore\n",
        "by hand\n",
        "1\n2\n3\nby hand",
        "1\n2\n3\n4\n",
        "1\n2\n3\n4\n",
    ];
    assert_eq!(names.map(read), expected);
    assert_eq!(read("untouched"), "by hand\n");
    assert_eq!(chat.said().await.len(), 3);

    chat.call("undo_rewind", json!({"rewind": rewound["rewind"]}))
        .await;
    assert_eq!(state(a), before.0);
    let files = preview().await["files"].clone();
    assert_eq!(files[2]["merged"], json!({"added": 1, "removed": 1}));

    // What another conversation writes during a command cannot be told from the command's work.
    chat.send(&run(
        "until [ -e theirs ]; do sleep 0.05; done; echo > ours",
    ))
    .await;
    chat.in_tool().await;
    let theirs = a.workspace().join("theirs").display().to_string();
    let other = stoa.profile("b").say("hello").await;
    other.call("set_cwd", json!({"path": a.workspace()})).await;
    other.say(&write(&theirs, "x")).await;
    chat.idle().await;
    let refusal = chat
        .try_call("submit", json!({"text": "/rollback 1"}))
        .await;
    refusal
        .unwrap_err()
        .is(409, "conflict in theirs. Another conversation");

    // No file is deleted unasked that was there before the turn, or that may be a last copy.
    put(".gitignore", "*.local\n");
    put("config.local", "secret\n");
    fs::create_dir(stoa.path("library")).unwrap();
    fs::write(stoa.path("library/only"), "copy").unwrap();
    let shell = format!(
        "rm .gitignore; sed -i s/s/S/ config.local; mv {} .",
        stoa.path("library").display()
    );
    turn(&chat, &run(&shell)).await;
    let refusal = chat
        .try_call("submit", json!({"text": "/rollback 1"}))
        .await;
    refusal
        .unwrap_err()
        .is(409, "conflict in library/only. It was moved here");
    assert!(
        chat.command("/rollback")
            .await
            .contains("config.local (No copy")
    );
    put("large", &"x".repeat(11 << 20));
    turn(&chat, &run("gzip large")).await;
    let refusal = chat
        .try_call("submit", json!({"text": "/rollback 1"}))
        .await;
    refusal.unwrap_err().is(409, "all that is left of large");
}

#[tokio::test]
async fn a_rewind_that_is_killed_or_fails_half_way_is_whole_or_not_begun() {
    let stoa = start().await;
    let a = stoa.profile("a");
    let chat = a.say("hello").await;
    let before = state(a);
    let work = run("echo x > new.txt; rm note.txt") + &remember("Likes tea.");
    let message = turn(&chat, &work).await;
    let after = state(a);
    let request = json!({"message": message, "key": "k"});
    // The memory comes after the files, and waits for Hermes' lock.
    let lock = fs::File::create(a.home().join("memories/MEMORY.md.lock")).unwrap();
    let half_way = async |act: &dyn Fn()| {
        lock.lock().unwrap();
        let acting = async {
            until(async || a.workspace().join("note.txt").exists(), |is| *is).await;
            act();
            lock.unlock().unwrap();
        };
        let mut body = request.clone();
        body["profile"] = json!("a");
        body["id"] = json!(chat.id);
        let sent = stoa.http.post(stoa.url("/api/rewind")).bearer_auth(TOKEN);
        let (answer, ()) = tokio::join!(sent.json(&body).send(), acting);
        answer.ok().map(|answer| answer.status().as_u16())
    };

    let status = half_way(&|| a.write("memories/MEMORY.md", "Just changed.")).await;
    assert_eq!(status, Some(409));
    assert_eq!(state(a), (after.0, "Just changed.".to_owned(), false));
    assert_eq!(chat.said().await.len(), 2);

    a.write("memories/MEMORY.md", &after.1);
    let kill = || signal(stoa.process(|process| process.pid()), Signal::KILL);
    assert_eq!(half_way(&kill).await, None);
    stoa.restart();
    chat.shows("Rewound 1 turn, 2 files and the memory.").await;
    assert_eq!(state(a), before);
    assert_eq!(chat.said().await, ["hello"]);
    assert_eq!(chat.call("rewind", request).await["draft"], work);
}

/// A shell command that does something to a few paths, which may be files, folders or links.
fn any_command(random: &mut fastrand::Rng) -> String {
    const PATHS: [&str; 7] = ["p", "q", "p/q", "q/p", "p/q/r", "p.txt", "sub"];
    let [one, other] = [(); 2].map(|()| PATHS[random.usize(..PATHS.len())]);
    match random.u8(..8) {
        0 => format!("rm -rf {one}"),
        1 => format!("mkdir -p {one}"),
        2 => format!("mv {one} {other}"),
        3 => format!("rm -rf {one}; ln -s {other} {one}"),
        4 => format!("[ -f {one} ] && chmod 700 {one}"),
        5 => format!("rm -rf {one}; mkdir -p {one}; echo in > {one}/q"),
        _ => format!("echo {} >> {one}", random.u8(..)),
    }
}

#[tokio::test]
async fn whatever_turns_do_to_files_and_folders_is_rewound_and_brought_back() {
    let seed = std::env::var("STOA_TEST_SEED").map_or(3, |seed| seed.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(seed);
    let stoa = start().await;
    let a = stoa.profile("a");
    let chat = a.say("hello").await;
    let mut turns = Vec::new();

    for round in 0..8 {
        let before = tree(&a.workspace());
        let commands = [(); 6].map(|()| any_command(&mut random)).join("; ");
        println!("seed {seed}, round {round}: {commands}");
        let message = turn(&chat, &run(&format!("{commands}; echo {round} >> rounds"))).await;
        turns.push((message, before));
        let after = tree(&a.workspace());

        let (message, then) = &turns[random.usize(..turns.len())];
        let request = json!({"message": message, "parts": ["files"]});
        let rewound = chat.call("rewind", request).await;
        assert_eq!(&tree(&a.workspace()), then);
        chat.call("undo_rewind", json!({"rewind": rewound["rewind"]}))
            .await;
        assert_eq!(tree(&a.workspace()), after);
    }
}
