//! The Telegram channel, against a Bot API on loopback.

mod delivery;
mod messages;

use std::time::Duration;

use stoa_model::Phase;

use crate::harness::*;

const PRIVATE: Topic = (42, None);
const FIRST: Topic = (-100, Some(7));
const SECOND: Topic = (-100, Some(8));

async fn route(profile: Profile<'_>, (chat, thread): Topic) {
    profile
        .call("set_route", json!({"chat_id": chat, "thread_id": thread}))
        .await;
}

/// The mock has a message a moment before Stoa has heard so, and a stop in that moment would repeat
/// it.
async fn until_noted(stoa: &Stoa, condition: &str) {
    let query = format!("SELECT {condition} FROM owed_replies");
    let holds = async || {
        rusqlite::Connection::open(stoa.path("data/stoa.db"))
            .unwrap()
            .query_row(&query, [], |row| row.get::<_, bool>(0))
            .unwrap()
    };
    until(holds, |holds| *holds).await;
}

async fn state_becomes(stoa: &Stoa, words: &str) {
    until(
        async || stoa.call("read_telegram", json!({})).await["state"].to_string(),
        |state| state.contains(words),
    )
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn after_an_overflow_a_topic_is_told_once_and_goes_on_in_a_clean_conversation() {
    let api = BotApi::start().await;
    let stoa = api.stoa().await;
    let a = stoa.profile("a");
    route(a, FIRST).await;
    api.say(FIRST, "an-old-secret");
    api.heard(FIRST, "You said").await;

    api.say(FIRST, "too much [[overflow]]");
    api.heard(FIRST, "no longer fitted").await;
    api.say(FIRST, "fresh");
    api.heard(FIRST, "You said: fresh").await;
    until_noted(&stoa, "count(*) = 0").await;
    stoa.restart();
    api.say(FIRST, "after the restart");
    api.heard(FIRST, "You said: after").await;

    assert_eq!(api.texts(FIRST).len(), 4, "{:?}", api.texts(FIRST));
    assert!(a.last_context().contains("fresh") && !a.last_context().contains("an-old-secret"));
    let rows = a.call("list_conversations", json!({})).await["items"].take();
    assert_eq!(each(&rows, "source"), ["telegram"; 2]);
    assert!(
        a.found("an-old-secret")
            .await
            .contains(&text(&rows[1]["id"]))
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn each_topic_sees_its_own_profile_and_a_route_to_a_missing_one_is_refused() {
    let api = BotApi::start().await;
    let stoa = api.stoa().await;
    let a = stoa.profile("a");
    let b = stoa.profile("b");
    route(a, (-100, None)).await;
    route(b, SECOND).await;
    stoa.call("change_telegram", json!({"change": {"footer": true}}))
        .await;

    [FIRST, SECOND]
        .into_iter()
        .for_each(|topic| api.say(topic, &(run("cat note.txt") + "[[result]]")));

    for (topic, profile) in [(FIRST, a), (SECOND, b)] {
        let reply = text(
            &api.heard(topic, profile.workspace().to_str().unwrap())
                .await["text"],
        );
        assert!(
            reply.contains(&format!("{}-note", profile.marker())),
            "{reply}"
        );
        assert!(
            ["-agents", "-memory"]
                .iter()
                .all(|kind| profile.last_context().contains(&(profile.marker() + kind)))
        );
    }
    b.call("delete_profile", json!({"confirmation": "b"})).await;
    stoa.call("create_profile", json!({"name": "b"})).await;
    api.say(SECOND, "anyone?");
    api.heard(SECOND, "routed to the profile b, which no longer exists")
        .await;
    let routes = stoa.call("read_telegram", json!({})).await["routes"].take();
    assert_eq!(
        [&routes[0]["is_dead"], &routes[1]["is_dead"]],
        [&json!(null), &json!(true)]
    );
    assert_eq!(
        (
            a.listed().await.len(),
            stoa.profile("default").listed().await.len(),
            b.listed().await.len()
        ),
        (1, 0, 0)
    );
    stoa.try_call("set_route", json!({"profile": "nobody", "chat_id": 1}))
        .await
        .unwrap_err()
        .is(404, "no profile named nobody");
}

#[tokio::test(flavor = "multi_thread")]
async fn nobody_is_answered_until_they_pair_and_the_page_says_what_is_wrong() {
    let api = BotApi::start().await;
    let stoa = api.unconfigured_stoa().await.started();
    stoa.try_call("change_telegram", json!({"change": {"token": "nonsense"}}))
        .await
        .unwrap_err()
        .is(400, "BotFather");
    stoa.call("change_telegram", json!({"change": {"token": "123:wrong"}}))
        .await;
    state_becomes(&stoa, "does not know this token").await;
    stoa.call("change_telegram", json!({"change": {"token": api.token()}}))
        .await;
    state_becomes(&stoa, "stoa_bot").await;

    let code = text(&stoa.call("new_pairing_code", json!({})).await);
    api.say(FIRST, "ignored in a group");
    for words in [
        "hello",
        "/pair wrong",
        &format!("/pair {code}"),
        "/skills@stoa_bot pending",
        "/skills@other_bot",
    ] {
        api.say(PRIVATE, words);
    }
    api.message(9, (9, None), json!({"text": format!("/pair {code}")}));

    api.heard((9, None), "not allowed").await;
    api.heard(PRIVATE, "No pending").await;
    let starts: Vec<_> = api
        .texts(PRIVATE)
        .iter()
        .map(|text| text[..7].to_owned())
        .collect();
    assert_eq!(
        (starts, api.texts(FIRST).len()),
        (
            ["You are", "You are", "Paired.", "No pend"]
                .map(String::from)
                .to_vec(),
            0
        )
    );
    api.chats.lock().unwrap().refusals.push(("getUpdates", 409));
    state_becomes(&stoa, "Another program is using this token").await;
    let page = stoa.call("read_telegram", json!({})).await;
    assert!(page["allowed"] == json!([[OWNER, false]]) && !page.to_string().contains(api.token()));
}

#[tokio::test(flavor = "multi_thread")]
async fn approvals_and_questions_are_buttons_that_only_an_allowed_user_can_press() {
    let api = BotApi::start().await;
    let stoa = api.stoa().await;
    let sub = stoa.profile("default").workspace().join("sub");
    api.say(
        FIRST,
        &format!(
            "{}{}[[result]]",
            run("rm -rf sub"),
            stoa.hermes.clarify("Which?", &["red"])
        ),
    );
    let card = api.heard(FIRST, "Run this command?").await;
    let answers = async |count: usize| {
        until(
            async || api.chats.lock().unwrap().button_answers.clone(),
            |answers| answers.len() == count,
        )
        .await
        .pop()
        .unwrap()
    };

    api.press(9, &card, "Allow once");
    assert!(answers(1).await.contains("not allowed") && sub.exists());
    api.press(OWNER, &card, "Allow once");
    api.heard(FIRST, "You can also type").await;
    api.press(OWNER, &card, "Always allow");
    assert!(answers(3).await.contains("expired") && !sub.exists());
    api.say(FIRST, "typed-answer");

    api.heard(FIRST, "typed-answer").await;
    until(
        async || api.sent_to(FIRST),
        |sent| sent.iter().all(|message| message["reply_markup"].is_null()),
    )
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_reply_streams_by_editing_splits_at_the_limit_and_waits_when_told_to() {
    let api = BotApi::start().await;
    let _stoa = api.stoa().await;
    api.chats
        .lock()
        .unwrap()
        .refusals
        .push(("sendMessage", 429));

    api.say(
        PRIVATE,
        "[[say **Bold** <b>]][[say \" \"]][[stream 1200 4]]",
    );

    api.heard(PRIVATE, "w1200").await;
    let expected: Vec<_> = ["Bold".to_owned(), "<b>".to_owned()]
        .into_iter()
        .chain((1..=1200).map(|n| format!("w{n}")))
        .collect();
    assert_eq!(
        (api.texts(PRIVATE).join(" "), api.texts(PRIVATE).len()),
        (expected.join(" "), 2)
    );
    assert_eq!(
        api.sent_to(PRIVATE)[0]["entities"],
        json!([{"type": "bold", "offset": 0, "length": 4}])
    );
    let calls = api.chats.lock().unwrap().calls.clone();
    let sends: Vec<_> = calls
        .iter()
        .filter(|(method, _)| method == "sendMessage")
        .map(|(_, at)| *at)
        .collect();
    assert!(
        sends[1] - sends[0] >= Duration::from_secs(2)
            && calls.iter().any(|(method, _)| method == "editMessageText")
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_reply_outlasts_a_flood_limit_that_names_no_wait() {
    let api = BotApi::start().await;
    let _stoa = api.stoa().await;
    api.chats.lock().unwrap().names_no_wait = true;
    api.chats
        .lock()
        .unwrap()
        .refusals
        .extend([("sendMessage", 429); 2]);

    api.say(PRIVATE, "hello");

    api.heard(PRIVATE, "You said: hello").await;
    assert_eq!(api.texts(PRIVATE).len(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_update_is_handled_once_across_a_crash() {
    let api = BotApi::start().await;
    let stoa = api.stoa().await;
    let default = stoa.profile("default");
    api.say(PRIVATE, &run("echo ran >> ran; sleep 60"));
    api.say(PRIVATE, "queued");
    api.heard(PRIVATE, "sleep 60").await;
    until(
        async || default.workspace().join("ran").exists(),
        |ran| *ran,
    )
    .await;

    until_noted(&stoa, "count(*) = 2 AND total(messages != '[]') = 1").await;
    stoa.process(Process::kill);
    api.chats.lock().unwrap().repeats_updates = true;
    stoa.restart();

    api.heard(PRIVATE, "You said: queued").await;
    api.heard(PRIVATE, "interrupted").await;
    assert_eq!(
        default.chat(&default.listed().await[0]).said().await,
        ["", "queued"]
    );
    assert_eq!(
        (
            std::fs::read_to_string(default.workspace().join("ran"))
                .unwrap()
                .as_str(),
            api.texts(PRIVATE).len()
        ),
        ("ran\n", 2)
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_binding_follows_a_hand_over_new_and_a_groups_new_id_and_takes_files() {
    let api = BotApi::start().await;
    let stoa = api.stoa().await;
    let a = stoa.profile("a");
    let group = (-5, None);
    let supergroup = (-1005, None);
    let chat = a.stored("from-the-web", &["said-on-the-web", "hi"]);
    chat.try_call("hand_to_topic", json!({"chat_id": -5}))
        .await
        .unwrap_err()
        .is(409, "Route it to a first");
    route(a, group).await;
    chat.call("hand_to_topic", json!({"chat_id": -5})).await;

    api.message(OWNER, group, json!({"migrate_to_chat_id": -1005}));
    let document = json!({"file_id": "list", "file_unique_id": "u", "file_name": "list.txt"});
    api.message(
        OWNER,
        supergroup,
        json!({"caption": "read it", "document": document, "message_thread_id": 3}),
    );
    api.heard(supergroup, "You said: read it").await;
    assert!(
        a.last_context().contains("said-on-the-web")
            && a.last_context().contains("the text of list")
    );
    let size = |id: &str, width: u32| {
        json!({
            "file_id": id,
            "file_unique_id": id,
            "width": width,
            "height": width,
        })
    };
    api.message(
        OWNER,
        supergroup,
        json!({"caption": "see it", "photo": [size("small", 90), size("large", 900)]}),
    );
    api.heard(supergroup, "You said: see it").await;
    let photo = chat
        .messages()
        .await
        .into_iter()
        .flat_map(|message| message.attachments)
        .next_back()
        .unwrap();
    assert_eq!(
        stoa.get(&format!("/p/a/uploads/{}", photo.id))
            .await
            .text()
            .await
            .unwrap(),
        "the text of large"
    );
    api.say(supergroup, "/background [[say found-later]]");
    api.heard(supergroup, "found-later").await;
    api.say(supergroup, "/new");
    api.say(supergroup, "clean");

    api.heard(supergroup, "You said: clean").await;
    assert!(!a.last_context().contains("said-on-the-web") && a.listed().await.len() == 2);
}

#[tokio::test]
async fn hermes_routes_are_imported_and_one_that_cannot_match_is_warned_of() {
    let stoa = Stoa::start().await;
    let routes = json!([
        {"name": "quoted", "platform": "telegram", "chat_id": "-100", "thread_id": "1", "profile": "a"},
        {"name": "bare", "platform": "telegram", "chat_id": -200, "profile": "b"},
        {"name": "gone", "platform": "telegram", "chat_id": "-300", "profile": "nobody"},
        {"platform": "discord", "chat_id": "4", "profile": "a"},
    ]);
    stoa.profile("default")
        .configure(json!({"gateway": {"profile_routes": routes}}));
    let sql = "CREATE TABLE telegram_dm_topic_bindings (chat_id, thread_id, session_id); \
        INSERT INTO telegram_dm_topic_bindings VALUES ('5', '6', 'theirs')";
    stoa.profile("b")
        .stored("theirs", &["hello"])
        .profile
        .database()
        .execute_batch(sql)
        .unwrap();

    let report = stoa.call("import_routes", json!({})).await;

    let expected = [
        "quoted: imported.",
        "Its id is unquoted",
        "gone: skipped. There is no profile",
        "Route 4: skipped. It is not for Telegram",
    ];
    assert!(
        expected
            .iter()
            .enumerate()
            .all(|(index, words)| text(&report[index]).contains(words)),
        "{report}"
    );
    let page = stoa.call("read_telegram", json!({})).await;
    assert!(
        each(&page["routes"], "profile") == ["b", "a"]
            && text(&page["routes"][1]["warning"]).contains("General topic"),
        "{page}"
    );
    assert_eq!(
        page["hermes_bindings"],
        json!([[{"chat_id": 5, "thread_id": 6}, "b", "theirs"]])
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn several_questions_are_answered_by_buttons_and_by_numbers() {
    let api = BotApi::start().await;
    let stoa = api.stoa().await;
    if stoa.hermes == Hermes::V19 {
        return;
    }
    let questions = json!({"questions": [
        {"question": "Size?", "choices": ["small", "large"]},
        {"question": "Toppings?", "choices": ["ham", "egg", "kale"], "multi_select": true},
        {"question": "Slices?", "choices": ["3", "1", "2"], "multi_select": true},
    ]});
    api.say(FIRST, &tool("clarify", questions));

    api.press(
        OWNER,
        &api.heard(FIRST, "Question 1 of 3: Size?").await,
        "large",
    );
    assert!(
        api.heard(FIRST, "Question 2 of 3: Toppings?")
            .await
            .to_string()
            .contains("3. kale")
    );
    api.say(FIRST, "2, 3");
    api.press(
        OWNER,
        &api.heard(FIRST, "Question 3 of 3: Slices?").await,
        "2. 1",
    );

    api.heard(FIRST, "Done.").await;
    let told = stoa.profile("default").turns().pop().unwrap().body["messages"]
        .as_array()
        .unwrap()
        .last()
        .cloned()
        .unwrap();
    let result: Value = serde_json::from_str(&text(&told["content"])).unwrap();
    assert_eq!(
        json!([0, 1, 2].map(|n| &result["responses"][n]["user_response"])),
        json!(["large", ["egg", "kale"], ["1"]])
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stalled_compression_holds_up_only_its_chat_and_a_command_is_matched_by_its_whole_name() {
    let api = BotApi::start().await;
    let stoa = api.stoa().await;
    let default = stoa.profile("default");
    let long = default.stored_long("long");
    long.call("hand_to_topic", json!({"chat_id": PRIVATE.0}))
        .await;
    api.say(PRIVATE, "/compress [[stall-summary]]");
    default.until_summary_stalls().await;

    api.say(FIRST, &(run("rm -rf sub") + "[[say Removed]]"));
    let card = api.heard(FIRST, "Run this command?").await;
    api.press(OWNER, &card, "Allow once");
    api.heard(FIRST, "Removed").await;
    assert!(!default.workspace().join("sub").exists());
    assert_eq!(long.read().await.activity.phase, Phase::Compressing);

    api.say(PRIVATE, "/stop");
    api.heard(PRIVATE, "The compression was stopped").await;

    for command in ["/startup", "/pair-review"] {
        api.say(PRIVATE, command);
        let unknown = format!("There is no command {command}");
        api.heard(PRIVATE, &unknown).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn stoa_answers_in_the_language_of_the_senders_telegram() {
    let api = BotApi::start().await;
    let _stoa = api.stoa().await;
    let mut message = api.message(OWNER, PRIVATE, json!({"text": "/start"}));
    api.heard(PRIVATE, "answers here").await;
    api.edit(&message, "/new");
    api.heard(PRIVATE, "Editing a command").await;

    message["from"]["language_code"] = json!("de");
    api.edit(&message, "/help");

    let texts = until(async || api.texts(PRIVATE), |texts| texts.len() == 3).await;
    assert!(!texts[2].is_empty() && texts[2] != texts[1], "{texts:?}");
}
