//! A row of a terminal's screen as safe HTML.

use avt::{Cell, Color, Pen, Row};

const DEFAULT_TEXT: &str = "var(--text)";
const DEFAULT_BACKGROUND: &str = "var(--page)";

/// Renders a row, with the cursor at a column. A row that wraps keeps its whole width and gets no
/// line break, so the page wraps it at the same place and a copy of it is one line.
pub fn row(row: &Row, cursor: Option<usize>) -> String {
    let mut cells = row.cells();
    if !row.wraps_to_next() {
        let last_used = cells.iter().rposition(|cell| *cell != Cell::default());
        let length = last_used.max(cursor).map_or(0, |last| last + 1);
        cells = &cells[..length];
    }
    let mut html = String::new();
    let mut column = 0;
    for run in cells.chunk_by(|left, right| left.pen() == right.pen()) {
        let mut text = String::new();
        for cell in run {
            let columns = column..column + usize::from(cell.width());
            let has_cursor = cursor.is_some_and(|cursor| columns.contains(&cursor));
            push_cell(&mut text, cell, has_cursor);
            column += 1;
        }
        html.push_str(&styled(run[0].pen(), text));
    }
    if !row.wraps_to_next() {
        html.push('\n');
    }
    html
}

/// A character beyond ASCII may come from another font, so it is boxed to keep the columns straight.
fn push_cell(html: &mut String, cell: &Cell, has_cursor: bool) {
    let class = match (cell.width(), has_cursor) {
        // The second half of a wide character.
        (0, _) => return,
        (1, false) if cell.char().is_ascii() => return push_character(html, cell.char()),
        (1, false) => "single",
        (1, true) => "single cursor",
        (_, false) => "double",
        (_, true) => "double cursor",
    };
    html.push_str(&format!("<span class=\"{class}\">"));
    push_character(html, cell.char());
    html.push_str("</span>");
}

fn push_character(html: &mut String, character: char) {
    match character {
        '&' => html.push_str("&amp;"),
        '<' => html.push_str("&lt;"),
        '>' => html.push_str("&gt;"),
        other => html.push(other),
    }
}

fn styled(pen: &Pen, html: String) -> String {
    if pen.is_default() {
        return html;
    }
    let mut text = pen.foreground().map(css_colour);
    let mut background = pen.background().map(css_colour);
    if pen.is_inverse() {
        let was_text = text.unwrap_or_else(|| DEFAULT_TEXT.to_owned());
        text = Some(background.unwrap_or_else(|| DEFAULT_BACKGROUND.to_owned()));
        background = Some(was_text);
    }
    let mut style = String::new();
    if let Some(text) = text {
        style.push_str(&format!("color:{text};"));
    }
    if let Some(background) = background {
        style.push_str(&format!("background:{background};"));
    }
    for (is_on, declaration) in [
        (pen.is_bold(), "font-weight:700;"),
        (pen.is_faint(), "opacity:.65;"),
        (pen.is_italic(), "font-style:italic;"),
        (pen.is_strikethrough(), "text-decoration:line-through;"),
        (pen.is_underline(), "text-decoration:underline;"),
    ] {
        if is_on {
            style.push_str(declaration);
        }
    }
    format!("<span style=\"{style}\">{html}</span>")
}

/// The first sixteen colours are the style sheet's. Then come a cube of six steps, and the greys.
fn css_colour(colour: Color) -> String {
    let [red, green, blue] = match colour {
        Color::Indexed(index @ 0..16) => return format!("var(--ansi-{index})"),
        Color::Indexed(index @ 16..232) => [36, 6, 1].map(|unit| match (index - 16) / unit % 6 {
            0 => 0,
            step => 55 + step * 40,
        }),
        Color::Indexed(index) => [8 + (index - 232) * 10; 3],
        Color::RGB(rgb) => [rgb.r, rgb.g, rgb.b],
    };
    format!("#{red:02x}{green:02x}{blue:02x}")
}
