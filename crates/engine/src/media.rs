//! The files that the agent names with `MEDIA:`.
//!
//! A model chooses the path, so few places are served.

use std::{
    ffi::OsStr,
    fs::File,
    path::{Path, PathBuf},
};

use cap_std::{ambient_authority, fs::Dir};
use stoa_model::{Access, ConversationId, Result};

use crate::{
    blocking,
    scope::{Read, Scope},
    workspace::{self, Download},
};

/// Each file extension that is served, with its media type.
const TYPES: [(&str, &str); 17] = [
    ("png", "image/png"),
    ("jpg", "image/jpeg"),
    ("jpeg", "image/jpeg"),
    ("gif", "image/gif"),
    ("webp", "image/webp"),
    ("svg", "image/svg+xml"),
    ("bmp", "image/bmp"),
    ("m2a", "audio/mpeg"),
    ("mp3", "audio/mpeg"),
    ("ogg", "audio/ogg"),
    ("opus", "audio/ogg"),
    ("wav", "audio/wav"),
    ("m4a", "audio/mp4"),
    ("flac", "audio/flac"),
    ("mp4", "video/mp4"),
    ("mov", "video/quicktime"),
    ("webm", "video/webm"),
];

/// The folders of a cache that hold the user's and the agent's own files.
const WORK_FOLDERS: [&str; 2] = ["documents", "scratch"];
/// How the name begins of the file in which Hermes keeps its shell's variables.
const SHELL_SNAPSHOT: &[u8] = b"hermes-snap-";

/// Opens a picture or a sound in the conversation's directory, the workspace or this profile's own
/// caches. A manager who is shown the workspace may also open one that is directly in the temporary
/// folder.
pub async fn open(
    scope: &Scope<Read>,
    conversation: Option<ConversationId>,
    path: String,
) -> Result<Download> {
    let missing = errors::no_media(&path);
    let Some(media_type) = type_of(Path::new(&path)) else {
        return Err(missing);
    };
    let file = find(scope, conversation, path, Purpose::Show).await?;
    Ok(Download {
        file: file.ok_or(missing)?,
        media_type: Some(media_type),
    })
}

/// Opens a file of any kind in the same places, for a channel that sends it on.
pub async fn open_to_send(
    scope: &Scope<Read>,
    conversation: Option<ConversationId>,
    path: String,
) -> Result<File> {
    let missing = errors::no_file_to_send(&path);
    let file = find(scope, conversation, path, Purpose::Send).await?;
    file.ok_or(missing)
}

/// What a file is opened for. Its checks take a path inside a folder, with every link followed.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Show,
    Send,
}

impl Purpose {
    /// A workspace is often the user's home, whose hidden folders hold their keys.
    fn allows_in_workspace(self, real: &Path) -> bool {
        let is_hidden = |part: &OsStr| {
            let name = part.as_encoded_bytes();
            name.starts_with(b".") || name.starts_with(SHELL_SNAPSHOT)
        };
        self == Self::Show || !real.iter().any(is_hidden) && !real.starts_with("Library")
    }

    /// Most of a cache is Hermes' own data, with secrets among it.
    fn allows_in_cache(self, real: &Path) -> bool {
        let is_work = WORK_FOLDERS.iter().any(|folder| real.starts_with(folder));
        type_of(real).is_some() || is_work && self.allows_in_temporary(real)
    }

    fn allows_in_temporary(self, real: &Path) -> bool {
        type_of(real).is_some() || self == Self::Send && self.allows_in_workspace(real)
    }
}

async fn find(
    scope: &Scope<Read>,
    conversation: Option<ConversationId>,
    path: String,
    purpose: Purpose,
) -> Result<Option<File>> {
    let expanded = stoa_hermes::expand_home(Path::new(&path));
    let shown = workspace::require_shown(scope).await;
    let caches = scope.home().media_folders();
    let may_open_temporary = scope.access() >= Access::Manage && shown.is_ok();
    let cached = blocking(move || {
        if may_open_temporary && is_temporary(&expanded) {
            let allows = |real: &Path| purpose.allows_in_temporary(real);
            return Ok(open_under(&std::env::temp_dir(), &expanded, allows));
        }
        let allows = |real: &Path| purpose.allows_in_cache(real);
        Ok(caches
            .iter()
            .find_map(|cache| open_under(cache, &expanded, allows)))
    });
    if let Some(file) = cached.await? {
        return Ok(Some(file));
    }
    shown?;
    let found = download(scope, conversation, path).await.ok();
    let found = found.filter(|(_, real)| purpose.allows_in_workspace(real));
    Ok(found.map(|(download, _)| download.file))
}

/// A relative path is of the conversation's directory. Any other may be in the workspace instead.
async fn download(
    scope: &Scope<Read>,
    conversation: Option<ConversationId>,
    path: String,
) -> Result<(Download, PathBuf)> {
    let has_second_place = conversation.is_some() && path.starts_with(['/', '~']);
    match workspace::download_with_path(scope, conversation, path.clone()).await {
        Err(_) if has_second_place => workspace::download_with_path(scope, None, path).await,
        found => found,
    }
}

fn is_temporary(path: &Path) -> bool {
    path.parent() == Some(&std::env::temp_dir()) && !path.is_symlink()
}

/// Opens a file in a folder. A link is followed only within it.
fn open_under(folder: &Path, path: &Path, allows: impl Fn(&Path) -> bool) -> Option<File> {
    let handle = Dir::open_ambient_dir(folder, ambient_authority()).ok()?;
    let relative = path.strip_prefix(folder).ok()?;
    let real = handle.canonicalize(relative).ok()?;
    if !allows(&real) || !handle.is_file(&real) {
        return None;
    }
    Some(handle.open(real).ok()?.into_std())
}

/// The media type of a picture, a sound or a video, by its name.
pub(crate) fn type_of(path: &Path) -> Option<&'static str> {
    let extension = path.extension()?.to_str()?.to_lowercase();
    let (_, media_type) = TYPES.into_iter().find(|(known, _)| *known == extension)?;
    Some(media_type)
}

mod errors {
    stoa_model::errors! {
        NotFound no_media(path) =
            "{path} is not a picture or a sound in this profile's workspace or caches.";
        NotFound no_file_to_send(path) =
            "{path} is not a file in this profile's workspace or caches, or it is a hidden one.";
    }
}
