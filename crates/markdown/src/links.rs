//! Links, paths and media. Nothing is fetched from another site until someone clicks it.

use linkify::{LinkFinder, LinkKind};

use crate::escape;

const FILE_ENDINGS: &str = "md txt csv tsv json jsonl yaml yml toml ini html css js ts tsx jsx py rs go c h cpp java rb sh sql \
                            png jpg jpeg gif webp svg pdf";

/// A name with a slash, or with the ending of a common kind of file.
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

/// The opening tag.
pub fn link(url: &str) -> String {
    match is_web(url) || url.to_lowercase().starts_with("mailto:") {
        true => format!(
            "<a href=\"{}\" target=\"_blank\" rel=\"noopener noreferrer\">",
            escape(url)
        ),
        false if is_path(url) => opens_file(url),
        false => "<a>".to_owned(),
    }
}

/// Text in which each bare address is a link.
pub fn linked(text: &str) -> String {
    let piece = |piece: &str| {
        if is_web(piece) {
            format!("{}{}</a>", link(piece), escape(piece))
        } else {
            escape(piece)
        }
    };
    let mut finder = LinkFinder::new();
    finder
        .kinds(&[LinkKind::Url])
        .spans(text)
        .map(|span| {
            if span.kind().is_some() {
                piece(span.as_str())
            } else {
                escape(span.as_str())
            }
        })
        .collect()
}

/// The same, with each of the agent's `MEDIA:/path` shown in place.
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

fn media(path: &str) -> Option<String> {
    let ending = path
        .rsplit_once('.')
        .filter(|_| path.starts_with(['/', '~']))?
        .1
        .to_lowercase();
    // From /p/<profile>/c/<id>, under whatever base path.
    let source = format!(
        "../media?path={}",
        form_urlencoded::byte_serialize(path.as_bytes()).collect::<String>()
    );
    let name = escape(path.rsplit('/').next().unwrap_or_default());
    Some(match ending.as_str() {
        "png" | "jpg" | "jpeg" | "gif" | "webp" | "svg" => {
            format!(
                "<a class=\"media\" href=\"{source}\" target=\"_blank\"><img src=\"{source}\" alt=\"{name}\" loading=\"lazy\"></a>"
            )
        }
        "mp3" | "ogg" | "opus" | "wav" | "m4a" | "flac" => {
            format!(
                "<audio controls preload=\"none\" src=\"{source}\" aria-label=\"{name}\"></audio>"
            )
        }
        "mp4" | "webm" => format!(
            "<video class=\"media\" controls preload=\"metadata\" src=\"{source}\" aria-label=\"{name}\"></video>"
        ),
        _ => format!("{}{name}</a>", opens_file(path)),
    })
}
