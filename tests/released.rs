//! A data directory that a released Stoa wrote goes on with this one.
//!
//! `fixtures/f1c703a/make.py` made the fixture. A failure here is mended in Stoa, and never by
//! making the fixture again.

use std::{
    fs,
    path::{Path, PathBuf},
};

use crate::harness::*;

fn fixture(name: &str) -> PathBuf {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures/f1c703a");
    Path::new(folder).join(name)
}

/// A file of the fixture, with this test's folder and model in place of its placeholders.
fn filled_in(stoa: &Stoa, name: &str) -> String {
    let root = stoa.path("");
    fs::read_to_string(fixture(name))
        .unwrap()
        .replace("@ROOT@", root.to_str().unwrap().trim_end_matches('/'))
        .replace("@MODEL@", stoa.profile("a").script().base_url())
}

/// Puts a copy of the fixture where Stoa and the profile `a` keep their data.
fn restore(stoa: &Stoa) {
    for (path, bytes) in files_under(&fixture("uploads")) {
        let relative = path.strip_prefix(fixture("")).unwrap();
        let copy = stoa.path("data").join(relative);
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::write(copy, bytes).unwrap();
    }
    let dumps = [
        (stoa.database(), "stoa.sql"),
        (stoa.profile("a").database(), "state.sql"),
    ];
    for (database, name) in dumps {
        database.execute_batch("PRAGMA journal_mode = WAL").unwrap();
        database.execute_batch(&filled_in(stoa, name)).unwrap();
    }
    // A sign-in lasts for a month, and the fixture gets older.
    let renew = "UPDATE devices SET expires_at = unixepoch() + 86400";
    stoa.database().execute_batch(renew).unwrap();
}

/// Each place where `now` differs from `then`. An object may have gained fields.
fn differences(place: &str, then: &Value, now: &Value) -> Vec<String> {
    let mut found = Vec::new();
    match (then, now) {
        (Value::Object(then), Value::Object(now)) => {
            for (name, then) in then {
                let place = format!("{place}.{name}");
                match now.get(name) {
                    Some(now) => found.extend(differences(&place, then, now)),
                    None => found.push(format!("{place} was {then}, and is missing")),
                }
            }
        }
        (Value::Array(then), Value::Array(now)) if then.len() == now.len() => {
            for (index, (then, now)) in then.iter().zip(now).enumerate() {
                found.extend(differences(&format!("{place}[{index}]"), then, now));
            }
        }
        _ if then == now || is_same_time(then, now) => {}
        _ => found.push(format!("{place} was {then}, and is {now}")),
    }
    found
}

/// A time may lose its last digit on its way through text.
fn is_same_time(then: &Value, now: &Value) -> bool {
    match (then.as_f64(), now.as_f64()) {
        (Some(then), Some(now)) => (then - now).abs() < 0.001,
        _ => false,
    }
}

#[tokio::test]
async fn what_f1c703a_stored_reads_the_same_and_its_outbox_is_taken_up() {
    let stoa = Stoa::stopped().await;
    restore(&stoa);
    let released: Value = serde_json::from_str(&filled_in(&stoa, "api.json")).unwrap();
    let a = stoa.profile("a");

    stoa.restart();

    let unfinished = a.chat(&text(&released["unfinished"]));
    unfinished.shows("You said: queued").await;
    assert_eq!(unfinished.said().await, ["before", "unfinished", "queued"]);
    let mut messages = unfinished.messages().await;
    messages.retain(|message| message.text.contains("interrupted, because Stoa stopped"));
    assert_eq!(messages.len(), 1, "{messages:#?}");

    let mut changes = Vec::new();
    for call in released["calls"].as_array().unwrap() {
        let function = text(&call["function"]);
        let reply = stoa.call(&function, call["request"].clone()).await;
        changes.extend(differences(&function, &call["reply"], &reply));
    }
    assert!(changes.is_empty(), "{changes:#?}");

    let attachment = &released["calls"][0]["reply"]["messages"][0]["attachments"][0];
    let upload = format!("/p/a/uploads/{}", text(&attachment["id"]));
    let address = reqwest::Url::parse(&stoa.url("")).unwrap();
    let port = address.port().unwrap();
    let member = Member {
        stoa: &stoa,
        cookie: format!("stoa_{port}={}", text(&released["sign_in"])),
    };
    let download = member.get(&upload).await;
    assert_eq!(download.text().await.unwrap(), "Milk and eggs.\n");
    let password = "name=sam&password=password-of-sam";
    assert_eq!(stoa.form("/login", password, &[]).await.status(), 303);
    let models = stoa.http.get(stoa.url("/p/a/v1/models"));
    let models = models.bearer_auth(text(&released["api_key"])).send().await;
    assert_eq!(models.unwrap().status(), 200);

    stoa.restart();
    unfinished.idle().await;
    assert_eq!(a.turns().len(), 1);
    assert!(!a.workspace().join("unfinished-begun").exists());
}
