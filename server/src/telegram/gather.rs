//! Tells which messages a person has sent as one thing.
//!
//! A client sends each photo of an album, each 4,096 characters of a text, and each forward and
//! the comment on it, as a message of its own. Only an album is marked, so the rest go by time.

use std::time::Duration;

use frankenstein::types::Message;

use super::content::{file_of, is_command, typed};

/// The most messages that a client forwards at once, and a comment.
const MAX_PARTS: usize = 101;
/// A client cuts a long text at a break in the second half of what fits.
const SHORTEST_CUT_UNITS: usize = 2048;
/// The most seconds between the dates of two parts.
const MAX_GAP_SECONDS: u64 = 2;

/// How long after this message's arrival another part may still come.
pub fn wait_after(message: &Message) -> Duration {
    Duration::from_millis(match message {
        _ if message.media_group_id.is_some() || may_be_cut(message) => 2000,
        _ if is_command(message) => 0,
        _ if is_forward_or_file(message) => 1000,
        // It may be the comment before a forward.
        _ => 500,
    })
}

/// Adds a message of the same sender to the parts, unless it is a thing of its own.
pub fn join(parts: &mut Vec<Message>, next: &Message) -> bool {
    if next.edit_date.is_some() {
        let original = parts
            .iter_mut()
            .find(|part| part.message_id == next.message_id);
        return original.map(|part| replace(part, next)).is_some();
    }
    let is_part = parts.len() < MAX_PARTS && follows(&parts[0], &parts[parts.len() - 1], next);
    if is_part {
        parts.push(next.clone());
    }
    is_part
}

/// An edit of what has not been passed on yet simply takes its place.
fn replace(part: &mut Message, edited: &Message) {
    let edit_date = part.edit_date;
    *part = edited.clone();
    part.edit_date = edit_date;
}

fn follows(first: &Message, last: &Message, next: &Message) -> bool {
    if next.media_group_id.is_some() && next.media_group_id == last.media_group_id {
        return true;
    }
    if last.edit_date.is_some() || next.date.abs_diff(last.date) > MAX_GAP_SECONDS {
        return false;
    }
    if may_be_cut(last) {
        // The rest may begin with a path. A bare word, such as `/stop`, is still a command.
        return !is_command(next) || typed(next).contains(char::is_whitespace);
    }
    let has_command = is_command(first) || is_command(next);
    !has_command && (is_forward_or_file(last) || is_forward_or_file(next))
}

pub fn may_be_cut(message: &Message) -> bool {
    units(message) >= SHORTEST_CUT_UNITS
}

/// The length of a message's text, as Telegram counts it.
pub fn units(message: &Message) -> usize {
    let text = message.text.as_deref().unwrap_or_default();
    text.encode_utf16().count()
}

/// A caption that is too long also goes as a message of its own.
fn is_forward_or_file(message: &Message) -> bool {
    message.forward_origin.is_some() || file_of(message).is_some()
}
