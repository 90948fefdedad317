//! The workspace, at `/p/<profile>/files`, and a conversation's directory in its side panel.

mod actions;
mod api;
mod content;
mod editing;
mod page_frame;
mod paths;
mod table;
mod tree;
mod viewer;

use leptos::prelude::*;
use stoa_model::{ConversationId, ErrorCode, Folder, ProfileName, Topic};

pub use self::page_frame::PageFrame;
use self::{tree::Tree, viewer::Viewer};
use crate::{
    api::{Answer, Failure},
    editor::{self, Thing},
    frame::{Frame, escape, use_profile, use_query_value},
    i18n::t,
    socket,
    ui::{self, TopBar, icons},
};

type Listing = RwSignal<Option<Answer<Folder>>>;

/// What the tree and the viewer share.
#[derive(Clone, Copy)]
struct Files {
    frame: Frame,
    profile: StoredValue<ProfileName>,
    /// The conversation whose directory is shown in place of the profile's workspace.
    conversation: StoredValue<Option<ConversationId>>,
    /// Where the paths start from.
    directory: StoredValue<String>,
    /// The path of the file that the viewer shows.
    open: Signal<Option<String>>,
    /// Opens a file in the viewer, or closes the viewer.
    choose: Callback<Option<String>>,
    /// Fires when anything may have changed on disk.
    changed: Trigger,
    /// The profile's things that have a draft.
    drafts: Memo<Vec<Thing>>,
}

impl Files {
    /// The profile's name. It tracks `changed`, so a fetch that reads it runs again after each
    /// change.
    fn current_profile(self) -> ProfileName {
        self.changed.track();
        self.profile.get_value()
    }

    fn conversation(self) -> Option<ConversationId> {
        self.conversation.get_value()
    }

    /// What a folder holds, read again after each change.
    fn listing(self, path: String) -> Listing {
        ui::fetched(move || {
            api::list_folder(self.current_profile(), self.conversation(), path.clone())
        })
    }

    /// The address of a file at one of the profile's routes.
    fn href(self, route: &str, path: &str) -> String {
        let query = file_query(self.conversation().as_ref(), path);
        self.frame
            .profile_href(&self.profile.get_value(), &format!("{route}{query}"))
    }

    fn raw_href(self, path: &str) -> String {
        self.href("/files/raw", path)
    }
}

/// The query that names a file. It ends with the path.
fn file_query(conversation: Option<&ConversationId>, path: &str) -> String {
    match conversation {
        Some(id) => format!(
            "?conversation={}&path={}",
            escape(id.as_str()),
            escape(path)
        ),
        None => format!("?path={}", escape(path)),
    }
}

#[component]
pub fn FilesPage() -> impl IntoView {
    let frame = Frame::get();
    let profile = use_profile();
    let open = Signal::from(use_query_value("path"));
    let show = move |profile: ProfileName, ()| {
        let page = frame.profile_href(&profile, "/files");
        let choose = Callback::new(move |path: Option<String>| {
            let href = match path {
                Some(path) => format!("{page}?path={}", escape(&path)),
                None => page.clone(),
            };
            frame.go(href);
        });
        view! {
            <TopBar title=t!("Files") profile=profile.clone() />
            <FileBrowser profile open choose />
        }
        .into_any()
    };
    // Listing the workspace first makes the whole page fail if it cannot be read.
    let check = |profile| async {
        match api::list_folder(profile, None, String::new()).await {
            Err(failure) if !is_refusal(&failure) => Err(failure),
            _ => Ok(()),
        }
    };
    ui::loaded(move || profile.get(), check, show, ui::failed_page)
}

/// Whether the workspace is closed to this person as a whole, which only a change of the profile's
/// settings mends.
fn is_refusal(failure: &Failure) -> bool {
    matches!(failure.code, ErrorCode::Forbidden | ErrorCode::Conflict)
}

fn may_change_files(topic: Topic) -> bool {
    matches!(topic, Topic::Profile | Topic::Conversations | Topic::Files)
}

/// Says why no files are shown, with the way to the settings for those who may change them.
fn refused(files: Files, reason: String) -> AnyView {
    let settings = files.frame.settings_href(&files.profile.get_value());
    view! {
        <div class="failed" role="alert">
            {ui::empty(icons::LuFolderLock, t!("No files are shown here"), reason)}
            <a class="button needs-manage" href=settings>
                {t!("Open the settings")}
            </a>
        </div>
    }
    .into_any()
}

/// The tree and the viewer, side by side.
#[component]
pub fn FileBrowser(
    profile: ProfileName,
    /// The conversation whose directory is shown, wherever that moves.
    #[prop(optional)]
    conversation: Option<ConversationId>,
    open: Signal<Option<String>>,
    choose: Callback<Option<String>>,
    /// Fires when the files, or the directory, may have changed.
    #[prop(optional)]
    changed: Trigger,
) -> impl IntoView {
    let is_conversations = conversation.is_some();
    let files = Files {
        frame: Frame::get(),
        profile: StoredValue::new(profile.clone()),
        conversation: StoredValue::new(conversation),
        directory: StoredValue::default(),
        open: Memo::new(move |_| open.get()).into(),
        choose,
        changed,
        drafts: editor::drafts(profile.clone()),
    };
    socket::on_change(
        move |changed, topic| *changed == profile && may_change_files(topic),
        move || async move { files.changed.notify() },
    );
    let root = files.listing(String::new());
    let refusal = Memo::new(move |_| {
        let failure = root.get()?.err().filter(is_refusal)?;
        Some(failure.message.clone())
    });
    let directory = Memo::new(move |last: Option<&Option<String>>| match root.get() {
        _ if !is_conversations => Some(files.workspace()),
        Some(Ok(folder)) => Some(folder.root),
        _ => last.cloned().flatten(),
    });
    // A file of the directory that was left is closed. Its draft is kept.
    Effect::new(move |before: Option<Option<String>>| {
        let now = directory.get();
        if is_conversations
            && before.flatten().is_some()
            && let Some(now) = &now
            && let Some(path) = open.get_untracked()
            && paths::within(&path, now).is_none()
        {
            choose.run(None);
        }
        now
    });
    let content = move || match (refusal.get(), directory.get()) {
        (Some(reason), _) => refused(files, reason),
        (None, Some(directory)) => ui::anew(move || halves(files, directory.clone(), root)),
        (None, None) => ui::when_loaded(root, |_| ().into_any()),
    };
    view! { <div class="file-browser">{content}</div> }
}

fn halves(outer: Files, directory: String, root: Listing) -> AnyView {
    let files = outer.at(directory);
    let open = files.open;
    let viewer = move || match open.get() {
        Some(path) => ui::anew(move || {
            let files = if files.is_only_in_workspace(&path) {
                outer.in_workspace()
            } else {
                files
            };
            view! { <Viewer files path=path.clone() /> }.into_any()
        }),
        None => ui::empty(
            icons::LuFile,
            t!("No file is open"),
            t!("Choose one to read it, edit it or see how it has changed."),
        ),
    };
    view! {
        <div class="halves" class:has-file=move || open.with(Option::is_some)>
            <Tree files root />
            <div class="viewer">{viewer}</div>
        </div>
    }
    .into_any()
}
