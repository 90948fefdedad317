//! The demo's files: a home and a workspace for each profile, and a small project.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
    process::Command,
};

use stoa_hermes::Logged;
use stoa_script::{Script, home};

const PROJECT_FILES: [(&str, &str); 2] = [
    ("scale.sh", include_str!("recipes/scale.sh")),
    ("test.sh", include_str!("recipes/test.sh")),
];
/// What makes the project a repository. Its own settings keep the user's name, signing key and
/// hooks out of the commits that are made in the demo.
const GIT_COMMANDS: [&[&str]; 7] = [
    &["init", "--initial-branch=main"],
    &["config", "user.name", "Stoa demo"],
    &["config", "user.email", "demo@example.com"],
    &["config", "commit.gpgsign", "false"],
    &["config", "core.hooksPath", ".git/hooks"],
    &["add", "."],
    &["commit", "--message=Scale a recipe"],
];

/// A profile of the demo. Its paths are relative to the temporary folder.
struct DemoProfile {
    name: &'static str,
    home: &'static str,
    workspace: &'static str,
    memory: &'static str,
}

const PROFILES: [DemoProfile; 2] = [
    DemoProfile {
        name: "default",
        home: "hermes",
        workspace: "personal",
        memory: "Prefers metric units.\n§\nCooks for two, and one of them is vegetarian.",
    },
    DemoProfile {
        name: "work",
        home: "hermes/profiles/work",
        workspace: "projects",
        memory: "Releases go out on Tuesdays.\n§\nThe main branch must stay green.",
    },
];

/// Writes each profile's home and workspace.
pub fn create(folder: &Path, script: &Script) -> io::Result<()> {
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
    create_project(&project(folder))
}

/// The names of the profiles in which a gateway has been started.
pub fn with_gateways(folder: &Path) -> impl Iterator<Item = &'static str> {
    PROFILES
        .into_iter()
        .filter(|profile| folder.join(profile.home).join("gateway.pid").exists())
        .map(|profile| profile.name)
}

/// The project's directory, in the workspace of the default profile.
pub fn project(folder: &Path) -> PathBuf {
    folder.join("personal/recipes")
}

fn create_project(project: &Path) -> io::Result<()> {
    fs::create_dir_all(project)?;
    for (name, content) in PROJECT_FILES {
        fs::write(project.join(name), content)?;
    }
    commit(project).or_log("the demo's project is not in git");
    Ok(())
}

fn commit(project: &Path) -> io::Result<()> {
    for arguments in GIT_COMMANDS {
        let output = Command::new("git")
            .args(arguments)
            .current_dir(project)
            .env_clear()
            .env("PATH", env::var_os("PATH").unwrap_or_default())
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .output()?;
        if !output.status.success() {
            return Err(io::Error::other(String::from_utf8_lossy(&output.stderr)));
        }
    }
    Ok(())
}
