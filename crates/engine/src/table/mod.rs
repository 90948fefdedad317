//! CSV and TSV files as tables, sorted and a page at a time.

mod order;
mod parse;

use stoa_model::{Result, TABLE_PAGE_ROWS, Table, TableColumn, TableSort};

use self::parse::Sheet;

pub const MAX_BYTES: u64 = 8 << 20;
const MAX_COLUMNS: usize = 500;

/// The page of a file that begins at the row with index `from`.
pub fn page(bytes: &[u8], sort: Option<TableSort>, from: usize) -> Result<Table> {
    if bytes.len() as u64 > MAX_BYTES {
        return Err(errors::table_too_large(MAX_BYTES >> 20));
    }
    let sheet = Sheet::parse(bytes)?;
    let mut indexes: Vec<usize> = (0..sheet.row_count()).collect();
    let mut sorted_as = None;
    if let Some(sort) = sort.filter(|sort| sort.column < sheet.header.len()) {
        let cells: Vec<_> = sheet.column(sort.column).collect();
        let reading = order::best_reading(&cells, sheet.delimiter);
        indexes = order::sorted(&cells, reading, sort);
        sorted_as = Some(reading.name().to_owned());
    }
    let column = |(index, name): (usize, &String)| {
        let sample: Vec<_> = sheet.column(index).take(TABLE_PAGE_ROWS).collect();
        TableColumn {
            name: name.clone(),
            numeric: order::is_numeric(&sample),
        }
    };
    let shown = indexes.iter().skip(from).take(TABLE_PAGE_ROWS);
    Ok(Table {
        columns: sheet.header.iter().enumerate().map(column).collect(),
        rows: shown.map(|index| sheet.row(*index)).collect(),
        total: indexes.len(),
        encoding: sheet.encoding.to_owned(),
        caption: sheet.caption,
        sorted_as,
    })
}

mod errors {
    stoa_model::errors! {
        TooLarge table_too_large(megabytes) =
            "The file is over {megabytes} MB, which is too large for a table here. Download it.";
        TooLarge table_too_wide(columns) =
            "The file has over {columns} columns, which is too many for a table here. Download it.";
        Invalid table_is_not_text() =
            "The file is not text. If it is a workbook, save it from the spreadsheet as CSV UTF-8.";
        Invalid table_quote_not_closed(line) =
            "A quotation mark on line {line} is never closed, so the rows after it cannot be told \
             apart.";
    }
}

#[cfg(test)]
mod tests;
