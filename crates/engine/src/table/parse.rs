//! Reads a CSV or TSV file as spreadsheets and people save one.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use csv::{ReaderBuilder, StringRecord};
use stoa_model::Result;

use super::{MAX_COLUMNS, errors};

/// The possible delimiters. Where two fit equally well the later wins, as a comma is the likeliest
/// to be part of a cell.
const DELIMITERS: [u8; 4] = [b',', b'|', b';', b'\t'];
/// How many records the delimiter is chosen by.
const SAMPLE_RECORDS: usize = 100;
const MAX_CAPTION_LINES: usize = 10;
/// Is added after the last line. If it does not come out as a record, a quote was left open.
const END: &str = "\0";

/// How a text is divided into cells.
#[derive(Clone, Copy)]
struct Dialect {
    delimiter: u8,
    /// Whether quotation marks enclose cells, or are plain text.
    quoting: bool,
}

impl Dialect {
    /// For tabs, this reads all of the text.
    fn of(text: &str, delimiter: u8) -> Self {
        Self {
            delimiter,
            quoting: delimiter != b'\t' || !has_stray_quote(text),
        }
    }
}

pub struct Sheet {
    pub caption: Vec<String>,
    /// A name for every column, which is empty where the header has none.
    pub header: Vec<String>,
    pub delimiter: u8,
    pub encoding: &'static str,
    /// The cells of all the rows below the header, one after another.
    cells: StringRecord,
    /// Where in `cells` each row begins, and then where the last one ends.
    bounds: Vec<u32>,
}

impl Sheet {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(bytes, true);
        let (text, encoding, _) = detector.guess(None, Utf8Detection::Allow).decode(bytes);
        // Old programs pad the end of a file with these.
        let text = text.trim_end_matches(['\0', '\u{1a}']);
        if text.contains('\0') {
            return Err(errors::table_is_not_text());
        }
        let text = &*tighten(text);
        let (dialect, text) = match declared_delimiter(text) {
            Some((delimiter, rest)) => (Dialect::of(rest, delimiter), rest),
            None => (sniff(text), text),
        };
        let mut sheet = Self {
            caption: Vec::new(),
            header: Vec::new(),
            delimiter: dialect.delimiter,
            encoding: encoding.name(),
            cells: StringRecord::new(),
            bounds: vec![0],
        };
        sheet.read(&format!("{text}\n{END}"), dialect)?;
        Ok(sheet)
    }

    fn read(&mut self, text: &str, dialect: Dialect) -> Result<()> {
        let captions = caption_count(text, dialect);
        for (index, record) in records(text, dialect).enumerate() {
            if &record[0] == END {
                break;
            }
            if record.as_slice().ends_with(END) {
                let line = record.position().map_or(1, csv::Position::line);
                return Err(errors::table_quote_not_closed(line));
            }
            let cells = filled_part(&record);
            if cells.len() > MAX_COLUMNS {
                return Err(errors::table_too_wide(MAX_COLUMNS));
            }
            if index < captions {
                self.caption.push(cells.join(" ").trim().to_owned());
            } else if index == captions {
                self.header = cells.into_iter().map(str::to_owned).collect();
            } else {
                let width = self.header.len().max(cells.len());
                self.header.resize(width, String::new());
                self.cells.extend(cells);
                self.bounds.push(self.cells.len() as u32);
            }
        }
        Ok(())
    }

    pub fn row_count(&self) -> usize {
        self.bounds.len() - 1
    }

    pub fn row(&self, row: usize) -> Vec<String> {
        let columns = 0..self.header.len();
        columns
            .map(|column| self.cell(row, column).to_owned())
            .collect()
    }

    pub fn column(&self, column: usize) -> impl Iterator<Item = &str> {
        (0..self.row_count()).map(move |row| self.cell(row, column))
    }

    /// A cell, which is empty past the end of a short row.
    fn cell(&self, row: usize, column: usize) -> &str {
        let index = self.bounds[row] as usize + column;
        if index >= self.bounds[row + 1] as usize {
            return "";
        }
        &self.cells[index]
    }
}

/// The records that have something in them.
fn records(text: &str, dialect: Dialect) -> impl Iterator<Item = StringRecord> {
    ReaderBuilder::new()
        .delimiter(dialect.delimiter)
        .quoting(dialect.quoting)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
        .into_records()
        // Only bad UTF-8 and a failed read are errors, and a `str` has neither.
        .flatten()
        .filter(|record| !record.as_slice().trim().is_empty())
}

/// Whether a cell of a file with tabs begins with a quotation mark that does not enclose it. Many
/// programs write such files with no quoting.
fn has_stray_quote(text: &str) -> bool {
    let quotes = |text: &str| text.matches('"').count();
    let closes_early = |cell: &str| {
        cell.starts_with('"') && !cell.ends_with('"') && quotes(cell).is_multiple_of(2)
    };
    !quotes(text).is_multiple_of(2) || text.split(['\t', '\r', '\n']).any(closes_early)
}

/// The text without the space before each opening quote, if it was typed with a space after each
/// comma. A quote counts only at the very start of a cell.
fn tighten(text: &str) -> Cow<'_, str> {
    let first = text.lines().next().unwrap_or_default();
    let commas = first.matches(',').count();
    if commas == 0 || first.matches(", ").count() < commas {
        return text.into();
    }
    let mut parts: Vec<_> = text.split('"').collect();
    // Every other part is outside the quotes.
    for outside in parts.iter_mut().step_by(2) {
        if outside.ends_with(", ") {
            *outside = outside.trim_end_matches(' ');
        }
    }
    parts.join("\"").into()
}

/// A record's cells without the space around them, through the last that is not empty.
fn filled_part(record: &StringRecord) -> Vec<&str> {
    let mut cells: Vec<_> = record.iter().map(str::trim).collect();
    while cells.pop_if(|cell| cell.is_empty()).is_some() {}
    cells
}

/// The delimiter that Excel's first line `sep=;` names, and the text after that line.
fn declared_delimiter(text: &str) -> Option<(u8, &str)> {
    let (first, rest) = text.split_once(['\r', '\n'])?;
    match first.trim_matches('"').strip_prefix("sep=")?.as_bytes() {
        [delimiter] => Some((*delimiter, rest)),
        _ => None,
    }
}

/// The dialect that splits the most records into the same number of cells.
fn sniff(text: &str) -> Dialect {
    let fit = |dialect: &Dialect| {
        let (count, width) = usual_width(text, *dialect, StringRecord::len);
        let sampled = records(text, *dialect).take(SAMPLE_RECORDS).count();
        // A comma in some cells of a file with one column divides nothing.
        let divides = width > 1 && count * 2 >= sampled;
        (
            divides.then_some(count),
            !divides && dialect.delimiter == b',',
        )
    };
    let dialects = DELIMITERS.map(|delimiter| Dialect::of(text, delimiter));
    dialects.into_iter().max_by_key(fit).unwrap_or(dialects[0])
}

/// Among the first records of more than one cell, how many have the commonest width, and that width.
fn usual_width(text: &str, dialect: Dialect, width: fn(&StringRecord) -> usize) -> (usize, usize) {
    let sample = records(text, dialect).take(SAMPLE_RECORDS);
    let mut widths: Vec<_> = sample.map(|record| width(&record)).collect();
    widths.retain(|width| *width > 1);
    widths.sort_unstable();
    let runs = widths.chunk_by(usize::eq);
    runs.map(|run| (run.len(), run[0])).max().unwrap_or((0, 1))
}

/// How many records stand above the header: those with one cell, in a table that has more.
fn caption_count(text: &str, dialect: Dialect) -> usize {
    let filled = |record: &StringRecord| filled_part(record).len();
    let is_caption = |record: &StringRecord| filled(record) == 1;
    let (wide_records, _) = usual_width(text, dialect, filled);
    let count = records(text, dialect).take_while(is_caption).count();
    // Numbers are data, so the line above them is the header.
    let are_numbers = |record: StringRecord| record.iter().all(|cell| cell.parse::<f64>().is_ok());
    let is_above_data = records(text, dialect).nth(count).is_some_and(are_numbers);
    if count > MAX_CAPTION_LINES || wide_records < 2 || is_above_data {
        return 0;
    }
    count
}
