//! Turns a stored or live message into what a page shows.

use stoa_hermes::{abridge, abridge_call};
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
    if let Some(call) = &mut message.tool {
        abridge_call(call);
        call.cut_from = call.cut_from.max(abridge(&mut message.text));
    }
    with_styled_output(message)
}

/// Renders a tool's diff or coloured output, if it has one, as the message's one block.
pub fn with_styled_output(mut message: Message) -> Message {
    let styled = message.tool.as_mut().and_then(|call| call.styled.take());
    message.blocks.extend(styled.map(|styled| match styled {
        StyledOutput::Terminal(output) => stoa_markdown::terminal(&output),
        StyledOutput::Diff(diff) => stoa_markdown::diff(&diff),
    }));
    message
}
