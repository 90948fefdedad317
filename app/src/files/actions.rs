//! Creating, uploading, renaming and deleting.

use icondata_core::Icon;
use leptos::prelude::*;
use stoa_model::FileAction;

use super::{Files, api};
use crate::{
    api::Answer,
    browser,
    ui::{self, Dialog, icons},
};

fn within(folder: &str, name: &str) -> String {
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
        let changing = api::change_file(self.profile.get_value(), path, action);
        async move { changing.await.map(|()| self.changed.notify()) }
    }

    /// Keeps the viewer on what it showed, wherever that is now.
    fn follow(self, from: &str, to: Option<&str>) {
        let open = self.open.try_get_untracked().flatten().unwrap_or_default();
        if let Some(rest) = open
            .strip_prefix(from)
            .filter(|rest| rest.is_empty() || rest.starts_with('/'))
        {
            self.choose.try_run(to.map(|to| format!("{to}{rest}")));
        }
    }

    pub(super) fn rename(self, path: String) {
        let start = path.clone();
        let rename = move |to: String| {
            let (path, renamed) = (
                path.clone(),
                self.change(path.clone(), FileAction::Rename { to: to.clone() }),
            );
            async move { renamed.await.map(|()| self.follow(&path, Some(&to))) }
        };
        Dialog::new("Rename or move", "Rename", rename)
            .field("Path", start)
            .open(self.frame);
    }

    pub(super) fn delete(self, path: String) {
        let title = format!("Delete {path}?");
        let delete = move |_| {
            let (path, deleted) = (path.clone(), self.change(path.clone(), FileAction::Delete));
            async move { deleted.await.map(|()| self.follow(&path, None)) }
        };
        Dialog::new(title, "Delete", delete)
            .text("It goes for good, with all that is in it.")
            .destroys()
            .open(self.frame);
    }
}

/// The empty path is the workspace itself.
#[component]
pub fn FolderMenu(files: Files, folder: String) -> impl IntoView {
    let label = format!(
        "Actions for {}",
        if folder.is_empty() {
            "the workspace"
        } else {
            &folder
        }
    );
    let (is_root, folder) = (folder.is_empty(), StoredValue::new(folder));
    let create = move |glyph: Icon, title: &'static str, is_file: bool| {
        let make = move |name: String| async move {
            let path = within(&folder.get_value(), &name);
            files
                .change(
                    path.clone(),
                    if is_file {
                        FileAction::CreateFile
                    } else {
                        FileAction::CreateFolder
                    },
                )
                .await?;
            is_file.then(|| files.choose.try_run(Some(path)));
            Ok(())
        };
        ui::menu_item(glyph, title, move || {
            Dialog::new(title, "Create", make)
                .field("Name", "")
                .open(files.frame)
        })
    };
    let (pick, input) = ui::file_picker("", move |chosen| {
        for file in chosen {
            let href = files.raw_href(&within(&folder.get_value(), &file.name()));
            files.frame.act(async move {
                browser::post_file(&href, &file)
                    .await
                    .map(|()| files.changed.notify())
            });
        }
    });
    view! {
        <details class="menu needs-chat">
            <summary class="icon-button" role="button" aria-label=label>
                {ui::icon(if is_root { icons::LuPlus } else { icons::LuEllipsis })}
            </summary>
            <div class="popup right">
                {create(icons::LuFilePlus, "New file", true)}
                {create(icons::LuFolderPlus, "New folder", false)}
                {ui::menu_item(icons::LuUpload, "Upload files", pick)}
                {(!is_root)
                    .then(|| [
                        ui::menu_item(
                            icons::LuPencil,
                            "Rename",
                            move || files.rename(folder.get_value()),
                        ),
                        ui::menu_item(
                            icons::LuTrash2,
                            "Delete",
                            move || files.delete(folder.get_value()),
                        ),
                    ])}
            </div>
        </details>
        {input}
    }
}
