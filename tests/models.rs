//! A conversation's own provider, model and reasoning effort.

use stoa_script::Script;

use crate::harness::*;

#[tokio::test]
async fn of_two_providers_with_one_model_id_only_the_chosen_gets_the_request() {
    let stoa = Stoa::stopped().await;
    let second = Script::start().await.unwrap();
    let a = stoa.profile("a");
    let provider = json!({
        "name": "second",
        "base_url": second.base_url(),
        "api_key": "second-key",
        "models": {"scripted": {"context_length": 128_000}},
    });
    a.configure(json!({"custom_providers": [provider]}));
    stoa.restart();
    let chat = a.say("to the first").await;
    assert!(
        each(&a.call("list_models", json!({})).await, "id").contains(&"custom:second".to_owned())
    );

    let options =
        json!({"model": {"provider": "custom:second", "model": "scripted"}, "effort": null});
    chat.call("set_options", json!({"options": options})).await;
    chat.say("to the second").await;
    stoa.restart();
    chat.say("to the second again").await;
    a.say("a new one, to the first").await;

    let keys = |script: &Script| {
        script
            .requests()
            .into_iter()
            .filter(|request| request.is_turn())
            .map(|request| request.key.unwrap())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        (keys(a.script()), keys(&second)),
        (
            vec!["marker-of-a-key".to_owned(); 2],
            vec!["second-key".to_owned(); 2]
        )
    );
    assert_eq!(json!(chat.read().await.options), options);
    assert_eq!(
        chat.said().await,
        ["to the first", "to the second", "to the second again"]
    );
}

#[tokio::test]
async fn a_model_and_an_effort_hold_for_one_conversation_and_its_branches() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let asked = || {
        a.turns()
            .pop()
            .map(|request| {
                (
                    text(&request.body["model"]),
                    request.body["reasoning_effort"].clone(),
                )
            })
            .unwrap()
    };
    let chat = a.say("hello").await;
    let (_, usual_effort) = asked();

    chat.command("/model scripted-large").await;
    chat.command("/reasoning HIGH").await;
    chat.say("chosen").await;
    assert_eq!(asked(), ("scripted-large".to_owned(), json!("high")));

    a.chat(&text(&chat.call("branch", json!({})).await["conversation"]))
        .say("branched")
        .await;
    assert_eq!(asked(), ("scripted-large".to_owned(), json!("high")));

    a.say("another").await;
    assert_eq!(asked(), ("scripted".to_owned(), usual_effort));
    chat.try_call("set_options", json!({"options": {"effort": "heroic"}}))
        .await
        .unwrap_err()
        .is(400, "one of");
}
