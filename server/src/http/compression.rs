//! Compresses pages and the replies of server functions, which are whole before they are sent.

use axum::{
    body::Body,
    extract::Request,
    http::{HeaderMap, HeaderValue, header},
    middleware::Next,
    response::Response,
};
use brotli::enc::BrotliEncoderParams;
use stoa_model::Error;

use super::{Reply, read_body, visitor::text};

const SMALLEST_BYTES: usize = 2 << 10;

pub fn accepts_brotli(request: &HeaderMap) -> bool {
    text(request, "accept-encoding")
        .unwrap_or_default()
        .split(',')
        .any(|encoding| encoding.trim() == "br")
}

pub async fn compress(request: Request, next: Next) -> Reply {
    if !accepts_brotli(request.headers()) {
        return Ok(next.run(request).await);
    }
    let (mut parts, body) = next.run(request).await.into_parts();
    let plain = read_body(body, usize::MAX).await?;
    if plain.len() < SMALLEST_BYTES {
        return Ok(Response::from_parts(parts, plain.into()));
    }
    let compress = move || {
        let (quick, mut bytes) = (
            BrotliEncoderParams {
                quality: 4,
                lgwin: 18,
                ..Default::default()
            },
            Vec::new(),
        );
        brotli::BrotliCompress(&mut &*plain, &mut bytes, &quick).map(|_| bytes)
    };
    let bytes = tokio::task::spawn_blocking(compress)
        .await
        .map_err(std::io::Error::from)
        .flatten();
    let bytes = bytes
        .map_err(|error| Error::unavailable(format!("The reply cannot be compressed: {error}.")))?;
    parts.headers.remove(header::CONTENT_LENGTH);
    parts
        .headers
        .insert(header::CONTENT_ENCODING, HeaderValue::from_static("br"));
    Ok(Response::from_parts(parts, Body::from(bytes)))
}
