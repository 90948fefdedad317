//! Gives pages their language's texts, and translates what is sent to them.

use std::collections::HashSet;

use aho_corasick::AhoCorasick;
use axum::{
    Json,
    body::Body,
    extract::{Path, Request},
    http::{HeaderMap, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use parking_lot::Mutex;
use serde::Serialize;
use stoa_app::{LOCALE_HEADER, translate};
use stoa_i18n::Locale;

use super::{HttpResult, assets, visitor::header_text};
use crate::errors;

/// The constants in the chat's WebAssembly. A text whose key is not among them can wait until the
/// code of the other pages is fetched.
static CHAT_CONSTANTS: &[u8] = include_bytes!(env!("STOA_CHAT_CONSTANTS"));
/// The parts that have been asked for, by name.
static PREPARED: Mutex<Vec<(String, Bodies)>> = Mutex::new(Vec::new());

/// A part's JSON, plain and compressed. There are few, so they are kept for good.
type Bodies = &'static [Vec<u8>; 2];

/// The texts of the `chat`, or of the other `pages`. The version only keeps a cache from being stale.
pub async fn serve(
    Path((language, _version, part)): Path<(String, String, String)>,
    request: HeaderMap,
) -> HttpResult {
    let locale = Locale::of(&language);
    if locale.language() != language || !["chat", "pages"].contains(&part.as_str()) {
        return Err(errors::asset_of_another_build().into());
    }
    let prepare = tokio::task::spawn_blocking(move || prepared(locale, &part));
    let [plain, brotli] = prepare.await.map_err(errors::request_task_failed)?;
    Ok(assets::immutable(
        "application/json",
        plain,
        brotli,
        &request,
    ))
}

fn prepared(locale: Locale, part: &str) -> Bodies {
    let name = format!("{}/{part}", locale.language());
    let mut prepared = PREPARED.lock();
    if let Some((_, bodies)) = prepared.iter().find(|(each, _)| *each == name) {
        return bodies;
    }
    let mut texts = locale.texts_for_pages();
    let of_chat = keys_of_chat(texts.keys().copied());
    texts.retain(|key, _| of_chat.contains(key) == (part == "chat"));
    let plain = serde_json::json!(texts).to_string().into_bytes();
    let brotli = compress(&plain);
    let bodies = Box::leak(Box::new([plain, brotli]));
    prepared.push((name, bodies));
    bodies
}

fn keys_of_chat<'a>(keys: impl Iterator<Item = &'a str>) -> HashSet<&'a str> {
    let keys: Vec<_> = keys.collect();
    let Ok(finder) = AhoCorasick::new(keys.iter().map(|key| stoa_i18n::as_in_code(key))) else {
        return keys.into_iter().collect();
    };
    let found = finder.find_overlapping_iter(CHAT_CONSTANTS);
    found
        .map(|found| keys[found.pattern().as_usize()])
        .collect()
}

/// A debug build leaves this empty, as it does for the assets.
fn compress(plain: &[u8]) -> Vec<u8> {
    let mut compressed = Vec::new();
    let best = brotli::enc::BrotliEncoderParams {
        quality: 11,
        lgwin: 18,
        ..Default::default()
    };
    if cfg!(debug_assertions)
        || brotli::BrotliCompress(&mut &*plain, &mut compressed, &best).is_err()
    {
        compressed.clear();
    }
    compressed
}

/// The locale of the page that has made a request. A script names none, and gets English.
pub fn locale_of_page(headers: &HeaderMap) -> Locale {
    header_text(headers, LOCALE_HEADER).map_or_else(Locale::default, Locale::of)
}

/// The same for a socket, whose page names it in the query.
pub fn locale_of_socket(query: Option<&str>) -> Locale {
    let mut pairs = form_urlencoded::parse(query.unwrap_or_default().as_bytes());
    let tag = pairs.find(|(name, _)| name == "locale");
    tag.map_or_else(Locale::default, |(_, tag)| Locale::of(&tag))
}

/// A socket's message as JSON, in its page's language.
pub fn to_json(locale: Locale, message: &impl Serialize) -> serde_json::Result<String> {
    if !locale.translates() {
        return serde_json::to_string(message);
    }
    let mut json = serde_json::to_value(message)?;
    translate(locale, &mut json);
    Ok(json.to_string())
}

/// Translates a reply that is JSON.
pub async fn translated(locale: Locale, response: Response) -> Response {
    let is_json = header_text(response.headers(), "content-type") == Some("application/json");
    if !locale.translates() || !is_json || response.headers().contains_key(header::CONTENT_ENCODING)
    {
        return response;
    }
    let (mut parts, body) = response.into_parts();
    let bytes = axum::body::to_bytes(body, usize::MAX)
        .await
        .unwrap_or_default();
    let Ok(mut json) = serde_json::from_slice(&bytes) else {
        return Response::from_parts(parts, Body::from(bytes));
    };
    translate(locale, &mut json);
    parts.headers.remove(header::CONTENT_LENGTH);
    (parts, Json(json)).into_response()
}

/// Translates the error of any route. Other replies may be a user's file, and are left alone.
pub async fn translate_errors(request: Request, next: Next) -> Response {
    let locale = locale_of_page(request.headers());
    let response = next.run(request).await;
    if response.status().is_success() {
        return response;
    }
    translated(locale, response).await
}
