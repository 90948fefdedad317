//! `/search`. The address holds the query and its filters, so a search can be linked to and
//! returned to.

use leptos::{html, prelude::*, server_fn::codec::Json, task::spawn_local};
use leptos_router::{hooks::use_query_map, location::Url, params::ParamsMap};
use serde::{Deserialize, Serialize};
use stoa_model::{Hit, Hits, ProfileName, Role, Timestamp};

use crate::{
    api::{Answer, Failure},
    browser,
    frame::Frame,
    ui::{self, TopBar, icons},
};

const TYPING_PAUSE_MS: i32 = 150;
/// From this many hits on, the page offers no more of them.
const MAX_HITS: usize = 500;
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

#[server(endpoint = "search", input = Json)]
pub async fn search(
    profiles: Vec<ProfileName>,
    query: String,
    source: Option<String>,
    role: Option<Role>,
    since: Option<Timestamp>,
    until: Option<Timestamp>,
    limit: Option<usize>,
) -> Result<Hits, Failure> {
    let filter = stoa_model::SearchFilter {
        source,
        role,
        since,
        until,
    };
    Ok(
        stoa_engine::search::find(&crate::api::caller()?, &profiles, &query, &filter, limit)
            .await?,
    )
}

/// A search as the address gives it. A parameter that is absent is empty.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Request {
    profiles: Vec<ProfileName>,
    query: String,
    source: String,
    role: String,
    since: String,
    until: String,
    limit: String,
}

async fn find(request: Request) -> Answer<Hits> {
    let source = if request.source.is_empty() {
        None
    } else {
        Some(request.source)
    };
    let role = [Role::User, Role::Assistant, Role::Tool]
        .into_iter()
        .find(|known| known.as_str() == request.role);
    let since = parse_seconds(&request.since);
    let until = parse_seconds(&request.until);
    let limit = request.limit.parse().ok();
    search(
        request.profiles,
        request.query,
        source,
        role,
        since,
        until,
        limit,
    )
    .await
}

fn parse_seconds(text: &str) -> Option<Timestamp> {
    let seconds: i64 = text.parse().ok()?;
    Some(seconds as f64)
}

/// Reads and writes the parameters of the page's address.
#[derive(Clone, Copy)]
struct Address {
    frame: Frame,
    query: Memo<ParamsMap>,
}

impl Address {
    fn get(self, name: &str) -> String {
        self.query.with(|query| query.get(name)).unwrap_or_default()
    }

    fn set(self, name: &'static str, value: String) {
        let Some(mut query) = self.query.try_get_untracked() else {
            return;
        };
        query.remove(name);
        // The map unescapes what is put into it.
        if !value.is_empty() {
            query.insert(name, Url::escape(&value));
        }
        let path = format!("/search{}", query.to_query_string());
        self.frame.go_instead(self.frame.href(&path));
    }

    fn request(self) -> Answer<Request> {
        let profile = self.get("profile");
        let profiles = if profile.is_empty() {
            self.frame.profile_names()
        } else {
            vec![profile.parse()?]
        };
        Ok(Request {
            profiles,
            query: self.get("q"),
            source: self.get("source"),
            role: self.get("role"),
            since: self.get("since"),
            until: self.get("until"),
            limit: self.get("limit"),
        })
    }
}
#[component]
pub fn SearchPage() -> impl IntoView {
    let frame = Frame::get();
    let address = Address {
        frame,
        query: use_query_map(),
    };
    let show = move |request: Request, hits| results(address, &request.query, hits);
    let results = ui::loaded(move || address.request(), find, show, ui::failed);
    view! {
        <TopBar title="Search" />
        <div class="page">
            <div class="column">
                <SearchForm address />
                {results}
            </div>
        </div>
    }
}

#[component]
fn SearchForm(address: Address) -> impl IntoView {
    let field = NodeRef::<html::Input>::new();
    Effect::new(move |_| field.get().map(|field| field.focus()));
    let on_input = move |event| {
        let typed = event_target_value(&event);
        spawn_local(async move {
            browser::sleep(TYPING_PAUSE_MS).await;
            let field = field.try_get_untracked().flatten();
            if field.is_some_and(|field| field.value() == typed) {
                address.set("q", typed);
            }
        });
    };
    let profiles = untrack(|| address.frame.profile_names())
        .into_iter()
        .map(|name| (name.to_string(), name.to_string()))
        .collect();
    let sources = SOURCES
        .map(|source| (source.to_owned(), ui::source_name(source)))
        .into();
    let roles = [("user", "You"), ("assistant", "Hermes"), ("tool", "Tools")]
        .map(|(role, name)| (role.to_owned(), name.to_owned()))
        .into();
    view! {
        <form class="search" role="search" on:submit=|event| event.prevent_default()>
            <input
                type="search"
                aria-label="Search"
                placeholder="Search titles and messages"
                value=untrack(|| address.get("q"))
                node_ref=field
                on:input=on_input
            />
            <div class="filters">
                {choice(address, "profile", "Profile", profiles)}
                {choice(address, "source", "Source", sources)}
                {choice(address, "role", "Said by", roles)}
                {day(address, "since", "From", "T00:00:00")}
                {day(address, "until", "To", "T23:59:59")}
            </div>
        </form>
    }
}

/// A drop-down filter for the parameter `name`. Each option is a value and its text.
fn choice(
    address: Address,
    name: &'static str,
    label: &'static str,
    options: Vec<(String, String)>,
) -> AnyView {
    let current = untrack(|| address.get(name));
    let option = |(value, text): (String, String)| {
        view! {
            <option selected=value == current value=value.clone()>
                {text}
            </option>
        }
    };
    view! {
        <label>
            {label} <select on:change=move |event| address.set(name, event_target_value(&event))>
                <option value="">"Any"</option>
                {options.into_iter().map(option).collect_view()}
            </select>
        </label>
    }
    .into_any()
}

/// A date filter for the parameter `name`. The address holds the moment of `time` on that date,
/// since only the browser knows when the user's day begins.
fn day(address: Address, name: &'static str, label: &'static str, time: &'static str) -> AnyView {
    let field = NodeRef::<html::Input>::new();
    Effect::new(move |_| {
        let field = field.get()?;
        let seconds = parse_seconds(&untrack(|| address.get(name)))?;
        field.set_value(&local_date(seconds));
        Some(())
    });
    let change = move |event| {
        let millis = js_sys::Date::parse(&format!("{}{time}", event_target_value(&event)));
        let seconds = if millis.is_nan() {
            String::new()
        } else {
            (millis as i64 / 1000).to_string()
        };
        address.set(name, seconds);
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

fn results(address: Address, query: &str, found: Hits) -> AnyView {
    if query.trim().is_empty() {
        return ui::empty(
            icons::LuSearch,
            "Search every conversation",
            "Words are matched as typed, in compressed turns too.",
        );
    }
    let footer = results_footer(address, &found);
    let failures = found
        .failures
        .into_iter()
        .map(|failure| view! { <p class="problem">{failure.message}</p> });
    let hits = found
        .hits
        .into_iter()
        .map(|hit| hit_line(address.frame, hit));
    view! {
        {failures.collect_view()}
        <ol class="hits" aria-label="Results">
            {hits.collect_view()}
        </ol>
        {footer}
    }
    .into_any()
}

/// What follows the hits: the way to more of them, or that there are none.
fn results_footer(address: Address, found: &Hits) -> AnyView {
    let count = found.hits.len();
    if found.more && count < MAX_HITS {
        let show_more = move || address.set("limit", (count * 2).to_string());
        ui::button("button quiet more", "Show more", show_more)
    } else if found.more {
        view! { <p class="muted small">"There are older hits. Narrow the dates to reach them."</p> }
            .into_any()
    } else if count == 0 {
        ui::empty(
            icons::LuSearchX,
            "Nothing found",
            "Try fewer words, or take a filter off.",
        )
    } else {
        ().into_any()
    }
}

fn hit_line(frame: Frame, hit: Hit) -> AnyView {
    let mut href = frame.chat_href(&hit.profile, &hit.conversation);
    if let Some(id) = hit.message {
        href += &format!("?m={}", id.0);
    }
    let snippet = marked(&hit.snippet, &hit.marks);
    // A hit with no message is in the title, so its snippet is the title.
    let (title, snippet) = if hit.message.is_some() {
        (hit.title.into_any(), Some(snippet))
    } else {
        (snippet, None)
    };
    let speaker = match hit.role {
        Some(Role::User) => " · You",
        Some(Role::Assistant) => " · Hermes",
        Some(Role::Tool) => " · A tool",
        _ => "",
    };
    view! {
        <li>
            <a href=href>
                <strong>{title}</strong>
                {snippet.map(|snippet| view! { <p dir="auto">{snippet}</p> })}
                <span class="about">
                    {ui::profile_chip(frame, &hit.profile)}
                    <span>{ui::source_name(&hit.source) + speaker}</span>
                    {ui::moment(frame, hit.at)}
                </span>
            </a>
        </li>
    }
    .into_any()
}

/// The text, with each of these byte ranges highlighted.
fn marked(text: &str, marks: &[(usize, usize)]) -> AnyView {
    let mut parts = Vec::new();
    let mut reached = 0;
    let part = |from: usize, to: usize| text.get(from..to).unwrap_or_default().to_owned();
    for &(start, end) in marks {
        if reached < start {
            parts.push(part(reached, start).into_any());
        }
        parts.push(view! { <mark>{part(start, end)}</mark> }.into_any());
        reached = end;
    }
    if reached < text.len() {
        parts.push(part(reached, text.len()).into_any());
    }
    parts.into_any()
}
