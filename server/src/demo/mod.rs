//! `stoa demo`: the real agent and a scripted model, in a home that is thrown away at the end.

pub mod model;
mod scenes;

use std::{fs, io, path::Path};

use serde_json::{Value, json};
use stoa_engine::{Engine, Settings};
use stoa_hermes::Root;
use stoa_model::{Access, Error, Result, Submission};
use stoa_script::{Script, home};

use crate::{options::Options, serve};

pub async fn run(options: &Options) -> Result<()> {
    let failed = |error| {
        Error::unavailable(format!(
            "Cannot set the demo up: {error}. Check the temporary directory."
        ))
    };
    let folder = tempfile::Builder::new()
        .prefix("stoa-demo-")
        .tempdir()
        .map_err(failed)?;
    let script = Script::with_scenes(scenes::all()).await.map_err(failed)?;
    furnish(folder.path(), &script).map_err(failed)?;
    let (root, data_dir) = (
        Root::new(folder.path().join("hermes")),
        folder.path().join("data"),
    );
    let engine = Engine::open(Settings {
        root,
        data_dir,
        demo: true,
        telegram: Default::default(),
        ..options.settings()?
    })?;
    let listener = serve::listen(options).await?;
    engine.start().await?;
    add_history(&engine).await?;
    println!(
        "This is a demo. The agent is real, the model is scripted, and all of it is deleted when Stoa stops."
    );
    serve::until_stopped(engine, listener, options).await
}

fn furnish(folder: &Path, script: &Script) -> io::Result<()> {
    for (home, workspace, memory) in [
        (
            "hermes",
            "personal",
            "Prefers metric units.\n§\nCooks for two, and one of them is vegetarian.",
        ),
        (
            "hermes/profiles/work",
            "projects",
            "Releases go out on Tuesdays.\n§\nThe main branch must stay green.",
        ),
    ] {
        let (home, workspace) = (folder.join(home), folder.join(workspace));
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
        fs::write(home.join("memories/MEMORY.md"), memory)?;
    }
    Ok(())
}

async fn add_history(engine: &Engine) -> Result<()> {
    let history: Vec<Value> =
        serde_json::from_str(include_str!("history.json")).expect("history.json is a list");
    for (index, past) in history.iter().enumerate() {
        let started_at =
            stoa_hermes::now() - past["hours_ago"].as_f64().unwrap_or_default() * 3600.0;
        let message = |(index, text): (usize, &Value)| {
            let role = if index % 2 == 0 { "user" } else { "assistant" };
            json!({"role": role, "content": text, "timestamp": started_at + index as f64 * 20.0})
        };
        let messages: Vec<_> = past["said"]
            .as_array()
            .into_iter()
            .flatten()
            .enumerate()
            .map(message)
            .collect();
        let session = json!({
            "id": format!("demo_{index}"), "source": past["source"], "title": past["title"],
            "started_at": started_at, "messages": messages,
        });
        let profile = past["profile"].as_str().unwrap_or_default().parse()?;
        engine
            .local_caller()
            .scope(&profile, Access::Manage)
            .await?
            .import(session.to_string())
            .await?;
    }
    let staging = Submission {
        text: scenes::STAGES_A_SKILL.to_owned(),
        key: "demo".to_owned(),
        ..Submission::default()
    };
    engine
        .local_caller()
        .scope(&"work".parse()?, Access::Chat)
        .await?
        .submit(staging)
        .await
        .map(drop)
}
