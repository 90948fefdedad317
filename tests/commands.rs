//! One router for slash commands.

mod catalogue;

use crate::harness::*;

fn add_skill(profile: Profile, name: &str) {
    profile.write(
        &format!("skills/{name}/SKILL.md"),
        &format!("---\nname: {name}\ndescription: About {name}\n---\n\nThe body of {name}.\n"),
    );
}

#[tokio::test]
async fn the_subcommands_for_staged_writes_reach_the_agent_however_they_are_typed() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    add_skill(a, "approvals-helper");
    add_skill(a, "gardening");

    for (line, answer) in [
        ("/skills pending", "No pending"),
        ("  /SKILLS \t Pending ", "No pending"),
        ("/skills APPROVE 1234", "No pending"),
        ("/skills apply 1234", "No pending"),
        ("/skills deny 1234", "No pending"),
        ("/skills diff 1234", "No pending"),
        ("/skills mode", "write_approval"),
        ("/Memory  approval", "write_approval"),
        ("/memory pending", "No pending"),
        ("/memory diff 1234", "No pending"),
    ] {
        let output = a.command(line).await;
        assert!(output.contains(answer), "{line}: {output}");
    }

    assert_eq!(
        a.command("/skills approvals-helper").await,
        "approvals-helper: About approvals-helper"
    );
    assert_eq!(a.command("/skills").await.lines().count(), 2);
    assert_eq!(
        stoa.profile("b").command("/skills").await,
        "This profile has no skills yet."
    );
    assert!(a.script().requests().is_empty() && a.column("SELECT id FROM sessions").is_empty());
}

#[tokio::test]
async fn a_command_works_during_a_turn_and_its_output_stays_in_the_conversation() {
    let stoa = Stoa::start().await;
    let chat = stoa.profile("a").send("talk [[stream 5000 50]]").await;
    chat.shows("w1").await;

    assert!(chat.command("/skills pending").await.contains("No pending"));
    let version = chat.command("/version").await;

    assert!(
        version.contains(stoa.hermes.series()) && !version.contains(['\x1b', '⏳']),
        "{version:?}"
    );
    assert!(chat.read().await.running);
    chat.call("stop", json!({})).await;
    chat.idle().await;
    stoa.restart();
    assert_eq!(
        chat.lines()
            .await
            .iter()
            .filter(|line| *line == "(output)")
            .count(),
        2
    );
}

#[tokio::test]
async fn a_skills_command_and_quick_commands_get_their_arguments_in_their_own_profile() {
    let stoa = Stoa::stopped().await;
    let a = stoa.profile("a");
    add_skill(a, "gardening");
    a.configure(json!({
        "quick_commands": {
            "where": {"type": "exec", "command": "cat note.txt"},
            "g": {"type": "alias", "target": "/gardening"},
        },
    }));
    stoa.restart();

    let chat = a.say("/gardening Two  Words").await;
    assert!(
        a.last_context().contains("The body of gardening.")
            && a.last_context().contains("Two  Words")
    );
    chat.say("/g roses").await;

    assert_eq!(
        chat.said().await,
        ["/gardening Two  Words", "/gardening roses"]
    );
    assert_eq!(chat.command("/where").await, "marker-of-a-note");
    assert!(
        stoa.profile("b")
            .command("/gardening")
            .await
            .starts_with("There is no command /gardening.")
    );
}

#[tokio::test]
async fn the_commands_that_have_buttons_do_what_the_buttons_do() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let chat = a.say("one").await;
    chat.say("two").await;

    chat.command("/title My Title").await;
    assert_eq!(chat.send("/undo").await["draft"], "two");
    chat.command("/retry").await;
    chat.idle().await;
    let branch = a.chat(&text(&chat.send("/branch").await["conversation"]));
    let new = a.chat(&text(&chat.send("/new").await["conversation"]));

    assert_eq!(
        chat.command("/history").await,
        "You: one\nHermes: You said: one"
    );
    assert!(
        chat.command("/status")
            .await
            .starts_with("Title: My Title\n")
    );
    assert!(chat.command("/context").await.contains("of 128000 tokens"));
    assert!(!chat.command("/compress").await.is_empty());
    assert_eq!(
        (branch.said().await, new.lines().await, a.turns().len()),
        (vec!["one".to_owned()], vec![], 3)
    );
    a.try_call("submit", json!({"text": "/undo", "key": "k"}))
        .await
        .unwrap_err()
        .is(400, "needs a conversation");
}

#[tokio::test]
async fn an_unknown_command_gets_a_suggestion_and_a_path_is_a_message() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");

    assert_eq!(
        a.command("/skils pending").await,
        "There is no command /skils. Did you mean /skills?"
    );
    assert!(a.turns().is_empty());

    for words in ["/etc/hosts is wrong", "/tmp is full"] {
        assert_eq!(
            a.say(words).await.lines().await[1],
            format!("You said: {words}")
        );
    }
}

#[tokio::test]
async fn commands_subcommands_and_paths_are_completed_from_the_profiles_own() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let b = stoa.profile("b");
    add_skill(a, "gardening");
    std::fs::write(a.workspace().join("only-here.md"), "").unwrap();
    let offered = async |profile: Profile<'_>, typed: &str| {
        each(
            &profile.call("complete", json!({"text": typed})).await,
            "text",
        )
    };

    assert_eq!(offered(a, "/gard").await, ["/gardening"]);
    assert_eq!(offered(a, "/skills ap").await, ["approval", "approve"]);
    assert_eq!(offered(a, "see @only").await, ["@file:only-here.md"]);
    assert!(offered(b, "/gard").await.is_empty() && offered(b, "see @only").await.is_empty());
}
