//! The output of a command while it runs, and the agent's background processes.

use stoa_model::{ToolState, Transcript};

use crate::harness::*;

fn in_background(command: &str) -> String {
    tool("terminal", json!({"command": command, "background": true}))
}

async fn listed(chat: &Chat<'_>) -> Value {
    chat.call("list_processes", json!({})).await
}

#[tokio::test]
async fn a_running_command_shows_its_output_and_its_time_and_no_secret() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let key = format!("sk-{}", "abcdef12".repeat(5));
    std::fs::write(a.workspace().join("key.txt"), format!("{key}\n")).unwrap();
    let command = r"seq 50000; cat key.txt; printf '1%%\r\033[32mready\033[0m\n'; until [ -e go ]; do sleep 0.05; done";

    let chat = a.send(&run(command)).await;

    let has_run_a_second = |transcript: &Transcript| {
        transcript.messages.last().is_some_and(|last| {
            let seconds = last.tool.as_ref().and_then(|call| call.seconds);
            last.text.ends_with("\nready") && seconds >= Some(1.0)
        })
    };
    let live = chat.until(has_run_a_second).await.messages.pop().unwrap();
    assert_eq!(live.tool.unwrap().state, ToolState::Running);
    assert!(live.text.contains("\n50000\n") && live.text.len() <= 2000);
    assert!(!live.text.contains(&key), "{}", live.text);
    assert!(live.blocks[0].ends_with(r#"<span class="green">ready</span>"#));
    std::fs::write(a.workspace().join("go"), "").unwrap();
    assert_eq!(chat.lines().await[1], "(terminal Done)");
}

#[tokio::test]
async fn background_processes_are_their_conversations_and_the_commands_agree() {
    let stoa = Stoa::with(json!({"compression": {"in_place": false}})).await;
    let a = stoa.profile("a");
    let chat = a.stored_long("long");
    assert_eq!(listed(&chat).await, json!([]));
    assert!(stoa.process(|process| process.workers().is_empty()));

    let server = "echo serving-$((1+1)); sleep 600";
    chat.say(&(in_background(server) + &in_background("sleep 601")))
        .await;
    let other = a.say(&in_background("sleep 602")).await;
    chat.command("/compress").await;
    let sessions = &chat.call("status", json!({})).await["sessions"];
    assert_eq!(sessions.as_array().unwrap().len(), 2);

    let has_output = |list: &Value| list[0]["output"].to_string().contains("serving-2");
    let list = until(async || listed(&chat).await, has_output).await;
    assert_eq!(each(&list, "command"), [server, "sleep 601"]);
    assert_eq!(each(&listed(&other).await, "command"), ["sleep 602"]);
    assert_eq!(
        chat.command("/agents").await,
        format!("Running in this conversation:\nProcess: {server}\nProcess: sleep 601")
    );

    let first = json!({"process": list[0]["id"]});
    let of_another = other.try_call("stop_process", first.clone()).await;
    of_another
        .unwrap_err()
        .is(404, "no such background process");
    let across = stoa.profile("b").chat(&chat.id);
    let refusal = across.try_call("list_processes", json!({})).await;
    assert_eq!(refusal.unwrap_err().status, 404);
    chat.call("stop_process", first).await;
    let list = listed(&chat).await;
    assert_eq!([&list[0]["running"], &list[1]["running"]], [false, true]);
    assert_eq!(list[0]["stopped"], true);

    assert_eq!(chat.command("/stop").await, "Stopped:\nProcess: sleep 601");
    assert_eq!(listed(&chat).await[1]["running"], false);
    assert_eq!(
        chat.command("/agents").await,
        "Nothing is running in this conversation."
    );
    assert_eq!(listed(&other).await[0]["running"], true);
}
