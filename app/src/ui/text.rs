//! Numbers and names, in words.

use stoa_model::Spend;

use crate::i18n::{self, number, t};

/// A number of tenths, as in `12.3`.
fn tenths(tenths: u64) -> String {
    i18n::locale().number(tenths as f64 / 10.0, 1)
}

/// Abbreviates a number, as in `950`, `12.3k` or `1.0M`.
pub fn short_number(whole: u64) -> String {
    match whole {
        0..1000 => number(whole),
        1000..100_000 => t!("{thousands}k", thousands = tenths(whole / 100)),
        100_000..1_000_000 => t!("{thousands}k", thousands = number(whole / 1000)),
        _ => t!("{millions}M", millions = tenths(whole / 100_000)),
    }
}

pub fn percent(whole: u64) -> String {
    t!("{number}%", number = number(whole))
}

/// US dollars, as in `$1.20`. Less than a cent keeps the digits that it needs.
pub fn money(amount: f64) -> String {
    let decimals = match (amount * 10_000.0).round() as u64 {
        hundredths_of_cents @ 1..100 if hundredths_of_cents % 10 == 0 => 3,
        1..100 => 4,
        _ => 2,
    };
    t!(
        "${amount}",
        amount = i18n::locale().number(amount, decimals)
    )
}

pub fn size(bytes: u64) -> String {
    match bytes {
        0..1000 => t!("{number} B", number = bytes),
        1000..1_000_000 => t!("{number} kB", number = bytes / 1000),
        _ => t!("{number} MB", number = number(bytes / 1_000_000)),
    }
}

pub fn duration(seconds: f64) -> String {
    match (seconds * 10.0).round() as u64 {
        short @ 0..100 => t!("{seconds} s", seconds = tenths(short)),
        short @ 100..600 => t!("{seconds} s", seconds = short / 10),
        long => minutes_and_seconds(long / 10),
    }
}

fn minutes_and_seconds(whole: u64) -> String {
    t!(
        "{minutes} min {seconds} s",
        minutes = whole / 60,
        seconds = whole % 60
    )
}

/// A length of time to the nearest unit, as in `12 s` or `2 min`.
pub fn rough_duration(seconds: f64) -> String {
    match seconds.round() as u64 {
        whole @ 0..60 => t!("{seconds} s", seconds = whole.max(1)),
        whole => t!("{minutes} min", minutes = (whole + 30) / 60),
    }
}

/// How long something has gone on, as in `45 s`, `3 min 20 s` or `2 h 5 min`.
pub fn elapsed(seconds: f64) -> String {
    match seconds as u64 {
        seconds @ 0..60 => t!("{seconds} s", seconds),
        whole @ 60..3600 => minutes_and_seconds(whole),
        whole => t!(
            "{hours} h {minutes} min",
            hours = whole / 3600,
            minutes = whole % 3600 / 60
        ),
    }
}

/// Tokens, and their cost if that is known, as in `12.3k tokens · $0.04`.
pub fn spend(Spend { tokens, cost }: Spend) -> String {
    let tokens = t!("{number} tokens", number = short_number(tokens));
    match cost {
        Some(cost) => format!("{tokens} · {}", money(cost)),
        None => tokens,
    }
}

pub fn source_name(source: &str) -> String {
    match source {
        "webui" => t!("Web").to_owned(),
        "cli" | "tui" => t!("Terminal").to_owned(),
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
