//! The errors of calls to a worker. A function's name is its error's reason, and never changes.

stoa_model::errors! {
    Unavailable worker_not_started(cause) = "Hermes cannot be started: {cause}. Run `stoa doctor`.";
    Unavailable worker_stopped(how) = "{how}";
    Unavailable required_name_missing(version, name, feature) =
        "Hermes {version} has no {name}, which Stoa needs for this: {feature}. Update Stoa.";
    Unavailable database_replaced() = "its state.db has been replaced.";
    Conflict worker_strayed(home, database, env_file) = "Hermes is using the home {home} and the \
        database {database}, which are not this profile's, so it was stopped. \
        Look for HERMES_HOME in {env_file}.";

    Unavailable unknown_answer(method, cause) = "Hermes gave an unknown answer to {method}: {cause}.";
    Unavailable call_timed_out(method) = "Hermes did not answer {method} in time. It may still finish.";
    Unavailable method_missing(method) =
        "that is switched off, because this Hermes has no method {method}. Update Stoa.";
    Conflict session_held_elsewhere(details) = "this conversation is open in another Hermes program, \
        such as the terminal, and only one may write to it. Close it there and try again, or branch \
        it to go on here. Hermes says: {details}";
    Conflict hermes_conflict(said) = "{said}";
    NotFound hermes_not_found(said) = "{said}";
    Invalid hermes_invalid(said) = "{said}";
    Unavailable hermes_error(said) = "{said}";

    Conflict request_closed() = "That request is no longer open.";
    Conflict task_ended() = "That task has already ended.";
    NotFound no_skill_to_enable(id) = "There is no skill named {id}.";
    Invalid not_a_model_name(model, provider) =
        "{model} from {provider} is not the name of a model. Choose another.";
}

stoa_model::sentences! {
    turn_failed(said) = "{said}";
    unknown_ending() = "The turn ended in a way that Stoa does not know.";
    unreadable_event(kind, cause) = "Hermes sent an event {kind} that Stoa cannot read: {cause}.";
}
