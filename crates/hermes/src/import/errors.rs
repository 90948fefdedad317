//! The errors of reading an export, or hermes-webui's state.

use stoa_i18n::phrase;

// Why nothing can be imported.
stoa_model::errors! {
    Invalid import_file_not_utf8() =
        "The file is not UTF-8 text. Import takes a JSON or JSONL export of Stoa's or of Hermes'.";
    Invalid import_file_not_utf16() =
        "The file is not valid UTF-16. \
         Import takes a JSON or JSONL export of Stoa's or of Hermes'.";
    Invalid import_file_not_json(cause) =
        "The file is not JSON: {cause}. \
         Import takes a JSON or JSONL export of Stoa's or of Hermes'.";
    Invalid import_file_empty() =
        "The file holds no conversation. It is empty. \
         Import takes a JSON or JSONL export of Stoa's or of Hermes'.";
    Unavailable import_file_not_stored(cause) =
        "Cannot keep the file in Stoa's data directory: {cause}. Nothing was imported.";
    Unavailable imported_profile_not_placed(path, cause) =
        "Cannot make {path}: {cause}. Nothing was imported.";
    NotFound webui_state_unreadable(path, cause) =
        "Cannot read {path}: {cause}. Name hermes-webui's state directory with --from.";
}

// Why one entry or file is skipped. Each is shown after the name of what was skipped.
stoa_model::errors! {
    Invalid import_line_not_json(column) = "it is not JSON (column {column})";
    Invalid import_entry_bad_id() = "it has no session id, or one that could be a path";
    Invalid import_entry_no_message_list() = "it has no list of messages";
    Invalid import_entry_messages_not_a_list() = "its messages are not a list";
    Invalid import_entry_unknown_role(number) =
        "its message {number} has no role that Hermes knows, such as \"user\" or \"assistant\"";
    Invalid import_entry_marks_unreadable(cause) = "its pin, tags and notes cannot be read: {cause}";
    Invalid import_more_skipped(count) = "And {count} more.";
    Unavailable webui_file_unreadable(cause) = "{cause}";
    Invalid webui_file_not_utf8() = "it is not UTF-8 text";
    Invalid webui_file_not_utf16() = "it is not valid UTF-16";
    Invalid webui_file_not_json(cause) = "it is not JSON: {cause}";
    Invalid webui_session_empty() = "it has no messages";
    Invalid webui_snapshot_superseded() =
        "it is a snapshot of a session that goes on in another file";
}

/// Turns the cause for which a file's first entry was skipped into the error for the whole file.
/// It keeps the cause's reason and arguments.
pub fn no_conversation(place: &str, mut cause: stoa_model::Error) -> stoa_model::Error {
    cause.message = phrase!(
        "The file holds no conversation. {place}: {cause}. \
         Import takes a JSON or JSONL export of Stoa's or of Hermes'.",
        place,
        cause
    );
    cause
}
