//! Members: how they come in, what a grant lets them do, and what happens when it goes.

use stoa_model::{ErrorCode, ToTab};

use crate::harness::*;

#[tokio::test]
async fn an_invitation_works_once_and_a_reset_from_the_terminal_lets_its_person_back_in() {
    let stoa = Stoa::start().await;
    let token_of = |arguments: &[&str]| {
        stoa.run(arguments)
            .1
            .split("token=")
            .nth(1)
            .unwrap()
            .lines()
            .next()
            .unwrap()
            .to_owned()
    };
    let join = async |token: &str, password: &str| {
        stoa.form("/join", &format!("token={token}&password={password}"), &[])
            .await
    };
    let sign_in = async |fields: &str| stoa.form("/login", fields, &[]).await.status();
    let token = token_of(&["user", "invite", "Sam", "a=chat"]);

    assert_eq!(
        stoa.http
            .get(stoa.url(&format!("/join?token={token}")))
            .send()
            .await
            .unwrap()
            .status(),
        200
    );
    assert_eq!(join(&token, "short").await.status(), 400);
    let sam = Member {
        stoa: &stoa,
        cookie: cookie_of(&join(&token, "long+enough").await),
    };
    assert_eq!(join(&token, "taken+over").await.status(), 401);
    assert_eq!(sam.profiles().await, ["a"]);
    assert_eq!(stoa.run(&["user", "list"]).1, "sam a=chat\n");
    assert_eq!(sign_in("name=SAM&password=long+enough").await, 303);
    for wrong in [
        "name=sam&password=",
        "name=hunter2&password=long+enough",
        "password=long+enough",
        "password=",
    ] {
        assert_eq!(sign_in(wrong).await, 401, "{wrong}");
    }

    let mut tab = sam.tab().await;
    let token = token_of(&["user", "reset", "sam"]);
    tab.until_closed().await;
    assert_eq!(sign_in("name=sam&password=long+enough").await, 401);
    assert_eq!(join(&token, "another+one").await.status(), 303);
    assert_eq!(
        join(&token_of(&["user", "reset", "owner"]), "the+owners+own")
            .await
            .status(),
        303
    );
    assert_eq!(sign_in("password=the+owners+own").await, 303);

    let audit = stoa.run(&["user", "audit"]).1;
    for entry in [
        "owner (terminal)\ta\tLet sam chat",
        "sam\t\tFailed to sign in from 127.0.0.1",
        "Reset the password of sam",
    ] {
        assert!(audit.contains(entry), "{entry} is not in {audit}");
    }
    assert!(!audit.contains("hunter2"));
    for (arguments, cause) in [
        ("invite sam", "already"),
        ("invite x nowhere=read", "no profile"),
        ("remove owner", "cannot be removed"),
        ("grant sam a=own", "read, chat or manage"),
    ] {
        let (worked, said) = stoa.run(&[vec!["user"], arguments.split(' ').collect()].concat());
        assert!(!worked && said.contains(cause), "{said}");
    }
}

#[tokio::test]
async fn a_member_sees_and_revokes_their_own_devices_and_a_new_password_signs_the_others_out() {
    let stoa = Stoa::start().await;
    let sam = stoa.member("sam", &[]).await;
    let kim = stoa.member("kim", &[]).await;
    let another = async || Member {
        stoa: &stoa,
        cookie: cookie_of(
            &stoa
                .form("/login", "name=sam&password=password-of-sam", &[])
                .await,
        ),
    };
    let phone = another().await;
    let laptop = another().await;
    let devices = phone.call("read_account", json!({})).await["devices"].take();
    let of_phone = json!({
        "device": devices.as_array().unwrap().iter().find(|device| device["current"] == true).unwrap()["id"],
    });
    assert_eq!(each(&devices, "person"), ["sam"; 3]);
    let mut tab = phone.tab().await;

    kim.try_call("revoke_device", of_phone.clone())
        .await
        .unwrap_err()
        .is(404, "not signed in");
    sam.call("revoke_device", of_phone).await;

    tab.until_closed().await;
    phone
        .try_call("list_profiles", json!({}))
        .await
        .unwrap_err()
        .is(401, "Sign in");
    sam.try_call(
        "change_password",
        json!({"current": "wrong", "new": "a new password"}),
    )
    .await
    .unwrap_err()
    .is(403, "current");
    sam.call(
        "change_password",
        json!({"current": "password-of-sam", "new": "a new password"}),
    )
    .await;
    laptop
        .try_call("list_profiles", json!({}))
        .await
        .unwrap_err()
        .is(401, "Sign in");
    assert_eq!(
        sam.get("/").await.headers()["location"],
        "/settings/account"
    );
}

#[tokio::test]
async fn a_member_of_one_profile_cannot_reach_anothers_soul_or_use_its_ids() {
    let stoa = Stoa::with(json!({"memory": {"write_approval": true}})).await;
    let a = stoa.profile("a");
    let b = stoa.profile("b");
    let sam = stoa.member("sam", &[("a", "manage")]).await;
    b.write("SOUL.md", "b's soul");
    let mut tab = sam.tab().await;
    let staging = tool(
        "memory",
        json!({"action": "add", "target": "memory", "content": "staged"}),
    );
    let own = a.stored("own", &["hello"]);
    let theirs = b.send(&format!("{staging}{}", run("rm -rf sub"))).await;
    let ask = theirs.ask().await;
    let write = b.inbox().await["writes"][0].take();
    let upload = text(&stoa.post("/p/b/uploads?name=b.txt", "b's").await.unwrap()["id"]);

    let save = json!({"profile": "b", "file": "soul", "base": "b's soul", "text": "mine"});
    for name in ["read_memory", "save_memory"] {
        sam.try_call(name, save.clone())
            .await
            .unwrap_err()
            .is(404, "There is no profile named b.");
    }
    tab.watch("b", &theirs.id, 0).await;
    tab.watch("a", &theirs.id, 0).await;
    let mut refusals = Vec::new();
    while refusals.len() < 2 {
        match tab.next().await {
            ToTab::Refused { error, .. } => refusals.push(error.code),
            told => assert!(
                matches!(&told, ToTab::Changed { profile, .. } if profile.as_str() == "a"),
                "{told:?}"
            ),
        }
    }
    assert_eq!(refusals, [ErrorCode::NotFound; 2]);
    tab.send(json!({"save_memory": save})).await;
    tab.until_closed().await;

    let under_a = json!({
        "profile": "a",
        "id": theirs.id,
        "ask": ask.id,
        "answer": "once",
        "text": "x",
        "key": "k",
        "attachments": [upload],
    });
    for name in ["read_conversation", "answer", "submit"] {
        assert_eq!(
            sam.try_call(name, under_a.clone())
                .await
                .unwrap_err()
                .status,
            404,
            "{name}"
        );
    }
    sam.try_call(
        "answer",
        json!({"profile": "a", "id": own.id, "ask": ask.id, "answer": "once"}),
    )
    .await
    .unwrap_err();
    assert_eq!(
        sam.get(&format!("/p/a/uploads/{upload}")).await.status(),
        404
    );
    assert_eq!(
        sam.call(
            "decide",
            json!({"profile": "a", "writes": [write], "verdict": "approve"})
        )
        .await[0]["outcome"],
        "gone"
    );
    assert_eq!(
        (
            b.read("SOUL.md"),
            theirs.ask().await,
            b.inbox().await["writes"][0].take()
        ),
        ("b's soul".into(), ask, write)
    );
}

#[tokio::test]
async fn to_chat_is_not_to_change_settings_by_a_command_an_answer_or_a_directory() {
    let stoa = Stoa::with(
        json!({"quick_commands": {"quiet": {"type": "alias", "target": "/reasoning hide"}}}),
    )
    .await;
    let a = stoa.profile("a");
    let sam = stoa.member("sam", &[("a", "chat")]).await;
    a.write(
        "skills/greet/SKILL.md",
        "---\nname: greet\ndescription: Greets\n---\n\nSay hello.\n",
    );
    let chat = a.stored("c", &["hello", "hi"]);
    let config = a.read("config.yaml");
    let elsewhere = stoa.profile("b").home().display().to_string();

    for line in [
        "/skills approval off",
        "/MEMORY approve all",
        "/model x --global",
        "/personality pirate",
        "/tools disable web",
        "/reasoning hide",
        "/yolo",
        "/quiet",
        "/cron pause all",
        "/snap restore 1",
        "/cwd ..",
        "/cwd /nowhere",
    ] {
        sam.submit(&chat, line).await.unwrap_err().is(403, "manage");
    }
    for line in [
        "/title Mine",
        "/skills pending",
        "/model scripted-large",
        "/cwd sub",
        "/greet",
    ] {
        sam.submit(&chat, line).await.unwrap();
    }
    sam.try_call(
        "create_conversation",
        json!({"profile": "a", "cwd": elsewhere}),
    )
    .await
    .unwrap_err()
    .is(403, "inside");
    let completed = async |word: String| {
        each(
            &sam.call("complete", json!({"profile": "a", "text": word}))
                .await,
            "text",
        )
    };
    assert_eq!(completed("@file:no".to_owned()).await, ["@file:note.txt"]);
    for outside in [
        format!("@file:{elsewhere}/"),
        "@folder:../".to_owned(),
        "@/".to_owned(),
    ] {
        assert!(completed(outside).await.is_empty());
    }

    sam.submit(&chat, &run("rm -rf sub")).await.unwrap();
    let ask = chat.ask().await.id;
    let answer = |answer| json!({"profile": "a", "id": "c", "ask": ask, "answer": answer});
    sam.try_call("answer", answer("always"))
        .await
        .unwrap_err()
        .is(403, "manage");
    sam.call("answer", answer("once")).await;
    chat.idle().await;
    assert_eq!(a.read("config.yaml"), config);
    assert!(each(&stoa.call("read_audit", json!({})).await, "what")[0].starts_with("Allow once"));
}

#[tokio::test]
async fn revoking_a_grant_ends_its_subscriptions_its_streams_and_its_keys() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let sam = stoa.member("sam", &[("a", "manage"), ("b", "read")]).await;
    let key = text(
        &sam.call("create_api_key", json!({"profile": "a", "name": "editor"}))
            .await,
    );
    let models = async |profile: &str| {
        stoa.http
            .get(stoa.url(&format!("/p/{profile}/v1/models")))
            .bearer_auth(&key)
            .send()
            .await
            .unwrap()
            .status()
            .as_u16()
    };
    assert_eq!(
        [
            models("a").await,
            models("default").await,
            models("nobody").await
        ],
        [200, 404, 404]
    );
    let request =
        json!({"stream": true, "messages": [{"role": "user", "content": "[[stream 3000 100]]"}]});
    let stream = stoa
        .http
        .post(stoa.url("/p/a/v1/chat/completions"))
        .bearer_auth(&key)
        .json(&request)
        .send()
        .await
        .unwrap();
    let listed = until(async || a.listed().await, |listed| !listed.is_empty()).await;
    let chat = a.chat(&listed[0]);
    let mut tab = sam.tab().await;
    tab.watch("a", &chat.id, chat.shows("w2").await.seq).await;
    tab.events_until(|_| true).await;

    stoa.call(
        "set_grant",
        json!({"name": "sam", "profile": "a", "access": null}),
    )
    .await;

    assert_eq!(
        tab.refusal().await.message,
        "There is no profile named a. Check the name, or create it."
    );
    assert!(
        stream
            .text()
            .await
            .unwrap()
            .contains("There is no profile named a")
    );
    assert_eq!(
        (models("a").await, sam.profiles().await),
        (404, vec!["b".to_owned()])
    );
    assert!(chat.read().await.running);
    stoa.call("remove_member", json!({"name": "sam"})).await;
    assert!(
        tab.until_closed()
            .await
            .iter()
            .all(|told| matches!(told, ToTab::Changed { .. }))
    );
    assert_eq!(models("a").await, 401);
}

#[tokio::test]
async fn a_grant_follows_a_renamed_profile_and_does_not_pass_to_a_new_one_of_its_name() {
    let stoa = Stoa::start().await;
    let sam = stoa.member("sam", &[("a", "read"), ("b", "read")]).await;

    std::fs::rename(
        stoa.profile("a").home(),
        stoa.path("hermes/profiles/renamed"),
    )
    .unwrap();
    std::fs::remove_dir_all(stoa.profile("b").home()).unwrap();
    ["a", "b"]
        .iter()
        .for_each(|name| std::fs::create_dir(stoa.profile(name).home()).unwrap());

    assert_eq!(sam.profiles().await, ["renamed"]);
}

#[tokio::test]
async fn a_key_that_was_voided_stays_void_when_its_maker_may_chat_again() {
    let stoa = Stoa::start().await;
    let sam = stoa.member("sam", &[]).await;
    let grant = async |access: Value| {
        let request = json!({"name": "sam", "profile": "a", "access": access});
        stoa.call("set_grant", request).await;
    };

    for (between, status) in [
        (json!(null), 401),
        (json!("read"), 401),
        (json!("chat"), 200),
    ] {
        grant(json!("manage")).await;
        let request = json!({"profile": "a", "name": between.to_string()});
        let key = text(&sam.call("create_api_key", request).await);
        grant(between).await;
        grant(json!("chat")).await;
        let models = stoa.http.get(stoa.url("/p/a/v1/models")).bearer_auth(key);
        assert_eq!(models.send().await.unwrap().status(), status);
    }

    let keys = stoa.profile("a").call("list_api_keys", json!({})).await;
    assert_eq!(each(&keys, "name"), ["\"chat\""]);
}
