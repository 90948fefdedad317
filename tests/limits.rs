//! Past a limit the refusal is quick and names it, and nothing that was taken is lost.

use stoa_model::Phase;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

use crate::harness::*;

#[tokio::test]
async fn at_the_worker_limit_the_longest_idle_one_is_stopped_or_the_turn_waits() {
    let stoa = Stoa::stopped()
        .await
        .with_env("STOA_MAX_WORKERS", "2")
        .started();
    let [default, a, b] = PROFILES.map(|name| stoa.profile(name));
    let first = default.say("first").await;
    let second = a.say("second").await;

    let third = b.send("[[sleep 600000]]").await;

    assert_eq!(
        [default, a, b].map(|profile| profile.processes().len()),
        [0, 1, 1]
    );
    second.send("[[stream 6000 100]]").await;
    second.shows("w1").await;
    until(async || b.turns().len(), |turns| *turns == 1).await;
    default
        .try_call("submit", json!({"text": "new", "key": "k"}))
        .await
        .unwrap_err()
        .is(429, "--max-workers is 2");
    first.send("waits").await;
    first
        .until(|transcript| transcript.activity.phase == Phase::Waiting)
        .await;
    third.call("stop", json!({})).await;
    assert_eq!(first.lines().await[2..], ["> waits", "You said: waits"]);
    assert!(second.read().await.running && b.processes().is_empty());
}

#[tokio::test]
async fn turns_queues_sockets_sizes_and_nesting_have_limits() {
    let stoa = Stoa::stopped()
        .await
        .with_env("STOA_MAX_TURNS", "2")
        .with_env("STOA_MAX_SOCKETS", "2")
        .started();
    let a = stoa.profile("a");

    let burst = (0..8).map(|_| {
        a.try_call(
            "submit",
            json!({"text": "[[sleep 600000]]", "key": new_key()}),
        )
    });
    let (taken, refused): (Vec<_>, Vec<_>) = futures::future::join_all(burst)
        .await
        .into_iter()
        .partition(Result::is_ok);
    assert_eq!((taken.len(), a.listed().await.len()), (2, 2));
    refused
        .into_iter()
        .for_each(|refused| refused.unwrap_err().is(429, "--max-turns"));

    let chat = a.chat(&a.listed().await[0]);
    for _ in 0..100 {
        chat.send("queued").await;
    }
    chat.try_call("submit", json!({"text": "one more"}))
        .await
        .unwrap_err()
        .is(429, "100 messages are queued");

    let bearer = format!("Bearer {TOKEN}");
    let tabs = [Tab::open(&stoa).await, Tab::open(&stoa).await];
    let refusal = async || {
        Tab::connect(&stoa, &[("authorization", &bearer)])
            .await
            .err()
    };
    assert_eq!(refusal().await, Some(429));
    drop(tabs);
    until(refusal, Option::is_none).await;

    a.try_call("submit", json!({"text": "x".repeat(33 << 20), "key": "k"}))
        .await
        .unwrap_err()
        .is(413, "32 MB");
    a.try_call("submit", json!({"text": "x".repeat(5 << 20), "key": "k"}))
        .await
        .unwrap_err()
        .is(413, "4 MB");
    stoa.post("/p/a/uploads?name=big", vec![0; (50 << 20) + 1])
        .await
        .unwrap_err()
        .is(413, "50 MB");
    let nested = format!(
        r#"{{"profile": "a", "edit": {{"values": [{{"path": ["x"], "value": {}"#,
        "[".repeat(100_000)
    );
    stoa.post("/api/preview_settings", nested)
        .await
        .unwrap_err()
        .is(400, "recursion limit");
    assert_eq!(
        stoa.form("/login", &"x".repeat(20 << 10), &[])
            .await
            .status(),
        413
    );
}

#[tokio::test]
async fn a_client_that_sends_all_before_it_reads_still_gets_the_refusal() {
    let stoa = Stoa::start().await;
    let body = vec![b' '; 80 << 20];
    let host = stoa.url("").replace("http://", "");

    for (path, token, status) in [
        ("/api/submit", TOKEN, 413),
        ("/p/a/uploads?name=big", TOKEN, 413),
        ("/api/submit", "wrong", 401),
    ] {
        let length = body.len();
        let head = format!(
            "POST {path} HTTP/1.1\r\nhost: {host}\r\nauthorization: Bearer {token}\r\n\
             content-length: {length}\r\n\r\n"
        );
        let mut stream = TcpStream::connect(&host).await.unwrap();
        let mut reply = String::new();
        stream.write_all(head.as_bytes()).await.unwrap();
        stream.write_all(&body).await.unwrap();
        stream.read_to_string(&mut reply).await.unwrap();
        assert!(
            reply.starts_with(&format!("HTTP/1.1 {status}")) && reply.contains("connection: close"),
            "{reply}"
        );
    }
}
