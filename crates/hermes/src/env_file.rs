//! Reads a profile's `.env`, for the few values that Stoa needs before a worker runs.

use std::{collections::HashMap, fs};

use crate::Home;

pub fn read(home: &Home) -> HashMap<String, String> {
    let bytes = fs::read(home.path().join(".env")).unwrap_or_default();
    decode(&bytes)
        .trim_start_matches('\u{feff}')
        .split(['\r', '\n'])
        .filter_map(assignment)
        .collect()
}

/// Decodes the file as Hermes does, which takes the UTF-16 that Windows may save too.
fn decode(bytes: &[u8]) -> String {
    let unit: fn([u8; 2]) -> u16 = match bytes {
        [0xff, 0xfe, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] => u16::from_be_bytes,
        _ => return String::from_utf8_lossy(bytes).into_owned(),
    };
    let (pairs, _) = bytes.as_chunks();
    let units: Vec<_> = pairs.iter().copied().map(unit).collect();
    String::from_utf16_lossy(&units)
}

/// The name and the value that a line assigns, if it assigns any.
fn assignment(line: &str) -> Option<(String, String)> {
    let line = line.trim();
    if line.starts_with('#') {
        return None;
    }
    let line = match line.split_once([' ', '\t']) {
        Some(("export", rest)) => rest,
        _ => line,
    };
    let (name, value) = line.split_once('=')?;
    let value = value.trim();
    let value = match value.chars().next() {
        Some(quote @ ('"' | '\'')) => value[1..].split(quote).next()?,
        _ => value.split(" #").next()?.trim_end(),
    };
    Some((name.trim().to_owned(), value.to_owned()))
}

#[cfg(test)]
mod properties {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(7),
            cases: 1000,
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_quoted_value_is_read_whole(
            value in "[^\"\r\n]*",
            export in "( *export )?",
            rest in "( #\\PC*)?",
            noise: String,
        ) {
            let line = format!("{export}KEY = \"{value}\"{rest}");
            prop_assert_eq!(assignment(&line), Some(("KEY".to_owned(), value)));
            prop_assert_eq!(assignment(&format!("#{noise}")), None);
            if let Some((name, value)) = assignment(&noise) {
                prop_assert!(noise.contains(&name) && noise.contains(&value));
            }
        }
    }
}
