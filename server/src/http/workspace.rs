//! Downloads and uploads of a workspace's files, and the agent's media.

use std::{io::SeekFrom, ops::RangeInclusive};

use axum::{
    Extension, Json,
    body::Body,
    extract::{Path, Query},
    http::{HeaderMap, StatusCode, header},
    response::IntoResponse,
    routing::get,
};
use http_range_header::parse_range_header;
use serde::Deserialize;
use stoa_engine::{Caller, Chat, Read};
use stoa_model::ConversationId;
use tokio::io::AsyncSeekExt;

use super::{HttpResult, Routes, streams, transfers::download_headers, visitor::header_text};
use crate::errors;

const MAX_FILE_BYTES: usize = 256 << 20;

pub fn routes() -> Routes {
    vec![
        ("/p/{profile}/files/raw", get(read).post(add)),
        ("/p/{profile}/media", get(media)),
    ]
}

#[derive(Deserialize)]
struct FileQuery {
    #[serde(default)]
    path: String,
    /// The conversation whose directory the path is in. With none, it is in the workspace.
    conversation: Option<ConversationId>,
}

/// Serves a file of the workspace. HTML is only ever a download, and an SVG gets the sandbox that
/// is every response's default.
async fn read(
    Extension(caller): Extension<Caller>,
    Path(profile): Path<String>,
    Query(FileQuery { path, conversation }): Query<FileQuery>,
) -> HttpResult {
    let scope = caller.scope::<Read>(&profile.parse()?).await?;
    let found = stoa_engine::workspace::download(&scope, conversation, path.clone()).await?;
    let body = streams::whole_file(found.file).await?;
    let response = match found.media_type {
        Some(pdf @ "application/pdf") => {
            // A browser's PDF viewer does not start in a sandbox.
            let headers = [
                (header::CONTENT_TYPE, pdf),
                (header::CONTENT_SECURITY_POLICY, "frame-ancestors 'self'"),
            ];
            (headers, body).into_response()
        }
        Some(image) => ([(header::CONTENT_TYPE, image)], body).into_response(),
        None => {
            let name = path.rsplit('/').next().unwrap_or_default();
            (download_headers(name, "application/octet-stream"), body).into_response()
        }
    };
    Ok(response)
}

/// Serves a picture, a sound or a video, whole or in part. A player asks for parts of the file, and
/// Safari's plays nothing without them.
async fn media(
    Extension(caller): Extension<Caller>,
    Path(profile): Path<String>,
    Query(FileQuery { path, conversation }): Query<FileQuery>,
    headers: HeaderMap,
) -> HttpResult {
    let scope = caller.scope::<Read>(&profile.parse()?).await?;
    let conversation = match conversation {
        // An empty one asks for the workspace, whichever page the request comes from.
        Some(id) => Some(id).filter(|id| !id.as_str().is_empty()),
        None => referring_conversation(&headers, &profile),
    };
    let found = stoa_engine::media::open(&scope, conversation, path).await?;
    let failed = errors::media_file_unreadable;
    let mut file = tokio::fs::File::from_std(found.file);
    let size = file.metadata().await.map_err(failed)?.len();
    let common = [
        (header::CONTENT_TYPE, found.media_type.unwrap_or_default()),
        (header::ACCEPT_RANGES, "bytes"),
    ];
    let Some(range) = requested_range(&headers, size) else {
        return Ok((common, streams::part_of_file(file, size)).into_response());
    };
    let (first, last) = range.into_inner();
    file.seek(SeekFrom::Start(first)).await.map_err(failed)?;
    let content_range = [(
        header::CONTENT_RANGE,
        format!("bytes {first}-{last}/{size}"),
    )];
    let body = streams::part_of_file(file, last + 1 - first);
    Ok((StatusCode::PARTIAL_CONTENT, common, content_range, body).into_response())
}

/// The conversation whose page asks for a file. A reply's HTML is the same wherever it is shown, so
/// its pictures do not name one. The grant is checked as for a conversation that was named.
fn referring_conversation(headers: &HeaderMap, profile: &str) -> Option<ConversationId> {
    let page = header_text(headers, "referer")?.split('?').next()?;
    let (_, id) = page.rsplit_once(&format!("/p/{profile}/c/"))?;
    Some(id.to_owned().into())
}

/// The one range that a request asks for. Several ranges, or one that does not fit the file, give
/// `None`: HTTP allows any request for a range to be answered with the whole file.
fn requested_range(headers: &HeaderMap, size: u64) -> Option<RangeInclusive<u64>> {
    // The parser takes an empty file to have a byte 0.
    if size == 0 {
        return None;
    }
    let parsed = parse_range_header(header_text(headers, "range")?).ok()?;
    if parsed.ranges.len() != 1 {
        return None;
    }
    parsed.validate(size).ok()?.pop()
}

async fn add(
    Extension(caller): Extension<Caller>,
    Path(profile): Path<String>,
    Query(FileQuery { path, conversation }): Query<FileQuery>,
    body: Body,
) -> HttpResult {
    let scope = caller.scope::<Chat>(&profile.parse()?).await?;
    let content = streams::incoming(body, MAX_FILE_BYTES);
    stoa_engine::workspace::add(&scope, conversation, path, content).await?;
    Ok(Json(()).into_response())
}
