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
