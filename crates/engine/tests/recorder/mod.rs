//! Plays the scenes against a real Hermes, and writes its recording. `scripts/record-frames` runs it.

mod tap;

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
    sync::Arc,
};

use stoa_hermes::{Root, Runtime, install::Finder};
use stoa_script::Script;

use self::tap::Tap;
use crate::harness::{Chat, Stoa, furnish, recording::Recording, scene_of};

/// The prompt of each scene. The pauses keep a row from being seen ahead of an earlier frame.
const PROMPTS: [&str; 7] = [
    "reply [[sleep 300]][[pace 50]][[think Let me see.]][[say Hello there.]][[sleep 300]]",
    r#"tool [[sleep 300]][[say Looking.]][[sleep 300]]
       [[tool terminal {"command": "sleep 0.3; echo found"}]][[sleep 300]][[say Found it.]][[sleep 300]]"#,
    "failure [[fail 402 The credit has run out]]",
    "stopped [[sleep 300]][[say Once upon]][[sleep 600000]]",
    r#"approval [[tool terminal {"command": "rm -rf sub"}]][[sleep 300]][[say Removed.]][[sleep 300]]"#,
    r#"steer [[tool terminal {"command": "until [ -e go ]; do sleep 0.05; done"}]]
       [[sleep 300]][[say Steered.]][[sleep 300]]"#,
    "overflow [[overflow]]",
];
/// Names the temporary folder, in the process that does the recording.
const FOLDER: &str = "STOA_RECORDING_FOLDER";

#[test]
#[ignore = "it needs a real Hermes, and rewrites a recording: run scripts/record-frames"]
fn record() {
    let series = env::var("STOA_TEST_HERMES").expect("scripts/record-frames names the series");
    match env::var_os(FOLDER) {
        Some(folder) => record_in(Path::new(&folder), &series),
        None => run_again_in_clean_environment(&series),
    }
}

/// A worker inherits `PATH`, `HOME` and more from its process, and must get none of the user's.
fn run_again_in_clean_environment(series: &str) {
    let installs = env::var("STOA_TEST_INSTALLS").expect("scripts/record-frames installs Hermes");
    let temporary = tempfile::tempdir().unwrap();
    let folder = temporary.path().canonicalize().unwrap();
    fs::create_dir(folder.join("user")).unwrap();
    let commands = format!("{installs}/hermes-{series}/user/.local/bin");
    let status = Command::new(env::current_exe().unwrap())
        .args(["--ignored", "--exact", "recorder::record"])
        .env_clear()
        .env(FOLDER, &folder)
        .env("STOA_TEST_HERMES", series)
        .env("PATH", format!("{commands}:/usr/local/bin:/usr/bin:/bin"))
        .env("HOME", folder.join("user"))
        .env("LANG", "C.UTF-8")
        .env("HERMES_DISABLE_LAZY_INSTALLS", "1")
        .env("AWS_EC2_METADATA_DISABLED", "true")
        .status();
    assert!(status.unwrap().success());
    let text = fs::read_to_string(Recording::path(series)).unwrap();
    for path in [PathBuf::from(installs), folder] {
        let path = path.to_str().unwrap();
        assert!(!text.contains(path), "the recording names {path}");
    }
}

fn record_in(folder: &Path, series: &str) {
    let model_runtime = tokio::runtime::Runtime::new().unwrap();
    let model = model_runtime.block_on(Script::start()).unwrap();
    furnish(folder, model.base_url());
    let finder = Finder {
        python: None,
        root: Root::new(folder.join("hermes")),
        install_dir: folder.join("no-install"),
    };
    let hermes = Runtime::new(finder, &folder.join("data"), Vec::new()).unwrap();
    let tap = Tap::new(hermes, folder, model.base_url());
    let stoa = Arc::new(Stoa::start(folder, Arc::new(tap.clone())));
    for prompt in PROMPTS {
        // A prompt is also its message's key, which is one line.
        let prompt = prompt.lines().map(str::trim).collect::<String>();
        let chat = Chat::create(stoa.clone(), folder);
        tap.begin_scene(chat.id.as_str());
        chat.play(&prompt);
        println!("{:?}", chat.lines());
        tap.end_scene(scene_of(&prompt), &prompt);
    }
    stoa.wait(stoa.engine.shut_down());
    fs::write(Recording::path(series), tap.finish().to_text()).unwrap();
}
