//! `stoa demo`: the real agent and a scripted model, in a home that is thrown away at the end.

pub mod model;
mod scenes;

use std::{fs, io, path::Path};

use futures::stream;
use serde::Deserialize;
use serde_json::{Value, json};
use stoa_engine::{Chat, Engine, Manage, Settings};
use stoa_hermes::Root;
use stoa_model::{ProfileName, Result, Submission};
use stoa_script::{Script, home};

use crate::{errors, options::Options, serve};

pub async fn run(options: &Options) -> Result<()> {
    let failed = errors::demo_setup_failed;
    let folder = tempfile::Builder::new()
        .prefix("stoa-demo-")
        .tempdir()
        .map_err(failed)?;
    let script = Script::with_scenes(scenes::all()).await.map_err(failed)?;
    create_profiles(folder.path(), &script).map_err(failed)?;
    let engine = Engine::open(Settings {
        root: Root::new(folder.path().join("hermes")),
        data_dir: folder.path().join("data"),
        demo: true,
        telegram: Default::default(),
        ..options.settings()?
    })?;
    let listener = serve::listen(options).await?;
    engine.start().await?;
    add_history(&engine).await?;
    println!(
        "This is a demo. The agent is real, the model is scripted, and all of it is deleted \
         when Stoa stops."
    );
    serve::until_stopped(engine, listener, options).await
}

/// A profile of the demo. Its paths are relative to the temporary folder.
struct DemoProfile {
    home: &'static str,
    workspace: &'static str,
    memory: &'static str,
}

const PROFILES: [DemoProfile; 2] = [
    DemoProfile {
        home: "hermes",
        workspace: "personal",
        memory: "Prefers metric units.\n§\nCooks for two, and one of them is vegetarian.",
    },
    DemoProfile {
        home: "hermes/profiles/work",
        workspace: "projects",
        memory: "Releases go out on Tuesdays.\n§\nThe main branch must stay green.",
    },
];

/// Writes each profile's home and workspace.
fn create_profiles(folder: &Path, script: &Script) -> io::Result<()> {
    for profile in PROFILES {
        let home = folder.join(profile.home);
        let workspace = folder.join(profile.workspace);
        fs::create_dir_all(workspace.join("build"))?;
        fs::write(
            workspace.join("build/old.log"),
            "Left by an earlier build.\n",
        )?;
        fs::write(
            workspace.join("notes.md"),
            "# Notes\n\n- Water the tomatoes\n- Renew the domain\n",
        )?;
        let mut config = home::config(script.base_url(), "no-real-key", &workspace);
        config["skills"]["write_approval"] = true.into();
        config["approvals"]["timeout"] = 300.into();
        home::furnish(&home, &config)?;
        fs::write(home.join("memories/MEMORY.md"), profile.memory)?;
    }
    Ok(())
}

/// An entry of `history.json`.
#[derive(Deserialize)]
struct PastConversation {
    profile: ProfileName,
    source: String,
    title: String,
    hours_ago: f64,
    /// The messages: the user's and the agent's in turn.
    said: Vec<String>,
}

impl PastConversation {
    /// The conversation as a session that Hermes has exported.
    fn to_session(&self, id: &str) -> Value {
        let started_at = stoa_hermes::now() - self.hours_ago * 3600.0;
        let mut messages = Vec::new();
        for (index, text) in self.said.iter().enumerate() {
            let role = if index % 2 == 0 { "user" } else { "assistant" };
            let timestamp = started_at + index as f64 * 20.0;
            messages.push(json!({"role": role, "content": text, "timestamp": timestamp}));
        }
        json!({
            "id": id,
            "source": self.source,
            "title": self.title,
            "started_at": started_at,
            "messages": messages,
        })
    }
}

/// Imports the past conversations, and starts a turn that stages a skill for approval.
async fn add_history(engine: &Engine) -> Result<()> {
    let caller = engine.local_caller();
    let history: Vec<PastConversation> =
        serde_json::from_str(include_str!("history.json")).expect("history.json is valid");
    for (index, past) in history.iter().enumerate() {
        let session = past.to_session(&format!("demo_{index}"));
        let scope = caller.scope::<Manage>(&past.profile).await?;
        let content = stream::iter([Ok(session.to_string().into())]);
        stoa_engine::transfer::import(&scope, content).await?;
    }
    let staging = Submission {
        text: scenes::STAGES_A_SKILL.to_owned(),
        key: "demo".to_owned(),
        ..Submission::default()
    };
    let scope = caller.scope::<Chat>(&"work".parse()?).await?;
    stoa_engine::submit(&scope, staging).await?;
    Ok(())
}
