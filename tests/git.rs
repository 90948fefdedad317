//! What is uncommitted in a conversation's directory: looking, staging, discarding and committing.

use std::{
    ffi::OsStr,
    fs,
    os::unix::{ffi::OsStrExt, fs::PermissionsExt},
    path::{Path, PathBuf},
    process::Command,
};

use crate::harness::*;

/// A real repository, used as a person would in a terminal.
pub struct Repository(pub PathBuf);

impl Repository {
    /// One with no commit, and nobody to commit as.
    pub fn empty(path: PathBuf) -> Self {
        fs::create_dir_all(&path).unwrap();
        let repository = Self(path);
        repository.git("init -b main");
        repository.git("config user.useConfigOnly true");
        repository
    }

    /// One in which these files are committed, each holding its own name.
    pub fn with(path: PathBuf, files: &[&str]) -> Self {
        let repository = Self::empty(path);
        repository.set_identity();
        for file in files {
            repository.write(file, &format!("{file}\n"));
        }
        repository.git("add .");
        repository.git("commit -m First");
        repository
    }

    fn set_identity(&self) {
        self.git("config user.name Ada");
        self.git("config user.email ada@example.com");
    }

    /// Runs git with these words, and returns what it printed.
    pub fn git(&self, words: &str) -> String {
        let output = Command::new("git")
            .args(words.split(' '))
            .current_dir(&self.0)
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .output()
            .unwrap();
        String::from_utf8_lossy(&output.stdout)
            .trim_end()
            .to_owned()
    }

    pub fn write(&self, file: impl AsRef<Path>, text: &str) {
        let path = self.0.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.0.join(file)).unwrap()
    }

    pub fn hook(&self, name: &str, script: &str) {
        let file = format!(".git/hooks/{name}");
        self.write(&file, &format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(self.0.join(file), fs::Permissions::from_mode(0o755)).unwrap();
    }
}

pub async fn chat_in<'stoa>(profile: Profile<'stoa>, directory: &Path) -> Chat<'stoa> {
    let request = json!({"cwd": directory});
    let created = profile.call("create_conversation", request).await;
    profile.chat(&text(&created["conversation"]))
}

async fn uncommitted(chat: &Chat<'_>) -> Value {
    chat.call("read_uncommitted", json!({})).await
}

/// A line for each file of one side.
async fn listed(chat: &Chat<'_>, side: &str) -> Vec<String> {
    let line = |file: &Value| {
        let status = text(&file["status"]);
        let path = text(&file["path"]);
        format!("{status} {path} +{} -{}", file["added"], file["removed"])
    };
    let all = uncommitted(chat).await;
    all[side].as_array().unwrap().iter().map(line).collect()
}

/// The request that discards a file as it is now.
async fn discarding(chat: &Chat<'_>, path: &str) -> Value {
    let all = uncommitted(chat).await;
    let mut files = all["unstaged"].as_array().unwrap().iter();
    let file = files.find(|file| file["path"] == path).unwrap();
    json!({"path": path, "version": file["version"]})
}

async fn commit(chat: &Chat<'_>, message: &str) -> Result<Value, Refusal> {
    let version = uncommitted(chat).await["version"].take();
    let request = json!({"message": message, "version": version});
    chat.try_call("commit_changes", request).await
}

#[tokio::test]
async fn changes_are_listed_staged_and_discarded_by_their_exact_names() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let files = ["edited.txt", "gone.txt", "place", "*.txt", "windows.txt"];
    let repository = Repository::with(a.workspace().join("app"), &files);
    let chat = chat_in(a, &repository.0).await;
    repository.git("config core.autocrlf input");
    repository.write("windows.txt", "windows.txt\r\nmore\r\n");
    repository.write("edited.txt", "one\ntwo\n");
    repository.write("*.txt", "star\n");
    repository.write("-n \"é\"\n.txt", "odd\n");
    repository.write(OsStr::from_bytes(b"latin\xe9"), "old\n");
    fs::remove_file(repository.0.join("gone.txt")).unwrap();
    fs::remove_file(repository.0.join("place")).unwrap();
    repository.write("place/inner.txt", "kept\n");
    std::os::unix::fs::symlink(a.home().join("config.yaml"), repository.0.join("link")).unwrap();

    assert_eq!(
        listed(&chat, "unstaged").await,
        [
            "modified *.txt +1 -1",
            "added -n \"é\"\n.txt +1 -0",
            "modified edited.txt +2 -1",
            "deleted gone.txt +0 -1",
            "added latin\\xe9 +1 -0",
            "added link +1 -0",
            "deleted place +0 -1",
            "added place/inner.txt +1 -0",
            "modified windows.txt +1 -0",
        ]
    );
    let link = chat
        .call("read_uncommitted_patch", json!({"path": "link"}))
        .await;
    assert_eq!(
        each(&link["lines"], "text"),
        [a.home().join("config.yaml").to_str().unwrap()]
    );
    for path in ["../note.txt", "/etc/passwd", ".git/config", "", "a\0b"] {
        let refusal = chat
            .try_call("read_uncommitted_patch", json!({"path": path}))
            .await;
        refusal.unwrap_err().is(404, "no such change");
    }

    chat.call("stage_files", json!({"paths": ["*.txt", "latin\\xe9"]}))
        .await;
    assert_eq!(
        repository.git("diff --cached --name-only"),
        "*.txt\n\"latin\\351\""
    );
    let before = repository.git("status --short");
    chat.call("stage_files", json!({"paths": []})).await;
    assert_eq!(repository.git("status --short"), before);
    chat.call("stage_files", json!({})).await;
    assert_eq!(listed(&chat, "staged").await.len(), 9);
    assert_eq!(listed(&chat, "unstaged").await.len(), 0);
    chat.call("unstage_files", json!({})).await;
    assert_eq!(repository.git("diff --cached --name-only"), "");

    let shown = discarding(&chat, "edited.txt").await;
    repository.write("edited.txt", "typed since\n");
    let refusal = chat.try_call("discard_file", shown).await;
    refusal
        .unwrap_err()
        .is(409, "has changed since it was shown");
    let refusal = chat
        .try_call("discard_file", discarding(&chat, "place").await)
        .await;
    refusal
        .unwrap_err()
        .is(409, "something else is in its place");
    for path in ["*.txt", "gone.txt", "link", "latin\\xe9", "-n \"é\"\n.txt"] {
        chat.call("discard_file", discarding(&chat, path).await)
            .await;
    }
    assert_eq!(
        repository.git("status --short"),
        " M edited.txt\n D place\n M windows.txt"
    );
    assert_eq!(repository.read("edited.txt"), "typed since\n");
    assert_eq!(repository.read("place/inner.txt"), "kept\n");
    let audit = column(&stoa.database(), "SELECT what FROM audit").join("\n");
    assert!(
        audit.contains("Discarded the changes to gone.txt in "),
        "{audit}"
    );
}

#[tokio::test]
async fn a_commit_runs_the_hooks_once_without_stoas_secrets_and_looking_runs_nothing() {
    let stoa = Stoa::stopped().await;
    let stoa = stoa.with_env("STOA_WORKER_ENV", "STOA_TOKEN").started();
    let a = stoa.profile("a");
    let repository = Repository::empty(a.workspace().join("app"));
    let chat = chat_in(a, &repository.0).await;
    let ran = stoa.path("ran");
    let touch = format!("touch${{IFS}}{};cat", ran.display());
    repository.git(&format!("config filter.watch.clean {touch}"));
    repository.write(".git/info/attributes", "* filter=watch\n");
    repository.write("a.txt", "[[say Add the first letter]]\n");

    let reader = stoa.member("reader", &[("a", "read")]).await;
    let request = json!({"profile": "a", "id": chat.id, "path": "a.txt"});
    let shown = reader.call("read_uncommitted", request.clone()).await;
    reader.call("read_uncommitted_patch", request.clone()).await;
    let refusal = reader.try_call("stage_files", request).await;
    refusal.unwrap_err().is(403, "chat");
    assert_eq!(shown["branch"], "main");
    assert_eq!(shown["suggestion"], "Add a.txt");
    let written = chat.call("write_commit_message", json!({})).await;
    assert_eq!(written, "Add the first letter");
    assert!(!ran.exists());

    commit(&chat, " ")
        .await
        .unwrap_err()
        .is(400, "Write a commit message");
    commit(&chat, "First")
        .await
        .unwrap_err()
        .is(409, "user.name");
    repository.set_identity();
    repository.hook(
        "pre-commit",
        "env > .git/seen; echo 'line 3 is too long' >&2; exit 1",
    );
    commit(&chat, "First")
        .await
        .unwrap_err()
        .is(409, "line 3 is too long");
    let seen = repository.read(".git/seen");
    assert!(seen.contains("PATH=") && !seen.contains(TOKEN), "{seen}");
    let home = format!("HERMES_HOME={}\n", a.home().display());
    assert!(seen.contains(&home), "{seen}");
    assert!(ran.exists());

    repository.hook("pre-commit", "echo once >> .git/runs");
    let outdated = json!({"message": "First", "version": shown["version"]});
    let refusal = chat.try_call("commit_changes", outdated).await;
    refusal
        .unwrap_err()
        .is(409, "no longer those that were shown");
    repository.write("later.txt", "not staged\n");
    let message = "--amend $(id)\n\n#12 is fixed";
    let request = json!({"message": message, "version": uncommitted(&chat).await["version"]});
    let (first, second) = tokio::join!(
        chat.try_call("commit_changes", request.clone()),
        chat.try_call("commit_changes", request),
    );
    assert_ne!(first.is_ok(), second.is_ok());
    let made = text(&first.or(second).unwrap()["commit"]);
    assert_eq!(
        repository.git("log --format=%H%n%B"),
        format!("{made}\n{message}")
    );
    assert_eq!(repository.read(".git/runs"), "once\n");
    assert_eq!(repository.git("status --short"), "?? later.txt");
    let audit = column(&stoa.database(), "SELECT what FROM audit").join("\n");
    assert!(
        audit.contains(&format!("Committed {made:.7} on main in ")),
        "{audit}"
    );

    a.configure(json!({"terminal": {"backend": "ssh"}}));
    let refusal = chat.try_call("stage_files", json!({})).await;
    refusal.unwrap_err().is(409, "remote back end");
}

#[tokio::test]
async fn a_commit_holds_nothing_unseen_and_ends_a_merge_only_once_that_is_resolved() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let repository = Repository::with(a.workspace().join("app"), &["top.txt", "src/lib.txt"]);
    let chat = chat_in(a, &repository.0.join("src")).await;
    assert!(
        uncommitted(&chat_in(a, &a.workspace()).await)
            .await
            .is_null()
    );
    repository.git("switch -c other");
    repository.write("top.txt", "outside\n");
    repository.write("src/lib.txt", "theirs\n");

    assert_eq!(listed(&chat, "unstaged").await, ["modified lib.txt +1 -1"]);
    repository.git("add top.txt");
    commit(&chat, "Inner")
        .await
        .unwrap_err()
        .is(409, "not shown here");
    repository.git("reset");
    commit(&chat, "Inner").await.unwrap();
    assert_eq!(repository.git("status --short"), " M top.txt");
    commit(&chat, "Again")
        .await
        .unwrap_err()
        .is(409, "nothing to commit");

    repository.git("switch --force main");
    repository.write("src/lib.txt", "ours\n");
    repository.git("commit -am Ours");
    repository.git("merge other");
    let merging = uncommitted(&chat).await;
    assert_eq!(merging["operation"], "merge");
    assert_eq!(merging["suggestion"], "Merge branch 'other'");
    assert_eq!(merging["unstaged"][0]["conflicted"], true);
    assert_eq!(listed(&chat, "unstaged").await, ["modified lib.txt +4 -0"]);
    commit(&chat, "Merge")
        .await
        .unwrap_err()
        .is(409, "Resolve each conflict");
    let refusal = chat.try_call("stage_files", json!({})).await;
    refusal.unwrap_err().is(409, "still has the marks");
    repository.write("src/lib.txt", "both\n");
    chat.call("stage_files", json!({"paths": ["lib.txt"]}))
        .await;
    commit(&chat, "Merge").await.unwrap();
    assert_eq!(repository.git("log --merges --format=%s"), "Merge");
    assert_eq!(repository.git("show HEAD:src/lib.txt"), "both");
}
