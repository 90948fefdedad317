//! A diff with word-level marks, in which nothing invisible stays so.

use leptos::prelude::*;
use stoa_model::{DiffLine, DiffSpan, FileDiff, LineChange};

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
        "new"
    } else if deleted {
        "deleted"
    } else {
        "changed"
    };
    let toggle = preview.is_some().then(|| {
        let flip = move |_| previewing.update(|on| *on = !*on);
        view! {
            <button type="button" on:click=flip>
                {move || if previewing.get() { "Show the diff" } else { "Preview" }}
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
        LineChange::Gap => view! { <div class="gap">"Unchanged lines"</div> }.into_any(),
    }
}

fn span(span: DiffSpan) -> AnyView {
    match span {
        DiffSpan::Plain(text) => view! { <span>{text}</span> }.into_any(),
        DiffSpan::Changed(text) => view! { <mark>{text}</mark> }.into_any(),
        DiffSpan::Hidden(code) => {
            view! { <abbr title="An invisible or direction-changing character">{code}</abbr> }
                .into_any()
        }
    }
}
