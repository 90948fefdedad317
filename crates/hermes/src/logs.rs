//! Reads the end of a profile's logs.

use std::{
    fs,
    io::{self, Read, Seek, SeekFrom},
    path::Path,
};

use stoa_model::{ErrorCode, LogTail, Result};

use crate::{Config, Home, Secrets, without_escapes};

const TAIL_BYTES: u64 = 64 << 10;

/// Without a name, the first log. The profile's keys are taken out.
pub fn tail(home: &Home, name: Option<&str>) -> Result<LogTail> {
    let folder = home.path().join("logs");
    let files = fs::read_dir(&folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()));
    let mut names: Vec<_> = files
        .filter_map(|entry| entry.file_name().into_string().ok())
        .filter(|name| name.contains(".log"))
        .collect();
    names.sort();
    let Some(name) = names
        .iter()
        .find(|known| name.is_none_or(|name| name == *known))
        .cloned()
    else {
        return name.map_or(Ok(LogTail::default()), |name| {
            Err(home.error(ErrorCode::NotFound, format!("there is no log {name}.")))
        });
    };
    let text = last_lines(&folder.join(&name)).map_err(|error| {
        home.error(
            ErrorCode::Unavailable,
            format!("{name} cannot be read: {error}."),
        )
    })?;
    let config = Config::read(home).unwrap_or_else(|_| Config::of_variables(home));
    let text = Secrets::of(&config).hide(&without_escapes(&text));
    Ok(LogTail { names, name, text })
}

fn last_lines(path: &Path) -> io::Result<String> {
    let (mut file, mut bytes) = (fs::File::open(path)?, Vec::new());
    let start = file.seek(SeekFrom::Start(
        file.metadata()?.len().saturating_sub(TAIL_BYTES),
    ))?;
    file.take(TAIL_BYTES).read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes);
    Ok(text
        .split_once('\n')
        .filter(|_| start > 0)
        .map_or(&*text, |(_, whole_lines)| whole_lines)
        .to_owned())
}
