//! Creating, uploading, renaming and deleting.

use leptos::prelude::*;
use stoa_model::FileAction;

use super::{Files, api, paths::within};
use crate::{
    api::Answer,
    browser,
    editor::Slot,
    i18n::t,
    ui::{self, Dialog, icons},
};

/// The path of `name` inside `folder`, relative to the workspace.
fn join_path(folder: &str, name: &str) -> String {
    format!("{folder}/{}", name.trim())
        .trim_start_matches('/')
        .to_owned()
}

impl Files {
    pub(super) fn change(
        self,
        path: String,
        action: FileAction,
    ) -> impl Future<Output = Answer<()>> {
        let changing =
            api::change_file(self.profile.get_value(), self.conversation(), path, action);
        async move {
            changing.await?;
            self.changed.notify();
            Ok(())
        }
    }

    /// Keeps the viewer on its file after `from` was moved to `to`, or closes it after a deletion.
    fn follow(self, from: &str, to: Option<&str>) {
        let open = self.open.try_get_untracked().flatten().unwrap_or_default();
        if let Some(rest) = within(&open, from) {
            self.choose.try_run(to.map(|to| format!("{to}{rest}")));
        }
    }

    /// The drafts at or under `from`, each with its place once that has been moved to `to`.
    fn moving_drafts(self, from: &str, to: &str) -> Vec<(Slot, Slot)> {
        let slot = |path: String| Slot::new(&self.profile.get_value(), &self.thing(&path));
        let places = |path: String| {
            let new = format!("{to}{}", within(&path, from)?);
            Some((slot(path), slot(new)))
        };
        let paths = untrack(|| self.drafted());
        paths.into_iter().filter_map(places).collect()
    }

    pub(super) fn rename(self, path: String) {
        let start = path.clone();
        let rename = move |to: String| {
            let from = path.clone();
            let renamed = self.change(self.pinned(&from), FileAction::Rename { to: to.clone() });
            let drafts = self.moving_drafts(&from, &to);
            async move {
                renamed.await?;
                for (old, new) in drafts {
                    if let Some(draft) = old.take() {
                        new.write(&draft);
                    }
                }
                self.follow(&from, Some(&to));
                Ok(())
            }
        };
        Dialog::new(t!("Rename or move"), t!("Rename"), rename)
            .field(t!("Path"), start)
            .open(self.frame);
    }

    pub(super) fn delete(self, path: String) {
        let title = t!("Delete {path}?", path);
        let delete = move |_| {
            let path = path.clone();
            let deleted = self.change(self.pinned(&path), FileAction::Delete);
            async move {
                deleted.await?;
                self.follow(&path, None);
                Ok(())
            }
        };
        Dialog::new(title, t!("Delete"), delete)
            .text(t!("It goes for good, with all that is in it."))
            .destroys()
            .open(self.frame);
    }

    /// Asks for a name, and creates a file or a folder of that name. A new file is opened.
    fn create(self, folder: StoredValue<String>, title: &'static str, action: FileAction) {
        let is_file = matches!(action, FileAction::CreateFile);
        let create = move |name: String| {
            let action = action.clone();
            async move {
                let path = join_path(&folder.get_value(), &name);
                self.change(path.clone(), action).await?;
                if is_file {
                    self.choose.try_run(Some(path));
                }
                Ok(())
            }
        };
        Dialog::new(title, t!("Create"), create)
            .field(t!("Name" as noun), "")
            .open(self.frame);
    }

    fn upload(self, folder: &str, file: web_sys::File) {
        let href = self.raw_href(&join_path(folder, &file.name()));
        self.frame.act(async move {
            browser::post_file::<()>(&href, &file).await?;
            self.changed.notify();
            Ok(())
        });
    }
}

/// The menu of what can be done in or to a folder. The empty path is the workspace itself.
#[component]
pub fn FolderMenu(files: Files, folder: String) -> impl IntoView {
    let is_root = folder.is_empty();
    let label = if is_root {
        t!("Actions for the workspace").to_owned()
    } else {
        t!("Actions for {folder}", folder)
    };
    let folder = StoredValue::new(folder);
    let create = move |glyph, title: &'static str, action: FileAction| {
        ui::menu_item(glyph, title, move || {
            files.create(folder, title, action.clone())
        })
    };
    let (pick, input) = ui::file_picker("", move |chosen| {
        for file in chosen {
            files.upload(&folder.get_value(), file);
        }
    });
    let subfolder_items = move || {
        let rename = move || files.rename(folder.get_value());
        let delete = move || files.delete(folder.get_value());
        [
            ui::menu_item(icons::LuPencil, t!("Rename"), rename),
            ui::menu_item(icons::LuTrash2, t!("Delete"), delete),
        ]
    };
    view! {
        <details class="menu needs-chat">
            <summary class="icon-button" role="button" aria-label=label>
                {ui::icon(if is_root { icons::LuPlus } else { icons::LuEllipsis })}
            </summary>
            <div class="popup right">
                {create(icons::LuFilePlus, t!("New file"), FileAction::CreateFile)}
                {create(icons::LuFolderPlus, t!("New folder"), FileAction::CreateFolder)}
                {ui::menu_item(icons::LuUpload, t!("Upload files"), pick)}
                {(!is_root).then(subfolder_items)}
            </div>
        </details>
        {input}
    }
}
