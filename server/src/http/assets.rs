//! The files that `build.rs` puts inside the binary. A name holds a hash of its content, so it is
//! cached for good.

use axum::{
    extract::Path,
    http::{HeaderMap, header},
    response::{IntoResponse, Response},
};
use stoa_model::Result;

use super::{HttpResult, compression::accepts_brotli, style};
use crate::errors;

/// A hash of the WebAssembly and the style sheet, with which each asset's name begins.
pub const BUILD: &str = env!("STOA_BUILD");
/// The name of the style sheet.
pub const STYLE: &str = concat!(env!("STOA_BUILD"), ".css");

/// The checkout's `style` folder. `build.rs` sets it only for a debug build.
const STYLE_FOLDER: Option<&str> = option_env!("STOA_DEBUG_STYLE_FOLDER");

struct Asset {
    name: &'static str,
    plain: &'static [u8],
    /// The compressed bytes, which a debug build leaves empty.
    brotli: &'static [u8],
}

static ASSETS: &[Asset] = include!(concat!(env!("OUT_DIR"), "/assets.rs"));

pub async fn serve(Path(name): Path<String>, request: HeaderMap) -> HttpResult {
    let media_type = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        _ => "application/wasm",
    };
    let asset = ASSETS.iter().find(|asset| asset.name == name);
    let asset = asset.ok_or_else(errors::asset_of_another_build)?;
    if let Some(folder) = STYLE_FOLDER
        && name == STYLE
    {
        let headers = [
            (header::CONTENT_TYPE, media_type),
            (header::CACHE_CONTROL, "no-store"),
        ];
        let read = tokio::task::spawn_blocking(move || current_style(folder, asset));
        let sheet = read.await.map_err(errors::request_task_failed)??;
        return Ok((headers, sheet).into_response());
    }
    Ok(immutable(media_type, asset.plain, asset.brotli, &request))
}

/// A response that is cached for good. `brotli` may be empty.
pub fn immutable(
    media_type: &'static str,
    plain: &'static [u8],
    brotli: &'static [u8],
    request: &HeaderMap,
) -> Response {
    let headers = [
        (header::CONTENT_TYPE, media_type),
        (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
        (header::VARY, "accept-encoding"),
    ];
    if brotli.is_empty() || !accepts_brotli(request) {
        return (headers, plain).into_response();
    }
    let encoding = [(header::CONTENT_ENCODING, "br")];
    (headers, encoding, brotli).into_response()
}

/// The style sheet as the checkout has it now, so that an edit needs no compile. The embedded one
/// stands in if the folder is gone.
fn current_style(folder: &str, embedded: &Asset) -> Result<Vec<u8>> {
    let path = std::path::Path::new(folder);
    if !path.is_dir() {
        return Ok(embedded.plain.to_vec());
    }
    let sheet =
        style::join_sheets(path).map_err(|error| errors::style_sheets_unreadable(folder, error))?;
    Ok(sheet.into_bytes())
}
