//! Hermes' providers: choosing one, signing in, falling back, and what is known of their models.

use stoa_script::Script;

use crate::harness::*;

/// Has the profile's scripted model stand in for the Nous portal and for its models.
fn use_scripted_portal(profile: Profile) {
    let models = profile.script().base_url();
    let portal = models.trim_end_matches("/v1");
    profile.set_variables(&format!(
        "HERMES_PORTAL_BASE_URL={portal}\nNOUS_INFERENCE_BASE_URL={models}"
    ));
}

async fn known(profile: Profile<'_>, id: &str) -> Value {
    one_of(&profile.call("list_providers", json!({})).await, "id", id)
}

/// Signs in to Nous, and gives the state in which that ends.
async fn sign_in(profile: Profile<'_>, answer: &str) -> Value {
    let begun = profile
        .call("begin_sign_in", json!({"to": {"provider": "nous"}}))
        .await;
    let step = &begun["state"]["waiting"];
    assert!(text(&step["code"]).starts_with("CODE-"), "{begun}");
    let page = format!("{}{answer}", text(&step["url"]));
    profile.stoa.http.get(page).send().await.unwrap();
    let state = async || profile.call("read_sign_in", json!({})).await["state"].take();
    until(state, |state| state["waiting"].is_null()).await
}

#[tokio::test]
async fn a_sign_in_by_device_code_is_kept_in_its_profile_alone_chats_and_can_be_ended() {
    let stoa = Stoa::start().await;
    let (a, b) = (stoa.profile("a"), stoa.profile("b"));
    use_scripted_portal(a);
    let untouched = b.files();
    let setup = json!({"setup": {"kind": "known", "provider": "nous", "model": "scripted"}});
    let refused = a.try_call("save_provider", setup.clone()).await;
    refused.unwrap_err().is(400, "Sign in to");

    let denied = sign_in(a, "&deny").await;
    assert!(
        text(&denied["failed"]).starts_with("The sign-in failed."),
        "{denied}"
    );
    assert!(known(a, "nous").await["account"].is_null());
    assert_eq!(sign_in(a, "").await, "done");
    let kept_apart = |name| !stoa.profile(name).home().join("auth.json").exists();
    assert!(kept_apart("b") && kept_apart("default") && !stoa.path("hermes/shared").exists());
    assert!(b.files() == untouched);
    a.call("test_provider", setup.clone()).await;
    a.call("save_provider", setup).await;

    assert_eq!(a.say("hello").await.lines().await[1], "You said: hello");
    assert!(
        a.turns()[0]
            .key
            .as_ref()
            .unwrap()
            .ends_with("portal-access-token")
    );
    let nous = known(a, "nous").await;
    let seconds_left = nous["account"]["expires_at"].as_f64().unwrap()
        - std::time::UNIX_EPOCH.elapsed().unwrap().as_secs_f64();
    assert!((86_000.0..=86_400.0).contains(&seconds_left), "{nous}");
    assert!(known(b, "nous").await["account"].is_null());
    let shown = format!(
        "{nous}{}{}",
        a.call("read_settings", json!({})).await,
        stoa.log()
    );
    assert!(!shown.contains("portal-access-token") && !shown.contains("portal-refresh-token"));

    a.call("sign_out_of", json!({"from": {"provider": "nous"}}))
        .await;

    assert!(known(a, "nous").await["account"].is_null());
    let holders = Vec::from_iter(
        a.files()
            .into_iter()
            .filter(|(_, bytes)| holds(bytes, "portal-refresh-token"))
            .map(|(path, _)| path),
    );
    assert!(holders.is_empty(), "{holders:?}");
    let asked = a.turns().len();
    a.say("again").await;
    assert_eq!(a.turns().len(), asked);
}

#[tokio::test]
async fn a_profile_borrows_the_sign_in_of_default_until_it_has_its_own_and_never_changes_that() {
    let stoa = Stoa::start().await;
    let (root, a) = (stoa.profile("default"), stoa.profile("a"));
    use_scripted_portal(root);
    use_scripted_portal(a);
    let nous = json!({"from": {"provider": "nous"}});
    assert_eq!(sign_in(root, "").await, "done");
    let lent = || (root.read("auth.json"), root.read("shared/nous_auth.json"));
    let before = lent();
    assert_eq!(known(a, "nous").await["account"]["inherited"], true);
    a.try_call("sign_out_of", nous.clone())
        .await
        .unwrap_err()
        .is(404, "no sign-in of its own");

    assert_eq!(sign_in(a, "").await, "done");

    assert_eq!(known(a, "nous").await["account"]["inherited"], false);
    let archive = stoa.get("/p/a/archive").await.bytes().await.unwrap();
    std::fs::write(stoa.path("a.tgz"), archive).unwrap();
    let listed = std::process::Command::new("tar")
        .arg("-tf")
        .arg(stoa.path("a.tgz"))
        .output()
        .unwrap();
    assert!(holds(&listed.stdout, "config.yaml") && !holds(&listed.stdout, "auth.json"));
    stoa.call(
        "create_profile",
        json!({"name": "copy", "from": "a", "parts": ["keys"]}),
    )
    .await;
    assert!(
        stoa.profile("copy")
            .read(".env")
            .contains("profiles/copy/shared")
    );
    a.call("sign_out_of", nous).await;
    assert_eq!(lent(), before);
}

#[tokio::test]
async fn a_sign_in_by_pasted_code_gives_its_address_says_that_a_wrong_code_failed_and_can_be_cancelled()
 {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let anthropic = json!({"to": {"provider": "anthropic"}});
    let paste = async |code: &str| {
        a.try_call("paste_sign_in_code", json!({"code": code}))
            .await
    };

    let begun = a.call("begin_sign_in", anthropic.clone()).await;
    let step = &begun["state"]["waiting"];
    assert!(
        text(&step["url"]).contains("/oauth/authorize?") && step["code"].is_null(),
        "{begun}"
    );
    paste(" ").await.unwrap_err().is(400, "Paste the code");
    let ended = paste("a-wrong-code#of-another-sign-in").await.unwrap();
    let cause = text(&ended["state"]["failed"]);
    assert!(
        cause.starts_with("The sign-in failed.") && !cause.contains("a-wrong-code"),
        "{ended}"
    );

    a.call("begin_sign_in", anthropic).await;
    a.call("cancel_sign_in", json!({})).await;
    paste("late").await.unwrap_err().is(409, "cancelled");
    assert!(a.call("read_sign_in", json!({})).await.is_null());
}

#[tokio::test]
async fn every_provider_of_hermes_is_listed_and_one_is_tested_and_saved_with_its_own_variable() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    a.set_variables(&format!("DEEPSEEK_BASE_URL={}", a.script().base_url()));
    let of_hermes = a.hermes(
        "from hermes_cli.provider_catalog import provider_catalog\n\
         print(*(each.slug for each in provider_catalog() if each.slug not in ('custom', 'moa')))",
    );
    let listed = each(&a.call("list_providers", json!({})).await, "id");
    assert!(listed.len() > 35 && listed.join(" ") == of_hermes.trim());
    let setup = |provider: &str, key: &str| json!({"setup": {"kind": "known", "provider": provider, "key": key, "model": "deepseek-chat"}});

    let refusal = async |name: &str, setup: Value| a.try_call(name, setup).await.unwrap_err();
    refusal("save_provider", setup("nobody", ""))
        .await
        .is(404, "no provider named nobody");
    refusal("save_provider", setup("azure-foundry", "k"))
        .await
        .is(400, "address");
    refusal("test_provider", setup("deepseek", ""))
        .await
        .is(400, "no key or sign-in");
    a.call("test_provider", setup("deepseek", "typed-key"))
        .await;
    assert!(!a.files().values().any(|bytes| holds(bytes, "typed-key")));
    a.call("save_provider", setup("deepseek", "typed-key"))
        .await;
    a.say("hello").await;

    let keys = Vec::from_iter(
        a.script()
            .requests()
            .into_iter()
            .filter_map(|request| request.key),
    );
    assert!(
        !a.turns().is_empty() && keys.iter().all(|key| key == "typed-key"),
        "{keys:?}"
    );
    assert!(a.read(".env").contains("DEEPSEEK_API_KEY=typed-key"));
    assert_eq!(known(a, "deepseek").await["has_key"], true);
}

#[tokio::test]
async fn a_fallback_answers_when_the_model_fails_and_the_picker_has_the_models_that_the_config_names()
 {
    let stoa = Stoa::start().await;
    let second = Script::start().await.unwrap();
    let a = stoa.profile("a");
    let provider =
        json!({"name": "second", "base_url": second.base_url(), "api_key": "second-key"});
    a.configure(
        json!({"custom_providers": [provider], "model": {"base_url": "http://127.0.0.1:1/v1"}}),
    );
    a.set_variables("DEEPSEEK_API_KEY=unused\nDEEPSEEK_BASE_URL=http://127.0.0.1:1/v1");
    let facts =
        json!({"id": "priced", "limit": {"context": 200_000}, "cost": {"input": 0.5, "output": 2}});
    a.write(
        "models_dev_cache.json",
        &json!({"deepseek": {"models": {"priced": facts}}}).to_string(),
    );
    let chain = json!([{"provider": "custom:second", "model": "spare"}]);
    a.save(json!({"values": [
        {"path": ["fallback_providers"], "value": chain},
        {"path": ["auxiliary", "vision"], "value": {"provider": "deepseek", "model": "priced"}},
    ]}))
    .await;

    assert_eq!(
        a.say("hello").await.lines().await.last().unwrap(),
        "You said: hello"
    );

    let turn = second
        .requests()
        .into_iter()
        .find(|request| request.is_turn())
        .unwrap();
    assert_eq!(
        (text(&turn.body["model"]), turn.key.unwrap()),
        ("spare".into(), "second-key".into())
    );
    let forms = a.call("read_settings", json!({})).await["forms"].take();
    assert_eq!(forms["fallbacks"], chain);
    assert_eq!(
        one_of(&forms["auxiliary"], "task", "vision")["model"],
        "priced"
    );
    let offered = a.call("list_models", json!({})).await;
    assert!(
        one_of(&offered, "id", "custom:second")["models"]
            .as_array()
            .unwrap()
            .contains(&json!("spare"))
    );
    assert_eq!(
        one_of(&offered, "id", "deepseek")["facts"]["priced"],
        json!({"context": 200_000, "prices": [0.5, 2.0]})
    );
}
