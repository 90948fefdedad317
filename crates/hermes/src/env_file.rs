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

fn assignment(line: &str) -> Option<(String, String)> {
    let line = line.trim();
    let (name, value) = line
        .strip_prefix("export ")
        .unwrap_or(line)
        .split_once('=')
        .filter(|_| !line.starts_with('#'))?;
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
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), cases: 1000, ..ProptestConfig::default() })]

        #[test]
        fn a_quoted_value_is_read_whole(value in "[^\"\r\n]*", export in "( *export )?", rest in "( #\\PC*)?", noise: String) {
            prop_assert_eq!(assignment(&format!("{export}KEY = \"{value}\"{rest}")), Some(("KEY".to_owned(), value)));
            prop_assert_eq!(assignment(&format!("#{noise}")), None);
            prop_assert!(assignment(&noise).is_none_or(|(name, value)| noise.contains(&name) && noise.contains(&value)));
        }
    }
}
