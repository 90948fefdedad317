//! Sends the files that a reply names with `MEDIA:`.

use std::path::Path;

use axum::body::Bytes;
use stoa_engine::media;
use stoa_i18n::phrase;
use stoa_markdown::file_name;
use stoa_model::Result;
use tokio::io::AsyncReadExt;

use super::{Channel, Recipient, errors};

/// The most that the Bot API takes, and the most that it takes as a photo.
const MAX_BYTES: u64 = 50 << 20;
const MAX_PHOTO_BYTES: usize = 10 << 20;
const DOCUMENT: &str = "Document";

pub struct Outgoing {
    path: String,
    /// Telegram's name for how it is shown.
    kind: &'static str,
}

/// The files that a turn's replies name, once each.
pub fn named_in(texts: &[String]) -> Vec<Outgoing> {
    let mut files: Vec<Outgoing> = Vec::new();
    for text in texts {
        for path in stoa_markdown::media_paths(text) {
            if files.iter().all(|file| file.path != path) {
                let kind = kind_of(&path, text);
                files.push(Outgoing { path, kind });
            }
        }
    }
    files
}

/// The directives are Hermes' own.
fn kind_of(path: &str, reply: &str) -> &'static str {
    let extension = Path::new(path).extension().unwrap_or_default();
    match extension.to_string_lossy().to_lowercase().as_str() {
        _ if reply.contains("[[as_document]]") => DOCUMENT,
        "png" | "jpg" | "jpeg" | "webp" => "Photo",
        "gif" => "Animation",
        "mp4" => "Video",
        "ogg" | "opus" | "mp3" | "m4a" if reply.contains("[[audio_as_voice]]") => "Voice",
        "mp3" | "m4a" => "Audio",
        _ => DOCUMENT,
    }
}

impl Channel {
    /// Sends a file, or says in the chat and on the page why not.
    pub(super) async fn send_file(&self, to: &Recipient, file: &Outgoing) {
        let name = file_name(&file.path);
        let cause = match self.read_file(to, &file.path).await {
            Err(error) => error.message,
            Ok(bytes) => {
                let send = |kind| self.client.send_file(to.place, kind, name, &bytes);
                let is_large_photo = file.kind == "Photo" && bytes.len() > MAX_PHOTO_BYTES;
                let kind = if is_large_photo { DOCUMENT } else { file.kind };
                let sent = match send(kind).await {
                    // Telegram refuses a very tall picture, and a voice message to some people.
                    Err(failure) if failure.code == Some(400) && kind != DOCUMENT => {
                        send(DOCUMENT).await
                    }
                    sent => sent,
                };
                match sent {
                    Ok(()) => return,
                    Err(failure) => failure.explained(),
                }
            }
        };
        let words = phrase!("{name} was not sent. {cause}", name, cause);
        let locale = self.locale_in(to.place).await;
        self.client.tell(to.place, &locale.reword_own(&words)).await;
        self.note_undelivered(to, words).await;
    }

    async fn read_file(&self, to: &Recipient, path: &str) -> Result<Bytes> {
        let scope = self.bot.scope(&to.profile).await?;
        let file = media::open_to_send(&scope, to.conversation.clone(), path.to_owned()).await?;
        let mut bytes = Vec::new();
        let mut file = tokio::fs::File::from_std(file).take(MAX_BYTES + 1);
        let length = file.read_to_end(&mut bytes).await;
        if length.map_err(crate::errors::media_file_unreadable)? as u64 > MAX_BYTES {
            return Err(errors::telegram_file_too_large_to_send(MAX_BYTES >> 20));
        }
        Ok(bytes.into())
    }
}
