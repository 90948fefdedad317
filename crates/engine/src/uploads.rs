//! Files that wait in the data directory to be attached to a message, under `uploads/<profile>/<id>/<name>`.

use std::{fs, io::Read, path::PathBuf};

use stoa_hermes::private;
use stoa_model::{Attachment, Error, Result};

use crate::{Scope, random_hex};

pub const MAX_UPLOAD_BYTES: usize = 50 << 20;
const LONGEST_NAME: usize = 200;

pub struct Upload {
    pub name: String,
    /// Set only for a picture that a browser cannot run.
    pub image_type: Option<&'static str>,
    pub bytes: Vec<u8>,
}

impl Scope {
    pub async fn upload(
        &self,
        name: &str,
        bytes: impl AsRef<[u8]> + Send + 'static,
    ) -> Result<Attachment> {
        let name: String = name
            .rsplit(['/', '\\'])
            .next()
            .unwrap_or_default()
            .trim()
            .chars()
            .filter(|c| !c.is_control())
            .collect();
        let name =
            name[name.ceil_char_boundary(name.len().saturating_sub(LONGEST_NAME))..].to_owned();
        let name = if name.trim_matches('.').is_empty() {
            "file".to_owned()
        } else {
            name
        };
        let attachment = Attachment {
            id: random_hex(16),
            image: image_type(bytes.as_ref()).is_some(),
            name,
        };
        self.blocking(move |scope| {
            let stored = private::create_folder(&scope.upload_folder(&attachment.id))
                .and_then(|()| private::write(&scope.upload_path(&attachment), bytes.as_ref()))
                .inspect_err(|_| scope.remove_upload(&attachment));
            stored.map_err(|error| {
                Error::unavailable(format!("Cannot store {}: {error}.", attachment.name))
            })?;
            Ok(attachment)
        })
        .await
    }

    pub async fn uploaded(&self, id: String) -> Result<Upload> {
        self.blocking(move |scope| {
            let attachment = scope.attachment(&id)?;
            let bytes = fs::read(scope.upload_path(&attachment)).map_err(|_| missing())?;
            Ok(Upload {
                name: attachment.name,
                image_type: image_type(&bytes),
                bytes,
            })
        })
        .await
    }

    /// Blocks.
    pub(crate) fn attachment(&self, id: &str) -> Result<Attachment> {
        let find = || {
            let is_id = id.len() == 32 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
            let file = is_id
                .then(|| fs::read_dir(self.upload_folder(id)))?
                .ok()?
                .next()?
                .ok()?;
            let mut start = Vec::new();
            fs::File::open(file.path())
                .ok()?
                .take(12)
                .read_to_end(&mut start)
                .ok()?;
            Some(Attachment {
                id: id.to_owned(),
                name: file.file_name().into_string().ok()?,
                image: image_type(&start).is_some(),
            })
        };
        find().ok_or_else(missing)
    }

    pub(crate) fn remove_upload(&self, attachment: &Attachment) {
        drop(fs::remove_dir_all(self.upload_folder(&attachment.id)));
    }

    pub(crate) fn upload_path(&self, attachment: &Attachment) -> PathBuf {
        self.upload_folder(&attachment.id).join(&attachment.name)
    }

    fn upload_folder(&self, id: &str) -> PathBuf {
        self.engine.uploads_of(self.name().as_str()).join(id)
    }
}

impl crate::Engine {
    pub(crate) fn uploads_of(&self, profile: &str) -> PathBuf {
        self.0.settings.data_dir.join("uploads").join(profile)
    }
}

fn missing() -> Error {
    Error::not_found("That upload is not in this profile. Attach the file again.")
}

pub(crate) fn image_type(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
        [0xff, 0xd8, 0xff, ..] => Some("image/jpeg"),
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => Some("image/gif"),
        [
            b'R',
            b'I',
            b'F',
            b'F',
            _,
            _,
            _,
            _,
            b'W',
            b'E',
            b'B',
            b'P',
            ..,
        ] => Some("image/webp"),
        _ => None,
    }
}
