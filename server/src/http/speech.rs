//! The routes that carry sound: a recording in, and speech out.

use axum::{
    Extension, Json, body::Body, extract::Path, http::header, response::IntoResponse, routing::post,
};
use schemars::JsonSchema;
use serde::Deserialize;
use stoa_engine::{Caller, Chat, speech};
use stoa_model::{MAX_RECORDING_BYTES, Transcription};

use super::{HttpResult, Routes, read_body, run_to_completion};
use crate::errors;

const MAX_TEXT_BODY_BYTES: usize = 1 << 20;

pub fn routes() -> Routes {
    vec![
        ("/p/{profile}/transcribe", post(transcribe)),
        ("/p/{profile}/speak", post(speak)),
    ]
}

#[derive(Deserialize, JsonSchema)]
pub struct Speak {
    text: String,
}

async fn transcribe(
    Extension(caller): Extension<Caller>,
    Path(profile): Path<String>,
    body: Body,
) -> HttpResult {
    let scope = caller.scope::<Chat>(&profile.parse()?).await?;
    let recording = read_body(body, MAX_RECORDING_BYTES).await?;
    let transcribing = async move { speech::transcribe(&scope, recording).await };
    let text = run_to_completion(transcribing).await??;
    Ok(Json(Transcription { text }).into_response())
}

async fn speak(
    Extension(caller): Extension<Caller>,
    Path(profile): Path<String>,
    body: Body,
) -> HttpResult {
    let scope = caller.scope::<Chat>(&profile.parse()?).await?;
    let body = read_body(body, MAX_TEXT_BODY_BYTES).await?;
    let Speak { text } = serde_json::from_slice(&body).map_err(errors::spoken_text_missing)?;
    // If it were dropped, Hermes would make its scratch folder anew, and nothing would remove that.
    let sound = run_to_completion(async move { speech::speak(&scope, text).await }).await??;
    Ok(([(header::CONTENT_TYPE, sound.media_type)], sound.bytes).into_response())
}
