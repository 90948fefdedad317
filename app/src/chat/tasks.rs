//! A conversation's subagents and background tasks: what each is doing, and what it has taken.

use leptos::prelude::*;
use stoa_model::{ConversationId, Task, TaskDetails, Topic};

use super::{Thread, api, step_in_words};
use crate::{
    i18n::t,
    socket,
    ui::{self, Dialog, icons},
};

/// More running tasks than this are folded, to leave room for the transcript.
const MOST_UNFOLDED: usize = 2;

/// The tasks of one conversation, kept current.
#[derive(Clone, Copy)]
struct Tasks {
    thread: Thread,
    owner: StoredValue<ConversationId>,
    listed: RwSignal<Option<Vec<TaskDetails>>>,
}

/// The lines above the composer.
pub fn running_lines(thread: Thread) -> AnyView {
    let tasks = Tasks::of(thread, thread.id());
    let count = Memo::new(move |_| tasks.running().len());
    let lines = move || tasks.lines(move || tasks.running());
    let summary = move || {
        t!(
            "{count} task is running" | "{count} tasks are running",
            count = count.get()
        )
    };
    view! {
        <ui::Show when=move || { count.get() > MOST_UNFOLDED } fallback=lines>
            <details class="line tasks">
                <summary>{ui::icon(icons::LuChevronRight)} {summary}</summary>
                {lines()}
            </details>
        </ui::Show>
    }
    .into_any()
}

/// In a task's own transcript, its line for as long as it runs.
pub fn own_line(thread: Thread) -> AnyView {
    let Some(parent) = thread.origin.get_value() else {
        return ().into_any();
    };
    let tasks = Tasks::of(thread, parent.id);
    tasks.lines(move || {
        let mut running = tasks.running();
        running.retain(|each| each.task.conversation == Some(thread.id()));
        running
    })
}

/// The lines in the side panel, which has those that are over too.
pub fn all_lines(thread: Thread) -> AnyView {
    let tasks = Tasks::of(thread, thread.id());
    view! {
        {tasks.lines(move || tasks.all())}
        <ui::Show when=move || tasks.listed.with(Option::is_some) && tasks.all().is_empty()>
            <p class="muted">{t!("No subagent or background task has run here.")}</p>
        </ui::Show>
    }
    .into_any()
}

impl Tasks {
    fn of(thread: Thread, owner: ConversationId) -> Self {
        let tasks = Self {
            thread,
            owner: StoredValue::new(owner),
            listed: RwSignal::new(None),
        };
        let profile = thread.profile();
        socket::on_change_and_while(
            move |changed, topic| *changed == profile && topic == Topic::Conversations,
            move || !tasks.running().is_empty(),
            move || {
                let fetched = api::list_tasks(thread.profile(), tasks.owner.get_value());
                async move { thread.frame.refresh(tasks.listed, fetched.await.map(Some)) }
            },
        );
        tasks
    }

    /// The tasks as they were last fetched, with what the socket has said since.
    fn all(self) -> Vec<TaskDetails> {
        let mut tasks = self.listed.get().unwrap_or_default();
        for live in self.thread.activity.get().tasks {
            match tasks.iter_mut().find(|known| known.task.id == live.id) {
                Some(known) => known.task = live,
                None => tasks.push(TaskDetails {
                    task: live,
                    seconds: 0.0,
                    spend: Default::default(),
                    steerable: false,
                }),
            }
        }
        tasks
    }

    fn running(self) -> Vec<TaskDetails> {
        Vec::from_iter(self.all().into_iter().filter(|each| each.task.running))
    }

    fn lines(self, shown: impl Fn() -> Vec<TaskDetails> + Send + Sync + 'static) -> AnyView {
        ui::keyed(
            shown,
            |each| each.task.id.clone(),
            move |each| self.line(each),
        )
    }

    fn line(self, details: Memo<TaskDetails>) -> AnyView {
        let thread = self.thread;
        let task = Memo::new(move |_| details.get().task);
        let stop = move || {
            let stopped = api::stop_task(
                thread.profile(),
                self.owner.get_value(),
                task.get_untracked().id,
            );
            thread.frame.act(stopped);
        };
        let steer = move || self.steer(task.get_untracked());
        let href = move || {
            Some(
                thread
                    .frame
                    .chat_href(&thread.profile(), &task.get().conversation?),
            )
        };
        let taken = move || {
            details.with(|own| format!("{} · {}", ui::elapsed(own.seconds), ui::spend(own.spend)))
        };
        let may_stop = move || task.get().running && thread.may_chat();
        view! {
            <div class="docked task">
                {ui::icon(icons::LuBot)} <div>
                    <a class="cut" dir="auto" href=href>
                        {move || task.get().goal}
                    </a>
                    <p class="meta">
                        <span class="cut">{move || step_in_words(&task.get().progress)}</span>
                        <span>{taken}</span>
                    </p>
                </div>
                <ui::Show when=move || {
                    may_stop() && details.get().steerable
                }>
                    {ui::icon_button(icons::LuMessageSquarePlus, t!("Steer this task"), steer)}
                </ui::Show>
                <ui::Show when=may_stop>
                    {ui::icon_button(icons::LuCircleStop, t!("End this task"), stop)}
                </ui::Show>
            </div>
        }
        .into_any()
    }

    fn steer(self, task: Task) {
        let frame = self.thread.frame;
        let profile = self.thread.profile();
        let owner = self.owner.get_value();
        let start: String = task.goal.chars().take(80).collect();
        let send = move |text| {
            let steered = api::steer_task(profile.clone(), owner.clone(), task.id.clone(), text);
            async move { steered.await.map(|()| frame.tell(t!("Sent to the task."))) }
        };
        Dialog::new(t!("Steer this task"), t!("Send"), send)
            .text(t!(
                "“{start}” reads your message after its next tool call.",
                start
            ))
            .field(t!("What it should know"), "")
            .open(frame);
    }
}
