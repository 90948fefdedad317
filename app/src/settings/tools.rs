//! What the agent can use: Hermes' toolsets and plugins.

use leptos::{ev::SubmitEvent, prelude::*};
use stoa_model::{Extensions, SettingChange, SettingsEdit, Switchable};

use super::Editing;
use crate::{
    api::Answer,
    browser,
    i18n::{rich, t, verbatim},
    ui,
};

type Loaded = RwSignal<Option<Answer<Extensions>>>;

pub fn toolsets(editing: Editing, extensions: Loaded) -> AnyView {
    let all = Memo::new(move |_| editing.forms(|forms| forms.toolsets.clone()));
    // The ids of the toolsets whose checkbox differs from what is saved.
    let flipped = RwSignal::new(Vec::<String>::new());
    let is_on =
        move |toolset: &Switchable| toolset.on != flipped.with(|ids| ids.contains(&toolset.id));
    let chosen = move || {
        all.get()
            .into_iter()
            .filter(is_on)
            .map(|toolset| toolset.id)
            .collect::<Vec<_>>()
    };
    let review = move |event: SubmitEvent| {
        event.prevent_default();
        let change = SettingChange::new("platform_toolsets.cli", untrack(chosen));
        let clear = move || flipped.set(Vec::new());
        editing.review(SettingsEdit::Values(vec![change]), None, clear);
    };
    let has_changes = move || flipped.with(|ids| !ids.is_empty());
    let problem = move || {
        let message = t!("Keep one on: Hermes takes an empty list to mean all.");
        chosen().is_empty().then(|| message.to_owned())
    };
    let checkbox = move |toolset: Memo<Switchable>| {
        let Switchable {
            id, label, about, ..
        } = toolset.get_untracked();
        let flip = move |_| flipped.update(|ids| ui::toggle(ids, id.clone()));
        view! {
            <label class="check" title=about>
                <input type="checkbox" prop:checked=move || toolset.with(is_on) on:change=flip />
                {label}
            </label>
        }
        .into_any()
    };
    let lacks = move || {
        let lacking = extensions.get()?.ok()?.lacking_keys;
        let lack =
            |toolset: Switchable| Some(lack_of(editing, &toolset.label, lacking.get(&toolset.id)?));
        Some(
            all.get()
                .into_iter()
                .filter(is_on)
                .filter_map(lack)
                .collect_view(),
        )
    };
    view! {
        <form
            class="card form"
            aria-label=t!("Toolsets")
            data-section=verbatim("Toolsets")
            on:submit=review
        >
            <header>
                <h2>{t!("Toolsets")}</h2>
                <span class="aside">{t!("Here and in Hermes' terminal")}</span>
            </header>
            <div class="checks">
                {ui::keyed(move || all.get(), |toolset| toolset.id.clone(), checkbox)}
            </div>
            <ul class="lacks warning small" aria-label=t!("Missing keys")>
                {lacks}
            </ul>
            <ui::Show when=has_changes>
                {ui::problem(Signal::derive(problem))} <div class="buttons">
                    <button class="button primary" disabled=move || chosen().is_empty()>
                        {t!("Review" as verb)}
                    </button>
                </div>
            </ui::Show>
        </form>
    }
    .into_any()
}

/// Says which keys a toolset lacks. Any one of them would do, and each leads to the form that sets it.
fn lack_of(editing: Editing, label: &str, keys: &[String]) -> AnyView {
    let button = |key: &String| {
        let name = key.clone();
        ui::button("chip", key.clone(), move || {
            editing.key_name.set(name.clone());
            browser::elements(".settings .key-value")
                .iter()
                .for_each(browser::focus);
        })
    };
    let toolset = label.to_owned();
    let buttons = keys.iter().map(button).collect_view();
    let lack = if keys.len() == 1 {
        rich!("{toolset} needs {key}", toolset, key = buttons)
    } else {
        rich!("{toolset} needs one of {keys}", toolset, keys = buttons)
    };
    view! { <li class="buttons">{lack}</li> }.into_any()
}

pub fn plugins(editing: Editing, extensions: Loaded) -> AnyView {
    let query = RwSignal::new(String::new());
    let found = Memo::new(move |_| {
        let loaded = extensions.get().and_then(Result::ok);
        let mut plugins = loaded.map(|loaded| loaded.plugins).unwrap_or_default();
        plugins.retain(|plugin| {
            ui::has_words(
                &format!("{} {} {}", plugin.id, plugin.label, plugin.about),
                &query.get(),
            )
        });
        plugins
    });
    let line = move |plugin: Memo<Switchable>| {
        let Switchable {
            id, label, about, ..
        } = plugin.get_untracked();
        let switch =
            move |on| editing.review(SettingsEdit::Plugin { id: id.clone(), on }, None, || ());
        view! {
            <li>
                {ui::switch(label, Signal::derive(move || plugin.get().on), switch)}
                <span class="muted small cut" title=about.clone()>
                    {about.clone()}
                </span>
            </li>
        }
        .into_any()
    };
    let has_none = move || matches!(extensions.get(), Some(Ok(_))) && found.with(Vec::is_empty);
    view! {
        <section class="card form" aria-label=t!("Plugins") data-section=verbatim("Plugins")>
            <header>
                <h2>{t!("Plugins")}</h2>
                <span class="aside">
                    {move || {
                        t!(
                            "{count} listed. Their code runs inside the agent"
                                | "{count} listed. Their code runs inside the agent",
                            count = found.with(Vec::len),
                        )
                    }}
                </span>
            </header>
            <input
                type="search"
                aria-label=t!("Find a plugin")
                placeholder=t!("Find a plugin")
                bind:value=query
            />
            {ui::progress_of(extensions)}
            <ul class="lines bounded">
                {ui::keyed(move || found.get(), |plugin| plugin.id.clone(), line)}
            </ul>
            <p class="muted small" hidden=move || !has_none()>
                {t!("No plugin matches that.")}
            </p>
        </section>
    }
    .into_any()
}
