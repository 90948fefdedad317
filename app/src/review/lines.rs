//! The lines of one file's diff, unified or side by side.

use leptos::{ev, html, prelude::*};
use stoa_model::{LineChange, Patch, PatchLine};

use super::{Viewer, comments};
use crate::{browser, i18n::t, ui};

/// One file's lines, and the comments on them.
#[derive(Clone, Copy)]
struct Lines {
    path: StoredValue<String>,
    lines: StoredValue<Vec<PatchLine>>,
    message: Option<RwSignal<String>>,
    /// The index of the line whose comment is being typed.
    editing: RwSignal<Option<usize>>,
    /// The indexes of the lines that have a comment.
    commented: Memo<Vec<usize>>,
}

pub fn show(viewer: Viewer, path: StoredValue<String>, patch: Patch) -> AnyView {
    let lines = StoredValue::new(patch.lines);
    let message = viewer.message;
    let commented = move |_: Option<&_>| match message {
        Some(message) => commented(&message.read(), &path.read_value(), &lines.read_value()),
        None => Vec::new(),
    };
    let this = Lines {
        path,
        lines,
        message,
        editing: RwSignal::new(None),
        commented: Memo::new(commented),
    };
    // A file that is all new, or all gone, has only one side.
    let has_old = lines.read_value().iter().any(|line| line.old.is_some());
    let has_new = lines.read_value().iter().any(|line| line.new.is_some());
    let is_split = move || viewer.is_side_by_side.get() && has_old && has_new;
    let rows = move || {
        let is_split = is_split();
        ui::anew(move || this.rows(is_split))
    };
    let note = |note: stoa_model::Sentence| view! { <p class="muted small">{note.text}</p> };
    view! {
        <div class="patch" dir="ltr" class:split=is_split on:keydown=move_between_lines>
            {rows}
        </div>
        {patch.notes.into_iter().map(note).collect_view()}
    }
    .into_any()
}

fn commented(message: &str, path: &str, lines: &[PatchLine]) -> Vec<usize> {
    if !comments::mentions(message, path) {
        return Vec::new();
    }
    let has_comment = |index: &usize| message.contains(&comments::heading(path, &lines[*index]));
    (0..lines.len()).filter(has_comment).collect()
}

/// The lines that stand beside each other: each run of removed lines with the added ones after it.
fn pairs(lines: &[PatchLine]) -> Vec<[Option<usize>; 2]> {
    let mut pairs: Vec<[Option<usize>; 2]> = Vec::new();
    // The first pair that has a removed line, and no added one yet.
    let mut waiting = 0;
    for (index, line) in lines.iter().enumerate() {
        match line.change {
            LineChange::Removed => {
                pairs.push([Some(index), None]);
                continue;
            }
            LineChange::Added if waiting < pairs.len() => {
                pairs[waiting][1] = Some(index);
                waiting += 1;
                continue;
            }
            LineChange::Added => pairs.push([None, Some(index)]),
            LineChange::Same | LineChange::Gap => pairs.push([Some(index), Some(index)]),
        }
        waiting = pairs.len();
    }
    pairs
}

/// A diff is one stop for the Tab key, and the arrow keys move within it.
fn move_between_lines(event: ev::KeyboardEvent) {
    let is_down = event.key() == "ArrowDown";
    let Some(from) = browser::closest(&event, "button.number") else {
        return;
    };
    if !is_down && event.key() != "ArrowUp" {
        return;
    }
    event.prevent_default();
    let mut buttons = browser::elements(".patch button.number");
    if !is_down {
        buttons.reverse();
    }
    let mut onward = buttons.iter().skip_while(|button| **button != from);
    if let Some(next) = onward.nth(1) {
        browser::focus(next);
    }
}

fn comment_label(line: &PatchLine) -> String {
    match line.new {
        Some(number) => t!("Comment on line {number}", number),
        None => {
            let number = line.old.unwrap_or_default();
            t!("Comment on old line {number}", number)
        }
    }
}

impl Lines {
    fn rows(self, is_split: bool) -> AnyView {
        let lines = self.lines.read_value();
        let mut rows = Vec::new();
        if is_split {
            for [old, new] in pairs(&lines) {
                rows.push(self.side_by_side(&lines, old, new));
            }
        } else {
            for (index, line) in lines.iter().enumerate() {
                rows.push(self.line(index, line, line.new.or(line.old)));
                rows.push(self.comment(index));
            }
        }
        rows.into_any()
    }

    fn side_by_side(self, lines: &[PatchLine], old: Option<usize>, new: Option<usize>) -> AnyView {
        let side = |index: Option<usize>, number: fn(&PatchLine) -> Option<usize>| match index {
            Some(index) => self.line(index, &lines[index], number(&lines[index])),
            None => view! { <div class="patch-line blank"></div> }.into_any(),
        };
        let mut cells = vec![side(old, |line| line.old)];
        if old.is_none_or(|old| lines[old].change != LineChange::Gap) {
            cells.push(side(new, |line| line.new));
        }
        cells.extend(old.filter(|_| old != new).map(|old| self.comment(old)));
        cells.extend(new.map(|new| self.comment(new)));
        cells.into_any()
    }

    fn line(self, index: usize, line: &PatchLine, number: Option<usize>) -> AnyView {
        let html = line.html.clone();
        let (class, code) = match line.change {
            LineChange::Added => (
                "patch-line added",
                view! { <ins inner_html=html></ins> }.into_any(),
            ),
            LineChange::Removed => (
                "patch-line removed",
                view! { <del inner_html=html></del> }.into_any(),
            ),
            LineChange::Same => (
                "patch-line",
                view! { <span inner_html=html></span> }.into_any(),
            ),
            LineChange::Gap => return self.gap(index),
        };
        let number = match self.message {
            Some(_) => view! {
                <button
                    type="button"
                    class="number"
                    tabindex=if index == 0 { "0" } else { "-1" }
                    title=t!("Comment on this line")
                    aria-label=comment_label(line)
                    on:click=move |_| self.editing.set(Some(index))
                >
                    {number}
                </button>
            }
            .into_any(),
            None => view! { <span class="number">{number}</span> }.into_any(),
        };
        view! { <div class=class>{number} {code}</div> }.into_any()
    }

    /// Stands for the unchanged lines between two groups.
    fn gap(self, index: usize) -> AnyView {
        let lines = self.lines.read_value();
        let number = |index: usize| lines.get(index)?.new;
        let skipped = number(index + 1).zip(number(index - 1));
        let skipped = skipped.map_or(0, |(next, last)| next - last - 1);
        let note = t!(
            "{count} unchanged line" | "{count} unchanged lines",
            count = skipped
        );
        view! { <div class="gap">{note}</div> }.into_any()
    }

    /// The comment under a line, or the field for one.
    fn comment(self, index: usize) -> AnyView {
        let Some(message) = self.message else {
            return ().into_any();
        };
        let is_editing = Memo::new(move |_| self.editing.get() == Some(index));
        let has_comment = Memo::new(move |_| self.commented.read().contains(&index));
        let shown = move || {
            let heading = || {
                let line = &self.lines.read_value()[index];
                StoredValue::new(comments::heading(&self.path.read_value(), line))
            };
            if is_editing.get() {
                return Some(self.editor(message, heading()));
            }
            has_comment
                .get()
                .then(|| self.written(message, heading(), index))
        };
        shown.into_any()
    }

    fn written(
        self,
        message: RwSignal<String>,
        heading: StoredValue<String>,
        index: usize,
    ) -> AnyView {
        let text =
            move || comments::read(&message.read(), &heading.read_value()).map(str::to_owned);
        let remove = move || comments::write(&mut message.write(), &heading.read_value(), "");
        let edit = move || self.editing.set(Some(index));
        view! {
            <div class="line-comment">
                <p class="literal" dir="auto">
                    {text}
                </p>
                {ui::icon_button(ui::icons::LuPencil, t!("Edit the comment"), edit)}
                {ui::icon_button(ui::icons::LuTrash2, t!("Remove the comment"), remove)}
            </div>
        }
        .into_any()
    }

    /// Each key goes into the message at once, so nothing is lost by leaving.
    fn editor(self, message: RwSignal<String>, heading: StoredValue<String>) -> AnyView {
        let first =
            comments::read(&message.read_untracked(), &heading.read_value()).map(str::to_owned);
        let field = NodeRef::<html::Textarea>::new();
        Effect::new(move |_| field.get().map(|field| browser::focus(&field)));
        let save = move |event| {
            let typed = event_target_value(&event);
            comments::write(&mut message.write(), &heading.read_value(), &typed);
        };
        let close = move || {
            let above = field
                .get_untracked()
                .and_then(|field| field.parent_element());
            let line = above.and_then(|comment| comment.previous_element_sibling());
            if let Some(number) = line.and_then(|line| line.first_element_child()) {
                browser::focus(&number);
            }
            self.editing.set(None);
        };
        let close_by_key = move |event: ev::KeyboardEvent| {
            let is_enter = event.key() == "Enter" && !event.shift_key();
            if (is_enter || event.key() == "Escape") && !browser::is_composing(&event) {
                event.prevent_default();
                event.stop_propagation();
                close();
            }
        };
        view! {
            <div class="line-comment">
                <textarea
                    node_ref=field
                    rows="2"
                    dir="auto"
                    aria-label=t!("Comment" as noun)
                    placeholder=t!("A comment for your next message")
                    prop:value=first.unwrap_or_default()
                    on:input=save
                    on:keydown=close_by_key
                ></textarea>
                {ui::button("button", t!("Done"), close)}
            </div>
        }
        .into_any()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn removed_lines_stand_beside_those_that_replace_them() {
        let line = |sign| PatchLine {
            change: match sign {
                '-' => LineChange::Removed,
                '+' => LineChange::Added,
                _ => LineChange::Same,
            },
            old: None,
            new: None,
            text: String::new(),
            html: String::new(),
        };
        let lines = Vec::from_iter("--+ +-++".chars().map(line));
        let expected = [
            [Some(0), Some(2)],
            [Some(1), None],
            [Some(3), Some(3)],
            [None, Some(4)],
            [Some(5), Some(6)],
            [None, Some(7)],
        ];
        assert_eq!(pairs(&lines), expected);
    }
}
