//! The notices that a turn can leave in a transcript.

stoa_model::sentences! {
    turn_stopped() = "Stopped.";
    stopped_before_sent() = "Stopped before the agent got this message.";
    turn_interrupted(cause) = "The turn was interrupted. {cause}";
    stoa_stopped() = "The turn was interrupted, because Stoa stopped.";
    turn_not_stored(reply) = "Hermes answered, but could not store the turn in state.db. \
        Check the disk and its log. It said:\n\n{reply}";
    conversation_closed() =
        "This conversation no longer fitted the model, even after compression, and was closed.";
    conversation_begun_clean() = "The last conversation no longer fitted the model, even after \
        compression, so this one starts clean.";
    reset_failed(cause) =
        "The conversation no longer fits the model, and a clean one could not be started. {cause}";
    approval_expired(command) = "The approval expired, so this was not run: {command}";
    question_expired() = "The agent's question expired with no answer.";
    tasks_lost() = "The worker stopped, and the tasks that were running ended with it.";
}
