//! Completes commands, subcommands and `@` paths from the profile's own catalogue.

use leptos::{ev, prelude::*, task::spawn_local};
use stoa_model::{Completion, ConversationId, ProfileName};

use super::Draft;
#[cfg(feature = "ssr")]
use crate::api::scope;
use crate::{
    api::{Failure, endpoint},
    browser,
    i18n::t,
    ui,
};

/// Lists the completions of `text`, which is all that stands before the caret. `cwd` is the
/// directory of a chat that has not begun.
#[endpoint("complete")]
pub async fn complete(
    profile: ProfileName,
    conversation: Option<ConversationId>,
    text: String,
    cwd: Option<String>,
) -> Result<Vec<Completion>, Failure> {
    let scope = scope(&profile).await?;
    Ok(
        stoa_engine::commands::complete(&scope, conversation.as_ref(), cwd.as_deref(), &text)
            .await?,
    )
}

#[derive(Clone, Copy)]
pub struct Completer {
    draft: Draft,
    offered: RwSignal<Vec<Completion>>,
    /// The highlighted completion. It is `None` until an arrow key is pressed, so that Enter still
    /// sends what was typed.
    chosen: RwSignal<Option<usize>>,
}

impl Completer {
    pub fn new(draft: Draft) -> Self {
        let completer = Self {
            draft,
            offered: RwSignal::default(),
            chosen: RwSignal::default(),
        };
        Effect::watch(
            move || draft.sent.track(),
            move |(), _, _| completer.offer(Vec::new()),
            false,
        );
        completer
    }

    fn offer(self, offered: Vec<Completion>) {
        self.offered.set(offered);
        self.chosen.set(None);
    }

    /// The text before the caret and after it.
    fn halves(self) -> Option<(String, String)> {
        let field = self.draft.field.try_get_untracked()??;
        let units: Vec<u16> = field.value().encode_utf16().collect();
        let (before, after) = units.split_at_checked(field.selection_start().ok()?? as usize)?;
        Some((
            String::from_utf16_lossy(before),
            String::from_utf16_lossy(after),
        ))
    }

    /// Fetches the completions of what is now before the caret.
    pub fn update(self) {
        let Some((before, _)) = self.halves() else {
            return;
        };
        let is_command = before.starts_with('/') && before.split(char::is_whitespace).count() <= 2;
        if !is_command && !Completion::last_word(&before).starts_with('@') {
            if !self.offered.with_untracked(Vec::is_empty) {
                self.offer(Vec::new());
            }
            return;
        }
        let offered = complete(
            self.draft.profile(),
            self.draft.conversation.get_untracked(),
            before.clone(),
            self.draft.cwd.get_untracked(),
        );
        spawn_local(async move {
            let offered = offered.await.unwrap_or_default();
            if self.halves().is_some_and(|(now, _)| now == before) {
                self.offer(offered);
            }
        });
    }

    fn accept(self, index: usize) {
        let text = self
            .offered
            .with_untracked(|offered| offered.get(index).map(|completion| completion.text.clone()));
        let Some(text) = text else { return };
        let Some((before, after)) = self.halves() else {
            return;
        };
        let Some(field) = self.draft.field.get_untracked() else {
            return;
        };
        let kept = &before[..before.len() - Completion::last_word(&before).len()];
        let goes_on = text
            .trim_end_matches(Completion::QUOTES)
            .ends_with([':', '/']);
        let separator = if goes_on { "" } else { " " };
        let before = format!("{kept}{text}{separator}");
        let caret = before.encode_utf16().count() as u32;
        field.set_value(&format!("{before}{after}"));
        // A text area always has a selection to set.
        field.set_selection_range(caret, caret).ok();
        self.draft.text.set(field.value());
        self.offer(Vec::new());
        self.update();
    }

    /// Acts on a key if it is one that the open list uses, and returns whether it was.
    pub fn handles(self, event: &ev::KeyboardEvent) -> bool {
        let count = self.offered.with_untracked(Vec::len);
        let chosen = self.chosen.get_untracked();
        if count == 0 {
            return false;
        }
        match (event.key().as_str(), chosen) {
            ("ArrowDown", _) => self.choose(chosen.map_or(0, |index| (index + 1) % count)),
            ("ArrowUp", _) => self.choose((chosen.unwrap_or(0) + count - 1) % count),
            ("Tab", _) | ("Enter", Some(_)) => self.accept(chosen.unwrap_or(0)),
            ("Escape", _) => self.offer(Vec::new()),
            _ => return false,
        }
        event.prevent_default();
        true
    }

    fn choose(self, index: usize) {
        self.chosen.set(Some(index));
        browser::reveal(&format!(".completions > :nth-child({})", index + 1));
    }
}

#[component]
pub fn Completions(completer: Completer) -> impl IntoView {
    let option = move |(index, Completion { text, hint })| {
        // It acts on the press, so that the field keeps its focus and its caret.
        let pick = move |event: ev::MouseEvent| {
            event.prevent_default();
            completer.accept(index);
        };
        view! {
            <div
                class="item"
                role="option"
                aria-selected=move || (completer.chosen.get() == Some(index)).to_string()
                on:mousedown=pick
            >
                <code>{text}</code>
                <span class="muted cut">{hint}</span>
            </div>
        }
    };
    view! {
        <ui::Show when=move || completer.offered.with(|offered| !offered.is_empty())>
            <div class="popup completions" role="listbox" aria-label=t!("Completions") tabindex="0">
                {move || completer.offered.get().into_iter().enumerate().map(option).collect_view()}
            </div>
        </ui::Show>
    }
}
