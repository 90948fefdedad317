//! One file: its preview, its changes and its editor.

use icondata_core::Icon;
use leptos::prelude::*;
use stoa_model::WorkspaceFile;

use super::{
    Files, api,
    content::{Reading, content, has_two_forms},
    editing::{OpenFile, tells_of_disk},
};
use crate::{
    api::Answer,
    editor::Editor,
    i18n::t,
    ui::{self, icons},
};

type Fetched = RwSignal<Option<Answer<WorkspaceFile>>>;

#[component]
pub fn Viewer(files: Files, path: String) -> impl IntoView {
    let asked = StoredValue::new(path);
    let fetched = ui::fetched(move || {
        let base = files.frame.href("");
        api::read_file(
            files.current_profile(),
            files.conversation(),
            asked.get_value(),
            base,
        )
    });
    // The editor can tell what has become of a draft only once the disk has been read.
    let was_read = Memo::new(move |was_read: Option<&bool>| {
        let is_read = fetched.with(|answer| answer.as_ref().is_some_and(tells_of_disk));
        is_read || was_read == Some(&true)
    });
    let waiting = move || {
        view! {
            <header>{title(files, asked.get_value())}</header>
            {ui::when_loaded(fetched, |_| ().into_any())}
        }
    };
    // A reply may name the file by its absolute path.
    let path = move || match fetched.get_untracked() {
        Some(Ok(file)) => file.path,
        _ => asked.get_value(),
    };
    view! {
        <ui::Show when=move || was_read.get() fallback=waiting>
            <Opened files path=path() fetched />
        </ui::Show>
    }
}

fn title(files: Files, path: String) -> AnyView {
    let close = move || files.choose.run(None);
    view! {
        <span class="back">
            {ui::icon_button(icons::LuArrowLeft, t!("Back to the list"), close)}
        </span>
        <h2 class="cut" dir="ltr">
            {path}
        </h2>
    }
    .into_any()
}

#[component]
fn Opened(files: Files, path: String, fetched: Fetched) -> impl IntoView {
    let open = OpenFile::new(files, path.clone(), fetched);
    let edit = open.edit;
    let path = StoredValue::new(path);
    let bytes = Memo::new(move |_| Some(fetched.get()?.ok()?.bytes));
    let reading = Reading::default();
    let has_switch =
        move || fetched.with(|answer| matches!(answer, Some(Ok(file)) if has_two_forms(file)));
    let preview = move || {
        ui::when_loaded(fetched, move |file| {
            ui::anew(move || content(files, file.clone(), reading))
        })
    };
    let begin = move || edit.is_open.set(true);
    let rename = move || files.rename(path.get_value());
    let delete = move || files.delete(path.get_value());
    let save = Callback::new(move |text| open.save(text));
    view! {
        <header>
            {title(files, path.get_value())}
            <span class="aside">{move || bytes.get().map(ui::size)}</span>
            <ui::Show when=move || bytes.get().is_some() && !edit.is_open.get()>
                <div class="file-actions">
                    <ui::Show when=has_switch>{form_switch(reading)}</ui::Show>
                    <ui::Show when=move || {
                        open.is_text()
                    }>{write_button(icons::LuPencil, t!("Edit the file"), begin)}</ui::Show>
                    <a
                        class="icon-button"
                        aria-label=t!("Download")
                        title=t!("Download")
                        href=files.raw_href(&path.get_value())
                        download=ui::file_name(&path.get_value()).to_owned()
                    >
                        {ui::icon(icons::LuDownload)}
                    </a>
                    {write_button(icons::LuTextCursorInput, t!("Rename the file"), rename)}
                    {write_button(icons::LuTrash2, t!("Delete the file"), delete)}
                </div>
            </ui::Show>
        </header>
        <ui::Show when=move || edit.is_open.get() fallback=preview>
            <Editor edit label=t!("File text") save />
        </ui::Show>
    }
}

/// A button that is shown only to those who may change the workspace.
fn write_button(glyph: Icon, label: &'static str, action: impl Fn() + 'static) -> AnyView {
    ui::needs(ui::Access::Chat, ui::icon_button(glyph, label, action))
}

/// The switch between a file's rendered form and its text.
fn form_switch(reading: Reading) -> AnyView {
    let choice = |label: &'static str, as_source: bool| {
        view! {
            <button
                aria-pressed=move || (reading.as_source.get() == as_source).to_string()
                on:click=move |_| reading.as_source.set(as_source)
            >
                {label}
            </button>
        }
    };
    view! {
        <div class="segments">
            {choice(t!("Preview" as noun), false)} {choice(t!("Source" as noun), true)}
        </div>
    }
    .into_any()
}
