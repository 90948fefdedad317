//! Reads a profile's `.env`, for the few values that Stoa needs before a worker runs.

use std::{collections::HashMap, fs};

use crate::Home;

pub fn read(home: &Home) -> HashMap<String, String> {
    let bytes = fs::read(home.path().join(".env")).unwrap_or_default();
    String::from_utf8_lossy(&bytes)
        .trim_start_matches('\u{feff}')
        .split(['\r', '\n'])
        .filter_map(assignment)
        .collect()
}

/// The name and the value that a line assigns, if it assigns any.
fn assignment(line: &str) -> Option<(String, String)> {
    let line = line.trim();
    if line.starts_with('#') {
        return None;
    }
    let line = line.strip_prefix("export ").unwrap_or(line);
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
