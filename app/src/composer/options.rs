//! The menu that chooses one conversation's own model and reasoning effort.

use leptos::prelude::*;
use stoa_model::Options;

use super::Draft;
use crate::{
    i18n::t,
    ui::{self, icons},
};

/// Saves a draft's options after a change. It also gets the earlier ones, to go back to.
pub type SaveOptions = fn(Draft, Options);

pub(super) fn own_model(draft: Draft) -> String {
    let card = draft.frame.card(&draft.profile());
    card.and_then(|card| card.model).unwrap_or_default()
}

pub fn effort_name(effort: &str) -> &str {
    match effort {
        "none" => t!("none" as effort),
        "minimal" => t!("minimal" as effort),
        "low" => t!("low" as effort),
        "medium" => t!("medium" as effort),
        "high" => t!("high" as effort),
        "xhigh" => t!("xhigh" as effort),
        "max" => t!("max" as effort),
        "ultra" => t!("ultra" as effort),
        other => other,
    }
}

/// The menu's button. `children` is its content, which is made anew each time that it opens.
#[component]
pub fn ModelMenu(draft: Draft, children: ChildrenFn) -> impl IntoView {
    let label = move || {
        let Options { model, effort } = draft.options.get();
        let model = model.map_or_else(|| own_model(draft), |choice| choice.model);
        match effort {
            Some(effort) => format!("{model} · {}", effort_name(&effort)),
            None => model,
        }
    };
    let is_open = RwSignal::new(false);
    let on_toggle = move |event| {
        let menu: web_sys::Element = event_target(&event);
        is_open.set(menu.has_attribute("open"));
    };
    view! {
        <details class="menu" on:toggle=on_toggle>
            <summary class="button quiet" role="button" title=t!("Model and reasoning effort")>
                <span class="cut">{label}</span>
                {ui::icon(icons::LuChevronDown)}
            </summary>
            <div class="popup up models">
                <ui::Show when=is_open>{children()}</ui::Show>
            </div>
        </details>
    }
}
