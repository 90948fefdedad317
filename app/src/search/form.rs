//! The search box and its filters. Each writes its parameter of the address, and shows it.

use leptos::{html, prelude::*, task::spawn_local};
use stoa_model::Timestamp;

use super::{Address, parse_seconds};
use crate::{browser, i18n::t, ui};

const TYPING_PAUSE_MS: i32 = 150;
const SOURCES: [&str; 10] = [
    "webui",
    "cli",
    "telegram",
    "discord",
    "slack",
    "whatsapp",
    "api_server",
    "cron",
    "kanban",
    "webhook",
];

#[component]
pub(super) fn SearchForm(address: Address) -> impl IntoView {
    let profiles = move || {
        let names = address.frame.profile_names().into_iter();
        names
            .map(|name| (name.to_string(), name.to_string()))
            .collect()
    };
    let sources = || {
        SOURCES
            .map(|source| (source.to_owned(), ui::source_name(source)))
            .into()
    };
    let roles = || {
        [
            ("user", t!("You")),
            ("assistant", "Hermes"),
            ("tool", t!("Tools")),
        ]
        .map(|(role, name)| (role.to_owned(), name.to_owned()))
        .into()
    };
    view! {
        <form class="search" role="search" on:submit=|event| event.prevent_default()>
            {search_box(address)}
            <div class="filters">
                {choice(address, "profile", t!("Profile"), profiles)}
                {choice(address, "source", t!("Source"), sources)}
                {choice(address, "role", t!("Said by"), roles)}
                {day(address, "since", t!("From" as date), "T00:00:00")}
                {day(address, "until", t!("To" as date), "T23:59:59")}
            </div>
        </form>
    }
}

fn search_box(address: Address) -> AnyView {
    let field = NodeRef::<html::Input>::new();
    let first = untrack(|| address.get("q"));
    // What the box and the address last agreed on. The box may have been typed in since.
    let agreed = StoredValue::new(first.clone());
    let write = move |typed: String| {
        agreed.set_value(typed.clone());
        address.set("q", &typed);
    };
    Effect::new(move || {
        let Some(field) = field.get() else { return };
        browser::focus(&field);
        // This was typed before the WebAssembly arrived.
        if field.value() != agreed.get_value() {
            write(field.value());
        }
    });
    let query = Memo::new(move |_| address.get("q"));
    let show = move |query: &String, _: Option<&String>, _: Option<()>| {
        if let Some(field) = field.get_untracked()
            && *query != agreed.get_value()
        {
            agreed.set_value(query.clone());
            field.set_value(query);
            browser::focus(&field);
        }
    };
    Effect::watch(move || query.get(), show, false);
    let on_input = move |event| {
        let typed = event_target_value(&event);
        spawn_local(async move {
            browser::sleep(TYPING_PAUSE_MS).await;
            let field = field.try_get_untracked().flatten();
            if field.is_some_and(|field| field.value() == typed) {
                write(typed);
            }
        });
    };
    view! {
        <input
            type="search"
            dir="auto"
            aria-label=t!("Search" as noun)
            placeholder=t!("Search titles and messages")
            value=first
            node_ref=field
            on:input=on_input
        />
    }
    .into_any()
}

/// A drop-down filter for the parameter `name`. Each option is a value and its text.
fn choice(
    address: Address,
    name: &'static str,
    label: &'static str,
    options: impl Fn() -> Vec<(String, String)> + Send + Sync + 'static,
) -> AnyView {
    let options = Memo::new(move |_| {
        let mut options = options();
        options.insert(0, (String::new(), t!("Any").to_owned()));
        // An address may name one that is not offered.
        let current = address.get(name);
        if options.iter().all(|(value, _)| *value != current) {
            options.push((current.clone(), current));
        }
        options
    });
    let option = move |(value, text): (String, String)| {
        let own = value.clone();
        let is_chosen = Memo::new(move |_| address.get(name) == own);
        view! {
            <option value=value selected=is_chosen.get_untracked() prop:selected=is_chosen>
                {text}
            </option>
        }
    };
    view! {
        <label>
            {label} <select on:change=move |event| address.set(name, &event_target_value(&event))>
                <ui::For each=move || options.get() key=|option| option.0.clone() children=option />
            </select>
        </label>
    }
    .into_any()
}

/// A date filter for the parameter `name`. The address holds the moment of `time` on that date,
/// since only the browser knows when the user's day begins.
fn day(address: Address, name: &'static str, label: &'static str, time: &'static str) -> AnyView {
    let field = NodeRef::<html::Input>::new();
    Effect::new(move || {
        let seconds = parse_seconds(&address.get(name));
        let date = seconds.map(local_date).unwrap_or_default();
        if let Some(field) = field.get()
            && field.value() != date
        {
            field.set_value(&date);
        }
    });
    let change = move |event| {
        let millis = js_sys::Date::parse(&format!("{}{time}", event_target_value(&event)));
        let seconds = if millis.is_nan() {
            String::new()
        } else {
            (millis as i64 / 1000).to_string()
        };
        address.set(name, &seconds);
    };
    view! { <label>{label} <input type="date" node_ref=field on:change=change /></label> }
        .into_any()
}

/// The date of a moment in the browser's time zone, as a date field takes it.
fn local_date(seconds: Timestamp) -> String {
    let date = js_sys::Date::new(&(seconds * 1000.0).into());
    let year = date.get_full_year();
    let month = date.get_month() + 1;
    let day = date.get_date();
    format!("{year:04}-{month:02}-{day:02}")
}
