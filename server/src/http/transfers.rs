//! The routes that carry a file, and so are not server functions: uploads, exports and imports.

use axum::{
    Extension, Json,
    body::Body,
    extract::{Path, Query},
    http::{HeaderMap, HeaderName, header},
    response::IntoResponse,
    routing::{get, post},
};
use serde::Deserialize;
use stoa_engine::{Caller, Chat, Manage, Read, uploads::MAX_UPLOAD_BYTES};
use stoa_i18n::Locale;
use stoa_model::{ConversationId, Error, ProfileName};

use super::{HttpResult, Routes, run_to_completion, streams, texts};
use crate::{
    errors,
    export::{self, Document},
};

const MAX_IMPORT_BYTES: usize = 1 << 30;
const MAX_SKILL_ARCHIVE_BYTES: usize = 50 << 20;
const MAX_ARCHIVE_BYTES: usize = 8 << 30;

pub fn routes() -> Routes {
    vec![
        ("/p/{profile}/uploads", post(upload)),
        ("/p/{profile}/uploads/{id}", get(uploaded)),
        ("/p/{profile}/c/{id}/export", get(export_conversation)),
        ("/p/{profile}/export", get(export_profile)),
        ("/p/{profile}/import", post(import)),
        ("/p/{profile}/skills/upload", post(offer_skills)),
        ("/p/{profile}/archive", get(export_archive)),
        ("/archive", post(import_archive)),
        ("/usage.csv", get(usage)),
    ]
}

#[derive(Deserialize)]
struct NameQuery {
    #[serde(default)]
    name: String,
}

#[derive(Deserialize)]
struct ExportQuery {
    format: Option<String>,
}

#[derive(Deserialize)]
struct UsageQuery {
    /// The names of the profiles, with commas between.
    #[serde(default)]
    profiles: String,
    days: Option<String>,
}

enum ExportFormat {
    Json,
    Markdown,
    Html,
}

impl ExportFormat {
    fn from_extension(extension: &str) -> Result<Self, Error> {
        match extension {
            "json" => Ok(Self::Json),
            "md" => Ok(Self::Markdown),
            "html" => Ok(Self::Html),
            _ => Err(errors::unknown_export_format()),
        }
    }

    fn media_type(&self) -> &'static str {
        match self {
            Self::Json => "application/json",
            Self::Markdown => "text/markdown; charset=utf-8",
            Self::Html => "text/html; charset=utf-8",
        }
    }
}

async fn upload(
    Extension(caller): Extension<Caller>,
    Path(profile): Path<String>,
    Query(query): Query<NameQuery>,
    body: Body,
) -> HttpResult {
    let scope = caller.scope::<Chat>(&profile.parse()?).await?;
    let content = streams::incoming(body, MAX_UPLOAD_BYTES);
    let attachment = stoa_engine::uploads::receive(&scope, &query.name, content).await?;
    Ok(Json(attachment).into_response())
}

/// Serves an upload: a picture to be shown, and anything else as a download.
async fn uploaded(
    Extension(caller): Extension<Caller>,
    Path((profile, id)): Path<(String, String)>,
) -> HttpResult {
    let scope = caller.scope::<Read>(&profile.parse()?).await?;
    let upload = stoa_engine::uploads::open(&scope, id).await?;
    let body = streams::whole_file(upload.file).await?;
    let Some(image_type) = upload.image_type else {
        let headers = download_headers(&upload.name, "application/octet-stream");
        return Ok((headers, body).into_response());
    };
    let headers = [
        (header::CONTENT_TYPE, image_type),
        (header::CACHE_CONTROL, "private, max-age=3600"),
    ];
    Ok((headers, body).into_response())
}

async fn export_conversation(
    Extension(locale): Extension<Locale>,
    Extension(caller): Extension<Caller>,
    Path((profile, id)): Path<(String, ConversationId)>,
    Query(query): Query<ExportQuery>,
) -> HttpResult {
    let scope = caller.scope::<Read>(&profile.parse()?).await?;
    let conversation = stoa_engine::conversation::open(&scope, &id).await?;
    let extension = query.format.as_deref().unwrap_or("json");
    let format = ExportFormat::from_extension(extension)?;
    let name = format!("{profile}-{}.{extension}", conversation.id());
    let body = match format {
        ExportFormat::Json => Body::from_stream(stoa_engine::transfer::export(&scope, id).await?),
        ExportFormat::Markdown => Body::from_stream(Document::Markdown.of(conversation).await?),
        ExportFormat::Html => Body::from_stream(Document::Html(locale).of(conversation).await?),
    };
    Ok((download_headers(&name, format.media_type()), body).into_response())
}

async fn export_profile(
    Extension(caller): Extension<Caller>,
    Path(profile): Path<String>,
) -> HttpResult {
    let scope = caller.scope::<Read>(&profile.parse()?).await?;
    let lines = stoa_engine::transfer::export_all(&scope).await?;
    let headers = download_headers(&format!("{profile}.jsonl"), "application/jsonl");
    Ok((headers, Body::from_stream(lines)).into_response())
}

async fn import(
    Extension(caller): Extension<Caller>,
    Path(profile): Path<String>,
    headers: HeaderMap,
    body: Body,
) -> HttpResult {
    let scope = caller.scope::<Manage>(&profile.parse()?).await?;
    let file = streams::incoming(body, MAX_IMPORT_BYTES);
    let import = async move { stoa_engine::transfer::import(&scope, file).await };
    let imported = run_to_completion(import).await??;
    let report = Json(imported).into_response();
    Ok(texts::translated(texts::locale_of_page(&headers), report).await)
}

async fn offer_skills(
    Extension(caller): Extension<Caller>,
    Path(profile): Path<String>,
    Query(query): Query<NameQuery>,
    body: Body,
) -> HttpResult {
    let scope = caller.scope::<Manage>(&profile.parse()?).await?;
    let archive = streams::incoming(body, MAX_SKILL_ARCHIVE_BYTES);
    let offers = stoa_engine::skill_offers::offer_upload(&scope, query.name, archive).await?;
    Ok(Json(offers).into_response())
}

async fn export_archive(
    Extension(caller): Extension<Caller>,
    Path(profile): Path<String>,
) -> HttpResult {
    let scope = caller.scope::<Manage>(&profile.parse()?).await?;
    let archive = stoa_engine::profiles::export(&scope).await?;
    let headers = download_headers(&format!("{profile}.tar.gz"), "application/gzip");
    Ok((headers, streams::whole_file(archive).await?).into_response())
}

async fn import_archive(
    Extension(caller): Extension<Caller>,
    Query(query): Query<NameQuery>,
    body: Body,
) -> HttpResult {
    let owner = caller.as_owner()?;
    let too_large = errors::profile_archive_too_large();
    let archive = streams::incoming_or(body, MAX_ARCHIVE_BYTES, too_large);
    let import = async move { stoa_engine::profiles::import(&owner, &query.name, archive).await };
    let imported = run_to_completion(import).await??;
    Ok(Json(imported).into_response())
}

async fn usage(
    Extension(caller): Extension<Caller>,
    Query(query): Query<UsageQuery>,
) -> HttpResult {
    let names = query.profiles.split(',');
    let profiles: Vec<ProfileName> = names.map(str::parse).collect::<Result<_, _>>()?;
    let days = query.days.as_deref().map(str::parse).transpose();
    let days = days.map_err(|_| errors::usage_days_not_a_number())?;
    let spending = stoa_engine::usage::spending(&caller, &profiles, days).await?;
    if let Some(failure) = spending.failures.first() {
        return Err(errors::usage_export_incomplete(&failure.message).into());
    }
    let headers = download_headers("usage.csv", "text/csv; charset=utf-8");
    Ok((headers, export::usage_csv(&spending.rows)).into_response())
}

/// The headers that have a browser save the response as a file called `name`.
pub(super) fn download_headers(name: &str, media_type: &str) -> [(HeaderName, String); 2] {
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
