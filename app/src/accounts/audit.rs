//! The audit log, newest first.

use leptos::prelude::*;
use stoa_model::{AuditEntry, Topic};

use crate::i18n::t;
use crate::{
    api::{Failure, endpoint},
    frame::Frame,
    socket, ui,
};

const PAGE_SIZE: u32 = 20;

/// The audit log, newest first. `before` is the id of the last entry of the page before.
#[endpoint("read_audit")]
async fn read_audit(before: Option<i64>, limit: Option<u32>) -> Result<Vec<AuditEntry>, Failure> {
    Ok(crate::api::owner()?.audit_log(before, limit).await?)
}

#[component]
pub fn AuditLog() -> impl IntoView {
    let frame = Frame::get();
    let limit = RwSignal::new(PAGE_SIZE);
    let changed = Trigger::new();
    socket::on_change(
        |_, topic| topic == Topic::Accounts,
        move || async move { changed.notify() },
    );
    let entries = ui::fetched(move || {
        changed.track();
        read_audit(None, Some(limit.get()))
    });
    let list = move |entries: Vec<AuditEntry>| {
        let may_have_more = entries.len() as u32 >= limit.get_untracked();
        let show_more = move || limit.update(|limit| *limit *= 2);
        let more =
            may_have_more.then(|| ui::button("button quiet more", t!("Show more"), show_more));
        let line = |entry| entry_line(frame, entry);
        view! {
            <ul class="lines">{entries.into_iter().map(line).collect_view()}</ul>
            {more}
        }
        .into_any()
    };
    view! {
        <section class="card" aria-label=t!("Audit log")>
            <header>
                <h2>{t!("Audit log")}</h2>
            </header>
            {ui::when_loaded(entries, list)}
        </section>
    }
}

fn entry_line(frame: Frame, entry: AuditEntry) -> impl IntoView {
    let chip = |profile| view! { <span class="chip">{profile}</span> };
    view! {
        <li class="wraps">
            <strong>{entry.who}</strong>
            <span>{entry.what}</span>
            {entry.profile.map(chip)}
            <span class="aside">{ui::moment(frame, entry.at)}</span>
        </li>
    }
}
