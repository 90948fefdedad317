//! The routes that carry a file, and so are not server functions: uploads, exports and imports.

use axum::{
    Extension, Json,
    body::Body,
    extract::{Path, Query},
    http::{HeaderName, header},
    response::IntoResponse,
    routing::{get, post},
};
use futures::TryStreamExt;
use serde::Deserialize;
use stoa_engine::{Caller, MAX_UPLOAD_BYTES};
use stoa_model::{Access, ConversationId, Error};
use tokio_util::io::ReaderStream;

use super::{Reply, Routes, read_body, to_the_end};
use crate::export;

const MAX_IMPORT_BYTES: usize = 1 << 30;

pub fn routes() -> Routes {
    vec![
        ("/p/{profile}/uploads", post(upload)),
        ("/p/{profile}/uploads/{id}", get(uploaded)),
        ("/p/{profile}/c/{id}/export", get(export_conversation)),
        ("/p/{profile}/export", get(export_profile)),
        ("/p/{profile}/import", post(import)),
        ("/p/{profile}/archive", get(export_archive)),
        ("/archive", post(import_archive)),
        ("/usage.csv", get(usage)),
    ]
}

#[derive(Deserialize)]
struct Wanted {
    name: Option<String>,
    format: Option<String>,
    /// With commas between.
    profiles: Option<String>,
    days: Option<String>,
}

async fn upload(
    Extension(caller): Extension<Caller>,
    Path(profile): Path<String>,
    Query(wanted): Query<Wanted>,
    body: Body,
) -> Reply {
    let scope = caller.scope(&profile.parse()?, Access::Chat).await?;
    let bytes = read_body(body, MAX_UPLOAD_BYTES).await?;
    Ok(Json(
        scope
            .upload(&wanted.name.unwrap_or_default(), bytes)
            .await?,
    )
    .into_response())
}

async fn uploaded(
    Extension(caller): Extension<Caller>,
    Path((profile, id)): Path<(String, String)>,
) -> Reply {
    let upload = caller
        .scope(&profile.parse()?, Access::Read)
        .await?
        .uploaded(id)
        .await?;
    Ok(match upload.image_type {
        Some(image) => (
            [
                (header::CONTENT_TYPE, image),
                (header::CACHE_CONTROL, "private, max-age=3600"),
            ],
            upload.bytes,
        )
            .into_response(),
        None => (
            download(&upload.name, "application/octet-stream"),
            upload.bytes,
        )
            .into_response(),
    })
}

async fn export_conversation(
    Extension(caller): Extension<Caller>,
    Path((profile, id)): Path<(String, ConversationId)>,
    Query(wanted): Query<Wanted>,
) -> Reply {
    let scope = caller.scope(&profile.parse()?, Access::Read).await?;
    let (conversation, format) = (
        scope.conversation(&id).await?,
        wanted.format.unwrap_or_else(|| "json".to_owned()),
    );
    let (media_type, text) = match format.as_str() {
        "json" => ("application/json", scope.export_json(id).await?),
        "md" => (
            "text/markdown; charset=utf-8",
            rendered(conversation.whole().await?, export::markdown).await?,
        ),
        "html" => (
            "text/html; charset=utf-8",
            rendered(conversation.whole().await?, export::html).await?,
        ),
        _ => return Err(Error::invalid("The format is one of: md, json, html.").into()),
    };
    Ok((
        download(
            &format!("{profile}-{}.{format}", conversation.id()),
            media_type,
        ),
        text,
    )
        .into_response())
}

async fn rendered<Value: Send + 'static>(
    value: Value,
    render: fn(&Value) -> String,
) -> Result<String, Error> {
    let failed = |error| Error::unavailable(format!("The export could not be written: {error}."));
    tokio::task::spawn_blocking(move || render(&value))
        .await
        .map_err(failed)
}

async fn export_profile(
    Extension(caller): Extension<Caller>,
    Path(profile): Path<String>,
) -> Reply {
    let lines = caller
        .scope(&profile.parse()?, Access::Read)
        .await?
        .export_all()
        .await?;
    Ok((
        download(&format!("{profile}.jsonl"), "application/jsonl"),
        Body::from_stream(lines),
    )
        .into_response())
}

async fn import(
    Extension(caller): Extension<Caller>,
    Path(profile): Path<String>,
    body: Body,
) -> Reply {
    let scope = caller.scope(&profile.parse()?, Access::Manage).await?;
    let bytes = read_body(body, MAX_IMPORT_BYTES).await?;
    Ok(Json(to_the_end(async move { scope.import(bytes).await }).await??).into_response())
}

async fn export_archive(
    Extension(caller): Extension<Caller>,
    Path(profile): Path<String>,
) -> Reply {
    let archive = ReaderStream::new(
        caller
            .scope(&profile.parse()?, Access::Manage)
            .await?
            .export_profile()
            .await?,
    );
    Ok((
        download(&format!("{profile}.tar.gz"), "application/gzip"),
        Body::from_stream(archive),
    )
        .into_response())
}

async fn import_archive(
    Extension(caller): Extension<Caller>,
    Query(wanted): Query<Wanted>,
    body: Body,
) -> Reply {
    let owner = caller.as_owner()?;
    let archive = body
        .into_data_stream()
        .map_err(|error| Error::invalid(format!("The archive did not arrive whole: {error}.")));
    Ok(Json(
        to_the_end(async move {
            owner
                .import_profile(&wanted.name.unwrap_or_default(), archive)
                .await
        })
        .await??,
    )
    .into_response())
}

async fn usage(Extension(caller): Extension<Caller>, Query(wanted): Query<Wanted>) -> Reply {
    let profiles = wanted
        .profiles
        .unwrap_or_default()
        .split(',')
        .map(str::parse)
        .collect::<Result<Vec<_>, _>>()?;
    let days = wanted
        .days
        .map(|days| days.parse())
        .transpose()
        .map_err(|_| Error::invalid("days is a whole number."))?;
    let spending = caller.spending(&profiles, days).await?;
    if let Some(failure) = spending.failures.first() {
        return Err(Error::unavailable(&failure.message).into());
    }
    Ok((
        download("usage.csv", "text/csv; charset=utf-8"),
        export::usage_csv(&spending.rows),
    )
        .into_response())
}

pub(super) fn download(name: &str, media_type: &str) -> [(HeaderName, String); 2] {
    let name = form_urlencoded::byte_serialize(name.as_bytes())
        .collect::<String>()
        .replace('+', "%20")
        .replace('*', "%2A");
    [
        (header::CONTENT_TYPE, media_type.to_owned()),
        (
            header::CONTENT_DISPOSITION,
            format!("attachment; filename*=UTF-8''{name}"),
        ),
    ]
}
