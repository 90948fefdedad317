//! The form that creates a profile, blank or from another.

use leptos::{ev::SubmitEvent, html, prelude::*, task::spawn_local};
use stoa_model::{ProfileName, ProfilePart};

use super::api;
use crate::{
    frame::Frame,
    i18n::{self, Text, msg, t, verbatim},
    ui,
};

const PARTS: [(ProfilePart, Text); 4] = [
    (ProfilePart::Config, msg!("Config and SOUL.md")),
    (ProfilePart::Keys, msg!("Keys")),
    (ProfilePart::Skills, msg!("Skills")),
    (ProfilePart::Memory, msg!("Memory")),
];

#[component]
pub fn NewProfile(creating: RwSignal<bool>) -> impl IntoView {
    let frame = Frame::get();
    let name = RwSignal::new(String::new());
    let field = NodeRef::<html::Input>::new();
    let from = RwSignal::new(None::<ProfileName>);
    let parts = RwSignal::new(vec![ProfilePart::Config, ProfilePart::Keys]);
    let busy = RwSignal::new(false);
    let failure = RwSignal::new(None);
    Effect::new(move |_| field.get().map(|field| field.focus()));
    let create = move |event: SubmitEvent| {
        event.prevent_default();
        busy.set(true);
        let created = api::create_profile(
            name.get_untracked(),
            from.get_untracked(),
            parts.get_untracked(),
        );
        spawn_local(async move {
            match created.await {
                Ok(_) => creating.set(false),
                Err(error) => failure.set(Some(error.message.clone())),
            }
            busy.set(false);
        });
    };
    let part = move |(part, label): (ProfilePart, Text)| {
        let checked = move || parts.with(|parts| parts.contains(&part));
        let toggle = move |_| parts.update(|parts| ui::toggle(parts, part));
        view! {
            <label class="choice">
                <input type="checkbox" prop:checked=checked on:change=toggle />
                {i18n::text(label)}
            </label>
        }
    };
    let source = |name: ProfileName| {
        view! { <option value=name.to_string()>{t!("A copy of {profile}", profile = name)}</option> }
    };
    let choose_source = move |event| from.set(event_target_value(&event).parse().ok());
    let blank = || {
        view! {
            <p class="muted small">
                {t!("It has no key, memory or model. Its first page asks for a provider.")}
            </p>
        }
    };
    view! {
        <form class="card form" aria-label=t!("New profile") on:submit=create>
            <div class="side-by-side">
                <label>
                    {t!("Name" as noun)}
                    <input
                        required
                        placeholder=verbatim("research")
                        autocomplete="off"
                        node_ref=field
                        bind:value=name
                    />
                </label>
                <label>
                    {t!("Start as")} <select on:change=choose_source>
                        <option value="">{t!("A blank profile")}</option>
                        {untrack(|| frame.profile_names()).into_iter().map(source).collect_view()}
                    </select>
                </label>
            </div>
            <ui::Show when=move || from.with(Option::is_some) fallback=blank>
                <div class="choices">{PARTS.map(part)}</div>
            </ui::Show>
            {ui::problem(failure)}
            <div class="buttons">
                <button class="button primary" disabled=busy>
                    {t!("Create")}
                </button>
                {ui::button("button", t!("Cancel"), move || creating.set(false))}
            </div>
        </form>
    }
}
