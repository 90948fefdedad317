//! `/inbox`: all that waits for the user in all their profiles, answerable in place.

mod errors;
mod notifications;

use leptos::{prelude::*, server_fn::codec::Json};
use stoa_model::{Ask, ConversationId, Inbox, PendingWrite, ProfileName, Report, Topic, Waiting};

use self::notifications::NotifySwitch;
pub use self::notifications::notify_of_arrivals;
#[cfg(feature = "ssr")]
use crate::api::scope;
use crate::{
    api::Failure,
    approvals::{self, WriteCard},
    asks::AskCard,
    frame::Frame,
    socket,
    ui::{self, TopBar, icons},
};

#[server(endpoint = "read_inbox", input = Json)]
async fn read_inbox(profiles: Vec<ProfileName>) -> Result<Vec<Inbox>, Failure> {
    Ok(stoa_engine::writes::inbox(&crate::api::caller()?, &profiles).await?)
}

#[server(endpoint = "dismiss_report", input = Json)]
async fn dismiss_report(profile: ProfileName, report: i64) -> Result<(), Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::writes::dismiss_report(&scope, report).await?)
}

#[component]
pub fn InboxPage() -> impl IntoView {
    let frame = Frame::get();
    let show = move |profiles: Vec<ProfileName>, first: Vec<Inbox>| {
        let inboxes = RwSignal::new(first);
        let fetch = move || {
            let fetched = read_inbox(profiles.clone());
            async move { frame.refresh(inboxes, fetched.await) }
        };
        socket::on_change(|_, topic| topic == Topic::Profile, fetch);
        let filled = move || {
            inboxes
                .get()
                .into_iter()
                .filter(has_content)
                .collect::<Vec<_>>()
        };
        view! {
            {ui::keyed(
                filled,
                |inbox| inbox.profile.to_string(),
                move |inbox| section(frame, inbox),
            )}
            <ui::Show when=move || filled().is_empty()>{nothing_waiting()}</ui::Show>
        }
        .into_any()
    };
    view! {
        <TopBar title="Inbox">
            <NotifySwitch />
        </TopBar>
        <div class="page">
            <div class="column">
                {ui::loaded(move || Ok(frame.profile_names()), read_inbox, show, ui::failed)}
            </div>
        </div>
    }
}

fn has_content(inbox: &Inbox) -> bool {
    !inbox.asks.is_empty()
        || !inbox.writes.is_empty()
        || !inbox.reports.is_empty()
        || inbox.problem.is_some()
}

fn nothing_waiting() -> AnyView {
    ui::empty(
        icons::LuInbox,
        "Nothing is waiting",
        "Approvals, questions, staged writes and finished tasks from every profile come here.",
    )
}

/// All that waits in one profile.
fn section(frame: Frame, inbox: Memo<Inbox>) -> AnyView {
    let name = inbox.get_untracked().profile;
    let profile = StoredValue::new(name.clone());
    let ask = move |ask: Waiting<Ask>| {
        view! {
            {conversation_link(frame, profile.get_value(), ask.conversation.clone(), ask.title)}
            <AskCard profile=profile.get_value() conversation=ask.conversation ask=ask.item />
        }
    };
    let report = move |report| report_card(frame, profile, report);
    let write = move |write: Memo<PendingWrite>| {
        view! { <WriteCard profile=profile.get_value() write /> }.into_any()
    };
    view! {
        <section
            class="stack tinted inbox"
            style=ui::tint_of(frame, &name)
            aria-label=name.to_string()
            data-access=move || frame.access(&profile.get_value()).as_str()
        >
            <h2>{ui::profile_chip(frame, &name)}</h2>
            {ui::problem(Signal::derive(move || inbox.get().problem))}
            <ui::For each=move || inbox.get().asks key=|ask| ask.item.id.clone() children=ask />
            {ui::keyed(move || inbox.get().writes, approvals::key_of, write)}
            <ui::For each=move || inbox.get().reports key=|report| report.item.id children=report />
        </section>
    }
    .into_any()
}

fn conversation_link(
    frame: Frame,
    profile: ProfileName,
    id: ConversationId,
    title: String,
) -> impl IntoView {
    view! {
        <a class="small" href=frame.chat_href(&profile, &id)>
            {title}
        </a>
    }
}

/// The result of a background task that has finished.
fn report_card(
    frame: Frame,
    profile: StoredValue<ProfileName>,
    waiting: Waiting<Report>,
) -> impl IntoView {
    let report = waiting.item;
    approvals::settle::pause_on_coming_and_going();
    let dismiss = move || frame.act(dismiss_report(profile.get_value(), report.id));
    view! {
        <div class="card">
            <header>
                {ui::icon(icons::LuBot)} <strong>{report.goal}</strong>
                <span class="aside">{ui::moment(frame, report.at)}</span>
            </header>
            <p class="literal result">{report.result}</p>
            <div class="buttons">
                {ui::button("button needs-chat", "Mark as seen", dismiss)}
                {conversation_link(frame, profile.get_value(), waiting.conversation, waiting.title)}
            </div>
        </div>
    }
}
