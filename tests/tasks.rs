//! Subagents, background tasks and the agent's to-do list.

use crate::harness::*;

fn waits_for_go() -> String {
    run("until [ -e go ]; do sleep 0.05; done")
}

#[tokio::test]
async fn a_background_task_is_listed_under_its_conversation_and_reports_there() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let chat = a.say("hello").await;

    chat.command(&format!(
        "/background remember {}[[say Noted]]",
        tool(
            "memory",
            json!({"action": "add", "target": "memory", "content": "from-a-task"})
        )
    ))
    .await;

    chat.shows("Noted").await;
    let task = a.chat(&text(
        &chat.call("list_tasks", json!({})).await[0]["conversation"],
    ));
    assert_eq!(task.lines().await, ["> remember", "(memory Done)", "Noted"]);
    assert_eq!(a.listed().await, std::slice::from_ref(&chat.id));
    assert_eq!(
        each(
            &a.call(
                "list_conversations",
                json!({"shelf": {"subagents": chat.id}})
            )
            .await["items"],
            "id"
        ),
        [task.id]
    );
    assert!(
        a.read("memories/MEMORY.md").contains("from-a-task")
            && !stoa
                .profile("default")
                .read("memories/MEMORY.md")
                .contains("from-a-task")
    );
    assert_eq!(a.inbox().await["reports"][0]["item"]["result"], "Noted");
    chat.call("mark_read", json!({})).await;
    assert_eq!(a.inbox().await["reports"], json!([]));
}

#[tokio::test]
async fn a_task_and_a_subagent_can_be_stopped() {
    let stoa = Stoa::start().await;
    let chat = stoa
        .profile("a")
        .say(&tool(
            "delegate_task",
            json!({"goal": waits_for_go(), "background": true}),
        ))
        .await;
    chat.call("start_task", json!({"text": waits_for_go()}))
        .await;
    let tasks = chat
        .until(|transcript| {
            transcript
                .activity
                .tasks
                .iter()
                .filter(|task| task.running)
                .count()
                == 2
        })
        .await
        .activity
        .tasks;

    for task in tasks {
        chat.call("stop_task", json!({"task": task.id})).await;
    }

    chat.until(|transcript| transcript.activity.tasks.iter().all(|task| !task.running))
        .await;
    chat.try_call("stop_task", json!({"task": "none"}))
        .await
        .unwrap_err()
        .is(404, "no such task");
}

#[tokio::test]
async fn a_result_that_comes_after_a_compression_reaches_its_own_conversation() {
    for in_place in [true, false] {
        let stoa =
            Stoa::with(json!({"compression": {"in_place": in_place, "protect_last_n": 2}})).await;
        let a = stoa.profile("a");
        let chat = a.stored("parent", &[&*"an earlier turn ".repeat(100); 20]);
        chat.say(&tool(
            "delegate_task",
            json!({"goal": waits_for_go() + "[[say late-result]]", "background": true}),
        ))
        .await;
        chat.call("compress", json!({})).await;
        let other = a.say("another conversation").await;

        std::fs::write(a.workspace().join("go"), "").unwrap();

        chat.shows("The subagent has reported back.").await;
        let lines = chat.lines().await;
        assert_eq!(
            lines[lines.len() - 3..],
            ["(summary)", "(report)", "The subagent has reported back."],
            "in place: {in_place}"
        );
        assert_eq!((other.lines().await.len(), a.listed().await.len()), (2, 2));
    }
}

#[tokio::test]
async fn the_to_do_list_is_shown_as_it_progresses() {
    let stoa = Stoa::start().await;
    let todos = json!([
        {"id": "1", "content": "Read", "status": "completed"},
        {"id": "2", "content": "Write", "status": "in_progress"},
    ]);
    let chat = stoa
        .profile("a")
        .send(&(tool("todo", json!({"todos": todos})) + "[[sleep 60000]]"))
        .await;

    let shown = chat
        .until(|transcript| !transcript.activity.todos.is_empty())
        .await
        .activity
        .todos;

    assert_eq!(
        json!(shown),
        json!([
            {"content": "Read", "status": "completed"},
            {"content": "Write", "status": "in_progress"},
        ])
    );
    chat.call("stop", json!({})).await;
    assert!(
        chat.lines().await[1].starts_with("(todo"),
        "{:?}",
        chat.lines().await
    );
}

#[tokio::test]
async fn a_task_and_a_subagent_show_their_cost_and_are_steered_where_hermes_allows() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let chat = a
        .say(&tool(
            "delegate_task",
            json!({"goal": waits_for_go(), "background": true}),
        ))
        .await;
    chat.call("start_task", json!({"text": waits_for_go()}))
        .await;
    let is_waiting = |task: &Value| {
        text(&task["progress"]).starts_with("terminal")
            && task["spend"]["tokens"].as_u64() > Some(0)
    };
    let listed = async || {
        chat.call("list_tasks", json!({}))
            .await
            .as_array()
            .unwrap()
            .clone()
    };
    let tasks = until(listed, |tasks| {
        tasks.iter().filter(|task| is_waiting(task)).count() == 2
    })
    .await;
    let steerable = [stoa.hermes != Hermes::V19, true];

    for (task, steerable) in tasks.iter().zip(steerable) {
        let steer = json!({"task": task["id"], "text": format!("word for {}", text(&task["id"]))});
        assert_eq!(task["steerable"], steerable);
        assert_eq!(chat.try_call("steer_task", steer).await.is_ok(), steerable);
        assert!(task["seconds"].as_f64() > Some(0.0));
    }
    std::fs::write(a.workspace().join("go"), "").unwrap();

    chat.until(|now| now.activity.tasks.iter().all(|task| !task.running))
        .await;
    for (task, steerable) in tasks.iter().zip(steerable) {
        let words = format!("word for {}", text(&task["id"]));
        assert_eq!(
            a.turns()
                .iter()
                .any(|turn| turn.body.to_string().contains(&words)),
            steerable
        );
    }
}
