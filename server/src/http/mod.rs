//! The routes. Only those in [`open_routes`] need no sign-in.

mod access;
mod api;
mod assets;
mod compression;
pub mod connections;
mod installable;
mod login;
mod metrics;
mod openapi;
mod pages;
mod plain;
mod previews;
mod shares;
mod socket;
mod speech;
mod streams;
mod style;
mod terminal;
mod texts;
mod transfers;
mod visitor;
mod workspace;

use std::{io::Write, net::SocketAddr, sync::Arc};

pub use access::bearer;
use axum::{
    Json, Router,
    body::{Body, Bytes},
    extract::{DefaultBodyLimit, Request, State},
    http::{HeaderName, HeaderValue, StatusCode, header},
    middleware,
    response::{IntoResponse, Response},
    routing::{MethodRouter, any, get, post},
};
use serde_json::json;
use stoa_engine::Engine;
use stoa_hermes::Logged;
use stoa_model::Error;
pub use visitor::Network;

use crate::{errors, oidc::Provider};

/// The state that every handler shares.
#[derive(Clone)]
pub struct Site {
    pub engine: Engine,
    /// The base path: empty, or like `/hermes`.
    base: Arc<str>,
    address: SocketAddr,
    network: Arc<Network>,
    request_times: metrics::RequestTimes,
    pub runs: Arc<crate::openai::Runs>,
    provider: Option<Arc<Provider>>,
    /// The sign-ins of those who are at the provider now.
    trips: Arc<login::Trips>,
}

/// Paths with their handlers. Routes are data, so that `stoa routes` can list them and one test can
/// walk them all.
pub type Routes = Vec<(&'static str, MethodRouter<Site>)>;

/// The routes that need no sign-in. `/v1` asks for a key of its own, and a preview for its token.
fn open_routes(network: &Network) -> Routes {
    let health = json!({"status": "ok", "version": env!("CARGO_PKG_VERSION")});
    let own = vec![
        ("/health", get(Json(health))),
        (
            "/share/{token}",
            get(shares::show).layer(compression::layer()),
        ),
        ("/assets/{name}", get(assets::serve)),
        ("/texts/{language}/{version}/{part}", get(texts::serve)),
    ];
    [
        own,
        login::routes(),
        installable::routes(),
        previews::routes(),
        crate::openai::routes(&network.cors_origins),
    ]
    .concat()
}

fn signed_in_routes() -> Routes {
    let own = vec![
        ("/", get(pages::home)),
        // It has a limit of its own, above the one that axum would apply inside Leptos.
        (
            "/api/{name}",
            any(api::call).layer((DefaultBodyLimit::disable(), compression::layer())),
        ),
        (
            "/openapi.json",
            get(openapi::serve).layer(compression::layer()),
        ),
        ("/metrics", get(metrics::serve)),
        ("/socket", get(socket::upgrade)),
        ("/p/{profile}/c/{id}/terminal", get(terminal::upgrade)),
        ("/logout", post(login::sign_out)),
    ];
    [
        own,
        speech::routes(),
        transfers::routes(),
        workspace::routes(),
    ]
    .concat()
}

/// Every route, page and server function.
pub fn all_paths() -> Vec<String> {
    let routes = [open_routes(&Network::default()), signed_in_routes()]
        .concat()
        .into_iter()
        .map(|(path, _)| path);
    let functions = leptos::server_fn::axum::server_fn_paths().map(|(path, _)| path);
    let mut paths: Vec<_> = routes
        .chain(functions)
        .map(str::to_owned)
        .chain(pages::paths())
        .collect();
    paths.sort();
    paths.dedup();
    paths
}

impl Site {
    pub fn new(
        engine: Engine,
        base: &str,
        address: SocketAddr,
        network: Network,
        provider: Option<Provider>,
    ) -> Self {
        Self {
            engine,
            base: base.into(),
            address,
            network: network.into(),
            request_times: metrics::request_times(),
            runs: Arc::default(),
            provider: provider.map(Arc::new),
            trips: Arc::default(),
        }
    }

    pub fn url(&self) -> String {
        format!("http://{}{}", self.address, self.base)
    }

    /// Prints a one-time sign-in link, if the owner has no password and a new link is due.
    pub async fn print_link_if_needed(&self) -> Result<(), Error> {
        if !self.engine.owner_has_password().await?
            && let Some(token) = self.engine.new_link_token()
        {
            let link = format!("{}/login?token={token}", self.url());
            // `println!` would panic if nobody reads the output any more.
            writeln!(std::io::stdout(), "Sign in with this one-time link: {link}")
                .or_log("the sign-in link was not printed");
        }
        Ok(())
    }

    pub fn router(self) -> Router {
        any_spawner::Executor::init_tokio().expect("there is one router");
        let signed_in = router_of(signed_in_routes())
            .fallback(get(pages::render).layer(compression::layer()))
            .layer(middleware::from_fn_with_state(
                self.clone(),
                access::require_sign_in,
            ));
        let routes = router_of(open_routes(&self.network))
            .merge(signed_in)
            .layer(middleware::from_fn(texts::translate_errors))
            .layer(middleware::from_fn_with_state(
                self.clone(),
                metrics::observe,
            ));
        // A layer of the inner router would run after the route had been chosen.
        Router::new()
            .fallback_service(routes.with_state(self.clone()))
            .layer(middleware::from_fn_with_state(
                self.clone(),
                visitor::identify,
            ))
            .layer(middleware::map_request_with_state(self, strip_base))
            .layer(middleware::map_response(add_default_headers))
    }
}

fn router_of(routes: Routes) -> Router<Site> {
    let mut router = Router::new();
    for (path, methods) in routes {
        router = router.route(path, methods);
    }
    router
}

/// Takes the base path off a request that has it. A proxy may pass the prefix on, or strip it.
async fn strip_base(State(site): State<Site>, mut request: Request) -> Request {
    let target = request
        .uri()
        .path_and_query()
        .map_or("/", |target| target.as_str());
    if let Some(rest) = target.strip_prefix(&*site.base)
        && (rest.is_empty() || rest.starts_with(['/', '?']))
        && let Ok(uri) = format!("/{}", rest.trim_start_matches('/')).parse()
    {
        *request.uri_mut() = uri;
    }
    request
}

/// Adds the strictest caching and security headers, where a handler has not set its own.
async fn add_default_headers(mut response: Response) -> Response {
    for (name, value) in [
        (header::CACHE_CONTROL, "no-store"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (
            HeaderName::from_static("cross-origin-resource-policy"),
            "same-origin",
        ),
        (header::REFERRER_POLICY, "same-origin"),
        (
            header::CONTENT_SECURITY_POLICY,
            "default-src 'none'; frame-ancestors 'none'; sandbox allow-downloads",
        ),
    ] {
        response
            .headers_mut()
            .entry(name)
            .or_insert(HeaderValue::from_static(value));
    }
    response
}

/// An error as a response: the JSON of [`Error`], with the fitting status.
struct ErrorResponse(Error);

type HttpResult = Result<Response, ErrorResponse>;

impl From<Error> for ErrorResponse {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for ErrorResponse {
    fn into_response(self) -> Response {
        (status_of(&self.0), Json(self.0)).into_response()
    }
}

pub fn status_of(error: &Error) -> StatusCode {
    StatusCode::from_u16(error.code.status()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
}

/// Reads a whole body, or refuses it by naming the limit.
pub async fn read_body(body: Body, limit: usize) -> Result<Bytes, Error> {
    axum::body::to_bytes(body, limit)
        .await
        .map_err(|_| errors::request_body_too_large(limit >> 20))
}

/// Runs `work` to its end even if the client goes away, since half an operation is worse than none.
pub async fn run_to_completion<Value: Send + 'static>(
    work: impl Future<Output = Value> + Send + 'static,
) -> Result<Value, Error> {
    tokio::spawn(work)
        .await
        .map_err(errors::request_task_failed)
}
