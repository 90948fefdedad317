//! Speech to text and text to speech. Only a provider that the profile's config names is used.

use std::{fs, io, path::Path};

use stoa_model::{ErrorCode, MAX_RECORDING_BYTES, Result, SpeechForm, SpeechProviders};

use crate::{
    blocking,
    installation::scratch_folder,
    scope::{Chat, Manage, Scope},
};

/// Every provider takes this many at once.
const MAX_SPOKEN_CHARS: usize = 2000;

pub struct Sound {
    pub bytes: Vec<u8>,
    pub media_type: &'static str,
}

pub async fn providers(scope: &Scope<Chat>) -> Result<SpeechProviders> {
    Ok(scope.config().await?.speech_providers())
}

pub async fn forms(scope: &Scope<Manage>) -> Result<Vec<SpeechForm>> {
    scope.admin().await?.speech_forms().await
}

/// What is said in a recording, which is not kept.
pub async fn transcribe(scope: &Scope<Chat>, recording: impl AsRef<[u8]>) -> Result<String> {
    let recording = recording.as_ref();
    if recording.len() > MAX_RECORDING_BYTES {
        return Err(errors::recording_too_large(MAX_RECORDING_BYTES >> 20));
    }
    if providers(scope).await?.stt.is_none() {
        return Err(errors::no_speech_to_text(scope.name()));
    }
    let extension = extension_of(recording).ok_or_else(errors::recording_format_unknown)?;
    let folder = scratch_folder(&scope.engine)?;
    let path = folder.path().join(format!("recording.{extension}"));
    let written = tokio::fs::write(&path, recording).await;
    written.map_err(errors::speech_file_failed)?;
    let transcribed = scope.worker().await?.transcribe(path).await;
    transcribed.map_err(|error| match error.code {
        ErrorCode::Invalid => errors::transcription_failed(cause_of(&error)),
        _ => error,
    })
}

pub async fn speak(scope: &Scope<Chat>, text: String) -> Result<Sound> {
    if text.trim().is_empty() || text.chars().count() > MAX_SPOKEN_CHARS {
        return Err(errors::bad_spoken_text(MAX_SPOKEN_CHARS));
    }
    if providers(scope).await?.tts.is_none() {
        return Err(errors::no_text_to_speech(scope.name()));
    }
    let folder = scratch_folder(&scope.engine)?;
    let worker = scope.worker().await?;
    let spoken = worker.speak(text, folder.path().to_owned()).await;
    let files = spoken.map_err(|error| match error.code {
        ErrorCode::Invalid => errors::speaking_failed(cause_of(&error)),
        _ => error,
    })?;
    let bytes = blocking(move || joined(&files).map_err(errors::speech_file_failed)).await?;
    let media_type = infer::get(&bytes).map_or("audio/mpeg", |kind| kind.mime_type());
    Ok(Sound { bytes, media_type })
}

fn joined(files: &[impl AsRef<Path>]) -> io::Result<Vec<u8>> {
    let parts: io::Result<Vec<_>> = files.iter().map(fs::read).collect();
    Ok(parts?.concat())
}

/// Hermes' own words, without the profile's name.
fn cause_of(error: &stoa_model::Error) -> &str {
    let cause = error.args.get("said").unwrap_or(&error.message);
    cause.trim_end_matches('.')
}

/// The extension by which every Hermes knows a recording's format. Chrome records WebM, Firefox
/// Ogg or WebM, and Safari MP4.
fn extension_of(recording: &[u8]) -> Option<&'static str> {
    match infer::get(recording)?.extension() {
        "webm" | "mkv" => Some("webm"),
        "ogg" | "opus" => Some("ogg"),
        "mp4" | "m4v" | "mov" => Some("mp4"),
        known @ ("m4a" | "mp3" | "wav" | "flac" | "aac") => Some(known),
        _ => None,
    }
}

mod errors {
    stoa_model::errors! {
        Conflict no_speech_to_text(profile) = "The profile {profile} has no service for speech to \
            text. Choose one in its settings, under Speech.";
        Conflict no_text_to_speech(profile) = "The profile {profile} has no service for text to \
            speech. Choose one in its settings, under Speech.";
        TooLarge recording_too_large(megabytes) = "A recording may be up to {megabytes} MB.";
        Invalid recording_format_unknown() =
            "That is not a recording. Send WebM, Ogg, MP4, M4A, MP3, WAV, FLAC or AAC.";
        Invalid bad_spoken_text(limit) = "Give a text of up to {limit} characters to speak.";
        Unavailable transcription_failed(cause) = "The recording was not transcribed: {cause}.";
        Unavailable speaking_failed(cause) = "The text was not spoken: {cause}.";
        Unavailable speech_file_failed(cause) =
            "Cannot keep the sound in Stoa's data directory: {cause}. Check the disk.";
    }
}
