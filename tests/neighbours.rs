//! Hermes' other programs use the same home: its terminal, its desktop app and its gateway.

use std::process::{Command, Stdio};

use crate::harness::*;

/// Python that takes a session as the terminal does, and prints whether it could.
fn claim(id: &str) -> String {
    format!(
        "from hermes_cli.active_sessions import try_acquire_active_session as take\n\
         lease, refusal = take(session_id={id:?}, surface='cli', config={{}})\n\
         print(refusal is None, flush=True)\n"
    )
}

#[tokio::test]
async fn a_conversation_that_the_terminal_holds_is_explained_and_nothing_is_lost() {
    let Some(stoa) = Stoa::from_0_21_on().await else {
        return;
    };
    let a = stoa.profile("a");
    let chat = a.stored("shared", &["hello", "hi"]);
    let mut terminal = Command::new(stoa.hermes.python())
        .args(["-c", &(claim("shared") + "input()")])
        .env("HERMES_HOME", a.home())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    std::io::Read::read_exact(terminal.stdout.as_mut().unwrap(), &mut [0; 4]).unwrap();

    chat.try_call("retry", json!({}))
        .await
        .unwrap_err()
        .is(409, "open in another Hermes program");
    assert!(
        chat.say("from the page")
            .await
            .contains("open in another Hermes program, such as the terminal")
    );
    terminal.kill().unwrap();
    terminal.wait().unwrap();
    chat.call("retry", json!({})).await;

    assert_eq!(
        chat.lines().await,
        [
            "> hello",
            "hi",
            "> from the page",
            "You said: from the page"
        ]
    );
}

#[tokio::test]
async fn the_terminal_can_take_a_conversation_that_is_idle_in_stoa() {
    let Some(stoa) = Stoa::from_0_21_on().await else {
        return;
    };
    let a = stoa.profile("a");
    let chat = a.send(&run("rm -rf sub")).await;
    let ask = chat.ask().await;
    assert_eq!(a.hermes(&claim(&chat.id)).trim(), "False");

    chat.answer(&ask, "session").await.unwrap();
    chat.idle().await;

    until(
        async || a.hermes(&claim(&chat.id)),
        |taken| taken.trim() == "True",
    )
    .await;
    assert_eq!(
        chat.use_tool(&run("rm -rf note.txt && echo gone")).await,
        "gone"
    );
}

#[tokio::test]
async fn pins_are_shared_and_pruning_spares_them() {
    let Some(stoa) = Stoa::from_0_21_on().await else {
        return;
    };
    let a = stoa.profile("a");
    for id in ["here", "there", "unpinned", "plain"] {
        a.stored(id, &["hello", "hi"]);
    }
    a.hermes("db.set_session_pinned('there', True)\ndb.set_session_pinned('unpinned', True)");
    let pinned = async || {
        each(
            &a.call("list_conversations", json!({"shelf": "pinned"}))
                .await["items"],
            "id",
        )
    };

    a.call("mark", json!({"ids": ["here"], "marking": {"pin": true}}))
        .await;
    a.call(
        "mark",
        json!({"ids": ["unpinned"], "marking": {"pin": false}}),
    )
    .await;
    assert_eq!(pinned().await, ["there", "here"]);
    a.prune_everything();
    assert_eq!(
        a.column("SELECT id FROM sessions ORDER BY id"),
        ["here", "there"]
    );

    a.hermes("db.set_session_pinned('here', False)");
    assert_eq!(pinned().await, ["there"]);
    assert_eq!(
        a.call("read_settings", json!({})).await["forms"]["pruning"],
        json!({"days": 90, "spares_pinned": true})
    );
}

#[tokio::test]
async fn hidden_sessions_are_not_listed_and_read_marks_are_shared() {
    let Some(stoa) = Stoa::from_0_21_on().await else {
        return;
    };
    let a = stoa.profile("a");
    a.listed().await;
    let chat = a.stored("shown", &["hello", "hi"]);
    a.stored("hidden", &["hello", "hi"]);
    let unread =
        async || a.call("list_conversations", json!({})).await["items"][0]["unread"] == true;
    a.hermes("db.set_session_hidden('hidden', True)");
    assert!(a.listed().await == ["shown"] && unread().await);

    a.hermes("db.set_session_read('shown')");
    assert!(!unread().await);

    a.hermes("db.append_message('shown', 'user', 'more')");
    assert!(unread().await);
    chat.call("mark_read", json!({})).await;
    assert_eq!(
        a.column(
            "SELECT id FROM sessions WHERE last_read_at > (SELECT max(timestamp) FROM messages)"
        ),
        ["shown"]
    );
}

#[tokio::test]
async fn what_hermes_wrote_itself_is_never_shown_as_the_users_or_the_agents_words() {
    let Some(stoa) = Stoa::from_0_21_on().await else {
        return;
    };
    let a = stoa.profile("a");
    let chat = a.stored("c", &["hello", "hi"]);
    a.hermes(
        "from agent.prompt_builder import steer_user_row\n\
         db.append_message('c', **steer_user_row('go left'))\n\
         db.append_message('c', 'assistant', 'filler needle', display_kind='failed_turn')\n\
         db.append_message('c', 'user', 'scaffold needle', display_kind='hidden')\n\
         db.append_message('c', 'user', 'merged needle', display_metadata={'model_only': True})\n\
         db.append_message('c', 'user', '[System note: Your turn was cut. Go on.]')\n\
         db.append_message('c', 'user', 'again', display_kind='auto_continue')\n\
         db.append_message('c', 'user', 'Cronjob Response: done\\nTo stop or manage this job, \
         send me a new message.')\n\
         db.append_message('c', 'user', 'new', display_kind='a_later_kind')\n\
         db.append_message('c', 'user', '@image:/tmp/shots/cat.png')",
    );

    let taken_up = "(Hermes took up a turn that had been interrupted.)";
    assert_eq!(
        chat.lines().await,
        [
            "> hello",
            "hi",
            "> go left",
            "(Your turn was cut.)",
            taken_up,
            "(report)",
            "(report)",
            "> [image: cat.png]"
        ]
    );
    assert_eq!(
        chat.messages().await[2].notice,
        Some(stoa_model::Notice::Steer)
    );
    assert!(a.found("needle").await.is_empty());
}

#[tokio::test]
async fn a_continuation_that_inherits_a_mark_is_no_branch_and_a_reset_is_no_continuation() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    a.hermes(
        "for id, parent, config, end in [\n\
             ('root', None, {}, None),\n\
             ('branch', 'root', {'_branched_from': 'root'}, 'compression'),\n\
             ('goes-on', 'branch', {'_branched_from': 'root'}, 'compression'),\n\
             ('reset', 'goes-on', {'_reset_from': 'goes-on'}, None)]:\n \
             db.create_session(id, source='cli', parent_session_id=parent, model_config=config)\n \
             db.append_message(id, 'user', id)\n \
             end and db.end_session(id, end)",
    );

    assert_eq!(a.listed().await, ["reset", "branch", "root"]);
    assert_eq!(a.chat("branch").said().await, ["branch", "goes-on"]);
}

#[tokio::test]
async fn a_topic_that_the_hosts_gateway_has_bound_is_listed_under_its_own_profile() {
    let Some(stoa) = Stoa::from_0_21_on().await else {
        return;
    };
    stoa.profile("default").hermes(
        "db.create_session('bound', source='telegram')\n\
         db.bind_telegram_topic(chat_id='7', thread_id='3', user_id='7', session_key='k', \
         session_id='bound', profile_name='a')",
    );

    let bindings = stoa.call("read_telegram", json!({})).await["hermes_bindings"].take();

    assert_eq!(
        (&bindings[0][1], &bindings[0][2]),
        (&json!("a"), &json!("bound"))
    );
}

#[tokio::test]
async fn a_folder_that_hermes_has_deleted_or_never_made_is_no_profile() {
    let stoa = Stoa::start().await;
    stoa.profile("default")
        .write("profiles/leftover/logs/agent.log", "");
    stoa.profile("default")
        .write("profiles/.deleted/b", "deleted\n");

    let profiles = stoa.call("describe_profiles", json!({})).await;

    let names: Vec<_> = profiles
        .as_array()
        .unwrap()
        .iter()
        .map(|profile| text(&profile["card"]["name"]))
        .collect();
    assert_eq!(names, ["default", "a"]);
    assert_eq!(
        stoa.profile("b")
            .try_call("warm", json!({}))
            .await
            .unwrap_err()
            .status,
        404
    );
}

#[tokio::test]
async fn what_hermes_notes_in_its_config_at_the_first_turn_is_no_change_of_settings() {
    let stoa = Stoa::with(json!({"onboarding": null})).await;
    let a = stoa.profile("a");
    let chat = a.say("first").await;
    let worker = a.worker();

    chat.say("second").await;

    assert_eq!(a.worker(), worker);
    assert_eq!(
        a.read("config.yaml").contains("profile_build_offered"),
        stoa.hermes == Hermes::V22
    );
}

#[tokio::test]
async fn a_repeated_key_in_the_config_never_runs_a_turn_on_hermes_defaults() {
    let stoa = Stoa::stopped().await;
    let a = stoa.profile("a");
    a.write(
        "config.yaml",
        &a.read("config.yaml")
            .replacen('{', r#"{"note": "sk-first", "note": "sk-second","#, 1),
    );
    stoa.restart();

    if stoa.hermes == Hermes::V22 {
        let refusal = a
            .try_call("submit", json!({"text": "hi", "key": "k"}))
            .await
            .unwrap_err();
        refusal.is(503, r#"Profile a: Hermes cannot read config.yaml, line 1, column 22: found duplicate key "note"."#);
        assert!(
            !refusal.message.contains("sk-first") && a.turns().is_empty(),
            "{refusal:?}"
        );
    } else {
        assert_eq!(a.say("hi").await.lines().await[1], "You said: hi");
    }
}

/// A tool call that makes the file `<name>-begun`, and lasts until there is a `<name>-over`.
fn held(name: &str) -> String {
    run(&format!(
        "touch {name}-begun; until [ -e {name}-over ]; do sleep 0.05; done"
    ))
}

/// Has another program add an exchange during a turn, and checks that the next turn has it.
async fn added_in_mid_turn_reaches_the_model(chat: &Chat<'_>, name: &str) {
    let profile = chat.profile;
    let id = &chat.id;
    chat.send(&format!("work {}", held(name))).await;
    profile.until_file(&format!("{name}-begun")).await;
    profile.hermes(&format!(
        "db.append_message({id:?}, 'user', '{name}-question')\n\
         db.append_message({id:?}, 'assistant', '{name}-answer')"
    ));
    std::fs::write(profile.workspace().join(format!("{name}-over")), "").unwrap();
    chat.idle().await;

    assert_eq!(chat.say("next").await, "You said: next");

    let context = profile.last_context();
    for added in [format!("{name}-question"), format!("{name}-answer")] {
        assert_eq!(context.matches(&added).count(), 1, "{added}: {context}");
    }
}

#[tokio::test]
async fn what_another_program_adds_or_undoes_is_followed_even_while_a_task_runs() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let chat = a.say("hello").await;
    added_in_mid_turn_reaches_the_model(&chat, "first").await;

    let task = held("task") + "[[say The task is done.]]";
    chat.call("start_task", json!({"text": task})).await;
    a.until_file("task-begun").await;
    added_in_mid_turn_reaches_the_model(&chat, "second").await;

    chat.say("to-be-undone").await;
    let row = chat.id_of("to-be-undone").await;
    a.hermes(&format!("db.rewind_to_message({:?}, {row})", chat.id));
    assert_eq!(chat.say("last").await, "You said: last");
    let context = a.last_context();
    assert!(context.contains("second-answer"), "{context}");
    assert!(!context.contains("to-be-undone"), "{context}");

    std::fs::write(a.workspace().join("task-over"), "").unwrap();
    chat.shows("The task is done.").await;
}
