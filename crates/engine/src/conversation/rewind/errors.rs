//! The errors and the notices of a rewind as a whole.

stoa_model::errors! {
    NotFound no_rewind_to_undo() = "There is no such rewind to undo. It may have been undone already.";
    Invalid nothing_to_rewind() = "Nothing of what was chosen differs, so there is nothing to rewind.";
    Invalid rewind_past_start(turns) = "This conversation does not go back that far. The most that can be rewound is {turns}.";
    Conflict gone_on_since_rewind() =
        "The conversation has gone on since the rewind, so its turns cannot come back. The files, \
         the memory and the skills still can.";
}

stoa_model::sentences! {
    rewound(what) = "Rewound {what}.";
    rewound_in_part(what, lost) = "Rewound {what}. No copy was kept of {lost}, which stayed as found.";
    rewind_undone(what) = "Undid the rewind of {what}.";
    commands_stay() =
        "What commands did anywhere else stays done: in ignored files, other directories, git's \
         history, databases or the network.";
    tools_stay(tools) = "What these tools did outside the directory stays done: {tools}.";
}
