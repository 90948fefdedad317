use super::*;

#[tokio::test]
async fn a_provider_that_refuses_resets_or_stalls_costs_one_turn_and_no_message() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let bystander = Bystander::begin(&stoa).await;
    let chat = a.say("hello").await;

    for status in [401, 429, 500] {
        chat.send(&format!("{status} [[fail {status} No, marker-of-a-key.]]"))
            .await;
        let reason = failure(&chat).await;
        assert!(
            reason.contains("No, ") && !reason.contains("marker-of-a-key"),
            "{reason}"
        );
    }
    chat.send("reset [[think Hm.]][[reset]]").await;
    chat.idle().await;
    let asked = a.turns().len();
    chat.send("stall [[sleep 600000]]").await;
    until(async || a.turns().len(), |turns| *turns > asked).await;
    chat.call("stop", json!({})).await;
    chat.idle().await;

    assert_eq!(chat.say("again").await, "You said: again");
    assert_eq!(
        chat.said().await,
        ["hello", "401", "429", "500", "reset", "stall", "again"],
        "{:#?}",
        chat.messages().await
    );
    bystander.was_undisturbed().await;
}
