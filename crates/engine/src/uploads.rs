//! Files that wait to be attached to a message.
//!
//! They are in the data directory, under `uploads/<profile>/<id>/<name>`.

use std::{
    fs::{self, File},
    io::{self, Read as _, Seek},
    os::unix::fs::PermissionsExt,
    path::PathBuf,
};

use futures::stream;
use stoa_hermes::{Logged, private};
use stoa_model::{Attachment, Result};
use tempfile::TempDir;
use tokio_util::bytes::Bytes;

use crate::{
    adoption::{ignore_missing, uploads_folder},
    incoming::{self, Incoming},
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
    pub file: File,
}

/// Stores a file as it arrives, so that a message can have it attached.
pub async fn receive(
    scope: &Scope<Chat>,
    name: &str,
    content: impl Incoming,
) -> Result<Attachment> {
    let id = random_hex(ID_BYTES);
    let name = safe_name(name);
    let failed = |error: io::Error| errors::upload_not_stored(&name, error);
    let folder = new_folder(scope, &id).map_err(failed)?;
    incoming::write(content, &folder.path().join(&name), failed).await?;
    let attachment = scope.blocking(move |profile| settle(profile, &id)).await?;
    _ = folder.keep();
    Ok(attachment)
}

/// Stores a file that is in memory already.
pub async fn add(
    scope: &Scope<Chat>,
    name: &str,
    bytes: impl AsRef<[u8]> + Send + 'static,
) -> Result<Attachment> {
    receive(scope, name, stream::iter([Ok(Bytes::from_owner(bytes))])).await
}

/// Opens an upload, to send it as it is.
pub async fn open(scope: &Scope<Read>, id: String) -> Result<Upload> {
    scope
        .blocking(move |profile| {
            let attachment = find(profile, &id)?;
            let gone = |_| errors::no_upload();
            let mut file = File::open(path(profile, &attachment)).map_err(gone)?;
            Ok(Upload {
                name: attachment.name,
                image_type: image_type_of(&mut file).map_err(gone)?,
                file,
            })
        })
        .await
}

/// The upload of this profile that has this id. Blocks.
pub(crate) fn find(profile: &Profile, id: &str) -> Result<Attachment> {
    if !is_id(id) {
        return Err(errors::no_upload());
    }
    describe(profile, id).ok_or_else(errors::no_upload)
}

/// Refuses an attachment from outside whose id or name could lead out of the uploads.
pub(crate) fn check(attachment: &Attachment) -> Result<()> {
    if !is_id(&attachment.id) || attachment.name.contains('/') {
        return Err(errors::not_an_upload(&attachment.name));
    }
    Ok(())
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

/// Flushes a new upload and its folders, as the message that names it will be. Blocks.
fn settle(profile: &Profile, id: &str) -> Result<Attachment> {
    let attachment = find(profile, id)?;
    for written in path(profile, &attachment).ancestors().take(3) {
        File::open(written)
            .and_then(|file| file.sync_all())
            .map_err(|error| errors::upload_not_stored(&attachment.name, error))?;
    }
    Ok(attachment)
}

fn is_id(id: &str) -> bool {
    id.len() == 2 * ID_BYTES && id.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Makes an upload's folder, which goes again unless it is kept.
fn new_folder(profile: &Profile, id: &str) -> io::Result<TempDir> {
    let uploads = uploads_folder(&profile.engine, profile.name().as_str());
    private::create_folder(&uploads)?;
    tempfile::Builder::new()
        .prefix(id)
        .rand_bytes(0)
        .permissions(fs::Permissions::from_mode(0o700))
        .tempdir_in(uploads)
}

fn describe(profile: &Profile, id: &str) -> Option<Attachment> {
    let mut entries = fs::read_dir(folder(profile, id)).ok()?;
    let entry = entries.next()?.ok()?;
    let mut file = File::open(entry.path()).ok()?;
    Some(Attachment {
        id: id.to_owned(),
        name: entry.file_name().into_string().ok()?,
        image: image_type_of(&mut file).ok()?.is_some(),
    })
}

/// The [`image_type`] of a file, which is left at its start.
fn image_type_of(file: &mut File) -> io::Result<Option<&'static str>> {
    let mut signature = Vec::new();
    file.take(SIGNATURE_BYTES).read_to_end(&mut signature)?;
    file.rewind()?;
    Ok(image_type(&signature))
}

/// The name without folders or control characters. A long one keeps its end, with the extension.
pub(crate) fn safe_name(name: &str) -> String {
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
        Invalid not_an_upload(name) = "The attachment {name} is not an upload.";
        NotFound no_upload() = "That upload is not in this profile. Attach the file again.";
    }
}
