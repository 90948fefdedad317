//! Sorts a column by what its cells mean: as numbers, as dates or as text.

use std::{cmp::Ordering, collections::HashSet};

use icu_normalizer::DecomposingNormalizerBorrowed;
use jiff::{
    civil::{Date, Time},
    fmt::strtime::BrokenDownTime,
};
use stoa_model::TableSort;

/// The marks around a number that say nothing of its size.
const UNITS: [char; 8] = ['$', '€', '£', '¥', '₹', '%', '+', ' '];
/// What groups digits, beside a point or a comma.
const GROUP_MARKS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];
/// How many digits each number in a text is padded to, so that `2` comes before `10`.
const PADDED_DIGITS: usize = 20;

const YEAR_FIRST: &[&str] = &["%Y-%m-%d", "%Y/%m/%d"];
const DAY_FIRST: &[&str] = &["%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y"];
const MONTH_FIRST: &[&str] = &["%m/%d/%Y", "%m-%d-%Y"];
const MONTH_NAMED: &[&str] = &["%d-%b-%Y", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"];

const TIMES: &[&str] = &["%I:%M:%S %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];

/// A way to read a column.
#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    DecimalPoint,
    DecimalComma,
    UnambiguousDate,
    DayFirst,
    MonthFirst,
    Text,
}

/// What a cell is compared by. A column has one kind of them.
#[derive(PartialEq, PartialOrd)]
enum Key {
    Number(f64),
    Date(Date, Time),
    Text(String),
}

impl Reading {
    pub fn name(self) -> &'static str {
        match self {
            Self::DecimalPoint => "numbers",
            Self::DecimalComma => "numbers with a decimal comma",
            Self::UnambiguousDate => "dates",
            Self::DayFirst => "dates, day first",
            Self::MonthFirst => "dates, month first",
            Self::Text => "text",
        }
    }

    /// `None` for a cell that is empty, or cannot be read this way.
    fn key(self, cell: &str) -> Option<Key> {
        match self {
            _ if cell.is_empty() => None,
            Self::DecimalPoint => number(cell, '.', ',').map(Key::Number),
            Self::DecimalComma => number(cell, ',', '.').map(Key::Number),
            Self::UnambiguousDate => date(cell, YEAR_FIRST).or_else(|| date(cell, MONTH_NAMED)),
            Self::DayFirst => date(cell, DAY_FIRST),
            Self::MonthFirst => date(cell, MONTH_FIRST),
            Self::Text => Some(Key::Text(natural(cell))),
        }
    }

    /// How many of the cells it reads, if that is most of those that are filled.
    fn fit(self, cells: &[&str]) -> Option<usize> {
        let filled = cells.iter().filter(|cell| !cell.is_empty()).count();
        let mut read = 0;
        let mut units = HashSet::new();
        for cell in cells {
            let Some(key) = self.key(cell) else { continue };
            read += 1;
            if matches!(key, Key::Number(_)) {
                units.insert(split_unit(cell).1);
            }
        }
        units.remove("");
        // As numbers, `2 GB` would come before `900 kB`.
        (read * 2 > filled && units.len() <= 1).then_some(read)
    }
}

pub fn is_numeric(cells: &[&str]) -> bool {
    let readings = [Reading::DecimalPoint, Reading::DecimalComma];
    readings.iter().any(|reading| reading.fit(cells).is_some())
}

/// The reading that fits the most cells. Where the cells leave it open, as `1.234` and `01/02/2026`
/// do, the delimiter decides: spreadsheets use a semicolon where the decimal mark is a comma.
pub fn best_reading(cells: &[&str], delimiter: u8) -> Reading {
    use Reading::*;
    // Of two that fit equally well, the later wins.
    let candidates = match delimiter {
        b';' => [
            DecimalPoint,
            DecimalComma,
            MonthFirst,
            DayFirst,
            UnambiguousDate,
        ],
        _ => [
            DecimalComma,
            DecimalPoint,
            DayFirst,
            MonthFirst,
            UnambiguousDate,
        ],
    };
    let fitting = candidates
        .into_iter()
        .filter_map(|reading| Some((reading.fit(cells)?, reading)));
    let best = fitting.max_by_key(|(fit, _)| *fit);
    best.map_or(Text, |(_, reading)| reading)
}

/// The indexes of the cells, in order. Those that cannot be read come last either way.
pub fn sorted(cells: &[&str], reading: Reading, sort: TableSort) -> Vec<usize> {
    let keys: Vec<_> = cells.iter().map(|cell| reading.key(cell)).collect();
    let mut indexes: Vec<_> = (0..cells.len()).collect();
    indexes.sort_by(|a, b| match (&keys[*a], &keys[*b]) {
        (Some(a), Some(b)) if sort.descending => b.partial_cmp(a).unwrap_or(Ordering::Equal),
        (Some(a), Some(b)) => a.partial_cmp(b).unwrap_or(Ordering::Equal),
        (a, b) => a.is_none().cmp(&b.is_none()),
    });
    indexes
}

/// Parts `7 kg` into its number and its unit, which is empty if there is none.
fn split_unit(cell: &str) -> (&str, &str) {
    let parts = cell.rsplit_once(' ');
    let with_unit = parts.filter(|(_, word)| word.chars().all(char::is_alphabetic));
    with_unit.unwrap_or((cell, ""))
}

/// Reads a number as a spreadsheet shows it, such as `-$1,234.50`, `(12)`, `12-` or `7 kg`.
fn number(cell: &str, decimal_mark: char, group_mark: char) -> Option<f64> {
    let is_unit = |c: char| UNITS.contains(&c) || c.is_whitespace();
    let (cell, _) = split_unit(cell);
    let cell = cell.trim_matches(is_unit);
    let negated = cell
        .strip_prefix(['-', '−'])
        .or_else(|| cell.strip_suffix('-'))
        .or_else(|| cell.strip_prefix('(')?.strip_suffix(')'));
    let digits = negated.unwrap_or(cell).trim_matches(is_unit);
    let (whole, fraction) = digits.split_once(decimal_mark).unwrap_or((digits, ""));
    let groups: Vec<_> = whole
        .split(|c| c == group_mark || GROUP_MARKS.contains(&c))
        .collect();
    // Groups have three digits, or in India two before the last.
    let shortest = if group_mark == ',' { 2 } else { 3 };
    if let [first, middle @ .., last] = groups.as_slice()
        && (last.len() != 3
            || first.starts_with('0')
            || middle.iter().any(|group| group.len() < shortest))
    {
        return None;
    }
    let point = if fraction.is_empty() { "" } else { "." };
    let size: f64 = format!("{}{point}{fraction}", groups.concat())
        .parse()
        .ok()?;
    let sign = if negated.is_some() { -1.0 } else { 1.0 };
    size.is_finite().then_some(sign * size)
}

fn date(cell: &str, formats: &[&str]) -> Option<Key> {
    formats.iter().find_map(|format| {
        let (parts, length) = BrokenDownTime::parse_prefix(format, cell).ok()?;
        let date = parts.to_date().ok()?;
        // Otherwise `01/02/2026` would be the year 1.
        if format.starts_with("%Y") && date.year() < 1000 {
            return None;
        }
        Some(Key::Date(date, time(cell.get(length..)?)))
    })
}

/// The time of day that follows a date, or midnight.
fn time(text: &str) -> Time {
    let text = text.trim_start_matches([' ', ',', 'T']);
    let read = |format: &&str| {
        BrokenDownTime::parse_prefix(format, text)
            .ok()?
            .0
            .to_time()
            .ok()
    };
    TIMES.iter().find_map(read).unwrap_or_default()
}

/// A text in a form that sorts as people expect: in any case, with `é` beside `e`, and `2` before
/// `10`.
fn natural(text: &str) -> String {
    let lower = text.to_lowercase();
    let letters = DecomposingNormalizerBorrowed::new_nfd().normalize(&lower);
    let letters: Vec<char> = letters
        .chars()
        .filter(|c| !('\u{300}'..='\u{36f}').contains(c))
        .collect();
    let mut key = String::new();
    for run in letters.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            key += &"0".repeat(PADDED_DIGITS.saturating_sub(run.len()));
        }
        key.extend(run);
    }
    key
}
