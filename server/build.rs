//! Builds the WebAssembly and the style sheet, so that `cargo build` alone gives a whole binary.

mod shrink;
#[path = "src/http/style.rs"]
mod style;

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
const CHAT_CONSTANTS: &str = "chat-constants.bin";

/// A file to embed in the binary.
struct Asset {
    name: String,
    bytes: Vec<u8>,
}

fn main() -> Result<()> {
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("..");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    list_locales(&root.join("locales"), &out)?;
    let constants = out.join(CHAT_CONSTANTS);
    println!(
        "cargo::rustc-env=STOA_CHAT_CONSTANTS={}",
        constants.display()
    );
    // Clippy runs no page, and checks `frontend` by itself.
    if cfg!(clippy) {
        println!("cargo::rustc-env=STOA_BUILD=unbuilt");
        fs::write(constants, "")?;
        return Ok(fs::write(out.join("assets.rs"), "&[]")?);
    }
    for source in [
        "app",
        "frontend",
        "crates/i18n/src",
        "crates/model",
        "Cargo.lock",
    ] {
        println!("cargo::rerun-if-changed={}", root.join(source).display());
    }
    let style_folder = root.join("style");
    if is_release() {
        println!("cargo::rerun-if-changed={}", style_folder.display());
    } else {
        // A debug server reads the sheets at each request, so an edit needs no compile.
        println!(
            "cargo::rustc-env=STOA_DEBUG_STYLE_FOLDER={}",
            style_folder.display()
        );
    }
    let wasm = fs::read(build_frontend(&root, &out)?)?;
    let css = compact(&style::join_sheets(&style_folder)?);
    let hash = Sha256::new()
        .chain_update(&wasm)
        .chain_update(&css)
        .finalize();
    let build: String = hash[..8].iter().map(|byte| format!("{byte:02x}")).collect();
    println!("cargo::rustc-env=STOA_BUILD={build}");

    let mut assets = split_and_bind(&wasm, &out, &build)?;
    assets.push(Asset {
        name: format!("{build}.css"),
        bytes: css.into(),
    });
    let entries = assets
        .iter()
        .map(|asset| embed(&out, asset))
        .collect::<Result<String>>()?;
    Ok(fs::write(out.join("assets.rs"), format!("&[{entries}]"))?)
}

/// Writes the Rust that includes each PO file, so that a new language needs no change of code.
fn list_locales(folder: &Path, out: &Path) -> Result<()> {
    println!("cargo::rerun-if-changed={}", folder.display());
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if let Some(tag) = path.file_stem()
            && path.extension().is_some_and(|ending| ending == "po")
        {
            entries.push(format!("({tag:?}, include_str!({path:?})),"));
        }
    }
    entries.sort();
    Ok(fs::write(
        out.join("locales.rs"),
        format!("&[{}]", entries.concat()),
    )?)
}

/// Makes the chat's WebAssembly, the part that the other pages add to it, and the JavaScript that
/// loads each.
fn split_and_bind(wasm: &[u8], out: &Path, build: &str) -> Result<Vec<Asset>> {
    let main = out.join("frontend.wasm");
    let link = format!("./{build}-link.js");
    let script = format!("./{build}.js");
    let mut options = wasm_split_cli_support::Options::new(wasm);
    options.output_dir = out;
    options.main_out_path = &main;
    options.link_name = &link;
    options.main_module = &script;
    wasm_split_cli_support::transform(options)?;
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    let mut bound = bindgen
        .input_path(&main)
        .web(true)?
        .keep_lld_exports(true)
        .demangle(false)
        .remove_name_section(true)
        .generate_output()?;
    let segments = bound.wasm().data.iter();
    let constants: Vec<u8> = segments.flat_map(|segment| segment.value.clone()).collect();
    fs::write(out.join(CHAT_CONSTANTS), constants)?;
    bound.emit(out)?;

    let start = format!(
        "\n__wbg_init({{ module_or_path: new URL('{build}.wasm', import.meta.url) }})\
         .then(start);\n"
    );
    let loader = fs::read_to_string(out.join(&link))?
        .replace("./split_pages.wasm", &format!("./{build}-pages.wasm"));
    fs::remove_file(out.join(&link))?;
    let mut bindings = fs::read_to_string(out.join("frontend.js"))? + &start;
    let mut chat = fs::read(out.join("frontend_bg.wasm"))?;
    let mut pages = without_names(&out.join("split_pages.wasm"))?;
    if is_release() {
        bindings = shrink::shorten_imports(&mut chat, bindings)?;
        chat = shrink::sort_functions(&chat)?;
        pages = shrink::sort_functions(&pages)?;
    }
    Ok(vec![
        Asset {
            name: format!("{build}.wasm"),
            bytes: chat,
        },
        Asset {
            name: format!("{build}-pages.wasm"),
            bytes: pages,
        },
        Asset {
            name: format!("{build}.js"),
            bytes: compact(&bindings).into(),
        },
        Asset {
            name: format!("{build}-link.js"),
            bytes: loader.into(),
        },
    ])
}

/// Reads a module without its name section. This also drops the padding that the linker leaves for
/// relocations.
fn without_names(wasm: &Path) -> Result<Vec<u8>> {
    Ok(walrus::ModuleConfig::new()
        .generate_name_section(false)
        .parse_file(wasm)?
        .emit_wasm())
}

/// A style sheet or a script without its indentation, and the comments that begin a line.
fn compact(source: &str) -> String {
    let mut kept = String::new();
    let mut is_in_comment = false;
    for line in source.lines().map(str::trim) {
        is_in_comment |= line.starts_with("/*");
        if !is_in_comment && !line.is_empty() {
            kept += line;
            kept += "\n";
        } else if let Some((_, rest)) = line.split_once("*/") {
            is_in_comment = false;
            kept += rest;
        }
    }
    kept
}

fn is_release() -> bool {
    env::var("PROFILE").is_ok_and(|profile| profile == "release")
}

/// Builds `frontend` in a second run of Cargo, and returns the path of its WebAssembly.
fn build_frontend(root: &Path, out: &Path) -> Result<PathBuf> {
    let libraries = Command::new(env::var("RUSTC")?)
        .args(["--print", "target-libdir", "--target", WASM_TARGET])
        .output()?;
    if !Path::new(String::from_utf8(libraries.stdout)?.trim()).exists() {
        println!(
            "cargo::error=Stoa's pages need Rust's WebAssembly target. \
             Run `rustup target add {WASM_TARGET}`."
        );
        std::process::exit(1);
    }
    // The outer build holds the lock of its own directory. This one is beside it, and outlasts each
    // OUT_DIR.
    let target_dir = out
        .ancestors()
        .nth(4)
        .ok_or("OUT_DIR is not inside a target directory")?
        .join("frontend");
    let profile = if is_release() { "wasm" } else { "wasm-dev" };
    // Both sides must agree on this, or the browser expects other markers than the server wrote.
    let flags = if env::var_os("CARGO_CFG_ERASE_COMPONENTS").is_some() {
        "--cfg\x1ferase_components"
    } else {
        ""
    };
    let status = Command::new(env::var("CARGO")?)
        .args([
            "rustc",
            "--locked",
            "-p",
            "frontend",
            "--profile",
            profile,
            "--target",
            WASM_TARGET,
            "--target-dir",
        ])
        .arg(&target_dir)
        .args(["--", "-Clink-arg=--emit-relocs"])
        .current_dir(root)
        .env("CARGO_ENCODED_RUSTFLAGS", flags)
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()?;
    if !status.success() {
        return Err("the WebAssembly build failed".into());
    }
    Ok(target_dir
        .join(WASM_TARGET)
        .join(profile)
        .join("frontend.wasm"))
}

/// Writes an asset, plain and compressed, and returns the Rust that includes it.
fn embed(out: &Path, asset: &Asset) -> Result<String> {
    let Asset { name, bytes } = asset;
    let mut compressed = Vec::new();
    if is_release() {
        let best = brotli::enc::BrotliEncoderParams {
            quality: 11,
            ..Default::default()
        };
        brotli::BrotliCompress(&mut bytes.as_slice(), &mut compressed, &best)?;
    }
    let kind = name.trim_start_matches(|c: char| c.is_ascii_hexdigit());
    let plain = out.join(format!("asset{kind}"));
    let brotli = out.join(format!("asset{kind}.br"));
    fs::write(&plain, bytes)?;
    fs::write(&brotli, compressed)?;
    Ok(format!(
        "Asset {{ name: {name:?}, plain: include_bytes!({plain:?}), \
         brotli: include_bytes!({brotli:?}) }},"
    ))
}
