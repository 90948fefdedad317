//! Speech to text and text to speech, through Hermes' own tools and a scripted service.

use crate::harness::*;

async fn speak(stoa: &Stoa, profile: &str, words: &str) -> reqwest::Response {
    let request = stoa.http.post(stoa.url(&format!("/p/{profile}/speak")));
    let request = request.bearer_auth(TOKEN).json(&json!({"text": words}));
    request.send().await.unwrap()
}

fn keys_sent_by(profile: Profile) -> Vec<String> {
    let mut keys = each(&json!(profile.script().speech_requests()), "key");
    keys.dedup();
    keys
}

#[tokio::test]
async fn each_browsers_format_is_transcribed_with_its_own_profiles_key_and_nothing_is_kept() {
    let stoa = Stoa::start().await;
    let (a, b) = (stoa.profile("a"), stoa.profile("b"));
    a.set_up_speech();
    b.set_up_speech();
    let starts: [&[u8]; 4] = [
        b"\x1a\x45\xdf\xa3\x9f\x42\x86\x81\x01\x42\x82\x84webm",
        b"OggS\0\x02\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x01\x13OpusHead",
        b"\0\0\0\x1cftypiso5\0\0\0\x01isomiso5hlsf",
        b"RIFF\x24\0\0\0WAVEfmt ",
    ];

    for start in starts {
        let body = [start, "<said>Grüße, 世界</said>".as_bytes()].concat();
        let heard = stoa.post("/p/a/transcribe", body).await.unwrap();
        assert_eq!(heard, json!({"text": "Grüße, 世界"}));
    }
    let sound = speak(&stoa, "b", "Hello there.").await;

    assert!(
        sound.headers()["content-type"]
            .to_str()
            .unwrap()
            .starts_with("audio/")
    );
    assert!(sound.bytes().await.unwrap().starts_with(b"RIFF"));
    let names = a.script().speech_requests().into_iter();
    let names: Vec<_> = names.map(|sent| text(&sent.body["file"])).collect();
    assert_eq!(
        names,
        ["webm", "ogg", "mp4", "wav"].map(|end| format!("recording.{end}"))
    );
    assert_eq!(
        b.script().speech_requests()[0].body["input"],
        "Hello there."
    );
    assert_eq!(keys_sent_by(a), ["marker-of-a-speech-key"]);
    assert_eq!(keys_sent_by(b), ["marker-of-b-speech-key"]);
    let refused = stoa
        .post("/p/a/transcribe", recording("fail"))
        .await
        .unwrap_err();
    refused.is(503, "out of credit");
    assert!(
        !refused.message.contains("speech-key"),
        "{}",
        refused.message
    );
    for (body, status, cause) in [
        (Vec::new(), 400, "not a recording"),
        (b"plain words".to_vec(), 400, "not a recording"),
        (vec![0; 26 << 20], 413, "25 MB"),
    ] {
        stoa.post("/p/a/transcribe", body)
            .await
            .unwrap_err()
            .is(status, cause);
    }
    assert_eq!(speak(&stoa, "b", &"x".repeat(2001)).await.status(), 400);
    let mut kept = files_under(&stoa.path("data")).into_values();
    assert!(!kept.any(|file| holds(&file, "<said>") || file.starts_with(b"RIFF")));
}

#[tokio::test]
async fn nothing_is_sent_until_a_service_is_chosen_and_a_stored_key_follows_no_new_address() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    // With this key, Hermes would choose OpenAI by itself.
    a.set_variables("OPENAI_API_KEY=the-key-for-openai\n");
    let transcribe = async || stoa.post("/p/a/transcribe", recording("hi")).await;
    let choose = |direction: &str, address: &str| {
        let values = json!({format!("{direction}.openai.base_url"): address});
        json!({"speech": {"direction": direction, "service": "own-server", "values": values}})
    };
    transcribe()
        .await
        .unwrap_err()
        .is(409, "no service for speech to text");
    assert_eq!(speak(&stoa, "a", "hi").await.status(), 409);

    for direction in ["stt", "tts"] {
        a.save(choose(direction, "http://127.0.0.1:9/v1")).await;
        a.save(choose(direction, a.script().base_url())).await;
    }

    assert_eq!(transcribe().await.unwrap()["text"], "hi");
    assert_eq!(speak(&stoa, "a", "hi").await.status(), 200);
    assert_eq!(keys_sent_by(a), ["not-needed"]);
    let mut with_key = choose("stt", a.script().base_url());
    with_key["speech"]["values"]["STT_SERVER_API_KEY"] = json!("a-key-of-the-server");
    a.save(with_key).await;
    let forms = a.call("read_speech_forms", json!({})).await;
    assert_eq!(each(&forms, "chosen"), ["own-server"; 2]);
    assert!(each(&forms[0]["services"], "id").contains(&"groq".to_owned()));
    assert!(!forms.to_string().contains("a-key-of-the-server"));
    for (address, cause) in [
        ("http://127.0.0.1:9/v1", "new address"),
        ("9", "begins with http"),
    ] {
        let saved = a.try_call("save_settings", json!({"edit": choose("stt", address)}));
        saved.await.unwrap_err().is(400, cause);
    }
    // Hermes would pass this address over, and use OpenAI's.
    let values = json!([
        {"path": ["stt", "openai", "api_key"], "value": null},
        {"path": ["stt", "openai", "base_url"], "value": "https://speech.example.com/v1"},
    ]);
    a.save(json!({"values": values})).await;
    transcribe()
        .await
        .unwrap_err()
        .is(503, "would not use stt.openai.base_url");
    a.save(json!({"speech": {"direction": "stt", "service": null}}))
        .await;
    assert_eq!(
        a.call("read_speech", json!({})).await,
        json!({"stt": null, "tts": "openai"})
    );
    a.save(json!({"values": [{"path": ["tts", "provider"], "value": "pipper"}]}))
        .await;
    let refusal = speak(&stoa, "a", "hi").await.text().await.unwrap();
    assert!(refusal.contains("tts.provider is pipper"), "{refusal}");
}

#[tokio::test]
async fn an_own_voice_server_never_takes_the_place_of_openais_key() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let key = json!({"VOICE_TOOLS_OPENAI_KEY": "the-key-for-openai"});
    a.save(json!({"speech": {"direction": "stt", "service": "openai", "values": key}}))
        .await;
    let values =
        json!({"tts.openai.base_url": a.script().base_url(), "VOICE_TOOLS_OPENAI_KEY": "any text"});
    let edit = json!({"speech": {"direction": "tts", "service": "own-server", "values": values}});

    let saved = a.try_call("save_settings", json!({"edit": edit})).await;

    if let Err(refusal) = saved {
        refusal.is(409, "Hermes 0.19 would also send");
    }
    let variables = std::fs::read_to_string(a.home().join(".env")).unwrap();
    assert!(variables.contains("the-key-for-openai"), "{variables}");
}
