//! The audit log, newest first.

use leptos::{prelude::*, server_fn::codec::Json};
use stoa_model::{AuditEntry, Topic};

use crate::{api::Failure, frame::Frame, socket, ui};

const PAGE: u32 = 20;

#[server(endpoint = "read_audit", input = Json)]
async fn read_audit(before: Option<i64>, limit: Option<u32>) -> Result<Vec<AuditEntry>, Failure> {
    Ok(crate::api::owner()?.audit_log(before, limit).await?)
}

#[component]
pub fn AuditLog() -> impl IntoView {
    let (frame, limit, changed) = (Frame::get(), RwSignal::new(PAGE), Trigger::new());
    socket::on_change(
        |_, topic| topic == Topic::Accounts,
        move || async move { changed.notify() },
    );
    let entries = ui::fetched(move || {
        changed.track();
        read_audit(None, Some(limit.get()))
    });
    let line = move |AuditEntry {
                         at,
                         who,
                         what,
                         profile,
                         ..
                     }| {
        view! {
            <li class="wraps">
                <strong>{who}</strong>
                <span>{what}</span>
                {profile.map(|profile| view! { <span class="chip">{profile}</span> })}
                <span class="aside">{ui::moment(frame, at)}</span>
            </li>
        }
    };
    let list = move |entries: Vec<AuditEntry>| {
        let more = (entries.len() as u32 >= limit.get_untracked()).then(|| {
            ui::button("button quiet more", "Show more", move || {
                limit.update(|limit| *limit *= 2)
            })
        });
        view! {
            <ul class="lines">{entries.into_iter().map(line).collect_view()}</ul>
            {more}
        }
        .into_any()
    };
    view! {
        <section class="card" aria-label="Audit log">
            <header>
                <h2>"Audit log"</h2>
            </header>
            {ui::when_loaded(entries, list)}
        </section>
    }
}
