//! Joins the style sheets into one. `build.rs` uses this file too, so it needs nothing but `std`.

use std::{fs, io, path::Path};

/// The sheets that every page shares. They come first, so that a feature's sheet can refine them.
const SHARED: [&str; 2] = ["base.css", "controls.css"];

/// Reads the sheets in `folder`: the shared ones and then the others, each group by name.
pub fn join_sheets(folder: &Path) -> io::Result<String> {
    let mut sheets = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        // An editor keeps its swap files and backups beside the sheet that is being edited.
        if path.extension().is_some_and(|extension| extension == "css") && path.is_file() {
            sheets.push(path);
        }
    }
    sheets.sort();
    sheets.sort_by_key(|sheet| !SHARED.iter().any(|name| sheet.ends_with(name)));
    sheets.iter().map(fs::read_to_string).collect()
}
