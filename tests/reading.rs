//! What a page fetches beside the transcript: the agent's pictures and sounds, and the outline.

use std::{fs, os::unix::fs::symlink};

use crate::harness::*;

#[tokio::test]
async fn media_comes_from_the_profiles_own_folders_and_nowhere_else() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let b = stoa.profile("b");
    let own = [
        a.workspace().join("chart.png"),
        a.home().join("cache/audio/speech.mp3"),
    ];
    let others = [
        b.workspace().join("chart.png"),
        b.home().join("cache/audio/speech.mp3"),
        a.home().join("secret.png"),
    ];
    for file in own.iter().chain(&others) {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, "0123456789").unwrap();
    }
    let links = [
        a.workspace().join("link.png"),
        a.home().join("cache/audio/link.mp3"),
    ];
    links
        .iter()
        .for_each(|link| symlink(a.home().join(".env"), link).unwrap());
    let address = |file: &std::path::PathBuf| format!("/p/a/media?path={}", file.display());

    for file in &own {
        let part = stoa
            .http
            .get(stoa.url(&address(file)))
            .bearer_auth(TOKEN)
            .header("range", "bytes=2-4")
            .send()
            .await
            .unwrap();
        assert_eq!(
            (part.status().as_u16(), part.text().await.unwrap().as_str()),
            (206, "234")
        );
    }
    let unfit = [
        a.workspace().join("note.txt"),
        a.home().join("cache/audio/../../secret.png"),
    ];
    for file in others.iter().chain(&links).chain(&unfit) {
        assert_eq!(stoa.get(&address(file)).await.status(), 404, "{file:?}");
    }
}

#[tokio::test]
async fn the_outline_and_find_reach_past_the_newest_page() {
    let stoa = Stoa::start().await;
    let chat = stoa.profile("a").stored(
        "c",
        &[
            &["The first", "An İstanbul Needle"][..],
            &["more", "yes"].repeat(100),
        ]
        .concat(),
    );
    let found = async |query: &str| {
        each(
            &chat.call("outline", json!({"query": query})).await,
            "words",
        )
    };

    assert_eq!(
        found("").await,
        [&["The first"][..], &["more"; 100]].concat()
    );
    assert_eq!(found("needle").await, ["An İstanbul Needle"]);
}
