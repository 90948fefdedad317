//! An OpenAI-compatible model that does what the prompt tells it to, for the tests and `stoa demo`.
//!
//! The directives are listed in [`Directive`]. Every request is recorded.

mod directive;
pub mod home;
mod plan;
mod portal;
mod scenes;
mod speech;
mod wire;

use std::{io, net::Ipv4Addr, sync::Arc};

use axum::{
    Json, Router,
    extract::{DefaultBodyLimit, State},
    http::{HeaderMap, header},
    response::Response,
    routing::{get, post},
    serve::ListenerExt,
};
pub use directive::Directive;
use parking_lot::Mutex;
pub use scenes::Scenes;
use serde::Serialize;
use serde_json::{Value, json};
use tokio::{net::TcpListener, task::JoinHandle};

/// The ids that `GET /v1/models` offers. Any other id is answered too.
pub const MODELS: [&str; 2] = ["scripted", "scripted-large"];

/// One request, as the model received it.
#[derive(Clone, Debug, Serialize)]
pub struct Recorded {
    /// The bearer token that it came with.
    pub key: Option<String>,
    pub body: Value,
}

impl Recorded {
    /// Whether the agent asked for a reply, and not for a title or a summary.
    pub fn is_turn(&self) -> bool {
        plan::chore(&self.body).is_none()
    }
}

#[derive(Default)]
struct Shared {
    scenes: Scenes,
    requests: Mutex<Vec<Recorded>>,
    speech_requests: speech::Requests,
}

/// A running scripted model. Dropping it stops the server.
pub struct Script {
    base_url: String,
    shared: Arc<Shared>,
    server: JoinHandle<()>,
}

impl Script {
    /// Listens on a free loopback port.
    pub async fn start() -> io::Result<Self> {
        Self::with_scenes(Scenes::default()).await
    }

    /// A prompt that has a scene is answered as if it held that scene's directives.
    pub async fn with_scenes(scenes: Scenes) -> io::Result<Self> {
        let shared = Arc::new(Shared {
            scenes,
            ..Shared::default()
        });
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let base_url = format!("http://{}/v1", listener.local_addr()?);
        let routes = Router::new()
            .route("/v1/models", get(models))
            .route("/v1/chat/completions", post(complete))
            .route("/v1/requests", get(requests))
            .with_state(shared.clone())
            .merge(speech::routes(shared.speech_requests.clone()))
            .merge(portal::routes())
            .layer(DefaultBodyLimit::disable());
        let listener = listener.tap_io(|stream| {
            // Nothing is lost without it: tokens only arrive in larger batches.
            stream.set_nodelay(true).ok();
        });
        let server = tokio::spawn(async move {
            // It never returns: axum handles a failed connection itself, and goes on.
            axum::serve(listener, routes).await.ok();
        });
        Ok(Self {
            base_url,
            shared,
            server,
        })
    }

    pub fn base_url(&self) -> &str {
        &self.base_url
    }

    /// Every request so far, oldest first.
    pub fn requests(&self) -> Vec<Recorded> {
        self.shared.requests.lock().clone()
    }

    /// Every request to transcribe or to speak so far, oldest first.
    pub fn speech_requests(&self) -> Vec<Recorded> {
        self.shared.speech_requests.lock().clone()
    }
}

impl Drop for Script {
    fn drop(&mut self) {
        self.server.abort();
    }
}

async fn models() -> Json<Value> {
    let data = MODELS.map(|id| json!({"id": id, "object": "model", "context_length": 128_000}));
    Json(json!({"object": "list", "data": data}))
}

async fn requests(State(shared): State<Arc<Shared>>) -> Json<Vec<Recorded>> {
    Json(shared.requests.lock().clone())
}

async fn complete(
    State(shared): State<Arc<Shared>>,
    headers: HeaderMap,
    Json(body): Json<Value>,
) -> Response {
    let key = bearer(&headers);
    let (steps, serial) = {
        let mut requests = shared.requests.lock();
        let steps = plan::steps(&body, &shared.scenes, &requests);
        requests.push(Recorded {
            key,
            body: body.clone(),
        });
        (steps, requests.len())
    };
    wire::respond(&body, steps, serial).await
}

fn bearer(headers: &HeaderMap) -> Option<String> {
    let value = headers.get(header::AUTHORIZATION)?.to_str().ok()?;
    Some(value.trim_start_matches("Bearer ").to_owned())
}
