//! Turns a stored or live message into what a page shows.

use stoa_hermes::abridge;
use stoa_model::{Message, Notice, Role, StyledOutput};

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
    if let Some(styled) = call.styled.take() {
        message.blocks.push(styled_html(styled));
    }
    let cut_from = abridge(&mut message.text).max(abridge(&mut call.input));
    call.cut_from = call.cut_from.max(cut_from);
    message
}

fn styled_html(styled: StyledOutput) -> String {
    match styled {
        StyledOutput::Terminal(mut output) => {
            abridge(&mut output);
            stoa_markdown::terminal(&output)
        }
        StyledOutput::Diff(mut diff) => {
            abridge(&mut diff);
            stoa_markdown::diff(&diff)
        }
    }
}
