//! The workspace, at `/p/<profile>/files` and in a conversation's side panel.

mod actions;
mod api;
mod tree;
mod viewer;

use leptos::prelude::*;
use leptos_router::{hooks::use_query_map, location::Url};
use stoa_model::{ProfileName, Topic};

use self::{tree::Tree, viewer::Viewer};
use crate::{
    frame::{Frame, use_profile},
    socket,
    ui::{self, TopBar, icons},
};

/// What the tree and the viewer share.
#[derive(Clone, Copy)]
struct Files {
    frame: Frame,
    profile: StoredValue<ProfileName>,
    /// The path of the file that the viewer shows.
    open: Signal<Option<String>>,
    /// Opens a file in the viewer, or closes the viewer.
    choose: Callback<Option<String>>,
    /// Fires when anything may have changed on disk.
    changed: Trigger,
}

impl Files {
    /// The profile's name. It tracks `changed`, so a fetch that reads it runs again after each
    /// change.
    fn current_profile(self) -> ProfileName {
        self.changed.track();
        self.profile.get_value()
    }

    fn raw_href(self, path: &str) -> String {
        let route = format!("/files/raw?path={}", Url::escape(path));
        self.frame.profile_href(&self.profile.get_value(), &route)
    }
}

#[component]
pub fn FilesPage() -> impl IntoView {
    let frame = Frame::get();
    let profile = use_profile();
    let query = use_query_map();
    let show = move |profile: ProfileName, ()| {
        let page = frame.profile_href(&profile, "/files");
        let choose = Callback::new(move |path: Option<String>| {
            let href = match path {
                Some(path) => format!("{page}?path={}", Url::escape(&path)),
                None => page.clone(),
            };
            frame.go(href);
        });
        let open = Signal::derive(move || query.with(|query| query.get("path")));
        view! {
            <TopBar title="Files" profile=profile.clone() />
            <FileBrowser profile open choose />
        }
        .into_any()
    };
    // Listing the workspace first makes the whole page fail if it cannot be read.
    let check = |profile| async {
        api::list_folder(profile, String::new()).await?;
        Ok(())
    };
    ui::loaded(move || profile.get(), check, show, ui::failed_page)
}

/// The tree and the viewer, side by side.
#[component]
pub fn FileBrowser(
    profile: ProfileName,
    open: Signal<Option<String>>,
    choose: Callback<Option<String>>,
) -> impl IntoView {
    let open = Signal::from(Memo::new(move |_| open.get()));
    let files = Files {
        frame: Frame::get(),
        profile: StoredValue::new(profile.clone()),
        open,
        choose,
        changed: Trigger::new(),
    };
    socket::on_change(
        move |changed, topic| *changed == profile && topic == Topic::Conversations,
        move || async move { files.changed.notify() },
    );
    let viewer = move || match open.get() {
        Some(path) => ui::anew(move || view! { <Viewer files path=path.clone() /> }.into_any()),
        None => ui::empty(
            icons::LuFile,
            "No file is open",
            "Choose one to read it, edit it or see how it has changed.",
        ),
    };
    view! {
        <div class="file-browser">
            <div class="halves" class:has-file=move || open.with(Option::is_some)>
                <Tree files />
                <div class="viewer">{viewer}</div>
            </div>
        </div>
    }
}
