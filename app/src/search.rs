//! `/search`. The address holds the query and its filters, so a search can be linked to and
//! returned to.

mod form;

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use stoa_model::{Hit, Hits, ProfileName, Role, Timestamp, Topic};

use self::form::SearchForm;
use crate::{
    api::{Answer, Failure, endpoint},
    frame::{Frame, Query, use_query},
    i18n::t,
    socket,
    ui::{self, TopBar, icons},
};

const PATH: &str = "/search";
/// From this many hits on, the page offers no more of them.
const MAX_HITS: usize = 500;

/// Searches these profiles: titles first and then messages, each newest first.
#[endpoint("search")]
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
    query: Memo<Query>,
}

impl Address {
    fn get(self, name: &str) -> String {
        self.query.with(|query| query.get(name))
    }

    /// Changes a parameter, unless the page has been left.
    fn set(self, name: &str, value: &str) {
        if self.frame.path.get_untracked() == PATH {
            let address = self.frame.query().with(name, value).after(PATH);
            self.frame.go_instead(self.frame.href(&address));
        }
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
        query: use_query(),
    };
    let show = move |request, first| current_results(address, request, first);
    let results = ui::loaded(move || address.request(), find, show, ui::failed);
    view! {
        <TopBar title=t!("Search" as noun) />
        <div class="page">
            <div class="column">
                <SearchForm address />
                {results}
            </div>
        </div>
    }
}

/// The results, which are fetched again when a conversation is written in or deleted.
fn current_results(address: Address, request: Request, first: Hits) -> AnyView {
    if request.query.trim().is_empty() {
        return ui::empty(
            icons::LuSearch,
            t!("Search every conversation"),
            t!("Case and accents do not matter. Put a phrase in quotes."),
        );
    }
    let found = RwSignal::new(first);
    let profiles = request.profiles.clone();
    socket::on_change(
        move |changed, topic| topic == Topic::Conversations && profiles.contains(changed),
        move || {
            let finding = find(request.clone());
            async move { address.frame.refresh(found, finding.await) }
        },
    );
    (move || results(address, found.get())).into_any()
}

fn results(address: Address, found: Hits) -> AnyView {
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
        <ol class="hits" aria-label=t!("Results")>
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
        let show_more = move || address.set("limit", &(count * 2).to_string());
        ui::button("button quiet more", t!("Show more"), show_more)
    } else if found.more {
        view! { <p class="muted small">{t!("There are older hits. Narrow the dates to reach them.")}</p> }
            .into_any()
    } else if count == 0 {
        ui::empty(
            icons::LuSearchX,
            t!("Nothing found"),
            t!("Try fewer words, or take a filter off."),
        )
    } else {
        ().into_any()
    }
}

fn hit_line(frame: Frame, hit: Hit) -> AnyView {
    let href = hit_href(frame, &hit);
    let snippet = marked(&hit.snippet, &hit.marks);
    // A hit with no message is in the title, so its snippet is the title.
    let (title, snippet) = if hit.message.is_some() {
        (hit.title.into_any(), Some(snippet))
    } else {
        (snippet, None)
    };
    let source = ui::source_name(&hit.source);
    let origin = match hit.role {
        Some(Role::User) => format!("{source} · {}", t!("You")),
        Some(Role::Assistant) => format!("{source} · Hermes"),
        Some(Role::Tool) => format!("{source} · {}", t!("A tool")),
        _ => source,
    };
    view! {
        <li>
            <a href=href>
                <strong dir="auto">{title}</strong>
                {snippet.map(|snippet| view! { <p dir="auto">{snippet}</p> })}
                <span class="about">
                    {ui::profile_chip(frame, &hit.profile)} <span>{origin}</span>
                    {ui::moment(frame, hit.at)}
                </span>
            </a>
        </li>
    }
    .into_any()
}

/// The address of a hit: its message, and the words to mark there as the message spells them.
fn hit_href(frame: Frame, hit: &Hit) -> String {
    let chat = frame.chat_href(&hit.profile, &hit.conversation);
    let Some(id) = hit.message else { return chat };
    let mut words = Vec::new();
    for &(start, end) in &hit.marks {
        let word = hit.snippet.get(start..end).unwrap_or_default();
        if !words.contains(&word) {
            words.push(word);
        }
    }
    Query::default()
        .with("m", &id.0.to_string())
        .with("mark", &words.join("\n"))
        .after(&chat)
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
