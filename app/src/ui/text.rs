//! Numbers and names, in words.

use stoa_model::{Spend, dollars};

/// A number with its noun, such as `1 turn` or `3 turns`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Abbreviates a number, as in `950`, `12.3k` or `1.0M`.
pub fn short_number(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        1000..100_000 => format!("{}.{}k", number / 1000, number % 1000 / 100),
        100_000..1_000_000 => format!("{}k", number / 1000),
        _ => format!("{}.{}M", number / 1_000_000, number % 1_000_000 / 100_000),
    }
}

pub fn size(bytes: u64) -> String {
    match bytes {
        0..1000 => format!("{bytes} B"),
        1000..1_000_000 => format!("{} kB", bytes / 1000),
        _ => format!("{} MB", bytes / 1_000_000),
    }
}

pub fn duration(seconds: f64) -> String {
    match (seconds * 10.0).round() as u64 {
        tenths @ 0..100 => format!("{}.{} s", tenths / 10, tenths % 10),
        tenths @ 100..600 => format!("{} s", tenths / 10),
        tenths => format!("{} min {} s", tenths / 600, tenths % 600 / 10),
    }
}

/// A length of time to the nearest unit, as in `12 s` or `2 min`.
pub fn rough_duration(seconds: f64) -> String {
    match seconds.round() as u64 {
        whole @ 0..60 => format!("{} s", whole.max(1)),
        whole => format!("{} min", (whole + 30) / 60),
    }
}

/// How long something has gone on, as in `45 s`, `3 min 20 s` or `2 h 5 min`.
pub fn elapsed(seconds: f64) -> String {
    match seconds as u64 {
        whole @ 0..60 => format!("{whole} s"),
        whole @ 60..3600 => format!("{} min {} s", whole / 60, whole % 60),
        whole => format!("{} h {} min", whole / 3600, whole % 3600 / 60),
    }
}

/// Tokens, and their cost if that is known, as in `12.3k tokens · $0.04`.
pub fn spend(Spend { tokens, cost }: Spend) -> String {
    let tokens = format!("{} tokens", short_number(tokens));
    match cost {
        Some(cost) => format!("{tokens} · {}", dollars(cost)),
        None => tokens,
    }
}

pub fn source_name(source: &str) -> String {
    match source {
        "webui" => "Web".to_owned(),
        "cli" | "tui" => "Terminal".to_owned(),
        "api_server" => "API".to_owned(),
        "whatsapp" => "WhatsApp".to_owned(),
        other => capitalised(other),
    }
}

/// Turns an identifier into words: `write_file` becomes `Write file`.
pub fn capitalised(name: &str) -> String {
    let mut letters = name
        .chars()
        .map(|letter| if letter == '_' { ' ' } else { letter });
    letters
        .next()
        .map(|first| first.to_ascii_uppercase())
        .into_iter()
        .chain(letters)
        .collect()
}

/// The last part of a path.
pub fn file_name(path: &str) -> &str {
    path.rsplit('/')
        .find(|part| !part.is_empty())
        .unwrap_or(path)
}

/// Whether a label holds every word that was typed, in any case.
pub fn has_words(label: &str, typed: &str) -> bool {
    let label = label.to_lowercase();
    typed
        .to_lowercase()
        .split_whitespace()
        .all(|word| label.contains(word))
}

/// The numbers from 1, one on a line.
pub fn line_numbers(count: usize) -> String {
    (1..=count).map(|number| format!("{number}\n")).collect()
}
