//! A conversation's goal: its banner above the composer, and the form for it and its cap.

use leptos::{ev::SubmitEvent, prelude::*};
use stoa_model::{
    Cap, ConversationId, Goal, GoalAction, GoalStatus, ProfileName, Submitted, Topic,
};

use super::{Thread, api::act_on_goal, panel::Tab};
#[cfg(feature = "ssr")]
use crate::api::{Chat, conversation};
use crate::{
    api::{Failure, endpoint},
    browser,
    caps::{self, CapFields},
    i18n::{self, Text, msg, t},
    socket,
    ui::{self, Dialog, icons},
};

/// A conversation's goal, if it has one.
#[endpoint("read_goal")]
async fn read_goal(profile: ProfileName, id: ConversationId) -> Result<Option<Goal>, Failure> {
    let conversation = conversation::<crate::api::Read>(&profile, &id).await?;
    Ok(conversation.goal().await?)
}

/// Gives a conversation a goal, and begins to work on it.
#[endpoint("start_goal")]
async fn start_goal(
    profile: ProfileName,
    id: ConversationId,
    text: String,
    cap: Option<Cap>,
    key: String,
) -> Result<Submitted, Failure> {
    let conversation = conversation::<Chat>(&profile, &id).await?;
    Ok(conversation
        .start_goal(&text, cap.unwrap_or_default(), key)
        .await?)
}

/// Sets what a conversation's goal may spend.
#[endpoint("set_goal_cap")]
async fn set_goal_cap(profile: ProfileName, id: ConversationId, cap: Cap) -> Result<(), Failure> {
    let conversation = conversation::<Chat>(&profile, &id).await?;
    Ok(conversation.set_goal_cap(cap).await?)
}

pub fn banner(thread: Thread) -> AnyView {
    let goal = RwSignal::new(None::<Goal>);
    let profile = thread.profile();
    socket::on_change_and_while(
        move |changed, topic| {
            *changed == profile && matches!(topic, Topic::Conversations | Topic::Activity)
        },
        move || {
            goal.get()
                .is_some_and(|goal| goal.status == GoalStatus::Working)
        },
        move || {
            let fetched = read_goal(thread.profile(), thread.id());
            async move { thread.frame.refresh(goal, fetched.await) }
        },
    );
    let open = move || Vec::from_iter(goal.get().filter(|goal| goal.status != GoalStatus::Done));
    ui::keyed(open, |_| String::new(), move |goal| lines(thread, goal))
}

fn lines(thread: Thread, goal: Memo<Goal>) -> AnyView {
    let is_working = move || goal.get().status == GoalStatus::Working;
    let act = move |action| {
        thread
            .frame
            .act(act_on_goal(thread.profile(), thread.id(), action))
    };
    let stop = move || {
        let stop = move |_| act_on_goal(thread.profile(), thread.id(), GoalAction::Stop);
        Dialog::new(t!("Stop this goal?"), t!("Stop the goal"), stop)
            .text(t!(
                "Its turn is stopped, and the goal is dropped. What it has done stays."
            ))
            .destroys()
            .open(thread.frame);
    };
    let status = move || match goal.get().status {
        GoalStatus::Working => t!("Goal"),
        GoalStatus::Waiting => t!("Goal waiting"),
        GoalStatus::Paused | GoalStatus::Done => t!("Goal paused"),
    };
    view! {
        <section class="docked goal" aria-label=t!("Goal")>
            {ui::icon(icons::LuTarget)}
            <div>
                <p class="cut" title=move || goal.get().text>
                    <strong>{status}</strong>
                    " "
                    {move || goal.get().text}
                </p>
                <p class="meta">{move || progress(goal.get())}</p>
                <p class="meta">{move || goal.get().reason}</p>
                {move || goal.with(|goal| caps::unpriced_warning(goal.cap, goal.spend))}
            </div>
            <div class="buttons needs-chat">
                <ui::Show
                    when=is_working
                    fallback=move || ui::button(
                        "button",
                        t!("Resume" as verb),
                        move || act(GoalAction::Resume),
                    )
                >
                    {ui::button("button", t!("Pause" as verb), move || act(GoalAction::Pause))}
                </ui::Show>
                {ui::button("button", t!("Cap" as noun), move || thread.panel.set(Some(Tab::Goal)))}
                {ui::button("button", t!("Stop"), stop)}
            </div>
        </section>
    }
    .into_any()
}

fn progress(goal: Goal) -> String {
    let turns = t!(
        "{used} of {count} turn" | "{used} of {count} turns",
        count = goal.max_turns,
        used = i18n::number(goal.turns_used)
    );
    let cap = caps::in_words(goal.cap).map(|cap| format!(" · {}", t!("cap {limit}", limit = cap)));
    format!(
        "{turns} · {}{}",
        ui::spend(goal.spend),
        cap.unwrap_or_default()
    )
}

/// The form for a new goal, or for the cap of the one that is open.
pub fn pane(thread: Thread) -> AnyView {
    let has_goal = Memo::new(move |_| thread.has_goal.get());
    let goal = ui::fetched(move || {
        // A memo that is only tracked is never computed, and so never changes.
        has_goal.with(|_| ());
        read_goal(thread.profile(), thread.id())
    });
    let form = move |goal: Option<Goal>| {
        let open = goal.filter(|goal| goal.status != GoalStatus::Done);
        ui::anew(move || match open.clone() {
            Some(goal) => cap_form(thread, goal),
            None => new_goal_form(thread),
        })
    };
    view! { <div class="sections">{ui::when_loaded(goal, form)}</div> }.into_any()
}

fn new_goal_form(thread: Thread) -> AnyView {
    let name = format!("goal/{}", thread.id());
    let kept = ui::KeptField::new(&thread.profile(), &name);
    let text = kept.text(String::new());
    let cap = CapFields::new(&thread.profile(), &name, Cap::default());
    let start = move |event: SubmitEvent| {
        event.prevent_default();
        let start = |cap| {
            start_goal(
                thread.profile(),
                thread.id(),
                text.get_untracked(),
                Some(cap),
                browser::new_key(),
            )
        };
        let started = cap.cap().map(start);
        let kept = kept.clone();
        thread.frame.act(async move {
            started?.await?;
            kept.forget();
            cap.forget_draft();
            thread.panel.set(None);
            Ok(())
        });
    };
    view! {
        <form class="form" on:submit=start>
            <p class="muted">
                {t!(
                    "The agent works toward a goal turn after turn, until a judge finds it done, it \
                 runs out of turns, or it reaches its cap."
                )}
            </p>
            <label>
                {t!("What should be true at the end")}
                <textarea rows="5" dir="auto" required bind:value=text></textarea>
            </label>
            {cap.view(t!("Cap" as noun))}
            <p class="muted small">{i18n::text(WITHOUT_CAP)}</p>
            <button class="button primary">{t!("Start the goal")}</button>
        </form>
    }
    .into_any()
}

const WITHOUT_CAP: Text =
    msg!("Left empty, the profile's cap for each goal applies. That is on its Usage page.");

fn cap_form(thread: Thread, goal: Goal) -> AnyView {
    let cap = CapFields::new(
        &thread.profile(),
        &format!("open-goal/{}", thread.id()),
        goal.cap,
    );
    let save = move |event: SubmitEvent| {
        event.prevent_default();
        let saved = cap
            .cap()
            .map(|cap| set_goal_cap(thread.profile(), thread.id(), cap));
        thread.frame.act(async move {
            saved?.await?;
            cap.forget_draft();
            thread.panel.set(None);
            Ok(())
        });
    };
    view! {
        <form class="form" on:submit=save>
            <p class="literal" dir="auto">
                {goal.text}
            </p>
            {cap.view(t!("Cap" as noun))}
            <p class="muted small">{i18n::text(WITHOUT_CAP)}</p>
            <button class="button primary">{t!("Save the cap")}</button>
        </form>
    }
    .into_any()
}
