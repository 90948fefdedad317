//! Serves the pages that the agent wrote, each walled off from Stoa and from the network.

use axum::{
    extract::{Path, State},
    http::{HeaderMap, header},
    response::{IntoResponse, Response},
    routing::get,
};
use stoa_engine::workspace::previews::{self, Content, Resource};
use stoa_model::Error;

use super::{HttpResult, Routes, Site, status_of, streams};

pub fn routes() -> Routes {
    vec![("/preview/{token}/{*path}", get(serve))]
}

async fn serve(
    State(site): State<Site>,
    Path((token, path)): Path<(String, String)>,
    headers: HeaderMap,
) -> HttpResult {
    let Resource {
        content,
        media_type,
        host,
    } = match previews::read(&site.engine, &token, path.clone()).await {
        Ok(resource) => resource,
        Err(error) => return Ok(refusal(error)),
    };
    // A browser sends this only when a person has led the frame to a page.
    if headers.contains_key("sec-fetch-user") {
        previews::note_followed(&site.engine, &token, path);
    }
    let content_type = match media_type.type_().as_str() {
        "text" => format!("{media_type}; charset=utf-8"),
        _ => media_type.to_string(),
    };
    let policy = if content_type == "application/pdf" {
        // A browser's PDF viewer does not start in a sandbox.
        "frame-ancestors 'self'".to_owned()
    } else {
        sandbox_policy(&own_files(&host, &site.base, &token))
    };
    let per_file = [
        (header::CONTENT_TYPE, content_type),
        (header::CONTENT_SECURITY_POLICY, policy),
    ];
    let common = [
        // To a page with an opaque origin, its own files are another site's.
        ("access-control-allow-origin", "*"),
        ("cross-origin-resource-policy", "cross-origin"),
        ("referrer-policy", "no-referrer"),
        // These stop what a content security policy does not: WebRTC, and looking names up ahead.
        ("connection-allowlist", "(response-origin); webrtc=block"),
        ("x-dns-prefetch-control", "off"),
    ];
    Ok(match content {
        Content::Html(html) => (per_file, common, html).into_response(),
        Content::File(file) => (per_file, common, streams::whole_file(file).await?).into_response(),
    })
}

/// An error as plain text that the frame may show, as after a click on a broken link.
fn refusal(error: Error) -> Response {
    let policy = "sandbox; default-src 'none'; frame-ancestors 'self'";
    let headers = [(header::CONTENT_SECURITY_POLICY, policy)];
    (status_of(&error), headers, error.message).into_response()
}

/// The source expression that matches one preview's files. A policy cannot name some hosts, such
/// as an IPv6 address, and then all of Stoa's addresses match, though none gets a cookie.
fn own_files(host: &str, base: &str, token: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || ".-:".contains(c);
    if host.is_empty() || !host.chars().all(is_plain) {
        return "'self'".to_owned();
    }
    format!("{host}{base}/preview/{token}/")
}

/// Lets a page run its scripts and load `own_files`, and nothing else.
fn sandbox_policy(own_files: &str) -> String {
    format!(
        "sandbox allow-scripts allow-forms; \
         default-src {own_files} data: blob: 'unsafe-inline' 'unsafe-eval'; \
         form-action 'none'; frame-ancestors 'self'"
    )
}
