//! `stoa scripted-model`: the demo's model by itself, for the browser tests, the benchmark and work on Stoa.

use std::{fs, io, path::Path};

use stoa_model::{Error, Result};
use stoa_script::{Script, home};

/// Gives each home a workspace outside the root, and prints the model's base URL when they are ready.
pub async fn run(homes: &[String]) -> Result<()> {
    if let Some(used) = homes
        .iter()
        .find(|home| Path::new(home).join("config.yaml").exists())
    {
        return Err(Error::conflict(format!(
            "{used} has settings, which this would replace. Name a new folder."
        )));
    }
    let failed =
        |error: io::Error| Error::unavailable(format!("The scripted model cannot run: {error}."));
    let script = Script::start().await.map_err(failed)?;
    for profile in homes {
        let workspace =
            std::path::absolute(format!("{profile}-workspace").replace("/profiles/", "-"))
                .map_err(failed)?;
        let config = home::config(script.base_url(), "scripted-key", &workspace);
        fs::create_dir_all(&workspace)
            .and_then(|()| home::furnish(Path::new(profile), &config))
            .map_err(failed)?;
    }
    println!("{}", script.base_url());
    tokio::signal::ctrl_c().await.map_err(failed)
}
