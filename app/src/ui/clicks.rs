//! The clicks and keys that are handled once for the whole page.

use leptos::{ev, prelude::*};
use web_sys::{Element, Event};

use crate::{browser, frame::Frame};

/// Closes menus and the phone's sheet, and serves the Wrap and Copy buttons in HTML that the server
/// rendered.
pub fn handle_page_clicks(frame: Frame) {
    Effect::new(move || {
        window_event_listener(ev::click, move |event| on_click(frame, &event));
        window_event_listener(ev::keydown, move |event| {
            if event.key() == "Escape" {
                on_escape(frame);
            }
        });
    });
}

fn on_click(frame: Frame, event: &Event) {
    close_menus(event);
    if browser::closest(event, ".sidebar a").is_some() {
        frame.sheet_open.set(false);
    }
    if let Some(button) = browser::closest(event, "[data-wrap]") {
        toggle_pressed(&button);
    }
    if let Some(code) = code_to_copy(event) {
        frame.copy(code);
    }
}

fn on_escape(frame: Frame) {
    frame.sheet_open.set(false);
    for summary in browser::elements("details.menu[open] > summary") {
        if let Some(menu) = summary.parent_element() {
            close(&menu);
        }
        browser::focus(&summary);
    }
}

/// Closes every open menu, except one that was clicked elsewhere than on an item.
fn close_menus(event: &Event) {
    let clicked = browser::closest(event, "details.menu");
    let on_item = browser::closest(event, ".item").is_some();
    for menu in browser::elements("details.menu[open]") {
        if on_item || clicked.as_ref() != Some(&menu) {
            close(&menu);
        }
    }
}

fn close(menu: &Element) {
    // Removing an attribute never fails.
    menu.remove_attribute("open").ok();
}

fn toggle_pressed(button: &Element) {
    let was_pressed = button.get_attribute("aria-pressed").as_deref() == Some("true");
    let pressed = if was_pressed { "false" } else { "true" };
    // Only an invalid name is refused.
    button.set_attribute("aria-pressed", pressed).ok();
}

/// The text of the code block whose Copy button was clicked.
fn code_to_copy(event: &Event) -> Option<String> {
    let button = browser::closest(event, "[data-copy]")?;
    let figure = button.closest("figure").ok()??;
    figure.query_selector("pre").ok()??.text_content()
}
