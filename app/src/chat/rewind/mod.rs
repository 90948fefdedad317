//! The preview of a rewind, from which any part or any file can be left out.

mod api;
mod file;

use std::collections::HashMap;

use leptos::prelude::*;
use stoa_model::{
    Part, RewindAction, RewindChoice, RewindFile, RewindPoint, RewindPreview, RewindSelection,
    TakenBack,
};

use self::api::{preview_rewind, rewind, undo_rewind};
use super::{Thread, changes};
use crate::{
    api::Answer,
    browser,
    i18n::{self, t},
    review::Viewer,
    ui,
};

/// What the person has chosen so far.
#[derive(Clone, Copy)]
struct Form {
    thread: Thread,
    point: RewindPoint,
    left_out: RwSignal<Vec<Part>>,
    /// A file that is not here goes back, unless it is blocked or has a conflict.
    actions: RwSignal<HashMap<(Part, String), RewindAction>>,
}

pub fn pane(thread: Thread, point: RewindPoint) -> AnyView {
    Viewer::provide_for_preview();
    let form = Form {
        thread,
        point,
        left_out: RwSignal::default(),
        actions: RwSignal::default(),
    };
    let failed = Trigger::new();
    let is_sent = StoredValue::new(false);
    let preview = ui::fetched(move || {
        thread.stored.track();
        failed.track();
        let read = preview_rewind(thread.profile(), thread.id(), point);
        // The rewind takes away the message that a new preview would ask about.
        let is_wanted = !is_sent.get_value();
        async move {
            if is_wanted {
                read.await
            } else {
                std::future::pending().await
            }
        }
    });
    // A choice to overwrite holds only for the change that was shown.
    Effect::new(move || {
        preview.track();
        let mut actions = form.actions.write();
        actions.retain(|_, action| *action == RewindAction::Skip);
    });
    let problem = RwSignal::new(None);
    let key = StoredValue::new(browser::new_key());
    let selection = move || form.selection(preview.read().as_ref()?.as_ref().ok()?);
    let confirm = move |_| {
        let Some(selection) = untrack(selection) else {
            return;
        };
        problem.set(None);
        is_sent.set_value(true);
        let sent = form.send(selection, key.get_value());
        thread.frame.act(async move {
            match sent.await {
                Err(failure) if !problem.is_disposed() => {
                    problem.set(Some(failure.message.clone()));
                    is_sent.set_value(false);
                    failed.notify();
                    Ok(())
                }
                result => result,
            }
        });
    };
    let verb = match point {
        RewindPoint::Message(_) => t!("Rewind" as verb),
        RewindPoint::Rewind(_) => t!("Undo the rewind"),
    };
    let is_disabled = move || selection().is_none() || thread.running.get();
    view! {
        <div class="review">
            {ui::when_loaded(preview, move |preview| ui::anew(move || form.show(preview.clone())))}
        </div>
        <footer class="review-foot">
            {ui::problem(problem)} <span class="muted small" hidden=move || !thread.running.get()>
                {t!("Wait for the turn to end, or stop it.")}
            </span>
            <div class="buttons">
                {ui::button("button", t!("Cancel"), move || thread.panel.set(None))}
                <button type="button" class="button primary" disabled=is_disabled on:click=confirm>
                    {verb}
                </button>
            </div>
        </footer>
    }
    .into_any()
}

impl Form {
    /// What is done with a file. `None` if it simply goes back.
    fn action(self, file: &RewindFile) -> Option<RewindAction> {
        let chosen = self.actions.read().get(&key_of(file)).copied();
        let needs_choice = file.blocked.is_some() || file.conflict.is_some();
        chosen.or(needs_choice.then_some(RewindAction::Skip))
    }

    fn set_action(self, key: (Part, String), action: Option<RewindAction>) {
        let mut actions = self.actions.write();
        match action {
            Some(action) => actions.insert(key, action),
            None => actions.remove(&key),
        };
    }

    fn includes(self, part: Part) -> bool {
        !self.left_out.read().contains(&part)
    }

    /// `None` while nothing would go back.
    fn selection(self, preview: &RewindPreview) -> Option<RewindSelection> {
        let mut parts = Vec::new();
        if self.includes(Part::Conversation) && moves_conversation(preview) {
            parts.push(Part::Conversation);
        }
        let mut choices = Vec::new();
        for file in &preview.files {
            let action = self.action(file);
            let goes_back = self.includes(file.part) && action != Some(RewindAction::Skip);
            if goes_back && !parts.contains(&file.part) {
                parts.push(file.part);
            }
            choices.extend(action.map(|action| RewindChoice {
                part: file.part,
                path: file.change.path.clone(),
                action,
            }));
        }
        (!parts.is_empty()).then(|| RewindSelection {
            parts: Some(parts),
            choices,
            version: Some(preview.version.clone()),
        })
    }

    fn send(self, selection: RewindSelection, key: String) -> impl Future<Output = Answer<()>> {
        let thread = self.thread;
        // The page may have been left by the time that the answer comes.
        let frame = thread.frame;
        let outbox = thread.draft.outbox;
        let profile = thread.profile();
        let id = thread.id();
        let RewindSelection {
            parts,
            choices,
            version,
        } = selection;
        async move {
            let choices = Some(choices);
            let rewound = match self.point {
                RewindPoint::Message(message) => {
                    rewind(
                        profile.clone(),
                        id.clone(),
                        message,
                        key,
                        parts,
                        choices,
                        version,
                    )
                    .await?
                }
                RewindPoint::Rewind(rewind) => {
                    undo_rewind(
                        profile.clone(),
                        id.clone(),
                        rewind,
                        key,
                        parts,
                        choices,
                        version,
                    )
                    .await?
                }
            };
            if !thread.is_closed() {
                thread.panel.set(None);
                thread.draft.dismiss_failure();
                if let Some(message) = &rewound.restored {
                    thread.draft.take_out(message);
                }
            }
            frame.tell(rewound.summary);
            let message = TakenBack {
                text: rewound.draft,
                attachments: rewound.attachments,
            };
            outbox.put_back(&profile, Some(&id), message);
            Ok(())
        }
    }

    fn show(self, preview: RewindPreview) -> AnyView {
        let intro = match self.point {
            RewindPoint::Message(_) => {
                t!("What is ticked goes back to how it was before your message. You can undo this.")
            }
            RewindPoint::Rewind(_) => t!("What is ticked returns to how it was before the rewind."),
        };
        let group = |part| self.group(part, &preview.files);
        view! {
            <p class="muted">{intro}</p>
            {self.conversation(&preview)}
            {[Part::Files, Part::Memory, Part::Skills].map(group)}
            {what_stays(&preview)}
        }
        .into_any()
    }

    fn conversation(self, preview: &RewindPreview) -> AnyView {
        let text = match (&preview.conversation_blocked, self.point) {
            (Some(reason), _) => reason.text.clone(),
            (None, _) if preview.turns == 0 => return ().into_any(),
            (None, RewindPoint::Message(_)) => t!(
                "Takes back {count} turn, and returns your message to the composer."
                    | "Takes back {count} turns, and returns your message to the composer.",
                count = preview.turns
            ),
            (None, RewindPoint::Rewind(_)) => t!(
                "Brings back {count} turn." | "Brings back {count} turns.",
                count = preview.turns
            ),
        };
        view! {
            {self
                .part_switch(
                    Part::Conversation,
                    Signal::stored(changes::title(Part::Conversation, 0)),
                    moves_conversation(preview),
                )}
            <p class="muted">{text}</p>
        }
        .into_any()
    }

    fn part_switch(self, part: Part, label: Signal<String>, is_possible: bool) -> AnyView {
        view! {
            <label class="rewind-part">
                <input
                    type="checkbox"
                    disabled=!is_possible
                    prop:checked=move || is_possible && self.includes(part)
                    on:change=move |_| ui::toggle(&mut self.left_out.write(), part)
                />
                {label}
            </label>
        }
        .into_any()
    }

    /// The files of one part, those that need a choice first.
    fn group(self, part: Part, files: &[RewindFile]) -> AnyView {
        let mut own = Vec::from_iter(files.iter().filter(|file| file.part == part).cloned());
        if own.is_empty() {
            return ().into_any();
        }
        own.sort_by_key(|file| file.conflict.is_none() && file.blocked.is_none());
        let is_possible = own.iter().any(|file| file.blocked.is_none());
        let all = own.clone();
        let label = Signal::derive(move || {
            let title = changes::title(part, all.len());
            let chosen = all
                .iter()
                .filter(|file| self.action(file) != Some(RewindAction::Skip));
            match chosen.count() {
                chosen if chosen == all.len() => title,
                chosen if part == Part::Files => t!(
                    "{chosen} of {count} file" | "{chosen} of {count} files",
                    count = all.len(),
                    chosen = i18n::number(chosen)
                ),
                chosen => t!(
                    "{title} ({chosen} of {total})",
                    title,
                    chosen = i18n::number(chosen),
                    total = i18n::number(all.len())
                ),
            }
        });
        view! {
            {self.part_switch(part, label, is_possible)}
            {changes::first_and_rest(own, move |file| self.file(file))}
        }
        .into_any()
    }
}

fn key_of(file: &RewindFile) -> (Part, String) {
    (file.part, file.change.path.clone())
}

fn moves_conversation(preview: &RewindPreview) -> bool {
    preview.turns > 0 && preview.conversation_blocked.is_none()
}

/// What the rewind cannot take back.
fn what_stays(preview: &RewindPreview) -> Option<AnyView> {
    if preview.limits.is_empty() {
        return None;
    }
    let limit = |limit: &stoa_model::Sentence| view! { <li>{limit.text.clone()}</li> };
    let commands = (!preview.commands.is_empty()).then(|| {
        view! {
            <figure class="code rewind-commands">
                <figcaption>{t!("Commands that ran, by their first lines")}</figcaption>
                <pre tabindex="0">{preview.commands.join("\n")}</pre>
            </figure>
        }
    });
    let stays = view! {
        <h3>{t!("What cannot be taken back")}</h3>
        <ul class="rewind-stays">{preview.limits.iter().map(limit).collect_view()}</ul>
        {commands}
    };
    Some(stays.into_any())
}
