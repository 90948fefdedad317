//! The OpenAI-compatible API, mostly through the official client, which Hermes' environment has.

mod responses;
mod runs;

use crate::harness::*;

const PRELUDE: &str = r#"
import json, openai, sys
client = openai.OpenAI(base_url=sys.argv[1], api_key=sys.argv[2])
def said(*texts): return [{"role": ["user", "assistant"][n % 2], "content": text} for n, text in enumerate(texts)]
def raw(messages, headers={}, **more):
    return client.chat.completions.with_raw_response.create(model="any", messages=messages, extra_headers=headers, **more)
def ask(messages, headers={}): return raw(messages, headers).parse().choices[0].message.content
def refusal(messages, headers={}):
    try: ask(messages, headers)
    except openai.APIStatusError as error: return [error.status_code, error.code]
"#;

/// The value of the last line of `code`.
async fn client(stoa: &Stoa, path: &str, key: &str, code: &str) -> Value {
    let (steps, last) = code.rsplit_once('\n').unwrap_or(("", code));
    let mut python = tokio::process::Command::new(stoa.hermes.python());
    python
        .args([
            "-c",
            &format!("{PRELUDE}{steps}\nprint(json.dumps({last}))"),
            &stoa.url(path),
            key,
        ])
        .env_clear();
    let output = python.output().await.unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    serde_json::from_slice(&output.stdout).unwrap()
}

#[tokio::test]
async fn a_turn_reads_and_writes_in_its_own_workspace_while_another_profile_works() {
    let stoa = Stoa::stopped().await;
    let a = stoa.profile("a");
    let b = stoa.profile("b");
    b.configure(json!({"platform_toolsets": {"cli": ["file"]}}));
    stoa.restart();
    let busy = a.send(&run("until [ -e go ]; do sleep 0.05; done")).await;
    busy.in_tool().await;
    let prompt = tool("read_file", json!({"path": "note.txt"}))
        + &tool(
            "write_file",
            json!({"path": "note.txt", "content": "by the API"}),
        )
        + &tool("read_file", json!({"path": "AGENTS.md"}))
        + "[[result]]";
    let key = text(&b.call("create_api_key", json!({"name": "test"})).await);

    let reply = client(
        &stoa,
        "/p/b/v1",
        &key,
        &format!("ask(said({}))", json!(prompt)),
    )
    .await;

    assert!(
        text(&reply).contains("marker-of-b-agents") && busy.read().await.running,
        "{reply}"
    );
    let note =
        |profile: Profile| std::fs::read_to_string(profile.workspace().join("note.txt")).unwrap();
    assert_eq!([note(a), note(b)], ["marker-of-a-note", "by the API"]);
    assert_eq!(
        each(
            &b.call("list_conversations", json!({})).await["items"],
            "source"
        ),
        ["api_server"]
    );
    std::fs::write(a.workspace().join("go"), "").unwrap();
}

#[tokio::test]
async fn a_key_opens_one_profile_until_it_is_revoked_and_is_stored_hashed() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let key = text(&a.call("create_api_key", json!({"name": "mine"})).await);
    let models = async |path: &str, key: &str| {
        let response = stoa
            .http
            .get(stoa.url(&format!("{path}/models")))
            .bearer_auth(key)
            .send()
            .await
            .unwrap();
        let status = response.status();
        let body = response.json::<Value>().await.unwrap();
        format!(
            "{} {}",
            status.as_u16(),
            body["data"][0]["id"]
                .as_str()
                .or(body["error"]["code"].as_str())
                .unwrap()
        )
    };

    for (path, key, expected) in [
        ("/p/a/v1", key.as_str(), "200 a"),
        ("/p/b/v1", &key, "401 invalid_api_key"),
        ("/v1", &key, "401 invalid_api_key"),
        ("/v1", TOKEN, "200 hermes-agent"),
        ("/p/nobody/v1", TOKEN, "404 not_found"),
        ("/p/nobody/v1", "wrong", "401 invalid_api_key"),
    ] {
        assert_eq!(models(path, key).await, expected, "{path}");
    }
    assert_eq!(
        stoa.http
            .post(stoa.url("/api/list_profiles"))
            .bearer_auth(&key)
            .send()
            .await
            .unwrap()
            .status(),
        401
    );
    assert!(
        files_under(&stoa.path("data"))
            .values()
            .all(|bytes| !holds(bytes, &key))
    );
    a.call(
        "revoke_api_key",
        json!({"id": a.call("list_api_keys", json!({})).await[0]["id"]}),
    )
    .await;
    assert_eq!(models("/p/a/v1", &key).await, "401 invalid_api_key");
}

#[tokio::test]
async fn a_stream_has_its_text_tool_frames_and_usage_and_does_not_upset_the_client() {
    let stoa = Stoa::start().await;
    let prompt = json!(format!(
        "[[usage 100]][[say Before]]{}[[usage 200]][[say After]]",
        run("true")
    ));
    let code = format!(
        "ask(said('an earlier turn'), {{'X-Hermes-Session-Id': 's'}})\n\
         chunks = list(raw(said({prompt}), {{'X-Hermes-Session-Id': 's'}}, stream=True).parse())\n\
         tools = [[c.tool, c.label, c.status] for c in chunks if hasattr(c, 'tool')]\n\
         [''.join(c.choices[0].delta.content or '' \
         for c in chunks), tools, chunks[-1].choices[0].finish_reason, \
         chunks[-1].usage.prompt_tokens]"
    );

    let seen = client(&stoa, "/v1", TOKEN, &code).await;

    assert_eq!(
        seen,
        json!([
            "Before\n\nAfter",
            [
                ["terminal", "true", "running"],
                ["terminal", "true", "completed"]
            ],
            "stop",
            300
        ])
    );
    let request = json!({"stream": true, "messages": [{"role": "user", "content": run("true")}]});
    let wire = stoa
        .http
        .post(stoa.url("/v1/chat/completions"))
        .bearer_auth(TOKEN)
        .json(&request)
        .send()
        .await
        .unwrap()
        .text()
        .await
        .unwrap();
    assert!(
        wire.contains("event: hermes.tool.progress\ndata: {") && wire.ends_with("data: [DONE]\n\n"),
        "{wire}"
    );
}

#[tokio::test]
async fn an_inline_image_becomes_an_attachment() {
    let stoa = Stoa::start().await;
    let url = "data:image/gif;base64,R0lGODlhAQABAAAAACwAAAAAAQABAAACAkQBADs=";
    let parts =
        json!([{"type": "text", "text": "look"}, {"type": "image_url", "image_url": {"url": url}}]);

    let id = client(
        &stoa,
        "/p/a/v1",
        TOKEN,
        &format!("raw(said({parts})).headers['X-Hermes-Session-Id']"),
    )
    .await;

    let said = stoa
        .profile("a")
        .chat(&text(&id))
        .messages()
        .await
        .remove(0);
    assert_eq!(
        (said.text.as_str(), said.attachments[0].image),
        ("look", true)
    );
}

#[tokio::test]
async fn a_resent_history_is_honoured_and_two_chats_that_open_alike_stay_two() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let code = "first, second = ask(said('hello')), ask(said('hello'))\n\
                ask(said('hello', first, 'one goes on')); \
                ask(said('hello', second, 'two goes on'))\n\
                ask([{'role': 'system', 'content': 'Be a pirate.'}, *said('hello', \
                'an edited reply', 'three')])";

    assert_eq!(
        client(&stoa, "/p/a/v1", TOKEN, code).await,
        "You said: three"
    );

    assert!(
        a.last_context().contains("an edited reply")
            && a.last_context().contains("Be a pirate.")
            && !a.last_context().contains("goes on")
    );
    let mut chats = Vec::new();
    for id in a.listed().await {
        chats.push(a.chat(&id).said().await.join(", "));
    }
    assert_eq!(
        chats,
        ["hello, three", "hello, two goes on", "hello, one goes on"]
    );
    a.chat(&a.listed().await[0]).say("from the web").await;
    assert!(!a.last_context().contains("Be a pirate."));
}

#[tokio::test]
async fn a_session_id_outlasts_compression_and_a_reset_and_a_repeat_gets_the_first_answer() {
    let stoa = Stoa::with(json!({"compression": {"in_place": false, "protect_last_n": 2}})).await;
    let a = stoa.profile("a");
    a.stored("long", &["an-old-secret"; 20]);
    let code = "session = {'X-Hermes-Session-Id': 'long'}\n\
                ask(said('/compress'), session)\n\
                once = [ask(said('only-in-the-body', 'so is this', 'once'), {**session, \
                'Idempotency-Key': 'k'}) for _ in range(2)]\n\
                overflow = refusal(said('[[overflow]]'), session)\n\
                after = raw(said('fresh'), session)\n\
                [once, overflow, after.parse().choices[0].message.content, \
                after.headers['X-Hermes-Session-Id']]";

    let seen = client(&stoa, "/p/a/v1", TOKEN, code).await;

    assert_eq!(
        seen,
        json!([
            ["You said: once", "You said: once"],
            [400, "context_length_exceeded"],
            "You said: fresh",
            "long"
        ])
    );
    assert_eq!(a.chat("long").said().await[10..], ["once", ""]);
    assert!(
        !a.last_context().contains("an-old-secret")
            && !json!(a.turns()).to_string().contains("only-in-the-body")
    );
}

#[tokio::test]
async fn errors_have_openais_shape_and_an_unanswered_approval_is_denied() {
    let stoa = Stoa::with(json!({"approvals": {"timeout": 3}})).await;
    let a = stoa.profile("a");
    let code = format!(
        "file = [{{'role': 'user', 'content': [{{'type': 'file', 'file': {{}}}}]}}]\n\
         bad = [refusal([]), refusal(file), refusal(said('x'), {{'X-Hermes-Session-Id': '../x'}}), \
         refusal(said('[[fail 402 No credit]]'))]\n\
         [bad, ask(said({}))]",
        json!(run("rm -rf sub"))
    );

    let (seen, _) = tokio::join!(
        client(&stoa, "/p/a/v1", TOKEN, &code),
        until(async || a.inbox().await, |inbox| inbox["asks"] != json!([]))
    );

    let bad = json!([
        [400, "invalid_messages"],
        [400, "unsupported_content_type"],
        [400, "invalid_session_id"],
        [502, "agent_failed"]
    ]);
    assert_eq!(seen, json!([bad, "Done."]));
    assert!(a.workspace().join("sub").exists() && a.listed().await.len() == 2);
}

#[tokio::test]
async fn usage_comes_once_in_a_chunk_of_its_own_when_that_is_asked_for_and_a_limit_says_when_to_retry()
 {
    let stoa = Stoa::stopped()
        .await
        .with_env("STOA_MAX_TURNS", "1")
        .started();
    let code = "chunks = list(raw(said('[[usage 100]]'), stream=True, \
        stream_options={'include_usage': True}).parse())\n\
                [chunks[-2].choices[0].finish_reason, chunks[-1].choices, [c.usage.prompt_tokens \
                for c in chunks if c.usage]]";
    assert_eq!(
        client(&stoa, "/v1", TOKEN, code).await,
        json!(["stop", [], [100]])
    );

    stoa.profile("default").send("[[sleep 600000]]").await;
    let request = json!({"messages": [{"role": "user", "content": "hello"}]});
    let refused = stoa
        .http
        .post(stoa.url("/v1/chat/completions"))
        .bearer_auth(TOKEN)
        .json(&request)
        .send()
        .await
        .unwrap();
    assert_eq!(
        (
            refused.status().as_u16(),
            refused.headers()["retry-after"].to_str().unwrap()
        ),
        (429, "5")
    );
}

#[tokio::test]
async fn file_and_audio_parts_reach_the_agent_and_the_finish_reason_is_true() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    a.set_up_speech();
    let code = format!(
        "import base64\n\
         def encoded(text): return base64.b64encode(text.encode()).decode()\n\
         def parts(*content): return [{{'role': 'user', 'content': list(content)}}]\n\
         file = {{'filename': 'list.txt', 'file_data': 'data:text/plain;base64,' + encoded('milk')}}\n\
         audio = {{'data': encoded({}), 'format': 'wav'}}\n\
         reply = ask(parts({{'type': 'file', 'file': file}}, {{'type': 'input_audio', 'input_audio': audio}}))\n\
         bad = refusal(parts({{'type': 'file', 'file': {{'file_data': '?'}}}}))\n\
         cut = raw(said('[[cut]]')).parse().choices[0]\n\
         streamed = list(raw(said('again [[cut]]'), stream=True).parse())[-1].choices[0]\n\
         [reply, bad, cut.finish_reason, 'long answer' in cut.message.content, streamed.finish_reason]",
        json!(recording("read my list"))
    );

    let seen = client(&stoa, "/p/a/v1", TOKEN, &code).await;

    assert!(text(&seen[0]).contains("read my list"), "{seen}");
    assert!(a.turns()[0].body.to_string().contains("milk"));
    let rest = json!([[400, "invalid_file_data"], "length", true, "length"]);
    assert_eq!(json!(seen.as_array().unwrap()[1..]), rest);
    let chat = a.stored("c", &["hello", "hi"]);
    let code = format!(
        "raw(said({}), {{'X-Hermes-Session-Id': 'c'}}).parse().choices[0].finish_reason",
        json!(run("sleep 60"))
    );
    let stop = async {
        chat.in_tool().await;
        chat.call("stop", json!({})).await
    };
    assert_eq!(
        tokio::join!(client(&stoa, "/p/a/v1", TOKEN, &code), stop).0,
        "length"
    );
}

#[tokio::test]
async fn the_plain_model_has_no_tools_or_memory_and_leaves_no_conversation() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let code = "create = lambda **more: client.chat.completions.create(model='a-plain', \
                messages=[{'role': 'system', 'content': 'Be brief.'}, *said('one', 'two', 'a title')], **more)\n\
                chunks = ''.join(c.choices[0].delta.content or '' for c in create(stream=True))\n\
                try: client.models.retrieve('b')\n\
                except openai.NotFoundError as error: missing = error.code\n\
                [[m.id for m in client.models.list()], client.models.retrieve('a-plain').id, missing, \
                create().choices[0].message.content, chunks, \
                client.responses.create(model='a-plain', input='tags').output_text]";

    let seen = client(&stoa, "/p/a/v1", TOKEN, code).await;

    let title = "You said: a title";
    let expected = json!([
        ["a", "a-plain"],
        "a-plain",
        "model_not_found",
        title,
        title,
        "You said: tags"
    ]);
    assert_eq!(seen, expected);
    let asked = a.turns();
    assert_eq!(asked.len(), 3);
    assert_eq!(asked[0].key.as_deref(), Some("marker-of-a-key"));
    assert_eq!(
        each(&asked[0].body["messages"], "content"),
        ["Be brief.", "user: one\n\nassistant: two\n\na title"]
    );
    assert!(asked.iter().all(|request| request.body["tools"].is_null()));
    assert!(a.listed().await.is_empty());
}

#[tokio::test]
async fn only_a_listed_origin_may_call_v1_from_a_browser_and_none_anything_else() {
    let stoa = Stoa::start().await;
    let allowed = async |stoa: &Stoa, method: &str, path: &str, origin: &str| {
        let request = stoa.http.request(method.parse().unwrap(), stoa.url(path));
        let request = request.header("origin", origin);
        let response = request.header("access-control-request-method", "POST");
        let response = response.send().await.unwrap();
        assert!(
            !response
                .headers()
                .contains_key("access-control-allow-credentials")
        );
        let allowed = response.headers().get("access-control-allow-origin");
        allowed.map(|named| (response.status().as_u16(), named == origin))
    };
    let chat = "https://chat.example.com";
    assert_eq!(allowed(&stoa, "OPTIONS", "/v1/responses", chat).await, None);

    let listed = "https://Chat.example.com:443/, http://localhost:3000";
    let stoa = stoa.with_env("STOA_CORS_ORIGINS", listed).started();

    for (method, path, origin, expected) in [
        (
            "OPTIONS",
            "/p/a/v1/chat/completions",
            chat,
            Some((200, true)),
        ),
        (
            "GET",
            "/v1/models",
            "http://localhost:3000",
            Some((401, true)),
        ),
        ("OPTIONS", "/v1/responses", "http://localhost:3001", None),
        ("OPTIONS", "/v1/responses", "null", None),
        ("OPTIONS", "/api/submit", chat, None),
    ] {
        assert_eq!(
            allowed(&stoa, method, path, origin).await,
            expected,
            "{path} {origin}"
        );
    }
    for origin in [
        "*",
        "chat.example.com",
        "https://*.example.com",
        "https://a.example/path",
    ] {
        let (is_fine, said) = stoa.run(&["--cors-origins", origin, "routes"]);
        assert!(!is_fine && said.contains("a scheme and one host"), "{said}");
    }
}
