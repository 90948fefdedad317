//! `/search`. The address holds the query and its filters, so a search can be linked to and returned to.

use leptos::{html, prelude::*, server_fn::codec::Json};
use leptos_router::{hooks::use_query_map, params::ParamsMap};
use stoa_model::{Hit, Hits, ProfileName, Role, Timestamp};

use crate::{
    api::{Answer, Failure},
    browser,
    frame::Frame,
    ui::{self, TopBar, icons},
};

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
    Ok(crate::api::caller()?
        .search(&profiles, &query, &filter, limit)
        .await?)
}

/// The profiles, and the address's `q`, `source`, `role`, `since`, `until` and `limit`.
type Asked = (Vec<ProfileName>, [String; 6]);

async fn find((profiles, [query, source, role, since, until, limit]): Asked) -> Answer<Hits> {
    let role = [Role::User, Role::Assistant, Role::Tool]
        .into_iter()
        .find(|known| known.as_str() == role);
    let time = |seconds: String| seconds.parse::<i64>().ok().map(|seconds| seconds as f64);
    let source = Some(source).filter(|source| !source.is_empty());
    search(
        profiles,
        query,
        source,
        role,
        time(since),
        time(until),
        limit.parse().ok(),
    )
    .await
}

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
            query.insert(name, leptos_router::location::Url::escape(&value));
        }
        self.frame.go_instead(
            self.frame
                .href(&format!("/search{}", query.to_query_string())),
        );
    }
}

#[component]
pub fn SearchPage() -> impl IntoView {
    let frame = Frame::get();
    let address = Address {
        frame,
        query: use_query_map(),
    };
    let asked = move || {
        let one = Some(address.get("profile")).filter(|name| !name.is_empty());
        let profiles = one.map_or_else(
            || Ok(frame.profile_names()),
            |name| name.parse().map(|name| vec![name]),
        )?;
        Ok((
            profiles,
            ["q", "source", "role", "since", "until", "limit"].map(|name| address.get(name)),
        ))
    };
    let results = ui::loaded(
        asked,
        find,
        move |(_, [query, ..]), hits| results(address, &query, hits),
        ui::failed,
    );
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
        leptos::task::spawn_local(async move {
            browser::sleep(TYPING_PAUSE_MS).await;
            if field
                .try_get_untracked()
                .flatten()
                .is_some_and(|field| field.value() == typed)
            {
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

/// The address holds the moment, since only the browser knows when the user's day begins.
fn day(address: Address, name: &'static str, label: &'static str, time: &'static str) -> AnyView {
    let field = NodeRef::<html::Input>::new();
    Effect::new(move |_| {
        let (field, seconds) = (
            field.get()?,
            untrack(|| address.get(name)).parse::<i64>().ok()?,
        );
        let date = js_sys::Date::new(&(seconds as f64 * 1000.0).into());
        field.set_value(&format!(
            "{:04}-{:02}-{:02}",
            date.get_full_year(),
            date.get_month() + 1,
            date.get_date()
        ));
        Some(())
    });
    let change = move |event| {
        let moment = js_sys::Date::parse(&format!("{}{time}", event_target_value(&event)));
        address.set(
            name,
            if moment.is_nan() {
                String::new()
            } else {
                (moment as i64 / 1000).to_string()
            },
        );
    };
    view! { <label>{label} <input type="date" node_ref=field on:change=change /></label> }
        .into_any()
}

fn results(
    address: Address,
    query: &str,
    Hits {
        hits,
        more,
        failures,
    }: Hits,
) -> AnyView {
    if query.trim().is_empty() {
        return ui::empty(
            icons::LuSearch,
            "Search every conversation",
            "Words are matched as typed, in compressed turns too.",
        );
    }
    let found = hits.len();
    let rest = match (more, found) {
        (false, 0) => ui::empty(icons::LuSearchX, "Nothing found", "Try fewer words, or take a filter off."),
        (false, _) => ().into_any(),
        (true, ..500) => {
            ui::button("button quiet more", "Show more", move || address.set("limit", (found * 2).to_string()))
        }
        (true, _) => {
            view! { <p class="muted small">"There are older hits. Narrow the dates to reach them."</p> }.into_any()
        }
    };
    view! {
        {failures
            .into_iter()
            .map(|failure| view! { <p class="problem">{failure.message}</p> })
            .collect_view()}
        <ol class="hits" aria-label="Results">
            {hits.into_iter().map(|found| hit(address.frame, found)).collect_view()}
        </ol>
        {rest}
    }
    .into_any()
}

fn hit(frame: Frame, hit: Hit) -> AnyView {
    let href = frame.chat_href(&hit.profile, &hit.conversation)
        + &hit
            .message
            .map(|id| format!("?m={}", id.0))
            .unwrap_or_default();
    let snippet = marked(&hit.snippet, &hit.marks);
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

fn marked(text: &str, marks: &[(usize, usize)]) -> AnyView {
    let (mut parts, mut reached) = (Vec::new(), 0);
    let part = |from: usize, to: usize| text.get(from..to).unwrap_or_default().to_owned();
    for &(start, end) in marks {
        parts.extend((reached < start).then(|| part(reached, start).into_any()));
        parts.push(view! { <mark>{part(start, end)}</mark> }.into_any());
        reached = end;
    }
    parts.extend((reached < text.len()).then(|| part(reached, text.len()).into_any()));
    parts.into_any()
}
