//! One file: its preview, its changes and its editor.

use leptos::{ev::SubmitEvent, prelude::*, task::spawn_local};
use stoa_model::{FileAction, FileContent, WorkspaceFile};

use super::{Files, api};
use crate::ui::{self, diff, icons};

/// The text as it has been edited, and the version that the editing began from.
type Edited = RwSignal<Option<(String, String)>>;

#[component]
pub fn Viewer(files: Files, path: String) -> impl IntoView {
    let (asked, edited): (_, Edited) = (StoredValue::new(path), RwSignal::new(None));
    let fetched = ui::fetched(move || api::read_file(files.current_profile(), asked.get_value()));
    let file = Memo::new(move |_| fetched.get().and_then(Result::ok));
    let path = move || {
        file.with(|file| {
            file.as_ref()
                .map_or_else(|| asked.get_value(), |file| file.path.clone())
        })
    };
    let editable = move || match file.get()?.content {
        FileContent::Text { text, version, .. } => Some((text, version)),
        _ => None,
    };
    let preview = move || {
        ui::when_loaded(fetched, move |file| {
            ui::anew(move || preview(files, file.clone()))
        })
    };
    view! {
        <header>
            <span class="back">
                {ui::icon_button(
                    icons::LuArrowLeft,
                    "Back to the tree",
                    move || files.choose.run(None),
                )}
            </span>
            <h2 class="cut">{path}</h2>
            <span class="aside">
                {move || file.with(|file| file.as_ref().map(|file| ui::size(file.bytes)))}
            </span>
            <Show when=move || file.with(Option::is_some) && edited.with(Option::is_none)>
                <Show when=move || {
                    editable().is_some()
                }>
                    {ui::needs(
                        ui::Access::Chat,
                        ui::icon_button(
                            icons::LuPencil,
                            "Edit the file",
                            move || edited.set(untrack(editable)),
                        ),
                    )}
                </Show>
                <a
                    class="icon-button"
                    aria-label="Download"
                    title="Download"
                    href=move || files.raw_href(&path())
                    download=move || ui::file_name(&path()).to_owned()
                >
                    {ui::icon(icons::LuDownload)}
                </a>
                {ui::needs(
                    ui::Access::Chat,
                    ui::icon_button(
                        icons::LuTextCursorInput,
                        "Rename the file",
                        move || files.rename(untrack(path)),
                    ),
                )}
                {ui::needs(
                    ui::Access::Chat,
                    ui::icon_button(
                        icons::LuTrash2,
                        "Delete the file",
                        move || files.delete(untrack(path)),
                    ),
                )}
            </Show>
        </header>
        <Show when=move || edited.with(Option::is_some) fallback=preview>
            <Editor files path=untrack(path) edited on_disk=Signal::derive(editable) />
        </Show>
    }
}

fn preview(
    files: Files,
    WorkspaceFile {
        path,
        content,
        changes,
        bytes,
    }: WorkspaceFile,
) -> AnyView {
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
    edited: Edited,
    on_disk: Signal<Option<(String, String)>>,
) -> impl IntoView {
    let failure = RwSignal::new(None);
    let overtaken = move || {
        on_disk.get().filter(|(_, now)| {
            edited.with(|edited| edited.as_ref().is_some_and(|(_, began)| began != now))
        })
    };
    let save = move |event: SubmitEvent| {
        event.prevent_default();
        // Once the other version has been shown, a save is the user's choice between the two.
        let (Some((text, began)), shown) = (edited.get_untracked(), untrack(overtaken)) else {
            return;
        };
        let saved = files.change(
            path.clone(),
            FileAction::Save {
                text,
                version: shown.map_or(began, |(_, now)| now),
            },
        );
        spawn_local(async move {
            failure.set(
                saved
                    .await
                    .map(|()| edited.set(None))
                    .err()
                    .map(|error| error.message.clone()),
            );
            files.changed.notify();
        });
    };
    let on_input = move |event| {
        edited.update(|edited| {
            edited
                .iter_mut()
                .for_each(|(text, _)| *text = event_target_value(&event))
        })
    };
    let conflict =
        move || {
            overtaken().map(|(theirs, _)| view! {
                <p class="warning">"The file has changed on disk since you began. It now holds:"</p>
                <pre class="result" tabindex="0">
                    {theirs}
                </pre>
            })
        };
    view! {
        <form class="form" on:submit=save>
            {ui::source_editor(
                "File text",
                Signal::derive(move || edited.get().unwrap_or_default().0),
                on_input,
            )}
            {ui::problem(failure)}
            {conflict}
            <div class="buttons">
                <button class="button primary">
                    {move || if overtaken().is_some() { "Save mine over it" } else { "Save" }}
                </button>
                {ui::button("button", "Cancel", move || edited.set(None))}
            </div>
        </form>
    }
}
