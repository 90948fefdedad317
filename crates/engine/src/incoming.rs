//! A file that is still arriving. It goes straight to the disk, so that its size costs no memory.

use std::{
    fs, io,
    path::{Path, PathBuf},
    pin::pin,
};

use futures::{Stream, TryStreamExt};
use stoa_hermes::Logged;
use stoa_model::{Error, Result};
use tempfile::TempDir;
use tokio::{
    fs::File,
    io::{AsyncWriteExt, BufWriter},
};
use tokio_util::bytes::Bytes;

use crate::{
    Engine,
    installation::{SCRATCH_PREFIX, scratch_folder},
    profiles::STAGING_PREFIX,
};

const BUFFER_BYTES: usize = 256 << 10;

/// The pieces of a file. An error ends it, such as that it is over a limit.
pub trait Incoming: Stream<Item = Result<Bytes>> + Send {}

impl<Pieces: Stream<Item = Result<Bytes>> + Send> Incoming for Pieces {}

/// A file that has arrived, in a scratch folder of its own. Both go when it is dropped.
pub(crate) struct Received(TempDir);

impl Received {
    pub fn path(&self) -> PathBuf {
        self.beside("received")
    }

    /// The place for a file that is made from it.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }
}

/// Receives a file into the data directory.
pub(crate) async fn receive(engine: &Engine, content: impl Incoming) -> Result<Received> {
    let received = Received(scratch_folder(engine)?);
    write(content, &received.path(), errors::incoming_file_not_stored).await?;
    Ok(received)
}

/// Writes a new file that only Stoa's user can read. `failed` words a failure of the disk.
pub(crate) async fn write(
    content: impl Incoming,
    path: &Path,
    failed: impl Fn(io::Error) -> Error,
) -> Result<()> {
    let mut content = pin!(content);
    let mut options = File::options();
    options.write(true).create_new(true).mode(0o600);
    let file = options.open(path).await.map_err(&failed)?;
    let mut file = BufWriter::with_capacity(BUFFER_BYTES, file);
    while let Some(piece) = content.try_next().await? {
        file.write_all(&piece).await.map_err(&failed)?;
    }
    file.flush().await.map_err(failed)
}

/// Removes the files of the imports and exports that were under way when Stoa was killed. Only the
/// server may call it, before it listens. Blocks.
pub fn remove_leftovers(engine: &Engine) {
    let settings = engine.settings();
    remove_with_prefix(&settings.data_dir, SCRATCH_PREFIX);
    remove_with_prefix(&settings.root.path().join("profiles"), STAGING_PREFIX);
}

fn remove_with_prefix(folder: &Path, prefix: &str) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with(prefix) {
            fs::remove_dir_all(entry.path()).or_log("an unfinished transfer is still on the disk");
        }
    }
}

mod errors {
    stoa_model::errors! {
        Unavailable incoming_file_not_stored(cause) =
            "Cannot keep the file in Stoa's data directory: {cause}. Check the disk.";
    }
}
