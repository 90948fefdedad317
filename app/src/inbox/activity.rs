//! What has happened: each turn, goal, task and job that has ended or cannot go on.

use leptos::prelude::*;
use stoa_model::{
    ActivityItem, ActivityLog, ChangeCounts, ProfileName, Submitted, Topic, WorkKind, WorkOutcome,
};

#[cfg(feature = "ssr")]
use crate::api::scope;
use crate::{
    api::{Failure, endpoint},
    approvals::settle,
    frame::{Frame, use_query_value},
    i18n::{self, t},
    socket,
    ui::{self, icons},
};

const PAGE_ITEMS: u32 = 50;

/// With `unread`, only what the caller has not seen.
#[endpoint("read_activity")]
async fn read_activity(
    profiles: Vec<ProfileName>,
    unread: Option<bool>,
    limit: Option<u32>,
) -> Result<ActivityLog, Failure> {
    use stoa_engine::activity::{self, Shown};
    let shown = if unread == Some(true) {
        Shown::Unread
    } else {
        Shown::All
    };
    Ok(activity::read(&crate::api::caller()?, &profiles, shown, limit).await?)
}

/// Marks items of the activity as read by the caller.
#[endpoint("mark_activity_read")]
async fn mark_activity_read(profile: ProfileName, items: Vec<i64>) -> Result<(), Failure> {
    Ok(stoa_engine::activity::mark_seen(&scope(&profile).await?, items).await?)
}

/// Allows the one command whose approval expired, and has the agent go on.
/// For a command that may be masked, or has references, the person is asked again instead.
#[endpoint("allow_and_retry")]
async fn allow_and_retry(profile: ProfileName, item: i64) -> Result<Submitted, Failure> {
    Ok(stoa_engine::conversation::allow_and_retry(&scope(&profile).await?, item).await?)
}

/// The profiles, and whether only what is unread is shown.
type Wanted = (Vec<ProfileName>, bool);

#[component]
pub fn Happened() -> impl IntoView {
    let frame = Frame::get();
    let shown = use_query_value("show");
    let only_unread = Memo::new(move |_| shown.get().as_deref() != Some("all"));
    let profiles = Memo::new(move |_| frame.profile_names());
    let wanted = move || Ok((profiles.get(), only_unread.get()));
    let fetch =
        |(profiles, unread): Wanted| read_activity(profiles, Some(unread), Some(PAGE_ITEMS));
    let segment = move |label: &'static str, path: &'static str, is_unread: bool| {
        view! {
            <button
                aria-pressed=move || (only_unread.get() == is_unread).to_string()
                on:click=move |_| frame.go_instead(frame.href(path))
            >
                {label}
            </button>
        }
    };
    view! {
        <section aria-label=t!("While you were away")>
            <header>
                <h2>{t!("While you were away")}</h2>
                <div class="segments">
                    {segment(t!("Unread"), "/inbox", true)}
                    {segment(t!("All"), "/inbox?show=all", false)}
                </div>
            </header>
            {ui::loaded(wanted, fetch, move |wanted, first| list(frame, wanted, first), ui::failed)}
        </section>
    }
}

fn list(frame: Frame, (profiles, only_unread): Wanted, first: ActivityLog) -> AnyView {
    let log = RwSignal::new(first);
    let limit = StoredValue::new(PAGE_ITEMS);
    let fetch = move || {
        let fetched = read_activity(profiles.clone(), Some(only_unread), limit.try_get_value());
        async move { frame.refresh(log, fetched.await) }
    };
    socket::on_change(
        |_, topic| matches!(topic, Topic::Activity | Topic::Profile),
        fetch,
    );
    let show_more = move || {
        limit.update_value(|limit| *limit += PAGE_ITEMS);
        socket::refresh_page();
    };
    let has_any = move || log.with(|log| !log.items.is_empty());
    let nothing = if only_unread {
        t!("You are up to date.")
    } else {
        t!("Turns, goals, tasks and jobs are listed here as they end.")
    };
    view! {
        <ui::Show when=has_any fallback=move || view! { <p class="muted">{nothing}</p> }>
            <ul class="work-list">
                {ui::keyed(
                    move || log.get().items,
                    |item| item.id.to_string(),
                    move |item| row(frame, item),
                )}
            </ul>
            <div class="buttons">
                <ui::Show when=move || {
                    log.with(|log| log.items.iter().any(|item| !item.read))
                }>
                    {ui::button(
                        "button",
                        t!("Mark all as read"),
                        move || mark_read(frame, log.get_untracked().items),
                    )}
                </ui::Show>
                <ui::Show when=move || {
                    log.with(|log| log.more)
                }>{ui::button("button", t!("Show more"), show_more)}</ui::Show>
            </div>
        </ui::Show>
    }
    .into_any()
}

/// Only what is on the page is marked, so nothing that arrives meanwhile is lost.
fn mark_read(frame: Frame, items: Vec<ActivityItem>) {
    let profiles = untrack(|| frame.profile_names());
    frame.act(async move {
        for profile in profiles {
            let own = items
                .iter()
                .filter(|item| item.profile == profile && !item.read);
            let ids = Vec::from_iter(own.map(|item| item.id));
            if !ids.is_empty() {
                mark_activity_read(profile, ids).await?;
            }
        }
        Ok(())
    });
}

fn row(frame: Frame, item: Memo<ActivityItem>) -> AnyView {
    let first = item.get_untracked();
    let href = match &first.conversation {
        Some(id) => frame.chat_href(&first.profile, id),
        None => frame.profile_href(&first.profile, "/cron"),
    };
    let is_from_elsewhere = first.kind == WorkKind::Turn && !matches!(&*first.source, "" | "webui");
    let source = is_from_elsewhere.then(|| view! { <span>{ui::source_name(&first.source)}</span> });
    let caps = (first.outcome == WorkOutcome::Paused)
        .then(|| view! { <a href=frame.profile_href(&first.profile, "/usage")>{t!("Caps")}</a> });
    let headline = i18n::text(first.outcome.headline(first.kind));
    let mark = move || mark_read(frame, vec![item.get_untracked()]);
    let command = first
        .command
        .clone()
        .map(|command| expired_command(frame, item, command));
    view! {
        <li class:unread=move || {
            !item.get().read
        }>
            {ui::outcome_icon(first.outcome)} <div>
                <a class="title cut" dir="auto" href=href>
                    {move || item.get().title}
                </a>
                <p class="summary" dir="auto">
                    {first.summary}
                </p>
                {command}
                <p class="meta">
                    {ui::profile_chip(frame, &first.profile)}
                    <span class:bad=first.outcome == WorkOutcome::Failed>{headline}</span> {source}
                    {ui::moment(frame, first.at)} {first.changes.map(changes)}
                    {first
                        .spend
                        .filter(|spend| !spend.is_nothing())
                        .map(|spend| view! { <span>{ui::spend(spend)}</span> })} {caps}
                </p>
            </div>
            <ui::Show when=move || {
                !item.get().read
            }>{ui::icon_button(icons::LuCheck, t!("Mark as read"), mark)}</ui::Show>
        </li>
    }
    .into_any()
}

fn changes(
    ChangeCounts {
        files,
        lines,
        knowledge,
    }: ChangeCounts,
) -> AnyView {
    view! {
        {(files > 0)
            .then(|| {
                let changed = t!("{count} file" | "{count} files", count = files);
                view! { <span>{changed} " " {ui::diff::counts(lines)}</span> }
            })}
        {(knowledge > 0).then(|| view! { <span>{t!("Wrote to memory or skills")}</span> })}
    }
    .into_any()
}

/// The whole command, and the button that has it run after all.
fn expired_command(frame: Frame, item: Memo<ActivityItem>, command: String) -> AnyView {
    settle::pause_on_coming_and_going();
    let may_allow =
        move || frame.access(&item.get().profile) >= ui::Access::Chat && !item.get().retried;
    let allow = move |_| {
        let ActivityItem { profile, id, .. } = item.get_untracked();
        settle::pause();
        frame.act(async move {
            allow_and_retry(profile.clone(), id).await?;
            frame.tell(t!("The agent is trying again."));
            mark_activity_read(profile, vec![id]).await
        });
    };
    view! {
        <pre tabindex="0">{command}</pre>
        <ui::Show when=may_allow>
            <button class="button risky" disabled=settle::is_settling on:click=allow>
                {t!("Allow and retry")}
            </button>
        </ui::Show>
        <ui::Show when=move || item.get().retried>
            <p class="muted small">{t!("It has since been retried.")}</p>
        </ui::Show>
    }
    .into_any()
}
