//! `/inbox`: all that waits for the user in all their profiles, answerable in place.

use leptos::{prelude::*, server_fn::codec::Json};
use stoa_model::{Ask, ConversationId, Inbox, PendingWrite, ProfileName, Report, Topic, Waiting};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Notification, NotificationOptions, NotificationPermission};

#[cfg(feature = "ssr")]
use crate::api::{Access, scope};
use crate::{
    api::Failure,
    approvals::{self, WriteCard},
    asks::AskCard,
    browser,
    frame::Frame,
    socket,
    ui::{self, TopBar, icons},
};

const NOTIFY: &str = "notify";

#[server(endpoint = "read_inbox", input = Json)]
async fn read_inbox(profiles: Vec<ProfileName>) -> Result<Vec<Inbox>, Failure> {
    Ok(crate::api::caller()?.inbox(&profiles).await?)
}

#[server(endpoint = "dismiss_report", input = Json)]
async fn dismiss_report(profile: ProfileName, report: i64) -> Result<(), Failure> {
    Ok(scope(&profile, Access::Chat)
        .await?
        .dismiss_report(report)
        .await?)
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
        let holds_any = |inbox: &Inbox| {
            inbox.asks.len() + inbox.writes.len() + inbox.reports.len() > 0
                || inbox.problem.is_some()
        };
        let filled = move || {
            inboxes
                .get()
                .into_iter()
                .filter(holds_any)
                .collect::<Vec<_>>()
        };
        view! {
            {ui::keyed(
                filled,
                |inbox| inbox.profile.to_string(),
                move |inbox| section(frame, inbox),
            )}
            <Show when=move || {
                filled().is_empty()
            }>
                {ui::empty(
                    icons::LuInbox,
                    "Nothing is waiting",
                    "Approvals, questions, staged writes and finished tasks from every profile come here.",
                )}
            </Show>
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

fn section(frame: Frame, inbox: Memo<Inbox>) -> AnyView {
    let name = inbox.get_untracked().profile;
    let profile = StoredValue::new(name.clone());
    let from = move |id: &ConversationId, title: String| {
        view! {
            <a class="small" href=frame.chat_href(&profile.get_value(), id)>
                {title}
            </a>
        }
    };
    let ask = move |Waiting {
                        conversation,
                        title,
                        item,
                    }: Waiting<Ask>| {
        view! {
            {from(&conversation, title)}
            <AskCard profile=profile.get_value() conversation ask=item />
        }
    };
    let report = move |Waiting {
                           conversation,
                           title,
                           item,
                       }: Waiting<Report>| {
        view! {
            <div class="card">
                <header>
                    {ui::icon(icons::LuBot)} <strong>{item.goal}</strong>
                    <span class="aside">{ui::moment(frame, item.at)}</span>
                </header>
                <p class="literal result">{item.result}</p>
                <div class="buttons">
                    {ui::button(
                        "button needs-chat",
                        "Mark as seen",
                        move || frame.act(dismiss_report(profile.get_value(), item.id)),
                    )} {from(&conversation, title)}
                </div>
            </div>
        }
    };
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
            <For each=move || inbox.get().asks key=|ask| ask.item.id.clone() children=ask />
            {ui::keyed(move || inbox.get().writes, approvals::key_of, write)}
            <For each=move || inbox.get().reports key=|report| report.item.id children=report />
        </section>
    }
    .into_any()
}

/// Some browsers, and every page that is not served securely, have no notifications.
fn can_notify() -> bool {
    js_sys::Reflect::has(&window(), &"Notification".into()).unwrap_or(false)
}

fn notifications_are_on() -> bool {
    can_notify()
        && browser::stored(NOTIFY) == Some(true)
        && Notification::permission() == NotificationPermission::Granted
}

#[component]
fn NotifySwitch() -> impl IntoView {
    let (frame, on) = (Frame::get(), RwSignal::new(false));
    Effect::new(move || on.set(notifications_are_on()));
    let set = move |wanted: bool| {
        frame.act(async move {
            if let Some(Ok(asked)) = (wanted && can_notify()).then(Notification::request_permission) {
                drop(JsFuture::from(asked).await);
            }
            browser::store(NOTIFY, Some(&wanted));
            on.set(notifications_are_on());
            let refused = "The browser did not allow notifications. It needs HTTPS or localhost, and your permission for this site.";
            (notifications_are_on() == wanted).then_some(()).ok_or_else(|| stoa_model::Error::invalid(refused).into())
        });
    };
    ui::switch("Notify me", on.into(), set)
}

/// The tag makes several tabs show one notification.
pub fn notify_of_arrivals(frame: Frame) {
    Effect::new(move |before: Option<usize>| {
        let waiting = frame.waiting();
        if before.is_some_and(|before| waiting > before)
            && notifications_are_on()
            && !document().has_focus().unwrap_or(false)
        {
            let options = NotificationOptions::new();
            options.set_tag("stoa-inbox");
            options.set_body(&format!("{} in your inbox", ui::count(waiting, "item")));
            if let Ok(notification) =
                Notification::new_with_options("Hermes is waiting for you", &options)
            {
                let open = wasm_bindgen::closure::Closure::once_into_js(move || {
                    drop(window().focus());
                    frame.go(frame.href("/inbox"));
                });
                notification.set_onclick(Some(wasm_bindgen::JsCast::unchecked_ref(&open)));
            }
        }
        waiting
    });
}
