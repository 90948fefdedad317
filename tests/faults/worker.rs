use std::{fs, io::Write, os::unix::fs::PermissionsExt};

use rustix::process::Signal;

use super::*;

#[tokio::test]
async fn a_worker_that_is_killed_or_hangs_in_mid_turn_takes_its_commands_with_it() {
    let stoa = Stoa::stopped()
        .await
        .with_env("STOA_WORKER_PATIENCE", "12")
        .started();
    let a = stoa.profile("a");
    let bystander = Bystander::begin(&stoa).await;
    let chat = a.say("hello").await;

    for (fault, file, reason) in [
        (Signal::KILL, "killed", "SIGKILL"),
        (Signal::STOP, "hung", "it did not answer"),
    ] {
        chat.send(&format!(
            "{file} {}",
            run(&format!("echo ran >> {file}; sleep 600"))
        ))
        .await;
        a.until_file(file).await;
        signal(a.worker(), fault);
        assert!(failure(&chat).await.contains(reason));
        until(async || a.processes(), Vec::is_empty).await;
    }

    assert_eq!(chat.say("next").await, "You said: next");
    assert_eq!(chat.said().await, ["hello", "killed", "hung", "next"]);
    assert_eq!(
        ["killed", "hung"].map(|file| fs::read_to_string(a.workspace().join(file)).unwrap()),
        ["ran\n"; 2]
    );
    bystander.was_undisturbed().await;
}

#[tokio::test]
async fn garbage_a_huge_line_and_a_flood_of_errors_are_passed_over_and_an_endless_frame_is_not() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let bystander = Bystander::begin(&stoa).await;
    let chat = a
        .send(&format!(
            "work {}",
            run("touch begun; until [ -e go ]; do sleep 0.1; done")
        ))
        .await;
    a.until_file("begun").await;
    let print = async |stream: u8, bytes: Vec<u8>| {
        let mut pipe = fs::File::options()
            .write(true)
            .open(format!("/proc/{}/fd/{stream}", a.worker()))
            .unwrap();
        tokio::task::spawn_blocking(move || pipe.write_all(&bytes))
            .await
            .unwrap()
    };

    print(
        1,
        b"\xff\xfe\0\n[1]\n{\"jsonrpc\": 2, \"method\": \"event\"}\n{\"jsonrpc\": \"2.0\", \"id\n"
            .to_vec(),
    )
    .await
    .unwrap();
    print(1, vec![b'x'; 50 << 20]).await.unwrap();
    print(2, b"noise, and more of it\n".repeat(200_000))
        .await
        .unwrap();
    fs::write(a.workspace().join("go"), "").unwrap();
    assert_eq!(chat.lines().await, ["> work", "(terminal Done)", "Done."]);

    chat.send("more [[sleep 600000]]").await;
    until(async || a.turns().len(), |turns| *turns == 3).await;
    // A frame of the worker's own can end the line early, so it is written until the worker is gone.
    let endless = [&br#"{"jsonrpc": ""#[..], &vec![b'x'; 50 << 20]].concat();
    until(async || print(1, endless.clone()).await, Result::is_err)
        .await
        .unwrap_err();
    assert!(failure(&chat).await.contains("over 32 MB"));
    assert_eq!(chat.say("next").await, "You said: next");
    bystander.was_undisturbed().await;
}

#[tokio::test]
async fn a_worker_that_crashes_at_every_start_is_backed_off_from_and_its_last_words_are_shown() {
    let stoa = Stoa::stopped().await;
    let crashing = r#"[ -e "$HERMES_HOME/broken" ] && echo >> "$HERMES_HOME/broken" && echo "Bad key marker-of-a-key" >&2 && exit 3"#;
    fs::write(
        stoa.path("python"),
        format!(
            "#!/bin/sh\ncase $2 in *stoa_worker*) {crashing};; esac\nexec {} \"$@\"\n",
            stoa.hermes.python().display()
        ),
    )
    .unwrap();
    fs::set_permissions(stoa.path("python"), fs::Permissions::from_mode(0o755)).unwrap();
    let stoa = stoa.with_env("STOA_HERMES_PYTHON", "./python").started();
    let a = stoa.profile("a");
    let bystander = Bystander::begin(&stoa).await;
    let chat = a.stored("c", &["hello", "hi"]);
    a.write("broken", "");

    for _ in 0..50 {
        a.try_call("warm", json!({}))
            .await
            .unwrap_err()
            .is(503, "(exit status: 3). Its last words:\nBad key (hidden)");
    }

    assert!(
        a.read("broken").len() < 10,
        "{} starts",
        a.read("broken").len()
    );
    chat.send("kept").await;
    assert!(failure(&chat).await.contains("Bad key"));
    fs::remove_file(a.home().join("broken")).unwrap();
    until(
        async || a.try_call("warm", json!({})).await.is_ok(),
        |started| *started,
    )
    .await;
    chat.call("retry", json!({})).await;
    assert_eq!(
        chat.lines().await,
        ["> hello", "hi", "> kept", "You said: kept"]
    );
    bystander.was_undisturbed().await;
}

#[tokio::test]
async fn opening_a_conversation_after_a_crash_does_not_run_its_turn_again() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let chat = a
        .send(&format!("work {}", run("echo ran >> ran; sleep 60")))
        .await;
    until(async || a.workspace().join("ran").exists(), |ran| *ran).await;
    stoa.process(|process| process.kill_workers());
    chat.idle().await;

    chat.call("context", json!({})).await;
    chat.say("next").await;

    assert_eq!(
        (a.turns().len(), chat.said().await),
        (2, vec!["work".to_owned(), "next".to_owned()])
    );
    assert_eq!(
        fs::read_to_string(a.workspace().join("ran")).unwrap(),
        "ran\n"
    );
}
