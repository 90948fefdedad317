//! Where a link leads. Nothing is fetched from another site until someone clicks it.

use percent_encoding::percent_decode_str;

use crate::escape;

pub const FILE_ENDINGS: &str = "md txt csv tsv json jsonl yaml yml toml ini html css js ts tsx jsx \
    py rs go c h cpp java rb sh sql png jpg jpeg gif webp svg pdf";
/// The opening tag of a link that leads nowhere.
pub const NOWHERE: &str = "<a>";

/// What follows the last dot of a path, if anything does.
pub fn ending_of(path: &str) -> &str {
    path.rsplit_once('.').map_or("", |(_, ending)| ending)
}

/// Whether text is a name with a slash, or with the ending of a common kind of file.
pub fn is_path(text: &str) -> bool {
    let is_plain = text
        .chars()
        .all(|c| c.is_alphanumeric() || "/._-~+".contains(c))
        && !text.starts_with("//");
    let ending = ending_of(text);
    let has_folder =
        text.trim_start_matches('/').contains('/') && text.contains(char::is_alphabetic);
    is_plain && (has_folder || FILE_ENDINGS.split(' ').any(|known| known == ending))
}

/// The opening tag of a link that opens a file.
pub fn opens_file(path: &str) -> String {
    format!(
        "<a role=\"button\" tabindex=\"0\" data-path=\"{}\">",
        escape(path)
    )
}

/// The opening tag of a link to a heading of the same document.
pub fn to_heading(fragment: &str) -> String {
    let name = percent_decode_str(fragment).decode_utf8_lossy();
    format!(
        "<a role=\"button\" tabindex=\"0\" data-heading=\"{}\">",
        escape(&name)
    )
}

/// Whether text begins with `prefix`, in any case.
pub fn has_prefix(text: &str, prefix: &str) -> bool {
    let start = text.get(..prefix.len());
    start.is_some_and(|start| start.eq_ignore_ascii_case(prefix))
}

pub fn is_web(url: &str) -> bool {
    has_prefix(url, "http://") || has_prefix(url, "https://")
}

/// The opening tag of a link. One with any other scheme than the web's or mail's leads nowhere.
pub fn link(url: &str) -> String {
    if is_web(url) || has_prefix(url, "mailto:") {
        let url = escape(url);
        return format!("<a href=\"{url}\" target=\"_blank\" rel=\"noopener noreferrer\">");
    }
    if is_path(url) {
        return opens_file(url);
    }
    NOWHERE.to_owned()
}

pub fn form_encoded(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect()
}

/// Whether an address has neither a scheme nor a host.
pub fn is_relative(url: &str) -> bool {
    let first_part = url.split(['/', '?', '#']).next().unwrap_or_default();
    !first_part.contains(':') && !url.starts_with("//")
}

/// The workspace path that a relative address in `folder` names. As on GitHub, a leading slash is
/// the top. `None` if it names no path, or one outside the workspace.
pub fn resolve(folder: &str, url: &str) -> Option<String> {
    let encoded = url
        .split(['?', '#'])
        .next()
        .filter(|path| !path.is_empty())?;
    let path = percent_decode_str(encoded).decode_utf8().ok()?;
    let folder = if path.starts_with('/') { "" } else { folder };
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." => {
                parts.pop()?;
            }
            name => parts.push(name),
        }
    }
    // A first part of `~` would be read as the home folder.
    if parts.first().is_none_or(|first| *first == "~") {
        return None;
    }
    Some(parts.join("/"))
}
