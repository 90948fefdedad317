//! A CSV or TSV file as a table. The server sorts it, and sends a page at a time.

use leptos::prelude::*;
use stoa_model::{TABLE_PAGE_ROWS, Table, TableColumn, TableSort};

use super::{Files, api};
use crate::{
    i18n::{self, t, verbatim},
    ui::{self, icons},
};

/// Which rows are shown. It outlasts a change of the file.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Rows {
    sort: Option<TableSort>,
    from: usize,
}

impl Rows {
    /// A click on a column sorts by it, a second reverses that, and a third ends the sorting.
    fn after_click_on(self, column: usize) -> Self {
        let descending = match self.sort.filter(|sort| sort.column == column) {
            None => Some(false),
            Some(sort) if !sort.descending => Some(true),
            Some(_) => None,
        };
        Self {
            sort: descending.map(|descending| TableSort { column, descending }),
            from: 0,
        }
    }
}

#[component]
pub fn TableView(files: Files, path: String, rows: RwSignal<Rows>) -> impl IntoView {
    let fetched = ui::fetched(move || {
        let asked = rows.get();
        let read = api::read_table(
            files.profile.get_value(),
            files.conversation(),
            path.clone(),
            asked.sort,
            asked.from,
        );
        async move { Ok((asked, read.await?)) }
    });
    ui::when_loaded(fetched, move |(shown, table)| page(table, shown, rows))
}

fn page(table: Table, shown: Rows, rows: RwSignal<Rows>) -> AnyView {
    let footer = footer(&table, shown, rows);
    let columns = table.columns;
    let row = |cells: Vec<String>| {
        let cell = |(text, column): (String, &TableColumn)| {
            view! {
                <td dir="auto" class:number=column.numeric>
                    <div>{text}</div>
                </td>
            }
        };
        view! { <tr>{cells.into_iter().zip(&columns).map(cell).collect_view()}</tr> }
    };
    let body = table.rows.into_iter().map(row).collect_view();
    let heads = columns.into_iter().enumerate();
    let heads = heads.map(|(index, column)| head(index, column, shown, rows));
    view! {
        <div class="sheet">
            <p class="literal muted" hidden=table.caption.is_empty()>
                {table.caption.join("\n")}
            </p>
            <div class="cells" tabindex="0">
                <table>
                    <thead>
                        <tr>{heads.collect_view()}</tr>
                    </thead>
                    <tbody>{body}</tbody>
                </table>
            </div>
            {footer}
        </div>
    }
    .into_any()
}

fn head(index: usize, column: TableColumn, shown: Rows, rows: RwSignal<Rows>) -> impl IntoView {
    let (order, glyph) = match shown.sort.filter(|sort| sort.column == index) {
        None => (None, icons::LuChevronsUpDown),
        Some(sort) if sort.descending => (Some("descending"), icons::LuArrowDown),
        Some(_) => (Some("ascending"), icons::LuArrowUp),
    };
    let name = if column.name.is_empty() {
        t!("Column {number}", number = index + 1)
    } else {
        column.name
    };
    view! {
        <th scope="col" aria-sort=order class:number=column.numeric>
            <button on:click=move |_| {
                rows.update(|rows| *rows = rows.after_click_on(index))
            }>{name} {ui::icon(glyph)}</button>
        </th>
    }
}

/// Says which rows are shown and how they were read, with the way to the other pages.
fn footer(table: &Table, shown: Rows, rows: RwSignal<Rows>) -> AnyView {
    let end = shown.from + table.rows.len();
    let mut facts = vec![
        if table.rows.len() == table.total || table.rows.is_empty() {
            t!("{count} row" | "{count} rows", count = table.total)
        } else {
            t!(
                "Rows {first} to {last} of {total}",
                first = i18n::number(shown.from + 1),
                last = i18n::number(end),
                total = i18n::number(table.total)
            )
        },
    ];
    if let Some(reading) = &table.sorted_as {
        facts.push(sorted_as(reading).to_owned());
    }
    if table.encoding != "UTF-8" {
        facts.push(t!("read as {encoding}", encoding = table.encoding));
    }
    let pager = |label: &'static str, from: usize, is_there: bool| {
        let go = move |_| rows.update(|rows| rows.from = from);
        view! {
            <button class="button quiet" disabled=!is_there on:click=go>
                {label}
            </button>
        }
    };
    let previous = shown.from.saturating_sub(TABLE_PAGE_ROWS);
    let pagers = (table.rows.len() < table.total).then(|| {
        [
            pager(t!("Previous"), previous, shown.from > 0),
            pager(t!("Next"), end, end < table.total),
        ]
    });
    view! {
        <footer>
            <span role="status">{facts.join(" · ")}</span>
            {pagers}
        </footer>
    }
    .into_any()
}

/// Says how the cells of the sorted column were read, from the server's name for that.
fn sorted_as(reading: &str) -> &'static str {
    const DECIMAL_COMMA: &str = verbatim("numbers with a decimal comma");
    const DAY_FIRST: &str = verbatim("dates, day first");
    const MONTH_FIRST: &str = verbatim("dates, month first");
    match reading {
        "numbers" => t!("sorted as numbers"),
        DECIMAL_COMMA => t!("sorted as numbers with a decimal comma"),
        "dates" => t!("sorted as dates"),
        DAY_FIRST => t!("sorted as dates, day first"),
        MONTH_FIRST => t!("sorted as dates, month first"),
        _ => t!("sorted as text"),
    }
}
