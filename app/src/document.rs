//! The HTML around the app. It is rendered on the server alone.

use axum::http::header::CONTENT_SECURITY_POLICY;
use leptos::{nonce::use_nonce, prelude::*};
use leptos_axum::ResponseOptions;

use crate::{
    frame::Boot,
    i18n::{self, replies::translated, t, verbatim},
    routes::App,
};

const VIEWPORT: &str = verbatim(
    "width=device-width, initial-scale=1, viewport-fit=cover, \
    interactive-widget=resizes-content",
);

pub fn document(boot: Boot) -> impl IntoView {
    set_policy();
    let [style, script, link, wasm] = [".css", ".js", "-link.js", ".wasm"]
        .map(|ending| format!("{}/assets/{}{ending}", boot.base, boot.build));
    let [manifest, icon] =
        ["manifest.webmanifest", "icon-192.png"].map(|name| format!("{}/{name}", boot.base));
    let locale = i18n::locale();
    // The build is in it too, since that decides which texts the chat needs.
    let texts = locale.translates().then(|| {
        let Boot { base, build, .. } = &boot;
        format!(
            "{base}/texts/{}/{build}-{:x}",
            locale.language(),
            locale.version()
        )
    });
    let preload_texts = texts.as_ref().map(|folder| {
        let href = format!("{folder}/chat");
        view! { <link rel="preload" href=href r#as="fetch" crossorigin="anonymous" /> }
    });
    provide_context(translated(boot));
    view! {
        <!DOCTYPE html>
        <html
            lang=locale.language()
            dir=locale.direction()
            data-locale=locale.tag()
            data-texts=texts
            data-missing=t!("is no longer there, or cannot be shown.")
        >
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
                {preload_texts}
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
