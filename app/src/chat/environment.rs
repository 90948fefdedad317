//! The line under the composer: the directory, its branch, the approval mode and the context used.

use leptos::{ev, prelude::*};
use stoa_model::{ApprovalMode, ConversationId, Environment, ProfileName, Topic, Usage};

use super::{LazyPart, ShowLazy, Thread, api, panel::Tab};
#[cfg(feature = "ssr")]
use crate::api::{Chat, conversation, scope};
use crate::{
    api::{Failure, endpoint},
    composer::Draft,
    i18n::t,
    socket,
    ui::{self, Dialog, icons},
};

/// `None` until it has been read, and while it cannot be.
pub type Loaded = Signal<Option<Environment>>;

/// That of a conversation, or with no `id` that of a new chat in `cwd`.
#[endpoint("read_environment")]
async fn read_environment(
    profile: ProfileName,
    id: Option<ConversationId>,
    cwd: Option<String>,
) -> Result<Environment, Failure> {
    let environment = match id {
        Some(id) => {
            conversation::<Chat>(&profile, &id)
                .await?
                .environment()
                .await
        }
        None => stoa_engine::conversation::new_environment(&scope(&profile).await?, cwd).await,
    };
    Ok(environment?)
}

/// Refuses a directory that a new chat could not begin in, and otherwise says where it is.
#[endpoint("check_directory")]
async fn check_directory(profile: ProfileName, path: String) -> Result<String, Failure> {
    Ok(stoa_engine::conversation::check_directory(&scope(&profile).await?, &path).await?)
}

/// Reads the environment, and again after whatever may have changed it.
pub fn load(draft: Draft, thread: Option<Thread>) -> Loaded {
    // The settings or the branch may have been changed in another window, or by a command.
    let changed = Trigger::new();
    Effect::new(move || {
        let listener = window_event_listener(ev::focus, move |_| changed.notify());
        on_cleanup(move || listener.remove());
    });
    let profile = draft.profile();
    socket::on_change(
        move |other, topic| *other == profile && topic == Topic::Files,
        move || async move { changed.notify() },
    );
    let fetched = ui::fetched(move || {
        changed.track();
        if let Some(thread) = thread {
            thread.stored.track();
        }
        let may_chat = untrack(|| draft.frame.access(&draft.profile())) >= ui::Access::Chat;
        let read = read_environment(draft.profile(), thread.map(Thread::id), draft.cwd.get());
        // Whatever is wrong with the profile is shown above the composer.
        async move { Ok(if may_chat { read.await.ok() } else { None }) }
    });
    Signal::derive(move || fetched.get()?.ok()?)
}

#[component]
pub fn EnvironmentBar(
    draft: Draft,
    environment: Loaded,
    thread: Option<Thread>,
    show_lazy: ShowLazy,
) -> impl IntoView {
    let cwd = move || environment.get().map(|environment| environment.cwd);
    let branch = move || {
        Some(fact(
            "branch",
            icons::LuGitBranch,
            environment.get()?.branch?,
        ))
    };
    let approvals = move || {
        let (class, glyph, words) = match environment.get()?.approvals {
            ApprovalMode::Manual => ("mode", icons::LuShield, t!("Asks first")),
            ApprovalMode::Smart => ("mode", icons::LuShield, t!("Smart approvals")),
            ApprovalMode::Off => ("mode bad", icons::LuShieldOff, t!("Never asks")),
        };
        Some(fact(class, glyph, words.to_owned()))
    };
    view! {
        <div class="environment needs-chat">
            <button
                class="directory"
                aria-label=t!("Working directory")
                title=cwd
                on:click=move |_| ask_for_directory(draft, environment, show_lazy)
            >
                {ui::icon(icons::LuFolder)}
                <span class="cut">{move || cwd().map(|cwd| ui::file_name(&cwd).to_owned())}</span>
            </button>
            {branch}
            {approvals}
            {move || context_meter(thread?)}
        </div>
    }
}

fn fact(class: &'static str, glyph: icondata_core::Icon, words: String) -> AnyView {
    view! { <span class=class>{ui::icon(glyph)} <span class="cut">{words}</span></span> }.into_any()
}

/// The switch that starts a new chat in a worktree. It is there only in a repository.
pub fn worktree_choice(draft: Draft, environment: Loaded) -> AnyView {
    let is_repository = Memo::new(move |_| Some(environment.get()?.branch.is_some()));
    Effect::new(move || {
        if is_repository.get() == Some(false) {
            draft.worktree.set(false);
        }
    });
    let switch = move || {
        ui::switch(t!("Worktree"), draft.worktree.into(), move |on| {
            draft.worktree.set(on)
        })
    };
    (move || (is_repository.get() == Some(true)).then(switch)).into_any()
}

/// How full the context was after the last turn that is shown. It opens the details.
fn context_meter(thread: Thread) -> Option<AnyView> {
    let rows = thread.rows.read();
    let usage_of = |message: &stoa_model::Message| Some(message.footer.as_ref()?.usage);
    let mut newest_first = rows.iter().rev();
    let usage: Usage = newest_first.find_map(|row| row.message.with_untracked(usage_of))?;
    let percent = (usage.context_used * 100).checked_div(usage.context_limit)?;
    let share = ui::percent(percent);
    let label = t!("{percent} of the context is used", percent = share);
    let meter = view! {
        <button
            class="meter"
            style=format!("--used: {percent}%")
            aria-label=label
            title=t!("Context used")
            on:click=move |_| thread.panel.set(Some(Tab::Details))
        >
            {share}
        </button>
    };
    Some(meter.into_any())
}

fn ask_for_directory(draft: Draft, environment: Loaded, show_lazy: ShowLazy) {
    let save = move |_| async move {
        let path = draft.picked.get_untracked();
        let chosen = match draft.conversation.get_untracked() {
            Some(id) => api::set_cwd(draft.profile(), id, path).await?,
            None => check_directory(draft.profile(), path).await?,
        };
        draft.cwd.set((!chosen.trim().is_empty()).then_some(chosen));
        Ok(())
    };
    let current = environment.get_untracked();
    draft
        .picked
        .set(current.map(|current| current.cwd).unwrap_or_default());
    let picker = move || show_lazy(LazyPart::DirectoryPicker(Box::new(draft)));
    Dialog::new(t!("Working directory"), t!("Use it"), save)
        .text(t!("For this conversation alone."))
        .content(picker.into())
        .open(draft.frame);
}
