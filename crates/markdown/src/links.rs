//! Links, paths and media. Nothing is fetched from another site until someone clicks it.

use linkify::{LinkFinder, LinkKind};

use crate::escape;

const FILE_ENDINGS: &str = "md txt csv tsv json jsonl yaml yml toml ini html css js ts tsx jsx \
    py rs go c h cpp java rb sh sql \
                            png jpg jpeg gif webp svg pdf";

/// Whether text is a name with a slash, or with the ending of a common kind of file.
pub fn is_path(text: &str) -> bool {
    let plain = text
        .chars()
        .all(|c| c.is_alphanumeric() || "/._-~+".contains(c))
        && !text.starts_with("//");
    let ending = text.rsplit_once('.').map_or("", |(_, ending)| ending);
    let has_folder =
        text.trim_start_matches('/').contains('/') && text.contains(char::is_alphabetic);
    plain && (has_folder || FILE_ENDINGS.split(' ').any(|known| known == ending))
}

/// The opening tag of a link that opens a file.
pub fn opens_file(path: &str) -> String {
    format!(
        "<a role=\"button\" tabindex=\"0\" data-path=\"{}\">",
        escape(path)
    )
}

fn is_web(url: &str) -> bool {
    ["http://", "https://"]
        .iter()
        .any(|scheme| url.to_lowercase().starts_with(scheme))
}

/// The opening tag of a link. One with any other scheme than the web's or mail's leads nowhere.
pub fn link(url: &str) -> String {
    if is_web(url) || url.to_lowercase().starts_with("mailto:") {
        let url = escape(url);
        return format!("<a href=\"{url}\" target=\"_blank\" rel=\"noopener noreferrer\">");
    }
    if is_path(url) {
        return opens_file(url);
    }
    "<a>".to_owned()
}

/// Text in which each bare address is a link.
pub fn linked(text: &str) -> String {
    let mut finder = LinkFinder::new();
    finder.kinds(&[LinkKind::Url]);
    let mut html = String::new();
    for span in finder.spans(text) {
        let piece = span.as_str();
        if span.kind().is_some() && is_web(piece) {
            html += &format!("{}{}</a>", link(piece), escape(piece));
        } else {
            html += &escape(piece);
        }
    }
    html
}

/// Like [`linked`], with each of the agent's `MEDIA:/path` shown in place.
pub fn with_media(text: &str) -> String {
    let mut parts = text.split("MEDIA:");
    let mut html = linked(parts.next().unwrap_or_default());
    for part in parts {
        let named = part.trim_start_matches(' ');
        let bare = named
            .split(char::is_whitespace)
            .next()
            .unwrap_or_default()
            .trim_end_matches(['.', ',', ')']);
        let (path, rest) = named
            .strip_prefix('"')
            .and_then(|quoted| quoted.split_once('"'))
            .unwrap_or((bare, &named[bare.len()..]));
        html += &match media(path) {
            Some(media) => media + &linked(rest),
            None if is_web(path) => linked(named),
            None => format!("MEDIA:{}", linked(part)),
        };
    }
    html
}

/// The HTML that shows or opens a local file, or `None` if `path` does not name one.
fn media(path: &str) -> Option<String> {
    if !path.starts_with(['/', '~']) {
        return None;
    }
    let (_, ending) = path.rsplit_once('.')?;
    let ending = ending.to_lowercase();
    // It is relative to /p/<profile>/c/<id>, under whatever base path.
    let source = format!(
        "../media?path={}",
        form_urlencoded::byte_serialize(path.as_bytes()).collect::<String>()
    );
    let name = escape(path.rsplit('/').next().unwrap_or_default());
    Some(match ending.as_str() {
        "png" | "jpg" | "jpeg" | "gif" | "webp" | "svg" => {
            format!(
                "<a class=\"media\" href=\"{source}\" target=\"_blank\">\
                 <img src=\"{source}\" alt=\"{name}\" loading=\"lazy\"></a>"
            )
        }
        "mp3" | "ogg" | "opus" | "wav" | "m4a" | "flac" => {
            format!(
                "<audio controls preload=\"none\" src=\"{source}\" aria-label=\"{name}\"></audio>"
            )
        }
        "mp4" | "webm" => format!(
            "<video class=\"media\" controls preload=\"metadata\" src=\"{source}\" \
             aria-label=\"{name}\"></video>"
        ),
        _ => format!("{}{name}</a>", opens_file(path)),
    })
}
