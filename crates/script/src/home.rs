//! A Hermes home whose model is the script, and which contacts nothing else.

use std::{fs, io, path::Path, time::SystemTime};

use serde_json::{Value, json};

/// The settings of such a home. JSON is YAML, so they can be changed as a value and written as
/// `config.yaml`.
pub fn config(base_url: &str, key: &str, workspace: &Path) -> Value {
    json!({
        "model": {
            "default": "scripted",
            "provider": "custom",
            "base_url": base_url,
            "api_key": key,
            "context_length": 128_000,
        },
        "terminal": {"cwd": workspace},
        "agent": {
            "api_max_retries": 1,
            "auto_recovery_cycles": 0,
            "environment_probe": false,
            // Hermes 0.21 starts Node.js a dozen times to see whether it has one.
            "disabled_toolsets": ["browser"],
        },
        "security": {"tirith_enabled": false, "allow_lazy_installs": false},
        "model_catalog": {"enabled": false},
        "lsp": {"enabled": false},
        "approvals": {"mode": "manual"},
        "memory": {"nudge_interval": 0},
        "skills": {"creation_nudge_interval": 0},
        // Otherwise Hermes adds this at the first turn, and writes the file back as YAML.
        "onboarding": {"seen": {"profile_build_offered": true}},
    })
}

/// Writes the settings, and the fresh caches without which Hermes looks for updates and model
/// lists.
pub fn furnish(home: &Path, config: &Value) -> io::Result<()> {
    let now = SystemTime::UNIX_EPOCH
        .elapsed()
        .unwrap_or_default()
        .as_secs();
    fs::create_dir_all(home.join("cache"))?;
    fs::create_dir_all(home.join("memories"))?;
    let write = |name: &str, content: &Value| fs::write(home.join(name), format!("{content:#}\n"));
    write("config.yaml", config)?;
    let update_check = json!({"ts": now, "behind": 0, "rev": null, "ver": "0.19.0"});
    write(".update_check", &update_check)?;
    let models = json!({"scripted": {"models": {}}});
    write("models_dev_cache.json", &models)?;
    let metadata = json!({"scripted": {"context_length": 128_000}});
    write("cache/openrouter_model_metadata.json", &metadata)?;
    fs::write(
        home.join(".env"),
        "HERMES_DISABLE_LAZY_INSTALLS=1\nAWS_EC2_METADATA_DISABLED=true\n",
    )
}
