//! The keys that a phone's keyboard lacks.

use icondata_core::Icon;
use leptos::prelude::*;
use wasm_bindgen::{JsCast, JsValue, closure::Closure};
use wasm_bindgen_futures::JsFuture;
use web_sys::EventTarget;

use super::{
    keyboard::{self, Keyboard},
    keys::Key,
    state::Terminal,
};
use crate::{
    api::Answer,
    browser::Logged,
    i18n::{self, Text, msg, t},
    ui::{self, icons},
};

const ARROWS: [(&str, Text, Icon); 4] = [
    ("ArrowLeft", msg!("Left" as key), icons::LuArrowLeft),
    ("ArrowDown", msg!("Down" as key), icons::LuArrowDown),
    ("ArrowUp", msg!("Up" as key), icons::LuArrowUp),
    ("ArrowRight", msg!("Right" as key), icons::LuArrowRight),
];

pub fn key_row(terminal: Terminal, keyboard: Keyboard) -> AnyView {
    let press = move |name| {
        keyboard.press(Key {
            name,
            ..Key::default()
        });
    };
    let toggle_control = move || {
        terminal.holds_control.update(|holds| *holds = !*holds);
        keyboard::focus(terminal);
    };
    let holds_control = Signal::from(terminal.holds_control);
    let arrows = ARROWS.map(|(name, label, glyph)| {
        key(
            i18n::text(label),
            ui::icon(glyph),
            None,
            Box::new(move || press(name)),
        )
    });
    let paste = move || {
        terminal.frame.act(async move {
            let text = clipboard_text().await?;
            if !terminal.status.is_disposed() {
                keyboard.paste(text);
            }
            Ok(())
        });
    };
    let (escape, tab, control) = (t!("Esc" as key), t!("Tab" as key), t!("Ctrl" as key));
    let covered = RwSignal::new(0.0);
    Effect::new(move || follow_soft_keyboard(covered));
    view! {
        <div
            class="terminal-keys"
            role="toolbar"
            aria-label=t!("Keys" as keyboard)
            style=move || format!("margin-bottom: {}px", covered.get() as u32)
            // The field keeps the focus, and so the soft keyboard stays open.
            on:mousedown=|event| event.prevent_default()
        >
            {key(escape, escape.into_any(), None, Box::new(move || press("Escape")))}
            {key(tab, tab.into_any(), None, Box::new(move || press("Tab")))}
            {key(control, control.into_any(), Some(holds_control), Box::new(toggle_control))}
            {arrows}
            {ui::icon_button(icons::LuClipboardPaste, t!("Paste"), paste)}
        </div>
    }
    .into_any()
}

/// A key. It is no `button` element, since the page ignores the second of two quick taps on those.
fn key(
    label: &'static str,
    face: AnyView,
    is_held: Option<Signal<bool>>,
    press: Box<dyn Fn()>,
) -> AnyView {
    view! {
        <span
            role="button"
            aria-label=label
            aria-pressed=move || is_held.map(|is_held| is_held.get().to_string())
            on:click=move |_| press()
        >
            {face}
        </span>
    }
    .into_any()
}

async fn clipboard_text() -> Answer<String> {
    if window().is_secure_context() {
        let reading = window().navigator().clipboard().read_text();
        if let Ok(text) = JsFuture::from(reading).await {
            return Ok(text.as_string().unwrap_or_default());
        }
    }
    Err(errors::clipboard_unreadable().into())
}

/// Keeps `covered` at the height that a soft keyboard hides. Safari lays its keyboard over the
/// page, where other browsers make the page shorter.
fn follow_soft_keyboard(covered: RwSignal<f64>) {
    let viewport = property(&window(), "visualViewport");
    let Ok(viewport) = viewport.dyn_into::<EventTarget>() else {
        return;
    };
    let visible = viewport.clone();
    let measure = Closure::<dyn Fn()>::new(move || {
        let number = |object: &JsValue, name| property(object, name).as_f64().unwrap_or_default();
        let shown = number(&visible, "height") * number(&visible, "scale");
        covered.set(number(&window(), "innerHeight") - shown);
    });
    viewport
        .add_event_listener_with_callback("resize", measure.as_ref().unchecked_ref())
        .or_log("an event listener");
    let kept = StoredValue::new_local((viewport, measure));
    on_cleanup(move || {
        kept.try_with_value(|(viewport, measure)| {
            viewport
                .remove_event_listener_with_callback("resize", measure.as_ref().unchecked_ref())
                .or_log("the removal of an event listener");
        });
    });
}

fn property(object: &JsValue, name: &str) -> JsValue {
    js_sys::Reflect::get(object, &name.into()).unwrap_or_default()
}

mod errors {
    stoa_model::errors! {
        Invalid clipboard_unreadable() = "The browser did not let Stoa read the clipboard. \
            It does so only over HTTPS or on localhost, and with your permission.";
    }
}
