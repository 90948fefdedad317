//! The workspace, and nothing outside it.

use std::{fs, os::unix::fs::symlink, process::Command};

use crate::harness::*;

async fn change(profile: Profile<'_>, path: &str, action: Value) -> Result<Value, Refusal> {
    profile
        .try_call("change_file", json!({"path": path, "action": action}))
        .await
}

async fn listed(profile: Profile<'_>, path: &str) -> Vec<String> {
    each(
        &profile.call("list_folder", json!({"path": path})).await["entries"],
        "path",
    )
}

#[tokio::test]
async fn files_are_created_saved_renamed_and_deleted_and_none_is_written_over() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    change(a, "docs", json!("create_folder")).await.unwrap();
    stoa.post("/p/a/files/raw?path=docs/a%20b.md", "# One\r\ntwo\r\n")
        .await
        .unwrap();
    let opened = a
        .call(
            "read_file",
            json!({"path": a.workspace().join("docs/a b.md")}),
        )
        .await;
    let save = json!({"save": {"text": "# One\nthree\n", "version": opened["content"]["version"]}});

    change(a, "docs/a b.md", save.clone()).await.unwrap();

    assert_eq!(
        (&opened["path"], &opened["content"]["html"]),
        (&json!("docs/a b.md"), &json!("<h1>One</h1>\n<p>two</p>\n"))
    );
    change(a, "docs/a b.md", save)
        .await
        .unwrap_err()
        .is(409, "has changed");
    change(a, "note.txt", json!("create_file"))
        .await
        .unwrap_err()
        .is(409, "exists");
    change(a, "docs/a b.md", json!({"rename": {"to": "note.txt"}}))
        .await
        .unwrap_err()
        .is(409, "exists");
    stoa.post("/p/a/files/raw?path=note.txt", "x")
        .await
        .unwrap_err()
        .is(409, "exists");
    change(a, "docs/a b.md", json!({"rename": {"to": "moved.md"}}))
        .await
        .unwrap();
    change(a, "docs", json!("delete")).await.unwrap();
    assert_eq!(
        listed(a, "").await,
        ["sub", "AGENTS.md", "moved.md", "note.txt"]
    );
    assert_eq!(
        stoa.get("/p/a/files/raw?path=moved.md")
            .await
            .text()
            .await
            .unwrap(),
        "# One\r\nthree\r\n"
    );
    change(a, ".", json!("delete"))
        .await
        .unwrap_err()
        .is(400, "Name a file");
}

#[tokio::test]
async fn no_path_or_link_leads_out_of_the_workspace() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let b = stoa.profile("b");
    symlink(b.workspace(), a.workspace().join("absolute")).unwrap();
    symlink("../../workspace-b", a.workspace().join("sub/relative")).unwrap();
    symlink("note.txt", a.workspace().join("inside")).unwrap();
    let before = b.files();

    for folder in [
        "../workspace-b",
        "sub/../../workspace-b",
        "absolute",
        "sub/relative",
        b.workspace().to_str().unwrap(),
    ] {
        let file = format!("{folder}/note.txt");
        let new = format!("{folder}/new");
        for refused in [
            a.try_call("list_folder", json!({"path": folder})).await,
            a.try_call("read_file", json!({"path": file})).await,
            change(a, &file, json!("delete")).await,
            change(a, &new, json!("create_file")).await,
            change(a, "note.txt", json!({"rename": {"to": new}})).await,
        ] {
            refused.unwrap_err().is(403, "leads out");
        }
        assert_eq!(
            stoa.get(&format!("/p/a/files/raw?path={file}"))
                .await
                .status(),
            403
        );
    }
    change(a, "absolute", json!("delete")).await.unwrap();

    assert!(b.files() == before);
    assert_eq!(
        a.call("read_file", json!({"path": "inside"})).await["content"]["text"],
        "marker-of-a-note"
    );
}

#[tokio::test]
async fn a_workspace_that_holds_the_homes_and_stoas_data_does_not_expose_them() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let b = stoa.profile("b");
    a.configure(json!({"terminal": {"cwd": stoa.path("")}}));
    symlink("hermes/profiles/b", stoa.path("shortcut")).unwrap();
    fs::rename(b.home().join(".env"), stoa.path("workspace-b/keys")).unwrap();
    symlink(stoa.path("workspace-b/keys"), b.home().join(".env")).unwrap();

    assert!(
        listed(a, "")
            .await
            .iter()
            .all(|name| name != "hermes" && name != "data")
    );
    for path in [
        "hermes/config.yaml",
        "shortcut/config.yaml",
        "user/../data/stoa.db",
        "workspace-b/keys",
    ] {
        a.try_call("read_file", json!({"path": path}))
            .await
            .unwrap_err()
            .is(403, "Hermes home");
    }
    for (path, action) in [
        ("hermes", json!("delete")),
        ("shortcut/x", json!("create_file")),
        ("workspace-b", json!({"rename": {"to": "open"}})),
    ] {
        change(a, path, action)
            .await
            .unwrap_err()
            .is(403, "Hermes home");
    }

    b.write("workspace/own.txt", "");
    b.configure(json!({"terminal": {"cwd": b.home().join("workspace")}}));
    assert_eq!(listed(b, "").await, ["own.txt"]);
}

#[tokio::test]
async fn html_and_svg_never_run_as_stoa() {
    let stoa = Stoa::start().await;
    for (name, media_type) in [
        ("page.html", "application/octet-stream"),
        ("picture.svg", "image/svg+xml"),
        ("fake.pdf", "application/octet-stream"),
    ] {
        fs::write(
            stoa.profile("a").workspace().join(name),
            "<svg><script>alert(1)</script></svg>",
        )
        .unwrap();

        let response = stoa.get(&format!("/p/a/files/raw?path={name}")).await;

        let header = |name: &str| response.headers()[name].to_str().unwrap();
        assert!(
            header("content-type") == media_type
                && header("content-security-policy").contains("sandbox")
                && header("x-content-type-options") == "nosniff"
        );
    }
}

#[tokio::test]
async fn git_status_and_diffs_run_nothing_that_the_repository_configures() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let ran = stoa.path("ran");
    let script = format!(
        "git init -qb trunk && git add . && git -c user.name=t -c user.email=t@example.com commit \
         -qm start
         echo '* filter=trap diff=trap' > .git/info/attributes
         for setting in core.fsmonitor filter.trap.clean diff.trap.textconv diff.external; \
         do git config $setting 'touch {}'; done
         echo edited > note.txt; rm AGENTS.md; touch new.txt",
        ran.display()
    );
    assert!(
        Command::new("sh")
            .args(["-ec", &script])
            .current_dir(a.workspace())
            .status()
            .unwrap()
            .success()
    );

    let status = a.call("git_status", json!({})).await;

    assert_eq!(
        status,
        json!({
            "branch": "trunk",
            "changes": [["AGENTS.md", "deleted"], ["new.txt", "new"], ["note.txt", "changed"]],
        })
    );
    assert_eq!(
        each(
            &a.call("read_file", json!({"path": "note.txt"})).await["changes"],
            "change"
        ),
        ["removed", "added"]
    );
    assert_eq!(
        each(
            &a.call("read_file", json!({"path": "AGENTS.md"})).await["changes"],
            "change"
        ),
        ["removed"]
    );
    assert!(!ran.exists());
}

#[tokio::test]
async fn the_files_that_a_turn_changed_are_listed_with_it() {
    let stoa = Stoa::start().await;
    let chat = stoa
        .profile("a")
        .say(
            &(tool("write_file", json!({"path": "written.txt", "content": "x"}))
                + &run("touch sub/touched.txt")),
        )
        .await;
    chat.say(&run("cat note.txt")).await;

    let changed: Vec<_> = chat
        .messages()
        .await
        .into_iter()
        .filter_map(|message| Some(message.footer?.changed))
        .collect();

    assert_eq!(changed, [vec!["sub/touched.txt", "written.txt"], vec![]]);
}
