//! "Send to another profile": choosing what crosses, seeing exactly that, and the link that stays.

mod api;
mod choices;

use leptos::{ev::SubmitEvent, prelude::*};
use stoa_model::{Access, HandOff, HandOffEnd, HandOffPreview, ProfileName};

use self::api::{preview_hand_off, read_hand_off_end, send_hand_off};
use super::Thread;
use crate::{
    browser,
    i18n::t,
    ui::{self, icons},
};

const TYPING_PAUSE_MS: i32 = 300;

pub fn pane(thread: Thread) -> AnyView {
    let is_target =
        |name: &ProfileName| *name != thread.profile() && thread.frame.access(name) >= Access::Chat;
    let targets =
        untrack(|| Vec::from_iter(thread.frame.profile_names().into_iter().filter(is_target)));
    let content = match targets.first().cloned() {
        Some(first) => form(thread, first, targets),
        None => ui::empty(
            icons::LuForward,
            t!("There is no other profile"),
            t!("You need a second profile in which you may chat."),
        ),
    };
    view! { <div class="sections">{content}</div> }.into_any()
}

fn form(thread: Thread, to: ProfileName, targets: Vec<ProfileName>) -> AnyView {
    let kept = ui::KeptField::new(&thread.profile(), &format!("hand-off/{}", thread.id()));
    let note = kept.text(String::new());
    let chosen = RwSignal::new(HandOff {
        to,
        note: String::new(),
        as_goal: false,
        messages: Vec::new(),
        files: Vec::new(),
        attachments: Vec::new(),
    });
    let wanted = Memo::new(move |_| HandOff {
        note: note.get(),
        ..chosen.get()
    });
    let outdated = Trigger::new();
    let previewed = ui::fetched(move || {
        outdated.track();
        let asked = wanted.get();
        let preview = preview_hand_off(thread.profile(), thread.id(), asked.clone());
        async move {
            browser::sleep(TYPING_PAUSE_MS).await;
            // `fetched` drops the result of a fetch that a later one has replaced.
            if wanted.try_get_untracked().as_ref() != Some(&asked) {
                return Ok(None);
            }
            Ok(Some((asked, preview.await?)))
        }
    });
    // The version of what is shown, if that is of the present choices and holds anything.
    let version = Memo::new(move |_| {
        let (asked, preview) = previewed.get()?.ok()??;
        let is_empty = preview.text.is_empty() && preview.files.is_empty();
        (asked == wanted.get() && !is_empty).then_some(preview.version)
    });
    let key = browser::new_key();
    let send = move |event: SubmitEvent| {
        event.prevent_default();
        let Some(version) = version.get_untracked() else {
            return;
        };
        let asked = wanted.get_untracked();
        let to = asked.to.clone();
        let key = format!("{key}-{version}");
        let sent = send_hand_off(thread.profile(), thread.id(), asked, version, key);
        let kept = kept.clone();
        thread.frame.act(async move {
            sent.await.inspect_err(|_| outdated.notify())?;
            kept.forget();
            thread.panel.set(None);
            thread.frame.tell(t!("Sent to {profile}.", profile = to));
            Ok(())
        });
    };
    let options = move || {
        targets
            .iter()
            .map(|name| (name.to_string(), name.to_string()))
            .collect()
    };
    let choose = move |name: String| {
        if let Ok(name) = name.parse() {
            chosen.update(|chosen| chosen.to = name);
        }
    };
    let is_goal = Signal::derive(move || chosen.get().as_goal);
    let verb = move || {
        let profile = chosen.get().to;
        if is_goal.get() {
            t!("Start the goal in {profile}", profile)
        } else {
            t!("Send to {profile}", profile)
        }
    };
    let show = |previewed: Option<(HandOff, HandOffPreview)>| {
        previewed.map(|(_, preview)| crossing(preview)).into_any()
    };
    view! {
        <form class="form hand-off" on:submit=send>
            {ui::select(
                t!("To" as recipient),
                options,
                Signal::derive(move || chosen.get().to.to_string()),
                choose,
            )}
            <label>
                {t!("What the other agent should do")}
                <textarea rows="3" dir="auto" required=is_goal bind:value=note></textarea>
            </label>
            {ui::switch(
                t!("Make that its goal"),
                is_goal,
                move |on| chosen.update(|chosen| chosen.as_goal = on),
            )}
            <p class="muted small" hidden=move || !is_goal.get()>
                {t!(
                    "It then works turn after turn, up to that profile's cap for each goal, if it has one."
                )}
            </p>
            {choices::messages(thread, chosen)}
            {choices::files(thread, chosen)}
            <section class="form" aria-label=t!("What will be sent")>
                <h3>{t!("What will be sent")}</h3>
                {ui::when_loaded(previewed, show)}
            </section>
            <button class="button primary" disabled=move || version.with(Option::is_none)>
                {verb}
            </button>
        </form>
    }
    .into_any()
}

fn crossing(HandOffPreview { text, files, .. }: HandOffPreview) -> AnyView {
    if text.is_empty() && files.is_empty() {
        let advice = t!("Nothing yet. Write a note, or choose messages and files.");
        return view! { <p class="muted">{advice}</p> }.into_any();
    }
    let file = |file: stoa_model::HandOffFile| {
        view! {
            <span class="chip">
                {ui::icon(ui::file_icon(&file.name))}
                <span class="cut">{format!("{} ({})", file.name, ui::size(file.bytes))}</span>
            </span>
        }
    };
    view! {
        {(!text.is_empty())
            .then(|| {
                view! {
                    <p class="literal crossing" dir="auto">
                        {text}
                    </p>
                }
            })}
        <div class="buttons">{files.into_iter().map(file).collect_view()}</div>
        <p class="muted small">
            {t!("Nothing else crosses: no memory, skill, key or tool output.")}
        </p>
    }
    .into_any()
}

/// Leads to the other end of a hand-off, for someone who may read that.
pub fn other_end_link(thread: Thread, link: String) -> AnyView {
    let end = ui::fetched(move || read_hand_off_end(thread.profile(), thread.id(), link.clone()));
    let show = move |HandOffEnd {
                         profile,
                         conversation,
                         title,
                     }| {
        let label = t!("Open “{title}” in {profile}", title, profile);
        view! {
            " "
            <a href=thread.frame.chat_href(&profile, &conversation)>{label}</a>
        }
    };
    (move || end.get()?.ok()?.map(show)).into_any()
}
