//! The files that the agent names with `MEDIA:`, in the forms that Hermes accepts.

use std::ops::Range;

use crate::{
    cjk::is_wide_punctuation,
    escape,
    links::{self, ending_of, is_web},
};

const LABEL: &str = "MEDIA:";
/// They tell a chat app how to send the files.
const DIRECTIVES: [&str; 2] = ["[[audio_as_voice]]", "[[as_document]]"];
const QUOTES: [char; 3] = ['"', '\'', '`'];
const MAX_PATH_BYTES: usize = 1024;

const PICTURES: &str = "png jpg jpeg gif webp svg bmp";
const SOUNDS: &str = "mp3 m2a ogg opus wav m4a flac";
const VIDEOS: &str = "mp4 webm mov";
/// The rest of the endings that Hermes knows, by which it finds the end of a path with spaces.
const OTHER_ENDINGS: &str = "tiff avi mkv 3gp pdf docx doc odt rtf txt md epub xlsx xls ods csv \
    tsv json xml yaml yml kmz kml geojson gpx pptx ppt odp key zip tar gz tgz bz2 xz 7z rar apk \
    ipa html htm";

#[derive(Clone, Debug)]
pub struct MediaTag {
    pub path: String,
}

/// The kinds of file that are shown in place.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Picture,
    Sound,
    Video,
}

pub fn kind_of(path: &str) -> Option<Kind> {
    let kinds = [
        (PICTURES, Kind::Picture),
        (SOUNDS, Kind::Sound),
        (VIDEOS, Kind::Video),
    ];
    let (_, kind) = kinds
        .into_iter()
        .find(|(endings, _)| has_ending(path, endings))?;
    Some(kind)
}

fn has_ending(path: &str, endings: &str) -> bool {
    let ending = ending_of(path);
    !ending.is_empty()
        && endings
            .split(' ')
            .any(|known| known.eq_ignore_ascii_case(ending))
}

fn has_known_ending(path: &str) -> bool {
    kind_of(path).is_some()
        || has_ending(path, OTHER_ENDINGS)
        || has_ending(path, links::FILE_ENDINGS)
}

/// Where each `MEDIA:` starts, in any case.
fn labels(text: &str) -> impl DoubleEndedIterator<Item = usize> {
    let ends = text.match_indices(':').map(|(colon, _)| colon + 1);
    let starts = ends.filter_map(|end| end.checked_sub(LABEL.len()));
    starts.filter(|start| starts_with_label(&text.as_bytes()[*start..]))
}

fn starts_with_label(text: &[u8]) -> bool {
    let start = text.get(..LABEL.len());
    start.is_some_and(|start| start.eq_ignore_ascii_case(LABEL.as_bytes()))
}

/// The tags in a text, in order. `None` stands for a span that is only left out: a directive, or
/// the label before a web address.
pub fn find(text: &str) -> Vec<(Range<usize>, Option<MediaTag>)> {
    let mut found = Vec::new();
    let mut labels = labels(text).peekable();
    while let Some(start) = labels.next() {
        let limit = labels.peek().copied().unwrap_or(text.len());
        let after_label = &text[start + LABEL.len()..limit];
        let named = after_label.trim_start_matches([' ', '\t', '\r']);
        let named = named
            .strip_prefix('\n')
            .unwrap_or(named)
            .trim_start_matches([' ', '\t']);
        let path_start = limit - named.len();
        // In small letters it is usually the word, so only an unmistakable path counts.
        let is_capitals = text[start..].starts_with(LABEL);
        if is_capitals && is_web(named) {
            found.push((start..path_start, None));
        } else if let Some((path, length)) = path_at(named)
            && (is_capitals || has_known_ending(path))
            && !is_in_json(&text[..start])
        {
            let range = with_surroundings(text, start..path_start + length, path);
            let path = path.replace(char::is_control, "");
            found.push((range, Some(MediaTag { path })));
        }
    }
    for directive in DIRECTIVES {
        let starts = text.match_indices(directive).map(|(start, _)| start);
        found.extend(starts.map(|start| (start..start + directive.len(), None)));
    }
    found.sort_by_key(|(range, _)| range.start);
    found
}

/// The tag that is all of a text, if its file is of a known kind.
pub fn whole_tag(text: &str) -> Option<MediaTag> {
    if !starts_with_label(text.as_bytes()) {
        return None;
    }
    let (range, tag) = find(text).into_iter().next()?;
    tag.filter(|tag| range == (0..text.len()) && has_known_ending(&tag.path))
}

/// Where a tag or a directive starts that the next characters of this last line may still change.
pub fn unfinished(line: &str) -> Option<usize> {
    let half_directive = line.rfind("[[").filter(|start| {
        let written = &line[*start..];
        DIRECTIVES
            .iter()
            .any(|whole| whole.starts_with(written) && *whole != written)
    });
    let half_tag = line.rfind(LABEL).filter(|start| {
        let named = line[start + LABEL.len()..].trim_start();
        let is_finished = match path_at(named) {
            Some((path, length)) => has_known_ending(path) && length + 1 < named.len(),
            None => named.contains(' ') && !named.starts_with(QUOTES),
        };
        !is_finished && named.len() < MAX_PATH_BYTES
    });
    half_tag.or(half_directive)
}

/// The local path that a text begins with, and its length with its quotes.
fn path_at(text: &str) -> Option<(&str, usize)> {
    let text = &text[..text.floor_char_boundary(MAX_PATH_BYTES)];
    let line = text.lines().next()?;
    if let Some(quote) = line.chars().next().filter(|first| QUOTES.contains(first)) {
        let (inside, _) = line[1..].split_once(quote)?;
        return is_local(inside.trim()).then_some((inside.trim(), inside.len() + 2));
    }
    if !is_local(line) {
        return None;
    }
    let path = up_to_known_ending(line).unwrap_or_else(|| first_word(line));
    is_local(path).then_some((path, path.len()))
}

fn is_local(path: &str) -> bool {
    matches!(
        path.as_bytes(),
        [b'/', _, ..] | [b'~', b'/', _, ..] | [b'A'..=b'Z' | b'a'..=b'z', b':', b'/' | b'\\', _, ..]
    )
}

fn ends_path(c: char) -> bool {
    c.is_whitespace() || "`\"',;:)]}".contains(c) || is_wide_punctuation(c)
}

/// The shortest start of a line that has a known ending. It may hold spaces.
fn up_to_known_ending(line: &str) -> Option<&str> {
    line.match_indices('.').find_map(|(dot, _)| {
        let rest = line[dot + 1..].trim_start_matches(|c: char| c.is_ascii_alphanumeric());
        let path = &line[..line.len() - rest.len()];
        let is_at_end = match rest.strip_prefix('.') {
            Some(after_stop) => after_stop.chars().next().is_none_or(char::is_whitespace),
            None => rest
                .chars()
                .next()
                .is_none_or(|c| ends_path(c) || "*_[<|".contains(c)),
        };
        (is_at_end && has_known_ending(path)).then_some(path)
    })
}

fn first_word(line: &str) -> &str {
    // A drive's colon does not end the path.
    let end = line.char_indices().find(|(at, c)| *at > 1 && ends_path(*c));
    line[..end.map_or(line.len(), |(at, _)| at)].trim_end_matches(['.', '*'])
}

/// Whether a JSON string opens right before a tag, which is then a tool's result that is quoted.
fn is_in_json(before: &str) -> bool {
    let Some(before) = before.strip_suffix('"') else {
        return false;
    };
    let before = before.trim_end_matches(' ');
    before.ends_with("\":") || before.ends_with("\",") || before.ends_with(['[', '{'])
}

/// A tag's range with the quotes around it, and with a full stop that would stand alone under it.
fn with_surroundings(text: &str, mut range: Range<usize>, path: &str) -> Range<usize> {
    let is_around =
        |quote| text[..range.start].ends_with(quote) && text[range.end..].starts_with(quote);
    if ['"', '\''].into_iter().any(is_around) {
        range = range.start - 1..range.end + 1;
    }
    if kind_of(path).is_some() && text[range.end..].starts_with('.') {
        range.end += 1;
    }
    range
}

/// The last part of a path of any system.
pub fn file_name(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).find(|part| !part.is_empty());
    name.unwrap_or(path)
}

/// The HTML that shows or opens a local file.
pub fn html(path: &str) -> String {
    // It is relative to /p/<profile>/c/<id>, under whatever base path.
    let source = format!("../media?path={}", links::form_encoded(path));
    let name = escape(file_name(path));
    match kind_of(path) {
        Some(Kind::Picture) => format!(
            "<a class=\"media\" href=\"{source}\" target=\"_blank\">\
             <img src=\"{source}\" alt=\"{name}\" loading=\"lazy\"></a>"
        ),
        Some(Kind::Sound) => format!(
            "<audio controls preload=\"none\" src=\"{source}\" aria-label=\"{name}\"></audio>"
        ),
        Some(Kind::Video) => format!(
            "<video class=\"media\" controls preload=\"metadata\" src=\"{source}\" \
             aria-label=\"{name}\"></video>"
        ),
        None => format!("{}{name}</a>", links::opens_file(path)),
    }
}
