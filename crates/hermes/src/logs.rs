//! Reads the end of a profile's logs.

use std::{
    fs,
    io::{self, Read, Seek, SeekFrom},
    path::Path,
};

use stoa_model::{LogTail, Result};

use crate::{Config, Home, Secrets, errors, without_escapes};

const TAIL_BYTES: u64 = 64 << 10;

/// Reads the end of the named log, or else of the first. The profile's keys are taken out.
pub fn tail(home: &Home, name: Option<&str>) -> Result<LogTail> {
    let folder = home.path().join("logs");
    let names = log_names(&folder);
    let Some(name) = name.map(str::to_owned).or_else(|| names.first().cloned()) else {
        return Ok(LogTail::default());
    };
    if !names.contains(&name) {
        return Err(errors::no_log(name).in_profile(home.name()));
    }
    let text = last_lines(&folder.join(&name))
        .map_err(|error| errors::log_unreadable(&name, error).in_profile(home.name()))?;
    let config = Config::read(home).unwrap_or_else(|_| Config::of_variables(home));
    let text = Secrets::of(&config).hide(&without_escapes(&text));
    Ok(LogTail { names, name, text })
}

/// The names of the logs in a folder, sorted.
fn log_names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<_> = entries
        .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()))
        .filter_map(|entry| entry.file_name().into_string().ok())
        .filter(|name| name.contains(".log"))
        .collect();
    names.sort();
    names
}

/// The whole lines within a file's last [`TAIL_BYTES`].
fn last_lines(path: &Path) -> io::Result<String> {
    let mut file = fs::File::open(path)?;
    let start = file.metadata()?.len().saturating_sub(TAIL_BYTES);
    file.seek(SeekFrom::Start(start))?;
    let mut bytes = Vec::new();
    file.take(TAIL_BYTES).read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes);
    if start > 0
        && let Some((_, whole_lines)) = text.split_once('\n')
    {
        return Ok(whole_lines.to_owned());
    }
    Ok(text.into_owned())
}
