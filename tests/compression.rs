//! A conversation is a lineage: one id and one history, in both of the forms that Hermes stores.

use stoa_model::{Event, Notice};

use crate::harness::*;

async fn compressing(in_place: bool) -> Stoa {
    let compression = json!({"threshold": 0.10, "in_place": in_place, "protect_last_n": 4});
    Stoa::with(json!({"model": {"context_length": 1_000_000}, "compression": compression})).await
}

async fn summaries(chat: &Chat<'_>) -> usize {
    chat.lines()
        .await
        .iter()
        .filter(|line| *line == "(summary)")
        .count()
}

/// Says the same words again and again, until Hermes compresses by itself. Returns how many times.
async fn chat_until_it_compresses(chat: &Chat<'_>) -> usize {
    let before = summaries(chat).await;
    for turns in 1..=20 {
        let usage = if turns < 8 { 1000 } else { 200_000 };
        chat.say(&format!(
            "again [[usage {usage}]]{}[[say Quite so]]",
            run("echo same")
        ))
        .await;
        if summaries(chat).await > before {
            return turns;
        }
    }
    panic!("it never compressed: {:#?}", chat.lines().await)
}

async fn a_memory_saved_after_compression_stays_in_its_profile(in_place: bool) {
    let stoa = compressing(in_place).await;
    let a = stoa.profile("a");
    let default = stoa.profile("default");
    let untouched = default.files();
    let chat = a.say(&format!("start {}", run("cd sub"))).await;
    a.call("mark", json!({"ids": [chat.id], "marking": {"pin": true}}))
        .await;
    let mut expected = vec!["> start", "(terminal Done)", "Done."];

    for fact in ["first-fact", "second-fact"] {
        let mut tab = Tab::on(&chat).await;
        let turns = chat_until_it_compresses(&chat).await;
        tab.events_until(|event| *event == Event::Compressed).await;
        chat.say(&format!(
            "save {}",
            tool(
                "memory",
                json!({"action": "add", "target": "memory", "content": fact})
            )
        ))
        .await;
        assert!(a.read("memories/MEMORY.md").contains(fact));
        expected.extend(["> again", "(terminal Done)", "Quite so"].repeat(turns));
        expected.extend(["> save", "(memory Done)", "Done."]);
        stoa.restart();
    }

    let mut lines = chat.lines().await;
    lines.retain(|line| line != "(summary)");
    assert_eq!(lines, expected);
    assert_eq!(default.files(), untouched);
    let sessions = a.column("SELECT id FROM sessions ORDER BY started_at");
    assert_eq!(sessions.len() == 1, in_place);
    assert_eq!(
        a.chat(sessions.last().unwrap()).read().await.id.as_str(),
        chat.id
    );
    let rows = a.call("list_conversations", json!({})).await;
    assert_eq!(
        (each(&rows["items"], "id"), &rows["items"][0]["pinned"]),
        (vec![chat.id.clone()], &json!(true))
    );
    assert_eq!(
        chat.use_tool(&run("pwd")).await,
        a.workspace().join("sub").display().to_string()
    );
}

#[tokio::test]
async fn compacted_in_place_a_memory_stays_in_its_profile() {
    a_memory_saved_after_compression_stays_in_its_profile(true).await;
}

#[tokio::test]
async fn continued_in_child_sessions_a_memory_stays_in_its_profile() {
    a_memory_saved_after_compression_stays_in_its_profile(false).await;
}

#[tokio::test]
async fn a_compressed_conversation_can_be_searched_undone_branched_and_moved() {
    for in_place in [true, false] {
        let stoa = compressing(in_place).await;
        let a = stoa.profile("a");
        let b = stoa.profile("b");
        let said = (0..24).map(|n| format!("word{n:02}")).collect::<Vec<_>>();
        // Hermes keeps no summary that is longer than what it sums up.
        let filled = |(n, word): (usize, &String)| {
            if n % 2 == 1 {
                word.clone() + &" and so on".repeat(200)
            } else {
                word.clone()
            }
        };
        let said: Vec<_> = said.iter().enumerate().map(filled).collect();
        let chat = a.stored("long", &said.iter().map(String::as_str).collect::<Vec<_>>());
        chat.command("/model scripted-large").await;
        let whole = chat.said().await;

        chat.call("compress", json!({"focus": "the-chosen-focus"}))
            .await;

        assert!(
            a.script()
                .requests()
                .iter()
                .any(|request| request.body.to_string().contains("the-chosen-focus"))
        );
        assert_eq!(
            (chat.said().await, summaries(&chat).await),
            (whole.clone(), 1),
            "in place: {in_place}"
        );
        for word in ["word00", "word10", "word23"] {
            assert_eq!(
                a.found(word).await,
                ["long"],
                "{word}, in place: {in_place}"
            );
        }
        chat.try_call(
            "edit",
            json!({"message": chat.id_of("word10").await, "text": "no"}),
        )
        .await
        .unwrap_err()
        .is(409, "Branch");
        assert_eq!(chat.call("undo", json!({})).await, "word22");
        stoa.restart();
        chat.say("after").await;
        let expected = [&whole[..11], &["after".to_owned()]].concat();
        assert_eq!(
            (chat.said().await, a.found("word23").await),
            (expected.clone(), vec![])
        );
        assert!(
            a.last_context().contains("scripted summary") && !a.last_context().contains("word22")
        );
        assert_eq!(a.turns().pop().unwrap().body["model"], "scripted-large");

        let branch = a.chat(&text(&chat.call("branch", json!({})).await["conversation"]));
        stoa.post(
            "/p/b/import",
            stoa.get("/p/a/c/long/export?format=json")
                .await
                .text()
                .await
                .unwrap(),
        )
        .await
        .unwrap();
        for copy in [branch, b.chat("long")] {
            assert_eq!(
                (copy.said().await, summaries(&copy).await),
                (expected.clone(), 1),
                "in place: {in_place}"
            );
            copy.say("onward").await;
            assert!(!copy.profile.last_context().contains("word11"));
        }
    }
}

#[tokio::test]
async fn an_overflow_beyond_compression_starts_a_clean_conversation() {
    for in_place in [true, false] {
        let stoa = compressing(in_place).await;
        let a = stoa.profile("a");
        let old = a.stored("old", &["an-old-secret"; 20]);
        old.command("/model scripted-large").await;
        old.command("/reasoning high").await;
        let mut tab = Tab::on(&old).await;

        old.send("too much [[overflow]]").await;

        let (_, reset) = tab
            .events_until(|event| matches!(event, Event::Reset { .. }))
            .await
            .pop()
            .unwrap();
        let Event::Reset { next, unsent, .. } = reset else {
            unreachable!()
        };
        let new = a.chat(next.as_str());
        assert_eq!(unsent, "too much [[overflow]]");
        assert_eq!(
            new.messages().await[0].notice,
            Some(Notice::Reset {
                previous: "old".into(),
                unsent
            })
        );
        assert_eq!(
            (old.idle().await.continued_as, new.read().await.options),
            (Some(next), Default::default())
        );
        assert_eq!(
            a.column(&format!(
                "SELECT coalesce(parent_session_id, 'none') FROM sessions WHERE id = '{}'",
                new.id
            )),
            ["none"]
        );

        assert_eq!(new.say("fresh").await, "You said: fresh");
        stoa.restart();
        assert_eq!(old.send("sent to the old id").await["conversation"], new.id);
        assert_eq!(
            new.lines().await[3..],
            ["> sent to the old id", "You said: sent to the old id"]
        );
        assert!(
            !a.last_context().contains("an-old-secret")
                && a.turns().pop().unwrap().body["model"] == "scripted"
        );
        assert_eq!(
            old.said().await,
            [vec!["an-old-secret"; 10], vec!["too much"]].concat(),
            "in place: {in_place}"
        );
        assert!(a.found("an-old-secret").await.contains(&old.id));
    }
}

#[tokio::test]
async fn a_rate_limit_an_outage_or_a_quotation_resets_nothing() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let chat = a.say("hello").await;
    let overflow = "Context length exceeded: this model's maximum context length is 128000 tokens";

    for directive in ["say", "fail 429", "fail 500", "fail 503"] {
        chat.say(&format!("[[{directive} {overflow}]]")).await;

        assert_eq!(
            (chat.read().await.continued_as, a.listed().await),
            (None, vec![chat.id.clone()]),
            "{directive}"
        );
    }
}

#[tokio::test]
async fn the_newest_turns_keep_their_ids_and_footers_through_each_compression() {
    let stoa = compressing(true).await;
    let chat = stoa.profile("a").say("start").await;
    let spoken = async || {
        let messages = chat
            .messages()
            .await
            .into_iter()
            .filter(|message| message.notice.is_none());
        messages
            .map(|message| (message.id, message.text, message.footer))
            .collect::<Vec<_>>()
    };

    for round in 1..=3 {
        for _ in 0..6 {
            chat.say(&format!(
                "again {} [[say Quite so]]",
                "and again ".repeat(500)
            ))
            .await;
        }
        let before = spoken().await;
        chat.call("compress", json!({"focus": ""})).await;
        assert!(
            spoken().await == before && summaries(&chat).await == round,
            "{:#?}",
            chat.lines().await
        );
    }

    let before = spoken().await;
    chat.call("undo", json!({})).await;
    assert!(
        spoken().await == before[..before.len() - 2],
        "{:#?}",
        chat.lines().await
    );
}

#[tokio::test]
async fn a_compaction_with_no_summary_doubles_and_loses_nothing() {
    let Some(stoa) = Stoa::from_0_21_on().await else {
        return;
    };
    let a = stoa.profile("a");
    let chat = a.say(&format!("first {}", run("echo a long output"))).await;
    chat.say("second").await;
    let lines = chat.lines().await;
    stoa.restart();

    a.hermes(&format!(
        "rows = db.get_messages({0:?})\nrows[2]['content'] = '[pruned]'\n\
         db.archive_and_compact({0:?}, rows, tail_count=2)",
        chat.id
    ));

    let branch = a.chat(&text(&chat.call("branch", json!({})).await["conversation"]));
    assert_eq!(
        (chat.lines().await, branch.lines().await),
        (lines.clone(), lines.clone())
    );
    assert_eq!(chat.call("undo", json!({})).await, "second");
    assert_eq!(chat.lines().await, lines[..3]);
}

#[tokio::test]
async fn a_compression_that_is_stopped_changes_nothing_and_the_next_message_works() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let chat = a.stored_long("long");
    let mut expected = chat.lines().await;
    let stop = async {
        a.until_summary_stalls().await;
        chat.call("stop", json!({})).await;
    };

    let (reply, ()) = tokio::join!(chat.command("/compress [[stall-summary]]"), stop);

    assert!(reply.contains("The compression was stopped"), "{reply}");
    expected.push("(output)".to_owned());
    assert_eq!(chat.lines().await, expected);
    assert_eq!(chat.say("next").await, "You said: next");
    assert_eq!(a.last_context().matches("\"go on\"").count(), 20);
}
