//! Picks the protocol's frames out of a worker's output, in which a plugin or a library may print
//! anything.

use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};

use crate::protocol::Frame;

pub const MAX_FRAME_BYTES: usize = 32 << 20;
const PIECE_BYTES: u64 = 64 << 10;
const START: &[u8] = br#"{"jsonrpc""#;

#[derive(Debug, PartialEq)]
pub struct TooLong;

/// Reads the next frame, or `None` at the end of the output. However long a line of something else
/// is, only a piece of it is held.
pub async fn next(output: &mut (impl AsyncBufRead + Unpin)) -> Option<Result<Frame, TooLong>> {
    let mut line = Vec::new();
    loop {
        let mut piece = output.take(PIECE_BYTES);
        if piece.read_until(b'\n', &mut line).await.ok()? == 0 {
            return None;
        }
        if line.ends_with(b"\n") {
            let frame = |start| serde_json::from_slice::<Frame>(&line[start..]).ok();
            match memchr::memmem::find_iter(&line, START).find_map(frame) {
                Some(frame) => return Some(Ok(frame)),
                None => line.clear(),
            }
        } else if line.len() > MAX_FRAME_BYTES {
            return Some(Err(TooLong));
        } else {
            // Keep a frame that has begun, or else the bytes with which one might.
            let tail = line.len().saturating_sub(START.len());
            let keep_from = memchr::memmem::find(&line, START).unwrap_or(tail);
            line.drain(..keep_from);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use serde_json::json;

    use super::*;

    fn all(mut output: &[u8]) -> Vec<Result<Frame, TooLong>> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .build()
            .unwrap();
        std::iter::from_fn(|| runtime.block_on(next(&mut output))).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(7),
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_frame_is_found_after_any_garbage(
            garbage: Vec<u8>,
            padding in 65_400..65_600usize,
            text: String,
        ) {
            let frame = format!("{{\"jsonrpc\": \"2.0\", \"result\": {}}}\n", json!(text));
            let frame = frame.as_bytes();
            let output = [&garbage, &b"x".repeat(padding), frame, &garbage, START, frame].concat();
            let found = || Ok(Frame::response(json!(null), &text));
            prop_assert_eq!(all(&output), [found(), found()]);
        }
    }

    #[test]
    fn a_frame_that_never_ends_is_refused() {
        assert_eq!(
            all(&[START, &vec![b' '; MAX_FRAME_BYTES]].concat()),
            [Err(TooLong)]
        );
    }
}
