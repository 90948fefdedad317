//! The background processes that the agent has started.

use std::time::Duration;

use leptos::{prelude::*, task::spawn_local};
use stoa_model::{BackgroundProcess, ConversationId, ProfileName};

use super::{Thread, panel::Tab, tool::elapsed};
#[cfg(feature = "ssr")]
use crate::api::{Chat, conversation};
use crate::{
    api::{Answer, Failure, endpoint},
    browser,
    i18n::t,
    ui::{self, icons},
};

/// Hermes announces neither the start nor the end of a process, so the list is read at this pace.
const REFRESH_MS: i32 = 1000;
/// The same for the line that only counts them.
const LINE_REFRESH: Duration = Duration::from_secs(3);

/// The processes that the agent has left running.
#[endpoint("list_processes")]
pub async fn list_processes(
    profile: ProfileName,
    id: ConversationId,
) -> Result<Vec<BackgroundProcess>, Failure> {
    let conversation = conversation::<crate::api::Read>(&profile, &id).await?;
    Ok(conversation.processes().await?)
}

/// Stops a process that the agent has left running.
#[endpoint("stop_process")]
pub async fn stop_process(
    profile: ProfileName,
    id: ConversationId,
    process: String,
) -> Result<(), Failure> {
    let conversation = conversation::<Chat>(&profile, &id).await?;
    Ok(conversation.stop_process(&process).await?)
}

type Listed = RwSignal<Option<Answer<Vec<BackgroundProcess>>>>;

pub fn section(thread: Thread) -> AnyView {
    let listed = Listed::new(None);
    Effect::new(move || spawn_local(keep_current(thread.profile(), thread.id(), listed)));
    let processes = move || listed.get().and_then(Result::ok).unwrap_or_default();
    let remark = move || match &*listed.read() {
        None => ui::spinner(),
        Some(Err(failure)) => ui::problem(Signal::stored(Some(failure.message.clone()))),
        Some(Ok(all)) if all.is_empty() => {
            view! { <p class="muted">{t!("The agent has nothing running in the background.")}</p> }
                .into_any()
        }
        Some(Ok(_)) => ().into_any(),
    };
    view! {
        <section aria-label=t!("Background processes")>
            <h3>{t!("Background processes")}</h3>
            {remark}
            {ui::keyed(
                processes,
                |process: &BackgroundProcess| process.id.clone(),
                move |process| card(thread, process),
            )}
        </section>
    }
    .into_any()
}

/// The line above the composer, while the agent has something running in the background.
pub fn running_line(thread: Thread) -> AnyView {
    let due = Trigger::new();
    let listed = ui::fetched(move || {
        due.track();
        thread.stored.track();
        list_processes(thread.profile(), thread.id())
    });
    let count = Memo::new(move |_| {
        let all = listed.get().and_then(Result::ok).unwrap_or_default();
        all.iter().filter(|process| process.running).count()
    });
    Effect::new(move || {
        if count.get() > 0
            && let Ok(timer) = set_interval_with_handle(move || due.notify(), LINE_REFRESH)
        {
            on_cleanup(move || timer.clear());
        }
    });
    let show = move || thread.panel.set(Some(Tab::Details));
    let line = move || {
        let words = match count.get() {
            0 => return None,
            count => t!(
                "{count} process is running in the background"
                    | "{count} processes are running in the background",
                count
            ),
        };
        Some(view! {
            <div class="docked">
                {ui::icon(icons::LuSquareTerminal)} <span class="cut">{words}</span>
                {ui::button("button quiet", t!("Show"), show)}
            </div>
        })
    };
    line.into_any()
}

/// Reads the list again and again, while it is shown.
async fn keep_current(profile: ProfileName, id: ConversationId, listed: Listed) {
    while !listed.is_disposed() {
        if !document().hidden() {
            let fresh = Some(list_processes(profile.clone(), id.clone()).await);
            if listed.try_with_untracked(|shown| *shown != fresh) == Some(true) {
                listed.set(fresh);
            }
        }
        browser::sleep(REFRESH_MS).await;
    }
}

fn card(thread: Thread, process: Memo<BackgroundProcess>) -> AnyView {
    let first = process.get_untracked();
    let stop = move || {
        let id = process.get_untracked().id;
        thread
            .frame
            .act(stop_process(thread.profile(), thread.id(), id));
    };
    let is_running = move || process.read().running;
    // A memo, so that a selection in it outlasts the ticking of the time.
    let output = Memo::new(move |_| process.read().output.trim_end().to_owned());
    view! {
        <div class="process">
            <header>
                <code>{first.command}</code>
                <span class="aside">{move || state(&process.read())}</span>
                <ui::Show when=is_running>
                    {ui::needs(
                        ui::Access::Chat,
                        ui::icon_button(icons::LuCircleStop, t!("Stop this process"), stop),
                    )}
                </ui::Show>
            </header>
            <pre class="tail" tabindex="0" hidden=move || output.read().is_empty()>
                <span>{output}</span>
            </pre>
        </div>
    }
    .into_any()
}

fn state(process: &BackgroundProcess) -> String {
    match (process.seconds, process.exit_code) {
        (Some(seconds), _) => elapsed(seconds as f64),
        _ if process.stopped => t!("Stopped").to_owned(),
        (None, None | Some(0)) => t!("Finished").to_owned(),
        (None, Some(code)) => t!("Exit code {code}", code),
    }
}
