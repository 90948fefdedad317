//! The provider's form and the model's settings.

use super::{key, set};
use crate::harness::*;

#[tokio::test]
async fn the_same_address_with_a_blank_key_keeps_the_key_and_tests_with_it() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let retyped = format!("{}/", a.script().base_url());
    let setup =
        json!({"setup": {"kind": "custom", "base_url": retyped, "model": "scripted-large"}});

    for (written, sent) in [("in-the-config", "in-the-config"), ("${MY_KEY}", "in-env")] {
        a.write(".env", "MY_KEY=in-env\n");
        a.configure(json!({"model": {"api_key": written, "default": "scripted"}}));
        let before = a.read("config.yaml");

        a.call("test_provider", setup.clone()).await;
        a.call("save_provider", setup.clone()).await;

        let tested = a.script().requests().pop().unwrap();
        assert_eq!(tested.key.as_deref(), Some(sent));
        assert_eq!(
            a.read("config.yaml"),
            before.replace("scripted", "scripted-large")
        );
    }
}

#[tokio::test]
async fn a_hosted_provider_needs_no_key_typed_if_one_is_stored() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let edit = json!({"edit": {"provider": {"kind": "openrouter", "model": "any"}}});
    let refused = a.try_call("preview_settings", edit.clone()).await;
    refused.unwrap_err().is(400, "needs an API key");

    a.call("save_settings", key("OPENROUTER_API_KEY", Some("stored")))
        .await;

    let preview = a.call("preview_settings", edit).await;
    assert_eq!(each(&preview["files"], "path"), ["config.yaml"]);
}

#[tokio::test]
async fn a_context_length_that_hermes_would_refuse_is_not_saved() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let before = a.read("config.yaml");

    for (edit, words) in [
        (set("model.context_length", json!(32_000)), "needs 64,000"),
        (set("model.context_length", json!("128k")), "whole number"),
        (
            json!({"edit": {"text": "model: {context_length: '63999'}"}}),
            "needs 64,000",
        ),
    ] {
        a.try_call("save_settings", edit)
            .await
            .unwrap_err()
            .is(400, words);
    }

    assert_eq!(a.read("config.yaml"), before);
    a.call("save_settings", set("model.context_length", json!(64_000)))
        .await;
    assert_eq!(a.read("config.yaml"), before.replace("128000", "64000"));
}

#[tokio::test]
async fn a_named_provider_keeps_its_name_and_its_key() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let address = a.script().base_url();
    a.write(".env", "MINE=in-env\n");
    let config = json!({
        "model": {"provider": "custom:mine", "default": "scripted"},
        "providers": {"mine": {"base_url": address, "key_env": "MINE"}},
    });
    a.write("config.yaml", &config.to_string());
    let setup = json!({"setup": {"kind": "custom", "base_url": address, "model": "scripted"}});

    a.call("test_provider", setup.clone()).await;
    a.call("save_provider", setup).await;

    let tested = a.script().requests().pop().unwrap();
    assert_eq!(tested.key.as_deref(), Some("in-env"));
    assert_eq!(a.read("config.yaml"), config.to_string());
}

#[tokio::test]
async fn a_new_address_does_not_inherit_a_key_that_is_named_by_its_variable() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    a.write(".env", "MINE=in-env\n");
    a.configure(json!({"model": {"key_env": "MINE"}}));
    let provider = json!({"kind": "custom", "base_url": "http://127.0.0.1:1/v1", "model": "any"});

    a.call("save_settings", json!({"edit": {"provider": provider}}))
        .await;

    assert!(!a.read("config.yaml").contains("MINE"));
}
