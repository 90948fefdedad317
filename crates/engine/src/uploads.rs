//! Files that wait to be attached to a message.
//!
//! They are in the data directory, under `uploads/<profile>/<id>/<name>`.

use std::{
    fs,
    io::{self, Read as _},
    path::PathBuf,
};

use stoa_hermes::{Logged, private};
use stoa_model::{Attachment, Result};

use crate::{
    adoption::{ignore_missing, uploads_folder},
    profile::Profile,
    random_hex,
    scope::{Chat, Read, Scope},
};

pub const MAX_UPLOAD_BYTES: usize = 50 << 20;
const MAX_NAME_BYTES: usize = 200;
const ID_BYTES: usize = 16;
/// How much of a file [`image_type`] needs.
const SIGNATURE_BYTES: u64 = 12;

pub struct Upload {
    pub name: String,
    /// The media type, which is set only for a picture that a browser cannot run.
    pub image_type: Option<&'static str>,
    pub bytes: Vec<u8>,
}

/// Stores a file, so that a message can have it attached.
pub async fn add(
    scope: &Scope<Chat>,
    name: &str,
    bytes: impl AsRef<[u8]> + Send + 'static,
) -> Result<Attachment> {
    let attachment = Attachment {
        id: random_hex(ID_BYTES),
        name: safe_name(name),
        image: image_type(bytes.as_ref()).is_some(),
    };
    scope
        .blocking(move |profile| {
            if let Err(error) = write(profile, &attachment, bytes.as_ref()) {
                remove(profile, &attachment);
                return Err(errors::upload_not_stored(&attachment.name, error));
            }
            Ok(attachment)
        })
        .await
}

pub async fn read(scope: &Scope<Read>, id: String) -> Result<Upload> {
    scope
        .blocking(move |profile| {
            let attachment = find(profile, &id)?;
            let bytes = fs::read(path(profile, &attachment)).map_err(|_| errors::no_upload())?;
            Ok(Upload {
                name: attachment.name,
                image_type: image_type(&bytes),
                bytes,
            })
        })
        .await
}

/// The upload of this profile that has this id. Blocks.
pub(crate) fn find(profile: &Profile, id: &str) -> Result<Attachment> {
    let is_id = id.len() == 2 * ID_BYTES && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    if !is_id {
        return Err(errors::no_upload());
    }
    describe(profile, id).ok_or_else(errors::no_upload)
}

/// Deletes an upload, if it is still there. Blocks.
pub(crate) fn remove(profile: &Profile, attachment: &Attachment) {
    let removed = fs::remove_dir_all(folder(profile, &attachment.id));
    ignore_missing(removed).or_log("an upload was left on the disk");
}

pub(crate) fn path(profile: &Profile, attachment: &Attachment) -> PathBuf {
    folder(profile, &attachment.id).join(&attachment.name)
}

/// The media type of a picture, going by its first bytes.
pub(crate) fn image_type(bytes: &[u8]) -> Option<&'static str> {
    if bytes.starts_with(b"\x89PNG") {
        Some("image/png")
    } else if bytes.starts_with(b"\xff\xd8\xff") {
        Some("image/jpeg")
    } else if bytes.starts_with(b"GIF87a") || bytes.starts_with(b"GIF89a") {
        Some("image/gif")
    } else if bytes.starts_with(b"RIFF") && matches!(bytes.get(8..12), Some(b"WEBP")) {
        Some("image/webp")
    } else {
        None
    }
}

fn folder(profile: &Profile, id: &str) -> PathBuf {
    uploads_folder(&profile.engine, profile.name().as_str()).join(id)
}

fn write(profile: &Profile, attachment: &Attachment, bytes: &[u8]) -> io::Result<()> {
    private::create_folder(&folder(profile, &attachment.id))?;
    let path = path(profile, attachment);
    private::write(&path, bytes)?;
    // The message that names the file is flushed, so the file and its new folder are too.
    for written in path.ancestors().take(3) {
        fs::File::open(written)?.sync_all()?;
    }
    Ok(())
}

fn describe(profile: &Profile, id: &str) -> Option<Attachment> {
    let mut entries = fs::read_dir(folder(profile, id)).ok()?;
    let entry = entries.next()?.ok()?;
    let file = fs::File::open(entry.path()).ok()?;
    let mut signature = Vec::new();
    file.take(SIGNATURE_BYTES)
        .read_to_end(&mut signature)
        .ok()?;
    Some(Attachment {
        id: id.to_owned(),
        name: entry.file_name().into_string().ok()?,
        image: image_type(&signature).is_some(),
    })
}

/// The name without folders or control characters. A long one keeps its end, with the extension.
fn safe_name(name: &str) -> String {
    let base_name = name.rsplit(['/', '\\']).next().unwrap_or_default();
    let printable: String = base_name
        .trim()
        .chars()
        .filter(|c| !c.is_control())
        .collect();
    let excess = printable.len().saturating_sub(MAX_NAME_BYTES);
    let short = &printable[printable.ceil_char_boundary(excess)..];
    if short.trim_matches('.').is_empty() {
        return "file".to_owned();
    }
    short.to_owned()
}

mod errors {
    stoa_model::errors! {
        Unavailable upload_not_stored(name, cause) = "Cannot store {name}: {cause}.";
        NotFound no_upload() = "That upload is not in this profile. Attach the file again.";
    }
}
