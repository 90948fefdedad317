//! Finds the place to scroll to in the message that a link, the outline or a find leads to.

use leptos::prelude::*;
use stoa_model::MessageId;
use web_sys::Element;

use super::{Thread, api, highlight};

/// How far below the top of the view the message begins.
pub const OFFSET_PX: f64 = 80.0;

pub fn element_of(id: MessageId) -> Option<Element> {
    document().get_element_by_id(&format!("m{}", id.0))
}

/// Marks the sought words in a message, and returns how far below its top the first of them is.
pub fn mark_words(thread: Thread, id: MessageId) -> Option<f64> {
    let message = element_of(id)?;
    let word = highlight::mark(&message, &thread.sought.try_get_value()?)?;
    Some(word.top() - message.get_bounding_client_rect().top())
}

/// Fetches the whole of a tool's output, if words are sought in it and only its start is shown.
/// `then` runs once that is drawn.
pub fn show_whole_output(thread: Thread, id: MessageId, then: impl FnOnce() + 'static) {
    let Some(row) = thread.row(id) else { return };
    let cut_from = row
        .message
        .with_untracked(|message| message.tool.as_ref()?.cut_from);
    if cut_from.is_none() || thread.sought.with_value(String::is_empty) {
        return;
    }
    let whole = api::read_message(thread.profile(), thread.id(), id);
    thread.frame.act(async move {
        row.replace(whole.await?);
        request_animation_frame(then);
        Ok(())
    });
}
