//! Which files a grant shows.

use std::{fs, os::unix::fs::symlink};

use crate::harness::*;

const ADVICE: &str = "The owner must first set the working directory";
const PICTURE: &[u8] = b"GIF89a";

#[tokio::test]
async fn a_member_sees_no_files_until_the_working_directory_is_a_folder_of_its_own() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let sam = stoa.member("sam", &[("a", "manage")]).await;
    let hidden = async || stoa.call("list_hidden_workspaces", json!({})).await;
    let own = a.home().join("workspace");
    fs::create_dir(&own).unwrap();
    symlink(stoa.path("user"), stoa.path("shortcut")).unwrap();
    for folder in [stoa.path("user"), own.clone()] {
        fs::write(folder.join("cat.gif"), PICTURE).unwrap();
    }

    for directory in [
        Value::Null,
        json!("~"),
        json!(stoa.path("shortcut")),
        json!(stoa.path("")),
        json!(a.home()),
        json!(stoa.profile("b").home().join("memories")),
        json!(stoa.path("data")),
    ] {
        a.configure(json!({"terminal": {"cwd": directory}}));
        let request = json!({"profile": "a", "path": "cat.gif", "text": "@", "action": "delete"});
        for name in [
            "list_folder",
            "read_file",
            "git_status",
            "change_file",
            "complete",
        ] {
            let refusal = sam.try_call(name, request.clone()).await.unwrap_err();
            refusal.is(403, ADVICE);
        }
        for route in ["files/raw", "media"] {
            let response = sam.get(&format!("/p/a/{route}?path=cat.gif")).await;
            assert_eq!(response.status(), 403, "{route} in {directory}");
        }
        let upload = stoa.http.post(stoa.url("/p/a/files/raw?path=new.txt"));
        let upload = upload.header("cookie", &sam.cookie).body("new");
        assert_eq!(upload.send().await.unwrap().status(), 403);
        assert_eq!(hidden().await, json!(["a"]));
    }

    a.configure(json!({"terminal": {"cwd": null}}));
    assert_eq!(stoa.get("/p/a/files/raw?path=cat.gif").await.status(), 200);
    a.configure(json!({"terminal": {"cwd": own}}));
    let shown = sam.get("/p/a/files/raw?path=cat.gif").await;
    assert_eq!(shown.bytes().await.unwrap(), PICTURE);
    assert_eq!(hidden().await, json!([]));
}
