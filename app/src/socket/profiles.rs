//! Keeps the list of profiles current, and the page in step with what has become of its profile.

use leptos::prelude::*;
use stoa_model::{Overview, ProfileName, Topic};
use web_sys::Storage;

use super::on_change;
use crate::i18n::t;
use crate::{
    browser::{self, Logged},
    frame::{Frame, list_profiles, with_profile},
};

/// Fetches the frame's list of profiles again whenever one of them changes.
pub fn keep_profiles_current(frame: Frame) {
    on_change(
        |_, topic| matches!(topic, Topic::Profile | Topic::Activity),
        move || refresh_profiles(frame),
    );
}

/// Fetches the list of profiles. The page follows its profile to a new name, and is loaded again
/// if the person's access to it has changed.
pub async fn refresh_profiles(frame: Frame) {
    let fetched = list_profiles().await;
    let before = frame.overview.get_untracked();
    frame.refresh(frame.overview, fetched);
    let now = frame.overview.get_untracked();
    for card in &before.profiles {
        // A Hermes that was running may have made a new folder under the old name.
        let same = untrack(|| frame.card(&card.name)).filter(|own| own.identity == card.identity);
        let access = same.map(|card| card.access);
        let is_open = frame.profile.get_untracked().as_ref() == Some(&card.name)
            || frame.query().get("profile") == card.name.as_str();
        if access.is_none()
            && let Some(name) = new_name(&card.identity, &before, &now)
        {
            follow_rename(frame, &card.name, name);
        } else if is_open && access != Some(card.access) {
            frame.dialog.set(None);
            frame.access_changes.update(|count| *count += 1);
        }
    }
}

/// The name that a profile has now and that no profile had before.
fn new_name<'a>(identity: &str, before: &Overview, now: &'a Overview) -> Option<&'a ProfileName> {
    now.profiles
        .iter()
        .filter(|card| card.identity == identity)
        .map(|card| &card.name)
        .find(|name| before.profiles.iter().all(|card| card.name != **name))
}

fn follow_rename(frame: Frame, old: &ProfileName, new: &ProfileName) {
    let of_tab = window().session_storage().ok().flatten();
    for storage in [browser::storage(), of_tab].iter().flatten() {
        move_stored_values(storage, old, new);
    }
    let path = frame.path.get_untracked();
    let query = frame.query();
    let address = match with_profile(&path, new) {
        Some(path) if frame.profile.get_untracked().as_ref() == Some(old) => query.after(&path),
        _ if query.get("profile") == old.as_str() => {
            query.with("profile", new.as_str()).after(&path)
        }
        _ => return,
    };
    frame.go_instead(frame.href(&address));
    frame.tell(t!("The profile {old} is now named {new}.", old, new));
}

/// Moves the drafts and reading positions in this browser, which are named `kind:profile/…`.
fn move_stored_values(storage: &Storage, old: &ProfileName, new: &ProfileName) {
    let names: Vec<_> = (0..storage.length().unwrap_or_default())
        .filter_map(|index| storage.key(index).ok()?)
        .collect();
    for name in names {
        if let Some((head, rest)) = name.split_once('/')
            && let Some(kind) = head.strip_suffix(&format!(":{old}"))
            && let Ok(Some(value)) = storage.get_item(&name)
        {
            storage
                .set_item(&format!("{kind}:{new}/{rest}"), &value)
                .and_then(|()| storage.remove_item(&name))
                .or_log(&name);
        }
    }
}
