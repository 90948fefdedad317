//! The workspace's errors. A function's name is its error's reason, and never changes.

use std::io::{self, ErrorKind};

use stoa_model::Error;

stoa_model::errors! {
    Conflict workspace_is_remote() =
        "its files are on a remote back end, which Stoa cannot browse.";
    Forbidden workspace_is_private() =
        "The workspace holds a Hermes home or Stoa's own data, which this page leaves alone.";
    Forbidden workspace_not_shared() =
        "members see no files here yet. The owner must first set the working directory, in this \
         profile's settings, to a folder that is not a home folder, nor above one, nor Hermes' or \
         Stoa's own data.";
    Forbidden directory_not_shared(path) =
        "{path} is outside this profile's workspace, so only the owner is shown its files.";
    Forbidden path_is_private(path) =
        "{path} holds a Hermes home or Stoa's own data, which this page leaves alone.";
    Forbidden path_outside_workspace(path) = "{path} leads out of this profile's workspace.";
    Forbidden path_not_permitted(path) = "Stoa's user may not use {path}.";
    Invalid path_names_nothing() = "Name a file or a folder.";
    Invalid path_unusable(path, cause) = "{path} is not a usable name: {cause}.";
    NotFound path_not_in_workspace(path) = "There is no {path} in the workspace.";
    Conflict path_exists(path) = "{path} exists already. Choose another name.";
    Unavailable path_failed(path, cause) = "{path}: {cause}.";
    Invalid not_a_plain_file(path) = "{path} is not a plain file.";
    TooLarge file_text_too_large() = "The text is over 2 MB. Upload it as a file.";
    NotFound preview_closed() = "This preview has been closed. Open it again.";
    Forbidden not_for_previews(path) =
        "{path} is not served to this preview. A page gets the files of its own folder, and the \
         styles, scripts, fonts and media of the workspace, but none that are hidden.";
    TooLarge preview_too_large() = "The HTML is over 2 MB. Have the agent save it as a file.";
    Conflict file_changed_since_opened(path) =
        "{path} has changed since you opened it. Nothing was saved.";
}

/// The refusal of a private path, which is empty for the workspace itself.
pub fn private(path: &str) -> Error {
    if path.is_empty() {
        return workspace_is_private();
    }
    path_is_private(path)
}

/// Says what a failure of the file system means for this path.
pub fn explain(path: &str, error: &io::Error) -> Error {
    match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => path_not_in_workspace(path),
        ErrorKind::AlreadyExists => path_exists(path),
        // With no error number, the refusal is the directory handle's and not the system's.
        ErrorKind::PermissionDenied if error.raw_os_error().is_none() => {
            path_outside_workspace(path)
        }
        ErrorKind::PermissionDenied => path_not_permitted(path),
        ErrorKind::InvalidInput | ErrorKind::InvalidFilename => path_unusable(path, error),
        _ => path_failed(path, error),
    }
}
