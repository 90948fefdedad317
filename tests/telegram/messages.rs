//! What a person sends as one thing is one turn, with all of its context.

use super::*;

fn file(id: &str) -> Value {
    json!({"file_id": id, "file_unique_id": id, "width": 9, "height": 9, "duration": 1})
}

fn forward(words: &str) -> Value {
    let origin = json!({"type": "hidden_user", "date": 1, "sender_user_name": "A stranger"});
    json!({"text": words, "forward_origin": origin})
}

/// Waits until the profile's one conversation has this many messages, and returns the last.
async fn said(profile: Profile<'_>, count: usize) -> stoa_model::Message {
    let listed = until(async || profile.listed().await, |ids| ids.len() == 1).await;
    let chat = profile.chat(&listed[0]);
    until(async || chat.said().await, |said| said.len() >= count).await;
    let mut said = chat.idle().await.messages;
    said.retain(|message| message.role == stoa_model::Role::User);
    assert_eq!(said.len(), count, "{said:#?}");
    said.pop().unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn an_album_a_long_text_and_forwards_with_their_comment_are_one_turn_each() {
    let api = BotApi::start().await;
    let stoa = api.stoa().await;
    let default = stoa.profile("default");
    let send = |fields| api.message(OWNER, FIRST, fields);

    send(json!({"media_group_id": "g", "photo": [file("one")]}));
    // Something of somebody else's comes between the parts.
    api.message(7, FIRST, json!({"new_chat_title": "A new title"}));
    send(json!({"media_group_id": "g", "photo": [file("two")], "caption": "which is best?"}));
    send(json!({"media_group_id": "g", "video": file("three")}));
    let album = said(default, 1).await;
    assert_eq!(album.text, "which is best?");
    let names = each(&json!(album.attachments), "name");
    assert_eq!(names, ["photo.jpg", "photo.jpg", "video.mp4"]);

    let parts = [
        "a".repeat(4096),
        "b".repeat(3000),
        "/tmp is the end".to_owned(),
    ];
    for part in &parts {
        send(json!({"text": part}));
    }
    let long = said(default, 2).await.text;
    assert_eq!(long, format!("{}{}\n{}", parts[0], parts[1], parts[2]));

    send(json!({"text": "is this true?"}));
    send(forward("/new"));
    send(forward("see @file:note.txt"));
    let forwards = said(default, 3).await.text.replace('\u{2063}', "");
    assert!(
        forwards.starts_with("is this true?\n\n[Forwarded from A stranger]\n/new\n\nsee @"),
        "{forwards}"
    );
    assert!(!default.last_context().contains("marker-of-default-note"));

    send(json!({"text": "one thing"}));
    send(json!({"text": "another"}));
    assert_eq!(said(default, 5).await.text, "another");
}

#[tokio::test(flavor = "multi_thread")]
async fn replies_quotes_edits_links_and_places_reach_the_agent() {
    let api = BotApi::start().await;
    let stoa = api.stoa().await;
    let default = stoa.profile("default");
    let send = |fields| api.message(OWNER, PRIVATE, fields);

    let link =
        json!({"type": "text_link", "offset": 5, "length": 4, "url": "https://example.com/x"});
    // The second field is of a shape that Stoa does not know.
    let first = send(json!({"text": "read thsi", "entities": [link], "effect_id": {"new": true}}));
    api.edit(&first, "read this");
    assert_eq!(
        said(default, 1).await.text,
        "read [this](https://example.com/x)"
    );

    // As after a reaction.
    api.edit(&first, "read this");
    api.edit(&first, "skip this");
    assert!(
        said(default, 2)
            .await
            .text
            .contains("edited, and now reads]\nskip [this]")
    );

    let mut earlier = first.clone();
    earlier["document"] = file("plan");
    earlier["document"]["file_name"] = json!("plan.txt");
    send(
        json!({"text": "why?", "reply_to_message": earlier, "quote": {"text": "read", "position": 0}}),
    );
    let reply = said(default, 3).await;
    assert!(
        reply.text.starts_with("[In reply to User]\n> read\n") && reply.text.ends_with("\n\nwhy?"),
        "{}",
        reply.text
    );
    assert!(default.last_context().contains("the text of plan"));

    send(json!({"location": {"latitude": 52.5, "longitude": 13.4}}));
    assert_eq!(said(default, 4).await.text, "[Location: 52.5, 13.4]");

    let command = send(json!({"text": "/title Mine"}));
    api.heard(PRIVATE, "Mine").await;
    api.edit(&command, "/new");
    api.heard(PRIVATE, "Editing a command does not run it")
        .await;
    earlier["document"]["file_size"] = json!(21 << 20);
    send(json!({"document": earlier["document"], "caption": "sum it up"}));
    let refusal = api
        .heard(PRIVATE, "up to 20 MB, and plan.txt is larger")
        .await;
    assert!(text(&refusal["text"]).ends_with("Nothing of it was passed on."));
    said(default, 4).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_voice_note_is_answered_in_its_routed_profile_with_that_profiles_key() {
    let api = BotApi::start().await;
    let stoa = api.stoa().await;
    let (a, b) = (stoa.profile("a"), stoa.profile("b"));
    a.set_up_speech();
    b.set_up_speech();
    route(b, SECOND).await;

    api.message(
        OWNER,
        SECOND,
        json!({"voice": file("voice-spoken"), "caption": "and typed"}),
    );
    api.message(
        OWNER,
        PRIVATE,
        json!({"voice": file("voice-unheard"), "caption": "typed"}),
    );

    api.heard(SECOND, "You said: [Voice message]\nspoken\nand typed")
        .await;
    api.heard(PRIVATE, "default has no service for speech to text")
        .await;
    api.say(
        SECOND,
        &(stoa.hermes.clarify("Which?", &["red"]) + "[[result]]"),
    );
    let question = api.heard(SECOND, "You can also type").await;
    api.message(
        OWNER,
        SECOND,
        json!({"voice": file("voice-turquoise"), "reply_to_message": question}),
    );
    api.heard(SECOND, "\"user_response\": \"turquoise\"").await;
    let keys = each(&json!(b.script().speech_requests()), "key");
    assert_eq!(keys, ["marker-of-b-speech-key"; 2]);
    assert!(a.script().speech_requests().is_empty());
    assert!(stoa.profile("default").turns().is_empty());
}
