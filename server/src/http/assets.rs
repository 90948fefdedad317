//! The files that `build.rs` puts inside the binary. A name holds a hash of its content, so it is cached for good.

use axum::{
    extract::Path,
    http::{HeaderMap, header},
    response::IntoResponse,
};
use stoa_model::Error;

use super::Reply;

pub struct Asset {
    pub name: &'static str,
    media_type: &'static str,
    plain: &'static [u8],
    /// Empty in a debug build.
    brotli: &'static [u8],
}

macro_rules! asset {
    ($extension:literal, $media_type:literal) => {
        Asset {
            name: env!(concat!("STOA_ASSET_", $extension)),
            media_type: $media_type,
            plain: include_bytes!(concat!(env!("OUT_DIR"), "/asset.", $extension)),
            brotli: include_bytes!(concat!(env!("OUT_DIR"), "/asset.", $extension, ".br")),
        }
    };
}

pub static STYLE: Asset = asset!("css", "text/css; charset=utf-8");
pub static SCRIPT: Asset = asset!("js", "text/javascript; charset=utf-8");
pub static WASM: Asset = asset!("wasm", "application/wasm");

pub async fn serve(Path(name): Path<String>, request: HeaderMap) -> Reply {
    let asset = [&STYLE, &SCRIPT, &WASM].into_iter().find(|asset| asset.name == name);
    let asset =
        asset.ok_or_else(|| Error::not_found("That file belongs to another version of Stoa. Reload the page."))?;
    let accepted = request.get(header::ACCEPT_ENCODING).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let compressed = !asset.brotli.is_empty() && accepted.split(',').any(|encoding| encoding.trim() == "br");
    let headers = [
        (header::CONTENT_TYPE, asset.media_type),
        (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
        (header::VARY, "accept-encoding"),
    ];
    let encoding = compressed.then_some([(header::CONTENT_ENCODING, "br")]);
    Ok((headers, encoding, if compressed { asset.brotli } else { asset.plain }).into_response())
}
