//! A conversation's own directory: its files, how it is chosen, and worktrees.

use std::{fs, path::PathBuf};

use crate::{
    git::{Repository, chat_in},
    harness::*,
};

/// The last name of each path in a list.
fn names(list: &Value) -> Vec<String> {
    let name = |path: String| path.rsplit('/').next().unwrap().to_owned();
    each(list, "path").into_iter().map(name).collect()
}

#[tokio::test]
async fn files_follow_the_conversation_and_a_member_sees_only_those_in_the_workspace() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let elsewhere = Repository::with(stoa.path("elsewhere"), &["page.html", "picture.svg"]);
    let chat = chat_in(a, &elsewhere.0).await;
    let write = tool("write_file", json!({"path": "made.txt", "content": "made"}));
    chat.say(&write).await;
    let of_chat = |mut request: Value| {
        request["profile"] = json!("a");
        request["conversation"] = json!(chat.id);
        request
    };

    let folder = stoa.call("list_folder", of_chat(json!({}))).await;
    assert_eq!(
        names(&folder["entries"]),
        ["made.txt", "page.html", "picture.svg"]
    );
    assert_eq!(
        a.call("list_folder", json!({})).await["root"],
        json!(a.workspace())
    );
    let status = stoa.call("git_status", of_chat(json!({}))).await;
    assert_eq!(status["changes"], json!([["made.txt", "new"]]));
    let source = json!({"source": {"file": "page.html"}});
    let preview = stoa.call("open_preview", of_chat(source)).await;
    let page = stoa.get(&text(&preview["path"])).await;
    assert_eq!(page.text().await.unwrap(), "page.html\n");
    let raw = format!("/p/a/files/raw?conversation={}&path=up.txt", chat.id);
    stoa.post(&raw, "uploaded").await.unwrap();
    assert_eq!(elsewhere.read("up.txt"), "uploaded");
    let artefacts = chat.call("list_artefacts", json!({})).await;
    assert_eq!(artefacts[0]["path"], json!(elsewhere.0.join("made.txt")));
    assert_eq!(artefacts[0]["bytes"], 4);
    let request = json!({"text": "@file:pic", "cwd": elsewhere.0});
    assert_eq!(
        each(&a.call("complete", request).await, "text"),
        ["@file:picture.svg"]
    );
    let picture = format!("/p/a/media?path={}/picture.svg", elsewhere.0.display());
    let in_reply = stoa.http.get(stoa.url(&picture)).bearer_auth(TOKEN);
    let in_reply = in_reply.header("referer", stoa.url(&format!("/p/a/c/{}", chat.id)));
    assert_eq!(in_reply.send().await.unwrap().status(), 200);
    assert_eq!(stoa.get(&picture).await.status(), 404);

    let member = stoa.member("mia", &[("a", "manage")]).await;
    let read = async |name| member.try_call(name, of_chat(json!({"id": chat.id}))).await;
    for name in [
        "list_folder",
        "git_status",
        "read_uncommitted",
        "stage_files",
    ] {
        read(name)
            .await
            .unwrap_err()
            .is(403, "outside this profile's workspace");
    }
    assert_eq!(member.get(&raw).await.status(), 403);
    let picture = format!("{picture}&conversation={}", chat.id);
    assert_eq!(member.get(&picture).await.status(), 404);
    chat.call("set_cwd", json!({"path": "sub"})).await;
    let folder = read("list_folder").await.unwrap();
    assert_eq!(folder["root"], json!(a.workspace().join("sub")));

    for private in [
        stoa.profile("b").home(),
        a.home().join("memories"),
        stoa.path("data"),
    ] {
        fs::create_dir_all(&private).unwrap();
        chat.call("set_cwd", json!({"path": private})).await;
        let refusal = stoa.try_call("list_folder", of_chat(json!({}))).await;
        refusal.unwrap_err().is(403, "Hermes home");
    }
    let other = stoa
        .profile("b")
        .try_call("list_folder", json!({"conversation": chat.id}));
    assert_eq!(other.await.unwrap_err().status, 404);
}

#[tokio::test]
async fn projects_and_folders_are_offered_to_a_member_only_within_the_workspace() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    Repository::empty(a.workspace().join("code/app"));
    Repository::empty(a.workspace().join("node_modules/left-pad"));
    let own = Repository::empty(stoa.path("user/own"));
    std::os::unix::fs::symlink(&own.0, a.workspace().join("shortcut")).unwrap();
    a.say(&run(&format!("cd {}", own.0.display()))).await;
    let member = stoa.member("mia", &[("a", "chat")]).await;

    let all = a.call("list_projects", json!({})).await;
    assert_eq!(all["recent"], json!([{"path": own.0, "branch": "main"}]));
    assert_eq!(names(&all["repositories"]), ["own", "app"]);
    let granted = member.call("list_projects", json!({"profile": "a"})).await;
    assert_eq!(granted["recent"], json!([]));
    assert_eq!(names(&granted["repositories"]), ["app"]);

    let above = a.call("list_subfolders", json!({"path": ".."})).await;
    let above = names(&above["folders"]);
    assert!(above.contains(&"user".into()), "{above:?}");
    assert!(!above.contains(&"hermes".into()) && !above.contains(&"data".into()));
    let browse = async |path: &str| {
        let request = json!({"profile": "a", "path": path});
        member.try_call("list_subfolders", request).await
    };
    let top = browse("").await.unwrap();
    assert_eq!(names(&top["folders"]), ["code", "node_modules", "sub"]);
    assert_eq!(top["parent"], Value::Null);
    assert_eq!(names(&browse("CO").await.unwrap()["folders"]), ["code"]);
    for path in ["..", "~", "shortcut", "/no/such/place"] {
        browse(path).await.unwrap_err().is(403, "is not shown here");
    }
}

#[tokio::test]
async fn a_conversation_starts_in_a_worktree_that_outlasts_it() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let repository = Repository::with(a.workspace().join("app"), &["src/lib.txt"]);
    let member = stoa.member("mia", &[("a", "chat")]).await;
    let words = format!("Fix the login page {}", run("echo draft > new.txt"));
    let start = async |cwd: &str, key: &str| {
        let request =
            json!({"profile": "a", "text": words, "key": key, "cwd": cwd, "worktree": true});
        member.try_call("submit", request).await
    };

    Repository::empty(a.workspace().join("new"));
    start("new", "1")
        .await
        .unwrap_err()
        .is(409, "no commit yet");
    start("sub", "2")
        .await
        .unwrap_err()
        .is(409, "not in a git repository");
    repository.hook("post-checkout", "echo not today; exit 1");
    start("app", "3").await.unwrap_err().is(409, "not today");
    assert_eq!(repository.git("branch"), "* main");
    assert!(a.listed().await.is_empty());

    let secrets = Repository::with(a.workspace().join("secrets"), &["auth.json"]);
    let link = stoa.profile("b").home().join("auth.json");
    std::os::unix::fs::symlink(secrets.0.join("auth.json"), link).unwrap();
    start("secrets", "5")
        .await
        .unwrap_err()
        .is(403, "would copy");

    repository.hook("post-checkout", "true");
    let reply = start("app/src", "4").await.unwrap();
    assert_eq!(start("app/src", "4").await.unwrap(), reply);
    let chat = a.chat(&text(&reply["conversation"]));
    let note = chat.lines().await.remove(0);
    let projects = member.call("list_projects", json!({"profile": "a"})).await;
    let [worktree] = &projects["worktrees"].as_array().unwrap()[..] else {
        panic!("{projects}");
    };
    let path = text(&worktree["path"]);
    let branch = text(&worktree["branch"]);
    assert!(branch.starts_with("stoa/fix-the-login-page-"), "{branch}");
    assert!(note.contains(&path) && note.contains(&branch), "{note}");
    let request = json!({"profile": "a", "id": chat.id});
    let uncommitted = member.call("read_uncommitted", request).await;
    assert_eq!(each(&uncommitted["unstaged"], "path"), ["new.txt"]);
    assert_eq!(repository.git("status --short"), "");

    chat.call("delete_conversation", json!({})).await;
    assert_eq!(
        Repository(PathBuf::from(path)).read("src/new.txt"),
        "draft\n"
    );
}
