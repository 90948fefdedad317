//! One file in the preview of a rewind: its diff, its checkbox, and the choices for a conflict.

use leptos::prelude::*;
use stoa_model::{RewindAction, RewindFile};

use super::{Form, api::preview_rewind_file, key_of};
use crate::{
    i18n::{self, Text, msg, t},
    review, ui,
};

/// What can be done with a file that somebody else has changed too.
const RESOLUTIONS: [(RewindAction, Text); 3] = [
    (RewindAction::Skip, msg!("Leave it as it is")),
    (RewindAction::Merge, msg!("Rewind, and keep their lines")),
    (RewindAction::Overwrite, msg!("Rewind the whole file")),
];

impl Form {
    pub(super) fn file(self, file: RewindFile) -> AnyView {
        let blocked = file.blocked.clone();
        let conflict = file.conflict.clone().filter(|_| blocked.is_none());
        let file = StoredValue::new(file);
        let action = Memo::new(move |_| self.action(&file.read_value()));
        let merge =
            Memo::new(move |_| action.get().filter(|action| *action == RewindAction::Merge));
        let diff = move || {
            let merge = merge.get();
            ui::anew(move || self.diff(&file.read_value(), merge, self.tick(file, action)))
        };
        let choose = move |action| self.set_action(key_of(&file.read_value()), action);
        let conflict = conflict.map(|reason| {
            view! {
                <div class="warning small">
                    {reason.text} {resolutions(&file.read_value(), action, choose)}
                </div>
            }
        });
        view! {
            <div class="rewind-file">
                {diff} {conflict}
                {blocked.map(|reason| view! { <p class="muted small">{reason.text}</p> })}
            </div>
        }
        .into_any()
    }

    /// What the file would lose and regain, as a whole or by a merge.
    fn diff(self, file: &RewindFile, merge: Option<RewindAction>, tick: AnyView) -> AnyView {
        let thread = self.thread;
        let (part, path) = key_of(file);
        let mut change = file.change.clone();
        if let Some(lines) = file.merged.filter(|_| merge.is_some()) {
            change.added = lines.added;
            change.removed = lines.removed;
        }
        let load = move || {
            preview_rewind_file(
                thread.profile(),
                thread.id(),
                self.point,
                part,
                path.clone(),
                merge,
            )
        };
        review::file(change, load, tick)
    }

    /// The checkbox of a file. That of a conflict only shows what was chosen for it.
    fn tick(self, file: StoredValue<RewindFile>, action: Memo<Option<RewindAction>>) -> AnyView {
        let (part, path) = key_of(&file.read_value());
        let is_fixed = file.with_value(|file| file.blocked.is_some() || file.conflict.is_some());
        let is_ticked = move || self.includes(part) && action.get() != Some(RewindAction::Skip);
        let on_change = move |event| {
            let skip = (!event_target_checked(&event)).then_some(RewindAction::Skip);
            self.set_action(key_of(&file.read_value()), skip);
        };
        view! {
            <label class="rewind-tick">
                <input
                    type="checkbox"
                    aria-label=t!("Rewind {path}", path)
                    disabled=move || is_fixed || !self.includes(part)
                    prop:checked=is_ticked
                    on:change=on_change
                />
            </label>
        }
        .into_any()
    }
}

fn resolutions(
    file: &RewindFile,
    chosen: Memo<Option<RewindAction>>,
    choose: impl Fn(Option<RewindAction>) + 'static,
) -> AnyView {
    let is_offered = |(action, _): &(RewindAction, Text)| {
        *action != RewindAction::Merge || file.merged.is_some()
    };
    let option = move |(action, label): (RewindAction, Text)| {
        view! {
            <option value=label.english() prop:selected=move || chosen.get() == Some(action)>
                {i18n::text(label)}
            </option>
        }
    };
    let on_change = move |event| {
        let value = event_target_value(&event);
        let found = RESOLUTIONS
            .iter()
            .find(|(_, label)| label.english() == value);
        choose(found.map(|(action, _)| *action));
    };
    let label = t!("What to do with {path}", path = file.change.path);
    view! {
        <select aria-label=label on:change=on_change>
            {RESOLUTIONS.into_iter().filter(is_offered).map(option).collect_view()}
        </select>
    }
    .into_any()
}
