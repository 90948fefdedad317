//! Builds the WebAssembly and the style sheet, so that `cargo build` alone gives a whole binary.

use std::{
    env,
    error::Error,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use sha2::{Digest, Sha256};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const WASM_TARGET: &str = "wasm32-unknown-unknown";

fn main() -> Result<()> {
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("..");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for source in ["app", "frontend", "crates/model", "style", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={}", root.join(source).display());
    }
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(build_frontend(&root, &out)?).web(true)?.remove_name_section(true).generate(&out)?;

    let wasm = embed(&out, "wasm", &fs::read(out.join("frontend_bg.wasm"))?)?;
    let glue = fs::read_to_string(out.join("frontend.js"))?;
    let start = format!("__wbg_init({{ module_or_path: new URL('{wasm}', import.meta.url) }});");
    embed(&out, "js", format!("{glue}\n{start}\n").as_bytes())?;
    embed(&out, "css", style_sheet(&root.join("style"))?.as_bytes())?;
    Ok(())
}

fn is_release() -> bool {
    env::var("PROFILE").is_ok_and(|profile| profile == "release")
}

fn build_frontend(root: &Path, out: &Path) -> Result<PathBuf> {
    let libraries =
        Command::new(env::var("RUSTC")?).args(["--print", "target-libdir", "--target", WASM_TARGET]).output()?;
    if !Path::new(String::from_utf8(libraries.stdout)?.trim()).exists() {
        println!("cargo::error=Stoa's pages need Rust's WebAssembly target. Run `rustup target add {WASM_TARGET}`.");
        std::process::exit(1);
    }
    // The outer build holds the lock of its own directory. This one is beside it, and shared by check and build.
    let target_dir = out.ancestors().nth(4).ok_or("OUT_DIR is not inside a target directory")?.join("frontend");
    let profile = if is_release() { "wasm" } else { "wasm-dev" };
    // Both sides must agree on this, or the browser expects other markers than the server wrote.
    let flags = if env::var_os("CARGO_CFG_ERASE_COMPONENTS").is_some() { "--cfg\x1ferase_components" } else { "" };
    let status = Command::new(env::var("CARGO")?)
        .args(["build", "--locked", "-p", "frontend", "--profile", profile, "--target", WASM_TARGET, "--target-dir"])
        .arg(&target_dir)
        .current_dir(root)
        .env("CARGO_ENCODED_RUSTFLAGS", flags)
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()?;
    if !status.success() {
        return Err("the WebAssembly build failed".into());
    }
    Ok(target_dir.join(WASM_TARGET).join(profile).join("frontend.wasm"))
}

/// The shared sheets first, so that a feature's sheet can refine them.
fn style_sheet(folder: &Path) -> Result<String> {
    let mut sheets = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    sheets.sort_by_key(|sheet| (!["base.css", "controls.css"].iter().any(|name| sheet.ends_with(name)), sheet.clone()));
    sheets.iter().map(|sheet| Ok(fs::read_to_string(sheet)?)).collect()
}

/// Writes an asset for `include_bytes!`, plain and compressed, and returns the name that it is served under.
fn embed(out: &Path, extension: &str, bytes: &[u8]) -> Result<String> {
    let hash: String = Sha256::digest(bytes)[..8].iter().map(|byte| format!("{byte:02x}")).collect();
    let name = format!("stoa-{hash}.{extension}");
    let mut compressed = Vec::new();
    if is_release() {
        let best = brotli::enc::BrotliEncoderParams { quality: 11, ..Default::default() };
        brotli::BrotliCompress(&mut &*bytes, &mut compressed, &best)?;
    }
    fs::write(out.join(format!("asset.{extension}")), bytes)?;
    fs::write(out.join(format!("asset.{extension}.br")), compressed)?;
    println!("cargo::rustc-env=STOA_ASSET_{extension}={name}");
    Ok(name)
}
