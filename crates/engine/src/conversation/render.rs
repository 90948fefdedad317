//! Turns a stored or live message into what a page shows.

use stoa_model::{Message, Notice, Role, StyledOutput};

const SHOWN_OUTPUT_BYTES: usize = 4000;

/// Makes a message ready for a page: its text rendered, and a long tool call cut. It can be slow.
pub fn present(mut message: Message) -> Message {
    let is_markdown = message.role == Role::Assistant
        || matches!(
            message.notice,
            Some(Notice::Summary | Notice::Report { .. })
        );
    if is_markdown {
        message.blocks = stoa_markdown::blocks(&message.text);
    }
    let Some(call) = &mut message.tool else {
        return message;
    };
    message
        .blocks
        .extend(call.styled.take().map(|styled| match styled {
            StyledOutput::Terminal(output) => stoa_markdown::terminal(start_of(&output)),
            StyledOutput::Diff(diff) => stoa_markdown::diff(start_of(&diff)),
        }));
    let size = message.text.len().max(call.input.len());
    call.cut_from = (size > SHOWN_OUTPUT_BYTES).then_some(size);
    message.text = start_of(&message.text).to_owned();
    call.input = start_of(&call.input).to_owned();
    message
}

fn start_of(text: &str) -> &str {
    &text[..text.floor_char_boundary(SHOWN_OUTPUT_BYTES)]
}
