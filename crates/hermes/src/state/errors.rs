//! The errors of reading `state.db`.

stoa_model::errors! {
    Unavailable state_db_locked(path, cause) =
        "{path} is locked by another program. Try again when it has finished ({cause}).";
    Unavailable state_db_damaged(path, cause) =
        "{path} is damaged. Restore it from a backup, or try `hermes sessions repair` ({cause}).";
    Unavailable state_db_unreadable(path, cause) =
        "{path} cannot be read. Check that this user may read it and its folder ({cause}).";
    NotFound conversation_not_in_state_db(id) =
        "there is no conversation {id}. It may have been deleted, or be in another profile.";
    Invalid not_a_stored_message_id() = "That is not the id of a stored message.";
    Conflict message_compressed_into_summary() =
        "That message has been compressed into a summary, so it cannot be changed. \
         Branch from it instead.";
    NotFound branch_point_not_in_conversation() = "That message is not in this conversation.";
    Conflict nothing_to_branch_from() =
        "There is nothing to branch from yet. Send a message first.";
}
