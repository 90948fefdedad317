//! Finds bare addresses in text: those of the web, with a scheme or `www.`, and those of e-mail.

use std::{iter::repeat_n, ops::Range};

use linkify::{LinkFinder, LinkKind};

use crate::{
    cjk::{is_cjk, is_wide_punctuation},
    links::{has_prefix, is_web},
    media,
};

/// Where each address is, and the URL that it leads to.
pub fn find(text: &str) -> Vec<(Range<usize>, String)> {
    if !text.contains(['.', ':']) {
        return Vec::new();
    }
    let spaced = with_spaces_for_cjk(text);
    let mut finder = LinkFinder::new();
    finder.url_must_have_scheme(false);
    let mut found = Vec::new();
    for link in finder.links(&spaced) {
        let written = link.as_str();
        let url = match link.kind() {
            LinkKind::Email if is_email(written, &text[link.end()..]) => {
                format!("mailto:{written}")
            }
            LinkKind::Url if is_web(written) => written.to_owned(),
            LinkKind::Url if has_prefix(written, "www.") => format!("https://{written}"),
            _ => continue,
        };
        found.push((link.start()..link.end(), url));
    }
    found
}

/// Tells an e-mail address from `git@example.com:name/repo` and `icon@2x.png`.
fn is_email(written: &str, after: &str) -> bool {
    let is_remote = after
        .strip_prefix(':')
        .is_some_and(|path| path.starts_with(|c: char| c.is_ascii_graphic()));
    !is_remote && media::kind_of(written).is_none()
}

/// The text with spaces for the bytes of Chinese, Japanese and Korean, so that an address ends
/// where they begin. Letters stay where they begin a part of an address, as in `/wiki/中文`.
fn with_spaces_for_cjk(text: &str) -> String {
    let mut spaced = String::with_capacity(text.len());
    let mut is_in_address = false;
    let mut keeps_letters = false;
    for c in text.chars() {
        is_in_address |= spaced.ends_with("://");
        keeps_letters |= is_in_address && is_cjk(c) && spaced.ends_with(['/', '=', '#', '_', '-']);
        // The middle dot parts the words of a Japanese name.
        let is_part_of_name = c == '・' && keeps_letters;
        let is_break = is_wide_punctuation(c) && !is_part_of_name || is_cjk(c) && !keeps_letters;
        if is_break {
            spaced.extend(repeat_n(' ', c.len_utf8()));
        } else {
            spaced.push(c);
        }
        if is_break || c.is_whitespace() {
            is_in_address = false;
            keeps_letters = false;
        }
    }
    spaced
}
