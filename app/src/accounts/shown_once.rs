//! The links and keys that the server tells only once.
//!
//! Each stays until it is dismissed, also while the person is on another page. They are kept in
//! the tab's memory alone, so that none is left on a disk.

use std::sync::LazyLock;

use leptos::prelude::*;
use stoa_model::ProfileName;

use crate::i18n::t;
use crate::{frame::Frame, ui};

/// Only a browser's event handlers add to it, so on the server it stays empty.
static SECRETS: LazyLock<ArcRwSignal<Vec<Secret>>> = LazyLock::new(ArcRwSignal::default);

/// What a secret was made for, which says where it is shown.
#[derive(Clone, PartialEq)]
pub enum Subject {
    Member(String),
    KeysOf(ProfileName),
}

#[derive(Clone)]
pub struct Secret {
    pub subject: Subject,
    /// The words before it.
    pub caption: String,
    pub value: String,
}

impl Secret {
    pub fn show(self) {
        SECRETS.update(|secrets| secrets.push(self));
    }

    /// Takes those off the page that this picks.
    pub fn dismiss(picks: impl Fn(&Self) -> bool) {
        SECRETS.update(|secrets| secrets.retain(|secret| !picks(secret)));
    }
}

impl Subject {
    /// A banner for each of its secrets.
    pub fn banners(self, frame: Frame) -> AnyView {
        let own = move || {
            let mut secrets = SECRETS.get();
            secrets.retain(|secret| secret.subject == self);
            secrets
        };
        let children = move |secret| banner(frame, secret);
        view! { <ui::For each=own key=|secret| secret.value.clone() children /> }.into_any()
    }
}

fn banner(frame: Frame, secret: Secret) -> impl IntoView {
    let value = StoredValue::new(secret.value.clone());
    let dismiss = move || {
        let value = value.get_value();
        Secret::dismiss(|secret| secret.value == value);
    };
    view! {
        <div class="success banner" role="status">
            <span>{secret.caption} " " <code>{secret.value}</code></span>
            {ui::button("button", t!("Copy" as verb), move || frame.copy(value.get_value()))}
            {ui::button("button", t!("Dismiss"), dismiss)}
        </div>
    }
}
