//! The translations: those that are built in, and a folder of the owner's own.

use std::{fs, path::Path};

use stoa_i18n::Source;
use stoa_model::Result;

use crate::errors;

const TEMPLATE: &str = include_str!("../../locales/stoa.pot");
/// Each PO file in `locales`, with its language. `build.rs` lists them.
const BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/locales.rs"));

/// Makes the languages known. A PO file in `own` adds one, or corrects texts of one that is built in.
pub fn install(own: Option<&Path>) -> Result<()> {
    let built_in = BUILT_IN.iter().map(|(tag, text)| Source {
        tag: (*tag).to_owned(),
        text: (*text).into(),
    });
    let mut sources: Vec<_> = built_in.collect();
    if let Some(folder) = own {
        let unreadable = |error| errors::translations_unusable(folder.display(), error);
        for entry in fs::read_dir(folder).map_err(unreadable)? {
            let path = entry.map_err(unreadable)?.path();
            let is_hidden = path
                .file_name()
                .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
            if !is_hidden && path.extension().is_some_and(|ending| ending == "po") {
                sources.push(read(&path)?);
            }
        }
    }
    stoa_i18n::install(TEMPLATE, sources);
    Ok(())
}

fn read(path: &Path) -> Result<Source> {
    let unusable = |cause: String| errors::translations_unusable(path.display(), cause);
    let text = fs::read_to_string(path).map_err(|error| unusable(error.to_string()))?;
    let source = Source {
        tag: path
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned(),
        text: text.into(),
    };
    source.check().map_err(unusable)?;
    Ok(source)
}
