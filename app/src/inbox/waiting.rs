//! The approvals, questions and staged writes that wait for an answer, which is given in place.

use leptos::prelude::*;
use stoa_model::{Ask, Inbox, PendingWrite, ProfileName, Topic, Waiting};

#[cfg(feature = "ssr")]
use crate::api::scope;
use crate::{
    api::{Failure, endpoint},
    approvals::{self, WriteCard},
    asks::AskCard,
    frame::Frame,
    i18n::t,
    socket, ui,
};

/// What waits for a person in these profiles.
#[endpoint("read_inbox")]
async fn read_inbox(profiles: Vec<ProfileName>) -> Result<Vec<Inbox>, Failure> {
    Ok(stoa_engine::writes::inbox(&crate::api::caller()?, &profiles).await?)
}

/// For scripts that read the reports of tasks. The page lists those with the activity.
#[endpoint("dismiss_report")]
async fn dismiss_report(profile: ProfileName, report: i64) -> Result<(), Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::writes::dismiss_report(&scope, report).await?)
}

#[component]
pub fn NeedsYou() -> impl IntoView {
    let frame = Frame::get();
    let show = move |profiles: Vec<ProfileName>, first: Vec<Inbox>| {
        let inboxes = RwSignal::new(first);
        let fetch = move || {
            let fetched = read_inbox(profiles.clone());
            async move { frame.refresh(inboxes, fetched.await) }
        };
        socket::on_change(|_, topic| topic == Topic::Profile, fetch);
        let filled = move || Vec::from_iter(inboxes.get().into_iter().filter(has_content));
        view! {
            {ui::keyed(
                filled,
                |inbox| inbox.profile.to_string(),
                move |inbox| section(frame, inbox),
            )}
            <ui::Show when=move || filled().is_empty()>
                <p class="muted">{t!("Nothing is waiting for an answer.")}</p>
            </ui::Show>
        }
        .into_any()
    };
    view! {
        <section aria-label=t!("Needs you")>
            <h2>{t!("Needs you")}</h2>
            {ui::loaded(move || Ok(frame.profile_names()), read_inbox, show, ui::failed)}
        </section>
    }
}

fn has_content(inbox: &Inbox) -> bool {
    !inbox.asks.is_empty() || !inbox.writes.is_empty() || inbox.problem.is_some()
}

/// All that waits in one profile.
fn section(frame: Frame, inbox: Memo<Inbox>) -> AnyView {
    let name = inbox.get_untracked().profile;
    let profile = StoredValue::new(name.clone());
    let ask = move |ask: Waiting<Ask>| {
        view! {
            <a
                class="small"
                dir="auto"
                href=frame.chat_href(&profile.get_value(), &ask.conversation)
            >
                {ask.title}
            </a>
            <AskCard profile=profile.get_value() conversation=ask.conversation ask=ask.item />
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
            <h3>{ui::profile_chip(frame, &name)}</h3>
            <p
                class="muted small"
                hidden=move || frame.access(&profile.get_value()) != ui::Access::Read
            >
                {t!("You may only read this profile, so someone else has to answer.")}
            </p>
            {ui::problem(Signal::derive(move || inbox.get().problem))}
            <ui::For each=move || inbox.get().asks key=|ask| ask.item.id.clone() children=ask />
            {ui::keyed(move || inbox.get().writes, approvals::key_of, write)}
        </section>
    }
    .into_any()
}
