//! Tells what kind of file something is, and renders the kinds that are text.

use std::path::Path;

use stoa_model::{FileContent, FileView};

use super::MAX_TEXT_BYTES;
use crate::{digest, media, uploads::image_type};

/// How much of a file [`media_type`] needs.
pub const SIGNATURE_BYTES: u64 = 16;
pub const PDF: &str = "application/pdf";

/// The media type of a picture or a PDF.
pub fn media_type(path: &str, start: &[u8]) -> Option<&'static str> {
    if let Some(image) = image_type(start) {
        Some(image)
    } else if start.starts_with(b"%PDF-") {
        Some(PDF)
    } else if extension(path) == "svg" {
        Some("image/svg+xml")
    } else {
        None
    }
}

pub fn extension(path: &str) -> String {
    let extension = Path::new(path).extension().unwrap_or_default();
    extension.to_string_lossy().to_lowercase()
}

/// What a file holds, given its first bytes. `raw_url` serves the file whose path is added to it.
pub fn content_of(path: &str, bytes: Vec<u8>, size: u64, raw_url: &str) -> FileContent {
    match media_type(path, &bytes) {
        Some(PDF) => return FileContent::Pdf,
        Some(_) => return FileContent::Image,
        None => {}
    }
    match String::from_utf8(bytes) {
        Ok(text) if size <= MAX_TEXT_BYTES && !text.contains('\0') => {
            let is_markdown = matches!(extension(path).as_str(), "md" | "markdown");
            let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
            FileContent::Text {
                version: digest(&[&text]),
                html: is_markdown.then(|| stoa_markdown::document_at(&text, folder, raw_url)),
                text,
            }
        }
        _ => FileContent::Other,
    }
}

/// The form that shows a file better than its text or its bytes do.
pub fn view_of(path: &str, content: &FileContent, size: u64) -> Option<FileView> {
    let is_text = matches!(content, FileContent::Text { .. });
    let media_type = media::type_of(Path::new(path)).unwrap_or_default();
    match extension(path).as_str() {
        _ if size == 0 => None,
        "csv" | "tsv" | "tab" => Some(FileView::Table),
        "html" | "htm" if is_text || size > MAX_TEXT_BYTES => Some(FileView::Page),
        _ if media_type.starts_with("audio/") => Some(FileView::Audio),
        _ if media_type.starts_with("video/") => Some(FileView::Video),
        _ => None,
    }
}

/// A text file with its colours, if its language is known.
pub fn highlighted(path: &str, content: &FileContent) -> Option<String> {
    let FileContent::Text { text, .. } = content else {
        return None;
    };
    stoa_markdown::source_file(path, text)
}
