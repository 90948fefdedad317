//! The errors of slash commands. A function's name is its error's reason, and never changes.

stoa_model::errors! {
    Invalid bad_quick_command(target) = "The quick command's target, {target}, is no command.";
    Invalid quick_command_loop(typed) = "{typed} is a quick command that leads back to itself. \
        Mend quick_commands in config.yaml.";
    Invalid command_needs_conversation(name) =
        "/{name} needs a conversation. Send a message first.";
    Invalid command_needs_message(name) = "/{name} needs a message.";
    Invalid command_needs_task(name) = "/{name} needs something to do.";
    Invalid bad_undo_count() = "/undo takes a number of turns, as in /undo 2.";
    Invalid bad_model_arguments() =
        "Use /model NAME, /model NAME --provider PROVIDER, or /model default.";
    Invalid ambiguous_model(model, providers) =
        "{model} is offered by {providers}. Add --provider and one of them.";
}
