//! A push service on loopback. It checks each request's signature, and decrypts it as a browser would.

use std::sync::Arc;

use axum::{
    Router,
    body::Bytes,
    extract::{Path, State},
    http::{HeaderMap, StatusCode},
    routing::post,
};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use web_push_native::p256::{
    SecretKey,
    ecdsa::{Signature, VerifyingKey, signature::Verifier},
    elliptic_curve::sec1::ToEncodedPoint,
};

use super::*;

const AUTH: [u8; 16] = [7; 16];

/// A browser is named by the end of its endpoint. `gone` is unknown here, `stuck` is never
/// answered, and `busy` is refused the first time.
#[derive(Clone)]
pub struct PushService {
    pub origin: String,
    requests: Arc<Mutex<Vec<(String, Value)>>>,
}

fn browser_key() -> SecretKey {
    SecretKey::from_slice(&[9; 32]).unwrap()
}

impl PushService {
    pub async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let service = Self {
            origin: format!("http://{}", listener.local_addr().unwrap()),
            requests: Arc::default(),
        };
        let routes = Router::new().route("/{browser}", post(receive));
        tokio::spawn(axum::serve(listener, routes.with_state(service.clone())).into_future());
        service
    }

    /// The request with which this browser subscribes.
    pub fn subscription(&self, browser: &str) -> Value {
        let key = browser_key().public_key().to_encoded_point(false);
        json!({"subscription": {
            "endpoint": format!("{}/{browser}", self.origin),
            "keys": {"p256dh": BASE64.encode(key), "auth": BASE64.encode(AUTH)},
        }})
    }

    /// What was posted for a browser, once that is at least this many pushes.
    pub async fn received(&self, browser: &str, count: usize) -> Value {
        let own = async || {
            let requests = self.requests.lock().unwrap();
            let own = requests.iter().filter(|(to, _)| to == browser);
            own.map(|(_, push)| push.clone()).collect::<Vec<_>>()
        };
        json!(until(own, |pushes| pushes.len() >= count).await)
    }
}

async fn receive(
    State(service): State<PushService>,
    Path(browser): Path<String>,
    headers: HeaderMap,
    body: Bytes,
) -> StatusCode {
    let header = |name: &str| headers[name].to_str().unwrap();
    let decode = |text: &str| BASE64.decode(text).unwrap();
    let (token, key) = header("authorization")
        .strip_prefix("vapid t=")
        .unwrap()
        .split_once(", k=")
        .unwrap();
    let (signed, signature) = token.rsplit_once('.').unwrap();
    let signature = Signature::from_slice(&decode(signature)).unwrap();
    let signer = VerifyingKey::from_sec1_bytes(&decode(key)).unwrap();
    signer.verify(signed.as_bytes(), &signature).unwrap();
    let claims: Value = serde_json::from_slice(&decode(signed.split_once('.').unwrap().1)).unwrap();
    assert_eq!(claims["aud"], service.origin);
    assert_eq!(header("content-encoding"), "aes128gcm");
    assert!(body.len() <= 4096);

    let plain = web_push_native::decrypt(body.to_vec(), &browser_key(), &AUTH.into()).unwrap();
    let mut push: Value = serde_json::from_slice(&plain).unwrap();
    push["signer"] = json!(key);
    push["urgency"] = json!(header("urgency"));
    let is_first = {
        let mut requests = service.requests.lock().unwrap();
        requests.push((browser.clone(), push));
        requests.iter().filter(|(to, _)| *to == browser).count() == 1
    };
    match browser.as_str() {
        "gone" => StatusCode::GONE,
        "stuck" => std::future::pending().await,
        "busy" if is_first => StatusCode::SERVICE_UNAVAILABLE,
        _ => StatusCode::CREATED,
    }
}
