//! The files that `build.rs` puts inside the binary. A name holds a hash of its content, so it is cached for good.

use axum::{
    extract::Path,
    http::{HeaderMap, header},
    response::IntoResponse,
};
use stoa_model::Error;

use super::{Reply, compression::accepts_brotli};

/// A hash of the WebAssembly and the style sheet, with which each asset's name begins.
pub const BUILD: &str = env!("STOA_BUILD");
pub const STYLE: &str = concat!(env!("STOA_BUILD"), ".css");

struct Asset {
    name: &'static str,
    plain: &'static [u8],
    /// Empty in a debug build.
    brotli: &'static [u8],
}

static ASSETS: &[Asset] = include!(concat!(env!("OUT_DIR"), "/assets.rs"));

pub async fn serve(Path(name): Path<String>, request: HeaderMap) -> Reply {
    let media_type = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        _ => "application/wasm",
    };
    let asset = ASSETS.iter().find(|asset| asset.name == name);
    let asset = asset.ok_or_else(|| {
        Error::not_found("That file belongs to another version of Stoa. Reload the page.")
    })?;
    let compressed = !asset.brotli.is_empty() && accepts_brotli(&request);
    let headers = [
        (header::CONTENT_TYPE, media_type),
        (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
        (header::VARY, "accept-encoding"),
    ];
    let encoding = compressed.then_some([(header::CONTENT_ENCODING, "br")]);
    Ok((
        headers,
        encoding,
        if compressed {
            asset.brotli
        } else {
            asset.plain
        },
    )
        .into_response())
}
