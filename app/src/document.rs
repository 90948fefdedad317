//! The HTML around the app. It is rendered on the server alone.

use axum::http::header::CONTENT_SECURITY_POLICY;
use leptos::{nonce::use_nonce, prelude::*};
use leptos_axum::ResponseOptions;

use crate::{frame::Boot, routes::App};

const VIEWPORT: &str = "width=device-width, initial-scale=1, viewport-fit=cover, \
    interactive-widget=resizes-content";

pub fn document(boot: Boot) -> impl IntoView {
    set_policy();
    let [style, script, link, wasm] = [".css", ".js", "-link.js", ".wasm"]
        .map(|ending| format!("{}/assets/{}{ending}", boot.base, boot.build));
    let [manifest, icon] =
        ["manifest.webmanifest", "icon-192.png"].map(|name| format!("{}/{name}", boot.base));
    provide_context(boot);
    view! {
        <!DOCTYPE html>
        <html lang="en">
            <head>
                <meta charset="utf-8" />
                <meta name="viewport" content=VIEWPORT />
                <link rel="icon" href="data:," />
                <meta name="theme-color" media="(prefers-color-scheme: light)" content="#fcfbf8" />
                <meta name="theme-color" media="(prefers-color-scheme: dark)" content="#1d1c1a" />
                <link rel="manifest" href=manifest />
                <link rel="apple-touch-icon" href=icon />
                <script nonce=use_nonce() inner_html=include_str!("first.js")></script>
                <link rel="modulepreload" href=link />
                <link rel="stylesheet" href=style />
                <link rel="preload" href=wasm r#as="fetch" crossorigin="anonymous" />
                <script type="module" src=script></script>
                <title>"Stoa"</title>
            </head>
            <body>
                <App />
            </body>
        </html>
    }
}

/// Sets the response's content security policy.
fn set_policy() {
    let nonce = use_nonce()
        .map(|nonce| nonce.to_string())
        .unwrap_or_default();
    let policy = format!(
        "default-src 'none'; script-src 'self' 'wasm-unsafe-eval' 'nonce-{nonce}'; \
         style-src 'self'; style-src-attr 'unsafe-inline'; img-src 'self' data:; \
         connect-src 'self'; media-src 'self' blob:; manifest-src 'self'; worker-src 'self'; \
         frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    );
    if let (Some(response), Ok(policy)) = (use_context::<ResponseOptions>(), policy.parse()) {
        response.insert_header(CONTENT_SECURITY_POLICY, policy);
    }
}
