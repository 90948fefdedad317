//! What a file holds, in the form that suits its kind.

use leptos::prelude::*;
use stoa_model::{DiffLine, FileContent, FileView, PreviewSource, WorkspaceFile};

use super::{
    Files, PageFrame,
    table::{Rows, TableView},
};
use crate::{
    browser,
    i18n::t,
    ui::{self, diff, icons},
};

/// How the reader has set the viewer. It outlasts a change of the file.
#[derive(Clone, Copy, Default)]
pub struct Reading {
    pub as_source: RwSignal<bool>,
    rows: RwSignal<Rows>,
}

/// Whether a file is text that is also shown in another form.
pub fn has_two_forms(file: &WorkspaceFile) -> bool {
    match &file.content {
        FileContent::Text { html, .. } => html.is_some() || file.view.is_some(),
        _ => false,
    }
}

pub fn content(files: Files, file: WorkspaceFile, reading: Reading) -> AnyView {
    let changes = changes(file.changes.clone(), file.view.is_none());
    let shown = move || {
        let as_source = has_two_forms(&file) && reading.as_source.get();
        let file = file.clone();
        ui::anew(move || match file.view {
            _ if as_source => source(&file),
            Some(view) => in_view(files, &file, view, reading),
            None => as_it_is(files, &file),
        })
    };
    (changes, shown).into_any()
}

fn changes(lines: Vec<DiffLine>, open: bool) -> Option<AnyView> {
    if lines.is_empty() {
        return None;
    }
    let folded = view! {
        <details class="line" open=open>
            <summary>
                {ui::icon(icons::LuFileDiff)}
                <span class="verb">{t!("Changes since the last commit")}</span>
            </summary>
            <figure class="code">{diff::lines(lines)}</figure>
        </details>
    };
    Some(folded.into_any())
}

/// A browser shows what it already has for an address, so each content of a file gets its own.
fn stamped(href: String, file: &WorkspaceFile) -> String {
    format!("{href}&stamp={}", file.stamp.as_deref().unwrap_or_default())
}

fn in_view(files: Files, file: &WorkspaceFile, view: FileView, reading: Reading) -> AnyView {
    let path = file.path.clone();
    match view {
        FileView::Page => in_frame(files, file),
        FileView::Table => view! { <TableView files path rows=reading.rows /> }.into_any(),
        FileView::Audio | FileView::Video => player(files, file),
    }
}

fn player(files: Files, file: &WorkspaceFile) -> AnyView {
    let path = file.path.clone();
    let mut source = stamped(files.href("/media", &path), file);
    if files.conversation().is_none() {
        // Otherwise the server takes the conversation of the page that the player is on.
        source.push_str("&conversation=");
    }
    let problem = RwSignal::new(None);
    let fail = move |_| {
        problem.set(Some(
            t!("This browser cannot play it. Download it.").to_owned(),
        ))
    };
    let player = if file.view == Some(FileView::Audio) {
        view! { <audio controls src=source aria-label=path on:error=fail></audio> }.into_any()
    } else {
        view! { <video controls src=source aria-label=path on:error=fail></video> }.into_any()
    };
    (ui::problem(problem), player).into_any()
}

fn in_frame(files: Files, file: &WorkspaceFile) -> AnyView {
    let source = Signal::stored(PreviewSource::File(file.path.clone()));
    let is_pdf = file.content == FileContent::Pdf;
    let profile = files.profile.get_value();
    let conversation = files.conversation();
    view! { <PageFrame profile conversation source changed=files.changed is_pdf /> }.into_any()
}

fn as_it_is(files: Files, file: &WorkspaceFile) -> AnyView {
    match &file.content {
        FileContent::Text { text, .. } if text.is_empty() => {
            view! { <p class="muted">{t!("This file is empty.")}</p> }.into_any()
        }
        FileContent::Text {
            html: Some(html), ..
        } => document(files, html.clone()),
        FileContent::Text { .. } => source(file),
        FileContent::Image => view! {
            <button class="enlarges" title=t!("Enlarge")>
                <img src=stamped(files.raw_href(&file.path), file) alt=file.path.clone() />
            </button>
        }
        .into_any(),
        FileContent::Pdf => in_frame(files, file),
        FileContent::Folder => ui::empty(
            icons::LuFolder,
            t!("This is a folder"),
            t!("Open it in the tree."),
        ),
        FileContent::Other if file.bytes == 0 => {
            view! { <p class="muted">{t!("This file has been deleted.")}</p> }.into_any()
        }
        FileContent::Other => ui::empty(
            icons::LuFile,
            t!("No preview"),
            t!("It is not UTF-8 text, or is over 2 MB. Download it."),
        ),
    }
}

/// Rendered Markdown, whose links to other files open those.
fn document(files: Files, html: String) -> AnyView {
    let follow = move |event: &web_sys::Event| {
        if let Some(link) = browser::closest(event, "[data-path]") {
            files.choose.run(link.get_attribute("data-path"));
        }
        if let Some(heading) = linked_heading(event) {
            heading.scroll_into_view();
        }
    };
    view! {
        <div
            class="document"
            on:click=move |event| follow(&event)
            on:keydown=move |event| {
                if event.key() == "Enter" {
                    follow(&event)
                }
            }
        >
            {ui::prose("prose", html)}
        </div>
    }
    .into_any()
}

/// The heading that a clicked link names. Its letters and digits are compared, as sites differ in
/// what they make of the rest.
fn linked_heading(event: &web_sys::Event) -> Option<web_sys::Element> {
    let plain = |text: String| {
        text.to_lowercase()
            .replace(|c: char| !c.is_alphanumeric(), "")
    };
    let name = browser::closest(event, "[data-heading]")?.get_attribute("data-heading");
    let name = name.map(plain);
    let mut headings = browser::elements(".document :is(h1, h2, h3, h4, h5, h6)").into_iter();
    headings.find(|heading| heading.text_content().map(plain) == name)
}

/// A file's text beside its line numbers, which are left out of a copy.
fn source(file: &WorkspaceFile) -> AnyView {
    let FileContent::Text { text, .. } = &file.content else {
        return ().into_any();
    };
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let code = match file.highlighted.clone() {
        Some(html) => view! { <pre inner_html=html></pre> }.into_any(),
        None => view! { <pre>{text.clone()}</pre> }.into_any(),
    };
    view! {
        <div class="listing" dir="ltr" tabindex="0">
            <pre aria-hidden="true">{ui::line_numbers(text.lines().count())}</pre>
            {code}
        </div>
    }
    .into_any()
}
