//! The pictures and sounds that the agent names with `MEDIA:`. A model chooses the path, so few places are served.

use std::path::Path;

use cap_std::{ambient_authority, fs::Dir};
use stoa_model::{Access, Error, Result};

use crate::{Download, Scope};

const TYPES: [(&str, &str); 14] = [
    ("png", "image/png"),
    ("jpg", "image/jpeg"),
    ("jpeg", "image/jpeg"),
    ("gif", "image/gif"),
    ("webp", "image/webp"),
    ("svg", "image/svg+xml"),
    ("mp3", "audio/mpeg"),
    ("ogg", "audio/ogg"),
    ("opus", "audio/ogg"),
    ("wav", "audio/wav"),
    ("m4a", "audio/mp4"),
    ("flac", "audio/flac"),
    ("mp4", "video/mp4"),
    ("webm", "video/webm"),
];

fn type_of(path: &Path) -> Option<&'static str> {
    let ending = path.extension()?.to_str()?.to_lowercase();
    TYPES
        .into_iter()
        .find(|(known, _)| *known == ending)
        .map(|(_, media_type)| media_type)
}

/// A link is followed only within the folder, and only to another picture or sound.
fn open_under(folder: &Path, path: &Path) -> Option<std::fs::File> {
    let handle = Dir::open_ambient_dir(folder, ambient_authority()).ok()?;
    let real = handle.canonicalize(path.strip_prefix(folder).ok()?).ok()?;
    (type_of(&real).is_some() && handle.is_file(&real))
        .then(|| handle.open(real).ok())
        .flatten()
        .map(|file| file.into_std())
}

impl Scope {
    /// From the workspace, from this profile's own caches, or for a manager from directly in the temporary folder.
    pub async fn media(&self, path: String) -> Result<Download> {
        let missing = Error::not_found(format!(
            "{path} is not a picture or a sound in this profile's workspace or caches."
        ));
        let whole = stoa_hermes::expand_home(Path::new(&path));
        let Some(media_type) = type_of(&whole) else {
            return Err(missing);
        };
        let cached = self.blocking(move |scope| {
            let temporary = Some(std::env::temp_dir()).filter(|folder| {
                scope.access >= Access::Manage
                    && whole.parent() == Some(folder)
                    && !whole.is_symlink()
            });
            Ok(scope
                .home()
                .media_folders()
                .into_iter()
                .chain(temporary)
                .find_map(|folder| open_under(&folder, &whole)))
        });
        let file = match cached.await? {
            Some(file) => file,
            None => self.download(path).await.map_err(|_| missing)?.file,
        };
        Ok(Download {
            file,
            media_type: Some(media_type),
        })
    }
}
