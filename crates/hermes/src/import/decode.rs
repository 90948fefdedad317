//! Turns a text file into plain UTF-8, a piece at a time.

use std::io::{self, Read, Write};

use encoding_rs::{DecoderResult, UTF_8};

const PIECE_BYTES: usize = 64 << 10;
/// What some programs pad the end of a file with. JSON has neither anywhere.
const PADDING: [char; 2] = ['\0', '\u{1a}'];

/// Why a file was not decoded: the encoding that it seemed to have and is not valid in, or the disk.
pub enum DecodeError {
    Utf8,
    Utf16,
    Io(io::Error),
}

impl From<io::Error> for DecodeError {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

/// Decodes UTF-8, or the UTF-16 that a redirection in Windows PowerShell writes. Returns the
/// length of the text without the padding at its end.
pub fn to_utf8(mut source: impl Read, mut output: impl Write) -> Result<u64, DecodeError> {
    let mut decoder = UTF_8.new_decoder();
    let mut bytes = vec![0; PIECE_BYTES];
    let mut text = String::with_capacity(4 * PIECE_BYTES);
    let mut is_line_start = true;
    let mut written = 0;
    let mut unpadded = 0;
    loop {
        let count = source.read(&mut bytes)?;
        let is_last = count == 0;
        text.clear();
        let (result, _) =
            decoder.decode_to_string_without_replacement(&bytes[..count], &mut text, is_last);
        match result {
            DecoderResult::InputEmpty => {}
            _ if decoder.encoding() == UTF_8 => return Err(DecodeError::Utf8),
            _ => return Err(DecodeError::Utf16),
        }
        for mut line in text.split_inclusive('\n') {
            // Files that were joined end to end keep their byte-order marks.
            if is_line_start {
                line = line.trim_start_matches('\u{feff}');
            }
            is_line_start = line.ends_with('\n');
            output.write_all(line.as_bytes())?;
            let content = line.trim_end_matches(PADDING);
            if !content.is_empty() {
                unpadded = written + content.len() as u64;
            }
            written += line.len() as u64;
        }
        if is_last {
            output.flush()?;
            return Ok(unpadded);
        }
    }
}
