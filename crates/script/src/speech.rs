//! A stand-in for a speech service with OpenAI's audio routes.
//!
//! It hears what a recording holds between `<said>` and `</said>`, or else [`HEARD`], and speaks a
//! tone whose length follows the text's. Both are recorded.

use std::{f32::consts::TAU, sync::Arc};

use axum::{
    Json, Router,
    body::Bytes,
    extract::State,
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::post,
};
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::{Recorded, bearer};

const HEARD: &str = "What does the microphone hear?";
const SAMPLES_PER_SECOND: u32 = 8000;
const SAMPLES_PER_CHARACTER: usize = 160;

pub type Requests = Arc<Mutex<Vec<Recorded>>>;

pub fn routes(requests: Requests) -> Router {
    let list = async |State(requests): State<Requests>| Json(requests.lock().clone());
    Router::new()
        .route("/v1/audio/transcriptions", post(transcribe))
        .route("/v1/audio/speech", post(speak))
        .route("/v1/audio/requests", axum::routing::get(list))
        .with_state(requests)
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}

/// A recording that says `fail` is refused.
async fn transcribe(State(requests): State<Requests>, headers: HeaderMap, form: Bytes) -> Response {
    let text = String::from_utf8_lossy(&form);
    let key = bearer(&headers);
    let body = json!({"file": between(&text, "filename=\"", "\""), "bytes": form.len()});
    requests.lock().push(Recorded {
        key: key.clone(),
        body,
    });
    let heard = between(&text, "<said>", "</said>").unwrap_or(HEARD);
    if heard == "fail" {
        let message = format!("The key {} is out of credit", key.unwrap_or_default());
        let refusal = json!({"error": {"message": message}});
        return (StatusCode::PAYMENT_REQUIRED, Json(refusal)).into_response();
    }
    match between(&text, "name=\"response_format\"\r\n\r\n", "\r\n") {
        Some("text") => heard.to_owned().into_response(),
        _ => Json(json!({"text": heard})).into_response(),
    }
}

async fn speak(
    State(requests): State<Requests>,
    headers: HeaderMap,
    Json(body): Json<Value>,
) -> impl IntoResponse {
    let length = body["input"].as_str().unwrap_or_default().len();
    let key = bearer(&headers);
    requests.lock().push(Recorded { key, body });
    let sound = tone(length * SAMPLES_PER_CHARACTER);
    ([(header::CONTENT_TYPE, "audio/wav")], sound)
}

/// A WAV file of one channel, with eight bits a sample.
fn tone(samples: usize) -> Vec<u8> {
    let size = samples as u32;
    let rate = SAMPLES_PER_SECOND.to_le_bytes();
    let header: [&[u8]; 8] = [
        b"RIFF",
        &(size + 36).to_le_bytes(),
        b"WAVEfmt \x10\0\0\0\x01\0\x01\0",
        &rate,
        &rate,
        b"\x01\0\x08\0",
        b"data",
        &size.to_le_bytes(),
    ];
    let sample = |index| (128.0 + 16.0 * (TAU * index as f32 / 20.0).sin()) as u8;
    let mut file = header.concat();
    file.extend((0..samples).map(sample));
    file
}
