//! Search: as typed, in any set of profiles.

use crate::harness::*;

const AWKWARD: [&str; 12] = [
    r#"say "hello"#,
    "a*b",
    "--no-verify",
    "cats AND",
    "NOT",
    "/etc/ssh/sshd_config",
    "東京",
    "デプロイ手順",
    "NEAR(",
    "100%",
    "col:umn",
    "Ünïcode",
];

#[tokio::test]
async fn awkward_queries_are_searched_as_typed_with_and_without_the_indexes() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let said: Vec<_> = AWKWARD
        .iter()
        .map(|query| format!("before {query} after"))
        .chain(["hello ab verify cats 100 col umn".to_owned()])
        .collect();
    a.stored("chat", &said.iter().map(String::as_str).collect::<Vec<_>>());

    for dropped in [None, Some("messages_fts_trigram"), Some("messages_fts")] {
        dropped.inspect(|table| {
            a.database()
                .execute_batch(&format!("DROP TABLE {table}"))
                .unwrap()
        });
        for (query, said) in AWKWARD.iter().zip(&said) {
            let hits = stoa
                .call(
                    "search",
                    json!({"profiles": ["a"], "query": query.to_uppercase(), "limit": 500}),
                )
                .await;
            let in_messages: Vec<_> = hits["hits"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|hit| hit["message"].is_number())
                .collect();
            assert_eq!(
                (
                    in_messages.len(),
                    in_messages.first().map(|hit| text(&hit["snippet"]))
                ),
                (1, Some(said.clone())),
                "{query} without {dropped:?}"
            );
        }
        for query in ["", " ", "\"", "*", "-", "\0", "()"] {
            stoa.call("search", json!({"profiles": ["a"], "query": query}))
                .await;
        }
    }
}

#[tokio::test]
async fn a_word_is_found_by_its_start_however_many_words_start_so() {
    let stoa = Stoa::start().await;
    let said: Vec<_> = ["tom", "tomato", "tomatoes", "atom"]
        .map(String::from)
        .into_iter()
        .chain((0..20).map(|n| format!("many{n}")))
        .collect();
    stoa.profile("a")
        .stored("chat", &said.iter().map(String::as_str).collect::<Vec<_>>());

    for (query, hits) in [
        ("tom", 3),
        ("tomato", 2),
        ("many", 20),
        ("many1", 11),
        ("mato", 2),
        ("zebra", 0),
    ] {
        assert_eq!(stoa.profile("a").found(query).await.len(), hits, "{query}");
    }
}

#[tokio::test]
async fn hits_name_their_place_and_obey_each_filter() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let b = stoa.profile("b");
    let chat = a.stored("same", &["where is the Otter?", "the otter is here"]);
    b.stored("same", &["nothing", "an otter in b"]);
    b.database()
        .execute_batch(
            "UPDATE sessions SET source = 'cron', title = 'Otter census'; \
            UPDATE messages SET timestamp = 5",
        )
        .unwrap();
    let snippets = async |mut request: Value| {
        request["query"] = json!("otter");
        request
            .as_object_mut()
            .unwrap()
            .entry("profiles")
            .or_insert(json!(["a", "b"]));
        each(&stoa.call("search", request).await["hits"], "snippet")
    };

    assert_eq!(
        snippets(json!({})).await,
        [
            "Otter census",
            "the otter is here",
            "where is the Otter?",
            "an otter in b"
        ]
    );
    assert_eq!(
        snippets(json!({"profiles": ["b"]})).await,
        ["Otter census", "an otter in b"]
    );
    assert_eq!(
        snippets(json!({"source": "cron"})).await,
        ["Otter census", "an otter in b"]
    );
    assert_eq!(
        snippets(json!({"role": "user"})).await,
        ["where is the Otter?"]
    );
    assert_eq!(snippets(json!({"until": 10})).await, ["an otter in b"]);
    assert_eq!(
        snippets(json!({"since": 10, "role": "assistant"})).await,
        ["the otter is here"]
    );
    let hit = &stoa
        .call(
            "search",
            json!({"profiles": ["a"], "query": "here otter", "role": "assistant"}),
        )
        .await["hits"][0];
    assert_eq!(
        (&hit["message"], &hit["marks"]),
        (
            &json!(chat.id_of("the otter is here").await),
            &json!([[4, 9], [13, 17]])
        )
    );
    stoa.try_call(
        "search",
        json!({"profiles": ["a", "nobody"], "query": "otter"}),
    )
    .await
    .unwrap_err()
    .is(404, "nobody");
}

#[tokio::test]
async fn what_hermes_leaves_out_of_its_indexes_is_found() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    a.stored("said", &["a needle in plain sight"]);
    a.hermes(
        "for id, source, role, text in [\n\
             ('long', 'cli', 'tool', 'hay ' * 3000 + 'needle'),\n\
             ('tool', 'cli', 'tool', 'see 東京タワー and /etc/haystack.conf'),\n\
             ('job', 'cron', 'assistant', 'about 東京タワー'),\n\
             ('helper', 'subagent', 'assistant', 'also 東京タワー'),\n\
             ('chat', 'cli', 'user', 'to 東京タワー')]:\n \
             db.create_session(id, source=source)\n \
             db.append_message(id, role, text)",
    );

    assert_eq!(a.found("needle").await, ["long", "said"]);
    assert_eq!(a.found("京タワ").await, ["chat", "helper", "job", "tool"]);
    assert_eq!(a.found("ystack.co").await, ["tool"]);
}

/// What was said in each message that a query finds, newest first.
async fn said_with(stoa: &Stoa, query: &str) -> Vec<String> {
    let request = json!({"profiles": ["a"], "query": query});
    each(&stoa.call("search", request).await["hits"], "snippet")
}

#[tokio::test]
async fn accents_are_ignored_both_ways_with_and_without_the_indexes() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let pairs = [
        ["cafe", "Café"],
        ["resume", "re\u{301}sume\u{301}"],
        ["tieng viet", "Tiếng Việt"],
        ["lodz", "Łódź"],
        ["οδος", "ΟΔΌΣ"],
        ["елка", "ёлка"],
        ["l'ete.txt", "l'été.txt"],
    ];
    a.stored("chat", pairs.as_flattened());

    for dropped in [
        "",
        "DROP TABLE messages_fts_trigram; DROP TABLE messages_fts",
    ] {
        a.database().execute_batch(dropped).unwrap();
        for [plain, accented] in pairs {
            for query in [plain, accented] {
                let found = said_with(&stoa, query).await;
                assert_eq!(found, [accented, plain], "{query} {dropped}");
            }
        }
    }
}

#[tokio::test]
async fn a_title_is_found_without_its_accents_and_marked_with_them() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    a.stored("chat", &["hello"]);
    let retitle = "UPDATE sessions SET title = 'Déjà vu, crème brûlée'";
    a.database().execute_batch(retitle).unwrap();

    let request = json!({"profiles": ["a"], "query": "\"creme brulee\""});
    let found = stoa.call("search", request).await;

    assert_eq!(found["hits"][0]["marks"], json!([[11, 26]]));
}

#[tokio::test]
async fn a_phrase_in_quotes_is_found_only_in_its_order() {
    let stoa = Stoa::start().await;
    let said = [
        "the Red\nfox ran",
        "a fox, red",
        "red and fox",
        "một con cáo đỏ",
    ];
    stoa.profile("a").stored("chat", &said);

    for query in ["\"red fox\"", "“red fox”", "ran \"RED  FO\""] {
        assert_eq!(
            said_with(&stoa, query).await,
            ["the Red fox ran"],
            "{query}"
        );
    }
    assert_eq!(said_with(&stoa, "red fox").await.len(), 3);
    assert_eq!(said_with(&stoa, "\"mot con cao\"").await, [said[3]]);
    assert!(said_with(&stoa, "\"fox red\"").await.is_empty());
}

#[tokio::test]
async fn a_word_inside_cjk_text_is_found_whatever_else_matches() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let first = [
        "部署nginx反向代理",
        "nginx and AI alone",
        "使用AI工具",
        "said again",
    ];
    a.stored("first", &first);

    assert_eq!(said_with(&stoa, "nginx").await, [first[1], first[0]]);
    assert_eq!(said_with(&stoa, "ai").await, [first[2], first[1]]);
    assert_eq!(said_with(&stoa, "ngi 反向").await, [first[0]]);
    assert_eq!(said_with(&stoa, "ai 工具").await, [first[2]]);

    a.stored("later", &["これはNginxです"]);

    assert_eq!(a.found("nginx").await, ["later", "first", "first"]);
    let request = json!({"profiles": ["a"], "query": "nginx", "limit": 1});
    let newest = stoa.call("search", request).await;
    assert_eq!(each(&newest["hits"], "conversation"), ["later"]);
}
