//! What makes Stoa an app on a phone: a manifest, icons, and a page for when it cannot be reached.

use axum::{Json, extract::State, http::header, response::Response, routing::get};
use serde_json::{Value, json};

use super::{Routes, Site, assets};

pub fn routes() -> Routes {
    let png = |bytes: &'static [u8]| {
        get((
            [
                (header::CONTENT_TYPE, "image/png"),
                (header::CACHE_CONTROL, "max-age=86400"),
            ],
            bytes,
        ))
    };
    let script = [
        (header::CONTENT_TYPE, "text/javascript"),
        (header::CONTENT_SECURITY_POLICY, "default-src 'self'"),
    ];
    let manifest_type = [(header::CONTENT_TYPE, "application/manifest+json")];
    let service_worker = include_str!("service-worker.js").replace("{style}", assets::STYLE);
    vec![
        (
            "/manifest.webmanifest",
            get((manifest_type, Json(manifest()))),
        ),
        ("/icon-192.png", png(include_bytes!("icon-192.png"))),
        ("/icon-512.png", png(include_bytes!("icon-512.png"))),
        ("/service-worker.js", get((script, service_worker))),
        ("/offline", get(offline)),
    ]
}

/// The web app manifest. Its addresses are relative, so they hold under any base path.
fn manifest() -> Value {
    json!({
        "name": "Stoa",
        "short_name": "Stoa",
        "description": "The web interface for Hermes Agent",
        "start_url": "./",
        "scope": "./",
        "display": "standalone",
        "background_color": "#fcfbf8",
        "theme_color": "#fcfbf8",
        "icons": [icon(192, "any"), icon(512, "any"), icon(512, "maskable")],
    })
}

fn icon(size: u32, purpose: &str) -> Value {
    json!({
        "src": format!("icon-{size}.png"),
        "sizes": format!("{size}x{size}"),
        "type": "image/png",
        "purpose": purpose,
    })
}

async fn offline(State(site): State<Site>) -> Response {
    let content = concat!(
        "<p>Check the connection, and that it is running. ",
        "Turns go on meanwhile, and your drafts are kept.</p>\n",
        r#"<a class="button primary" href="">Try again</a>"#
    );
    site.plain_page("Stoa cannot be reached", None, content)
}
