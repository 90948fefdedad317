//! Every edit of a profile's settings is shown as a diff before it is saved.

use stoa_model::{ProfileName, SettingsEdit, SettingsPreview};

use super::api;
use crate::{
    frame::Frame,
    i18n::t,
    ui::{self, Dialog},
};

pub struct Review {
    pub frame: Frame,
    pub profile: ProfileName,
    pub edit: SettingsEdit,
    /// What is said after the save.
    pub told: &'static str,
}

impl Review {
    /// Shows the diff, and saves it on a yes. `saved` then clears whatever was typed.
    pub fn begin(self, version: Option<String>, saved: impl Fn() + Clone + Send + Sync + 'static) {
        self.frame.act(async move {
            let preview =
                api::preview_settings(self.profile.clone(), self.edit.clone(), version).await?;
            self.confirm(preview, saved);
            Ok(())
        });
    }

    /// The same, with a preview that has been fetched.
    pub fn confirm(
        self,
        preview: SettingsPreview,
        saved: impl Fn() + Clone + Send + Sync + 'static,
    ) {
        let Self {
            frame,
            profile,
            edit,
            told,
        } = self;
        if preview.files.is_empty() {
            return frame.tell(t!("That changes nothing."));
        }
        let title = t!("Save this in {profile}?", profile);
        let save = move |_| {
            let version = Some(preview.version.clone());
            let saving = api::save_settings(profile.clone(), edit.clone(), version);
            let saved = saved.clone();
            async move {
                saving.await?;
                saved();
                frame.tell(told);
                Ok(())
            }
        };
        Dialog::new(title, t!("Save"), save)
            .content(ui::diff::files(preview.files))
            .open(frame);
    }
}
