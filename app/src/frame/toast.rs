//! A short message that says how an action went. `ui::Toasts` shows it.

use std::sync::Arc;

use leptos::prelude::*;

use super::Frame;
use crate::{browser, i18n::t};

#[derive(Clone)]
pub struct Toast {
    pub text: String,
    /// Whether it reports a failure, and so stays until the next action or link.
    pub is_problem: bool,
    pub undo: Option<Arc<dyn Fn() + Send + Sync>>,
}

impl Toast {
    pub fn problem(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            is_problem: true,
            undo: None,
        }
    }
}

impl Frame {
    /// Shows a toast that goes away by itself.
    pub fn tell(self, text: impl Into<String>) {
        self.toast.set(Some(Toast {
            text: text.into(),
            is_problem: false,
            undo: None,
        }));
    }

    /// Takes away a failure's toast, once the person has gone on to something else.
    pub(super) fn dismiss_problem(self) {
        let is_problem = |toast: &Option<Toast>| toast.as_ref().is_some_and(|it| it.is_problem);
        if self.toast.with_untracked(is_problem) {
            self.toast.set(None);
        }
    }

    /// Shows a toast with an Undo button.
    pub fn offer_undo(self, text: String, undo: impl Fn() + Send + Sync + 'static) {
        self.toast.set(Some(Toast {
            text,
            is_problem: false,
            undo: Some(Arc::new(undo)),
        }));
    }

    /// Copies text to the clipboard, and says whether that worked.
    pub fn copy(self, text: String) {
        self.act(async move {
            browser::copy(text).await?;
            self.tell(t!("Copied."));
            Ok(())
        });
    }
}
