//! The state of one text that is being edited: what is stored, what the editing began from, and
//! what has been typed.

use leptos::{prelude::*, task::spawn_local};
use stoa_model::{ErrorCode, OVERLAP_START, ProfileName};

use super::{Draft, Slot, Thing, drafts::KeptUntil};
use crate::{api::Answer, frame::Frame, i18n::t};

#[derive(Clone, Copy)]
pub struct Edit {
    pub(super) frame: Frame,
    pub(super) profile: StoredValue<ProfileName>,
    pub(super) thing: StoredValue<Thing>,
    /// The text as the page last read it from the server. It is `None` if the thing is gone.
    pub(super) stored: Memo<Option<String>>,
    /// The stored text that the editing began from.
    pub(super) base: RwSignal<Option<String>>,
    /// What the field holds. It follows the stored text until something is typed.
    pub text: RwSignal<String>,
    /// Whether the editor is shown, on a page that otherwise shows a preview.
    pub is_open: RwSignal<bool>,
    /// Whether the browser has been asked for a draft yet.
    pub(super) is_ready: RwSignal<bool>,
    /// Whether the text is a draft from an earlier visit.
    pub(super) is_restored: RwSignal<bool>,
    pub(super) is_saving: RwSignal<bool>,
    pub(super) kept: RwSignal<KeptUntil>,
    pub(super) failure: RwSignal<Option<String>>,
}

impl Edit {
    pub fn new(
        profile: ProfileName,
        thing: Thing,
        stored: impl Fn() -> Option<String> + Send + Sync + 'static,
    ) -> Self {
        // A text area knows only one line ending.
        let stored = Memo::new(move |_| Some(stored()?.replace("\r\n", "\n")));
        let edit = Self {
            frame: Frame::get(),
            profile: StoredValue::new(profile),
            thing: StoredValue::new(thing),
            stored,
            base: RwSignal::new(stored.get_untracked()),
            text: RwSignal::new(stored.get_untracked().unwrap_or_default()),
            is_open: RwSignal::new(false),
            is_ready: RwSignal::new(false),
            is_restored: RwSignal::new(false),
            is_saving: RwSignal::new(false),
            kept: RwSignal::new(KeptUntil::SignOut),
            failure: RwSignal::new(None),
        };
        Effect::new(move |earlier: Option<()>| {
            if earlier.is_none() {
                untrack(|| edit.restore());
            }
            if edit.is_changed() || edit.is_saving.get() {
                edit.kept.set(edit.slot().write(&edit.draft()));
            } else {
                edit.follow_stored();
            }
        });
        edit
    }

    pub fn slot(self) -> Slot {
        Slot::new(&self.profile.get_value(), &self.thing.get_value())
    }

    fn draft(self) -> Draft {
        Draft {
            base: self.base.get(),
            text: self.text.get(),
        }
    }

    /// Whether something has been typed that is not stored.
    pub fn is_changed(self) -> bool {
        let text = self.text.get();
        let is_as_begun = self.base.get().unwrap_or_default() == text;
        let is_as_stored = self.stored.get() == Some(text);
        !is_as_begun && !is_as_stored
    }

    /// Whether someone else has changed the stored text too.
    pub fn is_in_conflict(self) -> bool {
        let stored = self.stored.get();
        let has_moved = stored.is_some() && stored != self.base.get();
        has_moved && self.is_changed() && !self.is_saving.get()
    }

    /// Whether the text has more of a merge's marks than the stored one, which may quote some.
    pub(super) fn has_marks_of_merge(self) -> bool {
        let marks = |text: String| text.matches(OVERLAP_START).count();
        marks(self.text.get()) > marks(self.stored.get().unwrap_or_default())
    }

    fn restore(self) {
        if let Some(draft) = self.slot().read() {
            self.show(draft);
            self.is_restored.set(self.is_changed());
            self.is_open.set(self.is_changed());
            if !self.is_changed() {
                self.slot().take();
            }
        }
        self.is_ready.set(true);
    }

    fn show(self, draft: Draft) {
        self.base.set(draft.base);
        self.text.set(draft.text);
    }

    /// Ends the draft, and shows the stored text.
    fn follow_stored(self) {
        self.slot().clear();
        self.is_restored.set(false);
        self.failure.set(None);
        let stored = self.stored.get();
        if stored.is_none() {
            self.is_open.set(false);
        }
        if stored != self.base.get() {
            self.show_stored();
        }
    }

    fn show_stored(self) {
        let base = self.stored.get_untracked();
        let text = base.clone().unwrap_or_default();
        self.show(Draft { base, text });
    }

    /// Goes back to the stored text, with a way to undo that.
    pub(super) fn discard(self) {
        if untrack(|| self.is_changed()) {
            let draft = untrack(|| self.draft());
            let slot = self.slot();
            let undo = move || {
                slot.write(&draft);
                self.show(draft.clone());
                self.is_open.set(true);
            };
            let said = t!("Your edit is discarded.").to_owned();
            self.frame.offer_undo(said, undo);
        }
        self.show_stored();
        self.is_open.set(false);
    }

    /// Waits for the saving of `sent`. What is typed meanwhile stays, as a draft on top of it.
    ///
    /// `saving` gives the text as it was stored. Whether or not it fails, it first brings the
    /// page's stored text up to date, which is how a refusal comes to be shown as a conflict.
    pub fn save(self, sent: String, saving: impl Future<Output = Answer<String>> + 'static) {
        let slot = self.slot();
        self.is_saving.set(true);
        self.failure.set(None);
        spawn_local(async move {
            let saved = saving.await;
            self.is_saving.set(false);
            let is_left = self.text.is_disposed();
            match saved {
                Ok(stored) if is_left => settle_in_storage(&slot, &sent, stored),
                Ok(stored) => self.settle(&sent, stored),
                Err(failure) if is_left || failure.code == ErrorCode::Unauthorized => {
                    self.frame.report(&failure);
                }
                Err(_) if untrack(|| self.is_in_conflict()) => {}
                Err(failure) => self.failure.set(Some(failure.message.clone())),
            }
        });
    }

    fn settle(self, sent: &str, stored: String) {
        if self.text.with_untracked(|text| text == sent) {
            self.text.set(stored.clone());
            self.is_open.set(false);
        }
        self.base.set(Some(stored));
        self.is_restored.set(false);
    }
}

/// Does for a draft what [`Edit::settle`] would, when its page was left during the save.
fn settle_in_storage(slot: &Slot, sent: &str, stored: String) {
    match slot.read() {
        Some(Draft { text, .. }) if text != sent => {
            let base = Some(stored);
            slot.write(&Draft { base, text });
        }
        _ => slot.clear(),
    }
}
