//! The errors of terminals. A function's name is its error's reason, and never changes.

stoa_model::errors! {
    Conflict terminal_not_local() = "its commands run in a container or on another machine, as \
        terminal.backend says. A terminal here would run on Stoa's own host instead, so none is offered.";
    RateLimited too_many_terminals(limit) =
        "{limit} terminals are open, which is the most. End one in another conversation.";
    NotFound no_terminal() = "You have no terminal running in this conversation.";
    Unavailable shell_not_started(shell, cause) = "Cannot start {shell}: {cause}.";
    Unavailable terminal_not_resized(cause) = "Cannot resize the terminal: {cause}.";
    TooLarge terminal_input_too_large(limit) =
        "That is over {limit} kB, and was not typed. Put it in a file instead.";
    RateLimited terminal_not_reading() =
        "The program is not reading what it was sent before, so this was not typed.";
    Invalid bad_terminal_message(cause) = "That is not a message that a terminal takes: {cause}.";
}
