//! Runs the scripted model by itself, for the browser tests and the benchmark.
//!
//! Each argument is a profile's home, which is set up to use it, with a workspace of its own outside the root.
//! The model's base URL is printed when they are ready.

use std::{fs, path::Path};

use stoa_script::{Script, home};

#[tokio::main]
async fn main() -> std::io::Result<()> {
    let script = Script::start().await?;
    for profile in std::env::args().skip(1) {
        let workspace = format!("{profile}-workspace").replace("/profiles/", "-");
        fs::create_dir_all(&workspace)?;
        home::furnish(Path::new(&profile), &home::config(script.base_url(), "scripted-key", Path::new(&workspace)))?;
    }
    println!("{}", script.base_url());
    tokio::signal::ctrl_c().await
}
