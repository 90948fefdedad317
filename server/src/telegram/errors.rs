//! The errors that a Telegram user can be told. A function's name is its reason, and never changes.

stoa_model::errors! {
    Invalid telegram_kind_not_taken() = "Stoa cannot read that kind of message.";
    Invalid telegram_secret_refused() = "The agent is waiting for a secret, which only Stoa's inbox \
        takes. That message was not passed on.";
    Unavailable telegram_file_not_fetched(cause) = "The file could not be fetched: {cause}";
    TooLarge telegram_file_too_large(name, megabytes) = "Telegram lets a bot fetch up to \
        {megabytes} MB, and {name} is larger. Attach it in Stoa, or send a link to it.";
    Invalid telegram_nothing_heard() = "No words were heard in that voice message.";
    Invalid telegram_command_edited() = "Editing a command does not run it. Send it anew.";
    TooLarge telegram_file_too_large_to_send(megabytes) =
        "Telegram lets a bot send up to {megabytes} MB. Download it in Stoa.";
    Conflict telegram_button_expired() =
        "That has expired or was answered elsewhere. Nothing was approved.";
}
