//! The way around the settings: a search, and a button for each section.

use leptos::prelude::*;
use web_sys::Element;

use crate::{
    browser,
    frame::{Frame, use_query_value},
    i18n::{self, Text, msg, rich, t},
    ui,
};

/// The sections by their labels, in order, each with the words that people may seek it by.
/// The English label is a section's id in every language, as in `?section=Speech`.
const SECTIONS: [(Text, Text); 16] = [
    (
        msg!("Provider"),
        msg!("api endpoint base_url sign in login subscription oauth" as search_words),
    ),
    (
        msg!("Model and reasoning"),
        msg!("llm context_length reasoning_effort" as search_words),
    ),
    (
        msg!("Fallback models"),
        msg!("failover backup fallback_providers" as search_words),
    ),
    (
        msg!("Auxiliary models"),
        msg!("vision title summary side tasks" as search_words),
    ),
    (
        msg!("Speech"),
        msg!("voice stt tts microphone dictate whisper audio" as search_words),
    ),
    (
        msg!("Terminal"),
        msg!("cwd workspace folder shell backend" as search_words),
    ),
    (
        msg!("Personality"),
        msg!("system_prompt tone" as search_words),
    ),
    (msg!("Compression"), msg!("compact summary" as search_words)),
    (
        msg!("Old conversations"),
        msg!("prune retention_days history sessions" as search_words),
    ),
    (
        msg!("Approvals"),
        msg!("yolo permissions timeout write_approval" as search_words),
    ),
    (msg!("Toolsets"), msg!("tools" as search_words)),
    (msg!("MCP servers"), msg!("mcp_servers" as search_words)),
    (msg!("Plugins"), msg!("extensions" as search_words)),
    (
        msg!("Keys"),
        msg!("api key token secret environment variable" as search_words),
    ),
    (Text("config.yaml"), msg!("raw advanced" as search_words)),
    (Text("Hermes"), msg!("version install" as search_words)),
];

/// A section whose name is never translated needs no `data-section`.
fn section(label: Text) -> Option<Element> {
    let id = label.english();
    browser::elements(&format!(
        ".settings .card:is([data-section='{id}'], [aria-label='{id}'])"
    ))
    .pop()
}

/// Hides the sections that do not match, and returns the labels of the others. A hidden section
/// keeps what was typed in it.
fn show_matching(query: &str) -> Vec<Text> {
    let mut matching = Vec::new();
    for (label, keywords) in SECTIONS {
        let Some(section) = section(label) else {
            continue;
        };
        let shown = section.text_content().unwrap_or_default();
        // The English words include the names in `config.yaml`.
        let words = format!("{} {} {shown}", keywords.english(), i18n::text(keywords));
        let matches = ui::has_words(&words, query);
        // Only an invalid name is refused.
        section.toggle_attribute_with_force("hidden", !matches).ok();
        if matches {
            matching.push(label);
        }
    }
    matching
}

fn jump_to(label: Text) {
    let Some(section) = section(label) else {
        return;
    };
    section.scroll_into_view();
    section.set_attribute("tabindex", "-1").ok();
    browser::focus(&section);
}

/// `has_forms` is false while the config cannot be read, when some sections are not there.
#[component]
pub fn Contents(has_forms: Signal<bool>) -> impl IntoView {
    let query = RwSignal::new(String::new());
    let listed = RwSignal::new(SECTIONS.map(|(label, _)| label).to_vec());
    Effect::new(move || {
        has_forms.track();
        let query = query.get();
        request_animation_frame(move || listed.set(show_matching(&query)));
    });
    let wanted = use_query_value("section");
    Effect::new(move || {
        let known = SECTIONS
            .into_iter()
            .find(|(label, _)| wanted.get().as_deref() == Some(label.english()));
        if let Some((label, _)) = known {
            request_animation_frame(move || jump_to(label));
        }
    });
    let account = Frame::get().href("/settings/account");
    let item = |label: Text| ui::button("item", i18n::text(label), move || jump_to(label));
    let key = |label: &Text| label.english();
    let elsewhere = rich!(
        "No setting of this profile matches that. The theme and your password are in {account_page}.",
        account_page = view! { <a href=account>{t!("Account and look")}</a> },
    );
    view! {
        <nav class="contents" aria-label=t!("Sections")>
            <input
                type="search"
                aria-label=t!("Search the settings")
                placeholder=t!("Search the settings")
                bind:value=query
            />
            <div class="jumps">
                <ui::For each=move || listed.get() key=key children=item />
            </div>
            <p class="muted small" role="status" hidden=move || !listed.with(Vec::is_empty)>
                {elsewhere}
            </p>
        </nav>
    }
}
