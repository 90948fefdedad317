//! The routes. All but `/health`, `/login` and the assets need a sign-in, or for `/v1` a key.

mod access;
mod api;
mod assets;
mod login;
mod pages;
mod socket;
mod transfers;
mod workspace;

use std::{net::SocketAddr, sync::Arc};

use axum::{
    Json, Router,
    extract::{DefaultBodyLimit, Request, State},
    http::{HeaderValue, StatusCode, header},
    middleware,
    response::{IntoResponse, Response},
    routing::{any, get, post},
};
use serde_json::json;
use stoa_engine::Engine;
use stoa_model::Error;

#[derive(Clone)]
pub struct Site {
    engine: Engine,
    /// Empty, or like `/hermes`.
    base: Arc<str>,
    address: SocketAddr,
}

impl Site {
    pub fn new(engine: Engine, base: &str, address: SocketAddr) -> Self {
        Self { engine, base: base.into(), address }
    }

    pub fn url(&self) -> String {
        format!("http://{}{}", self.address, self.base)
    }

    pub fn print_link_if_needed(&self) {
        if !self.engine.has_password() && !self.engine.link_is_unused() {
            println!("Sign in with this one-time link: {}/login?token={}", self.url(), self.engine.new_link_token());
        }
    }

    pub fn router(self) -> Router {
        any_spawner::Executor::init_tokio().expect("there is one router");
        let signed_in = Router::new()
            .route("/", get(pages::home))
            .route("/api/{name}", any(api::call).layer(DefaultBodyLimit::disable()))
            .route("/socket", get(socket::upgrade))
            .route("/logout", post(login::sign_out))
            .merge(transfers::routes())
            .merge(workspace::routes())
            .fallback(get(pages::render))
            .layer(middleware::from_fn_with_state(self.clone(), access::require_sign_in));
        let all = Router::new()
            .route("/health", get(Json(json!({"status": "ok", "version": env!("CARGO_PKG_VERSION")}))))
            .route("/login", get(login::arrive).post(login::submit))
            .route("/assets/{name}", get(assets::serve))
            .merge(signed_in)
            .with_state(self.clone())
            .merge(crate::openai::routes(self.engine.clone()));
        // A layer of the inner router would run after the route had been chosen.
        Router::new()
            .fallback_service(all)
            .layer(middleware::map_request_with_state(self, strip_base))
            .layer(middleware::map_response(protect))
    }
}

/// A proxy may pass the prefix on, or strip it.
async fn strip_base(State(site): State<Site>, mut request: Request) -> Request {
    let target = request.uri().path_and_query().map_or("/", |target| target.as_str());
    let rest = target.strip_prefix(&*site.base).filter(|rest| rest.is_empty() || rest.starts_with(['/', '?']));
    if let Some(uri) = rest.and_then(|rest| format!("/{}", rest.trim_start_matches('/')).parse().ok()) {
        *request.uri_mut() = uri;
    }
    request
}

async fn protect(mut response: Response) -> Response {
    for (name, value) in [
        (header::CACHE_CONTROL, "no-store"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CONTENT_SECURITY_POLICY, "default-src 'none'; frame-ancestors 'none'; sandbox allow-downloads"),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

/// Answers as `{code, message}` with the fitting status.
struct Refusal(Error);

type Reply = Result<Response, Refusal>;

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (status_of(&self.0), Json(self.0)).into_response()
    }
}

pub fn status_of(error: &Error) -> StatusCode {
    StatusCode::from_u16(error.code.status()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
}

/// Reads a whole body, or refuses it by naming the limit.
pub async fn read_body(body: axum::body::Body, limit: usize) -> Result<axum::body::Bytes, Error> {
    axum::body::to_bytes(body, limit).await.map_err(|_| {
        let message =
            format!("That is over the limit of {} MB, or it did not arrive whole. Send less at once.", limit >> 20);
        Error::new(stoa_model::ErrorCode::TooLarge, message)
    })
}

/// Runs to its end even if the client goes away, since half an operation is worse than none.
pub async fn to_the_end<Value: Send + 'static>(
    work: impl Future<Output = Value> + Send + 'static,
) -> Result<Value, Error> {
    tokio::spawn(work)
        .await
        .map_err(|error| Error::unavailable(format!("Stoa could not finish that: {error}. Try again.")))
}
