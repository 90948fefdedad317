//! Bodies that are too large to hold: a file that arrives, and one that is sent.

use axum::{body::Body, http::header, response::IntoResponse};
use futures::StreamExt;
use stoa_engine::incoming::Incoming;
use stoa_model::Error;
use tokio::{fs::File, io::AsyncReadExt};
use tokio_util::io::ReaderStream;

use crate::errors;

const PIECE_BYTES: usize = 64 << 10;

/// A request's body, which is refused by naming the limit once it is past that.
pub fn incoming(body: Body, limit: usize) -> impl Incoming {
    let refusal = errors::request_body_too_large(limit >> 20);
    incoming_or(body, limit, refusal)
}

/// A request's body, which ends with `refusal` once it is past the limit.
pub fn incoming_or(body: Body, limit: usize, refusal: Error) -> impl Incoming {
    let mut size = 0;
    body.into_data_stream().map(move |piece| {
        let piece = piece.map_err(errors::archive_upload_incomplete)?;
        size += piece.len();
        if size > limit {
            return Err(refusal.clone());
        }
        Ok(piece)
    })
}

/// Streams a whole file.
pub async fn whole_file(file: std::fs::File) -> Result<impl IntoResponse, Error> {
    let file = File::from_std(file);
    let metadata = file.metadata().await;
    let length = metadata.map_err(errors::media_file_unreadable)?.len();
    Ok(part_of_file(file, length))
}

/// Streams the next `length` bytes of a file, and declares that length.
pub fn part_of_file(file: File, length: u64) -> impl IntoResponse {
    let pieces = ReaderStream::with_capacity(file.take(length), PIECE_BYTES);
    (
        [(header::CONTENT_LENGTH, length)],
        Body::from_stream(pieces),
    )
}
