//! Settings and jobs are read without a new Python, and are never older than their files.

use std::fs;

use crate::harness::*;

/// The ids of the processes that read this Stoa's homes.
fn readers(stoa: &Stoa) -> Vec<i32> {
    let is_reader = |pid: &i32| {
        let read = |file: &str| fs::read(format!("/proc/{pid}/{file}")).unwrap_or_default();
        holds(&read("cmdline"), "stoa_reader")
            && holds(&read("environ"), &stoa.path("hermes").display().to_string())
    };
    let entries = fs::read_dir("/proc").unwrap();
    entries
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
        .filter(is_reader)
        .collect()
}

#[tokio::test]
async fn a_read_needs_no_python_until_a_file_changes_and_then_shows_that_change_at_once() {
    let stoa = Stoa::start().await;
    let (a, b) = (stoa.profile("a"), stoa.profile("b"));
    let timeout = async |profile: Profile<'_>| {
        profile.call("read_settings", json!({})).await["forms"]["values"]["approvals.timeout"]
            .take()
    };
    let jobs = async || a.call("list_jobs", json!({})).await["jobs"].take();
    a.configure(json!({"approvals": {"timeout": 11}}));
    b.configure(json!({"approvals": {"timeout": 22}}));
    a.call(
        "save_job",
        json!({"job": {"name": "first", "prompt": "x", "schedule": "0 8 * * *"}}),
    )
    .await;
    assert_eq!((timeout(a).await, timeout(b).await), (json!(11), json!(22)));
    assert_eq!(each(&jobs().await, "name"), ["first"]);

    for pid in readers(&stoa) {
        signal(pid, rustix::process::Signal::KILL);
    }
    until(async || readers(&stoa), Vec::is_empty).await;
    assert_eq!(
        (timeout(a).await, each(&jobs().await, "name")),
        (json!(11), vec!["first".to_owned()])
    );
    assert!(readers(&stoa).is_empty());

    for seconds in 12..16 {
        a.configure(json!({"approvals": {"timeout": seconds}}));
        assert_eq!(
            (timeout(a).await, timeout(b).await),
            (json!(seconds), json!(22))
        );
    }
    assert_eq!(readers(&stoa).len(), 1);
    a.write(
        "cron/jobs.json",
        &a.read("cron/jobs.json").replace("first", "other"),
    );
    a.configure(json!({"timezone": "Asia/Tokyo"}));
    let job = jobs().await[0].take();
    assert_eq!(
        (text(&job["name"]), text(&job["timing"]["zone"])),
        ("other".into(), "Asia/Tokyo".into())
    );
    stoa.stop();
    until(async || readers(&stoa), Vec::is_empty).await;
}

#[tokio::test]
async fn the_list_of_skills_is_kept_and_still_shows_every_kind_of_change_at_once() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let write = |path: &str, about: &str| {
        let text = format!("---\ndescription: {about}\n---\n\nText.\n");
        a.write(&format!("skills/{path}/SKILL.md"), &text);
    };
    let listed = async || a.call("list_skills", json!({})).await;
    // Reads until the answer is one that needs no Python.
    let kept = async || {
        let read_alone = async || {
            for pid in readers(&stoa) {
                signal(pid, rustix::process::Signal::KILL);
            }
            until(async || readers(&stoa), Vec::is_empty).await;
            listed().await;
            readers(&stoa)
        };
        until(read_alone, Vec::is_empty).await;
    };
    write("food/tea", "green");
    fs::create_dir_all(a.home().join("skills/empty/so/far")).unwrap();

    kept().await;
    write("food/tea", "black");
    assert_eq!(each(&listed().await, "description"), ["black"]);
    kept().await;
    write("empty/so/far", "new");
    assert_eq!(each(&listed().await, "name"), ["far", "tea"]);
    kept().await;
    a.configure(json!({"skills": {"disabled": ["tea"]}}));
    assert_eq!(listed().await[1]["enabled"], false);
    fs::remove_dir_all(a.home().join("skills/food/tea")).unwrap();
    assert_eq!(each(&listed().await, "name"), ["far"]);
}
