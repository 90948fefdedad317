//! Whatever the agent asks is held on the server, with an id and an expiry.

use stoa_model::Question;

use crate::harness::*;

#[tokio::test]
async fn a_command_runs_only_once_it_is_approved() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let chat = a.send(&run("rm -rf sub")).await;
    let ask = chat.ask().await;
    let Question::Approval {
        command, choices, ..
    } = &ask.question
    else {
        panic!("{ask:?}")
    };
    assert_eq!(
        (command.as_str(), json!(choices)),
        ("rm -rf sub", json!(["once", "session", "always", "deny"]))
    );
    assert_eq!(a.inbox().await["asks"][0]["item"]["id"], ask.id);
    assert_eq!(
        a.call("list_conversations", json!({})).await["items"][0]["waiting"],
        true
    );

    chat.answer(&ask, "perhaps")
        .await
        .unwrap_err()
        .is(400, "once");
    chat.answer(&ask, "deny").await.unwrap();
    chat.idle().await;
    assert!(a.workspace().join("sub").exists());

    chat.send(&run("rm -rf sub")).await;
    let ask = chat.ask().await;
    let (first, second) = tokio::join!(chat.answer(&ask, "once"), chat.answer(&ask, "once"));
    chat.idle().await;
    assert!(first.is_ok() != second.is_ok() && !a.workspace().join("sub").exists());
}

#[tokio::test]
async fn a_click_on_an_expired_approval_approves_nothing() {
    let stoa = Stoa::with(json!({"approvals": {"timeout": 3}})).await;
    let a = stoa.profile("a");
    let chat = a.send(&run("rm -rf note.txt")).await;
    let expired = chat.ask().await;
    chat.shows("The approval expired").await;
    chat.send(&run("rm -rf sub")).await;
    let later = chat.ask().await;

    chat.answer(&expired, "once")
        .await
        .unwrap_err()
        .is(409, "expired");

    assert_ne!(later.id, expired.id);
    assert!(chat.idle().await.activity.asks.is_empty());
    assert!(a.workspace().join("note.txt").exists() && a.workspace().join("sub").exists());
}

#[tokio::test]
async fn an_approval_cannot_be_answered_through_another_conversation_or_profile() {
    let stoa = Stoa::start().await;
    let [ours, theirs] = ["a", "b"].map(|name| stoa.profile(name).stored("same", &["hello", "hi"]));
    let neighbour = stoa.profile("a").stored("other", &["hello", "hi"]);
    ours.send(&run("rm -rf sub")).await;
    let ask = ours.ask().await;

    assert!(
        theirs.answer(&ask, "once").await.is_err() && neighbour.answer(&ask, "once").await.is_err()
    );

    assert_eq!(ours.ask().await, ask);
    ours.call("stop", json!({})).await;
    assert!(
        ours.idle().await.activity.asks.is_empty()
            && stoa.profile("a").workspace().join("sub").exists()
    );
}

#[tokio::test]
async fn a_subagents_approval_is_answered_from_its_parent() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let chat = a
        .send(&tool(
            "delegate_task",
            json!({"goal": format!("tidy {}", run("rm -rf sub"))}),
        ))
        .await;

    chat.answer(&chat.ask().await, "once").await.unwrap();

    until(
        async || a.workspace().join("sub").exists(),
        |exists| !exists,
    )
    .await;
}

#[tokio::test]
async fn a_question_gets_its_answer() {
    let stoa = Stoa::start().await;
    let chat = stoa
        .profile("a")
        .send(&(stoa.hermes.clarify("Which?", &["red", "blue"]) + "[[result]]"))
        .await;
    let first = if stoa.hermes == Hermes::V19 {
        "red"
    } else {
        "red (Recommended)"
    };
    let ask = chat.ask().await;
    assert_eq!(
        ask.question,
        Question::Clarify {
            text: "Which?".into(),
            choices: vec![first.into(), "blue".into()],
            multiple: false,
            step: None
        }
    );

    chat.answer(&ask, "green").await.unwrap();

    assert!(chat.lines().await[2].contains("green"));
}

#[tokio::test]
async fn a_secret_reaches_hermes_and_nothing_of_stoas() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let header = "name: weather\ndescription: Forecasts\n\
        required_environment_variables:\n  - {name: WEATHER_KEY, prompt: Your key}";
    a.write(
        "skills/weather/SKILL.md",
        &format!("---\n{header}\n---\n\nAsk the service.\n"),
    );
    let chat = a
        .send(&tool("skill_view", json!({"name": "weather"})))
        .await;
    let ask = chat.ask().await;
    assert_eq!(
        ask.question,
        Question::Secret {
            prompt: "Your key".into(),
            variable: "WEATHER_KEY".into()
        }
    );

    chat.answer(&ask, "hush-1234").await.unwrap();

    assert!(
        !json!(chat.messages().await)
            .to_string()
            .contains("hush-1234")
            && a.read(".env").contains("hush-1234")
    );
    stoa.stop();
    let holders: Vec<_> = files_under(&stoa.path(""))
        .into_iter()
        .filter(|(_, bytes)| holds(bytes, "hush-1234"))
        .map(|(path, _)| path)
        .collect();
    assert_eq!(holders, [a.home().join(".env")]);
}

#[tokio::test]
async fn a_sudo_password_reaches_the_command() {
    use std::os::unix::fs::PermissionsExt;
    let stoa = Stoa::stopped().await;
    // It stands in for the system's sudo, which the test must neither need nor use.
    let sudo = stoa.path("workspace-a/sudo");
    std::fs::write(
        &sudo,
        "#!/bin/sh\n[ \"$1\" = -n ] && exit 1\nread -r password\n\
         echo \"got ${#password} characters\"\n",
    )
    .unwrap();
    std::fs::set_permissions(&sudo, PermissionsExt::from_mode(0o755)).unwrap();
    let path = format!(
        "{}:{}",
        stoa.path("workspace-a").display(),
        stoa.hermes.search_path()
    );
    let stoa = stoa.with_env("PATH", &path).started();
    let chat = stoa
        .profile("a")
        .send(&run("PATH=$PWD:$PATH; sudo true"))
        .await;
    let ask = chat.ask().await;
    assert_eq!(ask.question, Question::Sudo);

    chat.answer(&ask, "open sesame").await.unwrap();

    assert_eq!(chat.messages().await[1].text.trim(), "got 11 characters");
}

#[tokio::test]
async fn several_questions_come_one_at_a_time_and_are_answered_together() {
    let Some(stoa) = Stoa::from_0_21_on().await else {
        return;
    };
    let questions = json!({"questions": [
        {"question": "Name?"},
        {"question": "Toppings?", "choices": ["ham", "egg, fried", "kale"], "multi_select": true},
        {"question": "Anything else?"},
    ]});
    let chat = stoa.profile("a").send(&tool("clarify", questions)).await;

    let mut asked = Vec::new();
    for answer in ["Ada", "2, 3", ""] {
        let ask = chat.ask().await;
        chat.answer(&ask, answer).await.unwrap();
        chat.answer(&ask, "twice")
            .await
            .unwrap_err()
            .is(409, "expired");
        let Question::Clarify {
            text,
            multiple,
            step,
            ..
        } = ask.question
        else {
            panic!("{ask:?}")
        };
        asked.push(json!([text, multiple, step]));
    }

    assert_eq!(
        json!(asked),
        json!([
            ["Name?", false, [1, 3]],
            ["Toppings?", true, [2, 3]],
            ["Anything else?", false, [3, 3]]
        ])
    );
    let result: Value = serde_json::from_str(&chat.messages().await[1].text).unwrap();
    let answers: Vec<_> = result["responses"]
        .as_array()
        .unwrap()
        .iter()
        .map(|each| &each["user_response"])
        .collect();
    assert_eq!(json!(answers[..2]), json!(["Ada", ["egg, fried", "kale"]]));
    assert!(
        answers[2].as_str().unwrap_or_default().is_empty(),
        "{result}"
    );
}

#[tokio::test]
async fn a_branch_or_an_import_of_a_conversation_with_approvals_off_asks_again() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let chat = a.say("hello").await;
    chat.command("/yolo").await;
    assert_eq!(
        chat.use_tool(&run("rm -rf note.txt && echo gone")).await,
        "gone"
    );
    let export = stoa.get("/p/a/export").await.text().await.unwrap();
    stoa.post("/p/b/import", export).await.unwrap();
    let branch = a.chat(&text(&chat.call("branch", json!({})).await["conversation"]));

    for copy in [branch, stoa.profile("b").chat(&chat.id)] {
        copy.send(&run("rm -rf sub")).await;

        assert!(matches!(
            copy.ask().await.question,
            Question::Approval { .. }
        ));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn hidden_characters_in_a_command_are_spelled_out_on_every_channel() {
    const CHAT: Topic = (OWNER as i64, None);
    const ORDINARY: &str = "👩\u{200d}💻 می\u{200c}خواهم";
    let api = BotApi::start().await;
    let stoa = api.stoa().await;
    let home = stoa.profile("default");
    let command = format!("rm -rf sub; echo a\u{202e}b\u{200b}c {ORDINARY} > said.txt");
    let shown = format!("rm -rf sub; echo a⟨U+202E⟩b⟨U+200B⟩c {ORDINARY} > said.txt");

    api.say(CHAT, &run(&command));

    let card = api.heard(CHAT, "Run this command?").await;
    assert!(text(&card["text"]).contains(&shown), "{card}");
    let inbox = home.inbox().await;
    assert_eq!(inbox["asks"][0]["item"]["question"]["command"], shown);
    api.press(OWNER, &card, "Allow once");
    let said = async || std::fs::read_to_string(home.workspace().join("said.txt")).ok();
    let as_written = format!("a\u{202e}b\u{200b}c {ORDINARY}\n");
    until(said, |said| said.as_ref() == Some(&as_written)).await;
}
