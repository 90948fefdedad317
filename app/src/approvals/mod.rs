//! `/p/<profile>/approvals`: the skill and memory writes that wait for a person.

mod bulk;
mod card;
pub mod settle;

pub use card::WriteCard;
use leptos::{ev, prelude::*};
use stoa_model::{
    Approvals, Decision, Outcome, PendingWrite, ProfileName, ShownWrite, Subsystem, Topic, Verdict,
    WriteId,
};

use self::bulk::BulkActions;
#[cfg(feature = "ssr")]
use crate::api::scope;
use crate::{
    api::{Answer, Failure, endpoint},
    browser,
    frame::{Frame, use_profile},
    i18n::t,
    socket,
    ui::{self, Toast, TopBar, icons},
};

/// The writes to memory and skills that wait for approval.
#[endpoint("list_approvals")]
pub async fn list_approvals(profile: ProfileName) -> Result<Approvals, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::writes::approvals(&scope).await?)
}

/// Decides exactly these writes, and says what became of each.
#[endpoint("decide")]
async fn decide(
    profile: ProfileName,
    writes: Vec<ShownWrite>,
    verdict: Verdict,
) -> Result<Vec<Decision>, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::writes::decide(&scope, writes, verdict).await?)
}

/// Switches whether writes to memory, or to skills, wait for approval.
#[endpoint("set_gate")]
async fn set_gate(profile: ProfileName, subsystem: Subsystem, on: bool) -> Result<String, Failure> {
    let scope = scope(&profile).await?;
    let said = stoa_engine::writes::set_gate(&scope, subsystem, on).await?;
    Ok(crate::i18n::locale().reword(&said))
}

/// The key that identifies a write in a keyed list.
pub fn key_of(write: &PendingWrite) -> String {
    format!("{}/{}", write.id.subsystem.as_str(), write.id.id)
}

/// Decides the writes as they were shown, and says in a toast what became of each. Returns whether
/// none of them waits any longer.
async fn decide_and_tell(
    frame: Frame,
    profile: ProfileName,
    writes: Vec<PendingWrite>,
    verdict: Verdict,
) -> Answer<bool> {
    let shown = writes.into_iter().map(|write| ShownWrite {
        id: write.id,
        fingerprint: Some(write.fingerprint),
    });
    let decisions = decide(profile, shown.collect(), verdict).await?;
    let lines: Vec<_> = decisions.iter().map(describe).collect();
    let report = lines.join("\n");
    let any_failed = decisions
        .iter()
        .any(|decision| decision.outcome == Outcome::Failed);
    if any_failed {
        frame.toast.set(Some(Toast::problem(&report)));
    } else {
        frame.tell(report);
    }
    Ok(!any_failed)
}

fn describe(decision: &Decision) -> String {
    let outcome = outcome(decision);
    let described = format!("{outcome}: {}\n{}", decision.summary, decision.detail);
    described.trim_end().to_owned()
}

fn outcome(decision: &Decision) -> &'static str {
    match decision.outcome {
        Outcome::Approved => t!("Approved"),
        Outcome::Rejected => t!("Rejected"),
        Outcome::Failed => t!("Not applied"),
        Outcome::Gone => t!("Nothing done"),
    }
}

#[component]
pub fn ApprovalsPage() -> impl IntoView {
    let profile = use_profile();
    let show = |profile, first| view! { <Review profile first /> }.into_any();
    ui::loaded(move || profile.get(), list_approvals, show, ui::failed_page)
}

#[component]
fn Review(profile: ProfileName, first: Approvals) -> impl IntoView {
    let frame = Frame::get();
    let approvals = RwSignal::new(first);
    let selection = RwSignal::new(Vec::<WriteId>::new());
    let name = StoredValue::new(profile.clone());
    socket::on_change(
        move |changed, topic| *changed == name.get_value() && topic == Topic::Profile,
        move || async move { frame.refresh(approvals, list_approvals(name.get_value()).await) },
    );
    let writes = move || approvals.with(|approvals| approvals.writes.clone());
    let gate = move |label, subsystem| {
        let on = Signal::derive(move || {
            approvals.with(|approvals| approvals.gates.contains(&subsystem))
        });
        let set = move |on| {
            frame.act(async move {
                set_gate(name.get_value(), subsystem, on).await?;
                Ok(())
            });
        };
        ui::switch(label, on, set)
    };
    let card =
        move |write| view! { <WriteCard profile=name.get_value() write selection /> }.into_any();
    let nothing = || {
        ui::empty(
            icons::LuShieldCheck,
            t!("Nothing to review"),
            t!(
                "While a switch above is on, what the agent writes waits here until you approve it."
            ),
        )
    };
    Effect::new(move || {
        let listener = window_event_listener(ev::keydown, |event| move_focus(&event));
        on_cleanup(move || listener.remove());
    });
    view! {
        <TopBar title=t!("Approvals") profile />
        <div class="page">
            <div class="column wide stack">
                <div class="buttons gates needs-manage">
                    {gate(t!("Ask before writing skills"), Subsystem::Skills)}
                    {gate(t!("Ask before writing memory"), Subsystem::Memory)}
                </div>
                <ui::Show when=move || !writes().is_empty() fallback=nothing>
                    <BulkActions profile=name writes=Signal::derive(writes) selection />
                </ui::Show>
                {ui::keyed(writes, key_of, card)}
                {move || history(frame, approvals.with(|approvals| approvals.decisions.clone()))}
            </div>
        </div>
    }
}

/// Moves the focus to the next card on J, and to the previous one on K.
fn move_focus(event: &ev::KeyboardEvent) {
    if !card::is_shortcut(event) {
        return;
    }
    let cards = browser::elements(".write");
    let current = browser::closest(event, ".write")
        .and_then(|card| cards.iter().position(|known| *known == card));
    let next = match event.key().as_str() {
        "j" => current.map_or(0, |index| index + 1),
        "k" => current.unwrap_or(0).saturating_sub(1),
        _ => return,
    };
    if let Some(card) = cards.get(next) {
        browser::focus(card);
    }
}

/// The list of past decisions, if there are any.
fn history(frame: Frame, decisions: Vec<Decision>) -> Option<AnyView> {
    if decisions.is_empty() {
        return None;
    }
    let line = |decision: Decision| {
        view! {
            <li>
                <strong>{outcome(&decision)}</strong>
                <span class="cut">{decision.summary}</span>
                <span class="aside">
                    {t!("by {person}", person = decision.by) + " · "}
                    {ui::moment(frame, decision.at)}
                </span>
            </li>
        }
    };
    let list = view! {
        <h2 class="label">{t!("Decided")}</h2>
        <ul class="record" aria-label=t!("Decided")>
            {decisions.into_iter().map(line).collect_view()}
        </ul>
    };
    Some(list.into_any())
}
