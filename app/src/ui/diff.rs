//! A diff with word-level marks, in which nothing invisible stays so.

use leptos::prelude::*;
use stoa_model::{ChangeStatus, ChangedFile, DiffLine, DiffSpan, FileDiff, LineChange, LineCounts};

use crate::i18n::t;

/// Whether a change has been made, or is only previewed.
#[derive(Clone, Copy)]
pub enum Tense {
    Past,
    Future,
}

/// A changed file's path, with what becomes of it and its counts of lines.
pub fn heading(file: &ChangedFile, tense: Tense) -> AnyView {
    let name = super::file_name(&file.path).to_owned();
    let folder = file.path.strip_suffix(&name).unwrap_or_default().to_owned();
    let status = match (file.status, tense) {
        (ChangeStatus::Modified, _) => "",
        (ChangeStatus::Added, Tense::Past) => t!("New" as file),
        (ChangeStatus::Added, Tense::Future) => t!("Comes back"),
        (ChangeStatus::Deleted, Tense::Past) => t!("Deleted" as file),
        (ChangeStatus::Deleted, Tense::Future) => t!("Is removed"),
    };
    let lines = LineCounts {
        added: file.added,
        removed: file.removed,
    };
    view! {
        <span class="file-path" dir="ltr" title=file.path.clone()>
            {(!folder.is_empty()).then(|| view! { <span class="muted">{folder}</span> })}
            <span>{name}</span>
        </span>
        <span class="file-status">{status}</span>
        {counts(lines)}
    }
    .into_any()
}

/// The lines added and removed. A count of zero is left out.
pub fn counts(LineCounts { added, removed }: LineCounts) -> AnyView {
    view! {
        <span class="counts">
            <span class="good">{(added > 0).then(|| format!("+{added}"))}</span>
            <span class="bad">{(removed > 0).then(|| format!(" −{removed}"))}</span>
        </span>
    }
    .into_any()
}

/// The diffs of several files, for a dialog.
pub fn files(diffs: Vec<FileDiff>) -> ViewFn {
    ViewFn::from(move || diffs.iter().cloned().map(file).collect_view())
}

/// Shows one file's diff, with a switch to its preview if it has one.
pub fn file(diff: FileDiff) -> AnyView {
    let FileDiff {
        path,
        created,
        deleted,
        lines: changed,
        preview,
    } = diff;
    let previewing = RwSignal::new(false);
    let note = if created {
        t!("new" as file)
    } else if deleted {
        t!("deleted" as file)
    } else {
        t!("changed" as file)
    };
    let toggle = preview.is_some().then(|| {
        let flip = move |_| previewing.update(|on| *on = !*on);
        view! {
            <button type="button" on:click=flip>
                {move || if previewing.get() { t!("Show the diff") } else { t!("Preview") }}
            </button>
        }
    });
    view! {
        <figure class="code">
            <figcaption>
                <span>{format!("{path} · {note}")}</span>
                {toggle}
            </figcaption>
            <div hidden=move || previewing.get()>{lines(changed)}</div>
            {preview
                .map(|html| {
                    view! {
                        <div hidden=move || {
                            !previewing.get()
                        }>{super::prose("prose preview", html)}</div>
                    }
                })}
        </figure>
    }
    .into_any()
}

pub fn lines(lines: Vec<DiffLine>) -> AnyView {
    view! {
        <div class="diff" tabindex="0">
            {lines.into_iter().map(line).collect_view()}
        </div>
    }
    .into_any()
}

fn line(DiffLine { change, spans }: DiffLine) -> AnyView {
    let spans = spans.into_iter().map(span).collect_view();
    match change {
        LineChange::Added => view! { <ins>{spans}</ins> }.into_any(),
        LineChange::Removed => view! { <del>{spans}</del> }.into_any(),
        LineChange::Same => view! { <div>{spans}</div> }.into_any(),
        LineChange::Gap => view! { <div class="gap">{t!("Unchanged lines")}</div> }.into_any(),
    }
}

fn span(span: DiffSpan) -> AnyView {
    match span {
        DiffSpan::Plain(text) => view! { <span>{text}</span> }.into_any(),
        DiffSpan::Changed(text) => view! { <mark>{text}</mark> }.into_any(),
        DiffSpan::Hidden(code) => {
            view! { <abbr title=t!("An invisible or direction-changing character")>{code}</abbr> }
                .into_any()
        }
    }
}
