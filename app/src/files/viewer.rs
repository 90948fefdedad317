//! One file: its preview, its changes and its editor.

use icondata_core::Icon;
use leptos::{ev::SubmitEvent, prelude::*, task::spawn_local};
use stoa_model::{FileAction, FileContent, WorkspaceFile};

use super::{Files, api};
use crate::ui::{self, diff, icons};

/// A file's text, with the version on disk that it is or that it began from.
#[derive(Clone, Default)]
struct VersionedText {
    text: String,
    version: String,
}

#[component]
pub fn Viewer(files: Files, path: String) -> impl IntoView {
    let asked = StoredValue::new(path);
    let edited = RwSignal::new(None::<VersionedText>);
    let fetched = ui::fetched(move || api::read_file(files.current_profile(), asked.get_value()));
    let file = Memo::new(move |_| fetched.get().and_then(Result::ok));
    let path = move || {
        file.with(|file| match file {
            Some(file) => file.path.clone(),
            None => asked.get_value(),
        })
    };
    let editable = move || match file.get()?.content {
        FileContent::Text { text, version, .. } => Some(VersionedText { text, version }),
        _ => None,
    };
    let preview = move || {
        ui::when_loaded(fetched, move |file| {
            ui::anew(move || preview(files, file.clone()))
        })
    };
    let close = move || files.choose.run(None);
    let edit = move || edited.set(untrack(editable));
    let rename = move || files.rename(untrack(path));
    let delete = move || files.delete(untrack(path));
    view! {
        <header>
            <span class="back">
                {ui::icon_button(icons::LuArrowLeft, "Back to the tree", close)}
            </span>
            <h2 class="cut">{path}</h2>
            <span class="aside">
                {move || file.with(|file| file.as_ref().map(|file| ui::size(file.bytes)))}
            </span>
            <Show when=move || file.with(Option::is_some) && edited.with(Option::is_none)>
                <Show when=move || {
                    editable().is_some()
                }>{write_button(icons::LuPencil, "Edit the file", edit)}</Show>
                <a
                    class="icon-button"
                    aria-label="Download"
                    title="Download"
                    href=move || files.raw_href(&path())
                    download=move || ui::file_name(&path()).to_owned()
                >
                    {ui::icon(icons::LuDownload)}
                </a>
                {write_button(icons::LuTextCursorInput, "Rename the file", rename)}
                {write_button(icons::LuTrash2, "Delete the file", delete)}
            </Show>
        </header>
        <Show when=move || edited.with(Option::is_some) fallback=preview>
            <Editor files path=untrack(path) edited on_disk=Signal::derive(editable) />
        </Show>
    }
}

/// A button that is shown only to those who may change the workspace.
fn write_button(glyph: Icon, label: &'static str, action: impl Fn() + 'static) -> AnyView {
    ui::needs(ui::Access::Chat, ui::icon_button(glyph, label, action))
}

fn preview(files: Files, file: WorkspaceFile) -> AnyView {
    let WorkspaceFile {
        path,
        content,
        changes,
        bytes,
    } = file;
    let shown = match content {
        FileContent::Text {
            html: Some(html), ..
        } => view! { <div class="prose" inner_html=html></div> }.into_any(),
        FileContent::Text { text, .. } if text.is_empty() => {
            view! { <p class="muted">"This file is empty."</p> }.into_any()
        }
        FileContent::Text { text, .. } => view! { <pre tabindex="0">{text}</pre> }.into_any(),
        FileContent::Image => view! { <img src=files.raw_href(&path) alt=path /> }.into_any(),
        FileContent::Pdf => {
            view! { <iframe src=files.raw_href(&path) title=path></iframe> }.into_any()
        }
        FileContent::Folder => {
            ui::empty(icons::LuFolder, "This is a folder", "Open it in the tree.")
        }
        FileContent::Other if bytes == 0 => {
            view! { <p class="muted">"This file has been deleted."</p> }.into_any()
        }
        FileContent::Other => ui::empty(
            icons::LuFile,
            "No preview",
            "It is not UTF-8 text, or is over 2 MB. Download it.",
        ),
    };
    let changes = (!changes.is_empty()).then(|| {
        view! {
            <details class="line" open>
                <summary>
                    {ui::icon(icons::LuFileDiff)}
                    <span class="verb">"Changes since the last commit"</span>
                </summary>
                <figure class="code">{diff::lines(changes)}</figure>
            </details>
        }
    });
    view! {
        {changes}
        {shown}
    }
    .into_any()
}

#[component]
fn Editor(
    files: Files,
    path: String,
    edited: RwSignal<Option<VersionedText>>,
    on_disk: Signal<Option<VersionedText>>,
) -> impl IntoView {
    let failure = RwSignal::new(None);
    // What is on disk, if it has changed since the editing began.
    let conflict = move || {
        let on_disk = on_disk.get()?;
        let base_version = edited.with(|edited| Some(edited.as_ref()?.version.clone()))?;
        if on_disk.version == base_version {
            return None;
        }
        Some(on_disk)
    };
    let save = move |event: SubmitEvent| {
        event.prevent_default();
        let Some(VersionedText { text, mut version }) = edited.get_untracked() else {
            return;
        };
        // Once the other version has been shown, a save is the user's choice between the two.
        if let Some(theirs) = untrack(conflict) {
            version = theirs.version;
        }
        let saved = files.change(path.clone(), FileAction::Save { text, version });
        spawn_local(async move {
            match saved.await {
                Ok(()) => {
                    edited.set(None);
                    failure.set(None);
                }
                Err(error) => failure.set(Some(error.message.clone())),
            }
            files.changed.notify();
        });
    };
    let on_input = move |event| {
        edited.update(|edited| {
            if let Some(edited) = edited {
                edited.text = event_target_value(&event);
            }
        });
    };
    let text = Signal::derive(move || edited.get().unwrap_or_default().text);
    view! {
        <form class="form" on:submit=save>
            {ui::source_editor("File text", text, on_input)}
            {ui::problem(failure)}
            {move || conflict().map(conflict_warning)}
            <div class="buttons">
                <button class="button primary">
                    {move || if conflict().is_some() { "Save mine over it" } else { "Save" }}
                </button>
                {ui::button("button", "Cancel", move || edited.set(None))}
            </div>
        </form>
    }
}

fn conflict_warning(theirs: VersionedText) -> impl IntoView {
    view! {
        <p class="warning">"The file has changed on disk since you began. It now holds:"</p>
        <pre class="result" tabindex="0">
            {theirs.text}
        </pre>
    }
}
