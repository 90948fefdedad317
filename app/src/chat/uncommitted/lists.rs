//! The staged and the unstaged files, each with its diff and its buttons.

use leptos::prelude::*;
use stoa_model::{ChangeStatus, Uncommitted, UncommittedFile};

use super::{Git, api};
use crate::{
    i18n::{self, t},
    review,
    ui::{self, Access, Dialog, icons},
};

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Staged,
    Unstaged,
}

impl Side {
    fn files(self, all: &Uncommitted) -> &[UncommittedFile] {
        match self {
            Self::Staged => &all.staged,
            Self::Unstaged => &all.unstaged,
        }
    }
}

/// One side's files. It is hidden while there are none.
pub fn section(git: Git, side: Side) -> AnyView {
    let (title, move_all_label) = match side {
        Side::Staged => (t!("Staged"), t!("Unstage all")),
        Side::Unstaged => (t!("Not staged"), t!("Stage all")),
    };
    let count = Memo::new(move |_| git.read(|all| side.files(all).len()));
    let files = ui::keyed(
        move || git.read(|all| side.files(all).to_vec()),
        |listed| listed.file.path.clone(),
        move |listed| file(git, side, listed),
    );
    // Only a list that is cut short is as long as its limit.
    let is_cut = move || git.read(|all| all.left_out > 0) && count.get() == Uncommitted::MAX_LISTED;
    let move_all = move || move_over(git, side, None);
    view! {
        <section aria-label=title hidden=move || count.get() == 0>
            <header>
                <h3>{title}</h3>
                <span class="muted">
                    {move || i18n::number(count.get())} {move || is_cut().then_some("+")}
                </span>
                <span class="spacer"></span>
                {ui::button("button quiet needs-chat", move_all_label, move_all)}
            </header>
            {files}
        </section>
    }
    .into_any()
}

fn file(git: Git, side: Side, listed: Memo<UncommittedFile>) -> AnyView {
    let thread = git.thread;
    let show = move |listed: UncommittedFile| {
        let path = listed.file.path.clone();
        let load = move || {
            let is_staged = side == Side::Staged;
            api::read_uncommitted_patch(thread.profile(), thread.id(), path.clone(), is_staged)
        };
        review::file(listed.file.clone(), load, actions(git, side, listed))
    };
    (move || {
        let listed = listed.get();
        ui::anew(move || show(listed.clone()))
    })
    .into_any()
}

fn actions(git: Git, side: Side, listed: UncommittedFile) -> AnyView {
    let path = listed.file.path.clone();
    let (glyph, label) = match side {
        Side::Staged => (icons::LuMinus, t!("Unstage {path}", path)),
        Side::Unstaged => (icons::LuPlus, t!("Stage {path}", path)),
    };
    let discard_label = t!("Discard {path}", path);
    let move_button = ui::icon_button(glyph, label, move || {
        move_over(git, side, Some(vec![path.clone()]))
    });
    let conflict = listed
        .conflicted
        .then(|| view! { <span class="unmerged">{t!("Conflict")}</span> });
    let can_discard = side == Side::Unstaged && !listed.conflicted;
    let discard = move || ask_to_discard(git, listed.clone());
    let discard_button =
        can_discard.then(|| ui::icon_button(icons::LuUndo2, discard_label, discard));
    (
        conflict,
        ui::needs(Access::Chat, (discard_button, move_button)),
    )
        .into_any()
}

/// Moves these files to the other side, or with no `paths` all of them.
fn move_over(git: Git, from: Side, paths: Option<Vec<String>>) {
    let thread = git.thread;
    let profile = thread.profile();
    let id = thread.id();
    thread.frame.act(git.after(async move {
        match from {
            Side::Staged => api::unstage_files(profile, id, paths).await,
            Side::Unstaged => api::stage_files(profile, id, paths).await,
        }
    }));
}

fn ask_to_discard(git: Git, listed: UncommittedFile) {
    let UncommittedFile { file, version, .. } = listed;
    let thread = git.thread;
    let title = t!("Discard the changes to {path}?", path = file.path);
    let consequence = match file.status {
        ChangeStatus::Added => t!("Git has no copy of this new file, so it is deleted for good."),
        ChangeStatus::Modified => t!("What is not staged is lost for good."),
        ChangeStatus::Deleted => t!("The file is put back as git has it."),
    };
    let discard = move |_| {
        let path = file.path.clone();
        git.after(api::discard_file(
            thread.profile(),
            thread.id(),
            path,
            version.clone(),
        ))
    };
    Dialog::new(title, t!("Discard"), discard)
        .text(consequence)
        .destroys()
        .open(thread.frame);
}
