//! `/rollback`, which is the rewind of the page.

use stoa_model::{
    ChangeStatus, Part, Result, RewindFile, RewindPoint, RewindPreview, RewindSelection, Sentence,
    Submitted,
};

use super::{Outcome, errors::command_needs_conversation};
use crate::conversation::Context;

/// With no argument, or with `diff`, it only says what would go back.
pub(super) async fn run(context: &Context<'_>, arguments: &str) -> Result<Outcome> {
    let conversation = context.conversation.as_ref();
    let conversation = conversation.ok_or_else(|| command_needs_conversation("rollback"))?;
    let words = Vec::from_iter(arguments.split_whitespace());
    if let [] | ["diff"] | ["diff", _] = words[..] {
        let turns = turns(words.get(1).unwrap_or(&"1"))?;
        let point = RewindPoint::Message(conversation.message_turns_back(turns).await?);
        let preview = conversation.preview_rewind(point).await?;
        return Ok(Outcome::Output(as_text(turns, &preview)));
    }
    // A repeat after a crash must not count back from the end again.
    let rewound = match conversation.rewound_by(context.request).await? {
        Some(rewound) => rewound,
        None => {
            let point = match words[..] {
                ["undo"] => RewindPoint::Rewind(conversation.last_rewind().await?),
                [count] => {
                    RewindPoint::Message(conversation.message_turns_back(turns(count)?).await?)
                }
                _ => return Err(errors::rollback_usage()),
            };
            let request = context.request.clone();
            conversation
                .rewind_as(request, point, RewindSelection::default())
                .await?
        }
    };
    Ok(Outcome::Done(Submitted {
        conversation: Some(conversation.id().clone()),
        output: Some(rewound.summary),
        draft: Some(rewound.draft).filter(|draft| !draft.is_empty()),
        attachments: rewound.attachments,
        page: None,
    }))
}

fn turns(word: &str) -> Result<usize> {
    let turns = word.parse().ok().filter(|turns| *turns > 0);
    turns.ok_or_else(errors::rollback_usage)
}

fn as_text(turns: usize, preview: &RewindPreview) -> Sentence {
    let mut lines = Vec::from_iter(preview.files.iter().map(file_line));
    let notes = preview.conversation_blocked.iter().chain(&preview.limits);
    lines.extend(notes.map(|note| format!("{}\n", note.text)));
    if preview.conversation_blocked.is_some()
        || preview.files.iter().any(|file| file.conflict.is_some())
    {
        return errors::rollback_would_refuse(turns, lines.concat());
    }
    errors::rollback_preview(turns, lines.concat())
}

fn file_line(file: &RewindFile) -> String {
    let verb = match file.change.status {
        ChangeStatus::Added => "restore",
        ChangeStatus::Modified => "revert ",
        ChangeStatus::Deleted => "remove ",
    };
    let place = match file.part {
        Part::Memory => "memory: ",
        Part::Skills => "skills: ",
        Part::Files | Part::Conversation => "",
    };
    let path = crate::diff::reveal(&file.change.path);
    match file.blocked.as_ref().or(file.conflict.as_ref()) {
        Some(obstacle) => format!("  {verb} {place}{path} ({})\n", obstacle.text),
        None => format!("  {verb} {place}{path}\n"),
    }
}

mod errors {
    stoa_model::errors! {
        Invalid rollback_usage() =
            "Use /rollback N to rewind the last N turns, /rollback diff N to see what that would \
             do, or /rollback undo. To leave files out, use “Rewind to here” on your message.";
    }

    stoa_model::sentences! {
        rollback_preview(turns, files) =
            "Nothing has been changed yet. /rollback {turns} would cut the conversation, and do \
             the rest of this list.\n{files}";
        rollback_would_refuse(turns, files) =
            "/rollback {turns} would be refused, for the reasons below. To choose what goes back, \
             use “Rewind to here” on your message.\n{files}";
    }
}
