//! Paints a terminal's lines, and tells it how many fit.
//!
//! Each line is one element, which is touched only when it changes, so a selection outlasts output.

use leptos::prelude::*;
use stoa_model::{ScreenUpdate, TerminalSize, ToTerminal};
use wasm_bindgen::{JsCast, closure::Closure};
use web_sys::{Element, ResizeObserver};

use super::state::Terminal;
use crate::browser::Logged;

/// The ruler's width in characters, as the style sheet sets it. It is one line high.
const RULER_COLUMNS: f64 = 100.0;
const AT_END_PX: i32 = 4;

pub fn paint(terminal: Terminal, update: &ScreenUpdate) {
    let (Some(view), Some(scrollback), Some(rows)) = (
        terminal.view.get_untracked(),
        terminal.scrollback.get_untracked(),
        terminal.rows.get_untracked(),
    ) else {
        return;
    };
    let was_at_end = view.scroll_height() - view.scroll_top() - view.client_height() <= AT_END_PX;
    append_lines(&scrollback, &update.scrolled);
    for _ in update.scrollback..line_count(&scrollback) {
        if let Some(oldest) = scrollback.first_element_child() {
            oldest.remove();
        }
    }
    set_line_count(&rows, update.state.size.rows.into());
    for (index, html) in &update.rows {
        if let Some(row) = rows.children().item(*index as u32) {
            row.set_inner_html(html);
        }
    }
    let before = terminal.screen.get_untracked();
    terminal.screen.set(update.state);
    if was_at_end || before.alternate_screen != update.state.alternate_screen {
        // By then the signal has had its effect on the layout.
        request_animation_frame(move || scroll_to_end(terminal));
        scroll_to_end(terminal);
    }
}

/// Empties the view, since a new connection sends everything again.
pub fn clear(terminal: Terminal) {
    for lines in [terminal.scrollback, terminal.rows] {
        if let Some(lines) = lines.get_untracked() {
            lines.set_inner_html("");
        }
    }
}

pub fn scroll_to_end(terminal: Terminal) {
    if let Some(Some(view)) = terminal.view.try_get_untracked() {
        view.set_scroll_top(view.scroll_height());
    }
}

/// How many characters the view has room for. `None` while it is not laid out.
pub fn fitting_size(terminal: Terminal) -> Option<TerminalSize> {
    let view = terminal.view.get_untracked()?;
    let ruler = terminal.ruler.get_untracked()?.get_bounding_client_rect();
    if ruler.width() == 0.0 || view.client_height() == 0 {
        return None;
    }
    let columns = f64::from(view.client_width()) * RULER_COLUMNS / ruler.width();
    let rows = f64::from(view.client_height()) / ruler.height();
    Some(TerminalSize {
        // The style sheet adds half a character to each line, against rounding.
        columns: (columns - 0.5) as u16,
        rows: rows as u16,
    })
}

/// Gives the terminal this view's size. Of two pages that show it, the last to ask has its way.
pub fn fit(terminal: Terminal) {
    if let Some(size) = fitting_size(terminal) {
        terminal.send(&ToTerminal::Resize(size));
    }
}

/// Fits the terminal after each change of the view's size, while the calling effect lives.
pub fn keep_fitted(terminal: Terminal, view: &Element) {
    let resized = Closure::<dyn Fn()>::new(move || {
        fit(terminal);
        scroll_to_end(terminal);
    });
    let Ok(observer) = ResizeObserver::new(resized.as_ref().unchecked_ref()) else {
        return;
    };
    observer.observe(view);
    let kept = StoredValue::new_local((observer, resized));
    on_cleanup(move || {
        kept.try_with_value(|(observer, _)| observer.disconnect());
    });
}

fn line_count(lines: &Element) -> usize {
    lines.child_element_count() as usize
}

fn set_line_count(lines: &Element, count: usize) {
    let missing = count.saturating_sub(line_count(lines));
    append_lines(lines, &vec![String::new(); missing]);
    while let Some(surplus) = lines.children().item(count as u32) {
        surplus.remove();
    }
}

fn append_lines(parent: &Element, lines: &[String]) {
    if lines.is_empty() {
        return;
    }
    let html = format!("<span>{}</span>", lines.join("</span><span>"));
    let added = parent.insert_adjacent_html("beforeend", &html);
    added.or_log("a terminal's lines");
}
