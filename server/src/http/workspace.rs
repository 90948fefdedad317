//! A workspace's files as bytes, out and in.

use axum::{
    Extension, Json,
    body::Body,
    extract::{Path, Query},
    http::{HeaderMap, StatusCode, header},
    response::IntoResponse,
    routing::get,
};
use serde::Deserialize;
use stoa_engine::Caller;
use stoa_model::Access;
use tokio::io::{AsyncReadExt, AsyncSeekExt};
use tokio_util::io::ReaderStream;

use super::{Reply, Routes, read_body, transfers::download};

const MAX_FILE_BYTES: usize = 256 << 20;

pub fn routes() -> Routes {
    vec![
        ("/p/{profile}/files/raw", get(read).post(add)),
        ("/p/{profile}/media", get(media)),
    ]
}

#[derive(Deserialize)]
struct Wanted {
    #[serde(default)]
    path: String,
}

/// HTML is only ever a download, and an SVG gets the sandbox that is every response's default.
async fn read(
    Extension(caller): Extension<Caller>,
    Path(profile): Path<String>,
    Query(Wanted { path }): Query<Wanted>,
) -> Reply {
    let found = caller
        .scope(&profile.parse()?, Access::Read)
        .await?
        .download(path.clone())
        .await?;
    let body = Body::from_stream(ReaderStream::new(tokio::fs::File::from_std(found.file)));
    Ok(match found.media_type {
        // A browser's PDF viewer does not start in a sandbox.
        Some(pdf @ "application/pdf") => (
            [
                (header::CONTENT_TYPE, pdf),
                (header::CONTENT_SECURITY_POLICY, "frame-ancestors 'self'"),
            ],
            body,
        )
            .into_response(),
        Some(image) => ([(header::CONTENT_TYPE, image)], body).into_response(),
        None => (
            download(
                path.rsplit('/').next().unwrap_or_default(),
                "application/octet-stream",
            ),
            body,
        )
            .into_response(),
    })
}

/// A player asks for parts of the file, and Safari's plays nothing without them.
async fn media(
    Extension(caller): Extension<Caller>,
    Path(profile): Path<String>,
    Query(Wanted { path }): Query<Wanted>,
    headers: HeaderMap,
) -> Reply {
    let found = caller
        .scope(&profile.parse()?, Access::Read)
        .await?
        .media(path)
        .await?;
    let failed =
        |error| stoa_model::Error::unavailable(format!("The file cannot be read: {error}."));
    let mut file = tokio::fs::File::from_std(found.file);
    let size = file.metadata().await.map_err(failed)?.len();
    let part =
        super::visitor::text(&headers, "range").and_then(|range| first_and_last(range, size));
    let (start, length) = part.map_or((0, size), |(first, last)| (first, last + 1 - first));
    file.seek(std::io::SeekFrom::Start(start))
        .await
        .map_err(failed)?;
    let status = if part.is_some() {
        StatusCode::PARTIAL_CONTENT
    } else {
        StatusCode::OK
    };
    let range = part.map(|(first, last)| {
        [(
            header::CONTENT_RANGE,
            format!("bytes {first}-{last}/{size}"),
        )]
    });
    let kind = [
        (header::CONTENT_TYPE, found.media_type.unwrap_or_default()),
        (header::ACCEPT_RANGES, "bytes"),
    ];
    Ok((
        status,
        kind,
        [(header::CONTENT_LENGTH, length)],
        range,
        Body::from_stream(ReaderStream::new(file.take(length))),
    )
        .into_response())
}

/// Any other kind of range may be answered with the whole file.
fn first_and_last(range: &str, size: u64) -> Option<(u64, u64)> {
    let (first, last) = range.strip_prefix("bytes=")?.split_once('-')?;
    let last = if last.is_empty() {
        u64::MAX
    } else {
        last.parse().ok()?
    };
    Some((first.parse().ok()?, last.min(size.checked_sub(1)?)))
        .filter(|(first, last)| first <= last)
}

async fn add(
    Extension(caller): Extension<Caller>,
    Path(profile): Path<String>,
    Query(Wanted { path }): Query<Wanted>,
    body: Body,
) -> Reply {
    let scope = caller.scope(&profile.parse()?, Access::Chat).await?;
    Ok(Json(
        scope
            .add_file(path, read_body(body, MAX_FILE_BYTES).await?)
            .await?,
    )
    .into_response())
}
