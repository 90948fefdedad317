//! The pages for someone who is not signed in. They are plain HTML, so that nothing of the app is
//! run for a stranger.

use axum::{
    http::{StatusCode, header},
    response::{Html, IntoResponse, Response},
};
use stoa_i18n::Locale;
use stoa_markdown::escape;
use stoa_model::Error;

use super::{Site, assets, status_of};

const POLICY: &str = "default-src 'none'; style-src 'self'; img-src data:; \
                      script-src 'self'; connect-src 'self'; \
                      form-action 'self'; frame-ancestors 'none'";

impl Site {
    /// Renders a page around `content`, which is HTML. An error is shown, and sets the status.
    pub(super) fn plain_page(
        &self,
        locale: Locale,
        title: &str,
        error: Option<Error>,
        content: &str,
    ) -> Response {
        let alert = match &error {
            Some(error) => {
                let message = escape(&locale.sentence(&error.reason, &error.args, &error.message));
                format!(r#"<p class="problem" role="alert">{message}</p>"#)
            }
            None => String::new(),
        };
        let html = format!(
            include_str!("plain.html"),
            language = locale.language(),
            direction = locale.direction(),
            title = escape(title),
            base = self.base,
            sheet = assets::STYLE,
            alert = alert,
            content = content,
        );
        let status = error.as_ref().map_or(StatusCode::OK, status_of);
        let policy = [(header::CONTENT_SECURITY_POLICY, POLICY)];
        (status, policy, Html(html)).into_response()
    }
}
