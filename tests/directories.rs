//! The working directory: the profile's, and one conversation's own.

use crate::harness::*;

fn shown(path: std::path::PathBuf) -> String {
    path.display().to_string()
}

#[tokio::test]
async fn the_profiles_directory_governs_files_references_and_rules_with_the_terminal_off() {
    let stoa = Stoa::with(json!({"platform_toolsets": {"cli": ["file"]}})).await;
    for profile in [stoa.profile("a"), stoa.profile("b")] {
        std::fs::write(
            profile
                .workspace()
                .join(format!("sub/{}.md", profile.marker())),
            "",
        )
        .unwrap();
        let chat = profile.say("see @file:note.txt and @folder:sub").await;
        for kind in ["-agents", "-note", ".md"] {
            assert!(
                profile.last_context().contains(&(profile.marker() + kind)),
                "{kind}"
            );
        }

        chat.say(&tool(
            "write_file",
            json!({"path": "written.txt", "content": profile.name}),
        ))
        .await;

        assert_eq!(
            std::fs::read_to_string(profile.workspace().join("written.txt")).unwrap(),
            profile.name
        );
        assert!(
            !profile.turns()[0].body["tools"]
                .to_string()
                .contains(r#""name":"terminal""#)
        );
        assert_eq!(chat.said().await[0], "see @file:note.txt and @folder:sub");
    }
}

#[tokio::test]
async fn a_cd_lasts_for_its_own_conversation_and_reaches_no_other() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let stays = a.say(&run("true")).await;
    let moves = a.say(&run("cd sub")).await;

    for _ in 0..2 {
        for (chat, place) in [
            (&stays, a.workspace()),
            (&moves, a.workspace().join("sub")),
            (&a.say("new").await, a.workspace()),
        ] {
            assert_eq!(chat.use_tool(&run("pwd")).await, shown(place));
        }
        stoa.restart();
    }

    moves
        .say(&tool(
            "write_file",
            json!({"path": "here.txt", "content": "x"}),
        ))
        .await;
    assert!(a.workspace().join("sub/here.txt").exists());
}

#[tokio::test]
async fn a_user_chooses_a_directory_for_one_conversation() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let chat = a.chat(&text(
        &a.call("create_conversation", json!({"cwd": "sub"})).await["conversation"],
    ));
    assert_eq!(
        chat.use_tool(&run("pwd")).await,
        shown(a.workspace().join("sub"))
    );

    chat.try_call("set_cwd", json!({"path": "nowhere"}))
        .await
        .unwrap_err()
        .is(400, "nowhere does not exist");
    chat.call("set_cwd", json!({"path": "~"})).await;
    assert_eq!(chat.use_tool(&run("pwd")).await, shown(stoa.path("user")));

    chat.call("set_cwd", json!({"path": "sub"})).await;
    std::fs::remove_dir(a.workspace().join("sub")).unwrap();
    assert_eq!(chat.use_tool(&run("pwd")).await, shown(a.workspace()));
    assert!(
        chat.lines()
            .await
            .iter()
            .any(|line| line.contains("no longer exists"))
    );
}

#[tokio::test]
async fn a_placeholder_means_hermes_own_default_and_never_stoas_directory() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    for cwd in [json!("."), json!("auto"), Value::Null] {
        a.configure(json!({"terminal": {"cwd": cwd}}));

        assert_eq!(
            a.say(&run("pwd")).await.messages().await[1].text.trim(),
            shown(stoa.path("user")),
            "{cwd}"
        );
    }
}

#[tokio::test]
async fn a_missing_directory_or_a_broken_config_stops_that_profile_alone() {
    let stoa = Stoa::start().await;
    stoa.profile("a")
        .configure(json!({"terminal": {"cwd": "/no/such/place"}}));
    stoa.profile("default")
        .write("config.yaml", "model:\n  default: [\n");
    let hello = json!({"text": "hello", "key": "k"});

    stoa.profile("a")
        .try_call("submit", hello.clone())
        .await
        .unwrap_err()
        .is(409, "Profile a: terminal.cwd is /no/such/place");
    stoa.profile("default")
        .try_call("submit", hello)
        .await
        .unwrap_err()
        .is(409, "config.yaml cannot be read");

    assert_eq!(
        stoa.profile("b").say("hello").await.lines().await[1],
        "You said: hello"
    );
    assert!(
        stoa.get("/p/a")
            .await
            .text()
            .await
            .unwrap()
            .contains("which does not exist")
    );
}

#[tokio::test]
async fn a_remote_directory_is_passed_on_unchecked() {
    let stoa = Stoa::with(json!({"terminal": {"backend": "ssh", "cwd": "~/only/there"}})).await;

    let reply = stoa
        .profile("a")
        .say("hello")
        .await
        .messages()
        .await
        .pop()
        .unwrap();

    assert_eq!(reply.footer.unwrap().cwd, "~/only/there");
}

#[tokio::test]
async fn a_directory_that_only_the_back_end_has_can_be_chosen() {
    let stoa = Stoa::with(json!({"terminal": {"backend": "ssh", "cwd": "/only/there"}})).await;
    let a = stoa.profile("a");
    let chat = a.chat(&text(
        &a.call("create_conversation", json!({"cwd": "/only/too"}))
            .await["conversation"],
    ));
    let directory_of_a_turn = async || {
        chat.say("hello").await;
        chat.messages().await.pop().unwrap().footer.unwrap().cwd
    };
    assert_eq!(directory_of_a_turn().await, "/only/too");

    chat.call("set_cwd", json!({"path": "~/elsewhere"})).await;

    assert_eq!(directory_of_a_turn().await, "~/elsewhere");
}

#[tokio::test]
async fn a_conversation_with_no_directory_of_its_own_follows_the_profiles() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let chat = a.say(&run("true")).await;

    a.configure(json!({"terminal": {"cwd": a.workspace().join("sub")}}));

    assert_eq!(
        chat.use_tool(&run("pwd")).await,
        shown(a.workspace().join("sub"))
    );
}
