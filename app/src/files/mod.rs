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
    open: Signal<Option<String>>,
    choose: Callback<Option<String>>,
    /// Fires when anything may have changed on disk.
    changed: Trigger,
}

impl Files {
    /// For a fetch, which then runs again after each change.
    fn current_profile(self) -> ProfileName {
        self.changed.track();
        self.profile.get_value()
    }

    fn raw_href(self, path: &str) -> String {
        self.frame.profile_href(
            &self.profile.get_value(),
            &format!("/files/raw?path={}", Url::escape(path)),
        )
    }
}

#[component]
pub fn FilesPage() -> impl IntoView {
    let (frame, profile, query) = (Frame::get(), use_profile(), use_query_map());
    let show = move |profile: ProfileName, ()| {
        let page = frame.profile_href(&profile, "/files");
        let choose = Callback::new(move |path: Option<String>| {
            frame.go(path.map_or(page.clone(), |path| {
                format!("{page}?path={}", Url::escape(&path))
            }))
        });
        let open = Signal::derive(move || query.with(|query| query.get("path")));
        view! {
            <TopBar title="Files" profile=profile.clone() />
            <FileBrowser profile open choose />
        }
        .into_any()
    };
    let check = |profile| async { api::list_folder(profile, String::new()).await.map(drop) };
    ui::loaded(move || profile.get(), check, show, ui::failed_page)
}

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
