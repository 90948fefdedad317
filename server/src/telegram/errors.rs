//! The errors that a Telegram user can be told. A function's name is its reason, and never changes.

stoa_model::errors! {
    Invalid telegram_kind_not_taken() = "Stoa takes text, photos and documents.";
    Invalid telegram_secret_refused() = "The agent is waiting for a secret, which only Stoa's inbox \
        takes. That message was not passed on.";
    Unavailable telegram_file_not_fetched(cause) = "The file could not be fetched: {cause}";
    Conflict telegram_button_expired() =
        "That has expired or was answered elsewhere. Nothing was approved.";
}
