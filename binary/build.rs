//! Makes every way of building give the same program.
//!
//! Leptos erases its view types only under `--cfg erase_components`, which a manifest cannot set. A
//! checkout gets it from `.cargo/config.toml`, but `cargo install --git` ignores that file, and
//! `RUSTFLAGS` overrides it. In those cases the manifest leaves the server out, and this script
//! builds it with the flag for the binary to link.

use std::{env, error::Error, path::PathBuf, process::Command};

fn main() -> Result<(), Box<dyn Error>> {
    if env::var_os("CARGO_CFG_ERASE_COMPONENTS").is_some() {
        println!("cargo::rerun-if-changed=build.rs");
        return Ok(());
    }
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("..");
    for source in [
        "app",
        "crates",
        "frontend",
        "server",
        "Cargo.toml",
        "Cargo.lock",
    ] {
        println!("cargo::rerun-if-changed={}", root.join(source).display());
    }
    let target = env::var("TARGET")?;
    let profile = env::var("PROFILE")?;
    // A debug server reads the style sheets at each request.
    if profile == "release" {
        println!("cargo::rerun-if-changed={}", root.join("style").display());
    }
    let out = PathBuf::from(env::var("OUT_DIR")?);
    // The outer build holds the lock of its own directory.
    let target_dir = out
        .ancestors()
        .nth(4)
        .ok_or("OUT_DIR is not inside a target directory")?
        .join("server");
    let users_flags = env::var("CARGO_ENCODED_RUSTFLAGS")?;
    let flags = format!("{users_flags}\x1f--cfg\x1ferase_components");

    let mut cargo = Command::new(env::var("CARGO")?);
    cargo
        .args([
            "build",
            "--locked",
            "-p",
            "stoa-server",
            "--target",
            &target,
            "--target-dir",
        ])
        .arg(&target_dir)
        .current_dir(root)
        // A build directory from the user's settings would be the outer build's too.
        .env("CARGO_BUILD_BUILD_DIR", &target_dir)
        .env("CARGO_ENCODED_RUSTFLAGS", flags.trim_start_matches('\x1f'))
        .env_remove("RUSTC_WORKSPACE_WRAPPER");
    if profile == "release" {
        cargo.arg("--release");
    }
    if !cargo.status()?.success() {
        return Err("the server's build failed".into());
    }

    let built = target_dir.join(&target).join(&profile);
    let macros = target_dir.join(&profile);
    println!("cargo::rustc-link-search=crate={}", built.display());
    for folder in [built, macros] {
        println!(
            "cargo::rustc-link-search=dependency={}",
            folder.join("deps").display()
        );
    }
    Ok(())
}
