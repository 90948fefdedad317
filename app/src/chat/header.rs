//! A conversation's title, and the menu of what can be done to it.

use icondata_core::Icon;
use leptos::prelude::*;

use super::{Thread, api, marks::Marks, panel::Tab};
use crate::{
    browser,
    frame::escape,
    i18n::{self, Text, msg, t},
    shortcuts,
    ui::{self, Dialog, TopBar, icons},
};

/// The buttons that open the side panel. On a phone they are in the menu.
const PANELS: [(Icon, Text, Tab); 6] = [
    (icons::LuFileDiff, msg!("Changes"), Tab::Changes),
    (icons::LuSquareTerminal, msg!("Terminal"), Tab::Terminal),
    (icons::LuTextSearch, msg!("Outline and find"), Tab::Outline),
    (icons::LuPackage, msg!("Artefacts"), Tab::Artefacts),
    (icons::LuFolderOpen, msg!("Workspace files"), Tab::Files),
    (
        icons::LuPanelRight,
        msg!("Status, context and tasks"),
        Tab::Details,
    ),
];

/// Opens the panel at a tab, or closes it if it is there.
fn toggle(thread: Thread, tab: Tab) {
    let is_open = thread.panel.get_untracked() == Some(tab);
    if tab == Tab::Artefacts {
        thread.file.set(None);
    }
    thread.panel.set((!is_open).then_some(tab));
}

/// Hides a tab's button from those who may not use the tab.
fn guarded(tab: Tab, button: AnyView) -> AnyView {
    match tab {
        Tab::Terminal | Tab::Share => ui::needs(ui::Access::Manage, button),
        _ => button,
    }
}

#[component]
pub fn Header(thread: Thread) -> impl IntoView {
    Effect::new(move || {
        let listener = window_event_listener(leptos::ev::keydown, move |event| {
            if shortcuts::chord(&event).is_some_and(|chord| chord.key == "f" && chord.shift) {
                event.prevent_default();
                toggle(thread, Tab::Outline);
            }
        });
        on_cleanup(move || listener.remove());
    });
    let marks = Marks::of(thread);
    let button = move |(glyph, label, tab)| {
        guarded(
            tab,
            ui::icon_button(glyph, i18n::text(label), move || toggle(thread, tab)),
        )
    };
    view! {
        <TopBar title=thread.title profile=thread.profile()>
            {marks.archived_chip()}
            <div class="wide-only">{PANELS.map(button)}</div>
            {menu(thread, marks)}
        </TopBar>
    }
}

fn menu(thread: Thread, marks: Marks) -> impl IntoView {
    let frame = thread.frame;
    let to_telegram = frame.href(&format!(
        "/settings/telegram?profile={}&conversation={}",
        thread.profile(),
        escape(thread.id().as_str())
    ));
    let panel = |(glyph, label, tab)| {
        guarded(
            tab,
            ui::menu_item(glyph, i18n::text(label), move || toggle(thread, tab)),
        )
    };
    let export = move |label, format| ui::download_item(label, export_href(thread, format));
    view! {
        <details class="menu">
            <summary
                class="icon-button"
                role="button"
                aria-label=t!("More actions")
                title=t!("More actions")
            >
                {ui::icon(icons::LuEllipsis)}
            </summary>
            <div class="popup right">
                <div class="narrow-only">{PANELS.map(panel)} <hr /></div>
                <div class="needs-chat">
                    {ui::menu_item(icons::LuPencil, t!("Rename"), move || rename(thread))}
                    {ui::menu_item(
                        icons::LuGitBranch,
                        t!("Branch" as verb),
                        move || thread.branch(None),
                    )}
                    {ui::menu_item(icons::LuUndo2, t!("Undo the last turn"), move || undo(thread))}
                    {ui::menu_item(
                        icons::LuFoldVertical,
                        t!("Compress now"),
                        move || compress(thread),
                    )}
                    {ui::menu_item(
                        icons::LuBot,
                        t!("Start a background task"),
                        move || start_task(thread),
                    )}
                    {ui::menu_item(icons::LuTarget, t!("Goal"), move || toggle(thread, Tab::Goal))}
                    {ui::menu_item(
                        icons::LuForward,
                        t!("Send to another profile"),
                        move || toggle(thread, Tab::HandOff),
                    )} <hr /> {marks.menu_items()} <a class="item needs-own" href=to_telegram>
                        {ui::icon(icons::LuRadioTower)}
                        {t!("Continue in Telegram")}
                    </a> <hr />
                </div>
                {panel((icons::LuLink, msg!("Share a link"), Tab::Share))}
                {ui::menu_item(
                    icons::LuCopy,
                    t!("Copy as Markdown"),
                    move || copy_as_markdown(thread),
                )}
                {export(t!("Export as Markdown"), "md")}
                {export(t!("Export as JSON"), "json")}
                {export(t!("Export as HTML"), "html")}
                <div class="needs-chat">
                    <hr />
                    {ui::menu_item(icons::LuTrash2, t!("Delete"), move || delete(thread))}
                </div>
            </div>
        </details>
    }
}

fn export_href(thread: Thread, format: &str) -> String {
    let chat = thread.frame.chat_href(&thread.profile(), &thread.id());
    format!("{chat}/export?format={format}")
}

fn copy_as_markdown(thread: Thread) {
    let frame = thread.frame;
    let href = export_href(thread, "md");
    frame.act(async move {
        frame.copy(browser::get_text(&href).await?);
        Ok(())
    });
}

fn rename(thread: Thread) {
    let save = move |title| async move {
        api::rename(thread.profile(), thread.id(), title)
            .await
            .map(drop)
    };
    Dialog::new(t!("Rename"), t!("Rename"), save)
        .field(t!("Title"), thread.title.get_untracked())
        .open(thread.frame);
}

fn undo(thread: Thread) {
    let undo = move |_| {
        thread.draft.undo_last_turn();
        async { Ok(()) }
    };
    Dialog::new(t!("Undo the last turn?"), t!("Undo"), undo)
        .text(
            t!("The reply goes, and your message returns to the composer. \
             What its tools did stays done. To take that back too, use “Rewind to here” on your message."),
        )
        .open(thread.frame);
}

pub fn compress(thread: Thread) {
    let frame = thread.frame;
    // It can take minutes, so the dialog does not wait for it.
    let start = move |focus| async move {
        let compressed = api::compress(thread.profile(), thread.id(), Some(focus));
        frame.act(async move { compressed.await.map(|report| frame.tell(report)) });
        Ok(())
    };
    Dialog::new(t!("Compress now"), t!("Compress"), start)
        .text(t!(
            "The agent goes on from a summary. You can still read and search the whole history."
        ))
        .field(t!("What the summary should focus on (optional)"), "")
        .open(frame);
}

pub fn start_task(thread: Thread) {
    let start = move |text| async move {
        api::start_task(thread.profile(), thread.id(), text)
            .await
            .map(drop)
    };
    Dialog::new(t!("Start a background task"), t!("Start" as verb), start)
        .text(t!(
            "It runs beside this conversation, and its result appears here."
        ))
        .field(t!("What to do"), "")
        .open(thread.frame);
}

fn delete(thread: Thread) {
    let delete = move |_| api::delete_conversation(thread.profile(), thread.id());
    let text = t!(
        "“{title}” and its tasks are deleted from Hermes for good. Its branches stay.",
        title = thread.title.get_untracked()
    );
    Dialog::new(t!("Delete this conversation?"), t!("Delete"), delete)
        .text(text)
        .destroys()
        .open(thread.frame);
}
