//! "Restore the previous version", which undoes the last save.

use leptos::prelude::*;
use stoa_model::{ErrorCode, ProfileName, SettingsEdit};

use super::{Editing, api};
use crate::{api::Answer, frame::Frame, i18n::t, ui::Dialog};

/// Undoes the last save. If that would undo a later edit too, it shows the diff and asks first.
pub fn restore(editing: Editing) {
    let frame = editing.frame;
    let profile = editing.profile.get_value();
    let shown = editing.settings.get_untracked();
    frame.act(async move {
        if shown.edited_since_save {
            return ask(frame, profile).await;
        }
        match put_back(frame, profile.clone(), shown.version).await {
            Err(failure) if failure.code == ErrorCode::Conflict => ask(frame, profile).await,
            result => result,
        }
    });
}

async fn ask(frame: Frame, profile: ProfileName) -> Answer<()> {
    let preview = api::preview_restore(profile.clone()).await?;
    if preview.files.is_empty() {
        frame.tell(t!("That changes nothing."));
        return Ok(());
    }
    let title = t!("Restore the previous settings of {profile}?", profile);
    let confirm = move |_| put_back(frame, profile.clone(), preview.version.clone());
    Dialog::new(title, t!("Restore"), confirm)
        .text(t!(
            "The files have changed since the last save. This is all that a restore undoes."
        ))
        .content(crate::ui::diff::files(preview.files))
        .open(frame);
    Ok(())
}

async fn put_back(frame: Frame, profile: ProfileName, version: String) -> Answer<()> {
    api::save_settings(profile, SettingsEdit::Restore, Some(version)).await?;
    frame.tell(t!("The last save is undone. Restore again to redo it."));
    Ok(())
}
