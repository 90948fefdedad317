//! The errors of the engine's core. A function's name is its error's reason, and never changes.

stoa_model::errors! {
    Unavailable task_failed(cause) = "Stoa could not finish that: {cause}. Try again.";
    Unavailable panicked() = "Stoa ran into a fault of its own. Its log has the details.";
    Unavailable store_not_opened(path, cause) = "Cannot open {path}: {cause}.";
    Unavailable store_too_new(path) =
        "Cannot open {path}: a newer Stoa wrote it. Upgrade Stoa, or use another --data-dir.";
    Unavailable store_failed(cause) =
        "Stoa cannot use its own database: {cause}. Check the disk that holds its data directory.";

    // Access.
    Forbidden needs_owner() = "only the owner of this Stoa may do that.";
    Forbidden needs_access(granted, needed) =
        "you may {granted} here, and that needs the right to {needed}. Ask the owner.";

    // Limits.
    Unavailable stopping() = "Stoa is stopping, and has not taken this. Send it again when it is back.";
    RateLimited too_many_sockets(limit) = "{limit} tabs are connected, the most that --max-sockets allows.";
    RateLimited too_many_own_sockets(limit) = "You have {limit} tabs connected. Close some.";
    RateLimited too_many_turns(limit) = "{limit} turns are running, the most that --max-turns allows.";
    RateLimited queue_full(limit) = "{limit} messages are queued in this conversation already.";
    RateLimited all_workers_busy(limit) = "Waiting for a worker: --max-workers is {limit}, and all are busy.";
    Unavailable profile_retired() = "its home is gone or has moved, or Stoa is stopping.";

    // Requests.
    Invalid bad_key(limit) = "key must be a unique text of up to {limit} bytes, such as a UUID.";
    Conflict key_reused() = "That key was used for something else. Make a new key for each message.";
    Invalid empty_message() = "The message is empty. Type something, or attach a file.";
    TooLarge message_too_large() = "The message is over 4 MB. Attach it as a file.";
    Conflict no_model() = "no model is set. Open the profile's page to choose one.";
    NotFound route_leads_nowhere(name) = "This chat is routed to the profile {name}, which no longer \
        exists. Change its route in Stoa.";
    Unavailable folder_not_created(path, cause) =
        "Cannot create {path}: {cause}. Choose a directory that you own.";

    // Conversations.
    Conflict conversation_busy() = "The agent is still working. Wait for it, or press Stop first.";
    Conflict conversation_is_closed() =
        "This conversation is closed. Branch from it, or go on in the one that followed.";
    Conflict not_queued() = "That message has already gone to the agent.";
    Conflict ask_closed() = "That request has expired or was answered elsewhere. Nothing was approved or sent.";
    Invalid not_a_choice(choices) = "Answer with one of: {choices}.";
    Conflict nothing_said() = "You have not said anything in this conversation yet.";
    NotFound not_own_message() = "That is not one of your messages in this conversation.";
    NotFound no_message() = "That message is not in this conversation.";
    Conflict history_changed() =
        "Something was added to this conversation meanwhile, so nothing was replaced. Look at it, and try again.";
    Conflict changed_elsewhere() = "Another Hermes program has changed this conversation. \
        Wait for its tasks to end, or stop them, and try again.";
    Unavailable session_closed() = "Hermes closed the session.";
    Conflict task_running() = "A task of this conversation is still running. Stop it first.";
    Conflict task_has_conversation() =
        "This task is still running. Steer it from its line above the composer, or wait for its end.";
    NotFound no_task() = "This conversation has no such task running.";
    NotFound deleted_before_answer() = "The conversation was deleted before it was answered.";
    Invalid empty_title() = "A title cannot be empty.";
    Invalid unknown_effort(efforts) = "The reasoning effort is one of: {efforts}.";
    Invalid incomplete_model() = "Name both the provider and the model.";
    Forbidden folder_outside_workspace() =
        "Choose a folder that is inside this profile's workspace. Any other needs the right to manage.";
}
