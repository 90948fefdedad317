//! `stoa scripted-model`: the demo's model by itself, for the browser tests, the benchmark and work
//! on Stoa.

use std::{fs, path::Path};

use stoa_model::Result;
use stoa_script::{Script, home};

use crate::errors;

/// Gives each home a workspace outside the root, and prints the model's base URL when they are
/// ready.
pub async fn run(homes: &[String]) -> Result<()> {
    for home in homes {
        if Path::new(home).join("config.yaml").exists() {
            return Err(errors::scripted_home_has_settings(home));
        }
    }
    let failed = errors::scripted_model_failed;
    let script = Script::start().await.map_err(failed)?;
    for profile in homes {
        let workspace = format!("{profile}-workspace").replace("/profiles/", "-");
        let workspace = std::path::absolute(workspace).map_err(failed)?;
        let config = home::config(script.base_url(), "scripted-key", &workspace);
        fs::create_dir_all(&workspace).map_err(failed)?;
        home::furnish(Path::new(profile), &config).map_err(failed)?;
    }
    println!("{}", script.base_url());
    tokio::signal::ctrl_c().await.map_err(failed)
}
