//! The pages for someone who is not signed in. They are plain HTML, so that nothing of the app is run for a stranger.

use axum::{
    http::{StatusCode, header},
    response::{Html, IntoResponse, Response},
};
use stoa_markdown::escape;
use stoa_model::Error;

use super::{Site, assets, status_of};

const POLICY: &str = "default-src 'none'; style-src 'self'; img-src data:; form-action 'self'; frame-ancestors 'none'";

impl Site {
    /// `content` is HTML.
    pub(super) fn plain_page(&self, title: &str, error: Option<Error>, content: &str) -> Response {
        let alert = error.iter().map(|error| {
            format!(
                r#"<p class="problem" role="alert">{}</p>"#,
                escape(&error.message)
            )
        });
        let html = format!(
            include_str!("plain.html"),
            title = escape(title),
            base = self.base,
            sheet = assets::STYLE,
            alert = alert.collect::<String>(),
            content = content,
        );
        (
            error.as_ref().map_or(StatusCode::OK, status_of),
            [(header::CONTENT_SECURITY_POLICY, POLICY)],
            Html(html),
        )
            .into_response()
    }
}
