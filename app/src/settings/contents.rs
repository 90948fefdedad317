//! The way around the settings: a search, and a button for each section.

use leptos::prelude::*;
use web_sys::Element;

use crate::{
    browser,
    frame::{Frame, use_query_value},
    ui,
};

/// The sections by their labels, in order, each with the words that people may seek it by.
const SECTIONS: [(&str, &str); 16] = [
    (
        "Provider",
        "api endpoint base_url sign in login subscription oauth",
    ),
    ("Model and reasoning", "llm context_length reasoning_effort"),
    ("Fallback models", "failover backup fallback_providers"),
    ("Auxiliary models", "vision title summary side tasks"),
    ("Speech", "voice stt tts microphone dictate whisper audio"),
    ("Terminal", "cwd workspace folder shell backend"),
    ("Personality", "system_prompt tone"),
    ("Compression", "compact summary"),
    ("Old conversations", "prune retention_days history sessions"),
    ("Approvals", "yolo permissions timeout write_approval"),
    ("Toolsets", "tools"),
    ("MCP servers", "mcp_servers"),
    ("Plugins", "extensions"),
    ("Keys", "api key token secret environment variable"),
    ("config.yaml", "raw advanced"),
    ("Hermes", "version install"),
];

fn section(label: &str) -> Option<Element> {
    browser::elements(&format!(".settings .card[aria-label='{label}']")).pop()
}

/// Hides the sections that do not match, and returns the labels of the others. A hidden section
/// keeps what was typed in it.
fn show_matching(query: &str) -> Vec<&'static str> {
    let mut matching = Vec::new();
    for (label, keywords) in SECTIONS {
        let Some(section) = section(label) else {
            continue;
        };
        let words = format!("{keywords} {}", section.text_content().unwrap_or_default());
        let matches = ui::has_words(&words, query);
        // Only an invalid name is refused.
        section.toggle_attribute_with_force("hidden", !matches).ok();
        if matches {
            matching.push(label);
        }
    }
    matching
}

fn jump_to(label: &str) {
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
            .iter()
            .find(|(label, _)| wanted.get().as_deref() == Some(label));
        if let Some((label, _)) = known {
            request_animation_frame(|| jump_to(label));
        }
    });
    let account = Frame::get().href("/settings/account");
    let item = |label: &'static str| ui::button("item", label, move || jump_to(label));
    view! {
        <nav class="contents" aria-label="Sections">
            <input
                type="search"
                aria-label="Search the settings"
                placeholder="Search the settings"
                bind:value=query
            />
            <div class="jumps">
                <ui::For each=move || listed.get() key=|label| *label children=item />
            </div>
            <p class="muted small" role="status" hidden=move || !listed.with(Vec::is_empty)>
                "No setting of this profile matches that. The theme and your password are in "
                <a href=account>"Account and look"</a>
                "."
            </p>
        </nav>
    }
}
