//! The clicks and keys that are handled once for the whole page.

use leptos::{ev, prelude::*};
use web_sys::{Element, Event};

use crate::{
    browser,
    frame::{Frame, Picture},
};

/// What shows its picture large when it is clicked.
const ENLARGING: &str = ".enlarges, a.media:not(.missing), .prose img:not(a *, button *)";

/// Closes menus and the phone's sheet, and serves the pictures and the Wrap and Copy buttons in
/// HTML that the server rendered.
pub fn handle_page_clicks(frame: Frame) {
    Effect::new(move || {
        window_event_listener(ev::click, move |event| on_click(frame, &event));
        window_event_listener(ev::keydown, move |event| {
            if event.key() == "Escape" {
                on_escape(frame, &event);
            }
        });
    });
}

fn on_click(frame: Frame, event: &ev::MouseEvent) {
    close_menus(event);
    if browser::closest(event, ".sidebar a").is_some() {
        frame.sheet_open.set(false);
    }
    if let Some(button) = browser::closest(event, "[data-wrap]") {
        toggle_pressed(&button);
    }
    if let Some(code) = code_beside(event, "[data-copy]") {
        frame.copy(code);
    }
    let wants_new_tab = event.ctrl_key() || event.meta_key();
    if !wants_new_tab && let Some(picture) = picture_to_enlarge(event) {
        event.prevent_default();
        frame.enlarged.set(Some(picture));
    }
}

fn on_escape(frame: Frame, event: &Event) {
    frame.sheet_open.set(false);
    for summary in browser::elements("details.menu[open] > summary") {
        // The key has done its work, so the voice bar leaves it alone.
        event.prevent_default();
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

/// The picture that was clicked. A diagram has one for each theme, of which one is shown.
fn picture_to_enlarge(event: &Event) -> Option<Picture> {
    let clicked = browser::closest(event, ENLARGING)?;
    let inside = [clicked.first_element_child(), clicked.last_element_child()];
    let mut shown = inside.into_iter().flatten();
    let image = shown.find(|image| image.client_width() > 0);
    let image = image.unwrap_or(clicked);
    Some(Picture {
        source: image.get_attribute("src")?,
        description: image.get_attribute("alt")?,
    })
}

/// The text of a code block, if its button that matches `selector` was clicked.
pub fn code_beside(event: &Event, selector: &str) -> Option<String> {
    let button = browser::closest(event, selector)?;
    let figure = button.closest("figure").ok()??;
    figure.query_selector("pre").ok()??.text_content()
}

/// Whether nothing has the focus, as after the removal of the element that had it.
pub fn has_lost_focus() -> bool {
    let focused = leptos::prelude::document().active_element();
    focused.is_none_or(|focused| focused.tag_name() == "BODY")
}
