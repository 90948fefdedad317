//! What the agent makes arrives once, or the page says that it did not.

use super::*;

async fn undelivered(stoa: &Stoa, count: usize) -> Value {
    let read = async || stoa.call("read_telegram", json!({})).await["undelivered"].take();
    until(read, |list| list.as_array().map_or(0, Vec::len) == count).await
}

#[tokio::test(flavor = "multi_thread")]
async fn a_file_that_the_agent_wrote_arrives_and_no_hidden_or_outside_one_does() {
    let api = BotApi::start().await;
    let stoa = api.stoa().await;
    let (a, b) = (stoa.profile("a"), stoa.profile("b"));
    route(a, FIRST).await;
    api.chats
        .lock()
        .unwrap()
        .refusals
        .extend([("sendDocument", 502), ("sendPhoto", 400)]);
    let own = ["Résumé 1.pdf", "tall.png", "chart.png"].map(|name| a.workspace().join(name));
    let others = [
        a.home().join("config.yaml"),
        a.home().join("cache/bws_cache.json"),
        a.home().join("cache/terminal/output.txt"),
        a.home().join("cache/scratch/hermes-snap-1.sh"),
        a.workspace().join(".ssh/id"),
        a.workspace().join("link.txt"),
        b.workspace().join("note.txt"),
    ];
    for cached in &others[1..4] {
        std::fs::create_dir_all(cached.parent().unwrap()).unwrap();
        std::fs::write(cached, "a secret").unwrap();
    }
    let write = "mkdir .ssh; echo key > .ssh/id; ln -s .ssh/id link.txt";
    let mut shell = std::process::Command::new("sh");
    assert!(
        shell
            .args(["-c", write])
            .current_dir(a.workspace())
            .status()
            .unwrap()
            .success()
    );
    let tags = own
        .iter()
        .chain(&others)
        .map(|path| format!("MEDIA:{}\n", path.display()));
    let reply = json!(format!("Here it is.\n{}", tags.collect::<String>()));

    api.say(
        FIRST,
        &(run("echo written | tee 'Résumé 1.pdf' tall.png chart.png")
            + &format!("[[say {reply}]]")),
    );

    api.heard(FIRST, "note.txt was not sent").await;
    assert!(!text(&api.heard(FIRST, "Here it is.").await["text"]).contains('/'));
    let files = api.chats.lock().unwrap().files.clone();
    let methods: Vec<_> = files.iter().map(|(method, _)| method).collect();
    assert_eq!(methods, ["sendDocument", "sendDocument", "sendPhoto"]);
    for part in [
        "name=\"document\"; filename=\"Résumé 1.pdf\"",
        "written\n",
        "thread_id\"\r\n\r\n7",
    ] {
        assert!(files[0].1.contains(part), "{}", files[0].1);
    }
    assert!(text(&undelivered(&stoa, 7).await[6]["cause"]).starts_with("config.yaml was not sent"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_refused_or_unconfirmed_reply_is_on_the_page_and_an_ask_is_tried_again() {
    let api = BotApi::start().await;
    let stoa = api.stoa().await;
    let default = stoa.profile("default");
    let chats = || api.chats.lock().unwrap();
    chats().takes_drafts = true;

    chats().refusals.push(("sendMessage", 403));
    api.say(PRIVATE, "blocked");
    let lost = undelivered(&stoa, 1).await;
    let chat = default.chat(&text(&lost[0]["conversation"]));
    chat.shows("Not delivered to Telegram. Telegram said: As the test asked")
        .await;

    chats().loses_answer = true;
    api.say(PRIVATE, "[[stream 30 100]]");
    assert!(text(&undelivered(&stoa, 2).await[0]["cause"]).contains("may have arrived"));
    assert!(api.texts(PRIVATE).len() == 1 && api.texts(PRIVATE)[0].ends_with("w30"));
    assert!(chats().drafts.iter().any(|draft| draft.starts_with("w1")));

    chats().refusals.extend([("sendMessage", 502); 2]);
    api.say(PRIVATE, &run("rm -rf sub"));
    api.press(
        OWNER,
        &api.heard(PRIVATE, "Run this command?").await,
        "Deny",
    );
    api.heard(PRIVATE, "Done.").await;
    for method in ["sendChatAction", "setMyCommands"] {
        assert!(chats().calls.iter().any(|(called, _)| called == method));
    }
    stoa.call("change_telegram", json!({"change": "clear_undelivered"}))
        .await;
    undelivered(&stoa, 0).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_webhook_is_removed_only_when_asked_and_a_revoked_token_ends_the_polling() {
    let api = BotApi::start().await;
    api.chats.lock().unwrap().has_webhook = true;
    let stoa = api.stoa().await;
    state_becomes(&stoa, "\"has_webhook\":true").await;
    assert!(api.chats.lock().unwrap().has_webhook);

    stoa.call("change_telegram", json!({"change": "remove_webhook"}))
        .await;
    state_becomes(&stoa, "stoa_bot").await;
    api.chats.lock().unwrap().refusals.push(("getUpdates", 401));
    state_becomes(&stoa, "does not know this token").await;

    let calls = || api.chats.lock().unwrap().calls.len();
    let before = calls();
    // Any other failure is tried again after a second.
    tokio::time::sleep(Duration::from_secs(2)).await;
    assert_eq!(calls(), before);
}
