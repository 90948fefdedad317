//! What the modal dialog asks, and what it does when confirmed. `ui::DialogHost` shows it.

use std::sync::Arc;

use futures::{FutureExt, future::LocalBoxFuture};
use leptos::prelude::*;

use super::Frame;
use crate::{api::Answer, i18n::t};

/// A dialog's text field.
#[derive(Clone)]
pub struct Field {
    pub label: &'static str,
    pub initial: String,
}

/// What a dialog does with the typed text when it is confirmed.
type Action = dyn Fn(String) -> LocalBoxFuture<'static, Answer<()>> + Send + Sync;

#[derive(Clone)]
pub struct Dialog {
    pub title: String,
    /// The label of the button that confirms.
    pub verb: &'static str,
    pub text: String,
    pub field: Option<Field>,
    pub suggestions: Vec<String>,
    /// What it shows below its text, such as a diff.
    pub content: ViewFn,
    pub facts: Vec<(&'static str, &'static str)>,
    /// Whether there is anything to cancel.
    pub asks: bool,
    pub destroys: bool,
    pub action: Arc<Action>,
}

impl Dialog {
    /// Makes a dialog that runs `action` when it is confirmed. If that fails, the dialog stays open
    /// with the error and the typed text.
    pub fn new<Done: Future<Output = Answer<()>> + 'static>(
        title: impl Into<String>,
        verb: &'static str,
        action: impl Fn(String) -> Done + Send + Sync + 'static,
    ) -> Self {
        let action = Arc::new(move |text| action(text).boxed_local());
        Self {
            title: title.into(),
            verb,
            text: String::new(),
            field: None,
            suggestions: Vec::new(),
            content: ViewFn::default(),
            facts: Vec::new(),
            asks: true,
            destroys: false,
            action,
        }
    }

    /// Makes a dialog that asks nothing.
    pub fn notice(title: impl Into<String>) -> Self {
        Self {
            asks: false,
            ..Self::new(title, t!("Close"), |_| async { Ok(()) })
        }
    }

    /// Makes a dialog that lists facts and asks nothing.
    pub fn sheet(title: &str, facts: Vec<(&'static str, &'static str)>) -> Self {
        Self {
            facts,
            ..Self::notice(title)
        }
    }

    pub fn text(self, text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ..self
        }
    }

    pub fn field(self, label: &'static str, initial: impl Into<String>) -> Self {
        Self {
            field: Some(Field {
                label,
                initial: initial.into(),
            }),
            ..self
        }
    }

    pub fn suggestions(self, suggestions: Vec<String>) -> Self {
        Self {
            suggestions,
            ..self
        }
    }

    pub fn content(self, content: ViewFn) -> Self {
        Self { content, ..self }
    }

    /// Marks the confirming button as dangerous.
    pub fn destroys(self) -> Self {
        Self {
            destroys: true,
            ..self
        }
    }

    pub fn open(self, frame: Frame) {
        frame.dialog.set(Some(self));
    }
}
