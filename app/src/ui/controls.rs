//! Icons, buttons and menus.

use icondata_core::Icon;
use leptos::{ev, prelude::*};
use stoa_model::{Access, ProfileName, WorkOutcome};

use super::icons;
use crate::{browser, frame::Frame, i18n::verbatim};

/// The icons that are mirrored on a right-to-left page.
static POINTING: [Icon; 4] = [
    icons::LuUndo2,
    icons::LuForward,
    icons::LuLogOut,
    icons::LuPanelRight,
];

pub fn icon(icon: Icon) -> AnyView {
    let class = if POINTING.iter().any(|each| each.data == icon.data) {
        "icon points"
    } else {
        "icon"
    };
    view! { <svg class=class viewBox="0 0 24 24" aria-hidden="true" inner_html=icon.data></svg> }
        .into_any()
}

/// The icon for a file's kind.
pub fn file_icon(path: &str) -> Icon {
    let extension = path.rsplit('.').next().unwrap_or_default();
    match extension.to_lowercase().as_str() {
        "png" | "jpg" | "jpeg" | "gif" | "webp" | "svg" => icons::LuImage,
        "mp3" | "ogg" | "opus" | "wav" | "m4a" | "flac" => icons::LuMusic,
        "mp4" | "webm" | "mov" => icons::LuFilm,
        "csv" | "tsv" => icons::LuSheet,
        "html" | "htm" => icons::LuAppWindow,
        "md" | "txt" | "pdf" => icons::LuFileText,
        _ => icons::LuFile,
    }
}

/// The icon for how a piece of work ended. The words must stand beside it.
pub fn outcome_icon(outcome: WorkOutcome) -> AnyView {
    let (glyph, tone) = match outcome {
        WorkOutcome::Finished => (icons::LuCircleCheck, "outcome good"),
        WorkOutcome::Failed => (icons::LuCircleX, "outcome bad"),
        WorkOutcome::Expired => (icons::LuShieldAlert, verbatim("outcome warn")),
        WorkOutcome::Paused => (icons::LuCirclePause, verbatim("outcome warn")),
        WorkOutcome::Interrupted => (icons::LuCircleAlert, verbatim("outcome warn")),
    };
    view! { <span class=tone>{icon(glyph)}</span> }.into_any()
}

pub fn icon_button(glyph: Icon, label: impl Into<String>, action: impl Fn() + 'static) -> AnyView {
    icon_button_with_class("icon-button", glyph, label.into(), boxed(action))
}

/// An icon button that a style sheet can select. `class` includes `icon-button`.
pub fn icon_button_with_class(
    class: &'static str,
    glyph: Icon,
    label: String,
    action: Box<dyn Fn()>,
) -> AnyView {
    view! {
        <button
            type="button"
            class=class
            title=label.clone()
            aria-label=label
            on:click=move |_| action()
        >
            {icon(glyph)}
        </button>
    }
    .into_any()
}

pub fn button(
    class: &'static str,
    label: impl Into<String>,
    action: impl Fn() + 'static,
) -> AnyView {
    let action = boxed(action);
    view! {
        <button type="button" class=class on:click=move |_| action()>
            {label.into()}
        </button>
    }
    .into_any()
}

pub fn menu_item(glyph: Icon, label: impl Into<String>, action: impl Fn() + 'static) -> AnyView {
    let action = boxed(action);
    view! {
        <button type="button" class="item" on:click=move |_| action()>
            {icon(glyph)}
            {label.into()}
        </button>
    }
    .into_any()
}

/// Boxes a handler. One type for every handler keeps the WebAssembly small.
fn boxed(action: impl Fn() + 'static) -> Box<dyn Fn()> {
    Box::new(action)
}

/// Wraps controls that need a level of access. The style sheet hides them wherever `data-access`
/// says that the server would refuse them.
pub fn needs(access: Access, controls: impl IntoAny) -> AnyView {
    view! { <span class=format!("wrapper needs-{}", access.as_str())>{controls.into_any()}</span> }
        .into_any()
}

/// A hidden file input, and what opens it.
pub fn file_picker(
    accept: &'static str,
    chosen: impl Fn(Vec<web_sys::File>) + 'static,
) -> (impl Fn() + Copy + 'static, AnyView) {
    let input = NodeRef::<leptos::html::Input>::new();
    let chosen = Box::new(chosen) as Box<dyn Fn(_)>;
    let element = view! {
        <input
            type="file"
            accept=accept
            multiple=accept.is_empty()
            hidden
            node_ref=input
            on:change=move |event| chosen(browser::chosen_files(&event))
        />
    };
    let open = move || {
        if let Some(input) = input.get_untracked() {
            input.click();
        }
    };
    (open, element.into_any())
}

/// A link to another site, which opens in a new tab.
pub fn outside_link(label: impl Into<String>, href: String) -> AnyView {
    view! {
        <a href=href target="_blank" rel="noreferrer">
            {label.into()}
        </a>
    }
    .into_any()
}

pub fn download_item(label: &'static str, href: String) -> AnyView {
    view! {
        <a class="item" href=href download="">
            {icon(icons::LuDownload)}
            {label}
        </a>
    }
    .into_any()
}

pub fn switch(label: impl Into<String>, on: Signal<bool>, set: impl Fn(bool) + 'static) -> AnyView {
    let flip = boxed(move || set(!on.get_untracked()));
    view! {
        <button
            type="button"
            class="switch"
            role="switch"
            aria-checked=move || on.get().to_string()
            on:click=move |_| flip()
        >
            <span class="track"></span>
            <span>{label.into()}</span>
        </button>
    }
    .into_any()
}

/// A drop-down list of values, each with its label.
pub fn select(
    label: &'static str,
    options: impl Fn() -> Vec<(String, String)> + Send + 'static,
    chosen: Signal<String>,
    choose: impl Fn(String) + 'static,
) -> AnyView {
    let option = move |(value, text): (String, String)| {
        let own = value.clone();
        view! {
            <option value=value prop:selected=move || chosen.get() == own>
                {text}
            </option>
        }
    };
    view! {
        <label>
            {label}
            <select aria-label=label on:change=move |event| choose(event_target_value(&event))>
                {move || options().into_iter().map(option).collect_view()}
            </select>
        </label>
    }
    .into_any()
}

/// A checkbox in a frame, with its label.
pub fn checkbox(label: impl IntoAny, is_on: Signal<bool>, toggle: impl Fn() + 'static) -> AnyView {
    let toggle = boxed(toggle);
    view! {
        <label class="choice">
            <input type="checkbox" prop:checked=is_on on:change=move |_| toggle() />
            {label.into_any()}
        </label>
    }
    .into_any()
}

/// Shows a count, unless it is zero.
pub fn badge(count: impl Fn() -> usize + Send + Sync + 'static) -> AnyView {
    let count = Signal::derive(count);
    (move || {
        let count = count.get();
        (count > 0).then(|| view! { <span class="badge">{count}</span> })
    })
    .into_any()
}

/// The `style` that gives an element with the class `tinted` a hue.
pub fn tint(hue: u16) -> String {
    format!("--hue: {hue}; --chroma: 0.11")
}

pub fn tint_of(frame: Frame, profile: &ProfileName) -> Option<String> {
    untrack(|| frame.card(profile)).map(|card| tint(card.hue))
}

/// Shows a profile's name in its colour. The colour never stands without the name.
pub fn profile_chip(frame: Frame, profile: &ProfileName) -> AnyView {
    view! {
        <span class="profile-chip tinted" style=tint_of(frame, profile)>
            {profile.to_string()}
        </span>
    }
    .into_any()
}

/// A text area with line numbers, which grows with its text.
pub fn source_editor(
    label: &'static str,
    text: Signal<String>,
    on_input: impl Fn(ev::Event) + 'static,
) -> AnyView {
    let lines = Memo::new(move |_| text.with(|text| text.split('\n').count()));
    let numbers = move || super::line_numbers(lines.get());
    view! {
        <div class="numbered">
            <pre aria-hidden="true">{numbers}</pre>
            <textarea
                aria-label=label
                wrap="off"
                spellcheck="false"
                rows=move || lines.get() + 1
                prop:value=text
                on:input=on_input
            ></textarea>
        </div>
    }
    .into_any()
}
